"""Puts what was withheld back into a colleague's text, so that it merges like any other edit."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from rapidfuzz import fuzz

from laplasd.history.merge.sequences import common_pairs, merge_like_git
from laplasd.redaction import MARK
from laplasd_indexer.paths import original_of_copy

Files = dict[str, list[bytes]]  # each one's lines, by path
Redact = Callable[[str, list[bytes], bool], list[bytes]]  # the flag: also cut repeated values

MIN_LIKENESS = 60  # percent

_MARK = MARK.encode()
_WORD = re.compile(rb"[\w\x80-\xff]+")
_TOKEN = re.compile(re.escape(_MARK) + b"|" + _WORD.pattern + b"|.")


def restore(own: Files, old: Files, new: Files, redact: Redact) -> None:
    """Fills in two shared versions from the owner's. `new` has only the files that changed.

    A line whose cuts have no place in `new` where they stay withheld is taken out of `old`. It
    then counts as one that the owner has added, so no merge or settling replaces it.
    """
    views = {(p, repeats): redact(p, own[p], repeats) for p in own for repeats in (True, False)}
    origins = {(p, n): m for p in own for n, m in _cut_lines(own[p], old[p], views[p, True])}
    cuts = {cut: own[cut[0]][m] for cut, m in origins.items()}
    kept = {(p, n): m for p in own.keys() & new.keys() for n, m in common_pairs(old[p], new[p])}
    placed = {cut for cut in cuts if cut in kept or cut[0] not in new}
    gone = cuts.keys() - placed
    for path, lines in new.items():
        same = {m: cuts.get(at, lines[m]) for at, m in kept.items() if at[0] == path}
        filled, note = [same.get(*each) for each in enumerate(lines)], original_of_copy(path)
        ranked, sources = [], dict[int, tuple[str, int]]()
        for m, cut in ((m, cut) for m in range(len(lines)) if m not in same for cut in cuts):
            is_near = cut[0] == note or (cut[0] == path and cut in gone)
            likeness = fuzz.ratio(*(x.replace(_MARK, b"") for x in (old[cut[0]][cut[1]], lines[m])))
            signs = is_near, _MARK in lines[m], likeness >= MIN_LIKENESS
            if sum(signs) > 1 or (cut in gone and likeness >= MIN_LIKENESS):
                ranked.append((-likeness, not is_near, cut not in gone, m, cut))
        for *_, m, cut in sorted(ranked):
            is_free = m not in sources and cut not in sources.values()
            if is_free and (line := _filled(old[cut[0]][cut[1]], cuts[cut], lines[m])):
                filled[m], sources[m] = line, cut
        # A value is known to be repeated only while its field stands, so it is tried both ways.
        shown = {repeats: redact(path, filled, repeats) for repeats in (True, False) if sources}
        for m, cut in sources.items():  # under another key, say, a value would be sent
            known = (b" ".join((lines[m], views[cut[0], r][origins[cut]])) for r in shown)
            pairs = zip(shown.values(), known, strict=True)
            if any({*_TOKEN.findall(now[m])} - {*_TOKEN.findall(was)} for now, was in pairs):
                filled[m] = lines[m]
            elif not note:
                placed.add(cut)
        new[path] = filled
    for path in own.keys() & new.keys():
        left = (n for n in range(len(old[path])) if (path, n) in placed or (path, n) not in cuts)
        old[path] = [cuts.get((path, n), old[path][n]) for n in left]


def _cut_lines(own: list[bytes], old: list[bytes], cut: list[bytes]) -> Iterator[tuple[int, int]]:
    """Yields the number of each shared line that lacks something, and of the owner's line."""
    same = dict(common_pairs(old, own))
    free = sorted(set(range(len(own))) - set(same.values()))
    for n, line in enumerate(old):
        if n not in same and line.strip():
            # The lists may have changed since it was sent.
            found = [m for m in free if cut[m] == line] or [m for m in free if _fit(line, own[m])]
            if found:
                free.remove(found[0])
                yield n, found[0]


def _fit(shown: bytes, real: bytes) -> re.Match[bytes] | None:
    pieces = map(re.escape, shown.strip().split(_MARK))
    return re.fullmatch(rb"(!?\[\[.*?\]\]|.+?)".join(pieces), real.strip())


def _filled(shown: bytes, real: bytes, edited: bytes) -> bytes | None:
    """Returns the edited line with its cuts, or None if it is not clear where each belongs."""
    before, after = (_WORD.findall(each.lower()) for each in (shown, edited))
    is_reordered = len([*common_pairs(before, after)]) < (Counter(before) & Counter(after)).total()
    if shown.count(_MARK) > edited.count(_MARK) or (shown.count(_MARK) > 1 and is_reordered):
        return None
    if (fit := _fit(shown, real)) and len(fit.groups()) == edited.count(_MARK):
        pieces = zip(edited.split(_MARK), [*fit.groups(), b""], strict=True)
        return b"".join(map(b"".join, pieces))
    return b"".join(merge_like_git(*map(_TOKEN.findall, (shown, real, edited))) or ()) or None
