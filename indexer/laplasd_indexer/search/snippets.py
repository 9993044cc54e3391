"""Chooses the part of a document that best shows a hit, and the words to highlight in it.

Likely lines are found in the document's bytes. Only those are decoded and looked at closely.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from laplasd_indexer.search.analysis import Phrase
from laplasd_indexer.search.occurrences import (
    MAX_GAP,
    Finder,
    Span,
    WordFinder,
    lower_case,
    unusual_spellings,
)
from laplasd_indexer.search.stored import StoredDocument
from laplasd_indexer.search.tree import Words
from laplasd_indexer.syntax.facts import SELF, Document

WIDTH = 200
LEAD = 50  # characters shown before a hit in a long line
LINES_TRIED, PLACES_TRIED = 8, 6  # in a document, and in one long line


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
    """Makes one query's snippets. `finders` go from its rarest word to its commonest.

    `as_typed` is the query's words in their order. Where they stand so, no other place is tried.
    """

    def __init__(self, finders: Sequence[Finder], as_typed: str = "") -> None:
        self._finders = finders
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
    finders = [WordFinder(Words("", (phrase,))) for phrase in phrases]
    return Highlighter(finders).snippet(StoredDocument.of("", Document(SELF, 1, "", text)))


def _line_end(data: bytes, at: int) -> int:
    end = data.find(b"\n", at)
    return len(data) if end < 0 else end
