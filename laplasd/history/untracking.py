"""Tells a file that another device stopped tracking from one that it deleted.

In history both are deletions. A file that was only untracked has to stay on every disk. It is
recognised by the incoming ignore rules or, where the rule is private to the other device, by a
trailer that the other device adds before it pushes.
"""

import os
from collections.abc import Collection
from urllib.parse import quote, unquote

from laplasd.history import ignored
from laplasd.history.session import RepoSession
from laplasd.history.trees import content, is_safe_path, version_at, write_tree
from laplasd.system import filesystem
from laplasd_indexer.paths import ancestors

TRAILER = "Laplas-Untracked"


def announce(session: RepoSession, tip: str) -> None:
    """Adds an empty commit that names the unpushed deletions which only a private rule explains."""
    head, repository = session.head, session.repository
    if head.commit is None or head.commit == tip:
        return
    on_disk = [
        path
        for path in _deleted(session, tip, head.commit)
        if os.path.isfile(f"{repository.top}/{path}")
    ]
    if not on_disk:
        return
    private = ignored.by_git(repository.git, on_disk) - announced(session, tip, head.commit)
    if private := private - _ignored_by_tree(session, head.commit, private, shared_only=True):
        commit = session.commit_on(head.commit, {}, "Stop tracking files", *trailers(private))
        session.ref_update.apply(head, commit, {})


def trailers(paths: Collection[str]) -> list[str]:
    return [f"{TRAILER}: {quote(os.fsencode(path))}" for path in sorted(paths)]


def without_untracked(session: RepoSession, tree: str, mine: str, theirs: str) -> str:
    """Removes from a merged tree the files that one side untracked while the other edited them."""
    if not (base := session.store.merge_base(mine, theirs)):
        return tree
    untracked: set[str] = set()
    for side in (mine, theirs):
        deleted = _deleted(session, str(base), side)
        revived = [path for path in deleted if version_at(session.store, tree, path)]
        untracked |= _untracked(session, str(base), side, revived)
    return write_tree(session.store, tree, dict.fromkeys(untracked))


def keep_on_disk(session: RepoSession, head: str | None, commit: str) -> set[str]:
    """Returns the files that leave history between the two commits, but must stay on this disk.

    Those that the incoming rules do not cover are added to this device's own ignore rules.
    """
    untracked = _untracked(session, head, commit, _deleted(session, head, commit))
    if uncovered := untracked - _ignored_by_tree(session, commit, untracked):
        why = "Another device stopped tracking these."
        ignored.add_paths(session.repository.exclude_file, sorted(uncovered), why)
    return untracked


def _deleted(session: RepoSession, old: str | None, new: str) -> list[str]:
    """Returns the files that `new` lacks, except those that only moved, and editors' litter."""
    changes = session.changes(old, new)
    added = {now.blob for _, was, now in changes if now and not was}
    return [
        path
        for path, was, now in changes
        if was and not now and was.blob not in added
        if is_safe_path(path) and not ignored.is_noise(session.vault_path(path))
    ]


def _untracked(session: RepoSession, old: str | None, new: str, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    return _ignored_by_tree(session, new, paths) | announced(session, old, new).intersection(paths)


def announced(session: RepoSession, old: str | None, new: str) -> set[str]:
    span = (new, f"^{old}") if old else (new,)
    listed = session.repository.git(
        "log", f"--format=%(trailers:key={TRAILER},valueonly)", *span, "--"
    )
    return {unquote(path, errors="surrogateescape") for path in os.fsdecode(listed).split()}


def _ignored_by_tree(
    session: RepoSession, commit: str, paths: Collection[str], *, shared_only: bool = False
) -> set[str]:
    """Returns the paths that would be ignored with the commit's `.gitignore` files in place."""
    if not paths:
        return set()
    repository, tree = session.repository, session.tree(commit)
    stage = f"{repository.scratch_dir()}/ignore-rules"
    filesystem.remove_tree(stage)
    for folder in {"", *(f"{folder}/" for path in paths for folder in ancestors(path))}:
        if (rules := version_at(session.store, tree, f"{folder}.gitignore")) or not folder:
            os.makedirs(f"{stage}/{folder}", exist_ok=True)
            with open(f"{stage}/{folder}.gitignore", "wb") as file:
                file.write(content(session.store, rules))
    git = repository.git.at(stage)
    if shared_only:  # an empty repository has none of this device's own rules
        git("init", "--quiet", "--template=")
        git("config", "core.excludesFile", os.devnull)
        return ignored.by_git(git, paths)
    return ignored.by_git(git, paths, {"GIT_DIR": repository.git_dir, "GIT_WORK_TREE": stage})
