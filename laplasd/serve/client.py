"""The socket's client. It imports little, since every query starts by importing it."""

from __future__ import annotations

import json
import os
import socket

from laplasd.errors import LaplasdError
from laplasd.system import locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Ask = Callable[[str, str, dict[str, Any]], dict[str, Any]]  # vault, operation, parameters


class Client:
    def __init__(self, path: str) -> None:
        """Raises OSError unless a daemon of this user listens there."""
        if os.stat(path).st_uid != os.getuid():
            raise PermissionError(path)
        self.socket = socket.socket(socket.AF_UNIX)
        try:
            self.socket.connect(path)
        except OSError:
            self.socket.close()
            raise
        self._lines = self.socket.makefile("rb")

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.close()
        self.socket.close()

    def call(self, name: str, parameters: object = None) -> dict[str, Any]:
        request = {"jsonrpc": "2.0", "id": 1, "method": name, "params": parameters}
        try:
            self.socket.sendall(json.dumps(request).encode() + b"\n")
            while (reply := self.receive()) and "id" not in reply:
                pass
        except OSError:
            reply = None
        if reply is None:
            raise LaplasdError("unavailable", "The daemon stopped before it answered. Try again.")
        if error := reply.get("error"):
            data = error["data"]
            raise LaplasdError(data["code"], error["message"], data["candidates"], error["code"])
        result: dict[str, Any] = reply["result"]
        return result

    def receive(self) -> dict[str, Any] | None:
        """The next message, or None once the daemon has closed the connection."""
        try:
            line = self._lines.readline()
        except ConnectionError:
            return None
        return json.loads(line) if line.endswith(b"\n") else None


def connect(root: str) -> Client | None:
    """None if no daemon runs on this vault."""
    for locate in (locations.socket_path, locations.socket_link):
        try:
            path = locate(root)
            return Client(os.readlink(path) if os.path.islink(path) else path)
        except OSError:
            continue
    return None
