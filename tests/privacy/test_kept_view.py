"""A redacted view that has followed many saves equals one that is built afresh."""

import os
import random

import pytest

from laplasd.redaction import NoteRedactor
from laplasd.vault.assistant_view import AssistantView

NAMES = ["Plan", "Old oak", "Diary", "Лес", "Trip"]
VALUES = ["blue heron lake", "тихая старая река", "静かな古い川", "48,200 crowns", "hunter22"]
FOLDERS = ["", "", "Work/", "Private/"]
LINES = [
    *("See [[{name}]].", "`[[{name}]]`", "`[a]({name}.md)`", "[[Private/{name}]]", "#{name}"),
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
    elif kind < 0.6:
        card = filled(chance, chance.choice(LINES[:9]))
        device.write("Board.canvas", f'{{"nodes": [{{"id": "1", "text": "{card}"}}]}}')
    else:
        header = (each := chance.choice(HEADERS)) and f"---\n{each}\n---\n"
        lines = [header, *chance.sample(LINES[:10], 2), f"Word{chance.random()}\n"]
        device.write(path, "\n".join(filled(chance, line) for line in lines if line))


def all_of(shown):
    files = shown.files()
    with shown.present() as view:
        graph = {
            path: (facts, view.corpus.documents_of(path)) for path, facts in view.files.items()
        }
    return files.digests, files.cut, files.reasons, files.entities, graph, shown.withheld()


@pytest.mark.parametrize("seed", range(int(os.environ.get("PRIVACY_SEEDS", "4"))))
def test_the_kept_view_equals_a_fresh_one(device, seed):
    chance = random.Random(seed)
    device.write(*[(".obsidian/app.json", "{}"), ("logseq/config.edn", "{}")][seed % 2])
    lists = "redact:\n  masked: [salary]\n  secret: [password]\n  folders: [Private]\n"
    device.write(".laplas/config.yaml", lists)
    device.write("Scan.pdf", "no real scan")
    vault, cuts = device.open, 0
    for _ in range(25):
        for _ in range(chance.choice([1, 1, 3])):
            change(chance, device)
        device.notice_saves()
        if chance.random() < 0.3:
            vault.assistant_view.prepare()
        kept = all_of(vault.assistant_view)
        assert kept == all_of(AssistantView(vault.index, vault.folder, vault.past, vault.device))
        cuts += len(kept[1])
    assert cuts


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
