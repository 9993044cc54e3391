"""Finds `visibility: secret` marks, and damaged headers that may hide one.

This reads more loosely than the parser does. A misspelt mark, or one in a header that has lost a
dash, states no fact, but the person still meant it.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA

from laplasd.redaction.rules import Rules
from laplasd_indexer.names import comparable, listed
from laplasd_indexer.notes import field_identity, read_front_matter
from laplasd_indexer.tree import Tree

_KEY, _VALUE = "visibility", "secret"
_MAX_HEADER_LINES = 30
_MAX_PREFIX, _MAX_VALUE = 200, 1000

_LONG_WORD = re.compile(
    r"(?<![^\W_])(?<!\w-)(?P<key>[a-z]{9,11})(?![a-z])\+?"
    r"[\"'*_ \t\xa0]*+(?P<separator>::|[:：;=]?)",
    re.IGNORECASE,
)
# One member of a value, after whatever YAML, TOML, HTML or an editor puts in front of it.
_MEMBER = re.compile(
    r"(?:# [^\n]*+(?=\n)|[!&]\S*+|content=|[\s\"'“”\[(#*_>|=:-])*+(?P<value>[^\W_]++)"
    r"(?P<more>[\w /-]*+[\"'”\]]*+[ \t]*+(?:[,，;]|(?=\n[ \t]*+- )))?"
)
_BARE_VALUE = re.compile(r"\w*+[ \t\r]*+\n|content=")
_ORG_OPENING = re.compile(r"[ \t]*+(?::|#\+(?:property:[ \t]*+)?)", re.IGNORECASE)
_LINE_OPENING = re.compile(r"(?:[\s>*_+#:?\"'%—–-]|\d++[.)]|\[.\]|<!--|<meta name=)*+")
_INLINE_CODE = re.compile(r"`[^`\n]++`")
_DASHES = re.compile(r"[ \t]*+(?:-{2,}+|[—–_-]*[—–][—–_-]*+|-|\+\+\+|;;;)[ \t]*+|[^|]*[^-]---|[{}]")
_ENTRY = re.compile(r"[\"']?([^:=\"']++)[\"']?[ \t]*+(?:=|:(?!:))")
_HEADER_KEY = re.compile(r"(?:^|[{,])[\s\"'-]*+([^\n:\"'{,]{1,100}+)[\"']?[ \t]*+:", re.MULTILINE)
HEADER_PROBLEMS = ("bad-yaml", "unclosed-front-matter")


class Mark(NamedTuple):
    line: int
    is_misspelt: bool
    is_field: bool  # written as `key:: value` or `>>key: value`, which may stand anywhere


def is_marking(key: str, value: object) -> bool:
    """Tells whether a field that the parser has read marks its subject as secret."""
    return field_identity(key) == _KEY and any(
        name.lstrip("#") == _VALUE for name in comparable(listed(value))
    )


def may_be_marked(data: bytes) -> bool:
    """Tests cheaply for a mark, or for `visibility` in a header. It never misses one."""
    lowered = data.lower().replace(b"\0", b"")  # so that UTF-16 is seen, too
    if _KEY.encode() in lowered:
        return True
    return _VALUE.encode() in lowered and any(_marks(lowered.decode(errors="replace")))


def find_marks(text: str, tree: Tree) -> list[Mark]:
    """Finds the marks outside code, where one is only an example. `text` begins with a newline.

    In an outline a fence may be cut short by the next block, so there its marks count.
    """
    marks = list(_marks(_INLINE_CODE.sub("\x01", text))) if may_be_marked(text.encode()) else []
    code = _fenced_lines(tree) if marks and tree.dialect not in ("logseq", "org") else ()
    return [mark for mark in marks if mark.line not in code]


def damaged_header_line(text: str, rules: Rules) -> int | None:
    """Returns the line of a header that does not parse and may hold something to withhold."""
    header = read_front_matter(text)
    problem = next((each for each in header.problems if each.code in HEADER_PROBLEMS), None)
    if problem:
        written = text[: header.end] if header.end else text
        if _KEY in written.lower() or any(map(rules.withholds, _HEADER_KEY.findall(written))):
            return problem.line
    # Without its opening dashes, or as TOML or JSON, the parser does not take it for a header.
    first = text.count("\n", 0, header.end)
    lines = list(enumerate(text[header.end :].split("\n"), first)) if rules.keys else []
    dashes = [number for number, line in lines if _DASHES.fullmatch(line)]
    entries = ((number, _ENTRY.match(line.lstrip())) for number, line in (lines if dashes else ()))
    if listed_keys := [number for number, key in entries if key and rules.withholds(key[1])]:
        code = _fenced_lines(Tree(text[1:], "markdown"))
        dashes = [number for number in dashes if number not in code]
        for number in (each for each in listed_keys if each not in code):
            nearest = bisect_left(dashes, number - _MAX_HEADER_LINES)
            if nearest < len(dashes) and dashes[nearest] <= number + _MAX_HEADER_LINES:
                return number
    return None


def _marks(text: str) -> Iterator[Mark]:
    """Yields each `visibility` that is written as a property, and has `secret` in its value."""
    line = position = 0
    for key in _LONG_WORD.finditer(text):
        if (slips := OSA.distance(key["key"].lower(), _KEY)) > 1:
            continue
        line += text.count("\n", position, key.start())
        position = key.start()
        prefix = text[max(0, position - _MAX_PREFIX) : position].rpartition("\n")[2]
        is_org = _ORG_OPENING.fullmatch(prefix) is not None
        is_field = key["separator"] == "::" or prefix.rstrip().endswith(">>")
        has_separator = key["separator"] or _BARE_VALUE.match(text, key.end())
        is_entry = has_separator and (_LINE_OPENING.fullmatch(prefix) or "{" in prefix)
        if is_org or is_field or is_entry:
            rest = text[key.end() : key.end() + _MAX_VALUE]
            words = re.findall(r"\w+", rest.partition("\n")[0]) if is_org else []
            distances = (OSA.distance(word.lower(), _VALUE) for word in (*words, *_members(rest)))
            if (slips := slips + min(distances, default=2)) <= 1:  # one slip of the fingers
                yield Mark(line, slips > 0 or not (is_org or ":" in key["separator"]), is_field)


def _members(value: str) -> Iterator[str]:
    """Yields the first word of each member of the list, or of the one value, that a text begins."""
    member = _MEMBER.match(value)
    while member:
        yield member["value"]
        member = None if member["more"] is None else _MEMBER.match(value, member.end())


def _fenced_lines(tree: Tree) -> set[int]:
    """Counts from 1. A fence that is never closed is an accident, and hides nothing."""
    fences = (each for each in tree.find("fence") if each.stop - each.first > 1)
    closed = (each for each in fences if tree.lines[each.stop - 1].rstrip().endswith(("``", "~~")))
    return {line + 1 for each in closed for line in each.lines}
