"""The entry to a vault's history: it finds the commit that a name or date means, and its files."""

import re
import shutil
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import pygit2

from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.past.change_index import Change, ChangeIndex, Commit
from laplasd.history.past.comparison import text_lines
from laplasd.history.past.git_log import FileChange
from laplasd.history.past.read_ahead import ReadAhead
from laplasd.history.past.renames import Similarity
from laplasd.history.past.tree_source import BlobSource, TreeSource
from laplasd.history.repository import RepoLocator, commit_of
from laplasd.history.trees import FILE, Version, tree_of, version_at
from laplasd.redaction.fingerprints import NOT_READ, read_or_empty
from laplasd_indexer import (
    Index,
    Settings,
    Snapshot,
    Source,
    VersionCache,
    View,
    content_digest,
    differing,
)
from laplasd_indexer.dates import read_period, why_unreadable
from laplasd_indexer.notes import Facts

READ_AHEAD_AFTER = 200  # versions that one query had to parse
MAX_COMPARED = 100_000_000  # bytes

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_BEHIND_HEAD = re.compile(r"HEAD[~^\d]*")
_HOW_TO_NAME = (
    "Give a commit, a branch, HEAD~3, or a date such as 2026-03-04, yesterday or last week; "
    "`laplasd log` lists commits."
)


class Past:
    """Reads one vault's history from git's objects, with no checkout."""

    def __init__(self, locator: RepoLocator, index: Index, folder: Source, cache: str) -> None:
        self.change_index = ChangeIndex(f"{cache}/history.db", self._forget_versions)
        self._locator, self._index, self._folder = locator, index, folder
        self._facts_folder = Path(cache, "versions")
        self._facts = VersionCache(self._facts_folder)
        self._read_ahead = ReadAhead(locator.root, self._facts_folder)
        self._snapshot = Snapshot(index, self._facts)
        self._lock = threading.Lock()
        self._last: TreeSource | None = None
        self._head: TreeSource | None = None
        self._converted: set[tuple[str, bytes | None, bytes | None]] = set()  # path, blob, digest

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
            advice = why_unreadable(at, now or datetime.now()) or _HOW_TO_NAME
            raise HistoryError(f"“{at}” names no commit.", advice, cause="not_found")
        sha, refs = found.decode().strip(), ("HEAD", "--branches", "--tags", "--remotes")
        # git keeps a purged commit for weeks, and its id and the reflog still lead to it.
        is_kept = _BEHIND_HEAD.fullmatch(at)
        if not is_kept and contents.repository.git("rev-list", "-1", sha, "--not", *refs, "--"):
            reason = f"“{at}” is on no branch any more, since history was rewritten."
            raise HistoryError(reason, _HOW_TO_NAME, cause="not_found")
        return sha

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

    def note_at(self, contents: Contents, path: str, at: Commit | None) -> int | None:
        """Returns the number of the note that has this path at a commit, or that last had it."""
        version = committed_version(contents, at and at.sha, path)
        last = self.change_index.last_change(path, _seq(at), version.blob if version else None)
        return last.note if last else None

    def versions(self, contents: Contents, path: str, at: Commit | None) -> list[Change]:
        """Returns the changes up to `at`, newest first, of the note that last had this path."""
        return self.change_index.changes_of(self.note_at(contents, path, at) or 0, _seq(at))

    def follow(
        self, contents: Contents, path: str, commit: str | None
    ) -> tuple[list[Change], str | None]:
        """Returns the commits of the note that has or last had a path, and where that note is.

        Both are as of `commit`, or else as of the files on disk.
        """
        at = self.position(contents, commit)
        is_committed = at and committed_version(contents, at.sha, path)
        with self._index.view() as view:
            is_settled = commit or (is_committed and path in view.files)
        pending = [] if is_settled else self.uncommitted(contents)
        if own := next((each for each in pending if each.path == path and each.new), None):
            return self.change_index.changes_of(own.note, _seq(at)), path
        changes = self.versions(contents, path, at)
        moved = {each.note: each for each in pending}
        return changes, self.path_of(contents, changes[0].note, at, moved) if changes else None

    def path_of(
        self, contents: Contents, note: int, at: Commit | None, pending: Mapping[int, Change]
    ) -> str | None:
        """Returns where a note is after `at` and any pending change, or None if it is deleted."""
        if change := pending.get(note):
            return change.path if change.new else None
        # Its last change may be on the side of a merge that lost, so each of its names is tried.
        names = dict.fromkeys(c.path for c in self.change_index.changes_of(note, _seq(at)))
        held = (path for path in names if committed_version(contents, at and at.sha, path))
        return next((path for path in held if self.note_at(contents, path, at) == note), None)

    def files(self, contents: Contents, commit: str | None) -> TreeSource:
        """Returns a commit's files, for the cost of what differs from the last that were listed."""
        if commit == commit_of(contents.store, "HEAD"):
            source = self._head = TreeSource(contents, commit, self._head or self._last)
        else:
            source = self._last = TreeSource(contents, commit, self._last or self._head)
        return source

    def uncommitted(self, contents: Contents | None) -> list[Change]:
        """Returns what a commit of the indexed files would change. That commit's `sha` is empty.

        The index does not read attachments, so only those that come or go are among the changes.
        """
        head = self.position(contents, None) if contents else None
        tree = self.files(contents, head.sha) if contents and head else None
        committed = tree.digests if tree else {}
        notes = self._index.digests()
        with self._index.view() as view:
            limit = view.settings.max_note_bytes
            present = {p: notes.get(p) or committed.get(p, NOT_READ) for p in view.files}
        places: dict[str, tuple[Source, str]] = {}
        files = []
        versions = {(p, committed.get(p), present.get(p)) for p in differing(committed, present)}
        converted = versions & self._converted
        converted.update(e for e in versions - converted if tree and self._is_converted(tree, *e))
        self._converted = converted
        for path in sorted(path for path, *_ in versions - converted):
            old, new = (side.get(path, b"").hex() for side in (committed, present))
            places |= {new: (self._folder, path), old: (tree or self._folder, path)}
            files.append(FileChange(path, None, [old] if old else [], new or None))
        seq = _seq(head)
        commit = Commit(seq + 1, "", head.sha if head else "", int(time.time()), "", "", "")
        changes = []
        similarity = Similarity(lambda blob: read_or_empty(*places[blob], limit))
        for number, file in enumerate(similarity.with_renames(files), 1):
            former = file.from_path or file.path
            last = self.change_index.last_change(former, seq, file.old[0]) if file.old else None
            changes.append(Change(commit, last.note if last else -number, *file))
        return changes

    @contextmanager
    def view(self, contents: Contents, commit: str) -> Iterator[View]:
        """Opens the graph and the text index as they were at a commit."""
        with self._lock:
            source = self.files(contents, commit)
            parsed = self._facts.parsed
            with self._snapshot.view(source, source.digests) as view:
                if self._facts.parsed - parsed >= READ_AHEAD_AFTER:
                    self._read_ahead.start(view.settings)
                yield view

    def facts(self, contents: Contents, path: str, blob: str, settings: Settings) -> Facts | None:
        """Returns what one version of a note states."""
        digests = {path: bytes.fromhex(blob)}
        return self._facts.read(BlobSource(contents, digests), digests, settings)[path].facts

    def close(self) -> None:
        self._read_ahead.stop()
        self._facts.close()
        self.change_index.close()

    def _is_converted(self, tree: Source, path: str, old: bytes | None, new: bytes | None) -> bool:
        """Tells whether a note differs from its commit only as git converts it, as on Windows."""
        if not (old and new):
            return False
        committed, saved = (
            read_or_empty(each, path, MAX_COMPARED) for each in (tree, self._folder)
        )
        return content_digest(saved) == new and text_lines(committed) == text_lines(saved)

    def _forget_versions(self) -> None:
        """Deletes the facts of old versions, since a rewrite may have been meant to purge some."""
        self._read_ahead.stop()
        self._facts.close()
        shutil.rmtree(self._facts_folder, ignore_errors=True)


def _seq(commit: Commit | None) -> int:
    return commit.seq if commit else 0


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
    if not is_iso:
        with suppress(KeyError, ValueError, pygit2.GitError):
            store.lookup_reference_dwim(at)
            return None  # a branch or a tag such as `march`
    period = read_period(at, now)
    if period is None or (at.isdecimal() and period.start > now):  # such as the commit id 2468
        return None
    return period.end.timestamp()
