"""Finds the entity that a person means by a name, and the entities whose names resemble it.

Near names are suggested for one that fits nothing, and let a near-duplicate be refused. Comparing a
name with every other would be slow in a large vault. So each graph's names are indexed by the
numbers in them, by how they sound, and by keys that match across scripts.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from laplasd_indexer.errors import Ambiguous, NotFound
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.likeness import (
    Name,
    alike,
    match_keys,
    numbers,
    read_name,
    romanised,
    sound,
)
from laplasd_indexer.graph.resolver import declared_by
from laplasd_indexer.names import (
    LOCAL,
    WIKILINK,
    drop_sigil,
    normalize_name,
    noteless,
    path_of,
    some_of,
    unlink,
)
from laplasd_indexer.results import MAX_SIMILAR
from laplasd_indexer.syntax.facts import Facts
from laplasd_indexer.syntax.record_names import number_ref
from laplasd_indexer.syntax.titles import page_name

SUGGESTIONS = 5
MIN_LIKENESS = 65
CANDIDATES_NAMED = 6

_RECORD_NUMBER = re.compile(r"([A-Za-z]{2,6})?[-_ #]{0,3}([0-9]{1,5})")


def find_entity(graph: Graph, name: str) -> str:
    """Returns the one entity with this label, alias, id, path, title or record number.

    Raises `NotFound` or `Ambiguous`.
    """
    found = entities_meant(graph, name)
    if len(found) == 1:
        return found[0]
    if found:
        ids = sorted(graph.id(entity) for entity in found)
        named = some_of(ids, CANDIDATES_NAMED)
        raise Ambiguous(f"“{name}” could mean {named}. Ask for one of those.", ids)
    if files := name.strip() and [
        each for each in graph.resolver.files.candidates(name) if not graph.exists(each)
    ]:
        raise NotFound(
            f"{files[0]} is an attachment, holds only statements, or "
            "is hidden by the app, so it is no entity. Ask for a note."
        )
    nearest = nearest_names(graph, name)
    if nearest:
        raise NotFound(f"Nothing is called “{name}”. Did you mean: {'; '.join(nearest)}?", nearest)
    raise NotFound(f"Nothing is called “{name}”. Search the text with `laplasd find`.")


def entities_meant(graph: Graph, name: str) -> list[str]:
    """Returns the entities with this name, else the notes with this title or record number."""
    named = entities_named(graph, name)
    if any(path_of(each) or each in graph.statements.fields for each in named):
        return named
    if titled := graph.resolver.titles.rows(normalize_name(name)):
        found = [path for path, _ in titled]
    elif number := _RECORD_NUMBER.fullmatch(name.strip()):
        found = sorted(graph.resolver.records(number_ref(number[1] or "", number[2])))
    else:
        found = []
    # A link that leads nowhere must not hide the note that its writer meant.
    is_only_linked = not any(map(graph.edges_at, named))
    return found if not named or (len(found) == 1 and is_only_linked) else named


def entities_named(graph: Graph, name: str) -> list[str]:
    """Returns the entities with this label, alias, id or path."""
    if not name.strip() or LOCAL in name:
        return []
    if graph.exists(name):
        return [name]
    path, _, block = name.rpartition("#")
    if path and graph.exists(path + LOCAL + block):
        return [path + LOCAL + block]
    if holders := graph.holders(name):
        return holders[:1]
    spellings = [name.strip(), drop_sigil(name, always=True)]
    if link := WIKILINK.fullmatch(name.strip()):
        spellings += [link[1], unlink(link[0]).partition("#")[0]]
    for spelling in filter(str.strip, spellings):
        if found := _by_name(graph, page_name(spelling, graph.settings)):
            return found
    return []


def knows(graph: Graph, entity: str) -> bool:
    """Tells whether the name fits exactly one entity."""
    return len(entities_meant(graph, entity)) == 1


def unique_name(graph: Graph, entity: str) -> str:
    """Returns the entity's label, or its id if other entities have that label too."""
    label = graph.label(entity)
    return label if entities_named(graph, label) == [entity] else graph.id(entity)


def _by_name(graph: Graph, name: str) -> list[str]:
    """Tries labels, names without a note, file paths, block ids and aliases, in that order."""
    resolver = graph.resolver
    if labelled := graph.notes_labelled(name):
        return labelled
    if graph.exists(noteless(name)):
        return [noteless(name)]
    for files in (
        resolver.files.candidates("/" + name.removeprefix("./")),
        resolver.files.candidates(name),
    ):
        if notes := [path for path in files if graph.exists(path)]:
            return notes
    if name.lower() in resolver.blocks:
        return list(filter(None, [resolver.denote(name.lower(), "")]))
    return sorted(resolver.alias_owners(normalize_name(name)))


def nearest_names(graph: Graph, name: str) -> list[str]:
    """Returns the labels that are spelled most like a name, across accents and scripts."""
    names: dict[str, str] = {}
    for entity in graph.entities():
        names[graph.label(entity) if path_of(entity) else entity[1:]] = entity
    for alias, owner in graph.resolver.alias_owner.items():
        names.setdefault(alias, owner)
    for title in graph.resolver.titles:
        names.setdefault(title, graph.resolver.titles.rows(title)[0][0])
    choices = sorted(names)
    matches = process.extract(
        romanised(name[:200]),
        [romanised(choice) for choice in choices],
        scorer=_likeness,
        score_cutoff=MIN_LIKENESS,
        limit=SUGGESTIONS,
    )
    return list(dict.fromkeys(graph.label(names[choices[index]]) for _, _, index in matches))


def _likeness(typed: str, name: str, **_: object) -> float:
    """Scores a typo, or a part of a longer name. A short name inside the typed one is no match."""
    whole = max(fuzz.ratio(typed, name), fuzz.token_sort_ratio(typed, name))
    is_part = 3 < len(typed) < len(name)
    return max(whole, 0.75 * fuzz.partial_ratio(typed, name)) if is_part else whole


class _NameIndex:
    """An index of names that contain the same numbers, for finding the ones like a given name.

    Computing a name's keys is slow, so it is put off until the first search.
    """

    def __init__(self) -> None:
        self.unread: set[str] = set()
        self._by_key: dict[str, set[str]] = {}
        self._by_sound: dict[str, set[str]] = {}
        self._sounds: dict[tuple[str, int], list[str]] = {}  # by first letter and length

    def like(self, wanted: Name) -> set[str]:
        """Returns the names that share a match key with this one, or sound and look like it."""
        while self.unread:
            self._read(self.unread.pop())
        sounds = wanted.sounds()
        sought = match_keys(wanted, sounds, sought=True)
        keyed = {name for key in sought for name in self._by_key.get(key, ())}
        near = {name for each in sounds for name in self._near(each)} - keyed
        return keyed | {name for name in near if alike(wanted, read_name(name))}

    def _read(self, name: str) -> None:
        read = read_name(name)
        its_sound = sound("".join(read.latin))
        for key in match_keys(read, [its_sound], sought=False):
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
                self.by_numbers[numbers(name)].unread.add(name)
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
