"""The operations that settle an item of the check-in, list what was done, and take it back."""

from collections.abc import Callable
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from laplasd.history import review as held
from laplasd.history.sync import conflicts
from laplasd.inferred import predictions, rows
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import checkin, corrections, journal, previews, suggested
from laplasd.memory import oplog as operations
from laplasd.memory.notes import queue, writing
from laplasd.memory.receipt import Receipt, space_of
from laplasd.ops.checkin import LimitedRead
from laplasd.ops.note_writes import AsWriter, writer_of
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Name, Parameters, operation
from laplasd.ops.writes import present
from laplasd_indexer.answers import suggestions

# By the prefix of an item, the function that settles it and gives a receipt.
_SETTLERS: dict[str, Callable[..., Receipt]] = {
    **{f"{kind}:": checkin.settle for kind in checkin.KINDS},
    previews.ITEM: previews.settle,
    suggestions.ITEM_PREFIX: suggested.settle,
    queue.ITEM: writing.settle,
}


class Review(Parameters):
    item: Name
    verdict: Literal["accept", "reject"]


class Reviewed(Receipt, kw_only=True):
    item: str
    verdict: str


@operation(effect="human write")
def review(vault: ServedVault, given: Review) -> Reviewed:
    """Settle an item of `checkin`, a suggested edge, or something that `status` lists as held.

    An item is settled once. Where the receipt has an `op`, `undo` brings the item back.
    """
    receipt = _settle(present(vault, given), given.item, is_accepted=given.verdict == "accept")
    receipt.paths = receipt.paths or list(filter(None, [receipt.path]))
    vault.announce_change()
    return Reviewed(**structs.asdict(receipt), item=given.item, verdict=given.verdict)


def _settle(context: ReadContext, item: str, *, is_accepted: bool) -> Receipt:
    vault = context.vault
    for prefix, settle in _SETTLERS.items():
        if item.startswith(prefix):
            return settle(context, item, is_accepted=is_accepted)
    if item.startswith(rows.ITEM):
        # A rejected prediction is kept on this device under its item, which serves as its `op`.
        return predictions.settle(context, item, is_accepted=is_accepted) or _bare(vault, [], item)
    if item.startswith(checkin.CONFLICT):
        copy, keep = item.removeprefix(checkin.CONFLICT), "both" if is_accepted else "mine"
        sha = vault.committer.after_commit(lambda s: conflicts.resolve(s, copy, keep)).sha
        return _bare(vault, [copy], sha and checkin.CONFLICT + sha)
    if item.partition(":")[0] == "moved":
        return _bare(vault, vault.assistant_view.release(item, is_accepted=is_accepted))
    return _bare(vault, held.review(vault.committer, vault.syncer, item, is_accepted=is_accepted))


def _bare(vault: ServedVault, paths: list[str], op: str | None = None) -> Receipt:
    """Returns the receipt of a verdict that wrote no block and no note."""
    head = vault.committer.status().head
    return Receipt(sha=head, reason=None, op=op, id=None, space=space_of(vault), paths=paths)


class Undo(AsWriter, kw_only=True):
    op: Annotated[Name, Meta(description="The `op` in the receipt of that write.")]


@operation(effect="stream write", transports=EVERYONE)
def undo(vault: ServedVault, given: Undo) -> Receipt:
    """Take back one earlier write, to a note or to the memory. Later edits are kept.

    An assistant can undo what assistants wrote, and never the person's own change or verdict.
    """
    op, writer = given.op.strip(), writer_of(vault, given)
    if op.startswith((rows.ITEM, checkin.CONFLICT)):
        if given.by_assistant:
            raise journal.not_an_assistants(op)
        if op.startswith(rows.ITEM):
            vault.layers.set_rejected(op, is_rejected=False)
        else:
            sha = op.removeprefix(checkin.CONFLICT)
            vault.committer.after_commit(lambda session: conflicts.reopen(session, sha))
        vault.announce_change()
        return _bare(vault, [])
    return writing.undo(writer, op) or journal.write(
        writer.caller,
        lambda view: corrections.undoing(view.graph, op, by_assistant=given.by_assistant),
        given.author,
    )


class Log(Struct):
    ops: list[operations.Entry]
    total: int


@operation(transports=EVERYONE)
def oplog(context: ReadContext, given: LimitedRead) -> Log:
    """List what assistants and operations have written to notes and to the memory, newest first.

    `undo` takes a row's `op`.
    """
    return Log(*operations.latest(context, given.limit, context.commit))
