"""Memory, thread priority and clocks of this process."""

import ctypes
import os
import sys
import time

_LIBC = ctypes.CDLL(None, use_errno=True)
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def keep_memory_small() -> None:
    """glibc would keep a heap for each thread, and each large block that was ever freed."""
    if mallopt := sys.platform == "linux" and getattr(_LIBC, "mallopt", None):
        mallopt(_M_ARENA_MAX, 2)
        mallopt(_M_MMAP_THRESHOLD, 1 << 19)


def has_inotify() -> bool:
    return sys.platform == "linux"


def lower_thread_priority() -> None:
    if sys.platform == "linux":  # elsewhere it would lower the whole process
        os.nice(10)


def uptime() -> float:
    """Seconds on a clock that never jumps, and that on Linux counts time asleep."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))
