"""A withheld note stays withheld when it moves, until the person says otherwise."""

import os
import random
import shutil
from pathlib import Path

import pytest

from laplasd.system import locations
from support import git

SETTINGS = ".laplas/config.yaml"
VAULT = """
    == .laplas/config.yaml
    redact: {folders: [Private]}
    == Private/Diary.md
    ## What went well today
    The zebra ate all of my tulips
    == Work/Plan.md
    ## What went well today
    A giraffe fixed the roof
    """
OPEN = {"Work/Plan.md"}


@pytest.fixture(params=["committed", "never committed", "committed by hand, never seen"])
def device(new_device, request):
    device = new_device("vault", VAULT)
    if request.param == "committed":
        device.commit()
    elif request.param == "never committed":
        device.call("index")
    else:
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Begin"]):
            device.git(*arguments)
    device.restart()
    return device


def test_a_renamed_folder_stays_withheld_with_its_new_notes(device):
    device.move("Private", "Personal")
    device.write("Personal/New.md", "An okapi")
    assert set(device.shown()) == OPEN
    assert not device.discloses("zebra")
    assert "`Private` is gone" in device.warnings()
    assert "Put `Personal` in its place" in device.warnings()
    assert device.rules()["Personal/New.md"] == "redact.folders: Private, since renamed"
    device.commit()
    device.move("Personal", "Archive/Mine")
    device.restart()
    assert set(device.shown()) == OPEN

    device.write(SETTINGS, "redact: {folders: [Archive/Mine]}")
    device.call("review", item="redaction", verdict="accept")
    assert (set(device.shown()), device.warnings()) == (OPEN, "")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Work/Diary.md", None),
        ("Renamed.md", None),
        ("Renamed.md", "The zebra ate all of my tulips, and then the roses.\nNew line"),
        ("Work/Diary.md", "A zebra, in other words"),
    ],
)
def test_a_moved_note_stays_withheld_until_it_is_released(device, path, text):
    device.move("Private/Diary.md", path)
    if text:
        device.write(path, text)
    assert set(device.shown()) == OPEN
    assert f"moved:{path}" in device.warnings()
    device.write(path, "A zebra, wholly rewritten")
    assert set(device.shown()) == OPEN
    device.call("review", item=f"moved:{path}", verdict="accept")
    assert device.discloses("zebra")
    device.commit()
    device.restart()
    assert device.discloses("zebra")


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_moved_note_that_is_deleted_and_brought_back_stays_withheld(device, is_committed):
    device.move("Private/Diary.md", "Thoughts.md")
    for old, new in (("Thoughts.md", ".trash/Thoughts.md"), (".trash/Thoughts.md", "Thoughts.md")):
        assert set(device.shown()) == OPEN
        if is_committed:
            device.commit()
        device.move(old, new)
    assert set(device.shown()) == OPEN


def test_a_note_that_a_withheld_one_is_merged_into_is_withheld(device):
    device.write("Work/Plan.md", device.read("Work/Plan.md") + device.read("Private/Diary.md"))
    device.remove("Private/Diary.md")
    assert device.shown() == {}


def test_a_deleted_note_withholds_nothing_else_but_links_to_it(device):
    device.remove("Private/Diary.md")
    (device.root / "Private").rmdir()
    device.write("Index.md", "[[Diary]] and [[Plan]]")
    assert device.shown()["Index.md"] == "(withheld) and [[Plan]]"
    assert "Work/Plan.md" in device.shown()
    assert "`Private` is listed under `redact.folders`, but it is gone" in device.warnings()


def test_a_shown_note_that_had_the_text_first_is_not_taken_for_the_moved_one(new_device):
    device = new_device("vault", "== Twin.md\nThe zebra ate all of my tulips\n")
    device.commit()
    device.fill(VAULT)
    device.commit()
    device.move("Private", "Personal")
    assert set(device.shown()) == {*OPEN, "Twin.md"}
    device.commit()
    assert set(device.shown()) == {*OPEN, "Twin.md"}


def test_a_new_device_learns_of_moves_from_history(new_device, tmp_path):
    first = new_device("first", VAULT)
    first.write("Private/Scan.pdf", "zebra bytes")
    first.write("Work/Early.md", "It was never withheld")
    first.commit()
    first.move("Private/Scan.pdf", "Work/Invoice.pdf")
    first.move("Private", "Personal")
    first.commit()
    first.write("Personal/Diary.md", "A zebra, wholly rewritten")
    first.write("Personal/New.md", "An okapi")
    first.commit()
    git(tmp_path, "clone", "first", "second")
    assert set(new_device("second").shown()) == {*OPEN, "Work/Early.md"}


def test_a_note_that_left_a_folder_before_it_was_listed_is_shown(new_device):
    device = new_device("vault", "== Drafts/Post.md\nA giraffe fixed the roof\n== Drafts/b.md\nb")
    device.commit()
    device.move("Drafts/Post.md", "Post.md")
    device.commit()
    device.write(SETTINGS, "redact: {folders: [Drafts]}")
    assert set(device.shown()) == {"Post.md"}


def test_taking_the_mark_off_a_renamed_note_shares_it(new_device):
    device = new_device("vault", "== a.md\n---\nvisibility: secret\n---\nThe zebra ate my tulips")
    device.commit()
    device.move("a.md", "b.md")
    device.commit()
    device.write("b.md", "The zebra ate my tulips")
    assert device.discloses("zebra")


def test_the_stored_sample_still_withholds(new_device):
    device = new_device(
        "vault", "== Let out.md\nx\n== Found.md\nThe doctor kept a zebra\n== Open.md\n"
    )
    file = Path(locations.data_folder(), "moves", f"{locations.vault_key(device.open.root)}.json")
    file.parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "formats/samples/device/moves/KEY.json", file)
    assert set(device.shown()) == {"Open.md"}


SEEDS = {*range(int(os.environ.get("PRIVACY_SEEDS", "6"))), 148, 171}


@pytest.mark.parametrize("seed", sorted(SEEDS))
def test_no_run_of_moves_copies_edits_and_commits_shows_the_text(device, seed):
    chance, steps = random.Random(seed), []
    for number in range(8):
        files = sorted(str(each.relative_to(device.root)) for each in device.root.rglob("*.md"))
        path = chance.choice([each for each in files if "zebra" in device.read(each)])
        folder = os.path.dirname(path)
        new = chance.choice(["", "Work/", "Private/", f"F{number}/"]) + f"N{number}.md"
        left = [old for _, old, *_ in steps if not (device.root / old).exists()]
        new = chance.choice([new, new, *left[-1:]])
        step = chance.choice(["move", "move", "move", "copy", "edit", "folder", "swap", "git"])
        if step == "edit":
            device.write(path, f"{device.read(path)}More of day {number}\n")
        elif step == "folder" and folder not in ("", "Work"):
            device.move(folder, f"G{number}")
        elif step == "git":  # as another tool would commit it
            device.move(path, new)
            for arguments in (["init"], ["add", "."], ["commit", "--allow-empty", "-m", "Move"]):
                device.git(*arguments)
        elif step == "swap":  # the old name goes to another note
            device.move(path, new)
            device.write(path, f"Shopping for week {number}\n")
        else:
            (device.copy if step == "copy" else device.move)(path, new)
        then = chance.choice(["ask", "ask", "ask", "commit", "restart", "nothing"])
        steps.append((step, path, new, then))
        if then in ("commit", "restart"):
            getattr(device, then)()
        if then != "nothing":
            assert "zebra" not in repr(device.shown()), str(steps)
    assert "giraffe" in device.shown()["Work/Plan.md"]


def test_a_note_that_is_moved_twice_before_a_commit_stays_withheld(device):
    for old, new in (("Private/Diary.md", "A.md"), ("A.md", "B.md")):
        device.move(old, new)
        assert set(device.shown()) == OPEN


def test_a_note_that_is_merged_into_a_template_stays_withheld(new_device):
    device = new_device("vault", f"{VAULT}== Templates/Day.md\n    ## What went well today\n")
    device.commit()
    device.write("Templates/Day.md", device.read("Private/Diary.md"))
    device.remove("Private/Diary.md")
    assert not device.discloses("zebra")
