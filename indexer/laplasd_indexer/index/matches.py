"""Answers `match` and `recall_open`: lists of entities and tasks, filtered and sorted."""

import os
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from msgspec import structs

from laplasd_indexer import paths
from laplasd_indexer.folder import Folder
from laplasd_indexer.graph import keys, standing
from laplasd_indexer.graph.cards import card, date_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.lookup import find_entity
from laplasd_indexer.graph.matching import Criteria, matching, value_of
from laplasd_indexer.index import answers
from laplasd_indexer.index.selection import Condition, Selection
from laplasd_indexer.index.tasks import (
    NoteTask,
    TaskRow,
    Which,
    date_notices,
    tasks_about,
    tasks_of,
)
from laplasd_indexer.names import comparable, members
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.tasks import PRIORITIES, field_name, priority_name


class FileTimes(NamedTuple):
    """When a file was written, in seconds since 1970."""

    created: float
    modified: float  # when its text last changed
    mtime: float  # the disk's stamp, which a sync or a copy also moves


TimesOf = Callable[[str], FileTimes | None]

# The keys that give a file's times, Dataview's among them, and whether each gives only the day.
TIME_KEYS = {
    "created": ("created", False),
    "file.ctime": ("created", False),
    "file.cday": ("created", True),
    "modified": ("modified", False),
    "file.mtime": ("mtime", False),
    "file.mday": ("mtime", True),
}
_PATH_KEYS: dict[str, Callable[[str], str]] = {
    "file.path": str,
    "file.name": paths.stem,
    "file.folder": lambda path: path.rpartition("/")[0],
}
_MIRRORED = str.maketrans("<>", "><")


class MatchResult(answers.Matches):
    """The answer to `match`. With `tasks`, `cards` are their notes and `total` counts tasks."""

    tasks: list[TaskRow] = []
    values: list[dict[str, Any]] = []  # for each card, the values that were compared or sorted
    notices: list[str] = []  # where a key or a value fits nothing


class OpenThings(answers.Thinks):
    """The answer to `recall_open`: open questions and blockers, todos and unticked tasks."""

    tasks: list[TaskRow]  # overdue first
    tasks_total: int
    notices: list[str]  # where a task's date cannot be read


class Matcher:
    """Runs one query. Without `times_of`, a file's times are those that the disk has."""

    def __init__(
        self, graph: Graph, source: Source, now: datetime, times_of: TimesOf | None = None
    ) -> None:
        self._graph, self._source, self._now = graph, source, now
        self._times_of = times_of or (lambda path: times_on_disk(source, path))

    def entities(self, criteria: Criteria, limit: int) -> MatchResult:
        conditions = [Condition(text, self._now) for text in criteria.where]
        selection = Selection(matching(self._graph, criteria), self._value)
        for condition in conditions:
            selection.keep(condition)
        asked = [condition.key for condition in conditions]
        if criteria.sort:
            selection.sort(criteria.sort)
            asked.append(criteria.sort.strip().removeprefix("-"))
        shown = selection.items[:limit]
        return MatchResult(
            cards=[card(self._graph, entity) for entity in shown],
            total=len(selection.items),
            values=[{key: self._value(each, key) for key in asked} for each in shown if asked],
            notices=selection.notices,
        )

    def tasks(self, criteria: Criteria, which: Which, limit: int) -> MatchResult:
        """Lists tasks. `where` and `sort` apply to them, and other criteria to their notes."""
        conditions = [self._task_condition(text) for text in criteria.where]
        found = self._tasks(criteria, which)
        selection = Selection(found, self._task_value)
        for condition in conditions:
            selection.keep(condition)
        if criteria.sort:
            selection.sort(criteria.sort)
        shown = selection.items[:limit]
        return MatchResult(
            cards=[card(self._graph, path) for path in dict.fromkeys(each.path for each in shown)],
            total=len(selection.items),
            tasks=[task.row(self._graph, self._now.date()) for task in shown],
            notices=[*selection.notices, *date_notices(found)],
        )

    def _tasks(self, criteria: Criteria, which: Which) -> list[NoteTask]:
        graph = self._graph
        notes = matching(graph, structs.replace(criteria, in_endeavor=None))
        if not criteria.in_endeavor:
            return tasks_of(graph, self._source, notes, which)
        found = tasks_about(graph, self._source, find_entity(graph, criteria.in_endeavor), which)
        matched = set(notes)
        return [task for task in found if task.path in matched]

    def _value(self, entity: str, key: str) -> Any:
        """Returns a field's value or, without such a field, what the note's name or file gives."""
        value, key, path = value_of(self._graph, entity, key), key.casefold(), keys.path_of(entity)
        if key == "status" and (status := standing.status(self._graph, entity)):
            # A record that says "Approved" matches that word, and "accepted" too.
            return value if status in comparable(value) else [*members(value), status]
        if value is not None:
            return value
        if key in ("date", "file.day"):
            return date_of(self._graph, entity)
        if key == "label":
            return self._graph.label(entity)
        if path and key in _PATH_KEYS:
            return _PATH_KEYS[key](path)
        if path and key in TIME_KEYS and (times := self._times_of(path)):
            name, is_day = TIME_KEYS[key]
            moment = datetime.fromtimestamp(getattr(times, name), self._now.tzinfo)
            return (moment.date() if is_day else moment.replace(tzinfo=None)).isoformat()
        return None

    def _task_value(self, task: NoteTask, key: str) -> Any:
        """Returns the task's own value, or else its note's. A priority is given as its rank."""
        name = field_name(key)
        if name == "state":
            return task.state
        value = task.fields.get(name) or self._value(task.path, key)
        if name == "priority" and (level := priority_name(str(value or "none"))) in PRIORITIES:
            return PRIORITIES.index(level)
        return value

    def _task_condition(self, text: str) -> Condition:
        condition = Condition(text, self._now)
        level = priority_name(condition.wanted)
        if field_name(condition.key) != "priority" or level not in PRIORITIES:
            return condition
        # The highest priority has rank 0, so that it sorts first.
        comparison = condition.comparison.translate(_MIRRORED)
        return Condition(f"priority {comparison} {PRIORITIES.index(level)}", self._now)


def times_on_disk(source: Source, path: str) -> FileTimes | None:
    """Returns the times that the file system has, if the source is a folder."""
    if not isinstance(source, Folder):
        return None
    try:
        status = os.stat(os.path.join(source.root, path))
    except OSError:
        return None
    born = getattr(status, "st_birthtime", status.st_mtime)  # Linux does not report it
    return FileTimes(min(born, status.st_mtime), status.st_mtime, status.st_mtime)
