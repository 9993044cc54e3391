"""What a few callers have yet to take from a `View` and from `results`."""

from laplasd_indexer.graph import keys
from laplasd_indexer.questions.comparing import all_facts
from laplasd_indexer.questions.view import View as Graph
from laplasd_indexer.results import Unindexed

__all__ = ["Graph", "Unindexed", "all_facts", "keys"]
