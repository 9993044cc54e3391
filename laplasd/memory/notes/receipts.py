"""Builds the receipt of a write to notes: its diff, and the links, facts and edges that it adds."""

import difflib
from collections import Counter
from collections.abc import Iterator

from laplasd.editing.note_text import NoteText, split_lines
from laplasd.memory.caller import Caller
from laplasd.memory.notes.changes import TextChange, Write
from laplasd.memory.receipt import AddedFact, LinkRow, Receipt, is_defined, space_of
from laplasd_indexer.answers import Graph
from laplasd_indexer.notes import is_name

PLAIN_LINK = "link"  # the role that a receipt gives to a link that states no edge


def receipt_of(caller: Caller, write: Write) -> Receipt:
    """Describes a write as far as the caller may see it. `op` and `sha` are left empty."""
    shown = list(_shown_changes(caller, write))
    receipt = Receipt(sha=None, reason=None, op=None, id=None, space=space_of(caller.vault))
    receipt.paths = [change.path for change in shown]
    receipt.diff = "\n".join(line for change in shown for line in _diff(change))
    if shown and shown[0].path == write.path:
        receipt.path = write.path
        with caller.view() as view:
            if not shown[0].old_path:
                _add_meaning(receipt, view.graph, shown[0])
    return receipt


def diff_of(write: Write) -> str:
    """Returns the unified diff with nothing withheld, for the person."""
    return "\n".join(line for change in write.changes for line in _diff(change))


def _shown_changes(caller: Caller, write: Write) -> Iterator[TextChange]:
    for change in write.changes:
        before = caller.redact(change.source, (change.before or "").encode())
        after = caller.redact(change.path, (change.after or "").encode())
        if before is None or after is None or change.path.startswith("laplas/streams/"):
            continue
        if before != after or change.old_path:
            yield TextChange(
                change.path,
                None if change.before is None else before.decode(),
                None if change.after is None else after.decode(),
                change.old_path,
                change.is_new,
            )


def _diff(change: TextChange) -> Iterator[str]:
    old_text = None if change.is_new else change.before
    before, after = (
        split_lines(text.removesuffix("\n").removesuffix("\r")) if text else []
        for text in (old_text, change.after)
    )
    yield f"--- {'/dev/null' if old_text is None else change.source}"
    yield f"+++ {'/dev/null' if change.after is None else change.path}"
    lines = difflib.unified_diff(before, after, lineterm="", n=2)
    yield from list(lines)[2:]  # its own two header lines are left out where no line differs


def _add_meaning(receipt: Receipt, graph: Graph, change: TextChange) -> None:
    path = change.path
    old, new = (
        NoteText(path, t or "", graph.settings).facts for t in (change.before, change.after)
    )
    blocks = {block.ref: block.label for facts in (old, new) for block in facts.blocks if block.ref}

    def name(ref: str) -> str:
        return ref if is_name(ref) else blocks.get(ref, new.label)

    def id_of(ref: str) -> str | None:
        entity = graph.resolver.denote(ref, path) if is_name(ref) else path
        if entity and is_defined(graph, entity):
            return graph.id(entity)
        return graph.resolver.file_for(ref, path)

    old_fields = {(name(each.subject), each.key, repr(each.value)) for each in old.fields}
    for field in new.fields:
        if (name(field.subject), field.key, repr(field.value)) not in old_fields:
            receipt.facts.append(AddedFact(name(field.subject), field.key, field.value))
    old_edges = {(name(each.subject), each.role, each.target) for each in old.edges}
    edges = [e for e in new.edges if (name(e.subject), e.role, e.target) not in old_edges]
    for edge in edges:
        source, target = (
            (edge.target, edge.subject) if edge.inverse else (edge.subject, edge.target)
        )
        receipt.links.append(LinkRow(name(source), edge.role, name(target), id_of(target or path)))
    old_links, new_links = (Counter(n.ref for n in f.outline().links if n.ref) for f in (old, new))
    for ref in new_links - old_links:
        if id_of(ref) is None and ref != new.label:
            receipt.unresolved.append(ref)
        elif all(edge.target != ref for edge in edges):
            receipt.links.append(LinkRow(new.label, PLAIN_LINK, ref, id_of(ref)))
    receipt.fields, receipt.edges = len(receipt.facts), len(edges)
