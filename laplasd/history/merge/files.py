"""Merges two commits' trees: follows renames, and saves a copy of their file for each conflict."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import pygit2

from laplasd.history import commits, ignored
from laplasd.history.contents import Contents
from laplasd.history.errors import Paused
from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.formats import merge_content
from laplasd.history.merge.renames import Changes, moved_with_folders, successors
from laplasd.history.merge.sequences import three_way
from laplasd.history.merge.templates import Templates
from laplasd.history.repository import Repository
from laplasd.history.trees import (
    EMPTY_TREE,
    EXECUTABLE,
    FILE,
    SUBMODULE,
    Version,
    differences,
    entry_at,
    tree_of,
    version_at,
    write_tree,
)
from laplasd_indexer.paths import ancestors, original_of_copy

MAX_NAME_BYTES = 255
CONFLICT_TRAILER = "Laplas-Conflict"

MayMove = Callable[[str, str], bool]


class Conflict(NamedTuple):
    """The three versions of a file, which are enough to repeat its merge with other choices."""

    base: Version | None
    mine: Version
    theirs: Version

    def trailer(self, result: Version) -> str:
        base = self.base.blob if self.base else "-"
        return f"{CONFLICT_TRAILER}: {self.theirs.blob} {self.mine.blob} {base} {result.blob}"


@dataclass
class TreeMerge:
    """A merged tree, which holds a copy for each conflict, and the trailers that record those."""

    tree: str = EMPTY_TREE
    trailers: list[str] = field(default_factory=list)


def merge_commits(
    contents: Contents,
    mine: str,
    theirs: str,
    may_move: MayMove,
    completed: Callable[[str], str] = str,
    shared: tuple[str, ...] = (),
) -> TreeMerge:
    """Merges two commits, even if they have no common ancestor. It changes no file.

    A new file follows its folder to the name that the other side gave it, where `may_move` allows.
    `completed` adds to the base's tree what both sides have had by another way. A file that one
    side moved out of the `shared` folders stays out, since it may have gained private text.
    """
    store, repository = contents.store, contents.repository
    trees = tree_of(store, mine), tree_of(store, theirs)
    if not (ancestor := store.merge_base(mine, theirs)):
        return merge_trees(contents, _shared_base(repository, store, mine, theirs), *trees)
    base = tree_of(store, str(ancestor))
    if any(not old for tree in trees for _, old, _ in differences(store, base, tree)):
        # A side may have brought back a note that was deleted in between. The other may have its
        # text too, under that name or a new one.
        ours, others = (_begun_from(repository, side, str(ancestor)) for side in (mine, theirs))
        gone = {}
        for path, old in (others | ours).items():
            now = [version_at(store, tree, path) for tree in trees]
            is_back = None in now and old not in now
            if any(now) and (is_back or (path in ours and path in others)):
                gone[path] = version_at(store, base, path) or old
        base = write_tree(store, base, gone)
    return _TreeMerger(contents, may_move, shared).merge(completed(base), *trees)


def merge_trees(contents: Contents, base: str, mine: str, theirs: str) -> TreeMerge:
    return _TreeMerger(contents, None, ()).merge(base, mine, theirs)


def merge_file(contents: Contents, path: str, sides: Conflict, resolver: Resolver) -> Version:
    """Stores and returns the merged file. Its disputes are in `resolver` afterwards."""
    base, mine, theirs = sides
    mode = three_way(base.mode if base else FILE, mine.mode, theirs.mode)
    blobs = (base and base.blob, mine.blob, theirs.blob)
    if len(set(blobs)) < 3:
        return Version(mode, theirs.blob if blobs[0] == mine.blob else mine.blob)
    if not {mine.mode, theirs.mode} <= {FILE, EXECUTABLE} or contents.driver(path) == "lfs":
        return resolver.choose_file(mine, theirs)
    old, ours, other = (contents.read(path, version) for version in sides)
    merged = merge_content(path, old, ours, other, resolver)
    unchanged = {other: theirs.blob, ours: mine.blob}
    return Version(mode, unchanged.get(merged) or contents.write(path, merged))


def copy_name(path: str, mark: str) -> str:
    """Returns a name such as `Plan (mark).md`, shortened if the disk could not store it."""
    folder, name = posixpath.split(path)
    stem, ending = posixpath.splitext(name)
    while len(f"{stem} ({mark}){ending}".encode(errors="replace")) > MAX_NAME_BYTES and stem:
        stem = stem[:-1]
    return posixpath.join(folder, f"{stem} ({mark}){ending}")


class _Side(NamedTuple):
    tree: str
    changes: Changes


class _File(NamedTuple):
    """A file that one side has changed or added."""

    is_mine: bool
    path: str


class _Counterpart(NamedTuple):
    """The other side's file that descends from the same file of the base, which is `source`."""

    other: _File
    source: str
    old: Version


_Counterparts = dict[_File, list[_Counterpart]]


class _TreeMerger:
    """Makes one merge of trees."""

    def __init__(
        self, contents: Contents, may_move: MayMove | None, shared: tuple[str, ...]
    ) -> None:
        self._contents, self._may_move, self._shared = contents, may_move, shared
        self._moves: dict[str, str] = {}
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
        names = [successors(self._contents, base, side, sources) for side in (mine, theirs)]
        files = {
            _File(is_mine, path): new
            for is_mine, side in ((True, mine), (False, theirs))
            for path, (_, new) in side.items()
            if new
        }
        counterparts: _Counterparts = {}
        for source in sources:
            old, paths = mine[source][0], [each.get(source, "") for each in names]
            one, other = _File(True, paths[0]), _File(False, paths[1])
            # What was written for the readers of one shared folder must not go to another's.
            if sum(any(p.startswith(folder) for p in paths) for folder in self._shared) > 1:
                one = _File(True, "")
            if old and one.path and other.path:
                counterparts.setdefault(one, []).append(_Counterpart(other, source, old))
                counterparts.setdefault(other, []).append(_Counterpart(one, source, old))
            elif original_of_copy(source):  # one that is settled stays so, if moved
                files = {f: v for f, v in files.items() if f not in (one, other) or v != old}
        if self._may_move:
            sides = _Side(my_tree, mine), _Side(their_tree, theirs)
            self._follow_folders(base, *sides, counterparts, self._may_move)
        templates = Templates(self._contents, base)
        for file in list(files):
            if file in files:
                self._place(*self._join(file, files, counterparts), templates)
        self._free_folder_names()
        changes = dict.fromkeys([*mine, *theirs]) | self._placed
        self._result.tree = write_tree(store, base, changes)
        return self._result

    def _follow_folders(
        self, base: str, mine: _Side, theirs: _Side, counterparts: _Counterparts, may_move: MayMove
    ) -> None:
        """Decides which files go along with a folder that the other side has renamed."""
        for one, other in ((mine, theirs), (theirs, mine)):
            moves = moved_with_folders(self._contents, base, one.tree, one.changes, other.changes)
            self._moves |= {old: new for old, new in moves.items() if may_move(old, new)}
        for file, ((twin, source, _), *others) in counterparts.items():
            is_alone = file.is_mine and not others and len(counterparts[twin]) == 1
            if is_alone and not (mine.changes[file.path][0] or theirs.changes[twin.path][0]):
                self._merge_names(source, {theirs.tree: twin.path, mine.tree: file.path}, may_move)
        for one, other in ((mine, theirs), (theirs, mine)):
            known = {file.path for file in counterparts if file.is_mine == (one is mine)}
            new = [path for path, (old, _) in one.changes.items() if not old and path not in known]
            self._keep_company(new, known, other.tree, may_move)

    def _merge_names(self, source: str, names: dict[str, str], may_move: MayMove) -> None:
        """Merges the folder and the name of a file that both sides renamed, each on its own.

        `names` has its path in each side's tree, the remote's first, which wins a tie. To move the
        file itself counts for more than to rename its folder. A taken name is not used.
        """
        store, (folder, name) = self._contents.store, posixpath.split(source)
        moved = [tree for tree, path in names.items() if posixpath.dirname(path) != folder]

        def weight(tree: str) -> tuple[bool, bool]:
            """A path that follows the other side's rename of an outer folder has both changes."""
            return bool(folder and entry_at(store, tree, folder)), names[tree] in self._moves

        mover = max(moved or names, key=weight)
        place = posixpath.dirname(self._moves.get(names[mover], names[mover]))
        new = next((n for n in map(posixpath.basename, names.values()) if n != name), name)
        target = posixpath.join(place, new)
        is_taken = any(
            entry_at(store, tree, target) for tree, path in names.items() if path != target
        ) or any(to == target and old not in names.values() for old, to in self._moves.items())
        if not is_taken and all(may_move(path, target) for path in names.values()):
            self._moves |= dict.fromkeys(names.values(), target)

    def _keep_company(self, new: list[str], old: set[str], other: str, may_move: MayMove) -> None:
        """Moves a side's new files with the old ones beside them, if all those go to one folder.

        So they follow where both sides renamed a folder, or folders within one another.
        """
        places: dict[str, set[str]] = {}
        for path in old:
            place = posixpath.dirname(self._moves.get(path, path))
            places.setdefault(posixpath.dirname(path), set()).add(place)
        for path in new:
            folder = max(places.keys() & set(ancestors(path)), key=len, default="")
            if folder and len(places[folder]) == 1 and path not in self._moves:
                target = posixpath.join(*places[folder], path[len(folder) + 1 :])
                is_kept = any(entry_at(self._contents.store, other, p) for p in (folder, target))
                if not is_kept and may_move(path, target):
                    self._moves[path] = target

    def _join(
        self, first: _File, files: dict[_File, Version], counterparts: _Counterparts
    ) -> tuple[str, Version]:
        """Takes out of `files`, and merges, all that descend from the same files as `first`.

        That is how an edit follows a rename. A file with no counterpart, such as one that the other
        side deleted, stays as it is. Of two new names that did not merge, the remote's wins.
        """
        group = [first]
        for file in group:
            group += [
                each
                for each in dict.fromkeys(link.other for link in counterparts.get(file, ()))
                if each not in group
            ]
        renamed = (
            file
            for file in group
            if any(each.source != file.path for each in counterparts.get(file, ()))
        )
        name = min(renamed, key=lambda f: (f.path.startswith(self._shared), f), default=first).path
        name = self._moves.get(name, name)
        version = files.pop(first)
        for position, file in enumerate(group[1:], 1):
            shared = [each for each in counterparts[file] if each.other in group[:position]]
            base = shared[0].old
            if len(shared) > 1:
                texts = [self._contents.read(each.source, each.old) for each in shared]
                base = base._replace(blob=self._contents.write(name, _joined(texts)))
            sides = (files.pop(file), version) if file.is_mine else (version, files.pop(file))
            version = self._merged(name, Conflict(base, *sides))
        return name, version

    def _place(self, path: str, version: Version, templates: Templates) -> None:
        """Puts a file into the result. Two that arrive at one name have no base but a template."""
        if (present := self._placed.get(path)) and present != version:
            is_plain = present.mode == version.mode == FILE
            base = templates.base_of(path, present, version) if is_plain else None
            version = self._merged(path, Conflict(base, present, version))
        self._placed[path] = version

    def _merged(self, path: str, sides: Conflict) -> Version:
        in_vault = path.removeprefix(self._contents.repository.prefix)
        if ignored.is_layout(in_vault) or SUBMODULE in (sides.mine.mode, sides.theirs.mode):
            return sides.theirs
        version = merge_file(self._contents, path, sides, resolver := Resolver())
        if resolver.disputes:
            self._placed[copy_name(path, f"conflict {sides.theirs.blob[:7]}")] = sides.theirs
            self._result.trailers.append(sides.trailer(version))
        return version

    def _free_folder_names(self) -> None:
        """A file gives way to a folder that the other side made under its name."""
        folders = {folder for path in self._placed for folder in ancestors(path)}
        for path in folders & self._placed.keys():
            version = self._placed.pop(path)
            self._placed[copy_name(path, f"conflict {version.blob[:7]}")] = version


def _joined(texts: list[bytes]) -> bytes:
    """Makes one base of notes that both sides have joined. What they share stands in it once.

    Otherwise each side could seem to have deleted another of the two.
    """
    lines: list[bytes] = []
    for text in texts:
        known = set(filter(bytes.strip, lines))
        lines += [line for line in text.rstrip(b"\n").split(b"\n") if line not in known]
    return b"\n".join([*lines, b""])


def _begun_from(repository: Repository, side: str, ancestor: str) -> dict[str, Version]:
    """Returns the versions, older than its own commits, that one side has changed."""
    changes = commits.changes(repository.git, side, ancestor)
    written = {(each.path, each.new) for each in changes}
    return {e.path: old for e in changes for old in e.old if old and (e.path, old) not in written}


def _shared_base(repository: Repository, store: pygit2.Repository, mine: str, theirs: str) -> str:
    """Makes a base for a copied folder, of each file's newest version that both histories had."""
    ours, others = (
        [(each.path, each.new) for each in commits.changes(repository.git, side, None) if each.new]
        for side in (mine, theirs)
    )
    shared = set(ours) & set(others)
    return write_tree(store, EMPTY_TREE, dict(each for each in reversed(ours) if each in shared))
