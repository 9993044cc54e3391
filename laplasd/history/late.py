"""Late saves: what a swap took out of the vault that matches neither version.

Each is committed on the old commit and merged like another device's work. Its file is deleted
only then, and only once no program can still write to it.
"""

import os
import time

from laplasd import system
from laplasd.history.desk import Desk
from laplasd.history.merge.files import merge_commits
from laplasd.history.merge.renames import successors
from laplasd.history.swap import Batch, batches, read_entry
from laplasd.history.trees import FILE, SYMLINK, Version, tree_of, write_tree

PATIENCE_WITHOUT_LEASES = 60


def merge_late_saves(desk: Desk) -> bool:
    """Returns whether any displaced file is still waiting for its writer."""
    waiting: set[str] = set()
    while folders := [each for each in batches(desk.repository) if each not in waiting]:
        batch = Batch.load(desk.contents, folders[0])
        if batch and _merge_batch(desk, batch):
            batch.discard()
        elif batch:
            waiting.add(folders[0])
    return bool(waiting)


def _merge_batch(desk: Desk, batch: Batch) -> bool:
    is_done = True
    for number, files in batch.displaced().items():
        slot = batch.manifest.slots[number]
        for file in files:
            if _is_the_note(file, f"{desk.repository.top}/{slot.path}"):
                continue
            if _may_be_written(file):
                is_done = False
            elif not batch.matches(file, slot, [each for each in (slot.old, slot.new) if each]):
                mode = (
                    SYMLINK
                    if os.path.islink(file)
                    else slot.old.mode
                    if slot.old and slot.old.mode != SYMLINK
                    else FILE
                )
                saved = Version(mode, desk.contents.write(slot.path, read_entry(file)))
                _merge(desk, batch, f"{os.path.basename(file)}-{saved.blob}", {slot.path: saved})
    for number in batch.vanished():
        if moved := _late_rename(desk, batch, batch.manifest.slots[number].path):
            _merge(desk, batch, f"rename{number}", moved)
    return is_done


def _late_rename(desk: Desk, batch: Batch, path: str) -> dict[str, Version | None]:
    """If the note was renamed just before its swap, the incoming edit should follow it."""
    head, new = desk.head.commit, batch.manifest.new
    if head is None or not desk.contains(head, new):
        return {}
    old = next(slot.old for slot in batch.manifest.slots if slot.path == path)
    changes = {name: (before, after) for name, before, after in desk.changes(new, head)}
    target = successors(desk.contents, changes | {path: (old, None)}, [path]).get(path)
    return {path: None, target: changes[target][1]} if target else {}


def _merge(desk: Desk, batch: Batch, name: str, versions: dict[str, Version | None]) -> None:
    """The commit is recorded first, so that after a crash it is not merged twice."""
    record, old = f"{batch.folder}/late-{name}", batch.manifest.old
    if not os.path.exists(record) or read_entry(record).decode() not in desk.store:
        tree = write_tree(desk.store, tree_of(desk.store, old), versions)
        commit = desk.author.commit(
            tree, [old] if old else [], "Keep a save made during sync", is_merge=True
        )
        system.write_durably(record, commit.encode())
    late, head = read_entry(record).decode(), desk.head
    if head.commit is None:
        desk.check_out(head, late)
    elif not desk.contains(head.commit, late):
        merged = merge_commits(desk.contents, late, head.commit)
        desk.check_out(
            head, desk.commit_merge(merged, [head.commit, late], "Merge a save made during sync")
        )


def _is_the_note(file: str, note: str) -> bool:
    """Without an atomic exchange, a crash can leave the slot as a second name for the note."""
    return os.path.lexists(note) and os.path.samestat(os.lstat(file), os.lstat(note))


def _may_be_written(file: str) -> bool:
    if os.path.islink(file):
        return False
    with open(file, "rb", buffering=0) as opened:
        is_open = system.is_open_for_writing(opened.fileno())
    if is_open is None:
        return abs(time.time() - os.lstat(file).st_ctime) < PATIENCE_WITHOUT_LEASES
    return is_open
