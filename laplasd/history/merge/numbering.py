"""Counts a numbered list through again, where both sides have changed which items it has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.unit_merge import Placed
from laplasd.history.merge.units import Kind, Unit

_NUMBER = re.compile(r"\d{1,3}(?=[.)] )")


def renumbered(
    merged: list[Placed], mine: list[Unit], theirs: list[Unit], resolver: Resolver
) -> list[Placed]:
    """Numbers that skip or repeat on either side are the writer's own, so all stay as they are."""
    wrong = list(_miscounted([each.unit for each in merged]))
    if wrong and not (any(_miscounted(mine)) or any(_miscounted(theirs))):
        for position, number in wrong:
            first, *rest = lines = merged[position].unit.lines
            resolver.note_combined(lines)
            unit = replace(merged[position].unit, lines=(_NUMBER.sub(str(number), first, 1), *rest))
            merged[position] = merged[position]._replace(unit=unit)
    return merged


def _miscounted(units: Sequence[Unit]) -> Iterator[tuple[int, int]]:
    """Yields each item that does not follow on from the one above, with the number that would."""
    counts: dict[int, int] = {}  # by the depth of each open list
    for position, unit in enumerate(units):
        written = _NUMBER.match(unit.text) if unit.kind is Kind.ITEM else None
        if counts:
            counts = {d: n for d, n in counts.items() if d < unit.depth + bool(written)}
        if written:
            counts[unit.depth] = counts.get(unit.depth, int(written[0]) - 1) + 1
            if counts[unit.depth] != int(written[0]):
                yield position, counts[unit.depth]
