"""The entry to a vault's history: it finds the commit that a name or date means, and its files."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import pygit2

from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.past.change_index import Change, ChangeIndex, Commit
from laplasd.history.past.read_ahead import ReadAhead
from laplasd.history.past.tree_source import BlobSource, TreeSource
from laplasd.history.repository import RepoLocator, commit_of
from laplasd.history.trees import FILE, Version, tree_of, version_at
from laplasd.system import locations
from laplasd_indexer import Index, Settings, Snapshot, VersionCache, View
from laplasd_indexer.dates import read_period
from laplasd_indexer.notes import Facts

READ_AHEAD_AFTER = 200  # versions that one query had to parse

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_HOW_TO_NAME = (
    "Give a commit, a branch, HEAD~3, or a date such as 2026-03-04, yesterday or last week; "
    "`laplasd log` lists commits."
)


class Past:
    """Reads one vault's history from git's objects, with no checkout."""

    def __init__(self, locator: RepoLocator, index: Index) -> None:
        cache = locations.cache_folder(locator.root)
        self.change_index = ChangeIndex(f"{cache}/history.db")
        self._locator = locator
        self._facts = VersionCache(Path(cache, "versions"))
        self._read_ahead = ReadAhead(locator.root, Path(cache, "versions"))
        self._snapshot = Snapshot(index, self._facts)
        self._lock = threading.Lock()
        self._last: TreeSource | None = None

    def contents(self) -> Contents:
        """Opens the repository. Only one thread may use the result."""
        repository = self._locator.find()
        if repository is None:
            raise HistoryError(
                "The vault has no history yet.", "Run `laplasd start`.", cause="not_found"
            )
        return Contents(repository, repository.open())

    def resolve(self, contents: Contents, at: str, now: datetime | None = None) -> str:
        """Returns the id of the commit that `at` names. A period means its last commit."""
        if (end := _end_of(at.strip(), contents.store, now or datetime.now())) is not None:
            self.change_index.catch_up(contents.repository)
            if commit := self.change_index.last_commit_before(end):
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
        """Updates the change index, and returns its row for a commit or else for HEAD.

        Returns None before the first commit.
        """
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

    def versions(self, contents: Contents, path: str, at: Commit | None) -> list[Change]:
        """Returns the changes up to `at`, newest first, of the note that last had this path."""
        if at is None:
            return []
        version = committed_version(contents, at.sha, path)
        return self.change_index.versions(path, at.seq, version.blob if version else None)

    @contextmanager
    def view(self, contents: Contents, commit: str) -> Iterator[View]:
        """Opens the graph and the text index as they were at a commit."""
        with self._lock:
            source = self._last = TreeSource(contents, commit, self._last)
            parsed = self._facts.parsed
            with self._snapshot.view(source, source.digests) as view:
                if self._facts.parsed - parsed >= READ_AHEAD_AFTER:
                    self._read_ahead.start(view.graph.settings)
                yield view

    def facts(self, contents: Contents, path: str, blob: str, settings: Settings) -> Facts | None:
        """Returns what one version of a note states."""
        digests = {path: bytes.fromhex(blob)}
        return self._facts.read(BlobSource(contents, digests), digests, settings)[path].facts

    def close(self) -> None:
        self._read_ahead.stop()
        self._facts.close()
        self.change_index.close()


def committed_version(contents: Contents, commit: str | None, path: str) -> Version | None:
    """Returns what a commit holds at a path of the vault."""
    tree = tree_of(contents.store, commit)
    return version_at(contents.store, tree, contents.repository.prefix + path) if commit else None


def read_blob(contents: Contents, path: str, blob: str | None) -> bytes:
    """Returns a blob's bytes as they would be on disk at a path of the vault."""
    return contents.read(contents.repository.prefix + path, Version(FILE, blob) if blob else None)


def _end_of(at: str, store: pygit2.Repository, now: datetime) -> float | None:
    """Returns the first instant after the time that `at` names, or None if it names no time."""
    is_iso = _ISO_DAY.match(at)
    if is_iso and not _ISO_DAY.fullmatch(at):
        with suppress(ValueError):  # `log` shows minutes, and its times must name its commits
            is_minute = len(at) == len("2026-03-04 09:30")
            return datetime.fromisoformat(at).timestamp() + (60 if is_minute else 1)
    period = read_period(at, now)
    if period is None or (at.isdecimal() and period.start > now):  # such as the commit id 2468
        return None
    if not is_iso:
        with suppress(KeyError, ValueError, pygit2.GitError):
            store.lookup_reference_dwim(at)
            return None  # a branch or a tag such as `march`
    return period.end.timestamp()
