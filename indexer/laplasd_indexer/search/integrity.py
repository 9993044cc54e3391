"""Checks an index against the checksums in its files' footers.

tantivy writes them but never reads them, and its Python binding offers no check. Unchecked,
a damaged file gives wrong answers or a panic.
"""

import json
import struct
import zlib
from pathlib import Path

_FOOTER_END = struct.Struct("<II")  # the footer's length, then a magic number
_SEGMENT_FILES = ("idx", "pos", "term", "store", "fast", "fieldnorm")
_CHUNK = 1 << 20


def verified_opstamp(folder: Path) -> int:
    """Checks every file, and returns tantivy's number for the last commit.

    A damaged index raises OSError, ValueError, KeyError or TypeError.
    """
    meta = json.loads((folder / "meta.json").read_bytes())
    for segment in meta["segments"]:
        endings = list(_SEGMENT_FILES)
        if segment["deletes"]:
            endings.append(f"{segment['deletes']['opstamp']}.del")
        for ending in endings:
            _check(folder / f"{segment['segment_id'].replace('-', '')}.{ending}")
    return int(meta["opstamp"])


def _check(path: Path) -> None:
    with path.open("rb") as file:
        file.seek(-_FOOTER_END.size, 2)
        footer_length, _ = _FOOTER_END.unpack(file.read())
        remaining = file.seek(-_FOOTER_END.size - footer_length, 2)
        expected = json.loads(file.read(footer_length))["crc"]
        file.seek(0)
        checksum = 0
        while chunk := file.read(min(_CHUNK, remaining)):
            checksum = zlib.crc32(chunk, checksum)
            remaining -= len(chunk)
    if checksum != expected:
        raise ValueError(f"{path.name} fails its checksum")
