"""Edges, why-chains, flags and typed recall."""

import json

import pytest

from laplasd_indexer import Criteria
from support import labels, problems, view_of


@pytest.mark.parametrize(
    ("text", "role"),
    [
        *(
            (f"[[Child]] ->({role}) [[Parent]]", role)
            for role in ("derived-from", "supersedes", "closes")
        ),
        ("[[Parent]] →(supports) [[Child]]", "supports"),
        ("[[Parent]] --> (Raises) [[Child]]", "raises"),
        *(
            (f"[[Child]] >>{key}: [[Parent]]", "derived-from")
            for key in ("because", "Derived_From", "derivedfrom", "source")
        ),
        ("[[Parent]] >>led-to: [[Child]]", "derived-from"),
        ("[[Parent]] >>superseded_by: [[Child]]", "supersedes"),
        ("[[Parent]] >>closed-by: [[Child]]", "closes"),
        ("[[Child]] >>supported-by: [[Parent|label]]", "supports"),
        ("[[Child]] [raised-by:: [[Parent#Heading]]]", "raises"),
    ],
)
def test_roles_and_their_direction(text, role):
    view = view_of({"j.md": f"\n{text}", ".laplas/config.yaml": "roles: {source: derived-from}"})
    chain = view.why("Child")
    assert [(card.label, card.role, card.depth) for card in chain.cards] == [("Parent", role, 1)]
    assert [(e.parent, e.child, e.path, e.line) for e in chain.edges] == [
        ("parent", "child", "j.md", 2)
    ]
    assert view.why("Parent").cards == []


def test_arrows_as_people_write_them():
    view = view_of({"j.md": "**[[A]]** ->(because) **[[B]]**, [[C]] and [[D]], unlike [[E]]"})
    assert labels(view.why("A")) == ["B", "C", "D"]


@pytest.mark.parametrize(
    "text",
    [
        "[[A]] >>type: insight ->(supports) [[B]]",
        ">>derived from: [[B]]",
        "---\nsupersedes: B\n---",
    ],
)
def test_a_causal_statement_that_makes_no_edge_is_reported(text):
    assert [code for *_, code in problems(view_of({"A.md": text, "B.md": ""}))] == ["unread-edge"]


def test_other_edges_are_no_reasons():
    files = {
        "j.md": (
            "[[A]] ->(uses) [[B]]\n[[A]] -> [[Menu]]\n"
            "[[A]] >>supported-by: [[C]]\n[[A]] >>up: [[D]]"
        ),
        "k.lmd": "[[A]] -> [[E]]",
        ".laplas/config.yaml": "roles:\n  supported-by: none\n  up: part_of",
    }
    view = view_of(files)
    assert view.why("A").cards == []
    assert [(s.rel, s.target_label, s.direction) for s in view.expand("A").card.stubs] == [
        ("part_of", "D", "parent"),
        ("related", "E", "neighbor"),
        ("uses", "B", "neighbor"),
    ]


def test_parents_come_first_and_ties_go_by_id():
    view = view_of(
        {
            "j.md": (
                "[[X]] >>because: [[a]] [[c]] [[b]]\n[[a]] >>because: [[c]]\n[[c]] >>because: [[z]]"
            )
        }
    )
    assert [(c.label, c.depth) for c in view.why("X").cards] == [
        ("b", 1),
        ("z", 2),
        ("c", 1),
        ("a", 1),
    ]
    assert (labels(view.why("X", depth=1)), view.why("X", depth=1).truncated) == (
        ["b", "c", "a"],
        True,
    )
    assert not view.why("X", depth=2).truncated


def test_a_cycle_ends_and_is_reported():
    view = view_of(
        {"A.md": ">>because: [[B]]", "B.md": ">>because: [[C]]", "C.md": "\n>>because: [[A]]"}
    )
    assert (labels(view.why("A")), len(view.why("A").edges)) == (["C", "B"], 3)
    assert problems(view) == [("C.md", 2, "causal-cycle")]


def test_a_long_chain_needs_no_recursion():
    view = view_of({"x.lmd": "\n".join(f"[[n{n}]] ->(because) [[n{n + 1}]]" for n in range(3000))})
    assert (len(view.why("n0", depth=10**6).cards), view.why("n0", depth=10**6).truncated) == (
        2000,
        True,
    )
    assert [code for *_, code in problems(view)] == ["dangling-link"] * 2


def test_lint_of_edges():
    view = view_of(
        {
            "A.md": (
                ">>supercedes: [[B]]\n>>because: [[Typo]]\n>>because: "
                "[[scan.pdf]]\n>>author: [[Who]]\n>>because: [[B]]"
            ),
            "B.md": "",
        }
    )
    assert problems(view) == [
        ("A.md", 1, "near-role"),
        ("A.md", 2, "dangling-link"),
        ("A.md", 3, "not-an-entity"),
    ]


PROJECT = """
    == j.md
    [[Task]] >>part_of: [[Project]] >>raises: [[Raised]]
    [[Project]] >>has_goal: [[Goal]]
    [[Raised]] >>type: question
    [[Stuck]] >>type: blockers >>belongs-to: [[Goal]]
    [[Elsewhere]] >>type: question
    [[Closed]] >>type: question >>part_of: [[Project]] >>closed-by: [[Fix]]
    [[Fix]] >>type: decision >>contradicts: [[Doubt]] [[Stale]]
    [[Fresh]] >>supersedes: [[Stale]]
    == Done.md
    ---
    type: question
    status: ["[[Done|finished]]"]
    ---
"""


def test_flags():
    view = view_of(PROJECT)
    assert {card.label: card.flags for card in view.anchors().cards if card.flags} == {
        **{name: ["open"] for name in ("Raised", "Stuck", "Elsewhere")},
        "Fix": ["contradicted"],
        "Doubt": ["contradicted"],
        "Stale": ["superseded"],
    }
    assert labels(view.open_questions("Project")) == ["Raised", "Stuck"]
    assert (labels(view.conflicts()), labels(view.conflicts("Doubt"))) == (
        ["Doubt", "Fix"],
        ["Fix"],
    )
    assert [(each.role, each.target_label) for each in view.why("Fix").beside] == [
        ("contradicts", "Doubt")
    ]


@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        (Criteria(type="Questions", flags=["open"]), ["Elsewhere", "Raised"]),
        (Criteria(role="closes"), ["Fix"]),
        (Criteria(role="closed_by", target_type="decision"), ["Closed"]),
        (Criteria(target_type="question"), ["Done", "Fix", "Task"]),
        (Criteria(in_endeavor="Project", layer="subject"), ["Goal", "Task"]),
        (Criteria(fields={"Status": "done"}), ["Done"]),
        (Criteria(fields={"contradicts": "doubt"}), ["Fix"]),
    ],
)
def test_match(criteria, expected):
    assert labels(view_of(PROJECT).match(criteria)) == expected


def test_a_streams_edge_flags_a_persons_entity_only_once_approved():
    edges = "[[New]] ->(supersedes) [[Mine]]\n[[New]] ->(supersedes) [[Its own]]"
    files = {"Mine.md": "", "laplas/streams/s.md": edges}
    assert labels(view_of(files).match(Criteria(flags=["superseded"]))) == ["Its own"]
    approved = view_of({**files, "laplas/overrides.md": "[[New]] ->(supersedes) [[Mine]]"})
    assert labels(approved.match(Criteria(flags=["superseded"]))) == ["Its own", "Mine"]


def test_anchors_fall_by_degree():
    view = view_of(
        {"a.md": "[[Hub]] [[Hub]]", "b.md": "[[Hub]] [[a]]", "c.md": ">>because: [[Hub]]"}
    )
    assert [(c.label, c.degree) for c in view.anchors(3).cards] == [("Hub", 3), ("a", 2), ("b", 2)]


def test_cards_in_lists_are_bounded_and_expand_is_whole():
    view = view_of({"j.md": "\n".join(f"[[n{n}]] >>part_of: [[Hub]]" for n in range(50))})
    summary = view.anchors(1).cards[0]
    assert (len(summary.stubs), summary.abridged, len(view.expand("Hub").card.stubs)) == (
        20,
        True,
        50,
    )


@pytest.mark.parametrize("name", ["demo.lmd", "lab-canon.lmd"])
def test_the_reference_readers_ancestors(shared, name):
    view = view_of({name: (shared / "packs" / name).read_bytes()})
    expected = json.loads((shared / "packs" / "why.json").read_text())[name]
    assert {c.label: sorted(labels(view.why(c.id))) for c in view.anchors().cards} == {
        entity: sorted(ancestors) for entity, ancestors in expected.items()
    }
