"""The tantivy index of the notes' text: its schema, its writer, and what a revision reads of it."""

import hashlib
import math
import string
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast

import tantivy
from msgspec import msgpack
from tantivy import DocAddress, Occur, Query, Searcher

from laplasd_indexer.errors import DamagedCache
from laplasd_indexer.names import normalize_name
from laplasd_indexer.search.analysis import (
    analyzer,
    camel_parts,
    estimated_length,
    prepare,
    uncached_terms,
)
from laplasd_indexer.search.integrity import verified_opstamp
from laplasd_indexer.search.languages import language_of
from laplasd_indexer.search.record_log import RecordLog, StoredDocument, decode_stored
from laplasd_indexer.syntax.facts import SELF, Document

MIN_FIRST_PART, MIN_LAST_PART, FILED_BY = 3, 4, 2  # letters of a compound

# Parsing has the other core, and a small heap leaves little to write out after the last note.
WRITER_HEAP = 20_000_000
# An open index remembers each file that it ever mapped, which is about 2 kB a commit.
COMMITS_BEFORE_REOPENING = 250
# After a commit of more characters than this, reading the compounds anew is cheaper.
MAX_COMPOUND_UPDATE = 200_000
MIN_COMPACTION = 10_000_000  # bytes of old versions that the record log may hold in any case

OPENING = 200  # the characters at the start of a note that count as much as a heading

# The `name` field holds whole names. Each begins with one of these marks, which says what it is.
TITLE, ALIAS, AS_WRITTEN = "t", "a", "="

MAX_REMEMBERED = 20_000  # counts of terms
HITS_PER_PATH, HITS_PER_QUERY = 4, 60  # what a masked path and a query cost, in hits fetched
# An average length a little below tantivy's own means that no hit gains by being scored again,
# so that few hits need to be.
SHORTER = 0.95

Found = tuple[float, DocAddress, int]  # a hit's score, its address, and the number of its record


class Analysed(NamedTuple):
    """A document as the index takes it: its fields, and its record for the log."""

    texts: dict[str, list[str]]
    length: int
    note: int
    record: bytes


class Compounds:
    """Finds the compound words that end in a given word, such as `Stromrechnung` for `Rechnung`.

    tantivy finds terms quickly only by how they begin, so on first use the long ones in Latin
    letters are filed here by how they end. The file may hold terms that no note has any more.
    """

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        # Terms that end alike share one string, which takes a fifth of the memory of a list.
        self._by_ending: dict[str, str] | None = None

    def ending_in(self, term: str) -> list[str]:
        if self._by_ending is None:
            by_ending: dict[str, str] = {}
            for letter in string.ascii_lowercase:
                rows = self._searcher.terms_with_prefix("text", letter)
                _add(by_ending, (each for each, _ in rows))
            self._by_ending = by_ending
        *before, _ = self._by_ending.get(term[-FILED_BY:], "").split(f"{term} ")
        starts = (each.rpartition(" ")[2] for each in before)
        return [start + term for start in starts if len(start) >= MIN_FIRST_PART]

    def updated(self, searcher: Searcher, new_texts: Iterable[str]) -> "Compounds":
        """Returns the compounds of a later commit, which added these texts."""
        later = Compounds(searcher)
        if (known := self._by_ending) is not None:
            terms = set(uncached_terms("\n".join(new_texts)))
            _add(known, [t for t in terms if f" {t} " not in known.get(t[-FILED_BY:], "")])
            later._by_ending = known  # to earlier commits, the new terms are merely absent ones
        return later


def _add(by_ending: dict[str, str], terms: Iterable[str]) -> None:
    new = defaultdict(list)
    for term in terms:
        if len(term) >= MIN_FIRST_PART + MIN_LAST_PART and term.isascii() and term.isalpha():
            new[term[-FILED_BY:]].append(term)
    for ending, alike in new.items():
        by_ending[ending] = f"{by_ending.get(ending, ' ')}{' '.join(alike)} "


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in ("path", "name", "language"):
        builder.add_text_field(field, tokenizer_name="raw", index_option="basic")
    for field in ("text", "title", "headings"):  # the first holds the others' words too
        builder.add_text_field(field, tokenizer_name="words")
    for field in ("length", "note", "record"):
        builder.add_unsigned_field(field, fast=True)
    return builder.build()


SCHEMA = _schema()


class TextIndex:
    """A tantivy index in `folder`, or in memory if that is None.

    `latest` is the last commit, and `opstamp` is tantivy's number for it.
    """

    def __init__(self, folder: Path | None) -> None:
        self._writer: tantivy.IndexWriter | None = None
        self._folder = folder
        self._has_changes = False
        self._commits = 0
        self._new_texts: list[str] = []
        self._new_length = 0
        self.opstamp = 0
        try:
            if folder:
                folder.mkdir(exist_ok=True)
                self.opstamp = verified_opstamp(folder) if any(folder.iterdir()) else 0
            self._index = _configured(tantivy.Index(SCHEMA, str(folder) if folder else None))
            self.records = RecordLog.in_folder(folder) if folder else RecordLog(None)
            searcher = self._index.searcher()
            self.latest = Shard(searcher, self.records, Compounds(searcher))
            self._size_in_use = self.records.size_of(self.latest.records(Query.all_query()))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedCache(f"text index: {error}") from error

    def replace(
        self, path: str, documents: Sequence[Document | Analysed], *, is_new: bool = False
    ) -> None:
        """Makes these the file's documents, from the next commit on."""
        if is_new and not documents:
            return
        try:
            if self._writer is None:
                self._writer = self._index.writer(WRITER_HEAP, num_threads=1)
            self._has_changes = True
            if not is_new:
                self._writer.delete_documents_by_term("path", path)
            for document in documents:
                its = document if isinstance(document, Analysed) else analyse(path, document)
                fields = tantivy.Document()
                for field, texts in its.texts.items():
                    for text in texts:
                        fields.add_text(field, text)
                fields.add_unsigned("length", its.length)
                fields.add_unsigned("note", its.note)
                fields.add_unsigned("record", self.records.append(its.record))
                self._writer.add_document(fields)
                self._new_length += sum(map(len, its.texts["text"]))
                if self._new_length <= MAX_COMPOUND_UPDATE:
                    self._new_texts += its.texts["text"]
        except (OSError, ValueError) as error:
            raise DamagedCache(f"text index: {error}") from error

    def commit(self) -> None:
        if not (self._writer and self._has_changes):
            return
        try:
            self.records.flush()
            self.opstamp, self._has_changes = self._writer.commit(), False
            self._commits += 1
            is_time_to_reopen = self._commits % COMMITS_BEFORE_REOPENING == 0
            if self._folder and is_time_to_reopen:
                self.close()
                self._index = _configured(tantivy.Index.open(str(self._folder)))
            self._index.reload()
            searcher = self._index.searcher()
            if is_time_to_reopen or self._new_length > MAX_COMPOUND_UPDATE:
                compounds = Compounds(searcher)
            else:
                compounds = self.latest.compounds.updated(searcher, self._new_texts)
            self.latest = Shard(searcher, self.records, compounds)
            if self.records.size > 2 * self._size_in_use + MIN_COMPACTION:
                self._drop_old_records()
        except (OSError, ValueError) as error:
            raise DamagedCache(f"text index: {error}") from error
        self._new_texts, self._new_length = [], 0

    def close(self) -> None:
        """Releases the writer. Searching goes on working."""
        writer, self._writer = self._writer, None
        if writer:
            with suppress(ValueError):  # a failed merge loses nothing
                writer.wait_merging_threads()

    def _drop_old_records(self) -> None:
        in_use = self.latest.records(Query.all_query())
        self._size_in_use = self.records.size_of(in_use)
        if self.records.size > 1.5 * self._size_in_use:
            self.records = self.records.compacted(in_use)
            self.latest = Shard(self.latest.searcher, self.records, self.latest.compounds)


def note_number(path: str) -> int:
    """Hashes a path. With the hash in a fast field, a hit's note is known without its text."""
    return int.from_bytes(hashlib.blake2s(path.encode(), digest_size=8).digest())


def _configured(index: tantivy.Index) -> tantivy.Index:
    index.register_tokenizer("words", analyzer(stem=True))
    index.config_reader("manual")
    return index


def analyse(path: str, document: Document) -> Analysed:
    """Does all the work on a document that needs no index, so that any process can."""
    names = [document.title, *document.aliases.splitlines()]
    all_names, written = "\n".join(names), document.text[document.body_start :]
    titles, body = [prepare(name) for name in names if name], prepare(written)
    topics = [*(heading.text for heading in document.headings), *document.tags, document.summary]
    opening = body if len(body) <= OPENING else body[:OPENING].rpartition(" ")[0]
    parts = camel_parts(f"{all_names}\n{document.properties}\n{body}")
    texts = {
        "path": [path],
        "name": [],
        "language": [language] if (language := language_of(written)) else [],
        "title": titles + camel_parts(all_names),
        "text": [*titles, prepare(document.properties), body, *parts],
        "headings": [prepare("\n".join(topics)), opening],
    }
    for number, name in enumerate(names):
        if name:
            stemmed = (ALIAS if number else TITLE) + " ".join(uncached_terms(name))
            texts["name"] += (stemmed, AS_WRITTEN + normalize_name(name))
    length = estimated_length(body) + estimated_length(f"{all_names} {document.properties}")
    note = note_number(path) if document.subject == SELF and not document.page else 0
    return Analysed(texts, length, note, msgpack.encode(StoredDocument.of(path, document)))


def term_query(field: str, term: str, detail: str = "freq") -> Query:
    return Query.term_query(SCHEMA, field, term, detail)


def any_of(queries: Iterable[Query]) -> Query:
    clauses = [(Occur.Should, query) for query in queries]
    return clauses[0][1] if len(clauses) == 1 else Query.boolean_query(clauses)


class Shard:
    """One commit of one text index, without the files whose paths are in `masked`."""

    def __init__(
        self,
        searcher: Searcher,
        records: RecordLog,
        compounds: Compounds,
        masked: Collection[str] = frozenset(),
    ) -> None:
        self.searcher, self._records, self.compounds = searcher, records, compounds
        self.masked = masked
        self._counts: dict[tuple[str, str], int] = {}
        # tantivy's own count of documents and their average length, once `ranking` has read them.
        self.own_statistics: tuple[float, float] | None = None

    def without(self, paths: Collection[str]) -> "Shard":
        return Shard(self.searcher, self._records, self.compounds, {*self.masked, *paths})

    def search(self, query: Query, limit: int = sys.maxsize) -> list[Found]:
        """Passes over masked hits here, since tantivy would look up each path for each query."""
        masked = self._masked_records
        found = self._hits(query, limit + len(masked))
        return [each for each in found if each[2] not in masked][:limit] if masked else found

    def records(self, query: Query) -> list[int]:
        return [record for _, _, record in self.search(query)]

    def load(self, record: int) -> StoredDocument:
        return decode_stored(self._records.read(record))

    def count(self, term: str, field: str = "text") -> int:
        """Counts the documents that have a term."""
        if (count := self._counts.get((field, term))) is None:
            if not (most := self.searcher.doc_freq(field, term)):
                return 0
            if len(self._counts) > MAX_REMEMBERED:
                self._counts.clear()
            # Scoring nothing makes the count several times quicker.
            query = Query.const_score_query(term_query(field, term, "basic"), 0)
            if most < HITS_PER_PATH * len(self.masked):
                count = len(self.search(query))
            else:
                count = self.searcher.search(self._unmasked(query), 1).count  # type: ignore[attr-defined]
            self._counts[field, term] = count
        return count

    def terms_from(self, field: str, start: str, among: Query) -> list[tuple[str, int]]:
        found = self.searcher.terms_with_prefix(field, start, among)
        if sum(HITS_PER_QUERY + count for _, count in found) > HITS_PER_PATH * len(self.masked):
            masked = self._unmasked(among)
            return self.searcher.terms_with_prefix(field, start, masked) if self.masked else found
        queries = ((t, among.and_must_match(term_query(field, t, "basic"))) for t, _ in found)
        return [(term, count) for term, query in queries if (count := len(self.search(query)))]

    @cached_property
    def size(self) -> tuple[int, float]:
        """The number of documents, and the sum of their lengths."""
        wanted = {"length": {"stats": {"field": "length"}}}
        found = self.searcher.aggregate(self._unmasked(Query.all_query()), wanted)["length"]
        return found["count"], found["sum"]

    def _hits(self, query: Query, limit: int) -> list[Found]:
        hits = self.searcher.search(query, min(limit, self.searcher.num_docs + 1), count=False).hits
        records = self.searcher.fast_field_values("record", [address for _, address in hits])
        return [(*hit, record) for hit, record in zip(hits, cast(list[int], records), strict=True)]

    @cached_property
    def _masked_records(self) -> set[int]:
        return {hit[2] for hit in self._hits(self._mask, sys.maxsize)} if self.masked else set()

    def _unmasked(self, query: Query) -> Query:
        if not self.masked:
            return query
        return Query.boolean_query([(Occur.Must, query), (Occur.MustNot, self._mask)])

    @cached_property
    def _mask(self) -> Query:
        return Query.term_set_query(SCHEMA, "path", list(self.masked))


class Corpus:
    """The searchable text of one revision: the shards that together hold the files at `paths`.

    tantivy's own statistics cover one index, and count deleted documents until a merge removes
    them. These count exactly the documents that exist.
    """

    def __init__(self, shards: Sequence[Shard], paths: Iterable[str]) -> None:
        self.shards = [shard for shard in shards if shard.searcher.num_docs]
        self._paths = paths
        self.known_forms: dict[str, list[str]] = {}  # for `forms_of` to remember

    @cached_property
    def documents(self) -> int:
        return sum(shard.size[0] for shard in self.shards)

    @cached_property
    def average_length(self) -> float:
        return max(1, SHORTER * sum(shard.size[1] for shard in self.shards) / (self.documents or 1))

    @cached_property
    def languages(self) -> dict[str, float]:
        """Each language's share of the documents that are long enough to tell, largest first."""
        counts = self.terms_from("", "language")
        ordered = sorted(counts, key=lambda language: (-counts[language], language))
        return {language: counts[language] / counts.total() for language in ordered}

    @cached_property
    def path_of_note(self) -> dict[int, str]:
        """Maps each `note_number` to its path."""
        return {note_number(path): path for path in self._paths}

    def documents_of(self, path: str) -> list[StoredDocument]:
        """Returns what the index holds of one file, such as the pages of a PDF, in order."""
        query = term_query("path", path, "basic")
        found = [shard.load(record) for shard in self.shards for record in shard.records(query)]
        return sorted(found, key=lambda document: (document.page, document.line))

    def paths_with(self, terms: Iterable[str]) -> set[str]:
        """Returns the files that have all of these terms."""
        query = Query.boolean_query([(Occur.Must, term_query("text", t, "basic")) for t in terms])
        return {shard.load(record).path for shard in self.shards for record in shard.records(query)}

    def count(self, term: str, field: str = "text") -> int:
        """Counts the documents that have a term."""
        return sum([shard.count(term, field) for shard in self.shards])

    def terms_from(self, start: str, field: str = "text", language: str = "") -> Counter[str]:
        """Counts the documents, perhaps of one language, for each term that begins with `start`."""
        among = term_query("language", language, "basic") if language else Query.all_query()
        return self._terms_among(among, field, start)

    def vocabulary(self, start: str) -> set[str]:
        """Returns the terms that begin with `start`, and quickly, since some may be in no note."""
        return {t for s in self.shards for t, _ in s.searcher.terms_with_prefix("text", start)}

    def languages_with(self, term: str) -> Counter[str]:
        """Counts the documents that have a term, by their language."""
        return self._terms_among(term_query("text", term, "basic"), "language", "")

    def _terms_among(self, among: Query, field: str, start: str) -> Counter[str]:
        found: Counter[str] = Counter()
        for shard in self.shards:
            found.update(dict(shard.terms_from(field, start, among)))
        return +found

    def compounds_ending_in(self, term: str) -> Counter[str]:
        """Returns the longer terms that end in this one, each with its count of documents."""
        found = {each for shard in self.shards for each in shard.compounds.ending_in(term)}
        return +Counter({each: self.count(each) for each in found})


def idf(count: float, documents: float) -> float:
    """Returns BM25's inverse document frequency: the rarer a term, the higher."""
    return math.log(1 + (documents - count + 0.5) / (count + 0.5))
