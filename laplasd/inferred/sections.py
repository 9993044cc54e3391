"""Cuts a note into the sections that a model reads, each short enough for one vector."""

import hashlib
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from laplasd_indexer import Settings
from laplasd_indexer.notes import Document, Heading, parse

# Bytes, since they follow a model's tokens more closely than characters do across scripts.
MAX_BYTES = 1800
MAX_SECTIONS = 500
MAX_TITLE = 300

_SENTENCE = re.compile(r"\S.{0,300}?(?:[.!?](?=\s)|[。！？]|$)|\S.{0,300}", re.MULTILINE)
_NOISE = re.compile(r"https?://[^\s)>\]]+|\[\[|\]\]|^\s*(?:id|collapsed):: .*", re.MULTILINE)


class Section(NamedTuple):
    subject: str  # as in a `Document`
    line: int
    title: str  # the note's, and the heading's
    body: str
    heading: str = ""

    @property
    def text(self) -> str:
        return f"{self.title}\n{' '.join(_NOISE.sub(' ', self.body).split())}".strip()

    @property
    def digest(self) -> bytes:
        return hashlib.blake2b(self.text.encode(errors="replace"), digest_size=12).digest()


def sections(path: str, text: str, settings: Settings) -> list[Section]:
    """Returns a note's sections. A template has none."""
    try:
        facts, documents = parse(path, text, settings)
    except Exception:  # the index reports such a note, and it must not stop the rest
        return []
    if facts.is_template:
        return []
    headings = facts.outline().headings
    found = [each for document in documents for each in _of_document(document, headings)]
    return found[:MAX_SECTIONS] if facts.operations == () else found


def _of_document(document: Document, headings: list[Heading]) -> list[Section]:
    lines = document.text[document.body_start :].split("\n")
    first = document.line + document.text.count("\n", 0, document.body_start)
    own = [] if document.subject else [each for each in headings if each.line >= first]
    starts = [("", first), *((each.text, each.line + 1) for each in own)]
    ends = [*(each.line for each in own), first + len(lines)]
    name = "; ".join(dict.fromkeys([document.title, *document.aliases.splitlines()[:2]]))
    found: list[Section] = []
    for (heading, start), end in zip(starts, ends, strict=True):
        title = ": ".join(dict.fromkeys(filter(None, (name, heading))))[:MAX_TITLE]
        body = "\n".join(lines[start - first : end - first])
        found += (
            Section(document.subject, start + at, title, part, heading) for at, part in _parts(body)
        )
    only_named = Section(document.subject, document.line, name, document.properties[:MAX_TITLE])
    return found or [only_named]


def _parts(body: str) -> Iterator[tuple[int, str]]:
    """Yields runs of whole sentences of about equal size, each with its line offset."""
    size = len(body.encode(errors="replace"))
    share = size / max(1, math.ceil(size / MAX_BYTES))
    start, filled, line, counted = None, 0.0, 0, 0
    for sentence in _SENTENCE.finditer(body):
        length = len(sentence[0].encode(errors="replace")) + 1
        if start is not None and filled + length / 2 > share:
            yield line, body[start : sentence.start()].rstrip()
            start, filled = None, filled - share
        if start is None:
            start = sentence.start()
            line, counted = line + body.count("\n", counted, start), start
        filled += length
    if start is not None:
        yield line, body[start:].rstrip()
