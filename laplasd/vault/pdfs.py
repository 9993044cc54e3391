"""Extracts the text of PDFs, in a separate process because a bad file can crash the reader."""

import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from laplasd.system import processes, resources

if TYPE_CHECKING:
    from laplasd_indexer import Index

MAX_SECONDS = 120
MAX_CHARACTERS = 8_000_000


def can_be_read() -> bool:
    """Returns whether the optional PDF library is installed."""
    return importlib.util.find_spec("pypdfium2") is not None


def supply(index: "Index", root: str) -> Iterator[str]:
    """Gives the index the text of each unread PDF, and yields each path, to be reconciled."""
    unread = index.unread_pdfs()
    for path in sorted(unread) if unread and can_be_read() else ():
        index.supply_pages(path, unread[path], *extract_pages(f"{root}/{path}"))
        yield path


def extract_pages(file: str) -> tuple[list[str], str]:
    """Returns the text of each page, and a message about any problem, from a child process."""
    from laplasd_indexer import is_offloaded

    with suppress(OSError):
        if is_offloaded(os.stat(file)):
            return [], "Unavailable: it is offloaded to the cloud. Download it to search it."
    command = [sys.executable, "-P", __file__, file]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MAX_SECONDS,
            check=True,
            **processes.DETACHED,
        )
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
    resources.lower_process_priority()
    json.dump(_read(sys.argv[1]), sys.stdout)
