"""What a view answers with: cards, hits, passages and the other results."""

from laplasd_indexer.graph import keys, standing, suggestions
from laplasd_indexer.graph.cards import (
    Card,
    ThinkRow,
    card,
    date_of,
    parent_of,
    think_rows,
    type_of,
)
from laplasd_indexer.graph.completion import Completion, Kind, completions
from laplasd_indexer.graph.cursor import entity_at
from laplasd_indexer.graph.fold import fold_thinks, type_name
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.keys import bucket
from laplasd_indexer.graph.likeness.directory import MAX_SIMILAR, similar_entities
from laplasd_indexer.graph.linking import (
    AnchorFinder,
    Links,
    Outgoing,
    backlinks,
    degrees,
    links_of,
    neighbours,
)
from laplasd_indexer.graph.lint import Diagnostic
from laplasd_indexer.graph.lookup import entities_named, find_entity, nearest_names, unique_name
from laplasd_indexer.graph.losses import EDITED, losses
from laplasd_indexer.graph.matching import Flag, by_label, matching, value_of
from laplasd_indexer.graph.resolver import Resolver, declared_by
from laplasd_indexer.graph.standing import DECAYED, FORGOTTEN, flags
from laplasd_indexer.graph.statements import EdgeKey, edge_key
from laplasd_indexer.graph.suggestions import find_suggestion
from laplasd_indexer.graph.whole import MAX_NODES, WholeGraph, whole_graph
from laplasd_indexer.index import language
from laplasd_indexer.index.answers import (
    Anchored,
    BriefHits,
    Conflicts,
    Expanded,
    Fields,
    Hit,
    Hits,
    Problems,
    Text,
    Thinks,
    Unindexed,
)
from laplasd_indexer.index.comparing import (
    Fact,
    Signature,
    Statement,
    all_facts,
    signature,
    statements_about,
)
from laplasd_indexer.index.excerpt import note_text
from laplasd_indexer.index.language import LineSpan, Suggestion, Symbol
from laplasd_indexer.index.matches import (
    TIME_KEYS,
    FileTimes,
    MatchResult,
    OpenThings,
    TimesOf,
    times_on_disk,
)
from laplasd_indexer.index.panel import Panel, PanelMaker
from laplasd_indexer.index.passage import Passage
from laplasd_indexer.index.passages import (
    FIRST_FEW,
    RankedPassage,
    find_passages,
    passages_as_text,
    ranked_passages,
    without_repeats,
)
from laplasd_indexer.index.reasons import reasons_of
from laplasd_indexer.index.related import Similar, UnlinkedMention, similar, unlinked_mentions
from laplasd_indexer.index.tasks import TaskRow, Which
from laplasd_indexer.index.view import MAX_ROWS
from laplasd_indexer.index.why import WhyChain

__all__ = [
    "DECAYED",
    "EDITED",
    "FIRST_FEW",
    "FORGOTTEN",
    "MAX_NODES",
    "MAX_ROWS",
    "MAX_SIMILAR",
    "TIME_KEYS",
    "AnchorFinder",
    "Anchored",
    "BriefHits",
    "Card",
    "Completion",
    "Conflicts",
    "Diagnostic",
    "EdgeKey",
    "Expanded",
    "Fact",
    "Fields",
    "FileTimes",
    "Flag",
    "Graph",
    "Hit",
    "Hits",
    "Kind",
    "LineSpan",
    "Links",
    "MatchResult",
    "OpenThings",
    "Outgoing",
    "Panel",
    "PanelMaker",
    "Passage",
    "Problems",
    "RankedPassage",
    "Resolver",
    "Signature",
    "Similar",
    "Statement",
    "Suggestion",
    "Symbol",
    "TaskRow",
    "Text",
    "ThinkRow",
    "Thinks",
    "TimesOf",
    "Unindexed",
    "UnlinkedMention",
    "Which",
    "WholeGraph",
    "WhyChain",
    "all_facts",
    "backlinks",
    "bucket",
    "by_label",
    "card",
    "completions",
    "date_of",
    "declared_by",
    "degrees",
    "edge_key",
    "entities_named",
    "entity_at",
    "find_entity",
    "find_passages",
    "find_suggestion",
    "flags",
    "fold_thinks",
    "keys",
    "language",
    "links_of",
    "losses",
    "matching",
    "nearest_names",
    "neighbours",
    "note_text",
    "parent_of",
    "passages_as_text",
    "ranked_passages",
    "reasons_of",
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
    "unlinked_mentions",
    "value_of",
    "whole_graph",
    "without_repeats",
]
