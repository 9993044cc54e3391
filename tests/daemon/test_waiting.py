"""No command or server waits in silence, and a call that is rightly long goes on."""

import asyncio
import os
import signal
import subprocess
from contextlib import contextmanager

import pytest
from lsprotocol import types as lsp
from mcp import Client, StdioServerParameters
from pytest_lsp import client_capabilities, make_test_lsp_client

from laplasd.system import locations, locks
from support import LAPLASD, script

SILENT = "Waiting for the daemon, which does not answer…"
LOCKED = "Waiting for another laplasd to finish with this vault…"


def begin(vault, *arguments):
    command = [*LAPLASD, *arguments, "--vault", vault.root]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def says(command, sentence):
    """Reads its messages up to that one, or to its end."""
    return f"{sentence}\n" in iter(command.stderr.readline, "")


@contextmanager
def suspended(vault):
    vault.start().process.send_signal(signal.SIGSTOP)
    yield
    vault.process.send_signal(signal.SIGCONT)


@contextmanager
def locked(vault):
    lock = locks.VaultLock(locations.real_path(vault.root))
    assert lock.try_acquire()
    yield
    lock.release()


def test_every_command_gives_up_on_a_suspended_daemon_and_leaves_it_nothing_to_do(vault):
    lines = ["status", "find x", "pause", "start", "stop", "ui --no-open", "uninstall"]
    with suspended(vault):
        for command in [begin(vault, *line.split()) for line in [*lines, "call subscribe"]]:
            assert says(command, SILENT), command.args
            assert f"`kill -CONT {vault.process.pid}`" in command.stderr.read()
            assert command.wait() == 1
    assert vault.status()["git"]["state"] == "ok"


@pytest.mark.parametrize(("obstacle", "sentence"), [(suspended, SILENT), (locked, LOCKED)])
@pytest.mark.parametrize("name", ["status", "start"])
def test_a_command_goes_on_once_the_way_is_clear(vault, obstacle, sentence, name):
    with obstacle(vault):
        command = begin(vault, name)
        assert says(command, sentence)
    assert command.wait() == 0


@pytest.mark.parametrize("has_daemon", [True, False])
def test_a_slow_sync_names_what_it_waits_for(vault, remote, tmp_path, has_daemon):
    os.mkfifo(gate := tmp_path / "gate")
    script(remote / "hooks/pre-receive", f'cat "{gate}"')
    vault.write("Note.md", "text")
    if has_daemon:
        vault.start("--no-sync")
    command = begin(vault, "sync", "setup", remote)
    assert says(command, "Waiting for git push…")
    gate.write_text("")
    assert command.communicate()[0].startswith("In sync")


def test_a_first_index_says_how_far_it_is(vault, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    stall = f"""
from laplasd.daemon.live_vault import LiveVault
def stall(self, done, total):
    self.progress = 1, 2
    del LiveVault.report_progress
    open({str(gate)!r}).read()
LiveVault.report_progress = stall
"""
    command = begin(vault.fill("== a.md\nwalrus").start(prelude=stall), "find", "walrus")
    assert says(command, "Waiting for the index: 1 of 2 files read…")
    gate.write_text("")
    assert "a.md" in command.communicate()[0]


@pytest.mark.asyncio
@pytest.mark.parametrize(
    ("obstacle", "sentence", "code"), [(suspended, SILENT, "unavailable"), (locked, LOCKED, "busy")]
)
async def test_an_assistant_is_told_and_then_gets_an_error(vault, obstacle, sentence, code):
    arguments, told = [*LAPLASD[1:], "mcp", "--vault", str(vault.root)], []
    server = StdioServerParameters(command=LAPLASD[0], args=arguments, env=dict(os.environ))

    async def on_progress(progress, total, message):
        told.append(message)

    async with Client(server) as client:
        with obstacle(vault):
            result = await client.call_tool("find", {"query": "x"}, progress_callback=on_progress)
        assert (sentence in told, result.structured_content["error"]["code"]) == (True, code)
        assert not (await client.call_tool("find", {"query": "x"})).is_error


@pytest.mark.asyncio
async def test_an_editor_is_told(vault):
    editor = make_test_lsp_client()
    await editor.start_io(*LAPLASD, "lsp", "--vault", str(vault.root))
    await editor.initialize_session(lsp.InitializeParams(client_capabilities("visual-studio-code")))
    with suspended(vault):
        asking = asyncio.ensure_future(
            editor.workspace_symbol_async(lsp.WorkspaceSymbolParams("x"))
        )
        await editor.wait_for_notification(lsp.WINDOW_SHOW_MESSAGE)
    assert (editor.messages[0].message, list(await asking)) == (f"laplasd: {SILENT}", [])
    await editor.shutdown_session()
    await editor.stop()
