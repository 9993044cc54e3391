"""The way into the past: name a commit, and view the vault there."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta

from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.past.change_index import ChangeIndex, Commit
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.repository import RepoLocator, commit_of
from laplasd.history.trees import FILE, Version
from laplasd.system import locations
from laplasd_indexer import Index
from laplasd_indexer.index.snapshot import Snapshot
from laplasd_indexer.index.view import InternalView

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_HOW_TO_NAME = (
    "Give a commit, a branch, HEAD~3 or a date such as 2026-03-04; `laplasd log` lists commits."
)


class Past:
    def __init__(self, locator: RepoLocator, index: Index) -> None:
        self.change_index = ChangeIndex(f"{locations.cache_folder(locator.root)}/history.db")
        self._locator = locator
        self._snapshot = Snapshot(index)
        self._lock = threading.Lock()
        self._last: TreeSource | None = None

    def contents(self) -> Contents:
        """For one thread."""
        repository = self._locator.find()
        if repository is None:
            raise HistoryError(
                "The vault has no history yet.", "Run `laplasd start`.", cause="not_found"
            )
        return Contents(repository, repository.open())

    def resolve(self, contents: Contents, at: str) -> str:
        if (moment := _moment(at)) is not None:
            self.change_index.catch_up(contents.repository)
            if commit := self.change_index.last_commit_by(moment):
                return commit.sha
            raise HistoryError(
                f"History begins after {at}.", "Give a later date.", cause="not_found"
            )
        # git follows `HEAD~5000` through its commit graph, ten times faster than libgit2 does.
        options = ("--verify", "--quiet", "--end-of-options")
        found = contents.repository.git("rev-parse", *options, f"{at}^{{commit}}", allow=(1, 128))
        if not re.fullmatch(rb"[0-9a-f]+\n", found):
            raise HistoryError(f"“{at}” names no commit.", _HOW_TO_NAME, cause="not_found")
        return found.decode().strip()

    def position(self, contents: Contents, commit: str | None) -> Commit | None:
        """Of a commit, or of HEAD, in an up-to-date chronicle. None before the first commit."""
        head = commit_of(contents.store, "HEAD")
        self.change_index.catch_up(contents.repository)
        found = self.change_index.commit(commit or head or "")
        if commit and found is None:
            raise HistoryError(
                f"{commit[:7]} is not in this branch's history.",
                "Use `git log` for it.",
                cause="not_found",
            )
        return found

    @contextmanager
    def view(self, contents: Contents, commit: str) -> Iterator[InternalView]:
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
