"""Collects the tasks of a vault's notes, and keeps them until a note changes."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from msgspec import Struct

from laplasd_indexer import paths
from laplasd_indexer.errors import QueryError
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.linking import links_of
from laplasd_indexer.graph.matching import by_label, members_of
from laplasd_indexer.index.excerpt import note_text
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.facts import Facts
from laplasd_indexer.syntax.tasks import (
    PRIORITIES,
    UNREADABLE_DATE,
    State,
    tasks_in,
    template_spans,
)

Which = Literal["open", "done", "all"]

MAX_TEXT = 500
MAX_NOTICES = 5

# Where the app's settings name no folder of templates, one with such a name is taken for it.
_TEMPLATE_FOLDER = re.compile(r"(?:^|/)[\W\d_]*+templates/", re.IGNORECASE)


class TaskRow(Struct):
    """A task as it is shown. Dates are ISO days."""

    path: str
    line: int
    note: str  # the note's label
    text: str
    status: str  # the checkbox's character, or Logseq's marker
    done: bool  # true if it is cancelled, too
    due: str | None
    state: State
    scheduled: str | None
    start: str | None
    completed: str | None
    priority: str | None  # highest, high, medium, low or lowest
    overdue: bool


class NoteTask(NamedTuple):
    """A task with its place in the vault and all of its fields."""

    path: str
    line: int
    text: str
    status: str
    state: State
    is_done: bool
    fields: dict[str, str]

    def is_overdue(self, today: date) -> bool:
        return not self.is_done and self.fields.get("due", "~") < today.isoformat()

    def row(self, graph: Graph, today: date) -> TaskRow:
        field = self.fields.get
        return TaskRow(
            path=self.path,
            line=self.line,
            note=graph.label(self.path),
            text=self.text,
            status=self.status,
            done=self.is_done,
            due=field("due"),
            state=self.state,
            scheduled=field("scheduled"),
            start=field("start"),
            completed=field("completed"),
            priority=field("priority"),
            overdue=self.is_overdue(today),
        )


# Each graph has a cache of its own, so an assistant's redacted graph shares nothing with another.
_caches: WeakKeyDictionary[Graph, dict[str, tuple[Facts, list[NoteTask]]]] = WeakKeyDictionary()


def tasks_of(graph: Graph, source: Source, notes: Iterable[str], which: Which) -> list[NoteTask]:
    """Returns the tasks of these notes, in order. A template has none."""
    cache = _caches.setdefault(graph, {})
    if len(cache) > len(graph.files):  # it holds notes that are gone
        cache = _caches[graph] = {}
    found: list[NoteTask] = []
    for path in notes:
        if facts := graph.facts(path):
            if path not in cache or cache[path][0] is not facts:
                cache[path] = facts, list(_read_tasks(graph, source, path))
            found += cache[path][1]
    return [task for task in found if which == "all" or task.is_done == (which == "done")]


def tasks_about(graph: Graph, source: Source, entity: str, which: Which) -> list[NoteTask]:
    """Returns the tasks in an entity's note and its members' notes, and those that link to it."""
    own = members_of(graph, entity) | {entity}
    links = links_of(graph, entity).backlinks
    linking = {(link.path, link.line) for link in links}
    notes = by_label(graph, own | {link.path for link in links if graph.exists(link.path)})
    found = tasks_of(graph, source, notes, which)
    return [task for task in found if task.path in own or (task.path, task.line) in linking]


def most_urgent_first(tasks: Iterable[NoteTask], today: date) -> list[NoteTask]:
    """Puts overdue tasks first, then orders by date, priority, and whether work has begun."""

    def urgency(task: NoteTask) -> tuple[bool, str, int, bool]:
        day = task.fields.get("due") or task.fields.get("scheduled") or "~"
        priority = task.fields.get("priority", "none")
        rank = PRIORITIES.index(priority if priority in PRIORITIES else "none")
        return not task.is_overdue(today), day, rank, task.state != "in_progress"

    return sorted(tasks, key=urgency)


def date_notices(tasks: Iterable[NoteTask]) -> list[str]:
    """Names the first few tasks with a date that is impossible or ambiguous, such as 03/04/2026."""
    unread = [task for task in tasks if UNREADABLE_DATE in task.fields]
    return [
        f"{task.path}:{task.line}: the date {task.fields[UNREADABLE_DATE]} is ambiguous or "
        "impossible, so it is ignored. Write it as 2026-03-04."
        for task in unread[:MAX_NOTICES]
    ]


def open_tasks(graph: Graph, source: Source, entity: str, today: date) -> list[TaskRow]:
    """Returns the open tasks that concern an entity, overdue first."""
    found = most_urgent_first(tasks_about(graph, source, entity, "open"), today)
    return [task.row(graph, today) for task in found]


def _read_tasks(graph: Graph, source: Source, path: str) -> Iterator[NoteTask]:
    settings = graph.settings
    names_a_folder = any(each.endswith("/") for each in settings.template_folders)
    is_template = paths.is_template(path, settings) or (
        not names_a_folder and _TEMPLATE_FOLDER.search(path)
    )
    if is_template:
        return
    try:
        text = note_text(source, path, settings)
    except QueryError:  # `status` lists the note as unindexed
        return
    templates = template_spans(text) if settings.flavor == "logseq" else iter(())
    template, line, position = next(templates, None), 1, 0
    for task in tasks_in(text, settings):
        line, position = line + text.count("\n", position, task.start), task.start
        while template and template.stop <= task.start:
            template = next(templates, None)
        words = text[task.start : task.end].strip()[:MAX_TEXT]
        if words and not (template and task.start in template):
            yield NoteTask(path, line, words, task.status, task.state, task.is_done, task.fields())
