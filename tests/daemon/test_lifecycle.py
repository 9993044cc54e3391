import ctypes
import os
import shutil
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from laplasd.system import locations
from support import LAPLASD, device_settings


def test_start_is_idempotent_and_stop_commits(vault):
    first = vault.json("start", "--commit-after", "3600")
    assert (first["running"], vault.json("start")["pid"]) == (True, first["pid"])
    second = vault.run("run")
    assert (second.returncode, "already running" in second.stderr) == (1, True)
    vault.write("n.md", "last words")
    assert vault.json("stop")["sha"] == vault.git("rev-parse", "HEAD")
    assert (vault.json("status")["running"], Path(first["socket"]).exists()) == (False, False)
    assert "not running" in vault.text("stop")
    assert "committed" in Path(first["log"]).read_text()


def test_two_starts_at_once_make_one_daemon(vault):
    command = [*LAPLASD, "start", "--vault", vault.root]
    starts = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert len({start.communicate()[0].split(b"\n")[0] for start in starts}) == 1
    assert [start.returncode for start in starts] == [0, 0]


def test_a_signal_commits_what_is_pending(vault):
    vault.start().write("n.md", "last words")
    vault.stop()
    assert vault.git("show", "HEAD:n.md") == "last words"


def test_a_signal_that_reaches_another_thread_stops_it_too(vault):
    pid = vault.start().process.pid
    thread = min(int(name) for name in os.listdir(f"/proc/{pid}/task") if int(name) != pid)
    assert ctypes.CDLL(None).tgkill(pid, thread, signal.SIGTERM) == 0
    assert vault.process.wait(timeout=60) == 0


def test_the_quiet_period_ends_in_a_commit(vault):
    vault.start("--commit-after", "0.05")
    with vault.until_hook():
        vault.write("n.md", "text")
    assert vault.git("show", "HEAD:n.md") == "text"


def test_steady_typing_still_commits(vault):
    device_settings("commit_at_least_every: 0.5")
    vault.fill("== n.md\ntext").start("--commit-after", "0.5")
    while not vault.git("rev-parse", "--quiet", "--verify", "HEAD", check=False):
        vault.write("busy.md", "typing")

    assert "n.md" in vault.committed()


def test_a_caller_with_another_runtime_folder_finds_the_daemon(vault, monkeypatch):
    pid = vault.start().process.pid
    monkeypatch.setenv("XDG_RUNTIME_DIR", os.environ["XDG_RUNTIME_DIR"] + "/laplasd")
    assert vault.json("status")["pid"] == pid


def test_a_deleted_cache_is_rebuilt(vault):
    vault.fill("== a.md\nwalrus").start().status()
    shutil.rmtree(locations.cache_folder(str(vault.root)))
    vault.write("b.md", "walrus")
    assert sorted(vault.found("walrus")) == ["a.md", "b.md"]


# Runs `index` and `commit` in one process, killing a fork of it before each line, in turn, of
# the modules that change the disk.
CRASHES = """
import os, shutil, signal, subprocess, sys
from laplasd import ops
from laplasd.system import locations
from laplasd.device.settings import DeviceSettings
from laplasd.vault import Vault
root, has_history = sys.argv[1], sys.argv[2] == "True"
WRITERS = ("ref_update.py", "scratch.py", "cache.py", "filesystem.py")

def work(kill_at=None):
    seen = set()
    def trace(frame, event, _):
        code = frame.f_code
        if not code.co_filename.endswith(WRITERS) and code.co_name != "create_repository":
            return None
        seen.add((code, frame.f_lineno, frame.f_back.f_lineno))
        if len(seen) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace
    sys.settrace(trace if kill_at else None)
    vault = Vault(root, DeviceSettings(), [])
    found = ops.call(vault, "find", {"query": "walrus"}, "command")["cards"]
    ops.call(vault, "commit", {}, "command")
    vault.close()
    return sorted(card.path for card in found)

def forked(job):
    if not (child := os.fork()):
        try:
            job()
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

def write(name, text):
    with open(f"{root}/{name}", "w") as file:
        file.write(text)

def check():
    assert work() == ["edited.md", "kept.md"]
    assert sorted(os.listdir(root)) == [".git", "edited.md", "kept.md"]
    script = "git status --porcelain; git fsck --no-dangling 2>&1; find .git -name '*.lock'"
    script += "; git show HEAD:edited.md"
    assert (said := subprocess.check_output(script, shell=True, cwd=root)) == b"walrus", said

for step in range(1, 10_000, 3):
    for folder in (locations.cache_folder(root), locations.data_folder()):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.rmtree(root); os.mkdir(root)
    write("kept.md", "walrus"); write("edited.md", "old"); write("deleted.md", "walrus")
    assert not has_history or forked(work) == 0
    write("edited.md", "walrus"); write("brief.md", "walrus"); os.unlink(f"{root}/deleted.md")
    ending = forked(lambda: work(step))
    os.unlink(f"{root}/brief.md")
    assert ending in (0, -9) and forked(check) == 0, step
    if ending == 0:
        print(step // 3)
        break
"""


@pytest.mark.parametrize("has_history", [False, True])
def test_after_kill_9_at_any_step_the_next_start_is_whole(vault, has_history):
    done = subprocess.run(
        [sys.executable, "-c", CRASHES, vault.root, str(has_history)],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 50


def test_a_killed_daemon_starts_again(vault):
    vault.fill("== a.md\nwalrus").start().commit()
    vault.write("b.md", "walrus")
    vault.kill()
    vault.start().commit()
    assert (sorted(vault.found("walrus")), vault.committed()) == (["a.md", "b.md"],) * 2


@pytest.mark.parametrize(
    ("name", "note", "flavor", "notes"),
    [
        ("kepano-obsidian", "Readme.md", "obsidian", 103),
        ("logseq-docs", "pages/Properties.md", "logseq", 333),
        ("obsidian-help", "en/Home.md", "obsidian", 6278),
    ],
)
def test_a_real_vault(shared, new_vault, tmp_path, name, note, flavor, notes):
    with tarfile.open(shared / "vaults" / f"{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    vault = new_vault(name)
    before = vault.snapshot()
    vault.start().commit()
    vault.write(note, vault.read(note) + "\n- zyxwalrus\n")
    assert vault.found("zyxwalrus") == [note]
    status = vault.status()
    assert (status["flavor"], status["notes"], status["unindexed"], status["warnings"]) == (
        flavor,
        notes,
        [],
        [],
    )
    vault.stop()
    assert vault.git("show", "--name-only", "--format=", "HEAD") == note
    assert vault.git("status", "--porcelain") == ""
    assert {path for path, _ in vault.snapshot().items() ^ before.items()} == {vault / note}
