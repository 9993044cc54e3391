"""The operation that finds a note's similar notes and unlinked mentions, for the sidebar."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, OneEntity, operation
from laplasd_indexer.answers import (
    Card,
    Similar,
    UnlinkedMention,
    card,
    find_entity,
    similar,
    unlinked_mentions,
)


class Relate(OneEntity):
    k: Annotated[int, Meta(ge=0, le=100, description="The most similar notes to list.")] = 8


class ByMeaning(Card):
    """An entity that the semantic layer finds close in meaning. `score` is the cosine."""

    score: float
    inferred_by: str = "semantic"


class Related(Struct):
    cards: list[Similar]
    unlinked: list[UnlinkedMention]
    inferred: list[ByMeaning] | UnsetType = UNSET  # only while the semantic layer is on


@operation(transports=EVERYONE)
def related(context: ReadContext, given: Relate) -> Related:
    """List notes that resemble this one, and lines that name it without linking to it."""
    with context.view() as view:
        found = Related(similar(view, given.entity, given.k), unlinked_mentions(view, given.entity))
    if context.vault.layers.is_usable("semantic") and not given.at:
        found.inferred = _by_meaning(context, given)
    return found


def _by_meaning(context: ReadContext, given: Relate) -> list[ByMeaning]:
    from laplasd.inferred import hybrid

    semantic = context.vault.layers.semantic()
    with context.view() as view:
        graph = view.graph
        own, scores = find_entity(graph, given.entity), dict[str, float]()
        for near in semantic.like(own, 2 * given.k + 1):
            entity = hybrid.entity_of(graph, near)
            if entity and entity != own and len(scores) < given.k and hybrid.section_of(view, near):
                scores.setdefault(entity, round(near.cosine, 4))
        return [ByMeaning(**structs.asdict(card(graph, e)), score=s) for e, s in scores.items()]
