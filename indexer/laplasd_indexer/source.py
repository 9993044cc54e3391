"""What the index needs from a place that holds files."""

import errno
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Protocol


@dataclass
class Listing:
    """The files that a scan found. A stamp changes with its file, or is None if that is unsure."""

    stamps: dict[str, int | None] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # path -> why it is not served
    modified: dict[str, int] = field(default_factory=dict)  # path -> nanoseconds, if known


class Source(Protocol):
    """A tree of files. Paths are relative and use `/`, and the empty path is the root."""

    def scan(self, path: str) -> Listing:
        """Lists the file at `path`, or all below it. Raises OSError if the root is unreadable."""

    def read(self, path: str, limit: int) -> bytes:
        """Returns at most `limit` bytes of a file, or raises OSError."""


def differing(old: Mapping[str, Hashable], new: Mapping[str, Hashable]) -> set[str]:
    """Returns the paths that are new, gone or changed, many times faster than a loop would."""
    return {path for path, _ in old.items() ^ new.items()}


class NoFiles:
    def scan(self, path: str) -> Listing:
        return Listing()

    def read(self, path: str, limit: int) -> bytes:
        raise FileNotFoundError(errno.ENOENT, "there is no such file", path)
