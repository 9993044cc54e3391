"""Works out which `redact` lists one vault's settings put in force on this device.

They are the union of the vault's settings files, the device's, and every name that the vault has
listed before. A sync or an accident can take a name off a list, so it stays in force until the
person confirms.
"""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce

import msgspec
from msgspec import Struct, structs

from laplasd.device.settings import VAULT_SETTINGS, Notice
from laplasd.errors import LaplasdError
from laplasd.redaction.rules import Rules, UnclearRules, salvage_rules, written_lists
from laplasd.redaction.settings_files import SettingsFile, read_all
from laplasd.system import locations, state_files
from laplasd_indexer.paths import original_of_copy

REVIEW_ITEM = "redaction"

_DAMAGED = (
    "Its `redact` lists cannot be read ({}). The last good lists stay in force, and every other "
    "name in the file is withheld too. Correct it."
)
_MISNAMED = "Only its `redact` lists apply, since settings belong in {}. Move them there."

_state_lock = threading.Lock()


class _Remembered(Struct):
    """The state file."""

    version: int = 1
    lists: Rules = Rules()  # all that the vault has listed since the last confirmation
    device_lists: Rules = Rules()  # from the last version of the device's settings that parsed
    neighbours: frozenset[str] = frozenset()  # the other vaults whose lists have applied here


def rules_in_force(root: str) -> Rules:
    """Returns the lists to apply. Raises `LaplasdError` if they are unknown: then share nothing."""
    return _in_force(root)[0]


def notices(root: str) -> list[Notice]:
    """Returns what is amiss with the lists. Call it when they change, since it records them."""
    found = []
    try:
        for each in (root, *known_neighbours(root)):
            for notice in _in_force(each)[1]:
                path = os.path.join(each, notice.path).removeprefix(f"{root}/")
                found.append(Notice(locations.with_slashes(path), notice.reason))
    except LaplasdError as failure:
        found.append(Notice(VAULT_SETTINGS, str(failure)))
    return list({(each.path, each.reason): each for each in found}.values())


def confirm(root: str) -> None:
    """Forgets the names that have left the lists which apply to the vault."""
    neighbours = []
    with suppress(LaplasdError):  # this is also the remedy for a damaged state file
        neighbours = known_neighbours(root)
    for each in (root, *neighbours):
        files = _vault_files(each)
        if files[0].problem:
            raise _nothing_is_shared(files[0])
        with _state_lock:
            others = frozenset(neighbours if each == root else ())
            _store(each, _Remembered(1, _united(files), device_rules(), others))


def known_neighbours(root: str, more: Iterable[str] = ()) -> list[str]:
    """Returns the other vaults whose lists have applied to this one, after recording `more`."""
    with _state_lock:
        state = _load(root)
        if (known := state.neighbours.union(more)) != state.neighbours:
            _store(root, structs.replace(state, neighbours=known))
    return sorted(filter(os.path.isdir, known))


def has_lists(root: str) -> bool:
    """Tells whether a folder has a settings file, or has had lists before."""
    return any(f.data or f.problem for f in _vault_files(root)) or os.path.exists(_state_file(root))


def device_rules() -> Rules:
    return _united(_device_files())


def folders_as_written(root: str, *, on_device: bool = False) -> set[str]:
    """Returns the folders that the vault lists, and perhaps the device, as they are spelled."""
    found = set()
    for file in _vault_files(root) + (_device_files() if on_device else []):
        with suppress(UnclearRules):
            found |= written_lists(file.data)["folders"] if file.rules.folders else set()
    return found


def _in_force(root: str) -> tuple[Rules, list[Notice]]:
    vault_files, device_files = _vault_files(root), _device_files()
    written, device = _united(vault_files), _united(device_files)
    with _state_lock:
        before = _load(root)
        device |= before.device_lists if any(file.problem for file in device_files) else Rules()
        state = structs.replace(before, lists=before.lists | written, device_lists=device)
        if state != before:
            _store(root, state)
    rules, found = state.lists | device, []
    for files, last_good in ((vault_files, state.lists), (device_files, device)):
        for file in files:
            if file.problem and not last_good and not original_of_copy(file.path):
                raise _nothing_is_shared(file, files[0].path)
            if file.problem:
                rules |= salvage_rules(file.data)
                found.append(Notice(file.path, _DAMAGED.format(file.problem)))
            elif file is not files[0] and not original_of_copy(file.path):
                found.append(Notice(file.path, _MISNAMED.format(files[0].path)))
    is_damaged = any(file.problem for file in (*vault_files, *device_files))
    return rules, found + ([] if is_damaged else _unconfirmed_removals(rules, written | device))


def _unconfirmed_removals(in_force: Rules, written: Rules) -> list[Notice]:
    dropped = {
        *(in_force.masked - written.keys),
        *(in_force.secret - written.secret),
        *(in_force.folders - written.folders),
    }
    reason = (
        f"Taken off a `redact` list, and still withheld: {', '.join(sorted(dropped))}. "
        f"If that was meant, run `laplasd review {REVIEW_ITEM} accept`."
    )
    return [Notice(VAULT_SETTINGS, reason)] if dropped else []


def _nothing_is_shared(file: SettingsFile, proper: str | None = None) -> LaplasdError:
    message = f"{file.path} does not say what to withhold ({file.problem}), so nothing is shared."
    remedy = "Correct it." if proper in (None, file.path) else f"Write the lists in {proper}."
    return LaplasdError("forbidden", f"{message} {remedy}")


def _vault_files(root: str) -> list[SettingsFile]:
    """Reads the vault's settings file, which comes first, and any others that have lists."""
    device = os.path.dirname(locations.device_settings_file())
    files = read_all(root, f"{root}/{VAULT_SETTINGS}")
    return [file for file in files if os.path.dirname(file.path) != device]


def _device_files() -> list[SettingsFile]:
    file = locations.device_settings_file()
    return read_all(os.path.dirname(os.path.dirname(file)), file)


def _united(files: list[SettingsFile]) -> Rules:
    return reduce(Rules.__or__, (file.rules for file in files))


def _state_file(root: str) -> str:
    return f"{locations.data_folder()}/redaction/{locations.vault_key(root)}.json"


def _load(root: str) -> _Remembered:
    try:
        return state_files.load(_state_file(root), _Remembered) or _Remembered()
    except (OSError, msgspec.DecodeError) as error:
        message = (
            f"{_state_file(root)} is damaged, so nothing is shared. "
            f"Check the `redact` lists, then run `laplasd review {REVIEW_ITEM} accept`."
        )
        raise LaplasdError("forbidden", message) from error


def _store(root: str, remembered: _Remembered) -> None:
    try:
        state_files.write(_state_file(root), msgspec.json.encode(remembered, order="sorted"))
    except OSError as error:
        message = f"The `redact` lists cannot be recorded ({error}), so nothing is shared."
        raise LaplasdError("unavailable", f"{message} Make room on the disk.") from error
