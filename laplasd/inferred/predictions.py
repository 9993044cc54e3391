"""The predictions of every layer that is on, and a person's verdict on one."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

from laplasd.errors import LaplasdError
from laplasd.inferred import rows
from laplasd.inferred.rows import LIKELY, Row
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import corrections, journal
from laplasd.memory.block import MemoryBlock, Named
from laplasd.memory.caller import Caller
from laplasd.memory.headings import settled_items, stamp
from laplasd.memory.items import not_waiting
from laplasd.memory.recalling import unreinforced
from laplasd.memory.receipt import Receipt
from laplasd_indexer import View
from laplasd_indexer.answers import Graph, entities_named, find_entity
from laplasd_indexer.notes import UNNAMED_ROLE


class LayerCaller(Caller, Protocol):
    """A caller whose vault has the inferred layers."""

    @property
    def vault(self) -> ServedVault: ...


def is_predicting(caller: LayerCaller) -> bool:
    layers = caller.vault.layers
    return layers.is_on("gnn") or layers.is_on("llm")


def predicted(
    caller: LayerCaller, names: list[str] | None, k: int, least: float = LIKELY
) -> list[Row]:
    """Returns the best predictions for these entities, or for the whole vault."""
    vault = caller.vault
    layers = vault.layers
    if not is_predicting(caller):
        return []
    if layers.is_usable("gnn") and vault.socket is None:
        with suppress(LaplasdError):  # other answers go on, and `status` says why
            layers.gnn().work()
    # What the model said earlier may rest on text that has been withheld since.
    is_barred = caller.by_assistant and vault.assistant_view.files().withholds
    with caller.view() as view:
        graph = view.graph
        entities = [e for name in names or () for e in entities_named(graph, name)[:1]]
        found: list[Row] = []
        if layers.is_usable("llm") and not is_barred:
            ids = set(map(graph.id, entities))
            found += (r for r in layers.llm().rows() if names is None or ids & set(_ends(r)))
        if layers.is_usable("gnn"):
            for entity in [None] if names is None else entities:
                found += layers.gnn().rows(graph, entity, 2 * k + 10)
        settled = _settled_pairs(graph) | layers.consent.rejected
        unique: dict[str, Row] = {}
        for row in found:
            pair = rows.undirected(row.item or "")
            if row.confidence >= least and pair not in settled and _is_open(view, row):
                unique.setdefault(pair, row)
    return sorted(unique.values(), key=lambda row: -row.confidence)[:k]


def settle(caller: LayerCaller, item: str, *, is_accepted: bool) -> Receipt | None:
    """Writes an accepted prediction to the override file, or remembers its rejection."""
    layers = caller.vault.layers
    caller.vault.catch_up()
    said = layers.llm().rows() if layers.is_on("llm") else []
    row = next(
        (r for r in said if r.item == item and (r.confidence >= LIKELY or not r.target)), None
    )
    with caller.view() as view:
        graph = view.graph
        ends = list(_ends(row)) if row else _ends_named_in(graph, item)
        is_known = row or (len(ends) == 2 and layers.is_on("gnn"))
        if not is_known or rows.undirected(item) in _settled_pairs(graph) | layers.consent.rejected:
            raise not_waiting(item)
    if not is_accepted:
        layers.set_rejected(item, is_rejected=True)
        return None
    if len(ends) == 2:
        role = (row and row.role) or UNNAMED_ROLE
        return corrections.approve_edge(caller, ends[0], role, ends[1], item)

    def plan(view: View) -> MemoryBlock:
        host = Named.of(view.graph, find_entity(view.graph, ends[0]))
        entry = MemoryBlock("accept", host, is_override=True, settles=item)
        entry.think(host, "insight", row.text if row else "", {"at": stamp(time.time())})
        return entry

    return journal.write(caller, plan)


def _settled_pairs(graph: Graph) -> set[str]:
    return {rows.undirected(item) for item in settled_items(graph) if item.startswith(rows.ITEM)}


def _ends_named_in(graph: Graph, item: str) -> list[str]:
    """Returns the ids of an item's source and target, in that order."""
    ids = {rows.short_hash(name): name for name in map(graph.id, graph.entities())}
    return [ids[each] for each in item.removeprefix(rows.ITEM).split("-") if each in ids]


def _ends(row: Row) -> Iterator[str]:
    return (end.id for end in (row.source, row.target) if end)


def _is_open(view: View, row: Row) -> bool:
    """Whether the prediction's entities still exist, and are still not linked."""
    graph = view.graph
    if not all(map(view.knows, _ends(row))):
        return False
    ends = [find_entity(graph, name) for name in _ends(row)]
    return len(ends) < 2 or ends[1] not in unreinforced(graph, ends[0])
