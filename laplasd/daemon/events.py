"""What a source of file events tells, and the portable source."""

import os
from typing import Protocol

from watchdog.events import EventsLostEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer


class Hints(Protocol):
    """Events only say where to look."""

    def changed(self, path: str) -> None: ...

    def lost(self, reason: str) -> None: ...

    def broken(self, error: OSError) -> None: ...


class Events(Protocol):
    def flush(self) -> bool: ...

    def close(self) -> None: ...


class ObserverEvents(FileSystemEventHandler):
    """For systems without inotify. It promises no order, so a barrier has to scan."""

    def __init__(self, root: str, hints: Hints) -> None:
        self._root = root
        self._hints = hints
        self._observer = Observer()
        self._observer.schedule(self, root, recursive=True)
        self._observer.start()

    def flush(self) -> bool:
        return False

    def close(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: FileSystemEvent) -> None:
        if isinstance(event, EventsLostEvent):
            self._hints.lost("the system dropped file events")
        elif event.event_type in ("created", "deleted", "moved") or (
            event.event_type == "modified" and not event.is_directory
        ):
            for file in filter(None, (event.src_path, event.dest_path)):
                path = os.fsdecode(file).removeprefix(self._root).removeprefix("/")
                # Where the disk folds case, only a folder's listing shows a name's new spelling.
                self._hints.changed(os.path.dirname(path) if event.dest_path else path)
