"""The `redact` lists: the vault's, the device's, and what has left the vault's unconfirmed.

Other settings fall back to a default when they are faulty. Here the default would disclose, so
whatever cannot be understood raises instead.
"""

import re
import threading
from collections.abc import Iterator
from functools import lru_cache

import msgspec
import yaml
from msgspec import Struct, structs
from rapidfuzz import fuzz

from laplasd.device.settings import VAULT_SETTINGS, Notice
from laplasd.errors import LaplasdError
from laplasd.system import locations, state_files
from laplasd_indexer.syntax.names import normalize_name
from laplasd_indexer.syntax.parse import decode
from laplasd_indexer.syntax.vocabulary import field_identity

MARK = "(withheld)"
REVIEW_ITEM = "redaction"

_LISTS = ("masked", "secret", "folders")
_MISSPELT = 75
_remembering = threading.Lock()


class Rules(Struct, frozen=True):
    masked: frozenset[str] = frozenset()  # like the next, by `key_identity`
    secret: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()  # folded, with no slash at either end

    def __bool__(self) -> bool:
        return any(structs.astuple(self))

    def __or__(self, other: "Rules") -> "Rules":
        return Rules(*map(frozenset.union, structs.astuple(self), structs.astuple(other)))

    def withholds(self, key: str) -> bool:
        identity = key_identity(key)
        return identity in self.secret or identity in self.masked

    def covers(self, path: str) -> bool:
        return any(f"{normalize_name(path)}/".startswith(f"{folder}/") for folder in self.folders)


class _Remembered(Struct):
    version: int = 1
    lists: Rules = Rules()


def key_identity(key: str) -> str:
    return field_identity(normalize_name(key))


def rules_in_force(root: str) -> Rules:
    """Raises `LaplasdError` when a settings file does not say for certain what to withhold."""
    return _remember(root, _vault_rules(root)) | _written_in(locations.device_settings_file())


def notices(root: str) -> list[Notice]:
    """Also takes note of the vault's lists, so call it whenever they may have changed."""
    try:
        in_force = rules_in_force(root)
        written = _vault_rules(root) | _written_in(locations.device_settings_file())
    except LaplasdError as failure:
        return [Notice(VAULT_SETTINGS, str(failure))]
    dropped = [
        *(in_force.masked - written.masked - written.secret),
        *(in_force.secret - written.secret),
        *(in_force.folders - written.folders),
    ]
    reason = (
        f"Taken off a `redact` list, and still withheld: {', '.join(sorted(set(dropped)))}. "
        f"If that was meant, run `laplasd review {REVIEW_ITEM} accept`."
    )
    return [Notice(VAULT_SETTINGS, reason)] if dropped else []


def confirm(root: str) -> None:
    """From now on, the vault's lists hold as they are written."""
    with _remembering:
        _store(root, _vault_rules(root))


def _vault_rules(root: str) -> Rules:
    return _written_in(f"{root}/{VAULT_SETTINGS}")


def _memory_file(root: str) -> str:
    return f"{locations.data_folder()}/redaction/{locations.vault_key(root)}.json"


def _store(root: str, lists: Rules) -> None:
    data = msgspec.json.encode(_Remembered(lists=lists), order="sorted")
    state_files.write(_memory_file(root), data)


def _remember(root: str, written: Rules) -> Rules:
    """Any sync tool's change looks like a save, so every removal waits for a person."""
    with _remembering:
        try:
            known = msgspec.json.decode(
                state_files.read(_memory_file(root)), type=_Remembered
            ).lists
        except FileNotFoundError:
            known = Rules()
        except (OSError, msgspec.DecodeError) as error:
            message = (
                f"{_memory_file(root)} is damaged, so nothing is shared. "
                f"Check the `redact` lists, then run `laplasd review {REVIEW_ITEM} accept`."
            )
            raise LaplasdError("forbidden", message) from error
        if known | written != known:
            _store(root, known | written)
        return known | written


def _written_in(file: str) -> Rules:
    try:
        with open(file, "rb") as stream:
            return _parse(stream.read())
    except (FileNotFoundError, NotADirectoryError):
        return Rules()
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        cause = getattr(error, "problem", None) or getattr(error, "strerror", None) or error
        message = f"{file} does not say what to withhold ({cause}), so nothing is shared."
        raise LaplasdError("forbidden", f"{message} Correct it.") from error


@lru_cache(maxsize=16)
def _parse(data: bytes) -> Rules:
    # As nodes, so that a list which is written twice counts twice.
    top = yaml.compose(decode(data).replace("\xa0", " ").expandtabs(2), yaml.SafeLoader)
    found: dict[str, set[str]] = {name: set() for name in _LISTS}
    for key, value in _entries(top, "it"):
        section, _, name = key.partition(".")
        if section == "redact":
            for each, names in [(name, value)] if name else _entries(value, "`redact`"):
                if each not in found:
                    raise ValueError(f"`redact` takes {', '.join(_LISTS)}, not `{each}`")
                found[each].update(_names(names, each))
        elif key in _LISTS or fuzz.ratio(section, "redact") >= _MISSPELT:
            raise ValueError(f"`{key}` must be `redact`, or stand indented under it")
    folders = (re.sub(r"^\.?/+|[/*]+$", "", each.replace("\\", "/")) for each in found["folders"])
    rules = Rules(
        frozenset(map(key_identity, found["masked"])),
        frozenset(map(key_identity, found["secret"])),
        frozenset(map(normalize_name, folders)),
    )
    if any(folder in ("", ".") or "*" in folder for folder in rules.folders):
        raise ValueError("`folders` takes the names of folders, with no pattern")
    return rules


def _entries(node: yaml.Node | None, what: str) -> list[tuple[str, yaml.Node]]:
    if node is None or node.tag.endswith(":null"):
        return []
    if not isinstance(node, yaml.MappingNode):
        raise ValueError(f"{what} is not a list of `key: value` lines")
    return [(str(key.value).lower(), value) for key, value in node.value]


def _names(node: yaml.Node, name: str) -> Iterator[str]:
    is_list = isinstance(node, yaml.SequenceNode)
    for item in node.value if is_list else [node]:
        if not isinstance(item, yaml.ScalarNode):
            raise ValueError(f"`{name}` is not a list of names")
        if not item.tag.endswith(":null"):
            parts = [item.value] if is_list else item.value.split(",")
            yield from filter(None, map(str.strip, parts))
