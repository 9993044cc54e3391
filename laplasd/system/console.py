"""Makes the standard streams behave on Windows as they do elsewhere."""

import io
import os
import sys


def prepare_streams() -> None:
    """Gives the process UTF-8 streams that understand colours, even if it has no console."""
    if sys.platform != "win32":
        return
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
