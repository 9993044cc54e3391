"""Dates follow neither a wrong clock, nor a history that has been rewritten."""

import random
import time
from datetime import datetime
from pathlib import Path

import pytest

from laplasd.errors import LaplasdError
from laplasd.history.past.change_index import ChangeIndex
from laplasd.history.past.clocks import Claim, true_times
from laplasd.history.repository import find_repository
from laplasd.system import locations
from support import labels

DAY = 86400


@pytest.fixture
def commit(vault, monkeypatch):
    """Commits by hand, with a clock that says some days from now."""
    vault.git("init", "--initial-branch", "main")

    def commit(days, text, author="Desk", path="Log.md"):
        vault.write(path, text)
        with monkeypatch.context() as patch:
            for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
                patch.setenv(name, f"{int(time.time() + days * DAY)} +0000")
            vault.git("add", "-A")
            vault.git("commit", "-m", text, f"--author={author} <a@example.invalid>")
        return vault.git("rev-parse", "HEAD")

    return commit


def test_times_that_follow_each_commit_equal_those_read_at_once(vault, commit, tmp_path):
    rng, names = random.Random(0), ["A.md", "B.md", "C.md", "D.md"]
    following = ChangeIndex(str(tmp_path / "changes.db"), lambda: None)
    for number in range(1, 26):
        one, other = (vault / name for name in rng.sample(names, 2))
        if one.exists() and rng.random() < 0.5:
            one.unlink() if other.exists() else one.rename(other)
        days = -900 if number == 12 else number - 30
        commit(days, f"{rng.random()}\n", path=rng.choice(names))
        fresh = ChangeIndex(str(tmp_path / "changes.db"), lambda: None)
        for each in (following, fresh):
            each.catch_up(find_repository(str(vault.root), 60))
        assert following.lifetimes(number) == fresh.lifetimes(number) != {}
        fresh.close()
    following.close()


def text_at(vault, at):
    return vault.ask("read", entity="Log", at=at)["text"]


def days_ago(vault):
    times = (datetime.fromisoformat(row["time"]) for row in vault.ask("history")["commits"])
    return [round((time.time() - each.timestamp()) / DAY) for each in times]


@pytest.mark.parametrize("author", ["Phone", "Desk"])
@pytest.mark.parametrize("error", [-3, -9000, 3, 9000])
@pytest.mark.parametrize("is_followed", [False, True])
def test_one_wrong_commit_counts_from_its_arrival(vault, commit, author, error, is_followed):
    commit(-5, "old")
    commit(-1, "yesterday")
    commit(error, "today", author)
    if is_followed:
        commit(0, "other", path="Other.md")
    vault.start()
    assert [text_at(vault, at) for at in ("2 days ago", "yesterday", "today")] == [
        "old",
        "yesterday",
        "today",
    ]
    assert days_ago(vault)[-3:] == [0, 1, 5]
    for day in ("yesterday", "today"):
        notes = vault.ask("recent", since=day, until=day)["notes"]
        assert [n["passages"][0]["text"] for n in notes if n["path"] == "Log.md"] == [day]
    assert "Log" in labels(vault.ask("match", where=["modified = today"]))


def test_a_note_keeps_its_times_before_its_rename_is_committed(vault, commit):
    commit(-5, "Written some days ago, on another machine.")
    vault.start().ask("status")
    (vault / "Log.md").rename(vault / "Diary.md")
    assert labels(vault.ask("match", where=["created < today"])) == ["Diary"]
    assert labels(vault.ask("match", where=["modified = today"])) == []


def test_a_fast_clock_of_last_month_does_not_delay_the_commits_after_it(vault, commit):
    for days, author in ((-30, "Desk"), (-20, "Phone"), (-28, "Desk"), (-22, "Desk")):
        commit(days, f"day {days}", author)
    assert days_ago(vault.start()) == [22, 28, 28, 30]
    assert text_at(vault, "25 days ago") == "day -28"


@pytest.mark.parametrize("author", ["Phone", "Desk"])
def test_many_commits_of_a_slow_clock_do_not_outvote_a_right_one(vault, commit, author):
    commit(-5, "old")
    yesterday = commit(-1, "yesterday")
    vault.git("checkout", "-b", "phone")
    for number in range(6):
        commit(-3 + number / 100, f"today {number}", author)
    vault.git("checkout", "main")
    vault.git("merge", "phone")
    assert text_at(vault.start(), "yesterday") == text_at(vault, yesterday)


def test_a_slow_commit_that_is_merged_later_does_not_stand_for_yesterday(vault, commit):
    first = commit(-5, "old")
    commit(-1, "yesterday")
    assert text_at(vault.start(), "yesterday") == "yesterday"
    vault.git("checkout", "-b", "phone", first)
    commit(-3, "today", "Phone", "Other.md")
    vault.git("checkout", "main")
    vault.git("merge", "phone")
    assert text_at(vault, "yesterday") == "yesterday"


@pytest.mark.parametrize("seed", range(50))
def test_a_wrong_clock_changes_the_time_of_no_other_commit(seed):
    chance, claims, real = random.Random(seed), {}, {}
    wrong = chance.randrange(5, 25)
    for number in range(30):
        real[f"c{number}"] = when = 100 * DAY + number * 7200
        parents = [f"c{n}" for n in {number - 1, number - chance.randint(1, 4)} if n >= 0]
        when += chance.choice([-1, 1]) * chance.randrange(3 * DAY) * (number == wrong)
        author = "Phone" if number == wrong else "Desk"
        claims[f"c{number}"] = Claim(when, 200 * DAY, parents, author, "")
    times = true_times(claims, {})
    assert real[f"c{wrong - 1}"] <= times.pop(f"c{wrong}") <= real[f"c{wrong + 1}"]
    assert times.items() <= real.items()


def test_reading_history_with_a_clock_that_was_reset_changes_no_time():
    claims = {f"c{n}": Claim(n * DAY, 60, [f"c{n - 1}"], "Desk", "") for n in (100, 101, 102)}
    assert true_times(claims, {}) == {sha: claim.time for sha, claim in claims.items()}


def test_nothing_of_a_purged_commit_is_served_or_cached(vault, commit):
    commit(-3, "giraffe")
    purged = commit(-2, "code:: zebra", path="Zebra.md")
    commit(-1, "code:: none", path="Zebra.md")
    vault.start()
    assert "zebra" in vault.ask("read", entity="Zebra", at="2 days ago")["text"]
    vault.git("reset", "--hard", "HEAD~2")
    assert labels(vault.ask("match", at="yesterday")) == ["Log"]
    assert vault.ask("find", query="zebra", deleted=True)["cards"] == []
    for at in (purged, "HEAD@{2}", "ORIG_HEAD"):
        with pytest.raises(LaplasdError, match="rewritten"):
            vault.ask("read", entity="Zebra", at=at)
    cache = Path(locations.cache_folder(str(vault.root)))
    for file in (*cache.glob("history.db*"), *cache.glob("versions/*")):
        assert b"zebra" not in file.read_bytes().lower()
    vault.git("branch", "kept", purged)
    assert "zebra" in vault.ask("read", entity="Zebra", at=purged)["text"]
