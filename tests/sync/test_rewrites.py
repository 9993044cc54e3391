"""Sync follows a purge on either side, keeps what was written since, and never undoes it."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import LAPLASD, converge, everything_in, git, script

PASSWORD = "the bank password is hunter2"
NOTE = "".join(f"line number {n}\n" for n in range(6))


def purge(clone):
    clone.git("rm", "pw.md")
    clone.git("commit", "--amend", "--allow-empty", "-m", "Purged")


@pytest.fixture
def leaked(devices):
    """Two devices that have the password, in the last commit of the remote."""
    both = devices(f"== n.md\n{NOTE}")
    both[0].fill(f"== pw.md\n{PASSWORD}\n== Kept.md\nkept\n")
    converge(*both)
    return both


def test_a_purge_here_waits_for_the_persons_own_push(leaked, remote):
    desk, _ = leaked
    purge(desk)
    assert (desk.call("sync")["cause"], desk.held()) == ("held", {"rewritten-here": ["pw.md"]})
    desk.git("push", "--force")
    desk.sync()
    assert (desk.held(), "pw.md" in desk.files(), PASSWORD in everything_in(remote)) == (
        {},
        False,
        False,
    )
    desk.fill(f"== Copy.md\nas I said, hunter2\n== n.md\n{NOTE}more\n").sync()
    assert (list(desk.held()), "hunter2" in everything_in(remote)) == (["secret:Copy.md"], False)


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_purge_here_keeps_what_others_pushed_since(leaked, remote, verdict):
    desk, laptop = leaked
    purge(desk)
    laptop.fill(f"== n.md\n{NOTE}from the laptop\n").sync()
    desk.fill("== New.md\nnew\n").call("sync")
    desk.review("rewritten-here", verdict)
    assert (desk.read("n.md"), git(remote, "show", "main:New.md"), desk.held()) == (
        f"{NOTE}from the laptop\n",
        "new",
        {},
    )
    assert (PASSWORD in everything_in(remote)) is (verdict == "reject")


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_purge_elsewhere_keeps_what_was_written_here(leaked, new_phone, remote, verdict):
    (desk, _), phone = leaked, new_phone()
    purge(phone)
    phone.push(f"== n.md\nfrom the phone\n{NOTE}", "--force")
    desk.fill("== New.md\nfirst draft\n").call("sync")
    desk.fill(f"== New.md\nnew\n== n.md\n{NOTE}from the desk\n").call("sync")
    (item,) = desk.status()["git"]["held"]
    assert (item["item"], item["paths"]) == ("rewritten-remote", ["pw.md"])
    assert "New.md" in item["remedy"]
    desk.review("rewritten-remote", verdict)
    assert (desk.read("New.md"), desk.read("n.md")) == (
        "new\n",
        f"from the phone\n{NOTE}from the desk\n",
    )
    assert (desk.files(), desk.held(), desk.sync()["state"]) == (phone.pull().files(), {}, "ok")
    assert "first draft" in everything_in(remote)
    is_back = verdict == "reject"
    assert (PASSWORD in everything_in(remote), "pw.md" in desk.files()) == (is_back, is_back)


@pytest.mark.parametrize("by_hand", ["", "fetch", "pull --no-rebase --no-edit"])
def test_a_clones_first_sync_after_a_purge(leaked, new_phone, new_device, remote, by_hand):
    new_phone("old")
    purge(phone := new_phone())
    phone.git("push", "--force")
    old = new_device("old")
    if by_hand:
        old.git(*by_hand.split())
    assert (old.call("sync")["cause"], list(old.held())) == ("held", ["rewritten-remote"])
    old.review("rewritten-remote", "accept")
    assert (PASSWORD in everything_in(remote), old.read("Kept.md")) == (False, "kept\n")


def test_an_edit_of_the_purged_file_is_kept_on_disk_and_held(leaked, new_phone, remote):
    (desk, _), phone = leaked, new_phone()
    purge(phone)
    phone.git("push", "--force")
    desk.fill(f"== pw.md\n{PASSWORD}\nring the bank\n== New.md\nnew\n").call("sync")
    desk.review("rewritten-remote", "accept")
    assert (list(desk.held()), "ring the bank" in desk.read("pw.md")) == (["secret:pw.md"], True)
    desk.fill("== pw.md\nring the bank\n").sync()
    assert phone.pull().files() == desk.files()
    assert (desk.read("pw.md"), "hunter2" in everything_in(remote)) == ("ring the bank\n", False)


@pytest.mark.parametrize("how", ["merge", "force"])
def test_a_phone_that_brings_the_old_history_back_is_noticed(leaked, new_phone, remote, how):
    (desk, _), phone = leaked, new_phone()
    purge(desk)
    desk.call("sync")
    desk.review("rewritten-here", "accept")
    desk.fill("== Desk.md\ndesk\n").sync()
    if how == "merge":
        phone.pull()
    phone.push(f"== n.md\n{NOTE}phone\n== pw.md\n{PASSWORD}\nring the bank\n", "--force")
    assert (desk.call("sync")["cause"], "pw.md" in desk.files()) == ("held", False)
    desk.review("rewritten-here", "accept")
    assert (desk.read("n.md"), desk.read("Desk.md")) == (f"{NOTE}phone\n", "desk\n")
    assert "hunter2" not in everything_in(remote)
    assert any("ring the bank" in text for text in desk.files().values())


def test_markers_that_arrive_with_a_rewrite_become_a_conflict(leaked, new_phone):
    (desk, _), phone = leaked, new_phone()
    purge(phone)
    phone.push("== n.md\n<<<<<<< HEAD\nMonday\n=======\nFriday\n>>>>>>> main\n", "--force")
    desk.call("sync")
    desk.review("rewritten-remote", "accept")
    assert (desk.read("n.md"), len(desk.sync()["conflicts"])) == ("Monday\n", 1)


def test_a_new_address_is_no_rewrite(leaked, tmp_path):
    desk, _ = leaked
    git(tmp_path, "clone", "--bare", "remote.git", "mirror.git")
    desk.fill("== later.md\nlater\n").sync()
    desk.git("remote", "set-url", "origin", str(tmp_path / "mirror.git"))
    desk.sync()
    assert git(tmp_path / "mirror.git", "show", "main:later.md") == "later"


@pytest.mark.skipif(not shutil.which("git-filter-repo"), reason="needs git-filter-repo")
def test_the_manuals_recipe_removes_a_secret_everywhere(pair, remote, tmp_path):
    desk, laptop = pair(f"== n.md\n{NOTE}")
    desk.fill(f"== n.md\n{NOTE}wifi:: hunter2\n== Other.md\nother\n").sync()
    converge(laptop, desk)
    laptop.fill("== Pushed.md\npushed\n").sync()
    laptop.write("n.md", "from the laptop\n" + laptop.read("n.md"))
    script(tmp_path / "home/bin/laplasd", f'exec {" ".join(LAPLASD)} "$@"')
    manual = (Path(__file__).parents[2] / "docs/history.md").read_text()
    section = manual.partition("## Removing a secret everywhere")[2]
    here, elsewhere = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[:2]
    for device, steps in ((desk, here), (laptop, elsewhere)):
        subprocess.run(["sh", "-ec", steps], cwd=device.root, check=True)
    converge(laptop, desk)
    assert desk.files() == laptop.files()
    assert desk.read("n.md") == f"from the laptop\n{NOTE}wifi:: ***REMOVED***\n"
    assert (desk.read("Pushed.md"), "hunter2" in everything_in(remote)) == ("pushed\n", False)
    for device in (desk, laptop):
        assert "hunter2" not in device.git("cat-file", "--batch-all-objects", "--batch")
        assert (device.held(), device.found("hunter2")) == ({}, [])
