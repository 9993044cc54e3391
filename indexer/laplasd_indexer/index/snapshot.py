"""Builds another version of the vault beside the live index: a past, redacted or edited one.

It shares the facts and the indexed text of every file that is the same in the live index.
"""

import hashlib
import logging
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Set
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec import msgpack, structs

from laplasd_indexer.cache import CachedFile, fingerprint
from laplasd_indexer.graph.graph import GraphBuilder
from laplasd_indexer.index.copy_on_write import CopyOnWrite
from laplasd_indexer.index.index import Index, Revision
from laplasd_indexer.index.reading import (
    NAME_ONLY,
    Extracted,
    content_digest,
    read_file,
    read_pages,
    searchable,
)
from laplasd_indexer.paths import attachment_kind, is_parsed
from laplasd_indexer.questions.view import View
from laplasd_indexer.search.text_index import Corpus, Shard, TextIndex
from laplasd_indexer.settings import Settings
from laplasd_indexer.source import Listing, Source, differing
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

MIN_DROPPED = 50  # old versions, below which a new text index is not worth its 10 ms


class VersionCache:
    """Keeps the facts of past versions on disk, by path and blob id, so that each is parsed once.

    `folder` is its own, and it may empty it. Any thread may use it. If it cannot be read or
    written, every version is parsed.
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
        settings = settings.for_parsing()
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


@dataclass
class _EditedSource:
    """A source in which some files have other contents than the ones that are saved."""

    saved: Source
    contents: Mapping[str, bytes]

    def scan(self, path: str) -> Listing:
        return self.saved.scan(path)

    def read(self, path: str, limit: int) -> bytes:
        if path in self.contents:
            return self.contents[path][:limit]
        return self.saved.read(path, limit)


class Snapshot:
    """Shows one version of the vault at a time. Moving to another costs as much as they differ.

    With a `cache`, the facts of the notes that it parses are kept for later versions and runs.
    """

    def __init__(self, live: Index, cache: VersionCache | None = None) -> None:
        self._index, self._live = live, live._revisions
        self._cache = cache
        self._lock = threading.Lock()  # held while moving or indexing text, never during a query
        self._clear(self._live.latest.graph.settings)

    @contextmanager
    def view(self, source: Source, digests: Mapping[str, bytes]) -> Iterator[View]:
        """Opens a view of `source`. `digests` has the `content_digest` of each of its files."""
        with ExitStack() as reading:
            with self._lock:
                settings = self._live.latest.graph.settings
                if self._revisions.latest.graph.settings != settings:
                    self._configure(settings)
                if digests is not self._digests:
                    self._move_to(source, digests)
                shown = reading.enter_context(self._revisions.read())
            corpus = partial(self._corpus, source, digests, settings)
            number = self._live.latest.number
            view = View(shown.graph, corpus, source, shown.problems, number, ready=True)
            view.app_source = self._index._source
            yield view

    @contextmanager
    def edited(self, contents: Mapping[str, bytes], gone: Set[str] = frozenset()) -> Iterator[View]:
        """Opens the vault as it would be with these contents saved, and those files deleted."""
        edited = {path: content_digest(data) for path, data in contents.items()}
        with self._index.view() as live:
            saved = dict.fromkeys(live.files, NAME_ONLY) | self._index.digests()
            saved |= self._index.extracted()
            if edited.items() <= saved.items() and not gone:
                yield live
                return
        digests = {path: digest for path, digest in saved.items() if path not in gone} | edited
        with self.view(_EditedSource(live.source, contents), digests) as view:
            yield view

    def _configure(self, settings: Settings) -> None:
        shown = self._revisions.latest
        if shown.graph.settings.for_parsing() != settings.for_parsing():
            self._clear(settings)
        else:
            self._clear_text()
            with self._revisions.write(shown.reader_timeout) as revision:
                revision.configure(settings)

    def _clear(self, settings: Settings) -> None:
        self._revisions = CopyOnWrite(Revision(GraphBuilder(settings)), Revision.copy)
        self._digests: Mapping[str, bytes] = {}
        self._clear_text()

    def _clear_text(self) -> None:
        self._text: TextIndex | None = None
        self._indexed: dict[str, bytes] = {}
        self._dropped = 0  # versions that `_text` no longer shows, but still holds in memory
        self._searched: tuple[int, Mapping[str, bytes], Corpus] | None = None

    def _corpus(self, source: Source, digests: Mapping[str, bytes], settings: Settings) -> Corpus:
        """Combines the live text index, without the files that differ, with an index of those."""
        with self._lock:
            with self._live.read() as live:
                number, shards = live.number, live.corpus.shards
                if self._searched and self._searched[0] == number and self._searched[1] is digests:
                    return self._searched[2]
                own = {path for path, digest in digests.items() if not _shared(live, path, digest)}
                masked = {path for path in live.files if path in own or path not in digests}
            wanted = {
                path: digests[path]
                for path in own
                if is_parsed(path, settings) or attachment_kind(path)
            }
            own_text = self._index_text(source, wanted, settings)
            corpus = Corpus([*(each.without(masked) for each in shards), own_text], digests)
            self._searched = number, digests, corpus
            return corpus

    def _index_text(self, source: Source, wanted: dict[str, bytes], settings: Settings) -> Shard:
        self._dropped += len(self._indexed.items() - wanted.items())
        if self._text is None or self._dropped > max(MIN_DROPPED, len(wanted) / 2):
            self._text, self._indexed, self._dropped = TextIndex(None), {}, 0
        text = self._text
        for path in self._indexed.keys() - wanted.keys():
            text.replace(path, [])
        for path, digest in wanted.items():
            if self._indexed.get(path) != digest:
                # A source may have its own text of an attachment, as a redacted one does.
                if pages := getattr(source, "pages", {}).get(path):
                    documents = read_pages(path, None, Extracted(pages)).documents
                else:
                    documents = read_file(source, path, None, None, settings).documents
                text.replace(path, searchable(path, documents or [], settings))
        self._indexed = wanted
        text.commit()
        return text.latest

    def _move_to(self, source: Source, digests: Mapping[str, bytes]) -> None:
        paths = sorted(differing(self._digests, digests))
        changed = self._entries(source, {path: digests[path] for path in paths if path in digests})
        with self._revisions.write(self._revisions.latest.reader_timeout) as revision:
            revision.apply(changed, {path for path in paths if path not in digests})
        self._digests = digests

    def _entries(self, source: Source, digests: Mapping[str, bytes]) -> dict[str, CachedFile]:
        """Returns these files' facts: from the live index, else from the cache, else by parsing."""
        live = self._live.latest
        settings = live.graph.settings
        found = {p: file for p, digest in digests.items() if (file := _shared(live, p, digest))}
        missing = {path: digest for path, digest in digests.items() if path not in found}
        if self._cache and missing:
            return found | self._cache.read(source, missing, settings)
        return found | {p: read_file(source, p, None, None, settings).entry for p in missing}


def _shared(live: Revision, path: str, digest: bytes) -> CachedFile | None:
    """Returns the live entry if it is of the same bytes, or does not depend on them."""
    file = live.files.get(path)
    return file if file and file.digest in (digest, NAME_ONLY) else None
