"""Cuts the tree of a note into the units that a merge pairs and places.

A unit is a line, a fenced block or a comment, or a table's header with the rule below it. Its
parent is the heading, list item, callout, table or footnote that it lies in. Blank lines are not
units: each unit remembers those above it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from laplasd.history.merge.disputes import Lines
from laplasd_indexer.tree import Block, Tree

MAX_CAPTION = 40  # characters in a plain line that may introduce a list or a table

CELL_BORDER = re.compile(r"(?<!\\)\|")

_ENCLOSED = ("fence", "math", "comment", "think")  # a line means nothing outside its block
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


@dataclass(slots=True)
class Unit:
    """Two units are equal if their lines are. None is changed once it is made."""

    lines: Lines
    kind: Kind = field(compare=False)
    depth: int = field(compare=False)
    blanks: Lines = field(compare=False, default=())  # the blank lines above it
    parent: int | None = field(compare=False, default=None)  # a position in the same note
    caption: str = field(compare=False, default="")  # the short plain line that introduces it
    continues_sentence: bool = field(compare=False, default=False)  # in hard-wrapped text
    key: str = field(compare=False, default="")  # a property's, with `::`
    text: str = field(compare=False, init=False)  # its words, without indentation and spacing

    def __post_init__(self) -> None:
        self.text = " ".join(" ".join(self.lines).split())

    @property
    def name(self) -> str:
        """What identifies the unit among its siblings: a property's key, or else the text."""
        return self.key or self.text

    @property
    def has_words(self) -> bool:
        return has_words(self.text)

    @property
    def opens_table(self) -> bool:
        return self.kind is Kind.BOX and len(self.lines) == 2  # the header and its rule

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


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None


def body_of(tree: Tree, lines: Lines, after_last: int) -> Body:
    """Returns the units from a line on. `lines` are those of the tree, as they were written."""
    units: list[Unit] = []
    open_units: list[int] = []  # the chain of parents of the next line
    caption = ""
    for leaf, start, end in _pieces(tree, after_last):
        blanks = lines[after_last:start]
        above = units[-1] if units and not blanks else None
        kind = _kind(leaf, start, above)
        depth = leaf.level if kind is Kind.HEADING else _depth(lines[start], kind, above)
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
        is_wrapped = _is_wrapped(above, lines[start], kind)
        key = _key(leaf, lines[start]) if kind is Kind.PROPERTY else ""
        units.append(Unit(lines[start:end], kind, depth, blanks, parent, caption, is_wrapped, key))
        if opens_paragraph and (len(units[-1].text) <= MAX_CAPTION or units[-1].text.endswith(":")):
            caption = units[-1].text
        open_units.append(len(units) - 1)
        after_last = end
    return Body(units, lines[after_last:])


def _pieces(tree: Tree, first: int) -> Iterator[tuple[Block, int, int]]:
    """Yields each unit's leaf and lines. Prose, and whatever is quoted, goes line by line."""
    for leaf in tree.leaves:
        is_whole = leaf.kind in ("heading", "row", *_ENCLOSED)
        if leaf.first < first:
            continue
        if is_whole and not any(block.kind in ("quote", "callout") for block in leaf.outwards()):
            yield leaf, leaf.first, leaf.stop
        else:
            yield from ((leaf, n, n + 1) for n in leaf.lines if tree.lines[n].strip())


def _kind(leaf: Block, line: int, above: Unit | None) -> Kind:
    """Returns the kind of the unit that begins on a line of a leaf."""
    holder = leaf.parent or leaf
    for block in () if holder.kind in ("note", "section") else reversed(list(holder.outwards())):
        if block.kind == "item" and block.first == line:
            return Kind.ITEM
        if block.kind in ("quote", "callout", "table"):
            goes_on = block.first < line and above and above.kind in (Kind.BOX, Kind.ROW)
            return Kind.ROW if goes_on else Kind.BOX
    if leaf.kind == "heading" and holder.kind == "section":
        return Kind.HEADING
    if holder.kind == "enclosure" and holder.name.startswith(":") and leaf.kind == "rule":
        return Kind.PROPERTY
    if leaf.kind == "property" and holder.kind != "front_matter":
        return Kind.PROPERTY
    return Kind.FENCE if leaf.kind in _ENCLOSED else Kind.TEXT


def _key(leaf: Block, line: str) -> str:
    """A block may have many clocks and captions, which are told apart by their start or text."""
    is_repeated = leaf.name == "CLOCK" or (
        line.startswith("#+") and leaf.parent and leaf.parent.parent
    )
    name = line.strip().partition("]")[0] if is_repeated or leaf.kind == "rule" else leaf.name
    return f"{name.lower()}::"


def _is_wrapped(above: Unit | None, line: str, kind: Kind) -> bool:
    """Whether a line goes on with a sentence that the long line above it has left unfinished."""
    if above is None or len(above.lines) > 1 or kind not in (Kind.TEXT, Kind.ROW):
        return False
    is_open = len(above.text) > MAX_CAPTION and (above.text[-1].isalnum() or above.text[-1] == ",")
    return is_open and above.kind is not Kind.HEADING and line.lstrip(" \t>")[:1].islower()


def _depth(line: str, kind: Kind, above: Unit | None) -> int:
    if kind is Kind.ROW and above:
        return above.depth + (above.kind is Kind.BOX)
    if kind is Kind.PROPERTY and above and above.kind is Kind.PROPERTY:
        return above.depth
    indentation = _width(line[: len(line) - len(line.lstrip(" \t"))])
    return _PROPERTY if kind is Kind.PROPERTY and above else _BODY + indentation


def _width(indent: str) -> int:
    return 2 * len(indent.expandtabs(4))  # doubled, so that a box's rows fit between two levels
