"""Removes from a file's facts the sections that a later `>>undoes: OP` has taken back."""

from collections.abc import Iterable, Mapping
from typing import Protocol, TypeVar

from msgspec import msgpack, structs

from laplasd_indexer.paths import rank_of
from laplasd_indexer.syntax.draft import mentioned
from laplasd_indexer.syntax.facts import Facts, Operation, Outline

MAX_UNDO_CHAIN = 100


class _Located(Protocol):
    @property
    def line(self) -> int: ...


Located = TypeVar("Located", bound=_Located)


def undone_operations(files: Mapping[str, Facts]) -> dict[str, list[Operation]]:
    """Returns the undone operations of each file.

    An undo reaches files of its own rank and lower ones, and can itself be undone.
    """
    undoers: dict[str, list[tuple[str, Operation]]] = {}
    for path, facts in files.items():
        for operation in facts.operations:
            for target in operation.undoes:
                undoers.setdefault(target, []).append((path, operation))
    known: dict[tuple[str, int, int], bool] = {}

    def is_undone(path: str, operation: Operation, depth: int = 0) -> bool:
        key = (path, operation.line, depth)
        if key not in known:
            known[key] = depth < MAX_UNDO_CHAIN and any(
                rank_of(other_path) >= rank_of(path)
                and other is not operation
                and not is_undone(other_path, other, depth + 1)
                for other_path, other in undoers.get(operation.id, ())
            )
        return known[key]

    return {
        path: undone
        for path, facts in files.items()
        if (undone := [each for each in facts.operations if is_undone(path, each)])
    }


def without(facts: Facts, operations: list[Operation]) -> Facts:
    """Returns a file's facts without those on the lines of these operations."""
    skipped = {line for each in operations for line in range(each.line, each.last_line + 1)}

    def kept(rows: Iterable[Located]) -> tuple[Located, ...]:
        return tuple(row for row in rows if row.line not in skipped)

    outline = facts.outline()
    links, edges, thinks = list(kept(outline.links)), kept(facts.edges), kept(facts.thinks)
    return structs.replace(
        facts,
        refs=mentioned(links, edges, thinks),
        fields=kept(facts.fields),
        edges=edges,
        retractions=kept(facts.retractions),
        thinks=thinks,
        problems=kept(facts.problems),
        packed_outline=msgpack.encode(Outline(links, outline.headings, outline.block_lines)),
    )
