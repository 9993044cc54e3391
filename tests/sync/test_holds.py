"""A hold holds one file. All else is committed, pushed and received, and it merges on release."""

import os
import shutil

import pytest

from laplasd.history import committer
from laplasd.history.blobs import BlobWriter
from support import converge, everything_in, git, token

OLD = "".join(f"line number {n}\n" for n in range(8))
NOTES = f"== Journal.md\n{OLD}== Other.md\nother\n"


def paste_a_token(desk):
    desk.write("Journal.md", f"{token()}\nfrom the desk\n{OLD}")
    return lambda: desk.write("Journal.md", f"from the desk\n{OLD}")


def stage_by_hand(desk):
    desk.fill(f"== Journal.md\nfrom the desk\n{OLD}").git("add", "Journal.md")
    return lambda: desk.git("restore", "--staged", "Journal.md")


def stage_and_commit_by_hand(desk):
    stage_by_hand(desk)
    return lambda: desk.git("commit", "-m", "By hand")


def grow_too_large(desk):
    desk.write("Journal.md", f"from the desk\n{OLD}")
    os.truncate(desk / "Journal.md", 200_000_000)
    return lambda: desk.write("Journal.md", f"from the desk\n{OLD}")


@pytest.mark.parametrize(
    "hold", [paste_a_token, stage_by_hand, stage_and_commit_by_hand, grow_too_large]
)
def test_other_files_move_while_the_held_one_is_edited_elsewhere(devices, new_phone, remote, hold):
    (desk,) = devices(NOTES, ["desk"])
    release, phone = hold(desk), new_phone()
    size = (desk / "Journal.md").stat().st_size
    for n in range(2):
        phone.pull().write("Journal.md", phone.read("Journal.md") + f"phone {n}\n")
        phone.push(f"== In.md\nin {n}\n")
        desk.fill(f"== Other.md\nout {n}\n").sync()
        assert (desk.read("In.md"), git(remote, "show", "main:Other.md")) == (
            f"in {n}\n",
            f"out {n}",
        )
    assert git(remote, "show", "main:Journal.md") + "\n" == f"{OLD}phone 0\nphone 1\n"
    assert (desk / "Journal.md").stat().st_size == size
    assert "Another device has changed it" in desk.warnings()["Journal.md"]
    release()
    assert desk.sync()["conflicts"] == []
    assert desk.files() == phone.pull().files()
    assert desk.read("Journal.md") == f"from the desk\n{OLD}phone 0\nphone 1\n"
    assert (desk.git("status", "--porcelain"), desk.warnings(), desk.held()) == ("", {}, {})
    assert token() not in everything_in(remote)


@pytest.mark.parametrize("text", [OLD, "one\n"])
@pytest.mark.parametrize("is_held_first", [False, True])
def test_the_old_name_of_a_held_note_waits_too(devices, text, is_held_first):
    desk, laptop = devices(f"== Journal.md\n{text}")
    desk.write("Journal.md", f"{text}{token()}\n")
    if is_held_first:
        desk.sync()
    (desk / "Journal.md").rename(desk / "Diary.md")
    for _ in range(25 if is_held_first else 0):  # one deletion, however often it is put off
        desk.commit()
    converge(desk, laptop)
    assert (laptop.files(), list(desk.held())) == ({"Journal.md": text}, ["secret:Diary.md"])
    desk.write("Diary.md", text)
    converge(desk, laptop)
    assert laptop.files() == desk.files() == {"Diary.md": text}


@pytest.mark.parametrize("renamer", [0, 1])
def test_a_held_note_follows_a_rename_on_either_device(devices, renamer):
    both = desk, laptop = devices(NOTES)
    paste_a_token(desk)
    laptop.write("Journal.md", f"{OLD}from the laptop\n")
    (both[renamer] / "Journal.md").rename(both[renamer] / "Diary.md")
    converge(laptop, desk)
    (name,) = desk.files().keys() - {"Other.md"}
    desk.write(name, f"from the desk\n{OLD}")
    converge(desk, laptop)
    expected = {"Diary.md": f"from the desk\n{OLD}from the laptop\n", "Other.md": "other\n"}
    assert desk.files() == laptop.files() == expected


def test_discarding_the_held_edit_with_git_leaves_the_incoming_one(devices):
    desk, laptop = devices(NOTES)
    paste_a_token(desk)
    laptop.write("Journal.md", f"{OLD}from the laptop\n")
    converge(laptop, desk)
    desk.git("checkout", "--", "Journal.md")
    assert (desk.commit(), desk.held(), desk.warnings()) == (None, {}, {})
    assert desk.files() == laptop.files()


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_held_deletions_hold_nothing_else(devices, verdict):
    desk, laptop = devices(NOTES + "".join(f"== old/{n}.md\nnote {n}\n" for n in range(30)))
    shutil.rmtree(desk / "old")
    laptop.fill("== old/1.md\nedited\n== In.md\nin\n").sync()
    desk.fill("== Other.md\nout\n").sync()
    assert (desk.read("In.md"), (desk / "old").exists()) == ("in\n", False)
    desk.review("deletions", verdict)
    desk.fill("== Later.md\nlater\n").sync()
    laptop.fill("== In.md\nagain\n").call("sync")
    desk.sync()
    assert (desk.read("old/1.md"), len(list(desk.root.glob("old/*")))) == (
        "edited\n",
        1 if verdict == "accept" else 30,
    )
    assert (laptop.read("Later.md"), desk.read("In.md")) == ("later\n", "again\n")
    assert len(list(laptop.root.glob("old/*"))) == 30
    assert list(laptop.held()) == ["incoming-deletions"] * (verdict == "accept")


@pytest.mark.parametrize("name", [".trash/Untitled.md", "private.md"])
def test_an_ignored_file_is_never_committed_though_its_name_comes_in(
    devices, new_phone, remote, name
):
    (desk,) = devices(NOTES, ["desk"])
    with open(desk / ".git/info/exclude", "a") as rules:
        rules.write("private.md\n")
    desk.write(name, "only on the desk\n")
    phone = new_phone().push(f"== {name}\nthe phone's\n== In.md\nin\n")
    for text in ("only on the desk\n", "only on the desk, edited\n"):
        desk.write(name, text)
        desk.fill(f"== Other.md\n{len(text)}").sync()
        assert (desk.read(name), desk.read("In.md")) == (text, "in\n")
    assert "only on the desk" not in everything_in(remote)
    (desk / name).unlink()
    desk.sync()
    assert desk.files() == phone.pull().files()


@pytest.fixture
def typing(devices, monkeypatch):
    """A desk whose next sync adds a line to `Journal.md`. Any save in the test counts as recent."""
    for module in ("committer", "sync.exchange"):
        monkeypatch.setattr(f"laplasd.history.{module}.QUIET_BEFORE_INCOMING", 3600)
    desk, laptop = devices(NOTES)
    laptop.fill(f"== Journal.md\n{OLD}from the laptop\n== In.md\nin\n").sync()
    return desk


def test_a_note_that_is_typed_in_is_backed_up_and_changes_in_a_pause(typing, remote):
    for text in ("half a sen", "half a sentence, and the rest"):
        typing.fill(f"== Journal.md\n{text}\n{OLD}== Other.md\n{text}").sync_in_background()
        assert (typing.read("Journal.md"), typing.read("In.md")) == (f"{text}\n{OLD}", "in\n")
        assert git(remote, "show", "main:Journal.md") == f"{text}\n{OLD}from the laptop"
        assert git(remote, "show", "main:Other.md") == text
    assert typing.opened.committer.should_retry
    os.utime(typing / "Journal.md", (0, 0))
    typing.sync_in_background()
    assert typing.read("Journal.md") == f"{text}\n{OLD}from the laptop\n"
    assert (typing.held(), typing.opened.committer.should_retry) == ({}, False)


def test_another_programs_commit_of_a_waiting_note_undoes_nothing(typing, remote):
    typing.sync_in_background()
    typing.git("commit", "-am", "vault backup")
    typing.sync_in_background()
    assert git(remote, "show", "main:Journal.md") == f"{OLD}from the laptop"
    typing.sync()
    assert typing.read("Journal.md") == f"{OLD}from the laptop\n"


def test_saves_that_outrun_each_commit_are_no_failure(typing, monkeypatch):
    (typing / "Journal.md").rename(typing / "renamed.md")
    write, saves = BlobWriter.write, []

    def write_and_save(*arguments, **options):
        written = write(*arguments, **options)
        saves.append(f"more {len(saves)}\n")
        typing.write("renamed.md", saves[-1] + typing.read("renamed.md"))
        return written

    with monkeypatch.context() as patched:
        patched.setattr(BlobWriter, "write", write_and_save)
        typing.sync_in_background()
    assert (typing.read("In.md"), len(saves) < committer.ATTEMPTS) == ("in\n", True)
    typing.sync()
    assert typing.read("renamed.md") == f"{''.join(saves[::-1])}{OLD}from the laptop\n"


def test_a_held_note_that_is_renamed_before_its_file_event_is_no_deletion(devices):
    desk, laptop = devices(NOTES)
    paste_a_token(desk)
    desk.commit()
    (desk / "Journal.md").rename(desk / "Diary.md")
    desk.opened.committer.commit()  # with no hint
    assert desk.committed() == ["Journal.md", "Other.md"]
    laptop.write("Journal.md", f"{OLD}from the laptop\n")
    converge(laptop, desk)
    desk.write("Diary.md", OLD)
    converge(desk, laptop)
    assert laptop.files() == {"Diary.md": f"{OLD}from the laptop\n", "Other.md": "other\n"}


def test_a_held_note_that_both_devices_rename_is_one(devices):
    desk, laptop = devices(NOTES)
    paste_a_token(desk)
    (desk / "Journal.md").rename(desk / "Diary.md")
    (laptop / "Journal.md").rename(laptop / "Log.md")
    converge(laptop, desk)
    desk.write("Diary.md", f"from the desk\n{OLD}")
    converge(desk, laptop)
    assert laptop.files() == {"Log.md": f"from the desk\n{OLD}", "Other.md": "other\n"}
