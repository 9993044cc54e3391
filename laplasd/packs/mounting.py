"""Extracts a pack's files into a new folder: all of them, or none."""

import os
import tempfile
from collections.abc import Iterable

from laplasd.device.settings import VAULT_SETTINGS
from laplasd.errors import LaplasdError
from laplasd.history.trees import is_safe_path
from laplasd.system.file_names import NameRules
from laplasd_indexer import APP_FILES, paths

_SETTINGS = {VAULT_SETTINGS, *(path for path in APP_FILES if "/plugins/" not in path)}


def is_allowed(path: str) -> bool:
    """Tells whether a pack may hold a file: notes, weights and settings, but nothing that runs."""
    is_weights = path.startswith("laplas/weights/") and path.endswith(".jsonl")
    is_content = is_weights or paths.has_note_extension(path) or paths.is_canvas(path)
    is_plain = "\0" not in path and ".." not in path.split("\\") and is_safe_path(path)
    return path in _SETTINGS or (is_content and is_plain and not paths.is_invisible(path))


def extract(files: Iterable[tuple[str, bytes]], folder: str) -> None:
    files = list(files)
    if refused := [path for path, _ in files if not is_allowed(path)]:
        message = f"The pack holds {refused[0][:200]!r}, which is no note inside its folder."
        raise LaplasdError("forbidden", f"{message} Do not trust this pack.")
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise LaplasdError("invalid", f"{folder} is not empty. Give a new folder.")
    os.makedirs(parent := os.path.dirname(folder), exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".laplasd-", dir=parent) as scratch:
        for path, why in NameRules.probe(scratch).unstorable(path for path, _ in files).items():
            message = f"The pack holds {path[:200]!r}. {why} Mount it on another disk."
            raise LaplasdError("invalid", message)
        os.mkdir(unfinished := f"{scratch}/vault")
        for path, data in files:
            os.makedirs(os.path.dirname(f"{unfinished}/{path}"), exist_ok=True)
            with open(f"{unfinished}/{path}", "xb") as file:
                file.write(data)
        if os.path.isdir(folder):  # it may be the shell's working folder
            for name in os.listdir(unfinished):
                os.rename(f"{unfinished}/{name}", f"{folder}/{name}")
        else:
            os.rename(unfinished, folder)
