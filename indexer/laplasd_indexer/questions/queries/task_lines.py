"""Reads a note's tasks as Obsidian's Tasks plugin does, for its queries.

It is stricter than `syntax.tasks`: fields count only at the end of a task's first line, and only in
the format that the vault has chosen.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache

from msgspec import Struct

from laplasd_indexer import paths
from laplasd_indexer.questions.queries import notes
from laplasd_indexer.questions.queries.run import current
from laplasd_indexer.settings import TasksPlugin
from laplasd_indexer.syntax.cldr import MONTHS, WEEKDAYS
from laplasd_indexer.syntax.day_formats import MOMENT, day_format
from laplasd_indexer.syntax.tasks import EMOJI_DATES, EMOJI_PRIORITIES, MAX_TASK_LENGTH, PRIORITIES

INVALID = date.min  # stands for a date that is not in the calendar, and sorts first
STATUS_TYPES = ("IN_PROGRESS", "TODO", "ON_HOLD", "DONE", "CANCELLED", "NON_TASK")  # as they sort
DATES = ("due", "scheduled", "start", "done", "created", "cancelled")

_TYPES = {" ": "TODO", "x": "DONE", "/": "IN_PROGRESS", "-": "CANCELLED"}
_TASK = re.compile(r"([\s>]*+)(?:[-*+]|\d{1,9}[.)]) ++\[(.)\](.*)")
_BOX = re.compile(r" \[.\]")
_BLOCK_ID = re.compile(r" \^[a-zA-Z0-9-]+$")
_TAG = re.compile(r'(?<!\S)#[^ !@#$%^&*(),.?":{}|<>]++')
_DAY, _ID, _RULE = r"\d{4}-\d\d-\d\d", "[a-zA-Z0-9_-]++", "[a-zA-Z0-9, !]+"
_OTHER_FIELDS = {  # by Dataview's key: the emoji, and the value
    "repeat": ("🔁", _RULE),
    "onCompletion": ("🏁", "[a-zA-Z]+"),
    "id": ("🆔", _ID),
    "dependsOn": ("⛔", f"{_ID}(?: *, *{_ID})*"),
}
_FREQUENCY = re.compile(r"every (?:(\d+) ?)?(day|weekday|week|month|year|hour|minute)s?(.*)")


class PluginTask(Struct, eq=False, gc=False):
    """A task with what the plugin's instructions can ask of it."""

    path: str
    line: int
    text: str  # as written after the checkbox
    symbol: str
    status_name: str
    status_type: str
    description: str  # without its fields
    tags: list[str]
    heading: str
    is_sub_item: bool
    priority: int  # its place in `PRIORITIES`
    dates: dict[str, date]
    recurrence: str
    id: str
    depends_on: list[str]

    @property
    def is_done(self) -> bool:
        return self.status_type in STATUS_TYPES[3:]


@notes.kept
def tasks_of(path: str) -> list[PluginTask]:
    """Returns the tasks that have the global filter. An unknown status is still to do."""
    return list(_read_tasks(path)) if _BOX.search(notes.tree(path).text) else []


def _read_tasks(path: str) -> Iterator[PluginTask]:
    settings = current().view.settings
    plugin, lines = settings.tasks_plugin, notes.tree(path).lines
    types, names = dict(settings.task_states) or _TYPES, dict(plugin.status_names)
    names = names or {symbol: name.replace("_", " ").title() for symbol, name in _TYPES.items()}
    for item in notes.items(path):
        task = _TASK.match(lines[item.line - 1])
        if item.status is None or not task or plugin.global_filter not in (text := task[3].strip()):
            continue
        description, fields = _split_fields(_BLOCK_ID.sub("", text).strip(), plugin)
        dates = {name: _day(fields[name]) for name in DATES if name in fields}
        planned = next((dates[name] for name in DATES[:3] if name in dates), None)
        if not planned and (day := _day_in_name(path, plugin)):
            dates["scheduled"] = day
        priority, symbol = fields.get("priority", "none"), task[2]
        yield PluginTask(
            path=path,
            line=item.line,
            text=text,
            symbol=symbol,
            status_name=names.get(symbol, "Unknown"),
            status_type=types[symbol] if types.get(symbol) in STATUS_TYPES else "TODO",
            description=description,
            tags=[tag for tag in _TAG.findall(description) if tag != plugin.global_filter],
            heading=item.heading or "",
            is_sub_item=not re.fullmatch(r"(?:.*> ?)?", task[1]),
            priority=PRIORITIES.index(EMOJI_PRIORITIES.get(priority, priority)),
            dates=dates,
            recurrence=_recurrence(fields.get("repeat", "")) if planned != INVALID else "",
            id=fields.get("id", ""),
            depends_on=re.findall(_ID, fields.get("dependsOn", "")),
        )


@cache
def _last_field(uses_dataview_format: bool) -> re.Pattern[str]:
    """Matches the field or the tag with which a text ends, in a group named after the field."""
    forms = []
    for emoji_key in (*dict.fromkeys(EMOJI_DATES.values()), *_OTHER_FIELDS):
        marks = "".join(mark for mark, key in EMOJI_DATES.items() if key == emoji_key)
        marks, value = _OTHER_FIELDS.get(emoji_key, (marks, _DAY))
        key, name = ("completion", "done") if emoji_key == "completed" else (emoji_key, emoji_key)
        opening = f"{key}::" if uses_dataview_format else f"[{marks}]\ufe0f?"
        forms.append(f"{opening} *+(?P<{name}>{value})")
    if uses_dataview_format:
        forms.append("priority:: *(?P<priority>highest|high|medium|low|lowest)")
        forms = [rf"[\[(] *+(?:{'|'.join(forms)}) *[\])](?: *,)?"]
    else:
        forms.append(f"(?P<priority>[{''.join(EMOJI_PRIORITIES)}])\ufe0f?")
    return re.compile(f"(?:{'|'.join(forms)}|(?P<tag>{_TAG.pattern}))$")


def _split_fields(text: str, plugin: TasksPlugin) -> tuple[str, dict[str, str]]:
    """Takes fields off the end of a text. Tags that stand among them stay in the description."""
    fields, tags, pattern = {}, list[str](), _last_field(plugin.uses_dataview_format)
    limit = max(0, len(text) - MAX_TASK_LENGTH)
    while (found := pattern.search(text, limit)) and found.lastgroup:
        text = text[: found.start()].rstrip()
        if found["tag"]:
            tags.insert(0, found["tag"])
        else:
            fields[found.lastgroup] = found[found.lastgroup].strip()
    return " ".join([text, *tags]).strip(), fields


def _day(written: str) -> date:
    with suppress(ValueError):
        return date.fromisoformat(written)
    return INVALID


def _day_in_name(path: str, plugin: TasksPlugin) -> date | None:
    if not path.startswith(plugin.scheduling_folders):
        return None
    name = paths.stem(path)
    written = re.search(_DAY, name) or re.search(r"\d{8}", name)
    day = day_format(plugin.scheduling_format, MOMENT).parse(name) or (written and _day(written[0]))
    return day if day and day != INVALID else None


def _recurrence(written: str) -> str:
    """Spells a rule as the plugin shows it, or returns nothing if it is no rule."""
    rule = " ".join(written.lower().split())
    rule, when_done = rule.removesuffix(" when done"), " when done" * rule.endswith(" when done")
    if re.match(r"every (?:\d+ )?(?:mo(?!nth)|tu|we(?!ek)|th|fr|sa|su)", rule):
        rule = f"every week on {rule[6:]}"
    if found := _FREQUENCY.fullmatch(rule):
        count, unit, rest = int(found[1] or 1), found[2], found[3]
        days = [day for day in WEEKDAYS if re.search(rf"\b{day[:2].lower()}(?!e\b)", rest)]
        if unit == "week" and days and rest.startswith(" on "):
            rest = f" on {', '.join(days)}"
        rule = f"every {unit}{rest}" if count == 1 else f"every {count} {unit}s{rest}"
    elif not rule.startswith(tuple(f"every {month[:3].lower()}" for month in MONTHS)):
        return ""
    return re.sub("|".join((*MONTHS, *WEEKDAYS)).lower(), lambda m: m[0].title(), rule) + when_done
