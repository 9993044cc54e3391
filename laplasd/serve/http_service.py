"""Turns the HTTP server on and off, and imports its libraries only once it is on."""

import logging
import secrets
import socket
import threading
from typing import TYPE_CHECKING

from laplasd.device import http_access
from laplasd.device.http_access import HttpAccess
from laplasd.inferred.served_vault import ServedVault
from laplasd.system.state_files import NewerFormat

if TYPE_CHECKING:
    from laplasd.serve.http_server import HttpServer

log = logging.getLogger(__name__)


class HttpService:
    """Keeps a vault's HTTP server in step with the port and token stored on this device."""

    def __init__(self, vault: ServedVault) -> None:
        self.problem: str | None = None
        self._vault = vault
        self._server: HttpServer | None = None
        self._lock = threading.Lock()

    def resume(self) -> None:
        """Starts the server if it was left on. If it cannot, `problem` says why."""
        try:
            if stored := http_access.load(self._vault.root):
                self._serve(_listen(stored.port), stored)
        except NewerFormat as error:
            self.problem = str(error)
        except (OSError, ValueError) as error:
            self.problem = (
                f"The web view and the Logseq plugin cannot be served ({error}). "
                "Run `laplasd ui` to take another port."
            )

    def turn_on(self) -> HttpAccess:
        """Starts the server, now and at every later start, and returns its port and token."""
        with self._lock:
            if not self._server:
                self.resume()
            if not self._server:
                # A new token too, since whatever holds the old port may have been sent the old one.
                listener = _listen(0)
                fresh = HttpAccess(port=listener.getsockname()[1])
                http_access.store(self._vault.root, fresh)
                self._serve(listener, fresh)
            assert self._server
            return self._server.access

    def turn_off(self) -> None:
        """Stops the server, and forgets its port and token."""
        with self._lock:
            http_access.store(self._vault.root, None)
            self.problem = None
            self.close()

    def ticket(self) -> str:
        """Returns a secret that a browser can exchange for the token, once."""
        assert self._server
        self._server.tickets.append(ticket := secrets.token_urlsafe(16))
        return ticket

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None

    def _serve(self, listener: socket.socket, access: HttpAccess) -> None:
        from laplasd.serve.http_server import HttpServer

        self._server, self.problem = HttpServer(self._vault, listener, access), None
        log.info("serving %s", access.origin)


def _listen(port: int) -> socket.socket:
    listener = socket.create_server(("127.0.0.1", port), backlog=512)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener
