"""Release 0.2, taken from this repository's history, beside the present code."""

import io
import subprocess
import tarfile
from pathlib import Path

import pytest

from support import labels

RELEASED = "f208ae0"
NOTES = """
== .laplas/config.yaml
roles: {source: derived-from}
redact: {folders: [Diary]}
== Plan.md
---
source: "[[Survey]]"
---
Date: unknown

Guests: ten
== Survey.md
Most prefer June.
== Diary/Monday.md
walrus
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The environment in which a vault's commands run that release."""
    archive = subprocess.run(
        ["git", "archive", RELEASED, "laplasd", "indexer"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
    )
    if archive.returncode:
        pytest.skip("this checkout lacks the release's commit")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return {"PYTHONPATH": f"{folder}:{folder}/indexer", "PYTHONSAFEPATH": "1"}


def test_what_the_release_stored_opens_whole(vault, new_vault, released, remote, tmp_path):
    vault.env, pack = released, str(tmp_path / "old.laplaspack")
    vault.fill(NOTES).text("sync", "setup", str(remote))
    vault.text("capture", "Book the hall", "--type", "decision", "--because", "Plan")
    vault.text("correct", "Plan", "status", "agreed")
    vault.text("pack", "export", pack)
    before = vault.json("status"), vault.json("id")["id"], vault.json("oplog")["ops"]
    assert before[0]["version"] == "0.2.0"

    vault.env = {}
    status = vault.json("status")
    assert status["version"] != "0.2.0"
    assert (status["sync"]["remote"], status["warnings"]) == (before[0]["sync"]["remote"], [])
    assert vault.json("id")["id"] == before[1]
    assert [row["op"] for row in vault.json("oplog")["ops"]] == [row["op"] for row in before[2]]
    assert vault.json("find", "walrus", "--as-assistant")["cards"] == []
    vault.text("verify", pack)
    mounted = new_vault("mounted")
    mounted.text("pack", "mount", pack, str(mounted.root))
    for each in (vault, mounted):
        assert labels(each.json("why", "Book the hall")) == ["Survey", "Plan"]
        assert each.json("show", "Plan")["card"]["fields"]["status"] == "agreed"


@pytest.mark.parametrize("merging_device", ["old", "new"])
def test_devices_on_both_releases_sync_and_settle_each_others_conflicts(
    new_vault, released, remote, merging_device
):
    old, new = new_vault("old").fill(NOTES), new_vault("new")
    old.env = released
    for device in (old, new):
        device.text("sync", "setup", str(remote))
    first, second = (new, old) if merging_device == "old" else (old, new)
    first.write("Plan.md", first.read("Plan.md").replace("unknown", "June").replace("ten", "six"))
    second.write("Plan.md", second.read("Plan.md").replace("unknown", "May"))
    second.write("Menu.md", "Soup")
    for device in (first, second, first):
        device.text("sync")
    assert first.files() == second.files()

    assert [each["path"] for each in first.json("status")["sync"]["conflicts"]] == ["Plan.md"]
    first.text("sync", "resolve", "Plan.md", "--keep", "both")
    for device in (first, second):
        assert device.json("sync")["conflicts"] == []
    assert first.files() == second.files()
    lines = second.read("Plan.md").splitlines()
    assert [lines.count(each) for each in ("Date: June", "Date: May", "Guests: six")] == [1, 1, 1]
    assert first.read("Menu.md") == "Soup"
