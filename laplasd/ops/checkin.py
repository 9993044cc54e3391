"""Operations that look after the memory: what waits for approval, consolidation and counts."""

from contextlib import suppress

from msgspec import Struct, structs

from laplasd.history.errors import HistoryError
from laplasd.inferred import predictions, rows
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import checkin as checking
from laplasd.memory import consolidation, measures
from laplasd.memory.items import Item
from laplasd.memory.notes import commits
from laplasd.ops.now import Now, read_now
from laplasd.ops.read_context import ReadContext
from laplasd.ops.status import sync_status
from laplasd.ops.table import EVERYONE, Count, Parameters, Read, operation
from laplasd.ops.writes import present
from laplasd_indexer import View

PREDICTIONS = 10


class LimitedRead(Read):
    limit: Count = 100


@operation(transports=EVERYONE)
def stats(view: View, given: Read) -> measures.Stats:
    """Count the notes, entities, edges, thoughts and memories."""
    return measures.stats(view.graph)


class CheckIn(LimitedRead):
    now: Now | None = None


class Items(Struct):
    items: list[Item]
    total: int


@operation(transports=EVERYONE)
def checkin(context: ReadContext, given: CheckIn) -> Items:
    """List what waits for the person's approval, most pressing first. Only they can settle it."""
    vault, today = context.vault, read_now(given.now).date().isoformat()
    renames = commits.renames(vault)
    found = list(checking.of_this_device(vault, sync_status(vault).conflicts))
    with context.view() as view:
        if context.by_assistant:
            found = [_without_text(item) for item in found if _is_about_shown(context, view, item)]
        found += (each.item for each in checking.from_graph(view.graph, renames, today))
    found += map(
        rows.as_item, [] if given.at else predictions.predicted(context, None, PREDICTIONS)
    )
    return Items(found[: given.limit], len(found))


def _is_about_shown(context: ReadContext, view: View, item: Item) -> bool:
    """Tells whether an assistant may know of everything that an item is about."""
    if item.kind == "write":
        return context.may_see(item.path or "")
    return bool(item.entities) and all(view.knows(each.id) for each in item.entities)


def _without_text(item: Item) -> Item:
    """Strips an item for an assistant, since this device's items quote files unredacted."""
    return Item(item=item.item, kind=item.kind, title=item.kind, accept="", reject="")


@operation(transports=EVERYONE)
def vitality(context: ReadContext, given: CheckIn) -> measures.Vitality:
    """Score the memory's health from 0 to 100, and give the terms that make up the score."""
    now, days = read_now(given.now).timestamp(), 0
    waiting = checkin(context, structs.replace(given, limit=10**9)).items
    pending = sum(item.kind != "prediction" for item in waiting)
    with suppress(HistoryError):
        start = now - measures.RECENT_DAYS * consolidation.DAY
        days = context.vault.past.change_index.days_written(start, now) if context.position else 0
    with context.view() as view:
        return measures.vitality(view.graph, days, pending)


class Consolidate(Parameters):
    now: Now | None = None


@operation(effect="stream write", transports=EVERYONE)
def consolidate(vault: ServedVault, given: Consolidate) -> consolidation.Report:
    """Strengthen what was recalled together, and propose duplicates and contradictions.

    The daemon does this daily. Only the person's approval turns a proposal into an edge.
    """
    now = read_now(None if given.by_assistant else given.now).timestamp()
    return consolidation.consolidate(present(vault, given), now)
