"""One desktop notification for each spell in which the writing is not being backed up."""

import os
import threading

from laplasd import system
from laplasd.history.git import Trouble

_NO_NEWS = ("off", "paused")  # the person's own choices
_MAY_PASS = ("offline", "busy")


class Alarm:
    def __init__(self, root: str, patience: float) -> None:
        self._title = f"laplasd: {os.path.basename(root)} is not being backed up"
        self._patience = patience
        self._lock = threading.Lock()
        self._since: dict[str, float] = {}
        self._has_rung = False

    def report(self, job: str, trouble: Trouble | None) -> None:
        with self._lock:
            if trouble is None or trouble.cause in _NO_NEWS:
                self._since.pop(job, None)
                self._has_rung &= bool(self._since)
                return
            lasted = system.uptime() - self._since.setdefault(job, system.uptime())
            if self._has_rung or (trouble.cause in _MAY_PASS and lasted < self._patience):
                return
            self._has_rung = True
        system.notify_desktop(self._title, str(trouble))
