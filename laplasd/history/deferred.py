"""Remembers the files whose incoming change is in history, but not yet on disk.

A file that is held, ignored or being typed in cannot be replaced. The branch moves on without it,
so that nothing else waits. The file's next commit is merged from the version recorded here, and it
is replaced once nothing stands in the way.
"""

import os
from collections.abc import Iterable

import msgspec
import pygit2

from laplasd.history.repository import Repository
from laplasd.history.trees import Version
from laplasd.system import state_files


class Deferred(msgspec.Struct):
    """The file on disk descends from `version`, in the commit `origin`, and lacks `target`'s."""

    name: bytes  # the path, which need not be UTF-8
    version: Version | None
    origin: str | None
    target: str


class _Stored(msgspec.Struct):
    files: list[Deferred]
    version: int = 1


def read(repository: Repository, store: pygit2.Repository) -> dict[str, Deferred]:
    files = (state_files.load(_file(repository), _Stored) or _Stored([])).files
    for each in files:
        if each.version and each.version.blob not in store:
            each.version = None  # it was purged, so the merge has no base and keeps both sides
    return {os.fsdecode(each.name): each for each in files}


def write(repository: Repository, files: Iterable[Deferred]) -> None:
    stored = _Stored(list(files))
    state_files.write(_file(repository), msgspec.json.encode(stored) if stored.files else None)


def _file(repository: Repository) -> str:
    return f"{repository.own_dir}/deferred.json"
