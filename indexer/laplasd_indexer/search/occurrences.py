"""Finds where a query's words and regexes occur in a text.

Analysing a whole note, as tantivy's snippet generator does, takes far longer than the search. Here
`str.find` looks for a few *needles*, the letters with which a word is likely to begin, and only the
words found so are analysed. A spelling that no needle predicts, such as `École` for `ecole`, is
found once `learn_spellings` has seen it.
"""

import re
import time
from collections.abc import Iterable, Iterator

from laplasd_indexer.search.analysis import (
    HUMP,
    MARKS,
    PLUS_PLUS,
    SHARP,
    UNSPACED,
    Phrase,
    terms,
)
from laplasd_indexer.search.tree import Pattern, Words

MAX_NEEDLE = 12
CHUNK = 1000  # characters put in lower case at a time, since the first hit is often early
MAX_GAP = 200  # characters between the words of a phrase
REGEX_SECONDS = 2.0

_HALF_WIDTH = "\uff66-\uff9f"
_LETTER = rf"[^\W_{UNSPACED}{_HALF_WIDTH}]"
_WORD = re.compile(
    rf"(?:{_LETTER}++|[{MARKS}\u0900-\u0dff])++(?:{PLUS_PLUS}|{SHARP})?"
    rf"|[{UNSPACED}{_HALF_WIDTH}][\u3099\u309a\uff9e\uff9f]?"
)
_INSIDE_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")
_STARTS_CAMEL_PART = re.compile(rf"{HUMP}|(?<!{_LETTER})[A-Za-z]+?{HUMP}")
_CAMEL_PART = re.compile(f"[A-Za-z](?:(?!{HUMP})[A-Za-z])*")

Span = tuple[int, int]


class RegexBudget:
    """The time left for one query's regexes. Once it is spent, they raise `TimeoutError`."""

    def __init__(self) -> None:
        self._left = REGEX_SECONDS

    def spans(self, pattern: Pattern, text: str, start: int, end: int) -> Iterator[Span]:
        while start <= end:
            if self._left <= 0:
                raise TimeoutError
            began = time.thread_time()
            found = pattern.compiled.search(text, start, end, timeout=self._left, concurrent=True)
            self._left -= time.thread_time() - began
            if found is None:
                return
            yield min(found.span()), max(found.span())
            start = max(found.end() + (not found[0]), start + 1)


class PatternFinder:
    """Finds the matches of one regex."""

    def __init__(self, pattern: Pattern, budget: RegexBudget) -> None:
        self._pattern, self._budget = pattern, budget

    def spans(self, text: str, start: int, end: int) -> Iterator[Span]:
        return self._budget.spans(self._pattern, text, start, end)

    def learn_spellings(self, words: Iterable[str]) -> None:
        pass


class WordFinder:
    """Finds one word or phrase of a query, in any of its spellings."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._phrases: dict[str, list[Phrase]] = {}  # by first term, longest first
        for phrase in sorted(words.spellings, key=len, reverse=True):
            self._phrases.setdefault(phrase[0], []).append(phrase)
        self._needles: list[str] = []
        self._add_needles([*map(_needle_for, self._phrases), words.start, words.inside])
        if not words.text.isascii() and (typed := _WORD.search(words.text)):
            self._add_needles([_lower(typed[0])[: len(_needle_for(words.spellings[0][0]))]])

    def spans(self, text: str, start: int, end: int) -> Iterator[Span]:
        """Yields the occurrences that begin between two offsets, in order."""
        for base in range(start, end, CHUNK):
            length = min(CHUNK, end - base)
            chunk = _lower(text[base : base + length + MAX_NEEDLE])
            places = []
            for needle in self._needles:
                at = chunk.find(needle)
                while 0 <= at < length:
                    places.append(base + at)
                    at = chunk.find(needle, at + 1)
            for at in sorted(places):
                if at >= start and (stop := self._end_of_match(text, at)):
                    yield at, stop
                    start = stop

    def learn_spellings(self, words: Iterable[str]) -> None:
        """Adds a needle for each of a text's words that this one may begin with."""
        start = self._words.start or "\0"
        analysed = ((word, terms(word)) for word in words)
        self._add_needles(
            _lower(word)
            for word, its in analysed
            if its and (its[0] in self._phrases or its[0].startswith(start))
        )

    def _add_needles(self, needles: Iterable[str]) -> None:
        for needle in sorted(filter(None, needles)):
            if not needle.startswith(tuple(self._needles)):
                self._needles.append(needle[:MAX_NEEDLE])

    def _end_of_match(self, text: str, at: int) -> int | None:
        end = None if _INSIDE_WORD.match(text, at) else self._end_of_phrase(text, at, _WORD)
        if not end and _STARTS_CAMEL_PART.match(text, at):
            end = self._end_of_phrase(text, at, _CAMEL_PART)
        inside = self._words.inside
        if not end and inside and text[at : at + len(inside)].lower() == inside:
            return at + len(inside)
        return end

    def _end_of_phrase(self, text: str, at: int, unit: re.Pattern[str]) -> int | None:
        word = unit.match(text, at, at + MAX_GAP)
        if word is None or not (found := terms(word[0])):
            return None
        for phrase in self._phrases.get(found[0], ()):
            if end := word.end() if len(phrase) == 1 else _end_of(phrase, text, at, unit):
                return end
        return word.end() if self._words.start and found[0].startswith(self._words.start) else None


Finder = WordFinder | PatternFinder


def finder_of(sought: Words | Pattern, budget: RegexBudget) -> Finder:
    return WordFinder(sought) if isinstance(sought, Words) else PatternFinder(sought, budget)


def unusual_words(text: str) -> set[str]:
    """Returns the words that a needle may miss, which are those with letters outside ASCII."""
    return set() if text.isascii() else {w for w in _WORD.findall(text) if not w.isascii()}


def _needle_for(term: str) -> str:
    """Leaves off what analysis may have changed: `try` has the term `tri`, and `hoping` `hope`."""
    if term.endswith(("plusplus", "sharp")):
        return term[0]
    return term[:-1] if len(term) > 2 and term[-1] in "eil" else term


def _lower(text: str) -> str:
    """Lowers a text's case and keeps its length, which only `İ` would change."""
    return text.replace("İ", "I").lower()


def _end_of(phrase: Phrase, text: str, at: int, unit: re.Pattern[str]) -> int | None:
    for word in unit.finditer(text, at, at + MAX_GAP * len(phrase)):
        found = terms(word[0])[: len(phrase)]
        if found != phrase[: len(found)]:
            break
        phrase = phrase[len(found) :]
        if not phrase:
            return word.end()
    return None
