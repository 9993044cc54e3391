"""Reads a note as a board of Obsidian's Kanban plugin: headings are lanes, and items are cards."""

import json
import re
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.day_formats import MOMENT, day_format
from laplasd_indexer.tree import Tree

_KEY = "kanban-plugin"
_FOOTER = re.compile(r"^%% kanban:settings\s*+(?:```.*+\n(.*+))?", re.MULTILINE)
# The plugin writes these in the app's language.
_ARCHIVE = re.compile("Archive?|Archivio|Arquivado|Архивировать|アーカイブ|归档|보관됨")
_COMPLETE = re.compile(
    r"\*\*(?:Complete|Completato|Concluído|Fertiggestellt|Выполнено|完了|完成|완료됨)\*\*"
)


class Board(NamedTuple):
    stop: int  # the index of the line at which the archive or the settings follow the lanes
    date_trigger: str
    time_trigger: str
    date_format: str

    def due(self, card: str) -> str | None:
        """Returns a card's date, such as `@{2026-03-02}`, as an ISO day or else as written."""
        time, trigger = re.escape(self.time_trigger), re.escape(self.date_trigger)
        dates = re.findall(rf"{time}\{{|{trigger}(?:\{{|\[\[?)([^{{}}\[\]\n]++)", card)
        written = next(filter(None, reversed(dates)), None)
        return written and str(day_format(self.date_format, MOMENT).parse(written) or written)


def board_of(note: Tree, settings: Settings) -> Board | None:
    """A board's own settings, in its properties or at its end, go before the plugin's."""
    properties = note.front_matter.properties if _KEY in note.text else ()
    own = {each.key: each.value for each in properties}
    if _KEY not in own:
        return None
    options, stop = dict(settings.habits.kanban), len(note.lines)
    if footer := _FOOTER.search(note.plain):
        line = note.line_at(footer.start())
        stop = stop if any(each.first > line for each in note.find("heading")) else line
        with suppress(ValueError, TypeError, RecursionError):  # the plugin reports that itself
            options.update(json.loads(footer[1]))
    written = [leaf for leaf in note.leaves if leaf.kind != "blank"]
    for above, leaf in pairwise(written):
        if (above.kind, leaf.kind) == ("rule", "heading") and _ARCHIVE.fullmatch(leaf.name):
            stop = min(stop, above.first)
    defaults = {
        "date-trigger": "@",
        "time-trigger": "@@",
        "date-format": settings.daily_note_format,
    }
    return Board(stop, *(str(own.get(k) or options.get(k) or v) for k, v in defaults.items()))


def completes_cards(line: str) -> bool:
    """Whether this line below a lane's heading makes the lane tick each card that it gets."""
    return bool(_COMPLETE.fullmatch(line.strip()))
