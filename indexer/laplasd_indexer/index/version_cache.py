"""Keeps the facts of past versions of notes on disk, by blob id, so that each is parsed once."""

import hashlib
import logging
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import msgpack, structs

from laplasd_indexer.cache import CachedFile, fingerprint
from laplasd_indexer.index.reading import read_file
from laplasd_indexer.settings import Settings
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.facts import Facts

log = logging.getLogger(__name__)

MAX_VERSIONS = 200_000  # past it, those that were stored first are dropped

_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -256;  -- in kB; the system caches the file anyway
CREATE TABLE IF NOT EXISTS versions (
    digest BLOB, path TEXT, facts BLOB, checksum BLOB, UNIQUE (digest, path, checksum)
);
"""
_LOOKUP = "SELECT checksum, max(rowid) FROM versions WHERE digest = ? AND path = ?"

_decode_facts = msgpack.Decoder(Facts).decode


class VersionCache:
    """Maps a note's path and digest to its facts. `folder` is its own, and it may empty it.

    Any thread may use it. If it cannot be read or written, every version is parsed.
    """

    def __init__(self, folder: Path) -> None:
        self.parsed = 0  # versions that this instance had to parse
        self._folder = folder
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._settings: Settings | None = None
        # Most edits change only prose, so a note's next version often has the facts of its last.
        self._last_loaded: dict[str, tuple[bytes, Facts]] = {}

    def read(
        self, source: Source, digests: Mapping[str, bytes], settings: Settings
    ) -> dict[str, CachedFile]:
        """Returns an entry for each of these files, and parses those that it has not seen."""
        known = self._load(digests, settings)
        found = {path: CachedFile(None, digests[path], facts) for path, facts in known.items()}
        parsed = {}
        for path in digests.keys() - known.keys():
            file = found[path] = read_file(source, path, None, None, settings).entry
            if file.facts and not file.problem:  # a problem, such as a locked filter, may pass
                parsed[path, digests[path]] = file.facts
        if parsed:
            self.parsed += len(parsed)
            self._store(parsed, settings)
        return found

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _load(self, digests: Mapping[str, bytes], settings: Settings) -> dict[str, Facts]:
        found = {}
        with self._lock, self._discarded_on_error():
            db = self._connection(settings)
            with db:
                db.execute("BEGIN")  # one read transaction is far quicker than one for each row
                for path, digest in digests.items():
                    checksum, row = db.execute(_LOOKUP, (digest, path)).fetchone()
                    if row and (facts := self._facts_in(db, row, path, checksum)):
                        found[path] = facts
        return found

    def _facts_in(
        self, db: sqlite3.Connection, row: int, path: str, checksum: bytes
    ) -> Facts | None:
        """Returns None if the row is damaged."""
        last = self._last_loaded.get(path)
        if last and last[0] == checksum:
            return structs.replace(last[1])  # a copy, since a new object tells of a new version
        (data,) = db.execute("SELECT facts FROM versions WHERE rowid = ?", (row,)).fetchone()
        if not isinstance(data, bytes) or _checksum(data) != checksum:
            return None
        facts = _decode_facts(data)
        self._last_loaded[path] = checksum, facts
        return facts

    def _store(self, versions: Mapping[tuple[str, bytes], Facts], settings: Settings) -> None:
        packed = ((*version, msgpack.encode(facts)) for version, facts in versions.items())
        rows = [(digest, path, data, _checksum(data)) for path, digest, data in packed]
        with self._lock, self._discarded_on_error(), self._connection(settings) as db:
            db.executemany("REPLACE INTO versions VALUES (?, ?, ?, ?)", rows)
            db.execute(
                "DELETE FROM versions WHERE rowid <= (SELECT max(rowid) FROM versions) - ?",
                (MAX_VERSIONS,),
            )

    def _connection(self, settings: Settings) -> sqlite3.Connection:
        """Opens the file for these settings and this release, and deletes any other."""
        if self._db is None or settings != self._settings:
            self._disconnect()
            file = self._folder / f"{_checksum(fingerprint(settings) + _TABLES.encode()).hex()}.db"
            if not file.exists():
                shutil.rmtree(self._folder, ignore_errors=True)
                self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._folder.mkdir(mode=0o700, exist_ok=True)
            self._db, self._settings = sqlite3.connect(file, check_same_thread=False), settings
            self._db.executescript(_TABLES)
        return self._db

    @contextmanager
    def _discarded_on_error(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            log.info("discarding the facts of past versions: %s", error)
            self._disconnect()
            shutil.rmtree(self._folder, ignore_errors=True)

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
        self._db = None


def _checksum(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()
