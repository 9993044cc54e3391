"""Finds where a query's words and regexes occur in a text.

Analysing a whole note, as tantivy's snippet generator does, takes far longer than the search. Here
`find` looks for a few *needles*, the letters with which a word is likely to begin, and only the
words found so are analysed. A spelling that no needle predicts, such as `École` for `ecole`, is
found once `learn_spellings` has seen it.
"""

import re
import sys
import time
from collections.abc import Iterable

from laplasd_indexer.search.analysis import (
    HUMP,
    MARKS,
    PLUS_PLUS,
    SHARP,
    UNSPACED,
    Phrase,
    terms,
    uncached_terms,
)
from laplasd_indexer.search.tree import Pattern, Words

MAX_NEEDLE = 12
MAX_GAP = 200  # characters between the words of a phrase
REGEX_SECONDS = 2.0

_SEPARATOR = "0q0q0q"  # a term that no text is likely to have
_HALF_WIDTH = "\uff66-\uff9f"
_LETTER = rf"[^\W_{UNSPACED}{_HALF_WIDTH}]"
_MARK = rf"[{MARKS}\u0900-\u0dff]"
_VOICING = r"[\u3099\u309a\uff9e\uff9f]"
_WORD = re.compile(
    rf"(?:{_LETTER}++|{_MARK})++(?:{PLUS_PLUS}|{SHARP})?|[{UNSPACED}{_HALF_WIDTH}]{_VOICING}?"
)
_WHOLE_WORD = re.compile(rf"(?!(?<={_LETTER}){_LETTER})(?:{_WORD.pattern})")
_WORD_GOES_ON = re.compile(rf"(?<={_LETTER}){_LETTER}|{_MARK}|{_VOICING}|[+#]")
_STARTS_CAMEL_PART = re.compile(rf"{HUMP}|(?<!{_LETTER})[A-Za-z]+?{HUMP}")
_CAMEL_PART = re.compile(f"[A-Za-z](?:(?!{HUMP})[A-Za-z])*")

Span = tuple[int, int]
Spelled = tuple[str, str]  # a word as it is written, and its first term


class RegexBudget:
    """The time left for one query's regexes. Once it is spent, they raise `TimeoutError`."""

    def __init__(self) -> None:
        self._left = REGEX_SECONDS

    def search(self, pattern: Pattern, text: str, start: int, end: int) -> Span | None:
        if self._left <= 0:
            raise TimeoutError
        began = time.thread_time()
        found = pattern.compiled.search(text, start, end, timeout=self._left, concurrent=True)
        self._left -= time.thread_time() - began
        return (min(found.span()), max(found.span())) if found else None


class PatternFinder:
    """Finds the matches of one regex. Its methods are those of `WordFinder`."""

    def __init__(self, pattern: Pattern, budget: RegexBudget) -> None:
        self._pattern, self._budget = pattern, budget

    def likely_place(self, data: bytes, lowered: bytes, start: int, end: int) -> int:
        text = data[start:end].decode()
        found = self._budget.search(self._pattern, text, 0, len(text))
        return start + len(text[: found[0]].encode()) if found else -1

    def spans(
        self, text: str, lowered: str, start: int, end: int, most: int = sys.maxsize
    ) -> list[Span]:
        spans: list[Span] = []
        while start <= end and len(spans) < most:
            if not (found := self._budget.search(self._pattern, text, start, end)):
                break
            spans.append(found)
            start = max(found[1] + (found[0] == found[1]), start + 1)
        return spans

    def learn_spellings(self, spellings: Iterable[Spelled]) -> bool:
        return False


class WordFinder:
    """Finds one word or phrase of a query, in any of its spellings."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._phrases: dict[str, list[Phrase]] = {}  # by first term, longest first
        for phrase in sorted(words.spellings, key=len, reverse=True):
            self._phrases.setdefault(phrase[0], []).append(phrase)
        self._needles: tuple[str, ...] = ()
        self._encoded_needles: set[bytes] = set()
        self._add_needles([*map(_needle_for, self._phrases), words.start, words.inside])
        self._typed_phrase = ""
        first, *rest = words.spellings[0]
        if (rest or not words.text.isascii()) and (typed := list(_WORD.finditer(words.text))):
            self._add_needles([lower_case(typed[0][0])[: len(_needle_for(first))]])
            if rest and len(words.spellings) == 1:
                self._typed_phrase = lower_case(words.text[typed[0].start() : typed[-1].end()])

    def likely_place(self, data: bytes, lowered: bytes, start: int, end: int) -> int:
        """Returns the offset of the first needle in UTF-8, or -1. `lowered` is `data.lower()`."""
        first = -1
        for needle in self._encoded_needles:
            at = lowered.find(needle, start, end)
            if at >= 0:
                first, end = at, at + len(needle) - 1
        return first

    def spans(
        self, text: str, lowered: str, start: int, end: int, most: int = sys.maxsize
    ) -> list[Span]:
        """Returns the occurrences that begin between two offsets, at most `most` for a needle."""
        spans: list[Span] = []
        for needle in self._needles:
            at, room = lowered.find(needle, start, end + len(needle) - 1), most
            while at >= 0 and room:
                if stop := self._end_of_match(text, lowered, at):
                    spans.append((at, stop))
                    room -= 1
                at = lowered.find(needle, stop or at + 1, end + len(needle) - 1)
        spans.sort()
        return spans

    def learn_spellings(self, spellings: Iterable[Spelled]) -> bool:
        """Adds a needle for each word that this one may begin with. Returns whether any is new."""
        start, known = self._words.start or "\0", len(self._encoded_needles)
        for word, term in spellings:
            if term in self._phrases or term.startswith(start):
                self._add_needles([lower_case(word)])
                self._encoded_needles.add(word[:MAX_NEEDLE].encode().lower())
        return len(self._encoded_needles) > known

    def _add_needles(self, needles: Iterable[str]) -> None:
        for whole in sorted(needles):
            if whole and not whole.startswith(self._needles):
                self._needles += (needle := whole[:MAX_NEEDLE],)
                # Bytes are lowered only in ASCII, so other letters are sought in each usual case.
                for cased in (needle, needle.capitalize(), needle.upper()):
                    self._encoded_needles.add(cased.encode().lower())

    def _end_of_match(self, text: str, lowered: str, at: int) -> int | None:
        if word := _WHOLE_WORD.match(text, at, at + MAX_GAP):
            if self._typed_phrase and lowered.startswith(self._typed_phrase, at):
                end = at + len(self._typed_phrase)
                if not _WORD_GOES_ON.match(text, end):
                    return end
            if stop := self._end_of_phrase(word, _WORD):
                return stop
        part = _STARTS_CAMEL_PART.match(text, at) and _CAMEL_PART.match(text, at, at + MAX_GAP)
        if part and (stop := self._end_of_phrase(part, _CAMEL_PART)):
            return stop
        inside = self._words.inside
        return at + len(inside) if inside and lowered.startswith(inside, at) else None

    def _end_of_phrase(self, word: re.Match[str], unit: re.Pattern[str]) -> int | None:
        if not (found := terms(word[0])):
            return None
        for phrase in self._phrases.get(found[0], ()):
            if len(phrase) == 1:
                return word.end()
            if end := _end_of(phrase, word.string, word.start(), unit):
                return end
        return word.end() if self._words.start and found[0].startswith(self._words.start) else None


Finder = WordFinder | PatternFinder


def finder_of(sought: Words | Pattern, budget: RegexBudget) -> Finder:
    return WordFinder(sought) if isinstance(sought, Words) else PatternFinder(sought, budget)


def unusual_spellings(text: str) -> list[Spelled]:
    """Returns the words that a needle may miss, which are those with letters outside ASCII."""
    if text.isascii():
        return []
    chunks = " ".join({chunk for chunk in text.split() if not chunk.isascii()})
    words = [word for word in set(_WORD.findall(chunks)) if not word.isascii()]
    # One analysis of them all is many times quicker than one of each.
    analysed = " ".join(uncached_terms(f" {_SEPARATOR} ".join(words)))
    its_terms = map(str.split, analysed.split(_SEPARATOR))
    return [(word, its[0]) for word, its in zip(words, its_terms, strict=False) if its]


def lower_case(text: str) -> str:
    """Lowers a text's case and keeps its length, which only `İ` would change."""
    return text.replace("İ", "I").lower()


def _needle_for(term: str) -> str:
    """Leaves off what analysis may have changed: `try` has the term `tri`, and `hoping` `hope`."""
    if term.endswith(("plusplus", "sharp")):
        return term[0]
    return term[:-1] if len(term) > 2 and term[-1] in "eil" else term


def _end_of(phrase: Phrase, text: str, at: int, unit: re.Pattern[str]) -> int | None:
    for word in unit.finditer(text, at, at + MAX_GAP * len(phrase)):
        found = terms(word[0])[: len(phrase)]
        if found != phrase[: len(found)]:
            break
        phrase = phrase[len(found) :]
        if not phrase:
            return word.end()
    return None
