"""Merge two commits' trees: renames, deletions, copies for conflicts."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import NamedTuple

import pygit2

from laplasd.history import ignored
from laplasd.history.contents import Contents
from laplasd.history.errors import Paused
from laplasd.history.git import records
from laplasd.history.merge.notes import merge_note
from laplasd.history.merge.renames import successors
from laplasd.history.merge.units import Keep, three_way
from laplasd.history.repository import Repository
from laplasd.history.trees import (
    EMPTY_TREE,
    EXECUTABLE,
    FILE,
    SUBMODULE,
    Version,
    differences,
    tree_of,
    write_tree,
)
from laplasd_indexer.syntax.paths import extension

MAX_NAME_BYTES = 255
CONFLICT_TRAILER = "Laplas-Conflict"

_TEXT = re.compile(
    r".*\.(?:md|markdown|lmd|org|txt|gitignore|gitattributes)", re.IGNORECASE | re.DOTALL
)


class Conflict(NamedTuple):
    """Enough to do this merge again with another winner."""

    base: Version | None
    mine: Version
    theirs: Version

    def trailer(self) -> str:
        base = self.base.blob if self.base else "-"
        return f"{CONFLICT_TRAILER}: {self.theirs.blob} {self.mine.blob} {base}"


@dataclass
class TreeMerge:
    tree: str = EMPTY_TREE
    conflicts: list[Conflict] = field(default_factory=list)


def merge_commits(contents: Contents, mine: str, theirs: str) -> TreeMerge:
    store = contents.store
    ancestor = store.merge_base(mine, theirs)
    base = (
        tree_of(store, str(ancestor))
        if ancestor
        else _shared_past(contents.repository, store, mine, theirs)
    )
    return merge_trees(contents, base, tree_of(store, mine), tree_of(store, theirs))


def merge_trees(contents: Contents, base: str, mine: str, theirs: str) -> TreeMerge:
    return _Merger(contents).merge(base, mine, theirs)


def merge_file(
    contents: Contents, path: str, sides: Conflict, keep: Keep = "mine"
) -> tuple[Version, bool]:
    """The merged file, and whether theirs holds something that it does not."""
    base, mine, theirs = sides
    mode = three_way(base.mode if base else FILE, mine.mode, theirs.mode)
    blobs = (base and base.blob, mine.blob, theirs.blob)
    if len(set(blobs)) < 3:
        return Version(mode, theirs.blob if blobs[0] == mine.blob else mine.blob), False
    if not _TEXT.fullmatch(path) or not {mine.mode, theirs.mode} <= {FILE, EXECUTABLE}:
        return theirs if keep == "theirs" else mine, True
    texts = (contents.read(path, version) for version in sides)
    merged = merge_note(*texts, is_org=extension(path) == "org", keep=keep)
    return Version(mode, contents.write(path, merged.text)), merged.needs_copy


def copy_name(path: str, mark: str) -> str:
    folder, name = posixpath.split(path)
    stem, ending = posixpath.splitext(name)
    while len(f"{stem} ({mark}){ending}".encode(errors="replace")) > MAX_NAME_BYTES and stem:
        stem = stem[:-1]
    return posixpath.join(folder, f"{stem} ({mark}){ending}")


class _File(NamedTuple):
    is_mine: bool
    path: str


class _Counterpart(NamedTuple):
    """To the other side's file that came from the same file of the base."""

    other: _File
    source: str
    old: Version


_Ties = dict[_File, list[_Counterpart]]


class _Merger:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._placed: dict[str, Version] = {}
        self._result = TreeMerge()

    def merge(self, base: str, my_tree: str, their_tree: str) -> TreeMerge:
        store, prefix = self._contents.store, self._contents.repository.prefix
        mine, theirs = (
            {path: (old, new) for path, old, new in differences(store, base, tree)}
            for tree in (my_tree, their_tree)
        )
        contested = [
            p for p in mine.keys() & theirs.keys() if mine[p] != theirs[p] or not mine[p][1]
        ]
        if outside := [p for p in contested if mine[p] != theirs[p] and not p.startswith(prefix)]:
            raise Paused(
                f"Both sides changed {outside[0]}, which is outside the vault.",
                "Merge with `git pull`.",
            )
        sources = sorted(path for path in contested if mine[path][0])
        my_names = successors(self._contents, base, mine, sources)
        their_names = successors(self._contents, base, theirs, sources)
        files = {
            _File(is_mine, path): new
            for is_mine, side in ((True, mine), (False, theirs))
            for path, (_, new) in side.items()
            if new
        }
        ties: _Ties = {}
        for source in sources:
            if source in my_names and source in their_names and (old := mine[source][0]):
                ends = _File(True, my_names[source]), _File(False, their_names[source])
                for one, other in (ends, ends[::-1]):
                    ties.setdefault(one, []).append(_Counterpart(other, source, old))
        for file in list(files):
            if file in files:
                self._place(*self._join(file, files, ties))
        self._free_folder_names()
        changes = dict.fromkeys([*mine, *theirs]) | self._placed
        self._result.tree = write_tree(store, base, changes)
        return self._result

    def _join(self, first: _File, files: dict[_File, Version], ties: _Ties) -> tuple[str, Version]:
        """Take out of `files`, and merge, all that descend from the same notes as `first`.

        So an edit follows a rename, and a file with no tie, such as one that the other side
        deleted, stands as it is. Of two new names, the remote's wins.
        """
        group = [first]
        for file in group:
            group += [
                each
                for each in dict.fromkeys(t.other for t in ties.get(file, ()))
                if each not in group
            ]
        renamed = (
            file for file in group if any(tie.source != file.path for tie in ties.get(file, ()))
        )
        name = min(renamed, default=first).path
        version = files.pop(first)
        for position, file in enumerate(group[1:], 1):
            shared = [tie for tie in ties[file] if tie.other in group[:position]]
            base = shared[0].old
            if len(shared) > 1:
                text = b"\n".join(
                    self._contents.read(tie.source, tie.old).rstrip(b"\n") for tie in shared
                )
                base = base._replace(blob=self._contents.write(name, text + b"\n"))
            sides = (files.pop(file), version) if file.is_mine else (version, files.pop(file))
            version = self._merged(name, Conflict(base, *sides))
        return name, version

    def _place(self, path: str, version: Version) -> None:
        """Two files that arrive at one name have no base."""
        present = self._placed.get(path)
        self._placed[path] = (
            self._merged(path, Conflict(None, present, version)) if present else version
        )

    def _merged(self, path: str, sides: Conflict) -> Version:
        in_vault = path.removeprefix(self._contents.repository.prefix)
        if ignored.is_layout(in_vault) or SUBMODULE in (sides.mine.mode, sides.theirs.mode):
            return sides.theirs
        version, needs_copy = merge_file(self._contents, path, sides)
        if needs_copy:
            self._placed[copy_name(path, f"conflict {sides.theirs.blob[:7]}")] = sides.theirs
            self._result.conflicts.append(sides)
        return version

    def _free_folder_names(self) -> None:
        """A file gives way to a folder that the other side made under its name."""
        folders = {
            path[: slash.start()] for path in self._placed for slash in re.finditer("/", path)
        }
        for path in folders & self._placed.keys():
            version = self._placed.pop(path)
            self._placed[copy_name(path, f"conflict {version.blob[:7]}")] = version


def _shared_past(repository: Repository, store: pygit2.Repository, mine: str, theirs: str) -> str:
    """For a copied folder: at each path, the newest version that both histories have held."""
    their_versions = set(_versions(repository, theirs))
    shared = [each for each in _versions(repository, mine) if each in their_versions]
    return write_tree(store, EMPTY_TREE, dict(reversed(shared)))


def _versions(repository: Repository, commit: str) -> list[tuple[str, Version]]:
    """Newest first."""
    options = (
        "--raw",
        "-z",
        "--no-abbrev",
        "--no-renames",
        "-m",
        "--root",
        "--format=",
        "--no-show-signature",
    )
    rows = records(repository.git("log", *options, commit, "--"))
    entries = ((path, change.split()) for change, path in zip(rows[::2], rows[1::2], strict=True))
    return [(path, Version(int(parts[1], 8), parts[3])) for path, parts in entries if int(parts[1])]
