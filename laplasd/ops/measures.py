"""Counts of what the graph holds, and the `vitality` score."""

import statistics
from collections import Counter
from contextlib import suppress

from msgspec import Struct, structs

from laplasd.changes import log
from laplasd.history.errors import HistoryError
from laplasd.memory.consolidation import DAY
from laplasd.memory.memories import MEMORY
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, operation, read_now
from laplasd.ops.verdicts import CheckIn, CheckInKinds, checkin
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


@operation(transports=EVERYONE)
def stats(view: View) -> Stats:
    """Count the notes, entities, edges, thoughts and memories."""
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


@operation(transports=EVERYONE)
def vitality(context: ReadContext, given: CheckIn) -> Vitality:
    """Score the memory's health from 0 to 100, and give the terms that make up the score."""
    now, days = read_now(given.now).timestamp(), 0
    waiting = checkin(context, CheckInKinds(**structs.asdict(given)))
    pending = waiting.total - waiting.counts.get("prediction", 0)
    with suppress(HistoryError):
        start = now - RECENT_DAYS * DAY
        days = context.vault.past.change_index.days_written(start, now) if context.position else 0
    with context.view() as view:
        joined = view.neighbours()
        level = view.derived(_mean_confidence)
        linked, total = sum(map(bool, joined.values())), len(joined)
    terms = [
        _term("linked", linked / (total or 1), 35, f"{linked:,} of {total:,} have a link"),
        _term("confidence", level, 25, f"{level:.2f} on average"),
        _term("activity", days / ACTIVE_DAYS, 20, f"{days} of the last {RECENT_DAYS} days"),
        _term("pending", 1 - pending / BACKLOG, 20, f"{pending:,} waiting"),
    ]
    return Vitality(round(sum(term.points for term in terms)), terms)


def _mean_confidence(view: View) -> float:
    current = (each for each in view.entities() if "superseded" not in view.flags(each))
    return statistics.fmean([*map(view.confidence, current)] or [0])


def _term(name: str, value: float, weight: int, detail: str) -> Term:
    share = round(min(1, max(0, value)), 4)
    return Term(name, share, weight, round(share * weight, 1), detail)
