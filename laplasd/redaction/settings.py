"""Works out which `redact` lists are in force for a vault on this device.

They are the union of the vault's settings, any conflict copy of those, the device's settings, and
every name that the vault has listed before. A sync or an accident can take a name off a list, so
it stays in force until the person confirms.
"""

import os
import threading
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Struct

from laplasd.device.settings import VAULT_SETTINGS, Notice
from laplasd.errors import LaplasdError
from laplasd.redaction.rules import Rules, UnclearRules, parse_rules, salvage_rules, written_lists
from laplasd.system import locations, state_files
from laplasd_indexer.paths import original_of_copy

REVIEW_ITEM = "redaction"

_state_lock = threading.Lock()


class _Remembered(Struct):
    """The state file."""

    version: int = 1
    lists: Rules = Rules()  # all that the vault has listed since the last confirmation
    device_lists: Rules = Rules()  # from the last version of the device's settings that parsed


class _SettingsFile(NamedTuple):
    path: str
    data: bytes = b""
    rules: Rules = Rules()  # empty if there is a problem
    problem: str | None = None


class _InForce(NamedTuple):
    rules: Rules
    notices: list[Notice]


def rules_in_force(root: str) -> Rules:
    """Returns the lists to apply. Raises `LaplasdError` if they are unknown: then share nothing."""
    return _in_force(root).rules


def notices(root: str) -> list[Notice]:
    """Returns what is amiss with the lists. Call it when they change, since it records them."""
    try:
        return _in_force(root).notices
    except LaplasdError as failure:
        return [Notice(VAULT_SETTINGS, str(failure))]


def confirm(root: str) -> None:
    """Forgets the names that have left the vault's lists."""
    files = _vault_files(root)
    if files[0].problem:
        raise _nothing_is_shared(files[0])
    with _state_lock:
        _store(root, _Remembered(lists=_united(files), device_lists=device_rules()))


def device_rules() -> Rules:
    return _read(locations.device_settings_file()).rules


def folders_as_written(root: str) -> set[str]:
    """Returns the folders that the vault's settings list, in the person's spelling."""
    with suppress(UnclearRules):
        return written_lists(_read(f"{root}/{VAULT_SETTINGS}").data)["folders"]
    return set()


def _in_force(root: str) -> _InForce:
    vault_files, device_file = _vault_files(root), _read(locations.device_settings_file())
    written = _united(vault_files)
    with _state_lock:
        before = _load(root)
        device = before.device_lists if device_file.problem else device_file.rules
        remembered = _Remembered(lists=before.lists | written, device_lists=device)
        if remembered != before:
            _store(root, remembered)
    for file, last_good in ((vault_files[0], remembered.lists), (device_file, device)):
        if file.problem and not last_good:
            raise _nothing_is_shared(file)
    rules = remembered.lists | device
    damaged = [file for file in (*vault_files, device_file) if file.problem]
    if not damaged:
        return _InForce(rules, _unconfirmed_removals(rules, written | device))
    for file in damaged:
        rules |= salvage_rules(file.data)
    return _InForce(rules, [_damage_notice(root, file) for file in damaged])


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


def _damage_notice(root: str, file: _SettingsFile) -> Notice:
    reason = (
        f"Its `redact` lists cannot be read ({file.problem}). The last good lists stay in force, "
        "and every other name in the file is withheld too. Correct it."
    )
    return Notice(file.path.removeprefix(f"{root}/"), reason)


def _nothing_is_shared(file: _SettingsFile) -> LaplasdError:
    message = f"{file.path} does not say what to withhold ({file.problem}), so nothing is shared."
    return LaplasdError("forbidden", f"{message} Correct it.")


def _vault_files(root: str) -> list[_SettingsFile]:
    """Reads the vault's settings file, which comes first, and its conflict copies."""
    folder, _, name = f"{root}/{VAULT_SETTINGS}".rpartition("/")
    names = [name]
    with suppress(OSError):  # reading the file itself reports it
        names += sorted(each for each in os.listdir(folder) if original_of_copy(each) == name)
    return [_read(f"{folder}/{each}") for each in names]


def _united(files: list[_SettingsFile]) -> Rules:
    rules = Rules()
    for file in files:
        rules |= file.rules
    return rules


def _read(path: str) -> _SettingsFile:
    try:
        # This runs often, and `Path` would fill Python's table of interned strings.
        with open(path, "rb") as file:
            data = file.read()
    except (FileNotFoundError, NotADirectoryError):
        return _SettingsFile(path)
    except OSError as error:
        return _SettingsFile(path, problem=error.strerror)
    try:
        return _SettingsFile(path, data, parse_rules(data))
    except UnclearRules as error:
        return _SettingsFile(path, data, problem=str(error))


def _state_file(root: str) -> str:
    return f"{locations.data_folder()}/redaction/{locations.vault_key(root)}.json"


def _load(root: str) -> _Remembered:
    try:
        return msgspec.json.decode(state_files.read(_state_file(root)), type=_Remembered)
    except FileNotFoundError:
        return _Remembered()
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
