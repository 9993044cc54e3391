"""What a few callers have yet to take from a `View` and from `results`."""

from laplasd_indexer.graph import keys
from laplasd_indexer.questions.view import View as Graph

__all__ = ["Graph", "keys"]
