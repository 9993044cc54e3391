"""The errors of commits and sync."""

from laplasd.errors import LaplasdError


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
    cause = "interrupted"

    def __init__(self) -> None:
        super().__init__("The daemon is stopping.", "Start it again.")


class ConcurrentUpdate(Exception):
    """Someone moved the branch, or staged or saved one of our paths, first. Start again."""


class GitFailed(HistoryError):
    def __init__(self, command: str, said: str) -> None:
        lines = [line.strip() for line in said.splitlines() if line.strip()]
        self.said = " ".join([line for line in lines if not line.startswith("hint:")][-6:])[:700]
        remedy = "Run `git status` in the vault and mend what it reports."
        super().__init__(f"`git {command}` failed: {self.said.rstrip('.')}.", remedy)
