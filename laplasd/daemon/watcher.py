"""Events where they work, and polling, with its reason, where they do not."""

import errno
import logging
import os
from collections.abc import Callable

from laplasd.daemon.events import Events, ObserverEvents
from laplasd.device.settings import DeviceSettings
from laplasd.history import ignored
from laplasd.history.errors import HistoryError
from laplasd.history.git import Git
from laplasd.system import resources
from laplasd.vault import Watching
from laplasd_indexer.folder import offloaded_name
from laplasd_indexer.syntax.paths import is_invisible

log = logging.getLogger(__name__)

_LIMITS = {
    errno.ENOSPC: "fs.inotify.max_user_watches",
    errno.EMFILE: "fs.inotify.max_user_instances",
}


class Watcher:
    def __init__(
        self, root: str, device: DeviceSettings, state: Watching, on_hint: Callable[[str], None]
    ) -> None:
        self._root = root
        self._git = Git(root, device.git_timeout)
        self._state = state
        self._on_hint = on_hint
        self._events: Events | None = None
        self._may_start = device.watch == "events"
        state.mode, state.reason, state.last_rescan = (
            "polling",
            "The `watch` setting says so.",
            "start-up",
        )

    @property
    def is_polling(self) -> bool:
        return self._state.mode == "polling"

    def start(self) -> None:
        """Does nothing if events already work, or have failed for good."""
        if not (self._may_start and self.is_polling and os.path.isdir(self._root)):
            return
        self.close()
        try:
            if resources.has_inotify():
                from laplasd.daemon.inotify import InotifyEvents

                self._events = InotifyEvents(self._root, self, self._wants_folder)
            else:
                self._events = ObserverEvents(self._root, self)
        except OSError as error:
            self.broken(error)
        else:
            self._state.mode, self._state.reason, self._state.remedy = "events", None, None

    def close(self) -> None:
        events, self._events = self._events, None
        if events:
            events.close()

    def flush(self) -> bool:
        """Whether every earlier change has now been hinted at."""
        events = self._events
        return bool(events and not self.is_polling and events.flush() and not self.is_polling)

    def changed(self, path: str) -> None:
        folder, slash, name = path.rpartition("/")
        if name and (original := offloaded_name(name)):
            path = folder + slash + original
        if name == ".git":
            self._on_hint(folder)
        elif "/.git/" not in f"/{path}":
            self._on_hint(path)

    def lost(self, reason: str) -> None:
        self._state.last_rescan = reason
        self._on_hint("")

    def broken(self, error: OSError) -> None:
        limit = _LIMITS.get(error.errno or 0)
        self._may_start = error.errno == errno.ENOENT
        self._state.mode = "polling"
        self._state.reason = f"File events are unavailable: {error.strerror}."
        self._state.remedy = f"Raise {limit} with sysctl, then restart laplasd." if limit else None
        log.warning("%s Polling instead.", self._state.reason)
        self.lost("file events stopped")

    def _wants_folder(self, folder: str) -> bool:
        """Whatever is searched or committed."""
        if ignored.is_noise(folder + "/x"):
            return False
        if not is_invisible(folder) or folder.startswith((".obsidian", ".laplas")):
            return True  # settings count even where git ignores them
        if not folder.rpartition("/")[2].startswith("."):
            return True
        try:
            return not self._git("check-ignore", f"./{folder}", as_user=True, allow=(1,))
        except (HistoryError, OSError):
            return True
