"""What `install` sets up finds the shell's files, even without the shell's variables."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters


@pytest.fixture
def moved(new_vault, tmp_path):
    vault = new_vault('my "notes" \\ 😀')
    kinds = ("CONFIG", "DATA", "STATE", "CACHE")
    vault.env = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in kinds}
    return vault


@pytest.mark.asyncio
async def test_an_assistants_write_reaches_the_checkin(moved):
    (server,) = moved.json("install", "mcp", "--allow-write")["mcpServers"].values()
    async with Client(StdioServerParameters(**server)) as client:
        await client.call_tool("write_note", {"path": "New.md", "text": "Hello."})
    assert ["New.md" in item["title"] for item in moved.json("checkin")["items"]] == [True]


@pytest.mark.parametrize("is_moved", [True, False])
def test_codex_is_offered_the_same_server(moved, is_moved):
    moved.env = moved.env if is_moved else {}
    shown = moved.run("install", "mcp", "--write-in", "Inbox")
    offered = tomllib.loads(shown.stderr[shown.stderr.index("[mcp_servers") :])["mcp_servers"]
    assert offered == json.loads(shown.stdout)["mcpServers"]
    assert offered["laplasd"].get("env", {}) == moved.env


def test_obsidian_starts_the_daemon_on_the_same_files(moved, home):
    moved.text("install", "obsidian")
    command = json.loads((home / ".local/share/laplasd/command.json").read_text())["command"]
    started = subprocess.check_output([*command, "start", "--json", "--vault", moved.root])
    assert json.loads(started)["log"].startswith(moved.env["XDG_STATE_HOME"])


def test_systemd_finds_the_unit_whether_or_not_it_knows_of_the_move(moved, home):
    installed = moved.json("install", "service")
    assert f"XDG_DATA_HOME={moved.env['XDG_DATA_HOME']}" in Path(installed["path"]).read_text()
    folders = [home / ".config", Path(moved.env["XDG_CONFIG_HOME"])]
    for folder in folders:
        enabled = folder / "systemd/user/default.target.wants" / installed["unit"]
        assert enabled.resolve() == Path(installed["path"])
    moved.text("uninstall")
    assert [unit for folder in folders for unit in folder.rglob("*.service")] == []
