"""What `ask` does with each kind of question."""

from datetime import datetime

import pytest

from laplasd.memory.briefing import LIST_GOES_ON, fitted, in_brief, in_full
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
    routed = view_of(TASKS).ask(question, now=NOW)
    assert routed.operator == "recall_open"
    assert [task.text.split()[0] for task in routed.tasks] == expected


def test_it_searches_rather_than_say_that_nothing_is_open():
    routed = view_of(TASKS).ask("is the bakery still open on Sundays?", now=NOW)
    assert (routed.operator, routed.passages[0].path) == ("find", "Bakery.md")


def test_three_words_in_a_title_beat_five_far_apart():
    filler = "\n\nA line about something else entirely." * 20
    scattered = "".join(
        f"\n\nOne {w}.{filler}" for w in ("boiler", "annual", "service", "cost", "plumber")
    )
    view = view_of({"Annual boiler service.md": "It was 90 euros.", "Long.md": scattered})
    routed = view.ask("annual boiler service cost plumber", now=NOW)
    assert (labels(routed), routed.passages[0].text) == (
        ["Annual boiler service", "Long"],
        "It was 90 euros.",
    )


def test_a_kind_that_is_a_category_or_a_tag_is_listed():
    files = {"Movies.md": "", "Alien.md": '---\ncategories: "[[Movies]]"\n---', "Emma.md": "#book"}
    view = view_of(files)
    assert labels(view.ask("Which movies have I seen?", now=NOW)) == ["Alien"]
    assert labels(view.ask("list my books", now=NOW)) == ["Emma"]


def test_a_list_is_the_whole_answer_and_keeps_its_evidence():
    files = {"Emma.md": "#book", "Shelf.md": "I read about books."}
    routed = view_of(files).ask("which books have I read?", now=NOW)
    assert (labels(routed), routed.shown) == (["Emma"], 0)
    assert "I read about books." in in_full(routed)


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
    assert labels(view_of(files).ask(f"what movies have I rated {order}?", now=NOW)) == expected


def test_passages_far_behind_the_best_are_evidence_but_are_not_shown():
    files = {
        "Home.md": "The spare key is under the mat.",
        "Car.md": "The spare wheel is flat.",
        "Song.md": "It is in the key of G.",
    }
    routed = view_of(files).ask("where is the spare key?", now=NOW)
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


def test_recall_reads_a_question_as_ask_does(vault):
    notes = TASKS | {"2026-03-09.md": "Planted beans."}
    vault.fill("".join(f"== {path}\n{text}\n" for path, text in notes.items())).start()
    for question in ("what is overdue?", "what did I write yesterday?", "is the bakery open?"):
        routed = vault.ask("route_recall", query=question, now=NOW.isoformat())
        for name in ("recall", "remind", "dig_deeper"):
            recalled = vault.ask(name, query=question, now=NOW.isoformat(), by_assistant=True)
            for key in ("operator", "rows", "tasks", "notices"):
                assert recalled[key] == routed[key]
            assert all(row in recalled["text"] for row in routed["rows"])
            assert routed["passages"][0]["text"] in recalled["text"]


def test_a_long_list_leaves_a_model_room_for_passages():
    tasks = "".join(f"- [ ] chore number {number}\n" for number in range(40))
    view = view_of({"Home.md": tasks, "Plan.md": "All my tasks are kept at home."})
    found = fitted(view.ask("list my tasks", now=NOW, brief=True), 600)
    assert len(in_brief(found, [], has_more=False)) <= 600
    assert (found.rows[-1], len(found.rows)) == (LIST_GOES_ON, len(found.tasks) + 1)
    assert [each.path for each in found.passages] == ["Plan.md"]


@pytest.mark.parametrize(
    "question",
    [
        "list all decisions",
        "what is overdue?",
        "what did I write yesterday?",
        "why Use bolts?",
        "what contradicts Use bolts?",
        "what did Use bolts lead to?",
        "what is the walrus?",
    ],
)
def test_no_kind_of_answer_shows_what_was_forgotten(question):
    walrus = (
        "---\ntype: decision\ndate: 2026-03-09\nforgotten: true\ncontradicts: '[[Use bolts]]'\n"
        "derived_from: '[[Use bolts]]'\n---\nA walrus.\n\n- [ ] feed the walrus 📅 2026-03-01"
    )
    view = view_of({"Walrus.md": walrus, "Use bolts.md": "---\nderived_from: '[[Walrus]]'\n---"})

    def shows_it(**options):
        found = view.ask(question, now=NOW, **options)
        return "Walrus" in [*labels(found), *(each.path[:-3] for each in found.passages)] or any(
            "Walrus" in row for row in found.rows
        )

    assert (shows_it(), shows_it(include_forgotten=True)) == (False, True)


def test_what_was_written_in_a_period_is_dated_in_it():
    view = view_of({"2026-02-03.md": "Planted beans.", "Tips.md": "I write in February 2026."})
    routed = view.ask("what did I write in February 2026?", now=NOW)
    assert (routed.operator, labels(routed)) == ("recent", ["2026-02-03"])
    assert "Tips.md" not in in_full(routed)
