"""One writer a vault: reach the daemon that holds its lock, or take the lock."""

import sys
import time

from laplasd.errors import LaplasdError
from laplasd.serve.client import Client, connect
from laplasd.system import locks

LOCK_TIMEOUT = 60.0
_SAY_AFTER = 2.0


def daemon_or_lock(root: str) -> Client | locks.VaultLock:
    """Waits while another command, or a daemon that is starting or stopping, has the lock."""
    lock, began, has_said = locks.VaultLock(root), time.monotonic(), False
    while not lock.try_acquire():
        if client := connect(root):
            return client
        waited = time.monotonic() - began
        if waited > LOCK_TIMEOUT:
            message = (
                f"Another laplasd holds {root} and does not answer here. Stop it, or wait for it."
            )
            raise LaplasdError("busy", message)
        if waited > _SAY_AFTER and not has_said:
            print("Waiting for another laplasd to finish with this vault…", file=sys.stderr)
            has_said = True
        time.sleep(0.02)
    return lock
