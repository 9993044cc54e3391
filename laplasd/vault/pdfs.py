"""The text of PDFs. It is read in a process of its own, since a bad file can crash the reader."""

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from laplasd_indexer import Index

MAX_SECONDS = 120
MAX_CHARACTERS = 8_000_000


def can_be_read() -> bool:
    return importlib.util.find_spec("pypdfium2") is not None


def supply(index: "Index", root: str) -> Iterator[str]:
    """Gives the index each PDF that it waits for, and yields its path, to be reconciled."""
    unread = index.unread_pdfs()
    for path in sorted(unread) if unread and can_be_read() else ():
        index.supply_pages(path, unread[path], *read_apart(f"{root}/{path}"))
        yield path


def read_apart(file: str) -> tuple[list[str], str]:
    """Its pages, and what is amiss."""
    command = [sys.executable, "-P", __file__, file]
    try:
        done = subprocess.run(command, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        return [], f"Reading this PDF took over {MAX_SECONDS} seconds. Split it."
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().rpartition(": ")[2].strip(".)")
        return [], f"This PDF cannot be read ({cause or 'the reader crashed'}). Save a new copy."
    pages, problem = json.loads(done.stdout)
    return pages, problem


def _read(file: str) -> tuple[list[str], str]:
    import pypdfium2

    pages, size = [], 0
    for page in pypdfium2.PdfDocument(file):
        text = page.get_textpage().get_text_bounded()
        pages.append(text.replace("\r\n", "\n").replace("\x02", "").replace("\ufffe", ""))
        if (size := size + len(text)) > MAX_CHARACTERS:
            return pages, f"Only its first {len(pages):,} pages are searched. Split it."
    has_text = any(map(str.strip, pages))
    return pages, "" if has_text else "This PDF holds only images. Run OCR on it to search it."


if __name__ == "__main__":
    os.nice(10)
    json.dump(_read(sys.argv[1]), sys.stdout)
