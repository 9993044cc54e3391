"""Operations that look after the memory: what waits for approval, consolidation and counts."""

from contextlib import suppress

from msgspec import Struct, structs

from laplasd.changes.items import Item
from laplasd.history.errors import HistoryError
from laplasd.inferred import predictions, rows
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import consolidation, measures
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Now, Parameters, Read, operation, read_now
from laplasd.ops.verdicts import LimitedRead, waiting
from laplasd.ops.writes import present
from laplasd_indexer import View

PREDICTIONS = 10


@operation(transports=EVERYONE)
def stats(view: View, given: Read) -> measures.Stats:
    """Count the notes, entities, edges, thoughts and memories."""
    return measures.stats(view)


class CheckIn(LimitedRead):
    now: Now | None = None


class Items(Struct):
    items: list[Item]
    total: int


@operation(transports=EVERYONE)
def checkin(context: ReadContext, given: CheckIn) -> Items:
    """List what waits for the person's approval, most pressing first. Only they can settle it."""
    found = [each.item for each in waiting(context, read_now(given.now).date().isoformat())]
    found += map(
        rows.as_item, [] if given.at else predictions.predicted(context, None, PREDICTIONS)
    )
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


class Consolidate(Parameters):
    now: Now | None = None


@operation(effect="stream write", transports=EVERYONE)
def consolidate(vault: ServedVault, given: Consolidate) -> consolidation.Report:
    """Strengthen what was recalled together, and propose duplicates and contradictions.

    The daemon does this daily. Only the person's approval turns a proposal into an edge.
    """
    now = read_now(None if given.by_assistant else given.now).timestamp()
    return consolidation.consolidate(present(vault, given), now)
