"""`edit` and `apply`: a change to a memory is previewed on this device, then written once."""

import hashlib
import os
import time
from typing import Literal

from msgspec import Struct

from laplasd.errors import LaplasdError
from laplasd.memory import journal, likeness, values
from laplasd.memory.block import MemoryBlock, Named
from laplasd.memory.caller import Caller
from laplasd.memory.corrections import is_streams_own
from laplasd.memory.headings import logged, stamp
from laplasd.memory.items import Item, Mentioned, not_waiting
from laplasd.memory.memories import add_memory, is_memory, text_of
from laplasd.memory.pending import PendingStore
from laplasd.memory.receipt import Receipt
from laplasd.vault import Vault
from laplasd_indexer import View
from laplasd_indexer.answers import EDITED, Graph, entities_named, keys, standing

Flavor = Literal["correction", "update", "append"]

ITEM = "edit:"
HITS_SEARCHED = 50


class MemoryChange(Struct):
    id: str
    label: str
    state: str  # a digest of the target when it was previewed
    before: str
    after: str


class Preview(Struct, kw_only=True):
    version: int = 1
    id: str
    time: float
    flavor: Flavor
    author: str | None
    changes: list[MemoryChange]

    @property
    def diff(self) -> str:
        return "\n".join(line for change in self.changes for line in _diff(change))


def closest_memories(view: View, text: str) -> list[str]:
    """Lists the memories in force that share words with the text, the closest first."""
    graph = view.graph
    hits = view.find(text, HITS_SEARCHED, any_word=True).cards
    found = (entity for hit in hits for entity in entities_named(graph, hit.id))
    return [entity for entity in found if is_editable(graph, entity)]


def first_on_subject(texts: dict[str, str], text: str) -> str:
    """Returns the id of the first memory that is about the same thing as the new text."""
    for name, memory in texts.items():
        if likeness.has_same_subject(memory, text):
            return name
    message = "No memory is about that. Send `entity` to choose one, or `remember` it as new."
    raise LaplasdError("not_found", message, list(texts))


def is_editable(graph: Graph, entity: str) -> bool:
    is_gone = standing.is_forgotten(graph, entity) or "superseded" in standing.flags(graph, entity)
    return is_memory(graph, entity) and not is_gone


def change_of(view: View, entity: str, text: str, flavor: Flavor) -> MemoryChange:
    graph = view.graph
    before = text_of(graph, entity)
    after = values.checked_text("A memory", f"{before}\n{text}" if flavor == "append" else text)
    if not text.strip() or after == before:
        raise LaplasdError("invalid", "That would change nothing. Send the text as it should be.")
    return MemoryChange(graph.id(entity), graph.label(entity), _state(view, entity), before, after)


def effect_on_note(graph: Graph, preview: Preview) -> str | None:
    """Says what an edit would do that is aimed at a note, whose text it cannot change."""
    found = [entity for each in preview.changes for entity in entities_named(graph, each.id)]
    if not (note := next((each for each in found if keys.path_of(each)), None)):
        return None
    label = graph.label(note)
    if preview.flavor == "append":
        return f"A remark will be attached to “{label}”. The note's text is kept as it is."
    return (
        f"The whole note “{label}” will be marked superseded by a new memory, and its text is "
        "kept as it is. Only `edit_note` changes a note's text."
    )


def keep(vault: Vault, changes: list[MemoryChange], flavor: Flavor, author: str | None) -> Preview:
    """Stores a preview, which waits in the check-in until it is applied."""
    name = os.urandom(6).hex()
    preview = Preview(id=name, time=time.time(), flavor=flavor, author=author, changes=changes)
    _store(vault).add(preview, waiting={each.id for each in _waiting(vault)})
    vault.announce_change()
    return preview


def waiting_items(vault: Vault) -> list[Item]:
    """Returns the check-in's item for each preview that waits."""
    waiting = _waiting(vault)
    with vault.index.view() as view:
        return [_item(preview, effect_on_note(view.graph, preview)) for preview in waiting]


def apply(caller: Caller, preview_id: str) -> Receipt:
    """Writes a preview, unless it is settled already or its target has changed."""
    vault, name = caller.vault, preview_id.strip().removeprefix(ITEM)
    with journal.write_lock(vault):
        preview = _store(vault).get(name)
        with vault.index.view() as view:
            verdicts = [each for each in logged(view.graph) if each.settles == ITEM + name]
        if any(preview is None or not each.is_undone for each in verdicts):
            raise LaplasdError("stale_preview", "That preview is settled. Send a new `edit`.")
        if preview is None:
            raise LaplasdError("not_found", "There is no such preview. Get one from `edit`.")
        with caller.view() as view:
            block = _block(view, preview, by_assistant=caller.by_assistant)
        receipt = journal.record(caller, block, preview.author)
        _store(vault).remove(name)
    return receipt


def settle(caller: Caller, item: str, *, is_accepted: bool) -> Receipt:
    """Writes the person's verdict to the override file, where no assistant can undo it."""
    with journal.write_lock(caller.vault):
        preview = next((each for each in _waiting(caller.vault) if ITEM + each.id == item), None)
        if preview is None:
            raise not_waiting(item)
        if not is_accepted:
            return journal.record(caller, MemoryBlock("reject", is_override=True, settles=item))
        with caller.view() as view:
            block = _block(view, preview, by_assistant=False)
        block.is_override = True
        return journal.record(caller, block, preview.author)


def _store(vault: Vault) -> PendingStore[Preview]:
    return PendingStore(vault.root, "previews", Preview)


def _waiting(vault: Vault) -> list[Preview]:
    with vault.index.view() as view:
        settled = {each.settles for each in logged(view.graph) if not each.is_undone}
    return [each for each in _store(vault).all() if ITEM + each.id not in settled]


def _item(preview: Preview, effect: str | None) -> Item:
    supersedes_note = effect and preview.flavor != "append"
    return Item(
        item=ITEM + preview.id,
        kind="edit",
        title=f"{preview.flavor.capitalize()}: {preview.changes[0].label}",
        detail=" ".join(filter(None, (preview.author and f"By {preview.author}.", effect))) or None,
        entities=[Mentioned(change.id, change.label) for change in preview.changes],
        diff=preview.diff,
        accept="Mark the note superseded, and keep its text" if supersedes_note else "Apply it",
        reject="Discard it",
    )


def _block(view: View, preview: Preview, *, by_assistant: bool) -> MemoryBlock:
    graph = view.graph
    block, taken = MemoryBlock("edit", settles=ITEM + preview.id), list[str]()
    for change in preview.changes:
        found = entities_named(graph, change.id)
        if len(found) != 1 or _state(view, found[0]) != change.state:
            message = f"“{change.label}” has changed since the preview. Send a new `edit`."
            raise LaplasdError("stale_preview", message)
        target = Named.of(graph, found[0])
        if not is_streams_own(graph, found[0]):
            if by_assistant:
                advice = "The edit waits for them in their check-in."
                raise LaplasdError("forbidden", f"“{change.label}” is a person's. {advice}")
            block.is_override = True
        if preview.flavor == "append" and not is_memory(graph, found[0]):
            added = change.after.removeprefix(f"{change.before}\n")
            block.think(target, "note", added, {"by": preview.author, "at": stamp(time.time())})
        else:
            memory = add_memory(graph, block, change.after, None, taken)
            taken.append(memory.label)
            block.set(memory, EDITED, preview.flavor)
            block.link(memory, "supersedes", target)
        block.subject = block.subject or target
    return block


def _state(view: View, entity: str) -> str:
    graph = view.graph
    fields = {key: stated.field.value for key, stated in graph.folded(entity).winners.items()}
    fields.pop(standing.DECAYED, None)
    text = view.read(entity).text if keys.is_note(entity) else ""
    state = repr((sorted(fields.items()), standing.flags(graph, entity), text))
    return hashlib.sha256(state.encode()).hexdigest()


def _diff(change: MemoryChange) -> list[str]:
    before, after = change.before.split("\n"), change.after.split("\n")
    is_added_to = after[: len(before)] == before
    old = [f"{' ' if is_added_to else '-'} {line}" for line in before]
    return old + [f"+ {line}" for line in after[len(before) * is_added_to :]]
