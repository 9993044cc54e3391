"""Gives a note's tasks as Obsidian's Tasks plugin sees them, for its queries."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from laplasd_indexer import paths
from laplasd_indexer.questions.queries import notes
from laplasd_indexer.questions.queries.run import current
from laplasd_indexer.settings import TasksPlugin
from laplasd_indexer.syntax.day_formats import MOMENT, day_format
from laplasd_indexer.syntax.recurrence import read_rule
from laplasd_indexer.syntax.task_fields import (
    DAY,
    ID,
    INVALID,
    TAG,
    TASK_LINE,
    read_day,
    split_fields,
)
from laplasd_indexer.syntax.tasks import PRIORITIES

STATUS_TYPES = ("IN_PROGRESS", "TODO", "ON_HOLD", "DONE", "CANCELLED", "NON_TASK")  # as they sort
DATES = ("due", "scheduled", "start", "done", "created", "cancelled")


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
    return list(_read_tasks(path)) if current().view.may_have_tasks(path) else []


def _read_tasks(path: str) -> Iterator[PluginTask]:
    plugin, lines = current().view.settings.tasks_plugin, notes.tree(path).lines
    for item in notes.items(path):
        task = TASK_LINE.match(lines[item.line - 1])
        if item.status is None or not task or plugin.global_filter not in task["text"]:
            continue
        description, fields = split_fields(task["text"], plugin.uses_dataview_format)
        dates = {name: read_day(fields[name]) for name in DATES if name in fields}
        planned = next((dates[name] for name in DATES[:3] if name in dates), None)
        if not planned and (day := _day_in_name(path, plugin)):
            dates["scheduled"] = day
        status, rule = plugin.status(task["box"]), read_rule(fields.get("repeat", ""))
        yield PluginTask(
            path=path,
            line=item.line,
            text=task["text"].strip(),
            symbol=status.symbol,
            status_name=status.name,
            status_type=status.type if status.type in STATUS_TYPES else "TODO",
            description=description,
            tags=[tag for tag in TAG.findall(description) if tag != plugin.global_filter],
            heading=item.heading or "",
            is_sub_item=not re.fullmatch(r"(?:.*> ?)?", task["indent"]),
            priority=PRIORITIES.index(fields.get("priority", "none")),
            dates=dates,
            recurrence=rule.text if rule and planned != INVALID else "",
            id=fields.get("id", ""),
            depends_on=re.findall(ID, fields.get("dependsOn", "")),
        )


def _day_in_name(path: str, plugin: TasksPlugin) -> date | None:
    if not path.startswith(plugin.scheduling_folders):
        return None
    name = paths.stem(path)
    written = re.search(DAY, name) or re.search(r"\d{8}", name)
    day = day_format(plugin.scheduling_format, MOMENT).parse(name) or (
        written and read_day(written[0])
    )
    return day if day and day != INVALID else None
