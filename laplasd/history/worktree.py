"""Finds out which files differ between the disk and the last commit."""

import os
import stat
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pygit2

from laplasd.history import deferred, ignored, unstorable
from laplasd.history.contents import Contents
from laplasd.history.errors import Paused
from laplasd.history.git import records
from laplasd.history.repository import IndexState, Repository, commit_of
from laplasd.history.trees import EXECUTABLE, FILE, Version, entry_at, tree_of, version_at
from laplasd.system.file_names import git_can_index
from laplasd_indexer import is_offloaded
from laplasd_indexer.paths import ancestors, is_invisible

MAX_NAMED_PATHS = 200  # beyond this, asking about the whole vault is as cheap
IN_PROCESS_BYTES = 1_000_000  # pygit2 holds the GIL, so larger files go to git

STAGED = "Staged by hand, so left alone. Commit it, or unstage it with `git restore --staged`."
LITTER = "An app's trash, backup or temporary file, which is never committed."
_NESTED = (
    "A repository of its own, so not backed up with the vault. Commit inside it, or have it "
    "backed up and synced by `laplasd sync setup URL --folder FOLDER`."
)
_IGNORED = "Ignored by git, so not backed up. `git check-ignore -v` shows the rule."
_LIVE_DATABASE = "A live database, which cannot be copied safely, so not backed up."
_ASSUMED_UNCHANGED = (
    "Changed, but git was told to overlook it, so not backed up. "
    "Run `git update-index --no-{flag}` on it."
)
_SUBMODULE_MODE = "160000"
_FOLDING_NAMES = ("core.ignorecase", "core.precomposeunicode")


@dataclass
class WorktreeStatus:
    """The files that differ from the last commit.

    `changed` gives each one's committed version, `missing` names those that are gone from the
    disk, and `skipped` gives the reason why a file must be left out of commits.
    """

    changed: dict[str, Version | None] = field(default_factory=dict)
    missing: set[str] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)


def worktree_status(
    contents: Contents, paths: Collection[str] | None, *, exactly: bool = True
) -> WorktreeStatus:
    """Looks at the paths and all below them, or with None, at the whole vault.

    Unless `exactly` is set, the result may list files that turn out to be unchanged.
    """
    repository, prefix = contents.repository, contents.repository.prefix
    index = repository.index_state(commit_of(contents.store, "HEAD"))
    found = WorktreeStatus()
    scope = [prefix or "."]
    if paths is not None and all(map(git_can_index, paths)):
        for_git = _add_ordinary(contents, index, found, paths, exactly)
        scope = sorted({_nested_root(repository, path) for path in for_git})
    if not scope:
        return found
    unmerged = []
    for record in _status_records(contents, scope):
        kind, path = record[0], record.split(" ", {"1": 8, "u": 10}.get(record[0], 1))[-1]
        in_vault = path.removeprefix(prefix).rstrip("/")
        if kind == "u":
            unmerged.append(in_vault)
        elif kind == "#" or ignored.is_layout(in_vault):
            continue
        elif not git_can_index(path):
            found.skipped[path] = unstorable.REASON
        elif ignored.is_live_database(in_vault):
            found.skipped[path] = _LIVE_DATABASE
        elif kind == "!":
            if not is_invisible(in_vault) and not ignored.is_noise(in_vault):
                found.skipped.setdefault(path.rstrip("/"), _IGNORED)
        elif kind == "?" and path.endswith("/"):
            found.skipped[path.rstrip("/")] = _NESTED
        elif kind == "?":
            found.changed[path] = None
        else:
            _add_tracked(found, path, record)
    if unmerged:
        reason = f"git has an unresolved conflict in {', '.join(unmerged[:5])}."
        raise Paused(reason, "Resolve it and `git add` the file.")
    found.skipped |= _overlooked_by_git(contents, scope) if index.flagged else {}
    # Another device may have put such a name into history, and what has it here stays private.
    litter = [
        path
        for path in found.changed.keys() - found.missing
        if ignored.is_noise(path.removeprefix(prefix))
    ]
    found.skipped |= dict.fromkeys(ignored.by_git(repository.git, litter), LITTER)
    for path in found.skipped:
        found.changed.pop(path, None)
    return found


def add_deferred(contents: Contents, found: WorktreeStatus) -> None:
    """Lists each deferred file as changed, with the version that it descends from."""
    repository = contents.repository
    behind = deferred.read(repository, contents.store)
    own = [path for path, each in behind.items() if not each.version]
    private = ignored.by_git(repository.git, own)
    for path in behind.keys() - found.skipped.keys():
        found.changed[path] = behind[path].version
        if not os.path.isfile(file := f"{repository.top}/{path}") and not os.path.islink(file):
            found.missing.add(path)
        elif path in private:
            found.skipped[path] = _IGNORED
            del found.changed[path]


def _add_ordinary(
    contents: Contents,
    index: IndexState,
    found: WorktreeStatus,
    paths: Collection[str],
    exactly: bool,
) -> set[str]:
    """Adds the plain files that were edited, made or deleted, and returns the other paths.

    Those need `git status`, whose cost grows with the vault however few they are.
    """
    repository, store, config = contents.repository, contents.store, contents.config
    tree, others, new = tree_of(store, index.commit), set[str](), []
    # Or else only git knows whether it has the name already, and which ignore rules it has.
    may_add = not (index.flagged or any(map(config.is_true, _FOLDING_NAMES)))
    for path in paths:
        file, old = f"{repository.top}/{path}", entry_at(store, tree, path)
        try:
            status = os.lstat(file)
        except FileNotFoundError:
            status = None
        except OSError:
            others.add(path)
            continue
        modes = (old and old.mode, status and status.st_mode)
        if not (
            all(map(stat.S_ISREG, filter(None, modes)))
            and _is_ordinary(contents, index, tree, path)
        ):
            others.add(path)
        elif status and not old:
            new.append(path)
        elif old and not (status and exactly):
            found.changed[path] = old
            found.missing.update(() if status else [path])
        elif old and status and not _holds(file, status, old):
            others.add(path)
    others.update(ignored.by_git(repository.git, new, allow=(1,)) if may_add else new)
    found.changed |= {path: None for path in new if path not in others}
    return others


def _is_ordinary(contents: Contents, index: IndexState, tree: str, path: str) -> bool:
    """Whether no rule of ours or git's is about this path, and plain folders lead to it."""
    top, in_vault = contents.repository.top, path.removeprefix(contents.repository.prefix)
    return not (
        path in index.staged
        or path in index.flagged
        or ignored.is_noise(in_vault)
        or ignored.is_live_database(in_vault)
        or _nested_root(contents.repository, path) != path
        or any(
            os.path.islink(f"{top}/{folder}") or version_at(contents.store, tree, folder)
            for folder in ancestors(path)
        )
    )


def _holds(file: str, status: os.stat_result, version: Version) -> bool:
    """Whether a file is small, and has the very bytes and mode of this version."""
    mode = EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE
    with suppress(OSError):
        if status.st_size <= IN_PROCESS_BYTES and not is_offloaded(status):
            return version == (mode, str(pygit2.hash(Path(file).read_bytes())))
    return False


def _status_records(contents: Contents, scope: list[str]) -> list[str]:
    # A broken filter must hold up its own files only, so filters run later, a file at a time.
    no_filters = {
        f"{driver}.{step}": ""
        for driver in contents.config.filter_sections()
        for step in ("clean", "process", "required")
    }
    options = ("--porcelain=v2", "-z", "--no-renames", "-uall", "--ignored=matching")
    return records(contents.repository.git("status", *options, "--", *scope, config=no_filters))


def _overlooked_by_git(contents: Contents, scope: list[str]) -> dict[str, str]:
    """Explains the files that `git status` passes over, because of a flag in the index."""
    repository, reasons = contents.repository, {}
    for entry in records(repository.git("ls-files", "-z", "-v", "--stage", "--", *scope)):
        if entry[0] in "HM":
            continue
        details, _, path = entry.partition("\t")
        flag = "skip-worktree" if entry[0] in "Ss" else "assume-unchanged"
        if ignored.is_layout(path.removeprefix(repository.prefix)):
            continue
        if flag == "skip-worktree" and unstorable.is_left_out(contents, path):
            reasons[path] = unstorable.REASON
        elif os.path.isfile(f"{repository.top}/{path}") and details.split()[2] != (
            contents.blob_on_disk(path)
        ):
            reasons[path] = _ASSUMED_UNCHANGED.format(flag=flag)
    return reasons


def _add_tracked(found: WorktreeStatus, path: str, record: str) -> None:
    _, change, _, head_mode, _, disk_mode, head_blob, _ = record.split(" ", 7)
    if change[0] != ".":
        found.skipped[path] = STAGED
    elif _SUBMODULE_MODE in (head_mode, disk_mode):
        found.skipped[path] = _NESTED
    else:
        found.changed[path] = Version(int(head_mode, 8), head_blob) if int(head_mode) else None
        if change[1] == "D":
            found.missing.add(path)


def _nested_root(repository: Repository, path: str) -> str:
    """Returns the root of the nested repository that holds the path, or else the path itself.

    git reports a nested repository only when it is asked about its root.
    """
    top = path
    while len(path := path.rpartition("/")[0]) > len(repository.prefix):
        if os.path.lexists(f"{repository.top}/{path}/.git"):
            top = path
    return top
