"""Renaming a folder, an attachment, a tag or a namespace is one change, which can be undone."""

import json
import posixpath
import random
import re
from urllib.parse import quote

import pytest

from laplasd.errors import LaplasdError
from laplasd.history.guards.deletions import lost_paths
from laplasd.history.trees import FILE, Version
from support import view_of

ASSISTANT = {"by_assistant": True, "write_in": ["."]}
PICTURE = b"\x89PNG\0\xff"
LOWBAR = "{:file/name-format :triple-lowbar}"


def contents(vault):
    files = (each for each in vault.root.rglob("*") if each.is_file() and ".git" not in each.parts)
    return {each.relative_to(vault.root).as_posix(): each.read_bytes() for each in files}


def filled(vault, opened, files):
    for path, text in files.items():
        vault.write(path, text)
    return opened(vault)


def random_vault(rng):
    folders, names = ["", "A/", "A/B b/", "C/", "C/A/"], ["x.md", "y y.md", "Zö.md", "p.png"]
    paths = rng.sample([folder + name for folder in folders for name in names], 12)

    def link(source):
        target = rng.choice(paths)
        relative = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{source}"))
        name = rng.choice([target, posixpath.basename(target), relative, f"./{relative}"])
        bare = name.removesuffix(".md")
        forms = ["[[{1}]]", "![[{1}#h|a]]", "[[{0}#^b]]", "[a]({2}#h)", '![](<{0}> "t")', "`[[x]]`"]
        return rng.choice(forms).format(name, bare, quote(name))

    def text(path):
        lines = ["---", f'up: "[[{rng.choice(paths)}]]"', "---", *(link(path) for _ in range(6))]
        return rng.choice(["", "\ufeff"]) + rng.choice(["\n", "\r\n"]).join([*lines, f"id {path}"])

    files = {path: text(path) if path.endswith(".md") else PICTURE for path in paths}
    files["C/m.canvas"] = json.dumps({"nodes": [{"file": each} for each in paths]})
    style = rng.choice(["shortest", "relative", "absolute"])
    return paths, files | {".obsidian/app.json": json.dumps({"newLinkFormat": style})}


def targets(files):
    view = view_of({path: data.decode("utf-8-sig", "replace") for path, data in files.items()})
    return {
        path: [(view.file_for(each.ref, path), each.anchor) for each in facts.outline().links]
        for path, facts in view.files.items()
        if facts
    }


@pytest.mark.parametrize("seed", range(8))
def test_every_link_leads_to_the_same_file_and_undo_gives_the_same_bytes(vault, opened, seed):
    paths, files = random_vault(rng := random.Random(seed))
    call, before = filled(vault, opened, files), contents(vault)
    folder = rng.choice(sorted({posixpath.dirname(path) for path in paths} - {""}))
    moves = [(f"{folder}/", rng.choice(["D", "E/F f", folder.lower(), "E/A"]))]
    for path in rng.sample(paths, 3):
        free = (f"{at}{name}{path[path.rindex('.') :]}" for at in ("", "C/") for name in "xpn")
        moves.append((path, rng.choice([each for each in free if each not in paths])))
    for old, new in moves:

        def moved(path, old=old, new=new):
            is_moved = path and (path == old or (old[-1] == "/" and path.startswith(old)))
            return new + path[len(old.rstrip("/")) :] if is_moved else path

        op, after = call("move_note", path=old, to=new)["op"], contents(vault)
        assert after.keys() == set(map(moved, before))
        found = targets(after)
        for path, links in targets(before).items():
            assert found[moved(path)] == [(moved(file), anchor) for file, anchor in links]
        names = re.compile(rb'(?<!`)\[\[[^#|\]]*|\]\(<[^>]*|\]\([^#)]*|"file": "[^"]*')
        assert all(names.sub(b"", after[moved(p)]) == names.sub(b"", before[p]) for p in before)
        call("undo", op=op)
        assert contents(vault) == before


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("Work", "Work/Old", "invalid"),
        ("Work", "home", "exists"),
        ("Work", "b.md", "exists"),
        ("Work", ".", "exists"),
        ("none.png", "a.png", "not_found"),
        ("Solo", "Duo", "forbidden"),
        ("Work", "../Work", "forbidden"),
        ("Work", ".hidden", "forbidden"),
        ("Work", "a|b", "invalid"),
        ("Work/p.png", "Home/P.png", "exists"),
        ("p.png", "p.md", "invalid"),
        ("Home", "House", "invalid"),
        ("#a", "#b c", "invalid"),
        ("#a", "#12", "invalid"),
        ("#none", "#b", "not_found"),
        ("#secret", "#open", "forbidden"),
    ],
)
def test_what_cannot_be_renamed_is_refused(vault, opened, old, new, code):
    files = {"Work/A.md": "#a", "Work/p.png": PICTURE, "Home/p.png": PICTURE}
    files |= {".gitignore": "*.log", "Home/a.log": "in no commit"}
    files |= {".laplas/config.yaml": "redact: {folders: [Solo.md]}", "Solo.md": "[[Solo]] walrus"}
    call = filled(vault, opened, files | {"B.md": "visibility:: #secret"})
    before = contents(vault)
    with pytest.raises(LaplasdError) as failure:
        call("move_note", path=old, to=new)
    assert (failure.value.code, contents(vault)) == (code, before)


def test_the_result_names_the_settings_and_queries_that_were_left_alone(vault, opened):
    files = {"Log/A.md": "#a", "Q.md": '```dataview\nLIST FROM "Log" AND #a\n```', "P.md": "Log"}
    call = filled(vault, opened, files | {".obsidian/daily-notes.json": '{"folder": "Log"}'})
    assert ".obsidian/daily-notes.json, Q.md." in call("move_note", path="Log", to="Days")["reason"]
    assert " in Q.md." in call("move_note", path="#a", to="#b")["reason"]
    assert (vault.read("Q.md"), vault.read("Days/A.md")) == (files["Q.md"], "#b")


def test_notes_that_the_index_leaves_out_follow_or_are_named(vault, opened):
    files = {".obsidian/app.json": '{"userIgnoreFilters": ["Old/"]}', "A.md": ""}
    files |= {".gitignore": "Draft.md", "Draft.md": "[[A]]"}
    call = filled(vault, opened, files | {"Old/N.md": "[[A]]", "Latin.md": b"\xe9 [[A]]"})
    assert "Draft.md, Latin.md" in call("move_note", path="A", to="B")["reason"]
    assert vault.read("Old/N.md") == "[[B]]"


def test_undoing_a_folder_s_move_keeps_later_work(vault, opened):
    files = {"W/A.md": "one\n", "W/B.md": "two\n", "W/C.md": "three\n", "N.md": "[[w/a]]\n"}
    call = filled(vault, opened, files)
    op = call("move_note", path="W", to="J")["op"]
    vault.write("J/A.md", "one\nmore\n")
    vault.write("N.md", "[[J/A]]\n[[J/B]]\n")
    (vault / "J/C.md").unlink()
    call("undo", op=op)
    kept = {"W/A.md": b"one\nmore\n", "W/B.md": b"two\n", "N.md": b"[[w/a]]\n[[W/B]]\n"}
    assert contents(vault) == kept


@pytest.mark.parametrize("old", ["trips", "#trips", "pages/trips.md"])
@pytest.mark.parametrize(("config", "slash"), [(LOWBAR, "___"), ("{}", "%2F")])
def test_a_namespace_moves_with_its_page(vault, opened, config, slash, old):
    text = "alias:: {0}/x, y\ntags:: {0}\n\n- [[{0}/oslo]] #[[{0}/rome]] {{{{query [[{0}]]}}}} "
    text += "[[tripsy]] [[my/trips]] `[[trips]]`"
    files = {
        "logseq/config.edn": config,
        "pages/trips.md": "- a",
        "pages/N.md": text.format("trips"),
    }
    files |= {f"pages/trips{slash}oslo.md": "- #trips", "pages/b.md": "title:: Trips/bonn\n"}
    call, before = filled(vault, opened, files), contents(vault)
    op = call("move_note", path=old, to=old.replace("trips", "far away"))["op"]
    assert {path: data.decode() for path, data in contents(vault).items()} == {
        "logseq/config.edn": config,
        "pages/N.md": text.format("far away"),
        "pages/far away.md": "- a",
        f"pages/far away{slash}oslo.md": "- #[[far away]]",
        f"pages/far away{slash}bonn.md": "title:: far away/bonn\n",
    }
    vault.write("pages/N.md", vault.read("pages/N.md") + "\n- [[far away/oslo]]")
    call("undo", op=op)
    assert contents(vault) == before | {"pages/N.md": before["pages/N.md"] + b"\n- [[trips/oslo]]"}


@pytest.mark.parametrize(
    ("config", "page", "file"),
    [
        (LOWBAR, "Projects/Alpha", "Projects___Alpha"),
        (LOWBAR, "Why? a_/b: 100%25 #1", "Why%3F a%5F___b%3A 100%2525 %231"),
        (LOWBAR, ".NET", "%2ENET"),
        (LOWBAR, "CON", "CON___"),
        ("{}", "Projects/Alpha", "Projects%2FAlpha"),
        ("{}", "Node.js", "Node.js"),
    ],
)
def test_in_logseq_a_new_note_is_the_page_of_that_name(vault, opened, config, page, file):
    call = filled(vault, opened, {"logseq/config.edn": config})
    assert call("write_note", path=page, text="Hello")["path"] == f"pages/{file}.md"
    assert call("expand", entity=f"pages/{file}.md")["card"]["label"] == page
    with pytest.raises(LaplasdError, match="exists"):
        call("write_note", path=page.lower(), text="Again")


def test_a_page_cannot_take_another_s_name_or_alias(vault, opened):
    files = {"logseq/config.edn": "{}", "pages/a.md": "- a", "pages/b.md": "title:: c\nalias:: d"}
    call = filled(vault, opened, files)
    for name in ("C", "d"):
        with pytest.raises(LaplasdError, match="exists"):
            call("move_note", path="a", to=name)


def test_a_renamed_namespace_is_no_deletion():
    old, new = Version(FILE, "1"), Version(FILE, "2")
    assert not lost_paths([("pages/a___x.md", old, None), ("pages/b___x.md", None, new)])


@pytest.mark.parametrize("old", ["Work", "Work/Private"])
def test_a_withheld_folder_stays_withheld(vault, opened, old):
    files = {".laplas/config.yaml": "redact: {folders: [Work/Private]}", "Work/Open.md": "plain"}
    files |= {"Work/Private/A.md": "[[Work/Private/B]] walrus", "Work/Private/B.md": "walrus"}
    call = filled(vault, opened, files | {"Work/Private/p.png": PICTURE})
    call("move_note", path=old, to="Job")
    vault.write(f"Job{'/Private'.removeprefix(old[4:])}/New.md", "another walrus")
    for by_assistant in (False, True):
        found = json.dumps(call("find", query="walrus", by_assistant=by_assistant))
        assert [name in found for name in ("A.md", "B.md", "New.md")] == [not by_assistant] * 3


def test_an_assistant_s_move_of_withheld_notes_waits_and_names_none(vault, opened):
    files = {"W/A.md": "#a", "W/p.png": PICTURE, "W/Walrus.md": "visibility:: secret\n\n#a #hush"}
    call = filled(vault, opened, files)
    with pytest.raises(LaplasdError, match="No note has the tag"):
        call("move_note", path="#hush", to="#b", **ASSISTANT)
    for old, new in (("#a", "#b"), ("W", "J")):
        receipt = call("move_note", path=old, to=new, **ASSISTANT)
        assert "Walrus" not in json.dumps(receipt)
        assert call("review", item=receipt["waiting"][0], verdict="accept")["op"]
    assert contents(vault)["J/p.png"] == PICTURE
    assert vault.read("J/Walrus.md").endswith("#b #hush")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_change_to_many_notes_is_stored_whole(vault, opened, monkeypatch, newline):
    monkeypatch.setattr("laplasd.history.contents.MIN_PACKED", 2)
    monkeypatch.setattr("laplasd.system.filesystem.MANY_FILES", 2)
    call = filled(vault, opened, {f"{n}.md": f"{n}{newline}[[0]]" for n in range(4)})
    call("move_note", path="0", to="Hub")
    assert contents(vault)["3.md"] == f"3{newline}[[Hub]]".encode()
    assert (vault.git("status", "--porcelain"), vault.git("fsck", "--no-dangling")) == ("", "")
