"""Search, passages, edits, merges and redaction agree on what is a heading."""

import pytest

from laplasd.editing import body
from laplasd.editing.note_text import NoteText
from laplasd.errors import LaplasdError
from laplasd.redaction.note import NoteRedactor
from laplasd_indexer import Settings
from laplasd_indexer.search.paragraphs import paragraphs
from structured_notes import merge_note
from support import view_of

MIDDLES = {
    "## Bo": True,
    "Bo\n===": True,
    "Bo\n---": True,
    "  ## Bo ##": True,
    "%%\n## Bo\n%%": False,
    "<!--\n\nBo\n===\n-->": False,
    "```\n## Bo\n\n```": False,
    "$$\n## Bo\n$$": False,
    "> ## Bo": False,
}

pytestmark = [
    pytest.mark.parametrize(("middle", "is_heading"), MIDDLES.items()),
    pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")]),
]


@pytest.fixture
def note(middle, mark, newline):
    def text(last="kiwi", added=""):
        return mark + f"## Top\n\napple\n{added}\n{middle}\n\n{last}\n".replace("\n", newline)

    return text


def test_search(note, is_heading):
    view = view_of({"N.md": note()})
    assert bool(view.find("section:(apple kiwi)").cards) != is_heading


def test_passages(note, is_heading):
    last = paragraphs(NoteText("N.md", note(), Settings()))[-1]
    assert last.headings == (("Bo",) if is_heading else ("Top",))


def test_edits(note, is_heading):
    before = NoteText("N.md", note(), Settings())
    after = before.edited(body.append(before, "new", "Top", "\t")).text
    assert after == (note(added="\nnew\n") if is_heading else note("kiwi\n\nnew"))
    if not is_heading:
        with pytest.raises(LaplasdError):
            body.append(before, "new", "Bo", "\t")


def test_merges(note, middle, is_heading):
    """What is added under a deleted heading brings that heading back."""
    deleted = note().partition("apple")[0] + "apple"
    merged, _ = merge_note(*(text.encode() for text in (note(), deleted, note("kiwi\n\nnew"))))
    assert (b"new" in merged, b"Bo" in merged) == (True, is_heading)


def test_redaction(note, is_heading):
    """The section of a secret entity is withheld with it."""
    text = note("[[Bo]] >>visibility: secret\n\nkiwi")
    shown = NoteRedactor(Settings()).redact("N.md", text.encode())
    assert (b"apple" in shown, b"kiwi" in shown) == (True, not is_heading)
