"""Shows desktop notifications, through notify-send, osascript or PowerShell.

The title and text are passed as arguments or variables, so a note's name cannot be run as code.
"""

import os
import subprocess
import sys
from contextlib import suppress

from laplasd.system import processes

_APPLESCRIPT = (
    "on run argv",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "end run",
)
# Windows shows toasts only for a registered app, so this one is sent in PowerShell's name.
_POWERSHELL = (
    "$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications,"
    " ContentType = WindowsRuntime]",
    "$toast = $manager::GetTemplateContent('ToastText02')",
    "$lines = $toast.GetElementsByTagName('text')",
    "$lines.Item(0).InnerText = $env:LAPLASD_TITLE",
    "$lines.Item(1).InnerText = $env:LAPLASD_TEXT",
    r"$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'",
    "$manager::CreateToastNotifier($app).Show($toast)",
)


def notify_desktop(title: str, text: str) -> None:
    """Shows a notification, or does nothing if this desktop cannot.

    Ignoring a failure is safe, because `laplasd status` reports the same problems.
    """
    if sys.platform == "win32":
        command = ["powershell", "-NoProfile", "-NonInteractive", "-Command", ";".join(_POWERSHELL)]
    elif sys.platform == "darwin":
        command = ["osascript", "-e", "\n".join(_APPLESCRIPT), "--", title, text]
    else:
        command = ["notify-send", "--", title, text]
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(
            command,
            env=os.environ | {"LAPLASD_TITLE": title, "LAPLASD_TEXT": text},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            **processes.DETACHED,
        )
