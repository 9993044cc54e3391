"""Watches a vault through file events, and falls back to polling where they do not work.

No event says reliably that the vault's folder was deleted, moved, replaced or remounted: watches
and the lock follow the folder and not its path, and Linux reports no deletion while the lock keeps
the folder open. So the watcher compares the two itself.
"""

import errno
import logging
import os
import threading
from collections.abc import Callable

from laplasd.history import ignored
from laplasd.history.errors import HistoryError
from laplasd.history.git import Git
from laplasd.system import file_events, locks, resources
from laplasd.vault import Vault
from laplasd_indexer.paths import is_invisible, offloaded_name

log = logging.getLogger(__name__)

WAIT_FOR_REPLACEMENT = 10.0  # restoring a backup often begins by moving the vault away

_REPLACED = "the vault's folder was replaced"
# After these the folder may come back, so each poll tries to watch it again.
_FOLDER_ERRORS = (FileNotFoundError, NotADirectoryError, PermissionError)
_LIMITS = {
    errno.ENOSPC: "fs.inotify.max_user_watches",
    errno.EMFILE: "fs.inotify.max_user_instances",
}


class Watcher:
    """Passes each path that may have changed to `on_change`, and keeps the vault's `watching`.

    It calls `on_lost` with a message when the daemon should give the vault up.
    """

    def __init__(
        self,
        vault: Vault,
        lock: locks.VaultLock,
        on_change: Callable[[str], None],
        on_lost: Callable[[str], None],
    ) -> None:
        self._root = vault.root
        self._git = Git(vault.root, vault.device.git_timeout)
        self._vault_lock = lock
        self._report = on_change
        self._on_lost = on_lost
        self._events: file_events.EventSource | None = None
        self._may_start = vault.device.watch == "events"
        self._is_stale = False
        self._checking = threading.Lock()
        self._moved_to: str | None = None
        self._missing_since = 0.0
        self._state = state = vault.watching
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
        self.check_folder()
        events = self._events
        return bool(events and self.is_listening and events.flush() and self.is_listening)

    def check_folder(self) -> None:
        """Keeps the lock on whichever folder is at the vault's path.

        It costs one `stat` while all is well. Any thread may call it.
        """
        with self._checking:
            if self._vault_lock.covers(self._root):
                return
            if self._vault_lock.is_held:
                log.warning("the vault's folder has gone or been replaced")
                self._moved_to = self._vault_lock.moved_to()
                self._missing_since = resources.uptime()
                self._vault_lock.release()  # so that a daemon can start where the folder is now
                self.invalidate(_REPLACED)
            if os.path.isdir(self._root):
                self._lock_new_folder()
            elif self._moved_to and resources.uptime() > self._missing_since + WAIT_FOR_REPLACEMENT:
                self._on_lost(
                    f"The vault has moved to {self._moved_to}. Run `laplasd start` there."
                )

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

    def _lock_new_folder(self) -> None:
        try:
            is_ours = self._vault_lock.try_acquire()
        except OSError:
            return  # `status` says that it cannot be read, and the next check tries again
        if is_ours:
            log.info("watching the new folder")
            self.invalidate(_REPLACED)
        else:
            self._on_lost(f"{self._root} was replaced, and another laplasd has taken it over.")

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
