"""Where a field starts, what it binds to, and what is only prose."""

import pytest

from support import fields, problems, view_of


def stated(text, path="Note.md"):
    """Every entity's fields."""
    view = view_of({path: text})
    return {card.label: card.fields for card in view.anchors().cards if card.fields}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[[A]] >>type: decision >>status: shipping",
            {"A": {"type": "decision", "status": "shipping"}},
        ),
        (">>mood: calm", {"Note": {"mood": "calm"}}),
        ("- >>a: 1\n  1. >>b: 2\n\t>>c:3", {"Note": {"a": "1", "b": "2", "c": "3"}}),
        (">>상태: 완료", {"Note": {"상태": "완료"}}),
        ("[[A]] and [[B]] >>k: v", {"B": {"k": "v"}}),
        ("[[A]] >>see: [[B]] >>k: v", {"A": {"see": "[[B]]", "k": "v"}}),
        ("[[A]] >>a: 1\nprose\n\n>>b: 2", {"A": {"a": "1", "b": "2"}}),
        ("- [[A]]\n  - >>k: v", {"A": {"k": "v"}}),
        ("I saw [[A]] today\n>>k: v", {"Note": {"k": "v"}}),
        ("[[A]]\n# Next\n>>k: v", {"Note": {"k": "v"}}),
        ("![[photo.png]]\n>>k: v", {"Note": {"k": "v"}}),
        (">>run: `make >>log: x` %%why%%", {"Note": {"run": "`make >>log: x`"}}),
        (">>Status: Done >>imdbId: tt1", {"Note": {"status": "Done", "imdbId": "tt1"}}),
        ("[[! A]] >>k: v\n[[!B]] >>k: v", {"A": {"k": "v"}, "!B": {"k": "v"}}),
        ("[[A]]\xa0>>k:\xa0v", {"A": {"k": "v"}}),
        ("It cost $5 >>k: v and $6", {"Note": {"k": "v and $6"}}),
        ("rating:: 8\n**Read on**:: Monday", {"Note": {"rating": "8", "read-on": "Monday"}}),
        (
            "Met [[A]] [mood:: good] and [[B]] (age:: 7).",
            {"Note": {"mood": "good", "age": "7"}},
        ),
        ("[[A]] >>status: done ^a1b2c3", {"A": {"status": "done"}}),
        ("| [[A]] | >>k: [[B\\|b]] | y |", {"A": {"k": "[[B\\|b]]"}}),
        ("[[A]] status:: done", {"A": {"status": "done"}}),
        ("[by:: [[B]]] [year:: 1999]", {"Note": {"by": "[[B]]", "year": "1999"}}),
        ("- item\n  ```\n  >>a: 1\n- next\n>>b: 2", {"Note": {"b": "2"}}),
        ("> ```\n> code\n\n>>b: 2", {"Note": {"b": "2"}}),
        ("````\n```\n>>a: 1\n```\n````\n>>b: 2", {"Note": {"b": "2"}}),
    ],
)
def test_binding(text, expected):
    assert stated(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a>>b: c",
        ">>1st: no",
        ">>two words: no",
        ">> key: a nested quote",
        "> >>key: in a quote",
        ">>empty:",
        "`x >>key: v`",
        "```\n>>key: v\n```",
        "~~~\n>>key: v",
        "text\n\n    >>key: v",
        "$$\n>>key: v\n$$",
        "$a >>key: v$",
        "%%\n>>key: v\n%%",
        "<!-- >>key: v -->",
        "- [ ] call [due:: Monday]",
        "std::vector is a container (see std::array)",
        "Use [Vec::new](https://example.com) on (fe80::1) or (addr ::1)",
        "What is the capital of France::Paris",
        "@@ -1,2 +1,2 @@",
    ],
)
def test_prose_states_nothing(text):
    assert stated(text) == {}
    assert problems(view_of({"Note.md": text})) == []


def test_fault_22_ordinary_writing_is_not_notation():
    text = "> [!tip] Soak beans\n\n- [/] half done\n- [09:15] stand-up\n- Phoned [[Garage]] twice"
    view = view_of({"Note.md": text})
    assert stated(text) == {}
    assert view.counts() == (1, 2, 0)
    assert [link.target for link in view.links("Note").outgoing] == ["Garage"]


def test_lmd_files_are_literal_and_no_entities():
    text = "## Heading\n[[!C# a|b/c: d]]\n## Another\n>>what: costs $5 >>not: a field, $6"
    assert stated(text, "x.lmd") == {"C# a|b/c: d": {"what": "costs $5 >>not: a field, $6"}}
    assert view_of({"x.lmd": text}).counts() == (1, 1, 0)


def test_a_field_about_nothing_is_reported():
    assert problems(view_of({"x.lmd": "prose\n>>k: v"})) == [("x.lmd", 2, "no-subject")]


def test_streams_decode_character_references():
    text = "[[a&#93;&#93;b]] >>note: one&#10;&#62;&#62;two: &#38;#10; %% >>k: v\n[[c]] >>k: %%"
    assert stated(text, "laplas/streams/s.md") == {
        "a]]b": {"note": "one\n>>two: &#10; %%", "k": "v"},
        "c": {"k": "%%"},
    }
    assert stated(">>note: &#10;") == {"Note": {"note": "&#10;"}}


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("type:", "Type:").replace("because", "BECAUSE"),
        lambda text: text.replace("  - ", "\t- "),
        lambda text: text.replace(": ", ":\xa0"),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(resave):
    clean = (
        "---\ntype: decision\ntags:\n  - a\n---\n# 2026-01-02\n>>because: [[B]]\n@@note\nHm.\n@@\n"
    )
    assert view_of({"A.md": resave(clean)}).expand("A") == view_of({"A.md": clean}).expand("A")


def test_templates_are_notes_that_state_nothing():
    view = view_of("""
        == .obsidian/templates.json
        {"folder": "Templates"}
        == .obsidian/plugins/templater-obsidian/data.json
        {"templates_folder": "More/"}
        == Templates/Walrus.md
        ---
        type: decision
        bad: a: b
        ---
        walrus [[{{title}}]] [[Tusk]] >>k: v
        == More/T.md
        @@todo
        == Tusk.md
        Long text that names a walrus once. [[Walrus]]
    """)
    assert (fields(view, "Walrus"), fields(view, "Tusk"), problems(view)) == ({}, {}, [])
    assert view.counts() == (3, 3, 0)
    assert view.links("Tusk").outgoing[0].path == "Templates/Walrus.md"


def test_tags():
    view = view_of(
        {"N.md": "---\ntags: [a/b, '#c']\nx: 'no #tag'\n---\n#d #1984 x#no `#code` #日本 #y1"}
    )
    assert view.expand("N").card.tags == ["a/b", "c", "d", "日本", "y1"]
