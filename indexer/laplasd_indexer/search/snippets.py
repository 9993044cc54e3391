"""The part of a document that shows a hit."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from laplasd_indexer.search.analysis import Phrase
from laplasd_indexer.search.occurrences import Finder, RegexBudget
from laplasd_indexer.search.pieces import Span
from laplasd_indexer.search.text_index import Stored
from laplasd_indexer.search.tree import Words

WIDTH = 200
LEAD = 50
OCCURRENCES_WEIGHED = 50

_WHITESPACE = str.maketrans("\n\t", "  ")


class Snippet(NamedTuple):
    offset: int  # of the hit in the document
    text: str
    highlights: list[Span]


def snippet(text: str, body_start: int, phrases: Sequence[Phrase]) -> Snippet:
    finder = Finder([Words("", (phrase,)) for phrase in phrases], RegexBudget())
    return best_snippet(text, body_start, finder)


def best_snippet(text: str, body_start: int, finder: Finder, only: Span | None = None) -> Snippet:
    """The body is preferred to the front matter, and a line with every word to one with some."""
    if only:
        hit = _best_hit(text, *only, finder) or only[0]
    elif (best := _best_hit(text, body_start, len(text), finder)) is not None or (
        best := _best_hit(text, 0, body_start, finder)
    ) is not None:
        hit = best
    else:
        return _opening(text, body_start)
    start = text.rfind("\n", max(0, hit - LEAD), hit) + 1
    if not start and hit > LEAD:
        start = text.find(" ", hit - LEAD, hit) + 1 or hit - LEAD
    end = text.find("\n", hit, start + WIDTH)
    if end < 0:
        end = min(len(text), start + WIDTH)
    spans: list[Span] = []
    for a, b, _ in finder.within(text, start, min(len(text), end + LEAD)):
        if a >= end:
            break
        if a < b and (not spans or a - start >= spans[-1][1]):
            spans.append((a - start, min(b, end) - start))
    return Snippet(hit, text[start:end].translate(_WHITESPACE), spans)


def telling_heading(document: Stored, finder: Finder) -> Span | None:
    """The line of the first heading that holds every word."""
    texts = "\n".join([heading.text for heading in document.headings])
    seen: dict[int, set[int]] = {}
    for at, _, number in islice(finder.within(texts, 0, len(texts)), OCCURRENCES_WEIGHED):
        index = texts.count("\n", 0, at)
        seen.setdefault(index, set()).add(number)
        if len(seen[index]) == finder.count and document.headings:
            above = document.headings[index].line - document.line
            start = len(document.text) - len(document.text.split("\n", above)[-1])
            end = document.text.find("\n", start)
            return start, len(document.text) if end < 0 else end
    return None


def _opening(text: str, body_start: int) -> Snippet:
    return Snippet(0, " ".join(text[body_start : body_start + WIDTH].split()), [])


def _best_hit(text: str, start: int, end: int, finder: Finder) -> int | None:
    best, most = None, 0
    first, line_end, seen = 0, -1, set[int]()
    for at, _, number in islice(finder.within(text, start, end), OCCURRENCES_WEIGHED):
        if at > line_end:
            newline = text.find("\n", at, at + WIDTH - LEAD)
            first, line_end, seen = at, newline if newline >= 0 else at + WIDTH - LEAD, set()
        seen.add(number)
        if len(seen) > most:
            best, most = first, len(seen)
        if most == finder.count:
            break
    return best
