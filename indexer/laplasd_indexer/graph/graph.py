"""The graph of one vault, which takes files' facts and answers what holds of an entity."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from itertools import chain, takewhile
from typing import Any, Self, TypeVar

from msgspec import msgpack

from laplasd_indexer.graph import fold
from laplasd_indexer.graph.resolver import DeclaredNames, Resolver, declared_by
from laplasd_indexer.graph.statements import Mentions, StatedEdge, Statements, stated_in
from laplasd_indexer.names import LOCAL, bare_name, normalize_name, noteless, path_of
from laplasd_indexer.paths import OVERRIDES, is_canvas, is_entity
from laplasd_indexer.results import EdgeKey
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.facts import ORIGINS, Block, Facts, Operation

T = TypeVar("T")


class _Lineage:
    """Stands for one graph through all its versions and views, as the key of what others cache."""


class Graph:
    """Entities, their fields and the edges between them.

    Any number of threads may read at once: what is computed on first use is either stored in one
    step, or under a lock.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.files: dict[str, Facts | None] = {}  # None for a file that is not parsed
        self.resolver = Resolver(settings)
        self.mentions = Mentions(self.resolver)
        self.statements = Statements(self.resolver)
        self.typed: Collection[str] = self.statements.typed  # the entities that are given a type
        self.stated_fields = self.statements.fields  # every value, whether it wins or not
        self.stated_thinks = self.statements.thinks  # every version of each think
        self.note_count = 0
        self.with_problems: set[str] = set()  # the files in which the parser found any
        self.lineage = _Lineage()
        self.version = 0  # rises with each `apply`
        self._changed_in: dict[str, int] = {}  # by path, oldest first
        self._with_operations: dict[str, Facts] = {}  # as written, before any undo
        self._undone: dict[str, list[Operation]] = {}
        self._in_notes: dict[str, Block | None] = {}  # notes and block entities
        self._folded: dict[str, fold.Folded] = {}
        self._kept: dict[object, dict[str, Any]] = {}
        self._derived: dict[object, Any] = {}

    def derived(self, compute: Callable[..., T], *given: Hashable) -> T:
        """Returns `compute(self, *given)`, kept until any facts change. Do not change it."""
        known: dict[object, T] = self._derived
        key = compute, given
        return known[key] if key in known else known.setdefault(key, compute(self, *given))

    def kept(self, read: Callable[[Self, str], T], path: str, most: int = 1_000_000) -> T:
        """Returns `read(self, path)`, which is kept for `most` files. Do not change the result.

        It is read again once the file is written, a link in it may lead elsewhere, or another file
        speaks of it. So it must depend on nothing else.
        """
        known: dict[str, T] = self._kept.get(read) or self._kept.setdefault(read, {})
        try:
            return known[path]
        except KeyError:
            if len(known) >= most:
                known.clear()
            return known.setdefault(path, read(self, path))

    def changed_since(self, version: int) -> list[str]:
        """The files written or removed after a version, so that other indexes can catch up."""
        newest = takewhile(lambda row: row[1] > version, reversed(self._changed_in.items()))
        return [path for path, _ in newest]

    def with_operations(self) -> Mapping[str, Facts]:
        """The facts of the files that hold operations, with their undone sections still in them."""
        return self._with_operations

    def entities(self) -> Iterator[str]:
        return chain(self._in_notes, self.mentions.noteless())

    def entity_count(self) -> int:
        return len(self._in_notes) + sum(1 for _ in self.mentions.noteless())

    def exists(self, entity: str) -> bool:
        if path_of(entity):
            return entity in self._in_notes
        return self.mentions.is_noteless(entity)

    def denote(self, ref: str, source: str) -> str | None:
        """The entity that a name means when it is written in the file `source`, if any."""
        return self.resolver.denote(ref, source)

    def file_for(self, ref: str, source: str) -> str | None:
        """The file that the app would open for a link in the file `source`."""
        return self.resolver.file_for(ref, source)

    def file_named(self, name: str) -> str | None:
        """The file with this path or, failing that, the nearest whose path ends with it."""
        return self.resolver.files.resolve(name, "")

    def files_named(self, name: str) -> list[str]:
        """Every file whose path ends with this name, in any case."""
        return self.resolver.files.candidates(name)

    def notes_labelled(self, label: str) -> list[str]:
        return [path for path, _ in self.resolver.labels.rows(normalize_name(label))]

    def resolver_for(self, files: Mapping[str, Facts | None]) -> Resolver:
        """Where links would lead if the vault held these files instead."""
        resolver = Resolver(self.settings)
        resolver.update((path, None, declared_by(path, facts)) for path, facts in files.items())
        return resolver

    def is_undone(self, path: str, line: int) -> bool:
        """Whether a line of a statement file lies in a section that has been undone."""
        undone = self._undone.get(path)
        return undone is not None and any(each.line <= line <= each.last_line for each in undone)

    def facts(self, entity: str) -> Facts | None:
        """The facts of the entity's own note."""
        return self.files.get(entity)

    def block(self, entity: str) -> Block | None:
        """The block that an entity is, or None for a note or a name without one."""
        return self._in_notes.get(entity)

    def folded(self, entity: str) -> fold.Folded:
        """An entity's fields, with one winning value for each key."""
        if entity not in self.statements.fields:
            return fold.NOTHING
        if entity not in self._folded:
            fields = self.statements.fields.rows(entity)
            removals = self.statements.removals.rows(entity)
            self._folded[entity] = fold.fold_fields(entity, fields, removals, self.settings)
        return self._folded[entity]

    def label(self, entity: str) -> str:
        """The name by which an entity is shown."""
        if facts := self.facts(entity):
            return facts.label
        if block := self.block(entity):
            return block.label
        if entity in self.files:  # an attachment that a search has found
            return entity.rpartition("/")[2]
        return self.derived(Graph._spelling, entity)

    def id(self, entity: str) -> str:
        """The name by which programs refer to an entity: its `lp_` id, its path or its name."""
        if entity in self.statements.with_stable_id:
            stable_id = self.folded(entity).value("id")
            if isinstance(stable_id, str) and self.holders(stable_id)[:1] == [entity]:
                return stable_id
        return entity.removeprefix(LOCAL).replace(LOCAL, "#")

    def holders(self, stable_id: str) -> list[str]:
        """The entities that claim an `lp_` id. If there are several, the first keeps it."""
        claimants = dict.fromkeys(entity for _, entity in self.statements.id_claims.rows(stable_id))
        return [entity for entity in claimants if self.folded(entity).value("id") == stable_id]

    def edges_at(self, entity: str, role: str | None = None) -> list[EdgeKey]:
        """The edges that start or end at an entity, and are not retracted."""
        stated = self.statements.edges_at.get(entity)
        if not stated:
            return []
        return [key for key in stated if role in (None, key.role) and self._is_in_force(key)]

    def edges(self) -> Iterator[EdgeKey]:
        return filter(self._is_in_force, self.statements.edges)

    def edge_count(self) -> int:
        at_risk = {
            key for end in self.statements.removals for key in self.statements.edges_at.get(end, ())
        }
        return len(self.statements.edges) - sum(not self._is_in_force(key) for key in at_risk)

    def stated(self, key: EdgeKey) -> list[tuple[str, StatedEdge]]:
        """Each file and statement that gives an edge and is not retracted, notation first."""
        stated = self.unretracted(key, self.statements.edges.rows(key))
        return sorted(stated, key=lambda row: ORIGINS.index(row[1].written.origin))

    def is_overruled(self, key: EdgeKey) -> bool:
        """Whether the override file has taken an edge away, so that no note can state it."""
        removals = (row for end in key[::2] for row in self.statements.removals.rows(end))
        is_removed = any(path == OVERRIDES and each.edge == key for path, each in removals)
        return is_removed and not self.stated(key)

    def unretracted(
        self, key: EdgeKey, stated: list[tuple[str, StatedEdge]]
    ) -> list[tuple[str, StatedEdge]]:
        """Filters an edge's statements by the retractions at both of its ends."""
        removals = self.statements.removals
        if key.source not in removals and key.target not in removals:
            return stated
        return [row for row in stated if not fold.is_retracted(key, *row, removals)]

    def _is_in_force(self, key: EdgeKey) -> bool:
        removals = self.statements.removals
        return not (key.source in removals or key.target in removals) or bool(self.stated(key))

    def _spelling(self, entity: str) -> str:
        """How a name with no note is spelled where it is first given a field, or first linked."""
        for _, field in self.statements.fields.rows(entity):
            if noteless(field.subject) == entity:
                return bare_name(field.subject)
        uses = sorted(self.mentions.of(entity, [entity[1:]]))
        spellings = (ref for _, ref in uses if noteless(ref) == entity)
        return bare_name(next(spellings, entity[1:]))


class GraphBuilder(Graph):
    """A graph that takes in changes. One thread may call `apply` while nobody reads."""

    def apply(self, written: Mapping[str, Facts | None], removed: set[str]) -> set[str]:
        """Takes in changed and removed files, and returns the entities that they speak of."""
        written = self._with_undos(written, removed)
        self.version += 1
        changed = []
        for path in (*written, *(path for path in removed if path in self.files)):
            self._changed_in.pop(path, None)
            self._changed_in[path] = self.version
            if not _are_equal(self.files.get(path), written.get(path)):  # as after most edits
                changed.append(path)
        before = {path: (self._declared(path), self.files.get(path)) for path in changed}
        for path in changed:
            for entity in self._own_entities(path):
                del self._in_notes[entity]
            self.files.pop(path, None)
        self.files.update(written)

        restated = set()
        for path, (_, old) in before.items():
            new = self.files.get(path)
            self._in_notes.update(self._own_entities(path))
            (self.with_problems.add if new and new.problems else self.with_problems.discard)(path)
            self.note_count += 0 if is_canvas(path) else (new is not None) - (old is not None)
            self.mentions.update(path, old.refs if old else (), new.refs if new else ())
            if old is None or stated_in(old) != stated_in(new):
                restated.add(path)
        moved = self.resolver.update(
            (path, before[path][0], self._declared(path)) for path in changed
        )
        restated |= self.mentions.invalidate(moved)

        touched: set[str] = set()
        for path in restated:
            touched |= self.statements.replace(path, self.files.get(path))
        for entity in touched:
            self._folded.pop(entity, None)
        for known in self._kept.values():
            for path in chain(written, removed, restated, touched):
                known.pop(path, None)
        if changed:
            self._derived.clear()
        return touched

    def change_habits(self, settings: Settings) -> None:
        """Takes settings under which every file has the same facts."""
        self.settings, self._kept, self._derived = settings, {}, {}

    def _declared(self, path: str) -> DeclaredNames | None:
        return declared_by(path, self.files[path]) if path in self.files else None

    def _own_entities(self, path: str) -> dict[str, Block | None]:
        facts = self.files.get(path)
        if facts is None or not is_entity(path):
            return {}
        return {path: None, **{path + block.ref: block for block in facts.blocks if block.ref}}

    def _with_undos(
        self, written: Mapping[str, Facts | None], removed: set[str]
    ) -> Mapping[str, Facts | None]:
        """Takes the undone sections out of `written`, and adds the files whose undos changed."""
        dropped = [self._with_operations.pop(path, None) for path in (*written, *removed)]
        added = {path: facts for path, facts in written.items() if facts and facts.operations}
        if not added and not any(dropped):
            return written
        self._with_operations |= added
        before, self._undone = self._undone, fold.undone_operations(self._with_operations)
        return {
            **written,
            **{
                path: fold.without(facts, self._undone[path]) if path in self._undone else facts
                for path, facts in self._with_operations.items()
                if path in added or before.get(path) != self._undone.get(path)
            },
        }


def _are_equal(old: Facts | None, new: Facts | None) -> bool:
    """Fields are also compared encoded, since `True == 1` in Python but not in a note."""
    if old is None or new is None or old != new:
        return False
    return old.fields is new.fields or msgpack.encode(old.fields) == msgpack.encode(new.fields)
