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
    """A change that sync made to a note on disk, from the blob `before` to the blob `after`."""

    before: str
    after: str
    commit: str
    time: float
    earlier: list[tuple[str, str]] = []  # such changes that came before it, oldest first

    def steps(self) -> list[tuple[str, str]]:
        """Returns the blobs before and after each change, oldest first."""
        return [*self.earlier, (self.before, self.after)]


class PastedCredential(Struct):
    """Where a file seems to hold a key or a token. The fingerprint is a hash of it."""

    kind: str
    line: int
    fingerprint: str


class DeviceState(Struct, kw_only=True):
    """The content of the state file. Paths are relative to the vault."""

    version: int = 1
    is_paused: bool = False
    allowed_remotes: list[str] = []
    last_success: float | None = None
    remote_tips: dict[str, str] = {}  # by URL and branch, the last commit merged or pushed
    failure: tuple[str, str, str, str] | None = None  # the last sync's state, cause, reason, remedy
    deletions: list[tuple[float, int]] = []  # when files were deleted lately, and how many
    held: dict[str, list[str]] = {}  # by review item, its paths
    arrivals: dict[str, Arrival] = {}  # recent incoming changes that no save has followed yet
    overwritten: dict[str, Arrival] = {}  # incoming changes that a save has undone
    credentials: dict[str, list[PastedCredential]] = {}  # files that are kept out of commits
    credential_verdicts: dict[str, bool] = {}  # by fingerprint, whether it may be committed


class DeviceStateFile:
    """Holds the state in `current`, and writes each change to its file."""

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
        self._written = msgspec.json.encode(self.current)

    @contextmanager
    def edit(self) -> Iterator[DeviceState]:
        """Yields a copy to change, so that readers of `current` never see half of a change.

        If the file cannot be written, as on a full disk, the error is raised, but the change holds
        in memory and the next edit writes it.
        """
        with self._lock:
            state = msgspec.json.decode(msgspec.json.encode(self.current), type=DeviceState)
            yield state
            self.current = state
            if (encoded := msgspec.json.encode(state)) != self._written:
                state_files.write(self._file, encoded)
                self._written = encoded
