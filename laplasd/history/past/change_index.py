"""Records which files each commit changed, and which of those changes are of one note.

It is a cache in SQLite that spares each question a walk through all of history. Every change
carries the number of its note. A note keeps its number when it is renamed, and when it is
deleted and brought back. A new note that takes an old name gets a new number.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

import pygit2
from msgspec import json

from laplasd.history.past.clocks import Claim, true_times
from laplasd.history.past.git_log import FileChange, LoggedCommit, read_log
from laplasd.history.past.renames import Similarity
from laplasd.history.repository import Repository, commit_of
from laplasd.system import filesystem
from laplasd_indexer.paths import has_note_extension

# A file with older tables fails on these indexes, and is then rebuilt like a damaged one.
_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -256;  -- in kB; the system caches the file anyway
CREATE TABLE IF NOT EXISTS commits (
    seq INTEGER PRIMARY KEY, sha TEXT UNIQUE, parents TEXT, time INTEGER,
    author TEXT, device TEXT, subject TEXT, claimed INTEGER, seen INTEGER
);
CREATE TABLE IF NOT EXISTS changes (
    seq INTEGER, note INTEGER, path TEXT, from_path TEXT, old TEXT, new TEXT
);
CREATE INDEX IF NOT EXISTS by_note ON changes (note, seq);
CREATE INDEX IF NOT EXISTS by_path ON changes (path, seq);
CREATE INDEX IF NOT EXISTS by_commit ON changes (seq);
CREATE INDEX IF NOT EXISTS by_time ON commits (time, seq, claimed);
"""
_COMMIT = "seq, sha, parents, time, author, device, subject"
_CHANGE = "note, path, from_path, old, new"
_CHANGES = f"SELECT {_COMMIT}, {_CHANGE} FROM changes JOIN commits USING (seq)"
_IS_ADDED = "old = '' AND from_path IS NULL"
_LATEST = "ORDER BY seq DESC LIMIT 1"
_MAX_COMPARED_BYTES = 8_000_000
_PAGE = 100  # commits


class Commit(NamedTuple):
    seq: int  # its position in history, in which parents come before their children
    sha: str
    parents: str  # with spaces between them
    time: int  # corrected, if its device's clock was wrong
    author: str
    device: str
    subject: str

    @property
    def parent(self) -> str:
        """The first one, or empty."""
        return self.parents.partition(" ")[0]

    @property
    def iso_time(self) -> str:
        return datetime.fromtimestamp(self.time, UTC).isoformat()


class Change(NamedTuple):
    """What a commit did to a file. A merge has one only if the file differs from each parent."""

    commit: Commit
    note: int  # equal for all changes of one note, or of one attachment
    path: str  # relative to the vault
    from_path: str | None  # set for a rename
    old: list[str]  # a blob id for each parent that has the file
    new: str | None  # None for a deletion

    @property
    def kind(self) -> str:
        if self.from_path:
            return "renamed"
        return "deleted" if not self.new else "edited" if self.old else "added"


class ChangeIndex:
    """Covers the commits that HEAD contains. `until` is the `seq` of the last one to consider."""

    def __init__(self, file: str, on_rewrite: Callable[[], None]) -> None:
        self._file, self._on_rewrite = file, on_rewrite
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        # By two versions of a note, the words of the lines that it lost, once they were searched.
        self.lost_words: dict[tuple[str, str], tuple[str, ...]] = {}
        self._lifetimes: tuple[int, dict[str, tuple[int, int, int]]] = 0, {}  # up to a `seq`

    def catch_up(self, repository: Repository) -> None:
        """Adds the commits that are new, or starts again if history or the cache was changed."""
        with self._lock:
            try:
                self._catch_up(repository)
            except sqlite3.Error:
                self._discard()
                self._catch_up(repository)

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db, self._lifetimes, self.lost_words = None, (0, {}), {}

    def commit(self, sha: str) -> Commit | None:
        return self._commit("WHERE sha = ?", sha)

    def commits(self) -> list[Commit]:
        """Returns every commit, newest first."""
        return [Commit(*r) for r in self._rows(f"SELECT {_COMMIT} FROM commits ORDER BY seq DESC")]

    def last_commit_before(self, moment: float) -> Commit | None:
        return self._commit("WHERE time < ? ORDER BY time DESC, seq DESC LIMIT 1", moment)

    def changes(self, until: int, most: int = -1, *, added: bool = True) -> Iterator[Change]:
        """Yields the changes, newest first, and of each commit at `most` so many."""
        commits = f"SELECT {_COMMIT} FROM commits WHERE seq <= ? AND seq > ? ORDER BY seq DESC"
        for top in range(until, 0, -_PAGE):
            for row in self._rows(commits, top, top - _PAGE):
                yield from self._made_by(
                    row, "AND (? OR old != '') ORDER BY path LIMIT ?", added, most
                )

    def changes_since(
        self, start: float, until: int, choose: Callable[[Commit, list[str]], list[str]]
    ) -> Iterator[Change]:
        """Yields the changes made at the time `start` or later, oldest first.

        Of the files that a commit added, it yields those that `choose` returns. Other threads wait
        until the last change has been taken.
        """
        commits = f"SELECT {_COMMIT} FROM commits WHERE time >= ? AND seq <= ? ORDER BY seq"
        chosen = f"AND (NOT ({_IS_ADDED}) OR path IN (SELECT value FROM json_each(?)))"
        with self._lock:
            for row in self._rows(commits, start, until):
                paths = choose(commit := Commit(*row), self.files_added_by(commit))
                yield from self._made_by(row, chosen, json.encode(paths).decode())

    def last_change(self, path: str, until: int, blob: str | None = None) -> Change | None:
        """Returns the latest change at a path, or the latest that wrote `blob` there if one did.

        The blob tells two notes apart where two devices used one name for them at the same time.
        """
        at_path = "WHERE path = ? AND seq <= ?"
        found = blob and self._change(f"{at_path} AND new = ? {_LATEST}", path, until, blob)
        return found or self._change(f"{at_path} {_LATEST}", path, until)

    def changes_of(self, note: int, until: int) -> list[Change]:
        """Returns one note's changes under all of its names, newest first."""
        return self._changes("WHERE note = ? AND seq <= ? ORDER BY seq DESC", note, until)

    def latest_of(self, note: int) -> Change | None:
        """Returns the change that says where a note is now, or that it was deleted."""
        return self._change(f"WHERE note = ? {_LATEST}", note)

    def lifetimes(self, until: int) -> dict[str, tuple[int, int, int]]:
        """Maps each path to when its note was first and last written, and to its last `seq`.

        Only the notes that have changed since the last call are looked up.
        """
        query = """
            SELECT path, first, last, max(seq) FROM changes JOIN (
                SELECT note, min(time) AS first, max(time) AS last
                FROM changes JOIN commits USING (seq) WHERE +seq <= ?1 AND old != new
                AND note IN (SELECT note FROM changes WHERE seq > ?2) GROUP BY note
            ) USING (note) WHERE +seq <= ?1 GROUP BY path
        """
        with self._lock:
            since, known = self._lifetimes if self._lifetimes[0] <= until else (0, {})
            if since < until:
                known = dict(known)  # other threads may be reading it
                for path, first, last, seq in self._rows(query, until, since):
                    if path not in known or known[path][2] <= seq:  # or another note has its name
                        known[path] = first, last, seq
                self._lifetimes = until, known
            return known

    def renames(self) -> dict[str, str]:
        """Maps each path that a note was renamed from to the latest path of that note."""
        query = """
            SELECT from_path, (SELECT path FROM changes WHERE note = moved.note ORDER BY seq DESC)
            FROM changes AS moved WHERE from_path NOT NULL ORDER BY seq
        """
        return dict(self._rows(query))

    def days_written(self, start: float, end: float) -> int:
        """Counts the days from `start` to `end` on which something was committed."""
        query = (
            "SELECT count(DISTINCT (? - time) / 86400) FROM commits WHERE time > ? AND time <= ?"
        )
        rows = self._rows(query, int(end), start, end)
        return rows[0][0] if rows else 0

    def files_added_by(self, commit: Commit, most: int = -1) -> list[str]:
        added = f"SELECT path FROM changes WHERE seq = ? AND {_IS_ADDED} LIMIT ?"
        [(paths,)] = self._rows(f"SELECT json_group_array(path) FROM ({added})", commit.seq, most)
        return json.decode(paths, type=list[str])

    def paths(self) -> list[str]:
        """Returns every path that a file has had, the most recently changed first."""
        rows = self._rows("SELECT path FROM changes GROUP BY path ORDER BY max(seq) DESC")
        return [path for (path,) in rows]

    def _commit(self, condition: str, *values: object) -> Commit | None:
        rows = self._rows(f"SELECT {_COMMIT} FROM commits {condition}", *values)
        return Commit(*rows[0]) if rows else None

    def _change(self, condition: str, *values: object) -> Change | None:
        return next(iter(self._changes(condition, *values)), None)

    def _changes(self, condition: str, *values: object) -> list[Change]:
        return list(map(_change_in, self._rows(f"{_CHANGES} {condition}", *values)))

    def _made_by(self, row: tuple[Any, ...], condition: str, *values: object) -> Iterator[Change]:
        commit, query = Commit(*row), f"SELECT {_CHANGE} FROM changes WHERE seq = ? {condition}"
        for note, path, from_path, old, new in self._rows(query, commit.seq, *values):
            yield Change(commit, note, path, from_path, old.split(), new)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall() if self._db else []

    def _discard(self) -> None:
        self.close()
        for ending in ("", "-wal", "-shm"):
            filesystem.remove(self._file + ending)

    def _connect(self) -> sqlite3.Connection:
        if self._db is None or not os.path.exists(self._file):
            self.close()
            os.makedirs(os.path.dirname(self._file), mode=0o700, exist_ok=True)
            self._db = sqlite3.connect(self._file, check_same_thread=False)
            self._db.executescript(_TABLES)
            if self._rows("PRAGMA quick_check") != [("ok",)]:
                raise sqlite3.DatabaseError("damaged")
        return self._db

    def _catch_up(self, repository: Repository) -> None:
        db, store = self._connect(), repository.open()
        head, newest = commit_of(store, "HEAD"), self._commit(_LATEST)
        known = newest.sha if newest else None
        if head == known:
            return
        if known and not (head and known in store and store.descendant_of(head, known)):
            self._discard()  # deleted rows would stay in the file, and may name what was purged
            self._on_rewrite()
            db, known = self._connect(), None
        with db:
            commits = read_log(repository, head, known) if head else ()
            if sum(not self._add(db, store, commit) for commit in commits):
                self._correct_times(db, store)

    def _add(self, db: sqlite3.Connection, store: pygit2.Repository, commit: LoggedCommit) -> bool:
        """Adds a commit with its changes, and tells whether its time is plausible."""
        query, now = "SELECT time, claimed FROM commits WHERE sha = ?", int(time.time())
        before = [row for parent in commit.parents for row in self._rows(query, parent)]
        floor = max(map(max, before), default=0)
        claimed = commit.committed if commit.written < floor <= commit.committed else commit.written
        described = commit.author, commit.device, commit.subject
        row = commit.sha, " ".join(commit.parents), claimed, *described, claimed, now
        seq = db.execute("INSERT INTO commits VALUES (NULL,?,?,?,?,?,?,?,?)", row).lastrowid or 0
        similarity = Similarity(partial(_read_to_compare, store))
        # Renames go first, since they free the names that added files may take.
        for file in sorted(similarity.with_renames(commit.files), key=lambda f: not f.from_path):
            note = self._note_continued_by(file, seq, similarity)
            if note is None:
                [(note,)] = self._rows("SELECT coalesce(max(note), 0) + 1 FROM changes")
            change = (seq, note, file.path, file.from_path, " ".join(file.old), file.new)
            db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", change)
        return floor <= claimed <= now and all(dated == said for dated, said in before)

    def _correct_times(self, db: sqlite3.Connection, store: pygit2.Repository) -> None:
        query = "SELECT sha, claimed, seen, parents, author, device FROM commits ORDER BY seq"
        claims = {
            sha: Claim(claimed, seen, parents.split(), author, device)
            for sha, claimed, seen, parents, author, device in self._rows(query)
        }
        arrivals = {}
        with suppress(pygit2.GitError, ValueError):  # the reflog only narrows the estimate
            arrivals = {str(each.oid_new): each.committer.time for each in store.head.log()}
        update = "UPDATE commits SET time = ?2 WHERE sha = ?1 AND time != ?2"
        db.executemany(update, true_times(claims, arrivals).items())
        self._lifetimes = 0, {}

    def _note_continued_by(self, file: FileChange, seq: int, similarity: Similarity) -> int | None:
        """Returns the number of the note that a change belongs to, or None if it begins one."""
        before = self.last_change(file.from_path or file.path, seq - 1, (*file.old, file.new)[0])
        if before is None or file.old:
            return before.note if before else None
        latest = self.latest_of(before.note)
        if latest is None or latest.new:
            # Unless it has moved away, two devices made the same note, such as today's daily note.
            return before.note if latest and latest.path == file.path else None
        if not has_note_extension(file.path):
            return before.note
        earlier = filter(None, (before.new, *latest.old))
        is_back = file.new and any(similarity.are_related(blob, file.new) for blob in earlier)
        return before.note if is_back else None


def _read_to_compare(store: pygit2.Repository, blob: str) -> bytes:
    """Leaves out a huge blob, and an old one that a partial clone lacks."""
    is_readable = blob in store and store.odb.read_header(blob)[1] <= _MAX_COMPARED_BYTES
    return store.odb.read(blob)[1] if is_readable else b""


def _change_in(row: tuple[Any, ...]) -> Change:
    *commit, note, path, from_path, old, new = row
    return Change(Commit(*commit), note, path, from_path, old.split(), new)
