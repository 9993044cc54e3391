"""Keeps what was learnt by reading a note, so that a new start need not read every note again."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator, Set
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar
from zlib import crc32

from msgspec import msgpack

from laplasd_indexer import code_version, content_digest

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_TABLE = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS results (path TEXT PRIMARY KEY, version BLOB, data BLOB, checksum INT);
"""
_MIN_NEWS = 50  # fewer notes are read again in no time, so no save waits for the disk


class NoteCache(Generic[Result]):
    """Has one result for each path, in memory and in `file`. Any thread may use it.

    A row that is damaged, or was written by other code, is a miss.
    """

    def __init__(self, kind: type[Result], file: Path | None = None) -> None:
        self._file, self._decode = file, msgpack.Decoder(kind).decode
        self._lock = threading.Lock()
        self._known: dict[str, tuple[bytes, Result]] = {}
        self._is_loaded, self._news, self._count = False, set[str](), -1

    def get(
        self,
        path: str,
        digest: bytes,
        read: Callable[[str], bytes],
        compute: Callable[[str, bytes], Result],
        basis: bytes = b"",
    ) -> tuple[Result, bytes]:
        """Returns a note's result, and the digest of the version that it is of.

        That differs from `digest` if the note has been saved since. `basis` stands for whatever
        else the result depends on.
        """
        with self._lock:
            if not self._is_loaded:
                self._load()
            if (known := self._known.get(path)) and known[0] == digest + basis:
                return known[1], digest
        data = read(path)
        result, found = compute(path, data), content_digest(data)
        if found == digest:
            with self._lock:
                self._known[path] = digest + basis, result
                self._news.add(path)
        return result, found

    def keep(self, paths: Set[str]) -> None:
        """Forgets the other notes if the count has changed, and stores many new results."""
        with self._lock:
            gone = self._known.keys() - paths if len(paths) != self._count else set()
            self._count = len(paths)
            for path in gone:
                del self._known[path]
            self._news -= gone
            stored = self._news if len(self._news) >= _MIN_NEWS else ()
            if self._file and (stored or gone):
                with _discarded_on_error(self._file), closing(_connect(self._file)) as db, db:
                    db.executemany("DELETE FROM results WHERE path = ?", zip(gone))
                    db.executemany("REPLACE INTO results VALUES (?,?,?,?)", map(self._row, stored))
                self._news = self._news.difference(stored)

    def _row(self, path: str) -> tuple[str, bytes, bytes, int]:
        version, result = self._known[path]
        data = msgpack.encode(result)
        return path, version, data, _checksum(path, version, data)

    def _load(self) -> None:
        self._is_loaded, self._count = True, -1
        if self._file and self._file.exists():
            with _discarded_on_error(self._file), closing(_connect(self._file)) as db:
                for path, version, data, checksum in db.execute("SELECT * FROM results"):
                    if _checksum(path, version, data) == checksum:
                        self._known[path] = version, self._decode(data)


def _connect(file: Path) -> sqlite3.Connection:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    db = sqlite3.connect(file)
    db.executescript(_TABLE)
    return db


@contextmanager
def _discarded_on_error(file: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, TypeError, AttributeError, UnicodeError) as error:
        log.info("discarding %s: %s", file, error)
        with suppress(OSError):
            file.unlink()


def _checksum(path: str, version: bytes, data: bytes) -> int:
    return crc32(data, crc32(path.encode() + version, _code_checksum()))


@cache
def _code_checksum() -> int:
    files = sorted(Path(__file__).parent.glob("*.py"))
    return crc32(b"".join(map(Path.read_bytes, files)) + code_version())
