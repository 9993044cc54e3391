"""Puts a commit on disk, except for the files in which something uncommitted would be lost."""

import os
import time
from collections.abc import Collection, Iterable, Mapping

from laplasd.history import deferred, unstorable
from laplasd.history.contents import Contents
from laplasd.history.deferred import Deferred
from laplasd.history.errors import ConcurrentUpdate, HistoryError, Paused
from laplasd.history.merge.renames import with_renames
from laplasd.history.ref_update import RefUpdate
from laplasd.history.repository import Head, Repository
from laplasd.history.swap import SwapBatch, needs_swap
from laplasd.history.trees import (
    Difference,
    Version,
    differences,
    is_safe_path,
    tree_of,
    version_at,
    write_tree,
)
from laplasd.history.worktree import MAX_NAMED_PATHS, STAGED, worktree_status
from laplasd.system import filesystem, locations
from laplasd_indexer.paths import ancestors

_Signatures = dict[str, filesystem.Signature | None]  # by path; None if the file is not there


class Checkout:
    """The move of the files, the index and the branch from `head` to `commit`.

    `saved` names files that are on disk in another version than `head` has. The `untracked` files
    leave the index, but stay on disk.
    """

    def __init__(
        self,
        contents: Contents,
        head: Head,
        commit: str,
        saved: Mapping[str, Deferred] = {},
        untracked: Collection[str] = (),
    ) -> None:
        self._contents, self._head, self._commit = contents, head, commit
        repository, store = contents.repository, contents.store
        self._old_tree, tree = tree_of(store, head.commit), tree_of(store, commit)
        changes = list(differences(store, self._old_tree, tree))
        if unsafe := [path for path, *_ in changes if not is_safe_path(path)]:
            reason = f"The incoming path {unsafe[0]!r} would leave the vault."
            raise HistoryError(reason, "Remove it on the remote.")
        self._versions = {path: new for path, _, new in changes}
        self._behind = deferred.read(repository, store) | dict(saved)
        changes = [each for each in changes if each[0] not in self._behind]
        changes += (
            (path, each.version, new)
            for path, each in self._behind.items()
            if (new := version_at(store, tree, path)) != each.version
        )
        storable, self._left_out = unstorable.for_this_disk(contents, changes, commit)
        self._versions |= {path: new for path, _, new in storable if path not in self._behind}
        self.changes = [
            each for each in storable if needs_swap(repository, each) and each[0] not in untracked
        ]

    def whole(self, ref_update: RefUpdate) -> list[Difference]:
        """Changes every file that the commit changes, or none.

        Raises `ConcurrentUpdate` if one holds an uncommitted save, and `Paused` if it never will.
        """
        if behind := self._behind.keys() & self._versions.keys():
            raise ConcurrentUpdate(min(behind))
        own = [each for each in self.changes if each[0] not in self._behind]
        signatures = _signatures(self._contents.repository, own)
        for path, why in self._obstacles(own, ()).items():
            raise Paused(f"{path} cannot be changed now.", why) if why else ConcurrentUpdate(path)
        return self._apply(ref_update, own, signatures)

    def deferring(
        self, ref_update: RefUpdate, held: Collection[str], quiet_for: float
    ) -> list[Difference]:
        """Defers each file that is `held`, uncommitted or saved within `quiet_for` seconds."""
        signatures = _signatures(self._contents.repository, self.changes)
        waiting = {
            path
            for path, signature in signatures.items()
            if path in held or (signature and abs(time.time() - signature[2] / 1e9) < quiet_for)
        }
        obstacles = self._obstacles(self.changes, waiting)
        for path in obstacles:
            if obstacles[path] == STAGED:
                self._versions.pop(path, None)
        waiting.update(obstacles, self._contents.without_program(list(signatures)))
        if waiting:
            behind = {path: each.version for path, each in self._behind.items()}
            base = write_tree(self._contents.store, self._old_tree, behind)
            waiting = with_renames(self._contents, base, self.changes, waiting)
        ready = [each for each in self.changes if each[0] not in waiting]
        return self._apply(ref_update, ready, signatures)

    def _apply(
        self, ref_update: RefUpdate, ready: list[Difference], signatures: _Signatures
    ) -> list[Difference]:
        contents, head, commit = self._contents, self._head, self._commit
        done, waiting = {path for path, *_ in ready}, []
        for path, old, _ in self.changes:
            if path not in done:
                origin = self._behind[path].origin if path in self._behind else head.commit
                waiting.append(Deferred(os.fsencode(path), old, origin, commit))
        if commit == head.commit and not ready:
            if waiting != list(deferred.read(contents.repository, contents.store).values()):
                deferred.write(contents.repository, waiting)
            return []
        ref_update.apply(
            head,
            commit,
            self._versions,
            SwapBatch.prepare(contents, head.commit, commit, ready) if ready else None,
            lambda: _signatures(contents.repository, ready).items() <= signatures.items(),
            self._left_out,
            waiting,
        )
        return ready

    def _obstacles(self, changes: list[Difference], staying: Iterable[str]) -> dict[str, str]:
        """Returns the files that cannot change, each with a remedy unless a commit is enough."""
        repository, paths = self._contents.repository, [path for path, *_ in changes]
        found = worktree_status(self._contents, paths if len(paths) <= MAX_NAMED_PATHS else ["."])
        obstacles = {}
        for path, old, new in changes:
            why = found.skipped.get(path, "")
            if why == unstorable.REASON or not (
                new or why or os.path.lexists(f"{repository.top}/{path}")
            ):
                continue
            # git compares with the index, and runs no filter, so it may be wrong either way.
            is_doubtful = path in self._behind or path in found.changed
            if (why and path not in self._behind) or why == STAGED:
                obstacles[path] = why
            elif is_doubtful and not self._is_on_disk(path, old):
                obstacles[path] = ""
        leaving = {path.casefold() for path, _, new in changes if not new}
        leaving -= {path.casefold() for path in (*obstacles, *staying)}
        for path, old, _ in changes:
            if not old and (other := _in_the_way(repository, path, leaving)):
                obstacles.setdefault(path, f"Move or rename {other}, which is not in history.")
        return obstacles

    def _is_on_disk(self, path: str, version: Version | None) -> bool:
        return self._contents.blob_on_disk(path) == (version and version.blob)


def _signatures(repository: Repository, changes: list[Difference]) -> _Signatures:
    return {path: filesystem.signature(f"{repository.top}/{path}") for path, *_ in changes}


def _in_the_way(repository: Repository, path: str, leaving: set[str]) -> str | None:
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
    return None if not os.path.lexists(f"{top}/{path}") or path.casefold() in leaving else path
