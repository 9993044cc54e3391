"""Operations for editors: the contents of the sidebar, and completion."""

from typing import Annotated

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.ops.table import Count, Name, Read, operation
from laplasd_indexer import View, paths
from laplasd_indexer.answers import (
    Completion,
    Kind,
    Panel,
    PanelMaker,
    completions,
    entity_at,
    find_entity,
)

MAX_PANEL_ROWS = 1000


class Cursor(Struct, forbid_unknown_fields=True):
    """The line that the cursor is on, as the editor has it, and the cursor's place in it."""

    text: Annotated[str, Meta(max_length=10_000)] = ""
    column: Annotated[int, Meta(ge=0)] = 0  # in code points
    line: int | None = None


class PanelRequest(Read):
    entity: Name | None = None
    path: Name | None = None
    cursor: Cursor | None = None
    limit: Annotated[int, Meta(ge=1, le=MAX_PANEL_ROWS)] = 20


class Shown(Struct):
    note: str | None  # the file that was asked about, wherever the cursor is
    panel: Panel | None
    reason: str | None = None  # why there is no panel


@operation()
def panel(view: View, given: PanelRequest) -> Shown:
    """Get all that the sidebar shows for an entity, a file, or the link under the cursor."""
    if bool(given.entity) == bool(given.path):
        raise LaplasdError("invalid", "Give either `entity` or `path`.")
    graph, cursor = view.graph, given.cursor or Cursor()
    entity = find_entity(graph, given.entity) if given.entity else None
    note = given.path or (entity if entity in graph.files else None)
    if note:
        if note not in graph.files:  # Obsidian gives paths in NFC, and a disk may hold them in NFD
            note = graph.resolver.files.resolve(f"/{note}", "") or note
        entity = entity_at(graph, note, cursor.line, cursor.text, cursor.column)
    if entity:
        return Shown(note, PanelMaker(view, given.limit).panel(entity))
    return Shown(note, None, _why_no_panel(view, note or ""))


def _why_no_panel(view: View, path: str) -> str:
    graph = view.graph
    if graph.files.get(path):
        return "This file holds statements about other things. Put the cursor on one."
    if problems := [each.reason for each in view.unindexed() if each.path == path]:
        return problems[0]
    if not paths.is_note(path, graph.settings):
        return "This file is not a note."
    if paths.is_hidden(path, graph.settings):
        return "The app's settings exclude this note, so it is not indexed."
    return "This note is not indexed yet."


class Complete(Read):
    kind: Kind = "key"
    typed: Annotated[str, Meta(max_length=200)] = ""
    limit: Count = 50


class Completions(Struct):
    items: list[Completion]


@operation()
def complete(view: View, given: Complete) -> Completions:
    """List the field keys, or the roles of an arrow, that fit what has been typed."""
    return Completions(completions(view.graph, given.kind, given.typed)[: given.limit])
