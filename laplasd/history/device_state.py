"""What this device remembers about one vault's history. It is not a cache, and is never synced."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from laplasd.system import locations, state_files

log = logging.getLogger(__name__)


class Arrival(Struct):
    """A version of a note that sync put on disk."""

    before: str
    after: str
    commit: str
    time: float


class DeviceState(Struct, kw_only=True):
    """Paths are relative to the vault."""

    version: int = 1
    is_paused: bool = False
    allowed_remotes: list[str] = []
    last_success: float | None = None
    remote_tips: dict[str, str] = {}  # by URL and branch, the last that was merged or pushed
    failure: tuple[str, str, str, str] | None = None  # state, cause, reason, remedy
    deletions: list[tuple[float, int]] = []  # when, and how many, in the last hour
    held: dict[str, list[str]] = {}  # item -> paths
    arrivals: dict[str, Arrival] = {}
    overwritten: dict[str, Arrival] = {}


class DeviceStateFile:
    def __init__(self, root: str) -> None:
        self._file = f"{locations.data_folder()}/history/{locations.vault_key(root)}.json"
        self._lock = threading.RLock()
        self.current = DeviceState()
        try:
            self.current = msgspec.json.decode(state_files.read(self._file), type=DeviceState)
        except FileNotFoundError:
            pass
        except msgspec.DecodeError as error:
            log.warning(
                "%s is damaged (%s); run `laplasd sync` to allow syncing again", self._file, error
            )

    @contextmanager
    def edit(self) -> Iterator[DeviceState]:
        """Readers of `current` never see half of a change."""
        with self._lock:
            before = msgspec.json.encode(self.current)
            entries = msgspec.json.decode(before, type=DeviceState)
            yield entries
            if (after := msgspec.json.encode(entries)) != before:
                state_files.write(self._file, after)
                self.current = entries
