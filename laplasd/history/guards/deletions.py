"""Recognises a mass deletion, and keeps it out of commits or, if it came in, off the disk."""

import os
import re
import time
from collections import Counter
from collections.abc import Collection, Sequence

import pygit2

from laplasd.history.guards.items import DELETIONS, INCOMING_DELETIONS
from laplasd.history.session import RepoSession
from laplasd.history.trees import EMPTY_BLOB, FILE, Difference, Version
from laplasd.history.worktree import WorktreeStatus
from laplasd_indexer.paths import is_within

# A mass deletion is MANY files, or more than FEW that are also over SHARE of the vault.
FEW, MANY, SHARE = 20, 200, 0.25
WINDOW = 3600  # seconds within which deletions add up


def lost_paths(changes: Sequence[Difference]) -> list[str]:
    """Returns the files that were deleted or emptied.

    A file whose name or content turns up among the new files was moved, and does not count.
    """
    added = [
        (path, new) for path, old, new in changes if new and not old and new.blob != EMPTY_BLOB
    ]
    blobs = Counter(new.blob for _, new in added)
    names = Counter(_own_name(path) for path, _ in added)
    lost = []
    for path, old, new in changes:
        if not old or old.blob == EMPTY_BLOB or (new and new.blob != EMPTY_BLOB):
            continue
        name = _own_name(path)
        if not new and (blobs[old.blob] > 0 or names[name] > 0):
            blobs[old.blob] -= 1
            names[name] -= 1
        else:
            lost.append(path)
    return lost


def _own_name(path: str) -> str:
    """Returns a file's name without its folder, or the Logseq namespace that it begins with."""
    return re.split(r"/|___|%2F|\.(?=.*\.(?:md|org)$)", path)[-1]


def is_mass_deletion(
    session: RepoSession, lost: Collection[str], already_committed: int = 0
) -> bool:
    """A shared folder is someone's whole vault, so its own share counts too."""
    count = len(lost) + already_committed
    if count <= FEW or count >= MANY:
        return count >= MANY
    files = session.repository.tracked()
    for share in session.state_file.current.shares.values():
        inside = sum(is_within(path, share.folder) for path in lost)
        total = sum(is_within(session.vault_path(path), share.folder) for path in files)
        if inside > max(FEW, SHARE * total):
            return True
    return count > SHARE * (len(files) + already_committed)


def extend_hold(session: RepoSession, found: WorktreeStatus) -> None:
    """Adds later deletions to a held one at once, so that a verdict is given on all of them."""
    held = set(session.state_file.current.held.get(DELETIONS, ()))
    if held and not held.issuperset(map(session.vault_path, found.missing)):
        files = {path: f"{session.repository.top}/{path}" for path in found.changed}
        now = {
            path: Version(FILE, str(pygit2.hashfile(file)))
            for path, file in files.items()
            if os.path.isfile(file)
        }
        lost = lost_paths([(path, old, now.get(path)) for path, old in found.changed.items()])
        with session.state_file.edit() as state:
            state.held[DELETIONS] = sorted(held.union(map(session.vault_path, lost)))


def hold_incoming(
    session: RepoSession,
    changes: list[Difference],
    commit: str,
    item: str,
    is_accepted: bool,
    shown: list[str],
) -> str:
    """Holds the deletions that the verdict on `item` does not cover, if they are many.

    Returns `commit`, or one on top of it that keeps the rejected files.
    """
    lost = set(map(session.vault_path, lost_paths(changes)))
    reviewed = lost.intersection(shown if item == INCOMING_DELETIONS else ())
    with session.state_file.edit() as state:
        waiting, was_held = lost - reviewed, state.held.pop(INCOMING_DELETIONS, ())
        if not waiting.isdisjoint(was_held) or is_mass_deletion(session, waiting):
            state.held[INCOMING_DELETIONS] = sorted(waiting)
    if not reviewed or is_accepted:
        return commit
    kept = {path: old for path, old, _ in changes if session.vault_path(path) in reviewed}
    return session.commit_on(commit, kept, f"Keep {len(kept):,} files that another device deleted")


def hold_outgoing(session: RepoSession, changes: list[Difference], accepted: set[str]) -> set[str]:
    """Returns the deletions to leave out of this commit, and records them for review.

    Once some are held, later ones join them, until they are reviewed or the files come back.
    """
    lost = [path for path in lost_paths(changes) if session.vault_path(path) not in accepted]
    if not lost and not accepted and DELETIONS not in session.state_file.current.held:
        return set()
    with session.state_file.edit() as state:
        now = time.time()
        recent = [each for each in state.deletions if abs(now - each[0]) < WINDOW and not accepted]
        names = sorted(map(session.vault_path, lost))
        was_held = not set(state.held.pop(DELETIONS, ())).isdisjoint(names)
        committed = sum(count for _, count in recent)
        if lost and (was_held or is_mass_deletion(session, names, committed)):
            state.held[DELETIONS], state.deletions = names, recent
            return set(lost)
        state.deletions = [*recent, (now, len(lost))] if lost else recent
        return set()
