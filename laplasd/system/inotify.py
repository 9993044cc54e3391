"""File events on Linux, through watchdog's low-level inotify reader.

watchdog's `Observer` gives each watch a queue of its own and cannot leave a subtree out. Here each
chosen folder has one watch and all share one queue. So when the event of a marker file (a "cookie")
arrives, every earlier event has arrived too.
"""

import errno
import itertools
import os
import threading
from collections.abc import Callable

from watchdog.observers.inotify_c import (
    CallbackId,
    InotifyConstants,
    InotifyEvent,
    InotifyFD,
    Mask,
    WatchDescriptor,
)

from laplasd.system import filesystem, locations
from laplasd.system.file_events import EVENTS_DROPPED, EventHandler
from laplasd_indexer.paths import is_within

COOKIE_TIMEOUT = 5.0

_ROOT_GONE = InotifyConstants.IN_DELETE_SELF | InotifyConstants.IN_MOVE_SELF
_MASK = Mask(
    InotifyConstants.IN_MODIFY
    | InotifyConstants.IN_ATTRIB
    | InotifyConstants.IN_CLOSE_WRITE
    | InotifyConstants.IN_CREATE
    | InotifyConstants.IN_DELETE
    | InotifyConstants.IN_MOVE
    | InotifyConstants.IN_ONLYDIR
    | InotifyConstants.IN_DONT_FOLLOW
    | _ROOT_GONE
)
_ID = CallbackId(0)
_EXHAUSTED = (errno.ENOSPC, errno.EMFILE, errno.ENOMEM)


class InotifyEvents:
    """Watches the folders that `wants_folder` accepts. Raises `OSError` if no watches are left."""

    def __init__(
        self, root: str, handler: EventHandler, wants_folder: Callable[[str], bool]
    ) -> None:
        self._root = root
        self._handler = handler
        self._wants_folder = wants_folder
        self._lock = threading.RLock()
        self._folders: dict[WatchDescriptor, str] = {}
        self._cookie_folder = locations.socket_path(root).removesuffix(".sock")
        self._cookie_numbers = itertools.count()
        self._awaited: dict[bytes, threading.Event] = {}
        self._reader = InotifyFD()
        self._reader.start()
        try:
            locations.make_private(self._cookie_folder)
            folder = os.fsencode(self._cookie_folder)
            self._cookies = self._reader.add_callback(folder, InotifyConstants.IN_CREATE, self, _ID)
            self._watch_tree("")
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        self._folders = {}
        self._cookies = WatchDescriptor(-1)
        self._reader.stop()

    def flush(self) -> bool:
        """Waits until every earlier event has been handled. Returns False if it cannot tell."""
        name = f"{os.getpid()}-{next(self._cookie_numbers)}"
        arrival = self._awaited[name.encode()] = threading.Event()
        try:
            os.close(os.open(f"{self._cookie_folder}/{name}", os.O_CREAT | os.O_WRONLY, 0o600))
            filesystem.remove(f"{self._cookie_folder}/{name}")
            return self._reader.is_alive() and arrival.wait(COOKIE_TIMEOUT)
        except OSError:
            return False
        finally:
            del self._awaited[name.encode()]

    def _watch_tree(self, top: str) -> None:
        """Watches each folder before listing it, so that nothing made meanwhile is missed."""
        waiting = [top]
        with self._lock:
            while waiting:
                folder = waiting.pop()
                if folder and not self._wants_folder(folder):
                    continue
                try:
                    self._watch(folder)
                    with os.scandir(f"{self._root}/{folder}") as entries:
                        names = [
                            each.name for each in entries if each.is_dir(follow_symlinks=False)
                        ]
                except OSError as error:
                    if error.errno in _EXHAUSTED or not folder:
                        raise
                    continue  # gone or unreadable, which the scan reports
                waiting += (f"{folder}/{name}" if folder else name for name in names)

    def _watch(self, folder: str) -> None:
        path = os.fsencode(f"{self._root}/{folder}" if folder else self._root)
        # watchdog warns of a repeated id, and a folder that is watched again keeps its watch.
        probe = CallbackId(1)
        watch = self._reader.add_callback(path, _MASK, self, probe)
        if watch not in self._folders:
            self._reader.add_callback(path, _MASK, self, _ID)
        self._reader.remove_callbacks([(watch, probe)])
        if watch >= 0:
            self._folders[watch] = folder

    def _unwatch_tree(self, top: str) -> None:
        gone = [watch for watch, folder in self._folders.items() if is_within(folder, top)]
        for watch in gone:
            del self._folders[watch]
        self._reader.remove_callbacks([(watch, _ID) for watch in gone])

    # watchdog's reader calls the methods below, in the order of the events.

    def on_event(self, event: InotifyEvent) -> None:
        if event.wd == self._cookies:
            if arrival := self._awaited.get(event.name):
                arrival.set()
            return
        with self._lock:
            folder = self._folders.get(event.wd)
            if folder is None:
                return
            if not event.name:
                if not folder and event.mask & _ROOT_GONE:
                    self._handler.on_failure(OSError(errno.ENOENT, "the vault's folder has moved"))
                elif not folder:
                    self._handler.on_change("")  # the root's permissions have changed
                return
            path = f"{folder}/{os.fsdecode(event.name)}".removeprefix("/")
            try:
                if event.is_directory and event.is_moved_from:
                    self._unwatch_tree(path)
                elif event.is_directory and not event.is_delete:
                    self._watch_tree(path)
                elif path.endswith(".gitignore") and not event.is_modify:
                    self._watch_tree(folder)
            except OSError as error:
                self._handler.on_failure(error)
        self._handler.on_change(path)

    def on_watch_deleted(self, wd: WatchDescriptor) -> None:
        with self._lock:
            if self._folders.pop(wd, None) == "" or wd == self._cookies:
                self._handler.on_failure(
                    OSError(errno.ENOENT, "a watched folder was removed or unmounted")
                )

    def on_queue_overflow(self) -> None:
        try:
            self._watch_tree("")
        except OSError as error:
            self._handler.on_failure(error)

    def on_events_lost(self) -> None:
        self._handler.on_events_lost(EVENTS_DROPPED)
