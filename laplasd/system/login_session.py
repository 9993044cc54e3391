"""What a background process needs from the login session: its SSH agent, systemd, and access."""

import os
import re
import socket
import sys
from contextlib import suppress

_SSH_AGENTS = ("ssh-agent.socket", "openssh_agent", "gcr/ssh", "keyring/ssh")
_ONE_LOGIN = re.compile(r"/agent\.\d+$|/\.ssh/agent/")  # the names that `ssh-agent` makes up
_PROTECTED_ON_MACOS = (
    *("~/Documents", "~/Desktop", "~/Downloads"),
    *("~/Library/Mobile Documents", "~/Library/CloudStorage", "/Volumes"),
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
