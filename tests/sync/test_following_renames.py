"""An edit follows its note to a new name, told by the note's own lines."""

import pytest

from laplasd.history.git import Git
from support import converge, script

TEMPLATE = "## Who was there\n## What we decided\n## What comes next\n"


def test_an_edit_does_not_follow_a_templates_lines_into_another_note(devices):
    desk, laptop = devices(f"== May.md\n{TEMPLATE}About the roof\n== June.md\n{TEMPLATE}")
    (desk / "May.md").unlink()
    desk.write("July.md", f"{TEMPLATE}About the garden\n")
    laptop.write("May.md", f"{TEMPLATE}About the roof\nand the gutter\n")
    converge(desk, laptop)
    assert desk.read("July.md") == f"{TEMPLATE}About the garden\n"
    assert desk.read("May.md").endswith("and the gutter\n")


def test_a_line_that_only_one_note_repeats_is_its_own(devices):
    song = "row, row, row your boat\n" * 3
    desk, laptop = devices(f"== old.md\n{song}")
    (desk / "old.md").unlink()
    desk.write("new.md", f"# A song\n{song}")
    laptop.write("old.md", f"{song}merrily\n")
    converge(desk, laptop)
    assert desk.files() == {"new.md": f"# A song\n{song}merrily\n"}


@pytest.mark.parametrize("attributes", ["", "== .gitattributes\n*.png -diff\n"])
def test_many_renamed_notes_do_not_each_run_git(devices, monkeypatch, attributes):
    notes = {n: f"the first line of {n}\nthe second line of {n}\n" for n in range(60)}
    desk, laptop = devices(attributes + "".join(f"== {n}.md\n{t}" for n, t in notes.items()))
    for n, text in notes.items():
        (desk / f"{n}.md").unlink()
        desk.write(f"moved/{n}.md", f"from the desk\n{text}")
        laptop.write(f"{n}.md", f"{text}from the laptop\n")
    converge(desk)
    laptop.commit()
    commands, run = [], Git.__call__
    monkeypatch.setattr(Git, "__call__", lambda *a, **o: commands.append(a[1]) or run(*a, **o))
    converge(laptop)
    assert len(commands) < len(notes)
    for n, text in notes.items():
        assert laptop.read(f"moved/{n}.md") == f"from the desk\n{text}from the laptop\n"


def test_a_deleted_note_that_two_devices_bring_back_under_two_names_is_one(devices, remote):
    text = "".join(f"the line with the number {n}\n" for n in range(5))
    desk, laptop, third = devices(f"== a.md\n{text}== n.md\n", ["desk", "laptop", "third"])
    (third / "a.md").unlink()
    third.sync()
    (desk / "a.md").rename(desk / "b.md")
    laptop.write("a.md", f"{text}from the laptop\n")
    hook = script(remote / "hooks/pre-receive", "exit 1")
    for device in (desk, laptop):
        device.call("sync")  # each merges the deletion, and neither can push
    hook.unlink()
    converge(desk, laptop)
    assert desk.files() == {"b.md": f"{text}from the laptop\n", "n.md": ""}


def test_an_edit_that_brings_a_note_back_follows_its_text_into_another_note(devices, remote):
    text = "".join(f"the line with the number {n}\n" for n in range(5))
    desk, laptop, third = devices(f"== a.md\n{text}== n.md\n", ["desk", "laptop", "third"])
    (third / "a.md").unlink()
    third.sync()
    desk.write("n.md", text)
    laptop.write("a.md", f"{text}from the laptop\n")
    hook = script(remote / "hooks/pre-receive", "exit 1")
    for device in (desk, laptop):
        device.call("sync")
    hook.unlink()
    converge(desk, laptop)
    assert desk.files() == {"n.md": f"{text}from the laptop\n"}


def test_an_edit_follows_a_short_note_that_was_moved_and_edited_throughout(devices):
    desk, laptop = devices("== Inbox/Trip.md\n- [ ] book the train\n- [ ] pack the tent\n")
    (desk / "Inbox/Trip.md").unlink()
    desk.write("Done/Trip.md", "- [x] book the train\n- [x] pack the tent\n")
    laptop.write("Inbox/Trip.md", "- [ ] book the train\n- [ ] pack the tent\n- [ ] buy gas\n")
    converge(desk, laptop)
    text = "- [x] book the train\n- [x] pack the tent\n- [ ] buy gas\n"
    assert desk.files() == {"Done/Trip.md": text}
