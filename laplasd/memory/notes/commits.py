"""Writes as git commits. Their trailers are the only record of who wrote, approved or undid one."""

import time
from contextlib import suppress
from typing import NamedTuple

import pygit2

from laplasd.editing.note_text import decoded
from laplasd.history.errors import HistoryError
from laplasd.history.session import RepoSession
from laplasd.memory import journal
from laplasd.memory.headings import stamp
from laplasd.memory.notes.changes import TextChange, Write
from laplasd.memory.notes.rebasing import rebased
from laplasd.vault import Vault
from laplasd_indexer import paths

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
    """Commits a write and swaps its files in, merged with any save that came at the last moment.

    Returns None if the files hold it already. Raises `stale_preview` if it cannot be merged.
    """
    values = (op, stamp(time.time()), write.kind, assistant, settles, write.undoes)
    trailers = [f"{key}: {value}" for key, value in zip(_TRAILERS, values, strict=True) if value]
    subject = _subject(vault, write) + (f", by {assistant}" if assistant else "")

    def work(session: RepoSession) -> str | None:
        files: dict[str, bytes | None] = {}
        for change in rebased(vault.root, write, session.read_file).changes:
            content = None if change.after is None else change.after.encode()
            files |= {change.source: None, change.path: content}
        return session.write_files(files, subject, trailers=trailers, author=assistant)

    vault.flush_file_events()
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
        changes.append(TextChange(old, text(new, done.sha), text(old, parent), old_path=new))
    for path in (*added, *deleted, *modified):
        if path not in (moved or ()):
            changes.append(TextChange(path, text(path, done.sha), text(path, parent)))
    return Write("undo", changes, undoes=done.op)


def _parent(session: RepoSession, sha: str) -> str | None:
    return next(map(str, session.store[sha].peel(pygit2.Commit).parent_ids), None)


def _moved_pair(added: list[str], deleted: list[str]) -> tuple[str, str] | None:
    """Finds the one note that a write moved, ignoring any stream file that it added or removed."""
    new, old = ([p for p in each if not paths.holds_statements(p)] for each in (added, deleted))
    return (new[0], old[0]) if new and old else None


def _subject(vault: Vault, write: Write) -> str:
    """Returns a commit's subject. It names no withheld note, since messages travel with packs."""
    redactor, first = vault.committer.censor(), write.changes[0]
    texts = ((first.source, first.before), (first.path, first.after))
    if redactor and all(redactor.redact(p, (text or "").encode()) is not None for p, text in texts):
        return " ".join(write.title.split())
    return "Change a note"
