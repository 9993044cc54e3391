"""Reads tasks: list items with a checkbox, and Logseq's blocks with a marker such as `TODO`.

A task's dates and priority may be written as the Tasks plugin, Dataview, Logseq or Org writes them.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax import dates, masking
from laplasd_indexer.syntax.facts import Dialect
from laplasd_indexer.syntax.vocabulary import field_identity

State = Literal["todo", "in_progress", "done", "cancelled"]

OPEN = ("todo", "in_progress")
PRIORITIES = ("highest", "high", "medium", "none", "low", "lowest")  # in the Tasks plugin's order
DATE_FIELDS = ("due", "scheduled", "start", "completed", "created", "cancelled")
UNREADABLE_DATE = "\0"  # the key under which `Task.fields` keeps a date that it could not read
MAX_TASK_LENGTH = 2000  # characters of a task and its further lines in which fields are read

_STATES: dict[str, State] = {
    **dict.fromkeys((" ", "TODO", "LATER", "WAIT", "WAITING"), "todo"),
    **dict.fromkeys(("/", "DOING", "NOW", "IN-PROGRESS", "STARTED"), "in_progress"),
    **dict.fromkeys(("-", "CANCELED", "CANCELLED"), "cancelled"),
    "DONE": "done",
}
_PLUGIN_STATES: dict[str, State | None] = {
    "IN_PROGRESS": "in_progress",
    "DONE": "done",
    "CANCELLED": "cancelled",
    "NON_TASK": None,
}
_MARKER_WORDS = [name for name in _STATES if len(name) > 1]
MARKERS = "|".join(_MARKER_WORDS)
_BOX = re.compile(r"\[.\]")
_TASK = lazy_pattern(
    rf"\n[ \t>]*+(?:(?:{masking.BULLET}[ \t]++){{1,3}}\[(?P<box>[^\]\n])\]"
    rf"|(?:-|\*++)[ \t]++(?:#++ )?(?P<marker>{MARKERS}))"
    r"(?![^ \t\n])[ \t]*+(?P<text>[^\n]*+)"
)
# A task's own lines end at a blank line, a list item or a heading.
_TASK_END = lazy_pattern(rf"\n[ \t>]*+(?:\n|(?:{masking.BULLET}|#++|\*++)(?:[ \t]|\n))")

EMOJI_DATES = {
    **dict.fromkeys("📅📆🗓", "due"),
    **dict.fromkeys("⏳⌛", "scheduled"),
    "🛫": "start",
    "✅": "completed",
    "➕": "created",
    "❌": "cancelled",
}
EMOJI_PRIORITIES = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}
_PRIORITY_NAMES = {"a": "high", "b": "medium", "c": "low", "normal": "none"}
_FIELD_NAMES = {"deadline": "due", "completion": "completed", "closed": "completed"}
_VALUE = r"(?:\[\[[^\[\]\n]*+\]\]|[^\[\]()\n])*+"
_DETAIL = lazy_pattern(
    rf"(?P<emoji>[{''.join(EMOJI_DATES)}])\ufe0f?\s*+(?=(?P<day>.{{1,40}}))"
    rf"|(?P<urgency>[{''.join(EMOJI_PRIORITIES)}])|\[#(?P<letter>[ABC])\]"
    rf"|[\[(](?P<key>[^\[\]()\n:]{{1,100}})::(?P<value>{_VALUE})[\])]"
    r"|\b(?P<word>DEADLINE|SCHEDULED|CLOSED|(?i:due)):{1,2}+\s*+<?(?=(?P<stamp>.{1,40}))"
    r"|\n[ \t]*+(?P<property>[^\s:]{1,100}):: (?P<rest>[^\n]*+)"
)
_LIKE_A_DATE = lazy_pattern(r"\d+[-/.]\d+(?:[-/.]\d+)?")


class Task(NamedTuple):
    """One task in a note. `start` and `end` are the offsets of the words on its first line."""

    start: int
    end: int
    status: str  # the checkbox's character, or the marker
    state: State | None  # None for a status that the Tasks plugin calls no task
    counts: bool  # false for that status too, and without the plugin's global filter
    source: str  # its words and further lines, with code and comments blanked out

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    def fields(self, due: str | None = None) -> dict[str, str]:
        """Returns its dates as ISO days, its priority by name, and other fields as written.

        `due` is its date as a card on a board.
        """
        found: dict[str, str] = {}
        for key, value in (*map(_key_and_value, _DETAIL.finditer(self.source)), ("due", due or "")):
            if key in DATE_FIELDS:
                if not (day := _day(value)) and (digits := _LIKE_A_DATE.match(value)):
                    found[UNREADABLE_DATE] = digits[0]
                value = day
            elif key == "priority":
                value = priority_name(value)
            if value:
                found.setdefault(key, value)
        if "SCHEDULED:" in self.source and "scheduled" in found:
            found.setdefault("due", found["scheduled"])  # as Logseq's agenda treats it
        return found


def may_have_tasks(text: str) -> bool:
    """Tests cheaply for whatever any app or plugin could take for a task."""
    return bool(_BOX.search(text)) or any(map(text.__contains__, _MARKER_WORDS))


def tasks_in(text: str, dialect: Dialect, settings: Settings) -> Iterator[Task]:
    """Yields the checkboxes and markers outside code and comments.

    An unknown character in the box means done to Obsidian, and open to its Tasks plugin.
    """
    text = f"\n{text}\n"
    if not _TASK.search(text):
        return
    masked = masking.mask(text, dialect)
    plugin = settings.tasks_plugin if "tasks" in settings.plugins else None
    for found in _TASK.finditer(masked):
        status, start = found["box"] or found["marker"], found.start("text")
        state: State | None = _STATES.get(status, "done")
        counts = True
        if plugin and found["box"]:
            counts = plugin.global_filter in text[found.end("box") : found.end()]
            state = _PLUGIN_STATES.get(plugin.status(status).type, "todo") if counts else state
        limit = start + MAX_TASK_LENGTH
        following = _TASK_END.search(masked, start, limit)
        source = masked[start : following.start() if following else limit]
        yield Task(start - 1, found.end() - 1, status, state, counts and bool(state), source)


def priority_name(written: str) -> str:
    """Returns one of `PRIORITIES` for any way of writing it, and other text as it is."""
    name = written.strip("[#]\ufe0f ").lower()
    return EMOJI_PRIORITIES.get(name) or _PRIORITY_NAMES.get(name, name)


def field_name(key: str) -> str:
    """Returns the one name under which a task's field is kept, such as `due` for `DEADLINE`."""
    identity = field_identity(key.strip())
    return _FIELD_NAMES.get(identity, identity)


def _key_and_value(detail: re.Match[str]) -> tuple[str, str]:
    if detail["emoji"]:
        return EMOJI_DATES[detail["emoji"]], detail["day"]
    if priority := detail["urgency"] or detail["letter"]:
        return "priority", priority
    key = detail["key"] or detail["word"] or detail["property"]
    return field_name(key), (detail["value"] or detail["stamp"] or detail["rest"] or "").strip()


def _day(written: str) -> str:
    with suppress(dates.AmbiguousDate):
        return dates.leading_day(written) or ""
    return ""
