"""Checks an index against the checksums in its files' footers.

tantivy writes them but never reads them, and its Python binding offers no check. Unchecked,
a damaged file gives wrong answers or a panic.
"""

import json
import zlib
from mmap import ACCESS_READ, mmap
from pathlib import Path

_SEGMENT_FILES = ("idx", "pos", "term", "store", "fast", "fieldnorm")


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
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
        # A file ends with its footer, that footer's length and a magic number, of 4 bytes each.
        footer = -8 - int.from_bytes(data[-8:-4], "little")
        if zlib.crc32(memoryview(data)[:footer]) != json.loads(data[footer:-8])["crc"]:
            raise ValueError(f"{path.name} fails its checksum")
