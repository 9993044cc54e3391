"""Starts the daemon as a background process, and stops it."""

import os
import subprocess
import tempfile
from contextlib import suppress

from laplasd.daemon.access import daemon_or_lock
from laplasd.errors import LaplasdError
from laplasd.serve.client import Client, connect
from laplasd.system import locations, processes


def spawn(root: str, options: list[str]) -> Client:
    """Starts a daemon and returns a client of it. If two start at once, both get the winner."""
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
        with process.stdout:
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
        with suppress(LaplasdError):  # it may be gone before it can answer
            client.call("stop")
        client.receive()
    if not isinstance(lock := daemon_or_lock(root), Client):
        lock.release()
