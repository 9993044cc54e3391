"""Watches a vault through file events, and falls back to polling where they do not work."""

import errno
import logging
from collections.abc import Callable

from laplasd.device.settings import DeviceSettings
from laplasd.history import ignored
from laplasd.history.errors import HistoryError
from laplasd.history.git import Git
from laplasd.system import file_events
from laplasd.vault import Watching
from laplasd_indexer.paths import is_invisible, offloaded_name

log = logging.getLogger(__name__)

# After these the folder may come back, so each poll tries to watch it again.
_FOLDER_ERRORS = (FileNotFoundError, NotADirectoryError, PermissionError)
_LIMITS = {
    errno.ENOSPC: "fs.inotify.max_user_watches",
    errno.EMFILE: "fs.inotify.max_user_instances",
}


class Watcher:
    """Passes each path that may have changed to `on_change`, and keeps `state` for `status`."""

    def __init__(
        self, root: str, device: DeviceSettings, state: Watching, on_change: Callable[[str], None]
    ) -> None:
        self._root = root
        self._git = Git(root, device.git_timeout)
        self._state = state
        self._report = on_change
        self._events: file_events.EventSource | None = None
        self._may_start = device.watch == "events"
        self._is_stale = False
        state.mode, state.reason = "polling", "The `watch` setting says so."
        state.last_rescan = "start-up"

    @property
    def is_listening(self) -> bool:
        """Whether every change brings an event. While not, the caller must scan."""
        return self._state.mode == "events" and not self._is_stale

    def start(self) -> None:
        """Sets the watches up, unless they work already or have failed for good."""
        if self.is_listening or not self._may_start:
            return
        self.close()
        self._is_stale = False
        try:
            self._events = file_events.watch(self._root, self, self._wants_folder)
        except OSError as error:
            self.on_failure(error)
        else:
            self._state.mode, self._state.reason, self._state.remedy = "events", None, None

    def invalidate(self, reason: str) -> None:
        """Asks for a rescan, and makes the next `start` set every watch up afresh."""
        self._is_stale = True
        self.on_events_lost(reason)

    def close(self) -> None:
        events, self._events = self._events, None
        if events:
            events.close()

    def flush(self) -> bool:
        """Waits until every earlier change has been reported. Returns False if it cannot tell."""
        events = self._events
        return bool(events and self.is_listening and events.flush() and self.is_listening)

    def on_change(self, path: str) -> None:
        folder, slash, name = path.rpartition("/")
        if name and (original := offloaded_name(name)):
            path = folder + slash + original
        if name == ".git":
            self._report(folder)
        elif "/.git/" not in f"/{path}":
            self._report(path)

    def on_events_lost(self, reason: str) -> None:
        self._state.last_rescan = reason
        self._report("")

    def on_failure(self, error: OSError) -> None:
        limit = _LIMITS.get(error.errno or 0)
        reason = f"File events are unavailable: {error.strerror}."
        is_news = reason != self._state.reason
        self._may_start = isinstance(error, _FOLDER_ERRORS)
        self._state.mode, self._state.reason = "polling", reason
        self._state.remedy = f"Raise {limit} with sysctl, then restart laplasd." if limit else None
        if is_news:
            log.warning("%s Polling instead.", reason)
            self.on_events_lost("file events stopped")

    def _wants_folder(self, folder: str) -> bool:
        """Returns whether the folder holds anything that is searched or committed."""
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
