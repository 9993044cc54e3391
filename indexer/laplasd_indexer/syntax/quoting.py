"""Cuts one sentence out of a line of Markdown, and strips its markup for display."""

import re
from collections.abc import Callable
from typing import NamedTuple

from laplasd_indexer import paths
from laplasd_indexer.names import unescape
from laplasd_indexer.syntax.links import Found, LinkFinder
from laplasd_indexer.syntax.sentences import sentence_breaks
from laplasd_indexer.syntax.statements import FIELD
from laplasd_indexer.syntax.structure import LINE_MARKS

MAX_LINE = 5000
WIDTH = 220
LEAD = 80

# While a line is tidied, these stand around each link's label.
_WANTED, _OTHER, _END = "\x02", "\x03", "\x04"
_MARKERS = re.compile("[\x02-\x04]")
_LABEL = re.compile("[\x02\x03][^\x04]*\x04")

_KEY = re.compile(r"[^\s:\x02\x03][^:\x02\x03]{0,60}::?\s+")
_TIDYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"!\[[^\[\]]*+\]\([^()]*+\)|\s\^[\w-]++\s*+$|\[\^[^\[\]]++\]|%%[^%]*+%%", ""),
        (r"</?(?:br|b|i|u|em|strong|span|mark|sub|sup|kbd|small)\b[^<>]*+>", " "),
        (r"\[([^\[\]]*+)\]\([^()]*+\)", r"\1"),
        (r"(?:→|--?>)\s*+\(([\w -]++)\)", r"\1"),
        (r"\*\*|__|==|~~|`|(?<!\w)[*_](?=\S)|(?<=\S)[*_](?!\w)|\{\{embed |\}\}", ""),
        (r"\\(?=[^\w\s])", ""),
        (r"(?:^|\s)\|(?=\s|$)", " ·"),
        (r"\s+", " "),
    )
]


class Sentence(NamedTuple):
    """Plain text, with the places of the links that were asked for."""

    text: str
    highlights: list[tuple[int, int]]  # the wanted links
    is_prose: bool  # it has words besides links, keys and roles


def sentence_in(
    line: str,
    finder: LinkFinder,
    is_wanted: Callable[[str], bool],
    block_text: Callable[[str], str],
) -> Sentence:
    """Returns the sentence of a line that holds the first wanted link, else its first sentence.

    `block_text` gives the words that a `((reference))` stands for, if they are known.
    """
    marked = _with_labels(_MARKERS.sub("", line[:MAX_LINE]), finder, is_wanted, block_text)
    text = _part_with_link(LINE_MARKS.sub("", marked, 1))
    own_words = re.sub(r"(?:→|--?>)\s*+\([\w -]++\)|\band\b", "", _LABEL.sub("", text))
    if (key := _KEY.match(own_words)) and not re.search(r"\w", own_words[key.end() :]):
        own_words = ""
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    text = _cut(text.strip(" ·"))
    return Sentence(*_without_markers(text), is_prose=bool(re.search(r"\w", own_words)))


def plain(text: str, finder: LinkFinder, width: int = WIDTH) -> str:
    """Returns some lines as one, without markup, and with each link's label in its place."""
    lines = (LINE_MARKS.sub("", line, 1) for line in text[:MAX_LINE].split("\n"))
    text = _with_labels(_MARKERS.sub("", " ".join(lines)), finder, lambda _: False, lambda _: "")
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    text = _without_markers(text.strip(" ·"))[0]
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def _with_labels(
    line: str,
    finder: LinkFinder,
    is_wanted: Callable[[str], bool],
    block_text: Callable[[str], str],
) -> str:
    """Replaces each link by its label, between marks that say whether it is wanted."""
    pieces, position = [], 0
    for link in finder.find(line, line):
        if link.start >= position:  # Logseq's links nest
            pieces.append(line[position : link.start - (link.kind == "embed")])
            if not paths.looks_like_attachment(link.ref):
                label = _label(line, link, block_text)
                pieces += (_WANTED if is_wanted(link.ref) else _OTHER, label, _END)
            position = link.end
    return "".join([*pieces, line[position:]])


def _label(line: str, link: Found, block_text: Callable[[str], str]) -> str:
    written = line[link.start : link.end]
    if written.startswith("[["):
        return written[2:-2].rpartition("|")[2].replace("#", " › ").strip(" ›")
    if written.startswith("(("):
        return block_text(link.ref) or "(block)"
    return written[1:].partition("](")[0] if written.startswith("[") else written


def _part_with_link(text: str) -> str:
    """Drops a line's `>>fields`, except for a value that holds the wanted link."""
    before, *fields = FIELD.split(text)
    values = [value for value in fields[1::2] if _WANTED in value and _WANTED not in before]
    return " ".join([before, *values[:1]])


def _cut(text: str) -> str:
    """Keeps the sentence with the wanted link, shortened around that link if it is long."""
    # A full stop inside a link's label ends no sentence.
    outside = _LABEL.sub(lambda label: "X" * len(label[0]), text)
    at = max(text.find(_WANTED), 0)
    ends = [end for _, end in sentence_breaks(outside)]
    start = max((end for end in ends if end <= at), default=0)
    text, at = text[start : next((end for end in ends if end > at), None)].strip(), at - start
    if len(text) > WIDTH and at > LEAD:
        text = "…" + text[text.find(" ", at - LEAD, at) + 1 or at - LEAD :]
    if len(text) > WIDTH:
        text = text[: max(text.rfind(" ", WIDTH - 30, WIDTH), WIDTH - 30)] + "…"
    return text


def _without_markers(marked: str) -> tuple[str, list[tuple[int, int]]]:
    """Removes the marks, and returns the text with the offsets of the wanted links."""
    text, highlights = "", []
    for part in re.split(f"({_WANTED}[^{_END}]*)", marked):
        start, text = len(text), text + unescape(_MARKERS.sub("", part))
        if part.startswith(_WANTED):
            highlights.append((start, len(text)))
    return text, highlights
