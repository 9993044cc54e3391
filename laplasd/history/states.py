"""The parts of the `status` answer that describe commits and sync."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from laplasd.device.settings import Notice
from laplasd.history.errors import HistoryError, Paused

State = Literal["ok", "off", "paused", "failing"]
_URGENCY = ("failing", "paused", "ok", "off")


class Held(Struct):
    """Something that waits for `laplasd review`."""

    item: str
    paths: list[str]
    reason: str
    remedy: str
    accept: str  # like `reject`, what that verdict does, in words for a button
    reject: str
    detail: str  # what else to know before choosing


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


class RemoteStatus(Explained, kw_only=True):
    """Whether every commit has reached a remote."""

    cause: str | None = None  # a stable word, such as `offline` or `locked_key`
    remote: str | None = None
    unpushed: int = 0
    last_success: str | None = None
    error: str | None = None


class FolderStatus(RemoteStatus, kw_only=True):
    """A shared folder. It is `off` while it is only offered to this device."""

    folder: str
    withheld: list[str] = []  # the files that the remote lacks, whole or in part


class SyncStatus(RemoteStatus, kw_only=True):
    """The state of the vault's own remote, its shared folders, and the open conflicts."""

    conflicts: list[ConflictCopy] = []
    folders: list[FolderStatus] = []

    def overall(self) -> "SyncStatus":
        """Gives the state of the first remote in trouble. It is off only if all are."""
        worst = min([self, *self.folders], key=lambda each: _URGENCY.index(each.state))
        return replace(
            self, **{name: getattr(worst, name) for name in RemoteStatus.__struct_fields__}
        )
