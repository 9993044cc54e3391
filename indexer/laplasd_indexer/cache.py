"""Keeps the two persistent caches, each file's facts and the text index, in step with each other.

A batch first marks its paths as pending, then commits the text, then writes their facts. After
a crash between those steps, just those paths are read again. Anything else amiss is a
`DamagedCache`.
"""

import hashlib
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct, msgpack

from laplasd_indexer.errors import DamagedCache
from laplasd_indexer.search.text_index import TextIndex
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.facts import Facts

_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -256;  -- in kB; the system caches the file anyway
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, entry BLOB, checksum INTEGER);
CREATE TABLE IF NOT EXISTS pending (path TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS state (fingerprint BLOB, opstamp INTEGER);
"""


class CachedFile(Struct, array_like=True, gc=False):
    """One file's entry in the cache. `stamp` changes with the file, and `digest` with its bytes."""

    stamp: int | None
    digest: bytes = b""
    facts: Facts | None = None  # None for a file that is not a note
    problem: str = ""  # why a note's text is not indexed


_decode_entry = msgpack.Decoder(CachedFile).decode


class Cache:
    """The caches in `folder`, or in memory if that is None. With `fresh`, they start empty."""

    def __init__(self, folder: Path | None, settings: Settings, *, fresh: bool = False) -> None:
        self._fingerprint = fingerprint(settings)
        self._folder = folder
        if folder:
            if fresh:
                shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.text = TextIndex(folder and _text_folder(folder, fresh=fresh))
        with _damage_reported():
            file = folder / "facts.db" if folder else ":memory:"
            self._db = sqlite3.connect(file, check_same_thread=False)
            try:
                self._db.executescript(_TABLES)
            except sqlite3.Error:
                self._db.close()  # or Windows could not delete the damaged file
                raise

    def load(self) -> dict[str, CachedFile]:
        """Returns every file's entry. One that a crash left pending is blank, to be read again."""
        with _damage_reported():
            pending = [path for (path,) in self._db.execute("SELECT path FROM pending")]
            state = self._db.execute("SELECT * FROM state").fetchone()
            built_with, opstamp = state or (self._fingerprint, 0)
            if built_with != self._fingerprint:
                raise DamagedCache("it was built with other settings or by another version")
            if self.text.opstamp < opstamp or (self.text.opstamp > opstamp and not pending):
                raise DamagedCache("the text index and the facts are out of step")
            entries = {}
            for path, entry, checksum in self._db.execute("SELECT * FROM files"):
                if _checksum(path, entry) != checksum:
                    raise DamagedCache("the facts fail their checksum")
                entries[path] = _decode_entry(entry)
            if state is None:
                with self._db:
                    self._db.execute("INSERT INTO state VALUES (?, 0)", (self._fingerprint,))
        return entries | {path: CachedFile(stamp=None) for path in pending}

    def commit(self, written: Mapping[str, CachedFile], removed: Iterable[str]) -> None:
        """Stores a batch of entries, and commits what `text` was given for them."""
        if self._folder and not (self._folder / "facts.db").exists():
            raise DamagedCache("it was deleted")
        gone = [(path,) for path in removed]
        paths = [*gone, *((path,) for path in written)]
        with _damage_reported():
            with self._db:
                self._db.executemany("INSERT OR IGNORE INTO pending VALUES (?)", paths)
            self.text.commit()
            with self._db:
                self._db.executemany("DELETE FROM files WHERE path = ?", gone)
                self._db.executemany("REPLACE INTO files VALUES (?, ?, ?)", _rows(written))
                self._db.executemany("DELETE FROM pending WHERE path = ?", paths)
                self._db.execute("UPDATE state SET opstamp = ?", (self.text.opstamp,))

    def adopt(self, settings: Settings, outdated: Iterable[str]) -> None:
        """Takes settings under which only these files must be read again."""
        self._fingerprint = fingerprint(settings)
        with _damage_reported(), self._db:
            self._db.executemany("INSERT OR IGNORE INTO pending VALUES (?)", zip(outdated))
            self._db.execute("UPDATE state SET fingerprint = ?", (self._fingerprint,))

    def close(self) -> None:
        self.text.close()
        self._db.close()


def _text_folder(folder: Path, *, fresh: bool) -> Path:
    """Returns the text index's folder, and deletes earlier ones.

    Windows cannot delete files that a reader still uses, so a rebuild may need a new folder.
    """
    *earlier, latest = sorted(folder.glob("text*")) or [folder / "text"]
    for each in earlier:
        shutil.rmtree(each, ignore_errors=True)
    return folder / f"text-{time.time_ns()}" if fresh and latest.exists() else latest


def fingerprint(settings: Settings) -> bytes:
    """Identifies all that decides a file's entry and text, besides its path and its bytes."""
    return hashlib.sha256(code_version() + msgpack.encode(settings.for_indexing())).digest()


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, msgspec.DecodeError, UnicodeError, TypeError, AttributeError) as error:
        raise DamagedCache(f"facts: {error}") from error


def _rows(entries: Mapping[str, CachedFile]) -> Iterator[tuple[str, bytes, int]]:
    for path, entry in entries.items():
        packed = msgpack.encode(entry)
        yield path, packed, _checksum(path, packed)


def _checksum(path: str, packed: bytes) -> int:
    return zlib.crc32(packed, zlib.crc32(path.encode()))


@cache
def code_version() -> bytes:
    """Hashes the code that fills the caches, so that any change to it outdates them."""
    package = Path(__file__).parent
    patterns = ("*.py", "syntax/*.py", "search/*.py", "index/reading.py")
    files = [file for pattern in patterns for file in package.glob(pattern)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).digest()
