"""Finds an earlier version of a file, and plans how it, or some of its lines, comes back."""

import os
from functools import partial
from typing import NamedTuple

from laplasd.history.errors import HistoryError
from laplasd.history.merge.files import copy_name
from laplasd.history.past.change_index import Change
from laplasd.history.past.past import Past, committed_version, read_blob
from laplasd.history.past.reinsertion import reinsert
from laplasd.history.session import RepoSession
from laplasd.history.trees import FILE, Version, is_safe_path
from laplasd_indexer.paths import has_note_extension
from laplasd_indexer.tree import Dialect

MAX_LINES = 2000  # that can be put back at once
# Other versions may tell where they go. So many are read, unless they are far larger, in bytes.
MAX_VERSIONS, MAX_GROWTH = 200, 1_000_000
_USE_A_COPY = "Add `--as NAME` to restore it as a new note."


class Restoration(NamedTuple):
    path: str  # the file to write, under its present name
    present: Version | None
    restored: Version
    at: str  # the commit that the text comes from
    line: int | None  # where restored lines begin
    is_other: bool  # whether it is a new file, since another note has taken the name


class _OldVersion(NamedTuple):
    commit: str
    path: str  # the file's name in that commit
    version: Version


class Restorer:
    """Plans for one file, named by its present path or by one that it used to have."""

    def __init__(self, session: RepoSession, past: Past, path: str, dialect: Dialect) -> None:
        self._session, self._contents = session, session.contents
        self._past, self._path, self._dialect = past, path, dialect
        self._head = past.position(session.contents, None)

    def plan(
        self, at: str | None, copy: str | None, lines: tuple[int, int] | None, *, may_copy: bool
    ) -> Restoration:
        """Without `at`, it takes the version before the latest, or a deleted file's last one."""
        self._check_target(copy)
        changes = self._changes(at)
        old = self._old_version(changes, at, is_copy=bool(copy) or may_copy)
        if is_other := bool(not copy and changes and self._note_of(old) != changes[0].note):
            copy, lines = copy_name(old.path, f"version {old.commit[:7]}"), None
            self._check_target(copy)
        target = copy or self._present_path(changes)
        present = self._present(target)
        version, line = old.version, None
        if lines:
            version, line = self._with_lines(old, lines, target, present, changes)
        elif self._driver(old.path) != self._driver(target):
            version = self._write(target, read_blob(self._contents, old.path, version.blob))
        return Restoration(target, present, version, old.commit, line, is_other)

    def _check_target(self, copy: str | None) -> None:
        if not is_safe_path(target := copy or self._path):
            raise HistoryError(
                f"{target} is not a path inside the vault.",
                "Give one such as Notes/Copy.md.",
                cause="invalid",
            )
        if copy and os.path.lexists(f"{self._session.repository.top}/{self._in_repository(copy)}"):
            raise HistoryError(f"{copy} exists already.", "Choose another name.", cause="invalid")

    def _changes(self, at: str | None) -> list[Change]:
        """Returns the changes of the note that has the path now, or else had it at `at`."""
        index, note_at = self._past.change_index, partial(self._past.note_at, self._contents)
        then = index.commit(at) if at and not self._present(self._path) else None
        note = note_at(self._path, then) or note_at(self._path, self._head)
        return index.changes_of(note, self._head.seq) if note and self._head else []

    def _old_version(self, changes: list[Change], at: str | None, *, is_copy: bool) -> _OldVersion:
        if at is None:
            at = next((c.commit.parent for c in changes if c.old and c.new not in c.old), None)
            if at is None:
                raise self._not_found("has no earlier version")
        # `log` lists the commit that deleted a file, and that row stands for the text it removed.
        at = next((c.commit.parent for c in changes if c.commit.sha == at and not c.new), at)
        names = dict.fromkeys([self._path, *(change.path for change in changes)])
        versions = ((name, committed_version(self._contents, at, name)) for name in names)
        found = [_OldVersion(at, name, version) for name, version in versions if version]
        for old in found:
            if not changes or self._note_of(old) == changes[0].note:
                return old
        if not found or found[0].path != self._path:
            raise self._not_found(f"did not exist at {at[:7]}")
        if is_copy:
            return found[0]
        other = self._past.change_index.latest_of(self._note_of(found[0]) or 0)
        fate = f"is now {other.path}. Restore it by that name." if other and other.new else None
        raise HistoryError(
            f"At {at[:7]}, {self._path} was a different note.",
            f"That one {fate or f'was deleted. {_USE_A_COPY}'}",
            cause="not_found",
        )

    def _note_of(self, old: _OldVersion) -> int | None:
        index = self._past.change_index
        then = index.commit(old.commit) or self._head  # the commit may be on another branch
        change = index.last_change(old.path, then.seq, old.version.blob) if then else None
        return change.note if change else None

    def _present_path(self, changes: list[Change]) -> str:
        """Returns the note's name today. A deleted note comes back under its last name."""
        if self._present(self._path) or not changes:
            return self._path
        name = self._past.path_of(self._contents, changes[0].note, self._head, {})
        return name or (self._path if self._present(changes[0].path) else changes[0].path)

    def _with_lines(
        self,
        old: _OldVersion,
        lines: tuple[int, int],
        target: str,
        present: Version | None,
        changes: list[Change],
    ) -> tuple[Version, int | None]:
        (first, last), data = lines, read_blob(self._contents, old.path, old.version.blob)
        count = len(data.splitlines())
        if not has_note_extension(old.path):
            raise HistoryError(f"{old.path} is not a note.", "Restore all of it.", cause="invalid")
        if not 1 <= first <= min(last, count) or min(last, count) - first >= MAX_LINES:
            raise HistoryError(
                f"Lines {first} to {last} cannot be restored from a version with {count:,}.",
                f"Give the first and the last line, counted from 1, at most {MAX_LINES:,} apart.",
                cause="invalid",
            )
        today = read_blob(self._contents, target, present.blob if present else None)
        limit = 2 * len(data) + MAX_GROWTH
        others = (
            read_blob(self._contents, each.path, each.new)
            for each in changes[:MAX_VERSIONS]
            if each.new and self._contents.store.odb.read_header(each.new)[1] <= limit
        )
        text, line = reinsert(data, first, last, today, self._dialect, others)
        written = self._write(target, text)
        return (written._replace(mode=present.mode) if present else written), line

    def _write(self, path: str, data: bytes) -> Version:
        return Version(FILE, self._contents.write(self._in_repository(path), data))

    def _present(self, path: str) -> Version | None:
        return committed_version(self._contents, self._head.sha if self._head else None, path)

    def _driver(self, path: str) -> str | None:
        return self._contents.driver(self._in_repository(path))

    def _in_repository(self, path: str) -> str:
        return self._session.repository.prefix + path

    def _not_found(self, what: str) -> HistoryError:
        remedy = "`laplasd log` with its name lists its versions."
        return HistoryError(f"{self._path} {what}.", remedy, cause="not_found")
