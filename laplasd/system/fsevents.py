"""File events on macOS, including the drops that FSEvents flags and watchdog passes over."""

from watchdog.events import EventsLostEvent
from watchdog.observers.fsevents import FSEventsEmitter

# kFSEventStreamEventFlag: MustScanSubDirs, UserDropped, KernelDropped, Mount and Unmount.
_NEEDS_RESCAN = 0x01 | 0x02 | 0x04 | 0x40 | 0x80


class DropReportingEmitter(FSEventsEmitter):
    """Adds an `EventsLostEvent` whenever FSEvents says that a folder must be scanned again."""

    def events_callback(
        self, paths: list[bytes], inodes: list[int], flags: list[int], ids: list[int]
    ) -> None:
        if any(each & _NEEDS_RESCAN for each in flags):
            self.queue_event(EventsLostEvent(self.watch.path, is_directory=True))
        super().events_callback(paths, inodes, flags, ids)
