"""Asks git which files differ between the disk and the last commit."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field

from laplasd.history import deferred, ignored, unstorable
from laplasd.history.contents import Contents
from laplasd.history.errors import Paused
from laplasd.history.git import records
from laplasd.history.repository import Repository
from laplasd.history.trees import EXECUTABLE, FILE, Version, tree_of, version_at
from laplasd.system.file_names import git_can_index
from laplasd_indexer.paths import is_invisible

MAX_NAMED_PATHS = 200  # beyond this, asking about the whole vault is as cheap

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


@dataclass
class WorktreeStatus:
    """The files that differ from the last commit.

    `changed` gives each one's committed version, `missing` names those that are gone from the
    disk, and `skipped` gives the reason why a file must be left out of commits.
    """

    changed: dict[str, Version | None] = field(default_factory=dict)
    missing: set[str] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)


def worktree_status(contents: Contents, paths: Collection[str] | None) -> WorktreeStatus:
    """Runs `git status` on the paths and all below them, or with None, on the whole vault."""
    repository, prefix = contents.repository, contents.repository.prefix
    found = WorktreeStatus()
    scope = [prefix or "."]
    if paths is not None and all(map(git_can_index, paths)):
        scope = sorted({_nested_root(repository, path) for path in paths})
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
    found.skipped |= _overlooked_by_git(contents, scope)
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


def ordinary_files(
    contents: Contents, head: str | None, paths: Collection[str]
) -> dict[str, Version]:
    """Returns the committed versions of those paths that are tracked, unstaged, regular files.

    They may be unchanged. Asking the index alone is far cheaper than `git status` in a large vault.
    """
    repository, tree = contents.repository, tree_of(contents.store, head)
    committed = {
        path: version
        for path in paths
        if (version := version_at(contents.store, tree, path))
        and version.mode in (FILE, EXECUTABLE)
        and os.path.isfile(f"{repository.top}/{path}")
        and not ignored.is_noise(in_vault := path.removeprefix(repository.prefix))
        and not ignored.is_live_database(in_vault)
    }
    entries = set(_index_entries(repository, committed)) if committed else ()
    return {
        path: old
        for path, old in committed.items()
        if f"H {old.mode:o} {old.blob} 0\t{path}" in entries
    }


def _status_records(contents: Contents, scope: list[str]) -> list[str]:
    # A broken filter must hold up its own files only, so filters run later, a file at a time.
    no_filters = {
        f"{driver}.{step}": ""
        for driver in contents.config.filter_sections()
        for step in ("clean", "process", "required")
    }
    options = ("--porcelain=v2", "-z", "--no-renames", "-uall", "--ignored=matching")
    return records(contents.repository.git("status", *options, "--", *scope, config=no_filters))


def _index_entries(repository: Repository, scope: Collection[str]) -> list[str]:
    return records(repository.git("ls-files", "-z", "-v", "--stage", "--", *scope))


def _overlooked_by_git(contents: Contents, scope: list[str]) -> dict[str, str]:
    """Explains the files that `git status` passes over, because of a flag in the index."""
    repository, reasons = contents.repository, {}
    for entry in _index_entries(repository, scope):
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
