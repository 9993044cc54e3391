"""Operations on one note's versions, which follow it through renames, committed or not."""

from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.history.past import similarity, timeline
from laplasd.history.past.change_index import Change
from laplasd.history.past.line_diff import Line, changed_lines
from laplasd.history.past.past import committed_version, read_blob
from laplasd.history.past.tree_source import TreeSource
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Count, Name, Read, operation
from laplasd_indexer.paths import is_note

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
    changes, path = follow(context, given.path)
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
    changes, path = follow(context, given.path)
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


def follow(context: ReadContext, path: str) -> tuple[list[Change], str | None]:
    """Returns the changes of the note that has or last had a path, and its path at this moment."""
    past, at = context.vault.past, context.position
    changes = past.versions(context.contents, path, at)
    is_committed = at and committed_version(context.contents, at.sha, path)
    last_path = path if is_committed else changes[0].path if changes and changes[0].new else None
    if context.commit:
        return changes, last_path
    with context.view() as view:
        exists, last_exists = (each in view.graph.files for each in (path, last_path))
    if exists and not is_committed:  # a new note, unless it was renamed a moment ago
        former = (old for old, new in uncommitted_renames(context).items() if new == path)
        source = next(former, None)
        return (past.versions(context.contents, source, at) if source else []), path
    if last_path and not last_exists:
        return changes, uncommitted_renames(context).get(last_path)
    return changes, last_path


def uncommitted_renames(context: ReadContext) -> dict[str, str]:
    """Maps each note that has left its committed path to the new file that holds its text."""
    vault, limit = context.vault, context.vault.settings.max_note_bytes
    committed = TreeSource(context.contents, context.position.sha if context.position else None)
    with context.view() as view:
        gone = sorted(committed.digests.keys() - view.graph.files.keys())
    new = {p: digest for p, digest in vault.index.digests().items() if p not in committed.digests}
    by_digest = {digest: path for path, digest in new.items()}
    found = {old: by_digest[d] for old in gone if (d := committed.digests[old]) in by_digest}
    gone = [old for old in gone if old not in found and is_note(old, vault.settings)]
    edited = new.keys() - found.values()
    if 0 < len(gone) * len(edited) <= similarity.MAX_PAIRS:
        with suppress(OSError):  # a file moved again, and the next call will see that
            lines = {p: similarity.distinct_lines(vault.folder.read(p, limit)) for p in edited}
            for old in gone:
                lost = similarity.distinct_lines(committed.read(old, limit))
                share, path = max((similarity.share_kept(lost, lines[p]), p) for p in edited)
                if share >= similarity.CARRIED_OVER:
                    found[old] = path
    return found
