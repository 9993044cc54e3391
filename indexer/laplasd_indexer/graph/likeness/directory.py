"""Finds the entities whose names resemble a given one, so that a near-duplicate can be refused.

Comparing the name with every other would be slow in a large vault. So each graph's names are
indexed by the numbers in them, by how they sound, and by keys that match across scripts.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.likeness.names import Name, alike, match_keys, numbers, read_name
from laplasd_indexer.graph.likeness.sounds import romanised, sound
from laplasd_indexer.graph.lookup import entities_named
from laplasd_indexer.graph.resolver import declared_by
from laplasd_indexer.names import normalize_name, noteless
from laplasd_indexer.results import MAX_SIMILAR
from laplasd_indexer.syntax.facts import Facts


class _NameIndex:
    """An index of names that contain the same numbers, for finding the ones like a given name.

    Computing a name's keys is slow, so it is put off until the first search.
    """

    def __init__(self) -> None:
        self._unread: set[str] = set()
        self._by_key: dict[str, set[str]] = {}
        self._by_sound: dict[str, set[str]] = {}
        self._sounds: dict[tuple[str, int], list[str]] = {}  # by first letter and length

    def add(self, name: str) -> None:
        self._unread.add(name)

    def like(self, wanted: Name) -> set[str]:
        """Returns the names that share a match key with this one, or sound and look like it."""
        while self._unread:
            self._read(self._unread.pop())
        sounds = wanted.sounds()
        sought = match_keys(wanted, sounds, sought=True)
        keyed = {name for key in sought for name in self._by_key.get(key, ())}
        near = {name for each in sounds for name in self._near(each)} - keyed
        return keyed | {name for name in near if alike(wanted, read_name(name))}

    def _read(self, name: str) -> None:
        its_sound, its_keys = _keys(name)
        for key in its_keys:
            self._by_key.setdefault(key, set()).add(name)
        if its_sound not in self._by_sound:
            self._sounds.setdefault((its_sound[:1], len(its_sound)), []).append(its_sound)
        self._by_sound.setdefault(its_sound, set()).add(name)

    def _near(self, wanted: str) -> Iterator[str]:
        """Yields the names whose phonetic key is within a few edits of this one."""
        reach = 1 if len(wanted) < 6 else 2 if len(wanted) < 14 else 3
        for length in range(len(wanted) - reach, len(wanted) + reach + 1):
            if row := self._sounds.get((wanted[:1], length)):
                for found, _, _ in process.extract(
                    wanted, row, scorer=OSA.distance, score_cutoff=reach, limit=None
                ):
                    yield from self._by_sound[found]


class _Directory:
    """All names of one graph, in a `_NameIndex` for each sequence of numbers that they contain.

    Names are never removed. One that has left the graph leads to no entity, so it does no harm.
    """

    def __init__(self) -> None:
        self.by_numbers: defaultdict[tuple[int, ...], _NameIndex] = defaultdict(_NameIndex)
        self._names: set[str] = set()
        self._version = 0

    def catch_up(self, graph: Graph) -> None:
        """Adds the names in the files that have changed since the last call."""
        for path in graph.changed_since(self._version):
            for name in _names_in(path, graph.files.get(path)) - self._names:
                self._names.add(name)
                self.by_numbers[numbers(name)].add(name)
        self._version = graph.version


def _names_in(path: str, facts: Facts | None) -> set[str]:
    if facts is None:
        return set()
    declared = declared_by(path, facts)
    names = {noteless(ref)[1:] for ref in facts.refs if not ref.startswith("((")}
    names.update(alias for alias, _ in declared.aliases)
    return names | {normalize_name(declared.label)} if declared.label else names


_directories: WeakKeyDictionary[object, _Directory] = WeakKeyDictionary()
_updating = threading.Lock()  # readers share a graph, and any may add to its directory


def similar_entities(graph: Graph, name: str) -> list[str]:
    """Returns the entities with a label or an alias like this name, the closest first."""
    wanted, series = read_name(name), numbers(name)
    with _updating:
        directory = _directories.setdefault(graph.lineage, _Directory())
        directory.catch_up(graph)
        if series not in directory.by_numbers or not (wanted.words or series):
            return []
        alike_names = directory.by_numbers[series].like(wanted)
    latin = romanised(name)
    names = sorted(
        alike_names, key=lambda each: (-fuzz.token_sort_ratio(latin, romanised(each)), each)
    )
    entities = (entity for each in names for entity in entities_named(graph, each))
    return list(dict.fromkeys(entities))[:MAX_SIMILAR]


def _keys(name: str) -> tuple[str, list[str]]:
    """Returns a name's phonetic key, and the match keys under which it is indexed."""
    read = read_name(name)
    its_sound = sound("".join(read.latin))
    return its_sound, list(match_keys(read, [its_sound], sought=False))
