"""A redacted view that has followed many saves equals one that is built afresh."""

import os
import random
import threading
from tempfile import mkdtemp

import pytest

from laplasd.redaction import NoteRedactor, cuts, note_cache, redactor, repeats, survey
from laplasd.vault import assistant_view
from laplasd.vault.assistant_view import AssistantView
from laplasd_indexer import Folder

NAMES = ["Plan", "Old oak", "Diary", "Лес", "Café"]
VALUES = ["blue heron lake", "тихая старая река", "静かな古い川", "48,200 crowns", "hunter22"]
FOLDERS = ["", "", "Work/", "Private/"]
LINES = [
    *("See [[{name}]].", "`[[{name}]]`", "`[a]({name}.md)`", "[[Private/{name}]]", "#{name}"),
    *("`[a](Old%20oak.md)` and a salary", "`[[Cafe\u0301]]`"),
    *("![[Scan.pdf]]", "We spoke of {value}.", "We spoke of {name}.", "salary:: {value}"),
    *("password:: {value}", "[[{name}]] >>alias: {other}", "[[{name}]] >>visibility: secret"),
    "- A block\n  visibility:: secret\n  - about {value} and ![[Scan.pdf]]",
]
HEADERS = [
    "",
    "",
    "",
    "aliases: [{name}]",
    "salary: {value}",
    "visibility: secret",
    "title: {name}",
]


def filled(chance, text):
    name, other = chance.sample(NAMES, 2)
    return text.format(name=name, other=other, value=chance.choice(VALUES))


def change(chance, device):
    files = sorted(str(path.relative_to(device.root)) for path in device.root.rglob("*.md"))
    stem = chance.choice([*NAMES, VALUES[0], "One", "Two", "Three"])
    path, kind = f"{chance.choice(FOLDERS)}{stem}.md", chance.random()
    if kind < 0.4 and files:
        path = chance.choice(files)
        device.write(path, f"{device.read(path)}\n{filled(chance, chance.choice(LINES))}\n")
    elif kind < 0.55 and files:
        device.remove(chance.choice(files))
    elif kind < 0.65:
        listed = chance.choice(["Private", "Private, Work", "Private, Work/Plan.md"])
        lists = device.read(".laplas/config.yaml").rpartition("folders")[0]
        device.write(".laplas/config.yaml", f"{lists}folders: [{listed}]\n")
    elif kind < 0.7:
        card = filled(chance, chance.choice(LINES[:11]))
        device.write("Board.canvas", f'{{"nodes": [{{"id": "1", "text": "{card}"}}]}}')
    else:
        header = (each := chance.choice(HEADERS)) and f"---\n{each}\n---\n"
        lines = [header, *chance.sample(LINES[:12], 2), f"Word{chance.random()}\n"]
        device.write(path, "\n".join(filled(chance, line) for line in lines if line))


def new_view(vault, cache):
    return AssistantView(vault.index, vault.folder, vault.past, vault.device, cache)


def all_of(shown):
    files = shown.files()
    with shown.present() as view:
        graph = {
            path: (facts, view.corpus.documents_of(path)) for path, facts in view.files.items()
        }
    return files.digests, files.cut, files.reasons, files.entities, graph, shown.withheld()


@pytest.mark.parametrize("seed", range(int(os.environ.get("PRIVACY_SEEDS", "4"))))
def test_the_kept_view_equals_a_fresh_one(device, seed, tmp_path, monkeypatch):
    monkeypatch.setattr(note_cache, "_MIN_NEWS", 1)
    chance = random.Random(seed)
    device.write(*[(".obsidian/app.json", "{}"), ("logseq/config.edn", "{}")][seed % 2])
    lists = "redact:\n  masked: [salary]\n  secret: [password]\n  folders: [Private]\n"
    device.write(".laplas/config.yaml", lists)
    device.write("Scan.pdf", "no real scan")
    vault, count = device.open, 0
    for _ in range(25):
        for _ in range(chance.choice([1, 1, 3])):
            change(chance, device)
        device.notice_saves()
        if chance.random() < 0.3:
            vault.assistant_view.prepare()
        if "redaction" in device.warnings():
            device.call("review", item="redaction", verdict="accept")
        kept = all_of(vault.assistant_view)
        assert kept == all_of(new_view(vault, mkdtemp(dir=tmp_path)))
        assert kept == all_of(new_view(vault, f"{tmp_path}/kept between starts"))
        count += len(kept[1])
    assert count


@pytest.mark.parametrize("seed", range(int(os.environ.get("PRIVACY_SEEDS", "4"))))
def test_a_past_that_begins_with_the_presents_cuts_equals_one_that_does_not(
    device, seed, tmp_path, monkeypatch
):
    chance = random.Random(seed)
    device.write(".laplas/config.yaml", "redact:\n  masked: [salary]\n  folders: [Private]\n")
    for _ in range(6):
        for _ in range(5):
            change(chance, device)
        device.commit()
    vault, contents = device.open, device.open.past.contents()

    def pasts():
        for back in range(6):
            shown = new_view(vault, mkdtemp(dir=tmp_path))
            files = shown.past_files(contents, vault.past.resolve(contents, f"HEAD~{back}"))
            yield files.digests, files.cut, files.reasons

    begun = list(pasts())
    monkeypatch.setattr(redactor.Redactor, "begin_with", lambda *_: None)
    assert begun == list(pasts()) and any(cut for _, cut, _ in begun)


def test_a_save_redacts_only_the_notes_that_it_concerns(device, monkeypatch):
    device.write(".laplas/config.yaml", "redact:\n  masked: [salary]\n  folders: [Private]\n")
    device.write("Private/Diary.md", "![[Scan.pdf]]\n")
    device.write("Scan.pdf", "no real scan")
    for name in ("Ann", "Bob", "Cy"):
        device.write(f"{name}.md", f"salary:: {name} earns little\n")
    device.write("Talk.md", "Somebody earns much\n")
    device.shown()
    examined, examine = set(), NoteRedactor.examine
    monkeypatch.setattr(
        NoteRedactor, "examine", lambda *given: examined.add(given[1]) or examine(*given)
    )
    device.write("Bob.md", "salary:: earns much\n")
    assert device.shown()["Talk.md"] == "Somebody (withheld)\n"
    assert examined == {"Bob.md", "Talk.md"}


@pytest.mark.parametrize(("step", "at"), [(survey, None), (cuts, None), (cuts, "HEAD")])
def test_reading_every_note_holds_up_no_save_and_no_status(device, monkeypatch, step, at):
    device.write("Walk.md", "Far.\n")
    device.write(".laplas/config.yaml", "redact:\n  folders: [Private, Misspelt]\n")
    device.write("Private/Diary.md", "Thoughts.\n")
    device.notice_saves()
    if at:
        device.commit()
        device.write("Walk.md", "Far and wide.\n")
        device.shown()
    is_reading, may_go_on, read = threading.Event(), threading.Event(), step.read_note

    def slowly(*given):
        is_reading.set()
        assert may_go_on.wait(30)
        return read(*given)

    monkeypatch.setattr(step, "read_note", slowly)
    monkeypatch.setattr(assistant_view, "_QUICK_SURVEY_FILES", 0)
    asking = threading.Thread(target=device.told, args=("find", {"query": "far", "at": at}))
    asking.start()
    assert is_reading.wait(30)
    device.write("Day.md", "Sunny.\n")
    assert device.open.reconcile({"Day.md"}) == ["Day.md"]
    [warning] = device.open.assistant_view.warnings(is_patient=False)
    assert "Misspelt" in warning.reason
    assert asking.is_alive()
    may_go_on.set()
    asking.join()


def test_the_past_is_not_judged_by_a_text_that_was_saved_after_it_was_indexed(device):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    device.git("init")
    device.write("Keys.md", f"Mine is {token}\n")
    device.git("add", "-A")
    device.git("commit", "-m", "Add")
    device.notice_saves()
    device.write("Keys.md", "Mine is gone\n")
    assert "Mine is" in device.told("read", {"entity": "Keys", "at": "HEAD"})
    assert token not in device.told("read", {"entity": "Keys", "at": "HEAD"})


def test_nor_is_a_value_that_it_repeats_overlooked(device):
    device.write(".laplas/config.yaml", "redact:\n  masked: [salary]\n")
    device.write("Ann.md", "salary:: 48200\n")
    device.write("Talk.md", "She has 48200 now.\n")
    for words in (["init"], ["add", "-A"], ["commit", "-m", "Add"]):
        device.git(*words)
    device.notice_saves()
    device.write("Talk.md", "She has enough.\n")
    past, shown = device.open.past, device.open.assistant_view
    files = shown.past_files(contents := past.contents(), past.resolve(contents, "HEAD"))
    assert files.cut["Talk.md"] == b"She has (withheld) now.\n"


@pytest.mark.parametrize("seed", range(3))
def test_the_quick_test_for_a_value_misses_no_repeat(seed, monkeypatch):
    chance = random.Random(seed)
    values = repeats.WithheldValues(frozenset([*VALUES, "ΟΔΟΣ-ΣΟΦΙΑΣ", "Straße İki", "1234567"]))
    fillers = [""] * 30 + [*"\xad\u200b\u2060\ufeff\u034f,.' \xa0\u202f\u3000\n", "-\n "]
    texts = [
        "".join(chance.choice([c, c.upper()]) + chance.choice(fillers) for c in f"so {value} it")
        for value in chance.choices(sorted(values.texts), k=1000)
    ]
    quickly = list(map(values.cut, texts))
    monkeypatch.setattr(repeats, "_FEW", 0)
    assert quickly == list(map(values.cut, texts)) != texts


def test_a_new_secret_name_or_value_reads_only_the_notes_that_may_have_it(device, monkeypatch):
    device.write(".laplas/config.yaml", "redact:\n  masked: [salary]\n")
    device.write("Ann.md", "salary:: 48200\n")
    device.write("Talk.md", "She has 51,000 now.\n")
    device.write("Code.md", "`[[Cafe\u0301]]`\n")
    device.write("Other.md", "Nothing of [[Talk]].\n")
    device.shown()
    read, read_note = set(), cuts.read_note
    monkeypatch.setattr(cuts, "read_note", lambda *given: read.add(given[1]) or read_note(*given))
    device.write("Ann.md", "salary:: 51000\n")
    device.write("Café.md", "---\nvisibility: secret\n---\nMeet here.\n")
    shown = device.shown()
    assert (shown["Talk.md"], "Cafe" in shown["Code.md"]) == ("She has (withheld) now.\n", False)
    assert read == {"Ann.md", "Talk.md", "Code.md"}


@pytest.mark.parametrize("damage", [None, b"Walk", b"SQLite"])
def test_a_new_start_reads_only_the_notes_with_secrets(device, tmp_path, monkeypatch, damage):
    device.write(".laplas/config.yaml", "redact:\n  masked: [salary]\n  folders: [Private]\n")
    device.write("Private/Diary.md", "Nobody is to read this.\n")
    device.write("Ann.md", "salary:: 48200\n")
    device.write("Walk.md", "She has 48200 now.\n")
    for number in range(60):
        device.write(f"Day {number}.md", f"Sunny for {number} hours.\n")
    device.notice_saves()
    before = all_of(new_view(device.open, f"{tmp_path}/cache"))
    assert [each.stat().st_mode & 0o77 for each in (tmp_path / "cache").iterdir()] == [0]
    for file in (tmp_path / "cache").rglob("*.db") if damage else ():
        file.write_bytes(file.read_bytes().replace(damage, damage.swapcase()))
    read, folder_read = set(), Folder.read
    monkeypatch.setattr(Folder, "read", lambda *given: read.add(given[1]) or folder_read(*given))
    assert all_of(new_view(device.open, f"{tmp_path}/cache")) == before
    assert ("Day 7.md" in read) == (damage == b"SQLite")


def test_new_habits_reach_the_view_without_a_note_being_parsed(device, monkeypatch):
    device.write(".obsidian/app.json", "{}")
    device.write(".laplas/config.yaml", "redact:\n  masked: [salary]\n")
    device.write("Ann.md", "salary:: 48200\n\nA long walk.\n")
    device.write("Old/Walk.md", "Walk\n")
    assert "Old/" in device.told("find", {"query": "walk"})
    device.write(".obsidian/daily-notes.json", '{"folder": "Log"}')
    device.write(".laplas/config.yaml", "redact:\n  masked: [salary]\nrank_lower: [Old]\n")
    parsed = device.open.index.parsed
    monkeypatch.setattr(NoteRedactor, "examine", pytest.fail)
    device.notice_saves()
    with device.open.assistant_view.present() as view:
        assert (view.settings.habits.daily.folder, view.settings.rank_lower) == ("Log", ("Old",))
        assert "48200" not in repr(view.files)
    assert device.open.index.parsed == parsed


def test_a_cut_note_leaves_the_assistant_s_search_with_its_folder(device):
    device.write("Old/Ann.md", "salary:: 48200\n\nA long walk.\n")
    for hidden in ("[]", "[Old]", "[]"):
        lists = f"redact:\n  masked: [salary]\nhide_from_search: {hidden}\n"
        device.write(".laplas/config.yaml", lists)
        device.notice_saves()
        assert ("Old/" in device.told("find", {"query": "walk"})) == (hidden == "[]")
