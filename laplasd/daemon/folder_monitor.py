"""Notices when the vault's folder is deleted, moved, replaced or remounted.

No event says so reliably: watches and the lock follow the folder and not its path, and Linux
reports no deletion while the lock keeps the folder open. So the daemon compares the two itself.
"""

import logging
import os
import threading
from collections.abc import Callable

from laplasd.system import locks, resources

log = logging.getLogger(__name__)

WAIT_FOR_REPLACEMENT = 10.0  # restoring a backup often begins by moving the vault away


class FolderMonitor:
    """Keeps the lock on whichever folder is at the vault's path.

    It calls `on_switch` when that folder has gone or is a new one, and `on_lost` with a message
    when the daemon should give the vault up.
    """

    def __init__(
        self,
        root: str,
        lock: locks.VaultLock,
        on_switch: Callable[[], None],
        on_lost: Callable[[str], None],
    ) -> None:
        self._root = root
        self._vault_lock = lock
        self._on_switch = on_switch
        self._on_lost = on_lost
        self._checking = threading.Lock()
        self._moved_to: str | None = None
        self._missing_since = 0.0

    def check(self) -> None:
        """Costs one `stat` while all is well. Any thread may call it."""
        with self._checking:
            if self._vault_lock.covers_root():
                return
            if self._vault_lock.is_held:
                log.warning("the vault's folder has gone or been replaced")
                self._moved_to = self._vault_lock.moved_to()
                self._missing_since = resources.uptime()
                self._vault_lock.release()  # so that a daemon can start where the folder is now
                self._on_switch()
            if os.path.isdir(self._root):
                self._lock_new_folder()
            elif self._moved_to and resources.uptime() > self._missing_since + WAIT_FOR_REPLACEMENT:
                self._on_lost(
                    f"The vault has moved to {self._moved_to}. Run `laplasd start` there."
                )

    def _lock_new_folder(self) -> None:
        try:
            is_ours = self._vault_lock.try_acquire()
        except OSError:
            return  # `status` says that it cannot be read, and the next check tries again
        if is_ours:
            log.info("watching the new folder")
            self._on_switch()
        else:
            self._on_lost(f"{self._root} was replaced, and another laplasd has taken it over.")
