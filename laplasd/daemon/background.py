"""Starts the daemon as a background process, and stops it."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

from laplasd.daemon.access import daemon_or_lock
from laplasd.errors import LaplasdError
from laplasd.serve.client import Client, connect
from laplasd.system import locations


def spawn(root: str, options: list[str]) -> Client:
    """Returns once it answers. If two start at once, both get the one that won."""
    # -P keeps the current folder, which may be a vault, off the import path.
    command = [
        sys.executable,
        "-P",
        "-m",
        "laplasd",
        "run",
        "--vault",
        root,
        "--detached",
        *options,
    ]
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
        while True:
            has_ended = process.poll() is not None
            if client := connect(root):
                if client.call("ping")["pid"] != process.pid:
                    process.kill()  # or it would take over as soon as the winner stops
                return client
            if has_ended:
                errors.seek(0)
                last = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                cause = last.removeprefix("laplasd: ") or f"See {locations.log_file(root)}."
                raise LaplasdError("unavailable", f"The daemon did not start. {cause}")
            time.sleep(0.01)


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
