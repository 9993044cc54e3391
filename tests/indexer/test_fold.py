"""Which value stands, and what removes one."""

import pytest

from laplasd_indexer import Ambiguous, Criteria, NotFound
from support import fields, labels, problems, view_of

SEED, STREAM, OVERRIDES = "laplas/seed/s.md", "laplas/streams/s.md", "laplas/overrides.md"
OLD, NEW = "## 2020-01-01\n", "## 2030-01-01\n"
WINS, LOSES = "[[X]] >>k: wins", "[[X]] >>k: loses"


@pytest.mark.parametrize(
    "files",
    [
        {SEED: NEW + LOSES, STREAM: OLD + WINS},
        {STREAM: NEW + LOSES, "a.md": WINS},
        {"X.md": "---\nk: loses\n---", OVERRIDES: WINS},
        {"X.md": "---\nk: wins\n---", "z.md": NEW + LOSES},
        {"a.md": NEW + WINS, "z.md": OLD + LOSES},
        {"a.md": OLD + WINS, "X.md": ">>k: loses"},
        {"a.md": f"{NEW}### Undated\n{WINS}", "z.md": OLD + LOSES},
        {"a.md": f"---\ncreated: 2030-01-01\n---\n{WINS}", "z.md": OLD + LOSES},
        {"a.md": f"---\ndate: 2031-01-01\n---\n{OLD}{LOSES}", "b.md": NEW + WINS},
        {"2030-01-01.md": WINS, "z.md": OLD + LOSES},
        {
            ".obsidian/daily-notes.json": '{"format": "YYYY/MMM D"}',
            "2030/Jan 1.md": WINS,
            "z.md": OLD + LOSES,
        },
        {"a.md": "# 2026-01-01T10:00\n" + WINS, "z.md": "# 2026-01-01T11:00+02:00\n" + LOSES},
        {"a.md": "# 2026-01-01T09:00-02:00\n" + WINS, "z.md": "# 2026-01-01 09:30-11:30\n" + LOSES},
        {"X.md": ">>k: wins", "z.md": LOSES},
        {"a.md": LOSES, "b.md": WINS},
        {"a.md": f"{LOSES}\n{WINS}"},
        {"a.md": "[[X]] >>K: loses >>k: wins"},
    ],
)
def test_precedence(files):
    expanded = view_of(files).expand("X")
    assert expanded.card.fields["k"] == "wins"
    assert [each.value for each in expanded.shadowed] == ["loses"]


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-04",
        "2026/3/4",
        "March 4, 2026",
        "4 Mar 2026",
        '"[[Mar 4th, 2026]]"',
        "04.03.2026",
        "Wednesday, March 4th 2026 at 9:30 pm",
    ],
)
def test_date_spellings(written):
    assert view_of({"N.md": f"---\ndate: {written}\n---"}).expand("N").card.date == "2026-03-04"


def test_a_date_that_reads_two_ways_is_reported():
    view = view_of({"A.md": "---\ndate: 03/04/2026\n---", "B.md": "---\ndate: 03/14/2026\n---"})
    assert [view.expand(name).card.date for name in "AB"] == [None, "2026-03-14"]
    assert problems(view) == [("A.md", 2, "ambiguous-date")]


def test_a_shadowed_value_is_located():
    view = view_of({"X.md": "---\nk: [a, b]\n---", "j.md": "\n[[X]] >>k: c"})
    (shadowed,) = view.expand("X").shadowed
    assert (shadowed.field, shadowed.value, shadowed.path, shadowed.line) == ("k", "c", "j.md", 2)
    assert fields(view, "X") == {"k": ["a", "b"]}
    assert problems(view) == [("j.md", 2, "shadowed-value")]


@pytest.mark.parametrize(
    ("files", "stands"),
    [
        ({OVERRIDES: "[[X]] >>retract: {}", "z.md": NEW + "{}"}, False),
        ({"a.md": "[[X]] >>retract: {}", "z.md": NEW + "{}"}, False),
        ({STREAM: NEW + "[[X]] >>retract: {}", "z.md": "{}"}, True),
        ({"a.md": OLD + "[[X]] >>retract: {}", "z.md": NEW + "{}"}, True),
    ],
)
def test_retraction(files, stands):
    def view(retracted, statement):
        return view_of(
            {p: t.format(retracted if "retract" in t else statement) for p, t in files.items()}
        )

    assert bool(fields(view("k", "[[X]] >>k: v"), "X")) == stands
    for retracted, statement in [
        ("derived-from [[Y]]", "[[Y]] >>led-to: [[X]]"),
        ("supported-by [[Y]]", "[[Y]] ->(supports) [[X]]"),
        ("because", "[[X]] >>because: [[Y]]"),
    ]:
        assert bool(view(retracted, statement).why("X").cards) == stands
        assert view(retracted, statement).counts()[2] == stands


def test_undo_skips_a_block_and_can_be_undone():
    first = "## 2026-01-01T10:00:00Z op_1\n[[X]] >>k: one\n"
    second = "## 2026-01-02T10:00:00Z op_2\n[[X]] >>k: two >>because: [[Walrus]]\n"
    undo = "## 2026-01-03T10:00:00Z op_3\n>>undoes: op_2\n"
    undone = view_of({STREAM: first + second + undo})
    assert undone.expand("X") == view_of({STREAM: first}).expand("X")
    assert (undone.counts(), undone.find("walrus").cards) == ((1, 1, 0), [])
    redone = view_of({STREAM: first + second + undo, OVERRIDES: ">>undoes: op_3"})
    assert fields(redone, "X")["k"] == "two"
    assert fields(view_of({OVERRIDES: second, STREAM: undo}), "X")["k"] == "two"


def test_aliases_accumulate_and_denote():
    view = view_of("""
        == Robert.md
        ---
        aliases: [Bob]
        ---
        == j.md
        [[bob]] >>aka: Bobby, Rob
        [[Bobby]] >>age: 7
    """)
    card = view.expand("rob").card
    assert (card.path, card.aliases, card.fields["age"]) == (
        "Robert.md",
        ["Bob", "Bobby", "Rob"],
        "7",
    )
    assert view.counts()[1] == 2
    assert [link.path for link in view.links("j").outgoing] == [None, None]  # as in Obsidian
    assert [link.line for link in view.links("Robert").backlinks] == [1, 2]


def test_a_shared_alias_denotes_neither_and_a_note_beats_an_alias():
    view = view_of(
        {
            "A.md": ">>alias: Both, C",
            "B.md": ">>alias: Both",
            "C.md": "",
            "j.md": "[[Both]] >>k: v\n[[C]] >>k: v",
        }
    )
    assert (view.expand("Both").card.path, view.expand("C").card.fields) == (None, {"k": "v"})


def test_a_retracted_alias_denotes_nothing():
    view = view_of({"A.md": ">>alias: Old", OVERRIDES: "[[A]] >>retract: alias"})
    with pytest.raises(NotFound):
        view.expand("Old")


def test_names():
    view = view_of(
        {
            "j.md": "[[ Crème ]] [[CRE\u0300ME]] [[a b]] [[a-b]] [[a_b]] ![[x.png]] [[y.pdf]]",
            "y.pdf": "",
        }
    )
    assert sorted(card.id for card in view.anchors().cards) == [
        "a b",
        "a-b",
        "a_b",
        "crème",
        "j.md",
    ]


def test_ids():
    view = view_of({"A.md": "---\nid: lp_1\n---", "B.md": "\n>>id: lp_1", "C.md": ">>id: 7"})
    assert [view.expand(name).card.id for name in ("lp_1", "B", "C")] == ["lp_1", "B.md", "C.md"]
    assert problems(view) == [("B.md", 2, "reused-id")]


def test_an_unknown_name_gets_the_nearest_and_a_shared_one_is_ambiguous():
    view = view_of({"Crème brûlée.md": "", "Москва.md": "", "x/log.md": "", "log.md": ""})
    for typed, meant in [("creme brulee", "Crème brûlée"), ("moskva", "Москва")]:
        with pytest.raises(NotFound) as error:
            view.expand(typed)
        assert error.value.candidates == [meant]
    with pytest.raises(Ambiguous) as error:
        view.expand("log")
    assert error.value.candidates == ["log.md", "x/log.md"]
    assert [view.expand(name).card.path for name in ("log.md", "x/log")] == ["log.md", "x/log.md"]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Decision", ("decision", "knowing")),
        ('["[[Books]]", "[[Hypotheses]]"]', ("hypothesis", "knowing")),
        ("[book, film]", ("book", "subject")),
        ("risks", ("risk", "knowing")),
    ],
)
def test_types_and_layers(written, expected):
    view = view_of(
        {"N.md": f"---\ntype: {written}\n---", ".laplas/config.yaml": "knowing_types: [risk]"}
    )
    card = view.expand("N").card
    assert (card.type, card.layer) == expected
    assert labels(view.match(Criteria(layer=card.layer, type=card.type))) == ["N"]


def test_thinks_fold_by_host_and_id():
    view = view_of("""
        == j.md
        @@todo on="Use SQLite" by=@mina at=2026-03-05T10:00:00Z status=done id=t1
        Moved.
        then> t0
        @[[Nightly job]]
        @@
        @@todo on="Use SQLite" at=2026-03-04T10:00:00Z status=open id=t1
        Move it. >>not: a field
        @@
        @@question at=2026-01-01
        Gone?
        @@
        @@question at=2026-01-02 deleted=yes
        Gone?
        @@
        @@question
        Which disk?
        @@
        @@note
        Never closed
    """)
    (think,) = view.expand("Use SQLite").thinks
    assert (think.body, think.by, think.status, think.then, think.mentions, think.line) == (
        "Moved.",
        "mina",
        "done",
        ["t0"],
        ["Nightly job"],
        1,
    )
    assert fields(view, "j") == {}
    assert [each.body for each in view.thinks(open_only=True).thinks] == ["Which disk?"]
    assert [each.body for each in view.thinks("sqlite moving", types=["todo"]).thinks] == ["Moved."]
    assert problems(view) == [("j.md", 18, "unclosed-think")]
