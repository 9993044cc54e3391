"""Chooses the part of a document that best shows a hit, and the words to highlight in it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from laplasd_indexer.search.analysis import Phrase
from laplasd_indexer.search.occurrences import Finder, Span, WordFinder, unusual_words
from laplasd_indexer.search.text_index import StoredDocument
from laplasd_indexer.search.tree import Words

WIDTH = 200
LEAD = 50  # characters shown before a hit in a long line
PLACES_TRIED = 6


class Snippet(NamedTuple):
    offset: int  # of the hit in the document
    text: str
    highlights: list[Span]


class _Window(NamedTuple):
    """A line, or part of one, that could be the snippet."""

    hit: int
    start: int
    end: int
    spans: list[Span]
    found: set[Finder]


class Highlighter:
    """Makes one query's snippets. `finders` go from its rarest word to its commonest.

    `as_typed` is the query's words in their order. Where they stand so, no other place is tried.
    """

    def __init__(self, finders: Sequence[Finder], as_typed: str = "") -> None:
        self._finders, self._as_typed = finders, as_typed
        self._unseen = set(finders)  # no snippet has shown these, so their needles may be wrong

    def snippet(self, document: StoredDocument, only: Span | None = None) -> Snippet:
        """Prefers a heading with every word, then the body's line with most, then the header."""
        text, only = document.text, only or self._heading_with_every_word(document)
        window = self._best_window(text, *only) if only else self._best_in(document)
        window = window or (self._window(text, only[0]) if only else None)
        if window is None:
            opening = text[document.body_start : document.body_start + WIDTH]
            return Snippet(0, " ".join(opening.split()), [])
        shown = text[window.start : window.end]
        self._unseen -= window.found
        if self._unseen and self._learn_spellings(shown, self._unseen):
            window = self._window(text, window.hit)
        highlights: list[Span] = []
        for start, end in sorted(window.spans):
            if start < end and (not highlights or start - window.start >= highlights[-1][1]):
                highlights.append((start - window.start, min(end, window.end) - window.start))
        return Snippet(window.hit, shown.replace("\t", " "), highlights)

    def _best_in(self, document: StoredDocument) -> _Window | None:
        text, body, names = document.text, document.body_start, document.names
        best = self._best_window(text, body, len(text)) or self._best_window(text, 0, body)
        if best or any(any(each.spans(names, 0, len(names))) for each in self._finders):
            return best
        self._learn_spellings(text, self._finders)
        return self._best_window(text, body, len(text)) or self._best_window(text, 0, body)

    def _best_window(self, text: str, start: int, end: int) -> _Window | None:
        best = None
        for hit in islice(self._places(text, start, end), PLACES_TRIED):
            window = self._window(text, hit)
            if len(window.found) == len(self._finders):
                return window
            if len(window.found) > (len(best.found) if best else 0):
                best = window
        return best

    def _places(self, text: str, start: int, end: int) -> Iterator[int]:
        """Yields where the query stands as typed, then the lines with the rarest word found."""
        if self._as_typed and (at := text.find(self._as_typed, start, end)) >= 0:
            yield at
        line_end = None
        for finder in self._finders:
            for at, _ in finder.spans(text, start, end):
                if line_end is None or at > line_end:
                    yield at
                    line_end = text.find("\n", at, at + WIDTH - LEAD)
            if line_end is not None:
                return

    def _window(self, text: str, hit: int) -> _Window:
        line_start = text.rfind("\n", max(0, hit - WIDTH), hit) + 1
        line_end = text.find("\n", hit, hit + WIDTH)
        line_end = len(text) if line_end < 0 else line_end
        start = line_start if line_start or hit <= WIDTH else hit - WIDTH
        if hit - start > LEAD and line_end - start > WIDTH:
            start = text.find(" ", hit - LEAD, hit) + 1 or hit - LEAD
        window = _Window(hit, start, min(line_end, start + WIDTH), [], set())
        for finder in self._finders:
            for span in finder.spans(text, start, window.end):
                window.spans.append(span)
                window.found.add(finder)
        return window

    def _heading_with_every_word(self, document: StoredDocument) -> Span | None:
        titles = "\n".join([heading.text for heading in document.headings])
        for at, _ in (
            self._finders[0].spans(titles, 0, len(titles)) if self._finders and titles else ()
        ):
            heading = document.headings[titles.count("\n", 0, at)]
            title, text = heading.text, document.text
            if all(any(each.spans(title, 0, len(title))) for each in self._finders[1:]):
                start = len(text) - len(text.split("\n", heading.line - document.line)[-1])
                end = text.find("\n", start)
                return start, len(text) if end < 0 else end
        return None

    def _learn_spellings(self, text: str, finders: Iterable[Finder]) -> bool:
        """Shows the finders a text's unusual words. Returns whether it has any."""
        words = unusual_words(text)
        for finder in finders:
            finder.learn_spellings(words)
        return bool(words)


def snippet(text: str, body_start: int, phrases: Sequence[Phrase]) -> Snippet:
    """Makes the snippet for a text that is not in the index."""
    finders = [WordFinder(Words("", (phrase,))) for phrase in phrases]
    return Highlighter(finders).snippet(StoredDocument("", "", 1, 0, body_start, "", [], text))
