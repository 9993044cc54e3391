"""Walks the causal edges from an entity up to everything that it came out of."""

import heapq
from typing import NamedTuple

from msgspec import Struct

from laplasd_indexer.graph import standing
from laplasd_indexer.graph.cards import parent_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.statements import EdgeKey
from laplasd_indexer.syntax.vocabulary import CAUSAL_ROLES

MAX_ANCESTORS = 2000


class EdgeRow(Struct):
    """The edge `source role target`, and where it is written."""

    source: str
    source_label: str
    role: str
    target: str
    target_label: str
    path: str
    line: int


def reasons(graph: Graph, entity: str) -> list[tuple[str, EdgeKey]]:
    """Returns each direct reason of an entity, with the edge that leads to it, ordered by id."""
    found = [
        (parent, key)
        for key in graph.edges_at(entity)
        if key.role in CAUSAL_ROLES and (parent := parent_of(key)) and parent != entity
    ]
    return sorted(found, key=lambda reason: (graph.id(reason[0]), reason[1].role))


class Ancestry(NamedTuple):
    """An entity and all that it came out of."""

    order: list[str]  # every parent before its child
    reached: dict[str, tuple[str, int]]  # the role and depth at which each was met, nearest first
    parents: dict[str, list[tuple[str, EdgeKey]]]
    beside: list[EdgeKey]  # the edges that contradict or supersede one of them
    truncated: bool


def ancestry(graph: Graph, entity: str, max_depth: int) -> Ancestry:
    """Walks breadth first, up to `max_depth` steps and `MAX_ANCESTORS` entities."""
    reached = {entity: ("", 0)}
    parents: dict[str, list[tuple[str, EdgeKey]]] = {}
    queue, truncated = [entity], False
    for child in queue:
        depth = reached[child][1]
        parents[child] = []
        for parent, key in reasons(graph, child):
            if parent not in reached:
                if depth >= max_depth or len(reached) > MAX_ANCESTORS:
                    truncated = True
                    continue
                reached[parent] = (key.role, depth + 1)
                queue.append(parent)
            parents[child].append((parent, key))

    ids = {member: graph.id(member) for member in queue}
    order = _parents_first(entity, {child: [p for p, _ in parents[child]] for child in queue}, ids)
    beside = {
        key
        for member in queue
        for key in standing.contradictions(graph, member)
        + standing.pointing_at(graph, member, "supersedes")
        if key.role == "contradicts" or key.source not in reached
    }
    return Ancestry(order, reached, parents, sorted(beside), truncated)


def relation(graph: Graph, key: EdgeKey) -> EdgeRow:
    """Describes an edge. A contradiction is read from the end that it was written on."""
    path, stated = graph.stated(key)[0]
    source, target = key.source, key.target
    if key.role == "contradicts":
        source, target = stated.subject, key.other_end(stated.subject)
    ends = (graph.id(source), graph.label(source), key.role, graph.id(target), graph.label(target))
    return EdgeRow(*ends, path, stated.written.line)


def closing_edges(starts: list[str], parents: dict[str, list[str]]) -> set[tuple[str, str]]:
    """Returns each (child, parent) edge that closes a cycle in a depth-first walk from `starts`."""
    closing = set()
    finished: set[str] = set()
    for start in starts:
        trail = {} if start in finished else {start: iter(parents.get(start, ()))}
        while trail:
            child = next(reversed(trail))
            parent = next(trail[child], None)
            if parent is None:
                finished.add(trail.popitem()[0])
            elif parent in trail:
                closing.add((child, parent))
            elif parent not in finished:
                trail[parent] = iter(parents.get(parent, ()))
    return closing


def _parents_first(entity: str, parents: dict[str, list[str]], ids: dict[str, str]) -> list[str]:
    """Sorts a chain topologically, with ties by id. Edges that close a cycle are ignored."""
    closing = closing_edges([entity], parents)
    waiting = {child: {p for p in ps if (child, p) not in closing} for child, ps in parents.items()}
    children: dict[str, list[str]] = {}
    for child, its_parents in waiting.items():
        for parent in its_parents:
            children.setdefault(parent, []).append(child)
    ready = sorted((ids[member], member) for member in waiting if not waiting[member])
    order = []
    while ready:
        order.append(member := heapq.heappop(ready)[1])
        for child in children.get(member, ()):
            waiting[child].remove(member)
            if not waiting[child]:
                heapq.heappush(ready, (ids[child], child))
    return order
