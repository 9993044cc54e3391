"""Ticks and unticks a task as one click in the app would, with the plugins that are turned on."""

import re
from datetime import date, datetime

from laplasd.editing import markers
from laplasd.editing.body import MAX_CANDIDATES, listed
from laplasd.editing.note_text import NoteText, as_shown
from laplasd.errors import LaplasdError
from laplasd_indexer import tasks
from laplasd_indexer.names import normalize_name
from laplasd_indexer.tasks import Status, Task, TasksPlugin
from laplasd_indexer.tree import Splice

_PREFIX = re.compile(r"\s*+(?:(?:[-*+]++|\d++[.)])\s++)?(?:\[.\]\s++|(?:TODO|DONE) )?")
_PLANNED = ("due", "scheduled", "start")  # a series counts from the first of these that it has


def set_task(
    note: NoteText, text: str, number: int | None = None, *, done: bool, now: datetime
) -> Splice:
    """Ticks or unticks the task that has this text, or else the only one that contains it.

    The task on line `number` goes first, if it holds the text: the note may have changed since.
    """
    task = _chosen(note, text, number, done)
    first = note.line_at(task.start)
    line, plugin = note.lines[first], note.settings.tasks_plugin
    parts = tasks.TASK_LINE.match(line)
    by_plugin = "tasks" in note.settings.plugins and plugin.global_filter in line
    if done and task.state == "cancelled":
        raise LaplasdError("invalid", "That task is cancelled. Untick it first, to reopen it.")
    if not done and task.is_open and task.status == "X":
        cause = "The Tasks plugin counts [X] as open, so a click would complete that task."
        raise LaplasdError("invalid", f"{cause} Give X the type DONE in the plugin's settings.")
    # Without the plugin [>] counts as done, but a query draws it with an empty box.
    is_drawn_open = first + 1 == number and parts and not by_plugin and task.status not in "xX"
    if (task.state in ("done", "cancelled")) == done and not (done and is_drawn_open):
        return Splice.insert(first, [])
    own = note.leaf_at(first)
    item = own.parent if own.parent and own.parent.first == first else own
    if len(task.status) > 1:
        stop = next((b.first for b in item.children if b.kind in ("item", "section")), item.stop)
        return Splice(first, stop, markers.clicked(note, first, stop, task.status, now))
    if parts and by_plugin:
        lines = _by_tasks_plugin(parts, plugin, now.date())
        if not tasks.board_of(note, note.settings) or item.column:
            return Splice(first, first + 1, lines)
        if lines:  # each card gets the further lines, and a board deletes none
            stop = max(
                leaf.stop for leaf in item.walk() if not leaf.children and leaf.kind != "blank"
            )
            further = note.lines[first + 1 : stop]
            cards = [each for card in lines for each in (card, *further)]
            return Splice(first, stop, cards)
    box = line.rindex(f"[{task.status}]", 0, task.start - note.plain_starts[first]) + 1
    lines = [line[:box] + ("x" if done else " ") + line[box + 1 :]]
    if note.settings.habits.completion_key:
        lines += note.lines[first + 1 : own.stop if own.kind == "paragraph" else 0]
        lines[-1] = _tracked_by_dataview(note, lines[-1], now if done else None)
    return Splice(first, first + len(lines), lines)


def count_done(note: NoteText) -> int:
    return sum(t.state == "done" for t in tasks.tasks_in(note.plain, note.dialect, note.settings))


def _chosen(note: NoteText, text: str, number: int | None, done: bool) -> Task:
    wanted = normalize_name(_PREFIX.sub("", text, count=1))
    every = list(tasks.tasks_in(note.plain, note.dialect, note.settings))
    words = {task: note.plain[task.start : task.end] for task in every}
    lines = {task: note.line_at(task.start) + 1 for task in every}
    found = [task for task in every if lines[task] == number]
    found = [task for task in found if wanted in normalize_name(note.lines[lines[task] - 1])]
    if wanted and not found:
        holding = [task for task in every if wanted in normalize_name(words[task])]
        if not holding and (seen := as_shown(wanted)):
            holding = [task for task in every if f" {seen} " in f" {as_shown(words[task])} "]
        found = [task for task in holding if normalize_name(words[task]) == wanted] or holding
    found = [task for task in found if task.is_open == done] or found[:1]
    if len(found) == 1:
        return found[0]
    code, problem = ("ambiguous", "Several tasks") if found else ("not_found", "No tasks")
    shown = (found or every)[:MAX_CANDIDATES]
    choices = listed([f"{words[task]} (line {lines[task]})" for task in shown])
    fit = "have that text" if text else f"are on line {number}"
    message = f"{problem} in {note.path} {fit}. Send the `line` of one of: {choices}."
    raise LaplasdError(code, message, [words[task] for task in shown])


def _by_tasks_plugin(parts: re.Match[str], plugin: TasksPlugin, today: date) -> list[str]:
    """Returns the lines that take a task's place: itself in its next status, and its successor."""
    description, fields = tasks.split_fields(parts["text"], plugin.uses_dataview_format)
    old = plugin.status(parts["box"])
    new = plugin.status(old.next or "x")
    if (rule := tasks.read_rule(fields.get("repeat", ""))) and rule.is_certain:
        fields["repeat"] = rule.text
    for name, is_set in (
        ("done", plugin.sets_done_date),
        ("cancelled", plugin.sets_cancelled_date),
    ):
        if new.type != name.upper():
            fields[name] = ""
        elif old.type != new.type:
            fields[name] = str(today) * is_set
    made = [(new.symbol, fields)]
    if new.type == "DONE" != old.type:
        if fields.get("onCompletion", "").lower() == "delete":
            made = []
        if "repeat" in fields:
            successor = _reopened(plugin, new), _next_fields(fields, plugin, today)
            made.insert(len(made) * plugin.recurs_below, successor)
    hard_break = " " * (len(parts["text"]) - len(parts["text"].rstrip(" ")))
    return [
        f"{parts['indent']}{parts['bullet']} [{symbol}] "
        + tasks.join_fields(description, values, plugin.uses_dataview_format)
        + hard_break * (len(hard_break) > 1)
        for symbol, values in made
    ]


def _reopened(plugin: TasksPlugin, status: Status) -> str:
    """Returns the first open status that further clicks would give."""
    cycle = [status := plugin.status(status.next) for _ in plugin.statuses]
    found = (each for kind in ("TODO", "IN_PROGRESS") for each in cycle if each.type == kind)
    return next((each.symbol for each in found if each.symbol), " ")


def _next_fields(fields: dict[str, str], plugin: TasksPlugin, today: date) -> dict[str, str]:
    """The dates of the next task keep their distances. Nothing that names this one is passed on."""
    fields = fields | dict.fromkeys(("id", "dependsOn", "block", "done", "cancelled"), "")
    fields["created"] = str(today) * plugin.sets_created_date
    if plugin.drops_scheduled_date and {"due", "start"} & fields.keys():
        fields.pop("scheduled", None)
    days = {name: tasks.read_day(fields[name]) for name in _PLANNED if name in fields}
    rule, reference = tasks.read_rule(fields["repeat"]), next(iter(days.values()), today)
    try:
        if not (rule and rule.is_certain):
            raise ValueError("its rule is not one that laplasd can follow")
        if tasks.INVALID in days.values():
            raise ValueError("one of its dates is not in the calendar")
        if not (following := rule.after(today if rule.when_done else reference)):
            raise ValueError("its rule gives no further day")
        return fields | {name: str(following + (day - reference)) for name, day in days.items()}
    except (ValueError, OverflowError, IndexError) as error:
        cause = f"That task repeats “{fields['repeat']}”, but {error}."
        raise LaplasdError("unsupported", f"{cause} Correct it, or tick it in Obsidian.") from None


def _tracked_by_dataview(note: NoteText, line: str, now: datetime | None) -> str:
    """Sets or removes the date of completion, before the block's id if there is one."""
    key, form = note.settings.habits.completion_key, note.settings.habits.completion_format
    if key == "✅":
        old, new = r"✅\s*+\d{4}-\d\d-\d\d", now and f" ✅ {now.date()}"
    else:
        old = rf"[\[(]{re.escape(key)}::(?:\[\[[^\]]*+\]\]|[^\])])*+[\])]"
        new = now and f" [{key}:: {tasks.format_as_luxon(now, form)}]"
    line = re.sub(rf" ?{old}", "", line).rstrip()
    block = re.search(r"(?: \^[a-zA-Z0-9-]++)?$", line)
    assert block  # it matches the empty string
    return line[: block.start()] + (new or "") + block[0]
