import os
import shutil

import pytest

from laplasd.errors import LaplasdError
from laplasd.system import locations
from support import converge, labels


@pytest.fixture
def story(vault):
    """Four days: a decision is made, argued, renamed, and loses a paragraph and a neighbour."""
    vault.git("init")

    def commit(day, files):
        vault.fill(files).git("add", "-A")
        vault.git("commit", "-m", f"Day {day}", f"--date=2026-03-0{day}T12:00:00")
        return vault.git("rev-parse", "HEAD")

    body = "A long paragraph that stays the same.\n" * 3
    first = "---\ntype: decision\nstatus: draft\ntags:\n  - a\n  - b\n---\n"
    second = "---\ntype: decision\nstatus: final\ntags:\n  - a\nbecause: '[[Load test]]'\n---\n"
    days = [
        commit(
            1,
            f"== Plan.md\n{first}{body}The walrus paragraph.\n"
            "== Gone.md\nnarwhal\n== j.md\nHello\n",
        )
    ]
    days += [
        commit(
            2,
            f"== Plan.md\n{second}{body}The walrus paragraph.\n"
            "== j.md\nHello\n[[Load test]] >>result: slow\n",
        )
    ]
    (vault / "Plan.md").rename(vault / "Choice.md")
    days += [commit(3, "== j.md\nHello again\n[[Load test]] >>result: slow\n")]
    (vault / "Gone.md").unlink()
    days += [commit(4, f"== Choice.md\n{second}{body}")]
    vault.days = days
    return vault.start()


def test_every_read_takes_at(story):
    before = story.snapshot()
    for at in (story.days[0], story.days[0][:7], "HEAD~3", "2026-03-01", "2026-03-01T23:00"):
        assert story.call("recall_facts", entity="Plan", at=at)["fields"]["status"] == "draft"
    assert [labels(story.call("recall_why", entity="Plan", at=at)) for at in story.days[:2]] == [
        [],
        ["Load test"],
    ]
    assert labels(story.call("find", query="narwhal", at="HEAD~")) == ["Gone"]
    assert [
        labels(story.call("find", query="hello again", at=at)) for at in ("HEAD~", "HEAD~2")
    ] == [["j"], []]
    assert story.call("read", entity="j", at="HEAD~3")["text"] == "Hello\n"
    assert labels(story.json("match", "--type", "decision", "--at", "2026-03-02")) == ["Plan"]
    assert (story.found("narwhal"), story.snapshot()) == ([], before)
    for at, message in (
        ("nonsense", "names no commit"),
        ("2020-01-01", "begins after"),
        ("--all", "names no commit"),
    ):
        with pytest.raises(LaplasdError, match=message):
            story.call("anchors", at=at)


def test_history_follows_renames_entities_and_deleted_notes(story):
    def days(**parameters):
        commits = story.ask("history", **parameters)["commits"]
        return [(story.days.index(each["sha"]) + 1, each["change"]) for each in commits]

    assert days(entity="Choice") == [(4, "edited"), (3, "renamed"), (2, "edited"), (1, "added")]
    assert days(entity="Gone") == days(entity="Gone.md") == [(4, "deleted"), (1, "added")]
    assert days(entity="Load test")[-1] == (2, "edited")
    assert 1 not in dict(days(entity="Load test"))
    assert [day for day, _ in days(at="HEAD~2")] == [2, 1]


def test_log_groups_a_stretch_of_writing(story):
    for n in range(3):
        story.fill(f"== j.md\n{n}").commit()
    lines = story.text("log", "j").splitlines()
    assert (len(lines), "3 commits to j.md" in lines[0]) == (4, True)
    rows = story.text("log", "j", "--each").splitlines()
    assert "+ 2" in story.text("diff", rows[1].split()[0])
    story.text("restore", "j", "--at", rows[1].split()[0])
    assert (len(rows), story.read("j.md")) == (6, "1")


def test_blame_and_provenance(story):
    story.write("Choice.md", story.read("Choice.md") + ">>owner: me\n")
    blame = story.ask("blame", entity="Choice")
    one, two, _, four = story.days
    assert {each["field"]: each["commit"] for each in blame["fields"]} == {
        "type": one,
        "status": two,
        "tags": two,
        "because": two,
        "owner": None,
    }
    assert [(each["target_label"], each["commit"]) for each in blame["edges"]] == [
        ("Load test", two)
    ]
    cards = [story.ask("expand", entity=name)["card"] for name in ("Choice", "Load test")]
    assert [(card["provenance"]["commit"], card["provenance"]["author"]) for card in cards] == [
        (four, "Tester"),
        (two, "Tester"),
    ]
    assert "not committed yet  owner: me" in story.text("blame", "Choice")


def test_blame_deep_in_a_long_run_of_fields(vault):
    run = "".join(f">>key{n}: {n}\n" for n in range(80))
    first = vault.fill(f"== n.md\n{run}").start().commit()
    second = vault.fill(f"== n.md\n{run.replace(': 70', ': changed')}").commit()
    commits = {each["field"]: each["commit"] for each in vault.ask("blame", entity="n")["fields"]}
    assert commits == {f"key{n}": second if n == 70 else first for n in range(80)}


def test_blame_sees_through_a_merge(pair):
    a, b = pair("== n.md\n>>old: 0\n")
    commits = {"old": a.git("rev-parse", "HEAD")}
    commits["a"] = a.fill("== n.md\n>>a: 1\n>>old: 0\n").commit()
    commits["b"] = b.fill("== n.md\n>>old: 0\n>>b: 2\n").commit()
    converge(a, b)
    assert {
        each["field"]: each["commit"] for each in a.ask("blame", entity="n")["fields"]
    } == commits


def test_diff(story):
    lines = story.text("diff", "HEAD~3", "HEAD~2").splitlines()
    assert {
        "+ [[Load test]]",
        "+ [[Plan]] ->(derived-from) [[Load test]]",
        "~ [[Plan]] >>status: draft → final",
        "- status: draft",
    } < set(lines)
    story.write("j.md", "Hello again\n")
    unsaved = story.ask("diff", **{"from": "HEAD"})
    assert [(each["kind"], each["field"]) for each in unsaved["removed"]] == [("field", "result")]
    assert [(each["path"], each["old_line"], each["added"]) for each in unsaved["hunks"]] == [
        ("j.md", 2, [])
    ]


def test_find_deleted_and_restore(story):
    (hit,) = story.json("find", "--deleted", "walrus")["cards"]
    assert (hit["path"], hit["snippet"], hit["at"]) == (
        "Choice.md",
        "The walrus paragraph.",
        story.days[2],
    )
    assert story.json("find", "--deleted", "hello")["cards"] == []
    story.text("restore", "Choice.md", "--at", hit["at"], "--as", "Old/Copy")
    story.text("restore", "Gone")
    assert (story.found("walrus"), story.found("narwhal")) == (["Old/Copy.md"], ["Gone.md"])

    story.write("Choice.md", "not yet committed")
    sha = story.call("restore", path="Choice.md", at=story.days[0])["sha"]
    assert ("status: draft" in story.read("Choice.md"), story.git("show", f"{sha}~:Choice.md")) == (
        True,
        "not yet committed",
    )
    assert story.git("status", "--porcelain") == ""


@pytest.mark.parametrize("copy", ["j.md", "../outside.md", "/tmp/outside.md", ".git/hooks/x.md"])
def test_restore_writes_only_a_new_file_inside_the_vault(story, copy):
    with pytest.raises(LaplasdError) as error:
        story.call("restore", path="Choice.md", at="HEAD~", **{"as": copy})
    assert error.value.code == "invalid"


def test_the_change_index_survives_damage_and_a_reset(story):
    assert len(story.ask("history")["commits"]) == 4
    story.git("reset", "--hard", "HEAD~2")
    assert len(story.ask("history")["commits"]) == 2
    shutil.rmtree(cache := locations.cache_folder(str(story.root)))
    assert len(story.ask("history")["commits"]) == 2
    story.stop()
    with open(f"{cache}/history.db", "r+b") as file:
        file.write(os.urandom(5000))
    assert len(story.json("log")["commits"]) == 2
