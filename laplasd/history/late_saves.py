"""Merges late saves: those that landed between sync's last check and its swap of the file.

A late save is a file that the swap took out of the vault and that matches neither the old version
nor the new. It is committed on the old commit and merged like another device's work. Its file is
deleted only then, and only once no program can still write to it.
"""

import os
import time

from laplasd.history.merge.files import merge_trees
from laplasd.history.merge.renames import successors
from laplasd.history.session import RepoSession
from laplasd.history.swap import Slot, SwapBatch, batch_folders, read_entry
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
    """Merges all that can be merged. Returns whether a program still holds a displaced file."""
    waiting: set[str] = set()
    while folders := [each for each in batch_folders(session.repository) if each not in waiting]:
        batch = SwapBatch.load(session.contents, folders[0])
        if batch and _merge_batch(session, batch):
            batch.discard()
        elif batch:
            waiting.add(folders[0])
    return bool(waiting)


def _merge_batch(session: RepoSession, batch: SwapBatch) -> bool:
    is_done = True
    for number, files in batch.displaced().items():
        slot = batch.manifest.slots[number]
        for file in files:
            if _is_the_note(file, f"{session.repository.top}/{slot.path}"):
                continue
            if _may_be_written(file):
                is_done = False
            elif not batch.matches(file, slot, [each for each in (slot.old, slot.new) if each]):
                blob = session.contents.write(slot.path, read_entry(file))
                saved = Version(_mode(session, file), blob)
                name = f"{os.path.basename(file)}-{blob}"
                # A file that was made while the note was moved aside is no edit of that note.
                _merge(session, batch, name, slot, saved, is_edit=file == files[0])
    for number in batch.vanished():
        _merge(session, batch, f"gone{number}", batch.manifest.slots[number], None, is_edit=True)
    return is_done


def _mode(session: RepoSession, file: str) -> int:
    if os.path.islink(file):
        return SYMLINK
    has_modes = session.config.is_true("core.filemode", default=True)
    return EXECUTABLE if has_modes and os.stat(file).st_mode & 0o100 else FILE


def _merge(
    session: RepoSession,
    batch: SwapBatch,
    name: str,
    slot: Slot,
    saved: Version | None,
    *,
    is_edit: bool,
) -> None:
    """Commits and merges one save. A record of its commit keeps a crash from merging it twice."""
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
    if not is_edit:
        base = write_tree(store, base, {slot.path: None})
    merged = merge_trees(session.contents, base, mine, theirs)
    parents = [head.commit, late] if head.commit else [late]
    session.check_out(head, session.commit_merge(merged, parents, "Merge a save made during sync"))


def _moved_meanwhile(
    session: RepoSession, batch: SwapBatch, slot: Slot, saved: Version | None
) -> list[Difference]:
    """Finds the new name, committed since, of a note that was renamed just before its swap."""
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
        return abs(time.time() - filesystem.changed_at(os.lstat(file))) < WAIT_WITHOUT_LEASES
    return is_open
