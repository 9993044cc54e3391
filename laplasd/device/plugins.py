"""Installs the built Obsidian and Logseq plugins, and the reader of packs."""

import json
import os
import shutil
from pathlib import Path

from laplasd.device import http_access
from laplasd.system import filesystem, locations, processes


def obsidian_folder(root: str) -> str:
    """Returns the folder of the plugin, in a settings folder that can have any dot-name."""
    named = (each.parent for each in sorted(Path(root).glob(".*/app.json")))
    usual = Path(root, ".obsidian")
    return f"{(usual if usual.is_dir() else next(named, usual)).as_posix()}/plugins/laplasd"


def install_obsidian(root: str) -> str:
    """Copies the plugin into the vault, and returns its folder.

    The vault is synced, so the command that starts the daemon is stored on the device instead.
    Obsidian may lack this shell's variables, so the command sets them, and lies in the usual place.
    """
    moved = [f"{name}={value}" for name, value in locations.moved_folders().items()]
    start = {"version": 1, "command": [*(moved and ["env", *moved]), *processes.laplasd_command()]}
    for folder in {locations.data_folder(), locations.usual_data_folder()}:
        filesystem.write_durably(f"{folder}/command.json", json.dumps(start).encode())
    return _copy_bundle("obsidian", obsidian_folder(root))


def has_sandboxed_obsidian() -> bool:
    """Returns whether Obsidian has run here as a Flatpak or Snap, which may not see our socket."""
    folders = ("~/.var/app/md.obsidian.Obsidian", "~/snap/obsidian")
    return any(os.path.isdir(os.path.expanduser(folder)) for folder in folders)


def install_logseq() -> str:
    """Copies the plugin into this device's data folder, and returns its folder."""
    folder = _copy_bundle("logseq", http_access.logseq_plugin_folder())
    http_access.write_logseq_connections()
    return folder


def copy_reader(folder: str) -> tuple[str, str]:
    """Copies the web page and the Node command that check packs, and returns their paths."""
    os.makedirs(folder, exist_ok=True)
    page, command = (
        shutil.copy(locations.bundled(f"plugins/reader/bundle/{name}"), folder)
        for name in ("reader.html", "verify.cjs")
    )
    return page, command


def _copy_bundle(app: str, folder: str) -> str:
    for file in Path(locations.bundled(f"plugins/{app}/bundle")).iterdir():
        filesystem.write_durably(os.path.join(folder, file.name), file.read_bytes())
    return folder
