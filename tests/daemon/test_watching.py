"""Saves reach the index and git, however they are made."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from laplasd.system import locations
from support import device_settings, labels, obey_permissions


def backlinks(vault, entity):
    return [each["path"] for each in vault.ask("links", entity=entity)["backlinks"]]


def last_change(vault):
    return vault.git("show", "--name-status", "--format=", "-M", "HEAD").split("\n")


def watched_inodes(vault):
    lines = []
    for file in Path(f"/proc/{vault.process.pid}/fdinfo").iterdir():
        with suppress(FileNotFoundError):  # a connection that has just closed
            lines += file.read_text().split("\n")
    return {int(line.split()[2][4:], 16) for line in lines if line.startswith("inotify ")}


def test_every_save_is_found_at_once(vault):
    vault.start()
    for n in range(50):
        vault.write(f"new{n}/deep/note.md", f"word{n}")
        assert vault.found(f"word{n}") == [f"new{n}/deep/note.md"]
    assert vault.status()["watching"]["last_rescan"] == "start-up"


def test_folders_move_in_around_and_out(vault, tmp_path):
    vault.fill("== a/b/n.md\nwalrus").start()
    (vault / "a").rename(vault / "c")
    vault.write("c/b/m.md", "walrus")
    assert sorted(vault.found("walrus")) == ["c/b/m.md", "c/b/n.md"]
    (vault / "c").rename(tmp_path / "out")
    assert vault.found("walrus") == []
    (tmp_path / "out").rename(vault / "back")
    assert len(vault.found("walrus")) == 2
    vault.write("back/b/n.md", "narwhal")
    assert vault.found("narwhal") == ["back/b/n.md"]
    shutil.rmtree(vault / "back")
    assert vault.status()["notes"] == 0


def test_fault_15_saving_by_replacement(vault):
    vault.fill("== n.md\nold\n== other.md\n[[n]]").start().commit()
    (vault / "n.md").rename(vault / "n.md~")
    assert vault.commit() is None
    vault.write("n.md", "walrus")
    (vault / "n.md~").unlink()
    vault.commit()
    assert (last_change(vault), vault.found("walrus"), backlinks(vault, "n")) == (
        ["M\tn.md"],
        ["n.md"],
        ["other.md"],
    )

    vault.write("n.md.tmp", "narwhal")
    assert vault.commit() is None
    (vault / "n.md.tmp").rename(vault / "n.md")
    vault.commit()
    assert (last_change(vault), vault.found("narwhal"), backlinks(vault, "n")) == (
        ["M\tn.md"],
        ["n.md"],
        ["other.md"],
    )


def test_fault_16_cloud_files_that_cannot_be_read(vault):
    vault.fill("== tax.md\ntax\n== locked.md\nlocked\n== shut/in.md\nin\n== third.md\n[[tax]]")
    vault.start(preexec_fn=obey_permissions).commit()
    (vault / "tax.md").rename(vault / ".tax.md.icloud")
    vault.write("locked.md", "changed")
    (vault / "locked.md").chmod(0)
    (vault / "shut").chmod(0)
    vault.write("third.md", "[[tax]] walrus")
    vault.commit()
    assert last_change(vault) == ["M\tthird.md"]
    assert {path: why.split(":")[0] for path, why in vault.unindexed().items()} == dict.fromkeys(
        ["locked.md", "shut", "tax.md"], "Unavailable"
    )
    assert {path: why.split(":")[0] for path, why in vault.skipped().items()} == dict.fromkeys(
        ["locked.md", "tax.md"], "Unavailable"
    )

    (vault / ".tax.md.icloud").rename(vault / "tax.md")
    (vault / "locked.md").chmod(0o644)
    (vault / "shut").chmod(0o755)
    vault.commit()
    assert (last_change(vault), vault.unindexed(), vault.found("changed")) == (
        ["M\tlocked.md"],
        {},
        ["locked.md"],
    )


def test_fault_17_a_second_sync_tool(vault):
    copies = [
        "plan (conflicted copy 2031-03-04).md",
        "plan.sync-conflict-20310304-101500-ABCDEFG.md",
    ]
    for name in ("plan.md", ".syncthing.plan.md.tmp", *copies):
        vault.write(name, "---\naliases: [Scheme]\n---\nwalrus")
    (vault / ".stfolder").mkdir()
    assert "Syncthing syncs this folder" in vault.text("start")
    vault.commit()
    assert vault.committed() == sorted(["plan.md", *copies])
    assert [(c["path"], c["copy"]) for c in vault.status()["sync"]["conflicts"]] == [
        ("plan.md", copy) for copy in copies
    ]
    assert (vault.ask("expand", entity="Scheme")["card"]["path"], vault.found("walrus")) == (
        "plan.md",
        ["plan.md"],
    )


FAILING_WATCH = """
import ctypes, errno, itertools
from watchdog.observers import inotify_c
calls, real = itertools.count(1), inotify_c.{call}
def limited(*arguments):
    if next(calls) < {nth}:
        return real(*arguments)
    ctypes.set_errno(errno.{error})
    return -1
inotify_c.{call} = limited
"""


@pytest.mark.parametrize(
    ("call", "nth", "error", "limit", "early"),
    [
        ("inotify_add_watch", 11, "ENOSPC", "max_user_watches", 40),
        ("inotify_add_watch", 11, "ENOSPC", "max_user_watches", 0),
        ("inotify_init", 1, "EMFILE", "max_user_instances", 40),
    ],
)
def test_fault_18_inotify_limits(vault, call, nth, error, limit, early):
    device_settings("poll_every: 0.05")
    for n in range(40):
        if n == early:
            vault.start(prelude=FAILING_WATCH.format(call=call, nth=nth, error=error))
        vault.write(f"folder{n}/n.md", "old")
    if early:
        vault.start(prelude=FAILING_WATCH.format(call=call, nth=nth, error=error))
    watching = vault.status()["watching"]
    assert watching["mode"] == "polling"
    assert limit in watching["remedy"]
    with vault.client() as client:
        client.call("subscribe")
        vault.write("folder30/n.md", "walrus")
        assert client.receive()["params"]["paths"] == ["folder30/n.md"]
    assert vault.found("walrus") == ["folder30/n.md"]
    vault.commit()
    assert vault.git("status", "--porcelain") == ""


def test_fault_18_git_and_ignored_trees_take_no_watches(vault):
    vault.fill("== .gitignore\n.venv\n== notes/n.md\n== .obsidian/app.json\n{}")
    for folder in (
        ".venv/lib",
        "notes/node_modules/x",
        "notes/clone/.git/objects",
        "logseq/bak/x",
        ".trash",
    ):
        (vault / folder).mkdir(parents=True)
    vault.start()
    wanted = [vault / folder for folder in ("", "notes", "notes/clone", "logseq", ".obsidian")]
    cookies = Path(locations.socket_path(str(vault.root)).removesuffix(".sock"))
    assert watched_inodes(vault) == {folder.stat().st_ino for folder in (*wanted, cookies)}


def test_lost_events_bring_a_rescan(vault):
    vault.start().status()
    queued = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    vault.process.send_signal(19)
    os.waitpid(vault.process.pid, os.WUNTRACED)
    for n in range(queued // 2 + 1):
        vault.write(f"{n % 2}.txt", "x")
    vault.write("late/n.md", "walrus")
    vault.process.send_signal(18)
    assert vault.found("walrus") == ["late/n.md"]
    assert vault.status()["watching"]["last_rescan"] == "the system dropped file events"
    vault.write("late/n.md", "narwhal")
    assert vault.found("narwhal") == ["late/n.md"]


@pytest.mark.parametrize("follow", [False, True])
def test_fault_19_symlinks(vault, new_vault, tmp_path, follow):
    device_settings(f"follow_symlinks: {follow}")
    other = new_vault("other").fill("== out.md\nwalrus")
    vault.write("in.md", "walrus")
    for link, target in {
        "loop": ".",
        "dead.md": "missing",
        "shared": "../other",
        "twice": "../other",
        "same.md": "in.md",
    }.items():
        (vault / link).symlink_to(target)
    (other / "back").symlink_to("../vault")
    (tmp_path / "door").symlink_to(vault.root)
    vault.root = tmp_path / "door"
    vault.start().commit()
    assert sorted(vault.found("walrus")) == ["in.md", "shared/out.md"][: 1 + follow]
    assert ("shared" in vault.unindexed()) != follow
    assert "git holds only the link" in vault.skipped()["shared"]
    assert vault.committed() == ["dead.md", "in.md", "loop", "same.md", "shared", "twice"]
    other.write("out.md", "narwhal")
    assert vault.found("narwhal") == ["shared/out.md"][:follow]


def test_fault_20_the_indexer_edits_nothing(vault):
    for name, data in {
        "plain.md": b"text",
        "yaml.md": b"---\n# comment\na:   1\n---\n",
        "crlf.md": b"a\r\nb\r\n",
        "bom.md": b"\xef\xbb\xbftext",
        "latin.md": b"caf\xe9",
    }.items():
        vault.write(name, data)
    before = vault.snapshot()
    vault.text("index")
    assert sorted(os.listdir(vault.root)) == sorted(path.name for path in before)
    vault.start().stop()
    assert vault.snapshot() == before
    assert sorted(os.listdir(vault.root)) == sorted([".git", *(path.name for path in before)])
    for path in before:
        assert vault.git("rev-parse", f"HEAD:{path.name}") == vault.git(
            "hash-object", "--no-filters", path.name
        )


def test_fault_23_letter_case(vault):
    vault.fill("== Compost.md\nwalrus\n== n.md\n[[compost]]").start().commit()
    assert backlinks(vault, "Compost") == ["n.md"]
    (vault / "Compost.md").rename(vault / "COMPOST.md")
    vault.commit()
    assert (backlinks(vault, "Compost"), vault.found("walrus")) == (["n.md"], ["COMPOST.md"])
    assert last_change(vault) == ["R100\tCompost.md\tCOMPOST.md"]


def test_fault_24_composed_and_decomposed_unicode(vault):
    vault.fill("== Cre\u0300me.md\nwalrus\n== n.md\n[[Cr\u00e8me]]").start()
    (link,) = vault.ask("links", entity="n")["outgoing"]
    assert vault.read(link["path"]) == "walrus\n"
    assert (backlinks(vault, "Cr\u00e8me"), vault.status()["entities"]) == (["n.md"], 2)


def test_fault_27_changing_config_edn_resolves_links_again(vault):
    vault.fill(
        "== logseq/config.edn\n{}\n== journals/2031_03_04.md\n== pages/p.md\n- [[04.03.2031]]"
    ).start()
    assert backlinks(vault, "journals/2031_03_04.md") == []
    vault.write("logseq/config.edn", '{:journal/page-title-format "dd.MM.yyyy"}')
    assert backlinks(vault, "journals/2031_03_04.md") == ["pages/p.md"]


def test_vault_settings_take_effect_when_saved(vault):
    vault.fill("== n.md\n>>source: [[Book]]").start()
    assert vault.ask("recall_why", entity="n")["cards"] == []
    vault.write(".laplas/config.yaml", "roles: {source: derived-from}")
    assert labels(vault.ask("recall_why", entity="n")) == ["Book"]


def test_a_vault_that_is_out_of_reach_loses_nothing(vault):
    head = vault.fill("== n.md\nwalrus").start(preexec_fn=obey_permissions).commit()
    assert vault.found("walrus") == ["n.md"]
    vault.root.chmod(0)
    status = vault.status()
    assert (status["indexing"]["state"], status["git"]["state"], status["notes"]) == (
        "failing",
        "failing",
        1,
    )
    vault.root.chmod(0o755)
    assert (vault.found("walrus"), vault.commit(), vault.git("rev-parse", "HEAD")) == (
        ["n.md"],
        None,
        head,
    )


def test_a_daemon_whose_vault_moves_lets_go_of_it(vault, tmp_path):
    device_settings("poll_every: 0.05")
    hurry = "from laplasd.daemon import watcher as m; m.WAIT_FOR_REPLACEMENT = 0"
    head = vault.fill("== n.md\nwalrus").start(prelude=hurry).commit()
    log = Path(vault.status()["log"])
    vault.root = vault.root.rename(tmp_path / "moved")
    assert (vault.process.wait(), f"has moved to {vault.root}" in log.read_text()) == (0, True)
    assert (vault.start().commit(), vault.git("rev-parse", "HEAD")) == (None, head)
