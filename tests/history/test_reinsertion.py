"""Deleted lines go back where they stood. `|` stands for a line break."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laplasd.history.past.reinsertion import reinsert


@pytest.mark.parametrize(
    ("old", "lines", "present", "expected"),
    [
        ("A||P||B|", (3, 3), "A||B|", "A||P||B|"),
        ("A||P||B|", (3, 4), "New||A||B||End|", "New||A||P||B||End|"),
        ("A||P||B|", (3, 3), "A|||B|", "A||P||B|"),
        ("A||P||B|", (3, 3), "A|A goes on||B|", "A|A goes on||P||B|"),
        ("A||P||Q||B|", (5, 5), "A||B|", "A||Q||B|"),
        ("P||A|", (1, 1), "A|", "P||A|"),
        ("P||A|", (1, 1), "---|k: v|---|A|", "---|k: v|---|P||A|"),
        ("A||P|", (3, 9), "A", "A||P"),
        ("A||P|", (3, 3), "A||Later|", "A||P||Later|"),
        ("- a|- p|- b|", (2, 2), "- a|\t- child|- b|", "- a|\t- child|- p|- b|"),
        ("Boil it|P|Z|", (2, 2), "New|Boil it up|More|Z|", "New|Boil it up|P|More|Z|"),
        ("A|P|B|Q|C|", (1, 5), "A|B|C|D|", "A|P|B|Q|C|D|"),
        ("A|P|B|C|", (2, 2), "A|B|C|P|", "A|B|C|P|"),
        ("# 1|- x|# 2|- x|", (2, 2), "# 1|# 2|- x|", "# 1|- x|# 2|- x|"),
        ("A||P||B|", (3, 3), "Rewritten|", "Rewritten||P|"),
        ("A||P||B|", (3, 3), "", "P|"),
    ],
)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_lines_return_to_their_place(old, lines, present, expected, mark, newline):
    old, present, expected = (
        (mark * bool(present) + text.replace("|", newline)).encode()
        for text in (old, present, expected)
    )
    restored, _ = reinsert(old, *lines, present)
    assert restored == expected
    assert reinsert(old, *lines, restored) == (restored, None)


texts = st.lists(st.sampled_from([b"\n", b"a\n", b"b\n", b"\tc\n", b"d\n", b"e\n"]), max_size=10)


@given(texts, st.integers(1, 10), st.integers(0, 5), texts)
def test_the_present_text_is_kept_and_the_wanted_lines_are_there(old, first, more, present):
    restored, _ = reinsert(b"".join(old), first, first + more, b"".join(present))
    lines = restored.splitlines(keepends=True)
    assert set(old[first - 1 : first + more]) - {b"\n"} <= set(lines)
    remaining = iter(lines)
    assert all(line in remaining for line in present)
