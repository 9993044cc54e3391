"""Fits the rows that one side put into a table to the columns that the other side gave it."""

from collections.abc import Iterator
from dataclasses import replace

from laplasd.history.merge.alignment import Alignment
from laplasd.history.merge.disputes import Lines, Resolver
from laplasd.history.merge.unit_merge import Placed
from laplasd.history.merge.units import CELL_BORDER, Kind, Unit


def with_fitted_rows(
    merged: list[Placed], mine: Alignment, theirs: Alignment, resolver: Resolver
) -> Iterator[Placed]:
    """A row that cannot be fitted is a dispute: only the side that wrote it keeps it."""
    head = None
    for each in merged:
        if each.unit.kind is not Kind.ROW:
            head = each if each.unit.opens_table else None
        elif head and head.base is not None:
            is_mine = _lies_in(mine, each.mine, head.mine)
            is_theirs = _lies_in(theirs, each.theirs, head.theirs)
            # Where both sides changed the header, that is the dispute.
            if is_mine != is_theirs and not (mine if is_mine else theirs).is_edited(head.base):
                row, old = each.unit.lines, mine.base[head.base]
                lines = _fitted(each.unit, _cells(old), _cells(head.unit))
                if lines is None:
                    lines = resolver.choose_lines(old.lines, row * is_mine, row * is_theirs)
                elif lines != row:
                    other, at = (theirs, head.theirs) if is_mine else (mine, head.mine)
                    rows = (u for n, u in enumerate(other.units) if n not in other.origin)
                    text = " ".join(lines[0].split())
                    if any(unit.parent == at and unit.text == text for unit in rows):
                        lines = ()  # both sides added it
                resolver.note_combined(row)
                if lines:
                    yield each._replace(unit=replace(each.unit, lines=lines))
                continue
        yield each


def _lies_in(side: Alignment, row: int | None, head: int | None) -> bool:
    return row is not None and side.units[row].parent == head


def _fitted(row: Unit, old: list[str], new: list[str]) -> Lines | None:
    """Puts each cell under the column of its name. Returns None if one has no such column."""
    are_renamed = len(old) == len(new) and all(
        was == now or was not in new for was, now in zip(old, new, strict=True)
    )
    if are_renamed or new[: len(old)] == old:
        return row.lines
    cells = _cells(row)
    filled = {name: cell for name, cell in zip(old, cells, strict=False) if cell}
    if any(cells[len(old) :]) or any(old.count(n) != 1 or new.count(n) != 1 for n in filled):
        return None
    return (f"{row.indent}| {' | '.join(filled.get(name, '') for name in new)} |",)


def _cells(unit: Unit) -> list[str]:
    cells = [cell.strip() for cell in CELL_BORDER.split(unit.lines[0].strip().removeprefix("|"))]
    return cells if cells[-1] else cells[:-1]
