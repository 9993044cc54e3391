"""Each edit gives exactly the expected text, in each format."""

import pytest

from laplasd.editing import body, outline, properties
from laplasd.editing.note_text import NoteText
from laplasd.errors import LaplasdError
from laplasd_indexer import Settings
from laplasd_indexer.notes import Habits

OBSIDIAN = ("Note.md", Settings())
LOGSEQ = ("pages/Note.md", Settings(flavor="logseq"))
ORG = ("pages/Note.org", Settings(flavor="logseq"))


def edited(kind, text, edit, *arguments, **options):
    note = NoteText(kind[0], text, kind[1])
    return note.edited(edit(note, *arguments, **options)).text


@pytest.mark.parametrize(
    ("kind", "before", "heading", "text", "after"),
    [
        (OBSIDIAN, "", None, "new", "new\n"),
        (OBSIDIAN, "old", None, "new", "old\n\nnew"),
        (OBSIDIAN, "---\na: 1\n---\n", None, "new\n", "---\na: 1\n---\nnew\n"),
        (OBSIDIAN, "\ufeff* a\r\n\r\n", None, "- b", "\ufeff* a\r\n* b\r\n\r\n"),
        (OBSIDIAN, "- a\n\t- b\n", None, "- c\n  - d", "- a\n\t- b\n- c\n\t- d\n"),
        (OBSIDIAN, "| a |\n|---|\n", None, "| b |", "| a |\n|---|\n| b |\n"),
        (OBSIDIAN, "## A\n- a\n\n## B\n", "## a", "- b", "## A\n- a\n- b\n\n## B\n"),
        (OBSIDIAN, "## A\n## B\nb\n", "A", "a", "## A\na\n## B\nb\n"),
        (OBSIDIAN, "## A\na\n\n---\n## B\n", "A", "b", "## A\na\n\nb\n\n---\n## B\n"),
        (OBSIDIAN, "# A\n```\n# B\n```\n# C", "A", "a", "# A\n```\n# B\n```\n\na\n# C"),
        (LOGSEQ, "-", None, "Called Ada", "- Called Ada"),
        (LOGSEQ, "- a\n\t- b", None, "* [ ] c\n  * d", "- a\n\t- b\n- TODO c\n\t- d"),
        (LOGSEQ, "- a\n", None, "b\nc\n\nd", "- a\n- b\n  c\n- d\n"),
        (LOGSEQ, "- a\n", None, "```\n- b\n```", "- a\n- ```\n  - b\n  ```\n"),
        (LOGSEQ, "- [[A]]\n  - a\n- b", "A", "c", "- [[A]]\n  - a\n  - c\n- b"),
        (LOGSEQ, "- ## A\n- a\n- ## B", "A", "c", "- ## A\n- a\n- c\n- ## B"),
        (LOGSEQ, "- ## A\n- ## B", "A", "c", "- ## A\n\t- c\n- ## B"),
        (ORG, "* A\n** a\n* B\n", "A", "- b\n  - c", "* A\n** a\n** b\n*** c\n* B\n"),
        (ORG, "*", None, "a", "* a"),
    ],
)
def test_appended_text_takes_the_form_of_the_note(kind, before, heading, text, after):
    assert edited(kind, before, body.append, text, heading, "\t") == after


@pytest.mark.parametrize(
    ("kind", "before", "value", "after"),
    [
        (OBSIDIAN, "text", 7, "---\nk: 7\n---\ntext"),
        (OBSIDIAN, "---\nK: a # why\nb: 'x'\n---", "no", "---\nK: \"no\" # why\nb: 'x'\n---"),
        (OBSIDIAN, "---\nk:\n- a\n- b\nc: 1\n---", ["[[x]]"], '---\nk:\n- "[[x]]"\nc: 1\n---'),
        (OBSIDIAN, "---\nk: |\n  a\n\n  b\nc: 1\n---", "", "---\nc: 1\n---"),
        (OBSIDIAN, "---\n---\n", "a\nb: c", '---\nk: "a\\nb: c"\n---\n'),
        (OBSIDIAN, "---\nk:\n---\n", "2026-03-04", "---\nk: 2026-03-04\n---\n"),
        (OBSIDIAN, "# T\nk:: a\n", "b", "# T\nk:: b\n"),
        (LOGSEQ, "- a", True, "k:: true\n\n- a"),
        (LOGSEQ, "a:: 1\n\n- k:: 2", ["x", "y"], "a:: 1\nk:: x, y\n\n- k:: 2"),
        (LOGSEQ, "- a:: 1\n- b", "x\ny", "- a:: 1\n  k:: x y\n- b"),
        (ORG, "#+TITLE: T\n\n* a", "x", "#+TITLE: T\n#+k: x\n\n* a"),
    ],
)
def test_a_property_is_set_in_the_form_of_the_note(kind, before, value, after):
    assert edited(kind, before, properties.set_property, "k", value) == after


def test_a_replacement_keeps_each_line_s_ending():
    assert edited(OBSIDIAN, "a\r\nb\nc\rd", body.replace, "a\nb\nc", "a\nB\nc") == "a\r\nB\nc\rd"


def test_a_new_page_becomes_an_outline_below_its_properties():
    draft = NoteText(LOGSEQ[0], "type:: meeting\n\n# Plan\n- a\n  - b\n\nc\n", LOGSEQ[1])
    lines = ["type:: meeting", "", "- # Plan", "\t- a", "\t\t- b", "\t- c", ""]
    assert outline.page(draft, "\t") == lines


@pytest.mark.parametrize(
    ("before", "edit", "arguments", "code"),
    [
        ("aaa", body.replace, ("aa", "b"), "ambiguous"),
        ("a", body.replace, ("b", "c"), "not_found"),
        ("a", body.replace, ("", "c"), "not_found"),
        ("# A", body.append, ("b", "B", "\t"), "not_found"),
        ("---\na: 1\ntext", properties.set_property, ("k", 1), "invalid"),
        ("---\n{a: 1, k: 2}\n---", properties.set_property, ("k", 1), "invalid"),
        ("", properties.set_property, ("k: 1\nb", 1), "invalid"),
    ],
)
def test_an_edit_that_is_unsure_is_refused(before, edit, arguments, code):
    with pytest.raises(LaplasdError) as refusal:
        edited(OBSIDIAN, before, edit, *arguments)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        (OBSIDIAN, "---\nkey: [a, b]\n---\n", ["a", "b"]),
        (OBSIDIAN, '---\nkey: "done"\n---\n', "done"),
        (OBSIDIAN, "---\nkey: '[[Home]]'\n---\n", "[[Home]]"),
        (LOGSEQ, "key::  done \n\n- a\n", "done"),
    ],
)
def test_setting_a_property_to_its_value_changes_no_byte(kind, text, value):
    assert edited(kind, text, properties.set_property, "key", value) == text


@pytest.mark.parametrize(
    ("key", "value", "written"),
    [
        ("tags", "#home, work", "tags:\n  - home\n  - work"),
        ("aliases", "Doe, Jane", 'aliases:\n  - "Doe, Jane"'),
        ("Authors", "Ada", "Authors:\n  - Ada"),
        ("rating", "7,5", "rating: 7.5"),
        ("read", "4. März 2026", "read: 2026-03-04"),
        ("other", "7,5", 'other: "7,5"'),
    ],
)
def test_a_property_gets_the_type_that_obsidian_has_for_it(key, value, written):
    types = (("authors", "multitext"), ("rating", "number"), ("read", "date"))
    note = NoteText("Note.md", "Text\n", Settings(habits=Habits(property_types=types)))
    assert (
        note.edited(properties.set_property(note, key, value)).text
        == f"---\n{written}\n---\nText\n"
    )
