"""Works out when each note was written, and lists those of a period with what was added to each.

It goes by the notes' own dates, and then by commits and the disk. The disk alone misleads, since a
clone, a sync or a copy stamps old notes with the time of their arrival. A commit's time alone is
too late for text that was written before laplasd first ran, or while it was stopped. So a note's
latest change counts from its file's stamp if that is earlier, and a dated note that is added after
its day counts from that day.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from functools import cache, partial
from itertools import chain
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.history.past.change_index import Change, Commit
from laplasd.history.past.comparison import hunks_between, text_lines
from laplasd.history.past.past import read_blob
from laplasd.history.repository import as_history_error
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Count, Name, Now, operation, read_now
from laplasd.redaction.fingerprints import read_or_empty
from laplasd_indexer import paths
from laplasd_indexer.dates import EXAMPLES, Period, read_period, why_unreadable
from laplasd_indexer.notes import file_title
from laplasd_indexer.query import (
    FileTimes,
    TimesOf,
    Writing,
    is_listable,
    own_day,
    period_of_writing,
    with_passages,
)
from laplasd_indexer.results import RecentNote
from laplasd_indexer.tree import Tree, dialect_of

MAX_ASKED = 50  # notes whose history an answer gets
DEFAULT_SPAN = timedelta(days=8)  # the last day, and the week before it
MIN_FIRST_IMPORT, MIN_IMPORT = 10, 40  # files that came at once
IMPORT_SECONDS = 2


class Recent(Struct):
    notes: list[RecentNote]
    total: int


@operation(transports=EVERYONE)
def recent(
    context: ReadContext,
    since: Annotated[
        Name | None, Meta(description="Such as yesterday or last week. Default: a week ago.")
    ] = None,
    until: Annotated[Name | None, Meta(description="The last day or period to include.")] = None,
    folder: Name | None = None,
    limit: Count = 50,
    now: Now | None = None,
) -> Recent:
    """List the notes written in a period, newest first, with the lines that were added to each.

    Use it for "what did I write last week?". A dated note counts as written on its own day.
    """
    moment = read_now(now)
    end = _period("until", until or "today", moment).end
    start = _period("since", since, moment).start if since else end - DEFAULT_SPAN
    if until and start.timestamp() > end.timestamp():
        raise LaplasdError("invalid", "`since` is later than `until`. Swap them.")
    period, folders = Period(start, end), (folder,) if folder and folder.strip("./") else ()
    edits = edits_in(context, period)
    with context.view() as view:
        dated = Writing(view, period).dated()
    times = {path: _midnight(days[-1], start.tzinfo) for path, days in dated.items()}
    times |= {path: own[-1].commit.time for path, own in edits.items()}
    listed = [path for path in times if not folders or paths.is_listed(path, folders)]
    newest = sorted(listed, key=lambda path: (-times[path], path))[:limit]
    notes = _edited_notes(context, period, {p: edits[p] for p in newest if p not in dated})
    with context.view() as view:
        writing = Writing(view, period)
        for path in filter(view.exists, dated.keys() & newest):
            when = datetime.fromtimestamp(times[path]).astimezone(start.tzinfo)
            notes.append(writing.dated_note(path, when))
    return Recent(sorted(notes, key=lambda note: newest.index(note.path)), len(listed))


def edits_asked_about(context: ReadContext, question: str, now: datetime) -> list[RecentNote]:
    """Returns what history knows of the period that a question asks about, newest first."""
    with context.view() as view:
        period = period_of_writing(question, now, view.languages())
    if period is None:
        return []
    edits = edits_in(context, period)
    newest = sorted(edits, key=lambda path: (-edits[path][-1].commit.time, path))[:MAX_ASKED]
    return _edited_notes(context, period, {path: edits[path] for path in newest})


def edits_in(context: ReadContext, period: Period) -> dict[str, list[Change]]:
    """An assistant gets only the notes that it can read now."""
    writes = _writes_in(context, period)
    with context.view() as view:
        return {
            path: own
            for path, own in writes.items()
            if (view.files.get(path) or not context.by_assistant)
            and is_listable(path, context.vault.settings)
        }


def _edited_notes(
    context: ReadContext, period: Period, edits: dict[str, list[Change]]
) -> list[RecentNote]:
    reader = _AdditionReader(context, period)
    additions = [reader.addition(path, writes) for path, writes in edits.items()]
    with context.view() as view:
        writing = Writing(view, period)
        for note, path, text, added in additions:
            note.label = view.card(note.path).label if view.exists(note.path) else note.label
            tree = Tree(text, dialect_of(path, view.flavor))
            with_passages(note, writing.added_passages(path, tree, added, note.time[:10]))
    return [each.note for each in additions]


class _Addition(NamedTuple):
    """A note without its passages, and the version of it that they are to come from."""

    note: RecentNote
    path: str
    text: str
    lines: set[int]  # those that are new


class _AdditionReader:
    """Finds what was added to a note. An assistant gets only lines that it can read there now."""

    def __init__(self, context: ReadContext, period: Period) -> None:
        self._context, self._zone = context, period.start.tzinfo
        self._files = context.files()

    def addition(self, path: str, writes: list[Change]) -> _Addition:
        first, last = writes[0], writes[-1]
        kinds = {each.kind for each in writes}
        is_new = first.kind == "added"
        kind = "added" if is_new else "renamed" if "renamed" in kinds else "edited"
        when = datetime.fromtimestamp(last.commit.time).astimezone(self._zone).isoformat()
        note = RecentNote(path, file_title(path, self._context.vault.settings), when, kind, [])
        if last.kind == "deleted":
            note.change, note.at = "deleted", last.commit.parent
            return _Addition(note, path, "", set())
        text = read_or_empty(self._files, path, self._context.vault.settings.max_note_bytes)
        before = self._blob(first.from_path or first.path, (*first.old, None)[0])
        written = self._blob(last.path, last.new) if last.commit.sha else text
        added = _added_lines(before, written)
        is_partly_gone = not added <= set(map(str.strip, text_lines(text)))
        if is_partly_gone and not self._context.by_assistant:
            path, text, note.at = last.path, written, last.commit.sha
        numbers = {
            number
            for hunk in hunks_between(path, before, text)
            for number, line in enumerate(hunk.added, hunk.line)
            if line.strip() in added
        }
        return _Addition(note, path, "\n".join(text_lines(text)), numbers)

    def _blob(self, path: str, blob: str | None) -> bytes:
        limit = self._context.vault.settings.max_note_bytes
        return read_blob(self._context.contents, path, blob)[:limit] if blob else b""


def _added_lines(before: bytes, after: bytes) -> set[str]:
    """Returns the lines that `after` gained, stripped. A line that only moved is not new."""
    old, new = (Counter(map(str.strip, text_lines(data))) for data in (before, after))
    return set(new - old) - {"", "-"}  # Logseq leaves empty bullets


def _period(name: str, text: str, now: datetime) -> Period:
    if period := read_period(text, now):
        return period
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.strip())
        moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
        if 1970 < moment.year < 2999:
            return Period(moment, moment)
    advice = f"`{name}` is “{text[:80]}”. Give a date such as {EXAMPLES}."
    raise LaplasdError("invalid", why_unreadable(text, now) or advice)


def file_times(context: ReadContext) -> TimesOf:
    """Returns a function from a path to its times."""
    lifetimes: dict[str, tuple[int, int, int]] = {}
    committed: dict[str, bytes] = {}
    with suppress(HistoryError), as_history_error():  # a vault may have no history yet
        if position := context.position:
            lifetimes = context.vault.past.change_index.lifetimes(position.seq)
            committed = context.vault.past.files(context.contents, position.sha).digests

    @cache
    def renamed() -> dict[str, str]:
        is_due = committed and not context.commit
        pending = context.vault.past.uncommitted(context.contents) if is_due else []
        return {each.path: each.from_path for each in pending if each.from_path}

    def times_of(path: str) -> FileTimes | None:
        on_disk = _on_disk(context, path)
        name = path if path in committed else renamed().get(path, path)
        if name not in lifetimes or name not in committed:
            return on_disk
        first, last, _ = lifetimes[name]
        if on_disk is None:
            return FileTimes(first, last, last)
        is_committed = context.vault.index.digest(path) == committed[name]
        modified = _written_at(last, on_disk.mtime) if is_committed else on_disk.mtime
        return FileTimes(_written_at(first, on_disk.created), modified, on_disk.mtime)

    return times_of


def _writes_in(context: ReadContext, period: Period) -> dict[str, list[Change]]:
    """Maps each note's latest path to its changes within the period, oldest first.

    Each has the time of its writing, and is not redacted: show an assistant only that and its kind.
    Edits in the middle of a run of edits are left out.
    """
    start, end, zone = period.start.timestamp(), period.end.timestamp(), period.start.tzinfo
    by_note = _by_note(_changes_since(context, start), end)
    with context.view() as view:
        note_count = view.note_count
    imported = _crowded(by_note, note_count)  # by their commit
    for own in by_note:
        times = _on_disk(context, own[-1].path) if own[-1].kind in ("added", "edited") else None
        if times and times.mtime < own[-1].commit.time + 1:
            own[-1] = _dated(own[-1], times.mtime)
            if len(own) == 1:
                imported.discard(own[0].note)
    imported |= _crowded(by_note, note_count)  # by their stamps
    with context.view() as view:
        added = (own for own in by_note if own[0].kind == "added" and own[0].note not in imported)
        days = {own[0].note: own_day(view, own[-1].path) for own in added}
    found = {}
    # Where a new note has taken a deleted one's name, the new one comes later and wins.
    for own in sorted(by_note, key=lambda own: bool(own[-1].new)):
        first = own[0]
        day = days.get(first.note)
        is_late = day and datetime.fromtimestamp(first.commit.time, zone).date().isoformat() > day
        written = own[1:] if first.note in imported or is_late else own
        found[own[-1].path] = written and [c for c in written if start <= c.commit.time < end]
    return {path: own for path, own in found.items() if own}


def _changes_since(context: ReadContext, start: float) -> Iterator[Change]:
    """Yields the commits' changes from `start` on, and then those that await their commit."""
    past, contents, head = context.vault.past, None, None
    with suppress(HistoryError):  # without history, the disk and the daily notes still tell
        contents, head = context.contents, context.position
    pending = [] if context.commit else past.uncommitted(contents)
    thin = partial(_thinned, context)
    committed = past.change_index.changes_since(start, head.seq, thin) if head else ()
    # A file that is on the disk is not deleted, but only unindexed.
    return chain(committed, [e for e in pending if e.new or not _on_disk(context, e.path)])


def _thinned(context: ReadContext, commit: Commit, added: list[str]) -> list[str]:
    """Keeps as many of the files from each second as show that they came in an import."""
    by_second: dict[int, list[str]] = defaultdict(list)
    for path in added:
        times = _on_disk(context, path)
        by_second[min(int(times.mtime), commit.time) if times else commit.time].append(path)
    return [path for same in by_second.values() for path in same[:MIN_IMPORT]]


def _by_note(changes: Iterable[Change], end: float) -> list[list[Change]]:
    """Groups changes by note, in memory that grows with the notes and not with their edits.

    Of a run of edits on one side of `end`, it keeps the first and the last two. The very last may
    yet be dated earlier, by its file.
    """
    by_note: dict[int, list[Change]] = {}
    for change in changes:
        own = by_note.setdefault(change.note, [])
        is_run = len(own) >= 3 and all(each.kind == "edited" for each in own[-3:])
        if is_run and len({each.commit.time < end for each in own[-3:]}) == 1:
            del own[-2]
        own.append(change)
    return list(by_note.values())


def _crowded(by_note: list[list[Change]], note_count: int) -> set[int]:
    """Returns the notes that came in a run of many, each within seconds of the one before.

    Nobody writes that fast, so their time is that of a first commit, an import or a copy. Unless
    they are most of the vault it takes more of them, since some people commit only once a week.
    """
    runs: list[list[Change]] = []
    for each in sorted((own[0] for own in by_note), key=lambda each: each.commit.time):
        if each.kind == "added":
            if not runs or each.commit.time - runs[-1][-1].commit.time > IMPORT_SECONDS:
                runs.append([])
            runs[-1].append(each)
    crowded: set[int] = set()
    for run in runs:
        first = run if 2 * len(run) > note_count else [c for c in run if not c.commit.parent]
        copied = run if len(run) >= MIN_IMPORT else first if len(first) >= MIN_FIRST_IMPORT else []
        crowded.update(each.note for each in copied)
    return crowded


def _written_at(commit_time: int, stamp: float) -> float:
    """Returns the file's stamp unless that is later than its commit, whose time is in seconds."""
    return stamp if stamp < commit_time + 1 else commit_time


def _dated(change: Change, when: float) -> Change:
    seq, sha, parents, _, *described = change.commit  # `_replace` is slow for a whole import
    return Change(Commit(seq, sha, parents, int(when), *described), *change[1:])


def _midnight(day: str, zone: tzinfo | None) -> float:
    return datetime.fromisoformat(day).replace(tzinfo=zone).timestamp()


def _on_disk(context: ReadContext, path: str) -> FileTimes | None:
    return None if context.commit else context.vault.index.times(path)
