"""Join two runs of units that were inserted at one place, keeping each child under its parent."""

from typing import NamedTuple

from laplasd.history.merge.alignment import common_pairs
from laplasd.history.merge.units import Unit


class _Block(NamedTuple):
    head: Unit
    children: tuple[Unit, ...]


def union(mine: list[Unit], theirs: list[Unit]) -> list[Unit]:
    """A block that both opened appears once, with the children of both."""
    if not mine or not theirs or mine == theirs:
        return mine or theirs
    ours, other = _blocks(mine), _blocks(theirs)
    shared = set(other)
    heads = ([b.head if b.head.has_words else object() for b in side] for side in (ours, other))
    merged: list[Unit] = []
    one = two = 0
    for one_end, two_end in [*common_pairs(*heads), (len(ours), len(other))]:
        only_mine = [b for b in ours[one:one_end] if b not in shared or not b.head.has_words]
        merged += _side_by_side(only_mine, other[two:two_end])
        if one_end < len(ours):
            children = union(list(ours[one_end].children), list(other[two_end].children))
            merged += (ours[one_end].head, *children)
        one, two = one_end + 1, two_end + 1
    return merged


def _blocks(units: list[Unit]) -> list[_Block]:
    blocks, start = [], 0
    while start < len(units):
        end = start + 1
        for position in range(end, end if units[start].is_blank else len(units)):
            if not units[position].is_blank:
                if units[position].depth <= units[start].depth:
                    break
                end = position + 1
        blocks.append(_Block(units[start], tuple(units[start + 1 : end])))
        start = end
    return blocks


def _side_by_side(mine: list[_Block], theirs: list[_Block]) -> list[Unit]:
    """The deeper first, since they belong to the block above; else the remote's."""
    opening = []
    while mine and theirs and mine[0] == theirs[0] and not mine[0].head.is_blank:
        opening.append(mine[0])
        mine, theirs = mine[1:], theirs[1:]
    if theirs and all(block.head.is_blank for block in mine):
        mine = []
    elif mine and all(block.head.is_blank for block in theirs):
        theirs = []
    blocks = sorted([*_with_depths(theirs), *_with_depths(mine)], key=lambda each: -each[0])
    return [
        unit
        for block in (*opening, *(b for _, b in blocks))
        for unit in (block.head, *block.children)
    ]


def _with_depths(blocks: list[_Block]) -> list[tuple[int, _Block]]:
    """A blank line goes with the block after it."""
    depth, found = 0, []
    for block in reversed(blocks):
        depth = depth if block.head.is_blank else block.head.depth
        found.append((depth, block))
    return found[::-1]
