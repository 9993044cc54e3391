"""Builds cards, the summaries of entities that answers are made of."""

import heapq
from collections.abc import Iterable
from itertools import islice
from typing import Any

from laplasd_indexer.graph import standing
from laplasd_indexer.graph.fold import fold_thinks
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.names import is_whole_note, members, normalize_name, path_of
from laplasd_indexer.results import Card, Direction, EdgeKey, Stub, ThinkRow
from laplasd_indexer.syntax import dates, vocabulary

SUMMARY_FIELDS = 30
SUMMARY_STUBS = 20
SUMMARY_VALUE = 500


def card(graph: Graph, entity: str, *, complete: bool = False) -> Card:
    """Builds an entity's card. Unless it is `complete`, long lists and values are cut."""
    folded, facts, block = graph.folded(entity), graph.facts(entity), graph.block(entity)
    whole = {field.key: field.value for _, field in folded.winners.values()}
    fields = whole if complete else _brief(whole)
    edges = shown = graph.edges_at(entity)
    if edges:
        most = len(edges) if complete else SUMMARY_STUBS
        shown = heapq.nsmallest(most, edges, key=lambda key: (not key.is_causal, key))
    flags = standing.flags(graph, entity)
    return Card(
        id=graph.id(entity),
        label=graph.label(entity),
        type=type_of(graph, entity),
        layer="knowing" if folded.is_knowing else "subject",
        path=path_of(entity),
        line=block.line if block else 1 if is_whole_note(entity) else None,
        date=date_of(graph, entity),
        fields=fields,
        aliases=list(folded.aliases if complete else folded.aliases[:SUMMARY_FIELDS]),
        tags=list(facts.tags if complete else facts.tags[:SUMMARY_FIELDS]) if facts else [],
        flags=flags,
        confidence=standing.confidence(graph, entity, flags),
        stubs=[_stub(graph, entity, key) for key in shown],
        provenance=None,
        abridged=len(shown) < len(edges) or fields != whole,
        title=(facts and facts.title) or graph.label(entity),
        status=standing.status(graph, entity),
    )


def type_of(graph: Graph, entity: str) -> str | None:
    return next(iter(graph.folded(entity).types), None)


def value_of(graph: Graph, entity: str, key: str) -> Any:
    return graph.folded(entity).value(vocabulary.field_identity(key))


def by_label(graph: Graph, entities: Iterable[str]) -> list[str]:
    return sorted(entities, key=lambda entity: (normalize_name(graph.label(entity)), entity))


def date_of(graph: Graph, entity: str) -> str | None:
    """Returns an entity's ISO day. A note that states none may have one in its path."""
    day = dates.day_of(_time(graph, entity))
    return day or (dates.day_within(entity) if graph.facts(entity) else None)


def think_rows(graph: Graph, entity: str) -> list[ThinkRow]:
    """Returns the latest version of each dated remark on an entity, oldest first."""
    return [
        ThinkRow(
            host=graph.id(entity),
            host_label=graph.label(entity),
            type=think.type,
            id=think.attributes.get("id"),
            body=think.body,
            by=think.attributes.get("by", "").removeprefix("@") or None,
            at=think.attributes.get("at"),
            status=think.attributes.get("status"),
            due=think.attributes.get("due"),
            then=think.then,
            mentions=think.mentions,
            path=path,
            line=think.line,
        )
        for path, think in fold_thinks(graph.statements.thinks.rows(entity))
    ]


def _stub(graph: Graph, entity: str, key: EdgeKey) -> Stub:
    other, parent = key.other_end(entity), key.parent
    direction: Direction = (
        "neighbor" if parent is None else "parent" if parent == other else "child"
    )
    return Stub(
        key.role,
        graph.id(other),
        graph.label(other),
        type_of(graph, other),
        direction,
        key.source == entity,
        key.key_on(entity),
        key.role in vocabulary.CAUSAL,
    )


def _brief(value: Any) -> Any:
    """Cuts a field's value to the size that a summary allows."""
    if isinstance(value, str):
        return value if len(value) <= SUMMARY_VALUE else value[:SUMMARY_VALUE] + "…"
    if isinstance(value, list):
        return [_brief(item) for item in value[:SUMMARY_FIELDS]]
    if isinstance(value, dict):
        return {key: _brief(item) for key, item in islice(value.items(), SUMMARY_FIELDS)}
    return value


def _time(graph: Graph, entity: str) -> float | None:
    """Returns an entity's own date, or else the time when it was first written about."""
    folded = graph.folded(entity)
    for key in filter(folded.winners.__contains__, vocabulary.DATE_KEYS):
        try:
            time = dates.leading_instant(" ".join(members(folded.value(key))), None)
        except dates.AmbiguousDate:
            continue
        if time is not None:
            return time
    if facts := graph.facts(entity):
        return facts.time
    times = (stated.field.time for stated in (*folded.winners.values(), *folded.shadowed))
    return min((time for time in times if time is not None), default=None)
