"""The thread that keeps the index equal to the disk, and the barrier that waits for it."""

import threading
from collections.abc import Callable, Iterable

from laplasd.errors import LaplasdError

SETTLE = 0.02  # one save is several events; nobody who asks for fresh results waits for this


class Reconciler:
    def __init__(
        self, reconcile: Callable[[set[str]], None], poll_interval: Callable[[], float | None]
    ) -> None:
        """`reconcile` is also called with no hints, at each poll."""
        self._reconcile = reconcile
        self._poll_interval = poll_interval
        self._condition = threading.Condition()
        self._hints = {""}
        self._asked = self._answered = 0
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

    def hint(self, paths: Iterable[str]) -> None:
        with self._condition:
            was_idle = not self._hints
            self._hints.update(paths)
            if was_idle:
                self._condition.notify_all()

    def wait(self, timeout: float | None) -> None:
        """Until everything hinted at so far is indexed."""
        with self._condition:
            if self._hints or self._is_busy or self._failure:
                ticket = self._asked = self._asked + 1
                self._condition.notify_all()
                self._condition.wait_for(
                    lambda: self._answered >= ticket or self._is_stopped, timeout
                )
                if self._failure:
                    raise LaplasdError(self._failure.code, str(self._failure))
                if self._answered < ticket and self._is_stopped:
                    raise LaplasdError("unavailable", "The daemon is stopping. Try again.")

    def _is_wanted(self) -> bool:
        return self._is_stopped or self._asked > self._answered

    def _run(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(
                    lambda: self._hints or self._is_wanted(), self._poll_interval()
                )
                self._condition.wait_for(self._is_wanted, SETTLE)
                if self._is_stopped:
                    return
                hints, self._hints = self._hints, set()
                ticket, self._is_busy = self._asked, True
            failure = self._attempt(hints | {""} if self._failure else hints)
            with self._condition:
                self._answered, self._failure, self._is_busy = ticket, failure, False
                self._condition.notify_all()

    def _attempt(self, hints: set[str]) -> LaplasdError | None:
        try:
            self._reconcile(hints)
        except LaplasdError as failure:
            return failure
        return None
