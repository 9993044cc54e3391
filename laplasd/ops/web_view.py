"""Operations whose answers are made to be drawn."""

import os
from typing import Annotated

from msgspec import Meta, Struct

from laplasd.errors import LaplasdError
from laplasd.history.merge.units import Keep
from laplasd.history.past.comparison import Hunk, hunks_between
from laplasd.history.repository import as_history_error
from laplasd.history.sync import conflicts
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.status import sync_status
from laplasd.ops.table import Name, Parameters, Read, operation
from laplasd_indexer.graph.whole import MAX_NODES, WholeGraph, whole_graph
from laplasd_indexer.index.view import InternalView

MAX_PREVIEW_BYTES = 1_000_000


class Whole(Read):
    limit: Annotated[int, Meta(ge=0, le=MAX_NODES)] = 10_000


@operation()
def graph(view: InternalView, given: Whole) -> WholeGraph:
    """Every entity and what it is joined to, the most connected first."""
    return whole_graph(view.graph, given.limit)


class Preview(Parameters):
    copy: Name


class Choices(Struct):
    """`theirs` and `both` are what keeping that would change in `lines`."""

    lines: list[str] | None  # the note now; null unless both files are text of a size to show
    theirs: list[Hunk] = []
    both: list[Hunk] | None = None  # null where the two cannot share a file


@operation()
def sync_preview(vault: ServedVault, given: Preview) -> Choices:
    """What each way of settling a conflict would make of the note. It changes no file."""
    conflict = next((c for c in sync_status(vault).conflicts if c.copy == given.copy), None)
    if conflict is None:
        raise LaplasdError(
            "not_found", f"{given.copy} is not a conflict copy. See `laplasd status`."
        )
    note, exists = conflict.path, os.path.lexists(f"{vault.root}/{conflict.path}")
    mine, copy = _text(vault, note) if exists else b"", _text(vault, conflict.copy)
    if mine is None or copy is None:
        return Choices(None)

    def changes(keep: Keep) -> list[Hunk] | None:
        with as_history_error():
            contents = vault.past.contents()
            text = conflicts.outcome(contents, note, conflict.copy, keep) if exists else copy
        return None if text is None else hunks_between(note, mine, text)

    lines = [line.decode("utf-8-sig", errors="replace") for line in mine.splitlines()]
    return Choices(lines, changes("theirs") or [], changes("both"))


def _text(vault: ServedVault, path: str) -> bytes | None:
    try:
        data = vault.folder.read(path, MAX_PREVIEW_BYTES + 1)
    except OSError:
        return None
    return None if len(data) > MAX_PREVIEW_BYTES or b"\0" in data else data
