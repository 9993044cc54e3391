"""The lock that gives a vault a single writer."""

import fcntl
import os
from contextlib import suppress


class VaultLock:
    """An flock on the vault's own folder: it leaves no file, and ends with its process."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._descriptor: int | None = None

    def try_acquire(self) -> bool:
        descriptor = os.open(self._root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return False
        self._descriptor = descriptor
        return True

    def present_path(self) -> str | None:
        """Where the folder is now, if it was moved and the system can tell."""
        with suppress(OSError):
            path = os.readlink(f"/proc/self/fd/{self._descriptor}")
            return path if path != self._root and os.path.isdir(path) else None
        return None

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
