"""The functions on entity keys, for callers that have yet to import them from `names`."""

from laplasd_indexer.names import bare_name, noteless, path_of
from laplasd_indexer.names import is_whole_note as is_note
from laplasd_indexer.paths import bucket

__all__ = ["bare_name", "bucket", "is_note", "noteless", "path_of"]
