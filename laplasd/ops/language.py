"""The operations behind the language server.

Each sees an editor's unsaved text as if it were saved.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from msgspec import Meta, Struct

from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Name, Read, operation
from laplasd_indexer import EditedSource, View, content_digest
from laplasd_indexer.answers import (
    Diagnostic,
    LineSpan,
    Panel,
    PanelMaker,
    Suggestion,
    Symbol,
    entity_at,
    language,
)

HOVER_ROWS = 20


class InFile(Read, kw_only=True):
    path: Name
    unsaved: Annotated[dict[Name, str], Meta(description="The editor's texts, by path.")] = {}


class AtPosition(InFile, kw_only=True):
    line: Annotated[int, Meta(ge=1)]
    column: Annotated[int, Meta(ge=0, description="In code points, from 0.")]


@contextmanager
def _view(context: ReadContext, given: InFile) -> Iterator[View]:
    """Opens the live view, or a snapshot with the unsaved texts if they differ from the disk's."""
    vault = context.vault
    texts = {path: text.encode() for path, text in given.unsaved.items()}
    edited = {path: content_digest(data) for path, data in texts.items()}
    with context.view() as view:
        saved = vault.index.digests()
        if edited.items() <= saved.items():
            yield view
            return
        digests = dict.fromkeys(view.graph.files, b"file") | saved | edited
    with vault.unsaved_view.view(EditedSource(vault.folder, texts), digests) as view:
        yield view


class Outlined(Struct):
    symbols: list[Symbol]
    problems: list[Diagnostic]


@operation()
def outline(context: ReadContext, given: InFile) -> Outlined:
    """List a file's headings, the entities that it gives fields to, and its problems."""
    with _view(context, given) as view:
        graph = view.graph
        problems = view.lint(given.path).problems if given.path in graph.files else []
        return Outlined(language.symbols(graph, given.path), problems)


class SuggestionList(Struct):
    typed: str
    items: list[Suggestion]


@operation()
def suggest(context: ReadContext, given: AtPosition) -> SuggestionList:
    """List the names, headings, keys or roles that could be typed at a position in a file."""
    with _view(context, given) as view:
        return SuggestionList(*language.suggestions(view, given.path, given.line, given.column))


class Inspect(AtPosition, kw_only=True):
    with_references: bool = False


class Inspected(Struct):
    link: LineSpan | None = None
    definition: LineSpan | None = None
    panel: Panel | None = None
    references: list[LineSpan] = []


@operation()
def inspect(context: ReadContext, given: Inspect) -> Inspected:
    """Describe the link at a position and its target, or else the entity that the line is about."""
    path, line, found = given.path, given.line, Inspected()
    with _view(context, given) as view:
        graph, text = view.graph, "".join(language.lines_of(view, path)[line - 1 : line])
        if link := language.link_at(graph, path, text, given.column):
            found.link = LineSpan(path, line, text[: link.start], text[link.start : link.end])
            found.definition = language.definition(graph, path, line, link)
        if entity := entity_at(graph, path, line, text, link.start + 1 if link else given.column):
            found.panel = PanelMaker(view, HOVER_ROWS).panel(entity)
            found.references = list(
                language.references(view, entity) if given.with_references else ()
            )
    return found
