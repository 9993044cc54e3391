"""Finds a view's own text by what a model makes of it. The model itself is the caller's.

A vector belongs to a chunk's text, and counts only if the view has that very text. So one set of
vectors serves the present, the past and a redacted view, and withheld text finds nothing.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from laplasd_indexer import paths
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.search.chunks import Chunk, Near, chunks
from laplasd_indexer.search.record_log import StoredDocument

MAX_ATTACHMENT_CHUNKS, MAX_PLAIN_CHUNKS = 200, 20  # words find the rest


class Close(NamedTuple):
    """A chunk that is close in meaning to something, and the entity that it is about."""

    entity: str
    document: StoredDocument
    chunk: Chunk
    cosine: float


def chunks_of(view: BaseView, path: str) -> list[tuple[StoredDocument, Chunk]]:
    """Returns what a model reads of a file. Of a template, that is nothing."""
    facts = view.files.get(path)
    documents = [] if facts and facts.is_template else view.corpus.documents_of(path)
    found = ((each, chunk) for each in documents if facts or each.page for chunk in chunks(each))
    most = MAX_PLAIN_CHUNKS if paths.is_plain(path) else MAX_ATTACHMENT_CHUNKS
    return list(islice(found, None if facts else most))


def closest(view: BaseView, nearest: Iterable[Near]) -> Iterator[Close]:
    """Yields those of these chunks that the view has, and that may be searched."""
    known: dict[str, dict[bytes, tuple[StoredDocument, Chunk]]] = {}
    for path, digest, cosine in nearest:
        if path not in known:
            is_hidden = paths.is_listed(path, view.settings.hide_from_search)
            its = [] if is_hidden else chunks_of(view, path)
            standing = (each for each in its if not view.is_undone(path, each[0].line))
            known[path] = {chunk.digest: (document, chunk) for document, chunk in standing}
        if digest in known[path]:
            document, chunk = known[path][digest]
            if entity := view.denote(document.subject, path) if document.subject else path:
                yield Close(entity, document, chunk, cosine)
