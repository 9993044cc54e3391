"""The tantivy index: one writer, and a searcher that moves only on `publish`."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import tantivy
from msgspec import Struct, msgpack

from laplasd_indexer.errors import DamagedCache
from laplasd_indexer.search.analysis import new_analyzer, prepare
from laplasd_indexer.search.integrity import verified_opstamp
from laplasd_indexer.search.query import FIELD_WEIGHTS, Wanted, build_query
from laplasd_indexer.syntax.facts import Passage
from laplasd_indexer.syntax.names import fold

# Parsing has the other core, and a small heap leaves little to write out after the last note.
WRITER_HEAP = 20_000_000
# tantivy multiplies a score by log2(2 + weight), so a template scores a quarter.
NOTE_WEIGHT, TEMPLATE_WEIGHT = 14, 0
NOTE_FACTOR = 4


class Stored(Struct, array_like=True, gc=False):
    path: str
    subject: str
    line: int
    body_start: int
    text: str


_decode_stored = msgpack.Decoder(Stored).decode


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in ("path", "name"):
        builder.add_text_field(field, tokenizer_name="raw", index_option="basic")
    for field in FIELD_WEIGHTS:
        builder.add_text_field(field, tokenizer_name="words")
    builder.add_unsigned_field("weight", fast=True)
    builder.add_bytes_field("stored", stored=True)
    return builder.build()


class TextIndex:
    """In memory when `folder` is None."""

    def __init__(self, folder: Path | None) -> None:
        self._schema = _schema()
        self._writer: tantivy.IndexWriter | None = None
        self._has_changes = False
        self.opstamp = 0
        try:
            if folder:
                folder.mkdir(exist_ok=True)
                self.opstamp = verified_opstamp(folder) if any(folder.iterdir()) else 0
            self._index = tantivy.Index(self._schema, str(folder) if folder else None)
            self._index.register_tokenizer("words", new_analyzer())
            self._index.config_reader("manual")
            self._searcher = self._index.searcher()
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedCache(f"text index: {error}") from error

    def replace(
        self, path: str, passages: list[Passage], *, low_rank: bool = False, is_new: bool = False
    ) -> None:
        try:
            if self._writer is None:
                self._writer = self._index.writer(WRITER_HEAP, num_threads=1)
            self._has_changes = True
            if not is_new:
                self._writer.delete_documents_by_term("path", path)
            for passage in passages:
                self._writer.add_document(_document(path, passage, low_rank))
        except ValueError as error:
            raise DamagedCache(f"text index: {error}") from error

    def commit(self) -> None:
        try:
            if self._writer and self._has_changes:
                self.opstamp, self._has_changes = self._writer.commit(), False
                self._index.reload()
        except ValueError as error:
            raise DamagedCache(f"text index: {error}") from error

    def publish(self) -> None:
        self._searcher = self._index.searcher()

    def close(self) -> None:
        """Searching goes on working."""
        writer, self._writer = self._writer, None
        if writer:
            with suppress(ValueError):  # a failed merge loses nothing
                writer.wait_merging_threads()

    def search(self, wanted: Wanted, expected: int) -> Iterator[tuple[float, Stored]]:
        """Every hit, best first, ties by path. Fetches `expected` at first, and more if asked."""
        query = build_query(wanted, self._schema)
        limit, served = expected + 8, 0
        while True:
            hits = self._searcher.search(query, limit, count=False, weight_by_field="weight").hits
            ties = [list(tie) for _, tie in groupby(hits[served:], key=lambda hit: hit[0])]
            for tie in ties if len(hits) < limit else ties[:-1]:  # the last may be cut short
                stored = [self._load(address) for _, address in tie]
                stored.sort(key=lambda each: (each.path, each.line))
                yield from ((tie[0][0] / NOTE_FACTOR, each) for each in stored)
                served += len(tie)
            if len(hits) < limit:
                return
            limit *= 4

    def _load(self, address: tantivy.DocAddress) -> Stored:
        return _decode_stored(self._searcher.doc(address)["stored"][0])


def _document(path: str, passage: Passage, low_rank: bool) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text("path", path)
    for name in (passage.title, *passage.aliases.splitlines()):
        if name:
            document.add_text("name", fold(name))
    document.add_text("title", prepare(passage.title))
    document.add_text("aliases", prepare(passage.aliases))
    document.add_text("headings", prepare(passage.headings))
    document.add_text("properties", prepare(passage.properties))
    document.add_text("body", prepare(passage.text[passage.body_start :]))
    document.add_unsigned("weight", TEMPLATE_WEIGHT if low_rank else NOTE_WEIGHT)
    stored = Stored(path, passage.subject, passage.line, passage.body_start, passage.text)
    document.add_bytes("stored", msgpack.encode(stored))
    return document
