"""The operation that lists the notes written in a period, with what was added to each."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.history.past.change_index import Change
from laplasd.history.past.comparison import hunks_between, text_lines
from laplasd.history.past.past import read_blob
from laplasd.ops.activity import writes_in
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Count, Name, Now, operation, read_now
from laplasd.redaction.fingerprints import read_or_empty
from laplasd_indexer import Settings, paths
from laplasd_indexer.dates import EXAMPLES, Period, read_period
from laplasd_indexer.notes import file_title
from laplasd_indexer.results import Passage, RecentNote
from laplasd_indexer.tree import Tree, sentence_breaks

MAX_PASSAGES = 10  # for each note
MAX_PASSAGE = 600  # characters
DEFAULT_SPAN = timedelta(days=8)  # the last day, and the week before it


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
        for path, own in writes_in(context, period, existing).items()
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
