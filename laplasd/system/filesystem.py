"""Durable writes, atomic swaps and file leases."""

import ctypes
import errno
import fcntl
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

_LIBC = ctypes.CDLL(None, use_errno=True)
_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = -100, 1, 2


def is_open_for_writing(descriptor: int) -> bool | None:
    """Linux refuses a read lease on such a file. None where there are no leases."""
    if sys.platform != "linux":
        return None
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # the default, SIGIO, would kill us
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return True
    except OSError:
        return None
    return False


def flush(path: str) -> None:
    """Make a file's content, or a folder's names, durable."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_durably(path: str, data: bytes, *, private: bool = False) -> None:
    """A crash leaves the old content or the new."""
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    unfinished = f"{path}.{os.getpid()}.tmp"
    mode = 0o600 if private else 0o666
    with open(unfinished, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    os.replace(unfinished, path)
    flush(folder)


def swap_in(new: str, target: str, aside: Callable[[], str]) -> None:
    """Put `new` at `target`. What was there ends up at `new` or at a name from `aside`."""
    while True:
        try:
            with suppress(FileNotFoundError):
                return _rename(new, target, _RENAME_EXCHANGE)
            with suppress(FileExistsError):
                return _rename(new, target, _RENAME_NOREPLACE)
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.EINVAL, errno.ENOTSUP):
                raise
            with suppress(FileNotFoundError):
                os.rename(target, aside())
            with suppress(FileExistsError):  # a save has landed in the gap
                return _rename_unless_taken(new, target)


def _rename(source: str, target: str, flag: int) -> None:
    renameat2 = getattr(_LIBC, "renameat2", None)
    if renameat2 is None:
        raise OSError(errno.ENOSYS, "renameat2")
    if renameat2(_AT_FDCWD, os.fsencode(source), _AT_FDCWD, os.fsencode(target), flag):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), target)


def _rename_unless_taken(source: str, target: str) -> None:
    os.link(source, target, follow_symlinks=False)
    os.unlink(source)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
