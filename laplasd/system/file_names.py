"""Which file names a disk can store, and which it takes for the same name."""

import os
import re
import sys
import tempfile
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

MAX_NAME = 255  # UTF-16 units on Windows, macOS and exFAT, and bytes elsewhere
_WINDOWS_MAX_PATH = 259
_ROOM_FOR_STAGING = 30  # incoming files are first written this much deeper than the probed folder

_WINDOWS_CHARACTER = re.compile(r'[<>:"\\|?*\x00-\x1f]')
_WINDOWS_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|(COM|LPT)[1-9¹²³]|CON(IN|OUT)\$) *(\.|$)", re.I)


@dataclass(frozen=True)
class NameRules:
    """The limits of one file system. The defaults are those of a usual Linux disk."""

    windows_names: bool = False
    ignores_case: bool = False
    ignores_unicode_form: bool = False
    max_path: int | None = None

    @classmethod
    def probe(cls, scratch_folder: str) -> "NameRules":
        """Finds the rules by creating files, since a Linux device can mount a Windows disk."""
        with tempfile.TemporaryDirectory(dir=scratch_folder, ignore_cleanup_errors=True) as folder:
            is_windows = sys.platform == "win32"
            open(f"{folder}/a\u00e9", "xb").close()  # raises if the disk is full or read-only
            has_short_paths = is_windows and not _can_create(f"{folder}/{'a' * MAX_NAME}")
            room = _WINDOWS_MAX_PATH - len(scratch_folder) - _ROOM_FOR_STAGING
            return cls(
                windows_names=is_windows or not _can_create(f"{folder}/a:b"),
                ignores_case=os.path.exists(f"{folder}/A\u00e9"),
                ignores_unicode_form=os.path.exists(f"{folder}/ae\u0301"),
                max_path=room if has_short_paths else None,
            )

    def refusal(self, path: str) -> str | None:
        """Returns why this disk cannot store a file at the relative `path`, or None if it can."""
        if self.max_path is not None and len(path) > self.max_path:
            return "Its path is too long for Windows, unless long paths are turned on."
        for name in path.split("/"):
            if self._length(name) > MAX_NAME:
                return "Its name is too long for this disk."
            if not self.windows_names:
                continue
            if found := _WINDOWS_CHARACTER.search(name):
                return f"This disk cannot store a name with {found[0]!r} in it."
            if name.endswith((".", " ")):
                return "This disk cannot store a name that ends in a dot or a space."
            if found := _WINDOWS_DEVICE.match(name):
                return f"Windows reserves the name {found[1].upper()}."
        return None

    def key(self, path: str) -> str:
        """Returns a text that is equal for paths that name one file on this disk."""
        if self.ignores_unicode_form:
            path = unicodedata.normalize("NFC", path)
        return path.lower() if self.ignores_case else path

    def unstorable(self, incoming: Iterable[str], present: Iterable[str] = ()) -> dict[str, str]:
        """Returns the `incoming` paths that cannot be put on disk, each with the reason.

        `present` are the paths that stay on disk. Of twins, such as `Plan.md` and `plan.md`, one
        that is present is kept, and otherwise the first in sorted order.
        """
        holders = {self.key(path): path for path in present}
        refused = {}
        for path in sorted(incoming):
            if reason := self.refusal(path):
                refused[path] = reason
            elif (twin := holders.setdefault(self.key(path), path)) != path:
                refused[path] = f"This disk cannot tell its name from {twin}."
        return refused

    def _length(self, name: str) -> int:
        if self.windows_names or self.ignores_unicode_form:
            return len(name.encode("utf-16-le", "replace")) // 2
        return len(os.fsencode(name))


def git_can_index(path: str) -> bool:
    """Returns False where git on Windows would read a drive, as in `1:1.md`, or a separator."""
    return sys.platform != "win32" or not (path[1:2] == ":" or "\\" in path)


def _can_create(file: str) -> bool:
    try:
        os.close(os.open(file, os.O_CREAT | os.O_WRONLY))
    except OSError:
        return False
    return True
