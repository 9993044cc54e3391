"""Index a vault of Markdown and LMD notes, and ask it questions.

An `Index` reads a `Source` of files, and gives a `View` of one revision, which answers. The names
below are public. laplasd itself also imports `dates`, `names`, `notes`, `paths`, `query`, `results`
and `tree`, and no other module.
"""

from laplasd_indexer.apps import APP_FILES, MAX_SETTINGS_BYTES, app_settings
from laplasd_indexer.errors import Ambiguous, NotFound, QueryError, TooLarge
from laplasd_indexer.folder import Folder, is_offloaded
from laplasd_indexer.graph.matching import Criteria
from laplasd_indexer.index.index import Index
from laplasd_indexer.index.reading import READ_PDF, content_digest
from laplasd_indexer.index.snapshot import Snapshot
from laplasd_indexer.index.version_cache import VersionCache
from laplasd_indexer.questions.view import View
from laplasd_indexer.settings import Flavor, Settings
from laplasd_indexer.source import Listing, Source

__all__ = [
    "APP_FILES",
    "MAX_SETTINGS_BYTES",
    "READ_PDF",
    "Ambiguous",
    "Criteria",
    "Flavor",
    "Folder",
    "Index",
    "Listing",
    "NotFound",
    "QueryError",
    "Settings",
    "Snapshot",
    "Source",
    "TooLarge",
    "VersionCache",
    "View",
    "app_settings",
    "content_digest",
    "is_offloaded",
]
