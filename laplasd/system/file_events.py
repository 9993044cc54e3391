"""File events from each system, behind one interface. An event only says where to look."""

import errno
import os
import sys
import unicodedata
from collections.abc import Callable
from typing import Protocol

from watchdog.events import EventsLostEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers.api import BaseObserver

from laplasd.system import locations

EVENTS_DROPPED = "the system dropped file events"
_WINDOWS_BATCH_SECONDS = 0.25
_NAME_EVENTS = ("created", "deleted", "moved")
_READ_EVENTS = ("opened", "closed_no_write")


class EventHandler(Protocol):
    """Receives events. Paths are relative to the watched folder, and `""` is all of it."""

    def on_change(self, path: str) -> None:
        """Is called when something at or below `path` may have changed."""

    def on_events_lost(self, reason: str) -> None:
        """Is called when anything may have changed, though later events will arrive."""

    def on_failure(self, error: OSError) -> None:
        """Is called when no more events will arrive. `ENOENT` means that a folder is gone."""


class EventSource(Protocol):
    """A running watch on one folder and all below it."""

    def flush(self) -> bool:
        """Waits until every earlier event has been handled. Returns False if it cannot tell."""

    def close(self) -> None: ...


def watch(root: str, handler: EventHandler, wants_folder: Callable[[str], bool]) -> EventSource:
    """Starts watching. Only Linux can leave folders out. Raises `OSError`."""
    os.scandir(root).close()  # watchdog reports an unreadable folder only in its own thread
    if sys.platform == "linux":
        from laplasd.system.inotify import InotifyEvents

        return InotifyEvents(root, handler, wants_folder)
    return ObserverEvents(root, handler, _native_observer())


def _native_observer() -> BaseObserver:
    if sys.platform == "win32":
        from watchdog.observers import read_directory_changes, winapi

        # Our own reads change the time of last access, and must not count as saves.
        changes = winapi.WATCHDOG_FILE_NOTIFY_FLAGS & ~winapi.FILE_NOTIFY_CHANGE_LAST_ACCESS
        return read_directory_changes.WindowsApiObserver(
            timeout=_WINDOWS_BATCH_SECONDS, notify_filter=changes
        )
    try:
        from laplasd.system.fsevents import DropReportingEmitter
    except ImportError as error:
        raise OSError(errno.ENOSYS, "watchdog has no support for them here") from error
    return BaseObserver(DropReportingEmitter)


class ObserverEvents(FileSystemEventHandler):
    """Events from a watchdog observer, which cannot promise that all earlier ones have arrived."""

    def __init__(self, root: str, handler: EventHandler, observer: BaseObserver) -> None:
        self._root = root.rstrip("/")
        self._handler = handler
        self._observer = observer
        observer.schedule(self, root, recursive=True)
        observer.start()

    def flush(self) -> bool:
        return False

    def close(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: FileSystemEvent) -> None:
        kind = event.event_type
        if isinstance(event, EventsLostEvent):
            self._handler.on_events_lost(EVENTS_DROPPED)
        elif kind == "deleted" and event.is_directory and not self._relative(event.src_path):
            self._handler.on_failure(OSError(errno.ENOENT, "the vault's folder is gone"))
        elif kind in _NAME_EVENTS or not (event.is_directory or kind in _READ_EVENTS):
            for file in filter(None, (event.src_path, event.dest_path)):
                self._report(self._relative(file), is_rename=bool(event.dest_path))

    def _report(self, path: str, *, is_rename: bool) -> None:
        """Reports a changed path, or its folder if the name's letter case may have changed."""
        if "/.git/" in f"/{path}":
            return
        file = f"{self._root}/{path}"
        is_misspelled = os.path.basename(os.path.realpath(file)) != os.path.basename(file)
        self._handler.on_change(os.path.dirname(path) if is_rename or is_misspelled else path)

    def _relative(self, file: bytes | str) -> str:
        """Makes an event's path relative. FSEvents may spell the root in another case or form."""
        names = locations.with_slashes(os.fsdecode(file)).split("/")
        depth = self._root.count("/") + 1
        is_inside = _folded("/".join(names[:depth])) == _folded(self._root)
        return "/".join(names[depth:]) if is_inside else ""


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
