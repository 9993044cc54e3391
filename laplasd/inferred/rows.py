"""A prediction of an inferred layer, as it is shown and offered for review."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from laplasd.changes.items import Item, Mentioned, mentioned
from laplasd_indexer import View

ITEM = "prediction:"
LIKELY = 0.4  # less is shown only when it is asked for
DIVIDER = "--- INFERRED LAYER ---"


class Row(Struct, kw_only=True):
    item: str | None = None  # what `review` takes, if it can be accepted
    layer: Literal["gnn", "gll"]
    kind: Literal["edge", "assertion", "hit"]
    source: Mentioned | None = None
    target: Mentioned | None = None
    role: str | None = None
    confidence: float
    text: str
    reason: str = ""


def short_hash(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:10]


def edge_item(source: str, target: str) -> str:
    """Names the predicted edge between two ids, in the direction in which it is shown."""
    return f"{ITEM}{short_hash(source)}-{short_hash(target)}"


def undirected(item: str) -> str:
    """Returns the name that both directions share, since one verdict settles the pair."""
    return ITEM + "-".join(sorted(item.removeprefix(ITEM).split("-")))


def edge_row(
    view: View, ends: tuple[str, str], role: str, confidence: float, layer: Literal["gnn", "gll"]
) -> Row:
    source, target = mentioned(view, *ends)
    return Row(
        item=edge_item(source.id, target.id),
        layer=layer,
        kind="edge",
        source=source,
        target=target,
        role=role,
        confidence=round(confidence, 2),
        text=f"{source.label} →({role}) {target.label}",
    )


def with_rows(text: str, rows: Iterable[Row], notice: str | None = None) -> str:
    """Appends the predictions to a text, below a divider that marks them as inferred."""
    lines = [f"[{r.layer}·{r.kind} {r.confidence:.0%}] {' '.join(r.text.split())}" for r in rows]
    lines += filter(None, [notice])
    return "\n".join(filter(None, [text, DIVIDER, *lines])) if lines else text


def as_item(row: Row) -> Item:
    """Turns a prediction into an item of the check-in."""
    return Item(
        item=row.item or "",
        kind="prediction",
        title=row.text.replace(f"→({row.role})", f"→ {row.role} →"),
        detail=f"A guess, {row.confidence:.0%} likely. {row.reason}".strip(),
        entities=list(filter(None, (row.source, row.target))),
        accept="Record this link" if row.target else "Record this insight",
        reject="Do not suggest it again",
    )
