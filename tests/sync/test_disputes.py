"""Showing a conflict's disputes, and settling them one by one."""

import json

import pytest

from laplasd.errors import LaplasdError
from support import converge

PLAN = "Leave on {}. Take the train.\n\nintro\n\n- budget: {}\n"


@pytest.fixture
def in_conflict(devices):
    desk, laptop = devices("== plan.md\n" + PLAN.format("Monday", 100))
    laptop.write("plan.md", PLAN.format("Tuesday", 200) + "- from laptop\n")
    desk.write("plan.md", PLAN.format("Friday", 300).replace("train", "bus"))
    converge(laptop, desk)
    return desk, laptop


def texts(preview):
    return [
        (each["line"], *((side["device"], side["text"]) for side in each["sides"]))
        for each in preview["disputes"]
    ]


def test_both_devices_see_only_the_disputed_sentences_by_device(in_conflict):
    for device in in_conflict:
        preview = device.call("sync_preview")
        assert texts(preview) == [
            (1, ("desk", "Leave on Friday."), ("laptop", "Leave on Tuesday.")),
            (5, ("desk", "- budget: 300"), ("laptop", "- budget: 200")),
        ]
        sides = preview["disputes"][0]["sides"]
        assert [side["device"] for side in sides if side["is_this_device"]] == [device.root.name]
        assert sides[0]["highlights"] == [[9, 15]]
        (conflict,) = device.status()["sync"]["conflicts"]
        assert conflict["devices"] == {"mine": "desk", "theirs": "laptop"}


def test_the_check_in_shows_every_dispute_that_its_verdict_settles(devices):
    def plan(day):
        return "".join(f"# Stop {n}\n\nLeave stop {n} on {day}.\n\n" for n in range(5))

    desk, laptop = devices("== plan.md\n" + plan("Monday"))
    laptop.write("plan.md", plan("Tuesday"))
    desk.write("plan.md", plan("Friday"))
    converge(laptop, desk)
    shown = desk.text("checkin")
    assert (shown.count("on Tuesday."), shown.count("on Friday.")) == (5, 5)


def test_disputes_are_settled_separately_on_any_device_and_can_be_reopened(in_conflict):
    desk, laptop = in_conflict
    day, budget = (each["dispute"] for each in desk.call("sync_preview", path="plan")["disputes"])
    before = desk.files()
    first = desk.call("sync_resolve", path="plan.md", keep="mine", dispute=day)
    assert (first["remaining"], desk.files()) == (1, before)
    converge(desk, laptop)
    assert [row[0] for row in texts(laptop.call("sync_preview", path="plan.md"))] == [5]
    with pytest.raises(LaplasdError, match="No dispute"):
        laptop.call("sync_resolve", path="plan.md", keep="theirs", dispute=day)
    with pytest.raises(LaplasdError, match="between desk and laptop"):
        laptop.call("sync_resolve", path="plan.md", keep="phone")
    last = laptop.call("sync_resolve", path="plan.md", keep="laptop", dispute=budget)
    settled = PLAN.format("Friday", 200).replace("train", "bus") + "- from laptop\n"
    assert (last["remaining"], laptop.files()) == (0, {"plan.md": settled})
    laptop.write("plan.md", settled + "later\n")
    for each in (last, first):
        laptop.call("sync_unresolve", sha=each["sha"])
    assert laptop.files() == before | {"plan.md": before["plan.md"] + "later\n"}
    assert len(laptop.call("sync_preview", path="plan.md")["disputes"]) == 2


def test_g4_settling_changes_nothing_else_after_both_files_were_edited(in_conflict):
    desk, _ = in_conflict
    (copy,) = set(desk.files()) - {"plan.md"}
    desk.write("plan.md", "New paragraph.\n\n" + desk.read("plan.md").replace("intro\n\n", ""))
    desk.write(copy, desk.read(copy).replace("200", "250") + "\nscribble\n")
    desk.call("sync_resolve", path="plan.md", keep="theirs")
    assert desk.files() == {
        "plan.md": "New paragraph.\n\nLeave on Tuesday. Take the bus.\n\n"
        "- budget: 250\n- from laptop\n"
    }


def test_a_dispute_names_the_device_that_wrote_it_and_not_the_last_to_save(devices):
    desk, laptop, phone = devices("== n.md\nMonday\n\nend\n", ("desk", "laptop", "phone"))
    laptop.fill("== n.md\nTuesday\n\nend\n").sync()
    phone.sync()
    phone.fill("== n.md\nTuesday\n\nthe end\n").sync()
    desk.fill("== n.md\nFriday\n\nend\n").sync()
    preview = desk.call("sync_preview", path="n.md")
    assert texts(preview) == [(1, ("desk", "Friday"), ("laptop", "Tuesday"))]


def test_a_setting_in_dispute_is_settled_by_key(devices):
    def settings(**changes):
        return json.dumps({"theme": "a", "size": 1, "vim": False} | changes, indent=2)

    desk, laptop = devices(f"== .obsidian/app.json\n{settings()}")
    laptop.write(".obsidian/app.json", settings(theme="b", size=2))
    desk.write(".obsidian/app.json", settings(theme="c", vim=True))
    converge(laptop, desk)
    (dispute,) = desk.call("sync_preview", path=".obsidian/app.json")["disputes"]
    assert [side["text"] for side in dispute["sides"]] == ['"theme": "c",', '"theme": "b",']
    assert not dispute["can_keep_both"]
    desk.call("sync_resolve", path=".obsidian/app.json", keep="theirs")
    assert desk.files() == {".obsidian/app.json": settings(theme="b", size=2, vim=True)}


def test_a_conflict_that_release_0_2_made_is_settled_without_losing_an_edit(devices):
    """That release kept my whole line, and wrote a trailer with three blobs and nothing more."""
    line = "The {} leaks. He comes on {}.\n"
    (desk,) = devices("== n.md\n" + line.format("roof", "Monday"), ["desk"])
    blobs = [desk.git("rev-parse", "HEAD:n.md")]
    for words in (("roof", "Friday"), ("tap", "Monday")):
        desk.write("n.md", line.format(*words))
        desk.commit()
        blobs.append(desk.git("rev-parse", "HEAD:n.md"))
    base, theirs, mine = blobs
    desk.write(f"n (conflict {theirs[:7]}).md", line.format("roof", "Friday"))
    desk.git("add", ".")
    desk.git("commit", "-m", f"Merge\n\nLaplas-Conflict: {theirs} {mine} {base}")
    desk.write("n.md", desk.read("n.md") + "\nlater\n")
    desk.call("sync_resolve", path="n.md", keep="theirs")
    assert desk.files() == {"n.md": line.format("tap", "Friday") + "\nlater\n"}
