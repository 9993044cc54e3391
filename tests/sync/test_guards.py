"""Each guard pauses only what it must, and says why."""

import os
import shutil
import subprocess

import pytest

from laplasd.errors import LaplasdError
from laplasd.history import upkeep
from laplasd.history.git import Git
from support import BY_HAND, converge, device_settings, git, script

MANY = "".join(f"== {'top' if n < 190 else 'rest'}/n{n}.md\nnote {n}\n" for n in range(200))


def test_fault_2_conflict_markers_are_never_committed(pair):
    a, _ = pair("== a.md\none\n")
    a.fill("== a.md\nstashed\n").git("stash")
    a.fill("== a.md\ncommitted\n").commit()
    a.git("stash", "pop", check=False)
    a.write("b.md", "```\n<<<<<<< ours\n=======\n>>>>>>> theirs\n```\n")
    with pytest.raises(LaplasdError, match=r"a\.md"):
        a.commit()
    assert ("a.md" in a.status()["git"]["reason"], a.git("show", "HEAD:a.md")) == (
        True,
        "committed",
    )
    assert [(p["path"], p["code"]) for p in a.ask("lint")["problems"]] == [
        ("a.md", "conflict-markers")
    ]
    a.git("checkout", "HEAD", "a.md")
    a.commit()
    assert a.committed() == ["a.md", "b.md"]


def test_fault_3_a_lost_index_and_a_renamed_folder_delete_nothing(pair):
    a, b = pair(MANY)
    (a / ".git/index").unlink()
    assert (a.commit(), a.git("status", "--porcelain")) == (None, "")
    (a / "top").rename(a / "renamed")
    converge(a, b)
    assert (len(list(b.root.glob("renamed/*"))), (b / "top").exists()) == (190, False)


@pytest.mark.parametrize(
    ("here", "there", "left"),
    [("reject", None, 201), ("accept", "reject", 201), ("accept", "accept", 11)],
)
def test_fault_3_mass_deletion_is_held_both_ways(pair, tmp_path, here, there, left):
    a, b = pair(MANY)
    (a / "top").rename(tmp_path / "moved out")
    a.fill("== other.md\nstill commits").sync()
    assert (len(a.held()["deletions"]), len(a.committed())) == (190, 201)
    a.stop()
    assert "laplasd review deletions accept" in a.start("--no-sync").text("status")
    a.text("review", "deletions", here)
    a.sync()
    if there:
        assert (b.call("sync")["state"], len(b.held()["incoming-deletions"]), len(b.files())) == (
            "paused",
            190,
            201,
        )
        b.call("review", item="incoming-deletions", verdict=there)
    converge(b, a)
    assert (len(a.files()), len(b.files()), a.held(), b.held()) == (left, left, {}, {})


def test_emptied_files_and_a_trickle_count_too(vault):
    vault.fill("".join(f"== n{n}.md\nnote {n}\n" for n in range(40))).start().commit()
    for n in range(23):
        vault.write(f"n{n}.md", "") if n % 2 else (vault / f"n{n}.md").unlink()
        vault.commit()
    assert vault.held() == {"deletions": ["n20.md", "n21.md", "n22.md"]}
    vault.call("review", item="deletions", verdict="reject")
    assert (vault.read("n21.md"), vault.read("n22.md")) == ("note 21\n", "note 22\n")


@pytest.mark.parametrize("is_installed", [True, False])
def test_fault_6_encrypted_notes(new_vault, remote, tmp_path, is_installed):
    script(tmp_path / "bin/cipher", r"tr 'a-z\000\n' 'n-za-m\n\000'")
    lines = [f"secret line {n}\n" for n in range(20)]
    a, b = new_vault("a").fill("== .gitattributes\nprivate/*.md filter=cipher\n"), new_vault("b")
    a.write("private/n.md", "".join(lines) + ">>pin: secret")
    for device in (a, b):
        device.env["PATH"] = f"{tmp_path}/bin:{os.environ['PATH']}"
        device.start("--no-sync")
        for step in ("clean", "smudge"):
            device.git("config", f"filter.cipher.{step}", "cipher")
        device.call("sync_setup", url=str(remote))
    a.write("private/n.md", a.read("private/n.md").replace("line 0", "from a"))
    a.sync()
    b.write("private/n.md", b.read("private/n.md").replace("line 19", "from b"))
    if is_installed:
        converge(b, a)
        assert a.read("private/n.md").count(" from ") == 2
        assert "from a" not in a.ask("read", entity="n", at="HEAD~")["text"]
    else:
        (tmp_path / "bin/cipher").unlink()
        b.write("public.md", "goes on")
        assert "cannot run cipher" in b.call("sync")["reason"]
        assert ("public.md" in b.committed(), "from b" in b.read("private/n.md")) == (True, True)
    assert "secret" not in b.git("cat-file", "--batch-all-objects", "--batch")


def test_fault_7_a_live_lock_is_never_removed(vault, tmp_path):
    vault.fill("== a.md\none").start(stderr=subprocess.PIPE).commit()
    os.mkfifo(gate := tmp_path / "gate")
    editor = script(tmp_path / "editor", f'cat {gate} > "$1"')
    vault.write("a.md", "by hand")
    by_hand = subprocess.Popen(
        ["git", *BY_HAND, "-c", f"core.editor={editor}", "commit", "-a"], cwd=vault.root
    )
    with open(gate, "w") as message:
        vault.write("b.md", "walrus")
        for _ in range(3):
            with pytest.raises(LaplasdError, match="holds the repository's lock"):
                vault.commit()
        assert (vault.found("walrus"), vault.status()["git"]["state"]) == (["b.md"], "paused")
        message.write("By hand")
    assert (by_hand.wait(), bool(vault.commit())) == (0, True)
    log = vault.process.stderr
    vault.stop()
    assert log.read().count(b"WARNING") == 1


@pytest.mark.parametrize(
    ("begin", "word", "end"),
    [
        (["merge", "side"], "merge", ["merge", "--abort"]),
        (["rebase", "side"], "rebase", ["rebase", "--abort"]),
        (["checkout", "--detach"], "detached", ["switch", "main"]),
    ],
)
def test_fault_8_no_commit_during_a_merge_a_rebase_or_on_a_detached_head(
    pair, remote, begin, word, end
):
    a, _ = pair("== a.md\none")
    a.git("switch", "-c", "side")
    a.fill("== a.md\nside").commit()
    a.git("switch", "main")
    a.fill("== a.md\nmain").commit()
    pushed = git(remote, "rev-parse", "main")
    a.git(*begin, check=False)
    a.write("b.md", "walrus")
    assert (a.call("sync")["state"], word in a.status()["git"]["reason"]) == ("paused", True)
    assert (a.found("walrus"), git(remote, "rev-parse", "main"), a.committed()) == (
        ["b.md"],
        pushed,
        ["a.md"],
    )
    a.git(*end)
    a.sync()
    assert git(remote, "show", "main:b.md") == "walrus"


def test_fault_9_one_big_file_blocks_nothing(pair, remote):
    device_settings("max_file_mb: 1")
    big = (
        "git cat-file --batch-all-objects "
        "--batch-check='%(objectsize)' | awk '$1 > 1000000 { exit 1 }'"
    )
    script(remote / "hooks/pre-receive", big)
    a, _ = pair("== todo.md\none")
    a.write("talk.mp4", os.urandom(2_000_000))
    a.fill("== todo.md\ntwo").sync()
    assert (git(remote, "show", "main:todo.md"), a.committed()) == ("two", ["todo.md"])
    assert "not backed up" in a.skipped()["talk.mp4"]


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs Git LFS")
@pytest.mark.parametrize("is_on_path", [True, False])
def test_fault_10_lfs(vault, new_vault, remote, tmp_path, is_on_path):
    device_settings("max_file_mb: 1")
    git(tmp_path, "lfs", "install", "--skip-repo")
    vault.fill("== .gitattributes\n*.wav filter=lfs diff=lfs merge=lfs -text\n").write(
        "talk.wav", sound := os.urandom(2_000_000)
    )
    if not is_on_path:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/git").symlink_to(shutil.which("git"))
        vault.env["PATH"] = str(tmp_path / "bin")
    assert vault.start("--no-sync").call("sync_setup", url=f"file://{remote}")["state"] == "ok"
    if is_on_path:
        other = new_vault("other")
        other.clone(f"file://{remote}")
        assert git(remote, "show", "main:talk.wav").startswith("version https://git-lfs")
        assert (other / "talk.wav").read_bytes() == sound
    else:
        assert ("git-lfs" in vault.skipped()["talk.wav"], vault.committed()) == (
            True,
            [".gitattributes"],
        )
        assert any(
            "git-lfs" in each["reason"] and each["state"] == "failing"
            for each in vault.call("doctor")["checks"]
        )


def test_fault_11_nested_submodules(pair, new_vault, remote):
    local = ("-c", "protocol.file.allow=always")
    hr, team = new_vault("hr").fill("== leave.md\none"), new_vault("team")
    for repository in (hr, team):
        repository.git("init")
        if repository is team:
            team.git(*local, "submodule", "add", str(hr.root), "hr")
        repository.git("add", ".")
        repository.git("commit", "-m", "By hand")
    a, b = pair("== home.md\none")
    a.git(*local, "submodule", "add", str(team.root), "team")
    a.git(*local, "submodule", "update", "--init", "--recursive")
    a.git("commit", "-m", "By hand")
    a.fill("== home.md\ntwo\n== team/hr/leave.md\ntwo").sync()
    assert "not backed up" in a.skipped()["team"]
    git(a / "team", "commit", "--allow-empty", "-m", "Not pushed")
    converge(a, b)
    assert (b.read("home.md"), git(remote, "rev-parse", "main:team")) == (
        "two\n",
        team.git("rev-parse", "HEAD"),
    )


def notifier(vault, tmp_path):
    """A pipe that gets one line for each desktop notification."""
    os.mkfifo(pipe := tmp_path / "notifications")
    script(tmp_path / "bin/notify-send", f'echo "$3" >> {tmp_path}/all; echo "$3" > {pipe}')
    vault.env["PATH"] = f"{tmp_path}/bin:{os.environ['PATH']}"
    return pipe


def test_fault_13_a_failing_signer_is_reported_once(vault, tmp_path):
    pipe = notifier(vault, tmp_path)
    vault.git("init")
    vault.git("config", "commit.gpgsign", "true")
    vault.git("config", "gpg.program", str(script(tmp_path / "signer", "exit 1")))
    vault.fill("== n.md\none").start("--commit-after", "0.05")
    assert "Signing the commit failed" in pipe.read_text()
    assert vault.fill("== n.md\ntwo").status()["git"]["state"] == "failing"
    vault.stop()
    assert (tmp_path / "all").read_text().count("\n") == 1


def test_fault_13_a_hanging_ssh_times_out_while_commits_go_on(vault, remote, tmp_path):
    device_settings("sync_timeout: 2")
    pipe = notifier(vault, tmp_path)
    os.mkfifo(entered := tmp_path / "entered")
    vault.fill("== n.md\none").text("sync", "setup", str(remote))
    vault.git("remote", "set-url", "origin", "ssh://127.0.0.1/notes.git")
    vault.git("config", "ssh.variant", "simple")
    vault.git(
        "config",
        "core.sshCommand",
        str(script(tmp_path / "ssh", f"echo > {entered}; exec tail -f /dev/null")),
    )
    vault.start("--sync-every", "0.1")
    entered.read_text()
    assert vault.fill("== n.md\ntwo").commit()
    assert "no answer within 2 seconds" in pipe.read_text()
    sync = vault.status()["sync"]
    assert (sync["state"], sync["cause"], bool(sync["last_success"])) == (
        "failing",
        "timeout",
        True,
    )
    for _ in range(2):
        entered.read_text()
    vault.stop()
    assert (tmp_path / "all").read_text().count("\n") == 1


def test_fault_14_git_as_a_file_and_a_damaged_one(vault, tmp_path):
    vault.git("init", "--separate-git-dir", str(tmp_path / "history"))
    head = vault.fill("== n.md\none").start().commit()
    pointer = vault.read(".git")
    vault.fill("== n.md\ntwo").write(".git", b"\0" * 40)
    for _ in ("running", "restarted"):
        with pytest.raises(LaplasdError, match="damaged"):
            vault.commit()
        vault.stop()
        assert vault.start().status()["git"]["state"] == "failing"
    vault.write(".git", pointer)
    vault.commit()
    assert vault.git("rev-parse", "HEAD~") == head


def test_an_incoming_path_cannot_leave_the_vault(pair, remote):
    a, _ = pair("== n.md\none")
    blob = git(remote, "rev-parse", "main:n.md")

    def tree(entry):
        return subprocess.check_output(
            ["git", "mktree"], input=entry, cwd=remote, text=True
        ).strip()

    inner = tree(f"100644 blob {blob}\tescaped.md")
    commit = git(remote, "commit-tree", "-p", "main", "-m", "Odd", tree(f"040000 tree {inner}\t.."))
    git(remote, "update-ref", "refs/heads/main", commit)
    assert "would leave the vault" in a.call("sync")["reason"]
    assert (a.files(), (a / "../escaped.md").exists()) == ({"n.md": "one"}, False)


def test_doctor(pair):
    a, _ = pair(
        '== .obsidian/community-plugins.json\n["obsidian-git"]\n== n.md\n>>source: [[Book]]'
    )
    a.git("commit", "--allow-empty", "-m", "Auto saved by Logseq")
    said = a.text("doctor")
    assert all(
        text in said
        for text in (
            "answers.",
            "obsidian-git commits",
            "Logseq's auto-commit",
            "`source` makes 1 link",
        )
    )
    a.git("remote", "set-url", "origin", str(a / "nowhere"))
    assert a.run("doctor").returncode == 1


def test_upkeep_packs_only_when_there_is_much_to_pack(vault, monkeypatch):
    vault.fill("== n.md\none").text("commit")
    assert not upkeep.tidy(Git(str(vault.root), 60))
    monkeypatch.setattr(upkeep, "MAX_LOOSE_KIB", 1)
    assert upkeep.tidy(Git(str(vault.root), 60))
    assert (vault.git("count-objects"), vault.committed()) == ("0 objects, 0 kilobytes", ["n.md"])
