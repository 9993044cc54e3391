"""Keeps a vault to one writer: either reach its daemon, or take its lock."""

import sys
import time

from laplasd.errors import LaplasdError
from laplasd.serve.client import Client, connect
from laplasd.system import locks

LOCK_TIMEOUT = 60.0
_ANNOUNCE_AFTER = 2.0


def daemon_or_lock(root: str) -> Client | locks.VaultLock:
    """Returns a client of the vault's daemon or, if there is none, the vault's lock.

    It waits while another command, or a daemon that is starting or stopping, has the lock.
    """
    lock, began, has_announced = locks.VaultLock(root), time.monotonic(), False
    # The daemon is tried first, since it takes a moment to lock a folder that has been replaced.
    while not (client := connect(root)):
        if lock.try_acquire():
            return lock
        waited = time.monotonic() - began
        if waited > LOCK_TIMEOUT:
            message = (
                f"Another laplasd holds {root} and does not answer here. Stop it, or wait for it."
            )
            raise LaplasdError("busy", message)
        if waited > _ANNOUNCE_AFTER and not has_announced:
            print("Waiting for another laplasd to finish with this vault…", file=sys.stderr)
            has_announced = True
        time.sleep(0.02)
    return client
