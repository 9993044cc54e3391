"""Where in a text a query's words and patterns are.

tantivy's snippet generator analyses the whole note. Here a regex finds words that begin like a
term, and only those are analysed.
"""

import heapq
import re
import time
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain

from laplasd_indexer.search.analysis import HUMP, MARKS, UNSPACED, Phrase, terms
from laplasd_indexer.search.tree import Pattern, Words

PREFIX = 3
MAX_GAP = 200  # between the words of a phrase
REGEX_SECONDS = 2.0

_ACCENTED = (
    range(0xC0, 0x250),
    range(0x370, 0x530),
    range(0x1E00, 0x2000),
    range(0xFB00, 0xFB07),
    range(0xFF10, 0xFF5B),
)
_WORD = re.compile(
    rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{MARKS}\u0591-\u05c7\u064b-\u065f\u0900-\u0dff])+"
)
_IN_WORD = re.compile(rf"[^\W_{UNSPACED}]{{2}}")
_HUMP = re.compile(HUMP)
_PART = re.compile(f"[A-Za-z](?:(?!{HUMP})[A-Za-z])*")

Occurrence = tuple[int, int, int]  # its start and end, and the number of what occurs


class RegexBudget:
    """The time left for one query's regexes. Past it, they raise TimeoutError."""

    def __init__(self) -> None:
        self._left = REGEX_SECONDS

    def spans(self, pattern: Pattern, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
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


class Finder:
    def __init__(self, sought: Iterable[Words | Pattern], regex_budget: RegexBudget) -> None:
        self._regex_budget = regex_budget
        self._phrases: dict[Phrase, int] = {}
        self._fragments: list[tuple[re.Pattern[str], int]] = []
        self._patterns: list[tuple[Pattern, int]] = []
        self.count = 0
        for number, each in enumerate(dict.fromkeys(sought)):
            self.count += 1
            if isinstance(each, Pattern):
                self._patterns.append((each, number))
                continue
            self._phrases |= dict.fromkeys(each.spellings, number)
            if each.start:
                self._fragments.append((re.compile(_fragment(each.start, whole=True)), number))
            if each.inside:
                self._fragments.append((re.compile(_fragment(each.inside, whole=False)), number))
        longest_first = sorted(self._phrases, key=len, reverse=True)
        self._openings = _openings(tuple(longest_first)) if longest_first else None
        self._by_first_term: dict[str, list[Phrase]] = {}
        for phrase in longest_first:
            self._by_first_term.setdefault(phrase[0], []).append(phrase)

    def within(self, text: str, start: int, end: int) -> Iterator[Occurrence]:
        """In order. Those of a pattern may overlap others."""
        words = self._words(text, start, end)
        if not self._fragments and not self._patterns:
            return words
        fragments = (
            _numbered(map(re.Match.span, fragment.finditer(text, start, end)), number)
            for fragment, number in self._fragments
        )
        patterns = (
            _numbered(self._regex_budget.spans(pattern, text, start, end), number)
            for pattern, number in self._patterns
        )
        return heapq.merge(words, *fragments, *patterns)

    def _words(self, text: str, start: int, end: int) -> Iterator[Occurrence]:
        for candidate in self._openings.finditer(text, start, end) if self._openings else ():
            at = candidate.start()
            if at < start:
                continue
            if at and _IN_WORD.match(text, at - 1):
                found = self._phrase_at(text, at, _PART) if _HUMP.match(text, at) else None
            else:
                found = self._phrase_at(text, at, _WORD) or self._phrase_at(text, at, _PART)
            if found:
                yield found
                start = found[1]

    def _phrase_at(self, text: str, at: int, unit: re.Pattern[str]) -> Occurrence | None:
        word = unit.match(text, at, at + MAX_GAP)
        if word is None or not (found := terms(word[0])):
            return None
        for phrase in self._by_first_term.get(found[0], ()):
            if end := word.end() if len(phrase) == 1 else _phrase_end(text, at, phrase, unit):
                return at, end, self._phrases[phrase]
        return None


def _numbered(spans: Iterable[tuple[int, int]], number: int) -> Iterator[Occurrence]:
    return ((start, end, number) for start, end in spans)


def _phrase_end(text: str, at: int, phrase: Phrase, unit: re.Pattern[str]) -> int | None:
    wanted = phrase
    for word in unit.finditer(text, at, at + MAX_GAP * len(phrase)):
        found = terms(word[0])[: len(wanted)]
        if found != wanted[: len(found)]:
            break
        wanted = wanted[len(found) :]
        if not wanted:
            return word.end()
    return None


def _fragment(letters: str, *, whole: bool) -> str:
    """With `whole`, they start a word, and the rest of it is included."""
    first, rest = _any_of(letters[0]), "".join(map(_next_letter, letters[1:]))
    if not whole:
        return first + rest
    return rf"{first}(?:(?<![^\W_{UNSPACED}].)|(?<=[a-z][A-Z])){rest}[^\W_{UNSPACED}]*"


@lru_cache(maxsize=256)
def _openings(phrases: tuple[Phrase, ...]) -> re.Pattern[str]:
    """Leads with one character class, which the regex engine scans for quickly."""
    # Stemming may rewrite a term's last letter, as in `try` -> `tri`.
    prefixes = sorted({phrase[0][: min(PREFIX, len(phrase[0]) - 1) or 1] for phrase in phrases})
    tails = (
        f"(?<={_any_of(prefix[0])})" + "".join(_next_letter(letter) for letter in prefix[1:])
        for prefix in prefixes
    )
    return re.compile(f"{_any_of(*(prefix[0] for prefix in prefixes))}(?={'|'.join(tails)})")


def _next_letter(letter: str) -> str:
    """It may be the second half of the character before, as in `æ` or `ß`."""
    return f"(?:[{MARKS}]*{_any_of(letter)}|(?<![\\x00-\\x7f]))"


def _any_of(*letters: str) -> str:
    spellings = (letter + letter.upper()[0] + _accented().get(letter, "") for letter in letters)
    return f"[{re.escape(''.join(spellings))}]"


@cache
def _accented() -> dict[str, str]:
    """For each letter, the characters whose folded form begins with it."""
    table: dict[str, str] = {}
    for character in map(chr, chain(*_ACCENTED)):
        if folded := terms.__wrapped__(character, stem=False):
            table[folded[0][0]] = table.get(folded[0][0], "") + character
    return table
