"""Tasks and boards, as the apps and their plugins read and write them."""

# ruff: noqa: F401  (every import is an export)
# mypy: implicit-reexport

from datetime import datetime

from laplasd_indexer.questions.boards import Board, board_of, completes_cards
from laplasd_indexer.settings import Status, TasksPlugin
from laplasd_indexer.syntax.recurrence import read_rule
from laplasd_indexer.syntax.task_fields import (
    INVALID,
    TASK_LINE,
    join_fields,
    read_day,
    split_fields,
)
from laplasd_indexer.syntax.tasks import Task, tasks_in


def format_as_luxon(moment: datetime, form: str) -> str:
    from laplasd_indexer.questions.queries import date_formats  # a daemon's start need not load it

    return date_formats.format_date(moment, form)
