"""Finds and reads the files that hold `redact` lists, also under a name that is slightly wrong.

Any other setting in such a file has no effect, which its owner soon notices. Nobody notices a list
that has no effect, so the lists apply wherever they were put.
"""

import os
import re
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from laplasd.redaction.rules import Rules, UnclearRules, parse_rules
from laplasd_indexer import MAX_SETTINGS_BYTES
from laplasd_indexer.paths import original_of_copy

_APP_FOLDERS = (".obsidian", "logseq", ".config")
_CANDIDATE = re.compile(r"(?i)[._ ]*+(?:l[a-z]?[pl]|conf|setting|redact|priva|obsidian$|logseq$)")
_PLAIN_NAME = re.compile(r"(?i)[._]?(?:config|settings|redact|privacy)\.ya?ml")
_SETTINGS_NAME = re.compile(r"(?i)\.?[^.]++|.*\.(?:ya?ml|ya?lm|json|toml|conf|cfg|ini|txt)\b.*")
_BACKUP = re.compile(r"(?i)[~#]$|\.(?:sw[a-p]|bak|old|orig|tmp|example|sample)$")
_HAS_LIST = re.compile(rb"(?i)(?:masked|secret|folders?)\W{0,2}[:=]|redact\W{0,2}[:=\]]")
_SETTLED_NS = 2_000_000_000  # a folder that changed later could change again under the same stamp


class SettingsFile(NamedTuple):
    path: str
    data: bytes = b""
    rules: Rules = Rules()  # empty if there is a problem
    problem: str | None = None


def read_all(folder: str, proper: str) -> list[SettingsFile]:
    """Reads the file `proper`, which comes first, and whichever others in `folder` have lists."""
    others = (_parsed(path) for path in _candidates(folder, "") if not _is_same_file(path, proper))
    found = [file for file in others if is_meant(file.path.removeprefix(f"{folder}/"), file.data)]
    return [_parsed(proper), *found]


def vault_of(path: str) -> str | None:
    """Returns the folder whose settings a file may hold, or None if it has no such name."""
    *folders, name = path.split("/")
    depth = next((n for n, each in enumerate(folders) if is_settings_folder(each)), len(folders))
    if _BACKUP.search(name) or not all(map(is_settings_folder, folders[depth:])):
        return None
    is_ours = any(map(_is_our_name, (*folders[depth:], name))) and _SETTINGS_NAME.fullmatch(name)
    return "/".join(folders[:depth]) if is_ours or _PLAIN_NAME.fullmatch(name) else None


def is_meant(path: str, data: bytes) -> bool:
    """Tells a misnamed settings file, or a conflict copy of one, from another program's file."""
    if any(map(_is_our_name, path.split("/"))):
        return bool(_HAS_LIST.search(data.replace(b"\0", b"")) or original_of_copy(path))
    try:
        return bool(parse_rules(data))
    except UnclearRules:
        return False


def is_settings_folder(name: str) -> bool:
    return name.lower() in _APP_FOLDERS or _is_our_name(name)


def _is_our_name(name: str) -> bool:
    word = re.split(r"[^a-z]", name.lower().lstrip("._ "))[0]
    return word.startswith("lapla") or min(OSA.distance(word, n) for n in ("laplas", "laplasd")) < 2


def _candidates(root: str, folder: str) -> Iterator[str]:
    try:
        stamp = os.stat(f"{root}/{folder}").st_mtime_ns
        is_settled = time.time_ns() - stamp > _SETTLED_NS
        names = _names(root, folder, stamp) if is_settled else _names.__wrapped__(root, folder, 0)
    except OSError:
        return
    for path in (folder + name for name in names):
        if os.path.isfile(f"{root}/{path}"):
            yield from [f"{root}/{path}"] if vault_of(path) == "" else ()
        elif is_settings_folder(path[len(folder) :]) and folder.count("/") < 2:
            yield from _candidates(root, f"{path}/")


@lru_cache(maxsize=256)
def _names(root: str, folder: str, stamp: int) -> list[str]:
    names = os.listdir(f"{root}/{folder}")
    return sorted(names if _is_our_name(folder) else filter(_CANDIDATE.match, names))


def _is_same_file(path: str, other: str) -> bool:
    """Some disks ignore letter case."""
    return path == other or (os.path.exists(other) and os.path.samefile(path, other))


def _parsed(path: str) -> SettingsFile:
    try:
        # This runs often, and `Path` would fill Python's table of interned strings.
        with open(path, "rb") as file:
            data = file.read(MAX_SETTINGS_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return SettingsFile(path)
    except OSError as error:
        return SettingsFile(path, problem=error.strerror)
    try:
        return SettingsFile(path, data, parse_rules(data))
    except UnclearRules as error:
        return SettingsFile(path, data, problem=str(error))
