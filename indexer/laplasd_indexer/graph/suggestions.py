"""Edges that a sentence may or may not state, for a person to confirm or dismiss.

Confirming one writes the edge as a property, and dismissing it writes a retraction in the override
file. Either way it is no longer suggested.
"""

import hashlib
from collections.abc import Iterator

from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.results import EdgeKey, Suggested
from laplasd_indexer.syntax.facts import Edge

ITEM_PREFIX = "suggested:"
MAX_SUGGESTED = 50


def suggested(graph: Graph, entity: str) -> list[Suggested]:
    """Returns the doubtful edges that touch an entity, or are written in its note."""
    found = {key: (path, edge) for key, path, edge in _pending(graph, entity)}
    return [_suggested(graph, key, *found[key]) for key in sorted(found)[:MAX_SUGGESTED]]


def find_suggestion(graph: Graph, item: str) -> EdgeKey | None:
    """Returns the edge that an item proposes, unless it is settled or its sentence is gone."""
    entities = graph.statements.suggested if item.startswith(ITEM_PREFIX) else ()
    pending = (key for each in entities for key, _, _ in _pending(graph, each))
    return next((key for key in pending if _item(key) == item), None)


def _pending(graph: Graph, entity: str) -> Iterator[tuple[EdgeKey, str, Edge]]:
    for path, (key, stated) in graph.statements.suggested.rows(entity):
        if not graph.stated(key) and graph.unretracted(key, [(path, stated)]):
            yield key, path, stated.written


def _item(key: EdgeKey) -> str:
    return ITEM_PREFIX + hashlib.sha256("\n".join(key).encode(errors="replace")).hexdigest()[:12]


def _suggested(graph: Graph, key: EdgeKey, path: str, edge: Edge) -> Suggested:
    parent = key.parent or key.target
    child = key.other_end(parent)
    return Suggested(
        item=_item(key),
        parent=graph.id(parent),
        parent_label=graph.label(parent),
        child=graph.id(child),
        child_label=graph.label(child),
        role=key.role,
        key=key.key_on(child),
        path=path,
        line=edge.line,
        quote=edge.quote,
    )
