"""The log of operations: blocks in streams and overrides, writes to notes, and typed edges."""

from collections.abc import Iterator

from msgspec import Struct

from laplasd.memory import journal
from laplasd.memory.caller import Caller
from laplasd.memory.headings import logged, stamp
from laplasd.memory.notes import commits
from laplasd_indexer.answers import Graph, standing
from laplasd_indexer.paths import Rank, rank_of


class Entry(Struct, kw_only=True):
    op: str | None  # None for an edge that was typed by hand
    kind: str
    about: str | None
    time: str | None
    author: str | None = None
    path: str
    line: int
    undone: bool = False
    sha: str | None = None


def latest(caller: Caller, limit: int, head: str | None) -> tuple[list[Entry], int]:
    """Returns the newest entries up to the commit `head`, and how many there are in all."""
    writes = commits.logged(caller.vault, head=head)
    found = list(_note_writes(caller, writes[:limit]))
    with caller.view() as view:
        found += (*_blocks(view.graph), *_typed_by_hand(view.graph))
    found.sort(key=lambda each: each.time or "", reverse=True)
    shas = journal.commits(caller.vault, 2 * limit)
    for each in found[:limit]:
        each.sha = each.sha or shas.get(each.op or "")
    return found[:limit], len(found) + len(writes[limit:])


def _note_writes(caller: Caller, writes: list[commits.LoggedWrite]) -> Iterator[Entry]:
    for write in writes:
        added, deleted, modified = commits.changed_paths(caller.vault, write.sha)
        notes = [path for path in (*added, *deleted, *modified) if rank_of(path) == Rank.NOTE]
        path = notes[0] if notes else ""
        with caller.view() as view:  # a note that is gone may have been a withheld one
            path = path if not caller.by_assistant or path in view.graph.files else ""
        yield Entry(
            op=write.op,
            kind=write.kind,
            about=path or None,
            time=write.time,
            author=write.assistant or None,
            path=path,
            line=1,
            undone=write.is_undone,
            sha=write.sha,
        )


def _blocks(graph: Graph) -> Iterator[Entry]:
    subjects = {
        path: {link.line: link.ref for link in reversed(facts.outline().links)}
        for path, facts in graph.with_operations().items()
    }
    for each in reversed(list(logged(graph))):
        operation = each.operation
        yield Entry(
            op=operation.id,
            kind=each.kind,
            about=subjects[each.path].get(operation.line + 1) or " ".join(operation.undoes) or None,
            time=stamp(each.time) if each.time else None,
            author=each.author,
            path=each.path,
            line=operation.line,
            undone=each.is_undone,
        )


def _typed_by_hand(graph: Graph) -> Iterator[Entry]:
    for key in graph.edges():
        if key.role in (*standing.FLAGGING_ROLES, "supports"):
            for path, (_, written) in graph.stated(key):
                if rank_of(path) == Rank.NOTE:
                    yield Entry(
                        op=None,
                        kind=key.role,
                        about=f"{graph.label(key.source)} → {graph.label(key.target)}",
                        time=stamp(written.time) if written.time else None,
                        path=path,
                        line=written.line,
                    )
