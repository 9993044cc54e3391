"""Reads one file into a cache entry and its searchable documents, whatever is wrong with it.

Of files that are not notes, the names are searched, and the text of bases and drawings.
"""

import errno
import hashlib
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import structs

from laplasd_indexer import paths
from laplasd_indexer.cache import CachedFile
from laplasd_indexer.settings import Settings
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.canvas import NotCanvas
from laplasd_indexer.syntax.facts import SELF, Document, Facts
from laplasd_indexer.syntax.parse import decode, parse
from laplasd_indexer.syntax.titles import file_title
from laplasd_indexer.syntax.vocabulary import field_identity

log = logging.getLogger(__name__)

# These stand in for the digest of a file whose bytes are not read.
UNREAD, NAME_ONLY = b"unread", b"file"
EXTRACTED = b"text:"  # the languages of OCR follow, and then a colon and the text's key


class Extracted(msgspec.Struct):
    """The text of an attachment, which the application reads. Equal texts have one `key`."""

    pages: list[str] = []  # or slides, sheets or parts. A sheet's first line is its name
    problem: str = ""
    key: str = ""
    title: str | None = None


class Reading(NamedTuple):
    """What reading one file gave: its cache entry, and its documents for the text index."""

    entry: CachedFile
    documents: list[Document] | None  # None if the content has not changed


def content_digest(data: bytes) -> bytes:
    """Returns git's id for these bytes, so that a past version is recognised without reading it."""
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.digest()


def read_file(
    source: Source, path: str, stamp: int | None, known: CachedFile | None, settings: Settings
) -> Reading:
    """Returns what a file holds now. `known` is its entry so far, if it has one."""

    def unless_known(entry: CachedFile, documents: list[Document]) -> Reading:
        is_known = known and (known.digest, known.problem) == (entry.digest, entry.problem)
        return Reading(entry, None if is_known else documents)

    def by_title(problem: str, stamp: int | None = stamp) -> Reading:
        """A note that cannot be read can still be found by its name, and linked to."""
        entry = CachedFile(stamp, b"title", Facts(file_title(path, settings)), problem)
        return unless_known(entry, parse(path, "", settings)[1])

    if original := paths.original_of_copy(path):
        problem = f"A conflict copy of {original}. Merge what you need into that, then delete it."
        return unless_known(CachedFile(stamp, NAME_ONLY, None, problem), [])
    if paths.is_hidden(path, settings):
        return unless_known(CachedFile(stamp, NAME_ONLY), [])
    if not paths.is_parsed(path, settings):
        marker, text = _attachment_text(source, path, settings)
        # It is found by its name with or without the extension.
        document = Document(SELF, 1, paths.stem(path), text, aliases=path.rpartition("/")[2])
        documents = [] if paths.holds_statements(path) else [document]
        return unless_known(CachedFile(stamp, marker), documents)
    try:
        data = source.read(path, settings.max_note_bytes + 1)
    except FileNotFoundError:
        return by_title("Unavailable: it is not on this disk. Download it from the cloud.", None)
    except OSError as error:
        is_offloaded = error.errno == errno.ENODATA
        advice = "Download it to search it." if is_offloaded else "Check its permissions."
        return by_title(f"Unavailable: {error.strerror}. {advice}", None)
    if len(data) > settings.max_note_bytes:
        limit = f"{settings.max_note_bytes / 1e6:g} MB"
        return by_title(f"Larger than {limit}. Split it, or raise `max_note_mb`.")

    if data.startswith(b"\0GITCRYPT\0"):
        return by_title("Locked by git-crypt. Run `git-crypt unlock` in the vault.")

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


def _attachment_text(source: Source, path: str, settings: Settings) -> tuple[bytes, str]:
    """Returns a digest for a file that is no note, and its text if it has any.

    The digest is never git's id for the file, so that no past or redacted view shares the text.
    """
    if read_text := _TEXT_READERS.get(paths.extension(path)):
        with suppress(OSError, UnicodeDecodeError):  # it is then found by its name alone
            data = source.read(path, settings.max_note_bytes)
            return NAME_ONLY + content_digest(data), read_text(decode(data))
    return NAME_ONLY if paths.attachment_kind(path) in (None, "picture") else UNREAD, ""


def read_pages(path: str, stamp: int | None, found: Extracted, ocr: str = "") -> Reading:
    """Makes a document of each page of an attachment. The first also holds the file's name."""
    documents = [
        Document(SELF, 1, "", text, page=number)
        for number, text in enumerate(found.pages, 1)
        if text.strip() or number == 1
    ] or [Document(SELF, 1, "", "")]
    documents[0].title, documents[0].aliases = paths.stem(path), path.rpartition("/")[2]
    digest = EXTRACTED + f"{ocr}:{found.key}".encode()
    digest = digest if ocr or not paths.is_picture(path) else NAME_ONLY
    return Reading(CachedFile(stamp, digest, None, found.problem), documents)


def searchable(path: str, documents: list[Document], settings: Settings) -> list[Document]:
    """Returns the documents, or none if the settings hide the file from search."""
    return [] if paths.is_listed(path, settings.hide_from_search) else documents


def outdated_by(old: Settings, new: Settings, files: Mapping[str, CachedFile]) -> set[str] | None:
    """Returns the files that new settings may read differently, or None if any may be."""
    before, after = (set(map(field_identity, each.withheld_keys)) for each in (old, new))
    but_for_keys = structs.replace(new.for_parsing(), withheld_keys=old.withheld_keys)
    if old.for_parsing() != but_for_keys or not before <= after:
        return None

    def is_outdated(path: str, facts: Facts | None) -> bool:
        if facts and before != after:
            keys = {field_identity(each.key) for each in (*facts.fields, *facts.empty_fields)}
            if facts.is_template or facts.problems or not keys.isdisjoint(after - before):
                return True  # the first two may have fields that were left out
        was_hidden = paths.is_listed(path, old.hide_from_search)
        return was_hidden != paths.is_listed(path, new.hide_from_search)

    return {path for path, file in files.items() if is_outdated(path, file.facts)}


class _Element(msgspec.Struct, rename="camel"):
    text: str | None = None
    is_deleted: bool = False


class _Drawing(msgspec.Struct):
    elements: list[_Element] = []


def _text_of_drawing(text: str) -> str:
    """Returns the labels in an Excalidraw file, and none of the JSON around them."""
    try:
        drawing = msgspec.json.decode(text, type=_Drawing)
    except (msgspec.DecodeError, RecursionError):
        return ""
    return "\n\n".join(each.text for each in drawing.elements if each.text and not each.is_deleted)


# By extension, how to get the searchable text from the file's own.
_TEXT_READERS: dict[str, Callable[[str], str]] = {"base": str, "excalidraw": _text_of_drawing}
