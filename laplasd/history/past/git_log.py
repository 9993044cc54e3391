"""Reads commits, and the files that each changed, from the output of `git diff-tree`."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from laplasd.history.git import records
from laplasd.history.repository import Repository
from laplasd_indexer.paths import original_of_copy

_DEVICE = "%(trailers:key=Laplas-Device,valueonly,separator=%x2C)"
_FORMAT = f"%x01%H%x00%P%x00%at%x00%ct%x00%aN%x00{_DEVICE}%x00%s"
_OPTIONS: tuple[str, ...] = (
    "--stdin",
    "--always",
    "--root",
    "-r",
    "-c",
    "-M",
    "--raw",
    "-z",
    "--encoding=UTF-8",
)
_OPTIONS += ("--combined-all-paths",)
_COMMITS_PER_CALL = 5000


class FileChange(NamedTuple):
    """What one commit did to one file. Paths are relative to the vault."""

    path: str
    from_path: str | None  # set for a rename
    old: list[str]  # a blob id for each parent that has the file
    new: str | None  # None for a deletion


class LoggedCommit(NamedTuple):
    sha: str
    parents: list[str]
    written: int
    committed: int  # later than `written` after a rebase
    author: str
    device: str
    subject: str
    files: list[FileChange]  # for a merge, only those that differ from every parent


def read_log(repository: Repository, head: str, after: str | None) -> Iterator[LoggedCommit]:
    """Yields the commits that `head` contains and `after` does not, parents first."""
    scope = [head, f"^{after}"] if after else [head]
    shas = repository.git("rev-list", "--date-order", "--reverse", *scope, "--").splitlines()
    for start in range(0, len(shas), _COMMITS_PER_CALL):
        asked = b"\n".join([*shas[start : start + _COMMITS_PER_CALL], b""])
        output = repository.git("diff-tree", *_OPTIONS, f"--format={_FORMAT}", stdin=asked)
        yield from _parse(output, repository.prefix)


def _parse(output: bytes, prefix: str) -> list[LoggedCommit]:
    tokens = iter(records(output.decode(errors="replace").encode()))
    commits = []
    for token in (each.lstrip("\n") for each in tokens):
        if token.startswith("\x01"):
            parents, written, committed, author, device, subject = islice(tokens, 6)
            times = int(written or 0), int(committed or 0)
            commits.append(
                LoggedCommit(token[1:], parents.split(), *times, author, device, subject, [])
            )
        elif token.startswith(":"):
            *columns, letters = token.lstrip(":").split()
            *old, new = (blob if blob.strip("0") else None for blob in columns[len(columns) // 2 :])
            names = list(islice(tokens, len(old) if len(old) > 1 else letters[0] == "R"))
            # A merge renames a file if it puts it where none of its parents has it.
            from_path = names[letters.index("R")] if "R" in letters and "M" not in letters else ""
            source, path = _in_vault(from_path, prefix), _in_vault(next(tokens), prefix)
            if len(old) > 1 and original_of_copy(path or ""):
                source = None  # the file gave way to a folder
            blobs = list(filter(None, old))
            if path:
                is_moved_in = from_path and not source
                commits[-1].files.append(
                    FileChange(path, source, [] if is_moved_in else blobs, new)
                )
            elif source:
                commits[-1].files.append(FileChange(source, None, blobs, None))
    return commits


def _in_vault(path: str, prefix: str) -> str | None:
    """The vault may be one folder of a larger repository."""
    return path.removeprefix(prefix) if path and path.startswith(prefix) else None
