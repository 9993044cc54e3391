"""The results that a `View` returns, apart from those that a module of the graph defines."""

from typing import Any

from msgspec import Struct

from laplasd_indexer.graph.cards import Card, ThinkRow
from laplasd_indexer.graph.lint import Diagnostic
from laplasd_indexer.graph.losses import Loss
from laplasd_indexer.graph.why import EdgeRow


class Hit(Card):
    """An entity that a search found. `line` is in `found_in`, its note or a file about it."""

    found_in: str
    score: float
    snippet: str
    highlights: list[tuple[int, int]]
    heading: str | None  # the one above the hit
    page: int | None  # of a PDF
    matched: str  # exact, prefix, typo, inside, some (of the words) or meaning


class Hits(Struct):
    cards: list[Hit]
    notices: list[str] = []  # warnings that the query was not read as its writer may expect


class BriefHit(Struct):
    """The part of a `Hit` that a list of results shows."""

    id: str
    label: str
    path: str | None
    line: int
    score: float
    snippet: str
    highlights: list[tuple[int, int]]
    flags: list[str]


class BriefHits(Struct):
    cards: list[BriefHit]
    notices: list[str] = []


class Text(Struct):
    """Part or all of a note's text, which starts at `line`."""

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
    """All that is stated about one entity. `shadowed` are the values that others override."""

    card: Card
    sources: list[WrittenValue]  # where each winning value is written
    shadowed: list[WrittenValue]
    thinks: list[ThinkRow]
    losses: list[Loss]


class Fields(Struct):
    fields: dict[str, Any]


class Matches(Struct):
    cards: list[Card]
    total: int


class Thinks(Matches):
    thinks: list[ThinkRow]


class Conflicts(Matches):
    edges: list[EdgeRow]


class Anchor(Card):
    """A much-linked entity. `degree` is the number of others that it is joined to."""

    degree: int


class Anchored(Struct):
    cards: list[Anchor]


class Problems(Struct):
    problems: list[Diagnostic]
    total: int


class Unindexed(Struct):
    """A file whose text is not indexed, with the reason."""

    path: str
    reason: str
