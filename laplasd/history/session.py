"""An open repository, with the operations that commit new versions and put them on disk."""

import os
from collections.abc import Collection, Mapping, Sequence

from laplasd.history import commits
from laplasd.history.authoring import Author
from laplasd.history.checkout import Checkout
from laplasd.history.contents import Contents
from laplasd.history.deferred import Deferred
from laplasd.history.device_state import INCOMING_DELETIONS, DeviceStateFile
from laplasd.history.errors import HistoryError
from laplasd.history.merge.files import TreeMerge
from laplasd.history.ref_update import RefUpdate
from laplasd.history.repository import Config, Head, Repository
from laplasd.history.trees import Difference, Version, differences, tree_of, version_at, write_tree
from laplasd_indexer.paths import extension, has_note_extension


class RepoSession:
    """An open repository, with its config and author, for one commit or sync on one thread."""

    def __init__(
        self,
        repository: Repository,
        state_file: DeviceStateFile,
        config: Config | None = None,
        *,
        trusts_synced_hooks: bool,
    ) -> None:
        self.state_file = state_file
        self.repository = repository
        self.contents = Contents(repository, repository.open())
        self.store = self.contents.store
        self.config = self.contents.config = config or repository.config()
        self.ref_update = RefUpdate(self.contents)
        self.author = Author(
            repository, self.store, self.config, trusts_synced_hooks=trusts_synced_hooks
        )

    @property
    def head(self) -> Head:
        """The current branch and commit. Raises `HistoryError` if no commit may be made on it."""
        return self.repository.head(self.store)

    @property
    def branch(self) -> str:
        """The current branch's whole name, which is known even while its commit is damaged."""
        target = self.store.references["HEAD"].target
        return target if isinstance(target, str) else self.head.branch

    def vault_path(self, path: str) -> str:
        """Turns a repository path into the vault path that `status` and the device's state use."""
        return os.fsencode(path.removeprefix(self.repository.prefix)).decode(errors="replace")

    def contains(self, commit: str | None, ancestor: str | None) -> bool:
        """Whether `ancestor` is `commit` or part of its history."""
        if commit is None or ancestor is None or ancestor not in self.store:
            return False
        return commit == ancestor or self.store.descendant_of(commit, ancestor)

    def tree(self, commit: str | None, versions: Mapping[str, Version | None] = {}) -> str:
        """Returns a commit's tree, with these versions put in. None has the empty tree."""
        tree = tree_of(self.store, commit)
        return write_tree(self.store, tree, versions) if versions else tree

    def changes(self, old: str | None, new: str) -> list[Difference]:
        """Lists the files that differ between two commits."""
        return list(differences(self.store, self.tree(old), self.tree(new)))

    def changes_in(self, commit: str) -> list[Difference]:
        """Lists the files that differ between a commit and its first parent."""
        parents = commits.read(self.store, commit).parent_ids
        return self.changes(str(parents[0]) if parents else None, commit)

    def version(self, path: str, commit: str | None = None) -> Version | None:
        """Returns a file's version in `commit`, which is the latest one by default."""
        return version_at(self.store, self.tree(commit or self.head.commit), path)

    def replace(
        self,
        versions: Mapping[str, Version | None],
        message: str,
        trailers: Sequence[str] = (),
        author: str | None = None,
        *,
        even_if_empty: bool = False,
    ) -> str | None:
        """Commits these versions and swaps them in. Returns None if they are there already."""
        head = self.head
        tree = self.tree(head.commit, versions)
        for path, *_ in differences(self.store, self.tree(head.commit), tree):
            if path not in versions:  # a file and a folder cannot share a name
                reason = f"That would replace {self.vault_path(path)}."
                raise HistoryError(reason, "Choose another name.", cause="invalid")
        if tree == self.tree(head.commit) and not even_if_empty:
            return None
        commit = self.author.commit(tree, [head.commit], message, trailers, author=author)
        self.check_out(head, commit)
        return commit

    def commit_on(
        self, parent: str | None, versions: Mapping[str, Version | None], *lines: str
    ) -> str:
        """Commits these versions with a subject and trailers. It runs no hook and moves no ref."""
        tree = self.tree(parent, versions)
        return self.author.commit(tree, [parent], lines[0], lines[1:], is_merge=True)

    def commit_merge(self, merged: TreeMerge, parents: Sequence[str | None], subject: str) -> str:
        """Commits a merged tree with a trailer for each conflict. It moves no ref."""
        return self.author.commit(merged.tree, parents, subject, merged.trailers, is_merge=True)

    def check_out(self, head: Head, commit: str) -> None:
        """Moves the files, the index and the branch from `head` to `commit`, all or none."""
        self._record_arrivals(Checkout(self.contents, head, commit).whole(self.ref_update), commit)

    def take_in(
        self,
        head: Head,
        commit: str,
        quiet_for: float = 0,
        saved: Mapping[str, Deferred] = {},
        untracked: Collection[str] = (),
    ) -> None:
        """Does the same for a merge, but defers each file that cannot change now."""
        checkout = Checkout(self.contents, head, commit, saved, untracked)
        shown = set(self.state_file.current.held.get(INCOMING_DELETIONS, ()))
        held = {path for path, *_ in checkout.changes if self.vault_path(path) in shown}
        if self.state_file.current.credentials:  # a file that has gone may be held under a new name
            leaving = (path for path, _, new in checkout.changes if not new)
            held.update(p for p in leaving if not os.path.lexists(f"{self.repository.top}/{p}"))
        self._record_arrivals(checkout.deferring(self.ref_update, held, quiet_for), commit)

    def _record_arrivals(self, changes: list[Difference], commit: str) -> None:
        """An editor may still have the versions that were just replaced."""
        replaced = {
            self.vault_path(path): (old.blob, new.blob)
            for path, old, new in changes
            if old and new and (has_note_extension(path) or extension(path) in ("txt", "canvas"))
        }
        if replaced:
            with self.state_file.edit() as state:
                state.record_arrivals(replaced, commit)
