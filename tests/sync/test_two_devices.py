"""Two daemons and a bare remote."""

import shutil

import pytest

from support import converge, device_settings, git, script

LONG = "".join(f"line number {n}\n" for n in range(20))


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        ("mine", "leave Friday\n"),
        ("theirs", "leave Tuesday\n"),
        ("both", "leave Friday\nleave Tuesday\n"),
    ],
)
def test_fault_1_settling_a_conflict_undoes_nothing_else(pair, keep, expected):
    a, b = pair("== trip.md\nleave Monday\n\nbook\n")
    a.fill("== trip.md\nleave Tuesday\n\nbook\nfrom a\n== packing.md\nsocks").sync()
    b.write("trip.md", "from b\n\nleave Friday\n\nbook\n")
    (conflict,) = b.sync()["conflicts"]
    assert (conflict["mine"], conflict["theirs"]) == (["leave Friday"], ["leave Tuesday"])
    assert "leave Tuesday" in b.text("status")
    assert a.sync()["conflicts"] == [conflict]
    assert "leave Friday" in a.text("sync", "preview", "trip.md")
    assert b.found("tuesday") == []
    b.write("trip.md", b.read("trip.md") + "later\n")
    b.text("sync", "resolve", "trip.md", "--keep", keep)
    converge(b, a)
    assert (
        a.files()
        == b.files()
        == {"trip.md": f"from b\n\n{expected}\nbook\nfrom a\nlater\n", "packing.md": "socks"}
    )
    assert all(a.git("log", "--format=%h", f"-Sleave {day}") for day in ("Tuesday", "Friday"))
    assert a.status()["sync"]["conflicts"] == []


def test_fault_4_two_devices_write_todays_journal(pair):
    a, b = pair("== n.md\n")
    a.write("journals/2031_03_04.md", "- call plumber")
    b.write("journals/2031_03_04.md", "- buy rice\n\t- basmati")
    converge(a, b)
    assert a.read("journals/2031_03_04.md") == "- call plumber\n- buy rice\n\t- basmati"
    assert (a.files(), a.git("status", "--porcelain"), b.git("status", "--porcelain")) == (
        b.files(),
        "",
        "",
    )
    assert a.found("basmati") == ["journals/2031_03_04.md"]


def test_fault_5_an_older_buffer_is_flagged_and_restorable(pair):
    a, b = pair("== today.md\n- start\n")
    a.write("today.md", "- start\n- from A\n")
    converge(a, b)
    b.write("today.md", "- start\n- from B\n")
    b.commit()
    assert b.held() == {"overwritten:today.md": ["today.md"]}
    b.text("review", "overwritten:today.md", "reject")
    assert (b.read("today.md"), b.held()) == ("- start\n- from A\n- from B\n", {})


SAVE_BEFORE_SWAP = """
import errno, os
from laplasd.system import filesystem
from laplasd.history.swap import SwapBatch
if {portable}:
    def unsupported(*_):
        raise OSError(errno.EINVAL, "no exchange")
    filesystem._rename = unsupported
real = SwapBatch.swap
def swap(self, **options):
    if os.path.exists(trigger := self._top + "/../trigger"):
        os.unlink(trigger)
        os.system(f"cd {{self._top}} && " + {command!r})
    real(self, **options)
SwapBatch.swap = swap
"""


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("echo late >> n.md", {"n.md": f"{LONG}from a\nlate\n"}),
        ("echo late > new.md", {"new.md": "new\nlate\n"}),
        ("echo late >> gone.md", {"gone.md": "gone\nlate\n"}),
        ("mv n.md m.md", {"n.md": None, "m.md": f"{LONG}from a\n"}),
    ],
)
def test_fault_5_a_save_between_fetch_and_checkout(pair, tmp_path, command, changed, portable):
    a, b = pair(f"== n.md\n{LONG}== gone.md\ngone\n")
    b.stop()
    b.start("--no-sync", prelude=SAVE_BEFORE_SWAP.format(command=command, portable=portable))
    (a / "gone.md").unlink()
    a.fill(f"== n.md\n{LONG}from a\n== new.md\nnew\n").sync()
    (tmp_path / "trigger").touch()
    converge(b, a)
    expected = {"n.md": f"{LONG}from a\n", "new.md": "new\n"} | changed
    assert a.files() == b.files() == {path: text for path, text in expected.items() if text}
    assert not list(b.root.glob(".git/laplasd/*/swap/*"))


def test_a_writer_that_still_holds_the_old_file_loses_nothing(pair):
    a, b = pair("== n.md\none\n")
    a.fill("== n.md\none\nfrom a\n").sync()
    with open(b / "n.md", "a") as editor:
        b.sync()
        editor.write("late\n")
    converge(b, a)
    assert a.read("n.md") == "one\nfrom a\nlate\n"


def test_edits_follow_renames_and_beat_deletions(pair):
    names = ("moved", "both", "deleted", "rewritten")
    a, b = pair("".join(f"== {name}.md\n{LONG.replace('line', name)}" for name in names))
    (a / "moved.md").rename(a / "Moved here.md")
    (a / "both.md").rename(a / "a's name.md")
    (b / "both.md").rename(b / "b's name.md")
    (a / "deleted.md").unlink()
    (a / "rewritten.md").rename(a / "archive.md")
    a.write("rewritten.md", "a fresh start\n")
    a.write("Moved here.md", "from a\n" + a.read("Moved here.md"))
    for name in ("moved", "b's name", "deleted", "rewritten"):
        b.write(f"{name}.md", b.read(f"{name}.md") + "from b\n")
    converge(a, b)
    assert {path: text.endswith("from b\n") for path, text in a.files().items()} == {
        **dict.fromkeys(["Moved here.md", "a's name.md", "deleted.md", "archive.md"], True),
        "rewritten.md": False,
    }


def test_other_files_conflict_as_copies(pair):
    a, b = pair("== board.canvas\n{}\n== .obsidian/app.json\n{}\n")
    a.fill('== board.canvas\n{"a": 1}\n== .obsidian/app.json\n{"a": 1}\n== thing\nfile')
    b.fill('== board.canvas\n{"a": 2}\n== .obsidian/app.json\n{"a": 2}\n== thing/n.md\nfolder')
    converge(a, b)
    conflicts = {each["path"]: a.read(each["copy"]) for each in a.status()["sync"]["conflicts"]}
    assert conflicts == {
        ".obsidian/app.json": '{"a": 1}\n',
        "board.canvas": '{"a": 1}\n',
        "thing": "file",
    }
    a.call("sync_resolve", path="board.canvas", keep="theirs")
    assert (a.read("board.canvas"), a.read("thing/n.md")) == ('{"a": 1}\n', "folder")


def test_a_second_device_may_start_from_a_stale_copy(new_vault, remote, tmp_path):
    a = new_vault("a").fill("== edited.md\nold\n== deleted.md\nbye\n== mine.md\none\ntwo\n")
    shutil.copytree(a.root, tmp_path / "b")
    a.text("sync", "setup", str(remote))
    (a / "deleted.md").unlink()
    a.fill("== edited.md\nnew\n").text("sync")
    b = new_vault("b").fill("== mine.md\none\nadded\ntwo\n== only.md\nb\n")
    assert b.clone(remote).returncode == 0
    a.text("sync")
    assert (
        a.files()
        == b.files()
        == {"edited.md": "new\n", "mine.md": "one\nadded\ntwo\n", "only.md": "b\n"}
    )


def test_clone_follows_the_remotes_branch_and_leaves_nothing_when_it_fails(
    new_vault, remote, tmp_path
):
    a = new_vault("a").fill("== n.md\ntext")
    a.git("init", "--initial-branch", "notes")
    a.text("sync", "setup", str(remote))
    b = new_vault("b")
    b.root.rmdir()
    assert (b.clone(tmp_path / "nowhere").returncode, b.root.exists()) == (1, False)
    assert b.clone(remote).returncode == 0
    assert (b.files(), b.git("status", "-sb")) == ({"n.md": "text"}, "## notes...origin/notes")


def test_fault_12_workspace_churn(new_vault, remote):
    a, b = new_vault("a"), new_vault("b")
    a.fill("== .obsidian/workspace.json\n{}\n== .obsidian/hotkeys.json\n{}\n").git(
        "init", "-b", "main"
    )
    a.git("add", ".")
    a.git("commit", "-m", "By hand")
    a.git("push", str(remote), "main")
    b.git("clone", str(remote), ".")
    a.start("--no-sync").call("sync_setup", url=str(remote))
    b.start("--no-sync")
    for n in range(50):
        a.write(".obsidian/workspace.json", f"a{n}")
        b.write(".obsidian/workspace.json", f"b{n}")
    a.fill("== logseq/bak/pages/x/old.md\nwalrus\n== .obsidian/hotkeys.json\n[]")
    converge(a, b)
    assert (b.git("rev-list", "--count", "HEAD"), a.found("walrus")) == ("2", [])
    assert b.files() == {".obsidian/workspace.json": "b49", ".obsidian/hotkeys.json": "[]"}


def test_faults_16_17_and_28_through_sync(pair):
    a, b = pair("== tax.md\ntax\n== pages/p.md\n- eggs\n- milk\n")
    (a / "tax.md").rename(a / ".tax.md.icloud")
    copy = "pages/p.sync-conflict-20310304-101500-ABCDEFG.md"
    a.fill(
        "== pages/p.md\n- eggs\n  id:: 1\n- milk\n  id:: 1\n"
        f"== {copy}\n- tea\n== .syncthing.p.md.tmp\n"
    )
    b.write("pages/p.md", "- eggs\n\t- brown\n- bread\n- milk\n- jam\n")
    converge(a, b)
    merged = "- eggs\n  id:: 1\n\t- brown\n- bread\n- milk\n  id:: 1\n- jam\n"
    assert b.files() == {"tax.md": "tax\n", "pages/p.md": merged, copy: "- tea\n"}
    b.call("sync_resolve", path="pages/p.md", keep="both")
    assert b.files() == {"tax.md": "tax\n", "pages/p.md": "- tea\n" + merged}


def test_beside_a_clone_that_only_pulls_and_pushes(pair, new_vault, remote):
    a, _ = pair(f"== n.md\n{LONG}")
    phone = new_vault("phone")
    phone.git("clone", str(remote), ".")
    for n in range(3):
        phone.write("n.md", f"phone {n}\n" + phone.read("n.md"))
        phone.git("commit", "-am", "vault backup")
        a.write("n.md", a.read("n.md") + f"desk {n}\n")
        a.sync() if n % 2 else a.commit()
        phone.git("pull", "--no-rebase", "--no-edit")
        phone.git("push")
        a.sync()
    phone.git("pull", "--ff-only")
    assert (
        a.read("n.md")
        == phone.read("n.md")
        == f"phone 2\nphone 1\nphone 0\n{LONG}desk 0\ndesk 1\ndesk 2\n"
    )


def test_in_the_background_a_save_reaches_the_other_device(pair):
    a, b = pair("== n.md\n", "--commit-after", "0.05", "--sync-every", "0.1")
    with b.client() as listener:
        listener.call("subscribe")
        a.write("new.md", "walrus")
        while "new.md" not in listener.receive()["params"]["paths"]:
            pass
    assert b.found("walrus") == ["new.md"]


def test_nothing_is_pushed_without_consent_and_stop_pushes(vault, remote):
    vault.fill("== n.md\none").start().git("remote", "add", "origin", str(remote))
    vault.commit()
    assert "until you allow it" in vault.status()["sync"]["reason"]
    vault.stop()
    assert git(remote, "for-each-ref") == ""
    vault.start().sync()
    vault.fill("== n.md\ntwo").stop()
    assert git(remote, "show", "main:n.md") == "two"
    vault.git("remote", "set-url", "origin", str(remote) + "/")
    assert vault.start().status()["sync"]["state"] == "off"


def test_pause_keeps_a_paste_out_of_history(pair, remote):
    a, _ = pair("== n.md\ntext", "--sync-every", "0.1")
    a.text("pause")
    a.write("n.md", "hunter2")
    assert (a.found("hunter2"), a.call("sync")["state"], a.run("commit").returncode) == (
        ["n.md"],
        "paused",
        1,
    )
    a.stop()
    assert a.start().status()["git"]["state"] == "paused"
    a.fill("== n.md\nfine").text("resume")
    a.sync()
    assert (git(remote, "show", "main:n.md"), a.git("log", "--all", "-Shunter2")) == ("fine", "")


def test_manual_push(pair, remote):
    device_settings("push: manual")
    a, _ = pair("== n.md\none", "--sync-every", "0.05")
    a.fill("== n.md\ndraft").commit()
    assert "manual" in a.status()["sync"]["reason"]
    a.stop()
    assert git(remote, "show", "main:n.md") == "one"
    a.text("sync")
    assert git(remote, "show", "main:n.md") == "draft"


def test_a_push_that_loses_a_race_starts_again(pair, remote):
    a, b = pair("== n.md\none\n")
    b.fill("== b.md\nb").commit()
    script(a / ".git/hooks/pre-push", f'rm "$0"; cd {b.root} && env -u GIT_DIR git push -q')
    a.fill("== a.md\na").sync()
    assert git(remote, "ls-tree", "--name-only", "main").split() == ["a.md", "b.md", "n.md"]


def test_a_rewritten_remote_is_held(pair, remote):
    a, _ = pair("== n.md\none")
    a.fill("== secret.md\nhunter2").sync()
    git(remote, "update-ref", "refs/heads/main", "main~")
    assert (a.call("sync")["cause"], list(a.held())) == ("held", ["rewritten-remote"])
    assert "secret" not in git(remote, "ls-tree", "main")
    a.call("review", item="rewritten-remote", verdict="reject")
    assert ("secret" in git(remote, "ls-tree", "main"), a.held()) == (True, {})
