"""One folder of a vault is exchanged with a remote of its own."""

import json
import shutil

import pytest

from encrypted_host import decrypted
from laplasd.errors import LaplasdError
from plain_git import purge
from shared_folders import bare, notes, objects_in, replace, sync
from support import git, token

NOTES = """
    == Diary.md
    A walrus came to tea.
    == Team/Plan.md
    - Leave on Monday.
    - Pack the tent.
    - Book the ferry.
"""


@pytest.fixture
def host(tmp_path):
    return bare(tmp_path / "team.git")


@pytest.fixture
def share(host):
    def set_up(device, folder="Team"):
        return device.call("sync_setup", url=str(host), folder=folder)

    return set_up


@pytest.fixture
def team(devices, new_device, host, share):
    """Makes the owner's devices, of which the first shares `Team`, and a colleague's vault."""

    def make(files=NOTES, names=("desk",)):
        own = devices(files, names)
        assert share(own[0])["reason"] is None
        colleague = new_device("colleague")
        assert colleague.call("sync_setup", url=str(host))["state"] == "ok"
        return *own, colleague

    return make


def test_edits_go_both_ways_and_nothing_else_leaves(devices, new_device, host, share):
    (desk,) = devices(NOTES + "    - An old quince.\n", ["desk"])
    replace(desk, "Team/Plan.md", "- An old quince.\n", "")
    desk.write("Draft.md", "A harsh medlar.\n\nThe agenda for the spring meeting.\n")
    sync(desk)
    share(desk)
    (colleague := new_device("colleague")).call("sync_setup", url=str(host))
    (desk / "Draft.md").unlink()
    desk.write("Team/Agenda.md", "The agenda for the spring meeting.\n")
    replace(desk, "Team/Plan.md", "tent", "stove")
    replace(colleague, "Plan.md", "ferry", "bus")
    sync(colleague, desk, colleague)

    assert notes(colleague) == notes(desk, "Team/")
    assert colleague.read("Plan.md") == "- Leave on Monday.\n- Pack the stove.\n- Book the bus.\n"
    private = [
        "walrus",
        "Diary",
        "quince",
        "medlar",
        "Draft",
        *desk.git("rev-list", "HEAD").split(),
    ]
    assert [word for word in private if word in objects_in(host)] == []
    heads = desk.git("rev-parse", "HEAD"), git(host, "rev-parse", "HEAD")
    sync(desk, colleague, desk)
    assert (desk.git("rev-parse", "HEAD"), git(host, "rev-parse", "HEAD")) == heads


def test_a_colleagues_edit_is_theirs_in_history(team):
    desk, colleague = team()
    colleague.git("config", "user.name", "Colleague")
    colleague.write("Plan.md", "---\nowner: Zed\n---\n" + colleague.read("Plan.md"))
    replace(desk, "Team/Plan.md", "tent", "stove")
    sync(colleague, desk)
    assert "colleague" in json.dumps(desk.call("history", entity="Plan"))
    assert "Laplas-Device: colleague" in desk.git("log", "--format=%B", "-Sowner: Zed")


def test_another_device_is_offered_it_and_keeps_the_files_meanwhile(team, share, host):
    desk, laptop, colleague = team(names=("desk", "laptop"))
    sync(laptop)
    replace(laptop, "Team/Plan.md", "tent", "stove")
    before = git(host, "rev-parse", "HEAD")
    (offer,) = laptop.call("sync")["folders"]
    assert (offer["state"], offer["folder"]) == ("off", "Team")
    assert f"sync setup {host} --folder Team" in offer["remedy"]
    assert git(host, "rev-parse", "HEAD") == before
    sync(desk, colleague)
    replace(colleague, "Plan.md", "stove", "kettle")
    sync(colleague)
    assert share(laptop, "team/")["folders"][0]["state"] == "ok"
    assert notes(laptop, "Team/") == notes(colleague)


def test_two_devices_that_met_only_through_the_folder_double_nothing(team, share, remote):
    desk, laptop, colleague = team(names=("desk", "laptop"))
    sync(laptop)
    share(laptop)
    away = remote.rename(remote.with_name("away"))
    replace(desk, "Team/Plan.md", "- Pack", "- Ask the baker.\n- Pack")
    assert desk.call("sync")["folders"][0]["state"] == "ok"
    assert laptop.call("sync")["state"] == "failing"
    replace(laptop, "Team/Plan.md", "Ask the baker", "Ask the other baker first")
    laptop.call("commit")
    away.rename(remote)
    sync(desk, laptop, desk, colleague)
    assert colleague.read("Plan.md").count("baker") == 1
    assert notes(desk, "Team/") == notes(laptop, "Team/") == notes(colleague)


def test_either_remote_works_without_the_other(new_device, share, host, remote):
    desk = new_device("desk").fill(NOTES)
    assert share(desk)["state"] == "ok"
    assert desk.call("sync")["state"] == "ok"
    desk.git("-c", "push.default=current", "push", "--force", check=False)
    assert "walrus" not in objects_in(host)
    with pytest.raises(LaplasdError, match="shared folder"):
        desk.call("sync_setup", url=f"{host}/")
    desk.call("sync_setup", url=str(remote))
    shutil.rmtree(host)
    desk.write("New.md", "A gooseberry.\n")
    result = desk.call("sync")
    assert (result["state"], result["remote"]) == ("failing", str(host))
    assert "gooseberry" in git(remote, "show", "HEAD:New.md")


def test_what_is_withheld_stays_home_and_edits_around_it_merge(team, host):
    desk, colleague = team("""
        == .laplas/config.yaml
        redact:
          folders: [Team/HR]
          secret: [pin]
        == Team/HR/Pay.md
        A quince.
        == Team/Doubts.md
        ---
        visibility: secret
        ---
        A medlar.
        == Team/Door.md
        ---
        pin: gooseberry
        floor: 2
        ---
        Ring twice.

        See [[Doubts]] first.
        == Team/Later.md
        Open for now.
    """)
    assert sorted(notes(colleague)) == ["Door.md", "Later.md"]
    replace(colleague, "Door.md", "floor: 2", "floor: 3")
    replace(colleague, "Door.md", "twice", "once")
    colleague.write("Shed.md", "---\npin: theirs\n---\nA shed.\n")
    desk.write("Team/Later.md", "---\nvisibility: secret\n---\nOpen for now.\nA damson.\n")
    desk.write("Team/Copy.md", desk.read("Team/Doubts.md"))
    desk.write("Team/keys.json", json.dumps({"token": token()}))
    desk.git("add", "-A")
    desk.git("commit", "-m", "By hand")
    sync(colleague, desk)
    replace(desk, "Team/Shed.md", "A shed", "A red shed")
    sync(desk, colleague, desk)

    assert desk.read("Team/Door.md").startswith("---\npin: gooseberry\nfloor: 3\n---\nRing once.")
    assert "[[Doubts]]" in desk.read("Team/Door.md") and desk.read("Team/HR/Pay.md")
    assert colleague.read("Shed.md") == "---\npin: theirs\n---\nA red shed.\n"
    assert colleague.read("Later.md") == "Open for now.\n"
    private = ["quince", "medlar", "gooseberry", "damson", "Doubts", "Pay", token()]
    assert [word for word in private if word in objects_in(host)] == []
    assert "Team/Doubts.md" in desk.call("sync")["folders"][0]["withheld"]


@pytest.mark.parametrize("merger", [0, 1])
@pytest.mark.parametrize("settler", [0, 1])
def test_a_conflict_names_both_sides_and_either_settles_it(team, merger, settler):
    sides, paths = team(), ["Team/Plan.md", "Plan.md"]
    for n, (day, thing) in enumerate([("Friday", "tent"), ("Sunday", "ferry")]):
        replace(sides[n], paths[n], "Monday", day)
        replace(sides[n], paths[n], thing, f"old {thing}")
    sync(sides[1 - merger], sides[merger], sides[1 - merger])
    for device, path in zip(sides, paths, strict=True):
        (dispute,) = device.call("sync_preview", path=path)["disputes"]
        said = {side["device"]: side["text"] for side in dispute["sides"]}
        assert said == {"desk": "- Leave on Friday.", "colleague": "- Leave on Sunday."}
    sides[settler].call("sync_resolve", path=paths[settler], keep="colleague")
    sync(sides[settler], sides[1 - settler])
    settled = {"Plan.md": "- Leave on Sunday.\n- Pack the old tent.\n- Book the old ferry.\n"}
    assert notes(sides[0], "Team/") == notes(sides[1]) == settled


def test_a_plain_clone_changes_no_setting_and_nothing_outside(team, host, tmp_path):
    desk, _ = team()
    (desk / "Team/out").symlink_to(outside := tmp_path / "outside")
    outside.mkdir()
    sync(desk)
    git(tmp_path, "clone", str(host), (plain := tmp_path / "plain").name)
    theirs = [".laplas/config.yaml", ".obsidian/app.json", ".gitattributes", "laplas.yaml"]
    for path in (*theirs, "New.md", "out/Planted.md"):
        (plain / path).parent.mkdir(exist_ok=True)
        (plain / path).write_text("redact: {folders: [New.md]}\n")
    (plain / "Link.md").symlink_to("../Diary.md")
    git(plain, "add", "-A")
    git(plain, "commit", "-m", "Add things")
    git(plain, "push")
    replace(desk, "Team/Plan.md", "tent", "stove")
    sync(desk)
    git(plain, "pull")
    assert (desk / "Team/New.md").exists() and not list(outside.iterdir())
    assert [p for p in (*theirs, "Link.md") if (desk / f"Team/{p}").exists()] == []
    assert all((plain / path).exists() for path in theirs)
    assert "stove" in (plain / "Plan.md").read_text()


def test_a_colleagues_own_folder_joins_with_the_files_it_has(team, new_device, share, host):
    desk, _ = team()
    other = new_device("other").fill("== Own.md\nA sloe.\n== Work/Trip/Map.md\nNorth.\n")
    other.write("Work/Trip/Plan.md", desk.read("Team/Plan.md"))
    replace(desk, "Team/Plan.md", "tent", "stove")
    sync(desk)
    assert share(other, "Work/Trip")["state"] == "ok"
    sync(desk)
    assert notes(other, "Work/Trip/") == notes(desk, "Team/")
    assert sorted(notes(desk, "Team/")) == ["Map.md", "Plan.md"]
    assert "tent" not in desk.read("Team/Plan.md") and "sloe" not in objects_in(host)


@pytest.mark.parametrize("is_gitlink", [False, True])
def test_a_nested_repository_is_backed_up_and_exchanged(team, new_device, share, host, is_gitlink):
    desk, _ = team()
    other = new_device("other").fill("== Own.md\nA sloe.\n")
    other.call("commit")
    other.git("clone", str(host), "Trip")
    if is_gitlink:
        other.git("add", "Trip")
        other.git("commit", "-m", "Add it")
    other.write("Trip/.git/info/exclude", "Mine.md\n")
    other.write("Trip/Mine.md", "A rowan.\n")
    replace(other, "Trip/Plan.md", "ferry", "bus")
    replace(desk, "Team/Plan.md", "tent", "stove")
    sync(desk)
    assert share(other, "Trip")["state"] == "ok"
    sync(desk)
    both = "- Leave on Monday.\n- Pack the stove.\n- Book the bus."
    assert (
        desk.read("Team/Plan.md").strip() == other.git("show", "HEAD:Trip/Plan.md").strip() == both
    )
    assert "rowan" not in objects_in(host) and (other / "Trip/.git").is_dir()


def test_a_renamed_or_deleted_folder_deletes_nothing_for_the_colleague(team, share):
    desk, colleague = team()
    (desk / "Team").rename(desk / "Crew")
    replace(desk, "Crew/Plan.md", "tent", "stove")
    replace(colleague, "Plan.md", "ferry", "bus")
    sync(colleague)
    assert desk.call("sync")["cause"] == "folder_gone"
    assert share(desk, "Crew")["state"] == "ok"
    sync(colleague)
    assert notes(desk, "Crew/") == notes(colleague) and "stove" in colleague.read("Plan.md")
    shutil.rmtree(desk / "Crew")
    assert desk.call("sync")["cause"] == "folder_gone"
    assert share(desk, "Crew")["state"] == "ok"
    assert notes(desk, "Crew/") == notes(colleague)
    desk.write(".laplas/sharing/folders.json", '{"version": 1, "folders": {}}')
    assert desk.call("sync")["folders"] == []


def test_what_a_colleague_deletes_at_once_is_held(team, host):
    many = "".join(
        f"== {f}/{n}.md\n{f} {n}\n" for f, k in (("Team", 25), ("Own", 99)) for n in range(k)
    )
    desk, colleague = team(many)
    colleague.git("rm", "-r", ".")
    colleague.git("commit", "-m", "Clear")
    colleague.git("push")
    assert desk.call("sync")["cause"] == "held" and len(notes(desk, "Team/")) == 25
    desk.review("incoming-deletions", "reject")
    assert len(git(host, "ls-tree", "HEAD").splitlines()) == 25


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_rewritten_remote_waits_for_a_verdict(team, host, verdict):
    desk, _ = team()
    desk.write("Team/Oops.md", "A slip.\n")
    sync(desk)
    git(host, "update-ref", "HEAD", "HEAD^")
    assert [each["item"] for each in desk.call("sync")["held"]] == ["rewritten-remote:Team"]
    desk.review("rewritten-remote:Team", verdict)
    sync(desk)
    is_kept = verdict == "reject"
    assert (desk / "Team/Oops.md").exists() == ("Oops" in git(host, "ls-tree", "HEAD")) == is_kept


def test_a_purge_is_not_undone_by_the_folders_remote(team):
    desk, colleague = team()
    desk.write("Team/Safe.md", "the safe opens with 7h3quince\n")
    sync(desk, colleague)
    replace(colleague, "Plan.md", "ferry", "bus")
    sync(colleague)
    purge(desk, "Team/Safe.md")
    assert desk.call("sync")["cause"] == "held"
    desk.review("rewritten-here", "accept")
    sync(desk, colleague)
    assert "quince" not in desk.git("log", "--patch") and "bus" in desk.read("Team/Plan.md")
    assert notes(colleague) == notes(desk, "Team/")


def test_the_past_keeps_the_whole_vault_around_a_folder_that_joined(team, new_device, share):
    team()
    other = new_device("other").fill("== Own.md\nA sloe.\n== Trip/Map.md\nNorth.\n")
    share(other, "Trip")
    for commit in other.git("rev-list", "HEAD").split():
        assert other.git("show", f"{commit}:Own.md").strip() == "A sloe."


def test_the_folders_remote_may_be_encrypted(devices, new_device, host, tmp_path):
    (desk,), other, key = devices(NOTES, ["desk"]), new_device("other"), tmp_path / "key"
    where = {"url": str(host), "key_file": str(key)}
    assert desk.call("sync_setup", folder="Team", encrypt=True, **where)["reason"] is None
    assert other.call("sync_setup", folder="Trip", **where)["reason"] is None
    replace(other, "Trip/Plan.md", "ferry", "bus")
    replace(desk, "Team/Plan.md", "tent", "stove")
    sync(other, desk, other)
    assert notes(other, "Trip/") == notes(desk, "Team/") and "bus" in desk.read("Team/Plan.md")
    assert [word for word in ("stove", "Plan", "desk") if word in objects_in(host)] == []
    plain = objects_in(decrypted(host, key))
    assert "stove" in plain and "walrus" not in plain


@pytest.mark.parametrize("place", ["Own/Plan.md", "Team/HR/Plan.md", "Team/Plan.md"])
def test_a_colleagues_rename_does_not_fetch_a_note_that_became_private(team, host, place):
    desk, colleague = team()
    text = desk.read("Team/Plan.md")
    (desk / "Team/Plan.md").unlink()
    desk.write(".laplas/config.yaml", "redact: {folders: [Team/HR, Team/Plan.md]}\n")
    desk.write(place, text + "- A quince.\n")
    desk.write("Team/Other.md", "Other.\n")
    colleague.write("Done/Trip.md", text)
    (colleague / "Plan.md").unlink()
    sync(colleague, desk, desk)
    assert "quince" in "".join(notes(desk).values()) and "quince" not in objects_in(host)


def test_an_empty_remote_gets_the_branch_that_a_plain_clone_expects(new_device, share, host):
    git(host, "symbolic-ref", "HEAD", "refs/heads/trunk")
    share(new_device("desk").fill(NOTES))
    assert "tent" in git(host, "show", "HEAD:Plan.md")


def test_the_vaults_filter_applies_to_what_comes_and_not_to_what_goes(new_device, share, host):
    desk = new_device("desk").fill("== .gitattributes\n*.md filter=turn\n")
    desk.call("commit")
    for step in ("clean", "smudge"):
        desk.git("config", f"filter.turn.{step}", "tr a-z n-za-m")
    share(desk.fill(NOTES))
    (colleague := new_device("colleague")).call("sync_setup", url=str(host))
    replace(colleague, "Plan.md", "ferry", "bus")
    replace(desk, "Team/Plan.md", "tent", "stove")
    sync(colleague, desk, colleague)
    assert notes(desk, "Team/") == notes(colleague) and "stove" in colleague.read("Plan.md")
    assert "bus" not in desk.git("log", "--patch", "--format=")


def test_a_folder_or_remote_that_would_share_too_much_is_refused(team, remote, tmp_path, host):
    desk, _ = team()
    (desk / "Link").symlink_to(".")
    free = bare(tmp_path / "free.git")
    folders = (".", "..", "Team/..", "/", ".laplas", "Diary.md", "Link", "team/Inner", "laplas")
    for url, folder in [*((free, f) for f in folders), (f"{remote}/", "New"), (host, "New")]:
        with pytest.raises(LaplasdError) as refusal:
            desk.call("sync_setup", url=str(url), folder=folder)
        assert refusal.value.code == "invalid", folder
    assert objects_in(free) == ""


def test_a_conflict_copy_that_has_withheld_text_stays_here_with_its_name(team, host):
    desk, colleague = team(
        f"{NOTES}    pin:: 4711\n    == .laplas/config.yaml\n    redact: {{secret: [pin]}}\n"
    )
    replace(desk, "Team/Plan.md", "Monday", "Friday")
    replace(colleague, "Plan.md", "Monday", "Sunday")
    sync(colleague, desk, colleague)
    assert list(notes(colleague)) == ["Plan.md"]
    assert "Sunday" in colleague.read("Plan.md")
    desk.call("sync_resolve", path="Team/Plan.md", keep="desk")
    sync(desk, colleague)
    assert "Friday" in colleague.read("Plan.md")
    assert "4711" not in colleague.read("Plan.md")


def test_a_colleagues_words_do_not_follow_a_note_to_another_shared_folder(team, tmp_path):
    desk, colleague = team(NOTES + "    == Team/Other.md\n    Stays.\n")
    desk.write("Client/Hello.md", "Welcome.\n")
    desk.call("sync_setup", url=str(client := bare(tmp_path / "client.git")), folder="Client")
    (desk / "Team/Plan.md").rename(desk / "Client/Plan.md")
    replace(colleague, "Plan.md", "the tent", "the medlar")
    sync(colleague, desk, desk)
    assert "medlar" in desk.read("Team/Plan.md")
    assert "ferry" in objects_in(client) and "medlar" not in objects_in(client)


def test_a_nested_repository_on_another_branch_is_refused(team, new_device, share, host):
    team()
    (other := new_device("other").fill("== Own.md\nA sloe.\n")).call("commit")
    other.git("clone", str(host), "Trip")
    git(other / "Trip", "switch", "-c", "draft")
    other.write("Trip/Draft.md", "A rowan.\n")
    with pytest.raises(LaplasdError, match="git switch"):
        share(other, "Trip")
    other.call("sync")
    assert "rowan" not in objects_in(host)


def test_a_folder_cannot_have_the_key_of_the_whole_vault(new_device, host, tmp_path):
    desk, key = new_device("desk").fill(NOTES), {"encrypt": True, "key_file": str(tmp_path / "key")}
    desk.call("sync_setup", url=str(bare(tmp_path / "own.git")), **key)
    with pytest.raises(LaplasdError, match="opens another"):
        desk.call("sync_setup", url=str(host), folder="Team", **key)


def test_a_repository_that_is_nested_on_two_devices_is_adopted_on_each(
    devices, share, host, tmp_path
):
    git(tmp_path, "clone", str(host), "first")
    (tmp_path / "first/Plan.md").write_text("Meet on Monday.\n\nBudget is 100.\n")
    for command in (["add", "-A"], ["commit", "-m", "Plan"], ["push", "origin", "HEAD"]):
        git(tmp_path / "first", *command)
    desk, laptop = devices("== Own.md\nA sloe.\n")
    for device in (desk, laptop):
        device.git("clone", str(host), "Team")
    laptop.fill("== Team/.git/info/exclude\nMine.md\n== Team/Mine.md\nA rowan.\n")
    replace(laptop, "Team/Plan.md", "100", "200")
    share(desk)
    assert "--folder Team" in laptop.call("sync")["remedy"]
    share(laptop)
    sync(laptop, desk)
    assert notes(desk, "Team/") == {"Plan.md": "Meet on Monday.\n\nBudget is 200.\n"}
    assert "rowan" not in objects_in(host)


def test_an_encrypted_remote_stays_so_when_git_changes_its_address(new_device, host, tmp_path):
    desk, key = new_device("desk").fill(NOTES), {"encrypt": True, "key_file": str(tmp_path / "key")}
    desk.call("sync_setup", url=str(bare(tmp_path / "own.git")), **key)
    desk.git("remote", "set-url", "origin", str(host))
    assert desk.call("sync")["cause"] == "not_encrypted"
    assert desk.call("sync_setup", url=str(host))["state"] == "ok"
    assert "walrus" not in objects_in(host)
    assert "walrus" in objects_in(decrypted(host, tmp_path / "key"))


def test_a_colleague_who_forgets_the_folder_does_not_publish_their_vault(
    team, new_device, share, host
):
    team()
    other = new_device("other").fill("== Own.md\nA sloe.\n")
    with pytest.raises(LaplasdError, match="Own"):
        other.call("sync_setup", url=str(host))
    other.call("sync")
    assert share(other, "Trip")["reason"] is None
    assert "sloe" not in objects_in(host)


def test_an_encrypted_folder_is_not_moved_in_the_clear_by_another_device(devices, host, tmp_path):
    desk, laptop = devices(NOTES)
    desk.call(
        "sync_setup", url=str(host), folder="Team", encrypt=True, key_file=str(tmp_path / "k")
    )
    sync(desk)
    laptop.call("sync")
    with pytest.raises(LaplasdError, match="key"):
        laptop.call("sync_setup", url=str(moved := bare(tmp_path / "moved.git")), folder="Team")
    assert "ferry" not in objects_in(moved)
