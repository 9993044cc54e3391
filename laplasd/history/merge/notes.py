"""Merge two versions of a note, and check that the result lost nothing."""

from codecs import BOM_UTF8
from collections import Counter
from typing import NamedTuple

from laplasd.history.merge.alignment import Edits, align
from laplasd.history.merge.keyed import Disputes, merge_keyed, merge_value
from laplasd.history.merge.union import union
from laplasd.history.merge.units import PROPERTY, Keep, Lines, Unit, parents, split_units, three_way

MAX_LINES = 40_000


class Merged(NamedTuple):
    text: bytes
    needs_copy: bool  # the other side's file holds something that `text` does not


class _Note:
    def __init__(self, data: bytes, is_org: bool) -> None:
        self.mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
        self.newline = b"\r\n" if b"\r\n" in data else b"\n"
        self.ends_in_newline = data.endswith(b"\n")
        self.lines = data.removeprefix(BOM_UTF8).splitlines()
        rules = (n for n, line in enumerate(self.lines) if n and line.rstrip() == b"---")
        start = next(rules, -1) + 1 if self.lines and self.lines[0].rstrip() == b"---" else 0
        self.has_front_matter = start > 0
        self.front_matter = tuple(self.lines[1 : start - 1]) if start else ()
        end = start
        while end < len(self.lines) and PROPERTY.match(self.lines[end]):
            end += 1
        self.page_properties = tuple(self.lines[start:end])
        self.units = split_units(self.lines[end:], is_org=is_org)


def merge_note(
    base: bytes, mine: bytes, theirs: bytes, *, is_org: bool = False, keep: Keep = "mine"
) -> Merged:
    """`keep` says whose line stands where both changed the same one."""
    unmerged = Merged(theirs if keep == "theirs" else mine, needs_copy=True)
    if any(b"\0" in data or data.count(b"\n") > MAX_LINES for data in (base, mine, theirs)):
        return unmerged
    old, ours, other = (_Note(data, is_org) for data in (base, mine, theirs))
    disputes = Disputes(keep)
    try:
        lines = _merge_lines(old, ours, other, disputes)
    except RecursionError:  # an outline nested hundreds deep
        return unmerged
    present = {line.strip() for line in (*lines, *disputes.absorbed)}
    counts = [Counter(map(bytes.strip, note.lines)) for note in (old, ours, other)]
    winner, loser = (counts[2], counts[1]) if keep == "theirs" else (counts[1], counts[2])
    if _loses_a_line(counts[0], winner, loser, present):
        return unmerged
    newline = three_way(old.newline, ours.newline, other.newline) if base else ours.newline
    ending = newline * three_way(old.ends_in_newline, ours.ends_in_newline, other.ends_in_newline)
    text = (
        three_way(old.mark, ours.mark, other.mark)
        + newline.join(lines)
        + (ending if lines else b"")
    )
    return Merged(text, disputes.has_conflict or _loses_a_line(counts[0], loser, winner, present))


def _loses_a_line(
    base: Counter[bytes], side: Counter[bytes], other: Counter[bytes], present: set[bytes]
) -> bool:
    """A line that this side added, or that both kept."""
    return any(
        line and line not in present and side[line] + other[line] > base[line] for line in side
    )


def _merge_lines(old: _Note, ours: _Note, other: _Note, disputes: Disputes) -> list[bytes]:
    matter = merge_keyed(
        old.front_matter, ours.front_matter, other.front_matter, disputes, is_yaml=True
    )
    has_matter = bool(matter) or three_way(
        old.has_front_matter, ours.has_front_matter, other.has_front_matter
    )
    lines = [b"---", *matter, b"---"] if has_matter else []
    lines += merge_keyed(
        old.page_properties, ours.page_properties, other.page_properties, disputes, is_yaml=False
    )
    return lines + [
        line
        for unit in _merge_units(old.units, ours.units, other.units, disputes)
        for line in unit.lines
    ]


def _merge_units(
    base: list[Unit], my_units: list[Unit], their_units: list[Unit], disputes: Disputes
) -> list[Unit]:
    mine, theirs = align(base, my_units), align(base, their_units)
    needed = _needed(base, mine) | _needed(base, theirs)

    def outcome(old: int) -> list[Unit]:
        sides = [side.units[side.became[old]] for side in (mine, theirs) if old in side.became]
        if len(sides) == 2:
            return [_merge_unit(base[old], sides[0], sides[1], disputes)]
        return sides if old in needed else []

    def arrivals(side: Edits, gap: int, placed_elsewhere: set[int]) -> list[Unit]:
        found = []
        for position in side.inserted.get(gap, ()):
            if position not in side.origin:
                found.append(side.units[position])
            elif side.origin[position] not in placed_elsewhere:
                found += outcome(side.origin[position])
        return found

    merged: list[Unit] = []
    for gap in range(len(base) + 1):
        merged += union(arrivals(mine, gap, theirs.moved), arrivals(theirs, gap, set()))
        if gap < len(base) and gap not in mine.moved and gap not in theirs.moved:
            merged += outcome(gap)
    return merged


def _needed(base: list[Unit], side: Edits) -> set[int]:
    """The base units that survive the other side's deletion: those edited, and their ancestors."""
    above = parents(side.units)
    needed: set[int] = set()
    for start, unit in enumerate(side.units):
        position: int | None = start
        if start not in side.origin or unit != base[side.origin[start]]:
            while position is not None and position not in needed:
                needed.add(position)
                position = above[position]
    return {side.origin[position] for position in needed if position in side.origin}


def _merge_unit(base: Unit, mine: Unit, theirs: Unit, disputes: Disputes) -> Unit:
    depth = three_way(base.depth, mine.depth, theirs.depth)
    if base in (mine, theirs) or mine == theirs or any(u.is_fenced for u in (base, mine, theirs)):
        return Unit(merge_value(base.lines, mine.lines, theirs.lines, disputes), depth)
    # Indentation merges on its own, so that one side may move a block while the other edits it.
    indents = [_indent(unit) for unit in (base, mine, theirs)]
    old, ours, other = (
        _without(indent, unit.lines)
        for indent, unit in zip(indents, (base, mine, theirs), strict=True)
    )
    if len({old[0], ours[0], other[0]}) == 3:  # two rewrites: each keeps its own indentation
        indents, depth = [b""] * 3, (theirs if disputes.keep == "theirs" else mine).depth
        old, ours, other = base.lines, mine.lines, theirs.lines
    head = merge_value(old[:1], ours[:1], other[:1], disputes)
    properties = merge_keyed(old[1:], ours[1:], other[1:], disputes, is_yaml=False)
    lines = (head[0], *properties, *head[1:])  # an `id::` stays with the first line
    return Unit(tuple(three_way(*indents) + line for line in lines), depth)


def _indent(unit: Unit) -> bytes:
    return unit.lines[0][: len(unit.lines[0]) - len(unit.lines[0].lstrip())]


def _without(indent: bytes, lines: Lines) -> Lines:
    return tuple(line.removeprefix(indent) for line in lines)
