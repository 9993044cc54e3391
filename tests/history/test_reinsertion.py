"""Deleted lines go back where they stood. `|` stands for a line break, and `¦` for a bar."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laplasd.history.past.block_diff import BlockDiff
from laplasd.history.past.reinsertion import missing_blocks, reinsert
from laplasd_indexer.tree import Tree, dialect_of
from real_notes import real_notes

HEAD = "¦ a ¦|¦---¦"


def note(text, mark="", newline="\n"):
    return (mark + text.replace("|", newline).replace("¦", "|")).encode()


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
        ("A||P|", (3, 9), "A", "A||P|"),
        ("A||P|", (3, 3), "A||Later|", "A||P||Later|"),
        ("- a|- p|- b|", (2, 2), "- a|\t- child|- b|", "- a|\t- child|- p|- b|"),
        ("Boil it|P|Z|", (2, 2), "New|Boil it up|More|Z|", "New|Boil it up|P|More|Z|"),
        ("A|P|B|Q|C|", (1, 5), "A|B|C|D|", "A|P|B|Q|C|D|"),
        ("A|P|B|C|", (2, 2), "A|B|C|P|", "A|B|C|P|"),
        ("# 1|- x|# 2|- x|", (2, 2), "# 1|# 2|- x|", "# 1|- x|# 2|- x|"),
        ("A||P||B|", (3, 3), "Rewritten|", "Rewritten||P|"),
        ("A||P||B|", (3, 3), "", "P|"),
        # It follows an item or a section that has moved.
        (
            "- a|\t- p|\t- q|- b|\t- x|",
            (2, 2),
            "- b|\t- x|- a|\t- q|",
            "- b|\t- x|- a|\t- p|\t- q|",
        ),
        (
            "- a|\t- p|\t- q|- b|\t- x|\t- y|",
            (2, 2),
            "- b|\t- x|\t- y|\t- a|\t\t- q|- c|",
            "- b|\t- x|\t- y|\t- a|\t\t- p|\t\t- q|- c|",
        ),
        ("# A|p||q|# B|x|y|z|", (2, 2), "# B|x|y|z|# A|q|", "# B|x|y|z|# A|p||q|"),
        ("A||x|y||B|", (4, 4), "A||B|", "A||y||B|"),
        ("1|2|3|4|5|", (4, 4), "1|5|", "1|4|5|"),
        ("# H|P|# I|", (2, 2), "# H|New|# I|", "# H|P||New|# I|"),
        ("- x|- y|", (1, 1), "New||- y|", "New||- x|- y|"),
        # A section returns after what was written since, and takes none of it along.
        ("# A|a||# B|b||# C|", (4, 5), "# A|a||New||# C|", "# A|a||New||# B|b||# C|"),
        # A line brings the block that it opens, and the frame of one that holds it.
        ("A||```|x||y|```||```|z|```|", (6, 6), "A||```|z|```|B|", "A||```|x||y|```||```|z|```|B|"),
        (
            "```|use a|x|y|```|",
            (1, 5),
            "```|use a|p|q|```|",
            "```|use a|p|q|```||```|use a|x|y|```|",
        ),
        ("```|x|y|z|```|", (3, 3), "A||```|x|z|w|```|", "A||```|x|y|z|w|```|"),
        (
            f"{HEAD}|¦ 1 ¦||{HEAD}|¦ 2 ¦|",
            (3, 3),
            f"{HEAD}|¦ 2 ¦|¦ 3 ¦|",
            f"{HEAD}|¦ 1 ¦||{HEAD}|¦ 2 ¦|¦ 3 ¦|",
        ),
        (f"{HEAD}|¦ 1 ¦|¦ 2 ¦||Z|", (4, 4), f"{HEAD}||New||Z|", f"{HEAD}|¦ 2 ¦||New||Z|"),
        ("- a|\t- b|\t- c|- d|", (1, 1), "- d|", "- a|\t- b|\t- c|- d|"),
        ("- a|  k:: v|\t- b|\t- c|- d|", (4, 4), "- d|", "- a|  k:: v|\t- c|- d|"),
        ("- a|- b|\t- c|", (3, 3), "- a|\t- b|", "- a|\t- b|\t\t- c|"),
        ("> [!tip]|> a|> b||Z|", (3, 3), "Z|", "> [!tip]|> b||Z|"),
        ("---|k: 1|---|A|", (3, 3), "---|k: 1|A|Z|", "---|k: 1|---|A|Z|"),
        ("A|===||Z|", (1, 1), "Z|", "A|===||Z|"),
        # A property's old value takes the place of the new one.
        ("---|k: 1|j: 2|---|", (2, 2), "---|k: 9|j: 2|---|", "---|k: 1|j: 2|---|"),
        ("---|k: 1|j: 2|---|", (2, 2), "---|j: 2|K:|- 9|---|", "---|j: 2|k: 1|---|"),
        ("---|k:|  x: 1|---|", (3, 3), "---|k:|  x: 2|---|", "---|k:|  x: 1|---|"),
        ("---|k:|- a|- b|---|", (3, 3), "---|k:|- b|- c|---|", "---|k:|- a|- b|- c|---|"),
        ("---|k:|- a|---|", (3, 3), "---|k: [b]|---|", "---|k:|- a|---|"),
        ("---|k: 1|j: 2|---|A|", (2, 2), "New||A|", "---|k: 1|---|New||A|"),
        ("---|k: 1|---|A|", (1, 3), "---|j: 2|---|A|", "---|k: 1|j: 2|---|A|"),
        ("- a|  k:: 1|- b|", (2, 2), "- a|  k:: 2|- b|", "- a|  k:: 1|- b|"),
        ("- a|  k:: 1|- b|", (1, 2), "- other|  k:: 2|- b|", "- other|  k:: 2|- a|  k:: 1|- b|"),
        ("# T|s:: 1||A|", (2, 2), "# T|s:: 2||A|", "# T|s:: 1||A|"),
        ("## Bob|age:: 3|", (1, 2), "## Alice|age:: 5|", "## Alice|age:: 5|## Bob|age:: 3|"),
        ("Bob|age:: 3|", (1, 2), "Alice|age:: 5|", "Alice|age:: 5||Bob|age:: 3|"),
        ("ate:: soup|ate:: rye|", (1, 1), "ate:: rye|Z|", "ate:: soup|ate:: rye|Z|"),
    ],
)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_lines_return_to_their_place(old, lines, present, expected, mark, newline):
    old, present, expected = (
        note(text, mark * bool(present), newline) for text in (old, present, expected)
    )
    restored, _ = reinsert(old, *lines, present, "markdown")
    assert restored == expected
    assert reinsert(old, *lines, restored, "markdown") == (restored, None)


texts = st.lists(st.sampled_from([b"\n", b"a\n", b"b\n", b"\tc\n", b"d\n", b"e\n"]), max_size=10)


@given(texts, st.integers(1, 10), st.integers(0, 5), texts)
def test_the_present_text_is_kept_and_the_wanted_lines_are_there(old, first, more, present):
    restored, _ = reinsert(b"".join(old), first, first + more, b"".join(present), "markdown")
    lines = restored.splitlines(keepends=True)
    assert set(old[first - 1 : first + more]) - {b"\n"} <= set(lines)
    remaining = iter(lines)
    assert all(line in remaining for line in present)


def test_each_missing_block_is_listed_once():
    old = note(f"1|2|3|4||```|a||b|```||- c|  - d|- e|- moved||{HEAD}|¦ 1 ¦||Y|Z|")
    present = note("- moved||1|4||- e||Y|Z|")
    assert missing_blocks(old, present, "markdown") == [(2, 2), (3, 3), (6, 10), (12, 13), (17, 19)]


def test_an_org_headline_returns_with_its_drawer_and_children():
    old = note("* A|:PROPERTIES:|:k: 1|:END:|a|** B|b|* C|")
    assert missing_blocks(old, note("* C|"), "org") == [(1, 7)]
    assert reinsert(old, 1, 1, note("* C|"), "org") == (old, 1)
    assert reinsert(old, 3, 3, old.replace(b"1", b"2"), "org") == (old, 3)


def test_bytes_that_are_no_utf_8_return_as_they_were():
    old = b"---\nk: \xe9\n---\ncaf\xe9\n\nZ"
    assert reinsert(old, 4, 4, b"---\nk: \xe9\n---\nZ", "markdown") == (old, 4)


def deletions(shared, count):
    """Yields a real note's tree and one of its blocks, and the lines that are left without it."""
    rng = random.Random(1)
    notes = real_notes(shared)
    for path, text, settings in [*notes[:400], *rng.sample(notes, count)]:
        text = rng.choice([text, text, "\ufeff" + text.replace("\n", "\r\n")])
        tree = Tree(text, dialect_of(path, settings.flavor))
        blocks = [each for each in tree.root.walk() if each.parent and each.kind != "blank"]
        for block in rng.sample(blocks, min(len(blocks), 3)):
            start, end = tree.span(block)
            start = max(start, text.startswith("\ufeff"))
            if rng.random() < 0.5:  # people delete the blank line too
                end += len(tree.newline) * text.startswith(tree.newline, end)
            yield tree, block, (text[:start] + text[end:]).encode()


def test_any_block_of_a_real_note_returns_to_the_same_bytes(shared):
    for tree, block, present in deletions(shared, 400):
        old = tree.text.encode()
        assert reinsert(old, block.first + 1, block.stop, present, tree.dialect)[0] == old


def test_so_it_does_when_it_is_found_and_not_named(shared):
    for tree, block, present in deletions(shared, 400):
        if block.kind in ("item", "table", "fence", "callout", "front_matter"):
            old = tree.text.encode()
            diff = BlockDiff(old, present, tree.dialect)
            lines = diff.block_around(min(diff.missing))
            assert reinsert(old, lines.start + 1, lines.stop, present, tree.dialect)[0] == old


def test_neighbours_deleted_one_by_one_return_in_any_order(shared):
    rng = random.Random(1)
    for path, text, settings in rng.sample(real_notes(shared), 200):
        tree = Tree(text, dialect_of(path, settings.flavor))
        siblings = max((block.children for block in tree.root.walk()), key=len)
        start = rng.randrange(len(siblings) or 1)
        blocks = [
            each for each in siblings[start : start + 6] if each.kind not in ("blank", "rule")
        ]
        rng.shuffle(blocks)
        left, versions, asked = list(range(len(tree.lines))), [text.encode()], []
        for block in blocks:
            first = left.index(block.first)
            asked.append((versions[-1], first + 1, first + len(block.lines)))
            has_gap = block.stop < tree.root.stop and not tree.lines[block.stop]
            del left[first : first + len(block.lines) + has_gap]
            versions.append("".join(tree.lines[n] + tree.endings[n] for n in left).encode())
        present = versions[-1]
        for each in rng.sample(asked, len(asked)):
            present, _ = reinsert(*each, present, tree.dialect, versions[::-1])
        assert present.decode() == text
