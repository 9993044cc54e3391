"""Finds where one sentence ends and the next begins."""

import re
from collections.abc import Iterator
from itertools import chain

from laplasd_indexer.syntax.masking import BULLET

_MARKER = rf"(?:(?:{BULLET}|#{{1,6}}|\*+) +)"
_PREFIX = re.compile(rf"[ \t>]*{_MARKER}?")
_BREAK = re.compile(
    r"`[^`\n]{0,500}`|\[\[[^\[\]\n]{0,500}\]\]|\[[^\[\]\n]{0,300}\]\("  # never inside these
    rf"|(?P<block>\n(?:[ \t>]*\n)*[ \t>]*(?:{_MARKER}|(?=\||[^\s:]+::))|\n(?:[ \t>]*\n)+[ \t>]*)"
    rf"""|[.!?…।؟](?:["'”’»)*_]|\[\^[\w-]+\])*(?P<space>\s[\s>]*{_MARKER}?)"""
    r"|[。！？][」』”）]*(?P<tight>\s*)"
)
_ABBREVIATION = re.compile(
    r"(?:\b[^\W\d]|\b(?:mr|mrs|ms|dr|prof|st|vs|etc|approx|incl|excl|fig|cf|ca|no|nr|vol|pp|bzw"
    r"|jan|feb|mar|apr|aug|sept?|oct|nov|dec|tbsp|tsp)|\.\.)\Z",
    re.IGNORECASE,
)


def sentences(text: str) -> list[tuple[int, int]]:
    """Returns the offsets between which each sentence stands, without the gaps between them."""
    edges = [0, *chain.from_iterable(sentence_breaks(text)), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, start + n) for start, end in spans if (n := len(text[start:end].rstrip()))]


def sentence_start(text: str) -> int:
    """Returns the offset of a text's first sentence, past the marks of a list, quote or heading."""
    return len(text) - len(_PREFIX.sub("", text, 1))


def sentence_breaks(text: str) -> Iterator[tuple[int, int]]:
    """Yields the offsets of the gap wherever a sentence, a paragraph or a list item certainly ends.

    The gap holds the spaces, line breaks and marks before the next one. A full stop in code, in a
    link or after an abbreviation ends nothing.
    """
    for found in _BREAK.finditer(text):
        if found.lastgroup == "space" and text[found.start()] == "." and "\n\n" not in found[0]:
            before = text[max(found.start() - 12, 0) : found.start()]
            word = before.rpartition(" ")[2]
            is_lower_next = not text[found.end() : found.end() + 1].isupper()
            is_doubtful = _ABBREVIATION.search(before) or (is_lower_next and len(word) < 4)
            if is_doubtful and not re.search(r"\n[ \t>]*[^\s>]", found[0]):
                continue
        if found.lastgroup:
            yield found.span(found.lastgroup)
