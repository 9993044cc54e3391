"""Export then mount, with and without notes and redaction."""

import json
import sqlite3
import tarfile
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from laplasd import ops
from laplasd.device.settings import DeviceSettings
from laplasd.packs import mounting, reading, writing
from laplasd.packs.content import content_of
from laplasd.packs.file import opened
from laplasd.vault import Vault
from support import labels


def state(root, file=None, **options):
    """The notes and the graph of a vault. It is exported on the way."""
    vault = Vault(str(root), DeviceSettings(), [])
    vault.catch_up()
    if file:
        with writing.sealed_into(str(file), timestamp=False) as unfinished:
            ops.call(vault, "write_pack", {"file": unfinished, **options}, "command")
    with vault.index.view() as view:
        cards = {e: structs.asdict(view.card(e, complete=True)) for e in view.entities()}
    vault.close()
    notes = {p: (root / p).read_bytes() for p in view.files if p.endswith((".md", ".org", ".lmd"))}
    return notes, cards, view


def round_trip(root, **options):
    with tempfile.TemporaryDirectory() as folder:
        before = state(root, file := Path(folder, "p.laplaspack"), **options)
        with opened(str(file)) as pack:
            mounting.extract(reading.files(pack), f"{folder}/mounted")
        return before, state(Path(folder, "mounted"))


@pytest.mark.parametrize("name", ["kepano-obsidian", "logseq-docs", "obsidian-help"])
def test_a_real_vault_comes_back_byte_for_byte(shared, tmp_path, name):
    with tarfile.open(shared / f"vaults/{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    before, after = round_trip(tmp_path / name)
    assert len(before[0]) > 100
    assert before[:2] == after[:2]


NAMES = ["A", "a", "d/A", "B c", "B_c", "C#", "é", 'Say "hi"', "! x", "N [1]", "Имя"]
names = st.sampled_from(NAMES)
values = st.sampled_from(
    ["v", "[[A]]", "[[A|b]], [[é]]", "a ]] b", "&#10;", "`x", "@@", "[[Nobody]]"]
)
keys = st.sampled_from(["type", "status", "because", "led-to", "ключ", "U0041_", "up"])
lines = st.one_of(
    st.builds("[[{}]] >>{}: {}".format, names, keys, values),
    st.builds("[[{}]] ->({}) [[{}]]".format, names, keys, names),
    st.builds(
        "@@todo on=[[{}]] at=2026-03-04T10:00+02:00\n- {}\n\nthen> t0\n@@".format, names, values
    ),
    st.builds(">>aka: {}".format, names),
)
vaults = st.dictionaries(
    st.builds("{}{}".format, names, st.sampled_from([".md", ".lmd"])),
    st.builds(str.join, st.sampled_from(["\n", "\r\n"]), st.lists(lines, max_size=5)),
    min_size=1,
    max_size=5,
)


def essence(view):
    """What a pack without notes keeps."""
    content = content_of(view, {})
    entities = {
        label: (each.fields, [(t.type, t.body, t.time, t.then) for t, _ in each.thinks])
        for label, each in content.entities.items()
    }
    return entities, {
        (*sorted(e[::2]), e[1]) if e[1] == "contradicts" else e for e in content.edges
    }


@settings(max_examples=40)
@given(vaults)
def test_a_generated_vault_comes_back(files):
    with tempfile.TemporaryDirectory() as folder:
        for path, text in files.items():
            Path(folder, path).parent.mkdir(exist_ok=True)
            Path(folder, path).write_bytes(text.encode())
        before, after = round_trip(Path(folder))
        assert before[:2] == after[:2]
        before, after = round_trip(Path(folder), graph_only=True)
        assert essence(before[2]) == essence(after[2])


def test_a_mounted_space_answers_as_a_native_one_and_rows_carry_real_commits(
    vault, pack, laplasd, new_vault
):
    first = vault.git("rev-parse", "HEAD")
    vault.write("People/Mina.md", "Left.")
    vault.start()
    vault.text("pack", "export", str(pack))
    with sqlite3.connect(pack) as database:
        stamps = dict(database.execute("SELECT label, commit_sha FROM entities"))
        history = {
            sha: json.loads(p) for sha, p in database.execute("SELECT sha, parents FROM commits")
        }
    second = vault.git("rev-parse", "HEAD")
    assert (stamps["Mina"], stamps["Load test"], history) == (
        second,
        first,
        {first: [], second: [first]},
    )

    mounted = new_vault("copy")
    assert laplasd("pack", "mount", pack, mounted.root).returncode == 0
    for question in (("why", "Store orders in PostgreSQL"), ("find", "checkout"), ("open",)):
        assert mounted.json(*question)["cards"] == vault.json(*question)["cards"]
    assert labels(json.loads(laplasd("open", "--vault", "copy", "--json").stdout)) == [
        "Who runs the backups"
    ]
    assert mounted.git("status", "--short") == ""
    assert f"from {pack}" in laplasd("spaces").stdout
    assert "not empty" in laplasd("pack", "mount", pack, mounted.root).stderr


SECRETS = """
== .laplas/config.yaml
redact: {masked: [wage], secret: [contact], folders: [Hideout]}
== Mina.md
---
wage: 31415 a year
contact: Tester
---
She earns 31415 a year. See [[Operation walrus]].
== Operation walrus.md
---
visibility: secret
---
narwhal
== Hideout/Den.md
porpoise
"""


def test_what_is_withheld_is_nowhere_in_the_pack_or_in_commit_messages(vault, tmp_path):
    vault.fill(SECRETS).git("init")
    vault.git("add", "-A")
    vault.git("commit", "-m", "Begin")
    vault.start()
    vault.write("Plan.md", "[[Mina]] >>wage: 27182\n>>because: [[Operation walrus]]\n")
    vault.ask("status")
    vault.commit()
    vault.call("capture", label="Mina", fields={"wage": "16180"})
    report = vault.json("pack", "export", str(file := tmp_path / "p.laplaspack"))
    secrets = [
        "31415",
        "27182",
        "16180",
        "Tester",
        "contact",
        "walrus",
        "narwhal",
        "Hideout",
        "porpoise",
    ]
    said = file.read_bytes() + vault.git("log", "--format=%B").encode()
    assert [each for each in secrets if each.encode() in said] == []
    assert (report["left_out"], report["cut"][0]) == (
        ["Hideout/Den.md", "Operation walrus.md"],
        "Mina.md",
    )
    assert b"wage: (withheld)" in file.read_bytes()

    vault.write(".laplas/config.yaml", "")
    assert "still withheld" in vault.text("status")
    vault.text("pack", "export", str(file))
    assert b"31415" not in file.read_bytes()
    vault.text("pack", "export", str(file), "--include-private")
    assert [each for each in secrets if each.encode() not in file.read_bytes()] == []
