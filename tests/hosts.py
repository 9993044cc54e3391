"""Servers that tests start on loopback."""

import base64
import os
import socketserver
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler


@contextmanager
def serving(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def git_host(folder, public=()):
    """Serves the repositories in a folder to `me` with `word`, and the `public` ones to anyone."""

    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            is_open = "receive-pack" not in self.path and any(name in self.path for name in public)
            login = f"Basic {base64.b64encode(b'me:word').decode()}"
            if self.headers["Authorization"] != login and not is_open:
                self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic\r\n\r\n")
                return
            path, _, query = self.path.partition("?")
            env = {
                "GIT_PROJECT_ROOT": str(folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REMOTE_USER": "me",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers["Content-Type"] or "",
                "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
            }
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            reply = subprocess.check_output(
                ["git", "http-backend"], input=body, env=os.environ | env
            )
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

        do_POST = do_GET

    return serving(Backend)
