"""Late saves: what a swap took out of the vault that matches neither version.

Each is committed on the old commit and merged like another device's work. Its file is deleted
only then, and only once no program can still write to it.
"""

import os
import time

from laplasd.history.merge.files import merge_trees
from laplasd.history.merge.renames import successors
from laplasd.history.session import RepoSession
from laplasd.history.swap import Batch, Slot, batches, read_entry
from laplasd.history.trees import (
    EXECUTABLE,
    FILE,
    SYMLINK,
    Difference,
    Version,
    tree_of,
    write_tree,
)
from laplasd.system import filesystem

WAIT_WITHOUT_LEASES = 60


def merge_late_saves(session: RepoSession) -> bool:
    """Returns whether any displaced file is still waiting for its writer."""
    waiting: set[str] = set()
    while folders := [each for each in batches(session.repository) if each not in waiting]:
        batch = Batch.load(session.contents, folders[0])
        if batch and _merge_batch(session, batch):
            batch.discard()
        elif batch:
            waiting.add(folders[0])
    return bool(waiting)


def _merge_batch(session: RepoSession, batch: Batch) -> bool:
    is_done = True
    for number, files in batch.displaced().items():
        slot = batch.manifest.slots[number]
        for file in files:
            if _is_the_note(file, f"{session.repository.top}/{slot.path}"):
                continue
            if _may_be_written(file):
                is_done = False
            elif not batch.matches(file, slot, [each for each in (slot.old, slot.new) if each]):
                mode = (
                    SYMLINK
                    if os.path.islink(file)
                    else EXECUTABLE
                    if os.stat(file).st_mode & 0o100
                    else FILE
                )
                saved = Version(mode, session.contents.write(slot.path, read_entry(file)))
                _merge(session, batch, f"{os.path.basename(file)}-{saved.blob}", slot, saved)
    for number in batch.vanished():
        _merge(session, batch, f"gone{number}", batch.manifest.slots[number], None)
    return is_done


def _merge(
    session: RepoSession, batch: Batch, name: str, slot: Slot, saved: Version | None
) -> None:
    """The commit is recorded first, so that after a crash it is not merged twice."""
    store, head, old = session.store, session.head, batch.manifest.old
    record, base = f"{batch.folder}/late-{name}", tree_of(store, old)
    if os.path.exists(record) and session.contains(head.commit, read_entry(record).decode()):
        return
    moved = _moved_meanwhile(session, batch, slot, saved)
    if not saved and not moved:
        return  # it was deleted, and the incoming edit wins
    mine = write_tree(store, base, {slot.path: saved, **{path: now for path, _, now in moved}})
    late = session.author.commit(
        mine, [old] if old else [], "Keep a save made during sync", is_merge=True
    )
    filesystem.write_durably(record, late.encode())
    theirs = write_tree(store, tree_of(store, head.commit), {path: was for path, was, _ in moved})
    merged = merge_trees(session.contents, base, mine, theirs)
    parents = [head.commit, late] if head.commit else [late]
    session.check_out(head, session.commit_merge(merged, parents, "Merge a save made during sync"))


def _moved_meanwhile(
    session: RepoSession, batch: Batch, slot: Slot, saved: Version | None
) -> list[Difference]:
    """If the note was renamed just before its swap, the new name has been committed since."""
    head, new = session.head.commit, batch.manifest.new
    if slot.old is None or head is None or not session.contains(head, new):
        return []
    since = session.changes(new, head)
    changes = {path: (was, now) for path, was, now in since} | {slot.path: (slot.old, saved)}
    base = tree_of(session.store, batch.manifest.old)
    target = successors(session.contents, base, changes, [slot.path]).get(slot.path)
    return [change for change in since if change[0] == target != slot.path]


def _is_the_note(file: str, note: str) -> bool:
    """Without an atomic exchange, a crash can leave the slot as a second name for the note."""
    return os.path.lexists(note) and os.path.samestat(os.lstat(file), os.lstat(note))


def _may_be_written(file: str) -> bool:
    if os.path.islink(file):
        return False
    with open(file, "rb", buffering=0) as opened:
        is_open = filesystem.is_open_for_writing(opened.fileno())
    if is_open is None:
        return abs(time.time() - os.lstat(file).st_ctime) < WAIT_WITHOUT_LEASES
    return is_open
