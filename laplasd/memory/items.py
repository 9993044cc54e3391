"""Defines the items of the check-in, the list of what waits for the person to accept or reject."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from laplasd.errors import LaplasdError
from laplasd.memory.block import MemoryBlock, Named
from laplasd_indexer.answers import Graph

Verdict = Callable[[MemoryBlock], object]


class Mentioned(Struct):
    id: str
    label: str


class Item(Struct, kw_only=True):
    """Something that waits for the person to accept or reject it."""

    item: str  # what `review` takes
    kind: str
    title: str
    detail: str | None = None
    entities: list[Mentioned] = []
    path: str | None = None
    line: int | None = None
    diff: str | None = None
    accept: str  # like `reject`, the words for a button that say what the verdict does
    reject: str = "Do not ask again"


class Reviewable(NamedTuple):
    """An item whose verdict goes to the override file, and so reaches every device."""

    item: Item
    subject: Named
    on_accept: Verdict = lambda _: None
    on_reject: Verdict = lambda _: None


def mentioned(graph: Graph, *entities: str) -> list[Mentioned]:
    return [Mentioned(graph.id(entity), graph.label(entity)) for entity in entities]


def not_waiting(item: str) -> LaplasdError:
    """Returns the error for a verdict on an item that is unknown or settled already."""
    return LaplasdError("not_found", f"“{item}” is not waiting for review. See `laplasd checkin`.")
