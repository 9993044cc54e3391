"""Operations that look after the memory: what waits for approval, consolidation and counts."""

from contextlib import suppress

from msgspec import Struct, structs

from laplasd.changes.items import Item
from laplasd.history.errors import HistoryError
from laplasd.inferred import predictions, rows
from laplasd.memory import consolidation, measures
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Count, Now, Read, operation, read_now
from laplasd.ops.verdicts import waiting
from laplasd_indexer import View

PREDICTIONS = 10


@operation(transports=EVERYONE)
def stats(view: View) -> measures.Stats:
    """Count the notes, entities, edges, thoughts and memories."""
    return measures.stats(view)


class CheckIn(Read):
    limit: Count = 100
    now: Now | None = None


class Items(Struct):
    items: list[Item]
    total: int


@operation(transports=EVERYONE)
def checkin(context: ReadContext, given: CheckIn) -> Items:
    """List what waits for the person's approval, most pressing first. Only they can settle it."""
    found = [each.item for each in waiting(context, read_now(given.now).date().isoformat())]
    if not given.at:
        found += map(rows.as_item, predictions.predicted(context, None, PREDICTIONS))
    return Items(found[: given.limit], len(found))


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
        return measures.vitality(view, days, pending)


@operation(effect="stream write", transports=EVERYONE)
def consolidate(caller: ReadContext, now: Now | None = None) -> consolidation.Report:
    """Strengthen what was recalled together, and propose duplicates and contradictions.

    The daemon does this daily. Only the person's approval turns a proposal into an edge.
    """
    moment = read_now(None if caller.by_assistant else now)
    return consolidation.consolidate(caller, moment.timestamp())
