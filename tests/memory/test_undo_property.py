"""Any changes, then any other edit, then the changes' undos leave just that other edit."""

import os
import random
import re
import tarfile
from collections import Counter
from contextlib import suppress

import pytest

from laplasd.errors import LaplasdError

ROUNDS = int(os.environ.get("UNDO_ROUNDS", "24"))
BLOCKS = [
    "The {0} was mended on Monday. It leaks near the {0} again.",
    "## About {0}",
    "- buy {0}\n- sell {0}\n  - before the {0} is gone",
    "- [ ] paint {0}\n- [x] sand {0}",
    "```\ncode for {0}\n\nmore code for {0}\n```",
    "| name | size |\n|---|---|\n| {0} | 1 |\n| other {0} | 2 |",
    "> [!note] On {0}\n> quoted {0}",
    "See [[Other]] for {0}.",
]


def generated(rng):
    blocks = [rng.choice(BLOCKS).format(f"thing{n}") for n in range(rng.randint(2, 7))]
    header = rng.choice(["", "", "---\ntags: [a]\nstatus: new\n---\n"])
    text = rng.choice(["", "", "\ufeff"]) + header + "\n\n".join(blocks) + rng.choice(["\n", ""])
    return text.replace("\n", rng.choice(["\n", "\n", "\r\n"]))


def body_lines(text):
    """The lines with words, below the front matter, that occur once."""
    body = re.sub(r"(?s)\A\ufeff?(---\r?\n.*?\n---)?", "", text)
    lines = [line for line in body.splitlines() if re.search(r"[^\W\d]{3}", line)]
    return [line for line in lines if text.count(line) == 1]


def make_change(rng, call, vault, path, text):
    """Returns the receipt of some change to that note, and the text that it started from."""
    lines = body_lines(text) or ["none"]
    line, first = rng.choice(lines), rng.randrange(len(lines))
    tasks = re.findall(r"(?m)^\s*- (?:\[ \]|TODO) (.+?)\r?$", text) or ["none"]
    headings = re.findall(r"(?m)^#+ (.+?)\r?$", text) or ["none"]
    if rng.random() < 0.25 and line in text:
        call("commit")
        whole = text.splitlines(keepends=True)
        gone = [n for n, each in enumerate(whole) if each.strip("\r\n") in lines[first : first + 3]]
        text = "".join(each for n, each in enumerate(whole) if n not in gone)
        vault.write(path, text)
        part = {"lines": [gone[0] + 1, gone[-1] + 1]} if gone and rng.random() < 0.5 else {}
        return call("restore", path=path, **part), text
    name, given = rng.choice(
        [
            ("edit_note", {"append": "An added paragraph.\n\n- and a list"}),
            ("edit_note", {"append": "- an added item", "heading": rng.choice(headings)}),
            ("edit_note", {"old": line, "new": f"{line} Reworded."}),
            ("edit_note", {"old": line, "new": ""}),
            ("edit_note", {"property": rng.choice(["status", "mood"]), "value": "calm"}),
            ("edit_note", {"task": rng.choice(tasks)}),
            ("add_reason", {"key": "because", "target": "Other"}),
            ("move_note", {"to": f"Moved {rng.getrandbits(32):x}"}),
        ]
    )
    return call(name, path=path, **given), text


def other_edit(rng, before, after):
    """Returns an edit, as a function of the text, that means the same on both of these."""
    newline = "\r\n" if "\r\n" in before else "\n"
    shared = sorted(set(body_lines(before)) & set(body_lines(after)))
    edits = [
        lambda t: t + newline * (1 if t[-1:] in "\n" else 2) + f"My last words.{newline}",
        lambda t: t.replace("\r\n", "\n") if "\r\n" in before else t.replace("\n", "\r\n"),
    ]
    if before.startswith(opening := f"---{newline}") and after.startswith(opening):
        edits += 2 * [lambda t: t.replace(opening, f"{opening}mine: 1{newline}", 1)]
    if shared:
        # The lines next to the change are the hard ones.
        pairs = Counter(zip(after.splitlines(), after.splitlines()[1:], strict=False))
        pairs -= Counter(zip(before.splitlines(), before.splitlines()[1:], strict=False))
        near = [line for pair in pairs for line in pair if line in shared]
        line = rng.choice(near if near and rng.random() < 0.6 else shared)
        edits += 2 * [
            lambda t: t.replace(line, f"{line} Mine."),
            lambda t: t.replace(line, f"{line}{newline}    my line"),
            lambda t: t.replace(line, "Wholly other words"),
        ]
    return rng.choice(edits)


def check(call, vault, paths, seed):
    rng, undone, wrong = random.Random(seed), 0, []
    for path in rng.choices(paths, k=ROUNDS):
        now = file = vault / path
        original = file.read_bytes().decode()
        try:
            receipt, before = make_change(rng, call, vault, path, original)
        except LaplasdError as refusal:  # such as a note that has no heading
            assert refusal.code in ("not_found", "invalid", "ambiguous", "forbidden"), refusal
            receipt = {"op": None}
        if receipt["op"]:
            after = (vault / receipt["path"]).read_bytes().decode()
            edit = other_edit(rng, before, after)
            vault.write(receipt["path"], edit(after))
            if receipt["path"] == path and len(body_lines(after)) > 3 and rng.random() < 0.2:
                call("commit")
                now = file.rename(file.with_stem(f"Renamed {undone}"))
            call("undo", op=receipt["op"])
            undone += 1
            if (found := now.read_bytes().decode()) != edit(before):
                wrong.append((path, before, after, edit(after), found))
        if now != file:
            now.rename(file)
            call("commit")
        vault.write(path, original)
    assert wrong == []
    assert undone > ROUNDS / 2


@pytest.mark.parametrize("seed", range(2))
def test_on_generated_notes(vault, opened, seed):
    rng, paths = random.Random(seed), [f"Note {n}.md" for n in range(ROUNDS // 2)]
    for path in ("Other.md", *paths):
        vault.write(path, generated(rng))
    check(opened(vault), vault, paths, seed)


def several_changes(rng, call, path, text):
    """Yields the receipts of changes that often build on each other."""
    lines = body_lines(text)[1:] or ["none"]  # the first is for the person's edit
    changes = [
        *(("edit_note", {"property": key, "value": "calm"}) for key in ("status", "mood", "sky")),
        ("edit_note", {"property": "tags", "value": ["a", "b"]}),
        ("edit_note", {"property": "status", "value": ""}),
        *(("add_reason", {"key": "because", "target": each}) for each in ("Other", "Second")),
        ("edit_note", {"append": "## Log\n\n- first entry"}),
        ("edit_note", {"append": "- second entry", "heading": "Log"}),
        ("edit_note", {"append": "An added paragraph."}),
        ("edit_note", {"append": "- an added item"}),
        ("edit_note", {"old": "first entry", "new": "early entry"}),
        ("edit_note", {"old": (line := rng.choice(lines)), "new": f"{line} Reworded."}),
        ("edit_note", {"old": rng.choice(lines), "new": ""}),
        ("edit_note", {"task": "paint"}),
        ("restore", {"at": "HEAD~1"}),
        ("move_note", {"to": f"Moved {path}"}),
    ]
    for n in sorted(
        rng.sample(range(len(changes)), rng.randint(3, 7)), key=lambda n: n + rng.gauss(0, 3)
    ):
        with suppress(LaplasdError):  # such as a heading that was not made
            receipt = call(changes[n][0], path=path, **changes[n][1])
            path = receipt["path"] or path
            yield receipt


@pytest.mark.parametrize("flavor", ["obsidian", "logseq", "org"])
def test_several_changes_undone_in_any_order_leave_no_trace(vault, opened, flavor):
    texts = [generated(random.Random(n)) for n in range(ROUNDS // 3)]
    ending = "org" if flavor == "org" else "md"
    if flavor != "obsidian":
        vault.write("logseq/config.edn", "{}")
        texts = [f"- thing {n}\n\t- TODO paint\n- last" + "\n" * (n % 2) for n in range(len(texts))]
    if flavor == "org":
        texts = [text.replace("\t-", "**").replace("- ", "* ") for text in texts]
    for name, text in (("Other", "x"), ("Second", "y"), *enumerate(texts)):
        vault.write(f"{name}.{ending}", text)
    call, wrong = opened(vault), []
    for n, text in enumerate(texts):
        rng, file = random.Random(n), vault / f"{n}.{ending}"
        ops = [each["op"] for each in several_changes(rng, call, file.name, text) if each["op"]]
        rng.shuffle(ops)
        line, pause, seen = body_lines(text)[0], rng.randrange(len(ops)), []
        for turn in range(len(ops) ** 2):  # one that a later change overwrote waits for that one
            (file,) = (each for each in vault.root.iterdir() if each.stem.split()[-1] == str(n))
            if turn == pause and rng.random() < 0.3 and "Moved" not in file.name:
                file = file.rename(file.with_stem(f"Renamed {n}"))
            elif turn == pause:
                text = text.replace(line, f"{line} Mine.")
                file.write_bytes(file.read_bytes().replace(line.encode(), f"{line} Mine.".encode()))
            if ops:
                seen.append(file.read_bytes().decode())
                ops.append(ops.pop(0))
                with suppress(LaplasdError):
                    if undone := call("undo", op=ops[-1])["op"]:
                        ops.pop()
                        if rng.random() < 0.15:  # it is brought back, and then that is undone
                            ops.append(call("undo", op=undone)["op"])
        if (found := file.read_bytes().decode()) != text:
            wrong.append((n, ops, text, seen, found))
    assert not wrong, "\n".join(map(repr, wrong))


def test_a_container_that_stays_for_another_change_is_not_reported(vault, opened):
    vault.write("Plan.md", "\ufeffGo.\r\n")
    call = opened(vault)
    ops = [call("edit_note", path="Plan", property=key, value=1)["op"] for key in "abc"]
    assert [call("undo", op=ops[n])["reason"] for n in (0, 2, 1)] == [None] * 3
    assert (vault / "Plan.md").read_bytes().decode() == "\ufeffGo.\r\n"


def test_a_change_whose_undo_was_undone_stays(vault, opened):
    vault.write("Plan.md", "Go.\n")
    call = opened(vault)
    first, second = (call("edit_note", path="Plan", property=key, value=1)["op"] for key in "ab")
    call("undo", op=call("undo", op=first)["op"])
    call("undo", op=second)
    assert (vault / "Plan.md").read_text() == "---\na: 1\n---\nGo.\n"


def test_a_note_that_only_undone_changes_needed_goes(vault, opened):
    call = opened(vault)
    first = call("write_note", path="New.md", text="One.\n")["op"]
    for op in (first, call("edit_note", path="New.md", append="Two.")["op"]):
        call("undo", op=op)
    assert not (vault / "New.md").exists()


@pytest.mark.parametrize("folder", ["obsidian-help/en", "logseq-docs", "kepano-obsidian"])
def test_on_real_notes(shared, new_vault, opened, tmp_path, folder):
    with tarfile.open(shared / f"vaults/{folder.partition('/')[0]}.tar.xz") as archive:
        wanted = (".md", ".org", ".edn", "app.json")
        members = [
            e for e in archive if e.name.startswith(f"{folder}/") and e.name.endswith(wanted)
        ]
        archive.extractall(tmp_path, members, filter="data")
    vault = new_vault(folder)
    notes = (file for ending in ("md", "org") for file in vault.root.rglob(f"*.{ending}"))
    paths = sorted(file.relative_to(vault.root).as_posix() for file in notes)
    vault.write("Other.md", "A reason.\n")
    check(opened(vault), vault, [p for p in paths if not p.startswith("logseq/")], seed=0)
