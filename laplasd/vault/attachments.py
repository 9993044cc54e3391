"""Has a worker process read the text of attachments, and gives it to the index."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from laplasd.system import locations, processes, waits
from laplasd_indexer import Extracted, Index, is_offloaded, paths

MAX_CHARACTERS, MAX_PLAIN_CHARACTERS = 8_000_000, 2_000_000
SLOW = 60  # seconds
BATCH, BATCH_SECONDS = 20, 0.25  # small, since a save waits while a batch is indexed


class Reader:
    """A worker, which starts with the first file, and again after one that ended it."""

    def __init__(self, cache: str | None = None) -> None:
        self._cache = cache
        self._worker: subprocess.Popen[bytes] | None = None
        self.is_closed = False

    def read(self, file: str, limit: int, ocr: str = "") -> Extracted:
        with suppress(OSError):
            if is_offloaded(os.stat(file)):
                return Extracted(problem="Unavailable: it is offloaded to the cloud. Download it.")
        worker = self._worker = self._worker or subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("extraction.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **processes.DETACHED,
        )
        assert worker.stdin and worker.stdout
        request = file, paths.attachment_kind(file) or "text", limit, ocr, self._cache
        began = time.monotonic()
        with suppress(OSError, ValueError):
            os.write(worker.stdin.fileno(), f"{json.dumps(request)}\n".encode())
            return msgspec.json.decode(worker.stdout.readline(), type=Extracted)
        self._end_worker()
        cause = "Too large to read" if worker.wait() == -signal.SIGABRT else "It crashes the reader"
        if worker.returncode == 1 and time.monotonic() - began > SLOW:  # it ended itself
            cause = "Reading it takes too long"
        return Extracted(problem=f"{cause}. Split it, or save a new copy.")

    def close(self) -> None:
        """Any thread may call this. What a `read` under way then returns means nothing."""
        self.is_closed = True
        self._end_worker()

    def _end_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            processes.end_with_children(worker)


class Attachments:
    """The attachments of one vault. What was read is cached by content, so a move costs little."""

    def __init__(self, index: Index, root: str) -> None:
        self.ocr = ""  # Tesseract's languages, if the person has enabled it
        self.unread: dict[str, int | None] = {}  # each with its stamp
        self.awaited: set[tuple[str, int | None]] = set()  # a question waits once for each
        self._index, self._root = index, root
        self._cache = f"{locations.cache_folder(root)}/attachments"
        self._reader, self._lock = Reader(), threading.Lock()

    def look(self) -> None:
        """Brings `unread` up to date."""
        self.unread = self._index.unread_attachments(self.ocr)

    def read(self, reconcile: Callable[[list[str]], object], seconds: float | None = None) -> None:
        """Indexes those that are unread, or as many as it can in `seconds`."""
        if not self._lock.acquire(timeout=seconds or -1):
            return
        reader = self._reader = Reader(self._cache)
        timer = threading.Timer(seconds or threading.TIMEOUT_MAX, reader.close)
        timer.daemon = True
        try:
            timer.start()
            with waits.Wait(lambda: f"the attachments: {len(self.unread):,} to read"):
                tried: set[tuple[str, int | None]] = set()
                while not reader.is_closed and (batch := self._read_batch(tried)):
                    reconcile(batch)
            self.look()
            if not self.unread:
                self._prune()
        finally:
            timer.cancel()
            reader.close()
            self._lock.release()

    def close(self) -> None:
        self._reader.close()

    def _read_batch(self, tried: set[tuple[str, int | None]]) -> list[str]:
        self.look()
        batch, end, ocr = list[str](), time.monotonic() + BATCH_SECONDS, self.ocr
        # Pictures are slow, so they come last.
        for path, stamp in sorted(
            self.unread.items() - tried, key=lambda e: paths.is_picture(e[0])
        ):
            locations.make_private(self._cache)
            limit = MAX_PLAIN_CHARACTERS if paths.is_plain(path) else MAX_CHARACTERS
            languages, found = ocr * paths.may_need_ocr(path), Extracted()
            if languages and not shutil.which("tesseract"):
                continue  # `status` says so, and the file stays unread
            if ocr or not paths.is_picture(path):  # else what OCR read of it is dropped
                found = self._reader.read(f"{self._root}/{path}", limit, languages)
            if self._reader.is_closed:
                break
            self._index.supply_text(path, stamp, found, languages)
            tried.add((path, stamp))
            batch.append(path)
            if len(batch) == BATCH or time.monotonic() > end:
                break
        return batch

    def _prune(self) -> None:
        """Deletes the text of files that are gone."""
        keys = {digest.rpartition(b":")[2].decode() for digest in self._index.extracted().values()}
        with suppress(OSError):
            for name in set(os.listdir(self._cache)) - keys:
                os.unlink(f"{self._cache}/{name}")
