"""One run of a query: what was asked, the view and the clock that it sees, and its limits.

Notes and their rows are kept from run to run, so they hold no view. They ask `current()` for it.
"""

import re
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from importlib import import_module
from typing import Any, TypeVar

from laplasd_indexer.errors import NotFound, QueryError, TooLarge, Unsupported
from laplasd_indexer.folder import FileTimes, times_on_disk
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.conditions import ambiguous_values
from laplasd_indexer.results import MAX_ROWS, Query, QueryResult

MAX_SECONDS = 5  # of processor time, without the first reading of each note
MAX_QUERY_LENGTH = 50_000
MAX_NESTING = 200
MAX_WORKING_ROWS = 500_000
MAX_SIZE = 1_000_000  # of one text or list
MAX_TOTAL_SIZE = 100_000_000

# By language, the module whose `run(query)` gives the result. It is imported when first needed.
FRONT_ENDS: dict[str, str] = {
    "dataview": "dataview",
    "base": "bases",
    "tasks": "tasks",
    "logseq": "logseq",
    "datalog": "logseq",
}
_NOT_RUN = {"dataviewjs": "JavaScript (dataviewjs)"}

T = TypeVar("T")


@dataclass
class Run:
    view: BaseView
    query: Query
    moment: datetime  # as the caller gave it, with or without a zone
    limit: int
    times_of: Callable[[str], FileTimes | None] | None = None
    notices: list[str] = field(default_factory=list)
    kept: dict[object, Any] = field(default_factory=dict)  # what holds for this run only
    deadline: float = field(default_factory=lambda: time.thread_time() + MAX_SECONDS)
    steps: int = 0
    size: int = 0

    @property
    def now(self) -> datetime:
        return self.moment.replace(tzinfo=None)

    def time(self, path: str, which: str) -> datetime | None:
        """Returns one of a file's `FileTimes`. The disk's stamp needs no history."""
        times = times_on_disk(self.view.source, path) if which == "mtime" else None
        times = times or (self.times_of(path) if self.times_of else None)
        if not (times := times or times_on_disk(self.view.source, path)):
            return None
        zone = self.moment.tzinfo
        moment = datetime.fromtimestamp(int(getattr(times, which) * 1000) / 1000, zone)
        return moment.replace(tzinfo=None) if zone else moment


_RUN: ContextVar[Run] = ContextVar("run")
current = _RUN.get


@contextmanager
def running(run: Run) -> Iterator[None]:
    token = _RUN.set(run)
    try:
        yield
    finally:
        _RUN.reset(token)


def run_query(
    view: BaseView,
    query: Query,
    limit: int = MAX_ROWS,
    *,
    now: datetime | None = None,
    times_of: Callable[[str], FileTimes | None] | None = None,
) -> QueryResult:
    """Runs a query. Raises `Unsupported` for a part that is not run, and `TooLarge` at a limit."""
    if query.language not in FRONT_ENDS:
        raise Unsupported(_NOT_RUN.get(query.language, f"The language `{query.language}`"))
    if query.file and not query.text:
        if query.file not in view.files:
            raise NotFound(f"There is no file {query.file}.")
        query = query.replace(text=view.text(query.file))
    if len(query.text) > MAX_QUERY_LENGTH:
        raise TooLarge(f"A query may have {MAX_QUERY_LENGTH:,} characters.")
    front_end = import_module(f"{__package__}.{FRONT_ENDS[query.language]}")
    run = Run(view, query, now or datetime.now(), min(limit, MAX_ROWS), times_of)
    excludes = view.settings.hidden_prefixes or view.settings.hidden_patterns
    if excludes and query.language in ("dataview", "tasks") and not query.inline:
        run.notices.append("The plugin would also list Obsidian's excluded files.")
    if not query.inline:
        run.notices += ambiguous_values(view, re.findall(r"[\w-]+", query.text))
    try:
        with running(run):
            return front_end.run(query)  # type: ignore[no-any-return]
    except RecursionError as error:
        raise TooLarge("The query, or a value in it, nests too deeply.") from error
    except (ValueError, ArithmeticError) as error:
        raise QueryError(f"The query fails: {str(error)[:200].rstrip('.')}.") from error


def tick() -> None:
    """Counts a step of any loop whose length a query decides, and refuses once time is up."""
    run = current()
    run.steps += 1
    if not run.steps % 16 and time.thread_time() > run.deadline:
        raise TooLarge(f"The query takes over {MAX_SECONDS} seconds. Narrow its source.")


def spend(size: float) -> None:
    """Refuses a text or a list of this size if it, or all of them together, are too large."""
    run = current()
    if size > MAX_SIZE or run.size > MAX_TOTAL_SIZE:
        raise TooLarge(f"The query makes too much text, or a list of over {MAX_SIZE:,} items.")
    run.size += int(size) if size > 0 else 0
    tick()


def per_run(compute: Callable[..., T]) -> Callable[..., T]:
    """Keeps what a function returns for its arguments, until the run ends."""

    def function(*arguments: Hashable) -> T:
        kept, key = current().kept, (compute, arguments)
        if key not in kept:
            kept[key] = compute(*arguments)
        return kept[key]  # type: ignore[no-any-return]

    return function
