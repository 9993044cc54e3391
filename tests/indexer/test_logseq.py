import pytest

from laplasd_indexer import Criteria
from laplasd_indexer.search.paragraphs import paragraphs
from laplasd_indexer.tree import Tree
from support import fields, files_in, labels, problems, view_of

UUID = "00000000-0000-4000-8000-000000000001"
CONFIG = """{;; :journal/page-title-format "yyyy"
 :file/name-format :triple-lowbar
 :hidden ["/archive"]
 :property/separated-by-commas #{:cast}
 :ignored-page-references-keywords #{:website}
 :default-queries {:journals [{:query [:find (pull ?b [*]) :in $ :where [(>= ?d ?day)]]
                               :inputs [:14d :7d-after]
                               :result-transform (fn [rows] (sort-by :block/priority rows))}]}}"""


def graph(files, config=CONFIG):
    return view_of(
        {"logseq/config.edn": config, **(files_in(files) if isinstance(files, str) else files)}
    )


def targets(view, page):
    return [(each.target, each.path) for each in view.links(page).outgoing]


def test_fault_27_page_names_against_file_names():
    view = graph(
        {
            "pages/Q%3A money___rent.md": "- due",
            "pages/100% rye.md": "- [[Mar 4th, 2031]] [[2031-03-04]] [[q: MONEY/rent]]",
            "journals/2031_03_04.md": "- baked",
        }
    )
    assert [path for _, path in targets(view, "100% rye")] == [
        "journals/2031_03_04.md",
        "journals/2031_03_04.md",
        "pages/Q%3A money___rent.md",
    ]
    assert labels(view.match(Criteria(in_endeavor="Q: money"))) == ["Q: money/rent"]
    assert view.expand("2031_03_04").card.label == "Mar 4th, 2031"


def test_fault_28_duplicate_block_ids():
    files = {
        "pages/a.md": f"- eggs\n  id:: {UUID}",
        "pages/b.md": f"- x\n- milk\n  id:: {UUID}",
        "pages/c.md": f"- (({UUID}))",
    }
    for order in (list, reversed):
        view = graph(dict(order(files.items())))
        (link,) = view.links("c").outgoing
        assert (link.path, link.target_line, link.candidates) == ("pages/a.md", 1, ["pages/b.md"])
        assert (labels(view.find("eggs")), labels(view.find("milk"))) == (["a"], ["b"])
        assert problems(view) == [("pages/b.md", 2, "reused-id")]


@pytest.mark.parametrize(
    ("path", "text", "config", "label"),
    [
        ("pages/a.b.md", "", "{}", "a/b"),
        ("pages/a.b.md", "", CONFIG, "a.b"),
        ("pages/x.md", "title:: Real, name", CONFIG, "Real, name"),
        ("pages/x.md", "- title:: In a block\n- more", CONFIG, "In a block"),
        ("pages/x.md", "---\ntitle: From YAML\n---\n", CONFIG, "From YAML"),
        ("pages/x.org", "#+TITLE: From Org\n* text", CONFIG, "From Org"),
        (
            "journals/04-03-2031.md",
            "",
            '{:journal/file-name-format "dd-MM-yyyy" :journal/page-title-format "EEE, yyyy/MM/dd"}',
            "Tue, 2031/03/04",
        ),
    ],
)
def test_titles(path, text, config, label):
    assert graph({path: text}, config).expand(path).card.label == label


def test_links_and_tags():
    view = graph("""
        == pages/p.md
        alias:: Synonym, [[Other, name]]
        cast:: Ann, Bob
        website:: [[Ignored]]
        quoted:: "[[No link]]"

        - #tag, #[[two words]] #1984 [label]([[C# a|b]]) [[outer [[inner]]]] %%[[shown]]%% [#A]
          #+BEGIN_QUERY
          [[code]]
          #+END_QUERY
        == pages/q.md
        - [[synonym]]
        == archive/hidden.md
        - walrus
        == logseq/custom.css
    """)
    assert sorted(target for target, _ in targets(view, "p")) == sorted(
        [
            "Synonym",
            "Other, name",
            "Ann",
            "Bob",
            "tag",
            "two words",
            "1984",
            "C# a|b",
            "outer [[inner]]",
            "inner",
            "shown",
        ]
    )
    assert targets(view, "q") == [("synonym", "pages/p.md")]
    assert view.find("walrus").cards == []


def test_block_properties_and_subjects():
    view = graph(f"""
        == pages/p.md
        status:: page

        - [[Linked]]
          owner_name:: Ann
          collapsed:: true
        \t- >>inherited: yes
        - >>own: field
        - Ordinary block
          status:: walrus
        - ## Use SQLite
          type:: [[Decision]]
          id:: {UUID}
          because:: [[Linked]]
        == pages/q.md
        because:: (({UUID}))
    """)
    assert fields(view, "p") == {"status": "page", "own": "field"}
    assert fields(view, "Linked") == {"owner-name": "Ann", "inherited": "yes"}
    block = view.expand("Use SQLite").card
    assert (block.type, block.path, block.line) == ("decision", "pages/p.md", 10)
    assert view.expand(block.id).card == block
    assert labels(view.why("q")) == ["Linked", "Use SQLite"]
    assert labels(view.find("walrus")) == ["p"]
    assert [each.path for each in view.links("Use SQLite").backlinks] == ["pages/q.md"]


def test_a_tasks_state_is_its_status_and_no_part_of_its_name():
    view = graph(
        {"pages/p.md": "- TODO [#A] Which DB?\n  type:: question\n- DONE Ask\n  type:: question"}
    )
    assert (labels(view.open_questions()), fields(view, "Ask")["status"]) == (["Which DB?"], "done")


def test_template_blocks_state_nothing():
    view = graph("""
        == pages/p.md
        - Decision
          template:: decision
        \t- Choose
        \t  type:: decision
        \t- @@todo
        - After
          type:: insight
    """)
    assert (labels(view.match(Criteria(layer="knowing"))), problems(view)) == (["After"], [])


def test_org_pages_have_links_but_no_lmd():
    view = graph(
        {
            "pages/o.org": (
                "#+ALIAS: Orgy\n* [[p]] [[https://x.org][web]] "
                "~[[code]]~ [[file:./p.md][label]] >>k: v\n"
                f":PROPERTIES:\n:id: {UUID}\n:END:"
            ),
            "pages/p.md": f"- [[orgy]] (({UUID}))",
        }
    )
    assert [path for _, path in targets(view, "o")] == ["pages/p.md", "pages/p.md"]
    assert [(e.path, e.target_line) for e in view.links("p").outgoing] == [
        ("pages/o.org", 1),
        ("pages/o.org", 2),
    ]
    assert fields(view, "o") == {"alias": "Orgy"}


def test_with_both_apps_logseqs_reading_comes_first():
    view = graph(
        {
            ".obsidian/app.json": "{}",
            "pages/a%7Cb.md": "",
            "pages/a.md": "- x\n# H",
            "pages/p.md": "- [[a|b]] [[a|c]] [[pages/a#H]]",
        }
    )
    assert [(e.path, e.target_line) for e in view.links("p").outgoing] == [
        ("pages/a%7Cb.md", 1),
        ("pages/a.md", 1),
        ("pages/a.md", 2),
    ]


@pytest.mark.parametrize(("indent", "is_inside"), [("\t", False), ("", True)])
def test_a_heading_stands_for_its_children_or_else_for_its_siblings(indent, is_inside):
    text = f"- Open\n- ## Bank\n{indent}- child quoll\n- After emu\n"
    view = view_of({"logseq/config.edn": "{}", "pages/T.md": text})
    assert ("emu" in view.read("T", heading="Bank").text) is is_inside
    assert bool(view.find("section:(quoll emu)").cards) is is_inside
    assert view.find("emu").cards[0].heading == ("Bank" if is_inside else None)
    assert paragraphs(Tree(text, "logseq"))[-1].headings == ("Bank",) * is_inside
