"""Puts a commit on disk, after checking that nothing uncommitted stands in its way."""

import os
import time
from collections.abc import Collection

from laplasd.history import ignored, unstorable
from laplasd.history.contents import Contents
from laplasd.history.errors import ConcurrentUpdate, HistoryError, Paused, RecentlySaved
from laplasd.history.ref_update import RefUpdate
from laplasd.history.repository import Head, Repository
from laplasd.history.swap import SwapBatch, needs_swap
from laplasd.history.trees import Difference, Version, differences, is_safe_path, tree_of
from laplasd.history.worktree import MAX_NAMED_PATHS, worktree_status
from laplasd.system import locations
from laplasd_indexer.paths import ancestors

Signatures = dict[str, tuple[int, int, int] | None]  # by path; None if the file is not there


def check_out(
    contents: Contents,
    ref_update: RefUpdate,
    head: Head,
    commit: str,
    quiet_for: float,
    untracked: Collection[str],
) -> list[Difference]:
    """Moves the files, the index and the branch to `commit`, and returns what changed on disk.

    The `untracked` files leave the index but stay on disk. Raises `ConcurrentUpdate` if a file
    that has to change holds an uncommitted save, and `RecentlySaved` if it was saved less than
    `quiet_for` seconds ago.
    """
    repository, store = contents.repository, contents.store
    changes = list(differences(store, tree_of(store, head.commit), tree_of(store, commit)))
    if unsafe := [path for path, *_ in changes if not is_safe_path(path)]:
        raise HistoryError(
            f"The incoming path {unsafe[0]!r} would leave the vault.", "Remove it on the remote."
        )
    storable, left_out = unstorable.for_this_disk(contents, changes, commit)
    on_disk = [
        each for each in storable if needs_swap(repository, each) and each[0] not in untracked
    ]
    signatures = file_signatures(repository, on_disk)
    check_quiet(signatures, quiet_for)
    _check_nothing_is_lost(contents, on_disk)
    ref_update.apply(
        head,
        commit,
        {path: new for path, _, new in (*changes, *storable)},
        SwapBatch.prepare(contents, head.commit, commit, on_disk) if on_disk else None,
        lambda: file_signatures(repository, on_disk) == signatures,
        left_out,
    )
    return on_disk


def check_quiet(signatures: Signatures, seconds: float) -> None:
    """Raises `RecentlySaved` if one of these files was saved less than `seconds` ago."""
    for path, signature in signatures.items():
        if signature and abs(time.time() - signature[2] / 1e9) < seconds:
            raise RecentlySaved(path)


def file_signatures(repository: Repository, changes: list[Difference]) -> Signatures:
    """Returns each file's inode, size and modification time, which a save would change."""
    signatures: Signatures = {}
    for path, *_ in changes:
        try:
            status = os.lstat(f"{repository.top}/{path}")
            signatures[path] = status.st_ino, status.st_size, status.st_mtime_ns
        except OSError:
            signatures[path] = None
    return signatures


def _check_nothing_is_lost(contents: Contents, changes: list[Difference]) -> None:
    repository, paths = contents.repository, [path for path, *_ in changes]
    found = worktree_status(contents, paths if len(paths) <= MAX_NAMED_PATHS else ["."])
    leaving = {path.casefold() for path, _, new in changes if not new}
    for path, old, new in changes:
        if found.skipped.get(path, unstorable.REASON) != unstorable.REASON:
            raise Paused(f"{path} has to change, but it is not committed.", found.skipped[path])
        if path in found.changed and not (old and _is_unchanged(contents, path, old)):
            if new or os.path.lexists(f"{repository.top}/{path}"):
                raise ConcurrentUpdate(path)
        elif not old and (obstacle := _obstacle(repository, path, leaving)):
            remedy = f"Move or rename {obstacle}, which is not in history."
            raise Paused(f"{path} is coming in, but {obstacle} is in its way.", remedy)


def _is_unchanged(contents: Contents, path: str, old: Version) -> bool:
    """Checks a filtered file, which `worktree_status` takes for changed as it runs no filter."""
    is_filtered = contents.driver(path) and os.path.isfile(f"{contents.repository.top}/{path}")
    return bool(is_filtered) and contents.hash_file(path) == old.blob


def _obstacle(repository: Repository, path: str, leaving: set[str]) -> str | None:
    """Returns the file that a new file at `path` would destroy, if there is one."""
    top = repository.top
    for folder in ancestors(path):
        if os.path.islink(f"{top}/{folder}") or os.path.isfile(f"{top}/{folder}"):
            return None if folder.casefold() in leaving else folder
    if os.path.isdir(f"{top}/{path}") and not os.path.islink(f"{top}/{path}"):
        inside = (
            locations.with_slashes(os.path.relpath(f"{at}/{name}", top))
            for at, _, names in os.walk(f"{top}/{path}")
            for name in names
        )
        return next((each for each in inside if each.casefold() not in leaving), None)
    is_free = not os.path.lexists(f"{top}/{path}") or path.casefold() in leaving
    return None if is_free or ignored.is_noise(path.removeprefix(repository.prefix)) else path
