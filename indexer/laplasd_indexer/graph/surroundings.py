"""Arranges the edges around one entity in the order in which the sidebar shows them."""

from typing import NamedTuple

from laplasd_indexer.graph import standing
from laplasd_indexer.graph.cards import parent_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.matching import by_label, members_of
from laplasd_indexer.graph.statements import EdgeKey
from laplasd_indexer.names import normalize_name
from laplasd_indexer.syntax.vocabulary import CAUSAL_ROLES, key_for


class Neighbour(NamedTuple):
    """One row of a tree or a list: an entity, and the edge by which it was reached."""

    entity: str
    edge: EdgeKey  # from the nearest step before it with a lesser depth
    depth: int = 1
    is_repeat: bool = False  # its own steps are listed elsewhere


def key_towards(entity: str, edge: EdgeKey) -> str:
    """Returns the property that would state an edge on the end opposite to `entity`."""
    return key_for(edge.role, on_source=edge.target == entity)


def causal_tree(
    graph: Graph, root: str, limit: int, *, upward: bool
) -> tuple[list[Neighbour], bool]:
    """Returns the nearest reasons or consequences, depth first, and whether `limit` cut any."""
    below: dict[str, list[Neighbour]] = {root: []}
    queue, count = [(root, 0)], 0
    for entity, depth in queue:
        for edge in _causal_edges(graph, entity, upward=upward):
            if (count := count + 1) > limit:
                return _depth_first(root, below), True
            other = edge.other_end(entity)
            below[entity].append(Neighbour(other, edge, depth + 1, is_repeat=other in below))
            if other not in below:
                below[other] = []
                queue.append((other, depth + 1))
    return _depth_first(root, below), False


def still_open(graph: Graph, entity: str, chain: list[str]) -> list[str]:
    """Returns the open questions that are in an entity's chain, raised by it, or in the entity."""
    near = {*chain, *members_of(graph, entity)}
    near.update(edge.target for each in chain for edge in graph.edges_at(each, "raises"))
    typed = (each for each in near - {entity} if each in graph.statements.typed)
    return by_label(graph, (each for each in typed if "open" in standing.flags(graph, each)))


def property_links(graph: Graph, entity: str) -> dict[tuple[bool, str], list[Neighbour]]:
    """Groups an entity's edges that are not causal, by whether they come in and by role."""
    groups: dict[tuple[bool, str], list[Neighbour]] = {}
    for edge in _in_order(graph, entity, graph.edges_at(entity)):
        if edge.role not in CAUSAL_ROLES and edge.source != edge.target:
            group = groups.setdefault((edge.target == entity, edge.role), [])
            group.append(Neighbour(edge.other_end(entity), edge))
    return dict(sorted(groups.items()))


def steps_along(graph: Graph, entity: str, edges: list[EdgeKey]) -> list[Neighbour]:
    """Returns the other ends of these edges, by label."""
    return [Neighbour(edge.other_end(entity), edge) for edge in _in_order(graph, entity, edges)]


def _causal_edges(graph: Graph, entity: str, *, upward: bool) -> list[EdgeKey]:
    edges = [
        edge
        for edge in graph.edges_at(entity)
        if edge.role in CAUSAL_ROLES
        and edge.source != edge.target
        and (parent := parent_of(edge))
        and (parent != entity) == upward
    ]
    return sorted(_in_order(graph, entity, edges), key=lambda edge: CAUSAL_ROLES.index(edge.role))


def _in_order(graph: Graph, entity: str, edges: list[EdgeKey]) -> list[EdgeKey]:
    return sorted(
        edges, key=lambda edge: (normalize_name(graph.label(edge.other_end(entity))), edge)
    )


def _depth_first(root: str, below: dict[str, list[Neighbour]]) -> list[Neighbour]:
    steps, waiting = [], below[root][::-1]
    while waiting:
        steps.append(step := waiting.pop())
        if not step.is_repeat:
            waiting += below[step.entity][::-1]
    return steps
