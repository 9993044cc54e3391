"""`edit` and `apply`: a change is previewed on this device, then written once."""

import hashlib
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from laplasd.errors import LaplasdError
from laplasd.memory import journal, values
from laplasd.memory.block import MemoryBlock, Named
from laplasd.memory.caller import Caller
from laplasd.memory.corrections import is_streams_own
from laplasd.memory.headings import logged, stamp
from laplasd.memory.memories import add_memory, is_memory, text_of
from laplasd.memory.receipt import Receipt
from laplasd.system import filesystem, locations, state_files
from laplasd_indexer.graph import keys, standing
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.lookup import entities_named
from laplasd_indexer.graph.losses import EDITED
from laplasd_indexer.index.view import InternalView

Flavor = Literal["correction", "update", "append"]

ITEM = "edit:"
MAX_WAITING = 500
SEARCHED = 50


class Change(Struct):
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
    changes: list[Change]

    @property
    def diff(self) -> str:
        return "\n".join(line for change in self.changes for line in _diff(change))


def closest_memories(view: InternalView, text: str) -> list[str]:
    """Those that still stand, by wording."""
    graph = view.graph
    hits = view.find(text, SEARCHED, any_word=True).cards
    found = (entity for hit in hits for entity in entities_named(graph, hit.id))
    return [entity for entity in found if is_editable(graph, entity)]


def is_editable(graph: Graph, entity: str) -> bool:
    is_gone = standing.is_forgotten(graph, entity) or "superseded" in standing.flags(graph, entity)
    return is_memory(graph, entity) and not is_gone


def change_of(view: InternalView, entity: str, text: str, flavor: Flavor) -> Change:
    graph = view.graph
    before = text_of(graph, entity)
    after = values.checked_text("A memory", f"{before}\n{text}" if flavor == "append" else text)
    if not text.strip() or after == before:
        raise LaplasdError("invalid", "That would change nothing. Send the text as it should be.")
    return Change(graph.id(entity), graph.label(entity), _state(view, entity), before, after)


def keep(root: str, changes: list[Change], flavor: Flavor, author: str | None) -> Preview:
    locations.make_private(str(_folder(root)))
    if len(os.listdir(_folder(root))) >= MAX_WAITING:
        advice = "Ask the person to settle some with `laplasd checkin`."
        raise LaplasdError("too_large", f"{MAX_WAITING} edits are waiting already. {advice}")
    name = os.urandom(6).hex()
    preview = Preview(id=name, time=time.time(), flavor=flavor, author=author, changes=changes)
    filesystem.write_durably(f"{_folder(root)}/{name}.json", msgspec.json.encode(preview))
    return preview


def waiting(root: str) -> list[Preview]:
    found = (_read(file) for file in _folder(root).glob("*.json"))
    return sorted(filter(None, found), key=lambda preview: preview.time)


def discard(root: str, preview_id: str) -> None:
    state_files.write(f"{_folder(root)}/{preview_id}.json", None)


def apply(caller: Caller, preview_id: str) -> Receipt:
    root, name = caller.vault.root, preview_id.strip().removeprefix(ITEM)
    with journal.write_lock(caller.vault):
        preview = _read(_folder(root) / f"{name}.json") if re.fullmatch(r"\w+", name) else None
        with caller.view() as view:
            if any(each.settles == ITEM + name for each in logged(view.graph)):
                discard(root, name)  # a crash may have left it
                raise LaplasdError(
                    "stale_preview", "That preview is applied already. Send a new `edit`."
                )
            if preview is None:
                raise LaplasdError("not_found", "There is no such preview. Get one from `edit`.")
            entry = _entry(view, preview, by_assistant=caller.by_assistant)
        receipt = journal.record(caller, entry, preview.author)
        discard(root, name)
    return receipt


def _entry(view: InternalView, preview: Preview, *, by_assistant: bool) -> MemoryBlock:
    graph = view.graph
    entry, taken = MemoryBlock("edit", settles=ITEM + preview.id), list[str]()
    for change in preview.changes:
        found = entities_named(graph, change.id)
        if len(found) != 1 or _state(view, found[0]) != change.state:
            message = f"“{change.label}” has changed since the preview. Send a new `edit`."
            raise LaplasdError("stale_preview", message)
        target = Named.of(graph, found[0])
        if not is_streams_own(graph, found[0]):
            if by_assistant:
                advice = "The edit waits for them in `laplasd checkin`."
                raise LaplasdError("forbidden", f"“{change.label}” is a person's. {advice}")
            entry.is_override = True
        if preview.flavor == "append" and not is_memory(graph, found[0]):
            added = change.after.removeprefix(f"{change.before}\n")
            entry.think(target, "note", added, {"by": preview.author, "at": stamp(time.time())})
        else:
            memory = add_memory(graph, entry, change.after, None, taken)
            taken.append(memory.label)
            entry.set(memory, EDITED, preview.flavor)
            entry.link(memory, "supersedes", target)
        entry.subject = entry.subject or target
    return entry


def _state(view: InternalView, entity: str) -> str:
    graph = view.graph
    fields = {key: stated.field.value for key, stated in graph.folded(entity).winners.items()}
    fields.pop(standing.DECAYED, None)
    text = view.read(entity).text if keys.is_note(entity) else ""
    state = repr((sorted(fields.items()), standing.flags(graph, entity), text))
    return hashlib.sha256(state.encode()).hexdigest()


def _diff(change: Change) -> list[str]:
    before, after = change.before.split("\n"), change.after.split("\n")
    is_added_to = after[: len(before)] == before
    old = [f"{' ' if is_added_to else '-'} {line}" for line in before]
    return old + [f"+ {line}" for line in after[len(before) * is_added_to :]]


def _folder(root: str) -> Path:
    return Path(locations.data_folder(), "previews", locations.vault_key(root))


def _read(file: Path) -> Preview | None:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(state_files.read(str(file)), type=Preview)
    return None
