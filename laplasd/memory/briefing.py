"""Words an answer as text: in full for `route_recall`, and in few characters for a model."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec import structs

from laplasd.memory.recalling import Recalled
from laplasd_indexer.names import WIKILINK, unescape
from laplasd_indexer.results import Answer, Passage

RELATED_CHARACTERS = 240
NO_ANSWER = "The notes do not seem to say. Any passages below are only the nearest."
LIST_GOES_ON = "… The list goes on. Ask with larger `characters`."

_STATEMENT = re.compile(rf"{WIKILINK.pattern} (?:>>)?(?P<rest>.*)")

_Source = tuple[str, str | None, str | None, tuple[str, ...]]  # path, page, date and flags


def in_full(found: Answer) -> str:
    """Writes each passage on one line, after its place, its date and its note's flags."""
    quoted = []
    for each in () if found.tasks else found.passages:  # the rows show the tasks
        place = f"{each.path}, {each.part}" if each.part else f"{each.path}:{each.line}"
        quoted.append(f"{place}{_about(_source(each), ())}: {' '.join(each.text.split())}")
    return "\n".join(_in_order(found, quoted))


def fitted(found: Answer, characters: int) -> Answer:
    """Cuts an answer so that its text has about this many characters.

    Rows may take half of them, so that a question that was misread still gets its passages.
    """
    passages = found.passages
    room = characters // 2 if passages else characters
    count = sum(used <= room for used in accumulate(len(row) + 1 for row in found.rows))
    rows = found.rows[:count] + [LIST_GOES_ON] * (count < len(found.rows))
    characters -= sum(len(line) + 1 for line in (*found.notices, *rows))
    sources: set[_Source] = set()
    for place, passage in enumerate(passages):
        source = _source(passage)
        characters -= len(_line(passage)) + 1 + (source not in sources) * len(_heading(source))
        sources.add(source)
        if characters < 0 < place:
            passages = passages[:place]
            break
    listed = found.tasks[: max(0, count - len(found.cards))]  # their rows follow those of the cards
    shown = min(found.shown, len(passages))
    return structs.replace(found, rows=rows, passages=passages, tasks=listed, shown=shown)


def in_brief(found: Answer, cards: Sequence[Recalled], *, has_more: bool) -> str:
    """Lists the passages under their notes, the best note first, and then names related notes."""
    by_source: dict[_Source, list[str]] = {}
    for passage in found.passages:
        by_source.setdefault(_source(passage), []).append(_line(passage))
    quoted = [line for source, own in by_source.items() for line in (_heading(source), *own)]
    lines = _in_order(found, quoted)
    if related := "; ".join(_related(found.passages, cards)):
        lines.append(f"Related: {related}")
    if found.subject and found.answered:
        lines.append(f"For the dated story, `recall_why` “{found.subject}”.")
    if has_more:
        lines.append("For more, `read` a note, or `recall` with larger `characters`.")
    return "\n".join(lines) or "Nothing was found. Try other words."


def _in_order(found: Answer, quoted: list[str]) -> list[str]:
    """A list comes before the passages, but the writer's own reasons come before the chain."""
    is_why = found.operator == "recall_why"
    denial = [] if found.answered else [NO_ANSWER]
    return [*denial, *found.notices, *(quoted + found.rows if is_why else found.rows + quoted)]


def _source(passage: Passage) -> _Source:
    return passage.path, passage.part, passage.date, tuple(passage.flags)


def _heading(source: _Source) -> str:
    path, part, *_ = source
    return f"# {path}{_about(source, [part] if part else ())}"


def _about(source: _Source, first: Sequence[str]) -> str:
    path, _, day, flags = source
    days = [day] if day and day not in path else []  # a daily note's name says it
    return f" ({', '.join(about)})" if (about := [*first, *days, *flags]) else ""


def _line(passage: Passage) -> str:
    is_notation = passage.path.startswith("laplas/")
    return f"{passage.line}: {_plain(passage.text) if is_notation else passage.text.strip()}"


def _plain(statements: str) -> str:
    """Shortens a stream's statements, each of which repeats the name of its subject."""
    parts: list[str] = []
    for line in statements.split("\n"):
        found = _STATEMENT.fullmatch(line)
        if found and found[1] not in parts and ">>text: " not in statements:
            parts.append(found[1])
        parts.append(found["rest"] if found else line)
    return unescape("; ".join(filter(None, parts)))


def _related(passages: Sequence[Passage], cards: Sequence[Recalled]) -> Iterator[str]:
    """Names the recalled entities that no passage shows, for as long as there is room."""
    shown, room = {each.path for each in passages}, RELATED_CHARACTERS
    for card in cards:
        if card.path not in shown and (card.path or card.hops):
            about = ", ".join(filter(None, (*card.flags, card.via and f"via {card.via}")))
            name = f"{card.label} ({about})" if about else card.label
            if (room := room - len(name) - 2) < 0:
                return
            yield name
