"""One desktop notification for each spell in which the writing is not being backed up."""

import os
import threading

from laplasd.history.errors import HistoryError
from laplasd.system import notifications, resources

_NO_NEWS = ("off", "paused")  # the person's own choices
_MAY_PASS = ("offline", "busy")


class Alarm:
    def __init__(self, root: str, timeout: float) -> None:
        self._title = f"laplasd: {os.path.basename(root)} is not being backed up"
        self._timeout = timeout
        self._lock = threading.Lock()
        self._since: dict[str, float] = {}
        self._has_rung = False

    def report(self, job: str, error: HistoryError | None) -> None:
        with self._lock:
            if error is None or error.cause in _NO_NEWS:
                self._since.pop(job, None)
                self._has_rung &= bool(self._since)
                return
            lasted = resources.uptime() - self._since.setdefault(job, resources.uptime())
            if self._has_rung or (error.cause in _MAY_PASS and lasted < self._timeout):
                return
            self._has_rung = True
        notifications.notify_desktop(self._title, str(error))
