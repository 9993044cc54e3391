"""The one list of what waits for the person, a verdict on an item of it, the log, and the undo.

Some items are what this device holds back: guards keep files out of commits or out of the vault,
and redaction keeps them from assistants.
"""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct, structs

from laplasd import redaction
from laplasd.changes import log, making, queue, rebasing
from laplasd.changes import undo as undoing
from laplasd.changes.change import Change
from laplasd.changes.items import Item, Reviewable, Seen, Verdict, check_seen
from laplasd.changes.receipt import Receipt, is_defined
from laplasd.changes.store import Answer, DeviceVerdict
from laplasd.device.settings import VAULT_SETTINGS
from laplasd.errors import LaplasdError
from laplasd.history import review as guards
from laplasd.history.guards.items import SECRET
from laplasd.history.review import Outcome
from laplasd.inferred import predictions, rows
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import memories, proposals
from laplasd.ops.conflicts import settle
from laplasd.ops.note_writes import AsWriter
from laplasd.ops.read_context import ReadContext
from laplasd.ops.status import open_conflicts
from laplasd.ops.table import EVERYONE, Count, Name, Now, Read, operation, read_now
from laplasd.redaction.report import MOVED_ITEM

PREDICTIONS, PREDICTIONS_ALONE = 10, 100
_ADVICE_TO_RUN = re.compile(r" ?[^.]*run `laplasd review .*")  # a button takes its place

_one_verdict_at_a_time = threading.Lock()  # a verdict may sync, so it comes before every other lock


def waiting(caller: ReadContext, today: str, wanted: str | None = None) -> Iterator[Reviewable]:
    """Yields what waits, most pressing first. Some items are only found by their name, `wanted`."""
    vault = caller.vault
    if not caller.by_assistant:
        yield from _held(vault, wanted)
        if wanted:
            vault.catch_up()
        yield from _conflicts(vault, wanted)
    for each in (*queue.writes(caller), *memories.waiting_edits(caller)):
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
    for conflict in open_conflicts(vault, wanted and wanted.removeprefix("conflict:")):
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
        keeping = partial(settle, vault, path=conflict.copy)
        yield Reviewable(item, None, partial(keeping, keep="both"), partial(keeping, keep="mine"))


class CheckIn(Read):
    limit: Count = 100
    now: Now | None = None


class CheckInKinds(CheckIn):
    kinds: Annotated[list[str], Meta(description="List only the items of these kinds.")] = []


class Items(Struct):
    items: list[Item]
    total: int
    counts: dict[str, int]  # of each kind, listed or not


@operation(transports=EVERYONE)
def checkin(context: ReadContext, given: CheckInKinds) -> Items:
    """List what waits for the person's approval, most pressing first. Only they can settle it."""
    found = [each.item for each in waiting(context, read_now(given.now).date().isoformat())]
    for each in [] if context.by_assistant else found:  # a prediction's name says all that it does
        each.seen = each.digest()
    if not given.at:
        most = PREDICTIONS_ALONE if given.kinds == ["prediction"] else PREDICTIONS
        found += map(rows.as_item, predictions.predicted(context, None, most))
    listed = [each for each in found if not given.kinds or each.kind in given.kinds]
    return Items(listed[: given.limit], len(listed), Counter(each.kind for each in found))


class Reviewed(Receipt, kw_only=True):
    item: str
    verdict: str
    is_final: bool  # `undo` cannot take it back


@operation(effect="human write")
def review(caller: ReadContext, item: Name, verdict: Verdict, seen: Seen = None) -> Reviewed:
    """Settle an item of `checkin`, a suggested edge, or something that `status` lists as held.

    An item is settled once. `undo` takes the verdict back, or says why it cannot. `newer` and
    `older` say which of two alike statements is right, where the item's `others` offers that.
    """
    vault = caller.vault
    with _one_verdict_at_a_time:
        named = (each for each in waiting(caller, "9999", item) if each.item.item == item)
        if not (found := next(named, None)):
            message = f"“{item}” is not waiting for review. See `laplasd checkin`."
            raise LaplasdError("not_found", message, [each.item for each in vault.committer.held])
        asked = found.item
        check_seen(seen, asked.digest())
        words = {"accept": asked.accept, "reject": asked.reject, **asked.others}
        if verdict not in words:
            raise LaplasdError("invalid", f"“{item}” takes one of: {', '.join(words)}.")
        kind = "reject" if verdict == "reject" else "accept"
        change = Change(kind, settles=item, subject=found.subject, is_override=True)
        {"accept": found.on_accept, "reject": found.on_reject, **found.on_others}[verdict](change)
        with nullcontext() if change.on_device else making.write_lock(vault):
            receipt = making.make(caller, change)
    receipt.paths = receipt.paths or list(filter(None, [receipt.path]))
    is_final = verdict in asked.final
    choice = words[verdict] or verdict.capitalize()
    answer = Answer(id=change.op, item_kind=asked.kind, title=asked.title, choice=choice)
    answer.entities, answer.path, answer.is_final = asked.entities, asked.path, is_final
    answer.detail = asked.detail if asked.kind == "held" else None
    answer.save(vault)
    vault.announce_change()
    return Reviewed(**structs.asdict(receipt), item=item, verdict=verdict, is_final=is_final)


class Verdicts(Struct):
    verdicts: list[Answer]


@operation()
def verdicts(context: ReadContext, limit: Count = 20) -> Verdicts:
    """List this device's verdicts that the log shows to stand, newest first. `undo` takes `id`."""
    if not (answers := Answer.all(vault := context.vault)):
        return Verdicts([])
    committed = log.commits(vault, since=answers[0].time - queue.CLOCK_SLACK)
    with context.view() as view:  # a block's own entry comes last, since it overrules its commit's
        entries = (*committed, *log.on_device(vault, committed), *log.blocks(view))
    stands = {each.op: not each.undone for each in entries}
    return Verdicts([each for each in reversed(answers) if stands.get(each.id)][:limit])


@operation(effect="stream write", transports=EVERYONE)
def undo(
    caller: ReadContext,
    given: AsWriter,
    op: Annotated[Name, Meta(description="The `op` in the receipt of that write.")],
) -> Change:
    """Take back one earlier write, to a note or to the memory. Later edits are kept.

    An assistant can undo what assistants wrote, and never the person's own change or verdict.
    """
    change = _inverse_on_device(caller, op := op.strip()) or undoing.inverse(caller, op)
    change.effect = partial(_effect_of_undoing, caller, op)
    return change


def _effect_of_undoing(caller: ReadContext, op: str) -> str | None:
    """Says how things stand once a `forget` or a verdict is undone. Other changes have a say."""
    with caller.view() as view:
        block = next((each for each in log.blocks(view) if each.op == op), None)
        if block and block.kind == "forget":
            entity = view.denote(block.about or "", block.path)
            if not (entity and is_defined(view, entity)):
                return f"“{block.about}” still cannot be recalled: it was undone or deleted."
            if view.is_forgotten(entity):
                return f"“{block.about}” still cannot be recalled: another change forgets it too."
            return f"“{block.about}” can be recalled again."
    item = block and block.settles
    if item and any(each.item.item == item for each in waiting(caller, "9999", item)):
        return "It waits in the check-in again."
    return None


class Log(Struct):
    ops: list[log.Entry]
    total: int


@operation(transports=EVERYONE)
def oplog(context: ReadContext, limit: Count = 100) -> Log:
    """List what assistants and operations have written to notes and to the memory, newest first.

    `undo` takes a row's `op`.
    """
    return Log(*log.latest(context, limit, context.commit))


def _held(vault: ServedVault, wanted: str | None) -> Iterator[Reviewable]:
    """Yields those that are listed, and then the one called `wanted`, if it is known."""
    for held in vault.committer.held:
        place = held.item.partition(":")[2]  # a file, or a shared folder
        item = Item(
            item=held.item,
            kind="held",
            title=f"{place}: {held.reason}" if place else held.reason,
            detail=held.detail,
            path=place if place in held.paths else None,
            paths=held.paths,
            accept=held.accept,
            reject=held.reject,
        )
        yield _guarded(vault, item, held.paths)
    if notices := redaction.notices(vault.root):
        item = Item(
            item=redaction.REVIEW_ITEM,
            kind="held",
            title="The lists of what is withheld from assistants have changed",
            detail=" ".join(_ADVICE_TO_RUN.sub("", each.reason) for each in notices),
            accept="Use the lists as they are written",
            reject="Go on withholding",
        )
        if not _is_declined(vault, item):
            yield _withheld(vault, item)
    for notice in vault.assistant_view.warnings(is_patient=bool(wanted) or not vault.socket):
        if f"{MOVED_ITEM}:{notice.path}" in notice.reason:
            item = Item(
                item=f"{MOVED_ITEM}:{notice.path}",
                kind="held",
                title=f"{notice.path} is withheld from assistants",
                detail=_ADVICE_TO_RUN.sub("", notice.reason),
                accept="Let assistants and packs have it",
                reject="Go on withholding",
            )
            if not _is_declined(vault, item):
                yield _withheld(vault, item)
    kind, _, path = (wanted or "").partition(":")
    if wanted and f"{kind}:" == SECRET and path in vault.committer.state_file.current.secrets():
        yield _guarded(vault, Item.unlisted(wanted, "held", path), [path])  # rejected earlier
    elif wanted and kind in (redaction.REVIEW_ITEM, MOVED_ITEM):
        vault.catch_up()
        yield _withheld(vault, Item.unlisted(wanted, "held", wanted))


def _is_declined(vault: ServedVault, item: Item) -> bool:
    """Whether the person chose to go on withholding, which changes nothing else."""
    declined = (item.title, item.detail, item.reject)
    return any((each.title, each.detail, each.choice) == declined for each in Answer.all(vault))


def _inverse_on_device(caller: ReadContext, op: str) -> Change | None:
    """Plans the undo of a verdict that only this device keeps. Returns None for any other `op`."""
    vault = caller.vault
    if verdict := DeviceVerdict.get(vault, op):
        committed = log.commits(vault)
        undoing.standing(caller, op, log.on_device(vault, committed) + committed)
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
        offer = partial(predictions.set_rejected, caller, outcome.item, is_rejected=False)
        return Change("undo", undoes=op, on_device=offer)
    made = guards.changes_made(session := rebasing.committed(vault), outcome)
    change = undoing.taking_back(caller, session, op, made, outcome.after)
    change.on_device = partial(guards.hold_again, vault.committer, outcome)
    return change


def _guarded(vault: ServedVault, item: Item, paths: list[str]) -> Reviewable:
    both: list[Verdict] = ["accept", "reject"]
    item.final = [each for each in both if guards.is_final(item.item, is_accepted=each == "accept")]
    settle = partial(guards.review, vault.committer, vault.syncer, item.item, paths)
    accept, reject = (_on_device(partial(settle, is_accepted=each)) for each in (True, False))
    return Reviewable(item, None, accept, reject)


def _withheld(vault: ServedVault, item: Item) -> Reviewable:
    is_lists, item.final = item.item == redaction.REVIEW_ITEM, ["accept"]

    def release() -> Outcome:
        if is_lists:
            redaction.confirm(vault.root)
            return Outcome(item.item, True, [VAULT_SETTINGS])
        return Outcome(item.item, True, vault.assistant_view.release(item.item, is_accepted=True))

    def keep(change: Change) -> None:
        if not is_lists:
            vault.assistant_view.release(item.item, is_accepted=False)  # raises if there is none
        change.settles, change.if_unchanged = "", "it is still withheld"

    return Reviewable(item, None, _on_device(release), keep)


def _on_device(act: Callable[[], Outcome]) -> Callable[[Change], None]:
    return lambda change: setattr(change, "on_device", act)
