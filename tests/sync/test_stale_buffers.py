"""An editor saves an old buffer over what sync has just brought in."""

import pytest

from laplasd.history.guards.stale_buffers import undoes_change
from support import converge


@pytest.mark.parametrize(
    ("before", "after", "saved", "is_stale"),
    [
        ("a", "a|ring the bank", "a|buy milk", True),
        ("a|old", "a", "a|old|buy milk", True),  # g1
        ("leave on Monday", "leave on Friday", "leave on Monday|buy milk", True),
        ("leave on Monday", "leave on Friday", "leave on Monday at noon", True),
        ("a|status: open", "a|status: done", "a!|status: open", True),
        ("a|b", "b|a", "a|b|c", True),
        ("- a|- b", "- a|\t- b", "- a|- b|- c", True),
        ("a", "a|- [ ] ring the bank", "a|- [x] ring the bank", False),  # g3
        ("a", "a|- TODO tax", "a|- DONE tax", False),
        ("a", "a|ring the bank", "a|call the bank about the loan", False),
        ("a", "a|ring the bank", "ring the bank|a", False),
        ("a", "a|- ring the bank", "a|\t- ring the bank", False),
        ("a", "a|one|two", "a|two", False),
        ("leave on Monday", "leave on Friday", "leave on Friday at noon", False),
        ("leave on Monday", "leave on Friday", "leave on Sunday", False),
        ("a|old", "a", "a|buy milk", False),
        ("a|due:", "a|due: 2026-03-01", "a|due: 2027-11-19", False),
        ("a|due:", "a|due: 2026-03-01", "a|due:|buy milk", True),
    ],
)
def test_what_counts_as_undoing(before, after, saved, is_stale):
    assert undoes_change(*(side.split("|") for side in (before, after, saved))) is is_stale


def test_g1_g2_every_sync_that_an_old_buffer_undoes_comes_back(devices):
    stamp = "---\nmodified: 2026-03-0{}\n---\n"
    desk, laptop = devices(f"== Day.markdown\n{stamp.format(1)}one\nold\n")
    for text in (f"{stamp.format(2)}one\n", f"{stamp.format(3)}one\nring the bank\n"):
        laptop.write("Day.markdown", text)
        converge(laptop, desk)
    desk.write("Day.markdown", f"{stamp.format(4)}typed\none\nold\n")
    desk.commit()
    assert list(desk.held()) == ["overwritten:Day.markdown"]
    desk.call("review", item="overwritten:Day.markdown", verdict="reject")
    assert desk.files() == {"Day.markdown": f"{stamp.format(4)}typed\none\nring the bank\n"}


def test_the_remedy_never_doubles_a_line(devices):
    desk, laptop = devices("== n.md\nleave on Monday\n\nend\n")
    laptop.write("n.md", "leave on Friday\n\nend\n- [ ] ring the bank\n- [ ] water plants\n")
    converge(laptop, desk)
    desk.fill("== n.md\nleave on Monday at noon\n\nend\n").commit()
    desk.write("n.md", "- [x] ring the bank\n\n" + desk.read("n.md"))
    desk.call("review", item="overwritten:n.md", verdict="reject")
    assert desk.read("n.md") == (
        "- [x] ring the bank\n\nleave on Monday at noon\n\nend\n- [ ] water plants\n"
    )
    assert [each["theirs"] for each in desk.status()["sync"]["conflicts"]] == [["leave on Friday"]]


def test_moving_what_arrived_to_another_note_is_no_alarm(devices):
    desk, laptop = devices("== inbox.md\none\n")
    laptop.write("inbox.md", "one\nring the bank\n")
    converge(laptop, desk)
    desk.fill("== inbox.md\none\n== bank.md\nring the bank\n").commit()
    assert desk.held() == {}


def test_an_editor_that_turns_spaces_back_into_tabs_is_no_alarm(devices):
    desk, laptop = devices("== n.md\n- a\n\t- b\n")
    laptop.write("n.md", "- a\n    - b\n")
    converge(laptop, desk)
    desk.write("n.md", "- a\n\t- b\n- c\n")
    desk.commit()
    assert desk.held() == {}


def test_an_old_buffer_over_an_assistants_write(devices):
    (desk,) = devices("== n.md\none\n", ["desk"])
    desk.call("edit_note", path="n.md", append="ring the bank")
    desk.fill("== n.md\ntyped\none\n").commit()
    desk.review("overwritten:n.md", "reject")
    assert desk.read("n.md").split() == ["typed", "one", "ring", "the", "bank"]


@pytest.mark.parametrize(("typed", "back"), [("", ""), ("buy milk\n", "ring the bank\n")])
def test_a_line_that_was_deleted_on_purpose_stays_deleted(devices, typed, back):
    desk, laptop = devices("== n.md\none\n")
    for arriving, saved in (("ring the bank\n", typed), ("water plants\n", f"more\n{typed}")):
        laptop.write("n.md", laptop.read("n.md") + arriving)
        converge(laptop, desk)
        desk.write("n.md", f"{saved}one\n")
        converge(desk, laptop)
    desk.review("overwritten:n.md", "reject")
    assert sorted(desk.read("n.md").splitlines()) == sorted(
        f"more\n{typed}one\n{back}water plants".splitlines()
    )
