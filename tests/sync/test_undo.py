"""One undo takes back a restore, a reason, a settled dispute and a verdict, or says why not."""

import pytest

from laplasd.errors import LaplasdError
from support import converge

MANY = "".join(f"== n{n}.md\nnote {n}\n" for n in range(40))
PLAN = "Leave on {}.\n\nintro\n\n- budget: {}\n"


def test_undoing_a_restore_keeps_a_paragraph_written_since(devices):
    (desk,) = devices("== n.md\none\n\ntwo\n", ["desk"])
    desk.write("n.md", "one\n")
    op = desk.call("restore", path="n.md")["op"]
    desk.write("n.md", "one\n\ntwo\n\nthree\n")
    undone = desk.call("undo", op=op)
    assert desk.read("n.md") == "one\n\nthree\n"
    desk.call("undo", op=undone["op"])
    assert desk.read("n.md") == "one\n\ntwo\n\nthree\n"


def test_a_restored_picture_can_be_undone_and_keeps_its_mode(devices):
    (desk,) = devices("== n.md\n", ["desk"])
    desk.write("a.png", b"\0\xff")
    (desk / "a.png").chmod(0o755)
    desk.commit()
    (desk / "a.png").unlink()
    op = desk.call("restore", path="a.png")["op"]
    assert (desk / "a.png").stat().st_mode & 0o100
    again = desk.call("undo", op=desk.call("undo", op=op)["op"])["op"]
    desk.write("a.png", b"\0\xfe")
    with pytest.raises(LaplasdError, match="changed since"):
        desk.call("undo", op=again)
    assert (desk / "a.png").read_bytes() == b"\0\xfe"


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("restore", {"path": "n.md", "at": "HEAD"}),
        ("restore", {"path": "n.md", "at": "HEAD", "lines": [1, 1]}),
        ("edit_note", {"path": "n.md", "property": "size", "value": 2}),
        ("add_reason", {"path": "n.md", "key": "because", "target": "m"}),
        ("add_reason", {"path": "Ghost", "key": "because", "target": "m"}),
        ("correct", {"entity": "n", "field": "size", "value": "3"}),
        ("correct", {"entity": "n", "field": "because", "value": "m"}),
        ("remember", {"text": "The door is red."}),
        ("forget", {"entity": "m"}),
    ],
)
def test_a_change_that_changes_nothing_says_so(devices, name, given):
    (desk,) = devices("== n.md\n[[Ghost]]\n== m.md\nx\n", ["desk"])
    desk.call(name, **given)
    head, again = desk.git("rev-parse", "HEAD"), desk.call(name, **given)
    assert (again["op"], again["sha"], desk.git("rev-parse", "HEAD")) == (None, None, head)
    assert again["reason"].startswith("Nothing changed")


@pytest.mark.parametrize("edited", ['"[[m|why]]"', '"[[m]]"\n  - "[[k]]"', '"[[k]]"'])
def test_a_reason_edited_by_hand_goes_or_the_undo_says_why_not(devices, edited):
    (desk,) = devices("== n.md\n---\nsize: 1\n---\ntext\n== m.md\n== k.md\n", ["desk"])
    op = desk.call("add_reason", path="n.md", key="because", target="m")["op"]
    desk.write("n.md", text := desk.read("n.md").replace('"[[m]]"', edited))
    try:
        receipt = desk.call("undo", op=op)
    except LaplasdError as refusal:
        receipt = {"op": None, "reason": str(refusal)}
    if receipt["op"]:
        assert desk.read("n.md") == text.replace('  - "[[m]]"\n', "") != text
    else:
        assert (desk.read("n.md"), "since" in receipt["reason"]) == (text, True)


def test_an_undo_follows_its_note_and_not_the_name(devices):
    (desk,) = devices("== n.md\nfirst line\nsecond line\nthird line\n", ["desk"])
    op = desk.call("edit_note", path="n.md", append="added")["op"]
    (desk / "n.md").rename(desk / "m.md")
    desk.commit()
    desk.write("n.md", "Another note\n\nadded\n")
    desk.call("undo", op=op)
    assert ("added" in desk.read("m.md"), "added" in desk.read("n.md")) == (False, True)


def test_links_follow_an_undone_move_whatever_became_of_their_notes(devices):
    (desk,) = devices("== n.md\ntext\n== a.md\nSee [[n]].\n== b.md\nAnd [[n]].\n", ["desk"])
    op = desk.call("move_note", path="n.md", to="m")["op"]
    (desk / "a.md").unlink()
    desk.fill("== b.md\nAnd [[m|it]].\n== c.md\nA new link to [[m]].\n").opened.reconcile({""})
    desk.call("undo", op=op)
    assert desk.files() == {
        "n.md": "text\n",
        "b.md": "And [[n|it]].\n",
        "c.md": "A new link to [[n]].\n",
    }


def test_an_undo_that_leaves_a_part_says_so(devices):
    (desk,) = devices("== n.md\nmine\n", ["desk"])
    op = desk.call("edit_note", path="n.md", append="One paragraph.\n\nAnd a second one.")["op"]
    desk.write("n.md", desk.read("n.md").replace("second", "better second"))
    assert "stays as it is" in desk.call("undo", op=op)["reason"]
    assert desk.read("n.md") == "mine\n\nAnd a better second one.\n"


def test_a_conflict_is_opened_again_where_its_note_is_now(devices):
    desk, laptop = devices("== plan.md\n" + PLAN.format("Monday", 100))
    laptop.write("plan.md", PLAN.format("Tuesday", 100))
    desk.write("plan.md", PLAN.format("Friday", 100))
    converge(laptop, desk)
    op = desk.call("sync_resolve", path="plan.md", keep="theirs")["op"]
    (desk / "plan.md").rename(desk / "trip.md")
    desk.call("undo", op=op)
    (dispute,) = desk.call("sync_preview", path="trip.md")["disputes"]
    assert [side["text"] for side in dispute["sides"]] == ["Leave on Friday.", "Leave on Tuesday."]


@pytest.mark.parametrize("renamed_at", range(4))
def test_a_copy_follows_its_note_through_settling_and_undoing(devices, renamed_at):
    desk, laptop = devices("== plan.md\n" + PLAN.format("Monday", 100))
    laptop.write("plan.md", PLAN.format("Tuesday", 200))
    desk.write("plan.md", PLAN.format("Friday", 300))
    converge(laptop, desk)
    path, ops = "plan.md", []
    for step in range(4):
        if step == renamed_at:
            (desk / path).rename(desk / (path := "trip.md"))
            desk.opened.reconcile({""})
        if step < 2:
            first = desk.call("sync_preview", path=path)["disputes"][0]["dispute"]
            ops.append(desk.call("sync_resolve", path=path, keep="theirs", dispute=first)["op"])
        else:
            desk.call("undo", op=ops.pop(0))
        if step == 1:
            assert desk.files() == {path: PLAN.format("Tuesday", 200)}
    assert len(desk.call("sync_preview", path=path)["disputes"]) == 2
    assert [name[:4] for name in desk.files()] == ["trip", "trip"]
    desk.call("sync_resolve", path=path, keep="mine")
    assert desk.files() == {path: PLAN.format("Friday", 300)}


def test_a_copy_is_not_settled_into_a_new_note_that_took_the_name(devices):
    desk, laptop = devices("== plan.md\n" + PLAN.format("Monday", 100))
    laptop.write("plan.md", PLAN.format("Tuesday", 100))
    desk.write("plan.md", PLAN.format("Friday", 100))
    converge(laptop, desk)
    desk.call("move_note", path="plan", to="trip")
    desk.write("plan.md", "Another.\n")
    op = desk.call("sync_resolve", path="trip.md", keep="theirs")["op"]
    assert desk.files() == {"trip.md": PLAN.format("Tuesday", 100), "plan.md": "Another.\n"}
    desk.call("undo", op=op)
    assert sorted(name[:4] for name in desk.files()) == ["plan", "trip", "trip"]


def test_a_restored_field_takes_the_place_of_its_new_value(devices):
    (desk,) = devices("== n.md\nText.\n\n>>status: open\n>>size: 1\n", ["desk"])
    desk.write("n.md", "Text.\n\n>>status: finished at last\n>>size: 2\n")
    desk.call("restore", path="n.md", at="HEAD", lines=[3, 3])
    assert desk.read("n.md") == "Text.\n\n>>status: open\n>>size: 2\n"


def test_accepting_what_was_done_by_hand_says_that_the_note_did_not_change(devices):
    (desk,) = devices("== n.md\nred\n", ["desk"])
    (item,) = desk.call("edit_note", path="n", old="red", new="blue", by_assistant=True)["waiting"]
    desk.write("n.md", "blue\n")
    assert "n.md did not change" in desk.call("review", item=item, verdict="accept")["reason"]


@pytest.mark.parametrize("second", ["one dispute", "the rest"])
def test_undoing_one_dispute_opens_it_alone_with_both_sides(devices, second):
    desk, laptop = devices("== plan.md\n" + PLAN.format("Monday", 100))
    laptop.write("plan.md", PLAN.format("Tuesday", 200))
    desk.write("plan.md", PLAN.format("Friday", 300))
    converge(laptop, desk)

    def sides():
        found = desk.call("sync_preview", path="plan.md")["disputes"]
        return {each["dispute"]: [side["text"] for side in each["sides"]] for each in found}

    (day, both_days), (budget, both_sums) = sides().items()
    first = desk.call("sync_resolve", path="plan.md", keep="theirs", dispute=day)["op"]
    rest = {"dispute": budget} if second == "one dispute" else {}
    last = desk.call("sync_resolve", path="plan.md", keep="mine", **rest)["op"]
    assert desk.files() == {"plan.md": PLAN.format("Tuesday", 300)}
    reopened = desk.call("undo", op=first)["op"]
    assert sides() == {day: both_days}
    desk.call("undo", op=last)
    desk.call("undo", op=reopened)
    assert sides() == {budget: both_sums}
    assert desk.read("plan.md") == PLAN.format("Tuesday", 300)


def test_the_log_names_a_rejected_write_on_every_device(devices):
    desk, laptop = devices("== Plan.md\nPaint it.\n")
    (item,) = desk.call("edit_note", path="Plan", append="In blue.", by_assistant=True)["waiting"]
    desk.call("review", item=item, verdict="reject")
    converge(desk, laptop)
    laptop.opened.reconcile({""})
    rows = [device.call("oplog")["ops"][0] for device in (desk, laptop)]
    assert [(row["kind"], row["about"]) for row in rows] == [
        ("reject", "Edit Plan.md: “In blue.”"),
        ("reject", "Edit Plan.md"),
    ]


def delete_many(device):
    for n in range(30):
        (device / f"n{n}.md").unlink()
    device.commit()


def test_accepted_deletions_come_back_and_other_saves_stay(devices):
    (desk,) = devices(MANY, ["desk"])
    before = desk.files()
    delete_many(desk)
    desk.write("n39.md", "edited\n")
    op = desk.call("review", item="deletions", verdict="accept")["op"]
    desk.write("n0.md", "made anew\n")
    assert len(desk.call("undo", op=op)["paths"]) == 29
    assert desk.files() == before | {"n39.md": "edited\n", "n0.md": "made anew\n"}
    assert [row["undone"] for row in desk.call("oplog")["ops"] if row["op"] == op] == [True]
    with pytest.raises(LaplasdError, match="undone already"):
        desk.call("undo", op=op)


def test_rejected_deletions_wait_again_except_what_was_edited_since(devices):
    (desk,) = devices(MANY, ["desk"])
    delete_many(desk)
    op = desk.call("review", item="deletions", verdict="reject")["op"]
    desk.write("n0.md", "edited\n")
    with pytest.raises(LaplasdError, match="person's own"):
        desk.call("undo", op=op, by_assistant=True)
    desk.call("undo", op=op)
    assert (len(desk.held()["deletions"]), len(desk.files())) == (29, 11)
    assert (desk.read("n0.md"), len(desk.git("ls-files", "*.md").split())) == ("edited\n", 40)


@pytest.mark.parametrize(("verdict", "left"), [("accept", 41), ("reject", 11)])
def test_a_verdict_on_incoming_deletions_is_undone_for_those_files_alone(devices, verdict, left):
    desk, laptop = devices(MANY)
    delete_many(laptop)
    laptop.fill("== new.md\narrives with them\n").call("review", item="deletions", verdict="accept")
    laptop.sync()
    desk.call("sync")
    desk.call("undo", op=desk.call("review", item="incoming-deletions", verdict=verdict)["op"])
    assert (len(desk.files()), "new.md" in desk.files()) == (left, True)


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_an_overwritten_note_waits_again(devices, verdict):
    desk, laptop = devices("== n.md\none\n")
    laptop.write("n.md", "one\nring the bank\n")
    converge(laptop, desk)
    desk.fill("== n.md\ntyped\none\n").commit()
    desk.write("n.md", "typed more\none\n")
    desk.call("undo", op=desk.call("review", item="overwritten:n.md", verdict=verdict)["op"])
    assert (desk.read("n.md"), list(desk.held())) == ("typed more\none\n", ["overwritten:n.md"])
    desk.call("review", item="overwritten:n.md", verdict="reject")
    assert desk.read("n.md") == "typed more\none\nring the bank\n"


def test_a_rejected_secret_waits_again_and_a_committed_one_cannot(devices):
    (desk,) = devices("== n.md\none\n", ["desk"])
    desk.write("keys.md", "ghp_" + "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zC1dF3" + "\n")
    desk.commit()
    rejected = desk.call("review", item="secret:keys.md", verdict="reject")
    desk.call("undo", op=rejected["op"])
    assert list(desk.held()) == ["secret:keys.md"]
    accepted = desk.call("review", item="secret:keys.md", verdict="accept")
    assert (rejected["is_final"], accepted["is_final"]) == (False, True)
    with pytest.raises(LaplasdError, match="cannot be undone"):
        desk.call("undo", op=accepted["op"])
