"""A folder on disk as a source of files."""

import os
import stat
import time
from pathlib import Path

from laplasd_indexer.source import Listing
from laplasd_indexer.syntax.paths import ancestors, is_invisible, is_scratch

# A file stamped this recently could change again under the same timestamp.
_DOUBT_NS, _COARSE_DOUBT_NS = 50_000_000, 2_000_000_000


class Folder:
    """With `follow_symlinks`, links that lead out of the folder are served, each target once."""

    def __init__(self, root: str | Path, *, follow_symlinks: bool = False) -> None:
        self.root = os.path.realpath(root)
        self.symlinks: set[str] = set()
        self.followed: dict[str, str] = {}  # link -> its real target
        self._follow_symlinks = follow_symlinks

    def read(self, path: str, limit: int) -> bytes:
        with open(f"{self.root}/{path}", "rb", buffering=0) as file:
            return file.readall() if os.fstat(file.fileno()).st_size < limit else file.read(limit)

    def scan(self, path: str) -> Listing:
        listing = Listing()
        self.symlinks = {link for link in self.symlinks if not is_within(link, path)}
        self.followed = {k: v for k, v in self.followed.items() if not is_within(k, path)}
        if not path:
            os.scandir(self.root).close()
        elif is_invisible(path) or self._is_behind_link(path):
            return listing
        self._visit(path, listing)
        return listing

    def _is_behind_link(self, path: str) -> bool:
        return any(
            folder not in self.followed and os.path.islink(f"{self.root}/{folder}")
            for folder in ancestors(path)
        )

    def _visit(self, start: str, listing: Listing) -> None:
        now = time.time_ns()
        waiting = [start]
        while waiting:
            path = waiting.pop()
            try:
                if not path.isascii():
                    path.encode()
                status = os.lstat(f"{self.root}/{path}")
                if stat.S_ISLNK(status.st_mode):
                    if reason := self._link_refusal(path):
                        listing.skipped[path] = reason
                        continue
                    status = os.stat(f"{self.root}/{path}")
                if stat.S_ISDIR(status.st_mode):
                    waiting += self._children(path)
                elif stat.S_ISREG(status.st_mode):
                    listing.stamps[path] = _stamp(status, now)
            except (FileNotFoundError, NotADirectoryError):
                if os.path.lexists(f"{self.root}/{placeholder_for(path)}"):
                    listing.stamps[path] = None
            except UnicodeEncodeError:
                listing.skipped[path] = "Its name is not UTF-8. Rename it."
            except OSError as error:
                listing.skipped[path] = f"Unavailable: {error.strerror}. Check its permissions."

    def _children(self, folder: str) -> list[str]:
        """In reverse order, so that the walk meets the first of two links to one place first."""
        prefix = f"{folder}/" if folder else ""
        names = {offloaded_name(name) or name for name in os.listdir(f"{self.root}/{folder}")}
        paths = (prefix + name for name in sorted(names, reverse=True) if name[0] != ".")
        return [path for path in paths if not is_scratch(path)]

    def _link_refusal(self, path: str) -> str | None:
        self.symlinks.add(path)
        target = os.path.realpath(f"{self.root}/{path}")
        if not os.path.exists(target):
            return "A symbolic link that leads nowhere. Mend or delete it."
        if any(
            is_within(target, t) or is_within(t, target)
            for t in (self.root, *self.followed.values())
        ):
            return "A symbolic link to files that are indexed under their own path."
        if not self._follow_symlinks:
            return "A symbolic link out of the vault. Set `follow_symlinks: true` to search it."
        if any(is_within(path, link) for link in self.followed):
            return "A symbolic link behind another. Link to its target from the vault itself."
        self.followed[path] = target
        return None


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder.rstrip('/')}/") or not folder


def placeholder_for(path: str) -> str:
    """What iCloud leaves in place of a file that it has offloaded."""
    folder, slash, name = path.rpartition("/")
    return f"{folder}{slash}.{name}.icloud"


def offloaded_name(name: str) -> str | None:
    return name[1:-7] if name[0] == "." and name.endswith(".icloud") else None


def _stamp(status: os.stat_result, now: int) -> int | None:
    doubt = _DOUBT_NS if status.st_ctime_ns % 1_000_000 else _COARSE_DOUBT_NS
    if abs(now - status.st_ctime_ns) < doubt:
        return None
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
