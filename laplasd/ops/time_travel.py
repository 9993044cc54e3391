"""Operations that read history: the log, blame, differences, and search in deleted text."""

from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from msgspec import Struct

from laplasd.history.errors import HistoryError
from laplasd.history.past import timeline
from laplasd.history.past.blame import Blamer
from laplasd.history.past.change_index import Commit
from laplasd.history.past.comparison import Comparison, compare
from laplasd.history.past.deleted import deleted_text
from laplasd.history.repository import as_history_error
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Count, Name, operation
from laplasd.redaction.fingerprints import read_or_empty
from laplasd_indexer import NotFound, View, differing
from laplasd_indexer.notes import Field
from laplasd_indexer.paths import is_note
from laplasd_indexer.query import read_query
from laplasd_indexer.results import Card, Hits


@operation()
def history(
    context: ReadContext, entity: Name | None = None, limit: Count = 1000
) -> timeline.Commits:
    """List the commits of the vault, a note or an entity, newest first and across renames."""
    past, settings = context.vault.past, context.vault.settings
    if entity is None:
        until = context.position.seq if context.position else 0
        return timeline.page(past.change_index.changes(until, timeline.MAX_PATHS), limit)
    try:
        with context.view() as view:
            card = view.expand(entity).card
            describing = {each.path for each in view.statements_about(entity)}
    except NotFound:
        if not (own := former_path(context, entity)):
            raise
        return timeline.page(context.follow(own)[0], limit)
    # A deleted note lives on as a name for as long as another note links to it.
    own = card.path if card.line == 1 else None if card.path else former_path(context, card.label)
    changes = context.follow(own)[0] if own else []
    for path in sorted(describing - {own}):
        versions = past.versions(context.contents, path, context.position)
        names = [card.label, *card.aliases]
        changes += timeline.changes_about(past, context.contents, versions, names, settings)
    changes.sort(key=lambda change: -change.commit.seq)
    return timeline.page(changes, limit)


def former_path(context: ReadContext, name: str) -> str | None:
    vault = context.vault
    return context.position and timeline.former_path(vault.past.change_index, name, vault.settings)


class Origin(Struct, kw_only=True):
    """Where a field or an edge is written, and the commit that first wrote it so."""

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
def blame(context: ReadContext, entity: Name) -> Blame:
    """Name the commit that first gave each field and edge of an entity its present value."""
    with context.view() as view:
        statements = view.statements_about(entity)
    result, blamer = Blame([], []), _blamer(context)
    for each in statements:
        commit = blamer.origin(each) if blamer else None
        origin: dict[str, Any] = _attribution(commit) or dict.fromkeys(("commit", "author", "time"))
        origin |= {"path": each.path, "line": each.written.line}
        if edge := each.edge:
            ends = (edge.source, edge.source_label, edge.role, edge.target, edge.target_label)
            result.edges.append(EdgeOrigin(*ends, **origin))
        elif isinstance(each.written, Field):
            result.fields.append(FieldOrigin(each.written.key, each.written.value, **origin))
    return result


def provenance(context: ReadContext, card: Card) -> dict[str, str] | None:
    """Returns the last commit to an entity's note or, if it has none, to its fields."""
    with suppress(HistoryError), as_history_error():  # `status` reports a repository that is amiss
        if context.position and card.path and card.line == 1:
            change = context.vault.past.change_index.last_change(card.path, context.position.seq)
            return _attribution(change.commit if change else None)
        if blamer := _blamer(context):
            with context.view() as view:
                statements = view.statements_about(card.id)
                mentions = [] if statements else view.links(card.id).backlinks[:1]
            fields = [each for each in statements if not each.edge]
            commits = [blamer.origin(each) for each in fields or statements[:1]]
            last_change = context.vault.past.change_index.last_change
            changes = filter(None, (last_change(each.path, blamer.at.seq) for each in mentions))
            commits += (change.commit for change in changes)
            return _attribution(max(filter(None, commits), default=None))
    return None


def _blamer(context: ReadContext) -> Blamer | None:
    vault, at = context.vault, context.position
    return Blamer(vault.past, context.contents, vault.settings, at) if at else None


def _attribution(commit: Commit | None) -> dict[str, str] | None:
    return commit and {"commit": commit.sha, "author": commit.author, "time": commit.iso_time}


@operation()
def diff(
    context: ReadContext,
    from_: Name,
    to: Name | None = None,  # the present, committed or not
) -> Comparison:
    """List the entities, fields, edges and lines that differ between two moments."""
    vault = context.vault
    sides = ReadContext(vault, from_), ReadContext(vault, to) if to else context
    with sides[0].view() as view:
        before = view.derived(View.field_digests)
    with sides[1].view() as view:
        same = {path for path, _ in before & view.derived(View.field_digests)}
        later = view.all_facts(but=same)
    new = vault.past.files(sides[1].contents, sides[1].commit) if sides[1].commit else None
    with sides[0].view() as view:
        earlier = view.all_facts(but=same)
    old = vault.past.files(sides[0].contents, sides[0].commit)
    changed = differing(old.digests, new.digests if new else vault.index.digests())
    notes = sorted(path for path in changed if is_note(path, vault.settings))
    limit = vault.settings.max_note_bytes
    readers = (partial(read_or_empty, files, limit=limit) for files in (old, new or vault.folder))
    return compare(earlier, later, notes, *readers)


def find_deleted(context: ReadContext, query: str, k: int, offset: int) -> Hits:
    """Searches the text that was removed, newest first. If none has the words, it allows slips."""

    def holders(line: str) -> list[str]:
        with context.view() as view:
            phrase = " ".join(line.translate(dict.fromkeys(map(ord, '"“”'), " ")).split())
            return [hit.found_in for hit in view.find(f'"{phrase}"', k=20).cards if hit.highlights]

    vault, until = context.vault, context.position.seq if context.position else 0
    found = Hits([])
    vault.catch_up()
    pending = [] if context.commit else vault.past.uncommitted(context.contents)
    on_disk = partial(read_or_empty, vault.folder, limit=vault.settings.max_note_bytes)
    sought = (context.contents, vault.past.change_index, until, read_query(query), vault.settings)
    search = partial(deleted_text, *sought, holders, found.notices, pending, on_disk)
    hits = list(islice(search(False), offset + k)) or islice(search(True), offset + k)
    found.cards += islice(hits, offset, None)
    return found
