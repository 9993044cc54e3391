"""Serves the operations and the web view over loopback HTTP, for browsers and sandboxed apps."""

import asyncio
import re
import secrets
import socket
import threading
from collections import deque
from typing import Any

import anyio
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from laplasd import ops
from laplasd.device.http_access import HttpAccess
from laplasd.inferred.served_vault import ServedVault
from laplasd.serve import rpc
from laplasd.system import locations

# Logseq's plugin frames, Obsidian, and pages on this machine. Each still needs the token.
_ORIGINS = (
    r"lsp://logseq\.(io|com)|app://obsidian\.md|file://|null"
    r"|http://(127\.0\.0\.1|localhost)(:\d+)?"
)
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "media-src data:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-cache"),
]


class HttpServer:
    """Runs uvicorn in a thread of its own, from construction until `close`."""

    def __init__(self, vault: ServedVault, listener: socket.socket, access: HttpAccess) -> None:
        self.access = access
        self.tickets: deque[str] = deque(maxlen=8)
        self._call = lambda name, given: ops.call(vault, name, given, "http")
        self._threads = anyio.CapacityLimiter(rpc.MAX_CONNECTIONS)  # each `wait` holds one
        pages = StaticFiles(
            directory=locations.bundled("plugins/web/bundle"), html=True, check_dir=False
        )
        routes = [
            Route("/rpc", self._rpc, methods=["POST"]),
            Route("/open/{ticket}", self._redeem_ticket),
            Mount("/", pages),
        ]
        self._app = CORSMiddleware(
            Starlette(routes=routes),
            allow_origin_regex=_ORIGINS,
            allow_methods=["POST"],
            allow_headers=["Authorization", "Content-Type"],
            allow_private_network=True,
        )
        config = uvicorn.Config(
            self._check_host_and_origin,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            headers=_HEADERS,
            limit_concurrency=rpc.MAX_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = _IdleServer(config)
        self._thread = threading.Thread(
            target=self._uvicorn.run, args=([listener],), name="http", daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        self._uvicorn.stopping.set()
        self._thread.join()

    async def _check_host_and_origin(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Turns away other sites, even one that has pointed its own name at this machine."""
        headers, port = Headers(scope=scope), self.access.port
        if headers.get("host") not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            app: Any = _error_response(403, "forbidden", f"Use the address {self.access.origin}.")
        elif not re.fullmatch(_ORIGINS, headers.get("origin", "null")):
            app = _error_response(403, "forbidden", "Pages of other sites may not call laplasd.")
        else:
            app = self._app
        await app(scope, receive, send)

    async def _rpc(self, request: Request) -> Response:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not _is_same_secret(token.strip(), self.access.token):
            return _error_response(
                401, "forbidden", "The token is missing or old. Run `laplasd ui`."
            )
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > rpc.MAX_REQUEST:
                    return _error_response(413, "too_large", rpc.TOO_LARGE)
        except ClientDisconnect:
            return Response(status_code=400)
        reply = await anyio.to_thread.run_sync(
            rpc.answer, bytes(body), self._call, limiter=self._threads, abandon_on_cancel=True
        )
        return Response(reply, 200 if reply else 204, media_type="application/json")

    async def _redeem_ticket(self, request: Request) -> Response:
        """Gives the token for a one-time ticket. Other users can read a browser's command line."""
        given = request.path_params["ticket"]
        if not any(_is_same_secret(given, ticket) for ticket in list(self.tickets)):
            return RedirectResponse("/")
        self.tickets.remove(given)
        return RedirectResponse(f"/#token={self.access.token}")


class _IdleServer(uvicorn.Server):
    """A uvicorn server that sleeps until it is stopped, instead of waking ten times a second."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping = threading.Event()

    async def main_loop(self) -> None:
        await self.on_tick(0)  # which takes up the configured headers
        await asyncio.to_thread(self.stopping.wait)


def _is_same_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _error_response(status: int, code: str, message: str) -> Response:
    return Response(rpc.refusal(code, message), status, media_type="application/json")
