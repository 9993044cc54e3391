"""A note as units that merge whole: a line, a fenced block, or a line with its properties."""

import re
from typing import Literal, NamedTuple, TypeVar

Keep = Literal["mine", "theirs", "both"]
Lines = tuple[bytes, ...]
Value = TypeVar("Value")

PROPERTY = re.compile(rb"\s*(?:([^\s:]+)::(?:\s|$)|(:[\w-]+|CLOCK|SCHEDULED|DEADLINE):(?:\s|$))")
_FENCE = re.compile(rb"\s*(?:[-*+] )?(`{3,}(?=[^`]*$)|~{3,}|\$\$(?=\s*$)|@@(?=[a-z]))")
_ORG_HEADLINE = re.compile(rb"\*+(?= )")
_ORG_BODY = 1000


class Unit(NamedTuple):
    lines: Lines
    depth: int

    @property
    def is_blank(self) -> bool:
        return not self.lines[0].strip()

    @property
    def has_words(self) -> bool:
        return any(re.search(rb"[\w\x80-\xff]", line) for line in self.lines)

    @property
    def is_fenced(self) -> bool:
        return len(self.lines) > 1 and not PROPERTY.match(self.lines[1])


def split_units(lines: list[bytes], *, is_org: bool) -> list[Unit]:
    units: list[Unit] = []
    unclosed: set[bytes] = set()
    start = 0
    while start < len(lines):
        end = start + 1
        if (fence := _FENCE.match(lines[start])) and fence[1] not in unclosed:
            closers = (n for n in range(end, len(lines)) if lines[n].strip() == fence[1])
            end = next(closers, start) + 1
            if end == start + 1:
                unclosed.add(fence[1])
        while end < len(lines) and lines[start].strip() and PROPERTY.match(lines[end]):
            end += 1
        units.append(Unit(tuple(lines[start:end]), _depth(lines[start], is_org)))
        start = end
    return units


def _depth(line: bytes, is_org: bool) -> int:
    if is_org:
        return len(stars[0]) if (stars := _ORG_HEADLINE.match(line)) else _ORG_BODY
    return len(line) - len(line.lstrip(b" \t")) if line.strip() else 0


def parents(units: list[Unit]) -> list[int | None]:
    found: list[int | None] = []
    trail: list[int] = []
    for position, unit in enumerate(units):
        while trail and not unit.is_blank and units[trail[-1]].depth >= unit.depth:
            trail.pop()
        found.append(trail[-1] if trail and not unit.is_blank else None)
        if not unit.is_blank:
            trail.append(position)
    return found


def three_way(base: Value, mine: Value, theirs: Value) -> Value:
    """For a value that cannot conflict."""
    return theirs if mine == base else mine
