"""Lists the lines that differ between two versions of a note, and marks the changed words."""

import re
from itertools import accumulate, zip_longest
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import Indel

from laplasd.history.past.comparison import hunks_between

MAX_MARKED = 20_000  # characters in a line
MIN_LIKENESS = 0.5

_TOKEN = re.compile(r"[^\W\u2e80-\U0010ffff]+|.")  # scripts without spaces go by the character

Spans = list[tuple[int, int]]


class Line(Struct):
    """A removed or added line. `highlights` are the character ranges that differ."""

    kind: Literal["removed", "added"]
    line: int  # where its hunk begins in the later text
    text: str
    highlights: Spans


def changed_lines(before: bytes, after: bytes) -> list[Line]:
    lines: list[Line] = []
    for hunk in hunks_between("", before, after):
        marks = [_differing(*pair) for pair in zip_longest(hunk.removed, hunk.added, fillvalue="")]
        lines += (Line("removed", hunk.line, t, marks[n][0]) for n, t in enumerate(hunk.removed))
        lines += (Line("added", hunk.line, t, marks[n][1]) for n, t in enumerate(hunk.added))
    return lines


def _differing(old: str, new: str) -> tuple[Spans, Spans]:
    """Returns the changed spans of each line, or none if the lines have little in common."""
    spans: tuple[Spans, Spans] = ([], [])
    if max(len(old), len(new)) > MAX_MARKED or Indel.normalized_similarity(old, new) < MIN_LIKENESS:
        return spans
    tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    old_at, new_at = ([0, *accumulate(map(len, each))] for each in tokens)
    for step in Indel.opcodes(*tokens):
        if step.tag == "delete":
            spans[0].append((old_at[step.src_start], old_at[step.src_end]))
        elif step.tag == "insert":
            spans[1].append((new_at[step.dest_start], new_at[step.dest_end]))
    return spans
