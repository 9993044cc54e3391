"""Operations that read the graph or the text."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from laplasd.errors import LaplasdError
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Count, Name, OneEntity, Read, operation
from laplasd.ops.time_travel import find_deleted, provenance
from laplasd_indexer import Criteria
from laplasd_indexer.graph.linking import Links
from laplasd_indexer.graph.matching import Flag
from laplasd_indexer.graph.why import WhyChain
from laplasd_indexer.index import answers
from laplasd_indexer.index.tasks import Which
from laplasd_indexer.index.view import MAX_ROWS, InternalView
from laplasd_indexer.search.query import Sort

Limit = Annotated[int, Meta(ge=0)]  # the answer stops at MAX_ROWS, and `total` says so
ThinkType = Literal["question", "decision", "todo", "hypothesis", "insight", "note"]


class Find(Read):
    query: Annotated[
        str,
        Meta(
            description='Words or a whole question. Also "a phrase", OR, -word, /regex/, path:, '
            "tag:, type:, is:open, after:2026-03, and [key:value] for a property."
        ),
    ]
    k: Count = 10
    offset: Annotated[int, Meta(ge=0, le=100_000)] = 0
    sort: Sort | None = None
    deleted: Annotated[bool, Meta(description="For the person alone.")] = False
    mode: Annotated[
        Literal["lexical", "hybrid"],
        Meta(description="hybrid also searches by meaning, if the semantic layer is on."),
    ] = "lexical"


@operation(tier="conditional", transports=EVERYONE)
def find(context: ReadContext, given: Find) -> answers.Hits:
    """Search the titles, properties and text of notes, canvases and PDFs.

    Each hit has its line and a snippet; `read` gives the rest. It ranks by wording, so for all
    things of a kind use `match`, and for reasons `recall_why`.
    """
    if given.deleted and context.by_assistant:
        raise LaplasdError(
            "forbidden", "Only the person can search what they deleted. Ask them to."
        )
    if given.deleted:
        return find_deleted(context, given.query, given.k, given.offset)
    if given.mode == "hybrid":
        return _find_hybrid(context, given)
    with context.view() as view:
        return view.find(given.query, given.k, given.offset, sort=given.sort)


def _find_hybrid(context: ReadContext, given: Find) -> answers.Hits:
    semantic = context.vault.layers.semantic()
    from laplasd.inferred import hybrid

    if given.sort not in (None, "relevance"):
        raise LaplasdError("invalid", "A search by meaning has only one order. Leave out `sort`.")
    if given.fresh:
        semantic.catch_up()
    words = hybrid.words_of(given.query)[0]
    near = (
        semantic.nearest(words, 3 * hybrid.DEPTH + given.offset + given.k) if words.strip() else []
    )
    pending = semantic.pending()
    with context.view() as view:
        found = hybrid.fused(view, given.query, near, given.k, given.offset)
    if pending:
        found.notices.append(f"The model has yet to read {pending:,} of the notes.")
    return found


class ReadText(OneEntity):
    heading: Name | None = None
    lines: tuple[int, int] | None = None


@operation(transports=EVERYONE)
def read(view: InternalView, given: ReadText) -> answers.Text:
    """A note's text: all of it, the section under `heading`, or `lines` as [first, last]."""
    return view.read(given.entity, given.heading, given.lines)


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


class Why(OneEntity):
    depth: Limit = 6


@operation(transports=EVERYONE)
def recall_why(view: InternalView, given: Why) -> WhyChain:
    """Why something was decided or believed: what it came out of, every parent before its child.

    It follows only links that someone recorded, so an empty chain means none was. `beside` holds
    what contradicts or replaces a member of the chain.
    """
    return view.why(given.entity, given.depth)


class Scoped(Read):
    in_endeavor: Name | None = None


class Match(Scoped):
    type: Name | None = None
    layer: Literal["knowing", "subject"] | None = None
    flags: list[Flag] = []
    role: Name | None = None
    target_type: Name | None = None
    fields: Annotated[dict[str, Any], Meta(description="Values that it must have.")] = {}
    where: Annotated[
        list[Name], Meta(description="Comparisons such as `rating >= 7` or `date < 2026-04`.")
    ] = []
    tags: list[Name] = []
    folder: Name | None = None
    sort: Annotated[Name, Meta(description="A field's key; `-date` is newest first.")] | None = None
    tasks: Annotated[Which, Meta(description="List these tasks of the matching notes.")] | None = (
        None
    )
    limit: Limit = 200


@operation(transports=EVERYONE)
def match(view: InternalView, given: Match) -> answers.Matches:
    """List every entity of which all that is given holds: a complete answer, not a ranking.

    Use it for "all decisions in project P" or "books rated over 7". `role` and `target_type` ask
    for an edge that leaves the entity.
    """
    criteria = Criteria(**{name: getattr(given, name) for name in Criteria.__struct_fields__})
    if given.tasks:
        return view.tasks(criteria, given.tasks, given.limit)
    return view.match(criteria, given.limit)


@operation(transports=EVERYONE)
def recall_open(view: InternalView, given: Scoped) -> answers.Thinks:
    """What is unsettled: every open question and blocker, and open todos. Search cannot tell."""
    return view.open_questions(given.in_endeavor)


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
