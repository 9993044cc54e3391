"""The searchable text of one revision, which may lie in several indexes, and its statistics.

tantivy's own statistics cover one index, and count deleted documents until a merge removes them.
These count exactly the documents that exist.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from tantivy import DocAddress, Occur, Query, Searcher

from laplasd_indexer.search.record_log import RecordLog, StoredDocument, decode_stored
from laplasd_indexer.search.text_index import (
    SCHEMA,
    Compounds,
    TextIndex,
    note_number,
    record_numbers,
)

MAX_REMEMBERED = 20_000  # counts of terms
# An average length a little below tantivy's own means that no hit gains by being scored again,
# so that few hits need to be.
SHORTER = 0.95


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

    @classmethod
    def of(cls, text: TextIndex) -> "Shard":
        return cls(text.searcher, text.records, text.compounds)

    def without(self, paths: Collection[str]) -> "Shard":
        return Shard(self.searcher, self._records, self.compounds, {*self.masked, *paths})

    def search(self, query: Query, limit: int) -> list[tuple[float, DocAddress]]:
        limit = min(limit, self.searcher.num_docs + 1)
        return self.searcher.search(self._unmasked(query), limit, count=False).hits

    def records_of(self, hits: list[tuple[float, DocAddress]]) -> list[int]:
        return record_numbers(self.searcher, [address for _, address in hits])

    def load(self, record: int) -> StoredDocument:
        return decode_stored(self._records.read(record))

    def count(self, term: str, field: str = "text") -> int:
        """Counts the documents that have a term."""
        if (count := self._counts.get((field, term))) is None:
            if not self.searcher.doc_freq(field, term):
                return 0
            if len(self._counts) > MAX_REMEMBERED:
                self._counts.clear()
            # Scoring nothing makes the count several times quicker.
            query = self._unmasked(Query.const_score_query(term_query(field, term, "basic"), 0))
            count = self._counts[field, term] = self.searcher.search(query, 1).count  # type: ignore[attr-defined]
        return count

    def terms_from(self, field: str, start: str) -> list[tuple[str, int]]:
        return self.searcher.terms_with_prefix(field, start, self._unmasked(Query.all_query()))

    @cached_property
    def size(self) -> tuple[int, float]:
        """The number of documents, and the sum of their lengths."""
        wanted = {"length": {"stats": {"field": "length"}}}
        found = self.searcher.aggregate(self._unmasked(Query.all_query()), wanted)["length"]
        return found["count"], found["sum"]

    def _unmasked(self, query: Query) -> Query:
        if not self.masked:
            return query
        return Query.boolean_query([(Occur.Must, query), (Occur.MustNot, self._mask)])

    @cached_property
    def _mask(self) -> Query:
        return Query.term_set_query(SCHEMA, "path", list(self.masked))


class Corpus:
    """The shards that together hold the text of the files at `paths`."""

    def __init__(self, shards: Sequence[Shard], paths: Iterable[str]) -> None:
        self.shards = [shard for shard in shards if shard.searcher.num_docs]
        self._paths = paths

    @cached_property
    def documents(self) -> int:
        return sum(shard.size[0] for shard in self.shards)

    @cached_property
    def average_length(self) -> float:
        return max(1, SHORTER * sum(shard.size[1] for shard in self.shards) / (self.documents or 1))

    @cached_property
    def path_of_note(self) -> dict[int, str]:
        """Maps each `note_number` to its path."""
        return {note_number(path): path for path in self._paths}

    def documents_of(self, path: str) -> list[StoredDocument]:
        """Returns what the index holds of one file, such as the pages of a PDF, in order."""
        query = term_query("path", path, "basic")
        found = [
            shard.load(record)
            for shard in self.shards
            for record in shard.records_of(shard.search(query, self.documents + 1))
        ]
        return sorted(found, key=lambda document: (document.page, document.line))

    def count(self, term: str, field: str = "text") -> int:
        """Counts the documents that have a term."""
        return sum([shard.count(term, field) for shard in self.shards])

    def terms_from(self, start: str, field: str = "text") -> Counter[str]:
        """Returns the terms that begin with `start`, each with its count of documents."""
        found: Counter[str] = Counter()
        for shard in self.shards:
            found.update(dict(shard.terms_from(field, start)))
        return +found

    def compounds_ending_in(self, term: str) -> Counter[str]:
        """Returns the longer terms that end in this one, each with its count of documents."""
        found = {each for shard in self.shards for each in shard.compounds.ending_in(term)}
        return +Counter({each: self.count(each) for each in found})


def idf(count: float, documents: float) -> float:
    """Returns BM25's inverse document frequency: the rarer a term, the higher."""
    return math.log(1 + (documents - count + 0.5) / (count + 0.5))
