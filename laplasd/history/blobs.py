"""Stores changed files as blobs, leaving out any that cannot be taken whole and as git would."""

import os
import stat
import time
from dataclasses import dataclass, field

from laplasd.history.contents import STORING, Contents
from laplasd.history.errors import HistoryError
from laplasd.history.git import as_records, records
from laplasd.history.repository import as_history_error
from laplasd.history.trees import EXECUTABLE, FILE, Version, is_safe_path
from laplasd.history.worktree import IN_PROCESS_BYTES, MAX_NAMED_PATHS, WorktreeStatus
from laplasd.system import filesystem
from laplasd_indexer import is_offloaded
from laplasd_indexer.paths import ancestors, extension, placeholder_for

BEING_SAVED = "Still being saved. It is committed when that ends."
_OFFLOADED = "Unavailable: it is not on this disk. Its last version stays in history."
SAVE_TIMEOUT = 60  # seconds after which a file that is kept open counts as saved

_IN_PROCESS_FILES = 32  # pygit2 syncs each blob, so more go to git
_BATCH = 2000


@dataclass
class FileChange:
    """A file's committed version and its new one. None means that it does not exist."""

    old: Version | None
    new: Version | None
    is_filtered: bool = False


@dataclass
class StoredChanges:
    """The changes whose blobs were written, and for each file that was left out, the reason."""

    changes: dict[str, FileChange] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # git or a filter failed on these
    unchanged: int = 0  # filtered files that had to be cleaned only to find them the same

    def postpone_possible_renames(self) -> bool:
        """Leaves out deletions while a file of their type, maybe the same one, is being saved.

        If half of a rename were committed, a merge would take it for a deletion, and an edit from
        another device would bring the note back beside the renamed one. Returns whether any
        deletion was left out.
        """
        types = {extension(path) for path, why in self.skipped.items() if why == BEING_SAVED}
        deleted = [p for p, each in self.changes.items() if not each.new and extension(p) in types]
        for path in deleted:
            del self.changes[path]
            self.skipped[path] = BEING_SAVED
        return bool(deleted)


class _Skip(Exception):
    """The file is left out of this commit, for the reason in the message."""


class _Refusal(_Skip):
    """The file is left out for a reason that only an attempt to store it shows."""


class BlobWriter:
    """Writes small, plain files through libgit2, and all others through git."""

    def __init__(self, contents: Contents, max_bytes: int) -> None:
        self._contents = contents
        self._repository, self._config = contents.repository, contents.config
        self._max_bytes = max_bytes

    def write(self, found: WorktreeStatus) -> StoredChanges:
        stored = StoredChanges(skipped=dict(found.skipped))
        attributes = self._contents.conversions(list(found.changed))
        for_git: dict[str, os.stat_result] = {}
        new: dict[str, Version | None] = {}
        for path, old in found.changed.items():
            own = attributes.get(path, {})
            try:
                status = self._inspect(path, own.get("filter"))
                if status is None and path not in found.missing:
                    raise _Skip(BEING_SAVED)  # it has just moved, to a name not looked at yet
                if status is None:
                    new[path] = None
                elif "filter" in own and stat.S_ISREG(status.st_mode):
                    new[path] = self._through_filter(path, status, old)
                elif (
                    own
                    or len(found.changed) > _IN_PROCESS_FILES
                    or not (version := self._in_process(path, status, old))
                ):
                    for_git[path] = status
                else:
                    new[path] = version
            except _Refusal as reason:
                stored.refused[path] = str(reason)
            except (_Skip, OSError) as error:
                stored.skipped[path] = _reason(error)
        for path, version in self._through_git(list(for_git)).items():
            if self._has_changed(path, for_git[path]):
                stored.skipped[path] = BEING_SAVED
            else:
                new[path] = version
        for path in for_git.keys() - new.keys() - stored.skipped.keys():
            stored.refused[path] = "git would not add it. Try `git add` on it to see why."
        for path, version in new.items():
            is_filtered = "filter" in attributes.get(path, {})
            if version == found.changed[path]:
                stored.unchanged += is_filtered
            else:
                stored.changes[path] = FileChange(found.changed[path], version, is_filtered)
        return stored

    def obstacles(self, found: WorktreeStatus) -> dict[str, str]:
        """Returns why `write` would leave files out, as far as can be told without storing them."""
        attributes = self._contents.conversions(list(found.changed))
        skipped = {}
        for path in found.changed:
            try:
                self._inspect(path, attributes.get(path, {}).get("filter"))
            except (_Skip, OSError) as error:
                skipped[path] = _reason(error)
        return skipped

    def _inspect(self, path: str, driver: str | None) -> os.stat_result | None:
        """Returns the file's status, or None if it is gone. Raises `_Skip` if it has to wait."""
        file = f"{self._repository.top}/{path}"
        try:
            status = os.lstat(file)
        except (FileNotFoundError, NotADirectoryError):
            _check_absence(file)
            return None
        if stat.S_ISDIR(status.st_mode) or self._is_behind_link(path):
            return None
        if not is_safe_path(path):
            raise _Skip("git reserves this name. Rename it.")
        if stat.S_ISLNK(status.st_mode):
            return status
        if not stat.S_ISREG(status.st_mode):
            raise _Skip("Not an ordinary file, so git cannot hold it.")
        if is_offloaded(status):
            raise _Skip(_OFFLOADED)  # opening it would download it
        steps = (self._config.get(f"filter.{driver}.{step}") for step in ("clean", "process"))
        if driver and not any(steps):
            raise _Skip(
                f"It needs the `{driver}` filter, which this device lacks. Install or unlock it."
            )
        if status.st_size > self._max_bytes and driver != "lfs":
            limit = f"{self._max_bytes / 1e6:g} MB"
            raise _Skip(
                f"Larger than {limit}, so not backed up. Use Git LFS, or raise `max_file_mb`."
            )
        with open(file, "rb", buffering=0) as opened:
            if _is_recent(status) and filesystem.is_open_for_writing(opened.fileno()):
                raise _Skip(BEING_SAVED)
        return status

    def _is_behind_link(self, path: str) -> bool:
        """A folder that became a symbolic link no longer holds its files."""
        return any(os.path.islink(f"{self._repository.top}/{folder}") for folder in ancestors(path))

    def _has_changed(self, path: str, before: os.stat_result) -> bool:
        now = filesystem.signature(f"{self._repository.top}/{path}")
        return now != (before.st_ino, before.st_size, before.st_mtime_ns)

    def _mode(self, status: os.stat_result, old: Version | None) -> int:
        if not self._config.is_true("core.filemode", default=True):
            return old.mode if old else FILE
        return EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE

    def _in_process(self, path: str, status: os.stat_result, old: Version | None) -> Version | None:
        """Stores the file through libgit2, or returns None if git might convert its content."""
        if status.st_size > IN_PROCESS_BYTES or stat.S_ISLNK(status.st_mode):
            return None
        with open(f"{self._repository.top}/{path}", "rb") as file:
            data = file.read()
        if self._has_changed(path, status):
            raise _Skip(BEING_SAVED)
        if self._contents.may_convert(path, data):
            return None
        with as_history_error():  # a failure here is the repository's, and not this file's
            return Version(self._mode(status, old), str(self._contents.store.create_blob(data)))

    def _through_filter(self, path: str, status: os.stat_result, old: Version | None) -> Version:
        try:
            blob = self._contents.write_file(path)
        except HistoryError as error:
            raise _Refusal(str(error)) from error
        if self._has_changed(path, status):
            raise _Skip(BEING_SAVED)
        return Version(self._mode(status, old), blob)

    def _through_git(self, paths: list[str]) -> dict[str, Version]:
        if not paths:
            return {}
        git = self._repository.git
        with self._repository.private_index("blobs") as env:
            for start in range(0, len(paths), _BATCH):
                batch = as_records(paths[start : start + _BATCH])
                options = ("--add", "--remove", "--replace", "-z", "--stdin")
                git("update-index", *options, stdin=batch, env=env, config=STORING)
            scope = paths if len(paths) <= MAX_NAMED_PATHS else []
            listed = records(git("ls-files", "--stage", "-z", "--", *scope, env=env))
        entries = {path: entry for entry, _, path in (each.partition("\t") for each in listed)}
        found = {path: entries[path].split() for path in paths if path in entries}
        return {path: Version(int(mode, 8), blob) for path, (mode, blob, _) in found.items()}


def _check_absence(file: str) -> None:
    """Raises `_Skip` if a missing file has not really been deleted."""
    if os.path.lexists(placeholder_for(file)):
        raise _Skip(_OFFLOADED)
    if os.path.lexists(f"{file}~") and _is_recent(os.lstat(f"{file}~")):
        raise _Skip(BEING_SAVED)  # an editor has moved it aside to write it anew


def _is_recent(status: os.stat_result) -> bool:
    return abs(time.time() - filesystem.changed_at(status)) < SAVE_TIMEOUT


def _reason(error: _Skip | OSError) -> str:
    if isinstance(error, _Skip):
        return str(error)
    return f"Unavailable: {error.strerror}. Its last version stays in history."
