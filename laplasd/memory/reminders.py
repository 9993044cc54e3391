"""Builds check-in items for todos that are due, and for thoughts that are doubted or unlinked."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from laplasd.changes.change import Change, Named, stamp
from laplasd.changes.items import Item, Reviewable, item_id, mentioned
from laplasd_indexer import View, dates
from laplasd_indexer.names import FORGOTTEN, path_of
from laplasd_indexer.results import ThinkRow

LOW_CONFIDENCE = 0.6


def due_todos(view: View, today: str) -> Iterator[Reviewable]:
    for host in view.by_label(view.stated_thinks):
        for think in view.think_rows(host):
            if think.type == "todo" and think.is_open and (day := _day(think.due)) and day <= today:
                subject = Named.of(view, host)
                item = Item(
                    item=item_id("todo", think.host, think.id or think.body, day),
                    kind="todo",
                    title=think.body[:200],
                    detail=f"Due on {day}.",
                    entities=mentioned(view, host),
                    path=think.path,
                    line=think.line,
                    accept="Mark it done",
                    reject="Cancel it",
                )
                settle = partial(_settle, subject, think)
                yield Reviewable(
                    item, subject, partial(settle, "done"), partial(settle, "cancelled")
                )


def doubted_or_orphaned(view: View) -> Iterator[Reviewable]:
    thoughts = (entity for entity in view.typed if view.folded(entity).is_knowing)
    for entity in view.by_label(thoughts):
        flags = view.flags(entity)
        if "superseded" in flags or view.is_forgotten(entity):
            continue
        if (level := view.confidence(entity, flags)) < LOW_CONFIDENCE:
            causes = "; ".join(f"{loss.cause}: {loss.by}" for loss in view.losses(entity)[:3])
            yield _keep_or_forget(
                view, entity, "low_confidence", f"Confidence is {level:.2f} ({causes})."
            )
        elif not view.edges_at(entity):
            detail = f"This {view.type_of(entity)} has no reason, and is part of nothing."
            yield _keep_or_forget(view, entity, "orphan", detail)


def _keep_or_forget(view: View, entity: str, kind: str, detail: str) -> Reviewable:
    subject = Named.of(view, entity)
    item = Item(
        item=item_id(kind, view.id(entity)),
        kind=kind,
        title=subject.label,
        detail=detail,
        entities=mentioned(view, entity),
        path=path_of(entity),
        accept="Keep it as it is",
        reject="Hide it from recall",
    )
    return Reviewable(item, subject, on_reject=lambda e: e.set(subject, FORGOTTEN, "true"))


def _day(written: str | None) -> str | None:
    with suppress(dates.AmbiguousDate):
        return dates.day_of(dates.leading_instant(written or ""))
    return None


def _settle(host: Named, think: ThinkRow, status: str, block: Change) -> None:
    attributes = {"at": stamp(time.time()), "status": status, "due": think.due, "id": think.id}
    block.think(host, think.type, think.body, {"by": think.by} | attributes)
