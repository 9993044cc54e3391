"""Index a vault of Markdown and LMD notes, and ask it questions.

An `Index` reads a `Source` of files, and gives a `View` of one revision, which answers. The names
in `__all__` are public. The others are for laplasd itself, which also imports `dates`, `names`,
`notes`, `paths`, `query`, `results` and `tree`, and no other module.
"""

from laplasd_indexer.apps import APP_FILES as APP_FILES
from laplasd_indexer.apps import CORE_FILES as CORE_FILES
from laplasd_indexer.apps import MAX_SETTINGS_BYTES as MAX_SETTINGS_BYTES
from laplasd_indexer.apps import app_settings as app_settings
from laplasd_indexer.cache import code_version as code_version
from laplasd_indexer.errors import Ambiguous, NotFound, QueryError, TooLarge
from laplasd_indexer.folder import Folder
from laplasd_indexer.folder import is_offloaded as is_offloaded
from laplasd_indexer.graph.matching import Criteria
from laplasd_indexer.index.index import Index
from laplasd_indexer.index.reading import Extracted as Extracted
from laplasd_indexer.index.reading import content_digest as content_digest
from laplasd_indexer.index.snapshot import Snapshot as Snapshot
from laplasd_indexer.index.snapshot import VersionCache as VersionCache
from laplasd_indexer.questions.view import View
from laplasd_indexer.settings import Flavor as Flavor
from laplasd_indexer.settings import Settings
from laplasd_indexer.source import Listing as Listing
from laplasd_indexer.source import Source as Source
from laplasd_indexer.source import differing as differing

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
