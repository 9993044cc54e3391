"""Lists the commits that one history has and another lacks, and what they changed."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import pygit2
from pygit2.enums import SortMode

from laplasd.history.git import Git, records
from laplasd.history.trees import Version

if TYPE_CHECKING:
    from laplasd.history.session import RepoSession

DEVICE_TRAILER = "\nLaplas-Device: "

_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "-c", "--root", "--format=")


class FileVersion(NamedTuple):
    """What a commit made of a file, and what each of its parents had."""

    path: str
    new: Version | None
    old: list[Version | None]


def between(session: "RepoSession", tips: Iterable[str], hidden: str | None) -> list[str]:
    """Lists the history of `tips` that `hidden` lacks, children first. Unknown tips are skipped."""
    walker = session.store.walk(None, SortMode.TOPOLOGICAL | SortMode.TIME)
    for tip in tips:
        if tip in session.store:
            walker.push(tip)
    if hidden:
        walker.hide(hidden)
    found = [str(commit.id) for commit in walker]
    while found and session.contains(hidden, found[-1]):  # a wrong clock misleads the walk
        found.pop()
    return found


def changes(git: Git, tip: str | None, hidden: str | None) -> list[FileVersion]:
    """Lists, newest first, each version that those commits wrote and none of their parents had."""
    if tip is None or tip == hidden:
        return []
    span = (tip, f"^{hidden}") if hidden else (tip,)
    rows = list(filter(None, records(git("log", *_RAW, *span, "--"))))
    found = []
    for row, path in zip(rows[::2], rows[1::2], strict=True):
        *fields, _ = row.strip().lstrip(":").split()
        modes, blobs = fields[: len(fields) // 2], fields[len(fields) // 2 :]
        *old, new = (
            Version(int(mode, 8), blob) if int(mode) else None
            for mode, blob in zip(modes, blobs, strict=True)
        )
        found.append(FileVersion(path, new, old))
    return found


def read(store: pygit2.Repository, commit: str) -> pygit2.Commit:
    return store[commit].peel(pygit2.Commit)


def is_plain(commit: pygit2.Commit) -> bool:
    """Whether another program made the commit, such as a phone's git plugin."""
    return DEVICE_TRAILER.encode() not in commit.raw_message
