"""Obsidian's operators and ours, guesses, and an order that depends only on the files."""

import json
import random

import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from laplasd_indexer import Criteria, Index, QueryError, Settings
from laplasd_indexer.search.literals import required_literals, without_leading_repeat
from support import Memory, labels, view_of

NOTES = """
== Work/Launch plan.md
---
type: decision
date: 2026-03-04
rating: 9
status: "[[Done]]"
tags: [work/launch]
---
# Budget
flour and sugar
only flour here

# People
- [ ] call the Baker 📅 2026-04-01
- [x] email the miller
== Home/Which oven.md
---
type: question
date: 2025-12-01
rating: 10
---
flour

sugar and getUserName, see ticket AB-1234 #home
== Old plan.md
---
superseded-by: "[[Launch plan]]"
rating: unknown
---
salt, photosynthesis
"""
PLAN, OVEN, OLD = "Launch plan", "Which oven", "Old plan"


@pytest.fixture(scope="module")
def view():
    return view_of(NOTES)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("salt OR miller", {OLD, PLAN}),
        ("flour -(baker OR salt)", {OVEN}),
        ('"flour and sugar"', {PLAN}),
        (r"/[A-Z]{2}-\d+/", {OVEN}),
        ("file:oven", {OVEN}),
        ("path:work flour", {PLAN}),
        ("content:plan", set()),
        ("tag:#work", {PLAN}),
        ("tag:wor", set()),
        ("line:(flour sugar)", {PLAN}),
        ("line:(flour -sugar)", {PLAN, OVEN}),
        ("block:(sugar here)", {PLAN}),
        ("section:(flour baker)", set()),
        ("section:(flour sugar)", {PLAN, OVEN}),
        ("task:miller", {PLAN}),
        ("task-todo:miller", set()),
        ("task-done:miller", {PLAN}),
        ("match-case:baker", set()),
        ("match-case:Baker", {PLAN}),
        ("[status]", {PLAN}),
        ("[status:done]", {PLAN}),
        ("[rating:>9]", {OVEN}),
        ("type:decisions", {PLAN}),
        ("is:open", {OVEN}),
        ("is:superseded", {OLD}),
        ("flour -is:open", {PLAN}),
        ("date:2026-01..2026-03", {PLAN}),
        ("before:2026 flour", {OVEN}),
        ("Tag:HOME", {OVEN}),
        ("who do I have to call about the flour?", {PLAN, OVEN}),
    ],
)
def test_operators(view, query, expected):
    assert set(labels(view.find(query))) == expected


@pytest.mark.parametrize(
    ("query", "label", "matched", "marked"),
    [
        ("photosy", OLD, "prefix", "photosynthesis"),
        ("photosinthesis", OLD, "typo", "photosynthesis"),
        ("tosyn", OLD, "inside", "tosyn"),
        ("user", OVEN, "exact", "User"),
    ],
)
def test_guesses_say_what_they_are(view, query, label, matched, marked):
    (hit,) = view.find(query).cards
    shown = [hit.snippet[start:end] for start, end in hit.highlights]
    assert (hit.label, hit.matched, shown) == (label, matched, [marked])


def test_a_guess_never_outranks_an_exact_hit():
    view = view_of(
        {"Forms.md": "forms", "From.md": "from", "Formula.md": "", "x.md": "a form " * 2}
    )
    assert labels(view.find("form")) == ["Forms", "x", "Formula"]


def test_a_hit_names_its_heading_and_line(view):
    (hit,) = view.find("miller").cards
    assert (hit.heading, hit.line) == ("People", 14)


def test_sorting_by_date(view):
    assert labels(view.find("flour sort:oldest")) == [OVEN, PLAN]
    assert labels(view.find("flour", sort="newest")) == [PLAN, OVEN]


@pytest.mark.parametrize("query", ["图书", "借", "python", "珈琲"])
def test_cjk_down_to_one_character(query):
    view = view_of({"a.md": "明天去图书馆借Python书", "b.md": "駅前で珈琲を飲む"})
    assert labels(view.find(query)) == ["b" if query == "珈琲" else "a"]


def test_folders_can_rank_lower_or_be_hidden():
    files = {"Archive/Walrus.md": "walrus", "Private/x.md": "walrus", "b.md": "a walrus [[x]]"}
    files[".laplas/config.yaml"] = "rank_lower: archive/\nhide_from_search: [Private]"
    files["Archive/Walrus.md"], files["Archive/a.md"] = "", "walrus walrus"
    view = view_of(files)
    found = labels(view.find("walrus"))
    assert (found[-1], "x" in found, view.expand("x").card.path) == ("a", False, "Private/x.md")


def test_a_slow_regex_is_stopped_and_says_so():
    answer = view_of({"n.md": "a" * 60 + "!"}).find("/(a|aa)+$/")
    assert (answer.cards, "stopped" in answer.notices[0]) == ([], True)


PIECES = [*' "()[]-/\\:*{}é図\0\ud800', "OR ", "line:", "tag:", "is:", "date:", "sort:", "[rating:"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, "flour", "9", ".."]) | st.text(max_size=3)).map("".join))
@example("(" * 5000)
@example("line:" * 500 + "x")
@example("/(?:a{9999}){9999}/")
@example("date:9999999999..")
def test_no_query_raises(view, query):
    for hit in view.find(query).cards:
        assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.highlights)


def test_the_order_is_the_same_however_the_index_was_built():
    rng, words = random.Random(1), [f"w{n}x" for n in range(25)]

    def note():
        return " ".join(rng.choices(words, range(1, 26), k=rng.randrange(3, 300)))

    files = {f"{n}.md": note() for n in range(80)}
    with Index(Memory(files), Settings()) as index:
        index.reconcile()
        for path in rng.choices(list(files), k=40):
            files[path] = note()[: rng.choice([20, 2000])]
            index.reconcile([path])
        with index.view() as edited:
            rebuilt = view_of(files)
            for query in [*words[::3], "w1x w20x", '"w24x w23x"', "why w2x or w9x?", "w1"]:
                assert edited.find(query, 30) == rebuilt.find(query, 30)


def test_a_canvas_is_searched_and_gives_backlinks():
    nodes = [{"type": "text", "text": "A walrus, see [[A]]"}, {"type": "file", "file": "d/B.md"}]
    canvas = json.dumps({"nodes": nodes, "edges": [{"label": "tusks"}]})
    view = view_of({"Board.canvas": canvas, "A.md": "", "d/B.md": "", "bad.canvas": "{"})
    assert labels(view.find("walrus tusks")) == ["Board.canvas"]
    assert [view.links(name).backlinks[0].path for name in "AB"] == ["Board.canvas"] * 2
    assert ([each.path for each in view.unindexed()], view.counts()[:2]) == (["bad.canvas"], (2, 2))


@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        ({"where": ["rating > 8.5"], "sort": "-rating"}, [OVEN, PLAN]),
        ({"where": ["date>=2026", "Rating = 9.0"]}, [PLAN]),
        ({"where": ["date < March 4, 2026"]}, [OVEN]),
        ({"fields": {"rating": [9, 10, "unknown"]}, "sort": "rating"}, [PLAN, OVEN, OLD]),
        ({"tags": ["#Work"]}, [PLAN]),
        ({"folder": "home/"}, [OVEN]),
    ],
)
def test_match_compares_and_sorts(view, criteria, expected):
    assert labels(view.match(Criteria(**criteria))) == expected


def test_match_lists_tasks_and_names_a_bad_condition(view):
    (task,) = view.tasks(Criteria(folder="Work")).tasks
    assert (task.line, task.due, task.done) == (13, "2026-04-01", False)
    assert view.tasks(Criteria(), "all").total == 2
    with pytest.raises(QueryError, match="no condition"):
        view.match(Criteria(where=["rating"]))


REGEX_PARTS = [
    *"abAkis1 σİяЯ語.^$|()*+?[]{}",
    *(r"\d", r"\.", r"\b", r"\x61", r"\1", r"\p{L}", r"\(", r"\|", "[ab]", "[^a]", "[]a]", "[^]a]"),
    *("{0}", "{,2}", "{e<=1}", "(?:a|b)", "(?!a)", "(?<=b)", "(?x)", "(?#a)", "(a)", "ab", "ab"),
]


def test_the_quick_tests_for_a_regex_miss_no_match():
    chance, ruled_out = random.Random(0), 0
    texts = ["".join(chance.choices("aabbAB1 iςΣ.(|]яЯ語İſ\u212a", k=n % 7)) for n in range(150)]
    for _ in range(4000):
        source = "".join(chance.choices(REGEX_PARTS, k=chance.randint(1, 5)))
        try:
            pattern = regex.compile(source, regex.IGNORECASE)
        except regex.error:
            continue
        quick = regex.compile(without_leading_repeat(source), regex.IGNORECASE)
        assert [t for t in texts if quick.search(t)] == [t for t in texts if pattern.search(t)]
        literals = required_literals(source)
        lacking = [
            text
            for text in texts
            if any(not any(map(text.encode().lower().count, e)) for e in literals)
        ]
        assert not any(map(pattern.search, lacking)), source
        ruled_out += bool(lacking)
    assert ruled_out > 500
    assert list(map(without_leading_repeat, [r"\w+ing", ".*?a|b"])) == [r"\wing", "a|b"]
    assert required_literals(r"\d+ (March|April) 2031\.x?") == [{b" 2031."}, {b" "}]
