"""The operation that brings back an earlier version of a note."""

import os
from contextlib import suppress
from typing import Annotated

from msgspec import Meta, field

from laplasd.history.past import timeline
from laplasd.history.past.restoring import Restored, Restorer
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Name, Parameters, operation
from laplasd_indexer import NotFound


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


@operation(effect="human write")
def restore(vault: ServedVault, given: Restore) -> Restored:
    """Bring back an earlier version of a file, a deleted file, or only some deleted lines.

    The present text is committed first. A renamed note is restored under its present name, and
    never to the text of another note that once had that name.
    """
    at = ReadContext(vault, given.at).commit  # before the next line moves HEAD
    vault.committer.commit()
    path = _file_named(vault, given.path.removeprefix("./"))
    copy = given.copy and (
        given.copy if os.path.splitext(given.copy)[1] else given.copy + os.path.splitext(path)[1]
    )
    return vault.committer.after_commit(
        lambda session: Restorer(session, vault.past, path).restore(at, copy, given.lines)
    )


def _file_named(vault: ServedVault, name: str) -> str:
    """Returns the path of the file that has this path or name, or that last had it."""
    head = ReadContext(vault, None).position
    if head and vault.past.change_index.last_change(name, head.seq):
        return name
    vault.catch_up()
    with suppress(NotFound), vault.index.view() as view:
        if path := view.expand(name).card.path:
            return path
    return timeline.former_path(vault.past.change_index, name, vault.settings) or name
