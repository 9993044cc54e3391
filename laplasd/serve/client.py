"""Calls operations on a running daemon. It imports little, since every query waits for it."""

from __future__ import annotations

import json

from laplasd.errors import LaplasdError
from laplasd.system import ipc, waits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Ask = Callable[[str, str, dict[str, Any]], dict[str, Any]]  # vault, operation, parameters

PING_EVERY = 1.0  # seconds, while an answer is outstanding
MAX_SILENCE = 8.0  # a daemon that is merely busy answers a ping long before this


class Client:
    """One connection to a daemon. Use it in a `with` block, from one thread at a time."""

    def __init__(self, root: str, connection: ipc.Connection) -> None:
        self.root = root
        self.socket = connection
        self._unread = bytearray()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def call(self, name: str, parameters: object = None) -> dict[str, Any]:
        """Calls an operation and returns its result. Raises `LaplasdError`.

        It waits for as long as the daemon shows that it is alive.
        """
        try:
            self._send(name, parameters)
            if not self._has_message(PING_EVERY):
                self._wait_while_alive(name)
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
        self._has_message(None)
        line, end, self._unread = self._unread.partition(b"\n")
        return json.loads(line) if end else None

    def _send(self, name: str, parameters: object = None) -> None:
        request = {"jsonrpc": "2.0", "id": 1, "method": name, "params": parameters}
        self.socket.sendall(json.dumps(request).encode() + b"\n")

    def _has_message(self, timeout: float | None) -> bool:
        """Reads until a message is whole or the connection ends. Returns False at the timeout."""
        piece: bytes | bytearray = self._unread
        while b"\n" not in piece:
            try:
                self.socket.settimeout(timeout)
                if not (piece := self.socket.recv(1 << 16)):
                    break
            except TimeoutError:
                return False
            except ConnectionError:
                break
            finally:
                self.socket.settimeout(None)
            self._unread += piece
        return True

    def _wait_while_alive(self, name: str) -> None:
        """Waits for the answer, and asks on another connection what the daemon is doing."""
        with waits.Wait("the daemon, which is stopping") as wait:
            while True:
                if probe := connect(self.root):
                    with probe:
                        probe._send("ping")
                        if not probe._has_message(PING_EVERY):
                            wait.what = "the daemon, which does not answer"
                            if not probe._has_message(MAX_SILENCE - PING_EVERY):
                                raise self._unresponsive(name)
                        wait.what = _awaited(name, (probe.receive() or {}).get("result") or {})
                if self._has_message(PING_EVERY):
                    return

    def _unresponsive(self, name: str) -> LaplasdError:
        pid = ipc.peer_pid(self.socket)
        resume = f"Resume it with `kill -CONT {pid}`, or end it" if pid else "End its process"
        return LaplasdError(
            "unavailable",
            f"The daemon of {self.root} does not answer: it is suspended or stuck. "
            + ("" if name == "ping" else "It may still do what was asked. ")
            + f"{resume} and run `laplasd start`.",
        )


def _awaited(name: str, pong: dict[str, Any]) -> str:
    """Says what holds up an operation, by the daemon's answer to a ping."""
    indexing = pong.get("indexing")
    if indexing and (indexing["total"] or not pong["ready"]):
        return waits.for_index(indexing["done"], indexing["total"])
    return pong.get("waiting_for") or f"the daemon to finish `{name}`"


def connect(root: str) -> Client | None:
    """Returns a client of the vault's daemon, or None if none is running."""
    connection = ipc.connect(root)
    return Client(root, connection) if connection else None
