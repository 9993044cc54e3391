"""The operation that brings back an earlier version of a note."""

import os
from contextlib import suppress

from msgspec import Struct, field

from laplasd.history.past import restoring, timeline
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Name, Parameters, operation
from laplasd_indexer import NotFound


class Restore(Parameters):
    path: Name
    at: Name | None = None
    copy: Name | None = field(name="as", default=None)


class Restored(Struct):
    sha: str | None
    path: str
    at: str


@operation(effect="human write")
def restore(vault: ServedVault, given: Restore) -> Restored:
    """Bring back a version of a file, or a deleted one. The present text is committed first."""
    at = ReadContext(vault, given.at).commit  # before that commit moves HEAD
    vault.committer.commit()
    path = _file_named(vault, given.path.removeprefix("./"))
    copy = given.copy and (
        given.copy if os.path.splitext(given.copy)[1] else given.copy + os.path.splitext(path)[1]
    )
    return Restored(
        *vault.committer.after_commit(
            lambda session: restoring.restore(session, vault.past, path, at, copy)
        )
    )


def _file_named(vault: ServedVault, name: str) -> str:
    if ReadContext(vault, None).position and name in vault.past.change_index.paths():
        return name
    vault.catch_up()
    with suppress(NotFound), vault.index.view() as view:
        if path := view.expand(name).card.path:
            return path
    return timeline.former_path(vault.past.change_index, name, vault.settings) or name
