"""Adding a reason makes its edge, and changes nothing else."""

import random

import pytest

from laplasd.editing import reasons
from laplasd.editing.note_text import NoteText
from laplasd_indexer.notes import Habits
from support import view_of

GRAPH = {"logseq/config.edn": "{}"}

OTHER_YAML = ["a: 1.10", "# a comment", "b: 'x' # why", "c:\n    - [[A]]", "d: |\n  e: f", "g:"]
BECAUSE_YAML = [
    *("because: [[A]]", 'because: "[[A]]" # why', "Because: [[A]], [[A|a]]", "because: it rains"),
    *("because:", "because: []", "because: null", "because:\n- [[A]]", "because: >\n  [[A]]"),
    *('because: ["[[A]]"] # [x]', 'because: [\n  "[[A]]",\n]', 'because:\n    - "[[A]]"\n# end'),
]
OTHER_LINES = ["tags:: a, b", "type:: decision", "empty::"]
BECAUSE_LINES = ["because::", "because:: [[A]]", "Because:: [[A]], it rains,"]
BODIES = ["", "text", "- a\n  because:: [[A]]\n\t- b\n", "```\nbecause:: x\n```\n", "# T\n\n---\n"]


def add(files, subject, target):
    view = view_of(files)
    entity = view.find_entity(subject)
    path = entity.partition("\0")[0]
    note = NoteText(path, files[path], view.settings)
    return reasons.with_reason(view, note, entity, "because", target, Habits()).text


def random_note(rng):
    """Returns the other files, the path, the text, and the part of it that may be rewritten."""
    kind = rng.choice(["obsidian", "logseq yaml", "logseq", "logseq block", "org"])
    is_yaml = kind in ("obsidian", "logseq yaml")
    own = rng.choice([None, *(BECAUSE_YAML if is_yaml else BECAUSE_LINES)])
    lines = [*rng.sample(OTHER_YAML if is_yaml else OTHER_LINES, rng.randrange(4)), own]
    lines = rng.sample(lines := list(filter(None, lines)), len(lines))
    body = rng.choice(BODIES)
    if is_yaml:
        text = "\n".join(["---", *lines, "---", body]) if lines else body
    elif kind == "org":
        text = "".join(f"#+{line.replace('::', ':')}\n" for line in lines) + "* a\n:x: y"
    elif kind == "logseq block":
        text = "- " + "\n  ".join(lines) + "\n- a"
    else:
        text = "\n".join([*lines, "", body])
    text = rng.choice(["", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n"]))
    return {} if kind == "obsidian" else GRAPH, f"N.{'org' if kind == 'org' else 'md'}", text, own


def test_the_edge_appears_and_every_other_field_and_byte_is_as_before():
    rng = random.Random(20)
    for _ in range(300):
        others, path, text, own = random_note(rng)
        files = {**others, "A.md": "", "B.md": "", path: text}
        changed = add(files, "N", "B.md")
        before, after = view_of(files), view_of(files | {path: changed})

        def edges(view):
            return {(view.label(e.source), e.target) for e in view.edges()}

        def other_fields(view):
            found = view.expand("N").card.fields.items()
            return {key: str(value).rstrip() for key, value in found if key != "because"}

        assert edges(after) == edges(before) | {("N", "B.md")}, changed
        assert other_fields(after) == other_fields(before), changed
        assert changed.startswith("\ufeff") == text.startswith("\ufeff")
        own_lines = {line.strip() for line in (own or "").split("\n")}
        remaining = iter(changed.lstrip("\ufeff").splitlines(keepends=True))
        for line in text.lstrip("\ufeff").splitlines(keepends=True):
            is_own = own and ("because" in line.lower() or line.strip() in own_lines)
            assert is_own or line in remaining, changed
        assert "\r\n" not in text or "\n" not in changed.replace("\r\n", "")
        assert add(files | {path: changed}, "N", "B.md") == changed


def test_an_unquoted_link_becomes_a_list_of_two():
    files = {"A.md": "", "B.md": "", "N.md": "---\nx:   1\nbecause: [[A]]\n---\n"}
    assert add(files, "N", "B.md") == '---\nx:   1\nbecause:\n  - "[[A]]"\n  - "[[B]]"\n---\n'


@pytest.mark.parametrize(
    ("files", "target", "link"),
    [
        ({"a/B.md": "", "b/B.md": ""}, "b/B.md", "[[b/B]]"),
        ({"C# notes.md": ""}, "C# notes.md", "(C%23%20notes.md)"),
        (GRAPH | {"pages/b.md": "title:: Load test"}, "pages/b.md", "[[Load test]]"),
    ],
)
def test_the_link_leads_to_the_chosen_note(files, target, link):
    assert link in add(files | {"N.md": ""}, "N", target)


def test_a_block_gets_the_property_itself():
    files = GRAPH | {"B.md": "", "N.md": "- a\n\t- Go\n\t  type:: decision\n\t\t- b"}
    after = "- a\n\t- Go\n\t  type:: decision\n\t  because:: [[B]]\n\t\t- b"
    assert add(files, "Go", "B.md") == after


def test_only_other_notes_are_offered():
    view = view_of(
        {
            ".obsidian/templates.json": '{"folder": "T"}',
            "Plan.md": '---\nbecause: "[[Plan A]]"\n---\n[[Soil]] [[Plan.pdf]] [[Plan Z]]',
            **dict.fromkeys(("Plan A.md", "Plan B.md", "Soil.md", "Plan.pdf", "T/Plan T.md"), ""),
        }
    )
    assert reasons.targets(view, "Plan.md", "because", "pla", 9) == ["Plan B.md"]
    assert reasons.targets(view, "Plan.md", "because", "", 9) == ["Soil.md", "Plan B.md"]
