"""Desktop notifications."""

import subprocess
import sys
from contextlib import suppress


def notify_desktop(title: str, text: str) -> None:
    script = (
        "on run words",
        "display notification (item 2 of words) with title (item 1 of words)",
        "end run",
    )
    command = (
        ["osascript", *(f"-e{line}" for line in script)]
        if sys.platform == "darwin"
        else ["notify-send", "--"]
    )
    with suppress(OSError, subprocess.TimeoutExpired):  # `status` says the same
        subprocess.run(
            [*command, title, text], stdin=subprocess.DEVNULL, capture_output=True, timeout=10
        )
