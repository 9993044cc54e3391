"""Finds or makes the vault's repository, and reads its state."""

import logging
import os
import re
import shutil
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import pygit2
from pygit2.references import References

from laplasd.errors import LaplasdError
from laplasd.history import ignored
from laplasd.history.errors import (
    MAKE_ROOM,
    MEND_HISTORY,
    ConcurrentUpdate,
    GitFailed,
    HistoryError,
    Paused,
    says_disk_is_full,
)
from laplasd.history.git import Git, records
from laplasd.history.trees import EMPTY_TREE
from laplasd.system import filesystem, locations
from laplasd.system.filesystem import Signature

log = logging.getLogger(__name__)

# libgit2 would read a folder of over a hundred notes again for each note that is looked up.
pygit2.settings.cache_object_limit(pygit2.enums.ObjectType.TREE, 8 << 20)
pygit2.settings.cache_max_size(16 << 20)

_UNFINISHED_INIT = ".laplasd-init"
_OPERATIONS = {
    "rebase-merge": ("A rebase", "git rebase --abort"),
    "rebase-apply": ("A rebase", "git rebase --abort"),
    "MERGE_HEAD": ("A merge", "git merge --abort"),
    "CHERRY_PICK_HEAD": ("A cherry-pick", "git cherry-pick --abort"),
    "REVERT_HEAD": ("A revert", "git revert --abort"),
    "sequencer": ("A cherry-pick or revert", "git cherry-pick --quit"),
    "BISECT_LOG": ("A bisect", "git bisect reset"),
}
HAND_COMMIT_WAIT = 300  # seconds
_OBJECT_ID = re.compile(r"[0-9a-f]{40}")

pygit2.option(pygit2.enums.Option.ENABLE_FSYNC_GITDIR, True)


class Head(NamedTuple):
    """The current branch and its commit, which is None before the first one."""

    branch: str  # the whole name, `refs/heads/…`
    commit: str | None


class Config(dict[str, str]):
    """git's settings for the repository, as `git config --list` gives them."""

    def is_true(self, key: str, default: bool = False) -> bool:
        return self[key].lower() not in ("false", "no", "off", "0", "") if key in self else default

    def filter_sections(self) -> set[str]:
        """Returns the names of the sections that define filters, such as `filter.lfs`."""
        return {key.rpartition(".")[0] for key in self if key.startswith("filter.")}

    def remote_urls(self) -> dict[str, str]:
        return {
            key[7:-4]: url
            for key, url in self.items()
            if key.startswith("remote.") and key.endswith(".url")
        }


class IndexState(NamedTuple):
    """The entries by which git's index differs from a commit. Nearly always there are none."""

    commit: str | None
    identity: Signature | None
    staged: frozenset[str]
    flagged: dict[str, str]  # git's letter for each that is skip-worktree or assume-unchanged


@dataclass(eq=False)
class Repository:
    """Where a repository lies, with a way to run git in it. Threads may share one."""

    git: Git
    git_dir: str
    common_dir: str
    prefix: str  # the vault inside the work tree: empty, or ending in `/`
    last_index_state: IndexState | None = None

    @property
    def top(self) -> str:
        """The root of the work tree."""
        return self.git.folder

    @property
    def index_file(self) -> str:
        return f"{self.git_dir}/index"

    @property
    def exclude_file(self) -> str:
        return f"{self.common_dir}/info/exclude"

    @property
    def own_dir(self) -> str:
        """The folder for this vault's plan and scratch files. Vaults may share a repository."""
        return f"{self.git_dir}/laplasd/{locations.vault_key(self.prefix)}"

    def scratch_dir(self) -> str:
        os.makedirs(folder := f"{self.own_dir}/scratch", exist_ok=True)
        return folder

    @contextmanager
    def private_index(self, purpose: str, *, is_empty: bool = False) -> Iterator[dict[str, str]]:
        """Copies the index, and yields the environment that makes git use the copy.

        A hard link is enough, since git replaces an index and never writes into one. The name holds
        our pid, so a git that outlived a crash cannot touch its successor's.
        """
        file = f"{self.scratch_dir()}/index-{purpose}-{os.getpid()}"
        filesystem.remove(file)
        if not is_empty and os.path.exists(self.index_file):
            try:
                os.link(self.index_file, file)
            except OSError:
                shutil.copy2(self.index_file, file)  # this file system has no hard links
        try:
            yield {"GIT_INDEX_FILE": file}
        finally:
            filesystem.remove(file)

    def open(self) -> pygit2.Repository:
        """Returns a libgit2 handle, which only one thread may use."""
        try:
            store = pygit2.Repository(self.git_dir, pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
        except (pygit2.GitError, OSError, ValueError) as error:
            reason = f"The repository in {self.git_dir} cannot be opened ({error})."
            remedy = "It must be intact, and use SHA-1 and plain refs. Restore or convert it."
            raise HistoryError(reason, remedy) from error
        # These point back at it, so it and its caches would stay until a garbage collection.
        del store.branches, store.remotes, store.submodules
        store.references = References(weakref.proxy(store))
        return store

    def config(self) -> Config:
        entries = (
            entry.partition("\n")
            for entry in records(self.git("config", "-z", "--list", as_user=True))
        )
        return Config({key: value if has_value else "true" for key, has_value, value in entries})

    def tracked(self, *options: str) -> list[str]:
        """Lists the vault's files in the index."""
        return records(self.git("ls-files", "-z", *options, "--", self.prefix or "."))

    def index_identity(self) -> Signature | None:
        """Returns a value that changes whenever git writes the index, or None if there is none."""
        return filesystem.signature(self.index_file)

    def index_state(self, commit: str | None) -> IndexState:
        """Compares the index with a commit, unless the answer is known. That reads all of it."""
        state, identity = self.last_index_state, self.index_identity()
        if not state or (state.commit, state.identity) != (commit, identity):
            staged = self.git("diff-index", "--cached", "--name-only", "-z", commit or EMPTY_TREE)
            entries = records(self.git("ls-files", "-z", "-v"))
            flagged = {each[2:]: each[0] for each in entries if each[0] not in "HM"}
            state = IndexState(commit, identity, frozenset(records(staged)), flagged)
            self.last_index_state = state
        return state

    def head(self, store: pygit2.Repository) -> Head:
        """Returns the current branch. Raises `HistoryError` unless a commit may be made on it."""
        for marker, (operation, undo) in _OPERATIONS.items():
            if os.path.exists(f"{self.git_dir}/{marker}"):
                raise Paused(f"{operation} is in progress.", f"Finish it, or run `{undo}`.")
        branch = store.references["HEAD"].target
        if not isinstance(branch, str):
            raise Paused("HEAD is detached.", "Go back to a branch with `git switch -`.")
        commit = commit_of(store, branch)
        if commit is None and self._has_lost_its_branch(store, branch):
            name = branch.removeprefix("refs/heads/")
            raise HistoryError(
                f"HEAD names the branch {name}, which is missing, so history seems to be damaged.",
                "Use `git switch` to return to your branch, or `git reset COMMIT` with the last "
                f"commit in {self.git_dir}/logs/HEAD. A new branch needs its first commit by hand.",
                cause="damaged",
            )
        if commit and commit not in store:
            reason = f"The repository is damaged: its latest commit, {commit[:7]}, is missing."
            raise HistoryError(reason, MEND_HISTORY, cause="damaged")
        return Head(branch, commit)

    def _has_lost_its_branch(self, store: pygit2.Repository, branch: str) -> bool:
        """Tells a branch that has vanished from the unborn one of a new repository."""
        reflog = f"{self.common_dir}/logs/{branch}"
        return (os.path.isfile(reflog) and os.path.getsize(reflog) > 0) or any(
            name.startswith("refs/heads/") for name in store.listall_references()
        )

    def is_being_committed_by_hand(self) -> bool:
        """Whether a person is writing a commit message.

        git holds no lock meanwhile, and a commit of ours would make theirs fail.
        """
        try:
            opened = os.stat(f"{self.git_dir}/COMMIT_EDITMSG").st_mtime
            if not 0 <= time.time() - opened < HAND_COMMIT_WAIT:
                return False
            if opened <= os.stat(f"{self.git_dir}/logs/HEAD").st_mtime:
                return False
        except FileNotFoundError:
            return False
        return bool(self.git("diff-index", "--cached", "--name-only", "HEAD"))


class RepoLocator:
    """Finds or makes one vault's repository. One that has vanished is never made again."""

    def __init__(self, root: str, timeout: float) -> None:
        self.root = root
        self.repository: Repository | None = None
        self._timeout = timeout
        self._mark = (0, 0)

    @property
    def prefix(self) -> str:
        return self.repository.prefix if self.repository else ""

    def find(self) -> Repository | None:
        """Returns the repository, and looks for it again whenever `.git` has been replaced."""
        try:
            own = os.lstat(f"{self.root}/.git")
            mark = (own.st_ino, 0 if os.path.isdir(f"{self.root}/.git") else own.st_mtime_ns)
        except FileNotFoundError:
            mark = (0, 0)
        if self.repository is None or mark != self._mark:
            found = find_repository(self.root, self._timeout)
            if self.repository and (found is None or found.prefix != self.repository.prefix):
                remedy = "Put it back. To begin a new history, stop and start laplasd."
                raise HistoryError("The vault's repository has disappeared.", remedy)
            self.repository, self._mark = found, mark
        return self.repository

    def adopt(self) -> None:
        """Makes a repository if there is none, and gives it our ignore rules."""
        if self.find() is None:
            create_repository(self.root, self._timeout)
        repository = self.find()
        assert repository
        clear_unfinished_creation(self.root)
        ignored.write_rules(repository.exclude_file, repository.prefix)


@contextmanager
def as_history_error() -> Iterator[None]:
    """Turns any exception into a `HistoryError`, so that it cannot end the committing thread.

    Only the errors of the system and of libgit2 are blamed on the disk. All others are our bugs.
    """
    try:
        yield
    except (HistoryError, ConcurrentUpdate):
        raise
    except LaplasdError as error:
        raise HistoryError(str(error), "", cause=error.code) from error
    except Exception as error:
        if _is_repository_fault(error):
            log.debug("git work failed", exc_info=True)
            if says_disk_is_full(str(error)):
                raise HistoryError(
                    f"Writing failed: {error}.", MAKE_ROOM, cause="disk_full"
                ) from error
            problem = f"the object {error} is missing" if isinstance(error, KeyError) else error
            cause = None if isinstance(error, PermissionError) else "damaged"
            reason = f"The repository cannot be used: {problem}."
            raise HistoryError(reason, MEND_HISTORY, cause=cause) from error
        log.exception("git work failed")
        raise HistoryError(
            f"laplasd failed ({error!r}).", "Please report this, with the log."
        ) from error


def _is_repository_fault(error: Exception) -> bool:
    """libgit2 reports a missing object as a `KeyError` that names its id."""
    is_missing_object = isinstance(error, KeyError) and bool(_OBJECT_ID.search(str(error)))
    return is_missing_object or isinstance(error, (OSError, pygit2.GitError))


def commit_of(store: pygit2.Repository, ref: str) -> str | None:
    """Returns the commit that a ref leads to, or None if there is no such ref."""
    reference = store.references.get(ref)
    if reference is not None and isinstance(reference.target, str):
        return commit_of(store, reference.target)
    return None if reference is None else str(reference.target)


def find_repository(root: str, timeout: float) -> Repository | None:
    """Returns the repository that holds the vault. One that ignores it all does not count."""
    git = Git(root, timeout)
    has_own = os.path.lexists(f"{root}/.git")
    damaged = HistoryError(
        "The vault's `.git` is damaged, or points at a repository that is gone.",
        "Restore it from a backup or a clone. To begin a new history, move it out of the vault.",
    )
    try:
        options = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
        top, git_dir, common_dir = os.fsdecode(git("rev-parse", *options)).splitlines()
    except GitFailed as failure:
        if "not a git repository" not in failure.said and "gitfile" not in failure.said:
            raise
        if has_own:
            raise damaged from failure
        return None
    if os.path.samefile(top, root):
        return Repository(Git(root, timeout), git_dir, common_dir, "")
    if has_own:
        raise damaged
    prefix = locations.with_slashes(os.path.relpath(root, top))
    outer = Git(top, timeout)
    if outer("check-ignore", f"./{prefix}", as_user=True, allow=(1,)):
        return None
    return Repository(outer, git_dir, common_dir, f"{prefix}/")


def create_repository(root: str, timeout: float) -> None:
    """Makes a repository aside and moves it into place, so that a crash leaves no half of one."""
    git = Git(root, timeout)
    branch = git("config", "init.defaultBranch", allow=(1,)).decode().strip() or "main"
    clear_unfinished_creation(root)
    pygit2.init_repository(f"{root}/{_UNFINISHED_INIT}", initial_head=branch)
    os.rename(f"{root}/{_UNFINISHED_INIT}/.git", f"{root}/.git")
    clear_unfinished_creation(root)


def clear_unfinished_creation(root: str) -> None:
    filesystem.remove_tree(f"{root}/{_UNFINISHED_INIT}")
