"""The tree of a note: its shape, and that it holds every byte once. `¶` is a line break."""

import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from laplasd_indexer import Settings
from laplasd_indexer.notes import decode, parse
from laplasd_indexer.tree import Tree, dialect_of
from real_notes import real_notes
from support import view_of

LOGSEQ = Settings(flavor="logseq")
FILES = [("a.md", Settings()), ("a.md", LOGSEQ), ("a.org", LOGSEQ)]
FILES += [("a.lmd", Settings()), ("laplas/streams/a.md", Settings())]
PIECES = [*"\n\n\n\n\n \t>|#*-=`$\r\0é", "\r\n", "\n\n", "- ", "1. ", "# ", "** ", "    ", "word"]
PIECES += [
    "\n---\n",
    "\n===\n",
    "```",
    "~~~",
    "$$",
    "%%",
    "<!--",
    "-->",
    "<div>",
    "<pre>",
    "</pre>",
]
PIECES += ["k: v", "k:: v", "> [!note]", "|---|", "[^1]: ", "@@todo ", "\n@@\n", "\ufeff", "\xa0"]
PIECES += [":PROPERTIES:", ":END:", "#+BEGIN_SRC", "#+END_SRC", "#+BEGIN_TIP", "#+END_TIP"]


def shape(block):
    """Writes a container as `kind(children)`, and a leaf as its kind and number of lines."""
    if block.children:
        return f"{block.kind}({' '.join(map(shape, block.children))})"
    return f"{block.kind}{len(block.lines) if len(block.lines) > 1 else ''}"


def check(path, text, settings):
    tree = Tree(text, dialect_of(path, settings.flavor))
    if tree.leaves:
        assert "".join(text[slice(*tree.span(leaf))] for leaf in tree.leaves) == text
    else:
        assert text in ("", "\ufeff")
    for block in tree.root.walk():
        if block.children:
            assert (block.first, block.stop) == (block.children[0].first, block.children[-1].stop)
            assert all(one.stop == two.first for one, two in pairwise(block.children))
            assert all(child.parent is block and child.lines for child in block.children)
    indexed = parse(path, decode(text.encode()), settings)[0].outline().headings
    assert [(each.first + 1, each.level, each.name) for each in tree.find("heading")] == [
        (each.line, each.level, each.text) for each in indexed
    ]


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        ("markdown", "a¶b¶¶¶c¶", "paragraph2 blank2 paragraph"),
        (
            "markdown",
            "# A¶## B¶b¶¶# C",
            "section(heading section(heading paragraph)) blank section(heading)",
        ),
        ("markdown", "A¶===¶¶B¶---¶b", "section(heading2 blank section(heading2 paragraph))"),
        ("markdown", "a¶b¶---", "paragraph2 rule"),
        ("markdown", "%%¶# A¶¶%%¶```¶# B¶¶```¶$$¶x¶$$", "comment4 fence4 math3"),
        ("markdown", "a %% b¶# c %% d¶e", "paragraph3"),
        ("markdown", "a¶¶    - b¶¶    # c¶¶<div>¶# d", "paragraph blank code3 blank html2"),
        (
            "markdown",
            "- a¶b¶¶  c¶\t- d¶¶e",
            "item(paragraph2 blank paragraph item(paragraph)) blank paragraph",
        ),
        ("markdown", "1. a¶   ```¶   - b¶   ```¶2. c", "item(paragraph fence3) item(paragraph)"),
        ("markdown", "a | b¶--|--¶1 | 2¶¶| c |¶|---|", "table(row2 row) blank table(row2)"),
        (
            "markdown",
            "> [!tip]¶> a¶>¶> - b¶> [!bug]",
            "callout(paragraph2 blank item(paragraph)) callout(paragraph)",
        ),
        (
            "markdown",
            "> ```¶> # a¶> ```¶> > b¶¶> c",
            "quote(fence3 quote(paragraph)) blank quote(paragraph)",
        ),
        (
            "markdown",
            "---¶a:¶- b¶¶# why¶c: 1¶---¶d:: 2",
            "front_matter(rule property2 blank comment property rule) property",
        ),
        ("markdown", "- a¶  # B¶  b¶# C", "item(paragraph heading paragraph) section(heading)"),
        ("markdown", "* * *¶[^1]: a¶¶    b", "rule item(paragraph blank paragraph)"),
        ("markdown", "@@todo¶a¶¶b¶@@¶>>key: value", "think5 paragraph"),
        (
            "logseq",
            "a:: 1¶¶- b¶c:: 2¶\t- ## d¶-",
            "property blank item(paragraph property item(heading)) item(paragraph)",
        ),
        (
            "logseq",
            "- ```¶  - a¶  ```¶- %%¶- > b¶  > c",
            "item(fence3) item(paragraph) item(quote(paragraph2))",
        ),
        (
            "logseq",
            "- #+BEGIN_TIP¶  a:: 1¶  #+END_TIP¶  b:: 2",
            "item(enclosure(rule paragraph rule) property)",
        ),
        ("org", ":LOGBOOK:¶- :END:", "enclosure(rule item(paragraph))"),
        ("logseq", "## A¶- a¶B¶===", "section(heading item(paragraph3))"),
        (
            "org",
            "#+title: A¶* B¶:PROPERTIES:¶:id: 1¶:END:¶** C¶# c",
            "property section(heading enclosure(rule property rule) section(heading paragraph))",
        ),
        (
            "org",
            "* A¶SCHEDULED: <2026-01-02>¶#+begin_src¶* b¶#+end_src¶*",
            "section(heading property fence3) section(heading)",
        ),
    ],
)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_a_note_has_this_shape(dialect, text, expected, mark, newline):
    assert shape(Tree(mark + text.replace("¶", newline), dialect).root) == f"note({expected})"


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_paragraph_has_sentences(mark, newline):
    parts = ["Dr. Li came.", "See [[A. B]] and `x. Y`!", f"It{newline}rained.", "好。", "对。"]
    tree = Tree(mark + "- {} {}{newline}  {} {}{}".format(*parts, newline=newline), "markdown")
    assert [tree.text[start:end] for start, end in tree.sentences(tree.leaves[0])] == parts


def test_an_outline_may_be_thousands_deep():
    tree = Tree("".join(f"{' ' * depth}- a\n" for depth in range(3000)), "logseq")
    assert len(list(tree.leaf_at(2999).outwards())) == 3002


@settings(max_examples=1500)
@given(st.sampled_from(FILES), st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_is_covered_once_and_has_the_headings_of_the_index(file, text):
    check(file[0], text, file[1])


def test_so_is_every_real_note(shared):
    notes = real_notes(shared)
    assert len(notes) > 6000
    for note in notes:
        check(*note)


def test_so_is_a_damaged_real_note(shared):
    rng = random.Random(1)
    for path, text, its_settings in rng.sample(real_notes(shared), 500):
        for _ in range(8):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 1, 30]) :]
        check(path, text, its_settings)


@pytest.mark.parametrize(
    ("text", "is_one_block"),
    [
        ("```¶kiwi¶¶- plum¶```", True),
        ("> [!tip] kiwi¶>¶> plum", True),
        ("kiwi¶key:: plum", True),
        ("- kiwi¶¶  plum", True),
        ("- kiwi¶  - plum", False),
        ("# kiwi¶plum", False),
        ("kiwi¶```¶plum¶```", False),
        ("> - kiwi¶> - plum", False),
    ],
)
def test_a_search_for_a_block_goes_by_the_tree(text, is_one_block):
    view = view_of({"N.md": text.replace("¶", "\n")})
    assert bool(view.find("block:(kiwi plum)").cards) == is_one_block


def test_an_org_headline_is_one_block_with_its_body():
    page = "* kiwi\n:LOGBOOK:\n:END:\n\n#+BEGIN_SRC\nls\n#+END_SRC\nplum\n** fig"
    view = view_of({"logseq/config.edn": "{}", "pages/N.org": page})
    assert [len(view.find(f"block:(kiwi {word})").cards) for word in ("plum", "fig")] == [1, 0]
