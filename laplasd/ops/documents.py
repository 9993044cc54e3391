"""Operations with which the web view and the plugins find and show whole files."""

import mimetypes
import os
from typing import Annotated

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import DAEMON, Name, Parameters, Read, operation
from laplasd.ops.versions import follow
from laplasd_indexer import Flavor, View, content_digest
from laplasd_indexer.answers import Outgoing, links_of, note_text

MAX_SHOWN_CHARACTERS = 1_000_000
MAX_ATTACHMENT_BYTES = 50_000_000


class OneFile(Read, kw_only=True):
    path: Name


class FileText(Struct):
    path: str
    text: str
    truncated: bool
    flavor: Flavor
    links: list[Outgoing]
    digest: str  # for `whereabouts`


@operation(transports=DAEMON)
def document(view: View, given: OneFile) -> FileText:
    """Get the text of a note, a canvas or another text file, and where each link in it leads."""
    path, graph = _listed(view, given.path), view.graph
    text = note_text(view.source, path, graph.settings)
    return FileText(
        path=path,
        text=text[:MAX_SHOWN_CHARACTERS],
        truncated=len(text) > MAX_SHOWN_CHARACTERS,
        flavor=graph.settings.flavor,
        links=links_of(graph, path).outgoing if graph.files[path] else [],
        digest=content_digest(_read(view, path, graph.settings.max_note_bytes)).hex(),
    )


class Attachment(Struct):
    media_type: str
    content: bytes


@operation(transports=DAEMON)
def attachment(view: View, given: OneFile) -> Attachment:
    """Get a picture or any other file of the vault, of up to 50 MB. `content` is in base64."""
    path = _listed(view, given.path)
    content = _read(view, path, MAX_ATTACHMENT_BYTES + 1)
    if len(content) > MAX_ATTACHMENT_BYTES:
        raise LaplasdError("too_large", f"{path} is over 50 MB. Open it from the vault's folder.")
    return Attachment(mimetypes.guess_type(path)[0] or "application/octet-stream", content)


def _listed(view: View, path: str) -> str:
    """Refuses a path that the index does not list, such as one hidden or outside the vault."""
    if path not in view.graph.files:
        raise LaplasdError("not_found", f"The vault has no file {path}. Search for its name.")
    return path


def _read(view: View, path: str, limit: int) -> bytes:
    try:
        return view.source.read(path, limit)
    except OSError as error:
        message = f"{path} is unavailable: {error.strerror}. See `laplasd status`."
        raise LaplasdError("not_found", message) from error


class WhereaboutsRequest(OneFile, kw_only=True):
    digest: Annotated[
        str | None,
        Meta(description="From `document`. It finds a note that was never committed."),
    ] = None


class Whereabouts(Struct):
    path: str  # its name now, or at the moment that `at` names
    deleted: bool
    last_held_by: str | None = None  # for a deleted file, the last commit that has it


@operation(transports=DAEMON)
def whereabouts(context: ReadContext, given: WhereaboutsRequest) -> Whereabouts:
    """Say what became of the file that had this path: its name after renames, or its deletion."""
    with context.view() as view:
        if given.path in view.graph.files:
            return Whereabouts(given.path, deleted=False)
    changes, path = follow(context, given.path)
    if context.commit and context.position and not changes:  # it may have got this name later
        later = follow(context.at(None), given.path)[0]
        changes = [each for each in later if each.commit.seq <= context.position.seq]
        path = changes[0].path if changes and changes[0].new else None
    if not path and not changes and given.digest:
        same = [
            p for p, each in context.vault.index.digests().items() if each.hex() == given.digest
        ]
        path = same[0] if len(same) == 1 else None
    if path:
        return Whereabouts(path, deleted=False)
    last = next((each for each in changes if each.new), None)
    if last is None:
        raise LaplasdError("not_found", f"History has no file {given.path}. Search for its name.")
    return Whereabouts(last.path, deleted=True, last_held_by=last.commit.sha)


class FolderRequest(Parameters):
    folder: Name


class FolderAnswer(Struct):
    served: bool


@operation(transports=DAEMON)
def serves_folder(vault: ServedVault, given: FolderRequest) -> FolderAnswer:
    """Tell whether this daemon's vault is that folder, which may be a symbolic link."""
    try:
        return FolderAnswer(os.path.samefile(given.folder, vault.root))
    except OSError:
        return FolderAnswer(False)
