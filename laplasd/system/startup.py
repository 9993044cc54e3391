"""Makes a process behave on Windows as it does elsewhere, before it runs a command."""

import io
import os
import sys


def prepare_process() -> None:
    """Gives it UTF-8 streams that understand colours, and a safe search for programs."""
    if sys.platform != "win32":
        return
    # Windows would otherwise run a `git.exe` from the current folder, which may be a synced vault.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # pythonw.exe has none
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    if sys.stdout.isatty():
        import pywintypes
        import win32console

        virtual_terminal_processing = 0x4
        screen = win32console.GetStdHandle(win32console.STD_OUTPUT_HANDLE)
        try:
            screen.SetConsoleMode(screen.GetConsoleMode() | virtual_terminal_processing)
        except pywintypes.error:
            os.environ["NO_COLOR"] = "1"
