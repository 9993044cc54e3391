"""What `ask` does with each kind of question."""

from datetime import datetime

import pytest

from laplasd.ops.routing import answer
from support import labels, view_of

NOW = datetime(2026, 3, 10, 9)
TASKS = {
    "Home.md": "- [ ] paint the shed\n- [ ] ring the bank 📅 2026-03-01\n"
    "- [ ] renew the passport 📅 2026-03-20\n- [x] post the form ✅ 2026-03-04",
    "Bakery.md": "The bakery is open on Sundays.",
}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what do I have to do?", ["ring", "renew", "paint"]),
        ("what is overdue?", ["ring"]),
        ("what is due next week?", ["renew"]),
        ("what is due today?", ["ring"]),
        ("any tasks about the shed?", ["paint"]),
        ("what did I finish last week?", ["post"]),
    ],
)
def test_questions_about_tasks(question, expected):
    routed = answer(view_of(TASKS), question, NOW)
    assert routed.operator == "recall_open"
    assert [task.text.split()[0] for task in routed.tasks] == expected


def test_it_searches_rather_than_say_that_nothing_is_open():
    routed = answer(view_of(TASKS), "is the bakery still open on Sundays?", NOW)
    assert (routed.operator, routed.passages[0].path) == ("find", "Bakery.md")


def test_three_words_in_a_title_beat_five_far_apart():
    filler = "\n\nA line about something else entirely." * 20
    scattered = "".join(
        f"\n\nOne {w}.{filler}" for w in ("boiler", "annual", "service", "cost", "plumber")
    )
    view = view_of({"Annual boiler service.md": "It was 90 euros.", "Long.md": scattered})
    routed = answer(view, "annual boiler service cost plumber", NOW)
    assert (labels(routed), routed.passages[0].text) == (
        ["Annual boiler service", "Long"],
        "It was 90 euros.",
    )


def test_a_kind_that_is_a_category_or_a_tag_is_listed():
    files = {"Movies.md": "", "Alien.md": '---\ncategories: "[[Movies]]"\n---', "Emma.md": "#book"}
    view = view_of(files)
    assert labels(answer(view, "Which movies have I seen?", NOW)) == ["Alien"]
    assert labels(answer(view, "list my books", NOW)) == ["Emma"]


def test_a_list_is_the_whole_answer_and_keeps_its_evidence():
    files = {"Emma.md": "#book", "Shelf.md": "I read about books."}
    routed = answer(view_of(files), "which books have I read?", NOW)
    assert (labels(routed), routed.shown) == (["Emma"], 0)
    assert "I read about books." in routed.text


@pytest.mark.parametrize(
    ("order", "expected"), [("highest", ["Heat", "Alien"]), ("the lowest", ["Alien", "Heat"])]
)
def test_a_kind_is_sorted_by_the_field_that_the_verb_names(order, expected):
    files = {
        "Alien.md": "---\nrating: 9\n---\n#movie",
        "Heat.md": "---\nrating: 10\n---\n#movie",
        "Unseen.md": "#movie",
        "Emma.md": "---\nrating: 10\n---\n#book",
    }
    assert labels(answer(view_of(files), f"what movies have I rated {order}?", NOW)) == expected


def test_passages_far_behind_the_best_are_evidence_but_are_not_shown():
    files = {
        "Home.md": "The spare key is under the mat.",
        "Car.md": "The spare wheel is flat.",
        "Song.md": "It is in the key of G.",
    }
    routed = answer(view_of(files), "where is the spare key?", NOW)
    assert (routed.passages[0].path, routed.shown, len(routed.passages)) == ("Home.md", 1, 3)


def test_yesterday_superseded_records_and_brief_hits(vault):
    vault.fill("""
        == 2020-05-04.md
        Planted beans.
        == 2020-04-01.md
        Planted garlic.
        == Song.md
        Yesterday, all my writing seemed so far away.
        == 0001-use-redis.md
        # Use Redis
        ## Status
        Superseded by [ADR 2](0002-use-nats.md)
        ## Decision
        We chose it because it is quick to set up.
        == 0002-use-nats.md
        # Use NATS
        ## Status
        Accepted
        ## Decision
        We chose it because messages were lost on restart.
    """).start()
    now = "2020-05-05T09:00"
    routed = vault.ask("route_recall", query="what did I write yesterday?", now=now)
    assert (routed["operator"], labels(routed)) == ("recent", ["2020-05-04"])
    assert routed["passages"][0]["text"] == "Planted beans."

    (hit,) = vault.ask("find", query='planted after:"10 days ago"', now=now, brief=True)["cards"]
    assert [*hit] == ["id", "label", "path", "line", "score", "snippet", "highlights", "flags"]
    assert hit["path"] == "2020-05-04.md"

    lines = vault.text("ask", "why do we use Redis?").splitlines()
    assert (
        lines[0]
        == "“Use Redis” (0001-use-redis.md) is superseded by “Use NATS” (0002-use-nats.md)."
    )
    assert lines[1:3] == [
        "0001-use-redis.md:5  [superseded]",
        "  We chose it because it is quick to set up.",
    ]
    assert "  We chose it because messages were lost on restart." in lines
