"""The text of one revision, which may lie in several indexes, and its statistics.

tantivy's own statistics count deleted documents until it merges them away, and cover one index.
These count exactly the documents that exist.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from tantivy import DocAddress, Occur, Query, Searcher

from laplasd_indexer.search.text_index import SCHEMA, Stored, decode_stored, note_number

MAX_REMEMBERED = 20_000
SHORTER = 0.95  # below tantivy's own average, no hit gains by rescoring, so few need it


def term_query(field: str, term: str, detail: str = "freq") -> Query:
    return Query.term_query(SCHEMA, field, term, detail)


def any_of(queries: Iterable[Query]) -> Query:
    clauses = [(Occur.Should, query) for query in queries]
    return clauses[0][1] if len(clauses) == 1 else Query.boolean_query(clauses)


class Shard:
    """One index, without the files in `masked`."""

    def __init__(self, searcher: Searcher, masked: Collection[str] = frozenset()) -> None:
        self.searcher = searcher
        self.masked = masked
        self._counts: dict[str, int] = {}
        self.own_statistics: tuple[float, float] | None = None  # see `ranking`

    def search(self, query: Query, limit: int) -> list[tuple[float, DocAddress]]:
        limit = min(limit, self.searcher.num_docs + 1)
        return self.searcher.search(self._unmasked(query), limit, count=False).hits

    def load(self, address: DocAddress) -> Stored:
        return decode_stored(self.searcher.doc(address)["stored"][0])

    def count(self, term: str) -> int:
        if term not in self._counts:
            if not self.searcher.doc_freq("text", term):
                return 0
            if len(self._counts) > MAX_REMEMBERED:
                self._counts.clear()
            found = self.searcher.search(self._unmasked(term_query("text", term)), 1)
            self._counts[term] = found.count  # type: ignore[attr-defined]
        return self._counts[term]

    def terms_from(self, field: str, start: str) -> list[tuple[str, int]]:
        return self.searcher.terms_with_prefix(field, start, self._unmasked(Query.all_query()))

    @cached_property
    def size(self) -> tuple[int, float]:
        """Its documents, and their length in all."""
        wanted = {"length": {"stats": {"field": "length"}}}
        found = self.searcher.aggregate(self._unmasked(Query.all_query()), wanted)["length"]
        return found["count"], found["sum"]

    def _unmasked(self, query: Query) -> Query:
        if not self.masked:
            return query
        return Query.boolean_query([(Occur.Must, query), (Occur.MustNot, self._mask)])

    @cached_property
    def _mask(self) -> Query:
        return any_of(term_query("path", path, "basic") for path in self.masked)


class Corpus:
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
        return {note_number(path): path for path in self._paths}

    def count(self, term: str) -> int:
        """Of the documents that hold it."""
        return sum(shard.count(term) for shard in self.shards)

    def rarity(self, term: str) -> float:
        return idf(self.count(term), self.documents)

    def terms_from(self, start: str, field: str = "text") -> Counter[str]:
        found: Counter[str] = Counter()
        for shard in self.shards:
            found.update(dict(shard.terms_from(field, start)))
        return +found


def idf(count: float, documents: float) -> float:
    return math.log(1 + (documents - count + 0.5) / (count + 0.5))
