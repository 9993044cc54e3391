"""Tasks as the Tasks plugin, Dataview and Logseq write them, and dates in conditions."""

import json
import os
from datetime import datetime

import pytest

from laplasd_indexer import Criteria, Folder, Index, QueryError, Settings
from laplasd_indexer.folder import FileTimes
from laplasd_indexer.results import Query
from support import files_in, index_of, labels, view_of

NOW = datetime(2026, 3, 11, 15, 30)  # a Wednesday
LOGSEQ = "== logseq/config.edn\n{}\n"


def words(tasks):
    return [task.text.split()[0] for task in tasks]


def selected(view, *where, sort=None, which="open"):
    return words(view.tasks(Criteria(where=list(where), sort=sort), which, now=NOW).tasks)


def test_a_box_that_is_empty_or_half_done_is_open():
    view = view_of(
        "== Day.md\n- [ ] ring\n- [/] paint\n- [-] sell\n- [x] post\n- [>] moved\n- [ ]\n"
    )
    found = view.open_questions()
    assert (words(found.tasks), found.tasks_total) == (["paint", "ring"], 2)
    states = [task.state for task in view.tasks(Criteria(), "all").tasks]
    assert states == ["todo", "in_progress", "cancelled", "done", "done"]


def test_open_and_done_are_the_same_in_lists_searches_and_queries():
    view = view_of(
        '== .obsidian/community-plugins.json\n["obsidian-tasks-plugin"]\n'
        '== .obsidian/plugins/obsidian-tasks-plugin/data.json\n{"globalFilter": "#task"}\n'
        "== Day.md\n- [>] later #task\n- [-] sell #task\n- [x] post #task\n- [ ] milk\n"
    )
    assert (selected(view), selected(view, which="done")) == (["later"], ["post"])
    assert [task.done for task in view.tasks(Criteria(), "all").tasks] == [False, False, True]
    for scope, right in (("task-todo", ["later"]), ("task-done", ["post"])):
        assert [w for w in ("later", "sell", "post") if view.find(f"{scope}:{w}").cards] == right
    assert words(view.run_query(Query("tasks", "not done")).rows) == ["later"]


def test_a_plugin_that_is_turned_off_has_no_say():
    view = view_of(
        "== .obsidian/community-plugins.json\n[]\n"
        '== .obsidian/plugins/obsidian-tasks-plugin/data.json\n{"globalFilter": "#task"}\n'
        "== Day.md\n- [>] later #task\n- [ ] milk\n"
    )
    assert selected(view) == ["milk"]


def test_what_matters_now_comes_before_old_boxes_and_those_of_a_template():
    days = ["2019-01-01", "2019-01-02", "2026-03-08", "2026-03-09", "2026-03-10"]
    view = view_of(
        "".join(f"== {day}.md\n- [ ] stretch 📅 {day}\n- [ ] read\n" for day in days)
        + "== 2020-05-05.md\n- [ ] ancient ⏫\n- [ ] late 📅 2026-03-01\n- [ ] soon 📅 2026-03-12\n"
        + "== 2026-03-05.md\n- [ ] fresh\n"
    )
    found = words(view.open_questions(now=NOW).tasks)
    assert found[:6] == ["late", "stretch", "soon", "read", "fresh", "ancient"]
    assert len(found) == 14


@pytest.mark.parametrize(
    ("own", "plugin", "card", "due"),
    [
        ({}, {}, "@{2026-03-02} @@{10.30}", "2026-03-02"),
        ({}, {}, "@[[2026-03-02]]", "2026-03-02"),
        ({}, {}, "with @[[Ann]]", None),
        ({}, {"date-format": "DD/MM/YYYY"}, "@{02/03/2026}", "2026-03-02"),
        ({"date-format": "MM/DD/YY"}, {"date-format": "DD/MM/YY"}, "@{03/02/26}", "2026-03-02"),
        ({"date-trigger": "!"}, {}, "!{2026-03-02} @{2026-01-01}", "2026-03-02"),
    ],
)
def test_a_card_is_due_on_its_date_and_the_archive_is_not_open(own, plugin, card, due):
    view = view_of(
        f"== .obsidian/plugins/obsidian-kanban/data.json\n{json.dumps(plugin)}\n"
        f"== Board.md\n---\nkanban-plugin: board\n---\n## Doing\n- [ ] paint {card}\n\n"
        f"***\n\n## Archive\n- [ ] old\n\n%% kanban:settings\n```\n{json.dumps(own)}\n```\n%%\n"
    )
    found = view.open_questions()
    assert ([task.due for task in found.tasks], found.notices) == ([due], [])


def test_the_tasks_plugin_names_more_statuses():
    types = {">": "ON_HOLD", "/": "DONE", "i": "NON_TASK"}
    custom = [{"symbol": symbol, "type": kind} for symbol, kind in types.items()]
    settings = json.dumps({"statusSettings": {"customStatuses": [*custom, None]}})
    view = view_of(
        f"== .obsidian/plugins/obsidian-tasks-plugin/data.json\n{settings}\n"
        "== Day.md\n- [>] waits\n- [/] finished\n- [i] aside\n"
    )
    assert (selected(view), selected(view, which="all")) == (["waits"], ["waits", "finished"])


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("- [ ] a 📅 2026-01-05", {"due": "2026-01-05"}),
        ("* [ ] a 🗓️2026-01-05 ⏫ ^block", {"due": "2026-01-05", "priority": "high"}),
        (
            "1. [ ] a 🛫 2026-01-01 ⏳ 2026-01-02",
            {"start": "2026-01-01", "scheduled": "2026-01-02"},
        ),
        (
            "> - [x] a 📆 [[2026-01-05]] ✅ 2026-01-06",
            {"due": "2026-01-05", "completed": "2026-01-06"},
        ),
        ("- [ ] a [due:: 2026-01-07T00:30+02:00]", {"due": "2026-01-07"}),
        (
            "- [x] a (completion:: 2026-01-07) [Priority:: Low]",
            {"completed": "2026-01-07", "priority": "low"},
        ),
        ("- [ ] a that wraps\n  onto a line [due:: [[2026-01-07]]]", {"due": "2026-01-07"}),
        ("- [ ] a `📅 2026-01-05` 📅 2026-02-30\n\t- child 📅 2026-01-05", {}),
        (
            "- TODO [#A] a\n  SCHEDULED: <2026-04-10 Fri .+1w>",
            {"due": "2026-04-10", "scheduled": "2026-04-10", "priority": "high"},
        ),
        (
            "- TODO a\n  SCHEDULED: <2026-04-10 Fri>\n  id:: 1\n  DEADLINE: <2026-04-15 Wed>",
            {"due": "2026-04-15", "scheduled": "2026-04-10"},
        ),
        ("- LATER a\n  due:: [[Apr 15th, 2026]]", {"due": "2026-04-15"}),
        (
            "** DONE a\nCLOSED: [2026-04-16 Thu 10:00] DEADLINE: <2026-04-15 Wed>",
            {"due": "2026-04-15", "completed": "2026-04-16"},
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_dates_and_priorities_are_read(task, expected, newline):
    (row,) = view_of({"n.md": f"{task}\n".replace("\n", newline)}).tasks(Criteria(), "all").tasks
    keys = ("due", "scheduled", "start", "completed", "priority")
    assert {key: getattr(row, key) for key in keys if getattr(row, key)} == expected


@pytest.fixture(scope="module")
def chores():
    return view_of("""
        == Chores.md
        ---
        room: kitchen
        ---
        - [ ] undated 🔽
        - [ ] far 📅 2999-01-01 [owner:: [[Ann]]]
        - [ ] late 📆 2020-01-06 🔼
        - [ ] later [due:: 2020-01-07]
        - [ ] friday 📅 2026-03-13 🔺
        - [ ] today 📅 2026-03-11
        - [x] finished 📅 2020-01-01 ✅ 2026-03-03
        """)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("due < today", ["late", "later"]),
        ("due <= date(today)", ["late", "later", "today"]),
        ("due = 'this week'", ["friday", "today"]),
        ("due on Friday", ["friday"]),
        ("due after tomorrow", ["far", "friday"]),
        ("due = 2020-01-07..2026-03-11", ["later", "today"]),
        ("due != this year", ["undated", "far", "late", "later"]),
        ("priority >= medium", ["late", "friday"]),
        ("priority = C", ["undated"]),
        ("owner = Ann", ["far"]),
        ("room = hall", []),
    ],
)
def test_where_applies_to_the_task(chores, where, expected):
    assert selected(chores, where, "room = kitchen") == expected


def test_tasks_are_sorted_by_their_own_values(chores):
    assert selected(chores, "completed = last week", which="done") == ["finished"]
    assert selected(chores, sort="-due") == ["far", "friday", "today", "later", "late", "undated"]
    assert selected(chores, sort="priority") == [
        "friday",
        "late",
        "far",
        "later",
        "today",
        "undated",
    ]


def test_overdue_tasks_come_first(chores):
    found = chores.open_questions(limit=4, now=NOW)
    assert (words(found.tasks), found.tasks_total) == (["late", "later", "today", "friday"], 6)
    assert [task.overdue for task in found.tasks] == [True, True, False, False]


@pytest.mark.parametrize(
    "files",
    [
        '== .obsidian/templates.json\n{"folder": "Forms"}\n== Forms/Day.md\n- [ ] copied\n',
        '== .obsidian/daily-notes.json\n{"template": "Meta/Day"}\n== Meta/Day.md\n- [ ] copied\n',
        "== 90 Templates/Day.md\n- [ ] copied\n",
        "== Code.md\n```\n- [ ] code\n```\n%%\n- [ ] comment\n%%\n",
        f"{LOGSEQ}== pages/t.md\n- Day\n  template:: day\n\t- a\n\t\t- TODO copied\n",
    ],
)
def test_templates_code_and_comments_hold_no_open_task(files):
    view = view_of(
        f"{files}- TODO real\n" if "logseq" in files else f"{files}== n.md\n- [ ] real\n"
    )
    assert words(view.open_questions().tasks) == ["real"]


def test_a_project_has_its_own_tasks_and_those_that_link_to_it():
    view = view_of("== Shed.md\n- [ ] paint\n== Day.md\n- [ ] buy nails for [[Shed]]\n- [ ] ring\n")
    assert words(view.open_questions("Shed").tasks) == ["buy", "paint"]
    assert words(view.tasks(Criteria(in_endeavor="Shed")).tasks) == ["buy", "paint"]


def test_a_date_that_cannot_be_read_is_named():
    view = view_of("== n.md\n- [ ] a 📅 03/04/2026\n- [ ] b 📅 13/04/2026\n- [ ] c due: soon\n")
    found = view.open_questions()
    assert [task.due for task in found.tasks] == ["2026-04-13", None, None]
    assert [notice[:27] for notice in found.notices] == ["n.md:1: the date 03/04/2026"]
    assert view.tasks(Criteria()).notices == found.notices


def test_a_ticked_task_is_no_longer_open():
    files = files_in("== n.md\n- [ ] ring\n")
    with index_of(files) as index:
        for text, total in (("- [ ] ring\n", 1), ("- [x] ring\n", 0)):
            files["n.md"] = text
            index.reconcile()
            with index.view() as view:
                assert view.open_questions().tasks_total == total


def test_a_word_for_a_date_still_matches_as_text():
    view = view_of("== a.md\nmonth:: March\n== b.md\nmonth:: 2026-03-02\n== c.md\nmonth:: May\n")
    assert labels(view.match(Criteria(where=["month = March"]), now=NOW)) == ["a", "b"]


@pytest.mark.parametrize(
    ("criteria", "notice"),
    [
        ({"sort": "-nosuchkey"}, "not sorted"),
        ({"where": ["dew < today"]}, "Nothing here has “dew”"),
        ({"where": ["due < soonish"]}, "compared with “soonish”"),
    ],
)
def test_a_key_or_value_that_fits_nothing_gets_a_notice(chores, criteria, notice):
    assert notice in chores.tasks(Criteria(**criteria)).notices[0]
    assert chores.match(Criteria(**criteria)).notices
    assert chores.tasks(Criteria(where=["due < 1999"], sort="due")).notices == []


@pytest.mark.parametrize("text", ["due", "< today", "due <", "made in Italy"])
def test_a_bad_condition_is_refused(chores, text):
    with pytest.raises(QueryError, match="no condition"):
        chores.match(Criteria(where=[text]))


def test_notes_are_filtered_and_sorted_by_their_files_times(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    for name, day in (("a", 9), ("b", 11), ("c", 2)):
        (folder / f"{name}.md").write_text("modified:: 2026-03-10" if name == "c" else "")
        os.utime(folder / f"{name}.md", (datetime(2026, 3, day, 12).timestamp(),) * 2)
    with Index(Folder(folder), Settings()) as index:
        index.reconcile()
        with index.view() as view:
            assert labels(view.match(Criteria(sort="-file.mtime"))) == ["b", "a", "c"]
            assert labels(view.match(Criteria(sort="-modified"))) == ["b", "c", "a"]
            for where in ("file.mday = today", "file.mtime > 5 hours ago"):
                assert labels(view.match(Criteria(where=[where]), now=NOW)) == ["b"]


@pytest.mark.parametrize(
    ("title_format", "title"),
    [("yyyy-MM-dd 'W'w", "2027-01-01 W53"), ("xxxx-'W'ww-EEE", "2026-W53-Fri")],
)
def test_a_journals_title_may_hold_its_week(title_format, title):
    view = view_of(
        f'== logseq/config.edn\n{{:journal/page-title-format "{title_format}"}}\n'
        f"== journals/2027_01_01.md\n- skated\n== pages/p.md\n- [[{title}]] [[2027-01-01]]\n"
    )
    assert view.expand("journals/2027_01_01.md").card.label == title
    assert {link.path for link in view.links("p").outgoing} == {"journals/2027_01_01.md"}


def test_a_file_s_time_tells_what_is_new_where_its_note_does_not():
    view = view_of("== A.md\n- [ ] old\n== B.md\n- [ ] copied\n== 2026-03-09.md\n- [ ] noted\n")
    stamps = {"A.md": datetime(2020, 1, 1).timestamp(), "B.md": NOW.timestamp()}
    found = view.open_questions(now=NOW, times_of=lambda path: FileTimes(*[stamps[path]] * 3))
    assert words(found.tasks) == ["noted", "copied", "old"]
