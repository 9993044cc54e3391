"""The receipt of a change. It is made by parsing what was written, so it cannot claim more."""

import difflib
import os
from collections import Counter
from typing import Any

from msgspec import Struct

from laplasd.changes import items
from laplasd.changes.change import Caller, Change, Edit
from laplasd.editing.note_text import NoteText
from laplasd_indexer import View, paths
from laplasd_indexer.names import comparable, path_of
from laplasd_indexer.notes import ALIAS_KEYS, Edge, Field, field_identity, is_name, parse
from laplasd_indexer.results import EdgeKey

PLAIN_LINK = "link"  # the role that a receipt gives to a link that states no edge
MAX_DIFFS = 200  # files


class LinkRow(Struct):
    source: str
    role: str
    target: str
    target_id: str | None


class AddedFact(Struct):
    entity: str
    field: str
    value: Any


class Winner(Struct):
    value: Any
    path: str
    line: int


class Shadowed(Struct):
    """A value that was written, but that a statement of higher rank overrides."""

    field: str  # or an edge's role
    value: str
    path: str
    line: int
    winner: Winner | None  # None where a person has retracted it


class Receipt(Struct, kw_only=True):
    sha: str | None
    reason: str | None  # why there is no commit, or why nothing changed
    op: str | None  # what `undo` takes; null if nothing changed
    id: str | None
    space: str
    path: str | None = None
    line: int | None = None
    entities: int = 0
    fields: int = 0
    edges: int = 0
    thinks: int = 0
    links: list[LinkRow] = []
    shadowed: list[Shadowed] = []
    waiting: list[str] = []  # the check-in items that it made
    unresolved: list[str] = []  # the names that it links to, and that have no note or fields
    lmd: str = ""
    # Only a write to a note fills these in.
    paths: list[str] = []
    diff: str = ""
    facts: list[AddedFact] = []


def empty(caller: Caller) -> Receipt:
    space = os.path.basename(caller.vault.root)
    return Receipt(sha=None, reason=None, op=None, id=None, space=space)


def of_nothing(caller: Caller, change: Change) -> Receipt:
    found = empty(caller)
    found.reason = f"Nothing changed: {change.if_unchanged}."
    found.path = change.edits[0].path if change.edits else None
    if change.subject and change.subject.entity:
        with caller.view() as view:
            found.id = view.id(change.subject.entity)
    return found


def of_edits(caller: Caller, change: Change) -> Receipt:
    """Describes a change's edits as far as the caller may see them.

    Call it before they are made, since the redacted view knows withheld notes by their names.
    """
    found, diffs = empty(caller), list[str]()
    for edit in change.edits:
        if not edit.has_effect or edit.path.startswith("laplas/streams/"):
            continue
        if len(diffs) >= MAX_DIFFS and not caller.by_assistant:
            found.paths.append(edit.path)
            continue
        before, after = map(caller.redact, (edit.source, edit.path), edit.data(caller))
        seems_unchanged = caller.by_assistant and before == after and not edit.old_path
        if before is None or after is None or seems_unchanged:
            continue
        found.paths.append(edit.path)
        diffs.append(diff(edit, before, after))
        if edit is change.edits[0]:
            found.path = edit.path
            if not edit.old_path and paths.is_note(edit.path, caller.vault.settings):
                with caller.view() as view:
                    _add_meaning(found, view, edit.path, [before, after])
    found.diff = "\n".join(diffs)
    return found


def diff(edit: Edit, before: bytes, after: bytes) -> str:
    """Returns the unified diff of one file. That of a binary file only names it."""
    is_new = edit.is_new or edit.before is None
    lines = [
        f"--- {'/dev/null' if is_new else edit.source}",
        f"+++ {'/dev/null' if edit.after is None else edit.path}",
    ]
    if b"\0" not in before + after:
        old, new = ([] if is_new else before.splitlines()), after.splitlines()
        hunks = list(difflib.diff_bytes(difflib.unified_diff, old, new, n=2, lineterm=b""))[2:]
        lines += (line.decode(errors="replace") for line in hunks)
    return "\n".join(lines)


def subject(caller: Caller, change: Change) -> str:
    """Returns a commit's subject. It names no withheld note, since messages travel with packs."""
    redactor, first = caller.vault.committer.censor(), change.edits[0]
    sides = zip((first.source, first.path), first.data(caller), strict=True)
    if redactor and all(redactor.redact(path, data) is not None for path, data in sides):
        return " ".join((change.title or change.headline).split())
    return "Change a note"


def with_statements(found: Receipt, view: View) -> Receipt:
    """Adds what the receipt's block states, now that the graph holds it."""
    path = found.path or ""
    facts = parse(path, found.lmd, view.settings)[0]
    entities = {ref: view.denote(ref, path) or "" for ref in facts.refs}
    ids = {ref: view.id(entity) for ref, entity in entities.items() if view.exists(entity)}
    found.id = ids.get(facts.refs[0]) if facts.refs else None
    found.entities, found.fields = len(facts.refs), len(facts.fields)
    found.edges, found.thinks = len(facts.edges), len(facts.thinks)

    def shadow(key: str, value: str, stated: Field | Edge, winner: Winner | None) -> None:
        line = (found.line or 1) + stated.line - 1
        found.shadowed.append(Shadowed(key, value, path, line, winner))

    for field in (each for each in facts.fields if each.subject in ids):
        entity, identity = entities[field.subject], field_identity(field.key)
        standing_value = view.folded(entity).winners.get(identity)
        if identity == items.PROPOSED_ALIAS:
            found.waiting.append(items.item_id("alias", view.id(entity), field.value))
        elif standing_value is None:
            shadow(field.key, field.value, field, None)
        elif identity not in ALIAS_KEYS:
            where, won = standing_value
            if where != path and comparable(won.value) != comparable(field.value):
                shadow(field.key, field.value, field, Winner(won.value, where, won.line))
    for edge in facts.edges:
        source, target = _ends(edge)
        found.links.append(LinkRow(source, edge.role, target, ids.get(target)))
        ends = (ref for ref in (source, target) if not is_defined(view, entities[ref]))
        found.unresolved += (ref for ref in ends if ref not in found.unresolved)
        key = EdgeKey.of(entities[source], edge.role, entities[target], inverse=False)
        if source not in ids or target not in ids:
            continue
        if not view.stated(key):
            shadow(edge.role, target, edge, None)
        elif view.is_waiting(key):
            found.waiting.append(items.edge_item(view, key))
    return found


def _add_meaning(receipt: Receipt, view: View, path: str, texts: list[bytes]) -> None:
    old, new = (NoteText(path, t.decode(errors="replace"), view.settings).facts for t in texts)
    blocks = {block.ref: block.label for facts in (old, new) for block in facts.blocks if block.ref}

    def name(ref: str) -> str:
        return ref if is_name(ref) else blocks.get(ref, new.label)

    def id_of(ref: str) -> str | None:
        entity = view.denote(ref, path) if is_name(ref) else path
        if entity and is_defined(view, entity):
            return view.id(entity)
        return view.file_for(ref, path)

    old_fields = {(name(each.subject), each.key, repr(each.value)) for each in old.fields}
    for field in new.fields:
        if (name(field.subject), field.key, repr(field.value)) not in old_fields:
            receipt.facts.append(AddedFact(name(field.subject), field.key, field.value))
    old_edges = {(name(each.subject), each.role, each.target) for each in old.edges}
    edges = [e for e in new.edges if (name(e.subject), e.role, e.target) not in old_edges]
    for edge in edges:
        source, target = _ends(edge)
        receipt.links.append(LinkRow(name(source), edge.role, name(target), id_of(target or path)))
    old_links, new_links = (Counter(n.ref for n in f.outline().links if n.ref) for f in (old, new))
    for ref in new_links - old_links:
        if id_of(ref) is None and ref != new.label:
            receipt.unresolved.append(ref)
        elif all(edge.target != ref for edge in edges):
            receipt.links.append(LinkRow(new.label, PLAIN_LINK, ref, id_of(ref)))
    receipt.fields, receipt.edges = len(receipt.facts), len(edges)


def _ends(edge: Edge) -> tuple[str, str]:
    return (edge.target, edge.subject) if edge.inverse else (edge.subject, edge.target)


def is_defined(view: View, entity: str) -> bool:
    """Tells whether an entity is more than a name that something links to."""
    return bool(path_of(entity)) or entity in view.stated_fields
