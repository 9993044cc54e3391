"""Merges the two sides' versions of one unit."""

import re
from dataclasses import replace
from typing import NamedTuple

from laplasd.history.merge.disputes import Lines, Resolver
from laplasd.history.merge.sentences import have_one_subject, merge_text
from laplasd.history.merge.sequences import all_differ, merge_like_git, merge_sets, three_way
from laplasd.history.merge.stamps import settled_stamp_line
from laplasd.history.merge.units import CELL_BORDER, Kind, Unit

_NAME_LIST = re.compile(r"(\s*(?:tags|alias)::\s*)(.*)", re.IGNORECASE)
_LINK_LIST = re.compile(r"(\s*[^\s:]+::\s*)((?:\[\[[^\]]*\]\], *)+\[\[[^\]]*\]\])\s*")
_LIST_ITEM = re.compile(r"""(?:"[^"]*"|\[\[[^\]]*\]\]|[^,])+""")


class Placed(NamedTuple):
    """A unit of the result, with the positions that it has on each side and in the base."""

    unit: Unit
    mine: int | None = None
    theirs: int | None = None
    base: int | None = None


def merge_unit(base: Unit, mine: Unit, theirs: Unit, resolver: Resolver) -> Unit:
    """Indentation merges on its own, so that one side may move a block while the other edits it."""
    if base.lines == mine.lines == theirs.lines and mine.depth == base.depth:
        return theirs
    if not all_differ(base, mine, theirs):
        return replace(
            three_way(base, mine, theirs), depth=three_way(base.depth, mine.depth, theirs.depth)
        )
    old, ours, other = (unit.reindented(unit.indent, "").lines for unit in (base, mine, theirs))
    if not all_differ(old, ours, other):
        lines = three_way(old, ours, other)
    elif mine.kind is theirs.kind is Kind.PROPERTY:
        lines = _merge_property(old, ours, other, resolver)
    elif max(map(len, (old, ours, other))) > 1:
        lines = merge_block(old, ours, other, resolver)
    elif mine.kind is theirs.kind is Kind.ROW and (rows := _merge_cells(*old, *ours, *other)):
        resolver.note_combined(ours, other)
        keep = "mine" if rows[0] == rows[1] else resolver.decide(old, ours)
        lines = {"mine": rows[:1], "theirs": rows[1:], "both": rows}[keep]
    elif stamp := settled_stamp_line(ours[0], other[0]):
        resolver.note_combined(ours, other)
        lines = (stamp,)
    else:
        lines = merge_text(old, ours, other, resolver)
    # Of two rewrites, the one that is kept has its own indentation.
    winner = mine if lines == ours != old else theirs if lines == other != old else None
    model = winner if winner and all_differ(old, ours, other) else None
    model = model or (theirs if mine.indent == base.indent else mine)
    return replace(replace(model, lines=lines).reindented("", model.indent), depth=model.depth)


def merge_block(base: Lines, mine: Lines, theirs: Lines, resolver: Resolver) -> Lines:
    """Merges code whole or not at all, since half of an edit may not work."""
    merged = merge_like_git(base, mine, theirs)
    return resolver.choose_lines(base, mine, theirs) if merged is None else merged


def _merge_cells(*rows: str) -> Lines:
    """Returns a table's row twice: with my cell wherever both changed one, and with theirs.

    It returns nothing if a side has moved cells, or has made the row one about something else.
    """
    old, ours, other = cells = [CELL_BORDER.split(row) for row in rows]
    if not all(row.startswith("|") for row in rows) or not len(old) == len(ours) == len(other):
        return ()
    was, one, two = ([cell.strip() for cell in side] for side in cells)
    are_moved = (side != was and sorted(side) == sorted(was) for side in (one, two))
    if any(are_moved) or not have_one_subject(one[1], two[1]):
        return ()
    mine, theirs = list(ours), list(ours)
    for n in range(len(old)):
        if all_differ(was[n], one[n], two[n]):
            sides = (old[n],), (ours[n],), (other[n],)
            mine[n], theirs[n] = (merge_text(*sides, Resolver(k))[0] for k in ("mine", "theirs"))
        elif was[n] != two[n]:
            mine[n] = theirs[n] = other[n]
    return "|".join(mine), "|".join(theirs)


def _merge_property(base: Lines, mine: Lines, theirs: Lines, resolver: Resolver) -> Lines:
    resolver.note_combined(mine, theirs)
    if stamp := settled_stamp_line(mine[0], theirs[0]):
        return (stamp,)
    ours, other = (_NAME_LIST.fullmatch(n[0]) or _LINK_LIST.fullmatch(n[0]) for n in (mine, theirs))
    if not ours or not other:
        return resolver.choose_lines(base, mine, theirs)
    items = merge_sets(_items(base[0].partition("::")[2]), _items(ours[2]), _items(other[2]))
    return (f"{ours[1].rstrip()} {', '.join(items)}",)


def _items(value: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, _LIST_ITEM.findall(value)))))
