"""The operation that reads the text of a note, a memory or a PDF."""

from typing import Annotated

from msgspec import Meta

from laplasd.errors import LaplasdError
from laplasd.memory.memories import is_memory, text_of
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Name, OneEntity, operation
from laplasd_indexer import View, answers, paths
from laplasd_indexer.answers import entities_named, keys


class ReadText(OneEntity):
    heading: Annotated[Name, Meta(description="Only the section under this heading.")] | None = None
    lines: Annotated[tuple[int, int], Meta(description="Only [first, last].")] | None = None
    page: Annotated[int, Meta(ge=1, description="Of a PDF. Default: the first.")] | None = None


class PageText(answers.Text):
    page: int
    pages: int


@operation(transports=EVERYONE)
def read(context: ReadContext, given: ReadText) -> answers.Text:
    """Read a note, whole or in part, a memory by its id, or one page of a PDF."""
    with context.view() as view:
        graph, name = view.graph, given.entity
        if paths.is_pdf(name) and (file := graph.resolver.files.resolve(name, "")):
            return _page(context, view, file, given.page or 1)
        if given.page:
            raise LaplasdError("invalid", f"“{name}” is no PDF in the vault. Leave out `page`.")
        found = entities_named(graph, name)
        if len(found) == 1 and not keys.path_of(found[0]) and is_memory(graph, found[0]):
            path, field = graph.folded(found[0]).winners["type"]
            return answers.Text(text_of(graph, found[0]), path, field.line, False)
        return view.read(name, given.heading, given.lines)


def _page(context: ReadContext, view: View, path: str, page: int) -> PageText:
    """Returns the text of a PDF's page from the index, which holds the pages that have any."""
    texts = {each.page: each.text for each in view.corpus.documents_of(path) if each.page}
    if not texts or not context.may_see(path):
        cause = "It holds only images, has not been read yet, or PDF support is not installed."
        raise LaplasdError("not_found", f"No text is known of {path}. {cause}")
    if page > max(texts):
        raise LaplasdError("not_found", f"{path} has text on pages 1 to {max(texts)} only.")
    shown = context.redact(path, texts.get(page, "").encode()) or b""
    return PageText(shown.decode(), path, 1, False, page=page, pages=max(texts))
