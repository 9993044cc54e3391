"""Translates a query tree into tantivy queries: what may match, what scores, what earns a bonus."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise, product
from typing import NamedTuple

from tantivy import Occur, Query

from laplasd_indexer.names import normalize_name
from laplasd_indexer.search.analysis import Phrase
from laplasd_indexer.search.corpus import Corpus, any_of, idf, term_query
from laplasd_indexer.search.text_index import ALIAS, AS_WRITTEN, SCHEMA, TITLE
from laplasd_indexer.search.tree import (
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

# Bonuses, as multiples of the rarity of the words that earn them.
IN_TITLE = 1.1  # of their rarity among titles, where even a common word may be telling
IN_HEADING = 0.4
IS_TITLE, IS_ALIAS = 3.0, 2.5
NAMES_A_NOTE = 0.6  # some of a sentence's words are a note's whole name
ADJACENT = 0.2
IN_A_ROW = 1.0  # all of a sentence's words, as a phrase
IS_NAME_AS_WRITTEN = 1.0  # in points

BONUS_STEP = 1 / 64  # so that a sum of bonuses can be told from rounding error
MAX_NAMES = 200
MAX_NAME_WORDS = 3


class Spelling(NamedTuple):
    """One way in which a word may be written, its query, and the word's rarity."""

    phrase: Phrase
    query: Query
    weight: float


class Plan:
    """The tantivy queries for one attempt.

    `typed` is the query's words in their order, with those that `tree` leaves out. `words` holds
    the spellings of each word that scores, and `needs_all` says that they are the whole query.
    """

    def __init__(self, corpus: Corpus, tree: Node, typed: list[Words], text: str) -> None:
        self._corpus, self._tree, self._typed, self._text = corpus, tree, typed, text
        self._sought = list({(w.spellings, w.start): w for w in sought_words(tree)}.values())
        self._rarities: dict[tuple[Phrase, ...], float] = {}
        self.needs_all = bool(self._sought) and all(
            isinstance(node, Words) and not node.start and not node.inside
            for node in conjuncts(tree)
        )
        self.words = [
            [Spelling(p, phrase_query("text", p), self.rarity(words)) for p in words.spellings]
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
            yield _words_query("title", words), IN_TITLE * share * self._rarity_in("title", words)
            yield _words_query("headings", words), IN_HEADING * share * self.rarity(words)
        if names := _spelled_out(self._typed):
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
                if rarity := sum(self.rarity(w) for w in run if w.spellings in counted):
                    names = (_named(k + name) for name in _spelled_out(run) for k in (TITLE, ALIAS))
                    yield any_of(names), NAMES_A_NOTE * rarity

    def rarity(self, words: Words) -> float:
        if words.spellings not in self._rarities:
            self._rarities[words.spellings] = self._rarity_in("text", words)
        return self._rarities[words.spellings]

    def _rarity_in(self, field: str, words: Words) -> float:
        """Returns a word's idf. Its spellings count as one, so that a rare guess gains nothing."""
        corpus, spellings = self._corpus, words.spellings
        if len(spellings) == 1:
            return sum(idf(corpus.count(term, field), corpus.documents) for term in spellings[0])
        count = sum(min(corpus.count(term, field) for term in phrase) for phrase in spellings)
        return idf(min(count, corpus.documents), corpus.documents)


def phrase_query(field: str, phrase: Phrase) -> Query:
    if len(phrase) == 1:
        return term_query(field, phrase[0])
    return Query.phrase_query(SCHEMA, field, list(phrase))


def _named(name: str) -> Query:
    return term_query("name", name, "basic")


def _spelled_out(run: list[Words]) -> list[str]:
    """Returns the names that a run of words may spell, as the `name` field holds them."""
    choices = islice(product(*(words.spellings for words in run)), MAX_NAMES) if run else ()
    return [" ".join(term for phrase in choice for term in phrase) for choice in choices]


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
