"""The service manager and the SSH agent of the login session."""

import os
import re
import socket
import sys
from contextlib import suppress

_SSH_AGENTS = ("ssh-agent.socket", "openssh_agent", "gcr/ssh", "keyring/ssh")
_ONE_LOGIN = re.compile(r"/agent\.\d+$|/\.ssh/agent/")  # as `ssh-agent` names its own


def service_manager() -> str:
    return "launchd" if sys.platform == "darwin" else "systemd"


def lasting_ssh_agent() -> str | None:
    """The agent's socket, if it will have the same name after the next login."""
    runtime = os.environ.get("XDG_RUNTIME_DIR", "/nonexistent")
    own = os.environ.get("SSH_AUTH_SOCK", "")
    is_lasting = own.startswith((f"{runtime}/", os.path.expanduser("~/")))
    usual = (f"{runtime}/{name}" for name in _SSH_AGENTS)
    return (
        own
        if is_lasting and not _ONE_LOGIN.search(own)
        else next(filter(os.path.exists, usual), None)
    )


def notify_service_manager(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)
