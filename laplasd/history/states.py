"""The parts of the `status` answer that describe commits and sync."""

from typing import Literal

from msgspec import Struct, field

from laplasd.device.settings import Notice
from laplasd.history.errors import HistoryError, Paused

State = Literal["ok", "off", "paused", "failing"]


class Held(Struct):
    """Something that waits for `laplasd review`."""

    item: str
    paths: list[str]
    reason: str
    remedy: str


class Explained(Struct, kw_only=True):
    """A state that, unless it is `ok`, comes with its reason and a remedy."""

    state: State = "ok"
    reason: str | None = None
    remedy: str | None = None

    def turn_off(self, reason: str, remedy: str) -> None:
        self.state, self.reason, self.remedy = "off", reason, remedy

    def report(self, error: HistoryError) -> None:
        self.state = "paused" if isinstance(error, Paused) else "failing"
        self.reason, self.remedy = error.reason, error.remedy


class GitStatus(Explained, kw_only=True):
    """The last commit, and the files that wait for the next one or are left out of it."""

    head: str | None = None
    committed_at: int | None = None
    pending: int = 0
    held: list[Held] = []
    skipped: list[Notice] = []


class Devices(Struct):
    """The devices that wrote the two sides of a conflict. They are null for another tool's copy."""

    mine: str | None = None
    theirs: str | None = None


class ConflictCopy(Struct):
    """An open conflict: a file, and the copy that holds the other side's version of it."""

    path: str
    copy: str
    mine: list[str]  # the first texts in dispute, as the note has them
    theirs: list[str]  # and as the copy has them
    devices: Devices = field(default_factory=Devices)


class SyncStatus(Explained, kw_only=True):
    """Whether every commit has reached the remote, and the conflicts that are still open."""

    cause: str | None = None  # a stable word, such as `offline` or `locked_key`
    remote: str | None = None
    unpushed: int = 0
    last_success: str | None = None
    error: str | None = None
    conflicts: list[ConflictCopy] = []
