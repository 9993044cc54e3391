"""Compares an old version of a note with a later one, and says which of its blocks are gone.

Lines are paired in rounds, from the surest evidence to the weakest, and each round works only in
the gaps that the earlier ones left. A line such as a table's header or the end of a fence does not
say which block it belongs to, so it is paired last, and only if more of its block is there.
"""

import re
from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cache, cached_property, partial
from itertools import groupby, pairwise, takewhile

from rapidfuzz import fuzz, process

from laplasd.history.merge.sequences import MAX_LINES, common_pairs
from laplasd_indexer.tree import VERBATIM, Block, Dialect, Tree

MIN_LIKENESS = 60  # out of 100, for a reworded line to stand for the old one
MAX_DEPTH = 6
MAX_FIELDS = 50  # in a row, that are looked past
MAX_COMPARISONS = 250_000

_WORD = re.compile(r"[^\W_]")

_Key = Callable[[Tree, int], Hashable]  # gives None for a line that takes no part in the round


class BlockDiff:
    """Lines count from 0, and blank ones are never paired.

    Of several equal lines, those in `deleted` are taken for gone, if that explains as much.
    """

    def __init__(
        self, old: bytes, present: bytes, dialect: Dialect, deleted: Collection[int] = ()
    ) -> None:
        self.old, self.present = (
            Tree(data.decode(errors="surrogateescape"), dialect) for data in (old, present)
        )
        self.written, self._present_written = (
            [n for n, line in enumerate(tree.lines) if line.strip()]
            for tree in (self.old, self.present)
        )
        rest = [n for n in self.written if n not in deleted]
        if _texts(self.old, rest) == _texts(self.present, self._present_written):
            became = dict(zip(rest, self._present_written, strict=True))
        else:
            became = max(map(self._paired, (rest, self.written)[not deleted :]), key=len)
        self.became: dict[int, int] = became  # where each old line stands now, perhaps reworded
        self.paired = sorted(self.became)

    def is_gone(self, block: Block) -> bool:
        """Tells whether nothing of an old block is left in its place, not even reworded."""
        return bisect_left(self.paired, block.first) == bisect_left(self.paired, block.stop)

    @cached_property
    def missing(self) -> set[int]:
        """The old lines that were deleted or reworded. What has only moved is not among them."""
        old, present = self.old.lines, self.present.lines
        lost = Counter(map(str.strip, old)) - Counter(map(str.strip, present))

        def is_kept(n: int) -> bool:
            return n in self.became and old[n].strip() == present[self.became[n]].strip()

        changed = (n for n in self.written if not is_kept(n))
        blocks = (list(lines) for _, lines in groupby(changed, self._extent))
        return {n for lines in blocks if any(old[n].strip() in lost for n in lines) for n in lines}

    def block_around(self, line: int) -> range:
        """Returns the lines that a person would ask for, to have this missing one back.

        That is the outermost block that went with it, or else its missing neighbours in its leaf.
        """
        if line not in self.missing:
            return range(line, line + 1)
        leaf = self.old.leaf_at(line)
        if leaf.parent and leaf.parent.first == line and leaf.parent.kind == "section":
            return leaf.parent.lines if self.is_gone(leaf.parent) else leaf.lines
        if self.is_gone(leaf):
            return self._extent(line)
        runs = (list(run) for _, run in groupby(leaf.lines, self.missing.__contains__))
        return next(range(run[0], run[-1] + 1) for run in runs if line <= run[-1])

    def missing_blocks(self) -> Iterator[range]:
        """Yields each block that is gone, and each line that is missing from another block."""
        return (lines for lines, _ in groupby(sorted(self.missing), self._extent))

    def _extent(self, line: int) -> range:
        """Returns the lines of the outermost block that is gone around a line, or else just it."""
        gone = takewhile(self.is_gone, self.old.leaf_at(line).outwards())
        blocks = [b.lines for b in gone if b.kind not in ("note", "section") or b.in_outline]
        return blocks[-1] if blocks else range(line, line + 1)

    def _paired(self, candidates: list[int]) -> dict[int, int]:
        """Pairs these old lines with present ones."""
        self.became, self._candidates = {}, candidates

        @cache
        def text_of(tree: Tree, block: Block) -> str:
            return "\n".join(tree.lines[block.first : block.stop])

        def in_equal_block(depth: int, tree: Tree, n: int) -> Hashable:
            """Compares the line along with the block that holds it at this depth, or its leaf."""
            chain, anchor = chain_at(tree, n), _anchor(tree, n)
            block = chain[min(depth, len(chain) - 1)]
            if block.kind == "rule" or (
                anchor and anchor.parent and block not in anchor.outwards()
            ):
                return None
            return tree.lines[n], text_of(tree, block)

        for depth in range(MAX_DEPTH):
            self._pair(partial(in_equal_block, depth))
        if not self.present.body_start:  # the header may only have lost a `---`
            self._pair(lambda tree, n: tree.lines[n] if n < self.old.body_start else None)
        self._pair(lambda tree, n: None if _anchor(tree, n) else tree.lines[n].strip())
        self._unpair_other_code()
        self._pair_frames(by_key=False)
        # Where nothing was added, equal lines are the same even if their role has changed.
        self._pair(lambda tree, n: tree.lines[n], all_or_none=True)
        self._pair_reworded()
        self._pair_frames(by_key=False)
        self._pair_frames(by_key=True)
        return self.became

    def _gaps(self) -> list[tuple[list[int], list[int]]]:
        """Lists the unpaired lines of both versions, between each pair and the next."""
        ends = (len(self.old.lines), len(self.present.lines))
        return [
            (_between(self._candidates, a, b), _between(self._present_written, x, y))
            for (a, x), (b, y) in pairwise([(-1, -1), *sorted(self.became.items()), ends])
            if b - a > 1 and y - x > 1
        ]

    def _pair(self, key: _Key, *, all_or_none: bool = False) -> None:
        for olds, news in self._gaps():
            ones = [(n, k) for n in olds if (k := key(self.old, n)) is not None]
            twos = [(n, k) for n in news if (k := key(self.present, n)) is not None]
            pairs = list(_equal_pairs([k for _, k in ones], [k for _, k in twos]))
            if len(pairs) == len(news) or not all_or_none:
                self.became.update((ones[one][0], twos[two][0]) for one, two in pairs)

    def _unpair_other_code(self) -> None:
        """Two fences that share only a few lines, such as their imports, are not the same one."""
        for leaf in self.old.leaves:
            if leaf.kind in VERBATIM and (kept := [n for n in leaf.lines if n in self.became]):
                now = self.present.leaf_at(self.became[kept[0]])
                sizes = [_content_size(self.old, leaf)]
                sizes += [_content_size(self.present, now)] * (now.kind == leaf.kind)
                if 2 * len(kept) <= min(sizes):
                    for line in kept:
                        del self.became[line]

    def _pair_reworded(self) -> None:
        """Pairs the most alike lines of each gap first, and never so that two pairs cross."""
        for gap in self._gaps():
            olds, news = (
                {n: tree.lines[n].strip() for n in lines if _may_be_reworded(tree, n)}
                for tree, lines in zip((self.old, self.present), gap, strict=True)
            )
            scored = [
                (-best[1], old, best[2])
                for old, text in (olds.items() if len(olds) * len(news) <= MAX_COMPARISONS else ())
                if (
                    best := process.extractOne(
                        text, news, scorer=fuzz.ratio, score_cutoff=MIN_LIKENESS
                    )
                )
            ]
            chosen = [(-1, -1), (len(self.old.lines), len(self.present.lines))]
            for _, old, new in sorted(scored):
                at = bisect(chosen, (old, new))
                if chosen[at - 1][1] < new < chosen[at][1]:
                    chosen.insert(at, (old, new))
                    self.became[old] = new

    def _pair_frames(self, *, by_key: bool) -> None:
        """Pairs the lines that depend on another block, where that block is still there.

        With `by_key`, it pairs properties whose values differ, and headers that have lost all rows.
        """
        self.paired = sorted(self.became)

        def key(tree: Tree, n: int) -> Hashable:
            leaf, anchor = tree.leaf_at(n), _anchor(tree, n)
            is_orphan = tree is self.old and anchor and anchor.parent and self.is_gone(anchor)
            if not anchor or (is_orphan and not (by_key and anchor.kind in ("table", "callout"))):
                return None
            is_key = by_key and leaf.kind == "property" and n == leaf.first and leaf.name
            in_header = bool(leaf.parent and leaf.parent.kind == "front_matter")
            return leaf.kind, leaf.name.lower(), in_header, "" if is_key else tree.lines[n].strip()

        self._pair(key)


def chain_at(tree: Tree, line: int) -> list[Block]:
    """Returns the blocks that hold a line, outermost first. A section is not one of them."""
    chain = [b for b in tree.leaf_at(line).outwards() if b.kind not in ("note", "section")]
    return chain[::-1]


def _anchor(tree: Tree, line: int) -> Block | None:
    """For a line that many blocks have in common, returns the block that gives it its meaning."""
    leaf = tree.leaf_at(line)
    parent = leaf.parent or leaf
    if leaf.kind in VERBATIM or leaf.kind == "heading":
        is_opening = leaf.kind == "fence" and line == leaf.first
        return leaf if is_opening or not _WORD.search(tree.lines[line]) else None
    is_header = leaf.kind == "row" and len(leaf.lines) > 1
    if is_header or (parent.kind == "callout" and parent.first == line):
        return parent
    is_edge = leaf.kind == "rule" and parent.kind in ("front_matter", "enclosure")
    if not is_edge and leaf.kind != "property":
        return None
    if parent.kind == "front_matter":
        return tree.root
    owner = next(b for b in parent.outwards() if b.kind in ("item", "section", "note"))
    if owner.kind != "item":  # a field is about the line above it, such as a heading or a link
        above = (
            tree.leaf_at(n) for n in range(line - 1, max(owner.first, line - MAX_FIELDS) - 1, -1)
        )
        subject = next((each for each in above if each.kind not in ("property", "rule")), None)
        return subject if subject and subject.kind != "blank" else owner
    return None if owner.first == line else owner


def _may_be_reworded(tree: Tree, line: int) -> bool:
    anchor = _anchor(tree, line)
    return anchor.kind == "callout" if anchor else tree.leaf_at(line).kind not in VERBATIM


def _content_size(tree: Tree, leaf: Block) -> int:
    return sum(bool(tree.lines[n].strip()) and not _anchor(tree, n) for n in leaf.lines)


def _equal_pairs(one: list[Hashable], other: list[Hashable]) -> Iterator[tuple[int, int]]:
    """Compares long sequences piece by piece, to bound the memory that it takes."""
    a = b = 0
    while pairs := list(common_pairs(one[a : a + MAX_LINES], other[b : b + MAX_LINES])):
        yield from ((a + x, b + y) for x, y in pairs)
        a, b = a + pairs[-1][0] + 1, b + pairs[-1][1] + 1


def _between(lines: list[int], above: int, below: int) -> list[int]:
    return lines[bisect(lines, above) : bisect_left(lines, below)]


def _texts(tree: Tree, lines: list[int]) -> list[str]:
    return [tree.lines[n].rstrip() for n in lines]
