"""The daemon recovers by itself when its folder, its socket or its file events go away."""

import os
import shutil
import subprocess
import sys

import pytest

from laplasd.system import filesystem, locks
from support import device_settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these use git hooks and inotify")

NOTES = "== Old.md\nwalrus\n== deep/Other.md\nother\n"


def wait_until_indexed(client, path):
    """Only listens, so that no request can be what makes the daemon look."""
    while path not in client.receive()["params"]["paths"]:
        pass


@pytest.fixture
def backup(vault, tmp_path):
    device_settings("poll_every: 0.05")
    vault.fill(NOTES).text("commit")
    return shutil.copytree(vault.root, tmp_path / "backup")


@pytest.mark.parametrize("way", ["deleted", "moved away", "mounted over"])
def test_a_replaced_vault_is_watched_locked_and_committed_again(
    vault, backup, tmp_path, request, way
):
    vault.start("--commit-after", "0.3").commit()
    with vault.client() as client:
        client.call("subscribe")
        if way == "mounted over":
            if subprocess.run(["mount", "--bind", backup, vault.root]).returncode:
                pytest.skip("this user may not mount")
            request.addfinalizer(lambda: subprocess.run(["umount", "--lazy", vault.root]))
        else:
            shutil.rmtree(vault.root) if way == "deleted" else vault.root.rename(tmp_path / "old")
            backup.rename(vault.root)
        with vault.until_hook():
            vault.write("deep/New.md", "narwhal")
            wait_until_indexed(client, "deep/New.md")
        assert "deep/New.md" in vault.committed()
        vault.write("Later.md", "later")
        wait_until_indexed(client, "Later.md")
    status = vault.status()
    assert (status["watching"]["mode"], status["git"]["state"]) == ("events", "ok")
    assert not locks.VaultLock(str(vault.root)).try_acquire()


def test_a_request_notices_a_replaced_vault_at_once(vault, backup):
    device_settings("poll_every: 3600")
    vault.start().commit()
    filesystem.remove_tree(str(vault.root))
    status = vault.status()
    assert (status["indexing"]["state"], status["git"]["state"]) == ("failing", "failing")
    assert status["watching"]["mode"] == "polling"
    shutil.copytree(backup, vault.root)
    vault.write("New.md", "narwhal")
    assert (vault.found("narwhal"), vault.found("walrus")) == (["New.md"], ["Old.md"])
    assert vault.commit()
    assert vault.committed() == ["New.md", "Old.md", "deep/Other.md"]


def test_a_daemon_leaves_a_replaced_vault_that_another_has_locked(vault, backup, tmp_path):
    vault.start().commit()
    (backup / "New.md").write_text("narwhal")
    other = locks.VaultLock(str(backup))
    assert other.try_acquire()
    vault.root.rename(tmp_path / "old")
    backup.rename(vault.root)
    assert (vault.process.wait(), "New.md" in vault.committed()) == (0, False)
    other.release()


def test_the_periodic_scan_finds_a_change_that_brought_no_event(vault, tmp_path):
    hurry = "from laplasd.daemon import live_vault; live_vault.MAX_RESCAN_INTERVAL = 0.1"
    os.link(vault.fill(NOTES) / "Old.md", elsewhere := tmp_path / "second name")
    vault.start("--commit-after", "0.1", prelude=hurry).commit()
    vault.status()
    with vault.client() as client, vault.until_hook():
        client.call("subscribe")
        elsewhere.write_text("narwhal")
        wait_until_indexed(client, "Old.md")
    assert (vault.git("show", "HEAD:Old.md"), vault.found("narwhal")) == ("narwhal", ["Old.md"])


def test_the_daemon_stays_reachable_when_logout_removes_the_runtime_folder(vault):
    device_settings("poll_every: 0.05")
    pid = vault.fill(NOTES).start().process.pid
    vault.status()
    shutil.rmtree(os.environ["XDG_RUNTIME_DIR"])
    assert vault.json("status")["pid"] == pid
    os.mkdir(os.environ["XDG_RUNTIME_DIR"])  # the next login
    vault.write("New.md", "narwhal")
    assert (vault.found("narwhal"), vault.status()["watching"]["mode"]) == (["New.md"], "events")
    vault.stop()
