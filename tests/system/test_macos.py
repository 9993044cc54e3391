"""What laplasd asks of macOS, with stand-ins for the system, so that it can run anywhere."""

import os
import plistlib
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from laplasd.daemon import lifecycle
from laplasd.device.settings import DeviceSettings
from laplasd.errors import LaplasdError
from laplasd.system import locks, login_service, login_session
from laplasd_indexer import Folder, Index, Settings

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these need POSIX paths")

SF_DATALESS = 0x40000000


@pytest.fixture
def commands(monkeypatch):
    """Pretends to be macOS, and collects the commands that are run."""
    monkeypatch.setattr(sys, "platform", "darwin")
    run = []
    monkeypatch.setattr(subprocess, "run", lambda command, **_: run.append(command))
    return run


def test_offloaded_files_and_folders_are_listed_and_never_opened(vault, monkeypatch):
    vault.fill("== here.md\n[[away]]\n== away.md\nwalrus\n== Archive/old.md\nwalrus")
    offloaded = {f"{vault.root}/away.md", f"{vault.root}/Archive"}

    def flagging(real):
        def stat(path, **options):
            status = real(path, **options)
            fields = {name: getattr(status, name) for name in dir(status) if name[:3] == "st_"}
            return SimpleNamespace(**fields | {"st_flags": SF_DATALESS * (path in offloaded)})

        return stat

    monkeypatch.setattr(os, "lstat", flagging(os.lstat))
    monkeypatch.setattr(os, "stat", flagging(os.stat))
    with Index(Folder(vault.root), Settings()) as index:
        index.reconcile()
        with index.view() as view:
            assert view.find("walrus").cards == []
            assert {each.path for each in view.unindexed() if "offloaded" in each.reason} == {
                "Archive",
                "away.md",
            }
        offloaded.clear()
        index.reconcile()
        with index.view() as view:
            assert (len(view.find("walrus").cards), view.unindexed()) == (2, [])


def test_a_notification_passes_its_text_as_arguments(commands):
    login_session.notify_desktop('-e "title"', "text")
    [[program, _, script, *arguments]] = commands
    assert (program, arguments) == ("osascript", ["--", '-e "title"', "text"])
    assert script.startswith("on run argv\n")


def test_an_agent_that_is_kept_out_of_documents_says_what_to_allow(commands, home, monkeypatch):
    def refuse(_):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(locks.VaultLock, "try_acquire", refuse)
    options = {"syncs": False, "allows_remote": False}
    with pytest.raises(LaplasdError, match="Full Disk Access, add /"):
        lifecycle.run(f"{home}/Documents/Notes", DeviceSettings(), [], print, **options)
    assert "Full Disk Access" in commands[0][-1]
    with pytest.raises(PermissionError):
        lifecycle.run(f"{home}/Notes", DeviceSettings(), [], print, **options)


def test_the_launchd_agent_runs_this_installation(commands, vault):
    agent = plistlib.loads(
        Path(login_service.install_service(str(vault.root)).files[0]).read_bytes()
    )
    assert agent["EnvironmentVariables"]["PATH"] == os.environ["PATH"]
    assert agent["ProgramArguments"][0] == sys.executable
    assert agent["ProgramArguments"][-3:] == ["run", "--vault", str(vault.root)]
