"""The predictions of every layer that is on, and a person's verdict on one."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Protocol

from laplasd.changes.change import Caller, Change, Named, stamp
from laplasd.changes.items import Reviewable
from laplasd.changes.log import settled_items
from laplasd.errors import LaplasdError
from laplasd.history.review import Outcome
from laplasd.inferred import rows
from laplasd.inferred.rows import LIKELY, Row
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import corrections
from laplasd.memory.recalling import unreinforced
from laplasd_indexer import View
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
        entities = [e for name in names or () for e in view.entities_named(name)[:1]]
        found: list[Row] = []
        if layers.is_usable("llm") and not is_barred:
            ids = set(map(view.id, entities))
            found += (r for r in layers.llm().rows() if names is None or ids & set(_ends(r)))
        if layers.is_usable("gnn"):
            for entity in [None] if names is None else entities:
                found += layers.gnn().rows(view, entity, 2 * k + 10)
        settled = _settled_pairs(view) | layers.consent.rejected
        unique: dict[str, Row] = {}
        for row in found:
            pair = rows.undirected(row.item or "")
            if row.confidence >= least and pair not in settled and _is_open(view, row):
                unique.setdefault(pair, row)
    return sorted(unique.values(), key=lambda row: -row.confidence)[:k]


def named(caller: LayerCaller, item: str) -> Iterator[Reviewable]:
    """Yields the prediction that an item names, if it has no verdict.

    An accepted one goes to the override file. A rejection stays on this device.
    """
    layers = caller.vault.layers
    if not item.startswith(rows.ITEM):
        return
    said = layers.llm().rows() if layers.is_on("llm") else []
    row = next(
        (r for r in said if r.item == item and (r.confidence >= LIKELY or not r.target)), None
    )
    with caller.view() as view:
        ends = list(_ends(row)) if row else _ends_named_in(view, item)
        is_known = row or (len(ends) == 2 and layers.is_on("gnn"))
        if not is_known or rows.undirected(item) in _settled_pairs(view) | layers.consent.rejected:
            return
        if not row:
            source, target = map(view.find_entity, ends)
            shown = rows.edge_row(view, (source, target), UNNAMED_ROLE, LIKELY, "gnn")

    def accept(change: Change) -> None:
        with caller.view() as view:
            if len(ends) == 2:
                role = (row and row.role) or UNNAMED_ROLE
                corrections.approve_edge(view, change, ends[0], role, ends[1])
            elif row:
                change.subject = Named.of(view, view.find_entity(ends[0]))
                change.think(change.subject, "insight", row.text, {"at": stamp(time.time())})

    def reject(change: Change) -> None:
        change.on_device = partial(set_rejected, caller, item, is_rejected=True)

    yield Reviewable(rows.as_item(row or shown), None, accept, reject)


def set_rejected(caller: LayerCaller, item: str, *, is_rejected: bool) -> Outcome:
    caller.vault.layers.set_rejected(item, is_rejected=is_rejected)
    return Outcome(item, is_accepted=False)


def _settled_pairs(view: View) -> set[str]:
    return {rows.undirected(item) for item in settled_items(view) if item.startswith(rows.ITEM)}


def _ends_named_in(view: View, item: str) -> list[str]:
    """Returns the ids of an item's source and target, in that order."""
    ids = {rows.short_hash(name): name for name in map(view.id, view.entities())}
    return [ids[each] for each in item.removeprefix(rows.ITEM).split("-") if each in ids]


def _ends(row: Row) -> Iterator[str]:
    return (end.id for end in (row.source, row.target) if end)


def _is_open(view: View, row: Row) -> bool:
    """Whether the prediction's entities still exist, and are still not linked."""
    if not all(map(view.knows, _ends(row))):
        return False
    ends = [view.find_entity(name) for name in _ends(row)]
    return len(ends) < 2 or ends[1] not in unreinforced(view, ends[0])
