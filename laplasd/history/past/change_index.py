"""Which commit changed which file: a cache that spares each question a walk of all history."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from laplasd.history.git import records
from laplasd.history.repository import Repository, commit_of
from laplasd.system import filesystem

_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS commits (
    seq INTEGER PRIMARY KEY, sha TEXT UNIQUE, parent TEXT, time INTEGER,
    author TEXT, device TEXT, subject TEXT
);
CREATE TABLE IF NOT EXISTS changes (seq INTEGER, path TEXT, from_path TEXT, old TEXT, new TEXT);
CREATE INDEX IF NOT EXISTS by_path ON changes (path, seq);
CREATE INDEX IF NOT EXISTS by_commit ON changes (seq);
"""
_FORMAT = (
    "%x01%H%x00%P%x00%at%x00%aN%x00%(trailers:key=Laplas-Device,valueonly,separator=%x2C)%x00%s"
)
_CHANGES = "SELECT commits.*, path, from_path, old, new FROM changes JOIN commits USING (seq)"
_COMMITS_A_CALL = 5000
_PAGE = 2000


class Commit(NamedTuple):
    seq: int  # parents come before their children
    sha: str
    parent: str
    time: int
    author: str
    device: str
    subject: str

    @property
    def iso_time(self) -> str:
        return datetime.fromtimestamp(self.time, UTC).isoformat()


class Change(NamedTuple):
    """A merge has one only where its file differs from every parent's."""

    commit: Commit
    path: str  # in the vault
    from_path: str | None
    old: list[str]  # a blob for each parent that has the file
    new: str | None

    @property
    def kind(self) -> str:
        if self.from_path:
            return "renamed"
        return "deleted" if not self.new else "edited" if self.old else "added"


class ChangeIndex:
    """Of the commits that HEAD contains."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None

    def catch_up(self, repository: Repository) -> None:
        with self._lock:
            try:
                self._catch_up(repository)
            except sqlite3.Error:
                self.close()
                for ending in ("", "-wal", "-shm"):
                    filesystem.remove(self._file + ending)
                self._catch_up(repository)

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    def commit(self, sha: str) -> Commit | None:
        return next(
            (Commit(*row) for row in self._rows("SELECT * FROM commits WHERE sha = ?", sha)), None
        )

    def last_commit_by(self, time: float) -> Commit | None:
        rows = self._rows("SELECT * FROM commits WHERE time <= ? ORDER BY seq DESC LIMIT 1", time)
        return Commit(*rows[0]) if rows else None

    def changes(self, until: int) -> Iterator[Change]:
        """Newest first."""
        for top in range(until, 0, -_PAGE):
            yield from self._changes(
                "WHERE seq <= ? AND seq > ? ORDER BY seq DESC, path", top, top - _PAGE
            )

    def last_change(self, path: str, until: int) -> Change | None:
        return next(
            self._changes("WHERE path = ? AND seq <= ? ORDER BY seq DESC LIMIT 1", path, until),
            None,
        )

    def versions(self, path: str, until: int) -> list[Change]:
        """One file's changes, newest first, under each name that it has had."""
        found: dict[tuple[int, str], Change] = {}
        names, seen = [(path, until)], set()
        for name, renamed_at in names:
            rows = list(self._changes("WHERE path = ? AND seq <= ? ORDER BY seq", name, until))
            for change in rows:
                # After a rename, the old name may get another device's edit, or a new file.
                if change.commit.seq > renamed_at and change.kind in ("added", "renamed"):
                    break
                found[change.commit.seq, name] = change
                if change.from_path and (change.from_path, change.commit.seq) not in seen:
                    seen.add((change.from_path, change.commit.seq))
                    names.append((change.from_path, change.commit.seq - 1))
        return [found[key] for key in sorted(found, reverse=True)]

    def renames(self) -> dict[str, str]:
        """From each former path to the last one that its file has had."""
        found: dict[str, str] = {}
        query = "SELECT from_path, path FROM changes WHERE from_path NOT NULL ORDER BY seq DESC"
        for old, new in self._rows(query):
            found.setdefault(old, found.get(new, new))
        return found

    def days_written(self, start: float, end: float) -> int:
        query = (
            "SELECT count(DISTINCT (? - time) / 86400) FROM commits WHERE time > ? AND time <= ?"
        )
        rows = self._rows(query, int(end), start, end)
        return rows[0][0] if rows else 0

    def paths(self) -> list[str]:
        """Every name that a file has had, the most recently changed first."""
        return [
            path
            for (path,) in self._rows(
                "SELECT path FROM changes GROUP BY path ORDER BY max(seq) DESC"
            )
        ]

    def _changes(self, condition: str, *values: object) -> Iterator[Change]:
        for *commit, path, from_path, old, new in self._rows(f"{_CHANGES} {condition}", *values):
            yield Change(Commit(*commit), path, from_path, old.split(), new)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall() if self._db else []

    def _catch_up(self, repository: Repository) -> None:
        if self._db is None or not os.path.exists(self._file):
            self.close()
            os.makedirs(os.path.dirname(self._file), mode=0o700, exist_ok=True)
            self._db = sqlite3.connect(self._file, check_same_thread=False)
            self._db.executescript(_TABLES)
            if self._rows("PRAGMA quick_check") != [("ok",)]:
                raise sqlite3.DatabaseError("damaged")
        store = repository.open()
        head = commit_of(store, "HEAD")
        known = next(
            (sha for (sha,) in self._rows("SELECT sha FROM commits ORDER BY seq DESC LIMIT 1")),
            None,
        )
        if head == known:
            return
        with self._db:
            if not (head and known and known in store and store.descendant_of(head, known)):
                known = None
                self._db.execute("DELETE FROM commits")
                self._db.execute("DELETE FROM changes")
            scope = [head, *([f"^{known}"] if known else [])] if head else []
            new = (
                repository.git("rev-list", "--date-order", "--reverse", *scope, "--").splitlines()
                if head
                else []
            )
            for start in range(0, len(new), _COMMITS_A_CALL):
                self._add(self._db, repository, new[start : start + _COMMITS_A_CALL])

    def _add(self, db: sqlite3.Connection, repository: Repository, commits: list[bytes]) -> None:
        options = (
            "--stdin",
            "--always",
            "--root",
            "-r",
            "-c",
            "-M",
            "--raw",
            "-z",
            "--encoding=UTF-8",
        )
        output = repository.git(
            "diff-tree", *options, f"--format={_FORMAT}", stdin=b"\n".join([*commits, b""])
        )
        tokens = iter(records(output.decode(errors="replace").encode()))
        seq, rows = None, []
        for token in (each.lstrip("\n") for each in tokens):
            if token.startswith("\x01"):
                parents, time, author, device, subject = (next(tokens) for _ in range(5))
                commit = (
                    token[1:],
                    parents.partition(" ")[0],
                    int(time or 0),
                    author,
                    device,
                    subject,
                )
                seq = db.execute(
                    "INSERT INTO commits VALUES (NULL, ?, ?, ?, ?, ?, ?)", commit
                ).lastrowid
            elif token.startswith(":"):
                *columns, letters = token.lstrip(":").split()
                *old, new = (
                    blob if blob.strip("0") else None for blob in columns[len(columns) // 2 :]
                )
                from_path = next(tokens) if len(old) == 1 and letters[0] == "R" else ""
                path, prefix = next(tokens), repository.prefix
                if path.startswith(prefix):
                    source = from_path.removeprefix(prefix) if from_path.startswith(prefix) else ""
                    rows.append(
                        (
                            seq,
                            path.removeprefix(prefix),
                            source or None,
                            " ".join(filter(None, old)),
                            new,
                        )
                    )
        db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", rows)
