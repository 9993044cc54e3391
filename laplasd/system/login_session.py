"""What the daemon needs from the login session: its SSH agent, systemd, access and the desktop."""

import os
import re
import socket
import subprocess
import sys
from contextlib import suppress

from laplasd.system import processes

_SSH_AGENTS = ("ssh-agent.socket", "openssh_agent", "gcr/ssh", "keyring/ssh")
_ONE_LOGIN = re.compile(r"/agent\.\d+$|/\.ssh/agent/")  # the names that `ssh-agent` makes up
_PROTECTED_ON_MACOS = (
    *("~/Documents", "~/Desktop", "~/Downloads"),
    *("~/Library/Mobile Documents", "~/Library/CloudStorage", "/Volumes"),
)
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


def lasting_ssh_agent() -> str | None:
    """Returns the SSH agent's socket, if it will have the same name after the next login."""
    runtime = os.environ.get("XDG_RUNTIME_DIR", "/nonexistent")
    own = os.environ.get("SSH_AUTH_SOCK", "")
    if own.startswith((f"{runtime}/", os.path.expanduser("~/"))) and not _ONE_LOGIN.search(own):
        return own
    return next(filter(os.path.exists, (f"{runtime}/{name}" for name in _SSH_AGENTS)), None)


def notify_service_manager(message: str) -> None:
    """Sends a message such as `READY=1` to systemd, if systemd started this process."""
    if sys.platform != "win32" and (address := os.environ.get("NOTIFY_SOCKET")):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)


def privacy_advice(root: str) -> str | None:
    """Returns what to allow, if macOS keeps background programs out of this folder."""
    protected = tuple(f"{os.path.expanduser(folder)}/".lower() for folder in _PROTECTED_ON_MACOS)
    is_macos = sys.platform == "darwin"
    if not (is_macos and f"{root}/".lower().startswith(protected)):
        return None
    return (
        "macOS keeps background programs out of this folder. In System Settings → Privacy & "
        f"Security → Full Disk Access, add {os.path.realpath(sys.executable)}."
    )


def notify_desktop(title: str, text: str) -> None:
    """Shows a notification, or does nothing if this desktop cannot.

    Ignoring a failure is safe, because `laplasd status` reports the same problems. The title and
    text are passed as arguments or variables, so a note's name cannot be run as code.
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
