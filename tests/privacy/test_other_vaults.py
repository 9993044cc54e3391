"""The lists apply to a file however it is reached, and wherever they were saved."""

import os
from pathlib import Path

import pytest

from laplasd.errors import LaplasdError
from laplasd.packs import mounting
from laplasd.system import locations
from support import device_settings, labels

SETTINGS = ".laplas/config.yaml"
LISTS = "redact: {folders: [Team/HR, Private], masked: [salary]}\n"
NOTES = """
    == Private/Diary.md
    The okapi ate all of my tulips while I was at the clinic
    == Team/HR/Pay.md
    A zebra
    == Team/Plan.md
    A giraffe
    """


@pytest.fixture
def outer(new_device):
    return new_device("notes/outer", f"{NOTES}== {SETTINGS}\n    {LISTS}")


def test_a_folder_keeps_the_rules_of_its_vault(outer, new_device):
    outer.write("Me.md", "salary:: zebra crossing\n\n[[Launch]] >>visibility: secret")
    outer.write("Team/Launch.md", "A zebra launch")
    outer.write("Team/Bo.md", "salary:: zebra\n\nIt is zebra crossing. See [[Diary]].")
    outer.copy("Private/Diary.md", "Team/Copy.md")
    team = new_device("notes/outer/Team")
    assert team.shown() == {
        "Plan.md": "A giraffe\n",
        "Bo.md": "salary:: (withheld)\n\nIt is (withheld). See (withheld).",
    }
    assert not team.discloses("zebra")
    assert team.rules()["Copy.md"] == "moved from ../Private/Diary.md"
    team.commit()
    assert "Pay" not in team.git("log", "--format=%B")
    team.call("review", item="moved:Copy.md", verdict="accept")
    assert team.discloses("okapi")
    assert outer.discloses("okapi")


@pytest.mark.parametrize("folder", ["Team/HR", "Team/HR/Old", "Private"])
def test_a_vault_in_a_withheld_folder_shares_nothing(outer, new_device, folder):
    inner = new_device(f"notes/outer/{folder}", "== New.md\nzebra\n== .obsidian/app.json\n{}")
    assert inner.shown() == {}
    assert "redact.folders" in inner.rules()["New.md"]


def test_a_folder_knows_the_history_of_its_vault(outer, new_device):
    for change in (lambda: outer.git("init"), lambda: outer.move("Team/HR", "Team/People")):
        change()
        outer.git("add", "-A")
        outer.git("commit", "-m", "Edit")
    team = new_device("notes/outer/Team")
    assert set(team.shown()) == set(team.shown("HEAD~")) == {"Plan.md"}


@pytest.mark.parametrize("folder", ["notes", "notes/outer/Team"])
def test_a_name_that_leaves_the_other_vaults_lists_stays_withheld(outer, new_device, folder):
    other = new_device(folder)
    assert not other.discloses("zebra")
    outer.remove(SETTINGS)
    (outer.root / ".laplas").rmdir()
    other.restart()
    assert not other.discloses("zebra")
    assert "review redaction accept" in other.warnings()
    other.call("review", item="redaction", verdict="accept")
    assert other.discloses("zebra")


def test_the_folder_above_keeps_the_rules_of_the_vault_in_it(outer, new_device):
    above = new_device("notes", "== Team/HR/Open.md\nAnother folder of that name")
    assert set(above.shown()) == {"Team/HR/Open.md", "outer/Team/Plan.md"}
    first = above.commit()
    outer.write(SETTINGS, "")
    above.call("review", item="redaction", verdict="accept")
    assert above.discloses("zebra")
    assert not above.discloses("zebra", first)


@pytest.mark.parametrize("marker", [".obsidian/app.json", "logseq/config.edn"])
@pytest.mark.parametrize("folder", ["notes", "notes/outer/Team"])
def test_the_devices_lists_count_from_each_vault(new_device, marker, folder):
    device_settings(LISTS)
    new_device("notes/outer", NOTES).write(marker, "{}")
    other = new_device(folder)
    assert other.discloses("giraffe")
    assert not other.discloses("zebra")


@pytest.mark.parametrize("target", ["", "Team", "Team/HR", "Team/HR/Pay.md"])
def test_a_link_into_a_vault_keeps_its_rules(outer, new_device, target):
    other = new_device("other", "== Open.md\nA giraffe", follow_symlinks=True)
    os.symlink(outer.root / target, other.root / "Link.md")
    assert labels(other.call("find", query="zebra")), "the person finds it"
    assert not other.discloses("zebra")
    assert other.discloses("giraffe")


def test_a_listed_link_withholds_its_target(device):
    device.fill(f"== Real/Pay.md\nzebra\n== {SETTINGS}\nredact: {{folders: [Shortcut]}}")
    os.symlink("Real", device.root / "Shortcut")
    assert device.shown() == {}


@pytest.mark.parametrize(
    "folder", ["notes", "notes/outer", "notes/outer/Team", "notes/outer/Private"]
)
def test_a_mounted_backup_withholds_what_its_vault_did(outer, new_device, tmp_path, folder):
    outer.write(".obsidian/plugins/templater-obsidian/data.json", "{}")
    backup = str(tmp_path / "backup.laplaspack")
    new_device(folder).text("pack", "export", backup, "--include-private")
    mounting.mount(backup, str(tmp_path / "mounted"))
    mounted = new_device("mounted")
    assert {os.path.basename(path) for path in mounted.shown()} <= {"Plan.md"}
    assert len(mounted.call("find", query="zebra OR okapi")["cards"]) >= 1


def test_the_command_line_and_the_daemon_obey_them(outer, new_vault, tmp_path):
    os.symlink(outer.root / "Team", tmp_path / "link")
    exported = new_vault("link").text("pack", "export", str(tmp_path / "team.laplaspack"))
    assert "HR/Pay.md" in exported
    assert b"zebra" not in (tmp_path / "team.laplaspack").read_bytes()
    above = new_vault("notes").fill("== Late/Kept/a.md\ngnu").start("--no-sync")
    assert labels(above.ask("find", query="gnu", by_assistant=True)) == ["a"]
    above.write("Late/.laplas/config.yml", "redact: {folders: [Kept]}")
    assert labels(above.ask("find", query="gnu", by_assistant=True)) == []


@pytest.mark.parametrize(
    "path",
    [
        ".laplas/config.yml",
        ".laplas/Config.YAML",
        ".laplas/config.yaml.txt",
        ".laplas/config",
        ".laplas/settings.yaml",
        ".laplas/config (1).yaml",
        ".laplas/.laplas/config.yaml",
        ".Laplas/config.yaml",
        ".laplasd/config.yaml",
        ".lapals/config.yaml",
        ".laplace/config.yaml",
        "laplas/config.yaml",
        ".laplas.yaml",
        "laplasd.yml",
        "config.yaml",
        ".obsidian/config.yaml",
        ".config/laplasd/config.yaml",
        "Team/.laplas/config.yaml",
        "../.laplas/config.yaml",
    ],
)
def test_lists_under_a_wrong_name_apply(new_device, path):
    device = new_device("notes/vault", NOTES)
    device.write(path, LISTS)
    assert [each for each in device.shown() if each.endswith(".md")] == ["Team/Plan.md"]
    assert path.endswith(f"/{SETTINGS}") or f"{path}: Only its `redact`" in device.warnings()


@pytest.mark.parametrize("path", ["laplasd/config.yml", "laplas/config.yaml"])
def test_the_devices_lists_under_a_wrong_name_apply(device, path):
    file = Path(locations.device_settings_file()).parents[1] / path
    file.parent.mkdir(parents=True)
    file.write_text(LISTS)
    assert set(device.fill(NOTES) and device.shown()) == {"Team/Plan.md"}


@pytest.mark.parametrize(
    "name", ["ROOT/Private", "~/vault/Private/", "vault/Private", "Private/Diary"]
)
@pytest.mark.parametrize("on_device", [False, True])
def test_a_listed_path_may_begin_further_up_or_lack_its_ending(new_device, name, on_device):
    device = new_device("home/vault", NOTES)
    lists = f"redact: {{folders: ['{name.replace('ROOT', str(device.root))}']}}"
    device_settings(lists) if on_device else device.write(SETTINGS, lists)
    assert set(device.shown()) == {"Team/HR/Pay.md", "Team/Plan.md"}


def test_lists_in_another_language_share_nothing(device):
    device.fill(NOTES).write(".laplas/config.toml", '[redact]\nfolders = ["Private"]\n')
    with pytest.raises(LaplasdError, match=r"nothing is shared.*config\.yaml"):
        device.shown()


def test_another_programs_settings_and_an_editors_backup_are_left_alone(device):
    device.fill(NOTES).write("config.yaml", "secret: x\nredact: [req.headers]\n")
    device.write(".laplas/config.yaml~", LISTS)
    assert (device.discloses("zebra"), device.warnings()) == (True, "")
