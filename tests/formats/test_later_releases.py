"""A state file that a later release wrote is refused, and is never changed."""

import json
from pathlib import Path

import pytest

from laplasd.system import locations

LATER = json.dumps({"version": 2, "something": "new"})


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        ("history", ["pause"]),
        ("inferred", ["enable", "llm", "--yes"]),
        ("vaults", ["remember", "The car is red."]),
    ],
)
def test_a_command_that_needs_the_file_names_it_and_the_remedy(vault, folder, command):
    vault.write("Note.md", "text")
    file = Path(locations.data_folder(), folder, f"{locations.vault_key(str(vault.root))}.json")
    file.parent.mkdir(parents=True)
    file.write_text(LATER)
    done = vault.run(*command)
    assert (done.returncode, file.read_text()) == (1, LATER)
    assert f"{file} was written by a later release" in done.stderr
    assert "Upgrade laplasd" in done.stderr
