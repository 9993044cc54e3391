"""Limits the memory and the priority of this process, and reads a clock that never jumps."""

import ctypes
import os
import sys
import time

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_IOPOL_MATERIALIZE_DATALESS_FILES, _IOPOL_SCOPE_PROCESS, _IOPOL_OFF = 3, 0, 1


def keep_memory_small() -> None:
    """Stops glibc from keeping a heap for each thread, and each large block that was ever freed."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 2)
        mallopt(_M_MMAP_THRESHOLD, 1 << 19)


def release_free_memory() -> None:
    """Returns to the system the memory that glibc keeps after a large job."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def never_download_offloaded_files() -> None:
    """Makes macOS fail a read of an offloaded iCloud file, here and in children such as git."""
    if sys.platform == "darwin":
        set_policy = ctypes.CDLL(None).setiopolicy_np
        set_policy(_IOPOL_MATERIALIZE_DATALESS_FILES, _IOPOL_SCOPE_PROCESS, _IOPOL_OFF)


def lower_thread_priority() -> None:
    """Lets other threads go first. Only Linux can do this without slowing the whole process."""
    if sys.platform == "linux":
        os.nice(10)


def lower_process_priority() -> None:
    """Lets other programs go first."""
    if sys.platform == "win32":
        kernel, below_normal = ctypes.windll.kernel32, 0x4000
        kernel.SetPriorityClass(ctypes.c_void_p(kernel.GetCurrentProcess()), below_normal)
    else:
        os.nice(10)


def limit_memory(most: int) -> None:
    """Makes allocations past `most` bytes fail, here and in each child. Only Linux enforces it."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def uptime() -> float:
    """Returns the seconds on a clock that never jumps, and that counts time spent asleep."""
    if sys.platform == "win32":
        return time.monotonic()
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.clock_gettime(time.CLOCK_MONOTONIC)
