"""An export that cannot be whole says so, and never costs the person a file."""

from pathlib import Path

import pytest

from laplasd.device.settings import DeviceSettings
from laplasd.errors import LaplasdError
from laplasd.packs import hub, writing
from laplasd.system import locations


def test_an_export_replaces_a_pack_and_no_note(vault, pack):
    vault.write("Plans.md", "Years of plans")
    refused = vault.run("pack", "export", str(vault / "Plans.md"))
    assert (refused.returncode, vault.read("Plans.md")) == (1, "Years of plans")
    assert "is not a pack" in refused.stderr
    before = pack.read_bytes()
    vault.text("pack", "export", str(pack))
    assert pack.read_bytes() != before


@pytest.mark.parametrize("kind", ["empty note", "database", "later pack", "link"])
def test_no_other_kind_of_file_is_replaced(altered, tmp_path, kind):
    sample = Path(__file__).parents[1] / "formats/samples/sample.laplaspack"
    target = tmp_path / "Empty.md"
    if kind == "empty note":
        target.touch()
    elif kind == "link":
        target.symlink_to(tmp_path / "nowhere")
    elif kind == "database":
        target = altered(sample, "DROP TABLE manifest")
    else:
        target = altered(sample, "UPDATE manifest SET value = 4 WHERE key = 'format_version'")
    refused = pytest.raises(LaplasdError, match="is not a pack")
    with refused, writing.sealed_into(str(target), timestamp=False):
        pytest.fail("it must refuse before the export is made")


def test_an_export_with_damaged_history_says_that_commits_are_missing(vault, tmp_path):
    for text in ("First", "Second"):
        vault.write("Note.md", text)
        vault.text("commit")
    first = vault.git("rev-parse", "HEAD~1")
    (vault / f".git/objects/{first[:2]}/{first[2:]}").unlink()
    said = vault.text("pack", "export", str(tmp_path / "notes.laplaspack"))
    assert "1 note" in said
    assert "The pack lacks commits, since history cannot be read" in said


def test_pins_from_a_later_release_are_refused_and_left_untouched():
    file = Path(locations.data_folder(), "pins.json")
    file.parent.mkdir(parents=True)
    file.write_text(later := '{"version": 2, "seen": []}')
    with pytest.raises(LaplasdError, match="later release"):
        hub.pin_key(DeviceSettings(hub="hub"), hub.Address("shop", "plans"), "key")
    assert file.read_text() == later
