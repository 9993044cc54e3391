"""The Obsidian plugin's way to the daemon, in real Node."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from laplasd.system import locations
from support import PLUGINS, device_settings


@pytest.fixture
def plugin(vault, tmp_path):
    """Starts the transport, and returns an iterator over what it prints."""
    if not (shutil.which("node") and (PLUGINS / "node_modules/esbuild").is_dir()):
        pytest.skip("install Node, and run `npm ci` in plugins/")
    build = """require("esbuild").buildSync({
        entryPoints: ["obsidian/daemon.ts"], bundle: true, platform: "node",
        outfile: process.argv[1]
    })"""
    subprocess.run(
        ["node", "-e", build, bundle := tmp_path / "daemon.cjs"], cwd=PLUGINS, check=True
    )

    def start(**env):
        command = ["node", Path(__file__).with_name("plugin_transport.cjs"), bundle, vault.root]
        node = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | env)
        return map(json.loads, node.stdout)

    return start


def hears_and_finds_a_save(vault, printed):
    assert next(printed) == []
    vault.write("Été.md", "walrus")
    return [next(printed), next(printed)] == [["Été.md"]] * 2


def test_it_uses_the_socket_or_pipe(vault, plugin):
    vault.start().status()
    assert hears_and_finds_a_save(vault, plugin(ON_SOCKET="1"))


@pytest.mark.skipif(sys.platform != "linux", reason="Flatpak and Snap are Linux's")
@pytest.mark.parametrize("is_moved", [False, True])
def test_in_a_sandbox_it_uses_http_which_install_turns_on(vault, plugin, home, is_moved):
    vault.env = {"XDG_DATA_HOME": str(home / "moved")} if is_moved else {}
    device_settings("poll_every: 3600")  # or the daemon would put the socket back
    (sandbox := home / ".var/app/md.obsidian.Obsidian").mkdir(parents=True)
    own = {f"XDG_{kind}": str(sandbox) for kind in ("DATA_HOME", "STATE_HOME", "RUNTIME_DIR")}
    assert list(plugin(**own)) == ["down"]
    vault.start().text("install", "obsidian")
    vault.status()
    os.unlink(locations.socket_link(str(vault.root)))  # in a sandbox it leads nowhere
    assert hears_and_finds_a_save(vault, plugin(**own))
