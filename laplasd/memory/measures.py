"""Counts of what the graph holds, and the `vitality` score."""

import statistics
from collections import Counter

from msgspec import Struct

from laplasd.changes import log
from laplasd.memory.memories import MEMORY
from laplasd_indexer.answers import Graph, degrees, standing, type_of
from laplasd_indexer.notes import CAUSAL_ROLES

RECENT_DAYS, ACTIVE_DAYS = 14, 7
BACKLOG = 20


class Stats(Struct):
    notes: int
    entities: int
    edges: int
    causal_edges: int
    knowing: int
    memories: int
    forgotten: int
    thinks: int
    operations: int
    types: dict[str, int]
    flags: dict[str, int]


class Term(Struct):
    name: str
    value: float  # from 0 to 1
    weight: int
    points: float
    detail: str


class Vitality(Struct):
    score: int
    terms: list[Term]


def stats(graph: Graph) -> Stats:
    types = Counter(filter(None, (type_of(graph, entity) for entity in graph.statements.typed)))
    flagged = {*graph.statements.typed, *graph.statements.edges_at}
    flags = Counter(flag for entity in flagged for flag in standing.flags(graph, entity))
    return Stats(
        notes=graph.note_count,
        entities=graph.entity_count(),
        edges=graph.edge_count(),
        causal_edges=sum(key.role in CAUSAL_ROLES for key in graph.edges()),
        knowing=sum(graph.folded(entity).is_knowing for entity in graph.statements.typed),
        memories=types[MEMORY],
        forgotten=sum(standing.is_forgotten(graph, entity) for entity in graph.statements.fields),
        thinks=sum(len(graph.statements.thinks.rows(host)) for host in graph.statements.thinks),
        operations=sum(1 for _ in log.blocks(graph)),
        types=dict(sorted(types.items(), key=lambda each: (-each[1], each[0]))[:50]),
        flags=dict(sorted(flags.items())),
    )


def vitality(graph: Graph, days_written: int, pending: int) -> Vitality:
    """Scores the vault from 0 to 100. What is superseded does not lower its confidence term."""
    joined = degrees(graph)
    linked = sum(map(bool, joined.values()))
    flagged = ((entity, standing.flags(graph, entity)) for entity in joined)
    levels = [
        standing.confidence(graph, e, flags) for e, flags in flagged if "superseded" not in flags
    ]
    level = statistics.fmean(levels or [0])
    rows = (
        ("linked", linked / (len(joined) or 1), 35, f"{linked:,} of {len(joined):,} have a link"),
        ("confidence", level, 25, f"{level:.2f} on average"),
        (
            "activity",
            days_written / ACTIVE_DAYS,
            20,
            f"{days_written} of the last {RECENT_DAYS} days",
        ),
        ("pending", 1 - pending / BACKLOG, 20, f"{pending:,} waiting"),
    )
    terms = [
        Term(
            name, share := round(min(1, max(0, value)), 4), weight, round(share * weight, 1), detail
        )
        for name, value, weight, detail in rows
    ]
    return Vitality(round(sum(term.points for term in terms)), terms)
