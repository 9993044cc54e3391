"""Finds the compound words that end in a given word, such as `Stromrechnung` for `Rechnung`.

tantivy finds terms quickly only by how they begin, so the long ones are kept here, spelled
backwards and sorted. The list may hold terms that no note has any more.
"""

import string
from bisect import bisect_left
from collections.abc import Iterable
from itertools import chain, takewhile

from tantivy import Searcher

from laplasd_indexer.search.analysis import uncached_terms

MIN_FIRST_PART, MIN_LAST_PART = 3, 4  # letters


class Compounds:
    """The long terms in Latin letters of one index. They are read on first use."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self._backwards: list[str] | None = None

    def ending_in(self, term: str) -> list[str]:
        if self._backwards is None:
            rows = (
                self._searcher.terms_with_prefix("text", each) for each in string.ascii_lowercase
            )
            self._backwards = sorted(_backwards(term for term, _ in chain.from_iterable(rows)))
        ending, known = term[::-1], self._backwards
        following = (known[at] for at in range(bisect_left(known, ending), len(known)))
        found = takewhile(lambda each: each.startswith(ending), following)
        return [each[::-1] for each in found if len(each) >= len(term) + MIN_FIRST_PART]

    def updated(self, searcher: Searcher, new_texts: Iterable[str]) -> "Compounds":
        """Returns the list for a later commit, which added these texts."""
        later, known = Compounds(searcher), self._backwards
        if known is not None:
            later._backwards = known = known.copy()
            for term in _backwards(uncached_terms("\n".join(new_texts))):
                at = bisect_left(known, term)
                if known[at : at + 1] != [term]:
                    known.insert(at, term)
        return later


def _backwards(terms: Iterable[str]) -> set[str]:
    shortest = MIN_FIRST_PART + MIN_LAST_PART
    return {t[::-1] for t in terms if len(t) >= shortest and t.isascii() and t.isalpha()}
