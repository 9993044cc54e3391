"""Operations for editors: the sidebar, completion, and one note's versions."""

from typing import Annotated

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.history.past import timeline
from laplasd.history.past.line_diff import Line, changed_lines
from laplasd.history.past.past import read_blob
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Count, Name, Read, operation
from laplasd.ops.time_travel import Commits
from laplasd_indexer.graph.completion import Completion, Kind, completions
from laplasd_indexer.graph.cursor import entity_at
from laplasd_indexer.graph.lookup import find_entity
from laplasd_indexer.index.panel import Panel, PanelMaker
from laplasd_indexer.index.view import InternalView
from laplasd_indexer.syntax import paths

MAX_PANEL_ROWS = 1000
MAX_DIFF_LINES = 2000


class Cursor(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=10_000)] = ""
    column: Annotated[int, Meta(ge=0)] = 0  # in code points
    line: int | None = None


class Subject(Read):
    entity: Name | None = None
    path: Name | None = None
    cursor: Cursor | None = None
    limit: Annotated[int, Meta(ge=1, le=MAX_PANEL_ROWS)] = 20


class Shown(Struct):
    note: str | None  # the file that was asked about, wherever the cursor is
    panel: Panel | None
    reason: str | None = None  # why there is no panel


@operation()
def panel(view: InternalView, given: Subject) -> Shown:
    """All that the sidebar shows of an entity, a file, or what the cursor is on there."""
    if bool(given.entity) == bool(given.path):
        raise LaplasdError("invalid", "Give either `entity` or `path`.")
    graph, cursor = view.graph, given.cursor or Cursor()
    entity = find_entity(graph, given.entity) if given.entity else None
    note = given.path or (entity if entity in graph.files else None)
    if note:
        entity = entity_at(graph, note, cursor.line, cursor.text, cursor.column)
    if entity:
        return Shown(note, PanelMaker(view, given.limit).panel(entity))
    return Shown(note, None, _why_not(view, note or ""))


def _why_not(view: InternalView, path: str) -> str:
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
def complete(view: InternalView, given: Complete) -> Completions:
    """The field keys, or the roles of an arrow, that fit what has been typed."""
    return Completions(completions(view.graph, given.kind, given.typed)[: given.limit])


class Versions(Read, kw_only=True):
    path: Name
    limit: Count = 50


@operation()
def versions(context: ReadContext, given: Versions) -> Commits:
    """The commits of one file, newest first and across renames."""
    change_index = context.vault.past.change_index
    changes = change_index.versions(given.path, context.position.seq) if context.position else []
    rows = timeline.entries(changes, given.limit + 1)
    return Commits(rows[: given.limit], len(rows) > given.limit)


class VersionDiff(Read, kw_only=True):
    path: Name
    commit: Name
    to_restore: bool = False


class Lines(Struct):
    lines: list[Line]
    truncated: bool


@operation()
def version_diff(context: ReadContext, given: VersionDiff) -> Lines:
    """What one of a file's `versions` changed, or what restoring it would change."""
    vault, limit = context.vault, context.vault.settings.max_note_bytes
    changes = vault.past.change_index.versions(
        given.path, context.position.seq if context.position else 0
    )
    change = next((each for each in changes if each.commit.sha == given.commit), None)
    if change is None:
        raise LaplasdError(
            "not_found", f"That is no version of {given.path}. `versions` lists them."
        )
    if not given.to_restore:
        blob = next(iter(change.old), None)
        before = read_blob(context.contents, change.from_path or change.path, blob)
    elif given.path in vault.index.digests():
        before = vault.folder.read(given.path, limit)
    else:
        before = b""
    lines = changed_lines(
        before[:limit], read_blob(context.contents, change.path, change.new)[:limit]
    )
    return Lines(lines[:MAX_DIFF_LINES], len(lines) > MAX_DIFF_LINES)
