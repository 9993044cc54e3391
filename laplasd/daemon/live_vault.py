"""A vault with its watcher, its indexing thread and its commit clock running."""

import logging
import threading
from contextlib import suppress

from laplasd import places
from laplasd.daemon.clock import Clock
from laplasd.daemon.reconciler import Reconciler
from laplasd.daemon.watcher import Watcher
from laplasd.errors import Failure
from laplasd.history import ignored
from laplasd.history.git import Paused, Trouble
from laplasd.settings import DeviceSettings, Notice
from laplasd.vault import Vault

log = logging.getLogger(__name__)

RETRY_PAUSED = 2.0
RETRY_SKIPPED = 15.0
RETRY_FAILING = 60.0


class LiveVault(Vault):
    def __init__(self, root: str, device: DeviceSettings, device_notices: list[Notice]) -> None:
        super().__init__(root, device, device_notices)
        self.socket = places.socket_path(root)
        self.stopping = threading.Event()
        self._watcher = Watcher(root, device, self.watching, self._on_hint)
        self._reconciler = Reconciler(self._reconcile_hints, self._poll_interval)
        self._commit_clock = Clock("commit", self._commit_on_time)

    def start(self) -> None:
        with suppress(Trouble):  # `status` shows it, and the clock tries again
            self.committer.adopt()
        self._watcher.start()
        self._reconciler.start()
        self._commit_clock.start()
        self._saw_writing()

    def stop(self) -> None:
        self.stopping.set()

    def close(self) -> None:
        """Commits what is pending."""
        self.stop()
        self._commit_clock.stop()
        self.hear_saves()
        with suppress(Trouble):
            self.committer.commit()
        self._reconciler.stop()
        self._watcher.close()
        super().close()

    def catch_up(self, patience: float | None = None) -> None:
        self._reconciler.hint(self._followed_links() if self._watcher.flush() else [""])
        self._reconciler.wait(patience)

    def hear_saves(self) -> None:
        if not self._watcher.flush():
            self.committer.note([""])

    def advance(self, done: int, total: int) -> None:
        if self.stopping.is_set():
            raise Failure("unavailable", "The daemon is stopping. Try again.")
        super().advance(done, total)

    def _on_hint(self, path: str) -> None:
        self._reconciler.hint([path])
        if not ignored.is_layout(path):
            self.committer.note([path])
            self._saw_writing()

    def _saw_writing(self) -> None:
        device = self.device
        self._commit_clock.run_after_quiet(
            device.commit_after, at_most=device.commit_at_least_every
        )

    def _followed_links(self) -> set[str]:
        """No events come from behind them."""
        return set(self.folder.symlinks) if self.device.follow_symlinks else set()

    def _poll_interval(self) -> float | None:
        must_poll = self._watcher.is_polling or self.index_failure or self._followed_links()
        return self.device.poll_every if must_poll else None

    def _reconcile_hints(self, hints: set[str]) -> None:
        is_polling = self._watcher.is_polling
        self._watcher.start()
        try:
            changed = self.reconcile({""} if is_polling else hints or self._followed_links())
        except Failure:
            raise
        except Exception as error:
            log.exception("indexing failed")
            self.index_failure = f"Indexing failed ({error!r}). Please report this, with the log."
            raise Failure("internal", self.index_failure) from error
        if is_polling:
            # Hidden files are committed but not scanned, so only git can tell if they changed.
            self.committer.note([""])
            self._commit_clock.run_within(self.device.commit_at_least_every)
            if changed:
                self._saw_writing()

    def _commit_on_time(self) -> float | None:
        try:
            self.committer.commit(yield_to_person=True)
        except Trouble as trouble:
            return RETRY_PAUSED if isinstance(trouble, Paused) else RETRY_FAILING
        return RETRY_SKIPPED if self.committer.should_retry else None
