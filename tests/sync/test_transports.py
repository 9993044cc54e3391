"""Sync over HTTP and SSH, against servers that these tests start on loopback."""

import getpass
import os
import pty
import shutil
import socketserver
import subprocess

import pytest

from hosts import git_host, serving
from support import LAPLASD, converge, git, script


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
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv(
        "GIT_ASKPASS", str(script(tmp_path / "prompt", f"touch {tmp_path}/prompted"))
    )
    helper = script(tmp_path / "helper", "echo username=me; echo password=word")
    git(tmp_path, "config", "--global", "credential.helper", str(helper))
    with git_host(tmp_path) as port:
        a = exchange_notes(new_vault, f"http://127.0.0.1:{port}/{remote.name}")
        git(tmp_path, "config", "--global", "--unset", "credential.helper")
        assert (a.call("sync")["cause"], (tmp_path / "prompted").exists()) == ("credentials", False)
    a.write("n.md", "written offline")
    assert (a.call("sync")["cause"], a.git("show", "HEAD:n.md")) == ("offline", "written offline")


@pytest.mark.parametrize("answer", ["accept", "reject", "make it private"])
def test_a_remote_that_anyone_can_read_waits(new_device, remote, tmp_path, monkeypatch, answer):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "home/.netrc").write_text("machine 127.0.0.1 login me password word\n")
    desk, public = new_device("desk").fill("== diary.md\nmine"), [remote.name]
    with git_host(tmp_path, public) as port:
        result = desk.call("sync_setup", url=f"http://me@127.0.0.1:{port}/{remote.name}")
        assert (result["state"], list(desk.held())) == ("paused", ["public-remote"])
        failing = [c["reason"] for c in desk.call("doctor")["checks"] if c["state"] == "failing"]
        assert ("Anyone can read" in failing[0], git(remote, "for-each-ref")) == (True, "")
        if answer == "make it private":
            public.clear()
        else:
            desk.review("public-remote", answer)
        assert (desk.call("sync")["state"] == "ok") is (answer != "reject")
    assert bool(git(remote, "for-each-ref")) is (answer != "reject")


@pytest.mark.parametrize("public", [(), ["remote"]])
def test_a_first_setup_asks_once_and_the_daemon_can_push(
    vault, remote, tmp_path, monkeypatch, public
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    vault.fill("== n.md\none").start()
    with git_host(tmp_path, public) as port:
        url = f"http://127.0.0.1:{port}/{remote.name}"
        if public:
            vault.run("sync", "setup", url)
            vault.run("review", "public-remote", "accept")
        assert f"laplasd sync setup {url}` in a terminal" in vault.run("sync", "setup", url).stderr
        child, terminal = pty.fork()
        if not child:
            os.execv(LAPLASD[0], [*LAPLASD, "sync", "setup", url, "--vault", str(vault.root)])
        shown = b""
        login, offer = [(b"Username", b"me\n"), (b"Password", b"word\n")], (b"Encrypt it?", b"n\n")
        for prompt, reply in (*login, *([] if public else [offer]), (b"In sync", b"")):
            while prompt not in shown:
                shown += os.read(terminal, 1000)
            os.write(terminal, reply)
        assert os.waitpid(child, 0)[1] == 0
        os.close(terminal)
        vault.fill("== n.md\ntwo").stop()
    assert git(remote, "show", "main:n.md") == "two"
    (kept,) = (tmp_path / "home").rglob("git-credentials")
    assert (kept.stat().st_mode & 0o77, "word" in vault.read(".git/config")) == (0, False)


SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


@pytest.mark.skipif(not SSHD, reason="needs sshd")
def test_ssh_and_a_locked_key(new_vault, remote, tmp_path, monkeypatch):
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
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    public = [remote.name]
    with serving(Sshd) as port, git_host("/", public) as web:
        rule = f"url.http://127.0.0.1:{web}/.insteadOf"
        git(tmp_path, "config", "--global", rule, "https://127.0.0.1/")
        url = f"ssh://{getpass.getuser()}@127.0.0.1:{port}{remote}"
        early = new_vault("early").fill("== diary.md\nmine")
        assert "Anyone can read" in early.run("sync", "setup", url).stderr
        public.clear()
        a = exchange_notes(new_vault, url)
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


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_folders_remote_that_anyone_can_read_waits(
    new_device, remote, tmp_path, monkeypatch, verdict
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "home/.netrc").write_text("machine 127.0.0.1 login me password word\n")
    desk = new_device("desk").fill("== Team/plan.md\nours")
    with git_host(tmp_path, [remote.name]) as port:
        desk.call("sync_setup", url=f"http://me@127.0.0.1:{port}/{remote.name}", folder="Team")
        assert (list(desk.held()), git(remote, "for-each-ref")) == (["public-remote:Team"], "")
        desk.review("public-remote:Team", verdict)
        assert desk.call("sync")["state"] == {"accept": "ok", "reject": "off"}[verdict]
    assert bool(git(remote, "for-each-ref")) is (verdict == "accept")
