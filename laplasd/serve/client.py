"""Calls operations on a running daemon. It imports little, since every query waits for it."""

from __future__ import annotations

import json

from laplasd.errors import LaplasdError
from laplasd.system import ipc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Ask = Callable[[str, str, dict[str, Any]], dict[str, Any]]  # vault, operation, parameters


class Client:
    """One connection to a daemon. Use it in a `with` block, from one thread at a time."""

    def __init__(self, connection: ipc.Connection) -> None:
        self.socket = connection
        self._lines = self.socket.makefile("rb")

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.close()
        self.socket.close()

    def call(self, name: str, parameters: object = None) -> dict[str, Any]:
        """Calls an operation and returns its result. Raises `LaplasdError`."""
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
        """Returns the next message, or None once the daemon has closed the connection."""
        try:
            line = self._lines.readline()
        except ConnectionError:
            return None
        return json.loads(line) if line.endswith(b"\n") else None


def connect(root: str) -> Client | None:
    """Returns a client of the vault's daemon, or None if none is running."""
    connection = ipc.connect(root)
    return Client(connection) if connection else None
