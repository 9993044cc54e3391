"""File operations that survive a crash, a concurrent save, or another program holding the file."""

import ctypes
import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

HELD_FILE_TIMEOUT = 3.0
MANY_FILES = 1000

Signature = tuple[int, int, int]  # inode, size and modification time

# Windows refuses to move or delete a file that an editor or a virus scanner has open.
_HELD_FILE_ERRORS = (5, 32, 33)  # access denied, sharing violation, lock violation
# File systems use all of these to say that they lack hard links, or a flag of rename.
_UNSUPPORTED = {errno.ENOSYS, errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM}
_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = -100, 1, 2
_MACOS_FLAGS = {_RENAME_EXCHANGE: 2, _RENAME_NOREPLACE: 4}  # RENAME_SWAP and RENAME_EXCL


def write_durably(path: str, data: bytes, *, private: bool = False) -> None:
    """Replaces a file's content, so that a crash leaves either the old content or the new."""
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    unfinished = f"{path}.{os.getpid()}.tmp"
    mode = 0o600 if private else 0o666
    with open(unfinished, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    replace(unfinished, path)
    flush(folder)


def flush(path: str) -> None:
    """Makes a file's content, or the names in a folder, durable."""
    is_windows = sys.platform == "win32"
    if is_windows and os.path.isdir(path):
        return  # Windows cannot open a folder this way, and NTFS journals its names
    descriptor = os.open(path, os.O_RDWR if is_windows else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:  # many network shares cannot flush a folder
            raise
    finally:
        os.close(descriptor)


def flush_all(files: list[str]) -> None:
    """Makes files on one disk durable. For thousands, Linux does that far faster in one call."""
    if len(files) >= MANY_FILES and (syncfs := getattr(_libc(), "syncfs", None)):
        with open(files[0], "rb") as file:
            # On some file systems only an fsync empties the disk's own cache, so one follows.
            files = files[:1] if syncfs(file.fileno()) == 0 else files
    for path in files:
        flush(path)


def replace(source: str, target: str) -> None:
    """Renames a file over any that is at `target`, waiting briefly if a program holds either."""
    _retry_while_held(os.replace, source, target)


def remove(path: str) -> None:
    """Deletes a file if it exists, waiting briefly if a program holds it."""
    with suppress(FileNotFoundError):
        _retry_while_held(os.unlink, path)


def remove_tree(folder: str) -> None:
    """Deletes a folder if it exists, with read-only files such as git's objects on Windows."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, _, names in os.walk(folder):
        for file in (os.path.join(parent, name) for name in names):
            if not os.path.islink(file):
                os.chmod(file, stat.S_IREAD | stat.S_IWRITE)
    with suppress(FileNotFoundError):
        _retry_while_held(shutil.rmtree, folder)


def swap_in(new: str, target: str, aside: Callable[[], str]) -> None:
    """Puts the file `new` at `target`, and overwrites nothing.

    Whatever was at `target` ends up at `new`, if the file system can exchange two files in one
    step. Otherwise it is moved to an unused name that `aside` returns, as is any file that is
    saved in the moment when `target` is missing. After a crash, repeat the call to finish.
    """
    with suppress(FileNotFoundError):
        if _if_supported(_rename, new, target, _RENAME_EXCHANGE):
            return
    _discard_unfinished_copy(new, target)
    while True:
        displaced = aside()
        with suppress(FileNotFoundError):
            replace(target, displaced)
        try:
            move_unless_taken(new, target)
            return
        except FileExistsError:
            continue
        except OSError:
            with suppress(OSError):  # the note must not be missing for as long as the fault lasts
                move_unless_taken(displaced, target)
            raise


def move_unless_taken(source: str, target: str) -> None:
    """Renames a file on any file system. Raises `FileExistsError` if `target` exists."""
    if sys.platform == "win32":
        _retry_while_held(os.rename, source, target)  # which never replaces a file there
    elif not _if_supported(_rename, source, target, _RENAME_NOREPLACE):
        if os.path.islink(source):
            os.symlink(os.readlink(source), target)
        elif not _if_supported(os.link, source, target):
            _copy_unless_taken(source, target)
        os.unlink(source)
        remove(_copy_marker(source))


def has_reached_target(source: str) -> bool:
    """Whether a crash interrupted a move of `source` after the file appeared under its new name."""
    with suppress(FileNotFoundError):
        return os.lstat(source).st_nlink > 1 or os.path.getsize(_copy_marker(source)) > 0
    return False


def start_of(file: str, size: int = -1) -> bytes | None:
    """Reads a file, or its first bytes. Returns None if it is not there."""
    with suppress(FileNotFoundError), open(file, "rb") as opened:
        return opened.read(size)
    return None


def signature(file: str) -> Signature | None:
    """Returns what any save of the file would change, or None if it is not there."""
    try:
        status = os.lstat(file)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def changed_at(status: os.stat_result) -> float:
    """Returns when a file last changed. On Windows, `st_ctime` is when it was created."""
    return status.st_mtime if sys.platform == "win32" else status.st_ctime


def is_open_for_writing(descriptor: int) -> bool | None:
    """Returns whether a program has this file open for writing, or None if that is unknown.

    Only Linux can tell, by refusing a read lease on such a file.
    """
    if sys.platform != "linux":
        return None
    import fcntl
    import signal

    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # the default, SIGIO, would kill us
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return True
    except OSError:
        return None
    return False


def _retry_while_held(operation: Callable[..., object], *paths: str) -> None:
    deadline = time.monotonic() + HELD_FILE_TIMEOUT
    while True:
        try:
            operation(*paths)
            return
        except PermissionError as error:
            is_held = getattr(error, "winerror", None) in _HELD_FILE_ERRORS
            if not is_held or time.monotonic() > deadline:
                raise
        time.sleep(0.02)


def _if_supported(operation: Callable[..., object], *arguments: object) -> bool:
    """Runs the operation. Returns False if the file system does not offer it."""
    try:
        operation(*arguments)
    except OSError as error:
        if error.errno in _UNSUPPORTED:
            return False
        raise
    return True


@cache
def _libc() -> ctypes.CDLL | None:
    return None if sys.platform == "win32" else ctypes.CDLL(None, use_errno=True)


def _rename(source: str, target: str, flag: int) -> None:
    """Calls `renameat2` on Linux and `renamex_np` on macOS, which Python does not offer."""
    libc = _libc()
    old, new = os.fsencode(source), os.fsencode(target)
    if renameat2 := getattr(libc, "renameat2", None):
        has_failed = renameat2(_AT_FDCWD, old, _AT_FDCWD, new, flag)
    elif renamex_np := getattr(libc, "renamex_np", None):
        has_failed = renamex_np(old, new, _MACOS_FLAGS[flag])
    else:
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS), target)
    if has_failed:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), target)


def _copy_unless_taken(source: str, target: str) -> None:
    """Creates `target` exclusively and appends to it, which cannot overwrite a concurrent save.

    Checking that the name is free and then renaming could. A copy is not atomic, so a marker
    lets the next attempt tell an unfinished copy from a note that a person has cut short. The
    marker is empty until `target` has been created.
    """
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND
    with open(source, "rb") as original:
        mode = stat.S_IMODE(os.fstat(original.fileno()).st_mode)
        write_durably(_copy_marker(source), b"")
        try:
            with open(os.open(target, flags, mode), "ab") as copy:
                with open(_copy_marker(source), "ab") as marker:
                    marker.write(b"created")
                shutil.copyfileobj(original, copy)
                copy.flush()
                if os.fstat(copy.fileno()).st_nlink == 0:  # a save replaced it while it was empty
                    raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
                os.fsync(copy.fileno())
        except FileExistsError:
            remove(_copy_marker(source))
            raise
        except OSError:
            _discard_unfinished_copy(source, target)
            raise


def _discard_unfinished_copy(source: str, target: str) -> None:
    if os.path.lexists(marker := _copy_marker(source)):
        with suppress(FileNotFoundError), open(source, "rb") as whole, open(target, "rb") as part:
            if whole.read().startswith(part.read()):
                os.unlink(target)
        os.unlink(marker)


def _copy_marker(source: str) -> str:
    folder, name = os.path.split(source)
    return os.path.join(folder, f".copying-{name}")
