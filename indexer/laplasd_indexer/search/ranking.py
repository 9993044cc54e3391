"""Scores that depend only on the files, however the index came to be.

A score is BM25 over a document's whole text, plus bonuses for its names and headings. tantivy
finds the best candidates by the same formula, but with its own average length, which drifts with
every deletion and merge. So each candidate's BM25 is worked out again from the counts in tantivy's
explanation, and a hit is given out only once no unseen candidate could still pass it.
"""

import heapq
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from tantivy import DocAddress, Occur, Query

from laplasd_indexer.search.analysis import Phrase
from laplasd_indexer.search.corpus import Corpus, Shard, any_of, idf, term_query
from laplasd_indexer.search.plan import BONUS_STEP, Plan, Scored
from laplasd_indexer.search.text_index import Stored
from laplasd_indexer.syntax.facts import SELF

K1, B = 1.2, 0.75  # fixed in tantivy
ROUNDING = 1e-4  # more than tantivy's 32-bit sums can be off by
MANY = 32  # as many hits with one score are alike, and are told apart without unpacking them

_OF_A_DOCUMENT = ('"freq,', '"dl,', '"avgdl,')


class Candidate:
    """A document whose text is unpacked only if it is needed."""

    __slots__ = ("_address", "_shard", "_stored", "line", "page", "path", "subject")

    def __init__(self, shard: Shard, address: DocAddress, note: str | None = None) -> None:
        self._shard, self._address = shard, address
        self._stored: Stored | None = None
        self.path, self.page, self.line, self.subject = note or "", 0, 1, SELF
        if note is None:
            its = self.stored
            self.path, self.page, self.line = its.path, its.page, its.line
            self.subject = its.subject

    @property
    def stored(self) -> Stored:
        if self._stored is None:
            self._stored = self._shard.load(self._address)
        return self._stored

    def forget_text(self) -> None:
        self._stored = None

    def __lt__(self, other: "Candidate") -> bool:
        return self.place < other.place

    @property
    def place(self) -> tuple[str, int, int, str]:
        return self.path, self.page, self.line, self.subject


Weigh = Callable[[Candidate], float]  # at most 1; 0 leaves it out
Ranked = Iterator[tuple[float, Candidate]]


def ranked(corpus: Corpus, plan: Plan, weigh: Weigh, expected: int) -> Ranked:
    """Every hit, best first, ties by path. It starts by fetching a few more than `expected`."""
    each = [_ShardRanking(corpus, shard, plan).hits(weigh, expected) for shard in corpus.shards]
    return ((-negated, candidate) for negated, candidate in heapq.merge(*each))


def unranked(corpus: Corpus, plan: Plan) -> Iterator[Candidate]:
    for shard in corpus.shards:
        hits = shard.search(plan.filter, shard.searcher.num_docs)
        yield from _candidates(corpus, shard, [address for _, address in hits])


class _ShardRanking:
    def __init__(self, corpus: Corpus, shard: Shard, plan: Plan) -> None:
        self._corpus, self._shard = corpus, shard
        self._groups = [
            [each for each in group if all(map(shard.count, each.phrase))] for group in plan.groups
        ]
        scored = [self._best_of(group) for group in self._groups]
        clauses = [(Occur.Must if plan.needs_all else Occur.Should, query) for query in scored]
        if not plan.needs_all:
            clauses.append((Occur.Must, Query.const_score_query(plan.filter, 0)))
        self._query = Query.boolean_query(clauses + [(Occur.Should, q) for q in plan.bonuses])
        self._most_gained = 0.0
        if any(self._groups) and shard.own_statistics:
            root = max(1, corpus.average_length / shard.own_statistics[1]) ** 0.5
            weights = sum(group[0].weight for group in self._groups if group)
            self._most_gained = weights * (K1 + 1) * (root - 1) / (root + 1)

    def hits(self, weigh: Weigh, expected: int) -> Ranked:
        """With scores negated, so that they sort first."""
        waiting: list[tuple[float, Candidate]] = []
        for rough, addresses in self._ties(2 * expected + MANY):
            reachable = (rough + self._most_gained) * (1 + ROUNDING)
            while waiting and -waiting[0][0] > reachable:
                yield heapq.heappop(waiting)
            score = None
            candidates = _candidates(self._corpus, self._shard, addresses)
            for address, candidate in zip(addresses, candidates, strict=True):
                if weight := weigh(candidate):
                    if score is None or len(addresses) < MANY:
                        score = self._score(rough, address)
                    heapq.heappush(waiting, (-score * weight, candidate))
                    if len(waiting) > expected + MANY:
                        candidate.forget_text()
        while waiting:
            yield heapq.heappop(waiting)

    def _ties(self, limit: int) -> Iterator[tuple[float, list[DocAddress]]]:
        served = 0
        while True:
            hits = self._shard.search(self._query, limit)
            ties = [(s, [a for _, a in tie]) for s, tie in groupby(hits[served:], itemgetter(0))]
            if len(hits) < limit:
                yield from ties
                return
            yield from ties[:-1]
            yield ties[-1][0], []  # it may be cut short, but nothing unseen scores more
            served, limit = len(hits) - len(ties[-1][1]), limit * 8

    def _score(self, rough: float, address: DocAddress) -> float:
        bonus, score, average = rough, 0.0, self._corpus.average_length
        for group in self._groups:
            theirs = ours = 0.0
            for _, query, weight in group:
                if explained := self._explained(query, address):
                    times, length, its_average = (_number(explained, n) for n in _OF_A_DOCUMENT)
                    theirs = max(theirs, weight * _saturated(times, length / its_average))
                    ours = max(ours, weight * _saturated(times, length / average))
            bonus -= theirs
            score += ours
        return score + round(bonus / BONUS_STEP) * BONUS_STEP

    def _explained(self, query: Query, address: DocAddress) -> str:
        try:
            return query.explain(self._shard.searcher, address).to_json()
        except ValueError:  # it is not in that document
            return ""

    def _best_of(self, group: list[Scored]) -> Query:
        boosted = [Query.boost_query(q, weight / self._their_idf(p)) for p, q, weight in group]
        if len(boosted) < 2:
            return any_of(boosted)
        return Query.disjunction_max_query(boosted)

    def _their_idf(self, phrase: Phrase) -> float:
        shard = self._shard
        if shard.own_statistics is None:
            query = term_query("text", phrase[0])
            explained = self._explained(query, shard.search(query, 1)[0][1])
            shard.own_statistics = _number(explained, '"N,'), _number(explained, '"avgdl,')
        documents = shard.own_statistics[0]
        return sum(idf(shard.searcher.doc_freq("text", term), documents) for term in phrase)


def _number(explained: str, description: str) -> float:
    """The value before a description. Parsing all of the JSON takes longer than the search."""
    end = explained.rindex(",", 0, explained.rindex(description))
    return float(explained[explained.rindex(" ", 0, end) : end])


def _saturated(times: float, relative_length: float) -> float:
    return (K1 + 1) * times / (times + K1 * (1 - B + B * relative_length))


def _candidates(corpus: Corpus, shard: Shard, addresses: list[DocAddress]) -> Iterator[Candidate]:
    if len(addresses) < MANY:
        yield from (Candidate(shard, address) for address in addresses)
        return
    numbers = shard.searcher.fast_field_values("note", addresses)
    for address, number in zip(addresses, numbers, strict=True):
        yield Candidate(shard, address, corpus.path_of_note.get(int(number or 0)))
