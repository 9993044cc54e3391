"""The one list of what waits for the person, a verdict on an item of it, the log, and the undo."""

import threading
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from laplasd import redaction
from laplasd.changes import log, making, queue, rebasing
from laplasd.changes import undo as undoing
from laplasd.changes.change import Change
from laplasd.changes.items import Item, Reviewable
from laplasd.changes.receipt import Receipt
from laplasd.changes.store import DeviceVerdict
from laplasd.device.settings import VAULT_SETTINGS
from laplasd.errors import LaplasdError
from laplasd.history import review as guards
from laplasd.history.guards.items import SECRET
from laplasd.history.review import Outcome
from laplasd.history.sync import conflicts
from laplasd.inferred import predictions, rows
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import previews, proposals
from laplasd.ops.conflicts import settle
from laplasd.ops.note_writes import AsWriter
from laplasd.ops.read_context import ReadContext
from laplasd.ops.status import conflict_copies
from laplasd.ops.table import EVERYONE, Count, Name, Parameters, Read, operation
from laplasd.ops.writes import present, write
from laplasd.redaction.report import MOVED_ITEM

_one_verdict_at_a_time = threading.Lock()  # a verdict may sync, so it comes before every other lock


def waiting(caller: ReadContext, today: str, wanted: str | None = None) -> Iterator[Reviewable]:
    """Yields what waits, most pressing first. Some items are only found by their name, `wanted`."""
    vault = caller.vault
    if not caller.by_assistant:
        yield from _held(vault, wanted)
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
        found = proposals.from_graph(view.graph, renames, today)
    yield from found


def _is_about_shown(caller: ReadContext, item: Item) -> bool:
    with caller.view() as view:
        are_known = all(view.knows(each.id) for each in item.entities)
    return are_known and (not item.path or caller.may_see(item.path))


def _held(vault: ServedVault, wanted: str | None) -> Iterator[Reviewable]:
    """Yields what this device keeps out of commits, out of the vault, or from assistants."""

    def on_device(act: Callable[[], Outcome]) -> Callable[[Change], None]:
        return lambda change: setattr(change, "on_device", act)

    def by_guard(item: Item, paths: list[str]) -> Reviewable:
        act = partial(guards.review, vault.committer, vault.syncer, item.item, paths)
        verdicts = (on_device(partial(act, is_accepted=each)) for each in (True, False))
        return Reviewable(item, None, *verdicts)

    def released(item: Item, release: Callable[[], list[str]]) -> Reviewable:
        def keep(change: Change) -> None:
            change.settles, change.if_unchanged = "", "it is still withheld"

        return Reviewable(item, None, on_device(lambda: Outcome(item.item, True, release())), keep)

    def confirm() -> list[str]:
        redaction.confirm(vault.root)
        return [VAULT_SETTINGS]

    for held in vault.committer.held:
        more = f" and {len(held.paths) - 5:,} more" if len(held.paths) > 5 else ""
        detail = f"{', '.join(held.paths[:5])}{more}. {held.remedy}"
        verbs = {"accept": "Let it go ahead", "reject": "Keep what was there"}
        yield by_guard(_held_item(held.item, held.reason, detail, **verbs), held.paths)
    for notice in redaction.notices(vault.root):
        title = "The `redact` lists have changed"
        verbs = {"accept": "Use the lists as they are written", "reject": "Go on withholding"}
        yield released(_held_item(redaction.REVIEW_ITEM, title, notice.reason, **verbs), confirm)
    if not wanted:
        return
    item, (kind, _, path) = Item.unlisted(wanted), wanted.partition(":")
    if f"{kind}:" == SECRET and path in vault.committer.state_file.current.credentials:
        yield by_guard(item, [path])  # it was rejected earlier
    elif wanted == redaction.REVIEW_ITEM:
        yield released(item, confirm)
    elif kind == MOVED_ITEM:
        vault.assistant_view.release(wanted, is_accepted=False)  # raises if there is none
        yield released(item, partial(vault.assistant_view.release, wanted, is_accepted=True))


def _held_item(item: str, title: str, detail: str, accept: str, reject: str) -> Item:
    return Item(item=item, kind="held", title=title, detail=detail, accept=accept, reject=reject)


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
    return write(vault, given, lambda c: _inverse_on_device(c, op) or undoing.inverse(c, op))


def _inverse_on_device(caller: ReadContext, op: str) -> Change | None:
    """Plans the undo of a verdict that only this device keeps. Returns None for any other `op`."""
    vault, change = caller.vault, Change("undo", undoes=op)
    if verdict := DeviceVerdict.get(vault, op):
        undoing.check(caller, [e for e in log.on_device(vault, log.commits(vault)) if e.op == op])
        outcome = verdict.outcome
    elif rows.undirected(op) in vault.layers.consent.rejected and not caller.by_assistant:
        outcome = Outcome(op, is_accepted=False)  # up to 0.3, a rejected prediction was its own op
    else:
        return None
    if verdict and verdict.undoes:
        raise LaplasdError("invalid", f"{outcome.item} waits again. Settle it with `review`.")
    if outcome.item.partition(":")[0] in (redaction.REVIEW_ITEM, MOVED_ITEM):
        advice = f"To withhold it again, list it under `redact` in {VAULT_SETTINGS}."
        raise LaplasdError("invalid", f"That cannot be undone: it may have been read. {advice}")
    if outcome.item.startswith(rows.ITEM):
        change.on_device = partial(
            predictions.set_rejected, caller, outcome.item, is_rejected=False
        )
        return change
    made = guards.changes_made(rebasing.committed(vault), outcome)
    change.edits = undoing.inverse_edits(caller, made, outcome.after)
    change.on_device = partial(guards.hold_again, vault.committer, outcome)
    return change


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
