"""Notices that history was rewritten, here or on the remote, and follows the rewrite.

Either way, one side still has commits that the other has removed. A merge would bring those back.
Following the rewrite makes that side's later commits again, on top of the other side.
"""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from laplasd.history import commits
from laplasd.history.blobs import FileChange
from laplasd.history.deferred import Deferred
from laplasd.history.guards import credentials, items, purged
from laplasd.history.merge.files import copy_name, merge_trees
from laplasd.history.session import RepoSession
from laplasd.history.sync import markers
from laplasd.history.sync.remote import Remote
from laplasd.history.trees import Version, differences, tree_of, write_tree

REFLOG_BYTES = 20_000  # about the last hundred moves of a ref

_COMMIT = re.compile(rb"\b[0-9a-f]{40}\b")


class Rewrite(NamedTuple):
    item: str
    removed: str  # the newest of the removed commits
    stale: str  # the side that still has it
    rewritten: str | None  # the side that does not


def find(session: RepoSession, remote: Remote, tip: str | None) -> Rewrite | None:
    """Looks for a commit that one side has, and that the other side once had and has lost."""
    state, head = session.state_file.current, session.head
    known = state.remote_tips.get(remote.key)
    if head.commit is None or head.commit == tip or not (tip or known):
        return None
    shared, git_dir = [*filter(None, [known]), *state.purged], session.repository.common_dir
    sides = [(items.REWRITTEN, head.commit, tip, _named_in(f"{git_dir}/logs/{remote.tracking}"))]
    if tip:
        former = _named_in(f"{git_dir}/logs/{head.branch}")
        former += _named_in(f"{git_dir}/filter-repo/commit-map")  # it empties the reflogs
        sides.insert(0, (items.REWRITTEN_HERE, tip, head.commit, former))
    for item, stale, rewritten, former in sides:
        if not (own := commits.between(session, [stale], rewritten)):
            continue
        lost = set(commits.between(session, {*shared, *former}, rewritten))
        if item == items.REWRITTEN and tip and not known:
            lost.update(_made_again(session, own, commits.between(session, [tip], stale)))
        if removed := next((commit for commit in own if commit in lost), None):
            return Rewrite(item, removed, stale, rewritten)
    return None


def affected(session: RepoSession, rewrite: Rewrite) -> tuple[list[str], list[str]]:
    """Returns the files that the rewrite changed, and those written since on the stale side."""
    removed = purged.removed_paths(session, rewrite.removed, rewrite.rewritten)
    since = session.changes(_start(session, rewrite), rewrite.stale)
    written = [path for path, *_ in since if path not in removed]
    return list(map(session.vault_path, removed)), list(map(session.vault_path, written))


def follow(session: RepoSession, rewrite: Rewrite) -> tuple[str, dict[str, Deferred]]:
    """Makes the stale side's later commits again. It moves no ref.

    Returns the last of them, and the files that were left out because they would bring purged
    text back, each with the version that its remaining edits were made on.
    """
    store, commit = session.store, rewrite.rewritten
    assert commit
    purged.record(session, rewrite.removed, commit)
    start, stale = _start(session, rewrite), rewrite.stale
    if rewrite.item == items.REWRITTEN:
        commit = markers.as_conflicts(session, stale, commit)
    else:
        stale = markers.as_conflicts(session, commit, stale)
    base = tree_of(store, start)
    for step in steps(session, start, stale):
        made, tree = commits.read(store, step), tree_of(store, commit)
        merged = merge_trees(session.contents, base, str(made.tree_id), tree)
        written = list(differences(store, tree, merged.tree))
        found = credentials.gained(
            session, [(path, new) for path, _, new in written], [old for _, old, _ in written]
        )
        tainted = {file[0] for file in found for each in found[file] if each.kind == purged.KIND}
        left = {p: old for p, old, _ in differences(store, base, str(made.tree_id)) if p in tainted}
        applied = write_tree(store, str(made.tree_id), left)
        if tainted:
            merged = merge_trees(session.contents, base, applied, tree)
        base = applied
        if merged.tree != tree:
            # The body lists facts, which may be purged ones.
            subject, *body = made.message.splitlines() or [""]
            trailers = [line for line in body if re.match(r"Laplas-(?!Device)[\w-]+: ", line)]
            trailers += merged.trailers
            commit = session.author.commit(
                merged.tree, [commit], subject, trailers, is_merge=True, original=made
            )
    leftovers = differences(store, base, tree_of(store, stale))
    return commit, {p: Deferred(os.fsencode(p), old, None, commit) for p, old, _ in leftovers}


def keep_beside(session: RepoSession, path: str, version: Version | None) -> None:
    """Saves another device's edit of a purged file as a copy, which the guard will hold."""
    data = session.contents.read(path, version)
    lines = data.splitlines()
    change = FileChange(None, version)
    taken = {each.line for each in credentials.unaccepted(session, {path: change}).get(path, ())}
    here = set(session.contents.read(path, session.version(path)).splitlines())
    if version and any(
        line.strip() and line not in here and number not in taken
        for number, line in enumerate(lines, 1)
    ):
        file = f"{session.repository.top}/{copy_name(path, f'conflict {version.blob[:7]}')}"
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with suppress(FileExistsError), open(file, "xb") as copy:
            copy.write(data)
            os.fsync(copy.fileno())


def _start(session: RepoSession, rewrite: Rewrite) -> str:
    """Returns the commit after which the stale side's own writing begins.

    If that side has merged the rewritten history into the old one, it is where the two meet.
    """
    shared = rewrite.rewritten and session.store.merge_base(rewrite.stale, rewrite.rewritten)
    has_merged = shared and not session.contains(rewrite.removed, str(shared))
    return str(shared) if has_merged else rewrite.removed


def steps(session: RepoSession, start: str | None, end: str) -> list[str]:
    """Returns one line of commits that leads from `start`, or a root, to `end`, oldest first."""
    found = []
    while end and end != start:
        found.append(end)
        parents = map(str, commits.read(session.store, end).parent_ids)
        end = next((each for each in parents if not start or session.contains(each, start)), "")
    return found[::-1]


def _made_again(session: RepoSession, own: list[str], others: list[str]) -> list[str]:
    """Finds rewritten commits by their twins, for a clone that has no record of the remote."""

    def mark(commit: str) -> tuple[object, ...]:
        made = commits.read(session.store, commit)
        return made.author.time, made.author.raw_email, made.raw_message

    twins = {mark(commit): commit for commit in others}
    found = [commit for commit in own if mark(commit) in twins]
    # Two devices may make different commits with one message in the same second.
    is_sure = any(
        set(session.changes_in(commit)) & set(session.changes_in(twins[mark(commit)]))
        for commit in found
    )
    return found if is_sure else []


def _named_in(file: str) -> list[str]:
    """Returns the commits that are named near the end of a log."""
    with suppress(OSError), open(file, "rb") as log:
        log.seek(max(0, os.fstat(log.fileno()).st_size - REFLOG_BYTES))
        starts = (line[:81] for line in log.read().splitlines())
        return [each.decode() for start in starts for each in _COMMIT.findall(start)]
    return []
