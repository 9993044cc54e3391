"""Operations that read history."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec import Struct, field

from laplasd.history.errors import HistoryError
from laplasd.history.past import timeline
from laplasd.history.past.blame import Blamer
from laplasd.history.past.change_index import Commit
from laplasd.history.past.comparison import Comparison, compare
from laplasd.history.past.deleted import removed_text
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.repository import as_history_error
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Count, Name, OneEntity, Read, operation
from laplasd_indexer import NotFound
from laplasd_indexer.graph.cards import Card
from laplasd_indexer.index import answers
from laplasd_indexer.index.comparing import all_facts, statements_about
from laplasd_indexer.search.query import read_query
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.facts import Field
from laplasd_indexer.syntax.paths import is_note


class History(Read):
    entity: Name | None = None
    limit: Count = 1000


class Commits(Struct):
    commits: list[timeline.LogRow]
    truncated: bool


@operation()
def history(context: ReadContext, given: History) -> Commits:
    """The commits of the vault, a note or an entity, newest first and across renames."""
    change_index, settings = context.vault.past.change_index, context.vault.settings
    until = context.position.seq if context.position else 0
    if given.entity is None:
        rows = timeline.entries(change_index.changes(until), given.limit + 1)
        return Commits(rows[: given.limit], len(rows) > given.limit)
    try:
        with context.view() as view:
            card = view.expand(given.entity).card
            speaking = {each.path for each in statements_about(view, given.entity)}
        own, names = card.path if card.line == 1 else None, [card.label, *card.aliases]
    except NotFound:
        own, speaking, names = timeline.former_path(change_index, given.entity, settings), set(), []
        if own is None:
            raise
    changes = change_index.versions(own, until) if own else []
    for path in sorted(speaking - {own}):
        changes += timeline.changes_about(
            context.contents, change_index.versions(path, until), names, settings
        )
    changes.sort(key=lambda change: -change.commit.seq)
    rows = timeline.entries(changes, given.limit + 1)
    return Commits(rows[: given.limit], len(rows) > given.limit)


class Origin(Struct, kw_only=True):
    path: str
    line: int
    commit: str | None  # null until it is committed
    author: str | None
    time: str | None


class FieldOrigin(Origin):
    field: str
    value: Any


class EdgeOrigin(Origin):
    source: str
    source_label: str
    role: str
    target: str
    target_label: str


class Blame(Struct):
    fields: list[FieldOrigin]
    edges: list[EdgeOrigin]


@operation()
def blame(context: ReadContext, given: OneEntity) -> Blame:
    """The commit that first stated each field and edge as it stands."""
    with context.view() as view:
        statements = statements_about(view, given.entity)
    result, blamer = Blame([], []), _blamer(context)
    for each in statements:
        commit = blamer.origin(each) if blamer else None
        origin: dict[str, Any] = dict.fromkeys(("commit", "author", "time")) | (
            _stamp(commit) or {}
        )
        origin |= {"path": each.path, "line": each.written.line}
        if edge := each.edge:
            result.edges.append(
                EdgeOrigin(
                    edge.source,
                    edge.source_label,
                    edge.role,
                    edge.target,
                    edge.target_label,
                    **origin,
                )
            )
        elif isinstance(each.written, Field):
            result.fields.append(FieldOrigin(each.written.key, each.written.value, **origin))
    return result


def provenance(context: ReadContext, card: Card) -> dict[str, str] | None:
    """The last commit to its note or, without a note of its own, to state anything about it."""
    with suppress(HistoryError), as_history_error():  # `status` reports a repository that is amiss
        if context.position and card.path and card.line == 1:
            change = context.vault.past.change_index.last_change(card.path, context.position.seq)
            return _stamp(change.commit if change else None)
        if blamer := _blamer(context):
            with context.view() as view:
                statements = statements_about(view, card.id)
                mentions = [] if statements else view.links(card.id).backlinks[:1]
            fields = [each for each in statements if not each.edge]
            commits = [blamer.origin(each) for each in fields or statements[:1]]
            changes = (
                context.vault.past.change_index.last_change(each.path, blamer.at.seq)
                for each in mentions
            )
            return _stamp(
                max(filter(None, [*commits, *(c and c.commit for c in changes)]), default=None)
            )
    return None


def _blamer(context: ReadContext) -> Blamer | None:
    vault = context.vault
    return (
        Blamer(context.contents, vault.past.change_index, vault.settings, context.position)
        if context.position
        else None
    )


def _stamp(commit: Commit | None) -> dict[str, str] | None:
    return (
        {"commit": commit.sha, "author": commit.author, "time": commit.iso_time} if commit else None
    )


class Diff(Read, kw_only=True):
    start: Name = field(name="from")
    to: Name | None = None  # the present, committed or not


@operation()
def diff(context: ReadContext, given: Diff) -> Comparison:
    """The entities, fields, edges and lines that differ between two moments."""
    vault = context.vault
    sides = ReadContext(vault, given.start), ReadContext(vault, given.to or given.at)
    facts = []
    for side in sides:
        with side.view() as view:
            facts.append(all_facts(view))
    old = TreeSource(sides[0].contents, sides[0].commit)
    new = TreeSource(sides[1].contents, sides[1].commit, old) if sides[1].commit else None
    digests = new.digests if new else vault.index.digests()
    differing = {
        path for path, _ in old.digests.items() ^ digests.items() if is_note(path, vault.settings)
    }
    limit = vault.settings.max_note_bytes
    return compare(
        facts[0],
        facts[1],
        sorted(differing),
        _reader(old, limit),
        _reader(new or vault.folder, limit),
    )


def _reader(source: Source, limit: int) -> Callable[[str], bytes]:
    def read(path: str) -> bytes:
        try:
            return source.read(path, limit)
        except OSError:
            return b""

    return read


def find_deleted(context: ReadContext, query: str, k: int, offset: int) -> answers.Hits:
    def still_stands(line: str) -> bool:
        with context.view() as view:
            phrase = " ".join(line.translate(dict.fromkeys(map(ord, '"“”'), " ")).split())
            return any(hit.highlights for hit in view.find(f'"{phrase}"', k=1).cards)

    changes = context.vault.past.change_index.changes(
        context.position.seq if context.position else 0
    )
    hits = removed_text(
        context.contents, changes, read_query(query), context.vault.settings, still_stands
    )
    return answers.Hits(list(islice(hits, offset, offset + k)))
