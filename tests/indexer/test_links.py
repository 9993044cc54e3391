"""Obsidian's links."""

import pytest

from laplasd_indexer import NotFound
from support import labels, view_of

FILES = [
    "log.md",
    "a/log.md",
    "a/only.md",
    "a/b/deep.md",
    "z/deep.md",
    "q/r/s/deep.md",
    "My Note.md",
    "pic.png",
]


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("[[only]]", "a/only.md"),
        ("[[ONLY.md|label]]", "a/only.md"),
        ("| [[only\\|label]] |", "a/only.md"),
        ("[[log]]", "log.md"),
        ("[[./log]]", "a/log.md"),
        ("[[../log]]", "log.md"),
        ("[[deep]]", "a/b/deep.md"),
        ("[[s/deep]]", "q/r/s/deep.md"),
        ("[[/deep]]", None),
        ("[[nly]]", None),
        ("[x](My%20Note.md#H)", "My Note.md"),
        ('[x](<My Note> "title")', "My Note.md"),
        ("![[pic.png|100x145]]", "pic.png"),
        ("[[pic]]", None),
        ("[[#Heading]]", "a/source.md"),
        ("---\nsee: '[x](log.md)'\n---", "log.md"),
    ],
)
def test_resolution(link, path):
    view = view_of({**dict.fromkeys(FILES, ""), "a/source.md": link})
    assert [each.path for each in view.links("source").outgoing] == [path]


@pytest.mark.parametrize(
    "text",
    [
        "`[[a]]`",
        "``a ` [[a]]``",
        "\\[[a]]",
        "[x](https://example.com/a.md)",
        "[x](mailto:a@b)",
        "%%[[a]]%%",
        "[[]]",
        "[[a\nb]]",
    ],
)
def test_not_links(text):
    assert view_of({"n.md": text}).links("n").outgoing == []


@pytest.mark.parametrize("order", [list, reversed])
def test_fault_25_same_or_similar_names(order):
    files = {
        "tea.md": "",
        "tea-ware.md": "",
        "headed.md": "# tea",
        "x/log.md": "",
        "y/log.md": "",
        "n.md": "[[tea]] [[y/log]] [[log]]",
    }
    outgoing = view_of(dict(order(files.items()))).links("n").outgoing
    assert [(each.path, each.candidates) for each in outgoing] == [
        ("tea.md", []),
        ("y/log.md", []),
        ("x/log.md", ["y/log.md"]),
    ]


def test_fault_26_heading_and_block_targets():
    view = view_of(
        {
            "Bike.md": (
                "## Rider’s kit: winter\nOil the chain ^c1\n"
                "### Tools\n# Summer\n### Tools\n\nSetext\n==="
            ),
            "n.md": (
                "[[Bike#Rider’s kit winter]]\n[[Bike#^c1]]\n"
                "[[Bike#^gone]]\n[[Bike#Summer#Tools]]\n[[Bike#setext]]"
            ),
        }
    )
    assert [(each.path, each.target_line) for each in view.links("n").outgoing] == [
        ("Bike.md", line) for line in (1, 2, None, 5, 7)
    ]
    assert [each.line for each in view.links("Bike").backlinks] == [1, 2, 3, 4, 5]


def test_excluded_files_are_linkable_but_not_searched():
    view = view_of(
        {
            ".obsidian/app.json": '{"userIgnoreFilters": ["Archive/", "/draft\\\\d/"]}',
            **dict.fromkeys(["Archive/old.md", "x/draft1.md"], "walrus"),
            "n.md": "walrus [[old]]",
        }
    )
    assert (labels(view.find("walrus")), view.counts()) == (["n"], (1, 1, 0))
    assert view.links("n").outgoing[0].path == "Archive/old.md"


def test_read():
    view = view_of({"n.md": "# A\none\n## B\ntwo\n# C\nthree"})
    assert view.read("n").text == "# A\none\n## B\ntwo\n# C\nthree"
    assert (view.read("n", heading="b").text, view.read("n", heading="b").line) == (
        "## B\ntwo\n",
        3,
    )
    assert view.read("n", lines=(2, 3)).text == "one\n## B\n"
    with pytest.raises(NotFound, match="It has: A; B; C"):
        view.read("n", heading="D")
