"""`recent`, and the dates of notes that come from history."""

import os
from datetime import datetime

import pytest

from laplasd.errors import LaplasdError
from support import labels

NOW = "2026-03-11T15:30"  # a Wednesday


def recent(vault, **parameters):
    notes = vault.ask("recent", **{"now": NOW} | parameters)["notes"]
    return [(n["path"], n["change"], [each["text"] for each in n["passages"]]) for n in notes]


@pytest.fixture
def garden(vault):
    vault.git("init")

    def commit(when, files):
        vault.fill(files).git("add", "-A")
        vault.git("commit", "-m", "Edit", f"--date={when}")

    commit("2020-01-01T12:00", "== Beds.md\nDug.\n== Shed.md\nLeaks.\n== Old.md\nRust.\n")
    commit("2026-03-03T12:00", "== Beds.md\nDug.\n\nSowed peas.\n== Plan.md\nBuy a hoe.\n")
    (vault / "Beds.md").rename(vault / "Plot.md")
    (vault / "Old.md").unlink()
    commit("2026-03-10T12:00", "== Plot.md\nDug.\n\nSowed peas.\n\nWatered.\n== Plan.md\nDone.\n")
    return vault.start()


def test_it_lists_what_was_added_in_a_period(garden):
    assert recent(garden, since="yesterday") == [
        ("Old.md", "deleted", []),
        ("Plan.md", "edited", ["Done."]),
        ("Plot.md", "renamed", ["Watered."]),
    ]
    assert recent(garden, since="last week", until="last week") == [
        ("Plan.md", "added", ["Buy a hoe."]),
        ("Plot.md", "edited", ["Sowed peas."]),
    ]
    assert recent(garden, since="today") == recent(garden, folder="Elsewhere") == []
    for bad in ({"since": "soonish"}, {"since": "today", "until": "2020"}, {"now": "noon"}):
        with pytest.raises(LaplasdError) as error:
            recent(garden, **bad)
        assert error.value.code == "invalid"


def test_a_long_run_of_edits_is_cut_exactly_at_the_periods_ends(vault):
    vault.git("init")
    for day in range(1, 21):
        vault.write("Log.md", "".join(f"Day {n}\n" for n in range(1, day + 1)))
        vault.git("add", "-A")
        vault.git("commit", "-m", "Edit", f"--date=2026-02-{day:02}T12:00")
    vault.start()
    for first, last in ((3, 12), (3, 19), (3, 20), (10, 10)):
        found = recent(vault, since=f"2026-02-{first:02}", until=f"2026-02-{last:02}")
        added = "\n".join(f"Day {n}" for n in range(first, last + 1))
        assert found == [("Log.md", "edited", [added])]


def test_it_sees_saves_before_and_after_their_commit(garden):
    garden.fill("== New.md\n---\nk: v\n---\n# Figs\n\nPlanted.\n== Shed.md\nMended.\nLeaks.\n")
    (garden / "Plan.md").unlink()
    (garden / "Plot.md").rename(garden / "Field.md")
    expected = [
        ("Field.md", "renamed", []),
        ("New.md", "added", ["# Figs\n\nPlanted."]),
        ("Plan.md", "deleted", []),
        ("Shed.md", "edited", ["Mended."]),
    ]
    assert sorted(recent(garden, since="1 hour ago", now=None)) == expected
    garden.commit()
    assert sorted(recent(garden, since="1 hour ago", now=None)) == expected
    assert "Planted." in garden.text("recent", "--since", "yesterday")


def test_notes_from_before_the_first_commit_are_dated_by_name_or_stamp(vault):
    vault.fill("== 2026-03-10.md\nPlanted.\n== 2026-01-05.md\nFrost.\n== Song.md\nYesterday\n")
    os.utime(vault / "Song.md", (datetime(2026, 3, 9, 12).timestamp(),) * 2)
    expected = [("2026-03-10.md", "added", ["Planted."]), ("Song.md", "added", ["Yesterday"])]
    without_history = vault.json("call", "recent", f'{{"now": "{NOW}"}}')["notes"]
    assert [note["path"] for note in without_history] == [path for path, *_ in expected]
    vault.start().commit()
    assert recent(vault) == expected
    assert recent(vault, since="1 hour ago", now=None) == []


def test_an_imported_note_shows_only_what_was_added_since(vault):
    for number in range(10):
        vault.write(f"{number}.md", "Old.\n")
        os.utime(vault / f"{number}.md", (datetime(2020, 1, 1).timestamp(),) * 2)
    vault.start().commit()
    vault.write("0.md", "Old.\nNew.\n")
    assert recent(vault, now=None) == [("0.md", "edited", ["New."])]
    vault.commit()
    assert recent(vault, now=None) == [("0.md", "edited", ["New."])]


def test_an_assistant_gets_nothing_that_is_withheld(vault):
    vault.fill("== Diary.md\nkidney\n== Gone.md\nliver\n== Day.md\nSunny.\n").start().commit()
    (vault / "Gone.md").unlink()
    vault.fill("""
        == Diary.md
        ---
        visibility: secret
        ---
        kidney
        - [ ] spleen
        == Day.md
        Sunny.
        - [ ] walk
        password:: lung
        == .laplas/config.yaml
        redact: {secret: [password]}
        """)
    for _ in ("before the commit", "after it"):
        shown = [vault.ask(name, by_assistant=True) for name in ("recent", "recall_open")]
        shown.append(vault.ask("match", tasks="all", sort="-modified", by_assistant=True))
        assert all("walk" in str(each) for each in shown)
        for word in ("kidney", "Diary", "liver", "Gone", "spleen", "lung"):
            assert word not in str(shown)
        vault.commit()


def test_created_modified_and_at_come_from_history(garden):
    assert labels(garden.ask("match", where=["created < 2021"])) == ["Plot", "Shed"]
    assert labels(garden.ask("match", where=["modified = yesterday"], now=NOW)) == ["Plan", "Plot"]
    assert "2020-01-01T12:00:00" in garden.text("match", "--sort", "modified").splitlines()[1]
    for at in ("March 3, 2026", "2026-W10", "2026-03-03 12:00"):
        assert garden.ask("read", entity="Plan", at=at)["text"] == "Buy a hoe.\n"
    garden.git("branch", "march", "HEAD~2")
    assert labels(garden.ask("match", at="march")) == ["Beds", "Old", "Shed"]


def test_a_freshly_copied_vault_was_not_written_today(vault):
    for number in range(12):
        vault.write(f"{number}.md", "Old.\n")
        os.utime(vault / f"{number}.md", (datetime.now().timestamp() - 600,) * 2)
    vault.write("New.md", "New.\n")
    assert [note["path"] for note in vault.json("recent")["notes"]] == ["New.md"]
    vault.start().commit()
    assert recent(vault, now=None) == [("New.md", "added", ["New."])]


def test_nor_was_one_that_came_slowly_after_history_began(vault):
    vault.write("Hello.md", "Hi.\n")
    vault.start().commit()
    for number in range(12):
        vault.write(f"{number}.md", f"Old {number}.\n")
        os.utime(vault / f"{number}.md", (datetime.now().timestamp() - 600 + number,) * 2)
    assert recent(vault, now=None) == [("Hello.md", "added", ["Hi."])]


def test_it_goes_by_the_notes_own_dates_and_leaves_out_templates(vault):
    for day in range(1, 10):
        vault.write(f"2026-03-0{day}.md", f"## Mood\nHow was it?\n## Log\nRow {'I' * day}.\n")
    vault.write("Figs.md", "---\ncreated: 9 mars 2026\n---\nPlanted.\n")
    vault.start().commit()
    assert recent(vault, since="vorgestern") == [
        ("2026-03-09.md", "added", ["## Log\nRow IIIIIIIII."]),
        ("Figs.md", "added", ["Planted."]),
    ]
    assert recent(vault, now=None) == []
    with pytest.raises(LaplasdError, match="day or month first"):
        recent(vault, since="03/04/2026")


def test_an_import_into_an_old_vault_was_not_written_then(garden):
    for number in range(40):
        garden.write(f"Import/{number}.md", f"Old {number}.\n")
    garden.git("add", "-A")
    garden.git("commit", "-m", "Import", "--date=2026-03-11T12:00")
    garden.commit()
    assert recent(garden, since="today") == []


def test_a_large_import_keeps_the_notes_that_have_days_of_their_own(vault):
    def stamp(name, day):
        os.utime(vault / f"{name}.md", (datetime(2026, 3, day).timestamp(),) * 2)

    for number in range(150):
        vault.write(f"{number}.md", "Old.\n")
        stamp(number, 9)
    stamp(75, 10)
    vault.start().commit()
    assert recent(vault) == [("75.md", "added", ["Old."])]
    stamp(99, 8)
    vault.write("120.md", "Old.\nNew.\n")
    stamp(120, 11)
    assert recent(vault) == [
        ("120.md", "edited", ["New."]),
        ("75.md", "added", ["Old."]),
        ("99.md", "added", ["Old."]),
    ]


def test_notes_that_git_converts_count_as_edited_only_if_they_are(vault):
    vault.git("init")
    vault.write(".gitattributes", "*.md text eol=crlf\n")
    for name in "ab":
        vault.write(f"{name}.md", b"Old.\r\n")
    vault.git("add", "-A")
    vault.git("commit", "-m", "Add", "--date=2020-01-01T12:00")
    assert recent(vault.start(), now=None) == []
    vault.write("a.md", b"Old.\r\nNew.\r\n")
    assert recent(vault, now=None) == [("a.md", "edited", ["New."])]


def test_a_question_gets_historys_days_and_obeys_at_and_privacy(garden):
    def ask(**parameters):
        return garden.ask("route_recall", query="Qu'ai-je fait hier ?", now=NOW, **parameters)

    garden.write("2026-03-10.md", "---\nvisibility: secret\n---\nkidney\n")
    garden.commit()
    assert [each["text"] for each in ask()["passages"]][:3] == ["kidney", "Done.", "Watered."]
    assert "kidney" not in str(ask(by_assistant=True))
    assert not ask(at="3. März 2026")["answered"]
    assert "Nothing was written on 2019-05-01." in garden.text(
        "ask", "what did I do on 1 May 2019?"
    )


def test_a_question_quotes_lines_that_a_note_has_lost_since_it_was_renamed(garden):
    garden.write("Plot.md", "Dug.\n\nWatered.\n")
    garden.commit()
    found = garden.ask("route_recall", query="what did I do on 3 March 2026?", now=NOW)
    assert ("Beds.md", "Sowed peas.") in [(p["path"], p["text"]) for p in found["passages"]]
    assert "Plot (edited 2026-03-03, Plot.md)" in found["rows"]
