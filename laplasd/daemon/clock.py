"""A thread that does one job when it falls due."""

import logging
import math
import threading
from collections.abc import Callable

from laplasd.system import resources

log = logging.getLogger(__name__)

_RETRY_AFTER_FAULT = 10.0
_WAKE_CHECK = 10.0  # a wait stands still while the machine sleeps, and `uptime` does not


class Clock:
    """`job` returns the seconds until it wants to run again, or None."""

    def __init__(self, name: str, job: Callable[[], float | None]) -> None:
        self._job = job
        self._condition = threading.Condition()
        self._deadline = self._quiet_at = math.inf
        self._is_stopped = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self, *, wait: bool = True) -> None:
        """`wait` is for a job that is under way."""
        with self._condition:
            self._is_stopped = True
            self._condition.notify()
        if wait and self._thread.is_alive():
            self._thread.join()

    def run_within(self, seconds: float) -> None:
        with self._condition:
            self._deadline = min(self._deadline, resources.uptime() + seconds)
            self._condition.notify()

    def run_after_quiet(self, seconds: float, *, at_most: float) -> None:
        """Each call puts the job off again, but no further than `at_most` from the first."""
        with self._condition:
            now, due = resources.uptime(), self._due()
            self._quiet_at = now + seconds
            self._deadline = min(self._deadline, now + max(seconds, at_most))
            if self._due() < due:
                self._condition.notify()

    def retry_in(self, seconds: float) -> None:
        """Unless a quiet period is running, which ends in the job anyway."""
        with self._condition:
            if self._quiet_at == math.inf:
                self._quiet_at = resources.uptime() + seconds
                self._condition.notify()

    def _due(self) -> float:
        return min(self._deadline, self._quiet_at)

    def _run(self) -> None:
        while True:
            with self._condition:
                while not self._is_stopped and (wait := self._due() - resources.uptime()) > 0:
                    self._condition.wait(None if wait == math.inf else min(wait, _WAKE_CHECK))
                if self._is_stopped:
                    return
                self._deadline = self._quiet_at = math.inf
            try:
                again = self._job()
            except Exception:  # a clock that ended would fail in silence
                log.exception("the %s clock's job failed", self._thread.name)
                again = _RETRY_AFTER_FAULT
            if again is not None:
                self.retry_in(again)
