"""What waits for a person's verdict, and what each verdict does."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from laplasd.memory.block import MemoryBlock, Named
from laplasd_indexer.graph.graph import Graph

Writing = Callable[[MemoryBlock], object]


class Mentioned(Struct):
    id: str
    label: str


class Item(Struct, kw_only=True):
    item: str  # what `review` takes
    kind: str
    title: str
    detail: str | None = None
    entities: list[Mentioned] = []
    path: str | None = None
    line: int | None = None
    diff: str | None = None
    accept: str  # what that verdict does
    reject: str = "Do not ask again"


class Question(NamedTuple):
    """An item whose verdict goes to the override file, and so reaches every device."""

    item: Item
    subject: Named
    on_accept: Writing = lambda _: None
    on_reject: Writing = lambda _: None


def mentioned(graph: Graph, *entities: str) -> list[Mentioned]:
    return [Mentioned(graph.id(entity), graph.label(entity)) for entity in entities]
