"""What a power cut can damage is flushed first, and what can be made again is."""

import os
import re
import shutil
import subprocess

import pytest

from laplasd.errors import LaplasdError
from support import LAPLASD, git


def object_file(device, name):
    found = device.git("rev-parse", name)
    return device / f".git/objects/{found[:2]}/{found[2:]}"


def empty(file):
    file.unlink(missing_ok=True)
    file.write_bytes(b"")


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_fetched_objects_are_flushed_before_any_ref_names_them(new_vault, new_phone, remote):
    desk = new_vault("desk").fill("== n.md\none\n")
    desk.text("sync", "setup", str(remote))
    new_phone().push("== n.md\ntwo\n")
    log = desk / "../trace"
    trace = ["strace", "-fy", "-o", log, "-e", "trace=fsync,fdatasync,rename,renameat,renameat2"]
    subprocess.run([*trace, *LAPLASD, "sync", "--vault", desk.root], check=True)
    before, found, _ = log.read_text().partition('refs/remotes/origin/main")')
    flushed = re.findall(r"sync\(\d+<.*(objects/\w\w/|origin/main)", before)
    assert (bool(found), len(flushed), flushed[-1]) == (True, 4, "origin/main")


@pytest.mark.parametrize(
    "damaged",
    [
        ".git/refs/remotes/origin/main",
        ".git/refs/remotes/origin/main.lock",
        ".git/index",
        *("origin/main", "origin/main:n.md", "HEAD", "HEAD^{tree}", "HEAD:n.md"),
    ],
)
def test_what_can_be_fetched_or_stored_again_is(devices, new_phone, remote, damaged):
    (desk,) = devices("== n.md\none\n", ["desk"])
    phone = new_phone().push("== n.md\none\ntwo\n")
    if not damaged.endswith(".lock"):
        desk.git("fetch")
    empty(desk / damaged if damaged.startswith(".git") else object_file(desk, damaged))
    desk.fill("== New.md\nnew\n").sync()
    assert desk.files() == phone.pull().files() == {"n.md": "one\ntwo\n", "New.md": "new\n"}
    desk.git("fsck")


@pytest.mark.parametrize("has_remote", [False, True])
@pytest.mark.parametrize("names", [["HEAD"], ["HEAD:n.md", "HEAD^{tree}", "HEAD"]])
def test_a_lost_commit_that_was_never_pushed_is_made_again(new_device, remote, names, has_remote):
    desk = new_device("desk").fill("== n.md\none\n")
    desk.call("sync_setup", url=str(remote)) if has_remote else desk.commit()
    desk.fill("== n.md\ntwo\n").commit()
    for file in [object_file(desk, name) for name in names]:
        empty(file)
    desk.sync() if has_remote else desk.commit()
    assert (desk.git("show", "HEAD:n.md"), desk.git("show", "HEAD~:n.md")) == ("two", "one")
    desk.git("fsck")


@pytest.mark.parametrize("lock", ["refs/heads/main.lock", "index.lock"])
def test_a_lock_is_named_and_removed_once_nobody_can_hold_it(devices, remote, lock):
    (desk,) = devices("== n.md\none\n", ["desk"])
    (desk / ".git" / lock).touch()
    assert f".git/{lock}" in desk.fill("== n.md\ntwo\n").call("sync")["remedy"]
    os.utime(desk / ".git" / lock, (0, 0))
    desk.sync()
    assert git(remote, "show", "main:n.md") == "two"


def test_the_remedy_for_an_empty_branch_works(devices):
    (desk,) = devices("== n.md\none\n", ["desk"])
    empty(desk / ".git/refs/heads/main")
    with pytest.raises(LaplasdError, match="refs/heads/main is damaged") as refusal:
        desk.fill("== n.md\ntwo\n").commit()
    subprocess.run(str(refusal.value).split("`")[1], shell=True, check=True)
    assert (bool(desk.commit()), desk.git("rev-list", "--count", "HEAD")) == (True, "2")


def test_a_lock_on_the_remote_is_not_blamed_on_other_devices(devices, remote):
    (desk,) = devices("== n.md\none\n", ["desk"])
    (remote / "refs/heads/main.lock").touch()
    assert "main.lock" in desk.fill("== n.md\ntwo\n").call("sync")["reason"]
