"""Keeps what a layer has computed as encrypted records in the cache, with the key elsewhere."""

import hmac
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from msgspec import DecodeError, msgpack

from laplasd.system import filesystem, locations

KEY_BYTES = 32
NONCE_BYTES = 12

Record = TypeVar("Record")


def _folder(root: str, layer: str) -> str:
    return f"{locations.cache_folder(root)}/overlays/{layer}"


def _key_file(root: str, layer: str) -> Path:
    return Path(locations.data_folder(), "inferred", f"{locations.vault_key(root)}.{layer}.key")


def discard(root: str, layer: str) -> None:
    """Deletes a layer's records. The key goes first, which makes any copy unreadable too."""
    _key_file(root, layer).unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(_folder(root, layer))


class Overlay(Generic[Record]):
    """A map from names to records, both encrypted. A damaged file counts as empty."""

    def __init__(self, root: str, layer: str, kind: type[Record]) -> None:
        self._folder = _folder(root, layer)
        self._file = f"{self._folder}/records"
        self._decoder: msgpack.Decoder[tuple[bytes, Record]] = msgpack.Decoder(tuple[bytes, kind])  # type: ignore[valid-type]
        self._lock = threading.RLock()
        self.is_closed = False
        keys = _keys(_key_file(root, layer))
        self._cipher, self._naming_key = ChaCha20Poly1305(keys[:KEY_BYTES]), keys[KEY_BYTES:]
        self.records = self._load()  # replaced and never changed, so any thread may read it

    def _load(self) -> dict[str, Record]:
        try:
            with self._database() as database:
                rows = database.execute("SELECT slot, sealed FROM records")
                return dict(self._opened(slot, sealed) for slot, sealed in rows)
        except (sqlite3.DatabaseError, InvalidTag, DecodeError, ValueError):
            filesystem.remove(self._file)
            return {}

    def store(self, records: Mapping[str, Record | None]) -> None:
        """Writes the records, and deletes those that are None. Raises `OSError`."""
        try:
            with self._lock:
                if records and not self.is_closed:
                    self._write(records)
                    changed: dict[str, Any] = {**self.records, **records}
                    for name in (name for name in records if records[name] is None):
                        del changed[name]
                    self.records = changed
        except sqlite3.DatabaseError as error:
            raise OSError(f"Cannot write {self._file} ({error})") from error

    def close(self) -> None:
        """Nothing is written after this returns."""
        with self._lock:
            self.is_closed = True

    def _write(self, records: Mapping[str, Record | None]) -> None:
        with self._database() as database:
            for name, record in records.items():
                slot = hmac.digest(self._naming_key, os.fsencode(name), "sha256")
                database.execute("DELETE FROM records WHERE slot = ?", (slot,))
                if record is not None:
                    row = slot, self._sealed(slot, name, record)
                    database.execute("INSERT INTO records VALUES (?, ?)", row)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Opens the database for one use, since the cache may be deleted at any moment."""
        locations.make_private(self._folder)
        with self._lock, closing(sqlite3.connect(self._file)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS records (slot PRIMARY KEY, sealed)")
            yield database

    def _sealed(self, slot: bytes, name: str, record: Record) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._cipher.encrypt(
            nonce, msgpack.encode((os.fsencode(name), record)), slot
        )

    def _opened(self, slot: bytes, sealed: bytes) -> tuple[str, Record]:
        plain = self._cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], slot)
        name, record = self._decoder.decode(plain)
        return os.fsdecode(name), record


def _keys(file: Path) -> bytes:
    with suppress(FileNotFoundError):
        if len(keys := file.read_bytes()) == 2 * KEY_BYTES:
            return keys
    locations.make_private(str(file.parent))
    filesystem.write_durably(str(file), keys := os.urandom(2 * KEY_BYTES), private=True)
    return keys
