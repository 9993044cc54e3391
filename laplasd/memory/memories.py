"""Adds, reads and edits memories: the free texts that `remember` keeps, each as an entity.

An edit is previewed on this device, and then written once.
"""

import hashlib
import textwrap
import time
from collections.abc import Collection, Iterator
from functools import partial
from itertools import count, takewhile
from typing import Literal

from msgspec import Struct

from laplasd.changes import log, queue
from laplasd.changes.change import Caller, Change, Named, stamp
from laplasd.changes.items import Item, Mentioned, Reviewable
from laplasd.changes.store import Stored
from laplasd.errors import LaplasdError
from laplasd.memory import values
from laplasd.memory.corrections import is_streams_own
from laplasd.vault import Vault
from laplasd_indexer import View
from laplasd_indexer.names import DECAYED, EDITED, is_whole_note, members, noteless, path_of

MEMORY = "memory"
MAX_LABEL = 80

_NOT_IN_LABEL = str.maketrans("|#/", "   ", "[]")  # so that the apps can follow the link too
Flavor = Literal["correction", "update", "append"]

HITS_SEARCHED = 50


def add_memory(
    view: View, change: Change, text: str, title: str | None, taken: Collection[str] = ()
) -> Named:
    """Adds a memory to a change, under a name that no other entity has."""
    if not values.checked_text("A memory", text).strip():
        raise LaplasdError("invalid", "There is nothing to remember. Send some text.")
    free = (e for e in _labels(text, title) if e not in taken and not view.entities_named(e))
    memory = Named(next(free))
    change.set(memory, "type", MEMORY)
    change.set(memory, "id", values.new_id())
    change.set(memory, "text", text)
    return memory


def is_memory(view: View, entity: str) -> bool:
    return view.type_of(entity) == MEMORY


def text_of(view: View, entity: str) -> str:
    """Returns a memory's text, or the label of any other entity."""
    text = view.folded(entity).value("text") if is_memory(view, entity) else None
    return ", ".join(members(text)) or view.label(entity)


def _labels(text: str, title: str | None) -> Iterator[str]:
    label = _label(text, title)
    return (f"{label} ({number})" if number > 1 else label for number in count(1))


def _label(text: str, title: str | None) -> str:
    if title and title.strip():
        return title.strip()
    first = next((line for line in text.splitlines() if any(map(str.isalnum, line))), "Memory")
    words = " ".join(first[: 4 * MAX_LABEL].translate(_NOT_IN_LABEL).split()).lstrip("*->!?@~^ ")
    lines = textwrap.wrap(words, MAX_LABEL) or ["Memory"]
    return lines[0] + "…" if len(lines) > 1 else lines[0].rstrip(".") or "Memory"


def same_memory(view: View, text: str, title: str | None) -> str | None:
    """Returns the memory in force that has exactly this text and title, if there is one."""
    for entity in map(noteless, takewhile(view.entities_named, _labels(text, title))):
        stands = not view.is_forgotten(entity) and not view.flags(entity)
        if stands and is_memory(view, entity) and text_of(view, entity) == text:
            return entity
    return None


class MemoryChange(Struct):
    id: str
    label: str
    state: str  # a digest of the target when it was previewed
    before: str
    after: str


class Preview(Stored, kw_only=True):
    """It waits in the check-in until it is applied."""

    folder, kind = "previews", "edit"
    flavor: Flavor
    author: str | None
    changes: list[MemoryChange]

    @property
    def diff(self) -> str:
        return "\n".join(line for change in self.changes for line in _diff(change))


def closest_memories(view: View, text: str) -> list[str]:
    """Lists the memories in force that share words with the text, the closest first."""
    hits = view.find(text, HITS_SEARCHED, any_word=True).cards
    found = (entity for hit in hits for entity in view.entities_named(hit.id))
    return [entity for entity in found if is_editable(view, entity)]


def is_editable(view: View, entity: str) -> bool:
    is_gone = view.is_forgotten(entity) or "superseded" in view.flags(entity)
    return is_memory(view, entity) and not is_gone


def change_of(view: View, entity: str, text: str, flavor: Flavor) -> MemoryChange:
    before = text_of(view, entity)
    after = values.checked_text("A memory", f"{before}\n{text}" if flavor == "append" else text)
    if not text.strip() or after == before:
        raise LaplasdError("invalid", "That would change nothing. Send the text as it should be.")
    return MemoryChange(view.id(entity), view.label(entity), _state(view, entity), before, after)


def effect_on_note(view: View, preview: Preview) -> str | None:
    """Says what an edit would do that is aimed at a note, whose text it cannot change."""
    found = [entity for each in preview.changes for entity in view.entities_named(each.id)]
    if not (note := next((each for each in found if path_of(each)), None)):
        return None
    label = view.label(note)
    if preview.flavor == "append":
        return f"A remark will be attached to “{label}”. The note's text is kept as it is."
    return (
        f"The whole note “{label}” will be marked superseded by a new memory, and its text is "
        "kept as it is. Only `edit_note` changes a note's text."
    )


def waiting_edits(caller: Caller) -> Iterator[Reviewable]:
    """Yields the check-in's item for each preview that waits."""
    for preview in queue.waiting(caller.vault, Preview):
        with caller.vault.index.view() as view:
            effect = effect_on_note(view, preview)
        by = preview.author and f"By {preview.author}."
        item = Item(
            item=preview.item,
            kind=preview.kind,
            title=f"{preview.flavor.capitalize()}: {preview.changes[0].label}",
            detail=" ".join(filter(None, (by, effect))) or None,
            entities=[Mentioned(change.id, change.label) for change in preview.changes],
            diff=preview.diff,
            accept="Apply it",
            reject="Discard it",
        )
        if effect and preview.flavor != "append":
            item.accept = "Mark the note superseded, and keep its text"
        yield Reviewable(item, on_accept=partial(add_statements, caller, preview))


def unsettled(vault: Vault, preview_id: str) -> Preview:
    """Returns a preview that may still be applied. One that has been applied is not kept."""
    name = preview_id.strip().removeprefix(f"{Preview.kind}:")
    preview = Preview.get(vault, name)
    with vault.index.view() as view:
        verdicts = [e for e in log.blocks(view) if e.settles == f"{Preview.kind}:{name}"]
    if any(preview is None or not each.undone for each in verdicts):
        raise LaplasdError("stale_preview", "That preview is settled. Send a new `edit`.")
    if preview is None:
        raise LaplasdError("not_found", "There is no such preview. Get one from `edit`.")
    return preview


def add_statements(caller: Caller, preview: Preview, change: Change) -> None:
    """Makes a change carry out a preview, unless one of its targets has changed since."""
    change.kind, change.settles, change.author = "edit", preview.item, preview.author
    taken: list[str] = []
    with caller.view() as view:
        for each in preview.changes:
            found = view.entities_named(each.id)
            if len(found) != 1 or _state(view, found[0]) != each.state:
                message = f"“{each.label}” has changed since the preview. Send a new `edit`."
                raise LaplasdError("stale_preview", message)
            target = Named.of(view, found[0])
            if not is_streams_own(view, found[0]):
                if caller.by_assistant:
                    advice = "The edit waits for them in their check-in."
                    raise LaplasdError("forbidden", f"“{each.label}” is a person's. {advice}")
                change.is_override = True
            if preview.flavor == "append" and not is_memory(view, found[0]):
                added = each.after.removeprefix(f"{each.before}\n")
                change.think(
                    target, "note", added, {"by": preview.author, "at": stamp(time.time())}
                )
            else:
                memory = add_memory(view, change, each.after, None, taken)
                taken.append(memory.label)
                change.set(memory, EDITED, preview.flavor)
                change.link(memory, "supersedes", target)
            change.subject = change.subject or target


def _state(view: View, entity: str) -> str:
    fields = {key: stated.field.value for key, stated in view.folded(entity).winners.items()}
    fields.pop(DECAYED, None)
    text = view.read(entity).text if is_whole_note(entity) else ""
    state = repr((sorted(fields.items()), view.flags(entity), text))
    return hashlib.sha256(state.encode()).hexdigest()


def _diff(change: MemoryChange) -> list[str]:
    before, after = change.before.split("\n"), change.after.split("\n")
    is_added_to = after[: len(before)] == before
    old = [f"{' ' if is_added_to else '-'} {line}" for line in before]
    return old + [f"+ {line}" for line in after[len(before) * is_added_to :]]
