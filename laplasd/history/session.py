"""Everything that one turn at the repository works with, and how it puts a commit on disk."""

import os
import time
from collections.abc import Mapping

from laplasd.history import ignored
from laplasd.history.authoring import Author
from laplasd.history.contents import Contents
from laplasd.history.errors import ConcurrentUpdate, HistoryError, Paused
from laplasd.history.merge.files import TreeMerge
from laplasd.history.ref_update import RefUpdate
from laplasd.history.repository import Head, Repository
from laplasd.history.survey import MAX_NAMED_PATHS, survey
from laplasd.history.swap import Batch, needs_swap
from laplasd.history.trees import (
    Difference,
    Version,
    differences,
    is_safe_path,
    tree_of,
    write_tree,
)
from laplasd_indexer.syntax.paths import ancestors

CONFLICT_TRAILER = "Laplas-Conflict"


class RecentlySaved(ConcurrentUpdate):
    """A note that is about to change on disk was saved moments ago."""


class RepoSession:
    def __init__(self, repository: Repository, *, trusts_synced_hooks: bool) -> None:
        self.repository = repository
        self.contents = Contents(repository, repository.open())
        self.store, self.config = self.contents.store, self.contents.config
        self.ref_update = RefUpdate(self.contents)
        self.author = Author(
            repository, self.store, self.config, trusts_synced_hooks=trusts_synced_hooks
        )

    @property
    def head(self) -> Head:
        """Raises `Paused` while someone else is at work in the repository."""
        return self.repository.head(self.store)

    def contains(self, commit: str | None, ancestor: str) -> bool:
        if commit is None or ancestor not in self.store:
            return False
        return commit == ancestor or self.store.descendant_of(commit, ancestor)

    def changes(self, old: str | None, new: str) -> list[Difference]:
        return list(differences(self.store, tree_of(self.store, old), tree_of(self.store, new)))

    def commit_merge(self, merged: TreeMerge, parents: list[str], subject: str) -> str:
        trailers = [
            f"{CONFLICT_TRAILER}: {theirs.blob} {mine.blob} {base.blob if base else '-'}"
            for base, mine, theirs in merged.conflicts
        ]
        return self.author.commit(merged.tree, parents, subject, trailers, is_merge=True)

    def replace(self, versions: Mapping[str, Version | None], subject: str) -> str | None:
        """Commit these versions and put them on disk. None if they are there already."""
        head = self.head
        tree = write_tree(self.store, tree_of(self.store, head.commit), versions)
        if tree == tree_of(self.store, head.commit):
            return None
        commit = self.author.commit(tree, [head.commit] if head.commit else [], subject)
        self.check_out(head, commit)
        return commit

    def check_out(self, head: Head, commit: str, *, quiet_for: float = 0) -> list[Difference]:
        """Moves the files, index and branch. Raises `ConcurrentUpdate` if a save came first."""
        changes = self.changes(head.commit, commit)
        on_disk = [change for change in changes if needs_swap(self.repository, change)]
        if unsafe := [path for path, *_ in changes if not is_safe_path(path)]:
            raise HistoryError(
                f"The incoming path {unsafe[0]!r} would leave the vault.",
                "Remove it on the remote.",
            )
        stamps = self._stamps(on_disk)
        self._check_clear(on_disk, quiet_for)
        batch = Batch.prepare(self.contents, head.commit, commit, on_disk) if on_disk else None
        self.ref_update.apply(
            head,
            commit,
            {path: new for path, _, new in changes},
            batch,
            lambda: self._stamps(on_disk) == stamps,
        )
        return on_disk

    def _stamps(self, changes: list[Difference]) -> list[tuple[int, int, int] | None]:
        stamps: list[tuple[int, int, int] | None] = []
        for path, *_ in changes:
            try:
                status = os.lstat(f"{self.repository.top}/{path}")
                stamps.append((status.st_ino, status.st_size, status.st_mtime_ns))
            except OSError:
                stamps.append(None)
        return stamps

    def _check_clear(self, changes: list[Difference], quiet_for: float) -> None:
        repository, paths = self.repository, [path for path, *_ in changes]
        found = survey(repository, self.config, paths if len(paths) <= MAX_NAMED_PATHS else ["."])
        leaving = {path.casefold() for path, _, new in changes if not new}
        for path, old, new in changes:
            file = f"{repository.top}/{path}"
            if path in found.skipped:
                raise Paused(f"{path} has to change, but it is not committed.", found.skipped[path])
            if path in found.changed and not (old and self._is_unchanged(path, old)):
                if new or os.path.lexists(file):
                    raise ConcurrentUpdate(path)
            elif not old and (obstacle := self._obstacle(path, leaving)):
                remedy = f"Move or rename {obstacle}, which is not in history."
                raise Paused(f"{path} is coming in, but {obstacle} is in its way.", remedy)
            if (
                quiet_for
                and os.path.lexists(file)
                and abs(time.time() - os.lstat(file).st_mtime) < quiet_for
            ):
                raise RecentlySaved(path)

    def _is_unchanged(self, path: str, old: Version) -> bool:
        """A survey runs no filter, so it takes a filtered file for changed."""
        is_filtered = self.contents.driver(path) and os.path.isfile(f"{self.repository.top}/{path}")
        return bool(is_filtered) and self.contents.write_file(path) == old.blob

    def _obstacle(self, path: str, leaving: set[str]) -> str | None:
        top = self.repository.top
        for folder in ancestors(path):
            is_no_folder = os.path.islink(f"{top}/{folder}") or os.path.isfile(f"{top}/{folder}")
            if is_no_folder:
                return None if folder.casefold() in leaving else folder
        if os.path.isdir(f"{top}/{path}") and not os.path.islink(f"{top}/{path}"):
            inside = (
                os.path.relpath(f"{at}/{name}", top)
                for at, _, names in os.walk(f"{top}/{path}")
                for name in names
            )
            return next((each for each in inside if each.casefold() not in leaving), None)
        is_free = not os.path.lexists(f"{top}/{path}") or path.casefold() in leaving
        return (
            None if is_free or ignored.is_noise(path.removeprefix(self.repository.prefix)) else path
        )
