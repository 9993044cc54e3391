"""Compares two versions of the vault or of a note: as facts, as lines and word by word."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, islice, zip_longest
from typing import Literal

from msgspec import Struct, structs
from rapidfuzz.distance import Indel, Levenshtein

from laplasd_indexer.paths import has_note_extension
from laplasd_indexer.results import Fact

MAX_ROWS = 5000
MAX_MARKED = 20_000  # characters in a line
MIN_LIKENESS = 0.5

_TOKEN = re.compile(r"[^\W\u2e80-\U0010ffff]+|.")  # scripts without spaces go by the character

Spans = list[tuple[int, int]]
FactsByKey = Mapping[tuple[str, ...], Fact]
Reader = Callable[[str], bytes]


class Hunk(Struct):
    """A run of changed lines, which begins at `old_line` in one version and `line` in the next."""

    path: str
    old_line: int
    line: int
    removed: list[str]
    added: list[str]


class Line(Struct):
    """A removed or added line. `highlights` are the character ranges that differ."""

    kind: Literal["removed", "added"]
    line: int  # where its hunk begins in the later text
    text: str
    highlights: Spans


class Comparison(Struct):
    """The facts that were added, removed or changed, and the lines that differ."""

    added: list[Fact]
    removed: list[Fact]
    changed: list[Fact]
    hunks: list[Hunk]
    truncated: bool


def compare(
    before: FactsByKey, after: FactsByKey, paths: Iterable[str], old: Reader, new: Reader
) -> Comparison:
    """Compares all facts, and the text at `paths`, which `old` and `new` read."""
    added = [after[key] for key in sorted(after.keys() - before.keys())]
    removed = [before[key] for key in sorted(before.keys() - after.keys())]
    # Links keep a name alive without its note, so neither it nor they come or go with the note.
    echoes = set(map(_by_name, added)) & set(map(_by_name, removed))
    added, removed = ([f for f in facts if _is_news(f, echoes)] for facts in (added, removed))
    altered = sorted(
        key
        for key in before.keys() & after.keys()
        if repr(before[key].value) != repr(after[key].value)
    )
    changed = [structs.replace(after[key], before=before[key].value) for key in altered]
    hunks = list(
        islice(
            (hunk for path in paths for hunk in hunks_between(path, old(path), new(path))),
            MAX_ROWS + 1,
        )
    )
    truncated = max(len(added), len(removed), len(changed), len(hunks)) > MAX_ROWS
    return Comparison(
        added[:MAX_ROWS], removed[:MAX_ROWS], changed[:MAX_ROWS], hunks[:MAX_ROWS], truncated
    )


def _by_name(fact: Fact) -> tuple[str, ...]:
    parts = fact.kind, fact.label, fact.role or "", fact.target_label or ""
    return tuple(each.rpartition("/")[2].casefold() for each in parts)  # a link may name a folder


def _is_news(fact: Fact, echoes: set[tuple[str, ...]]) -> bool:
    if fact.kind == "edge":
        return not {_by_name(fact), ("entity", _by_name(fact)[-1], "", "")} <= echoes
    return fact.kind == "field" or _by_name(fact) not in echoes or has_note_extension(fact.entity)


def text_lines(data: bytes) -> list[str]:
    """Splits a file into lines where the parser does, and so only at CR and LF."""
    text = b"\n".join([b"", *data.splitlines()]).replace(b"\n" + BOM_UTF8, b"\n")
    return text.decode(errors="replace").split("\n")[1:]


def hunks_between(path: str, old: bytes, new: bytes) -> list[Hunk]:
    before, after = text_lines(old), text_lines(new)
    hunks: list[Hunk] = []
    is_open = False
    for step in Levenshtein.opcodes(before, after):
        if step.tag != "equal":
            if not is_open:
                hunks.append(Hunk(path, step.src_start + 1, step.dest_start + 1, [], []))
            hunks[-1].removed += before[step.src_start : step.src_end]
            hunks[-1].added += after[step.dest_start : step.dest_end]
        is_open = step.tag != "equal"
    return hunks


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
