"""Turn what has been saved into a commit, and know at all times what has not been."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

import pygit2
from msgspec import Struct

from laplasd.history import ignored, message
from laplasd.history.authoring import Author
from laplasd.history.blobs import BEING_SAVED, BlobWriter, Snapshot
from laplasd.history.git import Paused, Trouble
from laplasd.history.landing import Landing, Overtaken
from laplasd.history.repository import (
    Config,
    Head,
    Repository,
    clear_unfinished_creation,
    commit_of,
    create_repository,
    find_repository,
)
from laplasd.history.survey import MAX_NAMED_PATHS, STAGED, Survey, survey
from laplasd.history.trees import tree_of, write_tree
from laplasd.settings import DeviceSettings, Notice
from laplasd_indexer import Settings

log = logging.getLogger(__name__)

ATTEMPTS = 5
REFRESH_AFTER = 100  # index entries without timestamps

State = Literal["ok", "off", "paused", "failing"]


class Held(Struct):
    item: str
    paths: list[str]


class GitStatus(Struct, kw_only=True):
    state: State = "ok"
    reason: str | None = None
    remedy: str | None = None
    head: str | None = None
    committed_at: int | None = None
    pending: int = 0
    held: list[Held] = []
    skipped: list[Notice] = []


class Committer:
    """Any thread may call it. Paths are relative to the vault, and `""` is all of it."""

    def __init__(self, root: str, device: DeviceSettings, settings: Callable[[], Settings]) -> None:
        self.repository: Repository | None = None
        self.notices: list[Notice] = []
        self._root = root
        self._device = device
        self._settings = settings
        self._turn = threading.RLock()
        self._noted_lock = threading.Lock()
        self._noted = {""}
        self._pending: set[str] = set()  # like `_skipped`, by repository path
        self._skipped: dict[str, str] = {}
        self._refused: dict[str, str] = {}  # skipped for a reason that only storing them shows
        self._last_seen: tuple[Head, tuple[int, ...] | None] | None = None
        self._trouble: Trouble | None = None
        self._unrefreshed = 0
        self._git_mark = (0, 0)

    def note(self, paths: Iterable[str]) -> None:
        """These may have changed."""
        with self._noted_lock:
            self._noted.update(paths)

    @property
    def prefix(self) -> str:
        return self.repository.prefix if self.repository else ""

    @property
    def skipped(self) -> list[Notice]:
        return [
            Notice(p.removeprefix(self.prefix), why) for p, why in sorted(self._skipped.items())
        ]

    @property
    def should_retry(self) -> bool:
        """Whether something waits that no file event will announce the end of."""
        transient = (STAGED, BEING_SAVED)
        return bool(
            self._trouble or self._refused or any(r in transient for r in self._skipped.values())
        )

    def adopt(self) -> Repository:
        """Find the repository, or make one. One that has vanished is never made again."""
        with self._turn, self._reporting():
            if self._find() is None:
                create_repository(self._root, self._device.git_timeout)
            repository = self._find()
            assert repository
            clear_unfinished_creation(self._root)
            ignored.write_rules(f"{repository.common_dir}/info/exclude", repository.prefix)
            Landing(repository, repository.open()).recover()
            return repository

    def commit(self, *, yield_to_person: bool = False) -> str | None:
        """The new commit, or None if nothing changed. Raises `Trouble`."""
        with self._turn, self._reporting():
            for _ in range(ATTEMPTS):
                repository = self.adopt()
                if yield_to_person and repository.is_being_committed_by_hand():
                    raise Paused(
                        "A commit message is being written by hand.", "Finish that commit."
                    )
                try:
                    commit = self._commit(repository)
                except Overtaken:
                    continue
                self._trouble = None
                return commit
            raise Paused(
                "Another program keeps committing here.", "Turn off its automatic commits."
            )

    def status(self) -> GitStatus:
        """Never waits for a commit: while one runs, this is the state from just before it."""
        trouble = self._trouble
        if self._turn.acquire(blocking=False):
            try:
                trouble = self._look()
            finally:
                self._turn.release()
        with self._noted_lock:
            pending = len({self.prefix + path for path in self._noted if path} | self._pending)
        status = GitStatus(pending=pending, skipped=self.skipped)
        if trouble:
            status.state = "paused" if isinstance(trouble, Paused) else "failing"
            status.reason, status.remedy = trouble.reason, trouble.remedy
        elif self.repository is None:
            status.state, status.reason = "off", "The vault has no history yet."
            status.remedy = "Run `laplasd start`."
        status.head, status.committed_at = self._last_commit()
        return status

    def _last_commit(self) -> tuple[str | None, int | None]:
        try:
            store = self.repository.open() if self.repository else None
            head = store and commit_of(store, "HEAD")
            return (
                (head, store[head].peel(pygit2.Commit).commit_time)
                if store and head
                else (None, None)
            )
        except (Trouble, pygit2.GitError, KeyError, OSError):
            return None, None  # the state says why

    def _look(self) -> Trouble | None:
        """Bring `_pending` and `_skipped` up to date, and write nothing."""
        try:
            with _as_trouble():
                if repository := self._find():
                    store, config = repository.open(), repository.config()
                    head = repository.head(store)
                    Landing(repository, store).check_unlocked()
                    if head.commit is None or repository.index_identity():
                        found = self._survey(repository, config, head)
                        refused = {p: why for p, why in self._refused.items() if p in found.changed}
                        obstacles = self._blob_writer(repository, store, config).obstacles(found)
                        self._skipped = found.skipped | refused | obstacles
                        self._pending = found.changed.keys() - self._skipped.keys()
        except Trouble as trouble:
            return trouble
        is_over = (
            isinstance(self._trouble, Paused)
            and self.repository
            and not self.repository.is_being_committed_by_hand()
        )
        return None if is_over else self._trouble

    def _find(self) -> Repository | None:
        """Looks again whenever `.git` has been replaced."""
        try:
            own = os.lstat(f"{self._root}/.git")
            mark = (own.st_ino, 0 if os.path.isdir(f"{self._root}/.git") else own.st_mtime_ns)
        except FileNotFoundError:
            mark = (0, 0)
        if self.repository is None or mark != self._git_mark:
            found = find_repository(self._root, self._device.git_timeout)
            if self.repository and (found is None or found.prefix != self.repository.prefix):
                remedy = "Put it back. To begin a new history, stop and start laplasd."
                raise Trouble("The vault's repository has disappeared.", remedy)
            self.repository, self._git_mark = found, mark
        return self.repository

    def _survey(self, repository: Repository, config: Config, head: Head) -> Survey:
        """Of what was noted or is left over; of everything, once someone else has used git."""
        with self._noted_lock:
            noted, self._noted = self._noted, set()
        seen, self._last_seen = self._last_seen, None  # a failure leaves everything to look at
        now = (head, repository.index_identity())
        paths = {repository.prefix + path for path in noted} | self._pending | self._skipped.keys()
        changes_rules = any(path.endswith((".gitignore", ".gitattributes")) for path in noted)
        is_whole = "" in noted or changes_rules or seen != now or len(paths) > MAX_NAMED_PATHS
        found = survey(repository, config, None if is_whole else paths)
        self._pending, self._skipped, self._last_seen = set(found.changed), found.skipped, now
        return found

    def _blob_writer(
        self, repository: Repository, store: pygit2.Repository, config: Config
    ) -> BlobWriter:
        return BlobWriter(repository, store, config, int(self._device.max_file_mb * 1e6))

    def _commit(self, repository: Repository) -> str | None:
        store, config = repository.open(), repository.config()
        head, landing = repository.head(store), Landing(repository, store)
        landing.check_unlocked()
        author = self.author(repository, store, config)
        found = self._survey(repository, config, head)
        snapshot = self._blob_writer(repository, store, config).write(found)
        self._pending, self._skipped = set(snapshot.changes), snapshot.skipped | snapshot.refused
        self._refused = snapshot.refused
        commit = None
        if snapshot.changes:
            versions = {path: change.new for path, change in snapshot.changes.items()}
            tree = write_tree(store, tree_of(store, head.commit), versions)
            commit = author.commit(
                tree, [head.commit] if head.commit else [], self._describe(store, snapshot)
            )
            landing.land(head, commit, versions)
            self._pending = set()
            log.info("committed %s: %d file(s)", commit[:7], len(versions))
        self._unrefreshed += len(snapshot.changes) + REFRESH_AFTER * snapshot.unchanged
        if self._unrefreshed >= REFRESH_AFTER:
            self._unrefreshed = 0
            landing.refresh_index()
        self._last_seen = (Head(head.branch, commit or head.commit), landing.known_index)
        if commit:
            author.announce()
        return commit

    def author(self, repository: Repository, store: pygit2.Repository, config: Config) -> Author:
        author = Author(
            repository, store, config, trusts_synced_hooks=self._root in self._device.trust_hooks_in
        )
        reason = (
            "This hook lies among the synced files, so it is not run. "
            "To run it, add the vault to `trust_hooks_in`."
        )
        self.notices = [
            Notice(os.path.relpath(file, self._root), reason)
            for file in author.withheld_hooks.values()
        ]
        return author

    def _describe(self, store: pygit2.Repository, snapshot: Snapshot) -> str:
        changes = {
            path.removeprefix(self.prefix): change for path, change in snapshot.changes.items()
        }
        return message.describe(store, changes, self._settings())

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            with _as_trouble():
                yield
        except Trouble as trouble:
            if str(trouble) != str(self._trouble):
                log.warning("not committing: %s", trouble)
            self._trouble = trouble
            raise


@contextmanager
def _as_trouble() -> Iterator[None]:
    try:
        yield
    except (OSError, pygit2.GitError, KeyError, ValueError) as error:
        log.debug("git work failed", exc_info=True)
        remedy = "Check that the vault is mounted and its disk has room, then run `git fsck` there."
        raise Trouble(f"The repository cannot be used: {error}.", remedy) from error
    except Trouble:
        raise
    except Exception as error:  # or it would end the clock's thread, and with it every commit
        log.exception("git work failed")
        raise Trouble(
            f"laplasd failed ({error!r}).", "Please report this, with the log."
        ) from error
