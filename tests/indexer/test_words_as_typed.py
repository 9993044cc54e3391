"""Words, properties and files as people really write and look for them."""

import json
from datetime import datetime

import pytest

from laplasd_indexer import Index, Settings
from support import Memory, labels, view_of


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("C++", "c++"),
        ("F#", "F#"),
        ("v2.10.3", "2.10.3"),
        ("2.10.3", "v2.10.3"),
        ("שָׁלוֹם", "שלום"),
        ("שלום", "שָׁלוֹם"),
        ("أَحْمَد", "احمد"),
        ("اسلام", "إسلام"),
        ("كتـــاب", "کتاب"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        ("ガイド", "ｶﾞｲﾄﾞ"),
        ("ＰＤＦ", "pdf"),
        ("GitHub", "github"),
    ],
)
def test_another_spelling_is_an_exact_hit(written, typed):
    view = view_of({"n.md": f"first\nsee {written} here", "other.md": "plan C, F, 2.10.4, 3.10.2"})
    (hit,) = view.find(typed).cards
    assert (hit.matched, hit.line, marked(hit)) == ("exact", 2, [written])


@pytest.mark.parametrize("invisible", "\u00ad\u034f\u200b\u202a\u2060\u2069\ufeff")
def test_an_invisible_character_splits_no_word(invisible):
    (hit,) = view_of({"n.md": f"see wal{invisible}rus here"}).find('"walrus"').cards
    assert marked(hit) == [f"wal{invisible}rus"]


def test_signs_tell_names_apart():
    view = view_of(
        {"a.md": "Modern C++17.", "b.md": "I like C#.", "c.md": "Vitamin C, [[Plan C#Costs]]"}
    )
    assert [labels(view.find(query)) for query in ("C++", "C#", "C ")] == [["a"], ["b"], ["c"]]


def test_compounds_follow_the_whole_word_also_after_a_save():
    files = {"a.md": "Die Stromrechnung, die Stromrechnung", "b.md": "Eine Rechnung kam heute an"}
    with Index(Memory(files), Settings()) as index:
        index.reconcile()
        with index.view() as view:
            hits = view.find("Rechnung").cards
        assert [(hit.matched, marked(hit)[0]) for hit in hits] == [
            ("exact", "Rechnung"),
            ("inside", "Stromrechnung"),
        ]
        files["a.md"], files["c.md"] = "bezahlt", "Arztrechnung"
        index.reconcile()
        with index.view() as view:
            assert labels(view.find("Rechnung")) == ["b", "c"]


@pytest.mark.parametrize("typed", ["cài đặd", "cài đặ", "càu đặt", "cai dad"])
def test_a_typo_in_a_short_syllable(typed):
    assert labels(view_of({"a.md": "Cài đặt", "b.md": "Chủ đề"}).find(typed)) == ["a"]


def test_three_words_also_find_notes_with_some_of_them_but_two_do_not():
    view = view_of({"a.md": "boiler service invoice", "b.md": "boiler service", "c.md": "garden"})
    hits = view.find("boiler service invoice").cards
    assert [(hit.label, hit.matched) for hit in hits] == [("a", "exact"), ("b", "some")]
    assert labels(view.find("pay an invoice")) == ["a"]
    assert labels(view.find("service invoice")) == ["a"]
    assert labels(view.find('"boiler" "service" "invoice"')) == ["a"]


def test_a_note_on_the_subject_beats_a_long_one_that_happens_to_have_every_word():
    filler = "Nothing else happened that day. " * 60
    files = {f"Day {n}.md": "A walk, and then the garden." for n in range(20)}
    files["Diary.md"] = f"{filler} boiler {filler} yearly {filler} service"
    files["Boiler.md"] = "The boiler had its service in May."
    assert labels(view_of(files).find("yearly boiler service")) == ["Boiler", "Diary"]


@pytest.mark.parametrize(
    ("query", "matched"),
    [
        ("new boiler invoi", "prefix"),
        ("new bolier invoice", "typo"),
        ("new gas rechnung", "inside"),
    ],
)
def test_a_sentence_says_how_its_words_were_guessed(query, matched):
    view = view_of({"a.md": "new gas boiler invoice Stromrechnung"})
    assert [hit.matched for hit in view.find(query).cards] == [matched]


@pytest.mark.parametrize(
    "about", ["---\ndescription: the boiler\n---\n{filler}", "description the boiler {filler}"]
)
def test_a_word_counts_more_in_a_description_or_at_the_start(about):
    filler = "Nothing else happened that day. " * 20
    files = {"a.md": f"{filler} boiler", "b.md": about.format(filler=filler)}
    assert labels(view_of(files).find("boiler")) == ["b", "a"]


def test_a_word_that_few_titles_have_counts_there_though_most_notes_use_it():
    files = {f"Day {n}.md": "We opened a window." for n in range(20)}
    files |= {f"Day {n}.md": "We opened the window, then a second one." for n in range(8)}
    files["Roof window.md"] = "It is a window."
    assert labels(view_of(files).find("second attic window"))[0] == "Roof window"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("[aliases]", ["blank", "list", "named"]),
        ("[aliases:null]", ["blank"]),
        ("[aliases:null OR Ada]", ["blank", "named"]),
        ("-[aliases]", ["none"]),
    ],
)
def test_empty_properties_as_in_obsidian(query, expected):
    values = {"blank": "", "list": "[]", "named": "Ada"}
    files = {f"{name}.md": f"---\naliases: {value}\n---\n" for name, value in values.items()}
    assert sorted(labels(view_of(files | {"none.md": "text"}).find(query))) == expected


def test_a_drawing_is_found_by_its_text_and_not_its_json():
    data = json.dumps({"elements": [{"text": "boiler", "backgroundColor": "transparent"}]})
    note = (
        "---\nexcalidraw-plugin: parsed\n---\n==⚠  Switch to EXCALIDRAW VIEW ⚠==\n\n"
        f"# Text Elements\nboiler ^Ab3dEf9h\n\n%%\n# Drawing\n```json\n{data}\n```\n%%"
    )
    view = view_of({"Heating.md": note, "Cellar.excalidraw": data})
    hits = view.find("boiler").cards
    assert [(hit.found_in, hit.line) for hit in hits] == [
        ("Heating.md", 7),
        ("Cellar.excalidraw", 1),
    ]
    assert view.find("transparent").cards == view.find("switch").cards == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("boiler", ["Boiler.md", "scans/boiler receipt.png"]),
        ("receipt.png", ["scans/boiler receipt.png"]),
        ("file:.png", ["scans/boiler receipt.png"]),
        ("unread", ["Books.base"]),
        ("-walrus", ["Boiler.md"]),
    ],
)
def test_attachments_and_bases_are_found_after_notes(query, expected):
    base = "views:\n  - type: table\n    name: Unread"
    view = view_of({"Boiler.md": "", "scans/boiler receipt.png": b"\x89PNG", "Books.base": base})
    assert [hit.found_in for hit in view.find(query).cards] == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('planted after:"10 days ago"', ["2026-03-09"]),
        ("after:10 days ago planted", ["2026-03-09"]),
        ("planted before:last week", ["2026-01-05"]),
        ("date:yesterday", ["2026-03-09"]),
        ("planted after:yesterday", []),
    ],
)
def test_date_operators_take_relative_dates(query, expected):
    view = view_of({"2026-03-09.md": "planted beans", "2026-01-05.md": "planted garlic"})
    assert labels(view.find(query, now=datetime(2026, 3, 10, 9))) == expected
