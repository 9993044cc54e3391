"""Exports the whole graph in a form that is compact enough for the web view to draw."""

from itertools import chain, islice

from msgspec import Struct

from laplasd_indexer.graph import keys
from laplasd_indexer.graph.cards import type_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.linking import neighbours
from laplasd_indexer.syntax.vocabulary import CAUSAL_ROLES

MAX_NODES = 20_000
MAX_LINKS = 200_000


class GraphNode(Struct, array_like=True):
    id: str
    label: str
    type: str | None
    folder: str | None  # the topmost; empty at the root, and null without a note
    degree: int


class WholeGraph(Struct):
    """A graph to draw. `links` and `causal` are flat lists of pairs of positions in `nodes`."""

    nodes: list[GraphNode]
    links: list[int]
    causal: list[int]
    total: int
    truncated: bool


def whole_graph(graph: Graph, limit: int) -> WholeGraph:
    """Returns the `limit` most connected entities, in that order, and the links between them."""
    joined = neighbours(graph)
    shown = sorted(joined, key=lambda entity: (-len(joined[entity]), entity))[:limit]
    place = {entity: position for position, entity in enumerate(shown)}
    pairs = (
        (one, other)
        for one, entity in enumerate(shown)
        for other in sorted(place[each] for each in joined[entity] if each in place)
        if other < one
    )
    links = list(chain.from_iterable(islice(pairs, MAX_LINKS)))
    causal = sorted(
        (place[key.source], place[key.target])
        for key in graph.edges()
        if key.role in CAUSAL_ROLES and key.source in place and key.target in place
    )
    return WholeGraph(
        nodes=[_node(graph, entity, len(joined[entity])) for entity in shown],
        links=links,
        causal=list(chain.from_iterable(causal)),
        total=len(joined),
        truncated=len(shown) < len(joined) or next(pairs, None) is not None,
    )


def _node(graph: Graph, entity: str, degree: int) -> GraphNode:
    path = keys.path_of(entity)
    folder = path and (path.partition("/")[0] if "/" in path else "")
    return GraphNode(graph.id(entity), graph.label(entity), type_of(graph, entity), folder, degree)
