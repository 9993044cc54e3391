"""Functions of the graph that callers have yet to ask a `View` for."""

from laplasd_indexer.folder import FileTimes, times_on_disk
from laplasd_indexer.graph import keys, standing, suggestions
from laplasd_indexer.graph.cards import by_label, card, date_of, think_rows, type_of
from laplasd_indexer.graph.fold import fold_thinks, type_name
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.likeness.directory import MAX_SIMILAR, similar_entities
from laplasd_indexer.graph.linking import AnchorFinder, backlinks, linked_with, neighbours
from laplasd_indexer.graph.lookup import entities_named, find_entity, nearest_names, unique_name
from laplasd_indexer.graph.resolver import Resolver, declared_by
from laplasd_indexer.graph.standing import flags, losses
from laplasd_indexer.graph.suggestions import find_suggestion
from laplasd_indexer.names import DECAYED, EDITED, FORGOTTEN
from laplasd_indexer.paths import bucket
from laplasd_indexer.questions.comparing import (
    Signature,
    Statement,
    all_facts,
    signature,
    statements_about,
)
from laplasd_indexer.questions.lists import TimesOf
from laplasd_indexer.questions.passages import passages as find_passages
from laplasd_indexer.questions.related import similar
from laplasd_indexer.results import (
    MAX_ROWS,
    Card,
    Diagnostic,
    EdgeKey,
    Fact,
    Hit,
    Hits,
    Passage,
    ThinkRow,
    Unindexed,
)

__all__ = [
    "DECAYED",
    "EDITED",
    "FORGOTTEN",
    "MAX_ROWS",
    "MAX_SIMILAR",
    "AnchorFinder",
    "Card",
    "Diagnostic",
    "EdgeKey",
    "Fact",
    "FileTimes",
    "Graph",
    "Hit",
    "Hits",
    "Passage",
    "Resolver",
    "Signature",
    "Statement",
    "ThinkRow",
    "TimesOf",
    "Unindexed",
    "all_facts",
    "backlinks",
    "bucket",
    "by_label",
    "card",
    "date_of",
    "declared_by",
    "degrees",
    "edge_key",
    "entities_named",
    "find_entity",
    "find_passages",
    "find_suggestion",
    "flags",
    "fold_thinks",
    "keys",
    "linked_with",
    "losses",
    "nearest_names",
    "neighbours",
    "parent_of",
    "signature",
    "similar",
    "similar_entities",
    "standing",
    "statements_about",
    "suggestions",
    "think_rows",
    "times_on_disk",
    "type_name",
    "type_of",
    "unique_name",
]

edge_key = EdgeKey.of


def parent_of(key: EdgeKey) -> str | None:
    return key.parent


def degrees(graph: Graph) -> dict[str, int]:
    return {entity: len(others) for entity, others in neighbours(graph).items()}
