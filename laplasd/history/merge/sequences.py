"""Three-way merges of plain values and sequences, which the merges of each format build on."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

from rapidfuzz.distance import LCSseq

Value = TypeVar("Value")
Item = TypeVar("Item", bound=Hashable)

MAX_LINES = 40_000  # comparing two sequences takes memory in proportion to both their lengths


def three_way(base: Value, mine: Value, theirs: Value) -> Value:
    """Returns the side that changed the value, or mine if both did."""
    return theirs if mine == base else mine


def all_differ(base: object, mine: object, theirs: object) -> bool:
    """Whether both sides changed a value, and not in the same way."""
    return base != mine and base != theirs and mine != theirs


def common_pairs(one: Sequence[Hashable], other: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Yields the positions, in both sequences, of a longest common subsequence."""
    numbers: dict[Hashable, int] = {}
    sequences = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (one, other))
    for block in LCSseq.editops(*sequences).as_matching_blocks():
        yield from ((block.a + step, block.b + step) for step in range(block.size))


def without_common_ends(one: list[str], two: list[str]) -> tuple[int, list[str], list[str]]:
    """Returns how many items both begin with, and what differs between that and their equal end."""
    shorter = min(len(one), len(two))
    start = next((n for n in range(shorter) if one[n] != two[n]), shorter)
    end = next((n for n in range(shorter - start) if one[-1 - n] != two[-1 - n]), shorter - start)
    return start, one[start : len(one) - end], two[start : len(two) - end]


def chunks(
    lengths: tuple[int, int, int], in_mine: Mapping[int, int], in_theirs: Mapping[int, int]
) -> Iterator[tuple[slice, slice, slice]]:
    """Cuts the base, mine and theirs into parts that correspond, as diff3 does.

    The mappings give each side's position for a position of the base, in rising order. An item
    that both sides have is a chunk of its own, and so is everything between two such items.
    """
    anchors = [(old, in_mine[old], in_theirs[old]) for old in sorted(in_mine) if old in in_theirs]
    a = b = c = 0
    for x, y, z in (*anchors, lengths):
        if (a, b, c) != (x, y, z):
            yield slice(a, x), slice(b, y), slice(c, z)
        if x < lengths[0]:
            yield slice(x, x + 1), slice(y, y + 1), slice(z, z + 1)
        a, b, c = x + 1, y + 1, z + 1


def merge_like_git(
    base: Sequence[Item],
    mine: Sequence[Item],
    theirs: Sequence[Item],
    *,
    pairs: Sequence[Mapping[int, int]] = (),
) -> tuple[Item, ...] | None:
    """Merges lines, or returns None if changes of the two sides overlap or touch."""
    pairs = pairs or [dict(common_pairs(base, side)) for side in (mine, theirs)]
    merged: list[Item] = []
    for old, ours, other in chunks((len(base), len(mine), len(theirs)), *pairs):
        if all_differ(base[old], mine[ours], theirs[other]):
            return None
        merged += three_way(base[old], mine[ours], theirs[other])
    return tuple(merged)


def merge_order(base: Sequence[Item], mine: Sequence[Item], theirs: Sequence[Item]) -> list[Item]:
    """Lists the unique items of both sides, in the order of the side that has reordered them.

    A new item follows the shared one that it follows on its own side.
    """
    in_all = set(base) & set(mine) & set(theirs)
    old, ours, other = ([each for each in side if each in in_all] for side in (base, mine, theirs))
    leader, follower = (theirs, mine) if old == ours != other else (mine, theirs)
    shared = set(leader)
    after: dict[Item | None, list[Item]] = {}
    last = None
    for item in follower:
        if item in shared:
            last = item
        else:
            after.setdefault(last, []).append(item)
    return [
        *after.get(None, ()),
        *(each for item in leader for each in (item, *after.get(item, ()))),
    ]


def merge_sets(base: Sequence[Item], mine: Sequence[Item], theirs: Sequence[Item]) -> list[Item]:
    """Merges lists of unique items: what either side added stays, and what either removed goes."""
    removed = set(base) - (set(mine) & set(theirs))
    return [item for item in merge_order(base, theirs, mine) if item not in removed]


def replace_same_item(base: Sequence[Item], mine: Sequence[Item], theirs: Sequence[Item]) -> bool:
    """Whether both sides took one item out of a list, and each put another in."""
    old, ours, other = set(base), set(mine), set(theirs)
    return bool(old - ours - other and ours - old - other and other - old - ours)
