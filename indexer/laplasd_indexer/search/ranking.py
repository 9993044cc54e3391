"""Ranks hits by a score that depends only on the files, however the index came to be.

A score is BM25 over a document's whole text, plus bonuses for its names and headings. tantivy
finds the best candidates by the same formula, but with its own average length, which drifts with
every deletion and merge. So each candidate's BM25 is computed again, and a hit is yielded only once
no unseen candidate could still overtake it. tantivy's API gives a term's count in a document
nowhere but in a score's explanation, so that is where it is read.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heappop, heappush, merge
from itertools import count

import msgspec
from tantivy import DocAddress, Occur, Query

from laplasd_indexer.search.analysis import Phrase
from laplasd_indexer.search.corpus import Corpus, Shard, any_of, idf, term_query
from laplasd_indexer.search.plan import BONUS_STEP, Plan, Spelling
from laplasd_indexer.search.stored import StoredDocument
from laplasd_indexer.syntax.facts import SELF

K1, B = 1.2, 0.75  # fixed in tantivy
ROUNDING = 1e-5  # more than tantivy's 32-bit sums can be off by
MANY = 32  # from this many hits on, their paths are looked up without loading their text


class Candidate:
    """A document that matches. Given the path of its `note`, it loads its text only on demand."""

    entity: str  # left for `Weigh` to fill in
    has_every_word = False  # known only of a ranked hit

    def __init__(self, shard: Shard, record: int, note: str | None = None) -> None:
        self._shard, self._record = shard, record
        self._document: StoredDocument | None = None
        if note is None:
            its = self._document = shard.load(record)
            self.path, self.subject = its.path, its.subject
            self.page, self.line = its.page, its.line
        else:
            self.path, self.page, self.line, self.subject = note, 0, 1, SELF

    @property
    def document(self) -> StoredDocument:
        if self._document is None:
            self._document = self._shard.load(self._record)
        return self._document

    def forget_text(self) -> None:
        self._document = None

    def __lt__(self, other: "Candidate") -> bool:
        return self.place < other.place

    @property
    def place(self) -> tuple[str, int, int, str]:
        """Orders candidates whose scores are equal."""
        return self.path, self.page, self.line, self.subject


Weigh = Callable[[Candidate], float]  # a factor for the score: at most 1, and 0 to drop the hit
Ranked = Iterator[tuple[float, Candidate]]
_Hit = tuple[DocAddress, int]  # with the number of its record
_Scored = tuple[list[_Hit], bool]  # hits with one score, and whether they have every word


def ranked(corpus: Corpus, plan: Plan, weigh: Weigh, expected: int) -> Ranked:
    """Yields every hit, best first and ties by path. About `expected` of them will be taken."""
    each = [_ShardRanking(corpus, shard, plan, weigh).hits(expected) for shard in corpus.shards]
    return each[0] if len(each) == 1 else merge(*each, key=lambda hit: (-hit[0], hit[1]))


def unranked(corpus: Corpus, plan: Plan) -> Iterator[Candidate]:
    for shard in corpus.shards:
        found = shard.search(plan.filter, shard.searcher.num_docs)
        hits = zip([address for _, address in found], shard.records_of(found), strict=True)
        yield from _candidates(corpus, shard, list(hits))


class _Explanation(msgspec.Struct, gc=False):
    """A node of tantivy's account of a score. BM25 is `(k1 + 1) * idf * saturation`."""

    value: float
    details: "list[_Explanation]" = []


_decode_explanation = msgspec.json.Decoder(_Explanation).decode


class _ShardRanking:
    def __init__(self, corpus: Corpus, shard: Shard, plan: Plan, weigh: Weigh) -> None:
        self._corpus, self._shard, self._weigh = corpus, shard, weigh
        self._words = [
            [each for each in spellings if all(map(shard.count, each.phrase))]
            for spellings in plan.words
        ]
        scored = [self._best_of(spellings) for spellings in self._words]
        clauses = [(Occur.Must if plan.needs_all else Occur.Should, query) for query in scored]
        if not plan.needs_all:
            clauses.append((Occur.Must, Query.const_score_query(plan.filter, 0)))
        self._query = Query.boolean_query(clauses + [(Occur.Should, q) for q in plan.bonuses])
        self._most_gained = 0.0  # by any hit, when it is scored again
        if any(self._words) and shard.own_statistics:
            root = max(1, corpus.average_length / shard.own_statistics[1]) ** 0.5
            weights = sum(spellings[0].weight for spellings in self._words if spellings)
            self._most_gained = weights * (K1 + 1) * (root - 1) / (root + 1)
        # A heap of hits that are scored but not yet yielded. Each entry has its negated score, a
        # serial number, and either hits that are not loaded yet or one that is already weighed.
        self._waiting: list[tuple[float, int, _Scored | Candidate]] = []
        self._serial = count()

    def hits(self, expected: int) -> Ranked:
        waiting = self._waiting
        for rough, tie in self._ties(2 * expected + MANY):
            # The expected hits are scored in one go, which is quicker than by turns with loading.
            most = (rough + self._most_gained) * (1 + ROUNDING)
            if expected <= 0 and waiting and -waiting[0][0] > most:
                yield from self._above(most)
            expected -= len(tie)
            # Two different documents may tie by chance, but more than two are copies.
            for alike in [tie] if len(tie) > 2 else [[each] for each in tie]:
                score, has_every_word = self._score(rough, alike[0][0])
                heappush(waiting, (-score, next(self._serial), (alike, has_every_word)))
        yield from self._above(-1)

    def _above(self, limit: float) -> Ranked:
        """Yields the waiting hits that score more than `limit`."""
        waiting = self._waiting
        while waiting and (score := -waiting[0][0]) > limit:
            tied: list[Candidate] = []
            while waiting and waiting[0][0] == -score:
                entry = heappop(waiting)[2]
                if isinstance(entry, Candidate):
                    tied.append(entry)
                    continue
                hits, has_every_word = entry
                for candidate in _candidates(self._corpus, self._shard, hits):
                    candidate.has_every_word = has_every_word
                    weight = self._weigh(candidate)
                    if weight < 1 or len(tied) >= MANY:
                        candidate.forget_text()
                    if weight == 1:
                        tied.append(candidate)
                    elif weight:
                        heappush(waiting, (-score * weight, next(self._serial), candidate))
            tied.sort()
            for candidate in tied:
                yield score, candidate

    def _ties(self, limit: int) -> Iterator[tuple[float, list[_Hit]]]:
        """Yields tantivy's hits grouped by its own score, fetching more as they run out."""
        served = 0
        while True:
            found = self._shard.search(self._query, limit)[served:]
            is_all, tie, last = served + len(found) < limit, list[_Hit](), 0.0
            for (score, address), record in zip(found, self._shard.records_of(found), strict=True):
                if tie and score != last:
                    yield last, tie
                    served, tie = served + len(tie), []
                tie.append((address, record))
                last = score
            # The last tie may be cut short, but nothing unseen scores more.
            yield last, tie if is_all else []
            if is_all:
                return
            limit *= 8

    def _score(self, rough: float, address: DocAddress) -> tuple[float, bool]:
        """Replaces the BM25 in tantivy's score by one with the true average length.

        It also returns whether the document has every word.
        """
        bonus, score, average = rough, 0.0, self._corpus.average_length
        has_every_word = True
        for spellings in self._words:
            theirs = ours = 0.0
            for _, query, weight in spellings:
                if bm25 := self._explain(query, address):
                    saturation = bm25.details[2]
                    times, length = saturation.details[0].value, saturation.details[3].value
                    theirs = max(theirs, weight * saturation.value)
                    ours = max(ours, weight * times / (times + K1 * (1 - B + B * length / average)))
            bonus -= (K1 + 1) * theirs
            score += (K1 + 1) * ours
            has_every_word = has_every_word and ours > 0
        return score + round(bonus / BONUS_STEP) * BONUS_STEP, has_every_word

    def _explain(self, query: Query, address: DocAddress) -> _Explanation | None:
        """Explains a term's or a phrase's score, or returns None if the document lacks it."""
        try:
            node = _decode_explanation(query.explain(self._shard.searcher, address).to_json())
        except ValueError:
            return None
        return node.details[0] if len(node.details) == 1 else node

    def _best_of(self, spellings: list[Spelling]) -> Query:
        """Scores a word by its best spelling, with our idf in place of tantivy's."""
        boosted = [Query.boost_query(q, weight / self._their_idf(p)) for p, q, weight in spellings]
        return any_of(boosted) if len(boosted) < 2 else Query.disjunction_max_query(boosted)

    def _their_idf(self, phrase: Phrase) -> float:
        shard = self._shard
        if shard.own_statistics is None:
            query = term_query("text", phrase[0])
            bm25 = self._explain(query, shard.search(query, 1)[0][1])
            assert bm25
            _, rarity, saturation = bm25.details
            shard.own_statistics = rarity.details[1].value, saturation.details[4].value
        documents = shard.own_statistics[0]
        return sum(idf(shard.searcher.doc_freq("text", term), documents) for term in phrase)


def _candidates(corpus: Corpus, shard: Shard, hits: Sequence[_Hit]) -> Iterable[Candidate]:
    if len(hits) < MANY:
        return [Candidate(shard, record) for _, record in hits]
    numbers = shard.searcher.fast_field_values("note", [address for address, _ in hits])
    notes = (corpus.path_of_note.get(int(number or 0)) for number in numbers)
    return (Candidate(shard, record, note) for (_, record), note in zip(hits, notes, strict=True))
