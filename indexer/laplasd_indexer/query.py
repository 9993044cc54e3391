"""The query language: what can be asked, and how text is cut into the terms that it matches."""

# ruff: noqa: F401  (every import is an export)
# mypy: implicit-reexport

from laplasd_indexer.folder import FileTimes, times_on_disk
from laplasd_indexer.graph.matching import Flag
from laplasd_indexer.questions.dating import own_day
from laplasd_indexer.questions.finding import LOW_RANK
from laplasd_indexer.questions.lists import TIME_KEYS, TimesOf, Which
from laplasd_indexer.questions.meaning import Close
from laplasd_indexer.questions.wording import period_of_writing
from laplasd_indexer.questions.writing import Writing, is_listable, with_passages
from laplasd_indexer.search.analysis import INVISIBLE, Phrase, terms, uncached_terms
from laplasd_indexer.search.chunks import Near
from laplasd_indexer.search.query import (
    MAX_QUERY,
    ParsedQuery,
    Sort,
    Words,
    conjuncts,
    read_query,
    sought_words,
)
from laplasd_indexer.search.snippets import WIDTH, Snippet, snippet
