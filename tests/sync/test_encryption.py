"""A remote that its host cannot read, and cannot change unnoticed."""

import os
import pty
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from encrypted_host import BRANCH, decrypted, seen_by_host
from laplasd.errors import LaplasdError
from laplasd.history.sync import bundle_store, encrypted, keys
from plain_git import purge
from support import LAPLASD, converge, everything_in, git

MANUAL = Path(__file__).parents[2] / "docs/encryption.md"
SAMPLE = Path(__file__).parents[1] / "formats/samples/encrypted-remote"


@pytest.fixture
def key(tmp_path):
    return tmp_path / "notes.key"


@pytest.fixture
def join(new_device, remote, key):
    def make(name, files="", url=remote, **options):
        device = new_device(name).fill(files)
        result = device.call("sync_setup", url=str(url), **{"key_file": str(key)} | options)
        assert result["state"] == "ok", result
        return device

    return make


@pytest.fixture
def two(join):
    return join("desk", "== Walrus.md\ntusks\n", encrypt=True), join("laptop")


def new_remote(tmp_path, name="second.git"):
    git(tmp_path, "init", "--bare", name)
    return tmp_path / name


def push_notes(device, count):
    for number in range(count):
        device.write("log.md", f"{device.files().get('log.md', '')}line {number}\n")
        device.sync()


def parts_on(remote):
    return re.findall(r"\S+\.age", git(remote, "ls-tree", BRANCH))


def refusal(device, url, **options):
    with pytest.raises(LaplasdError) as raised:
        device.call("sync_setup", url=str(url), **options)
    return str(raised.value)


def test_the_host_learns_no_text_name_author_branch_or_zone(
    new_device, join, remote, key, monkeypatch
):
    monkeypatch.setenv("TZ", "Asia/Kathmandu")
    git(remote, "config", "--global", "user.name", "Authorname")
    git(remote, "config", "--global", "init.defaultBranch", "branchname")
    desk = join("devicename", "== Foldername/Notename.md\nplantedword\n", encrypt=True)
    laptop = join("laptop")
    desk.write("Foldername/Notename.md", "above\nplantedword\n")
    laptop.write("Foldername/Notename.md", "plantedword\nbelow\n")
    converge(desk, laptop)
    assert laptop.read("Foldername/Notename.md") == "above\nplantedword\nbelow\n"
    seen, head = seen_by_host(remote), desk.git("rev-parse", "HEAD")
    planted = ("Authorname", "branchname", "devicename", "Foldername", "Notename", "plantedword")
    assert [word for word in (*planted, "+0545", head) if word.encode() in seen] == []
    assert git(decrypted(remote, key), "rev-parse", "branchname") == head


@pytest.mark.skipif(not shutil.which("age"), reason="needs age")
def test_the_manuals_lines_recover_everything(join, remote, key, tmp_path, monkeypatch):
    monkeypatch.setattr(bundle_store, "PART_BYTES", 1000)
    monkeypatch.setattr(encrypted, "FOLD_AFTER", 3)
    desk = join("desk", f"== noise.md\n{random.Random(0).randbytes(5000).hex()}", encrypt=True)
    push_notes(desk, 6)
    desk.git("switch", "-c", "drafts")
    push_notes(desk, 1)
    desk.git("switch", "main")
    (work := tmp_path / "elsewhere").mkdir()
    shutil.copy(key, work / "key.txt")
    lines = re.search(r"## Recover.*?```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    subprocess.run(
        ["sh", "-ec", lines], cwd=work, env=os.environ | {"URL": str(remote)}, check=True
    )
    found = git(work / "notes", "rev-parse", "HEAD", "recovered/drafts")
    assert found == desk.git("rev-parse", "main", "drafts")
    assert (work / "notes/noise.md").read_text() == desk.read("noise.md")
    assert max(map(os.path.getsize, work.glob("encrypted/*.age"))) < 1500


def test_a_remote_of_version_1_opens_and_a_later_one_is_left_alone(join, remote, key, tmp_path):
    git(remote, "fetch", str(SAMPLE / "host.bundle"), f"{BRANCH}:{BRANCH}")
    key.write_text(f"AGE-SECRET-KEY-1{(SAMPLE / 'end-of-key.txt').read_text()}")
    desk = join("desk")
    assert desk.files() == {"Orchard.md": "Plums\nPears\n"}
    on_the_host(remote, lambda files: (files / BRANCH).write_text("version 2\n"))
    assert desk.call("sync")["cause"] == "newer_format"


@pytest.mark.parametrize("is_protected", [False, True])
def test_pushes_are_folded(two, join, remote, monkeypatch, is_protected):
    monkeypatch.setattr(encrypted, "FOLD_AFTER", 4)
    git(remote, "config", "receive.denyNonFastForwards", str(is_protected))
    desk, laptop = two
    laptop.write("offline.md", "written meanwhile")
    push_notes(desk, 10)
    converge(desk, laptop, join("new"))
    assert len(parts_on(remote)) < 9
    assert (int(git(remote, "rev-list", "--count", BRANCH)) > 10) is is_protected


def test_folding_uploads_each_byte_a_few_times_and_leaves_few_bundles():
    rng, sizes, written, uploaded = random.Random(0), [30 << 20], 0, 0
    for _ in range(20_000):
        size, start = rng.choice([900] * 500 + [3 << 20]), encrypted.fold_from(sizes)
        sizes[start:] = [sum(sizes[start:]) + size]
        written, uploaded = written + size, uploaded + sizes[-1]
        assert len(sizes) < 100
    assert uploaded < 6 * written


def on_the_host(remote, change):
    """Changes the files, and keeps the latest commit's message."""
    git(remote.parent, "clone", "--branch", BRANCH, str(remote), "host")
    change(files := remote.parent / "host")
    git(files, "add", "-A")
    git(files, "commit", "--reuse-message", "HEAD")
    git(files, "push")


def alter(files):
    last = max(files.glob("*.age"))
    last.write_bytes(last.read_bytes()[:-1])


def reorder(files):
    *_, one, other = sorted(files.glob("*.age"))
    data = one.read_bytes()
    one.write_bytes(other.read_bytes())
    other.write_bytes(data)


HOST_CHANGES = {
    "alters": alter,
    "reorders": reorder,
    "drops the first": lambda files: min(files.glob("*.age")).unlink(),
    "drops the last": lambda files: max(files.glob("*.age")).unlink(),
    "drops the version": lambda files: (files / BRANCH).unlink(),
    "replays": lambda files: shutil.copy(min(files.glob("*.age")), files / "00000009.00000.age"),
}


@pytest.mark.parametrize("change", HOST_CHANGES)
def test_a_host_that_changes_files_changes_no_note(two, new_device, remote, key, change):
    desk, laptop = two
    push_notes(desk, 2)
    on_the_host(remote, HOST_CHANGES[change])
    laptop.write("new.md", "not pushed")
    before, held = laptop.files(), git(remote, "for-each-ref")
    assert (laptop.call("sync")["cause"], laptop.files()) == ("altered", before)
    assert "was altered" in refusal(fresh := new_device("fresh"), remote, key_file=str(key))
    assert (fresh.files(), git(remote, "for-each-ref")) == ({}, held)
    desk.call("sync_setup", url=str(second := new_remote(remote.parent)))
    assert git(decrypted(second, key), "rev-parse", "main") == desk.git("rev-parse", "HEAD")


@pytest.mark.parametrize(
    "how", [(f"refs/heads/{BRANCH}", f"{BRANCH}~2"), ("-d", f"refs/heads/{BRANCH}")]
)
def test_a_host_that_goes_back_is_noticed_and_filled_again(two, remote, how):
    desk, laptop = two
    push_notes(desk, 2)
    git(remote, "update-ref", *how)
    before = desk.files()
    assert (desk.call("sync")["state"], list(desk.held())) == ("paused", ["rewritten-remote"])
    desk.review("rewritten-remote", "reject")
    converge(desk, laptop)
    assert (laptop.files(), b"tusks" in seen_by_host(remote)) == (before, False)


def test_a_purge_takes_the_text_off_the_host(two, remote, key):
    desk, laptop = two
    desk.write("password.md", "the safe opens with 4711")
    converge(desk, laptop)
    old = set(git(remote, "rev-list", "--objects", BRANCH).splitlines())
    purge(desk, "password.md")
    desk.call("sync")
    desk.review("rewritten-here", "accept")
    laptop.call("sync")
    laptop.review("rewritten-remote", "accept")
    converge(desk, laptop)
    assert "4711" not in everything_in(decrypted(remote, key))
    for each in (remote, *remote.parent.glob("*/.git/laplasd/*/encrypted/*")):
        git(remote, "gc", "--prune=now")
        assert [x for x in old if ".age" in x and x[:40].encode() in seen_by_host(each)] == []


def test_without_the_right_key_nothing_is_set_up_or_pushed(two, new_device, remote, tmp_path):
    other, held = new_device("other").fill("== mine.md\ntext"), git(remote, "for-each-ref")
    keys.Key().write(wrong := str(tmp_path / "wrong.key"))
    assert "is encrypted" in refusal(other, remote)
    assert "is encrypted" in refusal(other, remote, encrypt=True)
    assert "the wrong one" in refusal(other, remote, key_file=wrong)
    assert "a new key" in refusal(other, remote, encrypt=True, key_file=f"{wrong}.typo")
    assert (other.git("remote"), os.path.exists(f"{wrong}.typo")) == ("", False)
    other.git("remote", "add", "origin", str(remote))
    assert (other.call("sync")["cause"], list(other.files())) == ("key", ["mine.md"])
    desk = two[0].fill("== new.md\ntext")
    shutil.rmtree(f"{desk.root}-data/laplasd/remote-keys")
    assert (desk.call("sync")["cause"], git(remote, "for-each-ref")) == ("key", held)


def test_git_itself_cannot_push_there(two, remote):
    desk, held = two[0], seen_by_host(remote)
    for command in (["push"], ["push", "origin", "HEAD:other"], ["push", "--mirror", "origin"]):
        assert subprocess.run(["git", *command], cwd=desk.root).returncode
    assert seen_by_host(remote) == held
    desk.git("push", str(remote), "main")
    assert "without encryption" in desk.call("sync")["reason"]


def test_a_key_file_may_be_untidy_but_not_in_the_vault(two, join, new_device, remote, key):
    text, other = key.read_text().strip(), new_device("other")
    key.write_bytes(f"\ufeff# public key: age1\r\n# {keys.Key().text}\r\n {text}\r\n".encode())
    assert join("third").files() == two[0].files()
    (link := key.with_name("link")).symlink_to(other.root)
    for inside in (other.root / "a/new.key", link / "new.key"):
        assert "inside the vault" in refusal(other, remote, encrypt=True, key_file=str(inside))
    key.write_text(text[:-1] + ("Q" if text[-1] != "Q" else "P"))
    for given in (str(key), f"/{text}"):
        assert text[16:-1] not in refusal(other, remote, key_file=given)


def test_moving_from_a_plain_remote_and_changing_the_key(devices, remote, key, tmp_path):
    desk, laptop = devices("== n.md\none\n")
    assert "not encrypted" in refusal(desk, remote, encrypt=True)
    desk.git("config", "remote.origin.pushurl", str(remote))
    held, second = seen_by_host(remote), new_remote(tmp_path)
    for step, file in enumerate((key, tmp_path / "next.key")):
        laptop.write(f"meanwhile {step}.md", "text")
        desk.call("sync_setup", url=str(second), encrypt=True, key_file=str(file))
        assert not step or laptop.call("sync")["cause"] == "key"
        laptop.call("sync_setup", url=str(second), key_file=str(file))
        converge(desk, laptop)
        assert f"meanwhile {step}" in everything_in(decrypted(second, file))
        git(second, "update-ref", "-d", f"refs/heads/{BRANCH}")
    assert "not encrypted" in refusal(desk, remote)
    assert (desk.git("remote"), seen_by_host(remote)) == ("origin", held)


def before_the_next_upload(monkeypatch, race):
    def upload(*arguments, **options):
        monkeypatch.setattr(bundle_store.BundleStore, "upload", real)
        race()
        real(*arguments, **options)

    real = bundle_store.BundleStore.upload
    monkeypatch.setattr(bundle_store.BundleStore, "upload", upload)


@pytest.mark.parametrize("fold_after", [2, 32])
def test_the_loser_of_a_race_merges(two, monkeypatch, fold_after):
    desk, laptop = two
    push_notes(desk, 3)
    monkeypatch.setattr(encrypted, "FOLD_AFTER", fold_after)
    laptop.write("b.md", "first")
    before_the_next_upload(monkeypatch, lambda: (laptop.sync(), desk.status()))
    desk.fill("== a.md\nsecond").sync()
    laptop.sync()
    assert {"a.md", "b.md"} <= laptop.files().keys()


def test_of_two_first_setups_one_wins(join, new_device, remote, key, tmp_path, monkeypatch):
    late = new_device("late").fill("== b.md\ntwo")
    before_the_next_upload(monkeypatch, lambda: join("early", "== a.md\none", encrypt=True))
    assert "just set" in refusal(late, remote, encrypt=True, key_file=str(tmp_path / "late.key"))
    late.call("sync_setup", url=str(remote), key_file=str(key))
    assert sorted(late.files()) == ["a.md", "b.md"]


def test_damage_on_this_device_is_fetched_again(two):
    desk, laptop = two
    push_notes(desk, 2)
    laptop.sync()
    for file in laptop.root.glob(".git/**/objects/*/*"):
        file.unlink()
        file.touch()
    push_notes(desk, 1)
    converge(laptop, desk)
    laptop.git("fsck")
    (mirror,) = desk.root.glob(".git/laplasd/*/encrypted/*")
    (mirror / f"refs/heads/{BRANCH}.lock").touch()
    push_notes(laptop, 1)
    converge(desk, laptop)


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_lfs_files_stop_the_sync_until_they_are_taken_out(two, remote):
    desk, laptop = two
    desk.git("lfs", "install", "--local")
    desk.git("lfs", "track", "*.pdf")
    desk.write("scan.pdf", "a passport")
    assert desk.call("sync")["cause"] == "lfs"
    desk.git("lfs", "push", "--all", "origin", check=False)
    assert not (remote / "lfs").exists()
    desk.git("lfs", "untrack", "*.pdf")
    desk.git("add", "--renormalize", ".")
    desk.git("commit", "-m", "Unpack")
    converge(desk, laptop)
    assert laptop.read("scan.pdf") == "a passport"


def at_a_terminal(arguments, *dialogue):
    child, terminal = pty.fork()
    if not child:
        os.execv(LAPLASD[0], [*LAPLASD, *map(str, arguments)])
    shown = b""
    for prompt, reply in (*dialogue, ("In sync", "")):
        while prompt.encode() not in shown:
            shown += os.read(terminal, 1000)
        os.write(terminal, f"{reply}\n".encode())
    assert os.waitpid(child, 0)[1] == 0
    os.close(terminal)
    return shown.decode()


def test_a_terminal_offers_it_shows_the_key_once_and_asks_for_it(vault, remote, tmp_path, home):
    vault.fill("== n.md\none").start()
    setup = ["sync", "setup", remote, "--vault", vault.root]
    (key,) = keys.IDENTITY.findall(shown := at_a_terminal(setup, ("Encrypt it?", "y")))
    assert "phone" in shown and "no other way back" in shown
    assert key not in vault.text("sync", "setup", str(remote), "--encrypt")
    assert key not in at_a_terminal(["clone", remote, tmp_path / "b"], ("Its key:", key))
    piped = vault.run("clone", remote, tmp_path / "c", "--key-file", "/dev/stdin", input=key)
    assert (piped.returncode, (tmp_path / "c/n.md").read_text()) == (0, vault.read("n.md"))
    (kept,) = (f for f in tmp_path.rglob("*") if f.is_file() and key.encode() in f.read_bytes())
    assert (kept.is_relative_to(home), kept.stat().st_mode & 0o77) == (True, 0)
