"""Writes a pack's tables, seals it, and puts it in place whole or not at all."""

import hashlib
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from laplasd import __version__
from laplasd.errors import LaplasdError
from laplasd.packs.compiling import SHARD, Compiler, in_utc
from laplasd.packs.content import Content, Stamp
from laplasd.packs.file import FORMAT_VERSION, OWN_HASH, OWN_TABLES, Cell, is_pack, opened, quoted
from laplasd.redaction.fingerprints import has_text
from laplasd.system import filesystem

NOTES = "laplasd_files"
SCHEMA = {
    "manifest": "key TEXT PRIMARY KEY, value TEXT",
    "lmd_source": "shard_id TEXT PRIMARY KEY, content TEXT NOT NULL, commit_sha TEXT, time TEXT",
    "commits": "sha TEXT PRIMARY KEY, time TEXT, author TEXT, parents TEXT",
    "entities": "id TEXT PRIMARY KEY, label TEXT NOT NULL, type TEXT, sigil TEXT, layer TEXT, "
    "refs INTEGER, fields_json TEXT, commit_sha TEXT, time TEXT, stable_id TEXT",
    "edges": "src TEXT, dst TEXT, role TEXT, kind TEXT, commit_sha TEXT, time TEXT",
    "thinks": "host TEXT, think_id TEXT, type TEXT, title TEXT, body TEXT, author TEXT, at TEXT, "
    "status TEXT, due TEXT, mentions_json TEXT, then_json TEXT, deleted INTEGER, "
    "commit_sha TEXT, time TEXT",
    "schema_types": "key TEXT PRIMARY KEY, label TEXT, sigil TEXT, color TEXT, layer TEXT",
    "laplasd_origins": "id TEXT, origin TEXT",
    NOTES: "path TEXT, commit_sha TEXT, time TEXT, content BLOB",
}

Table = Iterable[Sequence[Cell]]


def source_hash(shards: Iterable[Sequence[str]]) -> str:
    return hashlib.sha256(
        "\x1e".join(map("\x1f".join, sorted(map(tuple, shards)))).encode()
    ).hexdigest()


def write(
    file: str,
    content: Content,
    stamp: Stamp,
    manifest: Mapping[str, str],
    tables: Mapping[str, Table],
) -> None:
    """Writes an unsealed pack to a file that does not exist yet."""
    source, rows = Compiler(content).compile()
    counts = {"entity_count": "entities", "edge_count": "edges", "thinks_count": "thinks"}
    described = {
        **manifest,
        **{key: str(len(rows[table])) for key, table in counts.items()},
        "format_version": str(FORMAT_VERSION),
        "head_sha": source_hash([(SHARD, source)]),
        "created_at": in_utc(time.time()),
        "writer_version": f"laplasd/{__version__}",
    }
    filled: dict[str, Table] = {**rows, **tables, "lmd_source": [(SHARD, source, *stamp)]}
    filled["manifest"] = [pair for pair in described.items() if pair[1]]
    os.close(os.open(file, os.O_CREAT | os.O_EXCL, 0o666))
    with editing(file) as database:
        for table, columns in SCHEMA.items():
            add_table(database, table, columns.split(", "), filled.get(table, ()))


def add_table(database: sqlite3.Connection, name: str, columns: list[str], rows: Table) -> None:
    database.execute(f"CREATE TABLE {quoted(name)} ({', '.join(columns)})")
    database.executemany(
        f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * len(columns))})", rows
    )


@contextmanager
def editing(file: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(file)) as database, database:
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            yield database
    except sqlite3.OperationalError as error:
        raise LaplasdError(
            "unavailable", f"The pack cannot be written ({error}). Make room."
        ) from error


@contextmanager
def sealed_into(target: str, *, timestamp: bool) -> Iterator[str]:
    """Yields a scratch name to `write` to, then seals that file and moves it to `target`.

    An older pack at `target` stays whole until the very end. Any other file is never replaced.
    """
    folder = os.path.dirname(os.path.abspath(target))
    if os.path.isdir(target) or not os.path.isdir(folder):
        raise LaplasdError(
            "invalid", f"{target} is no file name in a folder that exists. Give one."
        )
    _refuse_other_file(target)
    with tempfile.TemporaryDirectory(prefix=".laplasd-", dir=folder) as scratch:
        yield (unfinished := f"{scratch}/pack")
        _seal(unfinished, timestamp=timestamp)
        filesystem.flush(unfinished)
        _refuse_other_file(target)  # a long export leaves time for one to appear
        filesystem.replace(unfinished, target)
    filesystem.flush(folder)


def _refuse_other_file(target: str) -> None:
    # An empty file with no note's name is a place that was reserved, as by `mktemp`.
    is_reserved = os.path.isfile(target) and not os.path.getsize(target) and not has_text(target)
    if os.path.lexists(target) and not is_reserved and not is_pack(target):
        message = (
            f"{target} exists, and is not a pack that laplasd can read, so it is left as it is."
        )
        raise LaplasdError("forbidden", f"{message} Give another name, such as notes.laplaspack.")


def _seal(file: str, *, timestamp: bool) -> None:
    from laplasd.packs import identity, seal, timestamps  # slow, and the daemon never seals

    with opened(file) as pack:
        tables = [name for name in SCHEMA if name != "manifest"]
        covering = {OWN_TABLES: " ".join(tables), OWN_HASH: seal.own_hash(pack, tables)}
    _add_to_manifest(file, covering)
    with opened(file) as pack:
        signature = identity.private_key().sign(seal.digest(pack))
    values = ("ed25519", identity.public_id(), signature.hex(), "1")
    _add_to_manifest(file, dict(zip(seal.SEAL_KEYS, values, strict=True)))
    if timestamp:
        token = timestamps.fetch(signature)
        if reason := timestamps.verdict(token, signature).get("reason"):
            raise LaplasdError("unavailable", f"{reason} Check `timestamp_server`.")
        with editing(file) as database:
            add_table(database, "timestamps", ["token BLOB"], [(token,)])


def _add_to_manifest(file: str, manifest: Mapping[str, str]) -> None:
    with editing(file) as database:
        database.executemany("REPLACE INTO manifest VALUES (?, ?)", manifest.items())
