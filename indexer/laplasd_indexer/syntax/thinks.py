"""Reads what LMD calls thinks: dated remarks and todos between `@@type attributes` and `@@`."""

import re

from laplasd_indexer.syntax.draft import Draft
from laplasd_indexer.syntax.facts import SELF, Think
from laplasd_indexer.syntax.structure import find_thinks

_ATTRIBUTE = re.compile(
    r"(?<!\S)(\w++)=(?:[\"“]([^\"”\n]*+)[\"”]|'([^'\n]*+)'(?!\S)|(\[\[[^\[\]\n]*+\]\]|\S*+))"
)
_PREDECESSOR = re.compile(r"then>\s*(\S+)")


def read_thinks(draft: Draft, skipped: set[int]) -> set[int]:
    """Adds the thinks that start on no skipped line, and returns the lines that they cover."""
    covered: set[int] = set()
    for opening, following in find_thinks(draft.masked):
        line = draft.line_at(opening.end())
        if line in skipped:
            continue
        if following is None:
            draft.report(line, "unclosed-think", "This think never ends. Add a line `@@` after it.")
            continue
        covered.update(range(line, draft.line_at(following.end()) + 1))
        _add_think(draft, opening, following.start(), line)
    return covered


def _add_think(draft: Draft, opening: re.Match[str], body_end: int, line: int) -> None:
    written = {
        key.lower(): "".join(spellings).strip()
        for key, *spellings in _ATTRIBUTE.findall(draft.text, opening.end(1), opening.end())
    }
    named = written.pop("on", SELF)
    hosts = draft.finder.find(named, named) if named.startswith("[[") else []
    host = hosts[0].ref if hosts else draft.finder.ref(named)
    if not draft.has_subject(host, line):
        return
    attributes = {key: draft.decoded(value) for key, value in written.items()}
    body, then = [], []
    for text in draft.text[opening.end() : body_end].split("\n"):
        if predecessor := _PREDECESSOR.fullmatch(text.strip()):
            then.append(predecessor[1])
        else:
            body.append(text.strip())
    links = draft.links_in(opening.end(), body_end)
    mentions = [link.ref for link in links if draft.text[link.start - 1] == "@"]
    prose = [text for text in body if not re.fullmatch(r"(?:@\[\[[^\[\]]*+\]\]\s*+)++", text)]
    time = draft.instant(attributes.get("at", ""), line)
    draft.subjects.append((line, host))
    draft.thinks.append(
        Think(
            subject=host,
            type=opening[1].lower(),
            body=draft.decoded("\n".join(prose).strip()),
            attributes=attributes,
            then=then,
            mentions=mentions,
            line=line,
            time=draft.time_at(line) if time is None else time,
        )
    )
