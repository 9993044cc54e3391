"""Indexes what every file states and mentions, by the entities that its refs denote.

A *ref* is a name as a file writes it, before it is resolved to an entity. The refs of statements
are resolved at once, and those of plain links only on demand.
"""

import threading
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from laplasd_indexer import paths
from laplasd_indexer.graph.resolver import Resolver
from laplasd_indexer.graph.tables import ByFile, discard
from laplasd_indexer.names import path_of
from laplasd_indexer.paths import holds_statements, looks_like_attachment
from laplasd_indexer.results import EdgeKey
from laplasd_indexer.syntax.facts import SELF, Edge, Facts, Field, Retraction, Think
from laplasd_indexer.syntax.vocabulary import STABLE_ID_PREFIX, field_identity


class StatedEdge(NamedTuple):
    """One statement of an edge."""

    subject: str  # the end that it was written on
    written: Edge


class Removal(NamedTuple):
    """A retraction, with the edge that it removes resolved."""

    edge: EdgeKey | None  # None removes a field
    written: Retraction


class _Contribution(NamedTuple):
    """The keys under which a file added rows, so that they can be removed again."""

    entities: tuple[str, ...]
    edges: tuple[EdgeKey, ...]
    ids: tuple[str, ...]


def stated_in(facts: Facts | None) -> tuple[object, ...]:
    """Returns the part of a file's facts that `Statements` indexes, for comparing two versions."""
    # `True == 1` in Python, but not in a note.
    if facts is None:
        return ()
    return repr(facts.fields), facts.edges, facts.suggested, facts.retractions, facts.thinks


class Statements:
    """The fields, edges, retractions and dated remarks of all files, before any wins or loses."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self.fields: ByFile[str, Field] = ByFile()
        self.thinks: ByFile[str, Think] = ByFile()
        self.removals: ByFile[str, Removal] = ByFile()
        self.edges: ByFile[EdgeKey, StatedEdge] = ByFile()
        self.edges_at: dict[str, set[EdgeKey]] = {}
        self.id_claims: ByFile[str, str] = ByFile()  # `lp_` id -> entities
        self.typed: ByFile[str, None] = ByFile()  # the entities that are given a type
        self.with_status: ByFile[str, None] = ByFile()
        self.with_stable_id: ByFile[str, None] = ByFile()
        # Doubtful edges, under both of their ends and under the note that they are written in.
        self.suggested: ByFile[str, tuple[EdgeKey, StatedEdge]] = ByFile()
        self._contributions: dict[str, _Contribution] = {}

    def replace(self, path: str, facts: Facts | None) -> set[str]:
        """Replaces what a file states, and returns the entities that it spoke of before or now."""
        touched = set(self._remove(path))
        if facts and (
            facts.fields or facts.edges or facts.retractions or facts.thinks or facts.suggested
        ):
            self._contributions[path] = self._add(path, facts)
            touched.update(self._contributions[path].entities)
        return touched

    def _remove(self, path: str) -> tuple[str, ...]:
        old = self._contributions.pop(path, None)
        if old is None:
            return ()
        marks = (self.typed, self.with_status, self.with_stable_id)
        for entity in old.entities:
            for table in (self.fields, self.thinks, self.removals, self.suggested, *marks):
                table.remove(entity, path)
        for stable_id in old.ids:
            self.id_claims.remove(stable_id, path)
        for key in old.edges:
            self.edges.remove(key, path)
            if key not in self.edges:
                discard(self.edges_at, key.source, key)
                discard(self.edges_at, key.target, key)
        return old.entities

    def _add(self, path: str, facts: Facts) -> _Contribution:
        denoted: dict[str, str | None] = {}
        edges, ids = [], []

        def denote(ref: str) -> str | None:
            if ref not in denoted:
                denoted[ref] = self._resolver.denote(ref, path)
            return denoted[ref]

        def ends(edge: Edge) -> tuple[str, str] | None:
            subject, target = denote(edge.subject), denote(edge.target)
            if edge.origin != "notation":
                if not (target and path_of(target)):
                    target = next(filter(None, map(denote, edge.fallbacks)), target)
                if subject == target:
                    return None
            return (subject, target) if subject and target else None

        for field in facts.fields:
            if entity := denote(field.subject):
                self.fields.add(entity, path, field)
                identity = field_identity(field.key)
                if identity == "type":
                    self.typed.add(entity, path, None)
                elif identity == "status":
                    self.with_status.add(entity, path, None)
                elif identity == "id" and str(field.value).startswith(STABLE_ID_PREFIX):
                    self.with_stable_id.add(entity, path, None)
                    ids.append(field.value)
                    self.id_claims.add(field.value, path, entity)
        for think in facts.thinks:
            if entity := denote(think.subject):
                self.thinks.add(entity, path, think)
        for edge in facts.edges:
            if pair := ends(edge):
                edges.append(key := EdgeKey.of(pair[0], edge.role, pair[1], edge.inverse))
                self.edges.add(key, path, StatedEdge(pair[0], edge))
                for end in pair:
                    self.edges_at.setdefault(end, set()).add(key)
        for edge in facts.suggested:
            if (pair := ends(edge)) and all(map(path_of, pair)):
                key = EdgeKey.of(pair[0], edge.role, pair[1], edge.inverse)
                for entity in {*pair, denote(SELF) or path}:
                    self.suggested.add(entity, path, (key, StatedEdge(pair[0], edge)))
        for retraction in facts.retractions:
            subject = denote(retraction.subject)
            if subject and retraction.target is None:
                self.removals.add(subject, path, Removal(None, retraction))
            elif subject and retraction.target and (target := denote(retraction.target)):
                key = EdgeKey.of(subject, retraction.key, target, retraction.inverse)
                self.removals.add(subject, path, Removal(key, retraction))
        return _Contribution(tuple(filter(None, denoted.values())), tuple(edges), tuple(ids))


class Mentions:
    """The files that use each ref, and the entities that exist only because they are mentioned."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._by_bucket: dict[str, dict[str, dict[str, None]]] = {}  # bucket -> ref -> files
        self._noteless: dict[str, set[str]] = {}  # bucket -> entities
        self._stale: set[str] = set()
        self._refreshing = threading.Lock()  # readers share a graph, and any may refresh it

    def update(self, path: str, before: Iterable[str], after: Iterable[str]) -> None:
        """Replaces the refs that a file uses."""
        before, after = set(before), set(after)
        for ref in before - after:
            by_ref = self._by_bucket[bucket := paths.bucket(ref)]
            del by_ref[ref][path]
            if not by_ref[ref]:
                del by_ref[ref]
            if not by_ref:
                del self._by_bucket[bucket]
            self._stale.add(bucket)
        for ref in after - before:
            bucket = paths.bucket(ref)
            self._by_bucket.setdefault(bucket, {}).setdefault(ref, {})[path] = (
                None  # a set is larger
            )
            self._stale.add(bucket)

    def invalidate(self, buckets: set[str]) -> set[str]:
        """Notes that these names may resolve differently, and returns the files using them."""
        self._stale |= buckets
        return self.users_of(buckets)

    def users_of(self, buckets: Iterable[str]) -> set[str]:
        used = (self._by_bucket.get(bucket, {}) for bucket in buckets)
        return {path for by_ref in used for files in by_ref.values() for path in files}

    def of(self, entity: str, names: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Yields each (file, ref) that denotes an entity, given every name that the entity has."""
        for bucket in {paths.bucket(name) for name in names}:
            for ref, files in self._by_bucket.get(bucket, {}).items():
                yield from ((p, ref) for p in files if self._resolver.denote(ref, p) == entity)

    def of_file(self, path: str) -> set[str]:
        """Returns the files that link to an attachment, or embed it."""
        refs, file_for = self._by_bucket.get(paths.bucket(path), {}), self._resolver.file_for
        return {each for ref in refs for each in refs[ref] if file_for(ref, each) == path}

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

    def _representatives(self, ref: str, files: Iterable[str]) -> Iterable[str]:
        """Returns the files in which to resolve a ref.

        One will do, unless it may be an attachment.
        """
        candidates = self._resolver.files.candidates(ref)
        if looks_like_attachment(ref) or not self._resolver.are_notes(candidates):
            return files if candidates else filter(holds_statements, files)
        return [next(iter(files))]
