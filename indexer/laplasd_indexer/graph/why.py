"""Walks the causal edges from an entity: up to what it came out of, or down to what followed.

An edge that a sentence may or may not state is only *suggested*, for a person to confirm or
dismiss. Confirming one writes the edge as a property, and dismissing it writes a retraction in the
override file. Either way it is no longer suggested.
"""

import hashlib
import heapq
from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter
from typing import NamedTuple

from laplasd_indexer.graph import standing
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.names import normalize_name
from laplasd_indexer.results import EdgeKey, EdgeRow, Suggested
from laplasd_indexer.syntax.facts import Edge
from laplasd_indexer.syntax.vocabulary import CAUSAL_ROLES

MAX_ANCESTORS = 2000

ITEM_PREFIX = "suggested:"
MAX_SUGGESTED = 50


class Neighbour(NamedTuple):
    """One row of a tree or a list: an entity, and the edge by which it was reached."""

    entity: str
    edge: EdgeKey  # from the nearest step before it with a lesser depth
    depth: int = 1
    is_repeat: bool = False  # its own steps are listed elsewhere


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
        reasons = [(key.other_end(child), key) for key in _causal_edges(graph, child, upward=True)]
        for parent, key in sorted(reasons, key=lambda each: (graph.id(each[0]), each[1].role)):
            if parent not in reached:
                if depth >= max_depth or len(reached) > MAX_ANCESTORS:
                    truncated = True
                    continue
                reached[parent] = (key.role, depth + 1)
                queue.append(parent)
            parents[child].append((parent, key))

    order = _parents_first(graph, entity, {each: [p for p, _ in parents[each]] for each in queue})
    beside = {
        key
        for member in queue
        for key in standing.contradictions(graph, member)
        + standing.pointing_at(graph, member, "supersedes")
        if key.role == "contradicts" or key.source not in reached
    }
    later = [key.source for key in beside if key.role == "supersedes"]
    for successor in later:  # on to the one in force
        for key in standing.pointing_at(graph, successor, "supersedes"):
            if key not in beside and key.source not in reached:
                later.append(key.source)
                beside.add(key)
    return Ancestry(list(order), reached, parents, sorted(beside), truncated)


def relation(graph: Graph, key: EdgeKey) -> EdgeRow:
    """Describes an edge. A contradiction is read from the end that it was written on."""
    path, stated = graph.stated(key)[0]
    source, target = key.source, key.target
    if key.role == "contradicts":
        source, target = stated.subject, key.other_end(stated.subject)
    ends = (graph.id(source), graph.label(source), key.role, graph.id(target), graph.label(target))
    title = facts.title if (facts := graph.facts(source)) else None
    return EdgeRow(*ends, path, stated.written.line, title, standing.status(graph, source))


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


def _parents_first(graph: Graph, entity: str, parents: dict[str, list[str]]) -> Iterator[str]:
    """Sorts a chain topologically, with ties by id. Edges that close a cycle are ignored."""
    closing = closing_edges([entity], parents)
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for child, its_parents in parents.items():
        sorter.add(child, *(each for each in its_parents if (child, each) not in closing))
    sorter.prepare()
    ready: list[tuple[str, str]] = []
    while sorter.is_active():
        for member in sorter.get_ready():
            heapq.heappush(ready, (graph.id(member), member))
        yield (member := heapq.heappop(ready)[1])
        sorter.done(member)


def causal_tree(
    graph: Graph, root: str, limit: int, *, upward: bool
) -> tuple[list[Neighbour], bool]:
    """Returns the nearest reasons or consequences, depth first, and whether `limit` cut any."""
    below: dict[str, list[Neighbour]] = {root: []}
    queue, count = [(root, 0)], 0
    for entity, depth in queue:
        steps = in_order(graph, entity, _causal_edges(graph, entity, upward=upward))
        for other, edge, *_ in sorted(steps, key=lambda step: CAUSAL_ROLES.index(step.edge.role)):
            if (count := count + 1) > limit:
                return _depth_first(root, below), True
            below[entity].append(Neighbour(other, edge, depth + 1, is_repeat=other in below))
            if other not in below:
                below[other] = []
                queue.append((other, depth + 1))
    return _depth_first(root, below), False


def in_order(graph: Graph, entity: str, edges: Iterable[EdgeKey]) -> list[Neighbour]:
    """Returns the other ends of an entity's edges, by label."""
    steps = (Neighbour(edge.other_end(entity), edge) for edge in edges)
    return sorted(steps, key=lambda step: (normalize_name(graph.label(step.entity)), step.edge))


def _causal_edges(graph: Graph, entity: str, *, upward: bool) -> list[EdgeKey]:
    """Returns the edges that lead to an entity's direct reasons, or to its consequences."""
    return [
        edge
        for edge in graph.edges_at(entity)
        if edge.is_causal
        and edge.source != edge.target
        and edge.parent
        and (edge.parent != entity) == upward
    ]


def _depth_first(root: str, below: dict[str, list[Neighbour]]) -> list[Neighbour]:
    steps, waiting = [], below[root][::-1]
    while waiting:
        steps.append(step := waiting.pop())
        if not step.is_repeat:
            waiting += below[step.entity][::-1]
    return steps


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
