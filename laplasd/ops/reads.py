"""Operations that read the graph or the text."""

from typing import Literal

from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Count, Limit, Name, OneEntity, Read, operation
from laplasd.ops.time_travel import provenance
from laplasd_indexer.graph.linking import Links
from laplasd_indexer.index import answers
from laplasd_indexer.index.view import MAX_ROWS, InternalView

ThinkType = Literal["question", "decision", "todo", "hypothesis", "insight", "note"]


@operation(transports=EVERYONE)
def expand(context: ReadContext, given: OneEntity) -> answers.Expanded:
    """Everything stated about one entity: its fields and who set them, its edges and thinks.

    `shadowed` values lost to the ones in the card, and `losses` say why confidence is lower.
    """
    with context.view() as view:
        expanded = view.expand(given.entity)
    expanded.card.provenance = provenance(context, expanded.card)
    return expanded


@operation(transports=EVERYONE)
def recall_facts(view: InternalView, given: OneEntity) -> answers.Fields:
    """An entity's fields."""
    return answers.Fields(view.expand(given.entity).card.fields)


@operation(transports=EVERYONE)
def links(view: InternalView, given: OneEntity) -> Links:
    """The links out of a note, and those that lead to it."""
    return view.links(given.entity)


class Conflicts(Read):
    entity: Name | None = None


@operation(transports=EVERYONE)
def recall_conflicts(view: InternalView, given: Conflicts) -> answers.Conflicts:
    """Contradictions in which neither side is superseded."""
    return view.conflicts(given.entity)


class Thinks(Read):
    query: str = ""
    k: Count = 20
    types: list[ThinkType] = []
    open_only: bool = False


@operation(transports=EVERYONE)
def recall_thinks(view: InternalView, given: Thinks) -> answers.Thinks:
    """Thinks, newest first."""
    return view.thinks(given.query, given.k, given.types, open_only=given.open_only)


class Anchors(Read):
    limit: Limit = 300


@operation(transports=EVERYONE)
def anchors(view: InternalView, given: Anchors) -> answers.Anchored:
    """The most connected entities."""
    return view.anchors(min(given.limit, MAX_ROWS))


class Lint(Read):
    path: Name | None = None


@operation(transports=EVERYONE)
def lint(view: InternalView, given: Lint) -> answers.Problems:
    """Problems in the notation of the vault, a folder or a note."""
    return view.lint(given.path)
