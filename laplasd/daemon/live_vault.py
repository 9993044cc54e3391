"""The daemon's vault: it connects the watcher to the indexing thread and the background jobs."""

import gc
import logging
import math
import threading
import time
from contextlib import suppress
from functools import partial

from laplasd.daemon.background_jobs import BackgroundJobs
from laplasd.daemon.reconciler import Reconciler
from laplasd.daemon.scheduled_job import ScheduledJob
from laplasd.daemon.watcher import Watcher
from laplasd.device import registry
from laplasd.device.settings import DeviceSettings, Notice
from laplasd.errors import LaplasdError
from laplasd.history import ignored
from laplasd.history.errors import HistoryError
from laplasd.inferred.consent import SUMMARIES, LayerName
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import consolidation
from laplasd.ops.read_context import ReadContext
from laplasd.system import locations, locks, login_session, resources
from laplasd_indexer.paths import attachment_kind, has_note_extension

log = logging.getLogger(__name__)

ATTACHMENT_DELAY = 1.0  # a new one may still be being copied
PAUSE, MAX_PAUSES = 0.5, 10  # how a batch of attachments gives way to saves
RETRY_CONSOLIDATION, RETRY_LAYER = 3600.0, 300.0
LAYER_QUIET = {"semantic": 1.0, "gnn": 30.0, "llm": 1.0}  # seconds without a save before it works
REDACTION_QUIET = 0.1  # the same, before the view for assistants is brought up to date
MAX_QUIET_PERIODS = 30  # steady typing puts a layer's work off no longer than this
TRIM_DELAY = 1.0  # by then, tantivy has freed what it needed to merge a save into its index
# A large vault is scanned less often, so that an idle daemon uses the same small share of a core.
MIN_RESCAN_INTERVAL, MAX_RESCAN_INTERVAL, RESCAN_SECONDS_PER_FILE = 120.0, 1800.0, 0.05


class LiveVault(ServedVault):
    """A vault that stays indexed, committed and synced by itself between `start` and `close`."""

    def __init__(
        self,
        root: str,
        device: DeviceSettings,
        device_notices: list[Notice],
        lock: locks.VaultLock,
        *,
        syncs: bool,
    ) -> None:
        super().__init__(root, device, device_notices)
        # Jobs tell a daemon by its socket, and start before the server fills in the real address.
        self.socket = locations.socket_link(root)
        self.stopping = threading.Event()
        self.syncs_by_itself = syncs
        self._lock = lock
        self.watcher = Watcher(self, lock, self._on_change, self._give_up)
        self._reconciler = Reconciler(self._reconcile_dirty, self._poll_interval)
        self._jobs = BackgroundJobs(self)
        self._rescan_job = ScheduledJob("rescan", self._rescan)
        self._trim_job = ScheduledJob("trim", resources.release_free_memory)
        self._attachment_job = ScheduledJob("attachments", self._read_attachments_in_background)
        self._redaction_job = ScheduledJob("redaction", self.assistant_view.prepare)
        self._consolidation_job = ScheduledJob("consolidation", self._consolidate_if_due)
        self._layer_jobs = {
            name: ScheduledJob(name, partial(self._work_on_layer, name)) for name in SUMMARIES
        }
        self.layers.on_switch = self._start_layers
        self._must_announce = False
        self._saved_at = 0.0

    def start(self, *, allows_remote: bool) -> None:
        """Finds or creates the repository, and sets every job going."""
        with suppress(HistoryError):  # `status` shows it, and the commit job tries again
            self.committer.adopt()
            if allows_remote:
                self.syncer.allow()
        self.watcher.start()
        self._reconciler.run_within(0)
        self.committer.note([""])  # a commit may have run before every folder was watched
        self.committer.on_commit = self._jobs.on_commit
        self._jobs.wake()
        self._consolidation_job.run_within(0)
        self._start_layers()

    def wake(self) -> None:
        self._jobs.wake()

    def announce_change(self) -> None:
        self._must_announce = True  # only the indexing thread may raise the revision
        self._reconciler.wake()

    def stop(self) -> None:
        self.stopping.set()

    def close(self) -> None:
        """Commits and pushes what is pending, and ends every thread."""
        self.stop()
        self._consolidation_job.stop()
        self.layers.close()
        for job in self._layer_jobs.values():
            job.stop(wait=False)  # a model may be in the middle of a long answer
        self.watcher.check_folder()
        self._jobs.close(commits=self._lock.is_held)
        self._reconciler.stop()
        self._rescan_job.stop()
        self._trim_job.stop()
        self._attachment_job.stop(wait=False)
        self._redaction_job.stop(wait=False)
        self.watcher.close()
        super().close()

    def catch_up(self, timeout: float | None = None) -> None:
        self._reconciler.mark_dirty(self._followed_links() if self.watcher.flush() else [""])
        self._reconciler.wait(timeout)

    def read_attachments(self, seconds: float | None = None) -> None:
        def reconcile(paths: list[str]) -> None:
            for _ in range(0 if seconds else MAX_PAUSES):  # saves come first
                if time.monotonic() - self._saved_at > PAUSE or self.stopping.wait(PAUSE):
                    break
            self._reconciler.mark_dirty(paths)
            self._reconciler.wait(None)

        self.attachments.read(reconcile, seconds)

    def flush_file_events(self) -> None:
        if not self.watcher.flush():
            self.committer.note([""])

    def report_progress(self, done: int, total: int) -> None:
        if self.stopping.is_set():
            raise LaplasdError("unavailable", "The daemon is stopping. Try again.")
        super().report_progress(done, total)

    def _on_change(self, path: str) -> None:
        self._reconciler.mark_dirty([path])
        if has_note_extension(path):
            self._saved_at = time.monotonic()
        if not ignored.is_layout(path):
            self.committer.note([path])
            self._jobs.on_save()

    def _give_up(self, message: str) -> None:
        if not self.stopping.is_set():
            log.error("%s", message)
            login_session.notify_desktop("laplasd has stopped", message)
            self.stop()

    def _rescan(self) -> float:
        """Finds changes that brought no event, such as another computer's on a network share."""
        with suppress(LaplasdError):  # `status` says why indexing has stopped
            self._reconciler.wait(None)
            revision = self.index.revision
            self._reconciler.mark_dirty([""])
            self._reconciler.wait(None)
            if self.index.revision != revision and self.watcher.is_listening:
                self.watcher.invalidate("the periodic scan found a change")
        self.committer.note([""])
        self._jobs.commit_soon()
        gc.collect()  # only a full collection empties Python's lists of free objects
        resources.release_free_memory()
        return self._rescan_interval()

    def _rescan_interval(self) -> float:
        interval = len(self.index.digests()) * RESCAN_SECONDS_PER_FILE
        return min(max(interval, MIN_RESCAN_INTERVAL), MAX_RESCAN_INTERVAL)

    def _read_attachments_in_background(self) -> None:
        with suppress(LaplasdError):  # `status` says why indexing has stopped
            self.catch_up()
            self.read_attachments()

    def _consolidate_if_due(self) -> float | None:
        """Consolidates the memory once a day. It leaves a read-only vault alone."""
        if (space := registry.space_at(self.root)) and space.read_only:
            return None
        try:
            if not consolidation.seconds_until_due(self.root, time.time()):
                consolidation.consolidate(ReadContext(self, None), time.time())
            return consolidation.seconds_until_due(self.root, time.time())
        except (LaplasdError, OSError) as error:
            log.warning("not consolidating: %s", error)
            return RETRY_CONSOLIDATION

    def _start_layers(self) -> None:
        """Starts the job of each inferred layer that is on, or has just been turned on."""
        self._attachment_job.run_within(ATTACHMENT_DELAY)
        for name in self.layers.consent.on:
            self._layer_jobs[name].run_within(0)

    def _work_on_layer(self, name: LayerName) -> float | None:
        if not self.layers.is_usable(name):
            return None
        try:
            self.catch_up()
            return self.layers.layer(name).work()
        except LaplasdError:  # `status` shows it
            return RETRY_LAYER

    def _followed_links(self) -> set[str]:
        """Returns the symbolic links that must be scanned, as no events come from behind them."""
        return set(self.folder.symlinks) if self.device.follow_symlinks else set()

    def _poll_interval(self) -> float | None:
        must_poll = not self.watcher.is_listening or self.index_failure or self._followed_links()
        return self.device.poll_every if must_poll else None

    def _reconcile_dirty(self, paths: set[str]) -> None:
        if self._must_announce:
            self._must_announce = False
            self.index.bump_revision()
            self._notify_listeners([])
        must_scan = not self.watcher.is_listening
        if must_scan:
            self.watcher.start()
            # Hidden files are committed but not scanned, so only git can tell if they changed.
            self.committer.note([""])
            self._jobs.commit_eventually()
        was_ready = self.index.ready
        try:
            changed = self.reconcile({""} if must_scan else paths or self._followed_links())
        except LaplasdError:
            raise
        except Exception as error:
            log.exception("indexing failed")
            self.index_failure = f"Indexing failed ({error!r}). Please report this, with the log."
            raise LaplasdError("internal", self.index_failure) from error
        if changed:
            for name in self.layers.consent.on:
                quiet = LAYER_QUIET[name]
                self._layer_jobs[name].run_after_quiet(quiet, at_most=quiet * MAX_QUIET_PERIODS)
            if must_scan:
                self._jobs.on_save()
        if changed or not was_ready:
            self._redaction_job.run_after_quiet(REDACTION_QUIET, at_most=math.inf)
            self._trim_job.run_within(TRIM_DELAY)
        if not was_ready:
            gc.freeze()  # or each full collection would hold up queries while it walks the graph
            self._rescan_job.run_within(self._rescan_interval())
        if self.attachments.unread or any(map(attachment_kind, changed)):
            self._attachment_job.run_within(ATTACHMENT_DELAY)
