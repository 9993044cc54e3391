"""A tick, or a new card, leaves the note as the app and its plugins would have made it."""

import json
import random
from datetime import datetime

import pytest

from laplasd.editing import body, ticking
from laplasd.editing.note_text import NoteText
from laplasd.errors import LaplasdError
from support import view_of

NOW = datetime(2026, 3, 11, 15, 30, 20)  # a Wednesday
DONE = "✅ 2026-03-11"
BOARD = "---\n\nkanban-plugin: board\n\n---\n\n"
FOOTER = '\n\n%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'


def obsidian(plugin="obsidian-tasks-plugin", **data):
    files = f"== .obsidian/community-plugins.json\n{json.dumps([plugin])}\n"
    return view_of(f"{files}== .obsidian/plugins/{plugin}/data.json\n{json.dumps(data)}\n").settings


def logseq(config="{}"):
    return view_of(f"== logseq/config.edn\n{config}\n").settings


def ticked(settings, text, task="", line=1, *, done=True, now=NOW, path="Note.md"):
    note = NoteText(path, text, settings)
    return note.edited(ticking.set_task(note, task, line, done=done, now=now)).text


def statuses(*rows):
    keys = ("symbol", "nextStatusSymbol", "type")
    return {"statusSettings": {"coreStatuses": [dict(zip(keys, row, strict=True)) for row in rows]}}


def test_real_clicks_give_the_plugin_s_lines(shared):
    settings = obsidian()
    cases = [*map(json.loads, (shared / "queries/ticks.jsonl").read_text("utf-8").splitlines())]
    assert cases
    for case in cases:
        done = not any(box in case["line"] for box in ("[x]", "[-]"))
        now = datetime.fromisoformat(case["today"])
        after = ticked(settings, f"{case['line']}\n", done=done, now=now)
        assert after.splitlines() == case["result"]


@pytest.mark.parametrize(
    ("before", "task", "done", "after"),
    [
        ("- [ ] Pay\n- [ ] Pay tax", "- [ ] pay", True, "- [x] Pay\n- [ ] Pay tax"),
        ("- [x] Pay\n1. [ ] Pay", "Pay", True, "- [x] Pay\n1. [x] Pay"),
        ("> - [X] Pay 📅 2026-01-02", "Pay", False, "> - [ ] Pay 📅 2026-01-02"),
        ("- [ ] Pay [ ] 🔁 every day", "Pay", True, "- [x] Pay [ ] 🔁 every day"),
        ("- [x] Pay", "Pay", True, "- [x] Pay"),
    ],
)
def test_without_a_plugin_only_the_box_changes(before, task, done, after):
    assert ticked(obsidian("other"), before, task, None, done=done) == after


@pytest.mark.parametrize(
    ("task", "line", "right"), [("", 2, 2), ("Pay", 3, 3), ("Pay", 2, 2), ("Call", 1, 4)]
)
def test_a_line_chooses_the_task_unless_its_text_has_moved(task, line, right):
    before = "- [ ] Pay\n- [>] Pay\n- [ ] Pay tax\n- [ ] Call"
    after = ticked(obsidian("other"), before, task, line).split("\n")
    assert [number for number, each in enumerate(after, 1) if "[x]" in each] == [right]


@pytest.mark.parametrize(
    ("rule", "due", "written", "following"),
    [
        ("every month", "2026-01-31", "", "2026-02-28"),
        ("every year", "2024-02-29", "", "2025-02-28"),
        ("every 3 days when done", "2026-01-01", "", "2026-03-14"),
        ("every month on the last Friday", "2026-01-30", "", "2026-02-27"),
        ("every month on the 2nd last", "2026-01-30", "", "2026-02-27"),
        ("Every fri and Mon", "2026-03-09", "every week on Monday, Friday", "2026-03-13"),
        ("every 2 weekdays", "2026-03-13", "every 2 weeks on weekdays", "2026-03-23"),
        ("every jan on the first", "2026-01-01", "every January on the 1st", "2027-01-01"),
    ],
)
def test_a_series_goes_on(rule, due, written, following):
    start = f"a 🔁 {written or rule} 📅"
    after = ticked(obsidian(), f"\ufeff- [ ] a 🔁 {rule} 📅 {due}\r\nb")
    assert after == f"\ufeff- [ ] {start} {following}\r\n- [x] {start} {due} {DONE}\r\nb"


@pytest.mark.parametrize(
    ("data", "before", "after"),
    [
        ({"setDoneDate": False}, "- [ ] a", "- [x] a"),
        ({"globalFilter": "#t"}, "- [ ] a 🔁 every day", "- [x] a 🔁 every day"),
        ({"globalFilter": "#t"}, "- [!] #t a", f"- [x] #t a {DONE}"),
        ({}, "- [ ] a 🏁 delete\n- [ ] b", "- [ ] b"),
        ({}, "- [ ] a 🏁 delete", ""),
        ({}, "- [ ] a 📅 2026-02-30", f"- [x] a 📅 2026-02-30 {DONE}"),
        (
            {"recurrenceOnNextLine": True, "setCreatedDate": True},
            "- [ ] a 🆔 b ⛔ c 🔁 every day ^d",
            f"- [x] a 🆔 b ⛔ c 🔁 every day {DONE} ^d\n- [ ] a 🔁 every day ➕ 2026-03-11",
        ),
        (
            {"removeScheduledDateOnRecurrence": True, "setDoneDate": False},
            "- [ ] a 🔁 every day 🛫 2026-03-01 ⏳ 2026-03-03",
            "- [ ] a 🔁 every day 🛫 2026-03-02\n- [x] a 🔁 every day 🛫 2026-03-01 ⏳ 2026-03-03",
        ),
        (
            {"taskFormat": "dataview"},
            "- [ ] a (due:: 2026-03-01), [repeat:: every day]",
            "- [ ] a  [repeat:: every day]  [due:: 2026-03-02]\n"
            "- [x] a  [repeat:: every day]  [due:: 2026-03-01]  [completion:: 2026-03-11]",
        ),
        (statuses((" ", "/", "TODO"), ("/", "x", "IN_PROGRESS")), "- [ ] a", "- [/] a"),
        (statuses(("?", "-", "TODO"), ("-", " ", "CANCELLED")), "- [?] a", "- [-] a ❌ 2026-03-11"),
        (
            statuses(("!", "d", "TODO"), ("d", "-", "DONE"), ("-", "!", "CANCELLED")),
            "- [!] a 🔁 every day",
            f"- [!] a 🔁 every day\n- [d] a 🔁 every day {DONE}",
        ),
    ],
)
def test_the_tasks_plugin_s_settings_apply(data, before, after):
    assert ticked(obsidian(**data), before) == after


@pytest.mark.parametrize(
    ("text", "task", "cause"),
    [
        ("- [ ] a 🔁 every other week", "a", "rule"),
        ("- [ ] a 🔁 every day for 3 times", "a", "rule"),
        ("- [ ] a 🔁 every February on the 30th", "a", "no further day"),
        ("- [ ] a 🔁 every month on the 60th Monday", "a", "repeats"),
        ("- [ ] a 🔁 every day 📅 2026-02-30", "a", "calendar"),
        ("- [ ] a 🔁 every year 📅 9999-01-01", "a", "repeats"),
        ("- [-] a", "a", "cancelled"),
        ("- TODO a\n  SCHEDULED: <2026-03-02 Mon .+0d>", "a", "no time"),
        ("- TODO a\n  SCHEDULED: <2026-03-02 Mon 9:00-10:00 +1d>", "a", "unknown"),
        ("- [ ] a\n- [ ] a", "a", r"a \(line 1\); a \(line 2\)"),
        ("- [ ] a", "b", "No tasks"),
    ],
)
def test_what_cannot_be_known_is_refused(text, task, cause):
    with pytest.raises(LaplasdError, match=cause):
        ticked(obsidian(), text, task, None)


@pytest.mark.parametrize(
    ("data", "field"),
    [
        ({}, "[completion:: 2026-03-11]"),
        ({"taskCompletionUseEmojiShorthand": True}, DONE),
        ({"taskCompletionText": "at", "taskCompletionDateFormat": "d.M. T"}, "[at:: 11.3. 15:30]"),
    ],
)
def test_dataview_tracks_completion(data, field):
    settings = obsidian("dataview", taskCompletionTracking=True, **data)
    before = "- [ ] a\n  b ^id\n  - c"
    after = ticked(settings, before)
    assert after == f"- [x] a\n  b {field} ^id\n  - c"
    assert ticked(settings, after, done=False) == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("2026-03-02 Mon +1w", "2026-03-09 Mon +1w"),
        ("2026-01-31 Sat +1m", "2026-02-28 Sat +1m"),
        ("2026-03-02 Mon .+1w", "2026-03-16 Mon .+1w"),
        ("2026-03-02 Mon .+1d", "2026-03-12 Thu .+1d"),
        ("2026-03-11 Wed 9:15 .+4h", "2026-03-11 Wed 17:15 .+4h"),
        ("2026-03-09 Mon ++1w", "2026-03-16 Mon ++1w"),
        ("2026-03-16 Mon ++1w", "2026-03-16 Mon ++1w"),
    ],
)
def test_a_repeater_moves_on_and_is_logged(before, after):
    text = "- a\n\t- TODO b\n\t  DEADLINE: <{}>\n\t  id:: 1\n{}\t  text\n\t\t- c"
    log = '\t  :LOGBOOK:\n\t  * State "DONE" from "TODO" [2026-03-11 Wed 15:30]\n\t  :END:\n'
    assert ticked(logseq(), text.format(before, ""), line=2) == text.format(after, log)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.md", "- LATER [#A] Pay\n  SCHEDULED: <2026-03-02 Mon>", "- DONE [#A] Pay\n{1}"),
        (
            "a.md",
            "- NOW a\n  :LOGBOOK:\n  CLOCK: [2026-03-10 Tue 14:00:05]\n  :END:",
            "- DONE a\n{1}\n{2}--[2026-03-11 Wed 15:30:20] =>  25:30:15\n{3}",
        ),
        (
            "a.org",
            "* NOW a\nSCHEDULED: <2026-03-02 Mon +1d>\n:LOGBOOK:\nCLOCK: [2026-03-11 Wed 15:00]\n"
            ":END:\n** b",
            "* LATER a\nSCHEDULED: <2026-03-03 Tue +1d>\n{2}\n{3}--[2026-03-11 Wed 15:30] =>  00:30"
            '\n- State "DONE" from "NOW" [2026-03-11 Wed 15:30]\n{4}\n{5}',
        ),
    ],
)
def test_a_block_is_ticked_and_its_clock_stops(path, before, after):
    assert ticked(logseq(), before, path=path) == after.format(*before.split("\n"))


@pytest.mark.parametrize("path", ["a.md", "a.org"])
def test_a_repeater_keeps_one_logbook(path):
    text = f"{'-' if path == 'a.md' else '*'} TODO a\n  SCHEDULED: <2026-03-02 Mon +1d>\n"
    for _ in range(3):
        text = ticked(logseq(), text, path=path)
    assert (text.count(":LOGBOOK:"), text.count("State"), "03-05 Thu" in text) == (1, 3, True)


@pytest.mark.parametrize(("workflow", "marker"), [("now", "LATER"), ("todo", "TODO")])
def test_open_tasks_follow_the_workflow(workflow, marker):
    settings = logseq(f"{{:preferred-workflow :{workflow}}}")
    assert ticked(settings, "** DONE Pay", done=False, path="a.org") == f"** {marker} Pay"
    note = NoteText("a.md", "- a", settings)
    assert note.edited(body.append(note, "- [ ] b", None, "\t")).text == f"- a\n- {marker} b"


def test_each_card_of_a_series_has_the_further_lines():
    after = ticked(obsidian(), f"{BOARD}## A\n\n- [ ] a 🔁 every day\n\tb\n{FOOTER}", "a")
    cards = f"- [ ] a 🔁 every day\n\tb\n- [x] a 🔁 every day {DONE}\n\tb\n"
    assert after == f"{BOARD}## A\n\n{cards}{FOOTER}"


@pytest.mark.parametrize("end", [FOOTER, f"\n\n***\n\n## Archive\n\n- [x] old{FOOTER}", ""])
@pytest.mark.parametrize(
    ("lanes", "heading", "text", "after"),
    [
        ("## A\n\n- [ ] a\n\tb\n", "A", "- [ ] c", "## A\n\n- [ ] a\n\tb\n- [ ] c\n"),
        ("## A\n\n## B (3)\n", "b", "c\nd", "## A\n\n## B (3)\n\n- [ ] c\n\td\n"),
        ("## A\n\n## B\n", None, "* c\n  * d", "## A\n\n## B\n\n- [ ] c\n\t- d\n"),
        ("## A\n## B\n", "A", "c", "## A\n\n- [ ] c\n\n## B\n"),
        ("## A\n\n**Complete**\n", "A", "c", "## A\n\n**Complete**\n- [x] c\n"),
        ("## A\n- [ ] a\n\nx\n\n- b\n", "A", "c", "## A\n- [ ] a\n- [ ] c\n\nx\n\n- b\n"),
        ("## A\n\n- [ ] a\n", None, "## B\n- c", "## A\n\n- [ ] a\n\n## B\n\n- [ ] c\n"),
    ],
)
def test_a_card_goes_into_its_lane(lanes, heading, text, after, end):
    note = NoteText("Board.md", BOARD + lanes + end, obsidian())
    assert note.edited(body.append(note, text, heading, "\t")).text == BOARD + after + end


def test_the_archive_is_no_lane():
    note = NoteText("Board.md", f"{BOARD}## A\n\n***\n\n## Archive\n{FOOTER}", obsidian())
    with pytest.raises(LaplasdError, match=r"It has: A\."):
        body.append(note, "c", "Archive", "\t")


def test_any_tick_keeps_the_other_words_and_the_line_endings():
    chance = random.Random(1)
    starts = ["- [ ] ", "\t- [x] ", "> 1. [/] ", "- - [ ] ", "* TODO ", "  - NOW ", "## ", "  ", ""]
    ends = ["", " 🔁 every day", " ^id", "\n  DEADLINE: <2026-03-02 Mon .+1d>", "\n", "\n:LOGBOOK:"]
    vaults = [obsidian(), obsidian("dataview", taskCompletionTracking=True), logseq()]
    changed = 0
    for _ in range(600):
        lines = [f"{chance.choice(starts)}word{n}{chance.choice(ends)}" for n in range(5)]
        text = chance.choice(["", BOARD]) + "\n".join(lines) + chance.choice(["", FOOTER])
        settings, word = chance.choice(vaults), f"word{chance.randrange(5)}"
        given = {"done": chance.random() < 0.7, "path": chance.choice(["a.md", "a.org"])}
        try:
            after = ticked(settings, text, word, None, **given)
        except LaplasdError as error:
            assert error.code == "not_found"
            continue
        changed += after != text
        assert all(f"word{n}" in after for n in range(5))
        assert after.count("kanban") == text.count("kanban")
        with_crlf = ticked(settings, text.replace("\n", "\r\n"), word, None, **given)
        assert with_crlf == after.replace("\n", "\r\n")
    assert changed > 100
