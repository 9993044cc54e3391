"""Builds check-in items for todos that are due, and for thoughts that are doubted or unlinked."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from laplasd.changes.change import Change, Named, stamp
from laplasd.changes.items import Item, Reviewable, item_id, mentioned
from laplasd_indexer import dates
from laplasd_indexer.answers import (
    Graph,
    ThinkRow,
    by_label,
    keys,
    losses,
    standing,
    think_rows,
    type_of,
)
from laplasd_indexer.notes import SETTLED

LOW_CONFIDENCE = 0.6


def due_todos(graph: Graph, today: str) -> Iterator[Reviewable]:
    for host in by_label(graph, graph.statements.thinks):
        for think in think_rows(graph, host):
            is_open = think.type == "todo" and (think.status or "").lower() not in SETTLED
            if is_open and (day := _day(think.due)) and day <= today:
                subject = Named.of(graph, host)
                item = Item(
                    item=item_id("todo", think.host, think.id or think.body, day),
                    kind="todo",
                    title=think.body[:200],
                    detail=f"Due on {day}.",
                    entities=mentioned(graph, host),
                    path=think.path,
                    line=think.line,
                    accept="Mark it done",
                    reject="Cancel it",
                )
                settle = partial(_settle, subject, think)
                yield Reviewable(
                    item, subject, partial(settle, "done"), partial(settle, "cancelled")
                )


def doubted_or_orphaned(graph: Graph) -> Iterator[Reviewable]:
    thoughts = (entity for entity in graph.statements.typed if graph.folded(entity).is_knowing)
    for entity in by_label(graph, thoughts):
        flags = standing.flags(graph, entity)
        if "superseded" in flags or standing.is_forgotten(graph, entity):
            continue
        if (level := standing.confidence(graph, entity, flags)) < LOW_CONFIDENCE:
            causes = "; ".join(f"{loss.cause}: {loss.by}" for loss in losses(graph, entity)[:3])
            yield _keep_or_forget(
                graph, entity, "low_confidence", f"Confidence is {level:.2f} ({causes})."
            )
        elif not graph.edges_at(entity):
            detail = f"This {type_of(graph, entity)} has no reason, and is part of nothing."
            yield _keep_or_forget(graph, entity, "orphan", detail)


def _keep_or_forget(graph: Graph, entity: str, kind: str, detail: str) -> Reviewable:
    subject = Named.of(graph, entity)
    item = Item(
        item=item_id(kind, graph.id(entity)),
        kind=kind,
        title=subject.label,
        detail=detail,
        entities=mentioned(graph, entity),
        path=keys.path_of(entity),
        accept="Keep it as it is",
        reject="Hide it from recall",
    )
    return Reviewable(item, subject, on_reject=lambda e: e.set(subject, standing.FORGOTTEN, "true"))


def _day(written: str | None) -> str | None:
    with suppress(dates.AmbiguousDate):
        return dates.day_of(dates.leading_instant(written or ""))
    return None


def _settle(host: Named, think: ThinkRow, status: str, block: Change) -> None:
    attributes = {"at": stamp(time.time()), "status": status, "due": think.due, "id": think.id}
    block.think(host, think.type, think.body, {"by": think.by} | attributes)
