"""The job that brings the index up to date with the disk, and a way to wait for it."""

import threading
from collections.abc import Callable, Iterable

from laplasd.daemon.scheduled_job import ScheduledJob
from laplasd.errors import LaplasdError

DEBOUNCE = 0.02  # one save is several events; a caller that waits for the index skips this delay


class Reconciler(ScheduledJob):
    """Collects dirty paths, which may have changed, and passes them to `reconcile` in batches."""

    def __init__(
        self, reconcile: Callable[[set[str]], None], poll_interval: Callable[[], float | None]
    ) -> None:
        """While `poll_interval` gives seconds, `reconcile` also runs that often, with no paths."""
        super().__init__("index", self._run_batch)
        self._reconcile = reconcile
        self._poll_interval = poll_interval
        self._progress = threading.Condition()
        self._dirty = {""}
        self._requested = self._completed = 0
        self._is_busy = False
        self._failure: LaplasdError | None = None

    def stop(self, *, wait: bool = True) -> None:
        super().stop(wait=wait)
        with self._progress:
            self._progress.notify_all()

    def mark_dirty(self, paths: Iterable[str]) -> None:
        with self._progress:
            was_idle = not self._dirty
            self._dirty.update(paths)
            if was_idle and self._dirty:
                self.run_within(DEBOUNCE)

    def wake(self) -> int:
        """Has `reconcile` called at once, even if no path is dirty. Returns a request number."""
        with self._progress:
            self._requested += 1
            self.run_within(0)
            return self._requested

    def wait(self, timeout: float | None) -> None:
        """Waits until every path marked so far is indexed. Raises if indexing has failed."""
        with self._progress:
            if self._dirty or self._is_busy or self._failure or self._requested > self._completed:
                request = self.wake()
                self._progress.wait_for(
                    lambda: self._completed >= request or self._is_stopped, timeout
                )
                if self._failure:
                    raise LaplasdError(self._failure.code, str(self._failure))
                if self._completed < request and self._is_stopped:
                    raise LaplasdError("unavailable", "The daemon is stopping. Try again.")

    def _run_batch(self) -> float | None:
        with self._progress:
            paths, self._dirty = self._dirty, set()
            request, self._is_busy = self._requested, True
        failure = None
        try:
            self._reconcile(paths | {""} if self._failure else paths)
        except LaplasdError as error:
            failure = error
        with self._progress:
            self._completed, self._failure, self._is_busy = request, failure, False
            self._progress.notify_all()
        return self._poll_interval()
