"""The entry point for changing a vault's history, and for asking what is not committed."""

import logging
import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import pygit2

from laplasd.device.settings import DeviceSettings, Notice
from laplasd.history import commits, ignored, repair
from laplasd.history.blobs import BEING_SAVED
from laplasd.history.change_tracker import ChangeTracker
from laplasd.history.commit_writer import QUIET_BEFORE_INCOMING, CommitWriter
from laplasd.history.device_state import DeviceStateFile
from laplasd.history.errors import (
    ConcurrentUpdate,
    HistoryError,
    Paused,
    PausedByPerson,
)
from laplasd.history.guards import items
from laplasd.history.late_saves import discard_uneventful, merge_late_saves
from laplasd.history.repo_warnings import RepoWarnings
from laplasd.history.repository import Config, RepoLocator, as_history_error, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.states import GitStatus, Held
from laplasd.history.swap import batch_folders
from laplasd.history.trees import version_at
from laplasd.history.worktree import LITTER
from laplasd.redaction import NoteRedactor

log = logging.getLogger(__name__)

ATTEMPTS = 6

Result = TypeVar("Result")


class Committer:
    """Lets one thread at a time change the repository, retries lost races and keeps the last error.

    `ChangeTracker` knows what is uncommitted, and `CommitWriter` makes each commit. Any thread may
    call any method. Paths are relative to the vault.
    """

    def __init__(
        self, root: str, device: DeviceSettings, censor: Callable[[], NoteRedactor | None]
    ) -> None:
        self.locator = RepoLocator(root, device.git_timeout)
        self.state_file = DeviceStateFile(root)
        self.error: HistoryError | None = None
        self.on_commit: Callable[[], None] = lambda: None
        self.lock = threading.RLock()
        self.censor = censor
        self._trusts_synced_hooks = root in device.trust_hooks_in
        self._tracker = ChangeTracker()
        self._writer = CommitWriter(self._tracker, int(device.max_file_mb * 1e6), censor)
        self._warnings = RepoWarnings()
        self._has_unmerged_late_save = False
        self._config: Config | None = None  # while `holding`
        self._holds = 0

    def note(self, paths: Iterable[str]) -> None:
        """Records that these files or folders may have changed. `""` is the whole vault."""
        self._tracker.note(paths)

    @property
    def skipped(self) -> list[Notice]:
        """The files that are left out of commits, each with the reason."""
        return [
            Notice(path.removeprefix(self.locator.prefix), why)
            for path, why in sorted(self._tracker.skipped.items())
            if why != LITTER
        ] + items.kept_out(self.state_file.current)

    @property
    def held(self) -> list[Held]:
        """Everything that waits for `laplasd review`."""
        return items.held_items(self.state_file.current)

    @property
    def notices(self) -> list[Notice]:
        """Warnings about the repository that hold nothing up."""
        return self._warnings.current + items.waiting_for_release(
            self.state_file.current, self._behind
        )

    @property
    def unreadable(self) -> HistoryError | None:
        """Says so if files are only pointers or cipher text here, for want of a filter."""
        return self._warnings.unreadable

    @property
    def _behind(self) -> list[str]:
        paths = (path.removeprefix(self.locator.prefix) for path in self._tracker.deferred)
        return sorted(path for path in paths if not ignored.is_noise(path))

    @property
    def should_retry(self) -> bool:
        """Whether something is waiting whose end no file event will announce."""
        return bool(self.error) or self._has_unmerged_late_save or self._tracker.has_temporary_skips

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Takes the lock for several steps, during which git's settings are read only once."""
        with self.lock:
            self._holds += 1
            try:
                yield
            finally:
                self._holds -= 1
                self._config = self._config if self._holds else None

    def session(self) -> RepoSession:
        """Opens the repository, which must have been found or adopted already."""
        assert self.locator.repository
        session = RepoSession(
            self.locator.repository,
            self.state_file,
            self._config,
            trusts_synced_hooks=self._trusts_synced_hooks,
        )
        self._warnings.check_hooks(session)
        return session

    def adopt(self) -> RepoSession:
        """Finds the repository or makes one, and finishes whatever a crash interrupted."""
        with self.lock, self._keeping_error():
            self.locator.adopt()
            session = self.session()
            self._config = session.config if self._holds else None
            repair.remove_abandoned_locks(session.repository, session.branch)
            try:
                session.ref_update.recover()
            except ConcurrentUpdate:  # the branch moved just now, so a second look drops the plan
                session.ref_update.recover()
            return session

    def commit(self, *, yield_to_person: bool = False, accepted: Iterable[str] = ()) -> str | None:
        """Commits every save. Returns the new commit, or None if nothing had changed.

        With `yield_to_person`, it raises `Paused` while a commit is being made by hand, and
        replaces no note that is being typed in. The deletions of the `accepted` paths are not held.
        """
        quiet_for = QUIET_BEFORE_INCOMING if yield_to_person else 0
        with self.lock, self._keeping_error():
            for _ in range(ATTEMPTS):
                try:
                    with as_history_error():
                        session = self._unpaused_session(yield_to_person=yield_to_person)
                        commit = self._commit_with_late_saves(session, set(accepted), quiet_for)
                except ConcurrentUpdate:
                    continue
                except HistoryError as error:
                    if error.cause == "damaged" and self._mend():
                        continue
                    raise
                self.error = None
                return commit
            raise _contended()

    def committed(self, *, yield_to_person: bool = False) -> RepoSession:
        """Commits every save, and opens the repository."""
        with self.holding():
            self.commit(yield_to_person=yield_to_person)
            return self.session()

    def commit_alone(self, paths: Collection[str], text: str, trailers: Sequence[str]) -> str:
        """Commits these files with this message, and leaves other saves to their quiet period."""
        with self.lock, self._keeping_error():
            for _ in range(ATTEMPTS):
                session = self._unpaused_session(yield_to_person=True)
                with suppress(ConcurrentUpdate):
                    commit = self._writer.commit_only(session, paths, text, trailers)
                    break
            else:
                raise _contended()
        self.on_commit()
        return commit

    def after_commit(
        self, work: Callable[[RepoSession], Result], *, yield_to_person: bool = False
    ) -> Result:
        """Commits every save, and then runs `work`, which may change files through the session.

        If a save lands in between, that is committed too and `work` runs again.
        """
        tracker = self._tracker
        with self.lock, as_history_error():
            for attempt in range(ATTEMPTS):
                session = self.committed(yield_to_person=yield_to_person)
                was_up_to_date = tracker.is_up_to_date(session)
                try:
                    result = work(session)
                except ConcurrentUpdate as race:
                    blocked = str(race)
                    self.note([""])  # or half of a rename might be committed
                    if attempt and (blocked in tracker.skipped or blocked in tracker.held):
                        break
                    continue
                if commit_of(session.store, "HEAD") != tracker.last_commit:
                    is_quiet = was_up_to_date and discard_uneventful(session)
                    if not (is_quiet and tracker.follow_checkout(session)):
                        self.commit(yield_to_person=yield_to_person)  # which merges late saves
                    self.on_commit()
                return result
            remedy = tracker.skipped.get(blocked) or "See `laplasd status`, and try again."
            raise Paused(f"{blocked or 'A file'} has to change, but it is not committed.", remedy)

    def is_committed(self, path: str) -> bool:
        """Whether the last commit has this file as it is on disk, or neither has it."""
        with self.lock, self._keeping_error():
            session, file = self.adopt(), f"{self.locator.root}/{path}"
            tree = session.tree(session.head.commit)
            version = version_at(session.store, tree, self.locator.prefix + path)
            if version is None or not os.path.isfile(file):
                return version is None and not os.path.lexists(file)
            return version.blob == str(pygit2.hashfile(file))

    def status(self) -> GitStatus:
        """Reports what is committed. While a commit runs, this is the state from just before it."""
        error = self.error
        if self.lock.acquire(blocking=False):
            try:
                error = self._refresh()
            finally:
                self.lock.release()
        pending = self._tracker.count_pending(self.locator.prefix)
        status = GitStatus(pending=pending, skipped=self.skipped, held=self.held)
        if error := PausedByPerson() if self.state_file.current.is_paused else error:
            status.report(error)
        elif self.locator.repository is None:
            status.turn_off("The vault has no history yet.", "Run `laplasd start`.")
        with suppress(HistoryError), as_history_error():  # the state says why
            store = self.locator.repository.open() if self.locator.repository else None
            if store and (head := commit_of(store, "HEAD")):
                status.head, status.committed_at = head, commits.read(store, head).commit_time
        return status

    def _commit_with_late_saves(
        self, session: RepoSession, accepted: set[str], quiet_for: float
    ) -> str | None:
        """Commits before each batch of late saves, which shows where a renamed note has gone."""
        first, waiting = session.head.commit, set[str]()

        def commit_all() -> list[str]:
            """Returns the earlier batches. A deferred file that catches up makes a new one."""
            batches = batch_folders(session.repository)
            self._writer.commit_all(session, accepted, quiet_for)
            return batches

        try:
            earlier = commit_all()
            while folders := [f for f in batch_folders(session.repository) if f not in waiting]:
                before, is_saving = session.head, BEING_SAVED in self._tracker.skipped.values()
                if is_too_new := folders[0] not in earlier and not discard_uneventful(session):
                    self.note([""])
                elif not merge_late_saves(session, folders[0], is_saving=is_saving):
                    waiting.add(folders[0])
                if is_too_new or session.head != before:
                    earlier = commit_all()
        finally:
            if (last := commit_of(session.store, "HEAD")) != first:
                self.on_commit()
        self._has_unmerged_late_save = bool(waiting)
        return last if last != first else None

    def _mend(self) -> bool:
        """Repairs what needs no fetch. With a remote, what is lost may yet come from there."""
        if not (repository := self.locator.repository):
            return False
        if is_mended := repair.mend(repository):
            session = self.session()
            if not session.config.remote_urls():
                repair.step_back(repository, session.branch)
        return is_mended

    def _refresh(self) -> HistoryError | None:
        """Compares the disk with the last commit, and returns the error that applies now."""
        try:
            with as_history_error():
                if not (repository := self.locator.find()):
                    return self.error
                session = self.session()
                session.ref_update.check_unlocked()
                if session.head.commit is None or repository.index_identity():
                    self._writer.dry_run(session)
                    self._warnings.check_files(session, self._tracker)
                is_over = (
                    isinstance(self.error, Paused) and not repository.is_being_committed_by_hand()
                )
                return None if is_over else self.error
        except HistoryError as error:
            return self.explained(error)

    def explained(self, error: HistoryError) -> HistoryError:
        """Names the file that is to blame, if the repository is damaged."""
        is_damage = error.cause in ("damaged", "git") and error.state == "failing"
        repository = self.locator.repository
        return repair.explained(repository, error) if repository and is_damage else error

    def _unpaused_session(self, *, yield_to_person: bool) -> RepoSession:
        session = self.adopt()
        if self.state_file.current.is_paused:
            raise PausedByPerson
        if yield_to_person and session.repository.is_being_committed_by_hand():
            raise Paused("A commit message is being written by hand.", "Finish that commit.")
        return session

    @contextmanager
    def _keeping_error(self) -> Iterator[None]:
        """Stores a failure in `error`, for `status`, and logs it once."""
        try:
            with as_history_error():
                yield
        except HistoryError as failure:
            if str(error := self.explained(failure)) != str(self.error):
                log.warning("not committing: %s", error)
            self.error = error
            raise error from failure.__cause__


def _contended() -> Paused:
    return Paused(
        "Another program keeps changing the repository.", "Turn off its automatic commits."
    )
