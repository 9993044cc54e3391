"""Moves the index and the branch to a new commit, so that a crash at any point can be finished.

The order is: take `index.lock`, write the plan, swap any files, replace the index, move the
branch, delete the plan, unlock. With the branch first, or over a stale index, the person's next
`git commit` would revert ours.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial

import msgspec

from laplasd.history import commits, deferred
from laplasd.history.contents import Contents
from laplasd.history.deferred import Deferred
from laplasd.history.errors import ConcurrentUpdate, Paused
from laplasd.history.git import as_records
from laplasd.history.repository import Head, commit_of
from laplasd.history.swap import SwapBatch, batch_folders
from laplasd.history.trees import (
    Version,
    differences,
    index_entries,
    tree_of,
    version_at,
)
from laplasd.system import filesystem, state_files
from laplasd.system.file_names import git_can_index


class Plan(msgspec.Struct):
    """An update that is under way, stored in the git directory so that recovery can finish it."""

    branch: str
    old: str | None
    new: str
    batch: str | None = None  # the name of the swap batch, if files change
    version: int = 1
    left_out: list[bytes] = []  # the paths that this disk cannot store
    waiting: list[Deferred] | None = None  # the files that stay behind, if files may change


class RefUpdate:
    """Applies one commit to the index and the branch, and recovers from an interrupted update."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._repository = repository = contents.repository
        self._store = contents.store
        # Follows our own writes, so it falls behind only if someone else writes the index.
        self.known_index = repository.index_identity()
        self._lock_file = f"{repository.index_file}.lock"
        self._plan_file = f"{repository.own_dir}/plan.json"
        self._lock_mark = f"laplasd {os.path.basename(repository.own_dir)}\n".encode()

    def apply(
        self,
        head: Head,
        commit: str,
        versions: Mapping[str, Version | None],
        batch: SwapBatch | None = None,
        is_untouched: Callable[[], bool] = lambda: True,
        left_out: Collection[str] = (),
        waiting: list[Deferred] | None = None,
    ) -> None:
        """Moves the branch from `head` to `commit`, which changes the paths in `versions`.

        `batch` swaps the files on disk, provided that `is_untouched` still holds at that moment.
        The `left_out` paths are marked in the index as absent on purpose. Raises
        `ConcurrentUpdate` if the branch has moved, or if one of the paths was staged meanwhile.
        """
        repository = self._repository
        with self._locked():
            if repository.head(self._store) != head:
                raise ConcurrentUpdate
            index = repository.index_state(head.commit)
            if index.identity != self.known_index and not index.staged.isdisjoint(versions):
                raise ConcurrentUpdate
            batch_name = os.path.basename(batch.folder) if batch else None
            plan = Plan(head.branch, head.commit, commit, batch_name, waiting=waiting)
            plan.left_out = [os.fsencode(path) for path in left_out]
            filesystem.write_durably(self._plan_file, msgspec.json.encode(plan))
            if not is_untouched():
                filesystem.remove(self._plan_file)
                raise ConcurrentUpdate
            if batch:
                batch.swap()
            if waiting is not None:
                deferred.write(repository, waiting)
            self._update_index(versions, left_out)
            self._move_branch(plan)
            filesystem.remove(self._plan_file)
            if not (left_out or index.staged) and versions.keys().isdisjoint(index.flagged):
                identity = repository.index_identity()  # nothing else has changed in it
                repository.last_index_state = index._replace(commit=commit, identity=identity)

    def refresh_index(self) -> None:
        """Records the files' timestamps, or every later `git status` has to read them again."""
        with suppress(Paused), self._locked(), self._new_index() as env:
            self._repository.git(
                "update-index", "-q", "--unmerged", "--refresh", env=env, allow=(1,)
            )

    def check_unlocked(self) -> None:
        """Raises `Paused` if another git holds the index's lock."""
        if os.path.lexists(self._lock_file) and not self._lock_is_ours():
            raise self._locked_by_another()

    def recover(self) -> None:
        """Finishes or drops an update that a crash interrupted.

        This precedes every commit. Only the holder of the vault's lock may call it.
        """
        plan = self._read_plan()
        if self._lock_is_ours() or self._lock_is_half_made():
            if plan:
                self._remove_branch_lock(plan)
            filesystem.remove(self._lock_file)
            filesystem.remove_tree(self._repository.scratch_dir())
        if not os.path.exists(self._repository.index_file):
            self._rebuild_index()
        if plan:
            with self._locked():
                self._finish(plan)
                filesystem.remove(self._plan_file)

    def _finish(self, plan: Plan) -> None:
        """Finishes the plan or, if the branch has moved on, takes its entries out of the index."""
        head = self._repository.head(self._store)
        if plan.new not in self._store:
            return
        folders = [
            each for each in batch_folders(self._repository) if os.path.basename(each) == plan.batch
        ]
        batch = SwapBatch.load(self._contents, folders[0]) if folders else None
        # If no file has changed yet, merging afresh takes in what was saved since.
        is_current = head == (plan.branch, plan.old) and (
            not plan.batch or bool(batch and batch.has_begun)
        )
        if batch and is_current:
            batch.swap(again=True)
        if is_current and plan.waiting is not None:
            deferred.write(self._repository, plan.waiting)
        goal = tree_of(self._store, plan.new if is_current else head.commit)
        planned = differences(
            self._store, tree_of(self._store, plan.old), tree_of(self._store, plan.new)
        )
        before, after = map(self._repository.index_state, (plan.old, plan.new))
        by_hand = before.staged & after.staged
        self._update_index(
            {
                path: version_at(self._store, goal, path)
                for path, *_ in planned
                if path not in by_hand
            },
            [os.fsdecode(path) for path in plan.left_out if is_current],
        )
        if is_current:
            self._move_branch(plan)

    def _read_plan(self) -> Plan | None:
        try:
            return state_files.load(self._plan_file, Plan)
        except msgspec.DecodeError:
            return None

    def _rebuild_index(self) -> None:
        """Makes a missing index again, since without one every file would look deleted."""
        if commit := commit_of(self._store, "HEAD"):
            with self._locked(), self._new_index() as env:
                self._repository.git("read-tree", commit, env=env)

    def _update_index(
        self, versions: Mapping[str, Version | None], left_out: Collection[str]
    ) -> None:
        # Git for Windows would refuse to list the very names that it cannot store.
        config = {"core.protectNTFS": "false"}
        versions = {path: version for path, version in versions.items() if git_can_index(path)}
        update = partial(self._repository.git, "update-index", "-z", config=config)
        with self._new_index() as env:
            update("--index-info", stdin=index_entries(versions), env=env)
            if left_out:
                update("--skip-worktree", "--stdin", stdin=as_records(left_out), env=env)

    @contextmanager
    def _new_index(self) -> Iterator[dict[str, str]]:
        """Yields the environment for a private copy of the index, and then puts it in place."""
        with self._repository.private_index("next") as env:
            yield env
            if os.path.exists(file := env["GIT_INDEX_FILE"]):
                filesystem.flush(file)
                was_known = self._repository.index_identity() == self.known_index
                filesystem.replace(file, self._repository.index_file)
                if was_known:
                    self.known_index = self._repository.index_identity()

    def _move_branch(self, plan: Plan) -> None:
        subject = commits.read(self._store, plan.new).message.partition("\n")[0]
        reference = self._store.references.get(plan.branch)
        if (reference and str(reference.target)) != plan.old:
            raise ConcurrentUpdate
        if reference is None:
            self._store.create_reference_direct(
                plan.branch, plan.new, False, message=f"laplasd: {subject}"
            )
        else:
            reference.set_target(plan.new, f"laplasd: {subject}")  # fails if it has moved since

    def _remove_branch_lock(self, plan: Plan) -> None:
        lock = f"{self._repository.common_dir}/{plan.branch}.lock"
        if (held := filesystem.start_of(lock, 100)) is not None and held.strip() in (
            b"",
            plan.new.encode(),
        ):
            filesystem.remove(lock)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Takes `index.lock` with our mark in it, so that after a crash we know it from git's."""
        mark_file = f"{self._repository.scratch_dir()}/lock"
        filesystem.remove(mark_file)
        with open(mark_file, "wb") as file:
            file.write(self._lock_mark)
        try:
            filesystem.move_unless_taken(mark_file, self._lock_file)
        except FileExistsError:
            filesystem.remove(mark_file)
            raise self._locked_by_another() from None
        try:
            yield
        finally:
            if self._lock_is_ours():
                filesystem.remove(self._lock_file)

    def _lock_is_ours(self) -> bool:
        return filesystem.start_of(self._lock_file, 100) == self._lock_mark

    def _lock_is_half_made(self) -> bool:
        """Without hard links the mark is copied into the lock, and a crash can leave it empty."""
        copying = f"{self._repository.own_dir}/scratch/.copying-lock"
        return os.path.exists(copying) and filesystem.start_of(self._lock_file, 1) == b""

    def _locked_by_another(self) -> Paused:
        remedy = f"Wait for it. If no git is running, delete {self._lock_file}."
        return Paused("Another git command holds the repository's lock.", remedy)
