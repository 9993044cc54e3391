"""The shapes of the answers that are not a single graph module's own."""

from typing import Any

from msgspec import Struct

from laplasd_indexer.graph.cards import Card, ThinkRow
from laplasd_indexer.graph.lint import Diagnostic
from laplasd_indexer.graph.why import Relation


class Hit(Card):
    """`line` is the hit's, in `found_in`: the entity's own note, or a file that speaks of it."""

    found_in: str
    score: float
    snippet: str
    highlights: list[tuple[int, int]]


class Hits(Struct):
    cards: list[Hit]


class Text(Struct):
    text: str
    path: str
    line: int
    truncated: bool


class WrittenValue(Struct):
    field: str
    value: Any
    path: str
    line: int


class Expanded(Struct):
    card: Card
    sources: list[WrittenValue]  # where each winning value is written
    shadowed: list[WrittenValue]
    thinks: list[ThinkRow]


class Fields(Struct):
    fields: dict[str, Any]


class Matches(Struct):
    cards: list[Card]
    total: int


class Thinks(Matches):
    thinks: list[ThinkRow]


class Conflicts(Matches):
    edges: list[Relation]


class Anchor(Card):
    degree: int


class Anchored(Struct):
    cards: list[Anchor]


class Problems(Struct):
    problems: list[Diagnostic]
    total: int


class Unindexed(Struct):
    path: str
    reason: str
