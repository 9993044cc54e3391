"""The `redact` lists, and how they are read from the text of a settings file.

Other settings fall back to a default when they are faulty. Here the default would disclose, so
whatever cannot be understood raises instead.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import yaml
from msgspec import Struct, structs
from rapidfuzz import fuzz

from laplasd_indexer.names import normalize_name
from laplasd_indexer.notes import decode, field_identity

MARK = "(withheld)"

_LISTS = ("masked", "secret", "folders")
_MISSPELT_SIMILARITY = 75
_MAX_PATHS = 200_000


class UnclearRules(ValueError):
    """A settings file does not say for certain what to withhold."""


class Rules(Struct, frozen=True):
    """The three lists, normalised so that letter case and spelling do not matter."""

    masked: frozenset[str] = frozenset()  # keys that are shown without their values
    secret: frozenset[str] = frozenset()  # keys that are not shown either
    folders: frozenset[str] = frozenset()  # or files, with no slash at either end; "" is all

    def __bool__(self) -> bool:
        return any(structs.astuple(self))

    def __or__(self, other: "Rules") -> "Rules":
        return Rules(*map(frozenset.union, structs.astuple(self), structs.astuple(other)))

    @property
    def keys(self) -> frozenset[str]:
        return self.masked | self.secret

    def withholds(self, key: str) -> bool:
        identity = key_identity(key)
        return identity in self.secret or identity in self.masked

    def lists(self, folder: str) -> bool:
        return normalize_name(folder) in self.folders

    @property
    def covers(self) -> Callable[[str], bool]:
        """The test of whether a path is in a listed folder. Each save asks it of every file."""
        return _remembered_test(self.folders)

    def folder_of(self, path: str) -> str | None:
        """Returns the listed folder that holds `path`, spelled as it is in `path`."""
        while self.folders:
            if normalize_name(path) in self.folders:
                return path
            if not path:
                break
            path = path.rpartition("/")[0]
        return None

    def with_folders(self, paths: Iterable[str] = ()) -> "Rules":
        """Returns the same keys, and these folders in place of the listed ones."""
        return Rules(self.masked, self.secret, frozenset(map(normalize_name, paths)))

    def may_concern(self, data: bytes) -> bool:
        """Tests cheaply whether a text may hold a withheld key, in any spelling."""
        if not self.masked and not self.secret:
            return False
        text = normalize_name(data.replace(b"\0", b"").decode(errors="replace"))
        has_escapes = "&#" in text
        return has_escapes or any(key.partition("-")[0] in text for key in self.keys)


@lru_cache(maxsize=8)
def _remembered_test(folders: frozenset[str]) -> Callable[[str], bool]:
    folder_of = Rules(folders=folders).folder_of
    return lru_cache(_MAX_PATHS if folders else 0)(lambda path: folder_of(path) is not None)


def key_identity(key: str) -> str:
    return field_identity(normalize_name(key))


@lru_cache(maxsize=32)
def parse_rules(data: bytes) -> Rules:
    """Reads a settings file. Raises `UnclearRules`."""
    lists = written_lists(data)
    return Rules(
        frozenset(map(key_identity, lists["masked"])),
        frozenset(map(key_identity, lists["secret"])),
        frozenset(map(normalize_name, lists["folders"])),
    )


def salvage_rules(data: bytes) -> Rules:
    """Reads a settings file that may be damaged, erring towards withholding.

    The edit that broke the file may have been adding to a list, so every name in a damaged file
    counts both as a secret key and as a folder.
    """
    try:
        return parse_rules(data)
    except UnclearRules:
        text = data.replace(b"\0", b"").decode(errors="replace")
        start = re.search(rf"(?i)redact|{'|'.join(_LISTS)}|\Z", text)
        words = re.split(r"[\[\]{},:#\"'\r\n]", text[start.start() if start else 0 :])
        names = {_folder_name(word.strip(" \t\xa0-*")) for word in words} - {"", "redact", *_LISTS}
        return Rules(
            secret=frozenset(map(key_identity, names)),
            folders=frozenset(map(normalize_name, names)),
        )


@lru_cache(maxsize=32)
def written_lists(data: bytes) -> dict[str, set[str]]:
    """Returns each list's names as the person spelled them. Raises `UnclearRules`."""
    try:
        # The YAML is read as nodes, so that a list which is written twice counts twice.
        top = yaml.compose(decode(data).replace("\xa0", " ").expandtabs(2), yaml.SafeLoader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise UnclearRules(getattr(error, "problem", None) or error) from error
    found: dict[str, set[str]] = {name: set() for name in _LISTS}
    for key, value in _entries(top, "it"):
        section, _, name = key.partition(".")
        if section == "redact":
            for each, names in [(name, value)] if name else _entries(value, "`redact`"):
                if each not in found:
                    raise UnclearRules(f"`redact` takes {', '.join(_LISTS)}, not `{each}`")
                found[each].update(_names(names, each))
        elif key in _LISTS or fuzz.ratio(section, "redact") >= _MISSPELT_SIMILARITY:
            raise UnclearRules(f"`{key}` must be `redact`, or stand indented under it")
        elif key != "roles" and _has_lists(value):
            raise UnclearRules(f"its lists belong under `redact`, not under `{key}`")
    found["folders"] = set(map(_folder_name, found["folders"]))
    if any(folder in ("", ".") or "*" in folder for folder in found["folders"]):
        raise UnclearRules("`folders` takes the names of folders, with no pattern")
    return found


def _has_lists(node: yaml.Node) -> bool:
    entries = _entries(node, "") if isinstance(node, yaml.MappingNode) else []
    return any(key in ("redact", *_LISTS) for key, _ in entries)


def _folder_name(written: str) -> str:
    return re.sub(r"^\.?/+", "", written.replace("\\", "/")).rstrip("/*")


def _entries(node: yaml.Node | None, what: str) -> list[tuple[str, yaml.Node]]:
    if node is None or node.tag.endswith(":null"):
        return []
    if not isinstance(node, yaml.MappingNode):
        raise UnclearRules(f"{what} is not a list of `key: value` lines")
    return [(str(key.value).lower(), value) for key, value in node.value]


def _names(node: yaml.Node, name: str) -> Iterator[str]:
    is_list = isinstance(node, yaml.SequenceNode)
    for item in node.value if is_list else [node]:
        if not isinstance(item, yaml.ScalarNode):
            raise UnclearRules(f"`{name}` is not a list of names")
        if not item.tag.endswith(":null"):
            parts = [item.value] if is_list else item.value.split(",")
            yield from filter(None, map(str.strip, parts))
