"""The one list of what waits for the person, a verdict on an item of it, the log, and the undo."""

import threading
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from laplasd.changes import log, making, queue
from laplasd.changes import undo as undoing
from laplasd.changes.change import Change
from laplasd.changes.items import Item, Reviewable
from laplasd.changes.receipt import Receipt
from laplasd.errors import LaplasdError
from laplasd.history.sync import conflicts
from laplasd.inferred import predictions
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import previews, proposals
from laplasd.ops import held
from laplasd.ops.conflicts import settle
from laplasd.ops.note_writes import AsWriter
from laplasd.ops.read_context import ReadContext
from laplasd.ops.status import conflict_copies
from laplasd.ops.table import EVERYONE, Count, Name, Parameters, Read, operation
from laplasd.ops.writes import present, write

_one_verdict_at_a_time = threading.Lock()  # a verdict may sync, so it comes before every other lock


def waiting(caller: ReadContext, today: str, wanted: str | None = None) -> Iterator[Reviewable]:
    """Yields what waits, most pressing first. Some items are only found by their name, `wanted`."""
    vault = caller.vault
    if not caller.by_assistant:
        yield from held.waiting(vault, wanted)
        if wanted:
            vault.catch_up()
        yield from _conflicts(vault, wanted)
    for each in (*queue.writes(caller), *previews.waiting(caller)):
        if not caller.by_assistant:
            yield each
        elif _is_about_shown(caller, each.item):  # its texts quote files unredacted
            yield Reviewable(Item.unlisted(each.item.item, each.item.kind))
    if wanted:
        yield from proposals.suggested(caller, wanted)
        yield from predictions.named(caller, wanted)
    renames = proposals.renames(vault)
    with caller.view() as view:
        found = proposals.from_graph(view, renames, today)
    yield from found


def _is_about_shown(caller: ReadContext, item: Item) -> bool:
    with caller.view() as view:
        are_known = all(view.knows(each.id) for each in item.entities)
    return are_known and (not item.path or caller.may_see(item.path))


def _conflicts(vault: ServedVault, wanted: str | None) -> Iterator[Reviewable]:
    copies = [copy for copy in conflict_copies(vault) if wanted in (None, f"conflict:{copy}")]
    for conflict in conflicts.described(vault.root, vault.committer.locator.repository, copies):
        lines = [*(f"- {n}" for n in conflict.mine), *(f"+ {n}" for n in conflict.theirs)]
        item = Item(
            item=f"conflict:{conflict.copy}",
            kind="conflict",
            title=f"Two versions of {conflict.path}",
            detail=f"The note has the lines marked -, from {conflict.devices.mine or 'one side'}. "
            f"The copy has those marked +, from {conflict.devices.theirs or 'the other'}.",
            path=conflict.path,
            diff="\n".join(lines),
            accept="Keep the lines of both",
            reject="Keep the note as it is, and leave the copy to history",
        )
        keeping = (partial(settle, vault, path=conflict.copy, keep=k) for k in ("both", "mine"))
        yield Reviewable(item, None, *keeping)


class Review(Parameters):
    item: Name
    verdict: Literal["accept", "reject"]


class Reviewed(Receipt, kw_only=True):
    item: str
    verdict: str


@operation(effect="human write")
def review(vault: ServedVault, given: Review) -> Reviewed:
    """Settle an item of `checkin`, a suggested edge, or something that `status` lists as held.

    An item is settled once. `undo` takes the verdict back, or says why it cannot.
    """
    caller = present(vault, given)
    with _one_verdict_at_a_time:
        named = (
            each for each in waiting(caller, "9999", given.item) if each.item.item == given.item
        )
        if not (found := next(named, None)):
            message = f"“{given.item}” is not waiting for review. See `laplasd checkin`."
            raise LaplasdError("not_found", message, [each.item for each in vault.committer.held])
        change = Change(given.verdict, settles=given.item, subject=found.subject, is_override=True)
        (found.on_accept if given.verdict == "accept" else found.on_reject)(change)
        with nullcontext() if change.on_device else making.write_lock(vault):
            receipt = making.make(caller, change)
    receipt.paths = receipt.paths or list(filter(None, [receipt.path]))
    vault.announce_change()
    return Reviewed(**structs.asdict(receipt), item=given.item, verdict=given.verdict)


class Undo(AsWriter, kw_only=True):
    op: Annotated[Name, Meta(description="The `op` in the receipt of that write.")]


@operation(effect="stream write", transports=EVERYONE)
def undo(vault: ServedVault, given: Undo) -> Receipt:
    """Take back one earlier write, to a note or to the memory. Later edits are kept.

    An assistant can undo what assistants wrote, and never the person's own change or verdict.
    """
    op = given.op.strip()
    return write(vault, given, lambda c: held.inverse(c, op) or undoing.inverse(c, op))


class LimitedRead(Read):
    limit: Count = 100


class Log(Struct):
    ops: list[log.Entry]
    total: int


@operation(transports=EVERYONE)
def oplog(context: ReadContext, given: LimitedRead) -> Log:
    """List what assistants and operations have written to notes and to the memory, newest first.

    `undo` takes a row's `op`.
    """
    return Log(*log.latest(context, given.limit, context.commit))
