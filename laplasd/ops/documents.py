"""Operations that find and read whole files: notes, memories, and attachments."""

import mimetypes
import os
from typing import Annotated

from msgspec import Meta, Struct, structs

from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory.memories import is_memory, text_of
from laplasd.ops.note_queries import QueryOutcome, outcomes
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import DAEMON, EVERYONE, Name, operation
from laplasd.ops.time_travel import former_path
from laplasd_indexer import Flavor, View, content_digest, paths
from laplasd_indexer.names import path_of
from laplasd_indexer.results import Outgoing, Query, Text

MAX_SHOWN_CHARACTERS = 1_000_000
MAX_ATTACHMENT_BYTES = 50_000_000
READ_ROWS, READ_SECONDS = 20, 3  # what `read` gives of each query, and spends on them all


class QueriedText(Text):
    queries: list[QueryOutcome]  # only an assistant gets these


class PageText(Text):
    page: int
    pages: int


@operation(transports=EVERYONE)
def read(
    context: ReadContext,
    entity: Name,
    heading: Annotated[
        Name | None, Meta(description="Only the section under this heading.")
    ] = None,
    lines: Annotated[tuple[int, int] | None, Meta(description="Only [first, last].")] = None,
    page: Annotated[int, Meta(ge=1, description="Or slide or sheet. Default: 1.")] | None = None,
) -> Text:
    """Read a note, whole or in part, a memory by its id, or one page of an attachment.

    An assistant also gets the first rows of the note's queries, in `queries`.
    """
    with context.view() as view:
        file = view.file_named(entity) if paths.attachment_kind(entity) else None
        if file and paths.attachment_kind(file):
            return _page(context, view, file, page or 1)
        if page:
            raise LaplasdError(
                "invalid", f"“{entity}” is no attachment in the vault. Leave out `page`."
            )
        found = view.entities_named(entity)
        if len(found) == 1 and not path_of(found[0]) and is_memory(view, found[0]):
            path, field = view.folded(found[0]).winners["type"]
            return Text(text_of(view, found[0]), path, field.line, False)
        if paths.extension(entity) == "base" and (file := view.file_named(entity)):
            text = Text(view.text(file), file, 1, False)
        else:
            text = view.read(entity, heading, lines)
        return _with_queries(context, view, text) if context.by_assistant else text


def _with_queries(context: ReadContext, view: View, text: Text) -> Text:
    """Adds the first rows of each query that ends within the text."""
    shown = range(text.line, text.line + len(text.text.removesuffix("\n").split("\n")))
    found = [each for each in view.queries_in(text.path) if (each.last_line or 1) in shown]
    ran = list(outcomes(context, view, found, READ_ROWS, READ_SECONDS))
    return QueriedText(**structs.asdict(text), queries=ran) if ran else text


def _page(context: ReadContext, view: View, path: str, page: int) -> PageText:
    """Returns a page of an attachment from the index, which holds the pages that have text."""
    texts = {each.page: each.text for each in view.corpus.documents_of(path) if each.page}
    if not "".join(texts.values()).strip() or not context.may_see(path):
        cause = "It has none, or has not been read: see `laplasd status`."
        raise LaplasdError("not_found", f"No text is known of {path}. {cause}")
    if page > max(texts):
        raise LaplasdError("not_found", f"{path} has text on pages 1 to {max(texts)} only.")
    return PageText(texts.get(page, ""), path, 1, False, page=page, pages=max(texts))


class FileText(Struct):
    path: str
    text: str
    truncated: bool
    flavor: Flavor
    line_breaks: bool | None  # whether the app shows them; null in a folder that no app has opened
    links: list[Outgoing]
    queries: list[Query]
    digest: str  # for `whereabouts`


@operation(transports=DAEMON)
def document(view: View, path: Name) -> FileText:
    """Get the text of a note, a canvas or another text file, and where each link in it leads."""
    path = _listed(view, path)
    text = view.text(path)
    return FileText(
        path=path,
        text=text[:MAX_SHOWN_CHARACTERS],
        truncated=len(text) > MAX_SHOWN_CHARACTERS,
        flavor=view.flavor,
        line_breaks=view.settings.habits.line_breaks,
        links=view.links(path).outgoing if view.facts(path) else [],
        queries=view.queries_in(path) if paths.extension(path) != "canvas" else [],
        digest=content_digest(_read(view, path, view.settings.max_note_bytes)).hex(),
    )


class Attachment(Struct):
    media_type: str
    content: bytes


@operation(transports=DAEMON)
def attachment(view: View, path: Name) -> Attachment:
    """Get a picture or any other file of the vault, of up to 50 MB. `content` is in base64."""
    path = _listed(view, path)
    content = _read(view, path, MAX_ATTACHMENT_BYTES + 1)
    if len(content) > MAX_ATTACHMENT_BYTES:
        raise LaplasdError("too_large", f"{path} is over 50 MB. Open it from the vault's folder.")
    return Attachment(mimetypes.guess_type(path)[0] or "application/octet-stream", content)


def _listed(view: View, path: str) -> str:
    """Refuses a path that the index does not list, such as one hidden or outside the vault."""
    if path not in view.files:
        raise LaplasdError("not_found", f"The vault has no file {path}. Search for its name.")
    return path


def _read(view: View, path: str, limit: int) -> bytes:
    try:
        return view.source.read(path, limit)
    except OSError as error:
        message = f"{path} is unavailable: {error.strerror}. See `laplasd status`."
        raise LaplasdError("not_found", message) from error


class Whereabouts(Struct):
    path: str  # its name now, or at the moment that `at` names
    deleted: bool
    last_held_by: str | None = None  # for a deleted file, the last commit that has it


@operation(transports=DAEMON)
def whereabouts(
    context: ReadContext,
    path: Name,
    digest: Annotated[
        str | None,
        Meta(description="From `document`. It finds a note that was never committed."),
    ] = None,
) -> Whereabouts:
    """Say what became of the file that had this path: its name after renames, or its deletion."""
    with context.view() as view:
        if path in view.files:
            return Whereabouts(path, deleted=False)
    changes, present = context.follow(path)
    if not changes and (named := former_path(context, path)):  # as a link names it
        changes, present = context.follow(named)
        changes, present = ([], None) if present else (changes, None)
    if context.commit and context.position and not changes:  # it may have got this name later
        later = context.at(None).follow(path)[0]
        changes = [each for each in later if each.commit.seq <= context.position.seq]
        present = changes[0].path if changes and changes[0].new else None
    if not present and not changes and digest:
        same = [p for p, each in context.vault.index.digests().items() if each.hex() == digest]
        present = same[0] if len(same) == 1 else None
    if present:
        return Whereabouts(present, deleted=False)
    last = next((each for each in changes if each.new), None)
    if last is None:
        raise LaplasdError("not_found", f"History has no file {path}. Search for its name.")
    return Whereabouts(last.path, deleted=True, last_held_by=last.commit.sha)


class FolderAnswer(Struct):
    served: bool


@operation(transports=DAEMON)
def serves_folder(vault: ServedVault, folder: Name) -> FolderAnswer:
    """Tell whether this daemon's vault is that folder, which may be a symbolic link."""
    try:
        return FolderAnswer(os.path.samefile(folder, vault.root))
    except OSError:
        return FolderAnswer(False)
