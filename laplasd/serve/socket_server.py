"""Serves JSON-RPC on the local socket or named pipe, one message a line.

Each connection has a thread of its own, so that a stalled client holds up no other.
"""

import logging
import queue
import socket
import threading
import time
from contextlib import suppress
from typing import Any

from laplasd import ops
from laplasd.inferred.served_vault import ServedVault
from laplasd.serve import rpc
from laplasd.serve.rpc import MAX_CONNECTIONS, MAX_REQUEST
from laplasd.system import ipc
from laplasd.vault.change_feed import MAX_NOTICE_PATHS

log = logging.getLogger(__name__)

MAX_UNSENT_NOTIFICATIONS = 1000
_RETRY_ACCEPT = 1.0


class SocketServer:
    """Accepts clients for one vault. Its threads end with the process."""

    def __init__(self, vault: ServedVault) -> None:
        self._vault = vault
        self._listener: ipc.Listener | None = None
        self._free_slots = threading.Semaphore(MAX_CONNECTIONS)

    def ensure_listening(self) -> None:
        """Opens the endpoint, or a new one if clients can no longer find the old."""
        if self._listener and self._listener.is_published():
            return
        self._listener = listener = ipc.Listener(self._vault.root, MAX_CONNECTIONS)
        self._vault.socket = listener.address
        log.info("listening on %s", listener.address)
        threading.Thread(target=self._accept, args=(listener,), name="socket", daemon=True).start()

    def close(self) -> None:
        """Turns new clients away. Open connections last until the process ends."""
        if self._listener:
            self._listener.unpublish()

    def _accept(self, listener: ipc.Listener) -> None:
        while listener is self._listener:
            try:
                connection = listener.accept()
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()
            except (OSError, RuntimeError) as error:  # no file descriptor or thread is left
                log.warning("cannot accept a client: %s", error)
                time.sleep(_RETRY_ACCEPT)

    def _serve(self, connection: ipc.Connection) -> None:
        with connection, suppress(OSError):
            if not self._free_slots.acquire(blocking=False):
                message = f"There are {MAX_CONNECTIONS} connections already. Close some."
                connection.sendall(rpc.refusal("too_large", message) + b"\n")
                return
            try:
                _ClientSession(self._vault, connection).run()
            finally:
                self._free_slots.release()


class _ClientSession:
    """Answers one client's requests in order, and sends it notifications once it subscribes."""

    def __init__(self, vault: ServedVault, connection: ipc.Connection) -> None:
        self._vault = vault
        self._connection = connection
        self._writing = threading.Lock()
        self._notifications: queue.SimpleQueue[object] = queue.SimpleQueue()

    def run(self) -> None:
        try:
            with self._connection.makefile("rb") as requests:
                while line := requests.readline(MAX_REQUEST + 1):
                    is_too_large = len(line) > MAX_REQUEST
                    while is_too_large and line and not line.endswith(b"\n"):
                        line = requests.readline(MAX_REQUEST)
                    with self._writing:  # so no notification overtakes the reply to `subscribe`
                        if is_too_large:
                            self._connection.sendall(
                                rpc.refusal("too_large", rpc.TOO_LARGE) + b"\n"
                            )
                        elif line.strip() and (reply := rpc.answer(line, self._call)):
                            self._connection.sendall(reply + b"\n")
        finally:
            self._vault.listeners.discard(self._on_change)
            self._notifications.put(None)

    def _call(self, name: str, parameters: object) -> dict[str, Any]:
        if name == "subscribe" and self._on_change not in self._vault.listeners:
            self._vault.listeners.add(self._on_change)
            threading.Thread(target=self._send_notifications, daemon=True).start()
        return ops.call(self._vault, name, parameters, "socket")

    def _on_change(self, revision: int, paths: list[str]) -> None:
        if self._notifications.qsize() > MAX_UNSENT_NOTIFICATIONS:
            with suppress(OSError):
                self._connection.shutdown(socket.SHUT_RDWR)  # the client has stopped reading
            return
        parameters = {
            "instance": self._vault.instance,
            "revision": revision,
            "paths": paths[:MAX_NOTICE_PATHS],
            "truncated": len(paths) > MAX_NOTICE_PATHS,
        }
        self._notifications.put({"jsonrpc": "2.0", "method": "changed", "params": parameters})

    def _send_notifications(self) -> None:
        with suppress(OSError):
            while notification := self._notifications.get():
                with self._writing:
                    self._connection.sendall(ops.encode(notification) + b"\n")
