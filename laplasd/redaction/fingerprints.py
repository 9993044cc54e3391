"""Recognises a file's text in another file, by hashes.

A *fingerprint* has a hash for each run of three words, so most of it outlasts a few edits, other
line breaks and another format. A *phrase* is a stretch of text between punctuation marks, and
serves to recognise single lines.
"""

import os
import re
import threading
import unicodedata
from array import array
from collections.abc import (
    Callable,
    Collection,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Set,
)
from itertools import accumulate, islice, pairwise
from typing import Generic, NamedTuple, TypeVar
from zlib import crc32

from laplasd.redaction.canvas import canvas_texts
from laplasd.redaction.note_cache import NoteCache
from laplasd_indexer import Folder, Settings, Source, differing, paths

NOT_READ = b"file"  # in place of the digest of a file that the index does not parse
ATTACHMENT_BYTES = 65536

_DIGEST_BYTES = 20
_MANY = 500  # texts, from which on numpy is worth its import
_DROPPED_BITS = 10
_MIN_PHRASE, _MIN_BYTES, _MIN_BODY_WORDS = 4, 12, 4
_AS_BREAKS = bytes.maketrans(b"\r.,;:!?()[]|", b"\n" * 12)
_AS_WORDS = bytes(ord(c) if c.isalnum() or not c.isascii() else 32 for c in map(chr, range(256)))
_AS_CHUNKS = bytes.maketrans(b"\x4a\x8a\xca", b"\n" * 3)
_DECORATION = b" \t-*+#>\"'_=`~"
# The first bytes of the characters of scripts without spaces, each of which counts as a word.
_UNSPACED = [bytes([first]) for first in range(0xE3, 0xF1)]
# What unrelated notes have in common. Every file is read for these, so no tree is built.
_HEADER = re.compile(rb"(?:---\r?\n.*?\n---)?", re.DOTALL)
_HEADING_OR_TAGS = re.compile(rb"\n#[^\n]*+")
_MARK = re.compile(rb"visibility\W++secret")

Hashed = TypeVar("Hashed")


class Files(NamedTuple):
    """The vault as it is on disk."""

    source: Folder
    digests: Mapping[str, bytes]
    settings: Settings


class Text(NamedTuple):
    """The fingerprint of what a path holds or once held, or a sample of that fingerprint."""

    path: str
    packed: bytes  # the hashes in order, which take a tenth of the memory of a set
    header: bytes = b""  # those of its front matter, if it has a body to be known by

    @classmethod
    def of(cls, path: str, hashes: Iterable[int], header: Iterable[int] = ()) -> "Text":
        return cls(path, array("I", sorted(hashes)).tobytes(), array("I", header).tobytes())

    @property
    def hashes(self) -> Sequence[int]:
        """What another file must have to be its copy."""
        return memoryview(self.packed).cast("I")

    @property
    def everything(self) -> Sequence[int]:
        return memoryview(self.packed + self.header).cast("I")

    def among(self, hashes: set[int]) -> set[int]:
        return hashes.intersection(self.everything)

    def has_half_of(self, hashes: Collection[int]) -> bool:
        return 2 * len(self.among(set(hashes))) >= len(hashes)


def sharing(texts: Collection[Text], hashes: set[int]) -> Iterator[tuple[Text, set[int]]]:
    """Yields each text that has some of these hashes, with those."""
    if len(texts) < _MANY or not hashes:
        yield from ((text, shared) for text in texts if hashes and (shared := text.among(hashes)))
        return
    import numpy

    # A table by the hashes' first bits rules out most, with no object made for each.
    table, rest = numpy.zeros(1 << 32 - _DROPPED_BITS, bool), iter(texts)
    table[numpy.fromiter(hashes, numpy.uint32) >> _DROPPED_BITS] = True
    while batch := list(islice(rest, _MANY)):
        packed = [text.packed + text.header for text in batch]
        every = numpy.frombuffer(b"".join(packed), numpy.uint32)
        places = numpy.flatnonzero(table.take(every >> _DROPPED_BITS))
        ends = places.searchsorted(list(accumulate(len(each) // 4 for each in packed))).tolist()
        likely = every[places].tolist()
        for text, (start, end) in zip(batch, pairwise([0, *ends]), strict=True):
            if start < end and (shared := hashes.intersection(likely[start:end])):
                yield text, shared


def has_text(path: str) -> bool:
    return paths.has_note_extension(path) or paths.is_canvas(path)


def is_of_content(digest: bytes) -> bool:
    return len(digest) == _DIGEST_BYTES


def read_or_empty(source: Source, path: str, limit: int) -> bytes:
    try:
        return source.read(path, limit)
    except OSError:
        return b""


def fingerprint(path: str, data: bytes) -> Text:
    """A note is known by its body or, if that has hardly any words, by all that it has."""
    data, header = _as_prose(path, data) if has_text(path) else data[:ATTACHMENT_BYTES], []
    if has_text(path) or b"\0" not in data:
        data = _normalised(data)
        body = _HEADER.sub(b"\n", data, count=1)
        words = _words(_HEADING_OR_TAGS.sub(b"", body))
        if len(words) < _MIN_BODY_WORDS:
            words = _words(data)
        else:
            opening = _words(data[: len(data) - len(body) + 1])
            header = _runs(opening + words[: _MIN_BODY_WORDS - 1]) if opening else []
        runs, data = _runs(words), b" ".join(words)
    else:
        runs = [each for each in data.translate(_AS_CHUNKS).split(b"\n") if len(each) >= _MIN_BYTES]
    if len(runs) < 2 and data:  # a single hash says little, unless it stands for enough bytes
        runs = (runs or [data]) + [data + b"\n"] * (len(data) >= _MIN_BYTES)
    return Text.of(path, set(map(crc32, runs)), map(crc32, header))


def phrases(path: str, data: bytes) -> set[int]:
    """Returns a hash for each phrase of a note or a canvas, with its length in the high bits."""
    lines = _as_prose(path, data).translate(_AS_BREAKS).split(b"\n") if has_text(path) else ()
    parts = (part.strip(_DECORATION) for part in lines)
    return {len(part) << 32 | crc32(part) for part in parts if len(part) >= _MIN_PHRASE}


def length_of(hashes: Iterable[int]) -> int:
    """Returns how many bytes of text these phrases stand for."""
    return sum(each >> 32 for each in hashes if each > 0)


class HashCache(Generic[Hashed]):
    """Keeps the hashes of a vault's files, and reads one again only when it has changed."""

    def __init__(
        self, hashed: Callable[[str, bytes], Hashed], stored: NoteCache[Hashed] | None = None
    ) -> None:
        self._hashed, self._stored = hashed, stored
        self._lock = threading.Lock()
        self._versions: dict[str, Hashable] = {}
        self._known: dict[str, Hashed] = {}

    def of(self, files: Files, wanted: Set[str]) -> dict[str, Hashed]:
        def read(path: str) -> bytes:
            limit = files.settings.max_note_bytes if has_text(path) else ATTACHMENT_BYTES
            return read_or_empty(files.source, path, limit)

        with self._lock:
            versions, earlier = dict[str, Hashable](files.digests), self._versions
            for path in (p for p, each in files.digests.items() if len(each) != _DIGEST_BYTES):
                versions[path] = _stamp(files.source, path) if path in wanted else earlier.get(path)
            for path in differing(earlier, versions):
                self._known.pop(path, None)
            self._versions = versions
            for path in wanted - self._known.keys():
                if self._stored and is_of_content(digest := files.digests[path]):
                    self._known[path] = self._stored.get(path, digest, read, self._hashed)[0]
                else:
                    self._known[path] = self._hashed(path, read(path))
            if self._stored:
                self._stored.keep(versions.keys())
            return {path: self._known[path] for path in wanted}


def _stamp(folder: Folder, path: str) -> tuple[int, int] | None:
    """Stands for the version of a file that the index has not read."""
    try:
        status = os.stat(f"{folder.root}/{path}")
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _as_prose(path: str, data: bytes) -> bytes:
    if not paths.is_canvas(path):
        return data
    cards = canvas_texts(data.decode("utf-8-sig", "replace"))
    return "\n".join(cards).encode(errors="replace") or data


def _normalised(data: bytes) -> bytes:
    if not data.isascii():
        text = unicodedata.normalize("NFC", data.decode("utf-8-sig", "replace").lower())
        data = text.encode()
        for first in _UNSPACED:
            data = data.replace(first, b" " + first)
    return _MARK.sub(b"", data.lower())


def _words(data: bytes) -> list[bytes]:
    return data.translate(_AS_WORDS).split()


def _runs(words: list[bytes]) -> list[bytes]:
    return list(map(b" ".join, zip(words, words[1:], words[2:], strict=False)))
