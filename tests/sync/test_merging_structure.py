"""Merges by structure, inside a line, and of YAML and JSON. `¶` stands for a line break."""

import json
import os
import random

import pytest
import yaml

import structured_notes
from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.formats import merge_content
from structured_notes import merge_note


def merged(*sides, path="n.md", keep="mine"):
    """Returns the text, and the number of disputes."""
    resolver = Resolver(keep)
    text = merge_content(path, *(side.replace("¶", "\n").encode() for side in sides), resolver)
    return text.decode().replace("\n", "¶"), len(resolver.disputes)


def meeting(name, gap=""):
    lines = [f"## {name}", "### Present", f"- {name} lead", "### Actions", "- [ ] send figures"]
    return "".join(f"{gap}{line}¶" for line in lines)


def header(*lines):
    return "¶".join(["---", *lines, "---", ""])


TABLE = "| What | Cost |¶|---|---|¶"
DIARY = "- Diary¶  visibility:: secret¶\t- slept badly¶"
WORK, HOME = "- Work¶\t- a¶\t- b¶\t- c¶", "- Home¶\t- d¶\t- e¶\t- f¶"
THREE = "The roof leaks. We rang a builder. He comes on Monday."


@pytest.mark.parametrize("gap", ["", "¶"])
@pytest.mark.parametrize("earlier", [[], ["Kickoff"]])
def test_m1_sections_from_one_template_stay_whole(gap, earlier):
    base = "# Meetings¶" + "".join(meeting(name, gap) for name in earlier)
    budget, hiring = meeting("Budget", gap), meeting("Hiring", gap)
    assert merged(base, base + budget, base + hiring) == (base + hiring + budget, 0)


def test_a_meeting_put_first_does_not_take_the_old_one_s_additions():
    old, new = meeting("Kickoff"), meeting("Budget")
    assert merged(old, new + old, old + "- [ ] book¶") == (new + old + "- [ ] book¶", 0)


@pytest.mark.parametrize(("gap", "between"), [("", "¶"), ("¶", "")])
def test_m2_two_tables_stay_two(gap, between):
    march, april = (
        f"{gap}{name}¶{gap}{TABLE}| rent | 1 |¶| {name} | 2 |¶" for name in ("March", "April")
    )
    base = "# Costs¶"
    assert merged(base, base + march, base + april) == (base + april + between + march, 0)


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "expected"),
    [
        # m3, and its kind: what was added to a block moves with it.
        (
            DIARY + WORK + HOME,
            WORK + HOME + DIARY,
            f"{DIARY}\t- doctor¶{WORK}{HOME}",
            f"{WORK}{HOME}{DIARY}\t- doctor¶",
        ),
        (
            DIARY + WORK + HOME,
            f"{DIARY}\t- doctor¶{WORK}{HOME}",
            WORK + HOME + DIARY,
            f"{WORK}{HOME}{DIARY}\t- doctor¶",
        ),
        (
            "- a¶\t- x¶- b¶",
            "- b¶\t- a¶\t\t- x¶",
            "- a¶\t- x¶\t- y¶- b¶",
            "- b¶\t- a¶\t\t- x¶\t\t- y¶",
        ),
        (
            "## A¶¶a¶¶## B¶¶b¶¶bb¶",
            "## B¶¶b¶¶bb¶¶## A¶¶a¶",
            "## A¶¶a¶¶new¶¶## B¶¶b¶¶bb¶",
            "## B¶¶b¶¶bb¶¶## A¶¶a¶¶new¶",
        ),
        (
            "> [!tip]¶> a¶¶b¶¶c¶¶d¶",
            "b¶¶c¶¶d¶¶> [!tip]¶> a¶",
            "> [!tip]¶> a¶> new¶¶b¶¶c¶¶d¶",
            "b¶¶c¶¶d¶¶> [!tip]¶> a¶> new¶",
        ),
        (
            f"{TABLE}| a | 1 |¶¶b¶¶c¶¶d¶",
            f"b¶¶c¶¶d¶¶{TABLE}| a | 1 |¶",
            f"{TABLE}| a | 1 |¶| n | 2 |¶¶b¶¶c¶¶d¶",
            f"b¶¶c¶¶d¶¶{TABLE}| a | 1 |¶| n | 2 |¶",
        ),
        # Blocks that both sides added.
        ("x¶", "x¶¶## Log¶- mine¶", "x¶¶## Log¶- theirs¶", "x¶¶## Log¶- theirs¶- mine¶"),
        (
            "x¶",
            "x¶¶> [!tip]¶> mine¶",
            "x¶¶> [!tip]¶> theirs¶",
            "x¶¶> [!tip]¶> theirs¶¶> [!tip]¶> mine¶",
        ),
        ("x¶", "x¶¶Ann:¶- paid¶", "x¶¶Bob:¶- paid¶", "x¶¶Bob:¶- paid¶¶Ann:¶- paid¶"),
        ("- a¶- b¶", "- milk¶- a¶- b¶", "- a¶- b¶- milk¶", "- a¶- b¶- milk¶"),
        ("-¶", "- mine¶", "- theirs¶", "- theirs¶- mine¶"),
        ("- a¶", "- a¶- mine¶", "- a¶¶Theirs.¶", "- a¶- mine¶¶Theirs.¶"),
        # Deletions.
        (f"x¶¶{TABLE}| a | 1 |¶", "x¶", f"x¶¶{TABLE}| a | 1 |¶| b | 2 |¶", f"x¶¶{TABLE}| b | 2 |¶"),
        (
            DIARY + WORK,
            WORK,
            f"{DIARY}\t- doctor¶{WORK}",
            f"- Diary¶  visibility:: secret¶\t- doctor¶{WORK}",
        ),
        ("a¶¶## H¶¶b¶¶c¶", "a¶¶b¶¶c¶", "a¶¶## H¶¶b¶¶c!¶", "a¶¶b¶¶c!¶"),
        ("## A¶a¶- x¶", "## A¶a¶- x!¶", "## A¶a¶¶## B¶", "## A¶a¶- x!¶¶## B¶"),
        # m7, and its kind.
        (
            THREE,
            THREE.replace("roof", "tap"),
            THREE.replace("Monday", "Friday"),
            "The tap leaks. We rang a builder. He comes on Friday.",
        ),
        (
            THREE,
            THREE.replace("roof", "tap"),
            THREE.replace("builder", "plumber"),
            "The tap leaks. We rang a plumber. He comes on Monday.",
        ),
        (
            THREE,
            THREE.replace(". He", ".¶¶He"),
            THREE.replace("Monday", "Friday"),
            "The roof leaks. We rang a builder.¶¶He comes on Friday.",
        ),
        (THREE, f"{THREE} ^id", f"{THREE} Pay him.", f"{THREE} Pay him. ^id"),
        (
            "雨が降る。傘がない。",
            "雪が降る。傘がない。",
            "雨が降る。傘がある。",
            "雪が降る。傘がある。",
        ),
        ("1. one¶2. two¶", "1. new¶2. one¶3. two¶", "1. one¶2. two!¶", "1. new¶2. one¶3. two!¶"),
        ("```¶a¶b¶c¶```¶", "```¶A¶b¶c¶```¶", "```¶a¶b¶C¶```¶", "```¶A¶b¶C¶```¶"),
        ("a\r¶b¶c¶d¶", "a\r¶b!¶c¶d¶", "a\r¶b¶c¶d!¶", "a\r¶b!¶c¶d!¶"),
        # m11.
        (
            "One.¶¶Two.¶",
            "One.[^1]¶¶Two.¶¶[^1]: mine¶",
            "One.¶¶Two.[^1]¶¶[^1]: theirs¶",
            "One.[^2]¶¶Two.[^1]¶¶[^1]: theirs¶¶[^2]: mine¶",
        ),
        # Front matter.
        (
            header("t: [a]", "x: 1"),
            header("t:", "  - a", "x: 1"),
            header("t: [a, b]", "x: 1"),
            header("t:", "  - a", "  - b", "x: 1"),
        ),
        (
            header("m:", "  a: 1", "  b: 1"),
            header("m:", "  a: 2", "  b: 1"),
            header("m:", "  a: 1", "  b: 2"),
            header("m:", "  a: 2", "  b: 2"),
        ),
        (header("t: 'a'"), header("t: a"), header("t: b"), header("t: b")),
    ],
)
def test_merges_without_a_dispute(base, mine, theirs, expected):
    assert merged(base, mine, theirs) == (expected, 0)


def test_m4_two_versions_of_a_line_are_one_dispute():
    sides = (
        "- Date: TBD¶",
        "- Date: Friday 12 March at noon¶- Band: booked¶",
        "- Date: first Monday of April¶- Food: soup¶",
    )
    both_new = "- Food: soup¶- Band: booked¶"
    assert merged(*sides) == (f"- Date: Friday 12 March at noon¶{both_new}", 1)
    assert merged(*sides, keep="theirs") == (f"- Date: first Monday of April¶{both_new}", 1)


@pytest.mark.parametrize(
    ("base", "mine", "theirs"),
    [
        (
            header("location: [48.1, 11.5]"),
            header("location: [48.2, 11.5]"),
            header("location: [47.9, 11.5]"),
        ),
        (
            header("location: [48.1, 11.5]"),
            header("location: [48.2, 11.5]"),
            header("location: [48.1, 11.6]"),
        ),
        (header("reps: [8, 8, 8]"), header("reps: [8, 8, 8, 6]"), header("reps: [10, 8, 8, 8]")),
        (header("status: [open]"), header("status: [done]"), header("status: [dropped]")),
        (header("due: 2026-03-01"), header("due: 2026-03-02"), header("due: 2026-03-03")),
        (
            header("modified: 01/02/2026"),
            header("modified: 03/02/2026"),
            header("modified: 02/03/2026"),
        ),
        ("Take 5 mg once a day.", "Take 10 mg once a day.", "Take 5 mg twice a day."),
        ("Take 5 mg. once a day.", "Take 10 mg. once a day.", "Take 5 mg. twice a day."),
        ("Ask Dr. Li on Monday.", "Tell Dr. Li on Monday.", "Ask Dr. Li on Friday."),
        ("- soon¶", "- Friday at noon¶- bring wine¶", "- in April¶- soup first¶"),
        (
            "ring the bank on Monday¶b¶c¶",
            "b¶c¶ring the bank on Friday¶",
            "ring the bank on Tuesday¶b¶c¶",
        ),
    ],
)
def test_m5_m6_what_is_not_certain_is_a_dispute(base, mine, theirs):
    assert merged(base, mine, theirs) == (mine, 1)


def test_a_property_that_both_added_in_different_places_stands_once():
    sides = "- b¶  x:: 1¶", "- b¶  k:: 1¶  x:: 1¶", "- b¶  x:: 1¶  k:: 2¶"
    assert merged(*sides) == ("- b¶  x:: 1¶  k:: 1¶", 1)


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "expected"),
    [
        pytest.param(
            "## May¶### Here¶### Do¶",
            "## May¶### Here¶### Do¶- ring Ola¶",
            "## May¶### Here¶## June¶### Here¶### Do¶",
            "## May¶### Here¶### Do¶- ring Ola¶## June¶### Here¶### Do¶",
            id="an empty subheading is removed, and the template brings it again",
        ),
        pytest.param(
            "# Log¶## May¶### Do¶- paint¶### Costs¶- nails¶## End¶Bye¶",
            "# Log¶## May¶### Do¶- ring Ola¶- paint¶### Costs¶- nails¶## End¶Bye¶",
            "# Log¶## Week 23¶### Present¶- Mina¶## End¶Bye¶",
            "# Log¶## Week 23¶### Present¶- Mina¶## May¶### Do¶- ring Ola¶## End¶Bye¶",
            id="a new section has a subheading like one of a deleted section",
        ),
        pytest.param(
            "## A¶one¶two¶three¶- x¶## B¶- fence¶",
            "## B¶## A¶one¶two¶three¶- x¶- ring Ola¶",
            "## A¶one¶two¶three¶- x¶## B¶- fence is rotten¶",
            "## B¶- fence is rotten¶## A¶one¶two¶three¶- x¶- ring Ola¶",
            id="a line is cut from a moved section, and another is added where that stood",
        ),
    ],
)
def test_a_new_line_stays_in_its_section(base, mine, theirs, expected):
    assert merged(base, mine, theirs) == (expected, 0)


def test_every_line_stays_in_its_block_whatever_both_sides_do():
    for seed in range(int(os.environ.get("MERGE_SEEDS", "150"))):
        rng = random.Random(seed)
        base = structured_notes.new_note(rng)
        for _ in range(12):
            base = structured_notes.edited(rng, base)
        mine, theirs = base, base
        for _ in range(rng.choice([1, 2, 3, 4, 12, 20])):
            mine, theirs = (structured_notes.edited(rng, side) for side in (mine, theirs))
        text, disputes = merged(*("¶".join(side) for side in (base, mine, theirs)))
        lines = text.split("¶")
        assert structured_notes.misplaced(lines) == [], seed
        assert set(mine) - set(base) <= set(lines), seed
        assert disputes or set(theirs) - set(base) <= set(lines), seed
        ids = structured_notes.own_ids(lines)
        assert len(ids) == len(set(ids)), seed


def test_disputes_in_one_line_are_separate_and_spare_its_other_edits():
    mine = THREE.replace("roof", "tap").replace("Monday", "Friday")
    theirs = "The bath leaks. We rang a plumber. He comes on Sunday."
    assert merged(THREE, mine, theirs) == (mine.replace("builder", "plumber"), 2)


@pytest.mark.parametrize(
    ("key", "old", "early", "late"),
    [
        ("modified", "2026-03-01T09:00", "2026-03-02T08:00", "2026-03-02T10:00"),
        ("updated", "2026-03-01 09:00:00", "2026-03-02T12:00:00+09:00", "2026-03-02T10:00:00Z"),
        (
            "date modified",
            "x",
            "Monday, March 2nd 2026, 9:00:00 am",
            "Monday, March 2nd 2026, 1:00:00 pm",
        ),
        ("created", "2026-03-05", "2026-03-01", "2026-03-02"),
    ],
)
def test_m8_time_stamps_settle_themselves(key, old, early, late):
    def note(stamp, first="one", last="two"):
        return f"{header(f'{key}: {stamp}')}{first}¶{last}¶"

    expected = note(early if key == "created" else late, "1", "2"), 0
    assert merged(note(old), note(early, first="1"), note(late, last="2")) == expected
    assert merged(note(old), note(late, first="1"), note(early, last="2")) == expected


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_m9_settings_merge_by_key_and_keep_their_layout(indent):
    base = {f"key{n}": n for n in range(12)} | {"plugins": ["a"]}
    mine, theirs = {"key0": "é", "plugins": ["a", "m"]}, {"key11": True, "plugins": ["a", "t"]}
    both = mine | theirs | {"plugins": ["a", "m", "t"]}
    *sides, expected = (
        json.dumps(base | each, indent=indent, ensure_ascii=False).replace("\n", "¶")
        for each in ({}, mine, theirs, both)
    )
    assert merged(*sides, path=".obsidian/app.json") == (expected, 0)


def canvas(*nodes, edges=()):
    rows = [
        ",¶".join(f"\t\t{json.dumps(each, separators=(',', ':'))}" for each in part)
        for part in (nodes, edges)
    ]
    arrows = f"[¶{rows[1]}¶\t]" if edges else "[]"
    return f'{{¶\t"nodes":[¶{rows[0]}¶\t],¶\t"edges":{arrows}¶}}'


def card(name, **changes):
    return {"id": name, "type": "text", "text": THREE, "x": 0, "y": 0} | changes


ARROW = [{"id": "e", "fromNode": "a", "toNode": "b"}]


@pytest.mark.parametrize(
    ("sides", "expected", "disputes"),
    [
        (
            [canvas(card("a")), canvas(card("a"), card("m")), canvas(card("a"), card("t"))],
            canvas(card("a"), card("t"), card("m")),
            0,
        ),
        (
            [
                canvas(card("a")),
                canvas(card("a", x=5, text=f"Oh! {THREE}")),
                canvas(card("a", text=f"{THREE} Go.")),
            ],
            canvas(card("a", x=5, text=f"Oh! {THREE} Go.")),
            0,
        ),
        (
            [
                canvas(card("a"), card("b")),
                canvas(card("a")),
                canvas(card("a"), card("b"), edges=ARROW),
            ],
            canvas(card("a"), card("b"), edges=ARROW),
            0,
        ),
        (
            [canvas(card("a")), canvas(card("a", x=5)), canvas(card("a", y=5), card("t"))],
            canvas(card("a", x=5), card("t")),
            1,
        ),
    ],
)
def test_m10_canvases_merge_by_card(sides, expected, disputes):
    assert merged(*sides, path="b.canvas") == (expected, disputes)


def test_bases_merge_by_key_and_by_view():
    base = "filters:¶  and:¶    - a¶views:¶  - type: table¶    name: All¶    order:¶      - x¶"
    mine = f"{base}      - mine¶  - type: cards¶    name: Mine¶"
    theirs = f"{base}      - theirs¶".replace("- a¶", "- a¶    - b¶")
    text, disputes = merged(base, mine, theirs, path="Books.base")
    assert disputes == 0
    assert yaml.safe_load(text.replace("¶", "\n")) == {
        "filters": {"and": ["a", "b"]},
        "views": [
            {"type": "table", "name": "All", "order": ["x", "mine", "theirs"]},
            {"type": "cards", "name": "Mine"},
        ],
    }


@pytest.mark.parametrize("path", ["custom.css", "logseq/config.edn", "commented.json"])
def test_other_text_merges_where_git_does(path):
    assert merged("a¶b¶c¶", "A¶b¶c¶", "a¶b¶C¶", path=path) == ("A¶b¶C¶", 0)
    assert merged("a¶b¶c¶", "A¶b¶c¶", "B¶b¶C¶", path=path) == ("A¶b¶c¶", 1)


@pytest.mark.parametrize("keep", ["mine", "theirs", "both"])
def test_merged_front_matter_parses_and_has_each_key_once(keep):
    values = [
        " 1",
        " [a, b]",
        " [b, 'c, d']",
        "¶  - a¶  - c",
        "¶- b",
        "¶  k: 1",
        "¶    j: [x]",
        " |¶  text",
        "",
        " &x a",
    ]
    rng = random.Random(keep)
    for _ in range(200):
        sides = [
            header(*(f"{key}:{rng.choice(values)}" for key in rng.sample("pqr", 2)))
            for _ in range(3)
        ]
        inner = merged(*sides, keep=keep)[0].replace("¶", "\n").split("---")[1]
        if inner.count("&x") < 2:
            keys = [key.value for key, _ in yaml.compose(inner).value] if inner.strip() else []
            assert len(keys) == len(set(keys)), sides


def test_an_addition_stays_in_its_section_when_another_section_gains_that_subheading():
    base = b"## One\n### Present\n- Ann\n### Actions\n- ring\n## Two\n### Costs\n- tea\n"
    mine = base.replace(b"- Ann\n", b"- Ann\n- Bob\n")
    theirs = b"## One\n### Actions\n- ring\n## Two\n### Present\n- Kim\n### Costs\n- tea\n"
    expected = theirs.replace(b"## One\n", b"## One\n### Present\n- Bob\n")
    assert merge_note(base, mine, theirs) == (expected, False)


def test_an_addition_under_an_empty_subheading_stays_out_of_a_new_section_that_repeats_it():
    one, two = b"## One\n### Present\n- Ann\n", b"## Two\n### Present\n### Costs\n- tea\n"
    three = b"## Three\n### Present\n- Kim\n"
    filled, shortened = (
        two.replace(b"### Present\n", new) for new in (b"### Present\n- Bob\n", b"")
    )
    merged = merge_note(one + two, one + filled, shortened + one + three)
    assert merged == (filled + one + three, False)


def test_a_deleted_section_returns_with_its_headings_though_a_new_one_resembles_them():
    kept, gone = b"## One\n- Ann\n", b"## Two\n### Actions\n- ring\n"
    costs, added = b"### Costs\n\n| Tea | 1 |\n", b"\t- on Monday\n"
    merged, has_conflict = merge_note(kept + gone, kept + gone + added, kept + costs)
    assert (merged, has_conflict) == (kept + costs + b"\n" + gone + added, False)


def test_a_new_section_stays_whole_when_its_lines_resemble_deleted_ones():
    one = b"## One\n### Present\n- Ann\n### Actions\n- ring the plumber on Monday\n"
    two = b"## Two\n### Present\n- Bob\n- Eve\n### Actions\n- pay the invoice\n- buy tea\n"
    three = b"## Three\n### Present\n- Kim\n### Actions\n- ring the plumber on Friday\n"
    four = b"## Four\n### Present\n- Lee\n"
    shortened = one.partition(b"### Actions")[0]
    merged, has_conflict = merge_note(one + two, four + one + two, three + two + shortened)
    assert not has_conflict
    assert [merged.count(section) for section in (shortened, two, three, four)] == [1, 1, 1, 1]


@pytest.mark.parametrize(
    "comment",
    ["<!--¶# Log¶{} hidden¶-->", "%%¶# Log¶¶{} hidden¶%%"],
)
def test_comments_that_both_sides_added_stay_whole(comment):
    mine, theirs = (f"{side} text¶¶{comment.format(side)}¶" for side in ("alpha", "beta"))
    text, disputes = merged("Intro¶", f"Intro¶¶{mine}", f"Intro¶¶{theirs}")
    assert (text, disputes) == (f"Intro¶¶{theirs}¶{mine}", 0)
