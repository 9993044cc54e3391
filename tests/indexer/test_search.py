import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import labels, view_of


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("😀 She tried running.", "try runs", ["tried", "running"]),
        ("Une crème à l’École", "CREME ecole", ["crème", "École"]),
        ("cre\u0300me", "crème", ["cre\u0300me"]),
        ("Die Straße, ein Æon", "strasse aeon", ["Straße", "Æon"]),
        ("Καφές και ёлка", "καφες елка", ["Καφές", "ёлка"]),
        ("МОСКВА, Москва и москва", "москва", ["МОСКВА", "Москва", "москва"]),
        ("graph viewer, Graph View", '"graph view"', ["Graph View"]),
        ("an old graph\nview", '"graph view"', ["graph"]),
        ("明天去图书馆借Python书", "图书 python", ["图书", "Python"]),
        ("駅前で珈琲を飲む", "珈琲", ["珈琲"]),
        ("ฉันชอบกินข้าว", "ข้าว", ["ข้าว"]),
        ("view graph, graph view", '"graph view"', ["graph view"]),
        ("I don't know [[a:b]]", "don't [[a:b (", ["don't", "a:b"]),
        ("x " * 500 + "walrus " + "y " * 500, "walrus", ["walrus"]),
    ],
)
def test_highlights_are_exact(text, query, marked):
    (hit,) = view_of({"n.md": f"first line\n{text}"}).find(query).cards
    assert ([hit.snippet[a:b] for a, b in hit.highlights], hit.line) == (marked, 2)


def test_a_word_that_only_begins_like_the_query_does_not_take_the_snippet():
    view = view_of({"n.md": "a derelict dog\n" * 20 + "dog und der Hund", "m.md": "dog"})
    (hit,) = view.find("der dog").cards
    assert (hit.line, hit.snippet) == (21, "dog und der Hund")


def test_every_part_of_a_note_is_searched_and_the_title_counts_most():
    view = view_of(
        {
            ".obsidian/templates.json": '{"folder": "T"}',
            "T/template.md": "walrus",
            "body.md": "walrus",
            "heading.md": "# walrus",
            "property.md": "---\nkey: walrus\n---",
            "alias.md": "---\naliases: [walrus ivory]\n---",
            "Walrus.md": "",
            "key.md": "---\nwalrus: 2027\n---",
        }
    )
    found = labels(view.find("walrus"))
    assert (found[0], sorted(found[1:-1]), found[-1]) == (
        "Walrus",
        ["alias", "body", "heading", "key", "property"],
        "template",
    )


def test_all_words_must_occur_and_ties_go_by_path():
    view = view_of({**{f"{n:03}.md": "red fox" for n in reversed(range(60))}, "x.md": "red hen"})
    assert labels(view.find("fox red", k=3, offset=40)) == ["040", "041", "042"]
    assert labels(view.find("red -fox")) == ["x"]
    assert view.find("fox hen").cards == view.find("red", k=0).cards == []


def test_statement_files_are_found_by_entity():
    view = view_of(
        {
            "x.lmd": "## One\n[[One]]\n>>what: tea\n\n## Two\n[[Two]]\n>>what: walrus",
            "j.md": "[[Three]] >>k: v",
        }
    )
    (hit,) = view.find("walrus").cards
    assert (hit.label, hit.path, hit.found_in, hit.line) == ("Two", None, "x.lmd", 7)
    assert labels(view.find("three")) == ["Three", "j"]


@given(
    st.text(st.sampled_from('a "-()[]:*/\\é図\0\u0301') | st.characters(codec="utf-8"), max_size=20)
)
def test_any_text_is_a_query(query):
    for hit in view_of({"n.md": query or "a"}).find(query).cards:
        assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.highlights)
