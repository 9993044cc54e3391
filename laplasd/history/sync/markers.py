"""Turns the conflict markers that a plain git has committed into an ordinary conflict."""

import re

from laplasd.history import commits
from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.files import Conflict, copy_name, merge_file
from laplasd.history.session import RepoSession
from laplasd.history.trees import EXECUTABLE, FILE, Version, content
from laplasd_indexer.paths import has_note_extension, original_of_copy
from laplasd_indexer.tree import Tree, dialect_of

_MARKER = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?:(<{7}|\|{7}|>{7})(?: .*)?|(={7}))\r?$")
_END = re.compile(rb"(?:<{7}|>{7})(?<![^\n\xbf].{7})(?= |\r?$)", re.MULTILINE)


def as_conflicts(session: RepoSession, head: str | None, tip: str) -> str:
    """Returns `tip`, or a commit on top of it with a note and a copy for each marked file."""
    store, trailers = session.store, list[str]()
    versions: dict[str, Version] = {}
    base = store.merge_base(head, tip) if head else None
    for path, old, new in session.changes(str(base) if base else None, tip):
        is_file = new and new.mode in (FILE, EXECUTABLE)
        if not (new and is_file and path.startswith(session.repository.prefix)):
            continue
        if not _count(session, new):
            continue
        origins = _origins(session, head, tip, path)
        if head and _count(session, old) and not _count(session, session.version(path, head)):
            origins.append(None)  # the phone has not seen them converted yet
        if not origins:
            continue
        mine, theirs = (
            new._replace(blob=str(store.create_blob(side))) for side in _sides(content(store, new))
        )
        versions[path] = mine
        if mine != theirs:
            copy = copy_name(original_of_copy(path) or path, f"conflict {theirs.blob[:7]}")
            versions[copy] = theirs
            sides = Conflict(origins[0], mine, theirs)
            if merge_file(session.contents, path, sides, Resolver()) == mine:
                trailers.append(sides.trailer(mine))  # so each dispute can be settled alone
    if not versions:
        return tip
    return session.commit_on(tip, versions, "Turn conflict markers into a conflict", *trailers)


def _origins(session: RepoSession, head: str | None, tip: str, path: str) -> list[Version | None]:
    """Finds the plain commits that added markers, and returns the version that each began from.

    Markers that were typed beside laplasd, or into a code block, are only quoted.
    """
    span = (tip, f"^{head}") if head else (tip,)
    found = []
    listed = session.repository.git("rev-list", "--full-history", *span, "--", path)
    for name in listed.decode().split():
        commit, new = commits.read(session.store, name), session.version(path, name)
        parents = [str(each) for each in commit.parent_ids]
        before = max((_count(session, session.version(path, each)) for each in parents), default=0)
        if not commits.is_plain(commit) or _count(session, new) <= before:
            continue
        if len(parents) > 1:
            base = session.store.merge_base(*parents[:2])
            found.append(session.version(path, str(base)) if base else None)
            continue
        text = content(session.store, new).decode(errors="replace")
        is_note = has_note_extension(path)
        lines = Tree(text, dialect_of(path, "obsidian")).masked if is_note else text.splitlines()
        if {"<" * 7, ">" * 7} <= {line[:7] for line in lines}:
            found.append(session.version(path, parents[0]) if parents else None)
    return found


def _count(session: RepoSession, version: Version | None) -> int:
    """Counts the markers that open or close a conflict. git can part them in a later merge."""
    return len(_END.findall(content(session.store, version)))


def _sides(data: bytes) -> tuple[bytes, bytes]:
    """Splits a marked file in two. Of nested conflicts, all but the first side go to the second."""
    mine, theirs, parts = [], [], list[bytes]()
    ends = [each[:1] for each in _END.findall(data)]
    is_whole = ends == [b"<", b">"] * (len(ends) // 2)  # then any other `=======` is a heading's
    for line in data.splitlines(keepends=True):
        marker = found[found.lastindex or 0][:1] if (found := _MARKER.match(line)) else b""
        if marker == b"<":
            parts.append(marker)
        elif marker == b">":
            del parts[-1:]
        elif marker and parts and parts[-1] != b"=":
            parts[-1] = marker
        elif b"|" not in parts and (is_whole or not marker):
            mine += [line] if b"=" not in parts else []
            theirs += [line] if b"=" in parts or not parts else []
    return b"".join(mine), b"".join(theirs)
