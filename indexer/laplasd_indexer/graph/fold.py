"""Decides which statements count when several disagree, or some are retracted or undone.

To *fold* an entity's fields is to reduce all the values that files give it to one for each key.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from msgspec import msgpack, structs

from laplasd_indexer.graph.statements import Removal, StatedEdge
from laplasd_indexer.graph.tables import ByFile
from laplasd_indexer.names import comparable, listed, normalize_name, path_of
from laplasd_indexer.paths import rank_of
from laplasd_indexer.results import EdgeKey
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.draft import mentioned
from laplasd_indexer.syntax.facts import (
    Edge,
    Facts,
    Field,
    Link,
    Operation,
    Outline,
    Problem,
    Retraction,
    Think,
)
from laplasd_indexer.syntax.vocabulary import ALIAS_KEYS, field_identity, knowing_type

THINK_IDENTITY_LENGTH = 60
MAX_UNDO_CHAIN = 100

_Located = TypeVar("_Located", Link, Field, Edge, Retraction, Think, Problem)


class Stated(NamedTuple):
    """A field, and the file that states it."""

    path: str
    field: Field


class Folded(NamedTuple):
    """An entity's fields after the fold: the winning value of each key, and those that lost."""

    winners: dict[str, Stated]  # by field identity
    shadowed: tuple[Stated, ...]
    aliases: tuple[str, ...]
    types: tuple[str, ...]  # the one that counts comes first
    is_knowing: bool

    def value(self, identity: str) -> Any:
        return self.winners[identity].field.value if identity in self.winners else None


NOTHING = Folded({}, (), (), (), False)


def fold_fields(
    entity: str,
    fields: list[tuple[str, Field]],
    removals: list[tuple[str, Removal]],
    settings: Settings,
) -> Folded:
    """Picks one value for each key, when several files or lines give it one.

    The file of higher rank wins, then the entity's own properties, then the later time, then its
    own note. `fields` come in path order and then in file order, and the last of equals wins.
    """
    own_note = path_of(entity)
    candidates: dict[str, list[Stated]] = {}
    for path, field in fields:
        identity = field_identity(field.key)
        if not any(
            _names_field(removal, identity) and _reaches(by, removal.written, path, field)
            for by, removal in removals
        ):
            candidates.setdefault(identity, []).append(Stated(path, field))

    def precedence(stated: Stated) -> tuple[object, ...]:
        path, field = stated
        return (rank_of(path), field.is_property, _when(field.time), path == own_note)

    winners: dict[str, Stated] = {}
    shadowed: list[Stated] = []
    aliases: dict[str, str] = {}
    for identity, written in candidates.items():
        stated = _with_list(written, own_note) if len(written) > 1 else written
        *losers, winners[identity] = sorted(stated, key=precedence) if len(stated) > 1 else stated
        if identity in ALIAS_KEYS:
            aliases |= {
                normalize_name(name): name for each in stated for name in listed(each.field.value)
            }
        elif losers:
            standing = comparable(winners[identity].field.value)
            shadowed += (each for each in losers[::-1] if comparable(each.field.value) != standing)
    types = _types(winners["type"].field.value, settings) if "type" in winners else ()
    is_knowing = bool(types and knowing_type(types[0], settings))
    return Folded(winners, tuple(shadowed), tuple(aliases.values()), types, is_knowing)


def _with_list(candidates: list[Stated], own_note: str | None) -> list[Stated]:
    """Joins a note's Dataview fields of one key, and its property of that key, into one list."""
    joined = [
        each
        for each in candidates
        if each.path == own_note and (each.field.accumulates or each.field.is_property)
    ]
    if len(joined) < 2:
        return candidates
    values = [
        field.value if isinstance(field.value, list) else [field.value] for _, field in joined
    ]
    path, first = joined[0]
    field = structs.replace(first, value=list(chain(*values)), time=joined[-1].field.time)
    is_joined = set(map(id, joined))
    return [Stated(path, field), *(each for each in candidates if id(each) not in is_joined)]


def type_name(written: str, settings: Settings) -> str:
    """Normalises a type as written, so that `[[Decisions]]` is `decision`."""
    name = comparable(written)[0].partition(" #")[0].lstrip("#")  # a tag may trail it
    return knowing_type(name.rpartition("/")[2], settings) or name


def _types(value: Any, settings: Settings) -> tuple[str, ...]:
    names = [type_name(name, settings) for name in listed(value)]
    return tuple(sorted(names, key=lambda name: knowing_type(name, settings) is None))


def is_retracted(key: EdgeKey, path: str, edge: StatedEdge, removals: ByFile[str, Removal]) -> bool:
    """Tells whether a retraction removes one statement of an edge.

    A retraction at either end may name the edge itself, or the field that made it.
    """
    return any(
        (removal.edge == key or (end == edge.subject and _names_field(removal, edge.written.key)))
        and _reaches(by, removal.written, path, edge.written)
        for end in (key.source, key.target)
        for by, removal in removals.rows(end)
    )


def fold_thinks(thinks: Iterable[tuple[str, Think]]) -> list[tuple[str, Think]]:
    """Keeps the latest version of each dated remark on an entity, oldest first, unless deleted."""
    latest: dict[tuple[bool, str], tuple[str, Think]] = {}
    for path, think in sorted(thinks, key=lambda row: (_when(row[1].time), rank_of(row[0]))):
        own_id = think.attributes.get("id")
        identity = (bool(own_id), own_id or think.body[:THINK_IDENTITY_LENGTH])
        latest.pop(identity, None)
        latest[identity] = (path, think)
    return [
        (path, think)
        for path, think in latest.values()
        if think.attributes.get("deleted", "").lower() not in ("true", "1", "yes")
    ]


def _names_field(removal: Removal, identity: str) -> bool:
    key = removal.written.key
    return removal.edge is None and (key == identity or {key, identity} <= ALIAS_KEYS)


def _reaches(by: str, retraction: Retraction, path: str, statement: Field | Edge) -> bool:
    """Tells whether a retraction in the file `by` removes a statement in `path`.

    It removes those of lower rank, and those of its own rank that were not stated after it.
    """
    if rank_of(by) != rank_of(path):
        return rank_of(by) > rank_of(path)
    if retraction.time is not None and statement.time not in (None, retraction.time):
        return _when(statement.time) < retraction.time
    return by != path or statement.line <= retraction.line


def _when(time: float | None) -> float:
    return -math.inf if time is None else time


def undone_operations(files: Mapping[str, Facts]) -> dict[str, list[Operation]]:
    """Returns the undone operations of each file.

    An undo reaches files of its own rank and lower ones, and can itself be undone.
    """
    undoers: dict[str, list[tuple[str, Operation]]] = {}
    for path, facts in files.items():
        for operation in facts.operations:
            for target in operation.undoes:
                undoers.setdefault(target, []).append((path, operation))
    known: dict[tuple[str, int, int], bool] = {}

    def is_undone(path: str, operation: Operation, depth: int = 0) -> bool:
        key = (path, operation.line, depth)
        if key not in known:
            known[key] = depth < MAX_UNDO_CHAIN and any(
                rank_of(other_path) >= rank_of(path)
                and other is not operation
                and not is_undone(other_path, other, depth + 1)
                for other_path, other in undoers.get(operation.id, ())
            )
        return known[key]

    return {
        path: undone
        for path, facts in files.items()
        if (undone := [each for each in facts.operations if is_undone(path, each)])
    }


def without(facts: Facts, operations: list[Operation]) -> Facts:
    """Returns a file's facts without the sections that a later `>>undoes: OP` took back."""
    skipped = {line for each in operations for line in range(each.line, each.last_line + 1)}

    def kept(rows: Iterable[_Located]) -> tuple[_Located, ...]:
        return tuple(row for row in rows if row.line not in skipped)

    outline = facts.outline()
    links, edges, thinks = list(kept(outline.links)), kept(facts.edges), kept(facts.thinks)
    return structs.replace(
        facts,
        refs=mentioned(links, edges, thinks),
        fields=kept(facts.fields),
        edges=edges,
        retractions=kept(facts.retractions),
        thinks=thinks,
        problems=kept(facts.problems),
        packed_outline=msgpack.encode(Outline(links, outline.headings, outline.block_lines)),
    )
