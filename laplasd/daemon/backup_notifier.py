"""Shows a desktop notification when commits or sync stop working."""

import os
import threading

from laplasd.history.errors import HistoryError
from laplasd.system import login_session, resources

_CHOSEN_CAUSES = ("off", "paused")  # the person knows of these
_TRANSIENT_CAUSES = ("offline", "busy")


class BackupNotifier:
    """Notifies once for each outage. Being offline or busy counts only after `grace_period`."""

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
