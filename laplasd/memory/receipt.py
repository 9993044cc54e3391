"""The receipt of a write. It is made by parsing what was written, so it cannot claim more."""

import os
from typing import Any, NamedTuple

from msgspec import Struct

from laplasd.memory import item_ids
from laplasd.vault import Vault
from laplasd_indexer.answers import EdgeKey, Graph, edge_key, keys, standing
from laplasd_indexer.names import comparable
from laplasd_indexer.notes import ALIAS_KEYS, Edge, Field, field_identity, parse


class AppendedBlock(NamedTuple):
    """A block that has been appended, with its place and its commit."""

    operation: str
    path: str
    line: int
    lmd: str
    sha: str | None
    reason: str | None


class LinkRow(Struct):
    source: str
    role: str
    target: str
    target_id: str | None


class AddedFact(Struct):
    entity: str
    field: str
    value: Any


class Winner(Struct):
    value: Any
    path: str
    line: int


class Shadowed(Struct):
    """A value that was written, but that a statement of higher rank overrides."""

    field: str  # or an edge's role
    value: str
    path: str
    line: int
    winner: Winner | None  # None where a person has retracted it


class Receipt(Struct, kw_only=True):
    sha: str | None
    reason: str | None  # why there is no commit
    op: str | None
    id: str | None
    space: str
    path: str | None = None
    line: int | None = None
    entities: int = 0
    fields: int = 0
    edges: int = 0
    thinks: int = 0
    links: list[LinkRow] = []
    shadowed: list[Shadowed] = []
    waiting: list[str] = []  # the check-in items that it made
    unresolved: list[str] = []  # the names that it links to, and that have no note or fields
    lmd: str = ""
    # Only a write to a note fills these in.
    paths: list[str] = []
    diff: str = ""
    facts: list[AddedFact] = []


def space_of(vault: Vault) -> str:
    return os.path.basename(vault.root)


def is_defined(graph: Graph, entity: str) -> bool:
    """Tells whether an entity is more than a name that something links to."""
    return bool(keys.path_of(entity)) or entity in graph.statements.fields


def receipt(vault: Vault, graph: Graph, written: AppendedBlock) -> Receipt:
    facts = parse(written.path, written.lmd, graph.settings)[0]
    entities = {ref: graph.resolver.denote(ref, written.path) or "" for ref in facts.refs}
    ids = {ref: graph.id(entity) for ref, entity in entities.items() if graph.exists(entity)}
    found = Receipt(
        sha=written.sha,
        reason=written.reason,
        op=written.operation,
        id=ids.get(facts.refs[0]) if facts.refs else None,
        space=space_of(vault),
        path=written.path,
        line=written.line,
        entities=len(facts.refs),
        fields=len(facts.fields),
        edges=len(facts.edges),
        thinks=len(facts.thinks),
        lmd=written.lmd,
    )

    def shadow(key: str, value: str, stated: Field | Edge, winner: Winner | None) -> None:
        line = written.line + stated.line - 1
        found.shadowed.append(Shadowed(key, value, written.path, line, winner))

    for field in (each for each in facts.fields if each.subject in ids):
        entity, identity = entities[field.subject], field_identity(field.key)
        standing_value = graph.folded(entity).winners.get(identity)
        if identity == item_ids.PROPOSED_ALIAS:
            found.waiting.append(item_ids.item_id("alias", graph.id(entity), field.value))
        elif standing_value is None:
            shadow(field.key, field.value, field, None)
        elif identity not in ALIAS_KEYS:
            path, won = standing_value
            if path != written.path and comparable(won.value) != comparable(field.value):
                shadow(field.key, field.value, field, Winner(won.value, path, won.line))
    for edge in facts.edges:
        source, target = (edge.subject, edge.target)[:: -1 if edge.inverse else 1]
        found.links.append(LinkRow(source, edge.role, target, ids.get(target)))
        ends = (ref for ref in (source, target) if not is_defined(graph, entities[ref]))
        found.unresolved += (ref for ref in ends if ref not in found.unresolved)
        key: EdgeKey = edge_key(entities[source], edge.role, entities[target], inverse=False)
        if source not in ids or target not in ids:
            continue
        if not graph.stated(key):
            shadow(edge.role, target, edge, None)
        elif standing.is_waiting(graph, key):
            found.waiting.append(item_ids.edge_item(graph, key))
    return found
