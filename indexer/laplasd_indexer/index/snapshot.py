"""Another version of the vault, such as a past one, built beside the live index.

Only the files that differ from the live ones are parsed, and only they are indexed again.
"""

import copy
import heapq
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from laplasd_indexer.cache import Entry
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.index.index import Index
from laplasd_indexer.index.reading import read_file
from laplasd_indexer.index.view import View
from laplasd_indexer.search.query import Wanted
from laplasd_indexer.search.text_index import Stored, TextIndex
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.paths import is_note


class Snapshot:
    """Moving it to another version costs what differs between the two."""

    def __init__(self, live: Index) -> None:
        self._live = live
        self._lock = threading.Lock()
        self._clear()

    @contextmanager
    def view(self, source: Source, digests: Mapping[str, bytes]) -> Iterator[View]:
        """`digests` lists the source's files, each with the `content_digest` of its bytes."""
        with self._lock:
            if self._graph.settings != self._live._graph.settings:
                self._clear()
            self._source = source
            if digests is not self._digests:
                self._move_to(digests)
            yield View(self._graph, self, source, self._problems, self._live.revision, ready=True)

    def search(self, wanted: Wanted, expected: int) -> Iterator[tuple[float, Stored]]:
        with self._live._lock:
            live_text = copy.copy(self._live._cache.text)  # which keeps this revision's searcher
            own = {path for path in self._digests if not self._shared(path, self._digests[path])}
        for path in own:
            if (
                is_note(path, self._graph.settings)
                and self._indexed.get(path) != self._digests[path]
            ):
                entry, passages = read_file(self._source, path, None, None, self._graph.settings)
                self._text.replace(
                    path, passages or [], low_rank=bool(entry.facts and entry.facts.is_template)
                )
                self._indexed[path] = self._digests[path]
        self._text.commit()
        self._text.publish()
        unchanged = self._digests.keys() - own
        return heapq.merge(
            (hit for hit in live_text.search(wanted, expected) if hit[1].path in unchanged),
            (hit for hit in self._text.search(wanted, expected) if hit[1].path in own),
            key=lambda hit: -hit[0],
        )

    def _clear(self) -> None:
        self._graph = Graph(self._live._graph.settings)
        self._text = TextIndex(None)
        self._digests: Mapping[str, bytes] = {}
        self._indexed: dict[str, bytes] = {}
        self._problems: dict[str, str] = {}

    def _shared(self, path: str, digest: bytes) -> Entry | None:
        entry = self._live._entries.get(path)
        return entry if entry and entry.digest == digest else None

    def _move_to(self, digests: Mapping[str, bytes]) -> None:
        entries = {
            path: self._shared(path, digest)
            or read_file(self._source, path, None, None, self._graph.settings).entry
            for path, digest in digests.items()
            if self._digests.get(path) != digest
        }
        self._graph.apply(
            {path: entry.facts for path, entry in entries.items()},
            self._digests.keys() - digests.keys(),
        )
        kept = {p: why for p, why in self._problems.items() if p in digests and p not in entries}
        self._problems = kept | {
            path: entry.problem for path, entry in entries.items() if entry.problem
        }
        self._digests = digests
