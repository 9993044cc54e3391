"""A note as one tree of blocks, in Markdown, in Logseq's outlines and in Org.

The tree loses nothing: the children of a block cover its lines exactly, so the leaves, joined, are
the file. It is built when a passage, an edit, a merge or a redaction needs it, and then dropped.
The index keeps only facts, which it reads with the same scanner.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Literal, NamedTuple

from msgspec import Struct

from laplasd_indexer.syntax import structure
from laplasd_indexer.syntax.facts import Dialect
from laplasd_indexer.syntax.front_matter import FrontMatter, read_front_matter
from laplasd_indexer.syntax.masking import BULLET, Hidden, dialect_of, mask_note
from laplasd_indexer.syntax.sentences import sentence_breaks, sentence_start, sentences

__all__ = [
    "BOM",
    "PLANNING_KEYS",
    "VERBATIM",
    "Block",
    "Dialect",
    "Kind",
    "Splice",
    "Tree",
    "dialect_of",
    "sentence_breaks",
    "sentence_start",
    "sentences",
    "split_lines",
]

BOM = "\ufeff"
MAX_DEPTH = 40  # of enclosures, and of bullets and quote marks on one line; any more are text

Kind = Literal[
    # These have children.
    "note",
    "front_matter",
    "section",  # a heading, and all that follows up to the next one of its level
    "item",  # of a list or an outline, or a footnote
    "quote",
    "callout",
    "table",  # its first row is the header, with the rule below it
    "enclosure",  # a drawer, or `#+BEGIN_NOTE` and the like
    # These are leaves. The first leaf of an item or a quote holds its marks too.
    "heading",
    "paragraph",
    "property",
    "row",
    "fence",
    "code",  # indented
    "math",
    "comment",
    "html",
    "think",
    "rule",  # also the line that opens or closes front matter or an enclosure
    "blank",
]
VERBATIM = ("fence", "code", "math", "comment", "html", "think")  # no block is read inside these
PLANNING_KEYS = ("SCHEDULED", "DEADLINE", "CLOSED", "CLOCK")  # these have one colon, as in Org

_LINE_ENDING = re.compile(r"\r\n?|\n")
_MARK = re.compile(
    r"[ \t]*+(?:(?P<quote>>(?!>\w[^\s:>]*+:))(?P<callout> ?\[!)?"
    r"|(?P<rule>([-*_])(?:[ \t]*+\4){2,}+[ \t]*+$)"
    rf"|(?P<item>{BULLET}(?=\s|$)|\[\^[^\]\s]++\]:))?"
)
_KEY = re.compile(r"[^\s#\]}-]")  # how an entry of front matter begins
_TABLE_RULE = re.compile(r"(?![ \t]*+-\s)(?=[^|]*+\|)(?=[^-]*+-)[ \t>]*+[\s|:-]++")
_FIELD = re.compile(r"([^\s:>\x01\[][^:\[\x01]{0,60}+)::(?=\s|$)")
_PLANNING = re.compile(rf"({'|'.join(PLANNING_KEYS)}):(?= [<\[])")
_PROSE = re.compile(rf" *+(?!{'|'.join(PLANNING_KEYS)})[^\W\d_]")
_DRAWER = re.compile(r":(?:(PROPERTIES|LOGBOOK)|END):\s*+$", re.IGNORECASE)


class Block(Struct, eq=False):
    """Some whole lines of a note, from `first` up to `stop`, counted from 0."""

    kind: Kind
    first: int
    stop: int
    column: int = 0  # on its first line: of an item's marker, or where a leaf's own text begins
    name: str = ""  # a heading's or a section's text, a property's key, or an item's marker
    level: int = 0  # of a heading or a section; for an item, the width of its indentation
    in_outline: bool = False  # Logseq shows it as a block, with a bullet
    parent: "Block | None" = None
    children: "list[Block]" = []

    @property
    def lines(self) -> range:
        return range(self.first, self.stop)

    def walk(self) -> Iterator["Block"]:
        """Yields this block and all that it holds, in the order of the text."""
        pending = [self]
        while pending:
            yield (block := pending.pop())
            if block.children:
                pending += reversed(block.children)

    def outwards(self) -> Iterator["Block"]:
        """Yields this block, and then each that holds it."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def own_leaves(self) -> Iterator["Block"]:
        """Yields the leaves in it, up to the first item or section that it holds."""
        for block in self.walk():
            if block is not self and block.kind in ("item", "section"):
                return
            if not block.children:
                yield block


class Splice(NamedTuple):
    """An edit that puts `lines` in place of the lines from `start` up to `end`, counted from 0."""

    start: int
    end: int
    lines: Sequence[str]

    @classmethod
    def insert(cls, before: int, lines: Sequence[str]) -> "Splice":
        return cls(before, before, lines)


class Tree:
    """One version of a note. Line endings and a byte order mark make no difference to its blocks.

    `lines` have no endings. After a final newline the last one is empty, and is in no block.
    """

    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text, self.dialect = text, dialect
        self.lines = split_lines(text.removeprefix(BOM))

    @cached_property
    def plain(self) -> str:
        """The text as the index takes it, with `\\n` endings and no byte order mark."""
        return "\n".join(self.lines)

    @cached_property
    def endings(self) -> list[str]:
        """The ending of each line. That of the last one is empty."""
        return [*_LINE_ENDING.findall(self.text), ""]

    @property
    def newline(self) -> str:
        return self.endings[0] or "\n"

    @cached_property
    def front_matter(self) -> FrontMatter:
        return FrontMatter() if self.dialect == "org" else read_front_matter(self._padded)

    @property
    def body_start(self) -> int:
        """The index of the first line after the front matter."""
        return self._padded.count("\n", 0, self.front_matter.end)

    @cached_property
    def masked(self) -> list[str]:
        """The lines with front matter, code, maths and comments blanked, at the same columns."""
        return self._scan[0][1:-1].split("\n")

    @cached_property
    def leaves(self) -> list[Block]:
        """The blocks that have no children, in the order of the text."""
        return _Builder(self, self._padded, *self._scan).build()

    @cached_property
    def root(self) -> Block:
        return list(self.leaves[0].outwards())[-1] if self.leaves else Block("note", 0, 0)

    @cached_property
    def thinks(self) -> dict[int, int]:
        """Maps each think's first line to the one after its last. It may span Logseq's blocks."""
        thinks = {}
        for opening, closing in structure.find_thinks(self._scan[0]):
            if closing:
                thinks[self.line_at(opening.start())] = self.line_at(closing.start()) + 1
        return thinks

    @cached_property
    def _padded(self) -> str:
        """What the scanner reads. It takes neither NUL nor bytes that were no UTF-8."""
        return f"\n{self.plain}\n".encode(errors="replace").decode().replace("\0", "\ufffd")

    @cached_property
    def _scan(self) -> tuple[str, list[Hidden]]:
        matter, hidden = self.front_matter, list[Hidden]()
        return mask_note(self._padded, self.dialect, matter, hidden), hidden

    @cached_property
    def plain_starts(self) -> list[int]:
        """The offset in `plain` at which each line starts."""
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def _starts(self) -> list[int]:
        lengths = [len(line) + len(end) for line, end in zip(self.lines, self.endings, strict=True)]
        lengths[0] += self.text.startswith(BOM)
        return [0, *accumulate(lengths)]

    def span(self, block: Block) -> tuple[int, int]:
        """Returns the offsets in `text` between which a block stands, with its line endings."""
        stop = self._starts[block.stop] if block.parent else len(self.text)
        return self._starts[block.first], stop

    def line_at(self, offset: int) -> int:
        """Returns the index of the line that holds an offset in `plain`."""
        return bisect_right(self.plain_starts, offset) - 1

    def leaf_at(self, line: int) -> Block:
        """Returns the leaf that holds a line. An empty note has only its root."""
        after = bisect_right(self.leaves, line, key=attrgetter("first"))
        return self.leaves[after - 1] if after else self.root

    def find(self, *kinds: Kind) -> list[Block]:
        """Returns the blocks of these kinds, in the order of the text."""
        return [block for block in self.root.walk() if block.kind in kinds]

    def outline(self) -> list[Block]:
        """Returns what Logseq shows as blocks: its bullets and headings, or Org's headlines."""
        return [block for block in self.root.walk() if block.in_outline]

    def section(self, heading: Block) -> range:
        """Returns a heading's lines, up to the next heading that is not below it."""
        later = self.leaves[self.leaves.index(heading) + 1 :]
        ends = (e.first for e in later if e.kind == "heading" and e.level <= heading.level)
        return range(heading.first, min(next(ends, len(self.lines)), self.outline_end(heading)))

    def outline_end(self, heading: Block) -> int:
        """Returns the line from which blocks are outside a heading by their place in an outline."""
        end = self.dialect == "logseq" and structure.end_in_outline(self.masked, heading.first)
        return end or len(self.lines)

    def indent(self, block: Block) -> str:
        """Returns the white space with which a block's first line begins."""
        line = self.lines[block.first]
        return line.removesuffix(line.lstrip(" \t"))

    def properties(self, block: Block) -> dict[str, Block]:
        """Returns a block's own properties, by their keys in lower case."""
        return {leaf.name.lower(): leaf for leaf in block.own_leaves() if leaf.kind == "property"}

    def sentences(self, leaf: Block) -> list[tuple[int, int]]:
        """Returns the offsets in `text` between which each of a leaf's sentences stands."""
        start, end = self.span(leaf)
        start += leaf.column + (not start and self.text.startswith(BOM))
        text = self.text[start:end].replace("\r\n", " \n").replace("\r", "\n")
        return [(start + begin, start + stop) for begin, stop in sentences(text)]

    def value(self, leaf: Block) -> str:
        """Returns the text after the key, for a property of one line."""
        return self.lines[leaf.first][leaf.column + 1 :].partition(":")[2].removeprefix(":").strip()

    def spliced(self, *splices: Splice) -> str:
        """Returns the text after splices that do not overlap. New lines get the note's ending."""
        lines, endings = list(self.lines), [*self.endings[:-1], self.newline]
        for start, end, new in sorted(splices, reverse=True):
            kept = endings[start:end][: len(new)]
            lines[start:end] = new
            endings[start:end] = kept + [self.newline] * (len(new) - len(kept))
        mark = BOM * self.text.startswith(BOM)
        return mark + "".join(map(str.__add__, lines, [*endings[:-1], ""]))


def split_lines(text: str) -> list[str]:
    """Splits at CRLF, LF and CR only. `str.splitlines` also splits at form feeds and the like."""
    return _LINE_ENDING.split(text) if "\r" in text else text.split("\n")


class _Builder:
    """Reads a note line by line, keeping the chain of blocks that the next line may continue."""

    def __init__(self, tree: Tree, text: str, masked: str, hidden: list[Hidden]) -> None:
        self._tree, self._lines, self._masked = tree, tree.lines, tree.masked
        self._is_logseq = tree.dialect == "logseq"
        root = Block("note", 0, len(tree.lines) - (not tree.lines[-1]))
        self._open, self._leaves = [root], list[Block]()
        self._sections = 1  # how many of the open blocks are the note and its sections
        self._last = root  # the latest leaf that is not blank
        self._headings = {
            each.line - 1: Block(
                "heading", each.line - 1, each.line - 1 + height, 0, each.text, each.level
            )
            for each, height in structure.find_headings(text, masked, tree.dialect)
        }
        self._verbatim: dict[int, tuple[Kind, int]] = {}  # by line: its kind, and its column
        self._runs_to: dict[int, int] = {}  # by line, the last line of a span that begins in it
        for begin, end, kind in hidden:
            self._note_hidden(text, begin, end, kind)
        for first, stop in tree.thinks.items():
            if not any(self._opens_block(line) for line in range(first + 1, stop)):
                self._verbatim[first] = "think", self._lines[first].find("@@")
                self._runs_to[first] = stop - 1

    def _note_hidden(self, text: str, begin: int, end: int, kind: Kind) -> None:
        """Records code, maths or a comment, given its offsets in the padded text."""
        written = text[begin:end]
        start = begin + len(written) - len(written.lstrip()) - 1
        first = self._tree.line_at(start)
        last = max(first, self._tree.line_at(begin + len(written.rstrip()) - 2))
        if last > first:
            self._runs_to[first] = last
        if last > first or kind in ("code", "fence") or not text[end : end + 2].partition("\n")[0]:
            self._verbatim.setdefault(first, (kind, start - self._tree.plain_starts[first]))

    def _opens_block(self, line: int) -> bool:
        return line in self._headings or bool(self._bullet(line))

    def _bullet(self, line: int) -> re.Match[str] | None:
        found = structure.LOGSEQ_BULLET.match(self._masked[line]) if self._is_logseq else None
        return found if found and found[1] is not None else None

    def build(self) -> list[Block]:
        """Returns the leaves."""
        root, header, line = self._open[0], self._tree.front_matter.line - 1, 0
        while line < root.stop:
            if not self._lines[line].strip():
                line += 1
                continue
            if line == header:
                self._front_matter(line, self._tree.body_start)
            elif not self._read_prose(line):
                self._read(line)
            line = self._last.stop
        self._close(1)
        self._fill(root, root.stop)
        return self._leaves

    def _read_prose(self, line: int) -> bool:
        """A short cut for the commonest line: words alone, in a paragraph or at the margin."""
        last, text = self._last, self._masked[line]
        if not _PROSE.match(text) or "::" in text or "|" in text:
            return False
        if line in self._runs_to or line in self._headings:
            return False
        if last.stop == line and last.kind == "paragraph":
            last.stop += 1
        elif text[0] != " " and not self._is_logseq and len(self._open) == self._sections:
            self._add(self._sections, Block("paragraph", line, line + 1))
        else:
            return False
        return True

    def _read(self, line: int) -> None:
        """Adds the leaf that begins on a line, or adds the line to the paragraph above."""
        heading, bullet = self._headings.get(line), self._bullet(line) if self._is_logseq else None
        if heading and not bullet and not self._is_in_item(line):
            depth = self._sections
            while self._open[depth - 1].level >= heading.level:
                depth -= 1
            in_outline = self._tree.dialect in ("logseq", "org")
            self._enter(
                depth, Block("section", line, line, 0, heading.name, heading.level, in_outline)
            )
            self._sections = depth + 1
            depth, column = depth + 1, 0
        else:
            depth, column = self._follow_marks(line, bullet)
        if heading:
            leaf, heading.column = heading, column
        else:
            depth, leaf = self._leaf(depth, line, column)
        while leaf.stop - 1 in self._runs_to:
            leaf.stop = self._runs_to[leaf.stop - 1] + 1
        last = self._last
        is_next_line = last.stop == line and last.parent is self._open[-1]
        if is_next_line and last.kind == leaf.kind == "paragraph":
            last.stop = leaf.stop
            return
        self._add(depth, leaf)
        if leaf.name == "END" and leaf.kind == "rule":
            self._close(depth - 1)

    def _is_in_item(self, line: int) -> bool:
        width = len(self._lines[line]) - len(self._lines[line].lstrip(" "))
        return any(block.kind == "item" and block.level < width for block in self._open)

    def _follow_marks(self, line: int, bullet: re.Match[str] | None) -> tuple[int, int]:
        """Enters the items and quotes that a line begins with.

        Returns how many open blocks hold the rest of the line, and the column of that rest.
        """
        text, blocks, depth, column = self._lines[line], self._open, self._sections, 0
        while self._is_logseq and depth < len(blocks) and blocks[depth].in_outline:
            if bullet and blocks[depth].level >= len(bullet[1]):
                break
            depth += 1
        if bullet:
            width, column = len(bullet[1]), bullet.end(1) + 1
            self._enter(depth, Block("item", line, line, width, "-", width, in_outline=True))
            depth += 1
        end = self._verbatim[line][1] if line in self._verbatim else len(text)
        for _ in range(MAX_DEPTH):
            mark = _MARK.match(text, column, max(column, end))
            assert mark  # it matches the empty string
            found = mark.lastgroup  # of a callout's two groups, the later
            column = mark.start("quote" if found == "callout" else found) if found else mark.end()
            width = column and len(text[:column].expandtabs(4))
            while depth < len(blocks) and _holds(blocks[depth], width):
                depth += 1
            if found == "item":
                self._enter(depth, Block("item", line, line, column, mark[found], width))
            elif found == "callout":
                self._enter(depth, Block("callout", line, line, column))
            elif found != "quote":
                break
            elif not self._continues(depth, line, "quote", "callout"):
                self._enter(depth, Block("quote", line, line, column))
            depth, column = depth + 1, mark.end("item" if found == "item" else "quote")
        return depth, column

    def _continues(self, depth: int, line: int, *kinds: Kind) -> bool:
        """Tells whether the open block at `depth` is of one of these kinds, with no gap since."""
        return (
            depth < len(self._open) and self._open[depth].kind in kinds and self._last.stop == line
        )

    def _leaf(self, depth: int, line: int, column: int) -> tuple[int, Block]:
        """Returns the leaf that begins at a column, and how many open blocks hold it."""
        leaf = Block("paragraph", line, line + 1, column)
        text, holder = self._masked[line], self._open[depth - 1]
        verbatim = self._verbatim.get(line)
        if verbatim and verbatim[1] <= column:
            leaf.kind = verbatim[0]
        elif column == len(self._lines[line]):
            leaf.kind = "paragraph" if holder.first == line and holder.kind == "item" else "blank"
        elif text[column] in "#:" and (
            edge := _DRAWER.match(text, column) or structure.ENCLOSURE.match(text, column)
        ):
            around = (n for n in range(len(self._open) - 1, 0, -1) if self._is_enclosure(n))
            if edge[1] and depth < MAX_DEPTH:
                self._enter(depth, Block("enclosure", line, line, column, edge[0].strip()))
                depth, leaf.kind = depth + 1, "rule"
            elif not edge[1] and holder.first < line and (closed := next(around, 0)):
                depth, leaf.kind, leaf.name = closed + 1, "rule", "END"
        elif ":" in text and (key := self._key(text, column, holder)):
            leaf.kind, leaf.name = "property", key.strip()
        elif "|" in text and self._continues(depth, line, "table"):
            depth, leaf.kind = depth + 1, "row"
        elif "|" in text and ((has_rule := self._has_rule(line)) or text[column] == "|"):
            self._enter(depth, Block("table", line, line, column))
            depth, leaf.kind, leaf.stop = depth + 1, "row", leaf.stop + has_rule
        elif text[column] in "-*_" and (mark := _MARK.match(text, column)) and mark["rule"]:
            leaf.kind = "rule"
        return depth, leaf

    def _is_enclosure(self, depth: int) -> bool:
        return self._open[depth].kind == "enclosure"

    def _has_rule(self, line: int) -> bool:
        below = self._masked[line + 1 : line + 2]
        return any(map(_TABLE_RULE.fullmatch, below)) and not self._opens_block(line + 1)

    def _key(self, text: str, column: int, holder: Block) -> str:
        """Returns the key of the property that begins at a column, if one does."""
        found = _PLANNING.match(text, column)
        if self._tree.dialect == "org" or (holder.kind == "enclosure" and holder.name[0] == ":"):
            found = found or structure.ORG_PROPERTY.match(text, column)
        elif holder.kind not in ("enclosure", "quote", "callout") or not self._is_logseq:
            found = found or (structure.LOGSEQ_PROPERTY if self._is_logseq else _FIELD).match(
                text, column
            )
        return found[1] if found else ""

    def _front_matter(self, first: int, stop: int) -> None:
        """Adds the header, with a property for each key and the lines below it."""
        depth = self._sections + 1
        self._enter(depth - 1, Block("front_matter", first, first))
        self._add(depth, Block("rule", first, first + 1))
        keys = {each.line - 1: each.key for each in self._tree.front_matter.properties}
        starts = (n for n in range(first + 2, stop - 1) if n in keys or _KEY.match(self._lines[n]))
        for start, following in pairwise([first + 1, *starts, stop - 1]):
            written = [n for n in range(start, following) if self._lines[n].strip()]
            value = [n for n in written if self._lines[n][0] != "#"]
            if value:
                self._add(
                    depth, Block("property", written[0], value[-1] + 1, 0, keys.get(start, ""))
                )
            for line in written[written.index(value[-1]) + 1 if value else 0 :]:
                self._add(depth, Block("comment", line, line + 1))
        self._add(depth, Block("rule", stop - 1, stop))
        self._close(depth - 1)

    def _enter(self, depth: int, block: Block) -> None:
        self._attach(depth, block)
        self._open.append(block)

    def _add(self, depth: int, leaf: Block) -> None:
        self._attach(depth, leaf)
        self._leaves.append(leaf)
        self._last = leaf

    def _attach(self, depth: int, block: Block) -> None:
        """Makes a block the last child of the open one that is `depth` deep."""
        if depth < len(self._open):
            self._close(depth)
        block.parent = parent = self._open[-1]
        if self._last.stop < block.first or not self._last.parent:
            self._fill(parent, block.first)
        parent.children.append(block)

    def _close(self, depth: int) -> None:
        for block in self._open[depth:]:
            block.stop = self._last.stop
        del self._open[depth:]

    def _fill(self, parent: Block, stop: int) -> None:
        """Gives the blank lines above `stop` to the block that holds both their neighbours."""
        first = parent.children[-1].stop if parent.children else parent.first
        if first < stop:
            self._leaves.append(Block("blank", first, stop, parent=parent))
            parent.children.append(self._leaves[-1])


def _holds(block: Block, width: int) -> bool:
    """Tells whether an open block goes on in a line that is indented this far."""
    return block.kind == "enclosure" or (block.kind == "item" and block.level < width)
