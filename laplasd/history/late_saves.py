"""Merges late saves: those that landed between sync's last check and its swap of the file.

A late save is a file that the swap took out of the vault and that matches neither the old version
nor the new. It is committed on the commit that it was made from, and merged like another device's
work. Its file is deleted only then, and only once no program can still write to it.
"""

import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from laplasd.history.blobs import FileChange
from laplasd.history.guards import credentials
from laplasd.history.merge.files import copy_name, merge_trees
from laplasd.history.merge.renames import successors
from laplasd.history.session import RepoSession
from laplasd.history.swap import SwapBatch, batch_folders, read_entry
from laplasd.history.trees import EXECUTABLE, FILE, SYMLINK, Difference, Version, write_tree
from laplasd.system import filesystem

WAIT_WITHOUT_LEASES = 60


class _Origin(NamedTuple):
    """The commit that a save was made on, and the version that was edited, if any was.

    `others` has the batch's files as they were on disk, where a deferred one lagged behind.
    """

    commit: str | None
    version: Version | None
    others: Mapping[str, Version | None] = {}


def merge_late_saves(session: RepoSession, folder: str, *, is_saving: bool) -> bool:
    """Merges the late saves of the batch in `folder`. Returns False if some have to wait.

    The vault must have just been committed. `is_saving` says that a file was left out of that
    commit because it was still being written.
    """
    if not (batch := SwapBatch.load(session.contents, folder)):
        return True
    is_done = _BatchMerge(session, batch).run(is_saving=is_saving)
    if is_done:
        batch.discard()
    return is_done


def discard_uneventful(session: RepoSession) -> bool:
    """Ends the batches during which nobody touched a file. Returns whether that was all of them."""
    for folder in batch_folders(session.repository):
        if batch := SwapBatch.load(session.contents, folder):
            if batch.vanished() or batch.written_twice() or any(_touched(session, batch)):
                return False
            batch.discard()
    return True


def _touched(session: RepoSession, batch: SwapBatch) -> Iterator[tuple[int, str, bool, bool]]:
    """Yields each displaced file that may hold a save: slot, file, is it the first, is it open."""
    for number, files in batch.displaced().items():
        slot = batch.manifest.slots[number]
        versions = [each for each in (slot.old, slot.new) if each]
        for file in files:
            if _is_the_note(file, f"{session.repository.top}/{slot.path}"):
                continue
            if (is_open := _may_be_written(file)) or not batch.matches(file, slot, versions):
                yield number, file, file == files[0], is_open


class _BatchMerge:
    """Merges the edits and renames that a person made to the files of one batch."""

    def __init__(self, session: RepoSession, batch: SwapBatch) -> None:
        self._session, self._batch = session, batch
        self._slots = batch.manifest.slots
        self._old, self._new = batch.manifest.old, batch.manifest.new
        self._written_twice = batch.written_twice()
        self._before = {slot.path: slot.old for slot in self._slots}

    def run(self, *, is_saving: bool) -> bool:
        is_done = True
        for number, file, is_first, is_open in _touched(self._session, self._batch):
            if is_open:
                is_done = False
            else:
                self._merge_save(number, file, is_first=is_first)
        vanished = self._batch.vanished()
        if is_saving and (vanished or self._written_twice):
            return False  # the file that is being written may be a note under its new name
        for number in vanished:
            slot = self._slots[number]
            self._merge(
                f"gone{number}", slot.path, _Origin(self._old, slot.old, self._before), None
            )
        for number in self._written_twice:
            slot = self._slots[number]
            if self._session.version(slot.path):
                self._merge(f"twice{number}", slot.path, _Origin(self._new, slot.new), None)
        return is_done

    def _merge_save(self, number: int, file: str, *, is_first: bool) -> None:
        session, path, data = self._session, self._slots[number].path, read_entry(file)
        saved = Version(_mode(session, file), session.contents.write(path, data))
        origin = self._origin_of(number, data, is_first=is_first)
        change = FileChange(origin.version, saved, bool(session.contents.driver(path)))
        if credentials.unaccepted(session, {path: change}):
            self._return_as_copy(file, path, saved)
        else:
            self._merge(f"{os.path.basename(file)}-{saved.blob}", path, origin, saved)

    def _origin_of(self, number: int, data: bytes, *, is_first: bool) -> _Origin:
        """Of the versions that the person can have had open, returns the nearest to their save.

        A file that was made while the note was moved aside may be no edit of that note at all.
        """
        slot = self._slots[number]
        origins = [] if is_first else [_Origin(self._old, None, self._before)]
        origins.append(_Origin(self._old, slot.old, self._before))
        if number in self._written_twice:
            origins.append(_Origin(self._new, slot.new))
        words = Counter(data.split())

        def distance(origin: _Origin) -> int:
            known = Counter(self._session.contents.read(slot.path, origin.version).split())
            return (words - known).total() + (known - words).total()

        return min(origins, key=distance)

    def _return_as_copy(self, file: str, path: str, saved: Version) -> None:
        """Puts a save beside its note, uncommitted, where the guard for secrets will hold it."""
        copy = f"{self._session.repository.top}/{copy_name(path, f'conflict {saved.blob[:7]}')}"
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        with suppress(FileNotFoundError):
            if read_entry(file).startswith(read_entry(copy)):  # a crash interrupted this move
                filesystem.remove(copy)
        filesystem.move_unless_taken(file, copy)

    def _merge(self, name: str, path: str, origin: _Origin, saved: Version | None) -> None:
        """Commits and merges one save. A record of its commit keeps a crash from repeating that."""
        session, store, head = self._session, self._session.store, self._session.head
        record = f"{self._batch.folder}/late-{name}"
        if os.path.exists(record) and session.contains(head.commit, read_entry(record).decode()):
            return
        base = session.tree(origin.commit, {**origin.others, path: origin.version})
        moved = self._moved_meanwhile(base, path, origin.version, saved)
        if not saved and not moved:
            return  # it was deleted, and the incoming edit wins
        versions = {path: saved, **{name: now for name, _, now in moved}}
        # History may have been rewritten since, and what was removed must stay out of it.
        parent = origin.commit if session.contains(head.commit, origin.commit) else head.commit
        late = session.commit_on(parent, versions, "Keep a save made during sync")
        filesystem.write_durably(record, late.encode())
        theirs = session.tree(head.commit, {name: was for name, was, _ in moved})
        merged = merge_trees(session.contents, base, write_tree(store, base, versions), theirs)
        merge = session.commit_merge(merged, [head.commit, late], "Merge a save made during sync")
        session.take_in(head, merge)

    def _moved_meanwhile(
        self, base: str, path: str, old: Version | None, saved: Version | None
    ) -> list[Difference]:
        """Finds the new name, committed since, of a note that was renamed just before its swap."""
        contents, head = self._session.contents, self._session.head.commit
        if old is None or head is None or not self._session.contains(head, self._new):
            return []
        since = {name: (was, now) for name, was, now in self._session.changes(self._new, head)}
        target = successors(contents, base, since | {path: (old, saved)}, [path]).get(path, path)
        if target == path:
            return []
        was, now = since[target]
        is_cut_short = contents.read(path, old).startswith(contents.read(target, now))
        is_copy = any(self._slots[number].new == old for number in self._written_twice)
        return [(target, was, old if is_copy and is_cut_short else now)]


def _mode(session: RepoSession, file: str) -> int:
    if os.path.islink(file):
        return SYMLINK
    has_modes = session.config.is_true("core.filemode", default=True)
    return EXECUTABLE if has_modes and os.stat(file).st_mode & 0o100 else FILE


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
