"""Keeps notes withheld when they are renamed, moved or merged into another note.

The tracker learns of moves in two ways. Commits tell it of those made on other devices or while
it was not looking. For the rest, it keeps a fingerprint of each withheld file, and when one
disappears it looks for the file that now has that text.
"""

import logging
import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from typing import NamedTuple

import msgspec
from msgspec import Struct

from laplasd.redaction.fingerprints import (
    HashCache,
    fingerprint,
    has_text,
    length_of,
    read_for_hashing,
)
from laplasd.redaction.rules import Rules
from laplasd.system import locations, state_files
from laplasd_indexer import Settings, Source, paths
from laplasd_indexer.names import normalize_name

log = logging.getLogger(__name__)

MAX_DEPARTED = 5000
MAX_HOLDERS = 2  # a phrase that more notes have is boilerplate, and identifies none of them
MIN_SHARED_BYTES = 12


class WithheldMove(Struct):
    origin: str  # where it was withheld by a list or a mark
    is_listed_folder: bool = False


class Step(NamedTuple):
    """The renames of one commit, or of the time since the tracker last looked at the disk."""

    rules: Rules  # the lists at that time
    renames: list[tuple[str, str]]
    is_renamed_folder: Callable[[str, str], bool]  # whether the first is gone and the second new


class Files(NamedTuple):
    """The vault as it is on disk."""

    source: Source
    digests: Mapping[str, bytes]
    settings: Settings


class _State(Struct):
    """The state file."""

    version: int = 1
    commit: str | None = None  # the last commit whose renames were followed
    moved: dict[str, WithheldMove] = {}  # files and folders that are withheld for where they were
    seen: dict[str, list[int]] = {}  # the fingerprint of each withheld file
    departed: dict[str, list[int]] = {}  # former paths; with a fingerprint until the text is found
    released: set[str] = set()  # the files that the person has allowed to be shown
    namesakes: set[str] = set()  # the shown files that have the name of a withheld one
    folders: set[str] | None = None  # all of the vault's folders, as last seen


class MoveTracker:
    """Knows where withheld files are and have been, and keeps that in a state file.

    The caller holds a lock around every call. Creating one may raise `NewerFormat`.
    """

    def __init__(self, root: str) -> None:
        self._file = f"{locations.data_folder()}/moves/{locations.vault_key(root)}.json"
        self._stored = b""
        self._hashes = HashCache()
        self._fingerprints: dict[str, tuple[bytes, list[int]]] = {}  # each with its file's digest
        try:
            self._stored = state_files.read(self._file)
            self._state = msgspec.json.decode(self._stored, type=_State)
        except (OSError, msgspec.DecodeError) as error:
            if not isinstance(error, FileNotFoundError):
                log.warning("rebuilding %s from history: %s", self._file, error)
            self._state = _State()

    @property
    def commit(self) -> str | None:
        return self._state.commit

    @property
    def moved(self) -> Mapping[str, WithheldMove]:
        return self._state.moved

    @property
    def seen(self) -> Collection[str]:
        """The files that were withheld whole at the last `update`."""
        return self._state.seen.keys()

    @property
    def departed(self) -> Collection[str]:
        """The paths at which withheld files have been, and are no longer."""
        return self._state.departed.keys()

    @property
    def is_empty(self) -> bool:
        return not (self._state.moved or self._state.seen or self._state.departed)

    def extend(self, rules: Rules) -> Rules:
        """Returns `rules` with the moved files and folders among its folders."""
        return rules | Rules(folders=frozenset(map(normalize_name, self._state.moved)))

    def follow(self, step: Step) -> None:
        """Withholds the new paths of the withheld files that were renamed in one step."""
        withheld = self.extend(step.rules)
        for old, new in step.renames:
            if withheld.covers(old):
                self._state.departed.setdefault(old, [])
                if not withheld.covers(new) and new not in self._state.released:
                    source, target = _outermost_rename(old, new, withheld, step)
                    is_listed = source != old and normalize_name(source) in step.rules.folders
                    earlier = None if is_listed else self.moved.get(source)
                    self._state.moved[target] = earlier or WithheldMove(source, is_listed)

    def note_removal(self, path: str, data: bytes | None) -> None:
        """Records that a commit removed a path.

        `data` is its withheld text, to be sought elsewhere.
        """
        if path not in self._state.seen:  # else the disk has the last word
            self._state.moved.pop(path, None)
        if data is not None:
            known = self._state.departed.get(path, [])
            self._state.departed[path] = fingerprint(path, data) or known

    def reach(self, commit: str, its_files: Callable[[], Iterable[str]]) -> None:
        """Records that history has been followed up to `commit`."""
        self._state.commit = commit
        if self._state.folders is None and not self.is_empty:
            self._state.folders = folders_of(its_files())

    def update(self, files: Files, rules: Rules, marked: Set[str]) -> None:
        """Compares the disk with what was last seen. `marked` notes are withheld by a mark."""
        state = self._state
        if self.is_empty and not rules.folders and not marked:
            return
        folders, known_folders = folders_of(files.digests), state.folders or set()
        vanished = {path: each for path, each in state.seen.items() if path not in files.digests}
        state.departed |= vanished | self._replaced(files)
        renames = self._find_departed(files)
        renames += self._find_namesakes(files, vanished.keys() - {old for old, _ in renames})
        withheld = self.extend(rules)
        self.follow(Step(rules, renames, lambda a, b: a not in folders and b not in known_folders))
        for old, new in renames:
            state.departed[old] = []
            if not withheld.covers(old) and new not in marked and new not in state.released:
                # Its text arrived there without its mark.
                state.moved.setdefault(new, WithheldMove(old))
        state.moved = {
            path: move
            for path, move in state.moved.items()
            if (rules.covers(move.origin) if move.is_listed_folder else path in files.digests)
            or (path in folders and not move.is_listed_folder)
        }
        state.folders = folders
        self._remember(files, self.extend(rules), marked)

    def release(self, moved: Iterable[str]) -> None:
        """Lets these moved files and folders be shown."""
        places = Rules(folders=frozenset(map(normalize_name, moved)))
        self._state.released.update(filter(places.covers, self._state.seen))
        self._state.moved = {p: move for p, move in self.moved.items() if not places.covers(p)}

    def save(self) -> None:
        data = msgspec.json.encode(self._state)
        if data != self._stored:
            try:
                state_files.write(self._file, data, private=True)
                self._stored = data
            except OSError as error:  # it still holds in memory, and the next change tries again
                log.warning("cannot write %s: %s", self._file, error)

    def _remember(self, files: Files, rules: Rules, marked: Set[str]) -> None:
        state = self._state
        state.seen = {
            path: self._fingerprint(files, path)
            for path in files.digests
            if path in marked or rules.covers(path)
        }
        names = set(map(posixpath.basename, state.seen))
        shown = files.digests.keys() - state.seen.keys()
        state.namesakes = {path for path in shown if posixpath.basename(path) in names}
        state.released = {p for p in state.released if p in files.digests and not rules.covers(p)}
        state.departed = dict(list(state.departed.items())[-MAX_DEPARTED:])

    def _fingerprint(self, files: Files, path: str) -> list[int]:
        if path not in self._fingerprints or self._fingerprints[path][0] != files.digests[path]:
            data = read_for_hashing(files.source, path, files.settings.max_note_bytes)
            self._fingerprints[path] = files.digests[path], fingerprint(path, data)
        # A file that cannot be read just now may be in the middle of its move.
        return self._fingerprints[path][1] or self._state.seen.get(path, [])

    def _replaced(self, files: Files) -> dict[str, list[int]]:
        """Returns the old fingerprints of withheld notes that have none of their text left."""
        return {
            path: before
            for path, before in self._state.seen.items()
            if path in files.digests
            and length_of(before) >= MIN_SHARED_BYTES
            and set(before).isdisjoint(self._fingerprint(files, path))
        }

    def _find_namesakes(self, files: Files, vanished: Set[str]) -> list[tuple[str, str]]:
        """Pairs each of these paths with any new file of the same name in another folder."""
        by_name = {posixpath.basename(path): path for path in vanished}
        return [
            (by_name[name], path)
            for path in (files.digests if vanished else ())
            if (name := posixpath.basename(path)) in by_name
            and path not in self._state.namesakes
            and path not in self._state.seen
        ]

    def _find_departed(self, files: Files) -> list[tuple[str, str]]:
        """Pairs each departed path with the files that now have its text."""
        sought = {path: set(hashes) for path, hashes in self._state.departed.items() if hashes}
        kinds = {paths.extension(path) for path in sought}
        candidates = {
            path: digest
            for path, digest in (files.digests.items() if sought else ())
            if has_text(path) or paths.extension(path) in kinds
        }
        wanted = set[int]().union(*sought.values())
        shared = self._hashes.search(
            files.source, candidates, wanted, files.settings.max_note_bytes
        )
        holders: dict[int, list[str]] = {}
        for path, hashes in shared.items():
            for each in hashes:
                holders.setdefault(each, []).append(path)
        boilerplate = {
            each
            for each, found in holders.items()
            if len(found) > MAX_HOLDERS or any(paths.is_template(p, files.settings) for p in found)
        }
        renames: list[tuple[str, str]] = []
        for old, hashes in sought.items():
            likeness = _likeness(old, hashes - boilerplate, holders)
            # A shown note may always have had much the same text, so only the closest count.
            known = likeness.keys() & self._state.seen.keys()
            best = max((likeness[path] for path in likeness.keys() - known), default=None)
            closest = {path for path, each in likeness.items() if each == best}
            renames += ((old, new) for new in sorted(closest | (known - {old})))
        return renames


def _likeness(
    old: str, hashes: set[int], holders: Mapping[int, list[str]]
) -> dict[str, tuple[bool, int, bool]]:
    """Rates the files that have at least half of a text: identical, bytes shared, same name."""
    lengths: Counter[str] = Counter()
    identical = set()
    for each in hashes:
        for path in holders.get(each, ()):
            lengths[path] += length_of([each])
            if each < 0:
                identical.add(path)
    enough, name = max(MIN_SHARED_BYTES, length_of(hashes) / 2), posixpath.basename(old)
    return {
        path: (path in identical, length, posixpath.basename(path) == name)
        for path, length in lengths.items()
        if path in identical or length >= enough
    }


def _outermost_rename(old: str, new: str, withheld: Rules, step: Step) -> tuple[str, str]:
    """Returns the withheld folder that was renamed along with a file, or else the file itself."""
    for folder in reversed(list(paths.ancestors(old))):
        target = new.removesuffix(old[len(folder) :])
        if target != new and withheld.covers(folder) and step.is_renamed_folder(folder, target):
            return folder, target
    return old, new


def folders_of(files: Iterable[str]) -> set[str]:
    """Returns every folder that holds one of these files, at any depth."""
    parents = {path.rpartition("/")[0] for path in files}
    return {folder for parent in parents for folder in paths.ancestors(f"{parent}/")}
