"""Operations that list entities and tasks."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from laplasd.ops.file_times import file_times
from laplasd.ops.now import Now, read_now
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Limit, Name, Read, operation
from laplasd_indexer import Criteria, View
from laplasd_indexer.answers import TIME_KEYS, Flag, MatchResult, OpenThings, Which


class Scoped(Read):
    in_endeavor: Annotated[Name, Meta(description="Only within this project.")] | None = None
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
    sort: Annotated[Name, Meta(description="A field's key; `-date` is newest first.")] | None = None
    tasks: (
        Annotated[Which, Meta(description="List tasks; `where` and `sort` apply to them.")] | None
    ) = None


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
def recall_open(view: View, given: Scoped) -> OpenThings:
    """List what is unsettled: open questions, blockers and todos, and tasks with overdue first."""
    return view.open_questions(given.in_endeavor, limit=given.limit, now=read_now(given.now))
