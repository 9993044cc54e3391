"""The ids of check-in items. They derive from the content, so every device has the same ones."""

import hashlib

from laplasd_indexer.answers import EdgeKey, Graph

PROPOSED_ALIAS = "proposed-alias"


def item_id(kind: str, *about: str) -> str:
    digest = hashlib.sha256("\0".join(about).encode(errors="replace")).hexdigest()
    return f"{kind}:{digest[:10]}"


def edge_item(graph: Graph, key: EdgeKey) -> str:
    return item_id("edge", graph.id(key.source), key.role, graph.id(key.target))
