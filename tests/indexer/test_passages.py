"""Which lines answer a question."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laplasd_indexer.search.paragraphs import MAX_LENGTH, paragraphs
from laplasd_indexer.tree import Tree
from support import view_of

NOW = datetime(2026, 3, 10)


def texts(files, question):
    return [each.text for each in view_of(files).passages(question, now=NOW)]


def test_a_note_is_split_into_its_parts():
    text = (
        "---\ntags:\n  - a\n---\n# Title\nWrapped\nprose.\n\nAda: hello.\nLin: hi.\n\n"
        "Because\n\n- one\n  - two\n\n```\n# code\n\nmore\n```\n| a | b |\n|---|---|\n| 1 | 2 |"
    )
    assert [(p.kind, p.line, p.end_line, p.parent) for p in paragraphs(Tree(text, "markdown"))] == [
        ("property", 2, 3, None),
        ("heading", 5, 5, None),
        ("prose", 6, 7, None),
        ("prose", 9, 9, None),
        ("prose", 10, 10, None),
        ("prose", 12, 12, None),
        ("item", 14, 14, 5),
        ("item", 15, 15, 6),
        ("code", 17, 21, 5),
        ("row", 22, 22, 5),
        ("row", 24, 24, 9),
    ]


@given(
    st.lists(st.sampled_from([*"\n\n -#|>:.=é。", "```", "---", "word", "x" * 300])).map("".join)
)
def test_paragraphs_are_short_and_lie_on_their_lines(text):
    lines, position = text.split("\n"), 0
    for each in paragraphs(Tree(text, "markdown")):
        assert position <= each.start < each.end <= each.start + MAX_LENGTH
        assert text[each.start : each.end] in "\n".join(lines[each.line - 1 : each.end_line])
        position = each.end


def test_a_long_line_is_cut_to_the_sentences_that_answer():
    filler = "Nothing much went on that day. " * 40
    view = view_of({"n.md": f"\n{filler}The key is under the mat. {filler}"})
    (passage,) = view.passages("where is the key?", 1)
    assert (passage.line, passage.end_line) == (2, 2)
    assert "The key is under the mat." in passage.text
    assert passage.text.endswith(".")


def test_the_reply_to_a_question_is_found_without_its_words():
    talk = "Ada: Nice day.\n\nLin: It is.\n\nAda: Which instrument do you play?\n\nLin: The oboe."
    assert "The oboe" in "".join(texts({"n.md": talk}, "What instrument does Lin play?")[:2])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what did I plant last week?", "beans"),
        ("what did I plant in June?", "leeks"),
        ("what did I plant on 5 January 2026?", "garlic"),
        ("what was for dinner on 4 March?", "beans"),
        ("\0 what did I buy? \ud800", "spade"),
        ("what did I buy?", "spade"),
    ],
)
def test_dates_and_irregular_verbs(question, expected):
    files = {
        "2026-03-04.md": "Planted beans.",
        "2023-06-02.md": "Planted leeks.",
        "Log.md": "## 2026-01-04\nPlanted kale.\n## 2026-01-05\nPlanted garlic.",
        "x.md": "Bought a spade.",
    }
    assert expected in texts(files, question)[0]


def test_a_why_question_gets_a_records_reason_before_its_other_lines():
    record = (
        "# Use NATS for the queue\n\n## Status\n\nAccepted\n\n## Decision\n\n"
        "We chose it because the team already runs it.\n\n"
        "## Consequences\n\nThe NATS queue needs a NATS account for each queue."
    )
    first = texts({"ADR-7.md": record, "n.md": "Garden."}, "Why do we use NATS for the queue?")[0]
    assert first == "We chose it because the team already runs it."


def test_a_reason_without_a_causal_word_is_told_by_its_drawbacks():
    record = (
        "# Use NATS\n\n## Context\n\nThe shop sends its orders through a queue.\n\n"
        "### Today\n\nRedis is hard to run, and it fails without warning.\n\n"
        "## Decision\n\nWe will move the orders there in May."
    )
    assert texts({"ADR-7.md": record}, "why do we use NATS?")[0].startswith("Redis is hard")


def test_a_question_in_chinese():
    files = {"a.md": "今天天气很好。\n\n备用钥匙放在门口的花盆下面。", "b.md": "明天去图书馆。"}
    assert "花盆" in texts(files, "备用钥匙在哪里？")[0]


def test_an_org_headline_is_a_passage_with_its_body():
    tree = Tree("* Bank\nopens at nine\n** Key\n* Other", "org")
    assert [(p.kind, p.line, p.end_line, p.parent) for p in paragraphs(tree)] == [
        ("item", 1, 2, None),
        ("item", 3, 3, 0),
        ("item", 4, 4, None),
    ]


@pytest.mark.parametrize("block", ["<!--\n# Hidden\n-->", "$$\nx = y\n$$"])
def test_a_comment_or_a_formula_is_a_paragraph_with_both_of_its_ends(block):
    text = f"One.\n\n{block}\n\nTwo.\n"
    found = paragraphs(Tree(text, "markdown"))
    assert [text[each.start : each.end] for each in found] == ["One.", block, "Two."]
