"""Index a vault of Markdown and LMD notes, and ask it questions.

The names below are public. The modules beneath them are not.
"""

from laplasd_indexer.errors import Ambiguous, NotFound, QueryError, TooLarge
from laplasd_indexer.folder import Folder
from laplasd_indexer.graph.matching import Criteria
from laplasd_indexer.index.index import Index
from laplasd_indexer.index.view import View
from laplasd_indexer.settings import Settings

__all__ = [
    "Ambiguous",
    "Criteria",
    "Folder",
    "Index",
    "NotFound",
    "QueryError",
    "Settings",
    "TooLarge",
    "View",
]
