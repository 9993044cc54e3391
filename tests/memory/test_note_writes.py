"""Writes to notes, and verdicts on them, with the vault opened in this process."""

import json
import random
from datetime import date
from pathlib import Path

import pytest

from laplasd.errors import LaplasdError
from laplasd.ops import OPERATIONS, note_writes

ANYWHERE = {"by_assistant": True, "write_in": ["."], "author": "scribe"}
NOWHERE = {"by_assistant": True}

NOTES = """
== Plan.md
Paint it.
== Which colour.md
---
type: question
---
== Ada.md
---
wage: 31415 a year
---
She works on [[Plan]].
== Diary.md
---
visibility: secret
---
A walrus ate the [[Plan]].
== .laplas/config.yaml
redact: {masked: [wage]}
"""


@pytest.fixture
def call(vault, opened):
    return opened(vault.fill(NOTES))


def refusal(call, name, **given):
    with pytest.raises(LaplasdError) as failure:
        call(name, **given)
    return failure.value.code


def waiting(call, kind):
    return [each["item"] for each in call("checkin")["items"] if each["kind"] == kind]


def test_an_assistant_edits_around_what_is_withheld(vault, call):
    receipt = call("edit_note", path="Ada", property="role", value="painter", **ANYWHERE)
    assert vault.read("Ada.md").startswith("---\nwage: 31415 a year\nrole: painter\n---")
    assert "31415" not in json.dumps(receipt) + vault.git("log", "--format=%B")
    assert receipt["facts"] == [{"entity": "Ada", "field": "role", "value": "painter"}]
    for old, code in (("31415", "not_found"), ("wage", "forbidden")):
        assert refusal(call, "edit_note", path="Ada", old=old, new="x", **ANYWHERE) == code
    assert refusal(call, "edit_note", path="Diary", append="x", **ANYWHERE) == "forbidden"


def test_a_move_that_changes_a_withheld_note_waits_and_does_not_name_it(vault, call):
    receipt = call("move_note", path="Plan", to="Scheme", **ANYWHERE)
    assert (receipt["sha"], receipt["paths"]) == (None, ["Scheme.md", "Ada.md"])
    assert "Diary" not in json.dumps([receipt, call("checkin", **NOWHERE)])
    vault.write("Later.md", "[[Plan]]")
    before = vault.files()
    verdict = call("review", item=receipt["waiting"][0], verdict="accept")
    assert all("[[Scheme]]" in vault.read(path) for path in ("Diary.md", "Later.md"))
    call("undo", op=verdict["op"])
    assert vault.files() == before


@pytest.mark.parametrize(
    "edit",
    [
        {"path": "Ada", "property": "contradicts", "value": "[[Plan]]"},
        {"path": "Plan", "property": "superseded-by", "value": "[[Ada]]"},
        {"path": "Which colour", "property": "status", "value": "done"},
        {"path": "Plan", "append": "[[Ada]] ->(closes) [[Which colour]]"},
        {"path": "Plan", "append": "```dataviewjs\nalert(1)\n```"},
        {"path": "Plan", "property": "visibility", "value": "secret"},
    ],
)
def test_some_writes_wait_wherever_they_are(vault, call, edit):
    before = vault.files()
    assert call("edit_note", **edit, **ANYWHERE)["waiting"] == waiting(call, "write") != []
    assert vault.files() == before


@pytest.mark.parametrize("verdict", ["accept", "reject"])
@pytest.mark.parametrize("kind", ["write", "edit"])
def test_a_verdict_acts_once_and_only_the_person_can_undo_it(vault, call, kind, verdict):
    if kind == "write":
        call("edit_note", path="Plan", append="In blue.", **NOWHERE)
    else:
        call("remember", text="The door is red.", **NOWHERE)
        call("edit", text="The door is blue.", **NOWHERE)
    (item,) = waiting(call, kind)
    op = call("review", item=item, verdict=verdict)["op"]
    assert ("blue" in call("recall", query="blue")["text"]) == (verdict == "accept")
    assert refusal(call, "review", item=item, verdict="accept") == "not_found"
    assert refusal(call, "undo", op=op, **ANYWHERE) == "forbidden"
    call("undo", op=op)
    assert (waiting(call, kind), call("recall", query="blue")["passages"]) == ([item], [])
    call("review", item=item, verdict="accept")
    assert call("recall", query="blue")["passages"]


def test_a_waiting_write_follows_a_rename_and_never_overrides_the_person(vault, call):
    first = call("edit_note", path="Plan", append="In blue.", **NOWHERE)["waiting"][0]
    second = call("edit_note", path="Plan", old="Paint it", new="Sell it", **NOWHERE)["waiting"][0]
    call("commit")
    (vault / "Plan.md").rename(vault / "Job.md")
    call("commit")
    vault.write("Job.md", "Varnish it.\n")
    call("review", item=first, verdict="accept")
    assert refusal(call, "review", item=second, verdict="accept") == "stale_preview"
    assert vault.read("Job.md") == "Varnish it.\n\nIn blue.\n"


def test_a_write_never_replaces_a_file_by_a_folder_or_the_reverse(vault, call):
    assert refusal(call, "write_note", path="Plan.md/New.md", text="x", **ANYWHERE) == "forbidden"
    for path, obstacle in (("A/New.md", "A"), ("B.md", "B.md/Old.md")):
        (item,) = call("write_note", path=path, text="x", **NOWHERE)["waiting"]
        vault.write(obstacle, "mine")
        assert refusal(call, "review", item=item, verdict="accept") == "stale_preview"
        assert vault.read(obstacle) == "mine"


def test_additions_land_in_the_order_of_their_approval(vault, call):
    lines = ["- one\n", "- two\n", "- three\n"]
    items = [call("edit_note", daily="2026-03-04", append=n, **NOWHERE)["waiting"] for n in lines]
    for (item,) in items:
        call("review", item=item, verdict="accept")
    assert vault.read("2026-03-04.md") == "".join(lines)


def test_undoing_a_new_note_keeps_what_the_person_added(vault, call):
    op = call("write_note", path="New", text="one\ntwo\n", **ANYWHERE)["op"]
    vault.write("New.md", "one\ntwo\nmine\n")
    call("undo", op=op)
    assert vault.read("New.md") == "mine\n"


def test_undoing_a_move_overwrites_no_note_that_took_the_old_name(vault, call):
    op = call("move_note", path="Which colour", to="Colours", **ANYWHERE)["op"]
    vault.write("Which colour.md", "mine")
    assert refusal(call, "undo", op=op) == "stale_preview"
    assert vault.read("Which colour.md") == "mine"


def test_an_assistant_s_undo_waits_if_the_note_has_left_its_folder(vault, call):
    in_inbox = ANYWHERE | {"write_in": ["Inbox"]}
    op = call("write_note", path="Inbox/New.md", text="one\ntwo\n", **in_inbox)["op"]
    (vault / "Inbox/New.md").rename(vault / "Kept.md")
    assert call("undo", op=op, **in_inbox)["waiting"]
    assert vault.read("Kept.md") == "one\ntwo\n"


def test_a_write_waits_while_commits_are_paused(vault, call):
    call("pause")
    (item,) = call("write_note", path="New", text="x", **ANYWHERE)["waiting"]
    call("resume")
    call("review", item=item, verdict="accept")
    assert vault.read("New.md") == "x"


def test_a_logseq_journal_starts_from_its_template(vault, opened):
    vault.write("logseq/config.edn", '{:default-templates {:journals "Day"}}')
    template = (
        "- x\n  template:: Day\n  template-including-parent:: false\n\t- Log\n\t- <% today %>"
    )
    vault.write("pages/Templates.md", template)
    opened(vault)("edit_note", daily="2026-03-04", heading="Log", append="Rain", **ANYWHERE)
    assert vault.read("journals/2026_03_04.md") == "- Log\n\t- Rain\n- [[Mar 4th, 2026]]"


def test_links_are_written_in_the_vault_s_style(vault, opened):
    vault.fill('== .obsidian/app.json\n{"useMarkdownLinks": true}\n== A/Old house.md\n')
    receipt = opened(vault)("edit_note", daily="today", append="See [[Old house|it]].", **ANYWHERE)
    assert vault.read(f"{date.today()}.md") == "See [it](Old%20house.md).\n"
    assert receipt["links"][0]["target_id"] == "A/Old house.md"


def test_a_reason_is_added_once_and_can_be_undone(vault, call):
    given = {"path": "Plan.md", "key": "because", "target": "Ada"}
    preview = call("reason_edit", **given)
    receipt = call("add_reason", **given)
    assert vault.read("Plan.md") == preview["text"]
    assert (receipt["edges"], call("add_reason", **given)["op"]) == (1, None)
    call("undo", op=receipt["op"])
    assert vault.read("Plan.md") == "Paint it.\n"


def test_a_suggested_edge_is_written_as_a_property_or_dismissed(vault, call):
    vault.write("Log.md", "[[Plan]] was replaced by [[Ada]].\n")
    (edge,) = call("recall_why", entity="Ada")["suggested"]
    op = call("review", item=edge["item"], verdict="accept")["op"]
    assert 'supersedes:\n  - "[[Plan]]"' in vault.read("Ada.md")
    call("undo", op=op)
    call("review", item=edge["item"], verdict="reject")
    assert call("recall_why", entity="Ada")["suggested"] == []
    call("add_reason", path="Ada", key="supersedes", target="Plan")
    assert call("expand", entity="Plan")["card"]["flags"] == ["superseded"]


def test_an_edit_aimed_at_a_note_says_what_it_will_do(call):
    assert "marked superseded" in call("edit", entity="Plan", text="Sell it.", **NOWHERE)["diff"]
    (item,) = (each for each in call("checkin")["items"] if each["kind"] == "edit")
    assert "superseded" in item["accept"] and "text is kept" in item["detail"]


def test_an_edit_picks_no_unrelated_memory(call):
    call("remember", text="Alice's favourite colour is blue.")
    for text in ("Bob's favourite colour is red.", "The car is blue and old."):
        assert refusal(call, "edit", text=text) == "not_found"
    assert call("edit", text="Alice's favourite colour is red.")["targets"]


def test_a_capture_that_restates_a_note_is_pointed_to_it(vault, call):
    vault.write("Shed.md", "It rained. We will roof the shed with slate.\n")
    given = {"type": "decision", "endeavor": "Plan", **NOWHERE}
    with pytest.raises(LaplasdError) as failure:
        call("capture", label="Roof the shed with slate", **given)
    assert (failure.value.code, failure.value.candidates) == ("similar_exists", ["Shed"])
    assert call("capture", label="Do not roof the shed with slate", **given)["op"]


def test_a_verdict_on_a_conflict_can_be_undone(vault, call):
    vault.write("Plan (conflict abcdef1).md", "Sell it.\n")
    call("commit")
    (item,) = waiting(call, "conflict")
    op = call("review", item=item, verdict="reject")["op"]
    assert waiting(call, "conflict") == []
    call("undo", op=op)
    assert waiting(call, "conflict") == [item]


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("We will use X.", "We will not use X.", "contradiction"),
        ("We will use X, not Y.", "We will use Y, not X.", "contradiction"),
        ("We will enable X.", "We will disable X.", "contradiction"),
        ("We will use X on Monday.", "We will use X on Friday.", "contradiction"),
        ("We will use X.", "We use X now.", "duplicate"),
    ],
)
def test_opposites_are_no_duplicates_and_are_quoted_whole(call, one, other, kind):
    rest = " The team does not know the new office server, its backups or its network well."
    for text in (one, other):
        call("remember", text=text + rest)
    (item,) = call("consolidate")["proposals"]
    assert item["kind"] == kind
    assert one in item["diff"] and other in item["diff"] and "…" not in item["title"]


@pytest.mark.parametrize("seed", range(3))
def test_no_line_of_the_person_s_is_lost_and_an_untouched_write_undoes_exactly(
    new_vault, opened, remote, seed
):
    rng = random.Random(seed)
    folders = [new_vault("a"), new_vault("b")]
    for name, ending in (("One", "\n"), ("Two", "\r\n")):
        folders[0].write(f"{name}.md", f"# {name}|first|second||## Log|- old|".replace("|", ending))
    calls = [opened(each) for each in folders]
    for call in calls:
        call("sync_setup", url=str(remote))
    typed, done = [], []
    for step in range(30):
        folder, call = rng.choice(list(zip(folders, calls, strict=True)))
        path = rng.choice(
            sorted(p.name for p in folder.root.glob("*.md") if "conflict" not in p.name)
        )
        action = rng.choice(["save", "save", "write", "write", "approve", "undo", "sync"])
        name, given = rng.choice(
            [
                ("edit_note", {"path": path, "append": f"- added {step}"}),
                ("edit_note", {"path": path, "property": "step", "value": step}),
                ("write_note", {"path": f"New {step}.md", "text": f"# New\nmade {step}\n"}),
                ("move_note", {"path": path, "to": f"Moved {step}.md"}),
            ]
        )
        if action == "save":
            lines = (folder / path).read_bytes().splitlines(keepends=True)
            first = lines.index(b"---\n", 1) + 1 if lines[0] == b"---\n" else 0
            first = lines.index(b"---\r\n", 1) + 1 if lines[0] == b"---\r\n" else first
            typed.append(f"typed by hand {rng.getrandbits(64):x}")
            lines.insert(rng.randint(first, len(lines)), f"{typed[-1]}\n".encode())
            folder.write(path, b"".join(lines))
        elif action == "write":
            before = folder.files()
            op = call(name, **given, **ANYWHERE)["op"]
            if rng.random() < 0.5:
                call("undo", op=op, **ANYWHERE)
                assert folder.files() == before
            else:
                done.append((call, op))
        elif action == "approve":
            (item,) = call(name, **given, **NOWHERE)["waiting"]
            done.append((call, call("review", item=item, verdict="accept")["op"]))
        elif action == "undo" and done:
            call, op = done.pop(rng.randrange(len(done)))
            try:
                call("undo", op=op)
            except LaplasdError as failure:  # the same lines may have changed since
                assert failure.code == "stale_preview"
        else:
            call("sync")
    for call in (*calls, calls[0]):
        assert call("sync")["state"] == "ok"
    assert folders[0].files() == folders[1].files()
    everything = "".join(folders[0].files().values())
    assert [line for line in typed if line not in everything] == []


def test_the_manual_s_example_is_a_whole_kind_of_write(vault, call, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/contributing.md").read_text()
    example = manual.partition("## Add a kind of write")[2].split("```")[1].removeprefix("python")
    monkeypatch.setitem(OPERATIONS, "archive", None)
    exec(example, dict(vars(note_writes)))
    (item,) = call("archive", path="Plan", **NOWHERE)["waiting"]
    op = call("review", item=item, verdict="accept")["op"]
    assert "archived: true" in vault.read("Plan.md")
    assert (call("oplog")["ops"][0]["kind"], call("archive", path="Plan")["op"]) == (
        "archive",
        None,
    )
    call("undo", op=op)
    assert vault.read("Plan.md") == "Paint it.\n"


@pytest.mark.parametrize("undone", range(3))
@pytest.mark.parametrize(
    ("notes", "path"),
    [
        ("== Go.md\nWe go.\n", "Go.md"),
        ("== Go.md\n---\nrank: 1\n---\nWe go.\n", "Go.md"),
        ("== logseq/config.edn\n{}\n== pages/Go.md\n- We go.\n", "pages/Go.md"),
    ],
)
def test_undoing_one_of_several_reasons_keeps_the_others(vault, opened, notes, path, undone):
    names = ["Cost", "Sun, sea", "Time"]
    call = opened(vault.fill(notes + "".join(f"== {name}.md\n- text\n" for name in names)))
    ops = [call("add_reason", path=path, key="because", target=name)["op"] for name in names]
    receipt = call("undo", op=ops[undone])
    assert receipt["op"] and receipt["reason"] is None
    kept = [edge["parent"] for edge in call("recall_why", entity=path)["edges"]]
    assert sorted(kept) == [f"{name}.md" for name in names if name != names[undone]]
    for op in (*ops[:undone], *ops[undone + 1 :]):
        assert call("undo", op=op)["op"]
    assert "[[" not in vault.read(path)


def test_undoing_a_move_names_the_later_move_and_leaves_it(vault, call):
    first = call("move_note", path="Plan", to="Scheme")["op"]
    second = call("move_note", path="Scheme", to="Design")["op"]
    with pytest.raises(LaplasdError, match=f"moved to Design.md since. Undo {second} first"):
        call("undo", op=first)
    undo = call("undo", op=second)["op"]
    with pytest.raises(LaplasdError, match=f"To bring it back, undo {undo}"):
        call("undo", op=second)
    call("undo", op=first)
    assert vault.read("Plan.md") == "Paint it.\n"
    row = call("oplog")["ops"][0]
    assert (row["about"], row["undoes"]) == ("Plan.md and 2 more", first)


def test_the_check_in_shows_a_waiting_write_at_its_note_s_present_path(call):
    call("edit_note", path="Plan", append="In blue.", **NOWHERE)
    call("move_note", path="Plan", to="Scheme")
    (item,) = (each for each in call("checkin")["items"] if each["kind"] == "write")
    assert (item["path"], item["title"]) == ("Scheme.md", "Edit Scheme.md")


def test_the_log_and_the_undo_of_a_forget_name_the_memory_and_who_forgot_it(call):
    memory = call("remember", text="The gate is green.", **NOWHERE)["id"]
    op = call("forget", entity=memory, author="scribe", **NOWHERE)["op"]
    assert call("undo", op=op)["reason"] == "“The gate is green” can be recalled again."
    undo, forget, _ = call("oplog")["ops"]
    assert (undo["about"], undo["undoes"], forget["author"]) == ("The gate is green", op, "scribe")


def test_the_undo_of_a_forget_says_what_still_keeps_the_memory_from_recall(call):
    made = call("remember", text="The gate is green.", **NOWHERE)
    first = call("forget", entity=made["id"], **NOWHERE)["op"]
    second = call("forget", entity=made["id"], by_assistant=False)["op"]
    assert "another change forgets it" in call("undo", op=first)["reason"]
    call("undo", op=made["op"])
    assert "undone or deleted" in call("undo", op=second, by_assistant=False)["reason"]


def test_moving_a_note_to_where_it_is_changes_nothing(vault, opened):
    receipt = opened(vault.fill("== pages/T.md\ntext\n"))(
        "move_note", path="pages/T.md", to="pages/"
    )
    assert (receipt["op"], "there already" in receipt["reason"]) == (None, True)


def test_an_assistant_ticks_and_adds_cards_on_a_board(vault, opened):
    footer = '\n\n%% kanban:settings\n```\n{"date-format":"DD/MM/YYYY"}\n```\n%%'
    head = "---\nkanban-plugin: board\n---\n## Doing\n\n"
    vault.write(".obsidian/community-plugins.json", '["obsidian-tasks-plugin"]')
    vault.write("Board.md", f"{head}- [ ] Pay\n- [ ] Pay\n{footer}")
    vault.write("List.md", "- [ ] Shred 🏁 delete\n- [ ] Keep\n")
    call = opened(vault)
    tick = call("edit_note", path="Board", line=7, now="2026-03-11", **ANYWHERE)
    call("edit_note", path="Board", append="Paint @{02/03/2026}", **ANYWHERE)
    cards = "- [ ] Pay\n- [x] Pay ✅ 2026-03-11\n- [ ] Paint @{02/03/2026}\n"
    assert (vault.read("Board.md"), tick["reason"]) == (head + cards + footer, None)
    assert call("recall_open", by_assistant=True)["tasks"][0]["due"] == "2026-03-02"
    call("undo", op=tick["op"])
    assert "✅" not in vault.read("Board.md")
    assert "removed" in call("edit_note", path="List", task="Shred", **ANYWHERE)["reason"]
    assert vault.read("List.md") == "- [ ] Keep\n"


def test_a_board_may_have_its_settings_above_its_lanes(vault, opened):
    head = "---\nkanban-plugin: board\n---\n# Work\n\n%% kanban:settings\n{}\n%%\n\n## Doing\n"
    vault.write("Board.md", f"{head}- [ ] Pay\n")
    call = opened(vault)
    call("edit_note", path="Board", append="1. Paint", **ANYWHERE)
    assert vault.read("Board.md") == f"{head}- [ ] Pay\n- [ ] Paint\n"
    assert len(call("recall_open")["tasks"]) == 2


@pytest.mark.parametrize(
    ("key", "value", "written"), [("code", 836, "836"), ("isbn", "0201", "0201")]
)
def test_digits_stay_text_where_they_are_no_number(vault, opened, key, value, written):
    vault.write(".obsidian/types.json", '{"types": {"code": "text", "isbn": "number"}}')
    vault.write("Book.md", "Read it.\n")
    opened(vault)("edit_note", path="Book", property=key, value=value, **ANYWHERE)
    assert vault.read("Book.md") == f'---\n{key}: "{written}"\n---\nRead it.\n'


def test_a_day_counts_from_now(vault, opened):
    opened(vault)("edit_note", daily="yesterday", now="2026-03-04T10:00", append="x", **ANYWHERE)
    assert vault.read("2026-03-03.md") == "x\n"


def test_a_task_and_a_heading_are_named_by_the_words_that_are_shown(vault, opened):
    vault.write(
        "Day.md", "## ⌛️ [[Working hours]]\n- [ ] Call [[Ann Smith|Ann]] **today**\n## End\n"
    )
    call = opened(vault)
    call("edit_note", path="Day", task="Call Ann today", **ANYWHERE)
    call("edit_note", path="Day", heading="Working hours", append="- nine", **ANYWHERE)
    assert "- [x] Call [[Ann Smith|Ann]] **today**\n- nine\n" in vault.read("Day.md")


def test_a_rename_by_path_names_the_base_that_has_the_old_name(vault, opened):
    vault.write("Kinds/Books.md", "To read.\n")
    vault.write("Shelf.base", 'filters: kinds.contains(link("Books"))\n')
    receipt = opened(vault)("move_note", path="Kinds/Books.md", to="Kinds/Reading.md")
    assert "Shelf.base" in receipt["reason"]
