"""The errors of commits and sync."""

import re

from laplasd.errors import LaplasdError

MAKE_ROOM = "The disk is full. Make room on it, and laplasd goes on by itself."
MEND_HISTORY = (
    "Check that the vault is mounted and its disk has room. Sync fetches again whatever the remote "
    "has, and `git fsck` names each file that is still damaged. The notes are untouched."
)

_DAMAGE = re.compile(
    r"cannot lock ref|unable to update local ref|bad object|is empty|is corrupt|unable to read"
    r"|did not send all|missing \w+ object|broken ref|index file|bad tree"
)


class HistoryError(LaplasdError):
    """A commit or a sync cannot go on. `status` shows the reason and the remedy."""

    state = "failing"
    cause = "git"  # a stable word for programs

    def __init__(self, reason: str, remedy: str, *, cause: str | None = None) -> None:
        self.cause = cause or self.cause
        code = self.cause if self.cause in ("not_found", "invalid") else self.state
        super().__init__(code, f"{reason} {remedy}".strip())
        self.reason = reason
        self.remedy = remedy


class Paused(HistoryError):
    """Nothing is broken: someone else is at work in the repository."""

    state = "paused"
    cause = "busy"


class Interrupted(Paused):
    """A git command was ended because the daemon is stopping."""

    cause = "interrupted"

    def __init__(self) -> None:
        super().__init__("The daemon is stopping.", "Start it again.")


class PausedByPerson(Paused):
    """`laplasd pause` is in force."""

    cause = "paused"

    def __init__(self) -> None:
        super().__init__("You paused commits and pushes.", "Run `laplasd resume`.")


class ConcurrentUpdate(Exception):
    """Someone moved the branch, or staged or saved one of our paths, first. Start again."""


class GitFailed(HistoryError):
    """A git command ended with an error. `said` is the end of its message, on one line."""

    def __init__(self, command: str, said: str) -> None:
        lines = [line.strip() for line in said.splitlines() if line.strip()]
        self.said = " ".join([line for line in lines if not line.startswith("hint:")][-12:])[:900]
        remedy, cause = "Run `git status` in the vault and mend what it reports.", None
        if says_disk_is_full(self.said):
            remedy, cause = MAKE_ROOM, "disk_full"
        elif says_repository_is_damaged(self.said):
            remedy, cause = MEND_HISTORY, "damaged"
        super().__init__(f"`git {command}` failed: {self.said.rstrip('.')}.", remedy, cause=cause)


def says_repository_is_damaged(message: str) -> bool:
    return bool(_DAMAGE.search(message)) and not re.search("remote(?:: error| rejected)", message)


def says_disk_is_full(message: str) -> bool:
    """Reads an error's text, since git and libgit2 pass on no error number."""
    signs = ("no space left", "quota exceeded", "file too large", "out of diskspace", "disk full")
    killed_at_size_limit = ("died of signal 25", "exit code -25")
    return any(sign in message.lower() for sign in (*signs, *killed_at_size_limit))
