"""After any sequence of changes, the index that followed them equals one built afresh."""

import random
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from laplasd_indexer import Criteria, Folder, Index, Settings
from laplasd_indexer.query import own_day
from laplasd_indexer.syntax.parse import parse
from support import Memory, index_of

NAMES = [
    "a",
    "A",
    "b",
    "c",
    "x/a",
    "y/b",
    "./a",
    "Nick",
    "Other",
    "a|b",
    "pic.png",
    "s",
    "Jan 2nd, 2026",
]
FOLDERS = ["x", "y", "x/deep", "laplas/streams", "laplas/seed"]
FILES = [
    "a.md",
    "A.md",
    "b.md",
    "c.md",
    "2026_01_02.md",
    "03-04-2026.md",
    "13-04-2026.md",
    "s.lmd",
    "s.md",
    "pic.png",
    "x___a.md",
    "a (conflict 1234567).md",
]
UUIDS = [f"00000000-0000-4000-8000-00000000000{n}" for n in range(2)]
LINES = [
    "[[{name}]] walrus",
    "[[{name}]]",
    ">>k: {n}",
    "[[{name}]] [k:: {n}] [j:: ]",
    "[[{name}]] >>date: 2026-02-0{n}",
    "- [ ] task {n}",
    "[[{name}]] >>k: {n} >>type: question",
    "[[{name}]] >>{role}: [[{other}]]",
    "[[{name}]] ->({role}) [[{other}]]",
    ">>alias: {name}",
    "[[{name}]] >>alias: {other}",
    "[[{name}]] >>id: lp_{n}",
    "[[{name}]] >>retract: k",
    "[[{name}]] >>retract: alias",
    "[[{name}]] >>retract: {role} [[{other}]]",
    "## 2026-01-0{n} op_{n}",
    ">>undoes: op_{n}",
    '@@todo on="{name}" id={n}\ndo {n}\n@@',
    "- {name}\n  type:: decision\n  id:: {uuid}",
    "- block\n  because:: (({uuid}))",
]
HEADERS = [
    "",
    "",
    "",
    "title:: {name}\n",
    "---\naliases: [{name}]\nk: {n}\n---\n",
    "---\nk: true\n---\n",
]


def random_text(rng):
    def fill(line):
        role = rng.choice(["because", "supports", "closes", "supersedes", "contradicts", "part_of"])
        return line.format(
            name=rng.choice(NAMES),
            other=rng.choice(NAMES),
            n=rng.randint(1, 3),
            role=role,
            uuid=rng.choice(UUIDS),
        )

    return fill(rng.choice(HEADERS)) + "\n".join(map(fill, rng.choices(LINES, k=rng.randint(0, 6))))


def change(rng, root):
    """Makes one change. Returns the paths that file events would name."""
    files = sorted(path for path in root.rglob("*") if path.is_file())
    folders = sorted(path for path in root.rglob("*") if path.is_dir())
    new = root / rng.choice(["", "", *FOLDERS]) / rng.choice(FILES)
    new.parent.mkdir(parents=True, exist_ok=True)
    kind = rng.choice(
        ["create"] * 4 + ["edit", "edit", "rename", "delete", "move folder", "delete folder"]
    )
    if kind == "create" or not files or not folders:
        new.write_text(random_text(rng))
        return [new]
    file, folder, target = rng.choice(files), rng.choice(folders), root / rng.choice(FOLDERS)
    if kind == "edit":
        file.write_text(
            file.read_text() + "\n" + random_text(rng) if rng.random() < 0.5 else random_text(rng)
        )
    elif kind == "rename":
        file.rename(new)
    elif kind == "delete":
        file.unlink()
    elif kind == "delete folder":
        shutil.rmtree(folder)
    elif not target.exists() and folder not in target.parents:
        target.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(target)
    return {"rename": [file, new], "delete folder": [folder], "move folder": [folder, target]}.get(
        kind, [file]
    )


def everything(index):
    with index.view() as view:
        ids = [card.id for card in view.match(Criteria(), limit=1000).cards]
        assert len(set(ids)) == len(ids) == view.counts()[1]
        assert all(stub.target_id in ids for each in ids for stub in view.expand(each).card.stubs)
        for path in view.files:
            assert view.lint(path).problems == [p for p in view.lint().problems if p.path == path]
        return {
            "counts": view.counts(),
            "entities": repr(
                [(view.expand(each), view.why(each), view.links(each)) for each in ids]
            ),
            "lists": (
                view.lint(),
                view.anchors(),
                view.whole_graph(100),
                [sorted(view.linked_with(each)) for each in sorted(view.entities())],
                view.recent_decisions(),
                index.digests(),
                view.overview(),
                view.field_digests(),
                [own_day(view, path) for path in sorted(view.files)],
                view.open_questions(),
                view.conflicts(),
                view.unindexed(),
            ),
            "found": sorted(card.id for card in view.find("walrus", k=1000).cards),
        }


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.skipif(sys.platform != "linux", reason="it needs a.md beside A.md")
def test_incremental_equals_rebuilt(seed, tmp_path):
    rng, root = random.Random(seed), tmp_path / "vault"
    root.mkdir()
    flavor = (
        Settings(flavor="logseq", triple_lowbar=True, obsidian_links_too=seed % 2 == 0)
        if seed % 3 == 0
        else Settings()
    )
    with Index(Folder(root), flavor, tmp_path / "cache") as index:
        index.reconcile()
        for _ in range(20):
            hints = [path for _ in range(rng.randint(1, 3)) for path in change(rng, root)]
            if rng.random() < 0.3:
                keys, hidden = rng.choice([(), ("K",), ("K", "j")]), rng.sample(FOLDERS, 2)
                flavor = structs.replace(flavor, withheld_keys=keys, hide_from_search=tuple(hidden))
                index.configure(flavor)
            index.reconcile(str(path.relative_to(root)) for path in hints)
            with Index(Folder(root), flavor) as rebuilt:
                rebuilt.reconcile()
                assert everything(index) == everything(rebuilt)
    with Index(Folder(root), flavor, tmp_path / "cache") as restarted:
        restarted.reconcile()
        assert (everything(restarted), restarted.parsed) == (everything(rebuilt), 0)


def test_a_new_withheld_key_or_hidden_folder_reads_only_its_notes(tmp_path):
    files = {"Pay.md": "[[Bo]] [pay:: 3]", "Old/A.md": "A walrus", "B.md": "A walrus [age:: 3]"}
    new = Settings(withheld_keys=("pay",), hide_from_search=("Old",))
    with Index(Memory(files), Settings(), tmp_path / "cache") as index:
        index.reconcile()
        index.configure(new)
        shutil.copytree(tmp_path / "cache", tmp_path / "after a crash")
        assert sorted(index.reconcile([])) == ["Old/A.md", "Pay.md"]
        with Index(Memory(files), new, tmp_path / "after a crash") as restarted:
            restarted.reconcile()
            assert (everything(restarted), restarted.parsed) == (everything(index), 2)
        assert everything(index)["found"] == ["B.md"]


def test_a_save_touches_only_what_it_affects():
    files = {f"n{n}.md": f">>because: [[n{n + 1}]]" for n in range(50)}
    graph = index_of(files)._revisions.latest.graph

    def save(text):
        return graph.apply({"n7.md": parse("n7.md", text, Settings())[0]}, set())

    assert save(">>because: [[n8]]\nOnly prose is new.") == set()
    assert save(">>because: [[n20]]") == {"n7.md", "n8.md", "n20.md"}


MARKS = [
    *"[]()>:@#$%`~\\|!^&;-*=_ \t\n\0é",
    "[[",
    "]]",
    ">>k:",
    "::",
    "@@todo ",
    "\n@@\n",
    "\n---\n",
    "```",
    "->(",
    "a",
    "1",
    "\n- ",
    "2026-01-02",
    "#+BEGIN_SRC",
    "&#0;",
    "{{",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(MARKS), max_size=40).map("".join))
def test_any_text_parses(text):
    for flavor in ("obsidian", "logseq"):
        for path in ("n.md", "n.lmd", "n.org", "laplas/n.md"):
            facts, _ = parse(path, text, Settings(flavor=flavor))
            located = (*facts.fields, *facts.edges, *facts.problems, *facts.outline().links)
            assert all(1 <= each.line <= text.count("\n") + 1 for each in located)
