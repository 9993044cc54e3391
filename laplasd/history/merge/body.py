"""Merges the bodies of two notes: decides which units stay, and where each one goes.

The base's units that neither side moved form the skeleton. Whatever a side inserted or moved goes
into a *slot*: the place just before a unit of the skeleton, or just after a unit that was moved.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Literal

from laplasd.history.merge.alignment import Alignment, ancestors
from laplasd.history.merge.disputes import Lines, Resolver
from laplasd.history.merge.rewrites import Rewrite, contested_rewrites
from laplasd.history.merge.sentences import merge_text
from laplasd.history.merge.sequences import all_differ, three_way
from laplasd.history.merge.spacing import spaced_lines
from laplasd.history.merge.union import MIN_VERSION_LENGTH, union
from laplasd.history.merge.unit_merge import Placed, merge_block, merge_unit
from laplasd.history.merge.units import Body, Kind, Unit

_Slot = tuple[Literal["before", "after"], int]  # a position in the base


def merge_bodies(base: Body, mine: Body, theirs: Body, resolver: Resolver) -> Lines:
    placed = _BodyMerge(base.units, mine.units, theirs.units, resolver).run()
    return spaced_lines(placed, base, mine, theirs)


class _BodyMerge:
    def __init__(
        self, base: list[Unit], mine: list[Unit], theirs: list[Unit], resolver: Resolver
    ) -> None:
        self._base, self._resolver = base, resolver
        self._mine, self._theirs = Alignment(base, mine), Alignment(base, theirs)
        self._other = {self._mine: self._theirs, self._theirs: self._mine}
        rewrites = contested_rewrites(self._mine, self._theirs)
        self._rewrites = {n: each for each in rewrites for n in each.base}
        self._mover: dict[int, Alignment] = {}  # by unit, the side whose new place for it counts
        for old in sorted(self._mine.moved | self._theirs.moved):
            self._mover[old] = self._who_moves(old)
        self._revived = self._saved_from_deletion(self._mine) | self._saved_from_deletion(
            self._theirs
        )
        for old in sorted(self._revived):  # it has to catch up with a parent that has moved
            if base[old].parent in self._mover:
                self._mover[old] = self._mine if old in self._mine.became else self._theirs
        self._slots = {side: self._fill_slots(side) for side in (self._mine, self._theirs)}
        self._bring_twins_together()

    def run(self) -> list[Placed]:
        merged: list[Placed] = []
        pending: dict[Alignment, list[Placed]] = {self._mine: [], self._theirs: []}
        for old in range(len(self._base) + 1):
            for side, units in pending.items():
                units += self._contents(side, ("before", old))
            is_end = old == len(self._base)
            kept = [] if is_end or old in self._mover else self._outcome(old)
            if kept or is_end:  # slots with only deleted units between them are one place
                due = {side: self._due_before(side, units, old) for side, units in pending.items()}
                merged += self._union(due[self._mine], due[self._theirs]) + kept
                pending = {side: units[len(due[side]) :] for side, units in pending.items()}
        return self._without_repeats(merged)

    def _due_before(self, side: Alignment, units: list[Placed], old: int) -> list[Placed]:
        """A side that deleted a unit must not put a new parent above it, should it be revived."""
        if old in side.became or old not in self._revived:
            return units
        return list(takewhile(lambda each: each.unit.depth >= self._base[old].depth, units))

    def _without_repeats(self, merged: list[Placed]) -> list[Placed]:
        """Keeps a line once that both sides wrote, where one of them wrote it over an old line."""
        written: dict[str, dict[Alignment, int]] = defaultdict(dict)
        for position, each in enumerate(merged):
            sides = ((self._mine, each.mine), (self._theirs, each.theirs))
            authors = [s for s, n in sides if n is not None and s.units[n].text == each.unit.text]
            if len(authors) == 1 and (each.base is None or authors[0].is_edited(each.base)):
                written[each.unit.text][authors[0]] = position
        dropped = set()
        for text, positions in written.items():
            if len(positions) == 2 and merged[positions[self._mine]].unit.has_words:
                kept, twin = sorted(positions.values(), key=lambda n: merged[n].base is None)
                unit, is_near = (
                    merged[twin].unit,
                    abs(kept - twin) <= 2 and merged[twin].base is None,
                )
                has_children = any(
                    each.unit.depth > unit.depth for each in merged[twin + 1 : twin + 2]
                )
                is_repeat = len(text) >= MIN_VERSION_LENGTH or (
                    is_near and unit.depth == merged[kept].unit.depth
                )
                if merged[kept].base is not None and is_repeat and not has_children:
                    dropped.add(twin)
        return [each for position, each in enumerate(merged) if position not in dropped]

    def _union(self, mine: list[Placed], theirs: list[Placed]) -> list[Placed]:
        return union(mine, theirs, self._resolver, is_new_note=not self._base)

    def _contents(self, side: Alignment, slot: _Slot) -> list[Placed]:
        """Returns what one side puts into a slot, each moved unit with what follows it."""
        found = []
        for new in self._slots[side].get(slot, ()):
            if (old := side.origin.get(new)) is None:
                unit = self._indented_like_parent(side, new, side.units[new])
                found.append(Placed(unit, new) if side is self._mine else Placed(unit, None, new))
                continue
            for each in self._outcome(old):
                found.append(each._replace(unit=self._indented_like_parent(side, new, each.unit)))
            after: _Slot = ("after", old)
            found += self._union(
                self._contents(self._mine, after), self._contents(self._theirs, after)
            )
        return found

    def _outcome(self, old: int) -> list[Placed]:
        """Returns what becomes of a unit of the base, which is nothing if it was deleted."""
        if rewrite := self._rewrites.get(old):
            return self._merge_rewrite(rewrite) if old == rewrite.base.start else []
        one, two = self._mine.became.get(old), self._theirs.became.get(old)
        versions = [
            s.units[n] for s, n in ((self._mine, one), (self._theirs, two)) if n is not None
        ]
        if len(versions) == 2:
            return [
                Placed(
                    merge_unit(self._base[old], versions[0], versions[1], self._resolver),
                    one,
                    two,
                    old,
                )
            ]
        return [Placed(versions[0], one, two, old)] if versions and old in self._revived else []

    def _merge_rewrite(self, rewrite: Rewrite) -> list[Placed]:
        sides = [
            units[span.start : span.stop]
            for units, span in zip(
                (self._base, self._mine.units, self._theirs.units), rewrite, strict=True
            )
        ]
        old, ours, other = (
            tuple(line for n, u in enumerate(side) for line in (*(u.blanks if n else ()), *u.lines))
            for side in sides
        )
        has_code = any(len(unit.lines) > 1 for side in sides for unit in side)
        if all_differ(old, ours, other):
            lines = (merge_block if has_code else merge_text)(old, ours, other, self._resolver)
        else:
            lines = three_way(old, ours, other)
        # The second entry has no lines. It only stands for the passage's end, when spacing is set.
        first, last = replace(sides[1][0], lines=lines), replace(sides[1][-1], lines=())
        return [
            Placed(first, rewrite.mine[0], rewrite.theirs[0], rewrite.base[0]),
            Placed(last, rewrite.mine[-1], rewrite.theirs[-1], rewrite.base[-1]),
        ]

    def _who_moves(self, old: int) -> Alignment:
        """Prefers a side that gave the unit a new parent, then its parent's mover, then theirs."""
        sides = [side for side in (self._theirs, self._mine) if old in side.became]
        parent = self._base[old].parent
        rehomed = [side for side in sides if self._base_parent(side, side.became[old]) != parent]
        movers = [side for side in sides if old in side.moved]
        with_parent = [
            side for side in sides if parent is not None and self._mover.get(parent) is side
        ]
        if rehomed and old not in self._rewrites:
            return next((side for side in rehomed if side in movers), rehomed[0])
        # A side that keeps the parent where it is, under a new heading, keeps its children too.
        is_held = with_parent and parent not in with_parent[0].moved
        return (with_parent if with_parent and (is_held or len(movers) == 2) else movers)[0]

    def _base_parent(self, side: Alignment, new: int) -> int | None:
        """Returns the base's position of the innermost old unit that contains a side's unit."""
        return next((side.origin[n] for n in side.ancestors(new) if n in side.origin), None)

    def _saved_from_deletion(self, side: Alignment) -> set[int]:
        """Returns the units that the other side deleted, but that this side's edits keep alive.

        Those are the edited ones and the blocks around anything edited or added, each with its
        properties and the rest of its sentence.
        A block of which the other side removed only the heading, and kept the rest, is not one.
        """
        other = self._other[side]
        dissolved = {
            above
            for old in other.became.keys() - other.moved
            for above in ancestors(self._base, old)
        }
        saved = {old for old in side.became if side.is_edited(old) and old not in other.became}
        for new in range(len(side.units)):
            old = side.origin.get(new)
            is_rehomed = old is not None and self._base_parent(side, new) != self._base[old].parent
            is_rehomed = is_rehomed and old in side.moved and old in other.became
            if old is None or old in saved or is_rehomed:
                saved |= {
                    side.origin[n] for n in side.ancestors(new) if n in side.origin
                } - dissolved
        saved -= other.became.keys()
        for old in range(len(self._base) - 1, 0, -1):
            if old in saved and self._base[old].continues_sentence:
                saved.add(old - 1)
        for old, unit in enumerate(self._base):
            is_property = unit.kind is Kind.PROPERTY and unit.parent in saved
            if is_property or (unit.continues_sentence and old - 1 in saved):
                saved.add(old)
        return saved

    def _fill_slots(self, side: Alignment) -> dict[_Slot, list[int]]:
        """Assigns each unit that the side inserted or moved to its slot."""
        rewritten = {
            n
            for r in set(self._rewrites.values())
            for n in (r.mine if side is self._mine else r.theirs)
        }
        ends = {
            (r.mine if side is self._mine else r.theirs)[-1]: r.base.stop
            for r in self._rewrites.values()
        }
        slots: dict[_Slot, list[int]] = defaultdict(list)
        gap = 0
        previous: int | None = None  # the position of the last unit that is also in the base
        for new in range(len(side.units)):
            old = side.origin.get(new)
            if new in rewritten or (old is not None and self._stays(side, old)):
                gap = ends.get(new, gap if old is None else old + 1)
            elif old is None or self._mover[old] is side:
                leader = self._leader(side, new, previous)
                slots[("before", gap) if leader is None else ("after", leader)].append(new)
            previous = previous if old is None else new
        return slots

    def _stays(self, side: Alignment, old: int) -> bool:
        return old not in side.moved and self._mover.get(old) is not side

    def _leader(self, side: Alignment, new: int, previous: int | None) -> int | None:
        """Returns the moved unit that a side's unit has to follow, if there is one."""
        if previous is None:
            return None
        other, last = self._other[side], side.origin[previous]
        parent = self._base_parent(side, new)
        if self._mover.get(last) is side and new not in side.origin and parent in self._mover:
            return last
        around = (side.origin[n] for n in side.ancestors(new) if n in side.origin)
        block = next((old for old in around if self._mover.get(old) is not side), None)
        if block is not None and block in self._mover:  # so the other side has moved it
            earlier = (side.origin[n] for n in range(previous, -1, -1) if n in side.origin)
            return next(
                old for old in earlier if old == block or self._moved_inside(other, old, block)
            )
        if self._mover.get(last) is other and new not in side.origin:
            return last if self._continues_moved_run(side, previous) else None
        return None

    def _moved_inside(self, side: Alignment, old: int, block: int) -> bool:
        return self._mover.get(old) is side and side.became[block] in side.ancestors(
            side.became[old]
        )

    def _continues_moved_run(self, side: Alignment, previous: int) -> bool:
        """Whether an insertion lies within, or ends, a list or paragraph that moved as a whole."""
        other, last = self._other[side], side.origin[previous]
        there = other.became[last]
        if self._mover.get(last + 1) is other and other.became[last + 1] == there + 1:
            return True
        inserted = side.units[previous + 1]
        came_along = bool(self._base[last].blanks) or other.became.get(last - 1) == there - 1
        follows = (
            units[n : n + 1] for units, n in ((self._base, last + 1), (other.units, there + 1))
        )
        ends_run = all(unit.blanks for each in follows for unit in each)
        return (
            came_along
            and ends_run
            and not inserted.blanks
            and inserted.kind is self._base[last].kind
        )

    def _indented_like_parent(self, side: Alignment, new: int, unit: Unit) -> Unit:
        """Shifts a unit that a side put under a list item which the other side indented anew."""
        other, parent = self._other[side], self._base_parent(side, new)
        if parent is None or parent not in other.became or unit.indent != side.units[new].indent:
            return unit
        here, there = (each.units[each.became[parent]].indent for each in (side, other))
        return unit.reindented(here, there) if here == self._base[parent].indent else unit

    def _bring_twins_together(self) -> None:
        """Finds a block that both sides added under one parent, but at different places.

        Mine is moved into the slot of theirs, where `union` makes one block of the two.
        """
        mine, slots = self._mine, self._slots[self._mine]
        theirs = dict(self._additions(self._theirs))
        for key, (slot, new) in dict(self._additions(mine)).items():
            if key not in theirs or theirs[key][0] == slot:
                continue
            block = [n for n in slots[slot] if n == new or new in mine.ancestors(n)]
            if any(n in mine.origin for n in block):
                continue
            slots[slot] = [n for n in slots[slot] if n not in block]
            target = slots[theirs[key][0]]
            depth = mine.units[new].depth
            at = next(
                (i for i, n in enumerate(target) if mine.units[n].depth <= depth), len(target)
            )
            target[at:at] = block

    def _additions(self, side: Alignment) -> Iterator[tuple[object, tuple[_Slot, int]]]:
        """Yields the side's new children of old blocks, each with a key that a twin would share."""
        names = Counter((unit.parent, unit.name) for unit in side.units)
        for slot, positions in self._slots[side].items():
            for new in positions:
                unit = side.units[new]
                is_top = unit.parent is None or unit.parent in side.origin
                if (
                    new not in side.origin
                    and is_top
                    and unit.has_words
                    and names[unit.parent, unit.name] == 1
                ):
                    yield (self._base_parent(side, new), unit.caption, unit.name), (slot, new)
