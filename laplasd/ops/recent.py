"""Works out when each note was written, and lists those of a period with what was added to each.

It goes by commits, the disk and the names of daily notes. The disk alone misleads, since a clone,
a sync or a copy stamps old notes with the time of their arrival. A commit's time alone is too late
for text that was written before laplasd first ran, or while it was stopped. So a note's latest
change counts from its file's stamp if that is earlier, and a daily note that is added after its
day counts from that day.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta, tzinfo
from itertools import chain, islice
from typing import Annotated

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.past.change_index import Change, Commit
from laplasd.history.past.comparison import hunks_between, text_lines
from laplasd.history.past.past import read_blob
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.repository import as_history_error
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Count, Name, Now, operation, read_now
from laplasd.redaction.fingerprints import read_or_empty
from laplasd_indexer import Settings, paths
from laplasd_indexer.dates import EXAMPLES, Period, read_period
from laplasd_indexer.notes import file_title, journal_day
from laplasd_indexer.query import FileTimes, TimesOf, times_on_disk
from laplasd_indexer.results import Passage, RecentNote
from laplasd_indexer.tree import Tree, sentence_breaks

MAX_PASSAGES = 10  # for each note
MAX_PASSAGE = 600  # characters
DEFAULT_SPAN = timedelta(days=8)  # the last day, and the week before it
MIN_IMPORT = 10  # files that came at once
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

    Use it for "what did I write last week?". A daily note counts as written on its own day.
    """
    moment = read_now(now)
    end = _period("until", until or "today", moment).end
    start = _period("since", since, moment).start if since else end - DEFAULT_SPAN
    if until and start.timestamp() > end.timestamp():
        raise LaplasdError("invalid", "`since` is later than `until`. Swap them.")
    return recent_notes(context, Period(start, end), folder, limit)


def recent_notes(
    context: ReadContext, period: Period, folder: str | None = None, limit: int = 50
) -> Recent:
    """Lists the notes written in a period. An assistant gets only those that it can read now."""
    settings = context.vault.settings
    with context.view() as view:
        existing = {path for path, facts in view.files.items() if facts}
    folders = (folder,) if folder and folder.strip("./") else ()
    writes = {
        path: own
        for path, own in _writes_in(context, period, existing).items()
        if (path in existing or not context.by_assistant)
        and _is_listable(path, settings)
        and (not folders or paths.is_listed(path, folders))
    }
    newest = sorted(writes, key=lambda path: (-writes[path][-1].commit.time, path))[:limit]
    reader = _AdditionReader(context, period)
    notes = [reader.note(path, writes[path]) for path in newest]
    with context.view() as view:
        for note in (note for note in notes if view.exists(note.path)):
            summary = view.card(note.path)
            note.label = summary.label
            for passage in note.passages:
                passage.flags = summary.flags
    return Recent(notes, len(writes))


class _AdditionReader:
    """Finds what was added to a note. An assistant gets only lines that it can read there now."""

    def __init__(self, context: ReadContext, period: Period) -> None:
        self._context, self._zone = context, period.start.tzinfo
        self._files = context.files()

    def note(self, path: str, writes: list[Change]) -> RecentNote:
        first, last = writes[0], writes[-1]
        kinds = {each.kind for each in writes}
        is_new = first.kind == "added"
        kind = "added" if is_new else "renamed" if "renamed" in kinds else "edited"
        when = datetime.fromtimestamp(last.commit.time).astimezone(self._zone).isoformat()
        note = RecentNote(path, file_title(path, self._context.vault.settings), when, kind, [])
        if last.kind == "deleted":
            note.change, note.at = "deleted", last.commit.parent
            return note
        text = read_or_empty(self._files, path, self._context.vault.settings.max_note_bytes)
        before = self._blob(first.from_path or first.path, (*first.old, None)[0])
        written = self._blob(last.path, last.new) if last.commit.sha else text
        added = _added_lines(before, written)
        is_partly_gone = not added <= set(map(str.strip, text_lines(text)))
        if is_partly_gone and not self._context.by_assistant:
            path, text, note.at = last.path, written, last.commit.sha
        found = list(islice(_passages_of(path, before, text, added), MAX_PASSAGES + 1))
        note.passages, note.truncated = found[:MAX_PASSAGES], len(found) > MAX_PASSAGES
        for passage in note.passages:
            passage.date = when[:10]
        return note

    def _blob(self, path: str, blob: str | None) -> bytes:
        limit = self._context.vault.settings.max_note_bytes
        return read_blob(self._context.contents, path, blob)[:limit] if blob else b""


def _added_lines(before: bytes, after: bytes) -> set[str]:
    """Returns the lines that `after` gained, stripped. A line that only moved is not new."""
    old, new = (Counter(map(str.strip, text_lines(data))) for data in (before, after))
    return set(new - old) - {"", "-"}  # Logseq leaves empty bullets


def _passages_of(path: str, before: bytes, text: bytes, added: set[str]) -> Iterator[Passage]:
    """Yields the stretches of `text` that differ from `before` and hold only `added` lines.

    Front matter is left out unless nothing else is new.
    """
    lines = text_lines(text)
    numbers = [
        number
        for hunk in hunks_between(path, before, text)
        for number, line in enumerate(hunk.added, hunk.line)
        if line.strip() in added
    ]
    header_end = Tree("\n".join(lines), "markdown").body_start
    passage = None
    for number in [each for each in numbers if each > header_end] or numbers:
        if passage:
            *between, line = lines[passage.end_line : number]
            longer = "\n".join([passage.text, *between, line])
            is_whole = passage.text.endswith(lines[passage.end_line - 1])
            if is_whole and len(longer) <= MAX_PASSAGE and not "".join(between).strip():
                passage.text, passage.end_line = longer, number
                continue
            yield passage
        passage = Passage(path=path, line=number, end_line=number, text=_cut(lines[number - 1]))
    if passage:
        yield passage


def _cut(line: str) -> str:
    """Shortens a long line to its first sentences, or else to its first words."""
    if len(line) <= MAX_PASSAGE:
        return line
    whole = max((end for _, end in sentence_breaks(line[:MAX_PASSAGE])), default=0)
    return line[: len(line[:whole].rstrip()) or line.rfind(" ", 1, MAX_PASSAGE) + 1 or MAX_PASSAGE]


def _is_listable(path: str, settings: Settings) -> bool:
    is_shown = not (paths.is_invisible(path) or paths.is_hidden(path, settings))
    is_note = paths.is_note(path, settings) and paths.is_entity(path)
    return is_shown and is_note and not paths.is_template(path, settings)


def _period(name: str, text: str, now: datetime) -> Period:
    if period := read_period(text, now):
        return period
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.strip())
        moment = moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
        if 1970 < moment.year < 2999:
            return Period(moment, moment)
    raise LaplasdError("invalid", f"`{name}` is “{text[:80]}”. Give a date such as {EXAMPLES}.")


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


def _writes_in(context: ReadContext, period: Period, notes: set[str]) -> dict[str, list[Change]]:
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
