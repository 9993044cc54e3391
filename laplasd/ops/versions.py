"""Operations that list, compare and restore one note's versions, following it through renames."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct, structs

from laplasd.changes import making, rebasing
from laplasd.changes.change import Change, Edit
from laplasd.changes.items import Seen, check_seen, item_id
from laplasd.changes.receipt import Receipt
from laplasd.errors import LaplasdError
from laplasd.history.past import timeline
from laplasd.history.past.comparison import Line, changed_lines, text_lines
from laplasd.history.past.past import read_blob
from laplasd.history.past.reinsertion import missing_blocks, reinsert
from laplasd.history.past.restoring import MAX_VERSIONS, Restorer
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Count, Name, operation
from laplasd_indexer import NotFound
from laplasd_indexer.paths import has_note_extension
from laplasd_indexer.tree import dialect_of

MAX_DIFF_LINES = 2000


class FileVersions(timeline.Commits):
    path: str | None  # where the file is now, or null if it is deleted


@operation()
def versions(
    context: ReadContext,
    path: Annotated[Name, Meta(description="The file's path, now or earlier.")],
    limit: Count = 50,
) -> FileVersions:
    """List the commits of one file, newest first, and say where the file is now.

    It follows renames, and leaves out other notes that had the same name at another time.
    """
    changes, present = context.follow(path)
    page = timeline.page(changes, limit)
    return FileVersions(page.commits, page.truncated, present)


class NumberedLine(Line):
    old_line: int | None  # of a removed line, where it stood in the earlier text


class Lines(Struct):
    lines: list[NumberedLine]
    truncated: bool
    blocks: list[tuple[int, int]]  # what the version removed, each as `lines` for `restore`
    texts: list[str]  # of those blocks
    seen: str  # with `to_restore`, changes with the present text


@operation()
def version_diff(
    context: ReadContext,
    path: Name,
    commit: Annotated[Name, Meta(description="The `sha` of one of the file's `versions`.")],
    to_restore: Annotated[bool, Meta(description="Compare it with the present text.")] = False,
    lines: Annotated[tuple[int, int] | None, Meta(description="As for `restore`.")] = None,
) -> Lines:
    """Show what one of a file's `versions` changed, or what restoring it would change."""
    vault, limit = context.vault, context.vault.settings.max_note_bytes
    changes, present = context.follow(path)
    change = next((each for each in changes if each.commit.sha == commit), None)
    if to_restore and not change and (then := context.at(commit).position):
        change = next((each for each in changes if each.commit.seq <= then.seq), None)
    if change is None:
        raise LaplasdError("not_found", f"That is no version of {path}. `versions` lists them.")
    dialect = dialect_of(change.path, vault.settings.flavor)
    before = read_blob(context.contents, change.from_path or change.path, (*change.old, None)[0])
    after = read_blob(context.contents, change.path, change.new)
    if to_restore:
        after = after if change.new else before  # restoring a deletion brings the text back
        exists = present in vault.index.digests()
        before = vault.folder.read(present, limit) if present and exists else b""
        if lines:
            others = (read_blob(context.contents, c.path, c.new) for c in changes[:MAX_VERSIONS])
            after = reinsert(after, *lines, before, dialect, filter(None, others))[0]
    found = changed_lines(before[:limit], after[:limit])
    blocks = []
    if has_note_extension(change.path) and change.new and not to_restore:
        blocks = missing_blocks(before[:limit], after[:limit], dialect)
    old, shown = text_lines(before[:limit]), list(_numbered(found[:MAX_DIFF_LINES]))
    texts = ["\n".join(old[first - 1 : last]) for first, last in blocks]
    return Lines(shown, len(found) > MAX_DIFF_LINES, blocks, texts, item_id("seen", repr(before)))


def _numbered(lines: list[Line]) -> Iterator[NumberedLine]:
    ahead = 0  # by how many lines the earlier text is. In a hunk, the removed ones come first.
    for line in lines:
        is_removed = line.kind == "removed"
        yield NumberedLine(
            **structs.asdict(line), old_line=line.line + ahead if is_removed else None
        )
        ahead += 1 if is_removed else -1


class Restored(Receipt, kw_only=True):
    """`path` is the file's present name, and `line` is where restored lines begin."""

    at: str  # the commit that the text came from
    previous: str | None  # the commit with the text that it replaced


@operation(effect="human write")
def restore(
    caller: ReadContext,
    path: Annotated[Name, Meta(description="A file's path, now or earlier, or a note's name.")],
    at: Annotated[Name | None, Meta(description="Default: the version before the latest.")] = None,
    as_: Annotated[Name | None, Meta(description="Write to this new file instead.")] = None,
    lines: Annotated[
        tuple[int, int] | None,
        Meta(description="The first and last line of the old version. Only these come back."),
    ] = None,
    seen: Seen = None,
    may_copy: Annotated[
        bool, Meta(description="If another note has taken the name, restore it whole beside that.")
    ] = False,
) -> Restored:
    """Bring back an earlier version of a file, a deleted file, or only some deleted lines.

    The present text is committed first. A renamed note is restored under its present name, and
    never to the text of another note that once had that name.
    """
    vault, commit, copy = caller.vault, caller.at(at).commit, as_  # before a commit moves HEAD
    with making.write_lock(vault):
        session = rebasing.committed(vault)
        path, head = _file_named(caller, path.removeprefix("./")), session.head.commit
        if copy and not os.path.splitext(copy)[1]:
            copy += os.path.splitext(path)[1]
        dialect = dialect_of(path, vault.settings.flavor)
        found = Restorer(session, vault.past, path, dialect).plan(
            commit, copy, lines, may_copy=may_copy
        )
        if seen:
            limit = vault.settings.max_note_bytes
            before = vault.folder.read(found.path, limit) if found.present else b""
            check_seen(seen, item_id("seen", repr(before)))
        change = Change("restore", [Edit(found.path, found.present, found.restored)])
        name, source = found.path.removesuffix(".md"), found.at[:7]
        change.title = f"Restore {'lines of ' if found.line else ''}{name} from {source}"
        if found.is_other:
            change.remark = f"Another note has its name now, so all of it is back as {found.path}."
        change.if_unchanged = f"{found.path} already has that text from {source}"
        receipt = making.make(caller, change)
    receipt.path, receipt.line = found.path, found.line
    previous = head if receipt.op and found.present else None
    return Restored(**structs.asdict(receipt), at=found.at, previous=previous)


def _file_named(caller: ReadContext, name: str) -> str:
    """Returns the path of the file that has this path or name, or that last had it."""
    vault, head = caller.vault, caller.position
    if head and vault.past.change_index.last_change(name, head.seq):
        return name
    with suppress(NotFound), vault.index.view() as view:
        if path := view.expand(name).card.path:
            return path
    return timeline.former_path(vault.past.change_index, name, vault.settings) or name
