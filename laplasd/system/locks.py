"""The lock that gives a vault a single writer."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from laplasd.system.locations import vault_key


class VaultLock:
    """An `flock` on the vault's folder, or on Windows a mutex that is named after its path.

    Neither leaves a file behind, and the system releases both when their process ends.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._descriptor = -1
        self._release: Callable[[], None] | None = None
        self._folder: os.stat_result | None = None

    def try_acquire(self) -> bool:
        """Returns False if another process holds it. Raises `OSError` without access."""
        if sys.platform == "win32":
            import pywintypes
            import win32api
            import win32event
            import winerror

            folder, name = os.stat(self._root), rf"Global\laplasd-{vault_key(self._root)}"
            try:
                mutex = win32event.CreateMutex(None, False, name)
            except pywintypes.error:  # another user has created it
                return False
            if win32api.GetLastError() == winerror.ERROR_ALREADY_EXISTS:
                mutex.Close()
                return False
            self._folder, self._release = folder, mutex.Close
        else:
            import fcntl

            descriptor = os.open(self._root, os.O_RDONLY | os.O_DIRECTORY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(descriptor)
                return False
            self._descriptor, self._folder = descriptor, os.fstat(descriptor)
            self._release = partial(os.close, descriptor)
        return True

    @property
    def is_held(self) -> bool:
        return self._release is not None

    def covers(self, path: str) -> bool:
        """Returns whether it is held, and this path leads to the locked folder."""
        try:
            return self._folder is not None and os.path.samestat(self._folder, os.stat(path))
        except OSError:
            return False

    def moved_to(self) -> str | None:
        """Returns the locked folder's new path, if it was moved and the system can tell."""
        path = self._root
        with suppress(OSError):
            if sys.platform == "linux":
                path = os.readlink(f"/proc/self/fd/{self._descriptor}")
            elif sys.platform == "darwin" and self.is_held:
                import fcntl

                found = fcntl.fcntl(self._descriptor, fcntl.F_GETPATH, bytes(1024))
                path = os.fsdecode(found.partition(b"\0")[0])
        return path if path != self._root and self.covers(path) else None

    def release(self) -> None:
        """Does nothing if it is not held."""
        if release := self._release:
            self._descriptor, self._folder, self._release = -1, None, None
            release()
