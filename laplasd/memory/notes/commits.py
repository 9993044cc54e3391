"""Writes as git commits. Their trailers are the only record of who wrote, approved or undid one."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

import pygit2

from laplasd.editing.note_text import decoded
from laplasd.history.errors import HistoryError
from laplasd.history.merge.notes import merge_note
from laplasd.history.session import RepoSession
from laplasd.memory import journal
from laplasd.memory.headings import stamp
from laplasd.memory.notes.changes import FileChange, Write
from laplasd.memory.notes.permissions import is_blocked
from laplasd.vault import Vault
from laplasd_indexer.syntax import paths

_KIND, _ASSISTANT = "Laplas-Write", "Laplas-Assistant"
_SETTLES, _UNDOES = "Laplas-Settles", "Laplas-Undoes"
_TIME = "Laplas-Time"  # a commit's own time has whole seconds, too coarse to order the log by
_TRAILERS = (journal.TRAILER, _TIME, _KIND, _ASSISTANT, _SETTLES, _UNDOES)


class LoggedWrite(NamedTuple):
    sha: str
    op: str
    time: str
    kind: str
    assistant: str  # empty if the person wrote it
    settles: str  # the check-in item, if the person approved it
    is_undone: bool


def commit(
    vault: Vault, write: Write, op: str, assistant: str | None, settles: str = ""
) -> str | None:
    """Commits a write and swaps its files in, merged with whatever was saved since it was planned.

    Returns None if the files hold it already. Raises `stale_preview` if it cannot be merged.
    """
    values = (op, stamp(time.time()), write.kind, assistant, settles, write.undoes)
    trailers = [f"{key}: {value}" for key, value in zip(_TRAILERS, values, strict=True) if value]
    subject = _subject(vault, write) + (f", by {assistant}" if assistant else "")
    renamed = renames(vault)

    def work(session: RepoSession) -> str | None:
        files: dict[str, bytes | None] = {}
        for change in write.changes:
            files |= _merged(session, change, renamed)
        return session.write_files(files, subject, trailers=trailers, author=assistant)

    vault.hear_saves()
    return vault.committer.after_commit(work, yield_to_person=True)


def renames(vault: Vault) -> dict[str, str]:
    """Maps the former paths of renamed files to their present ones."""
    with suppress(HistoryError):  # without a history, no rename is known
        if vault.past.position(vault.past.contents(), None):
            return vault.past.change_index.renames()
    return {}


def logged(vault: Vault, *, head: str | None = None, since: float = 0) -> list[LoggedWrite]:
    """Lists the writes of all devices, newest first."""
    fields = ("%H", *(f"%(trailers:key={key},valueonly,separator=)" for key in _TRAILERS))
    options = [f"--format={'%x00'.join(fields)}", f"--grep=^{_KIND}: ", "--topo-order"]
    options += [f"--max-age={int(since)}"] if since > 0 else []
    lines: list[str] = []
    with suppress(HistoryError):
        if repository := vault.committer.locator.find():
            output = repository.git("log", *options, head or "HEAD", "--")
            lines = output.decode(errors="replace").splitlines()
    found, undone = [], set()
    for line in lines:
        sha, op, when, kind, assistant, settles, undoes = line.split("\0")
        found.append(LoggedWrite(sha, op, when, kind, assistant, settles, op in undone))
        if op not in undone:
            undone.add(undoes)
    return [each for each in found if each.op and each.kind]


def changed_paths(vault: Vault, sha: str) -> tuple[list[str], list[str], list[str]]:
    """Lists the vault's files that a commit added, deleted and modified."""
    session = vault.committer.session()
    parent = _parent(session, sha)
    changes = [
        (path.removeprefix(session.repository.prefix), old, new)
        for path, old, new in session.changes(parent, sha)
    ]
    return (
        [path for path, old, _ in changes if not old],
        [path for path, _, new in changes if not new],
        [path for path, old, new in changes if old and new],
    )


def inverse(vault: Vault, done: LoggedWrite) -> Write:
    """Returns the write that takes this one back."""
    session = vault.committer.session()
    parent = _parent(session, done.sha)

    def text(path: str, commit: str | None) -> str | None:
        data = session.read_file(path, commit) if commit else None
        return None if data is None else decoded(path, data)

    added, deleted, modified = changed_paths(vault, done.sha)
    changes = []
    if moved := _moved_pair(added, deleted):
        new, old = moved
        changes.append(FileChange(old, text(new, done.sha), text(old, parent), old_path=new))
    for path in (*added, *deleted, *modified):
        if path not in (moved or ()):
            changes.append(FileChange(path, text(path, done.sha), text(path, parent)))
    return Write("undo", changes, undoes=done.op)


def _parent(session: RepoSession, sha: str) -> str | None:
    return next(map(str, session.store[sha].peel(pygit2.Commit).parent_ids), None)


def _moved_pair(added: list[str], deleted: list[str]) -> tuple[str, str] | None:
    """A write moves at most one note. Beside it, it may start or remove a stream file."""
    new, old = ([p for p in each if not paths.holds_statements(p)] for each in (added, deleted))
    return (new[0], old[0]) if new and old else None


def _merged(
    session: RepoSession, change: FileChange, renamed: dict[str, str]
) -> dict[str, bytes | None]:
    """Returns the new content of the files that one change touches."""
    source, path = change.source, change.path
    if change.before is not None and not change.is_new and session.read_file(source) is None:
        source = renamed.get(source, source)
        path = path if change.old_path else source
    present = session.read_file(source)
    before, after = (None if t is None else t.encode() for t in (change.before, change.after))
    file = f"{session.repository.top}/{session.repository.prefix}{path}"
    is_taken = os.path.lexists(file) and (before is None or path.casefold() != source.casefold())
    if (is_taken and present != after) or is_blocked(file):
        raise _Unmergeable(f"{path} has been created since, or something is in its way.")
    if present is None and not change.is_new and None not in (before, after):
        cause = "is ignored by git" if os.path.exists(file) else "has been deleted since"
        raise _Unmergeable(f"{source} {cause}.")
    if present is not None and present not in (before, after):
        after = _three_way(source, before or b"", present, after)
    return {source: None, path: after}


def _three_way(path: str, before: bytes, present: bytes, after: bytes | None) -> bytes | None:
    """Makes the change from `before` to `after` in a note that reads `present` by now."""
    ending = before[len(before.rstrip(b"\r\n")) :]
    if after and after.startswith(before) and present.startswith(before):
        # Both only added at the end. The merge that sync uses would not keep them in order.
        added = after.removeprefix(before)
        starts_line = added.startswith((b"\r", b"\n"))
        if present.endswith(b"\n") and (starts_line or ending or not before):
            return present + added
    is_org = paths.extension(path) == "org"
    merged = merge_note(before, present, ending if after is None else after, is_org=is_org)
    if merged.needs_copy:
        raise _Unmergeable(f"The same lines of {path} have been changed since.")
    return None if after is None and not merged.text.strip() else merged.text


class _Unmergeable(HistoryError):
    """The note has changed in a way that the write cannot be merged with."""

    state = "stale_preview"  # which becomes the error's code

    def __init__(self, reason: str) -> None:
        super().__init__(reason, "Nothing was written. Make the change anew.")


def _subject(vault: Vault, write: Write) -> str:
    """Names no note that is withheld, since commit messages travel with packs."""
    redactor, first = vault.committer.censor(), write.changes[0]
    texts = ((first.source, first.before), (first.path, first.after))
    if redactor and all(redactor.redact(p, (text or "").encode()) is not None for p, text in texts):
        return " ".join(write.title.split())
    return "Change a note"
