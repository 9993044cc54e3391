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
MAX_STEPS_BACK = 20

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


def is_incomplete(repository: Repository) -> bool:
    """Removes each remote's damaged refs and locks, and returns whether a fetch has work to do."""
    store, has_removed = repository.open(), False
    for file in _files(repository, "refs/remotes"):
        text = _start(file)
        is_intact = _REF.fullmatch(text) and (text[:4] == b"ref:" or text[:40].decode() in store)
        if file.endswith(".lock") or not is_intact:
            _remove(file)
            has_removed = True
    return has_removed or not _is_whole(repository, "--all")


def step_back(repository: Repository, branch: str) -> bool:
    """Takes a branch whose unpushed commits are lost back to its last whole one, if there is one.

    The notes stay as they are, so the next commit has their text again.
    """
    file = f"{repository.common_dir}/{branch}"
    if not _REF.fullmatch(lost := _start(file)) or _is_whole(repository, lost[:40].decode()):
        return False
    for commit in _former_commits(repository, branch)[::-1][:MAX_STEPS_BACK]:
        if _is_whole(repository, commit):
            log.warning("%s was lost, so %s goes back to %s", lost[:7].decode(), branch, commit[:7])
            filesystem.remove(repository.index_file)  # it is made again from the branch
            filesystem.write_durably(file, f"{commit}\n".encode())
            with suppress(HistoryError):
                repository.git("reflog", "expire", "--stale-fix", "--expire=never", "--all")
            return True
    return False


def explained(repository: Repository, error: HistoryError) -> HistoryError:
    """Returns an error that names the damaged or locked file, if one can be found."""
    for file in (*_files(repository, "refs/heads"), *_files(repository, "")):
        name = os.path.relpath(file, repository.common_dir)
        if name.endswith(".lock") and name != "index.lock":
            remedy = f"If no git is running, delete {file}."
            return HistoryError(f"A lock is in the way: {error.reason}", remedy, cause="locked")
        if name.startswith("refs") and not _REF.fullmatch(_start(file)):
            remedy = "Write the id of the branch's last commit into it."
            for last in _former_commits(repository, name)[-1:]:
                remedy = f"Run `echo {last} > {processes.shell_quoted(file)}`."
            return HistoryError(f"{file} is damaged.", remedy, cause="damaged")
    return error


def _is_whole(repository: Repository, tip: str) -> bool:
    try:
        repository.git("rev-list", "--objects", "--quiet", tip)
    except HistoryError:
        return False
    return True


def _former_commits(repository: Repository, branch: str) -> list[str]:
    with suppress(OSError), open(f"{repository.common_dir}/logs/{branch}", "rb") as reflog:
        return [each.decode() for each in re.findall(rb"(?m)^\w{40} (\w{40})", reflog.read())]
    return []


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
