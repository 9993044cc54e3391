"""Turns the conflict markers that a plain git has committed into an ordinary conflict."""

import re

from laplasd.history import commits
from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.files import Conflict, TreeMerge, copy_name, merge_file
from laplasd.history.session import RepoSession
from laplasd.history.trees import EXECUTABLE, FILE, Version, content, tree_of, write_tree
from laplasd_indexer.paths import has_note_extension, original_of_copy
from laplasd_indexer.tree import Tree, dialect_of

# Neither side may open another conflict, so that the innermost of nested ones is taken first.
_SIDE = rb"((?:(?![<|=>]{7}(?: |\r?$)).*\n)*)"
_MARKED = re.compile(
    rb"(?m)(?:^|(?<=\A\xef\xbb\xbf))<{7}(?: .*|\r?)\n%b"
    rb"(?:\|{7}(?: .*|\r?)\n%b)?={7}\r?\n%b>{7}(?: .*|\r?)$\n?" % (_SIDE, _SIDE, _SIDE)
)


def as_conflicts(session: RepoSession, head: str | None, tip: str) -> str:
    """Returns `tip`, or a commit on top of it with a note and a copy for each marked file."""
    store, result = session.store, TreeMerge()
    versions: dict[str, Version] = {}
    base = store.merge_base(head, tip) if head else None
    for path, _, new in session.changes(str(base) if base else None, tip):
        if not new or new.mode not in (FILE, EXECUTABLE) or original_of_copy(path):
            continue
        data = content(store, new)
        if b">>>>>>>" not in data or not path.startswith(session.repository.prefix):
            continue
        if not _MARKED.search(data) or not (origin := _origin(session, tip, path, data)):
            continue
        mine, theirs = (
            new._replace(blob=str(store.create_blob(_side(data, group)))) for group in (1, 3)
        )
        versions[path] = mine
        if mine != theirs:
            versions[copy_name(path, f"conflict {theirs.blob[:7]}")] = theirs
            sides = Conflict(origin[0], mine, theirs)
            if merge_file(session.contents, path, sides, Resolver()) == mine:
                result.conflicts.append(sides)  # so that each dispute can be settled alone
    if not versions:
        return tip
    result.tree = write_tree(store, tree_of(store, tip), versions)
    return session.commit_merge(result, [tip], "Turn conflict markers into a conflict")


def _origin(session: RepoSession, tip: str, path: str, data: bytes) -> tuple[Version | None] | None:
    """Returns the version that both sides began from, or None if the markers are only quoted."""
    search = ("-1", "--format=%H", "--no-patch", "-m", "-G^<<<<<<<", "--no-show-signature")
    added = session.repository.git("log", *search, tip, "--", path)[:40].decode()
    commit = commits.read(session.store, added or tip)
    parents = [str(each) for each in commit.parent_ids]
    if not commits.is_plain(commit):
        return None
    if len(parents) > 1:
        base = session.store.merge_base(*parents[:2])
        return (session.version(path, str(base)) if base else None,)
    masked = Tree(data.decode(errors="replace"), dialect_of(path, "obsidian")).masked
    if has_note_extension(path) and not any(line.startswith("<<<<<<<") for line in masked):
        return None
    return (session.version(path, parents[0]) if parents else None,)


def _side(data: bytes, group: int) -> bytes:
    """Keeps one side of each conflict."""
    while (inner := _MARKED.sub(lambda found: found[group], data)) != data:
        data = inner
    return data
