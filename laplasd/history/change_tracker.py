"""Remembers which files may differ from the last commit, so that git is asked about few paths."""

import os
import threading
from collections.abc import Collection, Iterable

from laplasd.history import deferred
from laplasd.history.blobs import BEING_SAVED, StoredChanges
from laplasd.history.repository import Head
from laplasd.history.session import RepoSession
from laplasd.history.worktree import (
    MAX_NAMED_PATHS,
    STAGED,
    WorktreeStatus,
    add_deferred,
    worktree_status,
)


class ChangeTracker:
    """Sorts the uncommitted files into three groups, by repository path.

    A file is `pending` (the next commit takes it), `held` (it waits for a person's verdict) or
    `skipped` (it cannot be committed, for the reason given). Any thread may call `note` and
    `count_pending`. The other methods need the committer's lock.
    """

    def __init__(self) -> None:
        self.pending: set[str] = set()
        self.held: set[str] = set()
        self.skipped: dict[str, str] = {}
        self.deferred: set[str] = set()  # in any of the three groups, or in none
        self.listing_version = 0  # rises when files may have come or gone, or ignore rules changed
        self._unstorable: dict[str, str] = {}  # skipped for a reason that only storing them shows
        self._missing: set[str] = set()  # at the last scan
        self._hints = {""}
        self._hints_lock = threading.Lock()
        self._last_seen: tuple[Head, tuple[int, ...] | None] | None = None  # branch and index

    def note(self, vault_paths: Iterable[str]) -> None:
        """Records that these files or folders may have changed. `""` is the whole vault."""
        with self._hints_lock:
            self._hints.update(vault_paths)

    def count_pending(self, prefix: str) -> int:
        with self._hints_lock:
            return len({prefix + path for path in self._hints if path} | self.pending)

    @property
    def has_temporary_skips(self) -> bool:
        """Whether a skipped file may become committable with no file event to announce it."""
        if self.deferred - self.held - self.skipped.keys():
            return True
        return bool(self._unstorable) or not {STAGED, BEING_SAVED}.isdisjoint(self.skipped.values())

    def is_up_to_date(self, session: RepoSession) -> bool:
        """Whether nobody else has moved the branch or written the index since the last scan."""
        return self._last_seen == (session.head, session.repository.index_identity())

    def scan(self, session: RepoSession, *, exactly: bool) -> WorktreeStatus:
        """Looks at the noted and leftover paths, or at everything once someone else has used git.

        Unless `exactly` is set, the result may list files that turn out to be unchanged.
        """
        head, index = session.head, session.repository.index_identity()
        with self._hints_lock:
            hints, self._hints = self._hints, set()
        seen, self._last_seen = self._last_seen, None  # after a failure, everything is scanned
        paths = {session.repository.prefix + path for path in hints}
        self.deferred = set(deferred.read(session.repository, session.store))
        paths |= self.pending | self.held | self.skipped.keys() | self.deferred
        # If one of these has gone, its new name may not be noted yet.
        saving = {path for path, why in self.skipped.items() if why == BEING_SAVED}
        expected = ((self.pending | self.held | saving) - self._missing) | self.deferred
        is_whole = (
            "" in hints
            or seen != (head, index)
            or len(paths) > MAX_NAMED_PATHS
            or not all(os.path.lexists(f"{session.repository.top}/{p}") for p in expected)
            or _has_rules(hints)
        )
        found = worktree_status(session.contents, None if is_whole else paths, exactly=exactly)
        add_deferred(session.contents, found)
        self.listing_version += bool(is_whole or found.missing or None in found.changed.values())
        self.pending, self.skipped = set(found.changed), found.skipped
        self._last_seen, self._missing = (head, index), found.missing
        return found

    def record_scan(self, found: WorktreeStatus, obstacles: dict[str, str], held: set[str]) -> None:
        """Sorts the files of a scan that no commit follows."""
        unstorable = {path: why for path, why in self._unstorable.items() if path in found.changed}
        self.skipped = found.skipped | unstorable | obstacles
        self.held = held
        self.pending = found.changed.keys() - self.skipped.keys() - self.held - self.deferred

    def record_stored(self, stored: StoredChanges, held: set[str]) -> None:
        """Sorts the files again, now that storing them has shown which ones really changed."""
        self.held, self.pending = held, stored.changes.keys() - held
        self._unstorable, self.skipped = stored.refused, stored.skipped | stored.refused

    def record_commit(self, session: RepoSession, head: Head, paths: Collection[str]) -> None:
        """Notes that our own commit took these paths, so that it causes no full scan."""
        self.pending = self.pending.difference(paths)
        self.deferred = set(deferred.read(session.repository, session.store))
        self._last_seen = (head, session.ref_update.known_index)

    def follow_checkout(self, session: RepoSession) -> bool:
        """Goes on from the commit that the session put on disk, unless its files need a scan."""
        head = session.head
        changes = session.changes(self.last_commit, head.commit or "")
        paths = [path for path, *_ in changes]
        if self.held or self.deferred or len(paths) > MAX_NAMED_PATHS or _has_rules(paths):
            return False
        if worktree_status(session.contents, paths) != WorktreeStatus():
            return False
        self.listing_version += any(None in each for each in changes)
        self.record_commit(session, head, paths)
        return True

    @property
    def last_commit(self) -> str | None:
        """The commit that the three groups were worked out against."""
        return self._last_seen[0].commit if self._last_seen else None


def _has_rules(paths: Iterable[str]) -> bool:
    return any(path.endswith((".gitignore", ".gitattributes")) for path in paths)
