"""Works out when each note was written, from commits, the disk and the names of daily notes.

The disk alone misleads, since a clone, a sync or a copy stamps old notes with the time of their
arrival. A commit's time alone is too late for text that was written before laplasd first ran, or
while it was stopped. So a note's latest change counts from its file's stamp if that is earlier,
and a daily note that is added after its day counts from that day.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time, tzinfo
from itertools import chain

from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.past.change_index import Change, Commit
from laplasd.history.past.comparison import text_lines
from laplasd.history.past.past import read_blob
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.repository import as_history_error
from laplasd.ops.read_context import ReadContext
from laplasd.redaction.fingerprints import read_or_empty
from laplasd_indexer.dates import Period
from laplasd_indexer.notes import journal_day
from laplasd_indexer.query import FileTimes, TimesOf, times_on_disk

MIN_IMPORT = 10  # files that came at once
IMPORT_SECONDS = 2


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
        on_disk = _on_disk(context, path)
        if path not in lifetimes or path not in committed:
            return on_disk
        first, last = lifetimes[path]
        if on_disk is None:
            return FileTimes(first, last, last)
        is_committed = digests.get(path) == committed[path]
        modified = _written_at(last, on_disk.mtime) if is_committed else on_disk.mtime
        return FileTimes(_written_at(first, on_disk.created), modified, on_disk.mtime)

    return times_of


def writes_in(context: ReadContext, period: Period, notes: set[str]) -> dict[str, list[Change]]:
    """Maps each note's latest path to its changes within the period, oldest first.

    Each has the time of its writing, and is not redacted: show an assistant only that and its kind.
    `notes` are the paths that exist now. A daily note of the period counts as added on its day.
    Edits in the middle of a run of edits are left out.
    """
    start, end, zone = period.start.timestamp(), period.end.timestamp(), period.start.tzinfo
    by_note = _by_note(_changes_since(context, start), end)
    imported = _crowded(by_note)  # by their commit
    for own in by_note:
        times = _on_disk(context, own[-1].path) if own[-1].kind in ("added", "edited") else None
        if times and times.mtime < own[-1].commit.time + 1:
            own[-1] = _dated(own[-1], times.mtime)
            if len(own) == 1:
                imported.discard(own[0].note)
    imported |= _crowded(by_note)  # by their stamps
    found = {}
    # Where a new note has taken a deleted one's name, the new one comes later and wins.
    for first, *later in sorted(by_note, key=lambda own: bool(own[-1].new)):
        day = _day_of(context, first.path, zone) if first.kind == "added" else None
        if day and datetime.fromtimestamp(first.commit.time, zone).date() > day.date():
            first = _dated(first, day.timestamp())
        own = later if first.note in imported else [first, *later]
        found[(first, *later)[-1].path] = [each for each in own if start <= each.commit.time < end]
    for path in notes:
        day = _day_of(context, path, zone)
        if day and period.first_day <= day.date() <= period.last_day and day.timestamp() >= start:
            latest = max((c.commit.time for c in found.get(path, ())), default=int(day.timestamp()))
            found[path] = [Change(Commit(0, "", "", latest, "", "", ""), 0, path, None, [], path)]
    return {path: own for path, own in found.items() if own}


def _changes_since(context: ReadContext, start: float) -> Iterator[Change]:
    """Yields the commits' changes from `start` on, and then those that await their commit."""
    past, contents, head = context.vault.past, None, None
    with suppress(HistoryError):  # without history, the disk and the daily notes still tell
        contents, head = context.contents, context.position
    pending = [] if context.commit else past.uncommitted(contents)
    committed = past.change_index.changes_since(start, head.seq) if head else ()
    return chain(committed, [each for each in pending if _is_real(context, contents, each)])


def _is_real(context: ReadContext, contents: Contents | None, change: Change) -> bool:
    """Tells a change on disk from a file that is only unindexed, or has other line endings."""
    if change.kind == "deleted":
        return _on_disk(context, change.path) is None
    if change.kind != "edited" or contents is None:
        return True
    now = read_or_empty(context.vault.folder, change.path, context.vault.settings.max_note_bytes)
    return text_lines(read_blob(contents, change.path, change.old[0])) != text_lines(now)


def _by_note(changes: Iterable[Change], end: float) -> list[list[Change]]:
    """Groups changes by note, in memory that grows with the notes and not with their edits.

    Of a run of edits on one side of `end`, it keeps the first and the last two. The very last may
    yet be dated earlier, by its file.
    """
    by_note: dict[int, list[Change]] = {}
    for change in changes:
        own = by_note.setdefault(change.note, [])
        run = {(each.kind, each.commit.time < end) for each in own[-3:]}
        if len(own) >= 3 and len(run) == 1 and own[-1].kind == "edited":
            del own[-2]
        own.append(change)
    return list(by_note.values())


def _crowded(by_note: list[list[Change]]) -> set[int]:
    """Returns the notes that history begins with, and that came within seconds of many others.

    Nobody writes that fast, so their time is that of a first commit or of a copy.
    """
    times = sorted((own[0].commit.time, own[0].note) for own in by_note if not own[0].commit.parent)
    runs = (times[start : start + MIN_IMPORT] for start in range(len(times) - MIN_IMPORT + 1))
    return {note for run in runs if run[-1][0] - run[0][0] <= IMPORT_SECONDS for _, note in run}


def _written_at(commit_time: int, stamp: float) -> float:
    """Returns the file's stamp unless that is later than its commit, whose time is in seconds."""
    return stamp if stamp < commit_time + 1 else commit_time


def _dated(change: Change, when: float) -> Change:
    return change._replace(commit=change.commit._replace(time=int(when)))


def _day_of(context: ReadContext, path: str, zone: tzinfo | None) -> datetime | None:
    day = journal_day(path, context.vault.settings)
    return datetime.combine(day, time(), zone) if day and day.year > 1970 else None


def _on_disk(context: ReadContext, path: str) -> FileTimes | None:
    return None if context.commit else times_on_disk(context.vault.folder, path)
