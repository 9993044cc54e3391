"""Two notes that were made from one template have it as their base."""

import pytest

from support import converge

TEMPLATE = """---
created: {{date}} {{time}}
mood:
---
# {{title}}

## Habits
- [ ] stretch for ten minutes
- [ ] read

## Tasks
- [ ]

## Links
"""
PLAIN = TEMPLATE.replace("{{date}} {{time}}", "2027-01-02 08:00").replace("{{title}}", "Saturday")
SETTINGS = '== .obsidian/daily-notes.json\n{"template": "Forms/Day"}\n'


def made(*edits):
    text = PLAIN
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize("forms", [f"== Day.md\n{TEMPLATE}", f"{SETTINGS}== Forms/Day.md\n{PLAIN}"])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("\n## Links\n", ""), ("mood:", "mood: calm")),
        (("- [ ] read\n", ""), ("[ ] stretch", "[x] stretch")),
        (("ten minutes", "twenty minutes"), ("[ ] stretch", "[x] stretch")),
    ],
)
def test_edits_to_the_templates_lines_are_kept(devices, forms, one, other):
    desk, laptop = devices(forms)
    desk.write("Saturday.md", made(one))
    laptop.write("Saturday.md", made(other))
    converge(desk, laptop)
    assert desk.read("Saturday.md") == made(one, other)
    assert not desk.status()["sync"]["conflicts"]


def test_what_each_side_filled_in_is_no_dispute(devices):
    desk, laptop = devices(f"== Day.md\n{TEMPLATE}")
    desk.write("Saturday.md", made(("- [ ]\n", "- [ ] pay the bill\n")))
    laptop.write("Saturday.md", made(("- [ ]\n", "- [x] run\n"), ("08:00", "09:30")))
    converge(desk, laptop)
    assert desk.read("Saturday.md") == made(("- [ ]\n", "- [ ] pay the bill\n- [x] run\n"))


def test_a_dispute_over_a_templates_line_is_settled_on_the_other_device(devices):
    desk, laptop = devices(f"== Day.md\n{TEMPLATE}")
    desk.write("Saturday.md", made(("ten", "five")))
    laptop.write("Saturday.md", made(("ten", "forty"), ("mood:", "mood: calm")))
    converge(desk, laptop)
    desk.call("sync_resolve", path="Saturday.md", keep="desk")
    assert desk.read("Saturday.md") == made(("ten", "five"), ("mood:", "mood: calm"))


def test_a_task_carried_over_from_an_earlier_note_stays(devices):
    carried = ("- [ ]\n", "- [ ] call the bank\n")
    desk, laptop = devices(f"== Friday.md\n{made(carried)}")
    desk.write("Saturday.md", made(carried))
    laptop.write("Saturday.md", made(("mood:", "mood: calm")))
    converge(desk, laptop)
    assert desk.read("Saturday.md") == made(carried, ("mood:", "mood: calm"))
