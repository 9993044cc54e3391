"""Copy the editors' built plugins to where each app loads them."""

import json
import os
import sys
from pathlib import Path

from laplasd.device import http_access
from laplasd.system import filesystem, locations


def obsidian_folder(root: str) -> str:
    """Obsidian's settings folder can have another name."""
    named = (each.parent for each in sorted(Path(root).glob(".*/app.json")))
    usual = Path(root, ".obsidian")
    return f"{usual if usual.is_dir() else next(named, usual)}/plugins/laplasd"


def install_obsidian(root: str) -> str:
    """The vault is synced, so what is particular to this device goes to the device's folder."""
    start = {"version": 1, "command": [sys.executable, "-P", "-m", "laplasd"]}
    filesystem.write_durably(f"{locations.data_folder()}/command.json", json.dumps(start).encode())
    return _copy("obsidian", obsidian_folder(root))


def install_logseq() -> str:
    folder = _copy("logseq", http_access.logseq_plugin_folder())
    http_access.tell_logseq_plugin()
    return folder


def _copy(host: str, folder: str) -> str:
    for file in Path(locations.bundled(f"plugins/{host}/bundle")).iterdir():
        filesystem.write_durably(os.path.join(folder, file.name), file.read_bytes())
    return folder
