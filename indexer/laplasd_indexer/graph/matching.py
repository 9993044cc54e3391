"""Selects entities by type, layer, flag, edge, endeavour, field, tag and folder."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

from msgspec import Struct

from laplasd_indexer import paths
from laplasd_indexer.graph import standing
from laplasd_indexer.graph.cards import by_label
from laplasd_indexer.graph.fold import type_name
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.lookup import find_entity
from laplasd_indexer.names import comparable, listed, normalize_name, path_of
from laplasd_indexer.results import EdgeKey
from laplasd_indexer.syntax import vocabulary
from laplasd_indexer.syntax.comparisons import is_same

Flag = Literal["open", "superseded", "contradicted"]

_CONTAINMENT = vocabulary.TARGET_CONTAINS | vocabulary.SOURCE_CONTAINS
_LIST_KEYS = ("tags", "type", *vocabulary.ALIAS_KEYS)


class Criteria(Struct, kw_only=True):
    """What `match` selects by. Every criterion that is given must hold."""

    type: str | None = None
    layer: Literal["knowing", "subject"] | None = None
    flags: list[Flag] = []
    role: str | None = None
    target_type: str | None = None
    in_endeavor: str | None = None
    fields: dict[str, Any] = {}
    where: list[str] = []  # such as `rating >= 7` or `due < today`
    tags: list[str] = []
    folder: str | None = None
    sort: str | None = None  # a field's key, after a `-` for descending order


def matching(graph: Graph, criteria: Criteria) -> list[str]:
    """Returns the entities in order of label. `where` and `sort` are left to the caller."""
    some = _candidates(graph, criteria)
    found = list(graph.derived(_all_by_label)) if some is None else by_label(graph, some)
    for test in _tests(graph, criteria):
        found = list(filter(test, found))
    return found


def _all_by_label(graph: Graph) -> list[str]:
    return by_label(graph, graph.entities())


def has_tag(graph: Graph, entity: str, wanted: str) -> bool:
    """Tells whether the note has this tag, or one nested in it."""
    facts, start = graph.facts(entity), normalize_name(wanted).strip("#/") + "/"
    return bool(facts and any(f"{normalize_name(tag)}/".startswith(start) for tag in facts.tags))


def has_type(graph: Graph, entity: str, wanted: str | None) -> bool:
    """Tells whether an entity has a type. A decision record is a decision without saying so."""
    if not wanted:
        return True
    name = type_name(wanted, graph.settings)
    is_record = name == "decision" and standing.is_decision(graph, entity)
    return is_record or name in graph.folded(entity).types


def members_of(graph: Graph, endeavor: str) -> set[str]:
    """Returns all that an endeavour contains at any depth, and the questions that those raise."""
    found = [endeavor]
    seen = {endeavor}
    for roles in (_CONTAINMENT, {"raises"}):
        for entity in found:
            for key in graph.edges_at(entity):
                child = key.other_end(entity)
                if key.role in roles and key.parent == entity and child not in seen:
                    seen.add(child)
                    found.append(child)
    return seen - {endeavor}


def _candidates(graph: Graph, criteria: Criteria) -> Iterable[str] | None:
    """Returns None if any entity may match."""
    if criteria.in_endeavor:
        return members_of(graph, find_entity(graph, criteria.in_endeavor))
    if criteria.type and type_name(criteria.type, graph.settings) == "decision":
        records = (path for path, facts in graph.files.items() if facts and facts.is_record)
        return {*graph.statements.typed, *filter(graph.exists, records)}
    if criteria.type or criteria.layer == "knowing" or "open" in criteria.flags:
        return graph.statements.typed
    if criteria.flags or criteria.role or criteria.target_type:
        return graph.statements.edges_at
    return None


def _tests(graph: Graph, criteria: Criteria) -> Iterator[Callable[[str], bool]]:
    if criteria.type:
        yield lambda entity: has_type(graph, entity, criteria.type)
    if criteria.layer:
        yield lambda entity: graph.folded(entity).is_knowing == (criteria.layer == "knowing")
    if criteria.fields:
        yield lambda entity: all(
            _has_value(graph, entity, key, wanted) for key, wanted in criteria.fields.items()
        )
    if criteria.tags:
        yield lambda entity: all(has_tag(graph, entity, tag) for tag in criteria.tags)
    if (criteria.folder or "").strip("./"):
        folders = (criteria.folder or "",)
        yield lambda entity: paths.is_listed(path_of(entity) or "", folders)
    if criteria.role or criteria.target_type:
        yield lambda entity: any(
            _is_outgoing(graph, entity, key, criteria.role)
            and has_type(graph, key.other_end(entity), criteria.target_type)
            for key in graph.edges_at(entity)
        )
    if criteria.flags:
        yield lambda entity: set(criteria.flags) <= set(standing.flags(graph, entity))


def _has_value(graph: Graph, entity: str, key: str, wanted: Any) -> bool:
    """Compares a field with a value. Lists match on any member, and null matches an unset field."""
    identity = vocabulary.field_identity(key)
    value = graph.folded(entity).value(identity)
    if value is None or wanted in (None, ""):
        return value is None and wanted in (None, "")
    held = comparable(value) + (comparable(listed(value)) if identity in _LIST_KEYS else [])
    return any(each in held or is_same(value, each) for each in comparable(wanted))


def _is_outgoing(graph: Graph, entity: str, key: EdgeKey, wanted: str | None) -> bool:
    """Tells whether the edge leaves the entity, when it is read with the wanted role."""
    if not wanted:
        return key.source == entity
    role = vocabulary.role_of(wanted, graph.settings)
    if role is None or vocabulary.squash(role.name) != vocabulary.squash(key.role):
        return False
    return key.role == "contradicts" or entity == (key.target if role.inverse else key.source)
