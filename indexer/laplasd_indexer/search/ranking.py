"""Ranks hits by a score that depends only on the files, however the index came to be.

A score is BM25 over a document's whole text, plus bonuses for its names and headings. tantivy
finds the best candidates by the same formula, but with its own average length, which drifts with
every deletion and merge. So each candidate's BM25 is computed again, and a hit is yielded only once
no unseen candidate could still overtake it. tantivy's API gives a term's count in a document
nowhere but in a score's explanation, so that is where it is read.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from heapq import heappop, heappush, merge
from itertools import chain, count, groupby, islice, pairwise, product
from math import prod
from operator import itemgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from tantivy import DocAddress, Occur, Query

from laplasd_indexer.names import normalize_name
from laplasd_indexer.search.analysis import Phrase
from laplasd_indexer.search.query import (
    TEXT_SCOPES,
    All,
    Either,
    Node,
    Not,
    Within,
    Words,
    conjuncts,
    is_only_words,
    sought_words,
)
from laplasd_indexer.search.record_log import StoredDocument
from laplasd_indexer.search.text_index import (
    ALIAS,
    AS_WRITTEN,
    SCHEMA,
    TITLE,
    Corpus,
    Found,
    Shard,
    any_of,
    idf,
    term_query,
)
from laplasd_indexer.syntax.facts import SELF

# Bonuses, as multiples of the rarity of the words that earn them.
IN_TITLE = 1.1  # of their rarity among titles, where even a common word may be telling
IN_HEADING = 0.4
IS_TITLE, IS_ALIAS = 3.0, 2.5
NAMES_A_NOTE = 0.6  # some of a sentence's words are a note's whole name
ADJACENT = 0.2
IN_A_ROW = 1.0  # all of a sentence's words, as a phrase
IS_NAME_AS_WRITTEN = 1.0  # in points

RESPELLED = 0.8  # the factor for another form or spelling than the one typed
BONUS_STEP = 1 / 64  # so that a sum of bonuses can be told from rounding error
MAX_NAMES = 200
MAX_NAME_WORDS = 3

K1, B = 1.2, 0.75  # fixed in tantivy
ROUNDING = 1e-5  # more than tantivy's 32-bit sums can be off by
SPARE = 8  # hits fetched beyond twice those expected, since some are dropped
MANY = 32  # from this many hits on, their paths are looked up without loading their text


class Spelling(NamedTuple):
    """One way in which a word may be written, its query, and the word's rarity."""

    phrase: Phrase
    query: Query
    weight: float


class Plan:
    """The tantivy queries for one attempt: what may match, what scores, what earns a bonus.

    `typed` is the query's words in their order, with those that `tree` leaves out. `words` holds
    the spellings of each word that scores, and `needs_all` says that they are the whole query.
    """

    def __init__(self, corpus: Corpus, tree: Node, typed: list[Words], text: str) -> None:
        self._corpus, self._tree, self._typed, self._text = corpus, tree, typed, text
        self._sought = list({(w.spellings, w.start): w for w in sought_words(tree)}.values())
        self._rarities: dict[tuple[Phrase, ...], float] = {}
        self._titled: dict[Words, Words] = {}
        self.needs_all = bool(self._sought) and all(
            isinstance(node, Words) and not node.start and not node.inside
            for node in conjuncts(tree)
        )
        self.words = [
            [
                Spelling(p, phrase_query("text", p), self.rarity(words) * (RESPELLED if n else 1))
                for n, p in enumerate(words.spellings)
            ]
            for words in self._sought
        ]

    @cached_property
    def filter(self) -> Query:
        """Matches every hit, and also any document that only a look at its text can rule out."""
        return _filter(self._tree)

    @cached_property
    def bonuses(self) -> list[Query]:
        return [
            Query.const_score_query(query, max(1, round(points / BONUS_STEP)) * BONUS_STEP)
            for query, points in self._bonuses()
        ]

    def _bonuses(self) -> Iterator[tuple[Query, float]]:
        yield _named(AS_WRITTEN + normalize_name(self._text)), IS_NAME_AS_WRITTEN
        is_sentence = any(isinstance(node, Either) for node in conjuncts(self._tree))
        share = 1 / len(self._sought) ** 0.5 if is_sentence and self._sought else 1
        for words in self._sought:
            if (titled := self._in_titles(words)).spellings or words.start or words.inside:
                rarity = self._rarity_in("title", words)
                yield _words_query("title", titled), IN_TITLE * share * rarity
            yield _words_query("headings", words), IN_HEADING * share * self.rarity(words)
        if names := self._spelled_out(self._typed):
            rarity = 1 + sum(map(self.rarity, self._sought))
            yield any_of(_named(TITLE + name) for name in names), IS_TITLE * rarity
            yield any_of(_named(ALIAS + name) for name in names), IS_ALIAS * rarity
        if is_sentence:
            yield from self._neighbours()

    def _neighbours(self) -> Iterator[tuple[Query, float]]:
        """Yields the bonuses for words that follow each other, in the text or as a whole name."""
        counted = {words.spellings for words in self._sought}
        if len(self._sought) > 1:
            whole = tuple(term for words in self._sought for term in words.spellings[0])
            yield phrase_query("text", whole), IN_A_ROW * sum(map(self.rarity, self._sought))
        for pair in dict.fromkeys(pairwise(self._typed)):
            if all(words.spellings in counted for words in pair):
                phrase = pair[0].spellings[0] + pair[1].spellings[0]
                yield phrase_query("text", phrase), ADJACENT * sum(map(self.rarity, pair))
        for length in range(1, min(MAX_NAME_WORDS + 1, len(self._typed))):
            for start in range(len(self._typed) - length + 1):
                run = self._typed[start : start + length]
                rarity = sum(self.rarity(w) for w in run if w.spellings in counted)
                if rarity and (names := self._spelled_out(run)):
                    named = (_named(kind + name) for name in names for kind in (TITLE, ALIAS))
                    yield any_of(named), NAMES_A_NOTE * rarity

    def _spelled_out(self, run: list[Words]) -> list[str]:
        """Returns the names that a run of words may spell, as the `name` field holds them."""
        choices = product(*[self._in_titles(words).spellings for words in run]) if run else ()
        return [" ".join(chain(*choice)) for choice in islice(choices, MAX_NAMES)]

    def _in_titles(self, words: Words) -> Words:
        """Leaves out the spellings that no name has, since each would cost a query."""
        if words not in self._titled:
            kept = [p for p in words.spellings if all(self._corpus.count(t, "title") for t in p)]
            self._titled[words] = replace(words, spellings=tuple(kept))
        return self._titled[words]

    def rarity(self, words: Words) -> float:
        if words.spellings not in self._rarities:
            self._rarities[words.spellings] = self._rarity_in("text", words)
        return self._rarities[words.spellings]

    def _rarity_in(self, field: str, words: Words) -> float:
        """Returns a word's idf. Its spellings count as one, so that a rare guess gains nothing."""
        corpus, spellings = self._corpus, words.spellings
        if len(spellings) == 1:
            return sum(idf(corpus.count(term, field), corpus.documents) for term in spellings[0])
        # The share of documents that have none of them, if they occur independently.
        counts = (min(corpus.count(term, field) for term in phrase) for phrase in spellings)
        without = prod(1 - count / (corpus.documents or 1) for count in counts)
        return idf((1 - without) * corpus.documents, corpus.documents)


def phrase_query(field: str, phrase: Phrase) -> Query:
    if len(phrase) == 1:
        return term_query(field, phrase[0])
    return Query.phrase_query(SCHEMA, field, list(phrase))


def _named(name: str) -> Query:
    return term_query("name", name, "basic")


def _words_query(field: str, words: Words) -> Query:
    queries = [phrase_query(field, phrase) for phrase in words.spellings]
    if words.start:  # a regex would do the same, but takes five times as long to build
        queries.append(Query.fuzzy_term_query(SCHEMA, field, words.start, 0, prefix=True))
    elif words.inside:  # a term holds only letters and digits
        queries.append(Query.regex_query(SCHEMA, field, f".*{words.inside}.*"))
    return any_of(queries)


def _filter(node: Node) -> Query:
    if isinstance(node, Words):
        return _words_query("text", node)
    if isinstance(node, Either):
        return any_of(map(_filter, node.nodes))
    if isinstance(node, All) and node.nodes:
        return Query.boolean_query([(Occur.Must, _filter(each)) for each in node.nodes])
    if isinstance(node, Not) and is_only_words(node):
        return Query.all_query().and_must_not_match(_filter(node.node))
    if isinstance(node, Within) and node.scope in TEXT_SCOPES:
        return _filter(_without_negations(node.node))
    return Query.all_query()


def _without_negations(node: Node) -> Node:
    """Drops the negations, since what one line must lack, the rest of its note may have."""
    if isinstance(node, All | Either):
        return type(node)(tuple(map(_without_negations, node.nodes)))
    return All(()) if isinstance(node, Not) else node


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
_Scored = tuple[list[Found], bool]  # hits with one score, and whether they have every word


def ranked(corpus: Corpus, plan: Plan, weigh: Weigh, expected: int) -> Ranked:
    """Yields every hit, best first and ties by path. About `expected` of them will be taken."""
    each = [_ShardRanking(corpus, shard, plan, weigh).hits(expected) for shard in corpus.shards]
    return each[0] if len(each) == 1 else merge(*each, key=lambda hit: (-hit[0], hit[1]))


def unranked(corpus: Corpus, plan: Plan) -> Iterator[Candidate]:
    for shard in corpus.shards:
        yield from _candidates(corpus, shard, shard.search(plan.filter))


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
        for rough, tie in self._ties(2 * expected + SPARE):
            # The expected hits are scored in one go, which is quicker than by turns with loading.
            most = (rough + self._most_gained) * (1 + ROUNDING)
            if expected <= 0 and waiting and -waiting[0][0] > most:
                yield from self._above(most)
            expected -= len(tie)
            # Two different documents may tie by chance, but more than two are copies.
            for alike in [tie] if len(tie) > 2 else [[each] for each in tie]:
                score, has_every_word = self._score(rough, alike[0][1])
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

    def _ties(self, limit: int) -> Iterator[tuple[float, list[Found]]]:
        """Yields tantivy's hits grouped by its own score, fetching more as they run out."""
        served = 0
        while True:
            found = self._shard.search(self._query, limit)[served:]
            ties = [(score, list(tie)) for score, tie in groupby(found, key=itemgetter(0))]
            if served + len(found) < limit:
                yield from ties
                return
            # The last tie may be cut short, but nothing unseen scores more.
            last, cut_short = ties.pop()
            yield from (*ties, (last, []))
            served += len(found) - len(cut_short)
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
                if weight <= ours and weight <= theirs:  # however often it occurs, it scores less
                    break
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


def _candidates(corpus: Corpus, shard: Shard, hits: Sequence[Found]) -> Iterable[Candidate]:
    if len(hits) < MANY:
        return [Candidate(shard, record) for _, _, record in hits]
    numbers = shard.searcher.fast_field_values("note", [address for _, address, _ in hits])
    notes = (corpus.path_of_note.get(int(number or 0)) for number in numbers)
    return (Candidate(shard, hit[2], note) for hit, note in zip(hits, notes, strict=True))
