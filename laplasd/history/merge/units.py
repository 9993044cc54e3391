"""Splits a note's body into units, and works out which unit belongs to which.

A unit is a line, a fenced block, or a table's header with the rule below it. Its parent is the
heading, list item, callout, table or footnote that it lies in. Blank lines are not units: each unit
remembers those above it.
"""

import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from laplasd.history.merge.disputes import Lines

MAX_CAPTION = 40  # characters in a plain line that may introduce a list or a table

PROPERTY = re.compile(
    r"\s*(?:([^\s:]+)::(?:\s|$)"
    r"|(CLOCK: \[[^\]]*|:[\w-]+(?=:)|SCHEDULED(?=:)|DEADLINE(?=:))(?::\s|:$|\]))"
)
_FENCE = re.compile(r"\s*(?:[-*+] )?(`{3,}(?=[^`]*$)|~{3,}|\$\$(?=\s*$)|@@(?=[a-z]))")
_ORG_BLOCK = re.compile(r"\s*(?:- )?#\+begin(_(?:src|query|example))", re.IGNORECASE)
_HEADING = re.compile(r"#{1,6}(?=\s)")
_ORG_HEADLINE = re.compile(r"\*+(?=\s|$)")
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:\s|$)|\[\^[^\]\s]+\]:")
_QUOTE = re.compile(r"\s*>(?!>\w)")  # `>>key: value` is a field
_CALLOUT = re.compile(r"\s*> ?\[!")
_TABLE_RULE = re.compile(r"(?=[^|]*\|)(?=[^-]*-)[\s|:-]+")
_WORD = re.compile(r"[^\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f]")

# Headings have depths below _BODY. Everything else is deeper, by its indentation.
_BODY, _LEAF, _PROPERTY = 1_000, 1_000_000, 2_000_000


class Kind(Enum):
    HEADING = auto()
    ITEM = auto()  # a list item or a footnote
    TEXT = auto()
    PROPERTY = auto()  # `key:: value`, or a line of an Org drawer
    FENCE = auto()
    BOX = auto()  # the opening of a table, a callout or a quote
    ROW = auto()  # any later line of those


@dataclass(frozen=True)
class Unit:
    """Two units are equal if their lines are."""

    lines: Lines
    kind: Kind = field(compare=False)
    depth: int = field(compare=False)
    blanks: Lines = field(compare=False, default=())  # the blank lines above it
    parent: int | None = field(compare=False, default=None)  # a position in the same note
    caption: str = field(compare=False, default="")  # the short plain line that introduces it
    continues_sentence: bool = field(compare=False, default=False)  # in hard-wrapped text

    @cached_property
    def text(self) -> str:
        """The unit's words, without regard to indentation and spacing."""
        return " ".join(" ".join(self.lines).split())

    @cached_property
    def name(self) -> str:
        """What identifies the unit among its siblings: a property's key, or else the text."""
        named = PROPERTY.match(self.lines[0]) if self.kind is Kind.PROPERTY else None
        return f"{(named[1] or named[2]).lower()}::" if named else self.text

    @cached_property
    def has_words(self) -> bool:
        return _WORD.search(self.text) is not None

    @property
    def indent(self) -> str:
        return self.lines[0][: len(self.lines[0]) - len(self.lines[0].lstrip(" \t"))]

    def reindented(self, old: str, new: str) -> "Unit":
        """Returns the unit with the indentation `old` replaced by `new` in each line."""
        if old == new:
            return self
        lines = tuple(new + n[len(old) :] if n and n.startswith(old) else n for n in self.lines)
        return replace(self, lines=lines, depth=self.depth + _width(new) - _width(old))


@dataclass
class Body:
    """A note's units, and the blank lines after the last of them."""

    units: list[Unit]
    final_blanks: Lines


def parse_body(lines: Lines, *, is_org: bool) -> Body:
    units: list[Unit] = []
    open_units: list[int] = []  # the chain of parents of the next line
    unclosed: set[str] = set()
    start = after_last = 0
    caption = ""
    while start < len(lines):
        if not lines[start].strip():
            start += 1
            continue
        blanks = lines[after_last:start]
        above = units[-1] if units and not blanks else None
        kind, end = _classify(lines, start, above, unclosed, is_org)
        depth = _depth(lines[start], kind, above, is_org)
        while open_units and units[open_units[-1]].depth >= depth:
            open_units.pop()
        parent = open_units[-1] if open_units else None
        is_in_item = parent is not None and units[parent].kind is Kind.ITEM
        if is_in_item and kind in (Kind.TEXT, Kind.FENCE):
            depth += _LEAF  # it is part of the item itself, and comes before the item's children
        opens_paragraph = kind is Kind.TEXT and not is_in_item
        opens_paragraph &= not (above and above.kind is Kind.TEXT)
        if kind is Kind.HEADING or opens_paragraph:
            caption = ""
        units.append(
            Unit(
                lines[start:end],
                kind,
                depth,
                blanks,
                parent,
                caption,
                _is_wrapped(above, lines[start], kind),
            )
        )
        if opens_paragraph and (len(units[-1].text) <= MAX_CAPTION or units[-1].text.endswith(":")):
            caption = units[-1].text
        open_units.append(len(units) - 1)
        start = after_last = end
    return Body(units, lines[after_last:])


def _classify(
    lines: Lines, start: int, above: Unit | None, unclosed: set[str], is_org: bool
) -> tuple[Kind, int]:
    """Returns the kind of the unit that begins at `start`, and the position where it ends."""
    line, end = lines[start], start + 1
    if fence_end := _end_of_fence(lines, start, unclosed):
        return Kind.ITEM if _ITEM.match(line) else Kind.FENCE, fence_end
    if (_ORG_HEADLINE if is_org else _HEADING).match(line):
        return Kind.HEADING, end
    if _ITEM.match(line):
        return Kind.ITEM, end
    in_box = above.text if above and above.kind in (Kind.BOX, Kind.ROW) else ""
    if _QUOTE.match(line):
        return Kind.ROW if in_box.startswith(">") and not _CALLOUT.match(line) else Kind.BOX, end
    if "|" in line and end < len(lines) and _TABLE_RULE.fullmatch(lines[end]):
        return Kind.BOX, end + 1
    if "|" in line and "|" in in_box and not in_box.startswith(">"):
        return Kind.ROW, end
    return Kind.PROPERTY if PROPERTY.match(line) else Kind.TEXT, end


def _is_wrapped(above: Unit | None, line: str, kind: Kind) -> bool:
    """Whether a line goes on with a sentence that the long line above it has left unfinished."""
    if above is None or len(above.lines) > 1 or kind not in (Kind.TEXT, Kind.ROW):
        return False
    is_open = len(above.text) > MAX_CAPTION and (above.text[-1].isalnum() or above.text[-1] == ",")
    return is_open and above.kind is not Kind.HEADING and line.lstrip(" \t>")[:1].islower()


def _end_of_fence(lines: Lines, start: int, unclosed: set[str]) -> int | None:
    """`unclosed` remembers the closers that do not occur again, so that each is sought once."""
    if fence := _FENCE.match(lines[start]):
        closer = fence[1]
    elif block := _ORG_BLOCK.match(lines[start]):
        closer = f"#+end{block[1].lower()}"
    else:
        return None
    if closer not in unclosed:
        for position in range(start + 1, len(lines)):
            if lines[position].strip().lower() == closer:
                return position + 1
        unclosed.add(closer)
    return None


def _depth(line: str, kind: Kind, above: Unit | None, is_org: bool) -> int:
    if kind is Kind.HEADING:
        return len(line) - len(line.lstrip("*" if is_org else "#"))
    if kind is Kind.ROW and above:
        return above.depth + (above.kind is Kind.BOX)
    if kind is Kind.PROPERTY and above and above.kind is Kind.PROPERTY:
        return above.depth
    indentation = _width(line[: len(line) - len(line.lstrip(" \t"))])
    return _PROPERTY if kind is Kind.PROPERTY and above else _BODY + indentation


def _width(indent: str) -> int:
    return 2 * len(indent.expandtabs(4))  # doubled, so that a box's rows fit between two levels
