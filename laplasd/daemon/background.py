"""Reaches a vault's one writer from another process: starts, awaits and stops the daemon."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress

from laplasd.errors import LaplasdError
from laplasd.serve.client import Client, connect
from laplasd.system import locations, locks, processes
from laplasd.system.waits import Wait

LOCK_TIMEOUT = 60.0


def daemon_or_lock(root: str, timeout: float = LOCK_TIMEOUT) -> Client | locks.VaultLock:
    """Returns a client of the vault's daemon or, if there is none, the vault's lock.

    It waits while another command, or a daemon that is starting or stopping, has the lock.
    """
    lock = locks.VaultLock(root)
    with Wait("another laplasd to finish with this vault") as wait:
        # The daemon comes first, since it takes a moment to lock a folder that has been replaced.
        while not (client := connect(root)):
            if lock.try_acquire():
                return lock
            if time.monotonic() > wait.began + timeout:
                message = f"Another laplasd holds {root} and does not answer here."
                raise LaplasdError("busy", f"{message} Stop it, or wait for it.")
            time.sleep(0.02)
    return client


def spawn(root: str, options: list[str]) -> Client:
    """Returns a client of the daemon, which it starts unless one runs or is about to."""
    if isinstance(holder := daemon_or_lock(root), Client):
        return holder
    holder.release()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            processes.laplasd_command("run", "--vault", root, "--detached", *options),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            **processes.DETACHED,
        )
        assert process.stdout
        with process.stdout, Wait("the daemon to start"):
            process.stdout.readline()  # it ends with `report_ready`, or when the process does
        if client := connect(root):
            return client
        errors.seek(0)
        last_line = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
    cause = last_line.removeprefix("laplasd: ") or f"See {locations.log_file(root)}."
    raise LaplasdError("unavailable", f"The daemon did not start. {cause}")


def report_ready() -> None:
    """Tells `spawn` that this daemon answers. From then on its output goes only to the log."""
    with suppress(OSError):  # the caller may have given up waiting
        os.write(1, b"ready\n")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for standard_stream in (1, 2):
        os.dup2(nowhere, standard_stream)
    os.close(nowhere)


def stop(root: str, client: Client) -> None:
    """Stops the daemon, and waits until it has made its last commit and released the lock."""
    with client:
        client.call("ping")  # which raises if it is suspended
        with suppress(LaplasdError):  # it may be gone before it can answer
            client.call("stop")
        with Wait("the daemon's last commit and push"):
            client.receive()
    if not isinstance(lock := daemon_or_lock(root), Client):
        lock.release()
