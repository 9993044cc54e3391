"""The check-in's items that follow from the files, and so are alike on all devices."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain

from laplasd.changes import log
from laplasd.changes.change import Caller, Change, Named, stamp
from laplasd.changes.items import PROPOSED_ALIAS, Item, Reviewable, edge_item, item_id, mentioned
from laplasd.changes.notes import Planner
from laplasd.history.errors import HistoryError
from laplasd.memory.likeness import Pair, alike_pairs
from laplasd.memory.memories import is_memory, text_of
from laplasd.vault import Vault
from laplasd_indexer import View, dates
from laplasd_indexer.names import FORGOTTEN, normalize_name, noteless, path_of
from laplasd_indexer.notes import file_title, key_for
from laplasd_indexer.results import EdgeKey, ThinkRow

KINDS = (
    "edge",
    "alias",
    "todo",
    "contradiction",
    "duplicate",
    "rename",
    "low_confidence",
    "orphan",
)
LOW_CONFIDENCE = 0.6


def from_graph(view: View, renames: Mapping[str, str], today: str) -> list[Reviewable]:
    """Lists those that have no verdict, most pressing first."""
    found = chain(
        _by_assistants(view),
        _due_todos(view, today),
        _by_consolidation(view, renames),
        _doubted_or_orphaned(view),
    )
    settled = log.settled_items(view)
    unique = {each.item.item: each for each in found if each.item.item not in settled}
    return sorted(unique.values(), key=lambda each: KINDS.index(each.item.kind))


def renames(vault: Vault) -> dict[str, str]:
    """Maps the former paths of renamed files to their present ones."""
    with suppress(HistoryError):  # without a history, no rename is known
        if vault.past.position(vault.past.contents(), None):
            return vault.past.change_index.renames()
    return {}


def suggested(caller: Caller, item: str) -> Iterator[Reviewable]:
    """Yields the edge that a sentence only suggests, if the item names one. `why` lists those.

    It is accepted by writing it into the note, and rejected by retracting it.
    """
    with caller.view() as view:
        if not (edge := view.find_suggestion(item)):
            return
        source, target = (Named.of(view, end) for end in (edge.source, edge.target))

    def accept(change: Change) -> None:
        key = key_for(edge.role, on_source=True)
        added = Planner(caller).add_reason(edge.source, key, edge.target)
        change.kind, change.edits = added.kind, added.edits

    yield Reviewable(
        Item.unlisted(item, "edge", f"“{source.label}” {edge.role} “{target.label}”"),
        source,
        accept,
        lambda change: change.retract(source, edge.role, target),
    )


def _by_assistants(view: View) -> Iterator[Reviewable]:
    for key in sorted(key for key in view.edges() if view.is_waiting(key)):
        yield _waiting_edge(view, key)
    for path, facts in sorted(view.with_operations().items()):
        for field in facts.fields:
            if field.key == PROPOSED_ALIAS and not view.is_undone(path, field.line):
                entity = view.denote(field.subject, path)
                if entity and normalize_name(field.value) not in map(
                    normalize_name, view.folded(entity).aliases
                ):
                    yield _alias(view, "alias", entity, field.value, "An assistant says so.")


def _by_consolidation(view: View, renames: Mapping[str, str]) -> Iterator[Reviewable]:
    for pair in alike_pairs(_statements(view)):
        edges = (key for key in view.edges_at(pair.one) if key.other_end(pair.one) == pair.other)
        if not any(edges) and _can_clash(view, pair):
            yield _paired(view, pair)
    for old, new in sorted(renames.items()):
        name = file_title(old, view.settings)
        old_name = noteless(name)
        is_described = old_name in view.stated_fields or old_name in view.stated_thinks
        is_stated = is_described or view.edges_at(old_name)
        if is_stated and view.exists(old_name) and view.exists(new):
            detail = "That note was renamed, and other statements still use its old name."
            yield _alias(view, "rename", new, name, detail)


def _statements(view: View) -> dict[str, str]:
    """Maps each thought and memory that is in force to its text, oldest first."""
    found = (
        entity
        for entity in view.typed
        if (view.folded(entity).is_knowing or is_memory(view, entity))
        and not view.is_forgotten(entity)
        and not view.successors(entity)
    )

    def age(entity: str) -> tuple[str, float, str]:
        typed = view.folded(entity).winners["type"].field
        return view.date_of(entity) or "", typed.time or 0, entity

    return {entity: text_of(view, entity) for entity in sorted(found, key=age)}


def _can_clash(view: View, pair: Pair) -> bool:
    """Tells whether two statements can repeat or contradict. A question and its answer cannot."""
    asking = [view.type_of(entity) == "question" for entity in (pair.one, pair.other)]
    return not any(asking) or (all(asking) and pair.kind == "duplicate")


def _waiting_edge(view: View, key: EdgeKey) -> Reviewable:
    source, target = Named.of(view, key.source), Named.of(view, key.target)
    path, stated = view.stated(key)[0]
    item = Item(
        item=edge_item(view, key),
        kind="edge",
        title=f"“{source.label}” {key.role} “{target.label}”",
        detail="An assistant says so. It changes no flag or confidence until you approve.",
        entities=mentioned(view, key.source, key.target),
        path=path,
        line=stated.written.line,
        accept="Let it count",
        reject="Remove the link",
    )
    return Reviewable(
        item,
        source,
        lambda change: change.link(source, key.role, target),
        lambda change: change.retract(source, key.role, target),
    )


def _alias(view: View, kind: str, entity: str, name: str, detail: str) -> Reviewable:
    subject = Named.of(view, entity)
    item = Item(
        item=item_id(kind, view.id(entity), name),
        kind=kind,
        title=f"“{name}” is another name for “{subject.label}”",
        detail=detail,
        entities=mentioned(view, entity),
        accept="Add the alias",
    )
    return Reviewable(item, subject, lambda change: change.set(subject, "alias", name))


def _paired(view: View, pair: Pair) -> Reviewable:
    older, newer = Named.of(view, pair.one), Named.of(view, pair.other)
    is_duplicate = pair.kind == "duplicate"
    verb = "repeat" if is_duplicate else "contradict"
    texts = ("-", text_of(view, pair.one)), ("+", text_of(view, pair.other))
    item = Item(
        item=item_id(pair.kind, *sorted(map(view.id, (pair.one, pair.other)))),
        kind=pair.kind,
        title=f"“{pair.quote}” may {verb} an older statement",
        detail=f"{pair.cause} The older is marked -, and the newer +.",
        entities=mentioned(view, pair.one, pair.other),
        diff="\n".join(f"{sign} {line}" for sign, text in texts for line in text.split("\n")),
        accept="Let the newer replace the older" if is_duplicate else "Mark them as contradicting",
        others={"older": "The older is right", "newer": "The newer is right"},
    )
    if is_duplicate:
        item.others = {"older": "Let the older replace the newer"}
    role = "supersedes" if is_duplicate else "contradicts"
    return Reviewable(
        item,
        newer,
        lambda change: change.link(newer, role, older),
        on_others={
            "older": lambda change: change.link(older, "supersedes", newer),
            "newer": lambda change: change.link(newer, "supersedes", older),
        },
    )


def _due_todos(view: View, today: str) -> Iterator[Reviewable]:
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
                done, cancel = (partial(_settle, subject, think, s) for s in ("done", "cancelled"))
                yield Reviewable(item, subject, done, cancel)


def _doubted_or_orphaned(view: View) -> Iterator[Reviewable]:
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
