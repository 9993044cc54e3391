"""The operation that searches the notes."""

from typing import Annotated, Literal, cast

from msgspec import Meta, convert

from laplasd.errors import LaplasdError
from laplasd.ops.now import Now, read_now
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Count, Read, operation
from laplasd.ops.time_travel import find_deleted
from laplasd_indexer import answers
from laplasd_indexer.query import Search, Sort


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
def find(context: ReadContext, given: Find) -> answers.Hits:
    """Search the titles, properties and text of notes, canvases and PDFs, and files' names.

    Each hit has its line and a snippet; `read` gives the rest. It ranks by wording, so for all
    things of a kind use `match`, and for reasons `recall_why`.
    """
    if given.deleted and context.by_assistant:
        raise LaplasdError(
            "forbidden", "Only the person can search what they deleted. Ask them to."
        )
    if given.deleted or given.mode == "hybrid":
        found = (
            find_deleted(context, given.query, given.k, given.offset)
            if given.deleted
            else _find_hybrid(context, given)
        )
        brief = convert(found, answers.BriefHits, from_attributes=True) if given.brief else None
    else:
        now = read_now(given.now) if given.now else None
        with context.view() as view:
            search = Search(view.graph, view.corpus, given.query, given.sort, now=now)
            if not given.brief:
                return search.hits(given.k, given.offset)
            brief = search.brief_hits(given.k, given.offset)
    # An operation declares one result, and a brief hit's keys are some of a full one's.
    return cast(answers.Hits, brief) if brief else found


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
