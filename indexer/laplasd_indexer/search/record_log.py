"""Keeps each indexed document in an append-only file, so that a hit is shown without its note.

tantivy's own store takes three times as long to load a document, keeps what it has read resident,
and is rewritten by every merge.
"""

import io
import struct
import threading
import weakref
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct, msgpack

from laplasd_indexer.paths import attachment_kind
from laplasd_indexer.syntax.facts import Document
from laplasd_indexer.tree import Dialect, Tree

_HEADER = struct.Struct("<QII")  # the record's number, length and checksum
_WRITE_SIZE = 1 << 18


class StoredDocument(Struct, array_like=True, dict=True):
    """The text stays in UTF-8, since a snippet needs only a few of its lines decoded."""

    path: str
    subject: str
    line: int
    page: int
    body_start: int  # in `text`
    body_start_in_data: int
    names: str  # the title and the aliases, one a line
    heading_lines: list[int]
    heading_data: bytes  # one heading a line
    data: bytes
    dialect: Dialect

    @classmethod
    def of(cls, path: str, document: Document) -> "StoredDocument":
        return cls(
            path,
            document.subject,
            document.line,
            document.page,
            document.body_start,
            len(document.text[: document.body_start].encode()),
            "\n".join([document.title, *document.aliases.splitlines()]),
            [heading.line for heading in document.headings],
            "\n".join([heading.text for heading in document.headings]).encode(),
            document.text.encode(),
            document.dialect,
        )

    @cached_property
    def text(self) -> str:
        return self.data.decode()

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.text, self.dialect)

    @property
    def part(self) -> str | None:
        """Names the page, slide or sheet that this is, such as `slide 3`."""
        kind = attachment_kind(self.path) if self.page else None
        if kind == "sheets":
            return "sheet " + self.text.partition("\n")[0][:80]
        if kind == "pdf" or (kind == "slides" and self.path[-4:].lower() != ".ppt"):
            return f"{'page' if kind == 'pdf' else 'slide'} {self.page}"
        return f"part {self.page}" if self.page > 1 else None

    def headings(self) -> list[tuple[int, str]]:
        """Returns each heading's line and text."""
        return list(zip(self.heading_lines, self.heading_data.decode().split("\n"), strict=False))

    def heading_above(self, line: int) -> str | None:
        above = bisect_right(self.heading_lines, line)
        return self.heading_data.split(b"\n", above)[above - 1].decode() or None if above else None


decode_stored = msgpack.Decoder(StoredDocument).decode


class RecordLog:
    """The log in `file`, or in memory if that is None. Any thread may read while one appends.

    Opening a log drops the first record that is damaged, and all that follow it.
    """

    def __init__(self, file: Path | None) -> None:
        self._path = file
        self._file: BinaryIO = file.open("a+b", buffering=0) if file else io.BytesIO()
        weakref.finalize(self, self._file.close)  # a reader may outlive the index
        self._lock = threading.Lock()
        self._numbers, self._starts = array("Q"), array("Q", [0])
        self._unwritten: list[bytes] = []
        self._scan()
        self._written = self.size

    @classmethod
    def in_folder(cls, folder: Path) -> "RecordLog":
        """Opens a folder's latest log, and deletes the others."""
        *earlier, latest = sorted(folder.glob("records-*")) or [folder / f"records-{0:09}"]
        _delete(earlier)
        return cls(latest)

    @property
    def size(self) -> int:
        return self._starts[-1]

    def size_of(self, numbers: Iterable[int]) -> int:
        """Returns the bytes that these records take. Raises KeyError if one is missing."""
        return sum(end - start for start, end in map(self._span, numbers))

    def read(self, number: int) -> bytes:
        start, end = self._span(number)
        with self._lock:
            self._file.seek(start + _HEADER.size)
            return self._file.read(end - start - _HEADER.size)

    def append(self, record: bytes) -> int:
        """Adds a record, which can be read after the next `flush`. Returns its number."""
        number = self._numbers[-1] + 1 if self._numbers else 1
        self._add(number, record)
        return number

    def flush(self) -> None:
        data, self._unwritten = b"".join(self._unwritten), []
        with self._lock:
            self._written = self._file.seek(0, io.SEEK_END) + len(data)
            while data:
                data = data[self._file.write(data) :]

    def compacted(self, numbers: Iterable[int]) -> "RecordLog":
        """Returns a new log with only these records. Readers can go on using this one."""
        old = self._path
        new = RecordLog(old and old.with_name(f"records-{int(old.name.split('-')[1]) + 1:09}"))
        for number in sorted(numbers):
            new._add(number, self.read(number))
        new.flush()
        _delete([old] if old else [])
        return new

    def _span(self, number: int) -> tuple[int, int]:
        index = bisect_left(self._numbers, number)
        if index == len(self._numbers) or self._numbers[index] != number:
            raise KeyError(f"record {number} is missing")
        return self._starts[index], self._starts[index + 1]

    def _add(self, number: int, record: bytes) -> None:
        self._unwritten += (_HEADER.pack(number, len(record), _checksum(number, record)), record)
        self._starts.append(self.size + _HEADER.size + len(record))
        self._numbers.append(number)
        if self.size - self._written > _WRITE_SIZE:
            self.flush()

    def _scan(self) -> None:
        file, end = self._file, self._file.seek(0, io.SEEK_END)
        file.seek(0)
        while len(header := file.read(_HEADER.size)) == _HEADER.size:
            number, length, checksum = _HEADER.unpack(header)
            if not 0 < length <= end or _checksum(number, file.read(length)) != checksum:
                break
            self._starts.append(self.size + _HEADER.size + length)
            self._numbers.append(number)
        if self.size < end:
            file.truncate(self.size)


def _checksum(number: int, record: bytes) -> int:
    return zlib.crc32(record, number & 0xFFFFFFFF)


def _delete(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):  # Windows cannot delete a file that a reader has open
            file.unlink()
