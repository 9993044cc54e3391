"""Collects the tasks of a vault's notes, and keeps them until a note changes."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from laplasd_indexer import paths
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.results import TaskRow
from laplasd_indexer.syntax.facts import Facts
from laplasd_indexer.syntax.tasks import (
    PRIORITIES,
    UNREADABLE_DATE,
    State,
    tasks_in,
)
from laplasd_indexer.tree import Tree, dialect_of

Which = Literal["open", "done", "all"]

MAX_TEXT = 500
MAX_NOTICES = 5

# Where the app's settings name no folder of templates, one with such a name is taken for it.
_TEMPLATE_FOLDER = re.compile(r"(?:^|/)[\W\d_]*+templates/", re.IGNORECASE)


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

    def row(self, view: BaseView, today: date) -> TaskRow:
        field = self.fields.get
        return TaskRow(
            path=self.path,
            line=self.line,
            note=view.label(self.path),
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
_caches: WeakKeyDictionary[object, dict[str, tuple[Facts, list[NoteTask]]]] = WeakKeyDictionary()


def tasks_of(view: BaseView, notes: Iterable[str], which: Which) -> list[NoteTask]:
    """Returns the tasks of these notes, in order. A template has none."""
    cache = _caches.setdefault(view.lineage, {})
    if len(cache) > len(view.files):  # it holds notes that are gone
        cache = _caches[view.lineage] = {}
    found: list[NoteTask] = []
    for path in notes:
        if facts := view.facts(path):
            if path not in cache or cache[path][0] is not facts:
                cache[path] = facts, list(_read_tasks(view, path))
            found += cache[path][1]
    return [task for task in found if which == "all" or task.is_done == (which == "done")]


def tasks_about(view: BaseView, entity: str, which: Which) -> list[NoteTask]:
    """Returns the tasks in an entity's note and its members' notes, and those that link to it."""
    own = view.members_of(entity) | {entity}
    links = view.backlinks(entity)
    linking = {(link.path, link.line) for link in links}
    notes = view.by_label(own | {link.path for link in links if view.exists(link.path)})
    found = tasks_of(view, notes, which)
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


def _read_tasks(view: BaseView, path: str) -> Iterator[NoteTask]:
    settings = view.settings
    names_a_folder = any(each.endswith("/") for each in settings.template_folders)
    is_template = paths.is_template(path, settings) or (
        not names_a_folder and _TEMPLATE_FOLDER.search(path)
    )
    if is_template:
        return
    text = view.text_or_nothing(path)
    tree = Tree(text, dialect_of(path, settings.flavor))
    may_have_templates = settings.flavor == "logseq" and "template:" in text.lower()
    blocks = tree.outline() if may_have_templates else []
    templates = {n for block in blocks if "template" in tree.properties(block) for n in block.lines}
    for task in tasks_in(text, tree.dialect, settings.task_states):
        line, words = tree.line_at(task.start) + 1, text[task.start : task.end].strip()[:MAX_TEXT]
        if words and line - 1 not in templates:
            yield NoteTask(path, line, words, task.status, task.state, task.is_done, task.fields())
