"""The state of an index at one revision."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from laplasd_indexer.cache import CachedFile
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.search.corpus import Corpus
from laplasd_indexer.settings import Settings

MIN_READER_TIMEOUT = 0.05
READER_TIMEOUT_PER_FILE = 10e-6  # about a third of what `copy` takes


@dataclass
class Revision:
    """Every file's facts, the graph that they make, and the searchable text."""

    graph: Graph
    files: dict[str, CachedFile] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # by path, why it is not indexed
    corpus: Corpus = field(default_factory=lambda: Corpus([], ()))
    number: int = 0
    ready: bool = False  # whether every file has been looked at

    @classmethod
    def of(cls, settings: Settings, files: Mapping[str, CachedFile]) -> "Revision":
        revision = cls(Graph(settings))
        revision.apply(files, frozenset())
        return revision

    def apply(self, changed: Mapping[str, CachedFile], removed: Set[str]) -> None:
        self.files |= changed
        self.graph.apply({path: file.facts for path, file in changed.items()}, set(removed))
        for path in removed:
            del self.files[path]
        for path in (*changed, *removed):
            self.problems.pop(path, None)
        self.problems |= {path: file.problem for path, file in changed.items() if file.problem}

    def copy(self) -> "Revision":
        """The copy shares the files' facts, which never change, and has a graph of its own."""
        graph = Revision.of(self.graph.settings, self.files).graph
        return Revision(
            graph, dict(self.files), dict(self.problems), self.corpus, self.number, self.ready
        )

    @property
    def reader_timeout(self) -> float:
        """How long a change waits for readers before it is made to a copy instead."""
        return max(MIN_READER_TIMEOUT, len(self.files) * READER_TIMEOUT_PER_FILE)
