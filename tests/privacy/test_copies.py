"""A copy is withheld as its original is, and a note that only resembles one is not."""

import json
import random
import shutil

import pytest

from laplasd.redaction.fingerprints import Text, sharing
from support import git

SETTINGS = ".laplas/config.yaml"
MARK = "---\nvisibility: secret\n---\n"
DIARY = (
    "# Tuesday\n\nThe zebra ate all of my tulips while I was at the clinic.\n\n"
    "The doctor wants to see me again in May, and I have told nobody.\n\n"
    "- Ask about the second scan\n- Write to the landlord about the damp\n"
)
CHINESE = "医生要我五月再去复查一次，这件事我还没有告诉任何人。"
SCAN = b"\x89PNG\0" + random.Random(1).randbytes(9000)
FORM = (
    "## Morning\nWhat am I grateful for today, and what would make this day a good one?\n{}\n"
    "## Evening\nWhat went well, what did I learn, and what will I do better tomorrow?\n"
)
OPEN = {"Work/Plan.md"}


@pytest.fixture(params=["committed", "never committed", "committed by hand, never seen", "new"])
def device(new_device, request):
    device = new_device("vault", "== Work/Plan.md\nA giraffe fixed the roof\n")
    device.write(SETTINGS, "redact: {folders: [Private]}")
    device.write("Private/Diary.md", DIARY)
    device.write("Private/Scan.png", SCAN)
    device.write("Private/Deep/Pin.md", "4711")
    device.write("Private/Deep/Visit.md", CHINESE)
    device.write("Marked.md", f"{MARK}The okapi is buried under the third apple tree.\n")
    if request.param == "committed":
        device.commit()
    elif request.param == "never committed":
        device.call("index")
    elif request.param != "new":
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Begin"]):
            device.git(*arguments)
    device.restart()
    device.is_new = request.param == "new"
    return device


def test_a_copied_folder_is_withheld_with_its_new_notes_until_it_is_released(device):
    device.copy("Private", "Private copy")
    device.write("Private copy/New.md", "A gnu")
    assert set(device.shown()) == OPEN
    assert not device.discloses("zebra")
    assert device.rules()["Private copy/Diary.md"] == "copied from Private"
    assert "moved:Private copy" in device.warnings()
    shutil.rmtree(device.root / "Private")
    device.commit()
    device.restart()
    assert set(device.shown()) == OPEN
    device.call("review", item="moved:Private copy", verdict="accept")
    device.move("Private copy", "Shared")
    device.commit()
    device.restart()
    assert list(device.rules()) == ["Marked.md"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Work/Thoughts.md", DIARY),
        ("Thoughts.md", DIARY.replace("May", "June").replace("Tuesday", "A day") + "More\n"),
        ("Thoughts.md", "\ufeff" + DIARY.upper().replace("\n", "\r\n")),
        ("Thoughts.md", DIARY.replace(", and", ",\nand").replace("\n", "\n> ")),
        ("Thoughts.md", "".join(reversed(DIARY.splitlines(keepends=True)))),
        ("Thoughts.md", "".join(f"Line {n} of the minutes\n" for n in range(200)) + DIARY),
        ("Thoughts.txt", DIARY),
        ("Chinese.md", CHINESE.replace("五月", "六月")),
        ("Thoughts.canvas", json.dumps({"nodes": [{"id": "1", "text": DIARY}]})),
        ("Templates/Diary.md", DIARY),
        ("Work/Pin 1.md", "4711"),
        ("Unmarked.md", "The okapi is buried under the third apple tree.\n"),
        ("Marked 1.md", "The okapi is buried under the fourth apple tree.\n"),
        ("Logo.png", SCAN),
        ("Logo.png", SCAN[:500] + b"a caption" + SCAN[500:]),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_copy_is_withheld_also_when_the_original_goes(device, path, text):
    device.write(path, text)
    if device.is_new:  # nothing else could tell that the original was ever there
        assert set(device.shown()) == OPEN
    shutil.rmtree(device.root / "Private")
    device.remove("Marked.md")
    assert set(device.shown()) == OPEN


def test_every_one_of_many_copies_is_withheld(device):
    for number in range(20):
        device.write(f"Backup {number}/Diary.md", DIARY.replace("May", f"week {number}"))
        device.write(f"Same {number}.md", DIARY)
    assert set(device.shown()) == OPEN
    assert "Work" not in device.warnings()


@pytest.mark.parametrize("then", ["deleted", "rewritten"])
def test_a_new_device_knows_a_copy_whose_original_is_no_more(new_device, tmp_path, then):
    first = new_device("first", f"== {SETTINGS}\nredact: {{folders: [Private]}}\n== Open.md\nx")
    first.git("init")
    for path, text in (("Private/Diary.md", DIARY), ("Copy.md", DIARY), ("Private/Diary.md", "")):
        first.write(path, text)
        if not text and then == "deleted":
            first.remove(path)
        first.git("add", "-A")
        first.git("commit", "-m", "Edit")
    git(tmp_path, "clone", "first", "second")
    second = new_device("second")
    for at in (None, "HEAD~"):
        assert set(second.shown(at)) == {"Open.md"}


def test_a_copy_is_not_excused_by_a_later_one_that_is_withheld(device):
    for path in ("Copy.md", "Private/Later.md"):
        device.copy("Private/Diary.md", path)
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
            device.git(*arguments)
    assert set(device.shown()) == OPEN


def test_a_released_copy_is_withheld_again_when_it_gains_more_of_the_original(device):
    device.copy("Private/Diary.md", "Copy.md")
    device.call("review", item="moved:Copy.md", verdict="accept")
    assert device.discloses("zebra")
    device.write("Private/Diary.md", DIARY + "The gnu has run off with my savings and my best hat.")
    device.copy("Private/Diary.md", "Copy.md")
    assert not device.discloses("gnu")


def test_a_copy_is_shown_once_all_of_its_text_is(device):
    text = device.read("Marked.md").removeprefix(MARK)
    device.write("Copy.md", text)
    assert "Copy.md" not in device.shown()
    device.write("Marked.md", text)
    assert set(device.shown()) == {*OPEN, "Copy.md", "Marked.md"}


@pytest.mark.parametrize(("template", "days"), [(True, 1), (False, 4), (False, 30)])
def test_notes_that_began_from_one_form_are_no_copies(device, template, days):
    shown = {f"Day {n}.md": FORM.format(f"Walk number {n * 7} it was") for n in range(days)}
    shown |= {"Templates/Daily.md": FORM.format("")} if template else {}
    for path, text in shown.items():
        device.write(path, text)
    device.write("Private/Monday.md", FORM.format("The gnu took my hat"))
    assert set(device.shown()) == {*OPEN, *shown}
    device.copy("Private/Monday.md", "Copy.md")
    assert not device.discloses("gnu")


def test_a_note_that_is_all_properties_is_known_by_them(device):
    card = "---\ntype: person\nname: Gnu Smith\nphone: 555 0199\nborn: 1971-04-02\n---\n"
    device.write("Private/Card.md", card)
    device.write("Copy.md", f"{card}We met at the fair, in the rain.")
    device.write("Bo.md", "---\ntype: person\nname: Bo Li\nphone: 555 0123\nborn: 1980\n---\n")
    assert set(device.shown()) == {*OPEN, "Bo.md"}


def test_an_unwritten_daily_note_is_no_copy_of_another(device):
    blank = "## Notes\n\n![[Daily.base]]"
    device.write("Templates/Daily.md", f"---\ntags: [daily]\n---\n{blank}")
    for path in ("Private/Monday.md", "Tuesday.md"):
        device.write(path, blank)
    assert "Tuesday.md" in device.shown()
    device.remove("Private/Monday.md")
    assert "Tuesday.md" in device.shown()


def test_a_shown_note_stays_shown_when_a_withheld_one_quotes_it(new_device):
    device = new_device("vault", f"== {SETTINGS}\nredact: {{folders: [Private]}}\n")
    device.write("Essay.md", DIARY)
    device.commit()
    device.write("Private/Draft.md", DIARY + "And a gnu.")
    for step in (device.restart, device.commit, device.restart):
        assert set(device.shown()) == {"Essay.md"}
        step()


def test_a_copy_of_a_note_that_git_ignores_is_not_taken_for_the_first(new_device):
    device = new_device("vault", f"== {SETTINGS}\nredact: {{folders: [Private]}}\n")
    for path, text in {".gitignore": "Private", "Private/Diary.md": DIARY, "C.md": DIARY}.items():
        device.write(path, text)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Begin"]):
        device.git(*arguments)
    assert device.shown() == {}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Day.md", "- Bread\n- Health\n  visibility:: secret\n\t- {} Ask again.\n- Plants\n"),
        ("Day.org", "* Bread\n* Health\n:PROPERTIES:\n:visibility: secret\n:END:\n{}\n* Plants\n"),
    ],
)
def test_a_sentence_from_a_marked_block_is_cut_where_it_is_repeated(new_device, path, text):
    sentence = "The doctor wants a second look at the okapi."
    device = new_device("vault", f"== logseq/config.edn\n{{}}\n== {path}\n{text.format(sentence)}")
    device.write("Worries.md", f"A giraffe came by. {sentence}\n")
    shown = device.told("read", {"entity": "Worries"})
    assert ("giraffe" in str(shown), "okapi" in str(shown)) == (True, False)


def test_many_texts_are_compared_as_each_one_would_be():
    chance = random.Random(0)
    pool = [0, 1, 2**32 - 1, *(chance.getrandbits(32) for _ in range(3000))]
    texts = [
        Text.of(f"{n}.md", chance.sample(pool, n % 30), chance.sample(pool, n % 3))
        for n in range(1201)
    ]
    hashes = {0, 2**32 - 1, *chance.sample(pool, 100)}
    expected = [(text, shared) for text in texts if (shared := hashes & set(text.everything))]
    assert list(sharing(texts, hashes)) == expected != []
