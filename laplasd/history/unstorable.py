"""Incoming files whose names this disk cannot hold, such as `a:b.md` on Windows.

Such a file stays in history and in git's index, where the skip-worktree flag keeps it from looking
deleted. The first incoming change after its name has become usable writes it to the disk. On
Windows a few names cannot be in the index either, and so look like staged deletions.
"""

import os

from laplasd.history.contents import Contents
from laplasd.history.git import records
from laplasd.history.repository import commit_of
from laplasd.history.swap import swap_root
from laplasd.history.trees import Difference, tree_of, version_at
from laplasd.system.file_names import NameRules, git_can_index

REASON = (
    "This disk cannot store that name, or cannot tell it from another file's. "
    "The file is safe in history. Rename it on the device that made it."
)


def is_left_out(contents: Contents, path: str) -> bool:
    """Whether a skip-worktree entry is missing from the disk, and not by a sparse checkout."""
    if contents.config.is_true("core.sparsecheckout"):
        return False
    folder = contents.repository.top
    for name in path.split("/"):  # a lookup by path would find a twin in another letter case
        if not os.path.isdir(folder) or name not in os.listdir(folder):
            return True
        folder += f"/{name}"
    return False


def for_this_disk(
    contents: Contents, changes: list[Difference], commit: str
) -> tuple[list[Difference], list[str]]:
    """Returns the changes that the disk can take, and the paths of `commit` that it cannot.

    A file that was left out earlier counts as new, so that it gets another chance.
    """
    repository = contents.repository
    flagged = repository.index_state(commit_of(contents.store, "HEAD")).flagged
    absent = {path for path in flagged if flagged[path] in "Ss" and is_left_out(contents, path)}
    tree = tree_of(contents.store, commit)
    wanted = [change for change in changes if change[0] not in absent and git_can_index(change[0])]
    wanted += (
        (path, None, version)
        for path in sorted(absent)
        if (version := version_at(contents.store, tree, path))
    )
    if not (arriving := [path for path, old, _ in wanted if not old]):
        return wanted, []
    gone = absent.union(path for path, _, new in changes if not new)
    os.makedirs(folder := swap_root(repository), exist_ok=True)
    rules = NameRules.probe(folder)
    has_twins = rules.ignores_case or rules.ignores_unicode_form
    tracked = records(repository.git("ls-files", "-z")) if has_twins else []
    refused = rules.unstorable(arriving, (path for path in tracked if path not in gone))
    return [change for change in wanted if change[0] not in refused], sorted(refused)
