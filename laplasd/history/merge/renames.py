"""Finds where one side took a file's text: it stayed, was renamed, or joined another note."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from rapidfuzz import fuzz

from laplasd.history.contents import Contents
from laplasd.history.trees import (
    EMPTY_TREE,
    SUBMODULE,
    Difference,
    Version,
    content,
    differences,
    entry_at,
    folder_at,
    version_at,
)
from laplasd_indexer.paths import NOTE_FORMATS, ancestors, extension, original_of_copy

Changes = Mapping[str, tuple[Version | None, Version | None]]

MIN_SHARE = 0.15  # of the source's own text
MAX_SHORT, MIN_LIKENESS = 2000, 70  # bytes; percent
MIN_LINE = 8  # a shorter line says nothing of where it came from

_NOTES = (*NOTE_FORMATS, "txt")


def successors(
    contents: Contents, base: str, changes: Changes, sources: list[str]
) -> dict[str, str]:
    """Maps each source in the tree `base` to the path that holds its text now, if any does."""
    if sources:
        contents.conversions(list(changes))  # so that git is asked once, and not for each file
    targets = {path: new for path, (_, new) in changes.items() if new}
    # A note and its conflict copy share their text, yet neither becomes the other.
    twins: dict[tuple[str, bool], list[str]] = {}
    for path, version in targets.items():
        twins.setdefault((version.blob, bool(original_of_copy(path))), []).append(path)
    found = {source: source for source in sources if changes[source][1]}
    departed: dict[str, set[bytes]] = {}
    for source in sources:
        old, new = changes[source]
        is_copy = bool(original_of_copy(source))
        if old and not new and (same := twins.get((old.blob, is_copy))):
            name = posixpath.basename(source)
            found[source] = max(same, key=lambda path: posixpath.basename(path) == name)
            same.remove(found[source])
        elif not is_copy and any(path != source for path in targets):
            had, has = _lines(contents, source, old), _lines(contents, source, new)
            if _size(had - has) > _size(had & has):
                departed[source] = had
    if departed:
        found |= _new_holders(contents, base, changes, departed)
    # A short note that went to another folder may have had every line edited.
    taken, namesakes = set(found.values()), defaultdict(list)
    for path in (path for path in targets if not changes[path][0] and path not in taken):
        namesakes[posixpath.basename(path)].append(path)
    for source in departed.keys() - found.keys():
        if len(paths := namesakes[posixpath.basename(source)]) == 1:
            before = contents.read(source, changes[source][0])
            after = contents.read(paths[0], targets[paths[0]])
            if 0 < len(before) < MAX_SHORT and fuzz.ratio(before, after) >= MIN_LIKENESS:
                found[source] = paths[0]
    return found


def moved_with_folders(
    contents: Contents, base: str, tree: str, changes: Changes, others: Changes
) -> dict[str, str]:
    """Maps the other side's new files to their places in the folders that this side has renamed.

    As in git, a folder is renamed if it is gone from `tree`, and one folder took more of its files
    than any other. A file stays where it is if its new place is taken.
    """
    store, moves = contents.store, dict[str, str]()
    added = [path for path, (old, _) in others.items() if not old and path not in changes]
    gone = {
        folder
        for folder in {each for path in added for each in ancestors(path)}
        if entry_at(store, base, folder) and not entry_at(store, tree, folder)
    }
    left = [path for path in changes if not gone.isdisjoint(ancestors(path))]
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source, target in successors(contents, base, changes, left).items() if left else ():
        old, new = posixpath.dirname(source), posixpath.dirname(target)
        while old:
            votes[old][new] += not changes[target][0]  # to join another note is no move
            if not new or posixpath.basename(old) != posixpath.basename(new):
                break
            old, new = posixpath.dirname(old), posixpath.dirname(new)
    for path in added:
        folder = max(gone.intersection(ancestors(path)), key=len, default="")
        (new, most), (_, second) = [*votes[folder].most_common(2), ("", 0), ("", 0)][:2]
        target = posixpath.join(new, path[len(folder) + 1 :])
        is_taken = entry_at(store, tree, target) or target in others or target in moves.values()
        is_blocked = any(
            version_at(store, tree, each) or each in others for each in ancestors(target)
        )
        if folder and most > second and not (is_taken or is_blocked):
            moves[path] = target
    return moves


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


def notes_in(contents: Contents, tree: str) -> Iterator[tuple[str, Version, bytes]]:
    """Reads every text of the vault in a tree, but no conflict copy. That is slow."""
    vault = folder_at(contents.store, tree, contents.repository.prefix)
    for path, _, version in differences(contents.store, EMPTY_TREE, vault):
        is_note = extension(path) in _NOTES and not original_of_copy(path)
        if is_note and version and version.mode != SUBMODULE:
            yield path, version, content(contents.store, version)


def _boilerplate(contents: Contents, tree: str, lines: set[bytes]) -> set[bytes]:
    """Returns those lines that several notes held already, such as a template's."""
    # `git grep` would go through the vault once for each line, which can take minutes.
    texts = (data for *_, data in notes_in(contents, tree)) if lines else ()
    counts = Counter(line for data in texts for line in lines.intersection(_unticked(data)))
    return {line for line, notes in counts.items() if notes > 1}


def _lines(contents: Contents, path: str, version: Version | None) -> set[bytes]:
    data = contents.read(path, version) if extension(path) in _NOTES else b""
    return {line for line in _unticked(data) if len(line) >= MIN_LINE and b"\0" not in line}


def _unticked(data: bytes) -> Iterable[bytes]:
    return map(bytes.strip, data.replace(b" [x] ", b" [ ] ").splitlines())


def _size(lines: Iterable[bytes]) -> int:
    return sum(map(len, lines))
