"""Merges two versions of a note, and checks that the result has lost nothing."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from laplasd.history.merge.body import merge_bodies
from laplasd.history.merge.disputes import Lines, Resolver
from laplasd.history.merge.footnotes import with_free_labels
from laplasd.history.merge.sequences import (
    MAX_LINES,
    all_differ,
    common_pairs,
    merge_like_git,
    three_way,
)
from laplasd.history.merge.templates import without_variables
from laplasd.history.merge.units import body_of, has_words
from laplasd.history.merge.yaml_text import merge_yaml
from laplasd_indexer.tree import BOM, Dialect, Tree

# A merge goes by no settings, so that every device can repeat it. A page in which nothing but
# bullets, headings and properties stand at the margin is read as Logseq reads it.
_NO_OUTLINE = re.compile(r"^(?![\s#-]|[^\s:]++:|\Z)", re.MULTILINE)
_OPENS_BLOCK = re.compile(r"(?:#+|\*+|[-+|]|\d+[.)]) |> ?\[!")
_LINE = re.compile(r"([^\n]*?)(\r?\n|\Z)")

TextMerge = Callable[[str, str, str], str | None]
LineMerge = Callable[[Lines, Lines, Lines], Lines | None]


def merge_bytes(
    base: bytes, mine: bytes, theirs: bytes, resolver: Resolver, merge: TextMerge
) -> bytes:
    """Runs a merge of texts. If it gives None, or the files are binary, they are one dispute."""
    sides = (base, mine, theirs)
    if not all_differ(*sides):
        return three_way(*sides)
    if all(b"\0" not in data and data.count(b"\n") <= MAX_LINES for data in sides):
        texts = [data.decode(errors="surrogateescape") for data in sides]
        merged = merge(*(text.removeprefix(BOM) for text in texts))
        if merged is not None:
            mark = BOM * three_way(*(text.startswith(BOM) for text in texts))
            return (mark + merged).encode(errors="surrogateescape")
    return resolver.choose_file(mine, theirs)


def merge_note_text(
    base: str, mine: str, theirs: str, resolver: Resolver, dialect: Dialect = "markdown"
) -> str | None:
    """Returns None if the merge would lose a line, and git's way of merging fails too."""

    def merge(old: Lines, ours: Lines, other: Lines) -> Lines | None:
        if (apart := _merge_apart(old, ours, other)) is not None:
            return apart
        earlier = len(resolver.disputes)
        try:
            merged = _merge_by_structure(old, ours, other, resolver, dialect)
            if not _loses_a_line(old, ours, other, (*merged, *resolver.combined_lines)):
                return merged
        except RecursionError:  # an outline that is nested hundreds deep
            pass
        del resolver.disputes[earlier:]
        return merge_like_git(old, ours, other)

    base = without_variables(base, mine, theirs)
    return merge_as_lines(base, with_free_labels(base, mine, theirs, dialect), theirs, merge)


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


def _merge_apart(base: Lines, mine: Lines, theirs: Lines) -> Lines | None:
    """The fast path: merges as git does, where the trees of the notes could show nothing more.

    So it is if the changes lie apart, no block moved or repeats an old one, and nothing is doubled.
    """
    sides = (base, mine, theirs)
    headers = (side[: side.index("---", 1)] if "---" in side[1:] else () for side in sides)
    if "---" in mine[:1] + theirs[:1] and all_differ(*headers):
        return None
    known, pairs, added = set(map(str.strip, base)), [], []
    for side in (mine, theirs):
        pairs.append({old: new for old, new in common_pairs(base, side) if base[old].strip()})
        added.append({side[n].strip() for n in set(range(len(side))) - set(pairs[-1].values())})
    if any(map(_OPENS_BLOCK.match, known & (added[0] | added[1]))):
        return None
    merged = merge_like_git(*sides, pairs=pairs) or ()
    if shared := _names(added[0]).keys() & _names(added[1]).keys():
        ours, other, result = map(_names, (mine, theirs, merged))
        if any(result[name] > max(ours[name], other[name]) for name in shared):
            return None
    return merged or None


def _names(lines: Iterable[str]) -> Counter[str]:
    """Counts the lines that have words, each by its key if it has one."""
    return Counter(line.partition(":")[0].strip() for line in lines if has_words(line))


def _merge_by_structure(
    base: Lines, mine: Lines, theirs: Lines, resolver: Resolver, dialect: Dialect
) -> Lines:
    sides = (base, mine, theirs)
    # Here, as in git, a lone CR ends no line.
    texts = ["\n".join([*side, ""]).replace("\r", " ") for side in sides]
    if dialect == "markdown" and not any(map(_NO_OUTLINE.search, texts)):
        dialect = "logseq"
    headers, bodies = [], []
    for side, text in zip(sides, texts, strict=True):
        tree = Tree(text, dialect)
        start = tree.body_start if tree.front_matter.line == 1 else 0
        headers.append(side[:start])
        bodies.append(body_of(tree, side, start))
    keys = merge_yaml(headers[0][1:-1], headers[1][1:-1], headers[2][1:-1], resolver)
    closing = three_way(*(header[-1:] for header in headers)) or ("---",) * bool(keys)
    body = merge_bodies(bodies[0], bodies[1], bodies[2], resolver)
    return ("---", *keys, *closing, *body) if closing else body


def _loses_a_line(base: Lines, mine: Lines, theirs: Lines, merged: Lines) -> bool:
    """Whether a line that a side added, or that both sides kept, is missing from the result."""
    old, ours, other, present = (
        Counter(" ".join(line.split()) for line in side) for side in (base, mine, theirs, merged)
    )
    return any(line and line not in present for line in ours + other - old)
