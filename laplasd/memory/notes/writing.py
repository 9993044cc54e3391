"""Carries out a write to notes, at once or after the person's approval, and undoes one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from laplasd.errors import LaplasdError
from laplasd.history.errors import Paused
from laplasd.memory import journal
from laplasd.memory.block import MemoryBlock
from laplasd.memory.caller import Caller
from laplasd.memory.headings import new_operation, settled_items
from laplasd.memory.items import Item, not_waiting
from laplasd.memory.notes import commits, permissions, queue, rebasing, receipts
from laplasd.memory.notes.changes import Write
from laplasd.memory.notes.plans import Planner
from laplasd.memory.receipt import Receipt, space_of
from laplasd.vault import Vault


@dataclass(frozen=True)
class Writer:
    """A caller, with the name that it gave and the folders in which it needs no approval."""

    caller: Caller
    author: str | None = None
    folders: Sequence[str] = ()

    @property
    def assistant(self) -> str | None:
        name = " ".join((self.author or "").split()) or journal.UNNAMED_ASSISTANT
        return name if self.caller.by_assistant else None


def submit(writer: Writer, plan: Callable[[Planner], Write], settles: str = "") -> Receipt:
    """Plans a write, and commits it or queues it for the person."""
    caller, vault, assistant = writer.caller, writer.caller.vault, writer.assistant
    with journal.write_lock(vault):
        write = plan(Planner(caller))
        permissions.check_content(write, vault.settings.max_note_bytes)
        if all(each.before == each.after and not each.old_path for each in write.changes):
            return _unchanged(caller, write)
        if not assistant:
            return _commit(caller, write, None, settles)
        if not (reason := permissions.reason_to_wait(caller, write, writer.folders)):
            try:
                return _commit(caller, write, assistant)
            except Paused:  # its message may name a withheld file, and `status` has it
                reason = "It could not be committed at the time."
        receipt = receipts.receipt_of(caller, write)
        receipt.waiting = [queue.add(vault, _rejected(vault), write, assistant, reason)]
        receipt.reason = f"Nothing changes until the person approves it in their check-in. {reason}"
        return receipt


def undo(writer: Writer, op: str) -> Receipt | None:
    """Takes a write back, and keeps later edits. Returns None if `op` is no write to a note."""
    caller = writer.caller
    with journal.write_lock(caller.vault):
        done = next((each for each in commits.logged(caller.vault) if each.op == op), None)
        if done is None:
            return None
        if caller.by_assistant and (done.settles or not done.assistant):
            raise journal.not_an_assistants(op)
        if done.is_undone:
            raise journal.undone_already(op)
        write = _at_present_paths(caller.vault, commits.inverse(caller.vault, done))
        if not all(caller.may_see(each.source) for each in write.changes):
            raise LaplasdError(
                "forbidden", "It concerns a withheld note. Ask the person to undo it."
            )
        return submit(writer, lambda _: _on_present_text(caller.vault, write))


def waiting_items(vault: Vault) -> list[Item]:
    """Returns the check-in's item for each write that waits."""
    return [
        Item(
            item=queue.ITEM + each.id,
            kind="write",
            title=each.write.title,
            detail=f"Proposed by {each.assistant}. {each.reason}",
            path=each.write.changes[0].source,
            diff=receipts.diff_of(each.write),
            accept="Make this change",
            reject="Discard it",
        )
        for each in queue.waiting(vault, _rejected(vault))
    ]


def settle(caller: Caller, item: str, *, is_accepted: bool) -> Receipt:
    """Carries out the person's verdict on a queued write."""
    vault = caller.vault
    with journal.write_lock(vault):
        waiting = queue.waiting(vault, _rejected(vault))
        queued = next((each for each in waiting if queue.ITEM + each.id == item), None)
        if queued is None:
            raise not_waiting(item)
        if is_accepted:
            write = _at_present_paths(vault, queued.write)
            if write.kind == "move_note":  # more notes may link to it by now
                write = Planner(caller).move(write.changes[0].source, write.path)
            receipt = _commit(caller, _on_present_text(vault, write), queued.assistant, item)
            if receipt.sha:
                return receipt
        verdict = "accept" if is_accepted else "reject"  # if accepted, the note held it already
        return journal.record(caller, MemoryBlock(verdict, is_override=True, settles=item))


def _at_present_paths(vault: Vault, write: Write) -> Write:
    vault.flush_file_events()
    vault.committer.commit(yield_to_person=True)  # a rename is known only once it is committed
    return rebasing.following_renames(vault.root, write, commits.renames(vault))


def _on_present_text(vault: Vault, write: Write) -> Write:
    def read(path: str) -> bytes | None:
        file = Path(vault.root, path)
        return file.read_bytes() if file.is_file() else None

    return rebasing.rebased(vault.root, write, read)


def _commit(caller: Caller, write: Write, assistant: str | None, settles: str = "") -> Receipt:
    op = new_operation()
    # It is made first, since the redacted view knows withheld notes by their present names.
    receipt = receipts.receipt_of(caller, write)
    receipt.sha = commits.commit(caller.vault, write, op, assistant, settles)
    if receipt.sha is None:
        return _unchanged(caller, write)
    receipt.op = op
    journal.index_now(caller.vault, [""])
    return receipt


def _unchanged(caller: Caller, write: Write) -> Receipt:
    cause = (
        "Its lines have been edited or removed since." if write.undoes else "It says so already."
    )
    reason, space = f"The note was not changed. {cause}", space_of(caller.vault)
    return Receipt(sha=None, reason=reason, op=None, id=None, space=space, path=write.path)


def _rejected(vault: Vault) -> set[str]:
    with vault.index.view() as view:
        return settled_items(view.graph)
