"""A commit's message names what really changed, and nothing that is withheld."""

import pytest

ESSAY = "Seven words are quite enough for this"
NOTES = {
    "Trip.md": "a\nb\n",
    "One/README.md": "1",
    "Essay.md": ESSAY,
    "Empty.md": "",
    "Void.md": "",
}


def subject_after(device, changes):
    for path, text in changes.items():
        device.remove(path) if text is None else device.write(path, text)
    device.commit()
    return device.git("log", "-1", "--format=%s")


@pytest.mark.parametrize(
    ("changes", "subject"),
    [
        ({".obsidian/app.json": "{ }", "New.md": "x"}, "Add New"),
        ({".obsidian/app.json": "{ }"}, "Add app.json"),
        ({"Trip.md": "a \r\nb\r\n", "Essay.md": "Changed"}, "Edit Essay"),
        ({"a.png": "x", "Essay.md": None}, "Delete Essay, add a.png"),
        ({"One/README.md": "2"}, "Edit One/README"),
        ({"A/Plan.md": "1", "B/Plan.md": "2"}, "Add A/Plan, B/Plan"),
        ({"Essay.md": None, "Post.md": f"{ESSAY} post"}, "Rename Essay to Post"),
        ({"Empty.md": None, "Void.md": None, "New.md": ""}, "Add New, delete Empty, Void"),
        ({f"{name}.md": name for name in "abcde"}, "Add a, b and 3 more"),
    ],
)
def test_the_subject_names_the_notes_that_changed(device, changes, subject):
    subject_after(device, NOTES)
    assert subject_after(device, changes) == subject


def test_a_withheld_note_is_not_named_as_it_moves_or_goes(device):
    subject_after(device, {".laplas/config.yaml": "redact: {folders: [Private]}"})
    assert subject_after(device, {"Private/Zebra.md": ESSAY}) == "Add (withheld)"
    assert (
        subject_after(device, {"Private/Zebra.md": None, "Okapi.md": ESSAY}) == "Rename (withheld)"
    )
    assert subject_after(device, {"Okapi.md": None}) == "Delete (withheld)"


def test_marking_a_block_does_not_list_its_facts_as_removed(device):
    block = "- Zebra\n  type:: decision\n  why:: okapi\n"
    subject_after(device, {"logseq/config.edn": "{}", "pages/Day.md": block})
    subject_after(device, {"pages/Day.md": f"{block}  visibility:: secret\n"})
    assert "okapi" not in device.git("log", "-1", "--format=%B")
