"""What a person does on any system, through the real commands. `.ci/windows` runs it in Wine."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from lsprotocol import types as lsp
from mcp import Client, StdioServerParameters
from pytest_lsp import client_capabilities, make_test_lsp_client

from laplasd.system import locations, locks
from support import LAPLASD, converge, labels

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="this is how Windows does it")

NOTES = """
== .obsidian/app.json
{}
== Décisions/Take the train.md
---
type: decision
because: "[[時刻表]]"
---
== 時刻表.md
It leaves at nine.
"""


@pytest.fixture
def vault(new_vault):
    return new_vault("Mes notes d'été").fill(NOTES)


def test_start_save_find_why_status_and_stop(vault):
    started = vault.json("start", "--commit-after", "3600")
    assert vault.json("start")["pid"] == started["pid"]
    assert "already running" in vault.run("run").stderr
    with vault.client() as client:
        client.call("subscribe")
        vault.write("Trips/Été.md", "A walrus.\r\n")
        while "Trips/Été.md" not in client.receive()["params"]["paths"]:
            pass
    assert "Trips/Été.md" in vault.text("find", "walrus")
    assert labels(vault.json("why", "Take the train")) == ["時刻表"]
    inside = subprocess.run(
        [*LAPLASD, "status", "--json"], cwd=vault / "Trips", capture_output=True
    )
    status = json.loads(inside.stdout)
    assert (status["pid"], status["notes"]) == (started["pid"], 3)
    assert (status["watching"]["mode"], status["unindexed"]) == ("events", [])
    vault.run("stop")
    assert vault.json("status")["running"] is False
    assert "Trips/Été.md" in vault.text("find", "walrus")


def test_a_rename_that_changes_only_letter_case_leaves_one_note(vault):
    vault.write("plan.md", "walrus")
    assert vault.start().found("walrus") == ["plan.md"]
    (vault / "plan.md").rename(vault / "step").rename(vault / "Plan.md")  # Wine 8 needs the step
    assert vault.found("walrus") == ["Plan.md"]


def test_a_crash_releases_the_lock(vault):
    lock = locks.VaultLock(locations.real_path(vault.root))
    vault.start()
    assert not lock.try_acquire()
    vault.kill()
    assert vault.start().found("nine") == ["時刻表.md"]


def test_many_clients_and_large_messages(vault):
    vault.write("Long.md", text := "walrus and narwhal\n" * 10_000)
    vault.start().status()

    def read(_):
        return vault.call("read", entity="Long")["text"]

    with ThreadPoolExecutor(20) as pool:
        assert all(len(each) > 1 << 16 and each in text for each in pool.map(read, range(20)))
    with vault.client() as client:
        client.socket.sendall(b" " * 1_000_000)
        assert client.call("ping")["ready"]


@pytest.mark.asyncio
async def test_mcp(vault):
    (server,) = vault.start().json("install", "mcp")["mcpServers"].values()
    vault.status()
    async with Client(StdioServerParameters(**server, env=dict(os.environ))) as client:
        result = await client.call_tool("find", {"query": "nine"})
    assert "時刻表.md" in json.dumps(result.structured_content, ensure_ascii=False)


@pytest.mark.asyncio
async def test_lsp(vault):
    client, uri = make_test_lsp_client(), (vault / "Trip.md").as_uri()
    vault.write("Trip.md", "")
    await client.start_io(*LAPLASD, "lsp")
    await client.initialize_session(lsp.InitializeParams(client_capabilities("visual-studio-code")))
    opened = lsp.TextDocumentItem(uri, "markdown", 1, "[[時刻表]]")
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(opened))
    found = await client.text_document_definition_async(
        lsp.DefinitionParams(lsp.TextDocumentIdentifier(uri), lsp.Position(0, 3))
    )
    await client.shutdown_session()
    assert "%E6%99%82%E5%88%BB%E8%A1%A8.md" in str(found)


@needs_git
def test_commit_restore_and_remember(vault):
    first = vault.start().commit()
    vault.write("時刻表.md", "It leaves at ten.\n")
    assert vault.commit()
    vault.text("restore", "時刻表.md", "--at", first)
    assert vault.read("時刻表.md") == "It leaves at nine.\n"
    assert vault.call("remember", text="The station has no lift.")["sha"]
    vault.write("Last.md", "last words")
    vault.text("stop")
    assert vault.git("show", "HEAD:Last.md") == "last words"
    assert (vault.git("status", "--short"), vault.git("fsck", "--no-dangling")) == ("", "")


@needs_git
def test_two_devices_merge_rename_and_delete(pair):
    one, two = pair("== Plan.md\nfirst\n\nmiddle\n\nlast\n== a/Old.md\nold\n== Gone.md\ngone\n")
    one.write("Plan.md", "FIRST\n\nmiddle\n\nlast\n")
    (one / "a/Old.md").rename(one / "Été.md")
    two.write("Plan.md", "first\n\nmiddle\n\nLAST\n")
    (two / "Gone.md").unlink()
    converge(one, two)
    expected = {"Plan.md": "FIRST\n\nmiddle\n\nLAST\n", "Été.md": "old\n"}
    assert one.files() == two.files() == expected


@needs_git
@windows_only
def test_sync_outlasts_a_program_that_holds_a_note(pair):
    one, two = pair("== Plan.md\nfirst\n")
    one.write("Plan.md", "second\n")
    one.sync()
    with (two / "Plan.md").open():
        assert two.call("sync")["state"] != "ok"
        assert two.read("Plan.md") == "first\n"
    two.sync()
    assert two.files() == {"Plan.md": "second\n"}


@needs_git
@windows_only
def test_names_that_windows_cannot_store_hold_up_nothing(new_vault, remote):
    one = new_vault("one").start("--no-sync")
    one.write("Plan.md", "first\n")
    one.call("sync_setup", url=str(remote))
    unstorable = ["CON.md", "a:b.md", "why?.md", "x\\y.md", "end./n.md", "plan.md"]

    def another_device_pushes(changes):
        commit = "commit refs/heads/main\ncommitter T <t@example.invalid> 1 +0000\ndata 0\n"
        subprocess.run(
            ["git", "-c", "core.ignorecase=false", "-c", "core.protectNTFS=false", "fast-import"],
            input=f"{commit}from refs/heads/main^0\n{''.join(changes)}".encode(),
            cwd=remote,
            check=True,
        )
        one.sync()

    another_device_pushes(f"M 644 inline {n}\ndata 4\nnew\n" for n in [*unstorable, "Fine.md"])
    one.write("Plan.md", "second\n")
    one.sync()
    expected = {"Plan.md": "second\n", "Fine.md": "new\n"}
    assert one.files() == expected
    assert sorted(one.committed()) == sorted([*unstorable, *expected])
    assert (sorted(one.skipped()), one.git("show", "HEAD:plan.md")) == (sorted(unstorable), "new")

    another_device_pushes(f"R {name} Renamed{n}.md\n" for n, name in enumerate(unstorable))
    assert one.files() == expected | {f"Renamed{n}.md": "new\n" for n in range(len(unstorable))}
    assert (one.skipped(), one.git("status", "--short")) == ({}, "")


@needs_git
def test_a_pack_is_exported_verified_and_mounted(vault, new_vault, tmp_path):
    vault.text("commit")
    vault.text("pack", "export", pack := str(tmp_path / "trip.laplaspack"))
    subprocess.run([*LAPLASD, "verify", pack], check=True)
    copy = new_vault("copy")
    subprocess.run([*LAPLASD, "pack", "mount", pack, copy.root], check=True)
    assert labels(copy.json("why", "Take the train")) == ["時刻表"]


@windows_only
def test_only_the_user_may_open_the_pipe(vault):
    import win32file
    import win32security

    pipe = vault.start().status()["socket"]
    handle = win32file.CreateFile(pipe, win32file.GENERIC_READ, 0, None, 3, 0, None)
    wanted = win32security.OWNER_SECURITY_INFORMATION | win32security.DACL_SECURITY_INFORMATION
    security = win32security.GetKernelObjectSecurity(handle, wanted)
    rules = security.GetSecurityDescriptorDacl()
    allowed = [rules.GetAce(number)[2] for number in range(rules.GetAceCount())]
    assert allowed == [security.GetSecurityDescriptorOwner()]


@windows_only
def test_the_startup_shortcut_starts_the_daemon_without_a_console(vault):
    import pythoncom
    from win32com.shell import shell

    shortcut = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    file = os.path.normpath(vault.json("install", "service")["path"])
    shortcut.QueryInterface(pythoncom.IID_IPersistFile).Load(file)
    program = shortcut.GetPath(0)[0]
    assert program.endswith("pythonw.exe")
    subprocess.run(f'"{program}" {shortcut.GetArguments()}', check=True)
    assert vault.found("nine") == ["時刻表.md"]
    vault.text("uninstall")
    assert (vault.client(), os.path.exists(file)) == (None, False)
