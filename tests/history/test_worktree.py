"""A look at a few paths must say what `git status` says of the whole vault, and without it."""

import random
import shutil

import pytest

from laplasd.device.settings import DeviceSettings
from laplasd.history.committer import Committer
from laplasd.history.git import Git
from laplasd.history.trees import FILE, Version
from laplasd.history.worktree import worktree_status

NAMES = ["a.md", "b.md", "one/c.md", "one/two/d.md", "new.md", "new/e.md", "f.tmp", "out/g.md"]


@pytest.fixture
def committer(vault):
    vault.fill("".join(f"== {name}\n{name}\n" for name in NAMES[:4]) + "== .gitignore\nout/")
    committer = Committer(str(vault.root), DeviceSettings(), lambda: None)
    committer.commit()
    return committer


def disturb(rng, vault):
    name = rng.choice(NAMES)
    file, kind = vault / name, rng.choice([*["write"] * 4, "delete", "mode", "link", "git"])
    if kind == "write":
        file.unlink(missing_ok=True)
        vault.write(name, rng.choice([name, "other", "cr\r\nlf"]))
    elif kind == "delete":
        file.unlink(missing_ok=True)
    elif kind == "mode" and file.is_file():
        file.chmod(0o755)
    elif kind == "link" and file.is_file():
        file.unlink()
        file.symlink_to("elsewhere")
    elif kind == "git" and name in vault.git("ls-files").split():
        vault.git("update-index", rng.choice(["--remove", "--assume-unchanged"]), name)


@pytest.mark.parametrize("seed", range(3))
def test_a_look_at_named_paths_agrees_with_git(vault, committer, seed):
    rng = random.Random(seed)
    for _ in range(20):
        disturb(rng, vault)
        contents = committer.session().contents
        named = worktree_status(contents, [*NAMES, "out"])
        contents.repository.last_index_state = None
        assert named == worktree_status(contents, None)
        if rng.random() < 0.4:
            committer.note(NAMES)
            committer.commit()


@pytest.mark.parametrize("kind", ["link", "repository", "file"])
def test_what_lies_behind_an_unusual_folder_is_left_to_git(vault, committer, kind):
    if kind == "repository":
        vault.git("init", "new")
    else:
        shutil.move(vault / "one", vault / "moved")
        (vault / "one").symlink_to("moved") if kind == "link" else vault.write("one", "text")
    vault.write("new/e.md" if kind == "repository" else "moved/e.md", "new")
    contents, names = committer.session().contents, [*NAMES, "one/e.md"]
    named, whole = (worktree_status(contents, each) for each in (names, None))
    assert (named.missing, named.skipped) == (whole.missing, whole.skipped)
    assert named.changed.keys() == whole.changed.keys() & {*names}


def test_saves_and_a_write_read_the_index_only_to_update_it(vault, committer, monkeypatch):
    committer.note(["a.md"])
    committer.commit()
    commands, run = [], Git.__call__
    monkeypatch.setattr(Git, "__call__", lambda *a, **k: commands.append(a[1]) or run(*a, **k))
    vault.write("a.md", "edited")
    vault.write("new.md", "added")
    (vault / "b.md").unlink()
    committer.note(["a.md", "new.md", "b.md"])

    def work(session):
        written = Version(FILE, session.contents.write("made.md", b"made"))
        return session.replace({"made.md": written, "one/c.md": None}, "Write")

    committer.after_commit(work)
    committer.note(["made.md", "one/c.md"])
    assert committer.commit() is None
    assert set(commands) == {"config", "check-ignore", "update-index", "checkout-index"}
    assert vault.committed() == [".gitignore", "a.md", "made.md", "new.md", "one/two/d.md"]
    assert vault.git("status", "--porcelain") == ""
