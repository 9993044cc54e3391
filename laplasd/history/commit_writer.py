"""Makes one attempt at a commit: stores the files, applies the guards and moves the branch."""

import logging
import os
from collections.abc import Callable, Collection, Mapping, Sequence

from laplasd.history import deferred, message
from laplasd.history.blobs import BlobWriter, FileChange
from laplasd.history.change_tracker import ChangeTracker
from laplasd.history.deferred import Deferred
from laplasd.history.errors import Paused
from laplasd.history.guards import credentials, deletions, items, stale_buffers
from laplasd.history.merge.files import merge_trees
from laplasd.history.repository import Head
from laplasd.history.session import RepoSession
from laplasd.history.trees import write_tree
from laplasd.history.worktree import add_deferred, worktree_status
from laplasd.redaction import NoteRedactor
from laplasd_indexer.paths import ancestors

log = logging.getLogger(__name__)

QUIET_BEFORE_INCOMING = 5.0  # seconds without a save, after which a note may change on disk
REFRESH_AFTER = 100  # index entries without timestamps


class CommitWriter:
    """Its methods need the committer's lock, and raise `ConcurrentUpdate` if they lose a race."""

    def __init__(
        self,
        tracker: ChangeTracker,
        max_file_bytes: int,
        redactor: Callable[[], NoteRedactor | None],
    ) -> None:
        self._tracker = tracker
        self._max_file_bytes = max_file_bytes
        self._redactor = redactor
        self._entries_without_timestamps = 0

    def dry_run(self, session: RepoSession) -> None:
        """Brings the tracker up to date, and writes nothing to the repository."""
        found = self._tracker.scan(session, exactly=True)
        deletions.extend_hold(session, found)
        waiting = items.uncommitted_paths(session.state_file.current)
        held = {path for path in found.changed if session.vault_path(path) in waiting}
        self._tracker.record_scan(found, self._blob_writer(session).obstacles(found), held)

    def commit_all(
        self, session: RepoSession, accepted_deletions: set[str], quiet_for: float
    ) -> None:
        """Commits every changed file that no guard holds, with a message that describes them."""
        head, state_file = session.head, session.state_file
        session.ref_update.check_unlocked()
        stored = self._blob_writer(session).write(self._tracker.scan(session, exactly=False))
        if items.DELETIONS not in state_file.current.held and stored.postpone_possible_renames():
            self._tracker.note([""])  # the file may have moved on to yet another name
        held = credentials.hold(session, stored.changes)
        differences = [
            (p, each.old, each.new) for p, each in stored.changes.items() if p not in held
        ]
        held |= deletions.hold_outgoing(session, differences, accepted_deletions)
        self._tracker.record_stored(stored, held)
        changes = {path: each for path, each in stored.changes.items() if path not in held}
        text = ""
        if changes:
            in_vault = {p.removeprefix(session.repository.prefix): c for p, c in changes.items()}
            text = message.describe(session.store, in_vault, self._redactor())
            stale_buffers.check_saves(session, [each for each in differences if each[0] in changes])
        head, _ = _commit(session, head, changes, text, (), quiet_for)
        if changes:
            log.info("committed %.7s: %d file(s)", head.commit, len(changes))
        self._entries_without_timestamps += len(changes) + REFRESH_AFTER * stored.unchanged
        if self._entries_without_timestamps >= REFRESH_AFTER:
            self._entries_without_timestamps = 0
            session.ref_update.refresh_index()
        self._tracker.record_commit(session, head, changes)
        if changes:
            session.author.run_post_commit_hook()

    def commit_only(
        self, session: RepoSession, vault_paths: Collection[str], text: str, trailers: Sequence[str]
    ) -> str:
        """Commits exactly these files. Raises `Paused` if any of them has to be left out."""
        head = session.head
        session.ref_update.check_unlocked()
        was_up_to_date = self._tracker.is_up_to_date(session)
        wanted = {session.repository.prefix + path for path in vault_paths}
        found = worktree_status(session.contents, wanted, exactly=False)
        add_deferred(session.contents, found)
        stored = self._blob_writer(session).write(found)
        if left_out := sorted(wanted - stored.changes.keys()):
            why = next(iter((stored.skipped | stored.refused).values()), "See `git status`.")
            raise Paused(f"{left_out[0]} is not committed.", why)
        changes = {path: stored.changes[path] for path in wanted}
        credentials.refuse_unaccepted(session, changes)
        if any(change.is_filtered for change in changes.values()):
            text = "Add to the memory"  # the message would hold an encrypted file's plain text
        head, own = _commit(session, head, changes, text, trailers, QUIET_BEFORE_INCOMING)
        if was_up_to_date:
            self._tracker.record_commit(session, head, wanted)
        session.author.run_post_commit_hook()
        assert own
        return own

    def _blob_writer(self, session: RepoSession) -> BlobWriter:
        return BlobWriter(session.contents, self._max_file_bytes)


def _commit(
    session: RepoSession,
    head: Head,
    changes: Mapping[str, FileChange],
    text: str,
    trailers: Sequence[str],
    quiet_for: float,
) -> tuple[Head, str | None]:
    """Commits the changes, if there are any, and lets the deferred files catch up.

    Returns the branch as it is then, and the commit of the changes, which a merge may follow.
    """
    store, behind = session.store, deferred.read(session.repository, session.store)
    versions = {path: change.new for path, change in changes.items()}
    folders = {folder for path in versions for folder in ancestors(path)}
    touched = [
        each
        for path, each in behind.items()
        if path in versions or path in folders or not versions.keys().isdisjoint(ancestors(path))
    ]
    # A commit by hand takes a deferred file as it is on disk, which undoes what had come in.
    undone = {
        path: incoming
        for path, each in behind.items()
        if session.contains(head.commit, each.target)
        and (incoming := session.version(path, each.target)) != session.version(path)
    }
    tree = session.tree(head.commit)
    if head.commit and (touched or undone):
        base = write_tree(store, tree, {path: each.version for path, each in behind.items()})
        mine, theirs = write_tree(store, base, versions), write_tree(store, tree, undone)
        merged = merge_trees(session.contents, base, mine, theirs)
        commit = own = head.commit
        if merged.tree != tree:
            if touched and session.contains(head.commit, touched[0].origin):
                own = touched[0].origin or own
            if changes:
                own = session.author.commit(session.tree(own, versions), [own], text, trailers)
            commit = session.commit_merge(
                merged, [head.commit, own], "Merge a file that had to wait"
            )
        saved = {p: Deferred(os.fsencode(p), versions[p], own, commit) for p in versions}
        session.take_in(head, commit, quiet_for, saved)
        return Head(head.branch, commit), own
    if changes:
        commit = session.author.commit(
            session.tree(head.commit, versions), [head.commit], text, trailers
        )
        session.ref_update.apply(head, commit, versions)
        head = Head(head.branch, commit)
    if behind and head.commit:
        session.take_in(head, head.commit, quiet_for)
    return head, head.commit
