"""The thread that brings the index up to date with the disk, and a way to wait for it."""

import threading
from collections.abc import Callable, Iterable

from laplasd.errors import LaplasdError

DEBOUNCE = 0.02  # one save is several events; a caller that waits for the index skips this delay


class Reconciler:
    """Collects dirty paths, which may have changed, and passes them to `reconcile` in batches."""

    def __init__(
        self, reconcile: Callable[[set[str]], None], poll_interval: Callable[[], float | None]
    ) -> None:
        """While `poll_interval` gives seconds, `reconcile` also runs that often, with no paths."""
        self._reconcile = reconcile
        self._poll_interval = poll_interval
        self._condition = threading.Condition()
        self._dirty = {""}
        self._requested = self._completed = 0
        self._is_busy = self._is_stopped = False
        self._failure: LaplasdError | None = None
        self._thread = threading.Thread(target=self._run, name="index", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._condition:
            self._is_stopped = True
            self._condition.notify_all()
        self._thread.join()

    def mark_dirty(self, paths: Iterable[str]) -> None:
        with self._condition:
            was_idle = not self._dirty
            self._dirty.update(paths)
            if was_idle:
                self._condition.notify_all()

    def wake(self) -> None:
        """Has `reconcile` called soon, even if no path is dirty."""
        with self._condition:
            self._requested += 1
            self._condition.notify_all()

    def wait(self, timeout: float | None) -> None:
        """Waits until every path marked so far is indexed. Raises if indexing has failed."""
        with self._condition:
            if self._dirty or self._is_busy or self._failure or self._requested > self._completed:
                request = self._requested = self._requested + 1
                self._condition.notify_all()
                self._condition.wait_for(
                    lambda: self._completed >= request or self._is_stopped, timeout
                )
                if self._failure:
                    raise LaplasdError(self._failure.code, str(self._failure))
                if self._completed < request and self._is_stopped:
                    raise LaplasdError("unavailable", "The daemon is stopping. Try again.")

    def _is_awaited(self) -> bool:
        return self._is_stopped or self._requested > self._completed

    def _run(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(
                    lambda: self._dirty or self._is_awaited(), self._poll_interval()
                )
                self._condition.wait_for(self._is_awaited, DEBOUNCE)
                if self._is_stopped:
                    return
                paths, self._dirty = self._dirty, set()
                request, self._is_busy = self._requested, True
            failure = self._attempt(paths | {""} if self._failure else paths)
            with self._condition:
                self._completed, self._failure, self._is_busy = request, failure, False
                self._condition.notify_all()

    def _attempt(self, paths: set[str]) -> LaplasdError | None:
        try:
            self._reconcile(paths)
        except LaplasdError as failure:
            return failure
        return None
