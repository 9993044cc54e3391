"""List conflict copies, and settle one."""

import os
from collections.abc import Iterable
from contextlib import suppress

from rapidfuzz import fuzz, process

from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.git import records
from laplasd.history.merge.files import CONFLICT_TRAILER, Conflict, copy_name, merge_file
from laplasd.history.merge.units import Keep
from laplasd.history.repository import Repository
from laplasd.history.session import RepoSession
from laplasd.history.states import ConflictCopy
from laplasd.history.trees import FILE, Version, tree_of, version_at
from laplasd_indexer.syntax.paths import original_of_copy

LINES_SHOWN = 3
COPIES_COMPARED = 20
_COMPARED_BYTES = 1_000_000


def committed_copies(repository: Repository) -> list[str]:
    """As vault paths. Hidden files have copies too, and the index knows nothing of those."""
    listed = records(
        repository.git.at(f"{repository.top}/{repository.prefix}")(
            "ls-files", "-z", "*onflict*", as_user=True
        )
    )
    return [path for path in listed if original_of_copy(path)]


def described(root: str, copies: Iterable[str]) -> list[ConflictCopy]:
    found: list[ConflictCopy] = []
    for copy in sorted(set(copies)):
        if (path := original_of_copy(copy)) and os.path.lexists(f"{root}/{copy}"):
            sides = (
                _lines(f"{root}/{each}") if len(found) < COPIES_COMPARED else []
                for each in (path, copy)
            )
            found.append(ConflictCopy(path, copy, *_disputed(*sides)))
    return found


def _disputed(mine: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    """The lines that the copy alone has, and for each, the note's that is most like it."""
    in_mine, in_theirs = set(mine), set(theirs)
    only_mine = [line for line in mine if line not in in_theirs]
    only_theirs = [line for line in theirs if line not in in_mine][:LINES_SHOWN]
    nearest = (process.extractOne(line, only_mine, scorer=fuzz.ratio) for line in only_theirs)
    return list(dict.fromkeys(match[0] for match in nearest if match)), only_theirs


def _lines(file: str) -> list[str]:
    with suppress(OSError, UnicodeDecodeError), open(file, encoding="utf-8-sig") as text:
        return [line.strip()[:200] for line in text.readlines(_COMPARED_BYTES) if line.strip()]
    return []


def resolve(session: RepoSession, path: str, keep: Keep) -> str | None:
    """`path` is the note or its copy. Only the lines in dispute change; other edits stay."""
    prefix, tree = session.repository.prefix, tree_of(session.store, session.head.commit)
    copies = committed_copies(session.repository)
    chosen = [
        copy
        for copy in copies
        if path in (copy, original := original_of_copy(copy)) or original == f"{path}.md"
    ]
    if not chosen:
        others = ", ".join(sorted({original_of_copy(copy) or "" for copy in copies})[:5])
        raise HistoryError(
            f"{path} has no conflict.",
            f"These have: {others}." if others else "Nothing has.",
            cause="not_found",
        )
    note = prefix + (original_of_copy(chosen[0]) or "")
    changes = {note: version_at(session.store, tree, note)}
    for copy in (prefix + each for each in chosen):
        theirs, present = version_at(session.store, tree, copy), changes[note]
        changes[copy] = None
        if keep == "mine" or theirs is None:
            continue
        settled = _settled(session.contents, note, present, theirs, keep) if present else theirs
        if settled:
            changes[note] = settled
        else:  # both are wanted, and they cannot share a file
            changes[copy_name(note, f"version {theirs.blob[:7]}")] = theirs
    return session.replace(changes, f"Settle a conflict, keeping {keep}")


def outcome(contents: Contents, note: str, copy: str, keep: Keep) -> bytes | None:
    """What `resolve` would make of the files on disk. None if the copy would stay a file apart."""
    note, copy = (contents.repository.prefix + path for path in (note, copy))
    present, theirs = (Version(FILE, contents.write_file(path)) for path in (note, copy))
    settled = _settled(contents, note, present, theirs, keep)
    return contents.read(note, settled) if settled else None


def _settled(
    contents: Contents, path: str, present: Version, theirs: Version, keep: Keep
) -> Version | None:
    """Do the merge again with the other winner, and carry the difference over to today's note."""
    if original := _recorded_conflict(contents, theirs):
        as_merged, _ = merge_file(contents, path, original)
        wanted, _ = merge_file(contents, path, original, keep)
        if wanted == as_merged:
            return None if keep == "both" else present
        return merge_file(contents, path, Conflict(as_merged, present, wanted), keep)[0]
    if keep == "theirs":
        return theirs
    joined, needs_copy = merge_file(contents, path, Conflict(None, present, theirs), keep)
    return None if needs_copy else joined


def _recorded_conflict(contents: Contents, theirs: Version) -> Conflict | None:
    """None for another tool's copy, or one that was edited since."""
    mark = f"{CONFLICT_TRAILER}: {theirs.blob} "
    message = contents.repository.git(
        "log", "-1", "--format=%B", "--no-show-signature", "-F", f"--grep={mark}", "HEAD", "--"
    )
    blobs = message.decode(errors="replace").partition(mark)[2].split()[:2]
    if len(blobs) < 2 or not all(blob == "-" or blob in contents.store for blob in blobs):
        return None
    return Conflict(
        None if blobs[1] == "-" else Version(theirs.mode, blobs[1]),
        Version(theirs.mode, blobs[0]),
        theirs,
    )
