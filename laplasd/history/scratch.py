"""Scratch files in the git directory, chiefly private copies of the index for git to work on."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from laplasd.history.git import as_records
from laplasd.history.repository import Repository
from laplasd.history.trees import Version
from laplasd.system import filesystem


@contextmanager
def private_index(repository: Repository, purpose: str) -> Iterator[dict[str, str]]:
    """Copies the index, and yields the environment that makes git use the copy.

    A hard link is enough, since git replaces an index and never writes into one. The name holds
    our pid, so a git that outlived a crash cannot touch its successor's.
    """
    file = f"{scratch_dir(repository)}/index-{purpose}-{os.getpid()}"
    filesystem.remove(file)
    if os.path.exists(repository.index_file):
        try:
            os.link(repository.index_file, file)
        except OSError:
            shutil.copy2(repository.index_file, file)  # this file system has no hard links
    try:
        yield {"GIT_INDEX_FILE": file}
    finally:
        filesystem.remove(file)


def index_entries(versions: Mapping[str, Version | None]) -> bytes:
    """Returns the input of `git update-index -z --index-info`."""
    removed = [f"0 {'0' * 40}\t{path}" for path, version in versions.items() if not version]
    return as_records(
        [*removed, *(f"{v.mode:o} {v.blob}\t{path}" for path, v in versions.items() if v)]
    )


def scratch_dir(repository: Repository) -> str:
    os.makedirs(folder := f"{repository.own_dir}/scratch", exist_ok=True)
    return folder


def clear_scratch(repository: Repository) -> None:
    filesystem.remove_tree(f"{repository.own_dir}/scratch")
