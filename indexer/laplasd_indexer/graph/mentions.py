"""Indexes which files mention which name, so that links are resolved only on demand.

A *ref* is a name as a file writes it, before it is resolved to an entity.
"""

import threading
from collections.abc import Iterable, Iterator

from laplasd_indexer import paths
from laplasd_indexer.graph.resolver import Resolver
from laplasd_indexer.graph.tables import discard
from laplasd_indexer.names import path_of
from laplasd_indexer.paths import holds_statements, looks_like_attachment


class Mentions:
    """The files that use each ref, and the entities that exist only because they are mentioned."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._by_bucket: dict[str, dict[str, set[str]]] = {}  # bucket -> ref -> files
        self._noteless: dict[str, set[str]] = {}  # bucket -> entities
        self._stale: set[str] = set()
        self._refreshing = threading.Lock()  # readers share a graph, and any may refresh it

    def update(self, path: str, before: Iterable[str], after: Iterable[str]) -> None:
        """Replaces the refs that a file uses."""
        before, after = set(before), set(after)
        for ref in before - after:
            bucket = paths.bucket(ref)
            discard(self._by_bucket[bucket], ref, path)
            if not self._by_bucket[bucket]:
                del self._by_bucket[bucket]
            self._stale.add(bucket)
        for ref in after - before:
            bucket = paths.bucket(ref)
            self._by_bucket.setdefault(bucket, {}).setdefault(ref, set()).add(path)
            self._stale.add(bucket)

    def invalidate(self, buckets: set[str]) -> set[str]:
        """Notes that these names may resolve differently, and returns the files using them."""
        self._stale |= buckets
        used = (self._by_bucket.get(bucket, {}) for bucket in buckets)
        return {path for by_ref in used for files in by_ref.values() for path in files}

    def of(self, entity: str, names: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Yields each (file, ref) that denotes an entity, given every name that the entity has."""
        for bucket in {paths.bucket(name) for name in names}:
            for ref, files in self._by_bucket.get(bucket, {}).items():
                yield from ((p, ref) for p in files if self._resolver.denote(ref, p) == entity)

    def noteless(self) -> Iterator[str]:
        """Yields the entities that have no note, and exist only because something names them."""
        with self._refreshing:
            self._refresh(set(self._stale))
        return (entity for entities in self._noteless.values() for entity in entities)

    def is_noteless(self, entity: str) -> bool:
        bucket = paths.bucket(entity[1:])
        with self._refreshing:
            self._refresh(self._stale & {bucket})
        return entity in self._noteless.get(bucket, ())

    def _refresh(self, buckets: set[str]) -> None:
        for bucket in buckets:
            self._noteless.pop(bucket, None)
            for ref, files in self._by_bucket.get(bucket, {}).items():
                for path in self._representatives(ref, files):
                    entity = self._resolver.denote(ref, path)
                    if entity and not path_of(entity) and paths.bucket(entity[1:]) == bucket:
                        self._noteless.setdefault(bucket, set()).add(entity)
        self._stale -= buckets

    def _representatives(self, ref: str, files: set[str]) -> Iterable[str]:
        """Returns the files in which to resolve a ref.

        One will do, unless it may be an attachment.
        """
        candidates = self._resolver.files.candidates(ref)
        if looks_like_attachment(ref) or not self._resolver.are_notes(candidates):
            return files if candidates else filter(holds_statements, files)
        return [next(iter(files))]
