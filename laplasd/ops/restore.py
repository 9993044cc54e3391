"""The operation that brings back an earlier version of a note."""

import os
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, field, structs

from laplasd.changes import making, rebasing
from laplasd.changes.change import Change, Edit
from laplasd.changes.receipt import Receipt
from laplasd.history.past import timeline
from laplasd.history.past.restoring import Restorer
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Name, Parameters, operation
from laplasd.ops.writes import present
from laplasd_indexer import NotFound
from laplasd_indexer.tree import dialect_of


class Restore(Parameters):
    path: Annotated[Name, Meta(description="A file's path, now or earlier, or a note's name.")]
    at: Annotated[Name, Meta(description="Default: the version before the latest.")] | None = None
    copy: Annotated[Name, Meta(description="Write to this new file instead.")] | None = field(
        name="as", default=None
    )
    lines: (
        Annotated[
            tuple[int, int],
            Meta(description="The first and last line of the old version. Only these come back."),
        ]
        | None
    ) = None


class Restored(Receipt, kw_only=True):
    """`path` is the file's present name, and `line` is where restored lines begin."""

    at: str  # the commit that the text came from
    previous: str | None  # the commit with the text that it replaced


@operation(effect="human write")
def restore(vault: ServedVault, given: Restore) -> Restored:
    """Bring back an earlier version of a file, a deleted file, or only some deleted lines.

    The present text is committed first. A renamed note is restored under its present name, and
    never to the text of another note that once had that name.
    """
    at, copy = ReadContext(vault, given.at).commit, given.copy  # before a commit moves HEAD
    with making.write_lock(vault):
        session = rebasing.committed(vault)
        path, head = _file_named(vault, given.path.removeprefix("./")), session.head.commit
        if copy and not os.path.splitext(copy)[1]:
            copy += os.path.splitext(path)[1]
        dialect = dialect_of(path, vault.settings.flavor)
        found = Restorer(session, vault.past, path, dialect).plan(at, copy, given.lines)
        change = Change("restore", [Edit(found.path, found.present, found.restored)])
        name, source = (
            "lines of " * bool(given.lines) + found.path.removesuffix(".md"),
            found.at[:7],
        )
        change.title = f"Restore {name} from {source}"
        change.if_unchanged = f"{found.path} already has that text from {source}"
        receipt = making.make(present(vault, given), change)
    receipt.path, receipt.line = found.path, found.line
    previous = head if receipt.op and found.present else None
    return Restored(**structs.asdict(receipt), at=found.at, previous=previous)


def _file_named(vault: ServedVault, name: str) -> str:
    """Returns the path of the file that has this path or name, or that last had it."""
    head = ReadContext(vault, None).position
    if head and vault.past.change_index.last_change(name, head.seq):
        return name
    with suppress(NotFound), vault.index.view() as view:
        if path := view.expand(name).card.path:
            return path
    return timeline.former_path(vault.past.change_index, name, vault.settings) or name
