"""Where a file's text went on one side."""

import posixpath
from collections import Counter
from collections.abc import Mapping

from laplasd.history.contents import Contents
from laplasd.history.trees import Version
from laplasd_indexer.syntax.paths import extension, original_of_copy

Changes = Mapping[str, tuple[Version | None, Version | None]]

MIN_SHARE_OF_SMALLER = 0.5
MIN_SHARE_OF_OLD = 0.2

_NOTES = ("md", "markdown", "lmd", "org", "txt")


def successors(contents: Contents, changes: Changes, sources: list[str]) -> dict[str, str]:
    """For each source, the path that holds its text now. One that was deleted is left out."""
    added = {
        path: new
        for path, (old, new) in changes.items()
        if new and not old and not original_of_copy(path)
    }
    found: dict[str, str] = {}
    unsure: dict[str, dict[bytes, int]] = {}
    by_blob: dict[str, list[str]] = {}
    for path, version in added.items():
        by_blob.setdefault(version.blob, []).append(path)
    for source in sources:
        old, new = changes[source]
        lines = _lines(contents, source, old) if added else {}
        if new and (not lines or _likeness(lines, _lines(contents, source, new))):
            found[source] = source
        elif (
            old and (twins := by_blob.get(old.blob)) and (lines or extension(source) not in _NOTES)
        ):
            name = posixpath.basename(source)
            found[source] = max(twins, key=lambda path: posixpath.basename(path) == name)
            twins.remove(found[source])
        else:
            unsure[source] = lines
    if unsure:
        free = added.keys() - set(found.values())
        found |= _most_alike(unsure, {path: _lines(contents, path, added[path]) for path in free})
    return found | {
        source: source for source in unsure if source not in found and changes[source][1]
    }


def _most_alike(
    sources: dict[str, dict[bytes, int]], targets: dict[str, dict[bytes, int]]
) -> dict[str, str]:
    holders: dict[bytes, list[str]] = {}
    for path, lines in targets.items():
        for line in lines:
            holders.setdefault(line, []).append(path)
    scored = []
    for source, lines in sources.items():
        # A line that many files hold, such as a template's, points at none of them.
        votes = Counter(
            path
            for line in lines
            if len(holders.get(line, ())) <= 3
            for path in holders.get(line, ())
        )
        scored += [(-_likeness(lines, targets[path]), source, path) for path in votes]
    found: dict[str, str] = {}
    taken = set()
    for score, source, path in sorted(scored):
        if score and source not in found and path not in taken:
            found[source] = path
            taken.add(path)
    return found


def _lines(contents: Contents, path: str, version: Version | None) -> dict[bytes, int]:
    if extension(path) not in _NOTES:
        return {}
    return {
        line: len(line)
        for line in map(bytes.strip, contents.read(path, version).splitlines())
        if line
    }


def _likeness(old: dict[bytes, int], new: dict[bytes, int]) -> float:
    """Zero unless enough text is shared."""
    shared, sizes = (
        sum(old[line] for line in old.keys() & new.keys()),
        (sum(old.values()), sum(new.values())),
    )
    is_enough = (
        shared
        and shared >= MIN_SHARE_OF_SMALLER * min(sizes)
        and shared >= MIN_SHARE_OF_OLD * sizes[0]
    )
    return shared / max(sizes) if is_enough else 0
