"""The Unix socket: a thread for each connection, so that a stalled client holds up no other."""

import os
import queue
import socket
import socketserver
import threading
from contextlib import suppress
from typing import Any

from laplasd import ops
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.serve import rpc
from laplasd.serve.rpc import MAX_CONNECTIONS, MAX_REQUEST
from laplasd.system import filesystem
from laplasd.vault.change_feed import MAX_NOTICE_PATHS

MAX_UNSENT_NOTICES = 1000


class SocketServer(socketserver.ThreadingUnixStreamServer):
    """The caller holds the vault's lock, so a socket that is already there is a dead one."""

    daemon_threads = True
    request_queue_size = MAX_CONNECTIONS

    def __init__(self, path: str, vault: ServedVault) -> None:
        self.vault = vault
        self.vacancies = threading.Semaphore(MAX_CONNECTIONS)
        filesystem.remove(path)
        super().__init__(path, _Connection)
        os.chmod(path, 0o600)

    def start(self) -> None:
        # Without an interval it sleeps until a client comes. It ends with the process.
        threading.Thread(
            target=self.serve_forever, args=(None,), name="socket", daemon=True
        ).start()


class _Connection(socketserver.StreamRequestHandler):
    server: SocketServer

    def handle(self) -> None:
        self._writing = threading.Lock()
        self._notices: queue.SimpleQueue[object] | None = None
        with suppress(OSError):
            if not self.server.vacancies.acquire(blocking=False):
                message = f"There are {MAX_CONNECTIONS} connections already. Close some."
                self.wfile.write(_line(rpc.refusal(LaplasdError("too_large", message))))
                return
            try:
                self._serve()
            finally:
                self.server.vacancies.release()
                self.server.vault.listeners.discard(self._on_change)
                if self._notices:
                    self._notices.put(None)

    def _serve(self) -> None:
        while line := self.rfile.readline(MAX_REQUEST + 1):
            with self._writing:  # so no notice overtakes the reply to `subscribe`
                if len(line) > MAX_REQUEST:
                    while line and not line.endswith(b"\n"):
                        line = self.rfile.readline(MAX_REQUEST)
                    self.wfile.write(_line(rpc.refusal(LaplasdError("too_large", rpc.TOO_LARGE))))
                elif line.strip() and (reply := rpc.answer(line, self._call)) is not None:
                    self.wfile.write(_line(reply))

    def _call(self, name: str, parameters: object) -> dict[str, Any]:
        if name == "subscribe" and self._notices is None:
            self._notices = queue.SimpleQueue()
            self.server.vault.listeners.add(self._on_change)
            threading.Thread(target=self._send_notices, args=(self._notices,), daemon=True).start()
        return ops.call(self.server.vault, name, parameters, "socket")

    def _on_change(self, revision: int, paths: list[str]) -> None:
        assert self._notices
        if self._notices.qsize() > MAX_UNSENT_NOTICES:
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)  # it has stopped reading
            return
        parameters = {
            "instance": self.server.vault.instance,
            "revision": revision,
            "paths": paths[:MAX_NOTICE_PATHS],
            "truncated": len(paths) > MAX_NOTICE_PATHS,
        }
        self._notices.put({"jsonrpc": "2.0", "method": "changed", "params": parameters})

    def _send_notices(self, notices: queue.SimpleQueue[object]) -> None:
        with suppress(OSError, ValueError):
            while notice := notices.get():
                with self._writing:
                    self.wfile.write(_line(notice))


def _line(message: object) -> bytes:
    return ops.encode(message) + b"\n"
