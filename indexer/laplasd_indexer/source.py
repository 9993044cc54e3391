"""What the index needs from a place that holds files."""

from dataclasses import dataclass, field
from typing import Protocol


@dataclass
class Listing:
    """`stamps` change whenever a file does; None means "cannot tell, read it"."""

    stamps: dict[str, int | None] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # path -> why it is not served


class Source(Protocol):
    """Paths are relative and use `/`. The empty path is the root."""

    def scan(self, path: str) -> Listing:
        """List the file at `path`, or all below it. Raise OSError if the root is unreadable."""

    def read(self, path: str, limit: int) -> bytes:
        """Return at most `limit` bytes of a file, or raise OSError."""
