"""The operations and the web view over loopback HTTP, for clients that have no Unix sockets."""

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
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.serve import rpc
from laplasd.system import locations

# Logseq's plugin frames, and pages on this machine. Each still needs the token.
_ORIGINS = r"lsp://logseq\.(io|com)|file://|null|http://(127\.0\.0\.1|localhost)(:\d+)?"
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-cache"),
]


class HttpServer:
    def __init__(self, vault: ServedVault, listener: socket.socket, access: HttpAccess) -> None:
        self.access = access
        self.tickets: deque[str] = deque(maxlen=8)
        self._vault = vault
        self._threads = anyio.CapacityLimiter(rpc.MAX_CONNECTIONS)  # each `wait` holds one
        pages = StaticFiles(
            directory=locations.bundled("plugins/web/bundle"), html=True, check_dir=False
        )
        routes = [
            Route("/rpc", self._rpc, methods=["POST"]),
            Route("/open/{ticket}", self._open),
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
            self._guarded,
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
        self._uvicorn = _Sleeper(config)
        self._thread = threading.Thread(
            target=self._uvicorn.run, args=([listener],), name="http", daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        self._uvicorn.ending.set()
        self._thread.join()

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The check of Host stops a site that has pointed its own name at this machine."""
        headers, port = Headers(scope=scope), self.access.port
        if headers.get("host") not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            app: Any = _refusal(403, "forbidden", f"Use the address {self.access.origin}.")
        elif not re.fullmatch(_ORIGINS, headers.get("origin", "null")):
            app = _refusal(403, "forbidden", "Pages of other sites may not call laplasd.")
        else:
            app = self._app
        await app(scope, receive, send)

    async def _rpc(self, request: Request) -> Response:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not _same(token.strip(), self.access.token):
            return _refusal(401, "forbidden", "The token is missing or old. Run `laplasd ui`.")
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > rpc.MAX_REQUEST:
                    return _refusal(413, "too_large", rpc.TOO_LARGE)
        except ClientDisconnect:
            return Response(status_code=400)
        reply = await anyio.to_thread.run_sync(
            self._answer, bytes(body), limiter=self._threads, abandon_on_cancel=True
        )
        return Response(reply, 200 if reply else 204, media_type="application/json")

    def _answer(self, body: bytes) -> bytes:
        reply = rpc.answer(body, lambda name, given: ops.call(self._vault, name, given, "http"))
        return b"" if reply is None else ops.encode(reply)

    async def _open(self, request: Request) -> Response:
        """Other users can read a browser's command line, so that holds a ticket for one visit."""
        given = request.path_params["ticket"]
        if not any(_same(given, ticket) for ticket in list(self.tickets)):
            return RedirectResponse("/")
        self.tickets.remove(given)
        return RedirectResponse(f"/#token={self.access.token}")


class _Sleeper(uvicorn.Server):
    """uvicorn's own loop wakes ten times a second, and an idle daemon should not."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.ending = threading.Event()

    async def main_loop(self) -> None:
        await self.on_tick(0)  # which takes up the configured headers
        await asyncio.to_thread(self.ending.wait)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(status: int, code: str, message: str) -> Response:
    body = ops.encode(rpc.refusal(LaplasdError(code, message)))
    return Response(body, status, media_type="application/json")
