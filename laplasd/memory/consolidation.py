"""The daily job that records which entities were recalled together, and which have decayed."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from laplasd.changes import making
from laplasd.changes.change import Caller, Change, Named
from laplasd.changes.items import Item, Mentioned, mentioned
from laplasd.memory import proposals, weights
from laplasd.memory.recalling import unreinforced
from laplasd.memory.weights import WeightRow
from laplasd.system import locations
from laplasd_indexer import View
from laplasd_indexer.names import DECAYED, EPHEMERAL

DAY = 86_400
MAX_PAIRS = 200
MAX_PROPOSALS = 200
DAYS_TO_FLOOR = 312  # from a confidence of 1


class Reinforced(Struct):
    a: Mentioned
    b: Mentioned
    count: int
    before: float
    after: float


class Decayed(Mentioned):
    days: int
    confidence: float


class Report(Struct):
    reinforced: list[Reinforced]
    decayed: list[Decayed]
    proposals: list[Item]
    changed: bool = False
    sha: str | None = None
    op: str | None = None
    reason: str | None = None  # why there is no commit


def consolidate(caller: Caller, now: float) -> Report:
    vault, change = caller.vault, Change("consolidate", if_unchanged="nothing was due")
    renames = proposals.renames(vault)
    with making.write_lock(vault):
        with vault.index.view() as view:
            known = weights.Weights(view)
            reinforced = list(_reinforced(view, known, weights.take_counts(vault.root)))
            moved = [old for old in sorted(known.lost) if view.exists(renames.get(old, ""))]
            ages = _ages(view, now)
            for entity, days in ages.items():
                change.set(Named.of(view, entity), DECAYED, str(days))

        rows = [WeightRow(change.op, each.a.id, each.b.id, each.count) for each in reinforced]
        rows += (WeightRow(change.op, old, renames[old]) for old in moved)
        change.appended = weights.appended(rows, now)
        made = making.make(caller, change)
        report = Report(reinforced, [], [], bool(made.op), made.sha, made.op, made.reason)
        weights.forget_taken(vault.root)
    locations.make_private(locations.state_folder(vault.root))
    _last_run_file(vault.root).touch()
    with caller.view() as view:
        report.reinforced = [r for r in reinforced if view.knows(r.a.id) and view.knows(r.b.id)]
        report.decayed = [_decayed(view, e, days) for e, days in ages.items() if view.exists(e)]
        found = (each.item for each in proposals.from_graph(view, renames, today=""))
        kinds = ("contradiction", "duplicate", "rename")
        report.proposals = [item for item in found if item.kind in kinds][:MAX_PROPOSALS]
    return report


def seconds_until_due(root: str, now: float) -> float:
    """Returns the wait until the next run. The first run is a day after the first call."""
    if not _last_run_file(root).exists():
        _last_run_file(root).touch()
    since = now - os.stat(_last_run_file(root)).st_mtime
    return DAY - since if -DAY < since < DAY else 0


def _last_run_file(root: str) -> Path:
    return Path(locations.state_folder(root), "consolidated")


def _reinforced(
    view: View, known: weights.Weights, counts: Counter[tuple[str, str]]
) -> Iterator[Reinforced]:
    for ids, count in sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:MAX_PAIRS]:
        ends = [entity for name in ids for entity in view.entities_named(name)[:1]]
        if len(set(ends)) == 2:
            before = known.weight(ends[0], ends[1], unreinforced(view, ends[0]).get(ends[1], 0))
            after = 1 - (1 - before) * weights.share_left(count)
            one, other = mentioned(view, *ends)
            yield Reinforced(one, other, count, round(before, 4), round(after, 4))


def _ages(view: View, now: float) -> dict[str, int]:
    """Returns the age in days of each ephemeral entity that is older than was last recorded.

    An undated `ephemeral` mark counts from the first consolidation that saw it.
    """
    ages = {}
    for entity in sorted(e for e in view.stated_fields if view.is_ephemeral(e)):
        start = view.folded(entity).winners[EPHEMERAL].field.time
        noted = [f for _, f in view.stated_fields.rows(entity) if f.key == DECAYED]
        if start is None:
            start = min((field.time for field in noted if field.time), default=now)
        days = min(max(0, int((now - start) // DAY)), DAYS_TO_FLOOR)
        if not noted or days > view.days_decayed(entity):
            ages[entity] = days
    return ages


def _decayed(view: View, entity: str, days: int) -> Decayed:
    return Decayed(view.id(entity), view.label(entity), days, view.confidence(entity))
