"""Dates a passage of an undated note by the commit that first had its words."""

from bisect import bisect_left
from contextlib import suppress
from datetime import date, datetime, timedelta

from laplasd.history.errors import HistoryError
from laplasd.history.past.change_index import Change
from laplasd.history.past.past import read_blob
from laplasd.history.repository import as_history_error
from laplasd.ops.read_context import ReadContext
from laplasd.ops.recent import MIN_FIRST_IMPORT, MIN_IMPORT, edits_in
from laplasd_indexer.dates import Period
from laplasd_indexer.results import Passage

LATELY = timedelta(days=90)


def days_edited(context: ReadContext) -> dict[str, str]:
    """Maps each note that was edited lately to the ISO day of its last edit."""
    now = datetime.now().astimezone()
    edits = edits_in(context, Period(now - LATELY, now + LATELY))
    return {
        path: date.fromtimestamp(own[-1].commit.time).isoformat() for path, own in edits.items()
    }


def day_written(context: ReadContext, passage: Passage) -> str | None:
    """Returns the ISO day of a passage's longest line, unless that came in with an import.

    For an assistant, a version counts only if it may see the line there.
    """
    line = max(passage.text.splitlines(), key=len).strip().encode()

    def has_line(change: Change) -> bool:
        if not (change.new and context.may_see(change.path)):
            return False
        data = read_blob(context.contents, change.path, change.new)
        return line in (context.redact(change.path, data) or b"")

    with suppress(HistoryError), as_history_error():  # a vault may have no history yet
        changes = context.follow(passage.path)[0][::-1] if context.position else []
        for first in changes[bisect_left(changes, True, key=has_line) :][:1]:
            many = MIN_IMPORT if first.commit.parent else MIN_FIRST_IMPORT
            added = context.vault.past.change_index.files_added_by(first.commit, many)
            if first.kind != "added" or len(added) < many:
                return datetime.fromtimestamp(first.commit.time).date().isoformat()
    return None
