"""Whatever keeps a file from being backed up, or endangers it on another device, is in `status`."""

import resource
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from laplasd.errors import LaplasdError
from laplasd.history.errors import GitFailed
from laplasd.history.git import Git
from laplasd.system.file_names import NameRules
from support import BY_HAND, converge, git, script, token


@pytest.mark.parametrize("flag", ["assume-unchanged", "skip-worktree"])
def test_g8_a_file_that_git_overlooks(devices, flag):
    (desk,) = devices("== A.md\none", ["desk"])
    desk.git("update-index", f"--{flag}", "A.md")
    assert desk.skipped() == {}
    desk.fill("== A.md\ntwo").commit()
    assert f"--no-{flag}" in desk.skipped()["A.md"]


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
@pytest.mark.parametrize("is_edited_elsewhere", [False, True])
def test_g9_g10_untracking_keeps_the_file_on_every_disk(devices, rules, is_edited_elsewhere):
    desk, laptop = devices("== Scratch pad.md\none\n== n.md\nn")
    with open(desk / rules, "a") as file:
        file.write("Scratch pad.md\n")
    assert "git rm --cached -- 'Scratch pad.md'" in desk.warnings()["Scratch pad.md"]
    desk.git("rm", "--cached", "Scratch pad.md")
    desk.git("commit", "-m", "Untrack")
    theirs = "two\n" if is_edited_elsewhere else "one\n"
    laptop.write("Scratch pad.md", theirs)
    converge(desk, laptop)
    assert (desk.read("Scratch pad.md"), laptop.read("Scratch pad.md")) == ("one\n", theirs)
    assert ("Scratch pad.md" in laptop.committed(), desk.warnings()) == (False, {})
    assert "Ignored" in laptop.skipped()["Scratch pad.md"]


@contextmanager
def full_disk():
    before = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, before)


@pytest.mark.parametrize("has_own_edit", [False, True])
def test_g11_a_disk_that_fills_during_a_sync(devices, has_own_edit, capsys):
    desk, laptop = devices("== n.md\none\n")
    laptop.fill("== n.md\none\ntwo\n").sync()
    if has_own_edit:
        desk.write("mine.md", "mine")
    with capsys.disabled(), full_disk():
        result = desk.call("sync")
    assert (result["state"], result["cause"]) == ("failing", "disk_full"), result
    assert (desk.sync()["state"], desk.read("n.md")) == ("ok", "one\ntwo\n")


def test_g12_a_second_mass_deletion_joins_the_first(devices):
    notes = "".join(f"== {folder}/{n}.md\n{folder} {n}\n" for folder in "abc" for n in range(25))
    (desk,) = devices(notes, ["desk"])
    shutil.rmtree(desk / "a")
    desk.commit()
    shutil.rmtree(desk / "b")
    assert len(desk.held()["deletions"]) == 50
    desk.call("review", item="deletions", verdict="reject")
    assert (len(desk.files()), desk.held()) == (75, {})


def test_g13_names_that_other_systems_take_for_one(devices):
    (desk,) = devices("== Plan.md\na\n== Caf\u00e9/a.md\nb\n", ["desk"])
    assert desk.warnings() == {}
    desk.fill("== plan.md\nc\n== Cafe\u0301/b.md\nd\n")
    assert set(desk.warnings()) == {"plan.md", "Caf\u00e9"}


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("HEAD", "rubbish"),
        ("HEAD", "ref: refs/heads/mai\n"),
        ("refs/heads/main", ""),
        ("refs/heads/main", "rubbish"),
        ("refs/heads/main", "1" * 40),
        ("refs/heads/main", None),
        ("tree", None),
        ("tree", "rubbish"),
        ("index", "rubbish"),
    ],
)
def test_a_damaged_repository_fails_and_is_not_blamed_on_laplasd(devices, file, text):
    (desk,) = devices("== n.md\none", ["desk"])
    tree = desk.git("rev-parse", "HEAD^{tree}")
    damaged = desk / ".git" / (f"objects/{tree[:2]}/{tree[2:]}" if file == "tree" else file)
    intact = damaged.read_bytes()
    damaged.unlink()
    if text is not None:
        damaged.write_text(text)
    status = desk.fill("== n.md\ntwo").status()["git"]
    assert (status["state"], "report this" in status["remedy"]) == ("failing", False), status
    with pytest.raises(LaplasdError) as refusal:
        desk.commit()
    assert "report this" not in str(refusal.value)
    damaged.write_bytes(intact)
    assert (bool(desk.commit()), desk.git("rev-list", "--count", "HEAD")) == (True, "2")


def test_p6_a_pasted_token_holds_its_note_only(devices, remote):
    (desk,) = devices("== keys.md\none\n== n.md\none", ["desk"])
    desk.fill(f"== keys.md\none\ntoken:: {token(1)}\n== n.md\ntwo").sync()
    assert (desk.held(), git(remote, "show", "main:n.md")) == (
        {"secret:keys.md": ["keys.md"]},
        "two",
    )
    assert token(1) not in git(remote, "log", "-p") + str(desk.status())
    desk.call("review", item="secret:keys.md", verdict="reject")
    assert (desk.held(), "line 2" in desk.skipped()["keys.md"]) == ({}, True)
    desk.fill("== keys.md\nremoved").sync()
    assert (desk.skipped(), git(remote, "show", "main:keys.md")) == ({}, "removed")


def test_a_verdict_covers_that_token_and_no_later_one(devices):
    (desk,) = devices(f"== keys.md\n{token(1)}\n== n.md\none", ["desk"])
    assert desk.committed() == ["n.md"]
    desk.call("review", item="secret:keys.md", verdict="accept")
    (desk / "keys.md").rename(desk / "moved.md")
    desk.commit()
    assert (desk.committed(), desk.held()) == (["moved.md", "n.md"], {})
    desk.fill(f"== moved.md\n{token(1)}\n{token(2)}").commit()
    assert list(desk.held()) == ["secret:moved.md"]


def test_names_that_windows_cannot_store_hold_nothing_up(devices, monkeypatch, remote):
    def probe(folder):
        is_windows = "/laptop/" in folder
        return NameRules(windows_names=is_windows, ignores_case=is_windows)

    monkeypatch.setattr(NameRules, "probe", probe)
    odd = ["CON.md", "a:b.md", "dot./n.md", "plan.md"]
    desk, laptop = devices("".join(f"== {name}\n{name}\n" for name in [*odd, "Plan.md"]))
    assert (list(laptop.files()), list(laptop.skipped())) == (["Plan.md"], odd)
    laptop.fill("== Plan.md\nedited").sync()
    desk.fill("== a:b.md\nedited").sync()
    converge(desk, laptop)
    assert (len(desk.files()), laptop.git("status", "--porcelain")) == (5, "")
    (desk / "a:b.md").rename(desk / "ab.md")
    (desk / "Plan.md").unlink()
    converge(desk, laptop)
    assert laptop.files() == {"ab.md": "edited", "plan.md": "plan.md\n"}
    assert list(laptop.skipped()) == ["CON.md", "dot./n.md"]


def test_a_logseq_database_graph_is_recognised_and_never_committed(devices):
    files = "== db.sqlite\nSQLite format 3\n== db.sqlite-wal\nx\n== assets/a.png\nx"
    (desk,) = devices(files, ["desk"])
    assert (desk.committed(), list(desk.skipped())) == (
        ["assets/a.png"],
        ["db.sqlite", "db.sqlite-wal"],
    )
    assert "Logseq database graph" in desk.warnings()["db.sqlite"]


def test_a_transfer_goes_on_for_as_long_as_it_makes_progress(tmp_path):
    step = r"printf 'Writing objects: 5%% (1/9)\r' >&2; sleep 0.25; "
    slow = {"alias.transfer": f"!{script(tmp_path / 'slow', step * 8 + 'echo broken >&2; exit 1')}"}
    with pytest.raises(GitFailed) as ended:
        Git(str(tmp_path), 1.5, waits_on_progress=True)("transfer", config=slow)
    assert ended.value.said == "broken"
    with pytest.raises(GitFailed, match="no answer within"):
        Git(str(tmp_path), 0.2, waits_on_progress=True)("hang", config={"alias.hang": "!sleep 60"})


def test_many_tracked_and_ignored_files_are_one_warning_whose_command_works(devices):
    (desk,) = devices("".join(f"== cache/{n}.md\n{n}\n" for n in range(60)), ["desk"])
    desk.fill("== .gitignore\ncache/\n").commit()
    (warning,) = desk.warnings().values()
    assert "60 files" in warning
    command = warning.split("`")[1].replace("git commit", f"git {' '.join(BY_HAND)} commit")
    subprocess.run(command, shell=True, cwd=desk.root, check=True)
    assert (desk.committed(), len(desk.files()), desk.warnings()) == ([".gitignore"], 61, {})


@pytest.mark.parametrize(
    ("driver", "data", "cause"),
    [
        ("lfs", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("git-crypt", b"\0GITCRYPT\0\xff\xfe", "git-crypt unlock"),
    ],
)
def test_files_that_came_without_their_filter_are_not_in_sync(
    new_device, new_phone, remote, driver, data, cause
):
    phone = new_phone()
    phone.write("Big.md", data)
    phone.push(f"== .gitattributes\nBig.md filter={driver}\n== n.md\none\n")
    desk = new_device("desk")
    result = desk.call("sync_setup", url=str(remote))
    assert (result["cause"], "Big.md" in result["reason"]) == ("filter", True)
    assert (cause in result["remedy"], "UTF-8" in str(desk.status())) == (True, False)
    desk.fill("== n.md\ntwo\n").call("sync")
    assert git(remote, "show", "main:n.md") == "two"
