"""The way into the past: name a commit, and view the vault there."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta

from laplasd import places
from laplasd.history.contents import Contents
from laplasd.history.git import Trouble
from laplasd.history.past.chronicle import Chronicle, Commit
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.repository import Home, commit_of
from laplasd.history.trees import FILE, Version
from laplasd_indexer import Index, View
from laplasd_indexer.index.snapshot import Snapshot

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_HOW_TO_NAME = (
    "Give a commit, a branch, HEAD~3 or a date such as 2026-03-04; `laplasd log` lists commits."
)


class Past:
    def __init__(self, home: Home, index: Index) -> None:
        self.chronicle = Chronicle(f"{places.cache_folder(home.root)}/history.db")
        self._home = home
        self._snapshot = Snapshot(index)
        self._lock = threading.Lock()
        self._last: TreeSource | None = None

    def contents(self) -> Contents:
        """For one thread."""
        repository = self._home.find()
        if repository is None:
            raise Trouble(
                "The vault has no history yet.", "Run `laplasd start`.", cause="not_found"
            )
        return Contents(repository, repository.open())

    def resolve(self, contents: Contents, at: str) -> str:
        if (moment := _moment(at)) is not None:
            self.chronicle.catch_up(contents.repository)
            if commit := self.chronicle.last_commit_by(moment):
                return commit.sha
            raise Trouble(f"History begins after {at}.", "Give a later date.", cause="not_found")
        # git follows `HEAD~5000` through its commit graph, ten times faster than libgit2 does.
        options = ("--verify", "--quiet", "--end-of-options")
        found = contents.repository.git("rev-parse", *options, f"{at}^{{commit}}", allow=(1, 128))
        if not re.fullmatch(rb"[0-9a-f]+\n", found):
            raise Trouble(f"“{at}” names no commit.", _HOW_TO_NAME, cause="not_found")
        return found.decode().strip()

    def position(self, contents: Contents, commit: str | None) -> Commit | None:
        """Of a commit, or of HEAD, in an up-to-date chronicle. None before the first commit."""
        head = commit_of(contents.store, "HEAD")
        self.chronicle.catch_up(contents.repository)
        found = self.chronicle.commit(commit or head or "")
        if commit and found is None:
            raise Trouble(
                f"{commit[:7]} is not in this branch's history.",
                "Use `git log` for it.",
                cause="not_found",
            )
        return found

    @contextmanager
    def view(self, contents: Contents, commit: str) -> Iterator[View]:
        with self._lock:
            source = self._last = TreeSource(contents, commit, self._last)
            with self._snapshot.view(source, source.digests) as view:
                yield view


def read_blob(contents: Contents, path: str, blob: str | None) -> bytes:
    """`path` is in the vault."""
    return contents.read(contents.repository.prefix + path, Version(FILE, blob) if blob else None)


def _moment(at: str) -> float | None:
    """A day means its end, here."""
    at = at.strip()
    if at.lower() in ("today", "yesterday"):
        at = (datetime.now() - timedelta(days=at.lower() == "yesterday")).date().isoformat()
    if not _ISO_DAY.match(at):
        return None
    try:
        written = datetime.fromisoformat(at)
    except ValueError:
        return None  # it may be a branch
    return (datetime.combine(written, time.max) if _ISO_DAY.fullmatch(at) else written).timestamp()
