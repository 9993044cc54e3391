"""Changes files on disk by swapping, never by overwriting.

Each new version waits in a *slot* of a batch folder and is exchanged with the note. Whatever was
there lands in the slot, so a save that came at the last moment is kept; `late_saves.py` merges it.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress

import msgspec
import pygit2

from laplasd.history import ignored
from laplasd.history.contents import Contents
from laplasd.history.errors import GitFailed, HistoryError
from laplasd.history.git import as_records
from laplasd.history.repository import Repository
from laplasd.history.trees import (
    SUBMODULE,
    SYMLINK,
    Difference,
    Version,
    index_entries,
    tree_of,
    version_at,
)
from laplasd.system import filesystem, state_files
from laplasd_indexer.paths import ancestors

_MANIFEST = "manifest.json"


class Slot(msgspec.Struct):
    """One file that has to change. Its new version waits under the slot's number."""

    name: bytes  # the path, which need not be UTF-8
    old: Version | None
    new: Version | None
    inode: int = 0  # of the new version, which tells whether it has been swapped in

    @property
    def path(self) -> str:
        return os.fsdecode(self.name)


class Manifest(msgspec.Struct):
    """Stored in the batch folder: the commits before and after, and the files that differ."""

    old: str | None
    new: str
    slots: list[Slot]
    version: int = 1


def needs_swap(repository: Repository, difference: Difference) -> bool:
    """Submodules and window layouts change in history, but are left alone on disk."""
    path, old, new = difference
    is_submodule = SUBMODULE in (old and old.mode, new and new.mode)
    return not is_submodule and not ignored.is_layout(path.removeprefix(repository.prefix))


def batch_folders(repository: Repository) -> list[str]:
    """Lists the batches that are not finished, oldest first."""
    root = swap_root(repository)
    return [f"{root}/{name}" for name in sorted(os.listdir(root))] if os.path.isdir(root) else []


def swap_root(repository: Repository) -> str:
    """Returns the folder for batches, which has to be on the same file system as the notes."""
    if os.stat(repository.git_dir).st_dev == os.stat(repository.top).st_dev:
        return f"{repository.own_dir}/swap"
    return f"{repository.top}/{repository.prefix}{ignored.SWAP_FOLDER}"


class SwapBatch:
    """The files of one checkout, in a folder that outlives a crash until each is accounted for."""

    def __init__(self, contents: Contents, folder: str, manifest: Manifest) -> None:
        self._contents = contents
        self._top = contents.repository.top
        self.folder = folder
        self.manifest = manifest

    @classmethod
    def prepare(
        cls, contents: Contents, old: str | None, new: str, changes: list[Difference]
    ) -> "SwapBatch":
        """Writes the new versions into a fresh batch folder, and leaves the vault untouched."""
        folder = f"{swap_root(contents.repository)}/{time.time_ns()}"
        slots = [Slot(os.fsencode(path), before, after) for path, before, after in changes]
        batch = cls(contents, folder, Manifest(old, new, slots))
        try:
            for number, file in batch._check_out(dict(enumerate(slots))):
                filesystem.replace(file, f"{folder}/{number}")
                slots[number].inode = os.lstat(f"{folder}/{number}").st_ino
            batch._write_manifest()
        except BaseException:
            filesystem.remove_tree(folder)
            raise
        return batch

    @classmethod
    def load(cls, contents: Contents, folder: str) -> "SwapBatch | None":
        """Returns None, and removes the folder, for a batch that was never begun or is over."""
        if manifest := state_files.load(f"{folder}/{_MANIFEST}", Manifest):
            return cls(contents, folder, manifest)
        filesystem.remove_tree(folder)
        return None

    @property
    def has_begun(self) -> bool:
        """Whether any file in the vault has been touched."""
        is_copying = any(name.startswith(".copying-") for name in os.listdir(self.folder))
        waiting = (self._is_waiting(n) for n, slot in enumerate(self.manifest.slots) if slot.new)
        return is_copying or bool(self.displaced()) or not all(waiting)

    def swap(self, *, again: bool = False) -> None:
        """Puts every new version in place. `again` finishes a swap that a crash interrupted.

        Deletions come last, unless they stand in a new file's way.
        """
        slots = self.manifest.slots
        arriving = {slot.path.casefold() for slot in slots if slot.new}
        folders = {folder for path in arriving for folder in ancestors(path)}

        def order(number: int) -> int:
            path = slots[number].path.casefold()
            is_in_the_way = (
                path in arriving or path in folders or not arriving.isdisjoint(ancestors(path))
            )
            return 1 if slots[number].new else 0 if is_in_the_way else 2

        displaced = self.displaced() if again else {}
        for number in sorted(range(len(slots)), key=order):
            slot, file = slots[number], f"{self.folder}/{number}"
            is_done = not self._is_waiting(number) if slot.new else number in displaced
            if not is_done:
                if again and filesystem.has_reached_target(file):
                    filesystem.write_durably(f"{self.folder}/twice{number}", b"")
                self._exchange(number, file)
            elif slot.old and self.matches(f"{self._top}/{slot.path}", slot, [slot.old]):
                self._redo(number)  # someone has put the old version back since the crash
        for folder in {os.path.dirname(f"{self._top}/{slot.path}") for slot in slots} | {
            self.folder
        }:
            with suppress(FileNotFoundError, NotADirectoryError):
                filesystem.flush(folder)

    def displaced(self) -> dict[int, list[str]]:
        """Returns, by slot, the files that came out of the vault, oldest first."""
        found: dict[int, list[str]] = {}
        for name in sorted(os.listdir(self.folder)):
            number, file = name.partition("-")[0], f"{self.folder}/{name}"
            if number.isdecimal() and not (name == number and self._is_waiting(int(number))):
                found.setdefault(int(number), []).append(file)
        return found

    def vanished(self) -> list[int]:
        """Returns the slots whose note had been moved or deleted just before its swap."""
        taken = {name.partition("-")[0] for name in os.listdir(self.folder)}
        return [n for n, slot in enumerate(self.manifest.slots) if slot.old and str(n) not in taken]

    def written_twice(self) -> list[int]:
        """Returns the slots whose new version was in the vault before a crash, and was put again.

        That happens only on disks without an atomic move. The first one may have been edited or
        renamed in between.
        """
        names = set(os.listdir(self.folder))
        return [number for number in range(len(self.manifest.slots)) if f"twice{number}" in names]

    def matches(self, file: str, slot: Slot, versions: list[Version]) -> bool:
        """Whether the file holds one of these versions."""
        blobs = {version.blob for version in versions}
        try:
            data = read_entry(file)
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return False
        if str(pygit2.hash(data)) in blobs:
            return True
        contents = self._contents
        return contents.may_convert(slot.path, data) and contents.write(slot.path, data) in blobs

    def discard(self) -> None:
        filesystem.remove(f"{self.folder}/{_MANIFEST}")
        filesystem.remove_tree(self.folder)

    def _write_manifest(self) -> None:
        filesystem.write_durably(f"{self.folder}/{_MANIFEST}", msgspec.json.encode(self.manifest))

    def _is_waiting(self, number: int) -> bool:
        """Whether the slot still holds its new version, and not what was exchanged for it."""
        slot, file = self.manifest.slots[number], f"{self.folder}/{number}"
        if not slot.new or not os.path.lexists(file):
            return False
        # On exFAT and many shares, inode numbers change with each mount.
        return os.lstat(file).st_ino == slot.inode or self.matches(file, slot, [slot.new])

    def _exchange(self, number: int, file: str) -> None:
        slot = self.manifest.slots[number]
        note = f"{self._top}/{slot.path}"
        if slot.new is None:
            with suppress(FileNotFoundError, NotADirectoryError):
                if not os.path.isdir(note) or os.path.islink(note):
                    filesystem.replace(note, f"{self.folder}/{number}-{time.time_ns()}")
            self._remove_empty_folders(slot.path)
            return
        os.makedirs(os.path.dirname(note), exist_ok=True)
        if os.path.isdir(note) and not os.path.islink(note):
            os.rmdir(note)
        if slot.old and slot.old.mode == slot.new.mode != SYMLINK:
            with suppress(OSError):
                shutil.copymode(note, file)  # a private note stays private
        filesystem.swap_in(file, note, lambda: f"{self.folder}/{number}-{time.time_ns()}")

    def _redo(self, number: int) -> None:
        """Makes the slot wait again before it is swapped, in case there is a second crash."""
        slot, file = self.manifest.slots[number], f"{self.folder}/{number}"
        for _, fresh in self._check_out({number: slot}):
            with suppress(FileNotFoundError):
                filesystem.replace(file, f"{file}-{time.time_ns()}")
            slot.inode = os.lstat(fresh).st_ino
            self._write_manifest()
            filesystem.replace(fresh, file)
        self._exchange(number, file)

    def _remove_empty_folders(self, path: str) -> None:
        with suppress(OSError):
            for folder in ancestors(path):
                if len(folder) >= len(self._contents.repository.prefix):
                    os.rmdir(f"{self._top}/{folder}")

    def _check_out(self, slots: dict[int, Slot]) -> Iterator[tuple[int, str]]:
        """Has git write the files into an empty work tree, so that the new attributes apply."""
        repository, stage = self._contents.repository, f"{self.folder}/stage"
        filesystem.remove_tree(stage)
        os.makedirs(stage)
        wanted = {number: slot.path for number, slot in slots.items() if slot.new}
        drivers = self._contents.config.filter_sections()
        # An index of these files and their attributes alone, since the vault's may be large.
        store = self._contents.store
        tree, versions = tree_of(store, self.manifest.new), {s.path: s.new for s in slots.values()}
        folders = {"", *(f"{folder}/" for path in wanted.values() for folder in ancestors(path))}
        for path in (f"{folder}.gitattributes" for folder in folders):
            versions.setdefault(path, version_at(store, tree, path))
        with repository.private_index("checkout", is_empty=True) as env:
            entries, config = index_entries(versions), {"core.splitIndex": "false"}
            repository.git(
                "update-index", "-z", "--index-info", stdin=entries, env=env, config=config
            )
            try:
                repository.git.at(stage)(
                    *("checkout-index", "-z", "--stdin"),
                    stdin=as_records(wanted.values()),
                    env=env | {"GIT_DIR": repository.git_dir, "GIT_WORK_TREE": stage},
                    config={f"{driver}.required": "true" for driver in drivers},
                )
            except GitFailed as failure:
                if failure.cause == "disk_full":
                    raise
                remedy = (
                    "If it names a filter, install or unlock that, and put it on the daemon's PATH."
                )
                raise HistoryError(
                    f"Incoming files cannot be written: {failure.said}.", remedy
                ) from failure
        files = {number: f"{stage}/{path}" for number, path in wanted.items()}
        filesystem.flush_all([files[n] for n in files if not os.path.islink(files[n])])
        yield from files.items()


def read_entry(file: str) -> bytes:
    """Returns what git would store: a file's bytes, or where a link leads."""
    if os.path.islink(file):
        return os.fsencode(os.readlink(file))
    with open(file, "rb") as opened:
        return opened.read()
