"""After a move, every link leads where it led before."""

import pytest

from laplasd.editing.moving import Move
from laplasd.editing.note_text import NoteText
from support import view_of


def moved(files, old, new):
    view = view_of(files)
    move = Move(view, NoteText(old, files[old], view.settings), new)
    notes = (NoteText(path, files[path], view.settings) for path in move.linking_files())
    return files | {n.path: move.relinked_text(n) for n in notes} | {new: move.moved_text()}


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
    assert moved(files, "old.md", "new.md")["N.md"] == "- #new [on #old](https://a.example)"


def test_a_canvas_follows():
    canvas = '{"nodes":[{"id":"1","type":"file","file":"%s.md"}]}'
    assert moved({"A.md": "", "M.canvas": canvas % "A"}, "A.md", "B.md")["M.canvas"] == canvas % "B"


def test_in_logseq_tags_and_the_title_follow():
    text = "tags:: x, {0}\n\n- [[{0}]] {1} #[[{0}]] [a]([[{0}]]) `[[old]]`"
    files = {"logseq/config.edn": "{}", "old.md": "title:: old", "N.md": text.format("old", "#old")}
    files = moved(files, "old.md", "new one.md")
    assert files["N.md"] == text.format("new one", "#[[new one]]")
    assert files["new one.md"] == "title:: new one"
