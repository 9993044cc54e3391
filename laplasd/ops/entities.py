"""Operations that inspect the graph: an entity's fields and links, and vault-wide lists."""

from typing import Literal

from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Count, Limit, Name, OneEntity, Read, operation
from laplasd.ops.time_travel import provenance
from laplasd_indexer import View, answers
from laplasd_indexer.answers import MAX_ROWS, Links

ThinkType = Literal["question", "decision", "todo", "hypothesis", "insight", "note"]


@operation(transports=EVERYONE)
def expand(context: ReadContext, given: OneEntity) -> answers.Expanded:
    """Show all that is stated about a note or other entity, and where each part is written.

    That is its fields, its edges, and in `thinks` its dated remarks. `shadowed` values lost to the
    ones in the card, and `losses` say why its confidence is lower.
    """
    with context.view() as view:
        expanded = view.expand(given.entity)
    expanded.card.provenance = provenance(context, expanded.card)
    return expanded


@operation(transports=EVERYONE)
def recall_facts(view: View, given: OneEntity) -> answers.Fields:
    """Get the fields (properties) of a note or other entity."""
    return answers.Fields(view.expand(given.entity).card.fields)


@operation(transports=EVERYONE)
def links(view: View, given: OneEntity) -> Links:
    """List what a note links to, and what links to it."""
    return view.links(given.entity)


class ConflictsRequest(Read):
    entity: Name | None = None


@operation(transports=EVERYONE)
def recall_conflicts(view: View, given: ConflictsRequest) -> answers.Conflicts:
    """List the pairs of entities that contradict each other, unless either is superseded."""
    return view.conflicts(given.entity)


class ThinksRequest(Read):
    query: str = ""
    k: Count = 20
    types: list[ThinkType] = []
    open_only: bool = False


@operation(transports=EVERYONE)
def recall_thinks(view: View, given: ThinksRequest) -> answers.Thinks:
    """List thinks, which are dated remarks and todos written between `@@` lines, newest first."""
    return view.thinks(given.query, given.k, given.types, open_only=given.open_only)


class AnchorsRequest(Read):
    limit: Limit = 300


@operation(transports=EVERYONE)
def anchors(view: View, given: AnchorsRequest) -> answers.Anchored:
    """List the entities that have the most links and edges."""
    return view.anchors(min(given.limit, MAX_ROWS))


class LintRequest(Read):
    path: Name | None = None


@operation(transports=EVERYONE)
def lint(view: View, given: LintRequest) -> answers.Problems:
    """List the mistakes in properties and notation, for the vault, a folder or a note."""
    return view.lint(given.path)
