"""Runs a job in a thread of its own whenever it falls due."""

import logging
import math
import threading
from collections.abc import Callable

from laplasd.system import resources

log = logging.getLogger(__name__)

_RETRY_AFTER_FAULT = 10.0
_LONGEST_WAIT = 10.0  # a timed wait stands still while the machine sleeps, and `uptime` does not


class ScheduledJob:
    """A job with a timer. The job returns the seconds until it should run again, or None."""

    def __init__(self, name: str, job: Callable[[], float | None]) -> None:
        self._job = job
        self._condition = threading.Condition()
        self._deadline = self._quiet_at = math.inf
        self._is_stopped = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def stop(self, *, wait: bool = True) -> None:
        """Cancels all later runs and, with `wait`, waits for a run that is under way."""
        with self._condition:
            self._is_stopped = True
            self._condition.notify()
        if wait:
            self._thread.join()

    def run_within(self, seconds: float) -> None:
        """Runs the job after this many seconds, unless it is due earlier."""
        with self._condition:
            self._deadline = min(self._deadline, resources.uptime() + seconds)
            self._condition.notify()

    def run_after_quiet(self, seconds: float, *, at_most: float) -> None:
        """Debounces: each call puts the job off again, but only `at_most` beyond the first call."""
        with self._condition:
            now, due = resources.uptime(), self._due()
            self._quiet_at = now + seconds
            self._deadline = min(self._deadline, now + max(seconds, at_most))
            if self._due() < due:
                self._condition.notify()

    def run_later(self, seconds: float) -> None:
        """Runs the job after this many seconds, unless a quiet period will end in it anyway."""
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
                    self._condition.wait(None if wait == math.inf else min(wait, _LONGEST_WAIT))
                if self._is_stopped:
                    return
                self._deadline = self._quiet_at = math.inf
            try:
                again = self._job()
            except Exception:  # if the thread ended, the job would stop in silence
                log.exception("the %s job failed", self._thread.name)
                again = _RETRY_AFTER_FAULT
            if again is not None:
                self.run_later(again)
