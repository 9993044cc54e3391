"""Adds cards to a Kanban board. The plugin drops whatever is not in a lane's first list."""

import re

from laplasd.editing import outline
from laplasd.editing.note_text import NoteText, as_shown
from laplasd.errors import LaplasdError
from laplasd_indexer.tasks import Board, completes_cards
from laplasd_indexer.tree import Splice, Tree

_BOX = re.compile(r"(?:\d++[.)] )?(?:\[(.)\] )?(.*)")
_LIMIT = re.compile(r"\s*+\(\d++\)$")  # of the cards in a lane


def append(note: NoteText, board: Board, draft: Tree, heading: str | None, unit: str) -> Splice:
    """Makes a card of each item and paragraph, in the lane `heading` or else the last one.

    A heading in the draft begins a new lane.
    """
    lanes = [each for each in note.find("heading") if each.first < board.stop]
    named = [each for each in lanes if not heading or _plain(each.name) == _plain(heading)]
    blocks = outline.as_blocks(draft)
    if not named and (heading or not blocks[0].heading):
        names = [each.name for each in lanes]
        cause = f"{note.path} is a board with no such lane. It has: {'; '.join(names) or 'none'}."
        raise LaplasdError("not_found", f"{cause} To add one, begin `append` with `## `.", names)
    start = named[0 if heading else -1].first if named else max(note.body_start - 1, 0)
    settings = (n for n, line in enumerate(note.lines) if line.startswith("%% kanban:settings"))
    stop = min(n for n in (*(each.first for each in lanes), *settings, board.stop) if n > start)
    position = max(n for n in range(start, stop) if note.lines[n].strip()) + 1
    items = [each for each in note.find("item") if start < each.first < stop and not each.column]
    for item in items if not blocks[0].heading else ():  # up to the end of the first list
        if item is not items[0] and any(map(str.strip, note.lines[position : item.first])):
            break
        position = max(n for n in item.lines if n < stop and note.lines[n].strip()) + 1
    bullet = items[0].name if items else "-"
    is_done = any(map(completes_cards, note.lines[start:stop]))
    lines, base = [""] * (position == start + 1 and not blocks[0].heading), 0
    for depth, (first, *rest), lane in blocks:
        if lane:
            lines += ["", f"## {lane}", ""]
            bullet, is_done, base = "-", False, 1
        elif depth > base:
            lines.append(f"{unit * (depth - base)}- {first}")
        elif card := _BOX.match(first):
            lines.append(f"{bullet} [{'x' if is_done else card[1] or ' '}] {card[2]}")
        lines += [unit * (depth - base + 1) + line for line in rest]
    is_followed = position < len(note.lines) and note.lines[position].strip()
    return Splice.insert(position, lines + [""] * bool(is_followed))


def _plain(name: str) -> str:
    return as_shown(_LIMIT.sub("", name)) or name.strip("#* ")
