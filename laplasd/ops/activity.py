"""Works out when each note was written, from commits, the disk and the names of daily notes.

A commit's time alone is too late for text that was written before laplasd first ran, or while it
was stopped. So a note's latest change counts from its file's stamp if that is earlier, and a
daily note that is added after its day counts from that day. Where history begins with many notes
at once, that commit is an import, and its time says nothing about when they were written.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time, tzinfo
from typing import NamedTuple

from laplasd.history.errors import HistoryError
from laplasd.history.past.change_index import Change, Commit
from laplasd.history.past.comparison import text_lines
from laplasd.history.past.tree_source import TreeSource
from laplasd.ops.file_times import written_at
from laplasd.ops.read_context import ReadContext
from laplasd.ops.versions import uncommitted_renames
from laplasd_indexer.answers import times_on_disk
from laplasd_indexer.dates import Period
from laplasd_indexer.notes import journal_day
from laplasd_indexer.paths import has_note_extension

MIN_IMPORT = 10  # files in the first commit


class NoteChange(NamedTuple):
    """One change to a note. It is not redacted: show an assistant only its time and kind."""

    time: float
    kind: str  # added, edited, renamed or deleted
    path: str  # the note's path just after it
    old: str | None = None  # the blob before it
    new: str | None = None  # the blob after it, if it is committed
    held_by: str | None = None  # a commit that has that blob or, for a deletion, the note


def writes_in(context: ReadContext, period: Period, notes: set[str]) -> dict[str, list[NoteChange]]:
    """Maps each note's latest path to its changes within the period, oldest first.

    `notes` are the paths that exist now. A daily note of the period counts as added on its day.
    Edits in the middle of a run of edits are left out.
    """
    start, end = period.start.timestamp(), period.end.timestamp()
    activity = _Activity(context, period.start.tzinfo)
    writes = activity.committed(start, end)
    if not context.commit:
        for former_path, write in activity.uncommitted(start, notes):
            writes[write.path] = [*writes.pop(former_path, []), write]
    found = {path: [w for w in own if start <= w.time < end] for path, own in writes.items()}
    for path in notes:
        day = activity.day_of(path)
        if day and period.first_day <= day.date() <= period.last_day and day.timestamp() >= start:
            latest = max((each.time for each in found.get(path, ())), default=day.timestamp())
            found[path] = [NoteChange(latest, "added", path)]
    return {path: own for path, own in found.items() if own}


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


class _Activity:
    def __init__(self, context: ReadContext, zone: tzinfo | None) -> None:
        self._context, self._vault, self._zone = context, context.vault, zone
        self._head: Commit | None = None
        with suppress(HistoryError):  # without history, the disk and the daily notes still tell
            self._head = context.position

    def day_of(self, path: str) -> datetime | None:
        day = journal_day(path, self._vault.settings)
        return datetime.combine(day, time(), self._zone) if day and day.year > 1970 else None

    def committed(self, start: float, end: float) -> dict[str, list[NoteChange]]:
        """Maps each note's latest path to its changes that were committed since `start`."""
        index = self._vault.past.change_index
        by_note = _by_note(index.changes_since(start, self._head.seq) if self._head else (), end)
        is_import = sum(not own[0].commit.parent for own in by_note) >= MIN_IMPORT
        found, digests = {}, self._vault.index.digests()
        # Where a new note has taken a deleted one's name, the new one comes later and wins.
        for *earlier, latest in sorted(by_note, key=lambda own: bool(own[-1].new)):
            stamp = self._stamp(latest.path) if latest.kind in ("added", "edited") else None
            is_saved_since = digests.get(latest.path, b"").hex() != latest.new
            if stamp and stamp >= latest.commit.time and is_saved_since:
                stamp = None  # it dates a later save within the same second
            writes = [*map(self._write, earlier), self._write(latest, stamp)]
            first = (*earlier, latest)[0].commit
            is_undated = is_import and not first.parent and writes[0].time == first.time
            found[latest.path] = writes[1:] if is_undated else writes
        return found

    def uncommitted(self, start: float, notes: set[str]) -> Iterator[tuple[str, NoteChange]]:
        """Yields each change that awaits its commit, with the note's committed path."""
        tree = TreeSource(self._context.contents, self._head.sha) if self._head else None
        committed = tree.digests if tree else {}
        renames = uncommitted_renames(self._context) if tree else {}
        now = datetime.now().timestamp()  # the disk does not say when a file was moved or deleted
        for old, new in renames.items():
            yield old, NoteChange(now, "renamed", new, committed[old].hex())
        for path in committed.keys() - notes - renames.keys():
            if has_note_extension(path) and self._stamp(path) is None and self._head:
                yield path, NoteChange(now, "deleted", path, held_by=self._head.sha)
        moved = set(renames.values())
        for path, digest in self._vault.index.digests().items():
            is_changed = path not in moved and committed.get(path) != digest
            stamp = self._stamp(path) if is_changed else None
            if stamp is None or stamp < start:
                continue
            if path not in committed:
                yield path, NoteChange(self._no_later_than_its_day(path, stamp), "added", path)
            elif tree and self._differs(tree, path):
                yield path, NoteChange(stamp, "edited", path, committed[path].hex())

    def _write(self, change: Change, stamp: float | None = None) -> NoteChange:
        commit = change.commit
        when = written_at(commit.time, stamp)
        if change.kind == "added":
            when = self._no_later_than_its_day(change.path, when)
        held_by = commit.sha if change.new else commit.parent
        return NoteChange(
            when, change.kind, change.path, (*change.old, None)[0], change.new, held_by
        )

    def _no_later_than_its_day(self, path: str, when: float) -> float:
        day = self.day_of(path)
        is_later = day and datetime.fromtimestamp(when, self._zone).date() > day.date()
        return day.timestamp() if day and is_later else when

    def _stamp(self, path: str) -> float | None:
        times = None if self._context.commit else times_on_disk(self._vault.folder, path)
        return times.mtime if times else None

    def _differs(self, tree: TreeSource, path: str) -> bool:
        """Tells whether a file differs from its commit in more than its line endings."""
        limit = self._vault.settings.max_note_bytes
        with suppress(OSError):
            old, new = (text_lines(side.read(path, limit)) for side in (tree, self._vault.folder))
            return old != new
        return False
