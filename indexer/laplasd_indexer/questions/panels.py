"""Gathers all that a sidebar shows about one entity, from one revision of the index."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from itertools import groupby, islice

from msgspec import structs

from laplasd_indexer import paths
from laplasd_indexer.graph import standing
from laplasd_indexer.graph.fold import Stated
from laplasd_indexer.graph.why import Neighbour, causal_tree, in_order
from laplasd_indexer.names import WIKILINK, members
from laplasd_indexer.paths import rank_of
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.entities import origin_of
from laplasd_indexer.questions.lists import most_urgent_first, tasks_about
from laplasd_indexer.questions.reasons import reasons_of
from laplasd_indexer.results import (
    Backlinks,
    EdgeKey,
    FieldRow,
    LinkingNote,
    Location,
    Panel,
    PanelRow,
    PanelRows,
    PropertyLinks,
    Quote,
    Shown,
    Value,
)
from laplasd_indexer.syntax.facts import Edge, Field, Think
from laplasd_indexer.syntax.links import LinkFinder
from laplasd_indexer.syntax.quoting import plain, sentence_in
from laplasd_indexer.syntax.vocabulary import field_identity
from laplasd_indexer.tree import Tree, dialect_of

MENTIONS_A_NOTE = 3
MAX_VALUE = 500
MAX_OPENING = 5000  # characters in which a note's first sentence is sought
_PROSE = re.compile(r"\s*+(?![#:]|>>|\[!).*?\w")  # not tags, a field or a callout's title
LINES_TRIED = 10
MAX_REFERENCE = 80  # characters shown of a block that a quote refers to


def panel(
    view: BaseView,
    entity: str | None = None,
    path: str | None = None,
    line: int | None = None,
    text: str = "",
    column: int = 0,
    limit: int = 20,
) -> Shown:
    """Describes an entity, or the file at `path`, or what a cursor in either one's note is on."""
    entity = entity and view.find_entity(entity)
    note = path or (entity if entity in view.files else None)
    if note:
        if note not in view.files:  # Obsidian gives paths in NFC, and a disk may hold them in NFD
            note = view.file_named(f"/{note}") or note
        entity = entity_at(view, note, line, text, column)
    if entity:
        return Shown(note, PanelMaker(view, limit).panel(entity))
    return Shown(note, None, _why_no_panel(view, note or ""))


def entity_at(view: BaseView, path: str, line: int | None, text: str, column: int) -> str | None:
    """Returns the entity at a cursor.

    That is the link under it, else its Logseq block, else its line's subject, else the note. `text`
    is the cursor's line as the editor has it, saved or not.
    """
    facts = view.files.get(path)
    if facts is None:
        return None
    links = LinkFinder(path, view.settings).find(text, text)
    refs = [link.ref for link in reversed(links) if link.ref and link.start < column < link.end]
    blocks = [block for block in facts.blocks if block.label and block.label in text]
    refs += (block.ref for block in sorted(blocks, key=lambda block: -len(block.label)))
    stated: tuple[Field | Edge | Think, ...] = (*facts.fields, *facts.edges, *facts.thinks)
    refs += (each.subject for each in stated if each.line == line)
    entities = (view.denote(ref, path) for ref in refs)
    return next((each for each in (*entities, path) if each and view.exists(each)), None)


def _why_no_panel(view: BaseView, path: str) -> str:
    if view.facts(path):
        return "This file holds statements about other things. Put the cursor on one."
    if path in view.problems:
        return view.problems[path]
    if not paths.is_note(path, view.settings):
        return "This file is not a note."
    if paths.is_hidden(path, view.settings):
        return "The app's settings exclude this note, so it is not indexed."
    return "This note is not indexed yet."


class PanelMaker:
    """Builds panels from one view. No list of rows in them is longer than `limit`."""

    def __init__(self, view: BaseView, limit: int) -> None:
        self._view, self._limit = view, limit
        self._card = cache(view.card)  # one with many edges is slow to build, and recurs
        self._edge_keys: dict[str, set[tuple[str, str]]] = {}

    def panel(self, entity: str) -> Panel:
        view, limit, today = self._view, self._limit, date.today()
        reasons, more_reasons = causal_tree(view, entity, limit, upward=True)
        results, more_results = causal_tree(view, entity, limit, upward=False)
        chain = list(dict.fromkeys([entity, *(step.entity for step in reasons)]))
        backlinks = list(islice(self._backlinks(entity), limit + 1))
        tasks = most_urgent_first(view, tasks_about(view, entity, "open"), today)
        superseding, contradicting = (
            self._rows(in_order(view, entity, edges), with_reasons=True)
            for edges in (
                standing.pointing_at(view, entity, "supersedes"),
                standing.contradictions(view, entity),
            )
        )
        return Panel(
            entity=view.card(entity),
            written=self._first_written(entity),
            reasons=reasons_of(view, entity),
            suggested=view.suggested(entity)[:limit],
            superseded_by=superseding,
            contradictions=contradicting,
            why=PanelRows(self._rows(reasons, with_reasons=True).rows, more_reasons),
            consequences=PanelRows(self._rows(results).rows, more_results),
            open=self._still_open(entity, chain),
            tasks=[task.row(view, today) for task in tasks[:limit]],
            thinks=[
                think
                for member in chain
                for think in view.think_rows(member)
                if member == entity or think.is_open
            ][:limit],
            fields=list(self._fields(entity)),
            properties=list(self._properties(entity)),
            backlinks=Backlinks(backlinks[:limit], len(backlinks) > limit),
        )

    def _rows(self, steps: list[Neighbour], *, with_reasons: bool = False) -> PanelRows:
        rows = [self._linked(step) for step in steps[: self._limit]]
        for row, step in zip(rows, steps, strict=False):
            row.sentence = self._stating(step.edge)
            if with_reasons and not step.is_repeat:
                row.reasons = reasons_of(self._view, step.entity, limit=1)
            if not row.sentence and not step.is_repeat:
                row.sentence = self._opening(step.entity)
        return PanelRows(rows, len(steps) > self._limit)

    def _still_open(self, entity: str, chain: list[str]) -> PanelRows:
        """Lists the open questions in an entity's chain, raised by it, or in the entity."""
        view = self._view
        near = {*chain, *view.members_of(entity)}
        near.update(edge.target for each in chain for edge in view.edges_at(each, "raises"))
        typed = (each for each in near - {entity} if each in view.typed)
        found = view.by_label(each for each in typed if "open" in view.flags(each))
        rows = [self._row(each) for each in found[: self._limit]]
        for row, each in zip(rows, found, strict=False):
            row.written, row.sentence = self._first_written(each), self._opening(each)
        return PanelRows(rows, len(found) > self._limit)

    def _properties(self, entity: str) -> Iterator[PropertyLinks]:
        """Groups an entity's edges that are not causal, by whether they come in and by role."""
        edges = (e for e in self._view.edges_at(entity) if not e.is_causal and e.source != e.target)
        groups: dict[tuple[bool, str], list[Neighbour]] = {}
        for step in in_order(self._view, entity, edges):
            groups.setdefault((step.edge.target == entity, step.edge.role), []).append(step)
        for (incoming, role), steps in sorted(groups.items()):
            rows = [self._linked(step) for step in steps[: self._limit]]
            yield PropertyLinks(rows, len(steps) > len(rows), role, incoming, len(steps))

    def _row(self, entity: str) -> PanelRow:
        summary = self._card(entity)
        shared = ("id", "label", "type", "path", "line", "date", "flags", "title", "status")
        return PanelRow(**{name: getattr(summary, name) for name in shared})

    def _linked(self, step: Neighbour) -> PanelRow:
        row = self._row(step.entity)
        path, stated = self._view.stated(step.edge)[0]
        row.key = step.edge.key_on(step.edge.other_end(step.entity))
        row.depth, row.repeated = step.depth, step.is_repeat
        row.written = _written(path, stated.written.line)
        row.origin = origin_of(stated.written)
        return row

    def _first_written(self, entity: str) -> Location | None:
        for path, field in self._view.stated_fields.rows(entity):
            return _written(path, field.line)
        for edge in sorted(self._view.edges_at(entity)):
            path, stated = self._view.stated(edge)[0]
            return _written(path, stated.written.line)
        return None

    def _fields(self, entity: str) -> Iterator[FieldRow]:
        """Gives the entity's fields, except those that only hold links and are shown as edges."""
        folded = self._view.folded(entity)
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
            facts = self._view.files[path]
            self._edge_keys[path] = {(e.subject, e.key) for e in (facts.edges if facts else ())}
        return (field.subject, field.key) in self._edge_keys[path]

    def _backlinks(self, entity: str) -> Iterator[LinkingNote]:
        """Yields the notes that link to the entity, except on lines that are shown as its edges."""
        view = self._view
        stating = {
            (path, stated.written.line)
            for edge in view.edges_at(entity)
            for path, stated in view.stated(edge)
        }
        for path, places in groupby(view.backlinks(entity), key=lambda place: place.path):
            facts = view.files[path]
            lines = [each.line for each in places if (path, each.line) not in stating]
            if facts and lines and path != entity:
                quotes = self._quotes(path, lines[:MENTIONS_A_NOTE], entity)
                yield LinkingNote(path, facts.label, list(quotes))

    def _stating(self, edge: EdgeKey) -> Quote | None:
        """Quotes the sentence around an edge's link, or around another link to that entity."""
        path, (subject, written) = self._view.stated(edge)[0]
        target, lines = edge.other_end(subject), [written.line]
        if facts := subject == path and self._view.facts(path):
            refs = {ref for ref in facts.refs if self._view.denote(ref, path) == target}
            lines += sorted({link.line for link in facts.outline().links if link.ref in refs})
        return next(self._quotes(path, lines, target, prose_only=True), None)

    def _opening(self, entity: str) -> Quote | None:
        """Returns the first sentence of an entity's note."""
        text = self._view.text_or_nothing(entity)
        header = text.find("\n---") + 1 if text.startswith("---") else 0
        tree = Tree(text[: header + MAX_OPENING], dialect_of(entity, self._view.flavor))
        lines = (
            line + 1
            for leaf in tree.find("paragraph")
            for line in leaf.lines
            if _PROSE.match(tree.masked[line], leaf.column * (line == leaf.first))
        )
        return next(self._quotes(entity, lines, None, prose_only=True), None)

    def _quotes(
        self, path: str, lines: Iterable[int], linked: str | None, *, prose_only: bool = False
    ) -> Iterator[Quote]:
        """Quotes a sentence from each of these lines: the one that links to `linked`, if any."""
        view, finder = self._view, LinkFinder(path, self._view.settings)

        def is_wanted(ref: str) -> bool:
            return bool(linked and ref) and view.denote(ref, path) == linked

        def block_text(ref: str) -> str:
            held = (view.line(note, block.line) for note, block in view.resolver.blocks.rows(ref))
            return plain(next(held, ""), finder, MAX_REFERENCE)

        for line in islice(lines if paths.is_note(path, view.settings) else (), LINES_TRIED):
            if text := view.line(path, line):
                sentence = sentence_in(text, finder, is_wanted, block_text)
                if sentence.is_prose or not prose_only:
                    yield Quote(path, line, sentence.text, sentence.highlights)


def _written(path: str, line: int) -> Location:
    return Location(path, line, rank_of(path).name.lower())


def _value(stated: Stated) -> Value:
    path, field = stated
    text = ", ".join(members(field.value))[: 10 * MAX_VALUE]
    text = WIKILINK.sub(lambda link: link[1].rpartition("|")[2], text)
    text = text if len(text) <= MAX_VALUE else text[:MAX_VALUE] + "…"
    return Value(path, field.line, rank_of(path).name.lower(), field.key, text)
