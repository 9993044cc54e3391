"""After a move, every link leads where it led before."""

import random
from unicodedata import normalize
from urllib.parse import quote

import pytest

from laplasd.editing.moving import Move
from support import view_of


def moved(files, old=None, new=None, /, **names):
    move = Move(view_of(files), paths := {old: new} if old else {}, names)
    notes = (path for path in files if path.endswith((".md", ".canvas")))
    due = {*move.concerned(), *paths}
    return {paths.get(p, p): move.text_after(p, files[p]) if p in due else files[p] for p in notes}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[old plan]] ![[Old plan#A|b]]", "[[New plan]] ![[New plan#A|b]]"),
        ("| [[Old plan\\|a]] | [[W/Old plan.md]] |", "| [[New plan\\|a]] | [[Z/New plan.md]] |"),
        ("[a](../W/Old%20plan.md#A)", "[a](../Z/New%20plan.md#A)"),
        ("[a](<W/Old plan.md>) [b](Old%20plan.md)", "[a](<Z/New plan.md>) [b](New%20plan.md)"),
        ("[a]\n\n[a]: ../W/Old%20plan.md", "[a]\n\n[a]: ../Z/New%20plan.md"),
        ('---\r\nup: "[[Old plan]]"\r\n---\r\n', '---\r\nup: "[[New plan]]"\r\n---\r\n'),
        ('@@note on="Old plan"\na\n@@', '@@note on="New plan"\na\n@@'),
        ("`[[Old plan]]`\n```\n[[Old plan]]\n```\n[[Old plan B]] Old plan", None),
        ("%% [[Old plan]] %% [a](/W/Old%20plan.md)", "%% [[New plan]] %% [a](/Z/New%20plan.md)"),
        ("`[[Old plan]]` [[Old plan]]", "`[[Old plan]]` [[New plan]]"),
    ],
)
def test_links_keep_their_form(before, after):
    files = moved({"W/Old plan.md": "", "X/N.md": before}, "W/Old plan.md", "Z/New plan.md")
    assert files["X/N.md"] == (after or before)


def test_links_to_a_namesake_are_not_taken_over():
    files = moved({"A.md": "", "W/B.md": "", "N.md": "[[A]] [[B]]"}, "A.md", "B.md")
    assert files["N.md"] == "[[B]] [[W/B]]"


def test_the_moved_note_s_own_relative_links_follow():
    files = {"A.md": "![](img/a.png) [[./B]] [[B]] [[A#Top]]", "B.md": "", "img/a.png": ""}
    assert moved(files, "A.md", "W/C.md")["W/C.md"] == "![](../img/a.png) [[../B]] [[B]] [[C#Top]]"


def test_a_link_is_renamed_only_where_the_index_reads_one():
    files = moved({"A [1] b.md": "", "N.md": "[[A [1] b]]"}, "A [1] b.md", "B.md")
    assert files["N.md"] == "[[B]]"
    files = {"logseq/config.edn": "{}", "old.md": "", "N.md": "- #old [on #old](https://a.example)"}
    assert (
        moved(files, "old.md", "new.md", old="new")["N.md"] == "- #new [on #old](https://a.example)"
    )


def test_a_canvas_follows():
    canvas = '{"nodes":[{"id":"1","type":"file","file":"%s.md"}]}'
    assert moved({"A.md": "", "M.canvas": canvas % "A"}, "A.md", "B.md")["M.canvas"] == canvas % "B"


def test_in_logseq_tags_and_the_title_follow():
    text = "tags:: x, {0}\n\n- [[{0}]] {1} #[[{0}]] [a]([[{0}]]) `[[old]]`"
    files = {"logseq/config.edn": "{}", "old.md": "title:: old", "N.md": text.format("old", "#old")}
    files = moved(files, "old.md", "new one.md", old="new one")
    assert files["N.md"] == text.format("new one", "#[[new one]]")
    assert files["new one.md"] == "title:: new one"


@pytest.mark.parametrize(
    ("style", "link"), [("shortest", "New"), ("absolute", "Z/New"), ("relative", "../Z/New")]
)
def test_a_link_that_must_change_takes_the_vault_s_format(style, link):
    files = {".obsidian/app.json": f'{{"newLinkFormat": "{style}"}}', "Old.md": "", "B.md": ""}
    after = moved(files | {"X/N.md": "[[Old]] [[B]]"}, "Old.md", "Z/New.md")
    assert after["X/N.md"] == f"[[{link}]] [[B]]"


def test_a_new_name_is_escaped_as_yaml_and_json_need():
    files = {"A.md": "", "N.md": "---\nup: '[[A]]'\nby: \"[[A]]\"\n---\n"}
    files["M.canvas"] = '{"nodes":[{"text":"\\"[[A]]\\"\\n`[[A]]`"}]}'
    after = moved(files, "A.md", "Bo's.md")
    assert after["N.md"] == "---\nup: '[[Bo''s]]'\nby: \"[[Bo's]]\"\n---\n"
    assert after["M.canvas"] == files["M.canvas"].replace("[[A]]", "[[Bo's]]", 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#old #Old/Sub, #older #a/old\n# On #OLD", "#new #new/Sub, #older #a/old\n# On #new"),
        ("`#old` https://a.example/#old [[N#old]] [a](#old) [[N| #old]]\n```\n#old\n```", None),
        ("---\ntags: [a, old] # old\nb: old\n---\n", "---\ntags: [a, new] # old\nb: old\n---\n"),
        ('---\nTags:\n- "#old/a"\n- OLD\n---\n', '---\nTags:\n- "#new/a"\n- new\n---\n'),
        ("\ufeff---\r\ntag: a old,b\r\n---\r\nold", "\ufeff---\r\ntag: a new,b\r\n---\r\nold"),
        ("---\ntags:\n  - old\n  - a\n  - new\n---\n", "---\ntags:\n  - new\n  - a\n---\n"),
        ("---\ntags: [new, old]\n---\n", "---\ntags:\n  - new\n---\n"),
        ("---\naliases: [old]\ncolor: '#old'\n---\n", None),
    ],
)
def test_a_tag_is_renamed_wherever_it_is_one(before, after):
    assert moved({"N.md": before}, old="new")["N.md"] == (after or before)


NAMES = ["Old plan", "Straße", "Café", "план", "計画", "c++", "fooBar", "a_b", "Bo's", "2026_01_02"]
FORMS = [
    *("[[{}]]", "![[{}#A|b]]", "%% [[{}]] %%", "{{{{embed [[{}]]}}}}", "#{}", "#{}/sub", "#[[{}]]"),
    *("%% #{} %%", "[a](pages/{url}.md)", "[a](<{}.md>)", "tags:: a, {}", "alias:: {}"),
    *(
        "---\ntags: [{}]\n---",
        '---\nup: "[[{}]]"\n---',
        '@@note on="{}"\na\n@@',
        "[[Jan 2nd, 2026]]",
    ),
]


@pytest.mark.parametrize("app", [".obsidian/app.json", "logseq/config.edn"])
@pytest.mark.parametrize("name", NAMES)
def test_the_notes_and_lines_that_a_move_skips_would_not_change(app, name, monkeypatch):
    chance, files = random.Random(name), {app: "{}", f"pages/{name}.md": "Text"}
    for number, form in enumerate(FORMS * 3):
        spelt = chance.choice([name, name.upper(), normalize("NFD", name)])
        files[f"pages/N{number}.md"] = form.format(spelt, url=quote(spelt))
    moves = [(f"pages/{name}.md", "pages/New.md"), ()]
    quickly = [moved(files, *each, **{name: "New"}) for each in moves]
    monkeypatch.setattr(Move, "concerned", lambda _: files)
    monkeypatch.setattr(Move, "_may_name", lambda *_: True)
    assert quickly == [moved(files, *each, **{name: "New"}) for each in moves]
    assert any("New" in text for text in quickly[0].values())
