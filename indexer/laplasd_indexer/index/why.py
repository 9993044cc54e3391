"""The answer to "why?": an entity's chain of reasons, each step in its writer's own words."""

from contextlib import suppress
from functools import cache
from typing import Literal

from msgspec import Struct, structs

from laplasd_indexer.errors import QueryError
from laplasd_indexer.graph import standing
from laplasd_indexer.graph.cards import Card, ThinkRow, card, think_rows
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.statements import EdgeKey
from laplasd_indexer.graph.suggestions import Suggested, suggestions
from laplasd_indexer.graph.why import EdgeRow, ancestry, relation
from laplasd_indexer.index.excerpt import note_text
from laplasd_indexer.index.passage import Passage
from laplasd_indexer.index.reasons import reasons_of
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.dates import day_of
from laplasd_indexer.syntax.facts import Edge
from laplasd_indexer.syntax.vocabulary import key_for

MAX_QUOTE = 400
ANCESTOR_REASONS = 2
MAX_EXPLAINED = 200  # ancestors whose notes are read, the nearest first

Origin = Literal["stated", "prose"]


class Ancestor(Card):
    """An entity that the one asked about came out of, `depth` steps back."""

    role: str
    depth: int
    reasons: list[Passage]


class Successor(Card):
    """An entity that supersedes the one asked about, with its own reasons."""

    reasons: list[Passage]


class Step(Struct):
    """An edge of the chain. Reads as "child key parent"."""

    parent: str
    child: str
    role: str
    path: str
    line: int
    date: str | None
    key: str
    origin: Origin
    quote: str  # the sentence or line that states it


class WhyChain(Struct):
    """An entity with its reasons, its ancestors, and what replaces or contradicts them."""

    entity: Card
    reasons: list[Passage]  # the entity's own, best first
    superseded_by: list[Successor]
    cards: list[Ancestor]
    edges: list[Step]
    beside: list[EdgeRow]  # what contradicts or supersedes a member of the chain
    suggested: list[Suggested]
    thinks: list[ThinkRow]
    truncated: bool


def origin_of(edge: Edge) -> Origin:
    """Tells whether an edge was stated or read from a sentence, which is all that callers learn."""
    return "prose" if edge.origin == "prose" else "stated"


def why_chain(graph: Graph, source: Source, entity: str, max_depth: int) -> WhyChain:
    """Follows an entity's causal edges back, and quotes the reasons that each note gives."""
    found = ancestry(graph, entity, max_depth)
    explained = set(list(found.reached)[: MAX_EXPLAINED + 1])

    @cache
    def lines(path: str) -> list[str]:
        with suppress(QueryError):  # the file has changed since it was indexed
            return note_text(source, path, graph.settings).split("\n")
        return []

    def ancestor(member: str) -> Ancestor:
        role, depth = found.reached[member]
        reasons = reasons_of(graph, source, member, ANCESTOR_REASONS) if member in explained else []
        summary = structs.asdict(card(graph, member))
        return Ancestor(**summary, role=role, depth=depth, reasons=reasons)

    def successor(member: str) -> Successor:
        reasons = reasons_of(graph, source, member, ANCESTOR_REASONS)
        return Successor(**structs.asdict(card(graph, member)), reasons=reasons)

    def step(parent: str, child: str, key: EdgeKey) -> Step:
        path, (_, edge) = graph.stated(key)[0]
        return Step(
            parent=graph.id(parent),
            child=graph.id(child),
            role=key.role,
            path=path,
            line=edge.line,
            date=day_of(edge.time),
            key=key_for(key.role, on_source=child == key.source),
            origin=origin_of(edge),
            quote=edge.quote or "".join(lines(path)[edge.line - 1 : edge.line]).strip()[:MAX_QUOTE],
        )

    replacing = sorted(standing.pointing_at(graph, entity, "supersedes"))
    return WhyChain(
        entity=card(graph, entity),
        reasons=reasons_of(graph, source, entity),
        superseded_by=[successor(key.source) for key in replacing[:MAX_EXPLAINED]],
        cards=[ancestor(member) for member in found.order if member != entity],
        edges=[step(p, child, key) for child in found.order for p, key in found.parents[child]],
        beside=[relation(graph, key) for key in found.beside],
        suggested=suggestions(graph, [entity]),
        thinks=[think for member in found.order for think in think_rows(graph, member)],
        truncated=found.truncated,
    )
