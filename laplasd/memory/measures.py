"""Counts of what the graph holds, and the `vitality` score."""

import statistics
from collections import Counter

from msgspec import Struct

from laplasd.changes import log
from laplasd.memory.memories import MEMORY
from laplasd_indexer import View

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


def stats(view: View) -> Stats:
    types = Counter(filter(None, (view.type_of(entity) for entity in view.typed)))
    flagged = {*view.typed, *(end for edge in view.edges() for end in edge[::2])}
    flags = Counter(flag for entity in flagged for flag in view.flags(entity))
    return Stats(
        notes=view.note_count,
        entities=view.entity_count(),
        edges=view.edge_count(),
        causal_edges=sum(key.is_causal for key in view.edges()),
        knowing=sum(view.folded(entity).is_knowing for entity in view.typed),
        memories=types[MEMORY],
        forgotten=sum(view.is_forgotten(entity) for entity in view.stated_fields),
        thinks=sum(len(view.stated_thinks.rows(host)) for host in view.stated_thinks),
        operations=sum(1 for _ in log.blocks(view)),
        types=dict(sorted(types.items(), key=lambda each: (-each[1], each[0]))[:50]),
        flags=dict(sorted(flags.items())),
    )


def vitality(view: View, days_written: int, pending: int) -> Vitality:
    """Scores the vault from 0 to 100. What is superseded does not lower its confidence term."""
    joined = view.neighbours()
    linked = sum(map(bool, joined.values()))
    levels = [view.confidence(e) for e in joined if "superseded" not in view.flags(e)]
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
