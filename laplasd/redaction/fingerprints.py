"""Recognises a note's text in another file, by hashes of its phrases.

A phrase is a stretch of text between punctuation marks or line breaks. Its hash holds its length
in the high bits, so a set of hashes also says how much text it stands for.
"""

import re
from array import array
from collections.abc import Iterable
from zlib import crc32

from laplasd.redaction.canvas import canvas_texts
from laplasd_indexer import Source, paths

NOT_READ = b"file"  # in place of the digest of a file that the index does not parse
SAMPLE_SIZE = 12
ATTACHMENT_BYTES = 65536

_MIN_PHRASE = 4
_AS_BREAKS = bytes.maketrans(b"\r.,;:!?()[]|", b"\n" * 12)
_DECORATION = b" \t-*+#>\"'_=`~"
_HEADER = re.compile(rb"\A(?:\xef\xbb\xbf)?---\r?\n.*?\n---", re.DOTALL)


def has_text(path: str) -> bool:
    return paths.has_note_extension(path) or paths.is_canvas(path)


def phrases(data: bytes) -> set[int]:
    parts = (part.strip(_DECORATION) for part in data.translate(_AS_BREAKS).split(b"\n"))
    return {len(part) << 32 | crc32(part) for part in parts if len(part) >= _MIN_PHRASE}


def phrases_of_file(path: str, data: bytes) -> set[int]:
    """Returns the hashes of a note's phrases, or of a canvas's cards."""
    if paths.is_canvas(path):
        data = "\n".join(canvas_texts(data.decode("utf-8-sig", "replace"))).encode(errors="replace")
    return phrases(data) if has_text(path) else set()


def whole_hash(data: bytes) -> int:
    """Returns a hash of a file's beginning. It is negative, so that it equals no phrase's."""
    start = data[:ATTACHMENT_BYTES]
    return -(len(start) << 32 | crc32(start))


def fingerprint(path: str, data: bytes) -> list[int]:
    """Returns the file's `whole_hash` and its longest phrases. An empty file has none.

    Front matter is left out, since unrelated notes have the same lines there.
    """
    longest = sorted(phrases_of_file(path, _HEADER.sub(b"", data)), reverse=True)
    return [whole_hash(data), *longest[:SAMPLE_SIZE]] if data.strip() else []


def length_of(hashes: Iterable[int]) -> int:
    """Returns how many bytes of text these phrases stand for."""
    return sum(each >> 32 for each in hashes if each > 0)


def read_or_empty(source: Source, path: str, limit: int) -> bytes:
    try:
        return source.read(path, limit)
    except OSError:
        return b""


def read_for_hashing(source: Source, path: str, max_note_bytes: int) -> bytes:
    try:
        return source.read(path, max_note_bytes if has_text(path) else ATTACHMENT_BYTES)
    except OSError:
        return b""


class HashCache:
    """Keeps the hashes of the files that were last searched, to spare reading them again."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[bytes, array[int]]] = {}

    def search(
        self, source: Source, digests: dict[str, bytes], wanted: set[int], max_note_bytes: int
    ) -> dict[str, set[int]]:
        """Returns, for each of these files that has any of the wanted hashes, which it has."""
        known, self._known = self._known, {}
        for path, digest in digests.items():
            if path not in known or known[path][0] != digest:
                data = read_for_hashing(source, path, max_note_bytes)
                known[path] = digest, array("q", [whole_hash(data), *phrases_of_file(path, data)])
            self._known[path] = known[path]
        shared = ((path, wanted.intersection(each)) for path, (_, each) in self._known.items())
        return {path: hashes for path, hashes in shared if hashes}
