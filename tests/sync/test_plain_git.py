"""A phone that has only git: other branch names, conflict markers and old files."""

import pytest

from support import converge, git

NOTE = "leave Monday\n\nbook the ferry\n\npack socks\n"


@pytest.mark.parametrize("is_set_up", [False, True])
def test_master_meets_main(new_device, new_phone, remote, is_set_up):
    phone = new_phone().push("== Phone.md\nphone\n")
    desk = new_device("desk").fill("== Desk.md\ndesk\n")
    desk.git("init", "-b", "master")
    if is_set_up:
        desk.call("sync_setup", url=str(remote))
    else:
        desk.git("remote", "add", "origin", str(remote))
    desk.sync()
    assert phone.pull().files() == desk.files() == {"Desk.md": "desk\n", "Phone.md": "phone\n"}
    assert git(remote, "branch", "--format=%(refname:short)") == "main"


def test_a_branch_that_is_renamed_on_the_host_is_followed(devices, remote):
    (desk,) = devices("== n.md\none\n", ["desk"])
    git(remote, "branch", "-m", "main", "notes")
    desk.fill("== n.md\ntwo\n").sync()
    assert (git(remote, "branch"), git(remote, "show", "notes:n.md")) == ("* notes", "two")


def test_a_draft_branch_is_not_merged_into_main(devices, remote):
    (desk,) = devices("== n.md\none\n", ["desk"])
    desk.git("switch", "-c", "draft")
    desk.fill("== n.md\ndraft\n").sync()
    assert [git(remote, "show", f"{name}:n.md") for name in ("main", "draft")] == ["one", "draft"]


@pytest.mark.parametrize(("name", "state"), [("master", "paused"), ("mobile", "ok")])
def test_a_phone_on_a_branch_of_its_own_is_named(devices, new_phone, remote, name, state):
    (desk,) = devices("== n.md\none\n", ["desk"])
    phone = new_phone()
    phone.git("switch", "-c", name)
    phone.push("== Phone.md\nphone\n")
    assert desk.fill("== n.md\ntwo\n").call("sync")["state"] == state
    assert f"git merge origin/{name}" in desk.warnings()["Branches"]
    assert git(remote, "show", "main:n.md") == "two"
    desk.git("merge", "--no-edit", f"origin/{name}")
    assert (desk.sync()["state"], desk.warnings()) == ("ok", {})


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_committed_markers_become_an_ordinary_conflict(devices, new_phone, style, ending):
    def note(day, thing):
        return NOTE.replace("Monday", day).replace("socks", thing).replace("\n", ending)

    desk, laptop = devices(f"== n.md\n{NOTE}")
    desk.write("n.md", note("Monday", "socks"))
    desk.sync()
    phone = new_phone()
    phone.git("config", "merge.conflictStyle", style)
    desk.write("n.md", note("Friday", "socks"))
    desk.sync()
    phone.write("n.md", note("Sunday", "boots"))
    phone.git("commit", "-am", "vault backup")
    assert "<<<<<<<" in phone.pull().read("n.md")
    phone.push()
    (conflict,) = desk.sync()["conflicts"]
    assert (conflict["mine"], conflict["theirs"]) == (["leave Sunday"], ["leave Friday"])
    assert laptop.sync()["conflicts"] == [conflict]
    desk.call("sync_resolve", path="n.md", keep="theirs")
    desk.sync()
    assert phone.pull().files() == desk.files() == {"n.md": note("Friday", "boots")}


def test_markers_that_a_second_merge_has_nested_lose_no_side(devices, new_phone):
    (desk,) = devices("== n.md\nleave Monday\n", ["desk"])
    phone = new_phone()
    phone.fill("== n.md\nleave Sunday\n").git("commit", "-am", "vault backup")
    for day in ("Friday", "Tuesday"):
        desk.fill(f"== n.md\nleave {day}\n").sync()
        phone.pull().git("commit", "-am", "vault backup")
    phone.push()
    assert len(desk.sync()["conflicts"]) == 1
    kept = {line for text in desk.files().values() for line in text.splitlines()}
    assert kept == {"leave Sunday", "leave Friday", "leave Tuesday"}


def test_markers_that_are_only_quoted_stay(devices, new_phone):
    marked = "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs\n"
    desk, laptop = devices("== n.md\none\n")
    new_phone().push(f"== Fenced.md\n```\n{marked}```\n== Pasted.md\n{marked}")
    desk.write("Lesson.md", marked)
    converge(desk, laptop)
    assert [each["path"] for each in laptop.status()["sync"]["conflicts"]] == ["Pasted.md"]
    assert (laptop.read("Lesson.md"), marked in laptop.read("Fenced.md")) == (marked, True)


@pytest.mark.parametrize("is_recent", [False, True])
def test_a_phones_old_files_raise_an_alarm(devices, new_phone, monkeypatch, is_recent):
    if not is_recent:
        monkeypatch.setattr("laplasd.history.guards.stale_buffers.GUARDED_FOR", 0)
    (desk,) = devices(f"== n.md\n{NOTE}== Other.md\nother\n", ["desk"])
    phone = new_phone()
    desk.fill("== New.md\na new note\n").sync()
    desk.fill(f"== n.md\n{NOTE}\na new paragraph\n").sync()
    phone.git("fetch")
    phone.git("reset", "--mixed", "origin/main")
    phone.push(f"== n.md\nfrom the phone\n\n{NOTE}== Other.md\nedited\n")
    desk.sync()
    assert sorted(desk.held()) == ["overwritten:New.md", "overwritten:n.md"]
    for item in desk.held():
        desk.review(item, "reject")
    assert desk.files() == {
        "New.md": "a new note\n",
        "Other.md": "edited\n",
        "n.md": f"from the phone\n\n{NOTE}\na new paragraph\n",
    }


def test_a_phones_own_deletions_and_renames_raise_none(devices, new_phone):
    (desk,) = devices(f"== n.md\n{NOTE}== Old.md\nold\n", ["desk"])
    desk.fill("== Inbox.md\nto be filed away\n").sync()
    phone = new_phone()
    (phone / "Old.md").unlink()
    (phone / "Inbox.md").rename(phone / "Filed.md")
    phone.push("== n.md\nleave Monday\n== Mine.md\nmine\n")
    (phone / "Mine.md").unlink()
    phone.push()
    desk.sync()
    assert (desk.held(), desk.files()) == ({}, phone.files())
