"""The merge of one note. `|` stands for a line break."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structured_notes import merge_note


def merged(*sides, **options):
    text, needs_copy = merge_note(*(side.replace("|", "\n").encode() for side in sides), **options)
    return text.decode().replace("\n", "|"), needs_copy


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "expected"),
    [
        ("one|two|", "one!|two|", "one|two?|", "one!|two?|"),
        ("a", "a|mine", "a|theirs", "a|theirs|mine"),
        ("a|", "a||mine|", "a||theirs|", "a||theirs||mine|"),
        ("a|b", "a|b|", "a!|b", "a!|b|"),
        ("a|b|", "a\r|b\r|", "a|b|c|", "a\r|b\r|c\r|"),
        ("a|b|", "\ufeffa|b|", "a!|b|", "\ufeffa!|b|"),
        ("", "- call", "- rice|\t- basmati", "- rice|\t- basmati|- call"),
        ("", "# Day|- same|- mine", "# Day|- theirs|- same", "# Day|- theirs|- same|- mine"),
        ("", "- Meet|\t- mine", "- Meet|\t- theirs", "- Meet|\t- theirs|\t- mine"),
        ("", "- A|\t- x", "- B|\t- x", "- B|\t- x|- A|\t- x"),
        (
            "- p|",
            "- p|\t- my child|- my top|",
            "- p|- their top|",
            "- p|\t- my child|- their top|- my top|",
        ),
        ("- p|", "- p|\t- c1|- t1|", "- p|\t- c2|- t2|", "- p|\t- c2|\t- c1|- t2|- t1|"),
        ("- eggs|", "- eggs|  id:: 1|", "- eggs|- milk|", "- eggs|  id:: 1|- milk|"),
        ("- eggs|", "- eggs|  id:: 1|", "- six eggs|  k:: v|", "- six eggs|  k:: v|  id:: 1|"),
        ("- a|- eggs|", "- a|\t- eggs|", "- a|- eggs!|", "- a|\t- eggs!|"),
        ("keep|edit me|", "keep|", "keep|edit me now|", "keep|edit me now|"),
        ("- p|\t- old|- q|", "- q|", "- p|\t- old|\t- new|- q|", "- p|\t- new|- q|"),
        ("aa|bb|cc|dd|", "bb|cc|dd|aa|", "aa!|bb|cc|dd|", "bb|cc|dd|aa!|"),
        ("aa|bb|cc|dd|ee|", "bb|cc|dd|ee|aa|", "bb|cc|aa|dd|ee|", "bb|cc|aa|dd|ee|"),
        ("x|", "x|```|a|```|", "x|```|b|```|", "x|```|b|```|```|a|```|"),
        (
            "---|a: 1|---|x",
            "---|a: 1|b: 2|---|x",
            "---|c: 3|a: 9|---|x",
            "---|c: 3|a: 9|b: 2|---|x",
        ),
        ("x", "---|a: 1|---|x", "---|b: 2|---|x", "---|b: 2|a: 1|---|x"),
        (
            "---|t: [a, b]|---|",
            "---|t: [a, b, c]|---|",
            "---|t: [b, d]|---|",
            "---|t: [b, c, d]|---|",
        ),
        ("---|t:|---|", "---|t:|  - a|---|", "---|t:|  - b|---|", "---|t:|  - a|  - b|---|"),
        (
            "tags:: a||- x",
            "tags:: a, b||- x",
            "tags:: a, [[c, d]]||- x",
            "tags:: a, b, [[c, d]]||- x",
        ),
    ],
)
def test_clean_merges(base, mine, theirs, expected):
    assert merged(base, mine, theirs) == (expected, False)


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "expected"),
    [
        ("Monday|x|", "Friday|x|", "Tuesday|x|more|", "Friday|x|more|"),
        (
            "---|a: 1|---|",
            "---|k: mine|a: 1|---|",
            "---|a: 1|k: theirs|---|",
            "---|k: mine|a: 1|---|",
        ),
        ("- old|", "- old!|", "\t- other|", "- old!|"),
        ("- b|", "- b|  id:: 1|", "- b|  id:: 2|", "- b|  id:: 1|"),
        ("```|a|b|```|", "```|A|b|```|", "```|a|B|```|", "```|A|b|```|"),
        ("\0a", "\0a|b", "c|\0a", "\0a|b"),
    ],
)
def test_a_conflict_keeps_the_local_line_and_asks_for_a_copy(base, mine, theirs, expected):
    assert merged(base, mine, theirs) == (expected, True)


def test_org_children_stay_under_their_headline():
    assert (
        merged("* p|", "* p|** mine|", "* p|* theirs|", path="n.org")[0] == "* p|** mine|* theirs|"
    )


LINES = st.lists(
    st.sampled_from(
        [
            "",
            "---",
            "```",
            "- a",
            "- b",
            "\t- c",
            "\t- a",
            "  id:: 1",
            "  id:: 2",
            "k: v",
            "k: w",
            "text",
            "more text",
        ]
    ),
    max_size=8,
)


@settings(max_examples=1500)
@given(LINES, LINES, LINES)
def test_no_new_line_is_ever_lost(base, mine, theirs):
    text, needs_copy = merged(*("|".join(side) for side in (base, mine, theirs)))
    old, ours, other, result = (
        {line.strip() for line in side} | {""} for side in (base, mine, theirs, text.split("|"))
    )
    for line in ours - old if needs_copy else (ours | other) - old:
        assert line.removeprefix("- ") in text
    assert set(" ".join(result).split()) <= {"---", *" ".join(old | ours | other).split()}
