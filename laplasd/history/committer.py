"""Turn what has been saved into a commit, and know at all times what has not been."""

import logging
import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import pygit2

from laplasd.device.settings import DeviceSettings, Notice
from laplasd.history import guards, message
from laplasd.history.blobs import BEING_SAVED, BlobWriter
from laplasd.history.device_state import DeviceStateFile
from laplasd.history.errors import ConcurrentUpdate, HistoryError, Paused
from laplasd.history.late import merge_late_saves
from laplasd.history.repository import Head, RepoLocator, as_history_error, commit_of
from laplasd.history.session import RecentlySaved, RepoSession
from laplasd.history.states import GitStatus, Held
from laplasd.history.survey import MAX_NAMED_PATHS, STAGED, Survey, plain_edits, survey
from laplasd.history.trees import tree_of, version_at, write_tree
from laplasd.redaction import Censor

log = logging.getLogger(__name__)

ATTEMPTS = 6
REFRESH_AFTER = 100  # index entries without timestamps

Result = TypeVar("Result")


class PausedByPerson(Paused):
    cause = "paused"

    def __init__(self) -> None:
        super().__init__("You paused commits and pushes.", "Run `laplasd resume`.")


def _contended() -> Paused:
    return Paused(
        "Another program keeps changing the repository.", "Turn off its automatic commits."
    )


class Committer:
    """Any thread may call it. Paths are relative to the vault, and `""` is all of it."""

    def __init__(
        self, root: str, device: DeviceSettings, censor: Callable[[], Censor | None]
    ) -> None:
        self.locator = RepoLocator(root, device.git_timeout)
        self.state_file = DeviceStateFile(root)
        self.notices: list[Notice] = []
        self.error: HistoryError | None = None
        self.on_commit: Callable[[], None] = lambda: None
        self.lock = threading.RLock()
        self._device = device
        self.censor = censor
        self._noted_lock = threading.Lock()
        self._noted = {""}
        self._pending: set[str] = set()  # like the next three, by repository path
        self._held: set[str] = set()
        self._skipped: dict[str, str] = {}
        self._refused: dict[str, str] = {}  # skipped for a reason that only storing them shows
        self._last_seen: tuple[Head, tuple[int, ...] | None] | None = None
        self._unrefreshed = 0
        self._awaits_writer = False

    def note(self, paths: Iterable[str]) -> None:
        """These may have changed."""
        with self._noted_lock:
            self._noted.update(paths)

    @property
    def skipped(self) -> list[Notice]:
        return [
            Notice(p.removeprefix(self.locator.prefix), why)
            for p, why in sorted(self._skipped.items())
        ]

    @property
    def held(self) -> list[Held]:
        return guards.held_items(self.state_file.current)

    @property
    def should_retry(self) -> bool:
        """Whether something waits that no file event will announce the end of."""
        is_transient = any(why in (STAGED, BEING_SAVED) for why in self._skipped.values())
        return bool(self.error or self._refused or self._awaits_writer or is_transient)

    def adopt(self) -> RepoSession:
        """Find the repository or make one, and finish whatever a crash interrupted."""
        with self.lock, self._reporting():
            self.locator.adopt()
            session = self.session()
            try:
                session.ref_update.recover()
            except ConcurrentUpdate:  # the branch moved just now, so a second look drops the plan
                session.ref_update.recover()
            return session

    def commit(self, *, yield_to_person: bool = False, accepted: Iterable[str] = ()) -> str | None:
        """The new commit, or None if nothing changed. `accepted` deletions are not held."""
        with self.lock, self._reporting():
            for _ in range(ATTEMPTS):
                session = self._ready_session(yield_to_person=yield_to_person)
                before = session.head.commit
                try:
                    self._commit(session, set(accepted))
                    self._awaits_writer = merge_late_saves(session)
                except ConcurrentUpdate:
                    continue
                finally:
                    if (after := commit_of(session.store, "HEAD")) != before:
                        self.on_commit()
                self.error = None
                return after if after != before else None
            raise _contended()

    def commit_alone(self, paths: Collection[str], text: str, trailers: Sequence[str]) -> str:
        """Commit these files and leave all other saves to their quiet period."""
        with self.lock, self._reporting():
            for _ in range(ATTEMPTS):
                session = self._ready_session(yield_to_person=True)
                with suppress(ConcurrentUpdate):
                    commit = self._commit_alone(session, paths, text, trailers)
                    break
            else:
                raise _contended()
        self.on_commit()
        return commit

    def is_committed(self, path: str) -> bool:
        """Whether the last commit has this file as it is on disk, or neither has it."""
        with self.lock, self._reporting():
            session, file = self.adopt(), f"{self.locator.root}/{path}"
            tree = tree_of(session.store, session.head.commit)
            version = version_at(session.store, tree, self.locator.prefix + path)
            if version is None or not os.path.isfile(file):
                return version is None and not os.path.lexists(file)
            return version.blob == str(pygit2.hashfile(file))

    def after_commit(
        self, work: Callable[[RepoSession], Result], *, yield_to_person: bool = False
    ) -> Result:
        """Run work that changes files. If a save comes first, commit that and start again."""
        with self.lock, as_history_error():
            for attempt in range(ATTEMPTS):
                self.commit(yield_to_person=yield_to_person)
                session = self.session()
                try:
                    result = work(session)
                except RecentlySaved:
                    raise
                except ConcurrentUpdate as overtaken:
                    blocked = str(overtaken)
                    self.note([""])  # or half of a rename might be committed
                    if attempt and (blocked in self._skipped or blocked in self._held):
                        break
                    continue
                if commit_of(session.store, "HEAD") != (
                    self._last_seen and self._last_seen[0].commit
                ):
                    self.commit()  # which merges late saves
                    self.on_commit()
                return result
            remedy = self._skipped.get(blocked) or "See `laplasd status`, and try again."
            raise Paused(f"{blocked or 'A file'} has to change, but it is not committed.", remedy)

    def status(self) -> GitStatus:
        """Never waits for a commit: while one runs, this is the state from just before it."""
        error = self.error
        if self.lock.acquire(blocking=False):
            try:
                error = self._look()
            finally:
                self.lock.release()
        with self._noted_lock:
            pending = len(
                {self.locator.prefix + path for path in self._noted if path} | self._pending
            )
        status = GitStatus(pending=pending, skipped=self.skipped, held=self.held)
        if error := PausedByPerson() if self.state_file.current.is_paused else error:
            status.report(error)
        elif self.locator.repository is None:
            status.turn_off("The vault has no history yet.", "Run `laplasd start`.")
        try:
            store = self.locator.repository.open() if self.locator.repository else None
            if store and (head := commit_of(store, "HEAD")):
                status.head, status.committed_at = head, store[head].peel(pygit2.Commit).commit_time
        except (HistoryError, pygit2.GitError, KeyError, OSError):
            pass  # the state says why
        return status

    def session(self) -> RepoSession:
        assert self.locator.repository
        session = RepoSession(
            self.locator.repository,
            trusts_synced_hooks=self.locator.root in self._device.trust_hooks_in,
        )
        reason = (
            "This hook lies among the synced files, so it is not run. "
            "To run it, add the vault to `trust_hooks_in`."
        )
        hooks = session.author.withheld_hooks.values()
        self.notices = [Notice(os.path.relpath(file, self.locator.root), reason) for file in hooks]
        return session

    def _ready_session(self, *, yield_to_person: bool) -> RepoSession:
        session = self.adopt()
        if self.state_file.current.is_paused:
            raise PausedByPerson
        if yield_to_person and session.repository.is_being_committed_by_hand():
            raise Paused("A commit message is being written by hand.", "Finish that commit.")
        return session

    def _commit_alone(
        self, session: RepoSession, paths: Collection[str], text: str, trailers: Sequence[str]
    ) -> str:
        head, ref_update = session.head, session.ref_update
        ref_update.check_unlocked()
        was_seen = self._last_seen == (head, session.repository.index_identity())
        wanted = {self.locator.prefix + path for path in paths}
        edits = plain_edits(session.contents, head.commit, wanted)
        found = survey(session.repository, session.config, wanted - edits.keys())
        found.changed |= edits
        snapshot = self._blob_writer(session).write(found)
        if left_out := sorted(wanted - snapshot.changes.keys()):
            why = next(iter((snapshot.skipped | snapshot.refused).values()), "See `git status`.")
            raise Paused(f"{left_out[0]} is not committed.", why)
        if any(change.is_filtered for change in snapshot.changes.values()):
            text = "Add to the memory"  # the message would hold the plain text
        versions = {path: snapshot.changes[path].new for path in wanted}
        tree = write_tree(session.store, tree_of(session.store, head.commit), versions)
        commit = session.author.commit(tree, [head.commit] if head.commit else [], text, trailers)
        ref_update.apply(head, commit, versions)
        self._pending = self._pending - wanted
        if was_seen:
            self._last_seen = (Head(head.branch, commit), ref_update.known_index)
        session.author.announce()
        return commit

    def _look(self) -> HistoryError | None:
        """Bring `_pending` and `_skipped` up to date, and write nothing."""
        try:
            with as_history_error():
                if not (repository := self.locator.find()):
                    return self.error
                session = self.session()
                session.ref_update.check_unlocked()
                if session.head.commit is None or repository.index_identity():
                    found = self._survey(session)
                    refused = {p: why for p, why in self._refused.items() if p in found.changed}
                    self._skipped = (
                        found.skipped | refused | self._blob_writer(session).obstacles(found)
                    )
                    held = set(self.state_file.current.held.get(guards.DELETIONS, ()))
                    self._held = {
                        path for path in found.changed if guards.shown(session, path) in held
                    }
                    self._pending = found.changed.keys() - self._skipped.keys() - self._held
                is_over = (
                    isinstance(self.error, Paused) and not repository.is_being_committed_by_hand()
                )
                return None if is_over else self.error
        except HistoryError as error:
            return error

    def _survey(self, session: RepoSession, *, exactly: bool = True) -> Survey:
        """Of what was noted or is left over; of everything, once someone else has used git."""
        now = (session.head, session.repository.index_identity())
        with self._noted_lock:
            noted, self._noted = self._noted, set()
        seen, self._last_seen = self._last_seen, None  # a failure leaves everything to look at
        paths = (
            {self.locator.prefix + path for path in noted}
            | self._pending
            | self._held
            | self._skipped.keys()
        )
        changes_rules = any(path.endswith((".gitignore", ".gitattributes")) for path in noted)
        is_whole = "" in noted or changes_rules or seen != now or len(paths) > MAX_NAMED_PATHS
        edits = {} if is_whole or exactly else plain_edits(session.contents, now[0].commit, paths)
        found = survey(
            session.repository, session.config, None if is_whole else paths - edits.keys()
        )
        found.changed |= edits
        self._pending, self._skipped, self._last_seen = set(found.changed), found.skipped, now
        return found

    def _blob_writer(self, session: RepoSession) -> BlobWriter:
        return BlobWriter(session.contents, int(self._device.max_file_mb * 1e6))

    def _commit(self, session: RepoSession, accepted: set[str]) -> None:
        head, ref_update = session.head, session.ref_update
        ref_update.check_unlocked()
        snapshot = self._blob_writer(session).write(self._survey(session, exactly=False))
        changes = [(path, change.old, change.new) for path, change in snapshot.changes.items()]
        self._held = set(guards.deletions_to_hold(session, self.state_file, changes, accepted))
        versions = {path: new for path, _, new in changes if path not in self._held}
        self._pending, self._refused = set(versions), snapshot.refused
        self._skipped = snapshot.skipped | snapshot.refused
        commit = head.commit
        if versions:
            tree = write_tree(session.store, tree_of(session.store, head.commit), versions)
            in_vault = {
                path.removeprefix(self.locator.prefix): snapshot.changes[path] for path in versions
            }
            text = message.describe(session.store, in_vault, self.censor())
            commit = session.author.commit(tree, [head.commit] if head.commit else [], text)
            ref_update.apply(head, commit, versions)
            self._pending = set()
            log.info("committed %s: %d file(s)", commit[:7], len(versions))
            guards.notice_overwrites(session, self.state_file, changes)
        self._unrefreshed += len(versions) + REFRESH_AFTER * snapshot.unchanged
        if self._unrefreshed >= REFRESH_AFTER:
            self._unrefreshed = 0
            ref_update.refresh_index()
        self._last_seen = (Head(head.branch, commit), ref_update.known_index)
        if versions:
            session.author.announce()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            with as_history_error():
                yield
        except HistoryError as error:
            if str(error) != str(self.error):
                log.warning("not committing: %s", error)
            self.error = error
            raise
