"""Operations that ask about one entity, or about the graph as a whole."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from laplasd.ops.line_dates import day_written, days_edited
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Count, Limit, Name, operation
from laplasd.ops.time_travel import provenance
from laplasd_indexer import View, results

ThinkType = Literal["question", "decision", "todo", "hypothesis", "insight", "note"]


@operation(transports=EVERYONE)
def expand(context: ReadContext, entity: Name) -> results.Expanded:
    """Show all that is stated about a note or other entity, and where each part is written.

    That is its fields, its edges, and in `thinks` its dated remarks. `shadowed` values lost to the
    ones in the card, and `losses` say why its confidence is lower.
    """
    with context.view() as view:
        expanded = view.expand(entity)
    expanded.card.provenance = provenance(context, expanded.card)
    return expanded


class Fields(Struct):
    fields: dict[str, Any]


@operation(transports=EVERYONE)
def recall_facts(view: View, entity: Name) -> Fields:
    """Get the fields (properties) of a note or other entity."""
    return Fields(view.expand(entity).card.fields)


@operation(transports=EVERYONE)
def links(view: View, entity: Name) -> results.Links:
    """List what a note links to, and what links to it."""
    return view.links(entity)


@operation(transports=EVERYONE)
def recall_conflicts(view: View, entity: Name | None = None) -> results.Conflicts:
    """List the pairs of entities that contradict each other, unless either is superseded."""
    return view.conflicts(entity)


@operation(transports=EVERYONE)
def recall_thinks(
    view: View,
    query: str = "",
    k: Count = 20,
    types: list[ThinkType] = [],  # noqa: B006 (each call gets a list of its own)
    open_only: bool = False,
) -> results.Thinks:
    """List thinks, which are dated remarks and todos written between `@@` lines, newest first."""
    return view.thinks(query, k, types, open_only=open_only)


@operation(transports=EVERYONE)
def anchors(view: View, limit: Limit = 300) -> results.Anchored:
    """List the entities that have the most links and edges."""
    return view.anchors(limit)


@operation(transports=EVERYONE)
def lint(view: View, path: Name | None = None) -> results.Problems:
    """List the mistakes in properties and notation, for the vault, a folder or a note."""
    return view.lint(path)


@operation(tier="conditional", transports=EVERYONE)
def recall_why(context: ReadContext, entity: Name, depth: Limit = 6) -> results.WhyChain:
    """Explain why something was decided, in the writers' words. `entity` is a note or any words.

    `trail` is the story in dated passages, oldest first, and `stands` the key of today's decision.
    For a note, `reasons` are its own passages, and `cards` its ancestors, every parent before its
    child. `superseded_by` and `beside` hold what replaces or contradicts them. `suggested` edges
    are doubtful, and count only once a person confirms them.
    """
    told = trail(context, entity)
    with context.view() as view:
        return view.why(entity, depth, told)


@operation(tier="conditional")
def trail(context: ReadContext, subject: Name) -> results.Trail:
    """Tell the story of a note or of any words, as `recall_why` does, without the chain.

    A subject that no note mentions has an empty trail.
    """
    with context.view_with_meaning() as view:
        story = view.story(subject)
    return story.trail({step.key: day_written(context, step) for step in story.undated()})


@operation()
def recent_decisions(
    context: ReadContext, k: Annotated[int, Meta(ge=0, le=50)] = 8
) -> results.Decisions:
    """List the latest decisions in any note, newest first. Each `subject` opens a trail."""
    edited = days_edited(context)
    with context.view() as view:
        found = view.recent_decisions(k, edited).decisions
        # A decision in an undated note may be far older than its last edit, and make room.
        if not all(each.date for each in found):
            found = view.recent_decisions(2 * k, edited).decisions
    for each in found:
        each.date = each.date or day_written(context, each)
    dated = sorted((e for e in found if e.date), key=lambda e: e.date or "", reverse=True)
    return results.Decisions(dated[:k])


class ByMeaning(results.Card):
    """An entity that the semantic layer finds close in meaning. `score` is the cosine."""

    score: float
    inferred_by: str = "semantic"


class Related(Struct):
    cards: list[results.Similar]
    unlinked: list[results.UnlinkedMention]
    inferred: list[ByMeaning] | UnsetType = UNSET  # only while the semantic layer is on


@operation(transports=EVERYONE)
def related(
    context: ReadContext,
    entity: Name,
    k: Annotated[int, Meta(ge=0, le=100, description="The most similar notes to list.")] = 8,
) -> Related:
    """List notes that resemble this one, and lines that name it without linking to it."""
    with context.view() as view:
        found = Related(view.similar(entity, k), view.unlinked_mentions(entity))
    if context.vault.layers.is_usable("semantic") and not context.commit:
        found.inferred = _by_meaning(context, entity, k)
    return found


def _by_meaning(context: ReadContext, name: str, k: int) -> list[ByMeaning]:
    from laplasd.inferred import hybrid

    semantic = context.vault.layers.semantic()
    with context.view() as view:
        own = view.find_entity(name)
        digests = {chunk.digest for document, chunk in view.chunks_of(own) if not document.subject}
        close = hybrid.entities(view, semantic.vectors().like(own, digests), k + 1)
        return [
            ByMeaning(**structs.asdict(view.card(each.entity)), score=round(each.cosine, 4))
            for each in close
            if each.entity != own
        ][:k]


@operation()
def graph(view: View, limit: Annotated[int, Meta(ge=0, le=20_000)] = 10_000) -> results.WholeGraph:
    """List every entity and what it is joined to, the most connected first."""
    return view.whole_graph(limit)


@operation()
def overview(view: View) -> results.Overview:
    """Count the notes, decisions and broken links, and name a decision and a note to try.

    Reasons are looked for in the 1,000 decisions that have the most edges.
    """
    return view.overview()
