"""The changes that assistants proposed, which wait on this device for the person's verdict."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from laplasd.changes import log, rebasing, receipt
from laplasd.changes.change import Caller, Change, Edit
from laplasd.changes.items import Item, Reviewable
from laplasd.changes.renaming import Renamer
from laplasd.changes.store import ProposedWrite, Stored
from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.vault import Vault
from laplasd_indexer.names import some_of

MAX_WAITING = 500
CLOCK_SLACK = 86_400  # seconds by which a clock may have been set back

Proposal = TypeVar("Proposal", bound=Stored)


def waiting(vault: Vault, kind: type[Proposal]) -> list[Proposal]:
    """Lists the proposals of one kind that have no verdict, oldest first."""
    if not (proposals := kind.all(vault)):
        return []
    entries = log.commits(vault, since=proposals[0].time - CLOCK_SLACK)
    with vault.index.view() as view:
        settled = log.settled_items(view) | {e.settles for e in entries if not e.undone}
    return [each for each in proposals if each.item not in settled]


def add(vault: Vault, proposal: Proposal) -> Proposal:
    """Queues a proposal. If the same write is waiting already, it returns that one instead."""
    others = waiting(vault, type(proposal))
    for other in others:
        if getattr(other, "write", other) == getattr(proposal, "write", proposal):
            return other
    if len(others) >= MAX_WAITING:
        advice = "Ask the person to settle some in their check-in."
        raise LaplasdError("too_large", f"{MAX_WAITING} changes are waiting already. {advice}")
    proposal.save(vault, waiting={each.id for each in others})
    vault.announce_change()
    return proposal


def writes(caller: Caller) -> Iterator[Reviewable]:
    """Yields the check-in's item for each change to notes that waits."""
    pending = cache(lambda: caller.vault.past.uncommitted(caller.contents))
    for proposed in waiting(caller.vault, ProposedWrite):
        change = proposed.change
        if not os.path.lexists(f"{caller.vault.root}/{change.edits[0].source}"):
            with suppress(HistoryError):  # without a history, no rename is known
                change.edits = rebasing.following_renames(caller, change.edits, None, pending())
        obstacle = _obstacle(caller, change.edits[0])
        remark = obstacle or f"{proposed.reason}{_links_since(caller, change)}"
        item = Item(
            item=proposed.item,
            kind=proposed.kind,
            title=change.headline,
            detail=f"Proposed by {proposed.assistant}. {remark}",
            path=change.edits[0].source,
            diff="\n".join(receipt.diff(each, *each.data(caller)) for each in change.edits),
            accept="" if obstacle else "Make this change",
            reject="Discard it",
        )
        yield Reviewable(
            item, None, partial(_accept, caller, proposed), partial(_reject, caller, change)
        )


def _links_since(caller: Caller, change: Change) -> str:
    """Names the further notes that a move may change, since it is planned anew when accepted."""
    if change.kind != "move_note":
        return ""
    with caller.view() as view:
        moved = (each.old_path for each in change.edits if each.old_path in view.files)
        linking = {note for path in moved if path for note in view.mentions.of_file(path)}
    others = sorted(linking - {each.source for each in change.edits})
    return f" It also mends any link that it would break in {some_of(others)}." if others else ""


def _obstacle(caller: Caller, edit: Edit) -> str | None:
    """Says why a proposed change to a note's text can no longer be made."""
    if not (edit.before and edit.after) or edit.is_new or edit.old_path:
        return None
    try:
        now, (old, new) = Path(caller.vault.root, edit.path).read_bytes(), edit.data(caller)
    except OSError:
        return "It no longer applies: the note is gone."
    fits = now in (old, new) or rebasing.merged(edit.path, old, now, new, is_undo=False) is not None
    return None if fits else "It no longer applies: the same lines have been changed since."


def _accept(caller: Caller, proposed: ProposedWrite, verdict: Change) -> None:
    write, session = proposed.write, rebasing.committed(caller.vault)
    edits = rebasing.following_renames(caller, write.changes)
    if write.kind == "move_note":  # more notes may link to it by now
        is_one_file = [bool(each.old_path) for each in edits[:2]] in ([True], [True, False])
        has_moved = is_one_file and edits[0].source != write.changes[0].source
        request = not has_moved and write.request
        anew = Renamer(caller).rename(*request or (edits[0].source, edits[0].path))
        edits, verdict.title, verdict.remark = anew.edits or edits, anew.title, anew.remark
    edits = rebasing.rebased(session, edits, is_undo=bool(write.undoes))
    if any(each.has_effect for each in edits):
        verdict.kind, verdict.edits, verdict.undoes = write.kind, edits, write.undoes
        verdict.author = proposed.assistant
    else:
        verdict.remark = f"{edits[0].path} did not change: it says so already."


def _reject(caller: Caller, rejected: Change, verdict: Change) -> None:
    verdict.title = f"Reject {receipt.subject(caller, rejected)}"
