"""Operations for editors: the sidebar, completion, and those behind the language server.

The latter see an editor's unsaved text as if it were saved.
"""

from contextlib import AbstractContextManager
from typing import Annotated, Literal

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Count, Limit, Name, Read, operation
from laplasd_indexer import View
from laplasd_indexer.results import Completion, Inspected, Outlined, Shown, SuggestionList, WhyChain

MAX_PANEL_ROWS = 1000


class Cursor(Struct, forbid_unknown_fields=True):
    """The line that the cursor is on, as the editor has it, and the cursor's place in it."""

    text: Annotated[str, Meta(max_length=10_000)] = ""
    column: Annotated[int, Meta(ge=0)] = 0  # in code points
    line: int | None = None


@operation()
def panel(
    view: View,
    entity: Name | None = None,
    path: Name | None = None,
    cursor: Cursor | None = None,
    limit: Annotated[int, Meta(ge=1, le=MAX_PANEL_ROWS)] = 20,
) -> Shown:
    """Get all that the sidebar shows for an entity, a file, or the link under the cursor."""
    if bool(entity) == bool(path):
        raise LaplasdError("invalid", "Give either `entity` or `path`.")
    at = cursor or Cursor()
    return view.panel(entity, path, at.line, at.text, at.column, limit)


@operation()
def why_chain(view: View, entity: Name, depth: Limit = 6) -> WhyChain:
    """Do what `recall_why` does for an entity, but leave the trail empty, which is quicker."""
    return view.why(entity, depth)


class Completions(Struct):
    items: list[Completion]


@operation()
def complete(
    view: View,
    kind: Literal["key", "role"] = "key",
    typed: Annotated[str, Meta(max_length=200)] = "",
    limit: Count = 50,
) -> Completions:
    """List the field keys, or the roles of an arrow, that fit what has been typed."""
    return Completions(view.complete(kind, typed)[:limit])


class InFile(Read, kw_only=True):
    path: Name
    unsaved: Annotated[dict[Name, str], Meta(description="The editor's texts, by path.")] = {}


class AtPosition(InFile, kw_only=True):
    line: Annotated[int, Meta(ge=1)]
    column: Annotated[int, Meta(ge=0, description="In code points, from 0.")]


def _view(context: ReadContext, given: InFile) -> AbstractContextManager[View]:
    texts = {path: text.encode() for path, text in given.unsaved.items()}
    return context.vault.unsaved_view.edited(texts) if texts else context.view()


@operation()
def outline(context: ReadContext, given: InFile) -> Outlined:
    """List a file's headings, the entities that it gives fields to, and its problems."""
    with _view(context, given) as view:
        return view.outline(given.path)


@operation()
def suggest(context: ReadContext, given: AtPosition) -> SuggestionList:
    """List the names, headings, keys or roles that could be typed at a position in a file."""
    with _view(context, given) as view:
        return view.suggest(given.path, given.line, given.column)


@operation()
def inspect(context: ReadContext, given: AtPosition, with_references: bool = False) -> Inspected:
    """Describe the link at a position and its target, or else the entity that the line is about."""
    with _view(context, given) as view:
        return view.inspect(given.path, given.line, given.column, with_references)
