"""Parses and analyses many new notes in other processes, while this one stores what they send.

A worker only reads. Whatever it does not deliver, for any reason, the caller reads itself.
It is a new interpreter, since a fork is unsafe beside threads, and `multiprocessing` would run the
calling program's main module again.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from queue import Queue

from msgspec import DecodeError, msgpack

from laplasd_indexer.cache import CachedFile, fingerprint
from laplasd_indexer.folder import Folder
from laplasd_indexer.index.reading import read_file, searchable
from laplasd_indexer.search.text_index import Analysed, analyse
from laplasd_indexer.settings import Settings
from laplasd_indexer.source import Source

MIN_NOTES = 1000  # for each worker, whose start costs as much as reading 400
MAX_WORKERS = 3  # more would only wait for the text index
CHUNK, MAX_CHUNKS = 1 << 20, 16  # in bytes, and how many a worker may be ahead

# The job is read before the slow imports, so that sending it holds nobody up.
_PROGRAM = f"""import pickle, sys
sys.path[:], job = pickle.load(sys.stdin.buffer)
from {__name__} import work
work(*pickle.loads(job))"""

Prepared = tuple[CachedFile, list[Analysed]]
_decode = msgpack.Decoder(Prepared).decode


class Workers:
    """Reads the notes in `stamps` ahead, if they are many. They must be taken in that order."""

    def __init__(self, source: Source, stamps: dict[str, int | None], settings: Settings) -> None:
        self._owners: dict[str, subprocess.Popen[bytes]] = {}
        self._running: list[subprocess.Popen[bytes]] = []
        self._fingerprint = fingerprint(settings) if stamps else b""
        if type(source) is not Folder or len(stamps) < MIN_NOTES:
            return
        count = min(_spare_cores(), MAX_WORKERS, len(stamps) // MIN_NOTES)
        for number in range(count):
            share = dict(list(stamps.items())[number::count])
            with suppress(OSError):
                worker = subprocess.Popen(
                    [sys.executable, "-P", "-c", _PROGRAM],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    pipesize=CHUNK,  # or on a busy machine, each side keeps waiting for the other
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                self._running.append(worker)
                assert worker.stdin
                pickle.dump((sys.path, pickle.dumps((source.root, share, settings))), worker.stdin)
                worker.stdin.flush()
                self._owners |= dict.fromkeys(share, worker)

    def take(self, path: str) -> Prepared | None:
        """Waits for a note, or returns None if it is left to the caller."""
        if not (worker := self._owners.pop(path, None)) or worker.returncode is not None:
            return None
        assert worker.stdout
        # After an upgrade, a new process has other code than this one.
        if worker.stdout.read(len(self._fingerprint)) == self._fingerprint:
            with suppress(DecodeError):  # it died in the middle
                prepared = _decode(worker.stdout.read(int.from_bytes(worker.stdout.read(8))))
                return None if prepared[0].problem else prepared  # the caller logs problems
        _end(worker)
        return None

    def close(self) -> None:
        for worker in self._running:
            _end(worker)


def _end(worker: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), worker:
        worker.kill()


def _spare_cores() -> int:
    """Returns none in a bundled or embedding program, whose executable is not Python."""
    if "python" not in os.path.basename(sys.executable or "").lower() or hasattr(sys, "frozen"):
        return 0
    allowed = getattr(os, "sched_getaffinity", None)
    return (len(allowed(0)) if allowed else os.cpu_count() or 1) - 1


def work(root: str, stamps: dict[str, int | None], settings: Settings) -> None:
    """Runs in the worker, until its parent ends it or is gone."""
    chunks: Queue[bytearray] = Queue(MAX_CHUNKS)

    def send() -> None:
        while True:
            sys.stdout.buffer.write(chunks.get())
            sys.stdout.buffer.flush()

    def read() -> None:
        source, mark, chunk = Folder(root), fingerprint(settings), bytearray()
        for path, stamp in stamps.items():
            entry, documents = read_file(source, path, stamp, None, settings)
            shown = searchable(path, documents or [], settings)
            data = msgpack.encode((entry, [analyse(path, each) for each in shown]))
            chunk += mark + len(data).to_bytes(8) + data
            if len(chunk) > CHUNK:
                chunks.put(chunk)
                chunk = bytearray()
        chunks.put(chunk)

    threading.excepthook = lambda _: os._exit(1)
    for job in (send, read):
        threading.Thread(target=job).start()
    os.read(0, 1)  # returns when the parent's end of the pipe is closed
    os._exit(0)
