"""Adds and reads memories: the free texts that `remember` keeps, each as an entity of its own."""

import textwrap
from collections.abc import Collection, Iterator
from itertools import count, takewhile

from laplasd.changes.change import Change, Named
from laplasd.errors import LaplasdError
from laplasd.memory import values
from laplasd_indexer import View
from laplasd_indexer.names import members, noteless

MEMORY = "memory"
MAX_LABEL = 80

_NOT_IN_LABEL = str.maketrans("|#/", "   ", "[]")  # so that the apps can follow the link too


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
