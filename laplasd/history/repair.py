"""Makes again what a power cut has left empty or locked, and names the files that it cannot."""

import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress

from laplasd.history.errors import HistoryError
from laplasd.history.git import records
from laplasd.history.repository import Repository
from laplasd.system import filesystem, processes, resources

log = logging.getLogger(__name__)

ABANDONED_AFTER = 600  # seconds. git holds the lock of a ref for a moment only

_OBJECT = re.compile(r"[0-9a-f]{38}(?:\.pack|\.idx)?\Z")
_REF = re.compile(rb"[0-9a-f]{40}\s*|ref: \S+\s*")


def remove_abandoned_locks(repository: Repository, branch: str) -> None:
    """The index may be locked for as long as a person writes a message, but not past a restart."""
    started = time.time() - resources.uptime()
    names = (branch, "HEAD", "packed-refs", "config")
    limits = {f"{repository.common_dir}/{name}": time.time() - ABANDONED_AFTER for name in names}
    for file, limit in (limits | {repository.index_file: started}).items():
        with suppress(FileNotFoundError, NotADirectoryError):
            if os.lstat(f"{file}.lock").st_mtime < max(limit, started):
                _remove(f"{file}.lock")


def mend(repository: Repository) -> bool:
    """Removes empty objects and an empty index, and returns whether there were any."""
    objects = filter(_OBJECT.search, _files(repository, "objects"))
    broken = [file for file in (*objects, repository.index_file) if not _start(file).strip(b"\0")]
    for file in broken:
        _remove(file)
    if any(map(_OBJECT.search, broken)):
        with suppress(HistoryError):  # a fetch may bring what the files on disk cannot
            paths = records(repository.git("ls-files", "-z"))
            present = (path for path in paths if os.path.isfile(f"{repository.top}/{path}"))
            listed = os.fsencode("".join(f"{path}\n" for path in present if "\n" not in path))
            repository.git("hash-object", "-w", "--stdin-paths", stdin=listed)
            repository.git("write-tree", "--missing-ok")
    return bool(broken)


def is_fetch_needed(repository: Repository, name: str) -> bool:
    """Whether a remote's ref is damaged or locked, or an object that some ref needs is missing."""
    refs = _files(repository, f"refs/remotes/{name}")
    if any(file.endswith(".lock") or not _REF.fullmatch(_start(file)) for file in refs):
        return True
    try:
        repository.git("fsck", "--connectivity-only", "--no-dangling", "--no-reflogs")
    except HistoryError:
        return True
    return False


def forget_remote(repository: Repository, name: str) -> None:
    """Removes a remote's refs and their locks, all of which a fetch makes again."""
    for file in _files(repository, f"refs/remotes/{name}"):
        _remove(file)


def explained(repository: Repository, error: HistoryError) -> HistoryError:
    """Returns an error that names the damaged or locked file, if one can be found."""
    for file in (*_files(repository, "refs/heads"), *_files(repository, "")):
        name = os.path.relpath(file, repository.common_dir)
        if name.endswith(".lock") and name != "index.lock":
            remedy = f"If no git is running, delete {file}."
            return HistoryError(f"A lock is in the way: {error.reason}", remedy, cause="locked")
        if name.startswith("refs") and not _REF.fullmatch(_start(file)):
            remedy = "Write the id of the branch's last commit into it."
            with suppress(OSError, IndexError), open(f"{repository.common_dir}/logs/{name}") as log:
                last = log.readlines()[-1].split()[1]
                remedy = f"Run `echo {last} > {processes.shell_quoted(file)}`."
            return HistoryError(f"{file} is damaged.", remedy, cause="damaged")
    return error


def _files(repository: Repository, folder: str) -> Iterator[str]:
    """Yields the files below a folder of the git directory or, for `""`, those at its top."""
    for at, folders, names in os.walk(os.path.join(repository.common_dir, folder)):
        if not folder:
            folders.clear()
        yield from (os.path.join(at, name) for name in names)


def _start(file: str) -> bytes:
    with suppress(OSError), open(file, "rb") as opened:
        return opened.read(200)
    return b"unreadable"


def _remove(file: str) -> None:
    log.warning("removing %s, which was left damaged or locked", file)
    filesystem.remove(file)
