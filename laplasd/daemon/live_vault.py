"""A vault with its watcher, its indexing thread and its clocks running."""

import gc
import logging
import threading
from contextlib import suppress

from laplasd.daemon.background_jobs import BackgroundJobs
from laplasd.daemon.clock import Clock
from laplasd.daemon.consolidator import consolidation_clock
from laplasd.daemon.layer_clocks import LayerClocks
from laplasd.daemon.reconciler import Reconciler
from laplasd.daemon.watcher import Watcher
from laplasd.device.settings import DeviceSettings, Notice
from laplasd.errors import LaplasdError
from laplasd.history import ignored
from laplasd.history.errors import HistoryError
from laplasd.inferred.served_vault import ServedVault
from laplasd.system import locations, locks, notifications
from laplasd.vault import pdfs

log = logging.getLogger(__name__)

PDF_DELAY = 1.0  # it may still be being copied


class LiveVault(ServedVault):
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
        self.socket = locations.socket_path(root)
        self._lock = lock
        self.stopping = threading.Event()
        self._watcher = Watcher(root, device, self.watching, self._on_hint)
        self._reconciler = Reconciler(self._reconcile_hints, self._poll_interval)
        self._jobs = BackgroundJobs(self, syncs=syncs)
        self._pdf_clock = Clock("pdf", self._read_pdfs_behind)
        self._consolidation_clock = consolidation_clock(self)
        self._layer_clocks = LayerClocks(self)
        self._reading_pdfs = threading.Lock()
        self.syncs_by_itself = syncs

    def start(self, *, allows_remote: bool) -> None:
        with suppress(HistoryError):  # `status` shows it, and the clock tries again
            self.committer.adopt()
            if allows_remote:
                self.syncer.allow()
        self._watcher.start()
        self._reconciler.start()
        self._jobs.start()
        self._pdf_clock.start()
        self._layer_clocks.start()
        self._consolidation_clock.start()

    def wake(self) -> None:
        self._jobs.wake()

    def stop(self) -> None:
        self.stopping.set()

    def close(self) -> None:
        """Commits and pushes what is pending."""
        self.stop()
        self._consolidation_clock.stop()
        self._layer_clocks.stop()
        self._jobs.finish()
        self._reconciler.stop()
        self._pdf_clock.stop(wait=False)
        self._watcher.close()
        super().close()

    def catch_up(self, timeout: float | None = None) -> None:
        self._reconciler.hint(self._followed_links() if self._watcher.flush() else [""])
        self._reconciler.wait(timeout)

    def read_pdfs(self) -> None:
        with self._reading_pdfs:
            for path in pdfs.supply(self.index, self.root):
                self._reconciler.hint([path])
                self._reconciler.wait(None)
                if self.stopping.is_set():
                    break

    def hear_saves(self) -> None:
        if not self._watcher.flush():
            self.committer.note([""])

    def advance(self, done: int, total: int) -> None:
        if self.stopping.is_set():
            raise LaplasdError("unavailable", "The daemon is stopping. Try again.")
        super().advance(done, total)

    def _read_pdfs_behind(self) -> None:
        with suppress(LaplasdError):  # `status` says why indexing has stopped
            self.catch_up()
            self.read_pdfs()

    def _on_hint(self, path: str) -> None:
        self._reconciler.hint([path])
        if not ignored.is_layout(path):
            self.committer.note([path])
            self._jobs.saw_writing()

    def _followed_links(self) -> set[str]:
        """No events come from behind them."""
        return set(self.folder.symlinks) if self.device.follow_symlinks else set()

    def _poll_interval(self) -> float | None:
        must_poll = self._watcher.is_polling or self.index_failure or self._followed_links()
        return self.device.poll_every if must_poll else None

    def _reconcile_hints(self, hints: set[str]) -> None:
        is_polling = self._watcher.is_polling
        if is_polling and not self.stopping.is_set() and (moved := self._lock.present_path()):
            message = f"The vault has moved to {moved}. Run `laplasd start` there."
            log.error("%s", message)
            notifications.notify_desktop("laplasd has stopped", message)
            self.stop()
        self._watcher.start()
        was_ready = self.index.ready
        try:
            changed = self.reconcile({""} if is_polling else hints or self._followed_links())
        except LaplasdError:
            raise
        except Exception as error:
            log.exception("indexing failed")
            self.index_failure = f"Indexing failed ({error!r}). Please report this, with the log."
            raise LaplasdError("internal", self.index_failure) from error
        if changed:
            self._layer_clocks.saw_change()
        if not was_ready:
            gc.freeze()  # or each full collection would hold up queries while it walks the graph
        if self.index.pdfs_unread and pdfs.can_be_read():
            self._pdf_clock.run_within(PDF_DELAY)
        if is_polling:
            # Hidden files are committed but not scanned, so only git can tell if they changed.
            self.committer.note([""])
            self._jobs.commit_eventually()
            if changed:
                self._jobs.saw_writing()
