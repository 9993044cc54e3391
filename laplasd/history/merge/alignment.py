"""What one side did to each unit of the base: kept, changed, moved or deleted it."""

import sys
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from laplasd.history.merge.units import Unit

MIN_LIKENESS = 60
LOOKAHEAD = 50


@dataclass
class Edits:
    units: list[Unit]
    origin: dict[int, int] = field(default_factory=dict)  # position here -> position in the base
    became: dict[int, int] = field(default_factory=dict)  # the reverse
    moved: set[int] = field(default_factory=set)  # base positions
    inserted: dict[int, list[int]] = field(default_factory=dict)  # before a base position

    def pair(self, old: int, new: int) -> None:
        self.origin[new], self.became[old] = old, new


def common_pairs(one: Sequence[Hashable], other: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """The positions of a longest common subsequence."""
    numbers: dict[Hashable, int] = {}
    sequences = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (one, other))
    for block in LCSseq.editops(*sequences).as_matching_blocks():
        yield from ((block.a + step, block.b + step) for step in range(block.size))


def align(base: list[Unit], units: list[Unit]) -> Edits:
    edits = Edits(units)
    anchors = list(common_pairs(base, units))
    for old, new in anchors:
        edits.pair(old, new)
    _find_moves(base, edits)
    for (old, new), (old_end, new_end) in zip(
        [(-1, -1), *anchors], [*anchors, (len(base), len(units))], strict=True
    ):
        gone = [
            n for n in range(old + 1, old_end) if n not in edits.became and not base[n].is_blank
        ]
        come = [
            n for n in range(new + 1, new_end) if n not in edits.origin and not units[n].is_blank
        ]
        _pair_changed(base, edits, gone, come)

    _settle_false_moves(edits)

    gap = 0
    for position in range(len(units)):
        if position in edits.origin and edits.origin[position] not in edits.moved:
            gap = edits.origin[position] + 1
        else:
            edits.inserted.setdefault(gap, []).append(position)
    return edits


def _find_moves(base: list[Unit], edits: Edits) -> None:
    """A unit that left one place and came to another, perhaps indented anew."""

    def text(unit: Unit) -> bytes:
        return unit.lines[0].strip() + b"".join(unit.lines[1:] if unit.is_fenced else ())

    gone = {
        n: text(unit) for n, unit in enumerate(base) if n not in edits.became and unit.has_words
    }
    come = {n: text(unit) for n, unit in enumerate(edits.units) if n not in edits.origin}
    counts = Counter([*gone.values(), *come.values()])
    arrivals = {words: position for position, words in come.items()}
    for old, words in gone.items():
        if words in arrivals and counts[words] == 2:
            edits.pair(old, arrivals[words])
            edits.moved.add(old)


def _settle_false_moves(edits: Edits) -> None:
    """A unit that changed its indentation or properties but kept its place has not moved."""
    order = [edits.origin[position] for position in sorted(edits.origin)]
    next_fixed, bounds = sys.maxsize, []
    for old in reversed(order):
        bounds.append(next_fixed)
        next_fixed = next_fixed if old in edits.moved else old
    last = -1
    for old, bound in zip(order, reversed(bounds), strict=True):
        if old not in edits.moved or last < old < bound:
            edits.moved.discard(old)
            last = old


def _pair_changed(base: list[Unit], edits: Edits, gone: list[int], come: list[int]) -> None:
    if len(gone) == len(come) == 1:
        edits.pair(gone[0], come[0])
        return
    start = 0
    for old in gone:
        nearby = range(start, min(start + LOOKAHEAD, len(come)))
        likeness = {n: _likeness(base[old], edits.units[come[n]]) for n in nearby}
        best = max(nearby, key=likeness.__getitem__, default=None)
        if best is not None and likeness[best] >= MIN_LIKENESS:
            edits.pair(old, come[best])
            start = best + 1


def _likeness(one: Unit, other: Unit) -> float:
    if any(b"id:: " in line and line in other.lines for line in one.lines[1:]):
        return 101
    first, second = (
        b"\n".join(unit.lines if unit.is_fenced else unit.lines[:1])[:2000] for unit in (one, other)
    )
    is_extended = len(first.strip()) > 3 and second.startswith(first)
    return max(fuzz.ratio(first, second), MIN_LIKENESS if is_extended else 0)
