"""The text that `recall` gives a model: the best passages, in few characters."""

import re
from collections.abc import Iterator, Sequence

from laplasd.memory.recalling import Recalled
from laplasd_indexer.answers import Passage
from laplasd_indexer.names import unescape

DEFAULT_CHARACTERS = 4000
RELATED_CHARACTERS = 240

_STATEMENT = re.compile(r"\[\[(?P<subject>[^\]]++)\]\] (?:>>)?(?P<rest>.*)")

_Source = tuple[str, int | None, str | None, tuple[str, ...]]  # path, page, date and flags


def fitting(passages: Sequence[Passage], characters: int) -> list[Passage]:
    """Returns the best passages whose text, with their headings, has about this many characters."""
    sources: set[_Source] = set()
    for count, passage in enumerate(passages):
        source = _source(passage)
        characters -= len(_line(passage)) + 1 + (source not in sources) * len(_heading(source))
        sources.add(source)
        if characters < 0 < count:
            return list(passages[:count])
    return list(passages)


def as_text(passages: Sequence[Passage], cards: Sequence[Recalled], *, has_more: bool) -> str:
    """Lists the passages under their notes, the best note first, and then names related notes."""
    by_source: dict[_Source, list[str]] = {}
    for passage in passages:
        by_source.setdefault(_source(passage), []).append(_line(passage))
    lines = [line for source, own in by_source.items() for line in (_heading(source), *own)]
    if related := "; ".join(_related(passages, cards)):
        lines.append(f"Related: {related}")
    if has_more:
        lines.append("For more, `read` a note, or `recall` with larger `characters`.")
    return "\n".join(lines) or "Nothing was found. Try other words."


def _source(passage: Passage) -> _Source:
    return passage.path, passage.page, passage.date, tuple(passage.flags)


def _heading(source: _Source) -> str:
    path, page, day, flags = source
    day = None if day and day in path else day  # a daily note's name says it
    about = ", ".join(filter(None, (f"page {page}" if page else None, day, *flags)))
    return f"# {path} ({about})" if about else f"# {path}"


def _line(passage: Passage) -> str:
    is_notation = passage.path.startswith("laplas/")
    return f"{passage.line}: {_plain(passage.text) if is_notation else passage.text.strip()}"


def _plain(statements: str) -> str:
    """Shortens a stream's statements, each of which repeats the name of its subject."""
    parts: list[str] = []
    for line in statements.split("\n"):
        found = _STATEMENT.fullmatch(line)
        if found and found["subject"] not in parts and ">>text: " not in statements:
            parts.append(found["subject"])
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
