"""Operations that look after the memory: its log, its figures, the check-in and verdicts."""

import time
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from laplasd.errors import LaplasdError
from laplasd.history import review as reviewing
from laplasd.history.errors import HistoryError
from laplasd.history.sync import conflicts
from laplasd.inferred import predictions, rows
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import checkin as checking
from laplasd.memory import consolidation, editing, journal, measures
from laplasd.memory.items import Item
from laplasd.memory.receipt import Receipt, space_of
from laplasd.ops.read_context import ReadContext
from laplasd.ops.status import sync_status
from laplasd.ops.table import EVERYONE, Count, Name, Parameters, Read, operation
from laplasd.ops.writes import present
from laplasd_indexer.index.view import InternalView

PREDICTIONS = 10

Now = Annotated[Name, Meta(description="An ISO date or time. Default: the present.")]


def _instant(now: str | None) -> float:
    try:
        return datetime.fromisoformat(now).timestamp() if now else time.time()
    except (ValueError, OverflowError):
        raise LaplasdError("invalid", "`now` is an ISO date or time, such as 2026-03-04.") from None


class Listed(Read):
    limit: Count = 100


class Log(Struct):
    ops: list[measures.Done]
    total: int


@operation(transports=EVERYONE)
def oplog(context: ReadContext, given: Listed) -> Log:
    """What was done to the memory, newest first. `undo` takes a row's `op`."""
    with context.view() as view:
        found = measures.operations(view.graph)
    commits = journal.commits(context.vault, 2 * given.limit)
    for each in found[: given.limit]:
        each.sha = commits.get(each.op or "")
    return Log(found[: given.limit], len(found))


@operation(transports=EVERYONE)
def stats(view: InternalView, given: Read) -> measures.Stats:
    """How many notes, entities, edges, thoughts and memories there are."""
    return measures.stats(view.graph)


class CheckIn(Listed):
    now: Now | None = None


class Items(Struct):
    items: list[Item]
    total: int


@operation(transports=EVERYONE)
def checkin(context: ReadContext, given: CheckIn) -> Items:
    """What waits for the person's verdict, the most pressing first. Only they can settle it."""
    vault, today = context.vault, datetime.fromtimestamp(_instant(given.now)).date().isoformat()
    renames = checking.renames(vault)
    found = list(checking.of_this_device(vault, sync_status(vault).conflicts))
    with context.view() as view:
        if context.by_assistant:  # the others quote files as they are, with nothing withheld
            found = [i for i in found if i.entities and all(view.knows(e.id) for e in i.entities)]
            found = [
                Item(item=i.item, kind=i.kind, title=i.kind, accept="", reject="") for i in found
            ]
        found += (each.item for each in checking.questions(view.graph, renames, today))
    found += map(
        rows.as_item, [] if given.at else predictions.predicted(context, None, PREDICTIONS)
    )
    return Items(found[: given.limit], len(found))


@operation(transports=EVERYONE)
def vitality(context: ReadContext, given: CheckIn) -> measures.Vitality:
    """The memory's health from 0 to 100, with each of its terms."""
    now, days = _instant(given.now), 0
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
    now = _instant(None if given.by_assistant else given.now)
    return consolidation.consolidate(present(vault, given), now)


class Review(Parameters):
    item: Name
    verdict: Literal["accept", "reject"]


class Reviewed(Receipt, kw_only=True):
    item: str
    verdict: str
    paths: list[str]


@operation(effect="human write")
def review(vault: ServedVault, given: Review) -> Reviewed:
    """Settle an item of `checkin`, or something that `status` lists as held."""
    item, is_accepted = given.item, given.verdict == "accept"
    kind, _, rest = item.partition(":")
    receipt, paths = None, []
    if kind in checking.KINDS:
        receipt = checking.settle(present(vault, given), item, is_accepted=is_accepted)
    elif item.startswith(rows.ITEM):
        receipt = predictions.settle(present(vault, given), item, is_accepted=is_accepted)
    elif item.startswith(editing.ITEM):
        if rest not in (preview.id for preview in editing.waiting(vault.root)):
            raise checking.not_waiting(item)
        receipt = editing.apply(present(vault, given), rest) if is_accepted else None
        editing.discard(vault.root, rest)
    elif item.startswith(checking.CONFLICT):
        paths = [rest]
        vault.committer.after_commit(
            lambda session: conflicts.resolve(session, rest, "both" if is_accepted else "mine")
        )
    else:
        paths = reviewing.review(vault.committer, vault.syncer, item, is_accepted=is_accepted)
    if receipt is None:
        head = vault.committer.status().head
        receipt = Receipt(sha=head, reason=None, op=None, id=None, space=space_of(vault))
    paths += filter(None, [receipt.path])
    return Reviewed(**structs.asdict(receipt), item=item, verdict=given.verdict, paths=paths)
