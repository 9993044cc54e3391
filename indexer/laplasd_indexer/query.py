"""The query language, and how text is cut into the terms that it matches."""

from laplasd_indexer.index.finding import LOW_RANK, Search
from laplasd_indexer.index.selection import Selection
from laplasd_indexer.search.analysis import Phrase, terms, uncached_terms
from laplasd_indexer.search.query import MAX_QUERY, ParsedQuery, Sort, cleaned, read_query
from laplasd_indexer.search.snippets import WIDTH, snippet
from laplasd_indexer.search.tree import Words, conjuncts, sought_words

__all__ = [
    "LOW_RANK",
    "MAX_QUERY",
    "WIDTH",
    "ParsedQuery",
    "Phrase",
    "Search",
    "Selection",
    "Sort",
    "Words",
    "cleaned",
    "conjuncts",
    "read_query",
    "snippet",
    "sought_words",
    "terms",
    "uncached_terms",
]
