"""Decides which units of two merged notes stay, and where each one goes.

The base's units that neither side moved form the skeleton. Whatever a side inserted or moved goes
into a *slot*: the place just before a unit of the skeleton, or just after a unit that was moved.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from laplasd.history.merge.alignment import Alignment, ancestors
from laplasd.history.merge.rewrites import contested_rewrites
from laplasd.history.merge.units import Kind, Unit

Slot = tuple[Literal["before", "after"], int]  # a position in the base


class Placement:
    """The plan for one merge. Units are given by their positions.

    `slots` has, for each side, the units that it puts into each slot. `revived` has the base's
    units that stay although one side deleted them, and `rewrites` those that merge as a passage.
    """

    def __init__(self, mine: Alignment, theirs: Alignment) -> None:
        self._base, self._mine, self._theirs = mine.base, mine, theirs
        self._other = {self._mine: self._theirs, self._theirs: self._mine}
        rewrites = contested_rewrites(self._mine, self._theirs)
        self.rewrites = {n: each for each in rewrites for n in each.base}
        self.mover: dict[int, Alignment] = {}  # by unit, the side whose new place for it counts
        for old in sorted(self._mine.moved | self._theirs.moved):
            self.mover[old] = self._who_moves(old)
        self.revived = self._saved_from_deletion(self._mine) | self._saved_from_deletion(
            self._theirs
        )
        for old in sorted(self.revived):  # it has to catch up with a parent that has moved
            if self._base[old].parent in self.mover:
                self.mover[old] = self._mine if old in self._mine.became else self._theirs
        self.slots = {side: self._fill_slots(side) for side in (self._mine, self._theirs)}
        self._bring_twins_together()

    def _who_moves(self, old: int) -> Alignment:
        """Prefers a side that gave the unit a new parent, then its parent's mover, then theirs."""
        sides = [side for side in (self._theirs, self._mine) if old in side.became]
        parent = self._base[old].parent
        rehomed = [side for side in sides if self._base_parent(side, side.became[old]) != parent]
        movers = [side for side in sides if old in side.moved]
        with_parent = [
            side for side in sides if parent is not None and self.mover.get(parent) is side
        ]
        if rehomed and old not in self.rewrites:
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

    def _fill_slots(self, side: Alignment) -> dict[Slot, list[int]]:
        """Assigns each unit that the side inserted or moved to its slot."""
        rewritten = {
            n
            for r in set(self.rewrites.values())
            for n in (r.mine if side is self._mine else r.theirs)
        }
        ends = {
            (r.mine if side is self._mine else r.theirs)[-1]: r.base.stop
            for r in self.rewrites.values()
        }
        slots: dict[Slot, list[int]] = defaultdict(list)
        gap = 0
        previous: int | None = None  # the position of the last unit that is also in the base
        for new in range(len(side.units)):
            old = side.origin.get(new)
            if new in rewritten or (old is not None and self._stays(side, old)):
                gap = ends.get(new, gap if old is None else old + 1)
            elif old is None or self.mover[old] is side:
                leader = self._leader(side, new, previous)
                slots[("before", gap) if leader is None else ("after", leader)].append(new)
            previous = previous if old is None else new
        return slots

    def _stays(self, side: Alignment, old: int) -> bool:
        return old not in side.moved and self.mover.get(old) is not side

    def _leader(self, side: Alignment, new: int, previous: int | None) -> int | None:
        """Returns the moved unit that a side's unit has to follow, if there is one."""
        if previous is None:
            return None
        other, last = self._other[side], side.origin[previous]
        parent = self._base_parent(side, new)
        if self.mover.get(last) is side and new not in side.origin and parent in self.mover:
            return last
        around = (side.origin[n] for n in side.ancestors(new) if n in side.origin)
        block = next((old for old in around if self.mover.get(old) is not side), None)
        if block is not None and block in self.mover:  # so the other side has moved it
            earlier = (side.origin[n] for n in range(previous, -1, -1) if n in side.origin)
            return next(
                old for old in earlier if old == block or self._moved_inside(other, old, block)
            )
        if self.mover.get(last) is other and new not in side.origin:
            return last if self._continues_moved_run(side, previous) else None
        return None

    def _moved_inside(self, side: Alignment, old: int, block: int) -> bool:
        return self.mover.get(old) is side and side.became[block] in side.ancestors(
            side.became[old]
        )

    def _continues_moved_run(self, side: Alignment, previous: int) -> bool:
        """Whether an insertion lies within, or ends, a list or paragraph that moved as a whole."""
        other, last = self._other[side], side.origin[previous]
        there = other.became[last]
        if self.mover.get(last + 1) is other and other.became[last + 1] == there + 1:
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

    def indented_like_parent(self, side: Alignment, new: int, unit: Unit) -> Unit:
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
        mine, slots = self._mine, self.slots[self._mine]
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

    def _additions(self, side: Alignment) -> Iterator[tuple[object, tuple[Slot, int]]]:
        """Yields the side's new children of old blocks, each with a key that a twin would share."""
        names = Counter((unit.parent, unit.name) for unit in side.units)
        boilerplate = {unit.text for unit in self._base if unit.kind is not Kind.PROPERTY}
        for slot, positions in self.slots[side].items():
            for new in positions:
                unit = side.units[new]
                is_top = unit.parent is None or unit.parent in side.origin
                is_distinct = unit.has_words and unit.text not in boilerplate
                if (
                    new not in side.origin
                    and is_top
                    and is_distinct
                    and names[unit.parent, unit.name] == 1
                ):
                    yield (self._base_parent(side, new), unit.caption, unit.name), (slot, new)
