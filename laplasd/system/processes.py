"""Starting and ending child processes, and noticing a request to end this one."""

import os
import shlex
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_SECONDS_TO_END = 2

# Options for `subprocess.Popen`. The child has no terminal or console window, is out of reach of
# our Ctrl-C, and can be ended together with its own children by `end_with_children`.
DETACHED: dict[str, Any]
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    DETACHED = {"start_new_session": True}


def laplasd_command(*arguments: str, windowless: bool = False) -> list[str]:
    """Returns the command line that runs this installation of laplasd.

    On Windows, `windowless` chooses the interpreter that opens no console.
    """
    python = sys.executable
    if sys.platform == "win32":
        name = "pythonw.exe" if windowless else "python.exe"
        python = os.path.join(os.path.dirname(python), name)
    # -P keeps the current folder, which may be a vault, off the import path.
    return [python, "-P", "-m", "laplasd", *arguments]


def shell_quoted(word: str) -> str:
    """Quotes a word of a command that is shown for a person to paste into their shell."""
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)


def end_with_children(process: subprocess.Popen[bytes]) -> None:
    """Ends a child that was started with `DETACHED`, and whatever it has started."""
    if sys.platform == "win32":
        if process.poll() is None:
            command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(command, capture_output=True, **DETACHED)
            process.kill()
        return
    for ending in (signal.SIGTERM, signal.SIGKILL):  # SIGTERM lets git remove its lock files
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, ending)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_END)


def on_termination(stop: Callable[[], None]) -> None:
    """Calls `stop` in a thread of its own at Ctrl-C, at a hang-up, or when told to terminate.

    An ordinary handler would not do: any thread may get the signal, and Python runs no handler
    while the main thread waits.
    """
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())
    for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGBREAK"):
        if number := getattr(signal, name, None):
            signal.signal(number, lambda *_: None)

    def listen() -> None:
        with receiver, sender:
            receiver.recv(1)
            stop()
            while receiver.recv(1):  # later signals must not cut the last commit short
                pass

    threading.Thread(target=listen, name="signals", daemon=True).start()
