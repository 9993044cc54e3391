"""Decides when the daemon commits, syncs and packs the repository, and what a failure leads to."""

import logging
import os
import threading
from contextlib import suppress

from laplasd.daemon.scheduled_job import ScheduledJob
from laplasd.history import upkeep
from laplasd.history.commit_writer import QUIET_BEFORE_INCOMING
from laplasd.history.errors import ConcurrentUpdate, HistoryError, Paused
from laplasd.history.git import Git
from laplasd.history.repository import as_history_error
from laplasd.inferred.served_vault import ServedVault
from laplasd.system import login_session, resources

log = logging.getLogger(__name__)

RETRY_PAUSED = 2.0
RETRY_SKIPPED = 15.0
RETRY_FAILING = 60.0
PUSH_AFTER = 1.0
MAX_BACK_OFF = 900.0
LAST_PUSH_TIMEOUT = 15.0
UPKEEP_AFTER_IDLE = 300.0

_CHOSEN_CAUSES = ("off", "paused")  # the person knows of these
_TRANSIENT_CAUSES = ("offline", "busy")


class BackgroundJobs:
    """The commit, sync and upkeep jobs of one vault."""

    def __init__(self, vault: ServedVault) -> None:
        self._vault = vault
        self._device = vault.device
        self._network_failures = 0
        self._notifier = BackupNotifier(vault.root, vault.device.notify_after)
        self._upkeep_git = Git(vault.root, upkeep.TIMEOUT)
        self._commit_job = ScheduledJob("commit", self._commit)
        self._sync_job = ScheduledJob("sync", self._sync)
        self._upkeep_job = ScheduledJob("upkeep", self._upkeep)

    def wake(self) -> None:
        """Looks for work to commit and sync, as at start-up."""
        self.on_save()
        self._sync_job.run_within(0)

    def on_save(self) -> None:
        """Puts the commit off until the writing pauses."""
        self._commit_job.run_after_quiet(
            self._device.commit_after, at_most=self._device.commit_at_least_every
        )
        self._upkeep_job.run_after_quiet(UPKEEP_AFTER_IDLE, at_most=float("inf"))

    def commit_eventually(self) -> None:
        """Commits within the longest allowed delay, since a change may have brought no event."""
        self._commit_job.run_within(self._device.commit_at_least_every)

    def commit_soon(self) -> None:
        """Commits after one quiet period, without prolonging one that has begun."""
        self._commit_job.run_later(self._device.commit_after)

    def close(self, *, commits: bool) -> None:
        """Stops the jobs. With `commits`, makes a last commit and a push under a time limit."""
        syncer = self._vault.syncer
        self._upkeep_git.abort()
        syncer.interrupt(LAST_PUSH_TIMEOUT)
        for job in (self._commit_job, self._sync_job, self._upkeep_job):
            job.stop()
        if not commits:
            return
        self._vault.flush_file_events()
        with suppress(HistoryError):
            self._vault.committer.commit()
        is_automatic = self._vault.syncs_by_itself and self._device.push == "auto"
        with suppress(HistoryError, ConcurrentUpdate):
            status = syncer.status()
            if is_automatic and any(each.unpushed for each in (status, *status.folders)):
                syncer.sync()

    def on_commit(self) -> None:
        if not self._network_failures:
            self._sync_job.run_within(PUSH_AFTER)

    def _commit(self) -> float | None:
        committer = self._vault.committer
        try:
            committer.commit(yield_to_person=True)
        except HistoryError as error:
            self._notifier.report("commit", error)
            if error.cause == "paused":
                return None  # until `resume`
            return RETRY_PAUSED if isinstance(error, Paused) else RETRY_FAILING
        held = committer.held
        self._notifier.report(
            "commit", Paused(held[0].reason, held[0].remedy, cause="held") if held else None
        )
        return RETRY_SKIPPED if committer.should_retry else None

    def _sync(self) -> float | None:
        if not self._vault.syncs_by_itself:
            return None
        self._vault.flush_file_events()
        try:
            self._vault.syncer.sync(in_background=True)
        except ConcurrentUpdate:
            return min(QUIET_BEFORE_INCOMING, self._device.sync_every)
        except HistoryError as error:
            if error.cause == "interrupted":
                return None
            if self._vault.committer.error:  # only a successful commit clears that error
                self._commit_job.run_later(RETRY_FAILING)
            self._notifier.report("sync", error)
            is_network = error.cause in ("offline", "timeout")
            self._network_failures = self._network_failures + 1 if is_network else 0
        else:
            self._notifier.report("sync", None)
            self._network_failures = 0
        if self._vault.committer.should_retry:
            self._commit_job.run_later(QUIET_BEFORE_INCOMING)
        # Each network failure in a row after the first doubles the usual interval.
        every, doublings = self._device.sync_every, min(max(self._network_failures - 1, 0), 20)
        return min(every * 2.0**doublings, max(every, MAX_BACK_OFF))

    def _upkeep(self) -> None:
        try:
            with as_history_error():
                if repository := self._vault.committer.locator.repository:
                    upkeep.tidy(self._upkeep_git)
                    self._vault.past.change_index.catch_up(repository)
        except HistoryError as error:
            log.warning("upkeep: %s", error)


class BackupNotifier:
    """Tells the desktop once of each outage. Being offline or busy counts after `grace_period`."""

    def __init__(self, root: str, grace_period: float) -> None:
        self._title = f"laplasd: {os.path.basename(root)} is not being backed up"
        self._grace_period = grace_period
        self._lock = threading.Lock()
        self._failing_since: dict[str, float] = {}
        self._has_notified = False

    def report(self, job: str, error: HistoryError | None) -> None:
        """Takes the outcome of a run of `job`. None means that it succeeded."""
        with self._lock:
            if error is None or error.cause in _CHOSEN_CAUSES:
                self._failing_since.pop(job, None)
                self._has_notified &= bool(self._failing_since)
                return
            lasted = resources.uptime() - self._failing_since.setdefault(job, resources.uptime())
            if self._has_notified or (
                error.cause in _TRANSIENT_CAUSES and lasted < self._grace_period
            ):
                return
            self._has_notified = True
        login_session.notify_desktop(self._title, str(error))
