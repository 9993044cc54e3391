"""Turn one file into a cache entry, whatever is wrong with it."""

import hashlib
import logging
from typing import NamedTuple

from msgspec import structs

from laplasd_indexer.cache import CachedFile
from laplasd_indexer.settings import Settings
from laplasd_indexer.source import Source
from laplasd_indexer.syntax import paths
from laplasd_indexer.syntax.canvas import NotCanvas
from laplasd_indexer.syntax.facts import SELF, Document, Facts
from laplasd_indexer.syntax.parse import decode, parse
from laplasd_indexer.syntax.titles import file_title

log = logging.getLogger(__name__)

# These stand in for the digest of a file whose bytes are not read.
UNREAD_PDF, READ_PDF, NAME_ONLY = b"unread", b"pages", b"file"


class Reading(NamedTuple):
    entry: CachedFile
    documents: list[Document] | None  # None: the content is as it was


def content_digest(data: bytes) -> bytes:
    """Equal to git's id for these bytes, so a past version is known without reading it."""
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.digest()


def read_file(
    source: Source, path: str, stamp: int | None, known: CachedFile | None, settings: Settings
) -> Reading:
    def without_content(
        marker: bytes, facts: Facts | None, problem: str, stamp: int | None
    ) -> Reading:
        entry = CachedFile(stamp, marker, facts, problem)
        if known and (known.digest, known.problem) == (marker, problem):
            return Reading(entry, None)
        return Reading(entry, parse(path, "", settings)[1] if facts else [])

    def by_title(problem: str, stamp: int | None = stamp) -> Reading:
        """Its name can still be found and linked."""
        return without_content(b"title", Facts(file_title(path, settings)), problem, stamp)

    if original := paths.original_of_copy(path):
        problem = f"A conflict copy of {original}. Merge what you need into that, then delete it."
        return without_content(NAME_ONLY, None, problem, stamp)
    if paths.is_pdf(path) and not paths.is_hidden(path, settings):
        is_known = known is not None and known.digest == UNREAD_PDF
        return Reading(CachedFile(stamp, UNREAD_PDF), None if is_known else [])
    if not paths.is_parsed(path, settings) or paths.is_hidden(path, settings):
        return without_content(NAME_ONLY, None, "", stamp)
    try:
        data = source.read(path, settings.max_note_bytes + 1)
    except FileNotFoundError:
        return by_title("Unavailable: it is not on this disk. Download it from the cloud.", None)
    except OSError as error:
        return by_title(f"Unavailable: {error.strerror}. Check its permissions.", None)
    if len(data) > settings.max_note_bytes:
        limit = f"{settings.max_note_bytes / 1e6:g} MB"
        return by_title(f"Larger than {limit}. Split it, or raise `max_note_mb`.")

    digest = content_digest(data)
    if known and known.digest == digest:
        return Reading(structs.replace(known, stamp=stamp), None)
    try:
        facts, documents = parse(path, decode(data), settings)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return by_title(f"Not UTF-8 (line {line}). Save it as UTF-8.")
    except NotCanvas as error:
        return by_title(f"Not a valid canvas ({error}). Restore an earlier version.")
    except Exception as error:  # one bad note never stops the rest
        log.exception("cannot parse %s", path)
        return by_title(f"The parser failed on it ({error!r}). Please report this.")
    return Reading(CachedFile(stamp, digest, facts), documents)


def read_pages(path: str, stamp: int | None, pages: list[str], problem: str) -> Reading:
    """A PDF is found by its name at its first page."""
    documents = [
        Document(SELF, 1, paths.stem(path) if number == 1 else "", text, page=number)
        for number, text in enumerate(pages or [""], 1)
        if text.strip() or number == 1
    ]
    return Reading(CachedFile(stamp, READ_PDF, None, problem), documents)


def searchable(path: str, documents: list[Document], settings: Settings) -> list[Document]:
    return [] if paths.is_listed(path, settings.hide_from_search) else documents
