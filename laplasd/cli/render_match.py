"""Turns lists of entities, tasks and open things into lines for the terminal."""

from __future__ import annotations

from laplasd.cli.output import RED, YELLOW, count, paint
from laplasd.cli.render import place, think_line, title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from laplasd.cli.output import Result


def cards(result: Result) -> Iterator[str]:
    return iter(list(_entities(result)) or ["Nothing matches."])


def open_questions(result: Result) -> Iterator[str]:
    """Shows overdue tasks, then open questions and dated remarks, then the other tasks."""
    tasks = result.get("tasks", [])
    lines = [
        *(task_line(task) for task in tasks if task["overdue"]),
        *_entities(result),
        *(task_line(task) for task in tasks if not task["overdue"]),
    ]
    if more := result.get("tasks_total", 0) - len(tasks):
        lines.append(f"… and {count(more, 'more task')}. Raise --limit to see them.")
    lines += (paint(notice, YELLOW) for notice in result.get("notices", ()))
    return iter(lines or ["Nothing is open."])


def task_line(task: Result) -> str:
    box = f"[{task['status']}]" if len(task["status"]) == 1 else task["status"]
    when = task["due"] and (
        paint(f"overdue since {task['due']}", RED)
        if task["overdue"]
        else paint(f"due {task['due']}", YELLOW)
    )
    return "  ".join(filter(None, (f"{box} {task['text']}", when, place(task))))


def _entities(result: Result) -> Iterator[str]:
    yield from (f"{title(card)}  {place(card)}" for card in result["cards"])
    if more := result["total"] - len(result["cards"]):
        yield f"… and {more:,} more."
    yield from map(think_line, result.get("thinks", ()))
