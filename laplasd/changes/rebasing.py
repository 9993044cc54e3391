"""Carries edits over to files that have been changed or renamed since they were planned."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import pygit2
from msgspec import structs

from laplasd.changes.change import Caller, Content, Edit
from laplasd.changes.permissions import is_blocked
from laplasd.history.errors import HistoryError
from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.formats import merge_content
from laplasd.history.merge.sequences import MAX_LINES, common_pairs, three_way
from laplasd.history.past.change_index import Change as Pending
from laplasd.history.session import RepoSession
from laplasd.history.trees import FILE, Version, version_at
from laplasd.vault import Vault
from laplasd_indexer import paths
from laplasd_indexer.tree import Tree


class Unmergeable(HistoryError):
    """A file has changed in a way that the edit cannot be merged with."""

    state = "stale_preview"  # which becomes the error's code

    def __init__(self, reason: str) -> None:
        super().__init__(
            reason, "Nothing was written. Undo the later change first, or edit the note by hand."
        )


def committed(vault: Vault) -> RepoSession:
    """Commits every save, and opens the repository, which then has the present text and names."""
    vault.flush_file_events()
    return vault.committer.committed(yield_to_person=True)


def paths_since(
    caller: Caller, commit: str | None, pending: Iterable[Pending] = ()
) -> Callable[[str], str]:
    """Returns what gives the present path of the file that had a path in that commit, or last."""
    past, contents = caller.vault.past, caller.contents
    then, now = past.position(contents, commit), past.position(contents, None)
    moved = {each.note: each for each in pending}
    return lambda path: (
        past.path_of(contents, past.note_at(contents, path, then) or 0, now, moved) or path
    )


def following_renames(
    caller: Caller, edits: list[Edit], commit: str | None = None, pending: Iterable[Pending] = ()
) -> list[Edit]:
    """Aims edits planned at `commit` at their files' paths after the last commit and `pending`."""
    present = paths_since(caller, commit, pending)

    def followed(edit: Edit) -> Edit:
        if edit.before is None or edit.is_new:
            return edit
        path = present(edit.source)
        return structs.replace(edit, **{"old_path" if edit.old_path else "path": path})

    return list(map(followed, edits))


def rebased(session: RepoSession, edits: list[Edit], *, is_undo: bool = False) -> list[Edit]:
    """Returns the same edits, between versions, from the last commit on. Raises `Unmergeable`.

    An undo of several files passes over one that has been deleted or made anew since.
    """
    texts = ((session.repository.prefix + each.path, each.after) for each in edits)
    session.contents.write_together(
        {p: text.encode() for p, text in texts if isinstance(text, str)}
    )
    tree = session.tree(session.head.commit)
    may_pass, moves = is_undo and len(edits) > 1, sum(bool(each.old_path) for each in edits)
    return [
        _rebased(session, tree, e, may_pass and (moves > 1 or not e.old_path), is_undo)
        for e in edits
    ]


def _rebased(session: RepoSession, tree: str, edit: Edit, may_pass: bool, is_undo: bool) -> Edit:
    contents, prefix, root = session.contents, session.repository.prefix, session.repository.top
    source, path = prefix + edit.source, prefix + edit.path
    present = version_at(session.store, tree, source)

    def stored(at: str, content: Content) -> Version | None:
        if not isinstance(content, str):
            return content
        if present and at == source and str(pygit2.hash(content.encode())) == present.blob:
            return present
        return Version(present.mode if present else FILE, contents.write(at, content.encode()))

    before, after = stored(source, edit.before), stored(path, edit.after)
    is_made_anew = not before and present not in (None, after)
    is_deleted = not present and before and after and not edit.is_new
    if may_pass and (is_made_anew or is_deleted):
        return Edit(edit.source, present, present)
    is_taken = is_made_anew or (path != source and session.version(path))
    if is_taken or (after and is_blocked(f"{root}/{path}")):
        raise Unmergeable(f"{edit.path} has been created since, or something is in its way.")
    if is_deleted:
        cause = "is ignored by git" if os.path.exists(f"{root}/{source}") else "has been deleted"
        raise Unmergeable(f"{edit.source} {cause}.")
    if present and present not in (before, after):
        old, now, new = (contents.read(source, each) for each in (before, present, after))
        if (data := merged(edit.path, old, now, new if after else None, is_undo)) is None:
            raise Unmergeable(f"The same lines of {edit.source} have been changed since.")
        is_kept = after or data.strip()
        after = present._replace(blob=contents.write(path, data)) if is_kept else None
    return Edit(edit.path, present, after, edit.old_path if path != source else None)


def merged(
    path: str, before: bytes, present: bytes, after: bytes | None, is_undo: bool
) -> bytes | None:
    """Makes the change from `before` to `after` in a file that reads `present` by now.

    Returns None if both changed the same words. The merge that sync uses may space or order
    neighbouring lines anew, so it decides only where the two sides have to do with each other.
    """
    ending = before[len(before.rstrip(b"\r\n")) :]  # which what is left of a deleted file keeps
    sides = (before, present, ending if after is None else after)
    is_note = paths.has_note_extension(path) and not any(b"\0" in each for each in sides)
    if is_note and (exact := _spliced(before, present, after or b"", is_undo)) is not None:
        return exact
    data = merge_content(path, *sides, resolver := Resolver())
    return None if resolver.disputes else data


class _Splice(NamedTuple):
    start: int
    end: int
    lines: Sequence[bytes]


def _spliced(before: bytes, present: bytes, after: bytes, is_undo: bool) -> bytes | None:
    """Replaces the lines that each side replaced, unless one side's lines depend on the other's."""
    texts, newline = (before, present, after), b"\r\n" if b"\r\n" in present else b"\n"
    is_ended = [not text or text.endswith(b"\n") for text in texts]
    old, now, new = (
        (text if ended else text + newline).splitlines(keepends=True)
        for text, ended in zip(texts, is_ended, strict=True)
    )
    if max(map(len, (old, now, new))) > MAX_LINES:
        return None
    later, ours = _splices(old, now), _splices(old, new)
    added_twice = (Counter(now) - Counter(old)) & (Counter(new) - Counter(old))
    headers = [_front_matter(text) for text in texts]
    if (
        any(map(bytes.strip, added_twice))
        or headers[0] not in headers[1:]
        or any(_depends_on(one, other, old) for one in later for other in ours)
    ):
        return None
    # Of two insertions at one place the older text comes first, unless the newer continues a block.
    first = [each for each in later if not is_undo or any(_continues(each, o) for o in ours)]
    splices = [*first, *ours, *(each for each in later if each not in first)]
    for start, end, lines in sorted(splices, key=lambda each: each[:2])[::-1]:
        old[start:end] = lines
    ends_a_line = three_way(*is_ended) if before and after else is_ended[1]
    return b"".join(old) if ends_a_line else b"".join(old).removesuffix(newline)


def _splices(old: list[bytes], new: list[bytes]) -> list[_Splice]:
    found, start, first = [], 0, 0
    for end, last in (*common_pairs(old, new), (len(old), len(new))):
        if (start, first) != (end, last):
            found.append(_Splice(start, end, new[first:last]))
        start, first = end + 1, last + 1
    return found


def _depends_on(later: _Splice, ours: _Splice, old: list[bytes]) -> bool:
    """Whether a later edit is among our lines, or hangs under one that we take away."""
    if later.start < ours.end and ours.start < later.end:
        return True
    removed = [line for line in old[ours.start : ours.end] if line.strip()]
    if not (later.start == later.end == ours.end and removed) or ours.lines:
        return False
    return _indent(later.lines[0]) > _indent(removed[0])


def _continues(later: _Splice, ours: _Splice) -> bool:
    """Whether of two insertions at one place, the later belongs to the line above them."""
    if later[:2] != ours[:2] or not (later.lines and ours.lines and later.lines[0].strip()):
        return False
    return not ours.lines[0].strip() or _indent(later.lines[0]) > _indent(ours.lines[0])


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0


def _front_matter(data: bytes) -> list[str]:
    tree = Tree(data.decode(errors="replace"), "markdown")
    return tree.lines[: tree.body_start]
