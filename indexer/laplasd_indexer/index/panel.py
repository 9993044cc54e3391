"""Gathers all that a sidebar shows about one entity, from one revision of the index."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby, islice

from msgspec import Struct, structs

from laplasd_indexer.graph import standing, surroundings
from laplasd_indexer.graph.cards import Card, ThinkRow, card, think_rows
from laplasd_indexer.graph.fold import Stated
from laplasd_indexer.graph.linking import backlinks as places_linking
from laplasd_indexer.graph.suggestions import Suggested, suggestions
from laplasd_indexer.graph.surroundings import Neighbour
from laplasd_indexer.index.passage import Passage
from laplasd_indexer.index.quoting import Quote, Quoter
from laplasd_indexer.index.reasons import reasons_of
from laplasd_indexer.index.tasks import TaskRow, open_tasks
from laplasd_indexer.index.view import View
from laplasd_indexer.index.why import Origin, origin_of
from laplasd_indexer.names import WIKILINK, members
from laplasd_indexer.paths import rank_of
from laplasd_indexer.syntax.vocabulary import SETTLED, field_identity

MENTIONS_A_NOTE = 3
MAX_VALUE = 500


class Location(Struct):
    """The line at which something is stated, and the rank of its file."""

    path: str
    line: int
    rank: str  # seed, stream, note or override


class PanelRow(Struct, kw_only=True):
    """A related entity, with the edge that relates it and a sentence that tells how."""

    id: str
    label: str
    type: str | None
    path: str | None
    line: int | None
    date: str | None
    flags: list[str]
    title: str
    status: str | None
    key: str | None = None  # how the row above it would state the edge
    depth: int = 1
    repeated: bool = False
    written: Location | None = None
    sentence: Quote | None = None
    origin: Origin | None = None  # of the edge
    reasons: list[Passage] = []  # the best one, for an ancestor or a successor


class PanelRows(Struct):
    """A list that was cut at the limit if `more` is true."""

    rows: list[PanelRow]
    more: bool


class PropertyLinks(PanelRows):
    """The entities that one non-causal property links to, or that link here by it."""

    key: str
    incoming: bool
    total: int


class Value(Location):
    field: str
    text: str


class FieldRow(Value):
    """A field's winning value, and the values that lost to it."""

    shadowed: list[Value]


class LinkingNote(Struct):
    """A note that links to the entity, with the sentences in which it does."""

    path: str
    label: str
    quotes: list[Quote]


class Backlinks(Struct):
    rows: list[LinkingNote]
    more: bool


class Panel(Struct):
    """An entity with its reasons, consequences, open questions, tasks, fields and backlinks."""

    entity: Card
    written: Location | None  # for an entity with no note, a place that speaks of it
    reasons: list[Passage]
    suggested: list[Suggested]
    superseded_by: PanelRows
    contradictions: PanelRows
    why: PanelRows
    consequences: PanelRows
    open: PanelRows
    tasks: list[TaskRow]  # the open ones, overdue first
    thinks: list[ThinkRow]
    fields: list[FieldRow]
    properties: list[PropertyLinks]
    backlinks: Backlinks


class PanelMaker:
    """Builds panels from one view. No list of rows in them is longer than `limit`."""

    def __init__(self, view: View, limit: int, today: date | None = None) -> None:
        self._graph = view.graph
        self._source = view.source
        self._quoter = Quoter(view)
        self._limit = limit
        self._today = today or date.today()
        self._cards: dict[str, Card] = {}
        self._edge_keys: dict[str, set[tuple[str, str]]] = {}

    def panel(self, entity: str) -> Panel:
        graph, limit = self._graph, self._limit
        reasons, more_reasons = surroundings.causal_tree(graph, entity, limit, upward=True)
        results, more_results = surroundings.causal_tree(graph, entity, limit, upward=False)
        chain = list(dict.fromkeys([entity, *(step.entity for step in reasons)]))
        still_open = surroundings.still_open(graph, entity, chain)
        backlinks = list(islice(self._backlinks(entity), limit + 1))
        superseding, contradicting = (
            self._rows(surroundings.steps_along(graph, entity, edges), with_reasons=True)
            for edges in (
                standing.pointing_at(graph, entity, "supersedes"),
                standing.contradictions(graph, entity),
            )
        )
        return Panel(
            entity=card(graph, entity),
            written=self._first_written(entity),
            reasons=reasons_of(graph, self._source, entity),
            suggested=suggestions(graph, [entity])[:limit],
            superseded_by=superseding,
            contradictions=contradicting,
            why=PanelRows(self._rows(reasons, with_reasons=True).rows, more_reasons),
            consequences=PanelRows(self._rows(results).rows, more_results),
            open=PanelRows(
                [self._question(each) for each in still_open[:limit]], len(still_open) > limit
            ),
            tasks=open_tasks(graph, self._source, entity, self._today)[:limit],
            thinks=[
                think
                for member in chain
                for think in think_rows(graph, member)
                if member == entity or _is_unsettled(think)
            ][:limit],
            fields=list(self._fields(entity)),
            properties=[
                PropertyLinks(
                    [*map(self._linked, steps[:limit])], len(steps) > limit, key, into, len(steps)
                )
                for (into, key), steps in surroundings.property_links(graph, entity).items()
            ],
            backlinks=Backlinks(backlinks[:limit], len(backlinks) > limit),
        )

    def _row(self, entity: str) -> PanelRow:
        if entity not in self._cards:  # one with many edges is slow to build, and recurs
            self._cards[entity] = card(self._graph, entity)
        summary = self._cards[entity]
        shared = ("id", "label", "type", "path", "line", "date", "flags", "title", "status")
        return PanelRow(**{name: getattr(summary, name) for name in shared})

    def _linked(self, step: Neighbour) -> PanelRow:
        row = self._row(step.entity)
        path, stated = self._graph.stated(step.edge)[0]
        row.key = surroundings.key_towards(step.entity, step.edge)
        row.depth, row.repeated = step.depth, step.is_repeat
        row.written = _written(path, stated.written.line)
        row.origin = origin_of(stated.written)
        return row

    def _rows(self, steps: list[Neighbour], *, with_reasons: bool = False) -> PanelRows:
        rows = [self._linked(step) for step in steps[: self._limit]]
        for row, step in zip(rows, steps, strict=False):
            row.sentence = self._quoter.for_edge(step.edge)
            if with_reasons and not step.is_repeat:
                row.reasons = reasons_of(self._graph, self._source, step.entity, limit=1)
            if not row.sentence and not step.is_repeat:
                row.sentence = self._quoter.opening(step.entity)
        return PanelRows(rows, len(steps) > self._limit)

    def _question(self, entity: str) -> PanelRow:
        row = self._row(entity)
        row.written, row.sentence = self._first_written(entity), self._quoter.opening(entity)
        return row

    def _first_written(self, entity: str) -> Location | None:
        for path, field in self._graph.statements.fields.rows(entity):
            return _written(path, field.line)
        for edge in sorted(self._graph.edges_at(entity)):
            path, stated = self._graph.stated(edge)[0]
            return _written(path, stated.written.line)
        return None

    def _fields(self, entity: str) -> Iterator[FieldRow]:
        """Gives the entity's fields, except those that only hold links and are shown as edges."""
        folded = self._graph.folded(entity)
        shadowed: dict[str, list[Stated]] = {}
        for each in folded.shadowed:
            shadowed.setdefault(field_identity(each.field.key), []).append(each)
        for identity, winner in folded.winners.items():
            losers = shadowed.get(identity, [])
            if losers or not self._is_only_edges(winner):
                yield FieldRow(**structs.asdict(_value(winner)), shadowed=list(map(_value, losers)))

    def _is_only_edges(self, stated: Stated) -> bool:
        path, field = stated
        if WIKILINK.sub("", " ".join(members(field.value))).strip(", "):
            return False
        if path not in self._edge_keys:
            facts = self._graph.files[path]
            self._edge_keys[path] = {(e.subject, e.key) for e in (facts.edges if facts else ())}
        return (field.subject, field.key) in self._edge_keys[path]

    def _backlinks(self, entity: str) -> Iterator[LinkingNote]:
        """Yields the notes that link to the entity, except on lines that are shown as its edges."""
        graph = self._graph
        stating = {
            (path, stated.written.line)
            for edge in graph.edges_at(entity)
            for path, stated in graph.stated(edge)
        }
        for path, places in groupby(places_linking(graph, entity), key=lambda place: place.path):
            facts = graph.files[path]
            lines = [each.line for each in places if (path, each.line) not in stating]
            if facts and lines and path != entity:
                quotes = self._quoter.quotes(path, lines[:MENTIONS_A_NOTE], entity)
                yield LinkingNote(path, facts.label, list(quotes))


def _written(path: str, line: int) -> Location:
    return Location(path, line, rank_of(path).name.lower())


def _value(stated: Stated) -> Value:
    path, field = stated
    text = ", ".join(members(field.value))[: 10 * MAX_VALUE]
    text = WIKILINK.sub(lambda link: link[1].rpartition("|")[2], text)
    text = text if len(text) <= MAX_VALUE else text[:MAX_VALUE] + "…"
    return Value(path, field.line, rank_of(path).name.lower(), field.key, text)


def _is_unsettled(think: ThinkRow) -> bool:
    return think.type in ("question", "todo") and (think.status or "").lower() not in SETTLED
