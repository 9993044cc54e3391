"""Says when each note was created and modified, from history as well as from the disk.

The disk alone misleads, since a clone or a sync stamps old notes with the time of their arrival.
"""

from contextlib import suppress

from laplasd.history.errors import HistoryError
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.repository import as_history_error
from laplasd.ops.read_context import ReadContext
from laplasd_indexer.answers import FileTimes, TimesOf, times_on_disk


def written_at(commit_time: int, stamp: float | None) -> float:
    """Returns the file's stamp unless that is later than its commit, whose time is in seconds."""
    return stamp if stamp is not None and stamp < commit_time + 1 else commit_time


def file_times(context: ReadContext) -> TimesOf:
    """Reads history once, and returns a function from a path to its times."""
    lifetimes: dict[str, tuple[int, int]] = {}
    committed: dict[str, bytes] = {}
    with suppress(HistoryError), as_history_error():  # a vault may have no history yet
        if position := context.position:
            lifetimes = context.vault.past.change_index.lifetimes(position.seq)
            committed = TreeSource(context.contents, position.sha).digests
    digests = context.vault.index.digests()

    def times_of(path: str) -> FileTimes | None:
        on_disk = None if context.commit else times_on_disk(context.vault.folder, path)
        if path not in lifetimes or path not in committed:
            return on_disk
        first, last = lifetimes[path]
        if on_disk is None:
            return FileTimes(first, last, last)
        is_committed = digests.get(path) == committed[path]
        modified = written_at(last, on_disk.mtime) if is_committed else on_disk.mtime
        return FileTimes(written_at(first, on_disk.created), modified, on_disk.mtime)

    return times_of
