"""Operations that list entities and tasks."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from laplasd.ops.table import EVERYONE, Limit, Name, Read, operation
from laplasd_indexer import Criteria
from laplasd_indexer.graph.matching import Flag
from laplasd_indexer.index import answers
from laplasd_indexer.index.tasks import Which
from laplasd_indexer.index.view import InternalView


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
