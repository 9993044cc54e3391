"""Select entities by type, layer, flag, edge, endeavour and field."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

from msgspec import Struct

from laplasd_indexer.graph import standing
from laplasd_indexer.graph.cards import parent_of
from laplasd_indexer.graph.fold import type_name
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.lookup import find_entity
from laplasd_indexer.graph.statements import EdgeKey
from laplasd_indexer.syntax import vocabulary
from laplasd_indexer.syntax.names import comparable, fold, listed

Flag = Literal["open", "superseded", "contradicted"]

_CONTAINMENT = vocabulary.TARGET_CONTAINS | vocabulary.SOURCE_CONTAINS
_LIST_KEYS = ("tags", "type", *vocabulary.ALIAS_KEYS)


class Criteria(Struct, kw_only=True):
    """All that is given must hold."""

    type: str | None = None
    layer: Literal["knowing", "subject"] | None = None
    flags: list[Flag] = []
    role: str | None = None
    target_type: str | None = None
    in_endeavor: str | None = None
    fields: dict[str, Any] = {}


def matching(graph: Graph, criteria: Criteria) -> list[str]:
    """By label."""
    found = list(_candidates(graph, criteria))
    for test in _tests(graph, criteria):
        found = list(filter(test, found))
    return by_label(graph, found)


def by_label(graph: Graph, entities: Iterable[str]) -> list[str]:
    return sorted(entities, key=lambda entity: (fold(graph.label(entity)), entity))


def members_of(graph: Graph, endeavor: str) -> set[str]:
    """What containment leads up from, and what any of those, or the endeavour itself, raises."""
    found = [endeavor]
    seen = {endeavor}
    for roles in (_CONTAINMENT, {"raises"}):
        for entity in found:
            for key in graph.edges_at(entity):
                child = key.other_end(entity)
                if key.role in roles and parent_of(key) == entity and child not in seen:
                    seen.add(child)
                    found.append(child)
    return seen - {endeavor}


def _candidates(graph: Graph, criteria: Criteria) -> Iterable[str]:
    if criteria.in_endeavor:
        return members_of(graph, find_entity(graph, criteria.in_endeavor))
    if criteria.type or criteria.layer == "knowing" or "open" in criteria.flags:
        return graph.statements.typed
    if criteria.flags or criteria.role or criteria.target_type:
        return graph.statements.edges_at
    return graph.entities()


def _tests(graph: Graph, criteria: Criteria) -> Iterator[Callable[[str], bool]]:
    if criteria.type:
        yield lambda entity: _has_type(graph, entity, criteria.type)
    if criteria.layer:
        yield lambda entity: graph.folded(entity).is_knowing == (criteria.layer == "knowing")
    if criteria.fields:
        yield lambda entity: all(
            _has_value(graph, entity, key, wanted) for key, wanted in criteria.fields.items()
        )
    if criteria.role or criteria.target_type:
        yield lambda entity: any(
            _leaves(graph, entity, key, criteria.role)
            and _has_type(graph, key.other_end(entity), criteria.target_type)
            for key in graph.edges_at(entity)
        )
    if criteria.flags:
        yield lambda entity: set(criteria.flags) <= set(standing.flags(graph, entity))


def _has_type(graph: Graph, entity: str, wanted: str | None) -> bool:
    return not wanted or type_name(wanted, graph.settings) in graph.folded(entity).types


def _has_value(graph: Graph, entity: str, key: str, wanted: Any) -> bool:
    """A wanted list matches on any member too, and null matches a field that is unset."""
    identity = vocabulary.field_identity(key)
    value = graph.folded(entity).value(identity)
    if value is None or wanted in (None, ""):
        return value is None and wanted in (None, "")
    held = comparable(value) + (comparable(listed(value)) if identity in _LIST_KEYS else [])
    return not set(held).isdisjoint(comparable(wanted))


def _leaves(graph: Graph, entity: str, key: EdgeKey, wanted: str | None) -> bool:
    """Whether the edge reads `entity wanted other`."""
    if not wanted:
        return key.source == entity
    role = vocabulary.role_of(wanted, graph.settings)
    if role is None or vocabulary.squash(role.name) != vocabulary.squash(key.role):
        return False
    return key.role == "contradicts" or entity == (key.target if role.inverse else key.source)
