"""Stores the port and token of each vault's HTTP server. While there are none, HTTP is off."""

import json
import os
import secrets
from typing import Protocol

import msgspec
from msgspec import Struct, field

from laplasd.device import registry
from laplasd.system import filesystem, locations, state_files


class HttpAccess(Struct, kw_only=True):
    """What a client needs to reach one vault over HTTP."""

    version: int = 1
    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32))

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"


class HttpControl(Protocol):
    """What the operations need from the daemon's HTTP service."""

    problem: str | None

    def turn_on(self) -> HttpAccess: ...
    def turn_off(self) -> None: ...
    def ticket(self) -> str: ...


def load(root: str) -> HttpAccess | None:
    """Returns the stored port and token, or None if HTTP is off."""
    return state_files.load(_file(root), HttpAccess)


def store(root: str, access: HttpAccess | None) -> None:
    """Stores the port and token, or forgets them if `access` is None."""
    locations.make_private(os.path.dirname(_file(root)))
    state_files.write(_file(root), msgspec.json.encode(access) if access else None, private=True)
    if os.path.isdir(logseq_plugin_folder()):
        write_logseq_connections()


def logseq_plugin_folder() -> str:
    return f"{locations.data_folder()}/logseq-plugin"


def write_logseq_connections() -> None:
    """Lists every vault's address and token in a script beside the Logseq plugin.

    The plugin can load only its own files, and a token must not lie among a graph's synced ones.
    """
    connections = {}
    for root in registry.registered():
        try:
            if access := load(root):
                connections[root] = {"origin": access.origin, "token": access.token}
        except (OSError, ValueError, state_files.NewerFormat):
            continue  # that vault's `status` says so
    script = f"window.laplasdConnections = {json.dumps(connections)};\n"
    filesystem.write_durably(
        f"{logseq_plugin_folder()}/connections.js", script.encode(), private=True
    )


def _file(root: str) -> str:
    return f"{locations.data_folder()}/http/{locations.vault_key(root)}.json"
