"""The operation that gives the whole graph, for the web view to draw."""

from typing import Annotated

from msgspec import Meta

from laplasd.ops.table import Read, operation
from laplasd_indexer import View
from laplasd_indexer.answers import MAX_NODES, WholeGraph, whole_graph


class GraphRequest(Read):
    limit: Annotated[int, Meta(ge=0, le=MAX_NODES)] = 10_000


@operation()
def graph(view: View, given: GraphRequest) -> WholeGraph:
    """List every entity and what it is joined to, the most connected first."""
    return whole_graph(view.graph, given.limit)
