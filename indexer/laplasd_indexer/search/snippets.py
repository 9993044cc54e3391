"""The part of a passage that shows a hit.

tantivy's generator analyses the whole note. Here a regex finds words that begin like a term,
and only those are analysed.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from laplasd_indexer.search.analysis import MARKS, UNSPACED, terms
from laplasd_indexer.search.query import Phrase

WIDTH = 200
LEAD = 50
PREFIX = 3
OCCURRENCES_WEIGHED = 50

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
_WHITESPACE = str.maketrans("\n\t", "  ")


class Snippet(NamedTuple):
    offset: int  # of the hit in the passage
    text: str
    highlights: list[tuple[int, int]]


def snippet(text: str, body_start: int, phrases: tuple[Phrase, ...]) -> Snippet:
    """The body is preferred to the front matter, and a line with every phrase to one with some."""
    hit = _best_hit(text, body_start, len(text), phrases)
    if hit is None:
        hit = _best_hit(text, 0, body_start, phrases)
    if hit is None:
        return Snippet(0, " ".join(text[body_start : body_start + WIDTH].split()), [])
    start = text.rfind("\n", max(0, hit - LEAD), hit) + 1
    if not start and hit > LEAD:
        start = text.find(" ", hit - LEAD, hit) + 1 or hit - LEAD
    end = text.find("\n", hit, start + WIDTH)
    if end < 0:
        end = min(len(text), start + WIDTH)
    spans = [
        (a - start, min(b, end) - start) for a, b, _ in _occurrences(text, start, end, phrases)
    ]
    return Snippet(hit, text[start:end].translate(_WHITESPACE), spans)


def _best_hit(text: str, start: int, end: int, phrases: tuple[Phrase, ...]) -> int | None:
    best, most = None, 0
    first, line_end, seen = 0, -1, set[Phrase]()
    for at, _, phrase in islice(_occurrences(text, start, end, phrases), OCCURRENCES_WEIGHED):
        if at > line_end:
            newline = text.find("\n", at, at + WIDTH - LEAD)
            first, line_end, seen = at, newline if newline >= 0 else at + WIDTH - LEAD, set()
        seen.add(phrase)
        if len(seen) > most:
            best, most = first, len(seen)
        if most == len(phrases):
            break
    return best


def _occurrences(
    text: str, start: int, end: int, phrases: tuple[Phrase, ...]
) -> Iterator[tuple[int, int, Phrase]]:
    if not phrases:
        return
    for candidate in _openings(phrases).finditer(text, start, end):
        at = candidate.start()
        if at < start or (at and _IN_WORD.match(text, at - 1)):
            continue
        for phrase in phrases:
            if phrase_end := _phrase_end(text, at, phrase):
                yield at, phrase_end, phrase
                start = phrase_end
                break


def _phrase_end(text: str, at: int, phrase: Phrase) -> int | None:
    wanted = phrase
    for word in _WORD.finditer(text, at, at + WIDTH * len(phrase)):
        found = terms(word[0])[: len(wanted)]
        if found != wanted[: len(found)]:
            break
        wanted = wanted[len(found) :]
        if not wanted:
            return word.end()
    return None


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
