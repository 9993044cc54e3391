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

_KEY, _VALUE = "visibility", "secret"
_MAX_HEADER_LINES = 30
_MAX_PREFIX = 200

_PAIR = re.compile(
    r"(?<![^\W_])(?<!\w-)(?P<key>[a-z]{9,11})[\"'*_ \t\xa0]*+(?P<separator>::|[:：;=]?)"
    r"[\s\"'“”\[#*>|-]*+(?P<value>[a-z]{5,7})\b",
    re.IGNORECASE,
)
_LINE_OPENING = re.compile(r"[\s>*_+#:\"'%—–-]*+")
_INLINE_CODE = re.compile(r"`[^`\n]++`")
_FENCED_CODE = re.compile(r"```.*?```|~~~.*?~~~", re.DOTALL)
_DASHES = re.compile(r"[ \t]*+(?:-{2,}+|[—–_-]*[—–][—–_-]*+|-)[ \t]*+|[^|]*[^-]---")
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
    return _VALUE.encode() in lowered and any(_pairs(lowered.decode(errors="replace")))


def find_marks(text: str, *, skip_fences: bool) -> list[Mark]:
    """Finds the marks outside code, where one is only an example. `text` begins with a newline."""
    if not may_be_marked(text.encode()):
        return []
    text = _blanked(_INLINE_CODE, _blanked(_FENCED_CODE, text) if skip_fences else text)
    marks = []
    line = position = 0
    for pair in _pairs(text):
        line += text.count("\n", position, pair.start())
        position = pair.start()
        prefix = text[max(0, position - _MAX_PREFIX) : position].rpartition("\n")[2]
        is_field = pair["separator"] == "::" or prefix.rstrip().endswith(">>")
        opens_line = _LINE_OPENING.fullmatch(prefix) is not None
        is_entry = (opens_line or "{" in prefix) and (pair["separator"] or text[pair.end()] == "\n")
        if is_field or is_entry:
            is_exact = (pair["key"].lower(), pair["value"].lower()) == (_KEY, _VALUE)
            marks.append(Mark(line, not is_exact or ":" not in pair["separator"], is_field))
    return marks


def damaged_header_line(text: str, rules: Rules) -> int | None:
    """Returns the line of a header that does not parse and may hold something to withhold."""
    header = read_front_matter(text)
    problem = next((each for each in header.problems if each.code in HEADER_PROBLEMS), None)
    if problem:
        written = text[: header.end] if header.end else text
        if _KEY in written.lower() or any(map(rules.withholds, _HEADER_KEY.findall(written))):
            return problem.line
    # Without its opening dashes, the parser does not take it for a header at all.
    first = text.count("\n", 0, header.end)
    lines = _blanked(_FENCED_CODE, text[header.end :]).split("\n") if rules.keys else []
    dashes = [number for number, line in enumerate(lines) if _DASHES.fullmatch(line)]
    for number, line in enumerate(lines if dashes else ()):
        key, colon, value = line.partition(":")
        if colon and not value.startswith(":") and rules.withholds(key.strip("\"'")):
            nearest = bisect_left(dashes, number - _MAX_HEADER_LINES)
            if nearest < len(dashes) and dashes[nearest] <= number + _MAX_HEADER_LINES:
                return first + number
    return None


def _pairs(text: str) -> Iterator[re.Match[str]]:
    """Yields each `visibility` that `secret` follows, allowing one slip of the fingers."""
    for pair in _PAIR.finditer(text):
        slips = OSA.distance(pair["key"].lower(), _KEY) + OSA.distance(
            pair["value"].lower(), _VALUE
        )
        if slips <= 1:
            yield pair


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "\x01" + "\n" * found[0].count("\n"), text)
