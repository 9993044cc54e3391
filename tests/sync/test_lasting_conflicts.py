"""A conflict stays true while the note is edited, renamed and settled around it."""

import re
from itertools import permutations

import pytest

from laplasd.errors import LaplasdError
from laplasd.history.sync import conflicts
from support import converge

PLAN = "# The trip to the coast\n\nMeet at {}.\n\nBring the blue tent.\n\n- budget: {}\n"


def sides(device, path="plan.md"):
    (conflict,) = device.status()["sync"]["conflicts"]
    assert conflict["path"] == path
    return [
        {side["device"]: side["text"] for side in each["sides"]}
        for each in device.call("sync_preview", path=path)["disputes"]
    ]


def times(desk, laptop):
    return {"desk": f"Meet at {desk}.", "laptop": f"Meet at {laptop}."}


SUMS = {"desk": "- budget: 200", "laptop": "- budget: 300"}


def edit(device, old, new, path="plan.md"):
    assert old in device.read(path)
    device.write(path, device.read(path).replace(old, new))


@pytest.fixture
def pair(devices):
    """The laptop has made a conflict, which the desk has not fetched."""
    desk, laptop = devices("== plan.md\n" + PLAN.format("six", 100))
    desk.fill("== plan.md\n" + PLAN.format("seven", 200)).sync()
    laptop.fill("== plan.md\n" + PLAN.format("eight", 300)).sync()
    return desk, laptop


@pytest.mark.parametrize("keep", ["desk", "laptop"])
def test_editing_again_unawares_leaves_one_conflict_with_the_newest_words(pair, keep):
    desk, laptop = pair
    edit(desk, "seven", "half past seven")
    desk.sync()
    assert sides(desk) == [times("half past seven", "eight"), SUMS]
    edit(laptop, "eight", "nine")
    converge(laptop, desk)
    assert sides(desk) == sides(laptop) == [times("half past seven", "nine"), SUMS]
    desk.call("sync_resolve", path="plan.md", keep=keep)
    words = ("half past seven", 200) if keep == "desk" else ("nine", 300)
    assert desk.files() == {"plan.md": PLAN.format(*words)}


def test_both_edit_the_disputed_line_of_a_renamed_note(pair):
    desk, laptop = pair
    desk.sync()
    (desk / "plan.md").rename(desk / "trip.md")
    converge(desk, laptop)
    edit(desk, "eight", "ten", "trip.md")
    edit(laptop, "eight", "noon", "trip.md")
    converge(laptop, desk)
    assert sides(laptop, "trip.md") == [times("ten", "noon"), SUMS]


def test_a_third_devices_words_do_not_displace_the_others(devices):
    trio = devices("== plan.md\n" + PLAN.format("six", 100), ("desk", "laptop", "phone"))
    for device, time in zip(trio, ("seven", "eight", "nine"), strict=True):
        edit(device, "six", time)
    converge(*trio)
    assert all(time in str(trio[0].files()) for time in ("seven", "eight", "nine"))


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_nor_do_they_where_two_machines_go_by_one_name(devices, order):
    trio = devices("== plan.md\n" + PLAN.format("six", 100), ("a/desk", "b/desk", "phone"))
    for device, time in zip(trio, ("seven", "eight", "nine"), strict=True):
        edit(device, "six", time)
    converge(*(trio[number] for number in order))
    assert all(time in str(trio[0].files()) for time in ("seven", "eight", "nine"))


def test_a_later_edit_of_the_disputed_words_is_credited_to_its_writer(pair):
    desk, laptop = pair
    desk.sync()
    edit(desk, "eight", "dawn")
    for device in (desk, laptop):
        (conflict,) = device.status()["sync"]["conflicts"]
        assert (conflict["mine"][0], conflict["devices"]["mine"]) == ("Meet at dawn.", "desk")
        converge(desk, laptop)


@pytest.mark.parametrize("how", ["by hand", "by laplasd", "with its folder"])
def test_a_conflict_follows_a_rename_on_the_other_device(devices, how):
    desk, laptop = devices("== a/plan.md\n" + PLAN.format("six", 100))
    edit(desk, "six", "seven", "a/plan.md")
    edit(laptop, "six", "eight", "a/plan.md")
    converge(desk, laptop)
    assert sides(laptop, "a/plan.md") == [times("seven", "eight")]
    if how == "by laplasd":
        desk.call("move_note", path="a/plan.md", to="a/trip.md")
    else:
        (desk / "a/plan.md").rename(desk / "a/trip.md")
    converge(desk, laptop)
    if how == "with its folder":
        (desk / "a").rename(desk / "b")
        converge(desk, laptop)
    path = "b/trip.md" if how == "with its folder" else "a/trip.md"
    assert sides(laptop, path) == [times("seven", "eight")]
    laptop.call("sync_resolve", path=path, keep="desk")
    assert laptop.files() == {path: PLAN.format("seven", 100)}


@pytest.mark.parametrize(
    "keeps", [("desk", "laptop"), ("laptop", "desk"), ("both", "desk"), ("desk", None)]
)
def test_a_dispute_that_two_devices_settle_differently_is_open_again(pair, keeps):
    desk, laptop = pair
    desk.sync()
    (copy,) = set(desk.files()) - {"plan.md"}
    time, budget = (each["dispute"] for each in desk.call("sync_preview")["disputes"])
    for device, keep in zip(pair, keeps, strict=True):
        device.call("sync_resolve", path="plan.md", keep="desk", dispute=budget)
        if keep:
            device.call("sync_resolve", path="plan.md", keep=keep, dispute=time)
        else:
            (device / copy).unlink()
    converge(desk, laptop)
    assert sides(desk) == sides(laptop) == [times("seven", "eight")]
    assert desk.read("plan.md") == PLAN.format("eight", 200)
    desk.call("sync_resolve", path="plan.md", keep="desk")
    laptop.call("sync_resolve", path="plan.md", keep="desk")
    converge(desk, laptop)
    assert laptop.files() == {"plan.md": PLAN.format("seven", 200)}


def test_the_copy_goes_when_two_devices_have_settled_a_dispute_each(pair):
    desk, laptop = pair
    desk.sync()
    for device, each in zip(pair, desk.call("sync_preview")["disputes"], strict=True):
        device.call("sync_resolve", path="plan.md", keep="desk", dispute=each["dispute"])
    converge(desk, laptop)
    assert desk.files() == {"plan.md": PLAN.format("seven", 200)}


def test_a_changed_mind_is_no_disagreement(pair):
    desk, laptop = pair
    desk.sync()
    op = desk.call("sync_resolve", path="plan.md", keep="laptop")["op"]
    converge(desk, laptop)
    desk.call("undo", op=op)
    desk.call("sync_resolve", path="plan.md", keep="desk")
    laptop.write("other.md", "A line.\n")
    converge(laptop, desk)
    assert desk.files() == {"plan.md": PLAN.format("seven", 200), "other.md": "A line.\n"}


def test_a_sync_describes_no_conflict_anew_that_it_did_not_touch(pair, monkeypatch):
    desk, laptop = pair
    before = desk.sync()["conflicts"]
    laptop.fill("== other.md\nA line.\n").sync()
    monkeypatch.delattr(conflicts, "OpenConflict")
    monkeypatch.delattr(conflicts, "note_of")
    assert desk.fill("== third.md\nA line.\n").sync()["conflicts"] == before


FOLDER = "== Work/A.md\nThe first note.\n== Work/deep/B.md\nThe second note.\n"


@pytest.mark.parametrize("is_mover_first", [True, False])
def test_a_new_file_follows_its_renamed_folder(devices, is_mover_first):
    desk, laptop = devices(FOLDER + "== D.md\nFiled away later.\n")
    desk.fill("== Work/C.md\nNew.\n== Work/deep/new/E.md\nNewer.\n")
    (desk / "D.md").rename(desk / "Work/D.md")
    (laptop / "Work").rename(laptop / "Job")
    converge(*((laptop, desk) if is_mover_first else (desk, laptop)))
    names = ["A", "C", "D", "deep/B", "deep/new/E"]
    assert sorted(desk.files()) == [f"Job/{name}.md" for name in names]


@pytest.mark.parametrize(
    ("moves", "more"),
    [
        ({"Work/A.md": "Job/A.md"}, ""),  # the folder is still there
        ({"Work/A.md": "Job/A.md", "Work/deep": "Home/deep"}, ""),  # it was split
        ({"Work": "Job"}, "== Job/C.md\nAnother.\n"),
        ({"Work": "Job"}, "== .laplas/config.yaml\nredact:\n  folders: [Job]\n"),
        ({"Work": "Job"}, "== .laplas/config.yaml\nredact:\n  folders: [Work]\n"),
    ],
)
def test_a_new_file_stays_where_a_move_is_unclear_or_unsafe(devices, moves, more):
    desk, laptop = devices(FOLDER)
    for old, new in moves.items():
        (laptop / new).parent.mkdir(exist_ok=True)
        (laptop / old).rename(laptop / new)
    laptop.fill(more)
    desk.write("Work/C.md", "New.\n")
    converge(laptop, desk)
    assert laptop.read("Work/C.md") == "New.\n"


def test_an_image_that_is_changed_again_has_one_copy(devices):
    desk, laptop = devices("== a.png\n\0six\n")
    for device, text in ((desk, "seven"), (laptop, "eight"), (desk, "nine")):
        device.write("a.png", f"\0{text}\n")
        device.sync()
    assert sorted(desk.files().values()) == ["\0eight\n", "\0nine\n"]
    desk.call("sync_resolve", path="a.png", keep="laptop")
    assert desk.files() == {"a.png": "\0eight\n"}


def test_a_dispute_over_a_later_line_joins_the_earlier_ones(pair):
    desk, laptop = pair
    desk.sync()
    edit(desk, "tent.\n", "tent.\n\nTake the early bus.\n")
    converge(desk, laptop)
    edit(desk, "early", "late")
    edit(laptop, "early", "night")
    converge(desk, laptop)
    assert len(desk.files()) == 2
    edit(desk, "coast", "sea")
    desk.call("sync_resolve", path="plan.md", keep="theirs")
    text = PLAN.format("seven", 200).replace("tent.\n", "tent.\n\nTake the late bus.\n")
    assert desk.files() == {"plan.md": text.replace("coast", "sea")}


def test_a_conflict_in_a_folder_that_the_other_side_renamed_goes_along(devices):
    desk, laptop, third = devices(FOLDER, ("desk", "laptop", "third"))
    edit(desk, "first", "best", "Work/A.md")
    edit(laptop, "first", "last", "Work/A.md")
    converge(desk, laptop)
    (third / "Work").rename(third / "Job")
    converge(third, desk)
    assert sides(desk, "Job/A.md") == [{"desk": "The best note.", "laptop": "The last note."}]
    assert {path[:4] for path in desk.files()} == {"Job/"}


def move(device, old, new):
    (device / new).parent.mkdir(parents=True, exist_ok=True)
    (device / old).rename(device / new)


@pytest.mark.parametrize("is_mover_first", [True, False])
@pytest.mark.parametrize(
    ("moved", "renamed", "result"),
    [
        (("Work", "Job"), "Work/Z.md", "Job/Z.md"),
        (("Work", "Job"), "Work/deep/Z.md", "Job/deep/Z.md"),
        (("Work", "Job"), "Home/A.md", "Home/A.md"),
        (("Work/A.md", "Home/A.md"), "Work/Z.md", "Home/Z.md"),
    ],
)
def test_a_files_folder_and_name_merge_on_their_own(
    devices, is_mover_first, moved, renamed, result
):
    desk, laptop = devices(FOLDER)
    move(desk, *moved)
    move(laptop, "Work/A.md", renamed)
    converge(*((desk, laptop) if is_mover_first else (laptop, desk)))
    assert len(desk.files()) == 2
    assert desk.read(result) == "The first note.\n"


@pytest.mark.parametrize(
    "more",
    ["== Job/Z.md\nAnother.\n", "== .laplas/config.yaml\nredact:\n  folders: [Work]\n"],
)
def test_a_merged_name_is_neither_taken_nor_out_of_a_withheld_folder(devices, more):
    desk, laptop = devices(FOLDER)
    move(desk, "Work", "Job")
    move(laptop, "Work/A.md", "Work/Z.md")
    converge(laptop, desk.fill(more))
    assert desk.read("Work/Z.md") == "The first note.\n"
    assert "first" not in desk.files().get("Job/Z.md", "")


@pytest.mark.parametrize("is_outer_first", [True, False])
def test_renames_of_a_folder_and_of_one_within_it_both_hold(devices, is_outer_first):
    desk, laptop = devices("== P/x/a.md\nThe first note.\n== P/c.md\nThe second note.\n")
    move(desk, "P", "Q")
    move(laptop, "P/x", "P/y")
    laptop.write("P/y/new.md", "A third.\n")
    converge(*((desk, laptop) if is_outer_first else (laptop, desk)))
    assert sorted(desk.files()) == ["Q/c.md", "Q/y/a.md", "Q/y/new.md"]


BOARD = "## To do\n\n{}- [ ] Fix the gate\n\n## Done\n\n- [x] Mow the lawn\n{}"


@pytest.mark.parametrize("mark", ["", " ^fence"])
def test_to_tick_and_move_a_card_is_not_to_type_its_words(devices, mark):
    desk, laptop = devices("== a/b.md\n" + BOARD.format("- [ ] Paint fence in white\n", ""))
    edit(desk, "white", "green", "a/b.md")
    edit(laptop, "white", "black", "a/b.md")
    converge(desk, laptop)
    done = BOARD.format("", f"- [x] Paint fence in black{mark}\n")
    desk.write("a/b.md", done)
    assert desk.call("sync_preview")["disputes"][0]["sides"][0]["device"] == "laptop"
    move(laptop, "a", "house")
    edit(laptop, "gate", "gate hinge", "house/b.md")
    converge(desk, laptop)
    (dispute,) = sides(desk, "house/b.md")
    assert "black" in dispute["laptop"]
    assert "green" in dispute["desk"]
    laptop.call("sync_resolve", path="house/b.md", keep="desk")
    done = done.replace("black", "green").replace("gate", "gate hinge")
    assert laptop.files() == {"house/b.md": done}


def test_a_dispute_over_a_box_is_credited_to_those_who_filled_it(devices):
    desk, laptop = devices("== plan.md\n- [ ] Paint the fence\n")
    edit(desk, "[ ]", "[x]")
    edit(laptop, "[ ]", "[-]")
    converge(desk, laptop)
    assert sides(desk) == [{"desk": "- [x] Paint the fence", "laptop": "- [-] Paint the fence"}]


def test_the_advice_works_where_one_device_wrote_both_sides(pair):
    desk, laptop = pair
    desk.sync()
    edit(desk, "eight", "nine")
    converge(desk, laptop)
    with pytest.raises(LaplasdError, match="desk wrote both sides of line 3") as refusal:
        laptop.call("sync_resolve", path="plan.md", keep="desk")
    dispute, keep = re.search(r"--dispute (\w+).*--keep (\w+)", str(refusal.value)).groups()
    laptop.call("sync_resolve", path="plan.md", keep=keep, dispute=dispute)
    laptop.call("sync_resolve", path="plan.md", keep="desk")
    assert laptop.files() == {"plan.md": PLAN.format("nine", 200)}


@pytest.mark.parametrize("is_outer_first", [True, False])
def test_new_files_follow_the_renames_of_a_folder_and_of_one_within_it(devices, is_outer_first):
    desk, laptop = devices(FOLDER)
    move(desk, "Work", "Job")
    move(laptop, "Work/deep", "Work/low")
    desk.write("Job/deep/C.md", "From the desk.\n")
    laptop.write("Work/low/new/D.md", "From the laptop.\n")
    converge(*((desk, laptop) if is_outer_first else (laptop, desk)))
    assert sorted(desk.files()) == [f"Job/{n}.md" for n in ("A", "low/B", "low/C", "low/new/D")]


def test_settling_changes_the_words_of_a_card_and_not_its_tick_or_lane(devices):
    board = "## To do\n\n{}- [ ] Call the plumber\n\n## Done\n\n- [x] Pay rent\n{}"
    desk, laptop = devices("== a.md\n" + board.format("- [ ] Order 6 chairs for the hall\n", ""))
    edit(desk, "6", "8", "a.md")
    edit(laptop, "6", "12", "a.md")
    converge(desk, laptop)
    desk.write("a.md", board.format("", "- [x] Order 12 chairs for the hall ✅ 2027-01-02\n"))
    edit(laptop, "12", "14", "a.md")
    converge(laptop, desk)
    laptop.call("sync_resolve", path="a.md", keep="desk")
    card = "- [x] Order 8 chairs for the hall ✅ 2027-01-02\n"
    assert laptop.files() == {"a.md": board.format("", card)}


def test_an_edit_to_another_cell_of_a_disputed_row_changes_no_credit(devices):
    table = "| Item | Small | Large |\n|---|---|---|\n| Size | {} MB | {} MB |\n"
    desk, laptop = devices("== a.md\n" + table.format(5, 200))
    desk.write("a.md", table.format(20, 200))
    laptop.write("a.md", table.format(10, 200))
    converge(desk, laptop)
    edit(desk, "200", "500", "a.md")
    converge(desk, laptop)
    laptop.call("sync_resolve", path="a.md", keep="desk")
    assert laptop.files() == {"a.md": table.format(20, 500)}


@pytest.mark.parametrize("is_settler_first", [True, False])
@pytest.mark.parametrize("keep", ["desk", "laptop"])
@pytest.mark.parametrize("tent", ["tent", "tent and the stove"])
def test_one_device_settles_while_another_renames_the_folder(devices, is_settler_first, keep, tent):
    text = "Leave on {} morning.\n\nPack the {}.\n"
    desk, laptop = devices("== P/N.md\n" + text.format("Monday", "tent"))
    days = {"desk": "Tuesday", "laptop": "Friday"}
    edit(desk, "Monday", days["desk"], "P/N.md")
    edit(laptop, "Monday", days["laptop"], "P/N.md")
    converge(desk, laptop)
    laptop.call("sync_resolve", path="P/N.md", keep=keep)
    move(desk, "P", "Q")
    edit(desk, "tent", tent, "Q/N.md")
    converge(*((laptop, desk) if is_settler_first else (desk, laptop)))
    assert desk.files() == {"Q/N.md": text.format(days[keep], tent)}
