"""Opens a pack read-only, with every check that needs no key.

`laplasd verify` has to start quickly, so this module imports little.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from laplasd.errors import LaplasdError

FORMAT_VERSION = 3
MAX_BYTES = 1_000_000_000
OWN_HASH, OWN_TABLES = "laplasd_hash", "laplasd_tables"

Cell = str | int | float | bytes | None

_MAGIC = b"SQLite format 3\0"


class Pack:
    """An open pack, from any writer."""

    def __init__(self, file: str, database: sqlite3.Connection) -> None:
        self.file, self._database = file, database
        listed = database.execute("SELECT name, rootpage FROM sqlite_master WHERE type != 'index'")
        # A view or a computed column could show other readers what the seal never covered.
        self._is_stored = {name.lower(): bool(page) for name, page in listed}
        rows = [(as_text(k), as_text(v)) for k, v in self.rows("manifest", "key", "value")]
        self.manifest = dict(rows)
        version = self.manifest.get("format_version", "")
        if not version.isdecimal() or len(rows) > len(self.manifest):
            raise LaplasdError(
                "invalid", f"{file} is a database, but no pack. Check the file's name."
            )
        if len(version) > 9 or int(version) > FORMAT_VERSION:
            message = f"{file} has format version {version[:9]}, newer than {FORMAT_VERSION}."
            raise LaplasdError("invalid", f"{message} Upgrade laplasd.")

    @property
    def tables(self) -> list[str]:
        return sorted(name for name, is_stored in self._is_stored.items() if is_stored)

    @property
    def is_from_laplasd(self) -> bool:
        return OWN_HASH in self.manifest

    @property
    def own_tables(self) -> list[str]:
        """The tables of which laplasd's own hash covers every cell."""
        return self.manifest.get(OWN_TABLES, "").split() if self.is_from_laplasd else []

    def columns(self, table: str) -> list[str]:
        if table not in self._is_stored:
            return []
        found = self._database.execute("SELECT name, hidden FROM pragma_table_xinfo(?)", [table])
        columns = dict(found)
        if not self._is_stored[table] or any(columns.values()):
            raise LaplasdError(
                "invalid", f"`{table}` in {self.file} is computed, not stored. Get a new copy."
            )
        return [name.lower() for name in columns]

    def rows(self, table: str, *columns: str) -> Iterator[tuple[Cell, ...]]:
        """Yields these columns of a table, or nothing if it lacks any of them."""
        if not columns or not set(columns) <= set(self.columns(table)):
            return iter(())
        listed = ", ".join(map(quoted, columns))
        return self._database.execute(f"SELECT {listed} FROM {quoted(table)} NOT INDEXED")

    def texts(self, table: str, *columns: str) -> list[tuple[str, ...]]:
        return [tuple(map(as_text, row)) for row in self.rows(table, *columns)]


def as_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return "" if cell is None else cell.decode() if isinstance(cell, bytes) else str(cell)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def opened(file: str) -> Iterator[Pack]:
    """Opens a pack without writing to it or beside it. Raises `LaplasdError` if it is damaged."""
    _check_header(file)
    address = f"{Path(file).absolute().as_uri()}?mode=ro&immutable=1"
    database = sqlite3.connect(address, uri=True)
    try:
        database.executescript(f"PRAGMA trusted_schema = OFF; PRAGMA mmap_size = {MAX_BYTES}")
        yield Pack(file, database)
    except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:
        raise LaplasdError("invalid", f"{file} is damaged ({error}). Get a new copy.") from error
    finally:
        database.close()


def is_pack(file: str) -> bool:
    """Tells whether a file is a pack that this release can read, whatever its seal."""
    try:
        with opened(file):
            return True
    except (LaplasdError, OSError):
        return False


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        limit = f"{MAX_BYTES / 1e9:g} GB"
        raise LaplasdError(
            "too_large", f"{name} is over the {limit} that a pack can have. Split it."
        )


def _check_header(file: str) -> None:
    if not os.path.isfile(file):
        raise LaplasdError("not_found", f"{file} is not a file. Check its name.")
    check_size(file, size := os.path.getsize(file))
    with open(file, "rb") as stream:
        header = stream.read(100)
    if not header.startswith(_MAGIC):
        raise LaplasdError("invalid", f"{file} is not a pack. Check the file's name.")
    page, pages = int.from_bytes(header[16:18]), int.from_bytes(header[28:32])
    if size < max(512, pages * (65536 if page == 1 else page)):
        raise LaplasdError("invalid", f"{file} is cut short. Get a new copy.")
