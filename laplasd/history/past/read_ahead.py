"""Parses the past versions of a vault's notes before a query needs them, newest first.

It runs as a child process of low priority, so that it slows no query and leaves no memory behind.
The facts go into the `VersionCache` that the daemon reads. The child ends when its parent does.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct, json

from laplasd.history.contents import Contents
from laplasd.history.past.git_log import read_log
from laplasd.history.past.tree_source import BlobSource, TreeSource
from laplasd.history.repository import Repository, commit_of, find_repository
from laplasd.system import processes, resources
from laplasd_indexer import Settings, VersionCache
from laplasd_indexer.paths import is_invisible, is_parsed

MAX_READ_AHEAD = 50_000  # versions; older ones are parsed when a query needs them
BATCH = 200
GIT_TIMEOUT = 600


class _Request(Struct):
    root: str
    cache: str
    settings: Settings


class ReadAhead:
    """Starts the child process, and keeps at most one running."""

    def __init__(self, root: str, cache: Path) -> None:
        self._root, self._cache = root, cache
        self._child: subprocess.Popen[bytes] | None = None

    def start(self, settings: Settings) -> None:
        if self._child and self._child.returncode is None:
            return
        self.stop()
        with suppress(OSError, UnicodeError):  # without it, queries parse what they need
            request = json.encode(_Request(self._root, str(self._cache), settings))
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                bufsize=0,
                **processes.DETACHED,
            )
            threading.Thread(target=self._child.wait, daemon=True).start()
            if self._child.stdin:
                self._child.stdin.write(request + b"\n")

    def stop(self) -> None:
        if self._child and self._child.stdin:
            self._child.stdin.close()


def fill(cache: VersionCache, repository: Repository, settings: Settings) -> None:
    """Parses every past version that the cache lacks."""
    contents = Contents(repository, repository.open())
    batch: dict[str, bytes] = {}
    for path, digest in islice(_past_versions(contents, settings), MAX_READ_AHEAD):
        if path in batch or len(batch) == BATCH:
            cache.read(BlobSource(contents, batch), batch, settings)
            batch = {}
        batch[path] = digest
    cache.read(BlobSource(contents, batch), batch, settings)


def _past_versions(contents: Contents, settings: Settings) -> Iterator[tuple[str, bytes]]:
    """Leaves out the latest versions, whose facts are in the live index."""
    head = commit_of(contents.store, "HEAD")
    latest = TreeSource(contents, head).digests
    for commit in reversed(list(read_log(contents.repository, head, None)) if head else []):
        for path, _, _, blob in commit.files:
            if blob and is_parsed(path, settings) and not is_invisible(path):
                digest = bytes.fromhex(blob)
                if latest.get(path) != digest:
                    yield path, digest


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe is closed
    os._exit(0)


def _main() -> None:
    resources.lower_process_priority()
    request = json.decode(sys.stdin.buffer.readline(), type=_Request)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if repository := find_repository(request.root, GIT_TIMEOUT):
        fill(VersionCache(Path(request.cache)), repository, request.settings)


if __name__ == "__main__":
    _main()
