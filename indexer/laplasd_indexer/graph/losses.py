"""Lists the events that lowered an entity's confidence."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from laplasd_indexer.graph import standing
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.statements import EdgeKey, edge_key
from laplasd_indexer.paths import OVERRIDES

EDITED = "edit"  # the field by which a memory says that `apply` wrote it

Cause = Literal["contradiction", "supersession", "edit", "undo", "decay"]


class Loss(Struct):
    """An event that lowered an entity's confidence, and the line that records it."""

    cause: Cause
    by: str  # the other entity's label, the undone operation, or a number of days
    path: str
    line: int


def losses(graph: Graph, entity: str) -> list[Loss]:
    def across(cause: Cause, key: EdgeKey) -> Loss:
        path, stated = graph.stated(key)[0]
        return Loss(cause, graph.label(key.other_end(entity)), path, stated.written.line)

    found = [
        across("edit" if graph.folded(key.source).value(EDITED) else "supersession", key)
        for key in sorted(standing.pointing_at(graph, entity, "supersedes"))
    ]
    found += (across("contradiction", k) for k in sorted(standing.contradictions(graph, entity)))
    found += _undone(graph, entity)
    if days := standing.days_decayed(graph, entity):
        path, field = graph.folded(entity).winners[standing.DECAYED]
        found.append(Loss("decay", f"{days} days", path, field.line))
    return found


def _undone(graph: Graph, entity: str) -> Iterator[Loss]:
    """Yields the undone operations that had supported or corrected the entity."""
    for path, facts in sorted(graph.with_operations().items()):
        if graph.files[path] is facts:
            continue  # nothing in it is undone
        raising = [(field.line, field.subject) for field in facts.fields if path == OVERRIDES]
        raising += (
            (edge.line, edge_key(edge.subject, edge.role, edge.target, edge.inverse).target)
            for edge in facts.edges
            if edge.role == "supports"
        )
        lines = [line for line, ref in raising if graph.resolver.denote(ref, path) == entity]
        for operation in facts.operations:
            is_about_it = any(operation.line <= line <= operation.last_line for line in lines)
            if is_about_it and graph.is_undone(path, operation.line):
                yield Loss("undo", operation.id, path, operation.line)
