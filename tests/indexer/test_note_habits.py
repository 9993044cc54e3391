"""Notes as the users of Dataview, Obsidian and Logseq write them."""

import pytest

from support import fields, labels, problems, view_of


def test_a_repeated_dataview_key_is_a_list():
    view = view_of({"N.md": "---\nate: [egg]\n---\nate:: soup\n\n- lunch [ate:: bread]\n"})
    assert (fields(view, "N"), problems(view)) == ({"ate": ["egg", "soup", "bread"]}, [])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"N.md": ">>ate: soup\n>>ate: bread\n"}, {"ate": "bread"}),
        ({"N.md": "status:: open\nstatus:: done\n"}, {"status": "done"}),
        ({"N.md": "a:: 1\na:: 2\n", "laplas/overrides.md": "[[N]] >>a: 3\n"}, {"a": "3"}),
    ],
)
def test_other_repeats_keep_one_value(files, expected):
    assert fields(view_of(files), "N") == expected


def test_settings_with_a_key_that_is_gone_still_load(vault):
    vault.fill("== N.md\na:: 1\na:: 2\nsource:: [[M]]")
    vault.write(".laplas/config.yaml", "inline_fields: lmd\nroles: {source: derived-from}")
    assert vault.json("show", "N")["card"]["fields"]["a"] == ["1", "2"]
    assert labels(vault.json("why", "N")) == ["M"]
    assert "`inline_fields` is not a setting" in vault.text("status")


def test_a_bracketed_field_is_the_notes_unless_its_key_is_special():
    text = (
        "Walked to [[Harbour]] [steps:: 9000] (🎣:: 2) [visibility:: secret] [pay:: 5]\nmood:: calm"
    )
    view = view_of({"2026-03-04.md": text, ".laplas/config.yaml": "redact: {masked: [pay]}"})
    assert fields(view, "2026-03-04") == {"steps": "9000", "🎣": "2", "mood": "calm"}
    assert fields(view, "Harbour") == {"visibility": "secret", "pay": "5"}


@pytest.mark.parametrize("config", [{}, {"logseq/config.edn": "{}"}])
@pytest.mark.parametrize(
    "text",
    [
        "[issue #crash](https://example.org/1) #real",
        '<span style="color: #ff00aa">red</span> #real',
        "It costs $$ there.\n\n#real\n\nAnd $$ here.",
        "I am 100%% sure <!-- or not.\n\n#real\n\nWell, 90%% --> maybe.",
    ],
)
def test_only_real_tags_are_read(text, config):
    assert view_of({"N.md": text} | config).expand("N").card.tags == ["real"]


def test_blocks_of_math_and_comments_still_span_paragraphs():
    text = "$$\na #x\n\nb #y\n$$\n\n%%\n#z\n\n#w\n%%\n#real"
    assert view_of({"N.md": text}).expand("N").card.tags == ["real"]


def test_a_note_wins_over_a_file_with_no_extension():
    view = view_of({"N.md": "[[Tides]]", "Tides": "", "sea/Tides.md": ""})
    assert [link.path for link in view.links("N").outgoing] == ["sea/Tides.md"]


@pytest.mark.parametrize("page", ["N.md", "pages/N.md", "pages/deep/er/N.md"])
def test_logseq_finds_assets_from_any_folder(page):
    view = view_of({"logseq/config.edn": "{}", page: "- ![](../assets/a.png)", "assets/a.png": ""})
    assert [link.path for link in view.links("N").outgoing] == ["assets/a.png"]
