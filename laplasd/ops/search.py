"""Operations that search the notes, and that list entities and tasks."""

from typing import Annotated, Any, Literal, cast

from msgspec import Meta, convert

from laplasd.errors import LaplasdError
from laplasd.ops.read_context import ReadContext
from laplasd.ops.recent import file_times
from laplasd.ops.table import EVERYONE, Count, Limit, Name, Now, Read, operation, read_now
from laplasd.ops.time_travel import find_deleted
from laplasd_indexer import Criteria
from laplasd_indexer.query import TIME_KEYS, Flag, Sort, Which
from laplasd_indexer.results import BriefHits, Hits, MatchResult, OpenThings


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
    brief: Annotated[
        bool,
        Meta(
            description="Cards hold only id, label, path, line, score, snippet, highlights, flags."
        ),
    ] = False
    now: Now | None = None
    deleted: Annotated[bool, Meta(description="For the person alone.")] = False
    mode: Annotated[
        Literal["lexical", "hybrid"],
        Meta(description="hybrid also searches by meaning, if the semantic layer is on."),
    ] = "lexical"


@operation(tier="conditional", transports=EVERYONE)
def find(context: ReadContext, given: Find) -> Hits:
    """Search the titles, properties and text of notes, canvases and attachments, and file names.

    Each hit has its line and a snippet; `read` gives the rest. It ranks by wording, so for all
    things of a kind use `match`, and for reasons `recall_why`.
    """
    if given.deleted and context.by_assistant:
        raise LaplasdError(
            "forbidden", "Only the person can search what they deleted. Ask them to."
        )
    unread = context.unread_attachments(given.fresh)
    if given.deleted or given.mode == "hybrid":
        found = (
            find_deleted(context, given.query, given.k, given.offset)
            if given.deleted
            else _find_hybrid(context, given)
        )
        brief = convert(found, BriefHits, from_attributes=True) if given.brief else None
    else:
        now = read_now(given.now) if given.now else None
        with context.view() as view:
            search = view.find_briefly if given.brief else view.find
            found = cast(Hits, search(given.query, given.k, given.offset, sort=given.sort, now=now))
        brief = None
    (brief or found).notices.extend(unread)
    # An operation declares one result, and a brief hit's keys are some of a full one's.
    return cast(Hits, brief) if brief else found


def _find_hybrid(context: ReadContext, given: Find) -> Hits:
    semantic = context.vault.layers.semantic()
    from laplasd.inferred import hybrid
    from laplasd.inferred.semantic import Asked

    if given.sort not in (None, "relevance"):
        raise LaplasdError("invalid", "A search by meaning has only one order. Leave out `sort`.")
    if given.fresh:
        semantic.catch_up()
    words = hybrid.words_of(given.query)[0]
    is_asked = words.strip() and semantic.models.is_ready
    nearest = Asked(semantic, words).nearest() if is_asked else ()
    pending = semantic.pending()
    with context.view() as view:
        found = hybrid.fused(view, given.query, nearest, given.k, given.offset)
    if pending:
        found.notices.append(f"The model has yet to read {pending:,} of the notes.")
    return found


class Scoped(Read):
    in_endeavor: Annotated[Name | None, Meta(description="Only within this project.")] = None
    limit: Limit = 200
    now: Now | None = None


class MatchRequest(Scoped):
    type: Name | None = None
    layer: Literal["knowing", "subject"] | None = None
    flags: list[Flag] = []
    role: Name | None = None
    target_type: Name | None = None
    fields: Annotated[dict[str, Any], Meta(description="Values that it must have.")] = {}
    where: Annotated[
        list[Name],
        Meta(description="Such as `rating >= 7`, `due < today`, `modified = last week`."),
    ] = []
    tags: list[Name] = []
    folder: Name | None = None
    sort: Annotated[Name | None, Meta(description="A field's key; `-date` is newest first.")] = None
    tasks: Annotated[
        Which | None, Meta(description="List tasks; `where` and `sort` apply to them.")
    ] = None


@operation(transports=EVERYONE)
def match(context: ReadContext, given: MatchRequest) -> MatchResult:
    """List every entity or task that meets all the given criteria: a full list, not a ranking.

    Use it for "all decisions in project P", "books rated over 7" or "tasks due this week". `role`
    and `target_type` ask for an edge that leaves the entity. A task has `due`, `scheduled`,
    `start`, `completed` and `priority`; every note has `created` and `modified`.
    """
    criteria = Criteria(**{name: getattr(given, name) for name in Criteria.__struct_fields__})
    asked, now = " ".join([*given.where, given.sort or ""]).casefold(), read_now(given.now)
    times_of = file_times(context) if any(key in asked for key in TIME_KEYS) else None
    with context.view() as view:
        if given.tasks:
            return view.tasks(criteria, given.tasks, given.limit, now=now, times_of=times_of)
        return view.match(criteria, given.limit, now=now, times_of=times_of)


@operation(transports=EVERYONE)
def recall_open(context: ReadContext, given: Scoped) -> OpenThings:
    """List what is unsettled: open questions, blockers, todos, and tasks by urgency."""
    now, times_of = read_now(given.now), file_times(context)
    with context.view() as view:
        return view.open_questions(given.in_endeavor, limit=given.limit, now=now, times_of=times_of)
