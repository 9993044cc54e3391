"""Finds where one side took a file's text: it stayed, was renamed, or joined another note."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping

from laplasd.history.contents import Contents
from laplasd.history.trees import (
    EMPTY_TREE,
    SUBMODULE,
    Difference,
    Version,
    content,
    differences,
    folder_at,
)
from laplasd_indexer.paths import NOTE_FORMATS, extension, original_of_copy

Changes = Mapping[str, tuple[Version | None, Version | None]]

MIN_SHARE = 0.15  # of the source's own text
MIN_LINE = 8  # a shorter line says nothing of where it came from

_NOTES = (*NOTE_FORMATS, "txt")


def successors(
    contents: Contents, base: str, changes: Changes, sources: list[str]
) -> dict[str, str]:
    """Maps each source in the tree `base` to the path that holds its text now, if any does."""
    if sources:
        contents.conversions(list(changes))  # so that git is asked once, and not for each file
    targets = {
        path: new for path, (_, new) in changes.items() if new and not original_of_copy(path)
    }
    twins: dict[str, list[str]] = {}
    for path, version in targets.items():
        twins.setdefault(version.blob, []).append(path)
    found = {source: source for source in sources if changes[source][1]}
    departed: dict[str, set[bytes]] = {}
    for source in sources:
        old, new = changes[source]
        if old and not new and (same := twins.get(old.blob)):
            name = posixpath.basename(source)
            found[source] = max(same, key=lambda path: posixpath.basename(path) == name)
            same.remove(found[source])
        elif any(path != source for path in targets):
            before, after = _lines(contents, source, old), _lines(contents, source, new)
            if _size(before - after) > _size(before & after):
                departed[source] = before
    if departed:
        found |= _new_holders(contents, base, changes, departed)
    return found


def with_renames(
    contents: Contents, base: str, changes: list[Difference], paths: set[str]
) -> set[str]:
    """Adds to `paths` the files that they were renamed to or from, so that no rename is split."""
    by_path = {path: (old, new) for path, old, new in changes}
    if by_path.keys() <= paths:
        return paths
    moves = successors(contents, base, by_path, [path for path, old, _ in changes if old]).items()
    while more := {end for move in moves if not paths.isdisjoint(move) for end in move} - paths:
        paths = paths | more
    return paths


def _new_holders(
    contents: Contents, base: str, changes: Changes, departed: dict[str, set[bytes]]
) -> dict[str, str]:
    """For each file whose lines have mostly left it, finds the file that has the most of them."""
    sought = set[bytes]().union(*departed.values())
    holders: dict[bytes, list[str]] = {}
    for path, (_, new) in changes.items():
        for line in () if original_of_copy(path) else _lines(contents, path, new) & sought:
            holders.setdefault(line, []).append(path)
    common = _boilerplate(contents, base, set(holders))
    found = {}
    for source, lines in departed.items():
        shares: Counter[str] = Counter()
        for line in lines - common:
            shares.update(dict.fromkeys(holders.get(line, ()), len(line)))
        best = max(sorted(shares), key=lambda path: (shares[path], path == source), default=None)
        if best and shares[best] >= MIN_SHARE * _size(lines - common):
            found[source] = best
    return found


def _boilerplate(contents: Contents, tree: str, lines: set[bytes]) -> set[bytes]:
    """Returns those lines that several notes held already, such as a template's."""
    if not lines:
        return set()
    store = contents.store
    vault = folder_at(store, tree, contents.repository.prefix)
    counts: Counter[bytes] = Counter()
    # `git grep` would go through the vault once for each line, which can take minutes.
    for path, _, version in differences(store, EMPTY_TREE, vault):
        is_note = extension(path) in _NOTES and not original_of_copy(path)
        if is_note and version and version.mode != SUBMODULE:
            counts.update(
                lines.intersection(map(bytes.strip, content(store, version).splitlines()))
            )
    return {line for line, notes in counts.items() if notes > 1}


def _lines(contents: Contents, path: str, version: Version | None) -> set[bytes]:
    data = contents.read(path, version) if extension(path) in _NOTES else b""
    return {
        line
        for line in map(bytes.strip, data.splitlines())
        if len(line) >= MIN_LINE and b"\0" not in line
    }


def _size(lines: Iterable[bytes]) -> int:
    return sum(map(len, lines))
