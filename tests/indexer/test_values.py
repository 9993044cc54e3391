"""Values as people write them, which `match`, `find`, `ask` and `lint` read alike."""

from datetime import datetime, timedelta, timezone

import pytest

from laplasd_indexer import Criteria
from laplasd_indexer.results import Query
from support import problems, view_of

TOKYO = datetime(2026, 3, 5, 12, tzinfo=timezone(timedelta(hours=9)))


def notes(*values):
    return view_of({f"Runs/{n}.md": f"size:: {value}\n" for n, value in enumerate(values)})


def numbers(result):
    return [int(card.label) for card in result.cards]


@pytest.mark.parametrize(
    "values",
    [
        ["90 min", "120 min", "2h 30m", "3 Stunden", "1000 min", "1 day", "2 weeks"],
        ["-1,5", "0,500", "7", "7,5", "€ 12", "999", "1.299,50", "1 300", "$1,400.25"],
        ["900 km", "600 miles", "1200 km"],
        ["20260301", "2. März 2026", "2026年3月3日", "202603041030", "2026-03-04T11:00"],
        ["2026-03-04T23:00+09:00", "2026-03-04T15:00Z", "2026-03-04T11:00:00-05:00"],
        ["2026-03-04 12:00 UTC", "2026-03-04 08:00 -05:00", "2026-03-04 07:00:00 -0800"],
        ["2/10", "9/10", "10/10"],
        ["5", "20100101", "30000000"],
    ],
)
def test_values_sort_and_compare_by_what_they_mean(values):
    view, last = notes(*values[::-1]), len(values) - 1
    assert numbers(view.match(Criteria(sort="-size"))) == list(range(last + 1))
    assert numbers(view.match(Criteria(where=[f"size > {values[0]}"]))) == list(range(last))


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("7,5", "7.5"),
        ("90 min", "1.5h"),
        ("20260304", "2026-03-04"),
        ("202603041030", "2026-03-04"),
        ("4. März 2026", "2026-03-04"),
        ("2026年3月4日", "20260304"),
    ],
)
def test_another_spelling_is_the_same_value(written, asked):
    view = notes(written, "8", "2026-03-05")
    assert numbers(view.match(Criteria(where=[f"size = {asked}"]))) == [0]
    assert numbers(view.match(Criteria(fields={"size": asked}))) == [0]
    assert numbers(view.find(f"[size:{asked}]")) == [0]


def test_a_text_that_begins_with_a_value_is_not_that_value():
    view = notes("2026-03-04 standup", "2026-03-04 retro", "3 pears", "3 plums")
    assert numbers(view.match(Criteria(fields={"size": "2026-03-04 retro"}))) == [1]
    assert numbers(view.match(Criteria(fields={"size": "3 plums"}))) == [3]


def test_a_time_belongs_to_the_readers_day():
    view = notes("2026-03-04T20:00Z", "2026-03-04T20:00", "2026-03-05T23:00:00-05:00")
    assert numbers(view.match(Criteria(where=["size = today"]), now=TOKYO)) == [0]


def test_an_ambiguous_value_is_named_wherever_it_is_used():
    view = notes("1,500", "03/04/2026", "13/04/2026", "$1,500", "1,500,000")
    assert problems(view) == [
        ("Runs/0.md", 1, "ambiguous-number"),
        ("Runs/1.md", 1, "ambiguous-date"),
    ]
    query = view.run_query(Query("dataview", "LIST WHERE size > 2"))
    for result in (view.match(Criteria(sort="size")), view.find("[size:>2]"), query):
        assert [each.split()[1] for each in result.notices] == ["1,500", "03/04/2026"]
    assert not view.run_query(Query("dataview", "LIST")).notices
