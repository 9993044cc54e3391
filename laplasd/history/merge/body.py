"""Merges the bodies of two notes: follows a `Placement`, and merges each unit on the way."""

from collections import defaultdict
from dataclasses import replace
from itertools import takewhile

from laplasd.history.merge.alignment import Alignment
from laplasd.history.merge.columns import with_fitted_rows
from laplasd.history.merge.disputes import Lines, Resolver
from laplasd.history.merge.numbering import renumbered
from laplasd.history.merge.placement import NOTE, Placement
from laplasd.history.merge.rewrites import Rewrite
from laplasd.history.merge.sentences import merge_text
from laplasd.history.merge.sequences import all_differ, three_way
from laplasd.history.merge.spacing import spaced_lines
from laplasd.history.merge.union import MIN_VERSION_LENGTH, union
from laplasd.history.merge.unit_merge import Placed, merge_block, merge_unit
from laplasd.history.merge.units import Body, Unit


def merge_bodies(base: Body, mine: Body, theirs: Body, resolver: Resolver) -> Lines:
    placed = _BodyMerge(base.units, mine.units, theirs.units, resolver).run()
    placed = renumbered(placed, mine.units, theirs.units, resolver)
    return spaced_lines(placed, base, mine, theirs)


class _BodyMerge:
    """Makes one merge. `run` returns the units of the result, in order."""

    def __init__(
        self, base: list[Unit], mine: list[Unit], theirs: list[Unit], resolver: Resolver
    ) -> None:
        self._base, self._resolver = base, resolver
        self._mine, self._theirs = Alignment(base, mine), Alignment(base, theirs)
        self._plan = Placement(self._mine, self._theirs)

    def run(self) -> list[Placed]:
        merged = self._without_repeats(self._block(NOTE))
        return list(with_fitted_rows(merged, self._mine, self._theirs, self._resolver))

    def _block(self, head: int) -> list[Placed]:
        """Merges the note, or a block that has moved, with all that either side put into it."""
        merged: list[Placed] = []
        pending: dict[Alignment, list[Placed]] = {self._mine: [], self._theirs: []}
        for old in self._plan.blocks[head]:
            kept = [] if old == NOTE else self._outcome(old)
            if kept and any(pending.values()):  # slots with only deleted units between are one
                due = {side: self._due_before(side, units, old) for side, units in pending.items()}
                merged += self._union(*due.values())
                pending = {side: units[len(due[side]) :] for side, units in pending.items()}
            merged += kept
            for side, units in pending.items():
                for new in self._plan.slots[side].get(old, ()):
                    units += self._contents(side, new)
        return merged + self._union(*pending.values())

    def _due_before(self, side: Alignment, units: list[Placed], old: int) -> list[Placed]:
        """A side that deleted a unit must not put a new parent above it, should it be revived."""
        if old in side.became or old not in self._plan.revived:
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

    def _contents(self, side: Alignment, new: int) -> list[Placed]:
        """Returns a unit that a side added, or all of a block that it moved."""
        if new in side.origin:
            return self._block(side.origin[new])
        unit = self._plan.indented(side, new, side.units[new])
        return [Placed(unit, new) if side is self._mine else Placed(unit, None, new)]

    def _outcome(self, old: int) -> list[Placed]:
        """Returns what becomes of a unit of the base, which is nothing if it was deleted."""
        if rewrite := self._plan.rewrites.get(old):
            return self._merge_rewrite(rewrite) if old == rewrite.base.start else []
        one, two = self._mine.became.get(old), self._theirs.became.get(old)
        side = self._theirs if one is None else self._mine
        if one is not None and two is not None:
            versions = self._base[old], self._mine.units[one], self._theirs.units[two]
            unit = merge_unit(*versions, self._resolver)
        elif old in side.became and old in self._plan.revived:
            unit = side.units[side.became[old]]
        else:
            return []
        return [Placed(self._plan.indented(side, side.became[old], unit), one, two, old)]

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
