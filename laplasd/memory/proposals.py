"""The check-in's items that follow from the files, and so are alike on all devices."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain

from laplasd.changes import log
from laplasd.changes.change import Caller, Change, Named
from laplasd.changes.items import PROPOSED_ALIAS, Item, Reviewable, edge_item, item_id, mentioned
from laplasd.changes.notes import Planner
from laplasd.history.errors import HistoryError
from laplasd.memory import reminders
from laplasd.memory.likeness import Pair, alike_pairs
from laplasd.memory.memories import is_memory, text_of
from laplasd.vault import Vault
from laplasd_indexer.answers import (
    EdgeKey,
    Graph,
    date_of,
    find_suggestion,
    keys,
    standing,
    suggestions,
    type_of,
)
from laplasd_indexer.names import normalize_name
from laplasd_indexer.notes import file_title, key_for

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


def from_graph(graph: Graph, renames: Mapping[str, str], today: str) -> list[Reviewable]:
    """Lists those that have no verdict, most pressing first."""
    found = chain(
        _by_assistants(graph),
        reminders.due_todos(graph, today),
        _by_consolidation(graph, renames),
        reminders.doubted_or_orphaned(graph),
    )
    settled = log.settled_items(graph)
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
        if not item.startswith(suggestions.ITEM_PREFIX) or not (
            edge := find_suggestion(view.graph, item)
        ):
            return
        source, target = (Named.of(view.graph, end) for end in (edge.source, edge.target))

    def accept(change: Change) -> None:
        key = key_for(edge.role, on_source=True)
        added = Planner(caller).add_reason(edge.source, key, edge.target)
        change.kind, change.edits = added.kind, added.edits

    yield Reviewable(
        Item.unlisted(item),
        source,
        accept,
        lambda change: change.retract(source, edge.role, target),
    )


def _by_assistants(graph: Graph) -> Iterator[Reviewable]:
    for key in sorted(key for key in graph.edges() if standing.is_waiting(graph, key)):
        yield _waiting_edge(graph, key)
    for path, facts in sorted(graph.with_operations().items()):
        for field in facts.fields:
            if field.key == PROPOSED_ALIAS and not graph.is_undone(path, field.line):
                entity = graph.resolver.denote(field.subject, path)
                if entity and normalize_name(field.value) not in map(
                    normalize_name, graph.folded(entity).aliases
                ):
                    yield _alias(graph, "alias", entity, field.value, "An assistant says so.")


def _by_consolidation(graph: Graph, renames: Mapping[str, str]) -> Iterator[Reviewable]:
    for pair in alike_pairs(_statements(graph)):
        edges = (key for key in graph.edges_at(pair.one) if key.other_end(pair.one) == pair.other)
        if not any(edges) and _can_clash(graph, pair):
            yield _paired(graph, pair)
    for old, new in sorted(renames.items()):
        name = file_title(old, graph.settings)
        old_name = keys.noteless(name)
        is_stated = (
            old_name in graph.statements.fields
            or old_name in graph.statements.thinks
            or graph.edges_at(old_name)
        )
        if is_stated and graph.exists(old_name) and graph.exists(new):
            detail = "That note was renamed, and other statements still use its old name."
            yield _alias(graph, "rename", new, name, detail)


def _statements(graph: Graph) -> dict[str, str]:
    """Maps each thought and memory that is in force to its text, oldest first."""
    found = (
        entity
        for entity in graph.statements.typed
        if (graph.folded(entity).is_knowing or is_memory(graph, entity))
        and not standing.is_forgotten(graph, entity)
        and not standing.pointing_at(graph, entity, "supersedes")
    )

    def age(entity: str) -> tuple[str, float, str]:
        typed = graph.folded(entity).winners["type"].field
        return date_of(graph, entity) or "", typed.time or 0, entity

    return {entity: text_of(graph, entity) for entity in sorted(found, key=age)}


def _can_clash(graph: Graph, pair: Pair) -> bool:
    """Tells whether two statements can repeat or contradict. A question and its answer cannot."""
    asking = [type_of(graph, entity) == "question" for entity in (pair.one, pair.other)]
    return not any(asking) or (all(asking) and pair.kind == "duplicate")


def _waiting_edge(graph: Graph, key: EdgeKey) -> Reviewable:
    source, target = Named.of(graph, key.source), Named.of(graph, key.target)
    path, stated = graph.stated(key)[0]
    item = Item(
        item=edge_item(graph, key),
        kind="edge",
        title=f"“{source.label}” {key.role} “{target.label}”",
        detail="An assistant says so. It changes no flag or confidence until you approve.",
        entities=mentioned(graph, key.source, key.target),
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


def _alias(graph: Graph, kind: str, entity: str, name: str, detail: str) -> Reviewable:
    subject = Named.of(graph, entity)
    item = Item(
        item=item_id(kind, graph.id(entity), name),
        kind=kind,
        title=f"“{name}” is another name for “{subject.label}”",
        detail=detail,
        entities=mentioned(graph, entity),
        accept="Add the alias",
    )
    return Reviewable(item, subject, lambda change: change.set(subject, "alias", name))


def _paired(graph: Graph, pair: Pair) -> Reviewable:
    older, newer = Named.of(graph, pair.one), Named.of(graph, pair.other)
    is_duplicate = pair.kind == "duplicate"
    verb = "repeat" if is_duplicate else "contradict"
    item = Item(
        item=item_id(pair.kind, *sorted(map(graph.id, (pair.one, pair.other)))),
        kind=pair.kind,
        title=f"“{pair.quotes[1]}” may {verb} “{pair.quotes[0]}”",
        detail=pair.cause,
        entities=mentioned(graph, pair.other, pair.one),
        diff=f"- {pair.quotes[0]}\n+ {pair.quotes[1]}",
        accept="Let the newer replace the older" if is_duplicate else "Mark them as contradicting",
    )
    role = "supersedes" if is_duplicate else "contradicts"
    return Reviewable(item, newer, lambda change: change.link(newer, role, older))
