"""Finds where a query's words and regexes occur in a text, and the part that best shows them.

Analysing a whole note, as tantivy's snippet generator does, takes far longer than the search. Here
`find` looks for a few *needles*, the letters with which a word is likely to begin, and only the
words found so are analysed. A spelling that no needle predicts, such as `École` for `ecole`, is
found once `learn_spellings` has seen it.
"""

import re
import sys
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.search.analysis import (
    HUMP,
    INVISIBLE,
    MARKS,
    PLUS_PLUS,
    SHARP,
    UNSPACED,
    Phrase,
    terms,
    uncached_terms,
)
from laplasd_indexer.search.query import Pattern, Words
from laplasd_indexer.search.record_log import StoredDocument
from laplasd_indexer.syntax.facts import SELF, Document

if TYPE_CHECKING:
    import regex

MAX_NEEDLE = 12
MAX_GAP = 200  # characters between the words of a phrase
REGEX_SECONDS = 2.0

_SEPARATOR = "0q0q0q"  # a term that no text is likely to have
_HALF_WIDTH = "\uff66-\uff9f"
_LETTER = rf"[^\W_{UNSPACED}{_HALF_WIDTH}]"
_MARK = rf"[{MARKS}\u0900-\u0dff]"
_JOINT = rf"(?<=[^\W\u0600-\u06ff])[{INVISIBLE}]++(?=\w)"
_VOICING = r"[\u3099\u309a\uff9e\uff9f]"
_WORD = lazy_pattern(
    rf"(?:{_LETTER}++|{_MARK}|{_JOINT})++(?:{PLUS_PLUS}|{SHARP})?"
    rf"|[{UNSPACED}{_HALF_WIDTH}]{_VOICING}?"
)
_WHOLE_WORD = lazy_pattern(rf"(?!(?<={_LETTER}){_LETTER})(?:{_WORD.pattern})")
_WORD_GOES_ON = lazy_pattern(rf"(?<={_LETTER}){_LETTER}|{_MARK}|{_VOICING}|[+#]")
_STARTS_CAMEL_PART = lazy_pattern(rf"{HUMP}|(?<!{_LETTER})[A-Za-z]+?{HUMP}")
_CAMEL_PART = lazy_pattern(f"[A-Za-z](?:(?!{HUMP})[A-Za-z])*")

Span = tuple[int, int]
Spelled = tuple[str, str]  # a word as it is written, and its first term

WIDTH = 200
LEAD = 50  # characters shown before a hit in a long line
LINES_TRIED, PLACES_TRIED = 8, 6  # in a document, and in one long line


class RegexBudget:
    """The time left for one query's regexes. Once it is spent, they raise `TimeoutError`."""

    def __init__(self) -> None:
        self._left = REGEX_SECONDS

    def search(self, pattern: "regex.Pattern[str]", text: str, start: int, end: int) -> Span | None:
        if self._left <= 0:
            raise TimeoutError
        began = time.thread_time()
        found = pattern.search(text, start, end, timeout=self._left, concurrent=True)
        self._left -= time.thread_time() - began
        return (min(found.span()), max(found.span())) if found else None


class PatternFinder:
    """Finds the matches of one regex. Its methods are those of `WordFinder`."""

    def __init__(self, pattern: Pattern, budget: RegexBudget) -> None:
        self._pattern, self._budget = pattern.compiled, budget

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


class Snippet(Struct, gc=False):
    line: int
    text: str
    highlights: list[Span]


class _Window(Struct, gc=False):
    """A line, or part of one, that could be the snippet."""

    line_start: int  # in the document's bytes
    text: str
    start: int  # of `text` in its line, from whose start the spans count too
    spans: list[Span]
    found: list[Finder]


class Highlighter:
    """Makes one query's snippets. `sought` goes from its rarest word to its commonest.

    Likely lines are found in the document's bytes. Only those are decoded and looked at closely.
    `as_typed` is the query's words in their order. Where they stand so, no other place is tried.
    """

    def __init__(
        self, sought: Iterable[Words | Pattern], budget: RegexBudget, as_typed: str = ""
    ) -> None:
        self._finders = finders = [
            WordFinder(each) if isinstance(each, Words) else PatternFinder(each, budget)
            for each in sought
        ]
        self._as_typed, self._as_typed_encoded = lower_case(as_typed), as_typed.encode().lower()
        self._unseen = list(finders)  # no snippet has shown these, so their needles may be wrong

    def snippet(self, document: StoredDocument, only: Span | None = None) -> Snippet:
        """Prefers a heading with every word, then the body's line with most, then the header."""
        data = document.data
        window = self._within(document, only) if only else self._best_in(document)
        if window is None:
            body = document.body_start_in_data
            opening = data[body : body + 4 * WIDTH].decode(errors="ignore")[:WIDTH]
            return Snippet(document.line, " ".join(opening.split()), [])
        highlights: list[Span] = []
        shown_from, covered, width = window.start, 0, len(window.text)
        for start, end in sorted(window.spans):
            if covered <= start - shown_from < end - shown_from:
                covered = min(end - shown_from, width)
                highlights.append((start - shown_from, covered))
        line = document.line + data.count(b"\n", 0, window.line_start)
        return Snippet(line, window.text.replace("\t", " "), highlights)

    def _within(self, document: StoredDocument, scope: Span) -> _Window:
        data = document.data
        start, end = (len(document.text[:offset].encode()) for offset in scope)
        self._learn_spellings(document.text[slice(*scope)], self._finders)
        return self._best_between(data, data.lower(), start, end) or self._line_at(data, start)

    def _best_in(self, document: StoredDocument) -> _Window | None:
        if not self._finders:
            return None
        if heading := self._heading_with_every_word(document):
            return heading
        data, body, lowered = document.data, document.body_start_in_data, document.data.lower()

        def best_window() -> _Window | None:
            in_body = self._best_between(data, lowered, body, len(data))
            return in_body or self._best_between(data, lowered, 0, body)

        best = best_window()
        if best is None:
            names = document.names
            if any(each.spans(names, lower_case(names), 0, len(names)) for each in self._finders):
                return None
            best = best_window() if self._learn_spellings(document.text, self._finders) else None
        if best and len(best.found) < len(self._finders):
            self._unseen = [each for each in self._unseen if each not in best.found]
            if self._unseen and self._learn_spellings(best.text, self._unseen):
                return best_window()
        elif best:
            self._unseen = []
        return best

    def _heading_with_every_word(self, document: StoredDocument) -> _Window | None:
        titles, lowered, end = document.heading_data, document.heading_data.lower(), -1
        first, *others = self._finders
        while end < len(titles):
            if (at := first.likely_place(titles, lowered, end + 1, len(titles))) < 0 or not titles:
                break
            start, end = titles.rfind(b"\n", 0, at) + 1, _line_end(titles, at)
            if all(each.likely_place(titles, lowered, start, end) >= 0 for each in others):
                line = document.heading_lines[titles.count(b"\n", 0, at)]
                rest = document.data.split(b"\n", line - document.line)[-1]
                window = self._line_at(document.data, len(document.data) - len(rest))
                if len(window.found) == len(self._finders):
                    return window
        return None

    def _best_between(self, data: bytes, lowered: bytes, start: int, end: int) -> _Window | None:
        """Tries where the query stands as typed, then the lines with the rarest word found."""
        finders, best, found = self._finders, None, 0
        if self._as_typed and (at := lowered.find(self._as_typed_encoded, start, end)) >= 0:
            window = self._line_at(data, at)
            if len(window.found) == len(finders):
                return window
        for finder in finders:
            line_end, tries = start - 1, LINES_TRIED
            while tries and line_end < end:
                if (at := finder.likely_place(data, lowered, line_end + 1, end)) < 0:
                    break
                line_end = _line_end(data, at)
                if best:
                    tries -= 1
                    line = data, lowered, data.rfind(b"\n", 0, at) + 1, line_end
                    if sum([each.likely_place(*line) >= 0 for each in finders]) <= found:
                        continue
                window = self._line_at(data, at)
                if len(window.found) == len(finders):
                    return window
                if len(window.found) > found and finder in window.found:
                    best, found = window, len(window.found)
            if best:
                break
        return best

    def _line_at(self, data: bytes, at: int) -> _Window:
        """Returns the line that holds an offset or, if that is long, its best part."""
        line_start, line_end = data.rfind(b"\n", 0, at) + 1, _line_end(data, at)
        # A phrase may go on in the next line.
        text = data[line_start : line_end + MAX_GAP].decode(errors="ignore")
        line = text.partition("\n")[0]
        lowered = lower_case(line)
        if len(line) <= WIDTH:
            return self._window(line_start, text, lowered, 0)
        best = None
        for hit in self._places_in_line(text, lowered):
            start = text.find(" ", hit - LEAD, hit) + 1 or hit - LEAD if hit > LEAD else 0
            window = self._window(line_start, text, lowered, start)
            if len(window.found) == len(self._finders):
                return window
            if best is None or len(window.found) > len(best.found):
                best = window
        return best or _Window(line_start, line[:WIDTH], 0, [], [])

    def _places_in_line(self, text: str, lowered: str) -> Iterable[int]:
        if self._as_typed and (at := lowered.find(self._as_typed)) >= 0:
            yield at
        most = PLACES_TRIED if len(self._finders) > 1 else 1
        for finder in self._finders:
            if spans := finder.spans(text, lowered, 0, len(lowered), most):
                yield from (start for start, _ in spans[:most])
                return

    def _window(self, line_start: int, text: str, lowered: str, start: int) -> _Window:
        end = min(len(lowered), start + WIDTH)
        window = _Window(line_start, text[start:end], start, [], [])
        for finder in self._finders:
            if spans := finder.spans(text, lowered, start, end):
                window.spans += spans
                window.found.append(finder)
        return window

    def _learn_spellings(self, text: str, finders: Iterable[Finder]) -> bool:
        """Shows the finders a text's unusual spellings. Returns whether any has learnt one."""
        unusual = unusual_spellings(text)
        learnt = [finder.learn_spellings(unusual) for finder in finders]
        return any(learnt)


def snippet(text: str, phrases: Sequence[Phrase]) -> Snippet:
    """Makes the snippet for a text that is not in the index."""
    highlighter = Highlighter([Words("", (phrase,)) for phrase in phrases], RegexBudget())
    return highlighter.snippet(StoredDocument.of("", Document(SELF, 1, "", text)))


def _line_end(data: bytes, at: int) -> int:
    end = data.find(b"\n", at)
    return len(data) if end < 0 else end
