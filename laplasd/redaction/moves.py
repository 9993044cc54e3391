"""Keeps text withheld when it is renamed, moved, copied or merged into another note.

The tracker learns of that in two ways. Commits tell it what happened on other devices, or while it
was not looking. For the rest it compares fingerprints, and keeps a sample of each withheld file's,
so that it still knows a text when the original is gone.
"""

import logging
import os
import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from itertools import filterfalse, islice
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec import Struct

from laplasd.redaction.copies import CopyFinder, IsSource, Texts, is_named_after
from laplasd.redaction.fingerprints import (
    ATTACHMENT_BYTES,
    NOT_READ,
    Files,
    HashCache,
    Text,
    fingerprint,
    has_text,
    length_of,
    phrases,
)
from laplasd.redaction.note_cache import NoteCache
from laplasd.redaction.rules import Rules
from laplasd.system import locations, state_files
from laplasd_indexer import paths

log = logging.getLogger(__name__)

MAX_DEPARTED = 5000
SAMPLE_SIZE = 16
MIN_LOST = 3  # hashes; a text with fewer is only a few words, typed on the way to a sentence


class WithheldMove(Struct):
    origin: str  # where it was withheld by a list or a mark
    is_listed_folder: bool = False


class _State(Struct):
    """The state file."""

    version: int = 1
    commit: str | None = None  # the last commit whose renames were followed
    moved: dict[str, WithheldMove] = {}  # files and folders that are withheld for their origin
    seen: dict[str, list[int]] = {}  # a sample of each withheld file's fingerprint
    departed: dict[str, list[int]] = {}  # former paths; 0.3 stored phrases with them
    lost: list[tuple[str, list[int]]] = []  # samples of withheld texts that have left their path
    sighted: dict[str, set[int]] = {}  # the samples' hashes, by HEAD when they were first seen
    released: set[str] = set()  # the files that the person has allowed to be shown
    cleared: set[int] = set()  # the hashes of what those had then
    namesakes: set[str] = set()  # the shown files that have the name of a withheld one
    folders: set[str] | None = None  # all of the vault's folders, as last seen


class MoveTracker:
    """Knows where withheld text is and has been, and keeps that in a state file.

    The caller holds a lock around every call.
    """

    def __init__(self, root: str, cache: Path | None = None) -> None:
        self._file = f"{locations.data_folder()}/moves/{locations.vault_key(root)}.json"
        self._stored, self._state, self._stamp = b"", _State(), (0, 0)
        self._texts, self._finder = HashCache(fingerprint, NoteCache(Text, cache)), CopyFinder()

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
        return not (self.moved or self.seen or self.departed or self._state.lost)

    def load(self) -> bool:
        """Reads the state file, and tells whether it has changed. May raise `NewerFormat`.

        A vault inside or around this one writes to it too.
        """
        try:
            status = os.stat(self._file)
            if (stamp := (status.st_ino, status.st_mtime_ns)) != self._stamp:
                data, self._stamp = state_files.read(self._file), stamp
                if data != self._stored:
                    self._stored, self._state = data, msgspec.json.decode(data, type=_State)
                    return True
        except (OSError, msgspec.DecodeError) as error:
            if not isinstance(error, FileNotFoundError):
                log.warning("rebuilding %s from history: %s", self._file, error)
        return False

    def save(self) -> None:
        data = msgspec.json.encode(self._state, order="deterministic")
        if data != self._stored:
            try:
                state_files.write(self._file, data, private=True)
                self._stored = data
            except OSError as error:  # it still holds in memory, and the next change tries again
                log.warning("cannot write %s: %s", self._file, error)

    def extend(self, rules: Rules) -> Rules:
        """Returns `rules` with the moved files and folders among its folders."""
        return rules | Rules().with_folders(self.moved)

    def has_withheld(self, path: str, rules: Rules) -> bool:
        """Tells whether a file at this path is withheld, or was until it left."""
        return path in self.seen or path in self.departed or self.extend(rules).covers(path)

    def sightings(self, hashes: Set[int]) -> list[str]:
        """Returns the commit at which each sampled one of these hashes was first seen withheld."""
        return [commit for commit, each in self._state.sighted.items() for _ in each & hashes]

    def follow(
        self, rules: Rules, pairs: Iterable[tuple[str, str]], went_whole: Callable[[str, str], bool]
    ) -> None:
        """Withholds the second path of each pair, which has the text of the withheld first.

        `went_whole` tells whether one folder became, or was copied to, another.
        """
        withheld = self.extend(rules)
        for old, new in pairs:
            if not withheld.covers(new):
                whole = (f for f in _folders_alike(old, new) if withheld.covers(f[0]))
                source, target = next((f for f in whole if went_whole(*f)), (old, new))
                is_listed = source != old and rules.lists(source)
                earlier = None if is_listed else self.moved.get(source)
                self._state.moved.setdefault(target, earlier or WithheldMove(source, is_listed))

    def follow_renames(
        self, rules: Rules, renames: Mapping[str, str], went_whole: Callable[[str, str], bool]
    ) -> None:
        """Withholds the new paths of the withheld files among those that one commit renamed."""
        withheld = self.extend(rules)
        pairs = [(old, new) for old, new in renames.items() if withheld.covers(old)]
        self.follow(rules, (p for p in pairs if p[1] not in self._state.released), went_whole)

    def note_removal(self, path: str, *, was_withheld: bool) -> None:
        """Records that a commit removed a path."""
        if path not in self.seen:  # else the disk has the last word
            self._state.moved.pop(path, None)
        if was_withheld:
            self._state.departed.setdefault(path, [])

    def note_loss(self, text: Text) -> None:
        """Records a withheld text that has left its path, to be sought elsewhere."""
        if text.hashes:
            self._state.lost.append((text.path, list(text.hashes)))

    def reach(self, commit: str, its_files: Callable[[], Iterable[str]]) -> None:
        """Records that history has been followed up to `commit`."""
        self._state.commit = commit
        if self._state.folders is None and not self.is_empty:
            self._state.folders = folders_of(its_files())

    def read_ahead(self, files: Files) -> None:
        """Takes the fingerprints that a search for copies will need. This alone needs no lock."""
        self._texts.of(files, set(_possible_copies(files, set())))

    def may_know(self, text: Text) -> bool:
        """Tests quickly, by the samples alone, whether a file may be a copy of a withheld text."""
        hashes = set(text.everything)
        samples = (*self._state.seen.values(), *(sample for _, sample in self._state.lost))
        return any(4 * len(hashes.intersection(each)) >= len(each) > 0 for each in samples)

    def update(
        self, files: Files, head: str, rules: Rules, marked: Set[str], is_source: IsSource | None
    ) -> None:
        """Compares the disk with what was last seen. `marked` notes are withheld by a mark.

        `head` is the last commit, or empty.
        Without `is_source` it reads only the withheld files, and seeks no copies yet.
        """
        state = self._state
        if self.is_empty and not rules.folders and not marked:
            return
        folders, moved, upgraded = folders_of(files.digests), set(self.moved), self._upgrade(files)
        withheld = {*marked, *filter(self.extend(rules).covers, files.digests)}
        wanted = withheld.union(self.seen, state.released)
        if is_source:
            kinds = set(map(paths.extension, wanted.union(dict(state.lost))))
            wanted.update(_possible_copies(files, kinds))
        texts = self._texts.of(files, wanted & files.digests.keys())
        vanished = self._note_losses(texts)
        for path in (state.released & texts.keys()) - withheld:
            if upgraded is not None or path in state.seen:
                state.cleared.update(texts[path].everything)
        pairs = upgraded or []
        if is_source:
            pairs += self._finder.find(self._sorted(texts, withheld), files.settings, is_source)
        pairs += self._find_namesakes(files, vanished - {old for old, _ in pairs})
        # A note that the person has unmarked is no copy of its former self, or of its own copy.
        pairs = [
            (old, new)
            for old, new in pairs
            if new not in withheld
            if new in self.departed or new != self.moved.get(old, WithheldMove(old)).origin
        ]
        self.follow(rules, pairs, self._folder_test(files, folders, pairs))
        state.moved = {
            path: move
            for path, move in state.moved.items()
            if (rules.covers(move.origin) if move.is_listed_folder else path in folders)
            or (
                path in files.digests
                and (move.origin in withheld or not _has_all(texts, move.origin, path))
            )
        }
        if state.moved.keys() != moved:
            withheld = {*marked, *filter(self.extend(rules).covers, files.digests)}
        state.folders = folders if is_source or state.folders is None else state.folders
        self._remember(files, head, texts, withheld, rules)

    def release(self, moved: Iterable[str]) -> None:
        """Lets these moved files and folders be shown."""
        if not (places := Rules().with_folders(moved)):
            return
        self._state.released.update(filter(places.covers, self.seen))
        self._state.moved = {p: move for p, move in self.moved.items() if not places.covers(p)}
        self.save()

    def _note_losses(self, texts: Mapping[str, Text]) -> set[str]:
        """Records the withheld texts that have left their files, and returns the vanished paths."""
        vanished = self._state.seen.keys() - texts.keys()
        for path, sample in self._state.seen.items():
            if path in vanished:
                self._state.departed[path] = []
                self.note_loss(Text.of(path, sample))
            elif len(sample) >= MIN_LOST and not texts[path].has_half_of(sample):
                self.note_loss(Text.of(path, sample))
        return vanished

    def _sorted(self, texts: Mapping[str, Text], withheld: Set[str]) -> Texts:
        # A conflict copy is withheld or shown along with its original.
        own = set(texts.values()) - {texts[path] for path in paths.copies_among(texts)}
        secret = own & {texts[path] for path in withheld & texts.keys()}
        gone = {Text.of(*each) for each in self._state.lost if not paths.original_of_copy(each[0])}
        copies = {text for text in secret if text.path in self.moved}
        return Texts(own - secret, secret, gone, copies, self._state.cleared)

    def _find_namesakes(self, files: Files, vanished: Set[str]) -> list[tuple[str, str]]:
        """Pairs each of these paths with any new file of the same name in another folder."""
        by_name = {posixpath.basename(path): path for path in vanished}
        new = (
            files.digests.keys() - self._state.namesakes - self._state.seen.keys()
            if vanished
            else ()
        )
        names = ((posixpath.basename(path), path) for path in new)
        return [(by_name[name], path) for name, path in names if name in by_name]

    def _folder_test(
        self, files: Files, folders: Set[str], pairs: list[tuple[str, str]]
    ) -> Callable[[str, str], bool]:
        copied = Counter(each for pair in set(pairs) for each in _folders_alike(*pair))
        sizes = Counter(
            f for path in (files.digests if pairs else ()) for f in paths.ancestors(path)
        )

        def went_whole(old: str, new: str) -> bool:
            known = self._state.folders
            if old not in folders:
                return new not in (known or ())
            is_new = known is not None and new not in known
            is_mostly_copied = 2 * copied[old, new] >= sizes[new]
            if is_named_after(new, old):
                return is_new or is_mostly_copied
            return is_mostly_copied and copied[old, new] > 1 and new not in (known or ())

        return went_whole

    def _remember(
        self, files: Files, head: str, texts: Mapping[str, Text], withheld: Set[str], rules: Rules
    ) -> None:
        state = self._state

        def sample(hashes: Iterable[int]) -> list[int]:
            return list(islice(filterfalse(self._finder.common.__contains__, hashes), SAMPLE_SIZE))

        state.seen = {path: sample(texts[path].hashes) for path in withheld & texts.keys()}
        # A text that has arrived in a withheld file is followed there.
        kept = set[int]().union(*state.seen.values())
        lost = dict.fromkeys((path, tuple(sample(hashes))) for path, hashes in state.lost)
        state.lost = [(p, list(each)) for p, each in lost if 4 * len(set(each) - kept) > len(each)]
        del state.lost[:-MAX_DEPARTED]
        kept.update(*(each for _, each in state.lost))
        state.sighted.setdefault(head, set()).update(kept.difference(*state.sighted.values()))
        state.sighted = {at: left for at, each in state.sighted.items() if (left := each & kept)}
        names = set(map(posixpath.basename, state.seen))
        named = {path for path in files.digests if path.rpartition("/")[2] in names}
        state.namesakes = named - state.seen.keys()
        state.released = {p for p in state.released if p in files.digests and not rules.covers(p)}
        state.departed = dict(list(state.departed.items())[-MAX_DEPARTED:])

    def _upgrade(self, files: Files) -> list[tuple[str, str]] | None:
        """Looks a last time for the phrases that 0.3 stored, and returns where it found them.

        Returns None if there are none. History is then followed anew, for its fingerprints.
        """
        state = self._state
        stored = state.departed | state.seen
        if all(0 <= each[0] < 2**32 for each in stored.values() if each):
            return None

        def hashes(path: str, data: bytes) -> set[int]:
            start = data[:ATTACHMENT_BYTES]
            return {-(len(start) << 32 | crc32(start)), *phrases(path, data)} & wanted

        sought = {path: set(each) for path, each in stored.items() if path not in files.digests}
        wanted = set[int]().union(*sought.values())
        found = HashCache(hashes).of(files, set(files.digests if wanted else ()))
        state.commit, state.departed = None, {path: [] for path in state.departed}
        state.seen = {path: [] for path in state.seen}
        return [
            (old, new)
            for new in filter(found.get, found.keys() - state.released)
            for old, each in sought.items()
            if min(each & found[new], default=0) < 0
            or 2 * length_of(each & found[new]) > length_of(each)
        ]


def _possible_copies(files: Files, withheld_kinds: Set[str]) -> list[str]:
    """Leaves pictures, recordings and the like unread, unless one of their kind is withheld."""
    return [
        path
        for path, digest in files.digests.items()
        if digest != NOT_READ
        or has_text(path)
        or not paths.looks_like_attachment(path)
        or paths.extension(path) in withheld_kinds
    ]


def _has_all(texts: Mapping[str, Text], original: str, copy: str) -> bool:
    both = original != copy and original in texts and copy in texts
    return both and set(texts[copy].everything).issubset(texts[original].everything)


def _folders_alike(old: str, new: str) -> list[tuple[str, str]]:
    """Returns the pairs of folders in which two files have the same place, outermost first."""
    pairs = ((folder, new.removesuffix(old[len(folder) :])) for folder in paths.ancestors(old))
    return [(folder, target) for folder, target in pairs if target != new][::-1]


def folders_of(files: Iterable[str]) -> set[str]:
    """Returns every folder that holds one of these files, at any depth."""
    parents = {path.rpartition("/")[0] for path in files}
    return {folder for parent in parents for folder in paths.ancestors(f"{parent}/")}
