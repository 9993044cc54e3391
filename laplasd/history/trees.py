"""Reads and writes git trees, touching only the folders that change.

Trees are handled as bytes: pygit2's `TreeBuilder` refuses a name that is not UTF-8, and one
regex reads a large folder faster than an object for each entry.
"""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pygit2
from pygit2.enums import ObjectType

FILE, EXECUTABLE, SYMLINK, SUBMODULE, FOLDER = 0o100644, 0o100755, 0o120000, 0o160000, 0o40000
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

_ENTRY = re.compile(rb"[0-7]+ [^\0]+\0.{20}", re.DOTALL)
_ID_BYTES = 20
_UNSAFE = re.compile(
    r"(?:^|/)\.{0,2}(?:\Z|/)|(?:^|[/\\])(?:\.git|git~1)[. ]*(?:\Z|[/\\:])", re.IGNORECASE
)


class Version(NamedTuple):
    """One version of a file, as a tree lists it."""

    mode: int
    blob: str


Difference = tuple[str, Version | None, Version | None]  # path, old, new


def is_safe_path(path: str) -> bool:
    """Whether the path stays in the work tree and out of `.git`, however that is spelled."""
    return not _UNSAFE.search(path)


def tree_of(store: pygit2.Repository, commit: str | None) -> str:
    return str(store[commit].peel(pygit2.Commit).tree_id) if commit else EMPTY_TREE


def content(store: pygit2.Repository, version: Version | None) -> bytes:
    return store.odb.read(version.blob)[1] if version else b""


def entry_at(store: pygit2.Repository, tree: str, path: str) -> Version | None:
    """Returns the file or folder at a path of the tree."""
    if not path:
        return Version(FOLDER, tree)
    try:
        entry = store[tree].peel(pygit2.Tree)[path]
    except KeyError:
        return None
    return Version(int(entry.filemode), str(entry.id))


def version_at(store: pygit2.Repository, tree: str, path: str) -> Version | None:
    """Returns the file at a path of the tree, or None if there is nothing or a folder."""
    return _as_file(entry_at(store, tree, path))


def folder_at(store: pygit2.Repository, tree: str, prefix: str) -> str:
    """Returns the tree of the folder at a prefix such as `notes/`, or else the empty tree."""
    return _as_folder(entry_at(store, tree, prefix.rstrip("/")))


def write_tree(store: pygit2.Repository, base: str, changes: Mapping[str, Version | None]) -> str:
    """Writes the tree `base` with these changes. A file takes the place of a folder of its name."""
    entries = {_name(entry): entry for entry in _entries(store, base)}
    folders: dict[bytes, dict[str, Version | None]] = {}
    for path, version in changes.items():
        name, _, below = path.partition("/")
        if below:
            folders.setdefault(os.fsencode(name), {})[below] = version
    for key, inner in folders.items():
        old = _version(entries[key]) if key in entries else None
        subtree = write_tree(store, _as_folder(old), inner)
        if subtree != EMPTY_TREE:
            entries[key] = _entry(key, Version(FOLDER, subtree))
        elif old and old.mode == FOLDER:
            del entries[key]
    for path, version in changes.items():
        key = os.fsencode(path)
        if version and "/" not in path:
            entries[key] = _entry(key, version)
        elif key in entries and _as_file(_version(entries[key])):
            del entries[key]
    in_order = sorted(entries, key=lambda name: name + b"/" if entries[name][0:1] == b"4" else name)
    return str(store.write(ObjectType.TREE, b"".join([entries[name] for name in in_order])))


def differences(
    store: pygit2.Repository, old: str, new: str, prefix: str = ""
) -> Iterator[Difference]:
    """Yields each file that differs between two trees. Equal folders are never opened."""
    if old == new:
        return
    old_entries, new_entries = set(_entries(store, old)), set(_entries(store, new))
    before = {_name(entry): _version(entry) for entry in old_entries - new_entries}
    after = {_name(entry): _version(entry) for entry in new_entries - old_entries}
    for name in sorted(before.keys() | after.keys()):
        path, one, other = prefix + os.fsdecode(name), before.get(name), after.get(name)
        if _as_file(one) != _as_file(other):
            yield path, _as_file(one), _as_file(other)
        yield from differences(store, _as_folder(one), _as_folder(other), f"{path}/")


def index_entries(versions: Mapping[str, Version | None]) -> bytes:
    """Returns the input of `git update-index -z --index-info`."""
    removed = [f"0 {'0' * 40}\t{path}\0" for path, version in versions.items() if not version]
    added = [f"{v.mode:o} {v.blob}\t{path}\0" for path, v in versions.items() if v]
    return os.fsencode("".join(removed + added))


def _entries(store: pygit2.Repository, tree: str) -> list[bytes]:
    return [] if tree == EMPTY_TREE else _ENTRY.findall(store.odb.read(tree)[1])


def _entry(name: bytes, version: Version) -> bytes:
    return b"%o %b\0%b" % (version.mode, name, bytes.fromhex(version.blob))


def _name(entry: bytes) -> bytes:
    return entry[entry.index(32) + 1 : -_ID_BYTES - 1]


def _version(entry: bytes) -> Version:
    return Version(int(entry[: entry.index(32)], 8), entry[-_ID_BYTES:].hex())


def _as_file(entry: Version | None) -> Version | None:
    return entry if entry and entry.mode != FOLDER else None


def _as_folder(entry: Version | None) -> str:
    return entry.blob if entry and entry.mode == FOLDER else EMPTY_TREE
