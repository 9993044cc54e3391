"""What this device holds back, as items of the check-in, and the undo of a verdict on one.

Guards keep files out of commits or out of the vault, and redaction keeps them from assistants.
"""

from collections.abc import Callable, Iterator
from functools import partial

from laplasd import redaction
from laplasd.changes import log, rebasing, undo
from laplasd.changes.change import Change
from laplasd.changes.items import Item, Reviewable
from laplasd.changes.store import DeviceVerdict
from laplasd.device.settings import VAULT_SETTINGS
from laplasd.errors import LaplasdError
from laplasd.history import review
from laplasd.history.guards.items import SECRET
from laplasd.history.review import Outcome
from laplasd.inferred import predictions, rows
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.read_context import ReadContext
from laplasd.redaction.report import MOVED_ITEM


def waiting(vault: ServedVault, wanted: str | None) -> Iterator[Reviewable]:
    """Yields those that are listed, and then the one called `wanted`, if it is known."""
    for held in vault.committer.held:
        more = f" and {len(held.paths) - 5:,} more" if len(held.paths) > 5 else ""
        item = Item(
            item=held.item,
            kind="held",
            title=held.reason,
            detail=f"{', '.join(held.paths[:5])}{more}. {held.remedy}",
            accept="Let it go ahead",
            reject="Keep what was there",
        )
        yield _guarded(vault, item, held.paths)
    for notice in redaction.notices(vault.root):
        item = Item(
            item=redaction.REVIEW_ITEM,
            kind="held",
            title="The `redact` lists have changed",
            detail=notice.reason,
            accept="Use the lists as they are written",
            reject="Go on withholding",
        )
        yield _withheld(vault, item)
    kind, _, path = (wanted or "").partition(":")
    if wanted and f"{kind}:" == SECRET and path in vault.committer.state_file.current.secrets():
        yield _guarded(vault, Item.unlisted(wanted), [path])  # it was rejected earlier
    elif wanted and kind in (redaction.REVIEW_ITEM, MOVED_ITEM):
        vault.catch_up()
        yield _withheld(vault, Item.unlisted(wanted))


def inverse(caller: ReadContext, op: str) -> Change | None:
    """Plans the undo of a verdict that only this device keeps. Returns None for any other `op`."""
    vault = caller.vault
    if verdict := DeviceVerdict.get(vault, op):
        undo.check(caller, [e for e in log.on_device(vault, log.commits(vault)) if e.op == op])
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
    made = review.changes_made(rebasing.committed(vault), outcome)
    change = undo.taking_back(caller, op, made, outcome.after)
    change.on_device = partial(review.hold_again, vault.committer, outcome)
    return change


def _guarded(vault: ServedVault, item: Item, paths: list[str]) -> Reviewable:
    settle = partial(review.review, vault.committer, vault.syncer, item.item, paths)
    accept, reject = (_on_device(partial(settle, is_accepted=each)) for each in (True, False))
    return Reviewable(item, None, accept, reject)


def _withheld(vault: ServedVault, item: Item) -> Reviewable:
    is_lists = item.item == redaction.REVIEW_ITEM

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
