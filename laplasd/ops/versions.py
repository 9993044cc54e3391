"""Operations on one note's versions, which follow it through renames, committed or not."""

from typing import Annotated

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.history.past import timeline
from laplasd.history.past.comparison import Line, changed_lines
from laplasd.history.past.past import read_blob
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Count, Name, Read, operation

MAX_DIFF_LINES = 2000


class Versions(Read, kw_only=True):
    path: Annotated[Name, Meta(description="The file's path, now or earlier.")]
    limit: Count = 50


class FileVersions(timeline.Commits):
    path: str | None  # where the file is now, or null if it is deleted


@operation()
def versions(context: ReadContext, given: Versions) -> FileVersions:
    """List the commits of one file, newest first, and say where the file is now.

    It follows renames, and leaves out other notes that had the same name at another time.
    """
    changes, path = context.follow(given.path)
    page = timeline.page(changes, given.limit)
    return FileVersions(page.commits, page.truncated, path)


class VersionDiff(Read, kw_only=True):
    path: Name
    commit: Annotated[Name, Meta(description="The `sha` of one of the file's `versions`.")]
    to_restore: Annotated[bool, Meta(description="Compare it with the present text.")] = False


class Lines(Struct):
    lines: list[Line]
    truncated: bool


@operation()
def version_diff(context: ReadContext, given: VersionDiff) -> Lines:
    """Show what one of a file's `versions` changed, or what restoring it would change."""
    vault, limit = context.vault, context.vault.settings.max_note_bytes
    changes, path = context.follow(given.path)
    change = next((each for each in changes if each.commit.sha == given.commit), None)
    if change is None:
        raise LaplasdError(
            "not_found", f"That is no version of {given.path}. `versions` lists them."
        )
    before = read_blob(context.contents, change.from_path or change.path, (*change.old, None)[0])
    after = read_blob(context.contents, change.path, change.new)
    if given.to_restore:
        after = after if change.new else before  # restoring a deletion brings the text back
        before = vault.folder.read(path, limit) if path and path in vault.index.digests() else b""
    lines = changed_lines(before[:limit], after[:limit])
    return Lines(lines[:MAX_DIFF_LINES], len(lines) > MAX_DIFF_LINES)
