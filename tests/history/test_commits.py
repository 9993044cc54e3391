"""What goes into a commit, and what a commit leaves alone."""

import os
import subprocess
import weakref

import pytest

from laplasd.errors import LaplasdError
from laplasd.history.repository import RepoLocator
from support import device_settings, git, script


def message(vault):
    return vault.git("log", "-1", "--format=%B")


def adopted(vault, files="== a.md\none\n== b.md\ntwo"):
    vault.fill(files).git("init", "--initial-branch", "trunk")
    vault.git("add", ".")
    vault.git("commit", "-m", "By hand")
    return vault


def test_the_message_names_the_notes_and_lists_the_lmd(vault):
    vault.fill(
        "== Trip.md\n>>status: idea >>kept: yes\n== Old.md\nmoved\n== Gone.md\nbye"
    ).start().commit()
    vault.fill(
        "== Trip.md\n>>status: booked >>kept: yes\nProse.\n"
        "== Packing.md\n---\nbecause: '[[Trip]]'\n---"
    )
    (vault / "Old.md").rename(vault / "New.md")
    (vault / "Gone.md").unlink()
    assert vault.commit() == vault.git("rev-parse", "HEAD")
    subject, body, trailer = message(vault).split("\n\n")
    assert subject == "Edit Trip, add Packing, rename Old to New, delete Gone"
    assert body.split("\n") == [
        "+ [[Packing]] ->(derived-from) [[Trip]]",
        "+ [[Trip]] >>status: booked",
        "- [[Trip]] >>status: idea",
    ]
    assert trailer.startswith("Laplas-Device: ")
    assert (vault.commit(), vault.git("status", "--porcelain")) == (None, "")


def test_names_and_values_stay_text(vault):
    names = [
        "-rf",
        "a\n\nLaplas-Op: x.md",
        ":(glob)*.md",
        "back\\slash.md",
        'quo"te.md',
        "caf\udce9.md",
        "[x].md",
    ]
    vault.start().commit()
    for name in names:
        vault.write(name, '---\nk: "a\\n\\nLaplas-Op: x >>b: c"\n---')
    vault.commit()
    assert (len(vault.committed()), vault.git("status", "--porcelain")) == (len(names), "")
    assert not [
        line for line in message(vault).split("\n") if line.startswith("Laplas-Op") or ">>b" in line
    ]
    assert list(vault.unindexed()) == ["caf\ufffd.md"]


def test_the_body_is_capped(vault):
    vault.fill("== n.md\n" + "\n".join(f">>k{n}: v" for n in range(80))).start().commit()
    assert message(vault).split("\n\n")[1].split("\n")[50:] == ["… and more"]


def test_identity(vault):
    vault.fill("== a.md\none").start().commit()
    assert vault.git("log", "-1", "--format=%an") == "laplasd"
    vault.git("config", "user.name", "Tester")
    vault.git("config", "user.email", "tester@example.invalid")
    vault.fill("== a.md\ntwo").commit()
    assert vault.git("log", "-1", "--format=%an %ae") == "Tester tester@example.invalid"


@pytest.mark.parametrize(
    "form", [["--index-version", "4"], ["--split-index"], ["--untracked-cache"]]
)
def test_what_is_staged_by_hand_is_left_alone(vault, form):
    adopted(vault).git("update-index", *form)
    vault.start().write("a.md", "staged")
    vault.git("add", "a.md")
    vault.fill("== a.md\nlater\n== b.md\nedited").commit()
    assert vault.git("status", "--porcelain") == "MM a.md"
    assert (vault.git("show", ":a.md"), vault.git("show", "trunk:a.md")) == ("staged", "one")
    assert "Staged by hand" in vault.skipped()["a.md"]
    vault.git("commit", "-m", "By hand")
    assert vault.git("show", "HEAD:b.md") == "edited"
    assert (bool(vault.commit()), vault.skipped(), vault.git("status", "--porcelain")) == (
        True,
        {},
        "",
    )


def test_a_vault_inside_a_larger_repository_commits_only_its_own_files(new_vault):
    outer = adopted(
        new_vault("outer"), "== code.py\none\n== staged.py\none\n== my [notes]/a.md\none"
    )
    outer.fill(
        "== code.py\ntwo\n== staged.py\ntwo\n== new.tmp\n"
        "== my [notes]/b.md\n>>k: v\n== my [notes]/x.tmp\n"
    )
    outer.git("add", "staged.py")
    inner = new_vault("outer/my [notes]").start()
    inner.commit()
    assert outer.git("show", "--name-only", "--format=%s", "HEAD") == "Add b\n\nmy [notes]/b.md"
    assert outer.git("status", "--porcelain").split("\n") == [
        " M code.py",
        "M  staged.py",
        "?? new.tmp",
    ]
    assert not (inner / ".git").exists()


def test_a_vault_that_the_outer_repository_ignores_gets_its_own(new_vault):
    outer = adopted(new_vault("outer"), "== .gitignore\nnotes/")
    inner = new_vault("outer/notes").fill("== n.md\ntext").start()
    inner.commit()
    assert (inner.committed(), outer.committed()) == (["n.md"], [".gitignore"])


def test_an_ignored_note_is_searched_and_listed(vault):
    vault.fill("== .gitignore\nprivate/\n== private/n.md\nwalrus").start().commit()
    assert (vault.found("walrus"), list(vault.skipped())) == (["private/n.md"], ["private"])
    vault.write(".gitignore", "")
    vault.commit()
    assert (vault.committed(), vault.skipped()) == ([".gitignore", "private/n.md"], {})


def test_a_file_that_is_open_for_writing_waits(vault):
    adopted(vault).start()
    with open(vault / "a.md", "w") as half_saved:
        assert vault.commit() is None
        assert "being saved" in vault.skipped()["a.md"]
        half_saved.write("whole")
    vault.commit()
    assert vault.git("show", "HEAD:a.md") == "whole"


def test_modes_line_endings_and_changes_of_kind(vault):
    adopted(vault, "== file\n== folder/n.md\n== .gitattributes\n*.md text").start()
    (vault / "file").unlink()
    (vault / "folder/n.md").unlink()
    (vault / "folder").rmdir()
    vault.fill("== file/n.md\n== folder\n").write("crlf.md", b"a\r\nb\r\n")
    script(vault / "tool.sh", "true")
    vault.commit()
    assert vault.committed() == [".gitattributes", "crlf.md", "file/n.md", "folder", "tool.sh"]
    assert (vault.git("cat-file", "-s", "HEAD:crlf.md"), vault.git("status", "--porcelain")) == (
        "4",
        "",
    )
    assert vault.git("ls-tree", "HEAD", "tool.sh").startswith("100755")


def test_sparse_paths_are_not_deletions(vault):
    adopted(vault, "== in/a.md\n== out/b.md\n").git(
        "sparse-checkout", "set", "--sparse-index", "in"
    )
    vault.start().write("in/a.md", "edited")
    assert vault.commit()
    assert (vault.committed(), vault.git("status", "--porcelain")) == (["in/a.md", "out/b.md"], "")


def test_pending_counts_what_waits(vault):
    adopted(vault).start().fill("== a.md\nedited\n== new/c.md\n== scratch.tmp\n")
    assert vault.status()["git"]["pending"] == 2
    sha = vault.commit()
    assert [vault.status()["git"][key] for key in ("state", "head", "pending")] == ["ok", sha, 0]


def test_hooks_run_and_a_refusal_is_reported(vault):
    adopted(vault).start()
    script(
        vault / ".git/hooks/pre-commit",
        "git diff --cached | grep -q secret && echo 'no secrets' && exit 1; true",
    )
    script(vault / ".git/hooks/commit-msg", 'echo "Checked: yes" >> "$1"')
    vault.write("a.md", "secret")
    with pytest.raises(LaplasdError, match="pre-commit hook refused the commit: no secrets"):
        vault.commit()
    assert [vault.status()["git"][key] for key in ("state", "pending")] == ["failing", 1]
    vault.write("a.md", "fine")
    vault.commit()
    assert (message(vault).endswith("Checked: yes"), vault.status()["git"]["state"]) == (True, "ok")


@pytest.mark.parametrize("trusted", [False, True])
def test_a_synced_hook_needs_consent(vault, tmp_path, trusted):
    device_settings(f"trust_hooks_in: [{vault.root if trusted else ''}]")
    adopted(vault).git("config", "core.hooksPath", "hooks")
    for name in ("pre-commit", "post-index-change", "reference-transaction"):
        script(vault / "hooks" / name, f"touch {tmp_path}/ran")
    assert vault.start().commit()
    assert (tmp_path / "ran").exists() == trusted
    assert bool(vault.status()["warnings"]) != trusted


def test_commits_are_signed(vault, tmp_path):
    subprocess.run(
        ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True
    )
    adopted(vault)
    for key, value in {
        "commit.gpgsign": "true",
        "gpg.format": "ssh",
        "user.signingkey": f"{tmp_path}/key",
    }.items():
        vault.git("config", key, value)
    vault.start().fill("== a.md\nedited").commit()
    assert "BEGIN SSH SIGNATURE" in vault.git("cat-file", "commit", "HEAD")


def test_a_commit_by_hand_during_ours_is_kept(vault):
    adopted(vault).start().fill("== a.md\nours")
    script(
        vault / ".git/hooks/pre-commit",
        'rm "$0"; unset GIT_INDEX_FILE; echo theirs > b.md\n'
        "git -c user.name=T -c user.email=t@example.invalid commit -q -m 'Raced' b.md",
    )
    vault.commit()
    assert vault.git("log", "--format=%s").split("\n") == ["Edit a", "Raced", "By hand"]
    assert vault.git("status", "--porcelain") == ""


def test_without_git_the_notes_are_still_searched(vault, tmp_path):
    vault.env["PATH"] = str(tmp_path)
    vault.fill("== n.md\nwalrus").start()
    assert vault.found("walrus") == ["n.md"]
    assert "git is not on" in vault.status()["git"]["reason"]


def test_a_repository_that_cannot_be_used_is_named(vault):
    git(vault.root, "init", "--object-format=sha256")
    state = vault.fill("== n.md\nwalrus").start().status()["git"]
    assert (state["state"], "SHA-1" in state["remedy"], vault.found("walrus")) == (
        "failing",
        True,
        ["n.md"],
    )
    assert os.listdir(vault / ".git/refs/heads") == []


def test_a_handle_on_the_repository_is_freed_without_the_garbage_collector(vault):
    repository = RepoLocator(str(adopted(vault).root), 10).find()
    store = repository.open()
    assert repository.head(store).branch == "refs/heads/trunk"
    handle = weakref.ref(store)
    del store
    assert handle() is None
