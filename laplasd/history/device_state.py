"""What this device remembers about one vault's history. It is not a cache, and is never synced."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from laplasd.system import locations, state_files

log = logging.getLogger(__name__)

INCOMING_DELETIONS = "incoming-deletions"  # the item in `held` whose files stay on disk
GUARDED_FOR = 3600  # seconds for which an arrival is remembered
MAX_ARRIVALS = 200
MAX_EARLIER = 20  # versions kept for one note


class Arrival(Struct):
    """A change that laplasd made to a note on disk, between two blobs. `""` means no file."""

    before: str
    after: str
    commit: str
    time: float
    earlier: list[tuple[str, str]] = []  # such changes that came before it, oldest first
    is_doubtful: bool = False  # it was undone and nothing else was typed, maybe on purpose

    def steps(self) -> list[tuple[str, str]]:
        """Returns the blobs before and after each change, oldest first."""
        return [*self.earlier, (self.before, self.after)]


class PastedCredential(Struct):
    """Where a file seems to hold a key or a token. The fingerprint is a hash of it."""

    kind: str
    line: int
    fingerprint: str


class Share(Struct):
    """A folder that this device may exchange with a remote, and how that last went."""

    folder: str
    url: str
    last_success: float | None = None
    failure: tuple[str, str, str, str] | None = None
    sent: str | None = None  # the vault's commit at that success
    withheld: list[str] = []  # the files that the remote lacks, whole or in part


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
    unpushed_credentials: dict[str, list[PastedCredential]] = {}  # in commits made by hand
    purged: dict[str, str] = {}  # by a commit that was removed, the fingerprints of its text
    kept_by_rewrite: list[str] = []  # the files written since a rewrite that is held
    public_remotes: list[str] = []  # anyone can read these, and the person has agreed
    found_private: dict[str, float] = {}  # by URL, when a remote last refused a stranger
    shares: dict[str, Share] = {}  # by the key that the vault's offer has

    def secrets(self) -> dict[str, list[PastedCredential]]:
        """Returns, by path, the secrets that keep a file uncommitted or a commit unpushed."""
        uncommitted, unpushed = self.credentials, self.unpushed_credentials
        return {p: uncommitted.get(p, []) + unpushed.get(p, []) for p in uncommitted | unpushed}

    def record_arrivals(self, blobs: dict[str, tuple[str, str]], commit: str) -> None:
        now = time.time()
        recent = {p: each for p, each in self.arrivals.items() if now - each.time < GUARDED_FOR}
        for path, (old, new) in blobs.items():
            earlier = last.steps()[:MAX_EARLIER] if (last := recent.pop(path, None)) else []
            recent[path] = Arrival(old, new, commit, now, earlier)
            if path in self.overwritten and self.overwritten[path].steps() == [(old, new)]:
                del self.overwritten[path]  # another device has brought it back
        self.arrivals = dict(list(recent.items())[-MAX_ARRIVALS:])


class DeviceStateFile:
    """Holds the state in `current`, and writes each change to its file."""

    def __init__(self, root: str) -> None:
        self._file = f"{locations.data_folder()}/history/{locations.vault_key(root)}.json"
        self._lock = threading.RLock()
        self.current = DeviceState()
        try:
            self.current = state_files.load(self._file, DeviceState) or DeviceState()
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
