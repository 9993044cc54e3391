"""What differs between the disk and the last commit, as git itself sees it."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field

from laplasd.history import ignored
from laplasd.history.contents import Contents
from laplasd.history.errors import Paused
from laplasd.history.git import records
from laplasd.history.repository import Config, Repository
from laplasd.history.trees import EXECUTABLE, FILE, Version, tree_of, version_at
from laplasd_indexer.syntax.paths import is_invisible

MAX_NAMED_PATHS = 200  # beyond this, looking at the whole vault is as cheap

STAGED = "Staged by hand, so left alone. Commit it, or unstage it with `git restore --staged`."
_NESTED = "A repository of its own, so not backed up with the vault. Commit inside it."
_IGNORED = "Ignored by git, so not backed up. `git check-ignore -v` shows the rule."
_SUBMODULE_MODE = "160000"


@dataclass
class Survey:
    changed: dict[str, Version | None] = field(default_factory=dict)  # -> the committed version
    missing: set[str] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)


def survey(repository: Repository, config: Config, paths: Collection[str] | None) -> Survey:
    """Of the paths given and all below them, or with None, of the whole vault."""
    prefix = repository.prefix
    scope = (
        [prefix or "."] if paths is None else sorted({_up_to_nested(repository, p) for p in paths})
    )
    found = Survey()
    if not scope:
        return found
    # A broken filter must hold up its own files only, so filters run later, a file at a time.
    drivers = config.filter_sections()
    no_filters = {
        f"{driver}.{step}": "" for driver in drivers for step in ("clean", "process", "required")
    }
    options = (
        "--porcelain=v2",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--ignored=matching",
    )
    output = repository.git("status", *options, "--", *scope, config=no_filters)
    unmerged = []
    for record in records(output):
        kind, path = record[0], record.split(" ", {"1": 8, "u": 10}.get(record[0], 1))[-1]
        in_vault = path.removeprefix(prefix).rstrip("/")
        if kind == "u":
            unmerged.append(in_vault)
        elif kind == "#" or ignored.is_layout(in_vault):
            continue
        elif kind == "!":
            if not is_invisible(in_vault) and not ignored.is_noise(in_vault):
                found.skipped[path.rstrip("/")] = _IGNORED
        elif kind == "?" and path.endswith("/"):
            found.skipped[path.rstrip("/")] = _NESTED
        elif kind == "?":
            found.changed[path] = None
        else:
            _add_tracked(found, path, record)
    if unmerged:
        reason = f"git has an unresolved conflict in {', '.join(unmerged[:5])}."
        raise Paused(reason, "Resolve it and `git add` the file.")
    for path in found.skipped:
        found.changed.pop(path, None)
    return found


def plain_edits(contents: Contents, head: str | None, paths: Collection[str]) -> dict[str, Version]:
    """Those that are ordinary files, tracked and not staged, with their committed versions.

    They may be unchanged. Asking the index alone is far cheaper than `git status` in a large vault.
    """
    repository, tree = contents.repository, tree_of(contents.store, head)
    committed = {
        path: version
        for path in paths
        if (version := version_at(contents.store, tree, path))
        and version.mode in (FILE, EXECUTABLE)
        and os.path.isfile(f"{repository.top}/{path}")
        and not ignored.is_layout(path.removeprefix(repository.prefix))
    }
    entries = (
        set(records(repository.git("ls-files", "-z", "-v", "--stage", "--", *committed)))
        if committed
        else ()
    )
    return {
        path: old
        for path, old in committed.items()
        if f"H {old.mode:o} {old.blob} 0\t{path}" in entries
    }


def _add_tracked(found: Survey, path: str, record: str) -> None:
    _, change, _, head_mode, _, disk_mode, head_blob, _ = record.split(" ", 7)
    if change[0] != ".":
        found.skipped[path] = STAGED
    elif _SUBMODULE_MODE in (head_mode, disk_mode):
        found.skipped[path] = _NESTED
    else:
        found.changed[path] = Version(int(head_mode, 8), head_blob) if int(head_mode) else None
        if change[1] == "D":
            found.missing.add(path)


def _up_to_nested(repository: Repository, path: str) -> str:
    """git reports a nested repository only when asked about its root."""
    top = path
    while len(path := path.rpartition("/")[0]) > len(repository.prefix):
        if os.path.lexists(f"{repository.top}/{path}/.git"):
            top = path
    return top
