"""Sync over HTTP and SSH, against servers that these tests start on loopback."""

import base64
import getpass
import os
import shutil
import socketserver
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest

from support import converge, git, script


@contextmanager
def serving(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def exchange_notes(new_vault, url):
    a, b = new_vault("a").fill("== n.md\none\n"), new_vault("b")
    for device in (a, b):
        assert device.start("--no-sync").call("sync_setup", url=url)["state"] == "ok"
    a.write("n.md", "from a\none\n")
    b.write("n.md", "one\nfrom b\n")
    converge(a, b)
    assert a.read("n.md") == b.read("n.md") == "from a\none\nfrom b\n"
    return a


def test_http(new_vault, remote, tmp_path, monkeypatch):
    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != f"Basic {base64.b64encode(b'me:word').decode()}":
                self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic\r\n\r\n")
                return
            path, _, query = self.path.partition("?")
            env = {
                "GIT_PROJECT_ROOT": str(tmp_path),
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

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv(
        "GIT_ASKPASS", str(script(tmp_path / "prompt", f"touch {tmp_path}/prompted"))
    )
    helper = script(tmp_path / "helper", "echo username=me; echo password=word")
    git(tmp_path, "config", "--global", "credential.helper", str(helper))
    with serving(Backend) as port:
        a = exchange_notes(new_vault, f"http://127.0.0.1:{port}/{remote.name}")
        git(tmp_path, "config", "--global", "--unset", "credential.helper")
        assert (a.call("sync")["cause"], (tmp_path / "prompted").exists()) == ("credentials", False)
    a.write("n.md", "written offline")
    assert (a.call("sync")["cause"], a.git("show", "HEAD:n.md")) == ("offline", "written offline")


SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


@pytest.mark.skipif(not SSHD, reason="needs sshd")
def test_ssh_and_a_locked_key(new_vault, remote, tmp_path):
    for name in ("host", "key"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True
        )
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # as root, sshd refuses to run without it
    settings = (
        f"HostKey={tmp_path}/host",
        f"AuthorizedKeysFile={tmp_path}/key.pub",
        "StrictModes=no",
        "UsePAM=no",
        "PasswordAuthentication=no",
    )

    class Sshd(socketserver.BaseRequestHandler):
        def handle(self):
            command = [SSHD, "-i", "-f", os.devnull, *(f"-o{each}" for each in settings)]
            subprocess.run(command, stdin=self.request, stdout=self.request)

    ssh = (
        f"ssh -F {os.devnull} -i {tmp_path}/key "
        f"-oUserKnownHostsFile={tmp_path}/known -oStrictHostKeyChecking=accept-new"
    )
    git(tmp_path, "config", "--global", "core.sshCommand", ssh)
    with serving(Sshd) as port:
        a = exchange_notes(new_vault, f"ssh://{getpass.getuser()}@127.0.0.1:{port}{remote}")
        shutil.copy(tmp_path / "key", tmp_path / "unlocked")
        subprocess.run(
            ["ssh-keygen", "-p", "-P", "", "-N", "a passphrase", "-f", tmp_path / "key"], check=True
        )
        locked = a.call("sync")
        assert (locked["cause"], f"ssh-add {tmp_path}/key && laplasd sync" in locked["remedy"]) == (
            "locked_key",
            True,
        )

        a.env["SSH_AUTH_SOCK"] = socket = f"{os.environ['XDG_RUNTIME_DIR']}/agent"
        with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as agent:
            try:
                agent.stdout.readline()
                subprocess.run(
                    ["ssh-add", tmp_path / "unlocked"], env=os.environ | a.env, check=True
                )
                assert a.text("sync").startswith("In sync")
            finally:
                agent.terminate()
