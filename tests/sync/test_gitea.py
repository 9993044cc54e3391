"""An encrypted remote on a real git host, which this test starts on loopback."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import threading
from base64 import b64encode
from http.client import HTTPConnection

import pytest

from encrypted_host import seen_by_host
from laplasd.history.sync import encrypted
from support import converge, git, script

pytestmark = pytest.mark.skipif(not shutil.which("gitea"), reason="needs gitea")

SETTINGS = """
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {web}
ROOT_URL = http://127.0.0.1:{web}/
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = {ssh}
SSH_SERVER_HOST_KEYS = {folder}/host-key
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Gitea:
    def __init__(self, folder):
        self.folder, self.web, self.ssh = folder, free_port(), free_port()

    def post(self, path, **body):
        connection = HTTPConnection("127.0.0.1", self.web)
        login = f"Basic {b64encode(b'me:a-password').decode()}"
        headers = {"Authorization": login, "Content-Type": "application/json"}
        connection.request("POST", f"/api/v1/{path}", json.dumps(body), headers)
        assert connection.getresponse().status == 201
        connection.close()

    def new_repository(self, name, transport):
        """Returns its address, and its folder on the host."""
        self.post("user/repos", name=name, private=True)
        host = (
            f"ssh://git@127.0.0.1:{self.ssh}"
            if transport == "ssh"
            else f"http://127.0.0.1:{self.web}"
        )
        return f"{host}/me/{name}.git", self.folder / f"repositories/me/{name}.git"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    host = Gitea(folder := tmp_path_factory.mktemp("gitea"))
    (folder / "app.ini").write_text(SETTINGS.format(user=getpass.getuser(), **vars(host)))
    for name in ("key", "host-key"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / name], check=True)
    gitea = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": getpass.getuser()}
    user = ["--username=me", "--password=a-password", "--email=me@example.invalid"]
    for step in (["migrate"], ["admin", "user", "create", *user, "--must-change-password=false"]):
        subprocess.run([*gitea, *step], env=env, check=True)
    with subprocess.Popen([*gitea, "web"], env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("Starting new Web server" in line for line in process.stdout)
            threading.Thread(target=process.stdout.read, daemon=True).start()
            while not all(map(is_listening, (host.web, host.ssh))):  # it says so a moment early
                assert process.poll() is None
            host.post("user/keys", title="key", key=(folder / "key.pub").read_text())
            yield host
        finally:
            process.kill()


@pytest.fixture
def gitea(server, tmp_path, monkeypatch):
    """The server, with this test's git logged in to it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    helper = script(tmp_path / "helper", "echo username=me; echo password=a-password")
    git(tmp_path, "config", "--global", "credential.helper", str(helper))
    known = f"-oUserKnownHostsFile={tmp_path}/known -oStrictHostKeyChecking=accept-new"
    ssh = f"ssh -F {os.devnull} -i {server.folder}/key {known}"
    git(tmp_path, "config", "--global", "core.sshCommand", ssh)
    rule = f"url.http://127.0.0.1:{server.web}/.insteadOf"  # where a stranger would look
    git(tmp_path, "config", "--global", rule, "https://127.0.0.1/")
    return server


@pytest.mark.parametrize("transport", ["http", "ssh"])
def test_an_encrypted_remote(gitea, new_device, tmp_path, monkeypatch, transport):
    monkeypatch.setattr(encrypted, "fold_from", lambda sizes: min(len(sizes), 1))
    url, on_host = gitea.new_repository(f"notes-{transport}", transport)
    desk, laptop = new_device("desk").fill("== Walrus.md\ntusks\n"), new_device("laptop")
    for device in (desk, laptop):
        result = device.call("sync_setup", url=url, encrypt=True, key_file=str(tmp_path / "key"))
        assert result["state"] == "ok", result
    desk.write("Walrus.md", "whiskers\ntusks\n")
    laptop.write("Walrus.md", "tusks\nflippers\n")
    converge(desk, laptop)
    assert desk.read("Walrus.md") == laptop.read("Walrus.md") == "whiskers\ntusks\nflippers\n"
    assert int(git(on_host, "rev-list", "--count", "--all")) == 3  # it has taken the folds
    assert [
        word for word in (b"Walrus", b"tusks", b"laptop") if word in seen_by_host(on_host)
    ] == []


@pytest.mark.parametrize("transport", ["http", "ssh"])
@pytest.mark.parametrize("is_encrypted", [False, True])
def test_a_shared_folder(gitea, new_device, tmp_path, transport, is_encrypted):
    url, on_host = gitea.new_repository(f"team-{transport}-{is_encrypted}".lower(), transport)
    owner = new_device("owner").fill("== Diary.md\nmy secret\n== Team/Plan.md\nagenda\n")
    other = new_device("other")
    options = {"encrypt": True, "key_file": str(tmp_path / "key")} if is_encrypted else {}
    assert owner.call("sync_setup", url=url, folder="Team", **options)["state"] == "ok"
    assert other.call("sync_setup", url=url, **options)["state"] == "ok"
    other.fill("== Reply.md\nagreed").sync()
    owner.sync()
    assert (owner.read("Team/Reply.md"), "Diary.md" in other.files()) == (
        other.read("Reply.md"),
        False,
    )
    seen = seen_by_host(on_host)
    assert (b"agenda" in seen, b"my secret" in seen) == (not is_encrypted, False)
