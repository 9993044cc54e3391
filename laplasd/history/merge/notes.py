"""Merges two versions of a note, and checks that the result has lost nothing."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from laplasd.history.merge.body import merge_bodies
from laplasd.history.merge.disputes import Keep, Lines, Resolver
from laplasd.history.merge.footnotes import with_free_labels
from laplasd.history.merge.sequences import MAX_LINES, all_differ, merge_like_git, three_way
from laplasd.history.merge.units import parse_body
from laplasd.history.merge.yaml_text import merge_yaml

_BOM = "\ufeff"
_LINE = re.compile(r"([^\n]*?)(\r?\n|\Z)")

TextMerge = Callable[[str, str, str], str | None]
LineMerge = Callable[[Lines, Lines, Lines], Lines | None]


class Merged(NamedTuple):
    text: bytes
    needs_copy: bool  # there is a dispute, so the other side's file holds something more


def merge_note(
    base: bytes, mine: bytes, theirs: bytes, *, is_org: bool = False, keep: Keep = "mine"
) -> Merged:
    """Merges a note's bytes. `keep` says whose words stand wherever there is a dispute."""
    resolver = Resolver(keep)
    merge = partial(merge_note_text, resolver=resolver, is_org=is_org)
    text = merge_bytes(base, mine, theirs, resolver, merge)
    return Merged(text, bool(resolver.disputes))


def merge_bytes(
    base: bytes, mine: bytes, theirs: bytes, resolver: Resolver, merge: TextMerge
) -> bytes:
    """Runs a merge of texts. If it gives None, or the files are binary, they are one dispute."""
    sides = (base, mine, theirs)
    if not all_differ(*sides):
        return three_way(*sides)
    if all(b"\0" not in data and data.count(b"\n") <= MAX_LINES for data in sides):
        texts = [data.decode(errors="surrogateescape") for data in sides]
        merged = merge(*(text.removeprefix(_BOM) for text in texts))
        if merged is not None:
            mark = _BOM * three_way(*(text.startswith(_BOM) for text in texts))
            return (mark + merged).encode(errors="surrogateescape")
    return resolver.choose_file(mine, theirs)


def merge_note_text(
    base: str, mine: str, theirs: str, resolver: Resolver, *, is_org: bool = False
) -> str | None:
    """Returns None if the merge would lose a line, and git's way of merging fails too."""

    def merge(old: Lines, ours: Lines, other: Lines) -> Lines | None:
        earlier = len(resolver.disputes)
        try:
            merged = _merge_by_structure(old, ours, other, resolver, is_org)
            if not _loses_a_line(old, ours, other, (*merged, *resolver.combined_lines)):
                return merged
        except RecursionError:  # an outline that is nested hundreds deep
            pass
        del resolver.disputes[earlier:]
        return merge_like_git(old, ours, other)

    return merge_as_lines(base, with_free_labels(base, mine, theirs), theirs, merge)


def merge_as_lines(base: str, mine: str, theirs: str, merge: LineMerge) -> str | None:
    """Runs a merge of lines. Line endings and the final newline merge on their own."""
    texts = (base, mine, theirs)
    lines = merge(*(_lines(text) for text in texts))
    if not lines:
        return None if lines is None else ""
    newlines = ["\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n" for text in texts]
    usual = three_way(*newlines) if base else newlines[1]
    # In a file with mixed endings each line keeps its own, unless a side has made them uniform.
    are_mixed = [0 < text.count("\r\n") < text.count("\n") for text in texts]
    own = _LINE.findall(f"{theirs}\n{mine}") if three_way(*are_mixed) else []
    endings = {line: ending for line, ending in own if line and ending}
    ended = [line + endings.get(line, usual) for line in lines]
    if lines[-1] and not three_way(*(text.endswith("\n") for text in texts)):
        ended[-1] = lines[-1]
    return "".join(ended)


def _lines(text: str) -> Lines:
    lines = text.replace("\r\n", "\n").split("\n")
    return tuple(lines if lines[-1] else lines[:-1])


def _merge_by_structure(
    base: Lines, mine: Lines, theirs: Lines, resolver: Resolver, is_org: bool
) -> Lines:
    headers, bodies = zip(
        *(_split_front_matter(side) for side in (base, mine, theirs)), strict=True
    )
    keys = merge_yaml(headers[0][1:-1], headers[1][1:-1], headers[2][1:-1], resolver)
    has_header = bool(keys) or three_way(*map(bool, headers))
    old, ours, other = (parse_body(side, is_org=is_org) for side in bodies)
    body = merge_bodies(old, ours, other, resolver)
    return ("---", *keys, "---", *body) if has_header else body


def _split_front_matter(lines: Lines) -> tuple[Lines, Lines]:
    rules = (n for n, line in enumerate(lines) if n and line.rstrip() == "---")
    end = next(rules, -1) + 1 if lines and lines[0].rstrip() == "---" else 0
    return lines[:end], lines[end:]


def _loses_a_line(base: Lines, mine: Lines, theirs: Lines, merged: Lines) -> bool:
    """Whether a line that a side added, or that both sides kept, is missing from the result."""
    old, ours, other, present = (
        Counter(" ".join(line.split()) for line in side) for side in (base, mine, theirs, merged)
    )
    return any(line and line not in present for line in ours + other - old)
