"""Operations on one note's versions, which follow it through renames, committed or not."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct, structs

from laplasd.errors import LaplasdError
from laplasd.history.past import timeline
from laplasd.history.past.comparison import Line, changed_lines
from laplasd.history.past.past import read_blob
from laplasd.history.past.reinsertion import missing_blocks
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Count, Name, Read, operation
from laplasd_indexer.paths import has_note_extension
from laplasd_indexer.tree import dialect_of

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


class NumberedLine(Line):
    old_line: int | None  # of a removed line, where it stood in the earlier text


class Lines(Struct):
    lines: list[NumberedLine]
    truncated: bool
    blocks: list[tuple[int, int]]  # what the version removed, each as `lines` for `restore`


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
    blocks = []
    if has_note_extension(change.path) and change.new and not given.to_restore:
        dialect = dialect_of(change.path, vault.settings.flavor)
        blocks = missing_blocks(before[:limit], after[:limit], dialect)
    return Lines(list(_numbered(lines[:MAX_DIFF_LINES])), len(lines) > MAX_DIFF_LINES, blocks)


def _numbered(lines: list[Line]) -> Iterator[NumberedLine]:
    ahead = 0  # by how many lines the earlier text is. In a hunk, the removed ones come first.
    for line in lines:
        is_removed = line.kind == "removed"
        yield NumberedLine(
            **structs.asdict(line), old_line=line.line + ahead if is_removed else None
        )
        ahead += 1 if is_removed else -1
