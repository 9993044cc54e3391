"""Finds the compound words that end in a given word, such as `Stromrechnung` for `Rechnung`.

tantivy finds terms quickly only by how they begin, so the long ones are filed here by how they end.
The file may hold terms that no note has any more.
"""

import string
from collections.abc import Iterable

from tantivy import Searcher

from laplasd_indexer.search.analysis import uncached_terms

MIN_FIRST_PART, MIN_LAST_PART = 3, 4  # letters


class Compounds:
    """The long terms in Latin letters of one index. They are read on first use."""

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
        alike = self._by_ending.get(term[-MIN_LAST_PART:], "").split()
        return [each for each in alike if each.endswith(term, MIN_FIRST_PART)]

    def updated(self, searcher: Searcher, new_texts: Iterable[str]) -> "Compounds":
        """Returns the compounds of a later commit, which added these texts."""
        later = Compounds(searcher)
        if (known := self._by_ending) is not None:
            terms = set(uncached_terms("\n".join(new_texts)))
            _add(known, [t for t in terms if f" {t} " not in known.get(t[-MIN_LAST_PART:], "")])
            later._by_ending = known  # to earlier commits, the new terms are merely absent ones
        return later


def _add(by_ending: dict[str, str], terms: Iterable[str]) -> None:
    for term in terms:
        if len(term) >= MIN_FIRST_PART + MIN_LAST_PART and term.isascii() and term.isalpha():
            ending = term[-MIN_LAST_PART:]
            by_ending[ending] = f"{by_ending.get(ending, ' ')}{term} "
