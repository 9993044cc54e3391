"""Lists of entities, tasks, open things, contradictions and thinks, filtered and sorted."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cache, partial
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypeVar

from msgspec import structs

from laplasd_indexer import paths
from laplasd_indexer.errors import QueryError
from laplasd_indexer.folder import FileTimes, times_on_disk
from laplasd_indexer.graph import standing
from laplasd_indexer.graph.matching import Criteria, matching
from laplasd_indexer.graph.why import relation
from laplasd_indexer.names import comparable, members, path_of
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.boards import board_of
from laplasd_indexer.questions.conditions import ambiguous_values
from laplasd_indexer.questions.dating import days_of_lines
from laplasd_indexer.results import (
    MAX_ROWS,
    Card,
    Conflicts,
    MatchResult,
    OpenThings,
    Query,
    TaskRow,
    Thinks,
)
from laplasd_indexer.search.analysis import uncached_terms
from laplasd_indexer.search.query import read_query
from laplasd_indexer.syntax.comparisons import ambiguity, compares, day_range, in_order, members_of
from laplasd_indexer.syntax.periods import EXAMPLES, read_period
from laplasd_indexer.syntax.tasks import (
    OPEN,
    PRIORITIES,
    UNREADABLE_DATE,
    State,
    field_name,
    priority_name,
    tasks_in,
)
from laplasd_indexer.syntax.titles import journal_day
from laplasd_indexer.tree import Tree, dialect_of

T = TypeVar("T")
Which = Literal["open", "done", "all"]

MAX_TEXT = 500
MAX_NOTICES = 5
LATELY = timedelta(days=14)
MIN_COPIES = 4  # so many days' notes with the same open box have it from a template

# Where the app's settings name no folder of templates, one with such a name is taken for it.
_TEMPLATE_FOLDER = re.compile(
    r"(?:^|/)[\W\d_]*+(?:templates|plantillas|vorlagen|шаблоны|テンプレート|模板)/", re.IGNORECASE
)

_Condition = tuple[str, Any, str, Any]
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
_WITH_SIGN = re.compile(r"([^<>=!]*+)(<=|>=|!=|==?|<|>)(.*)", re.DOTALL)
_WITH_PREPOSITION = re.compile(r"(.+?) ()((?:in|on|before|after|since|by|between) .+)")
_DATAVIEW_DATE = re.compile(r"date\((.*)\)", re.IGNORECASE)
_FUTURE_KEYS = ("due", "deadline", "scheduled", "start")
_MISSING = math.inf, None  # sorts after every kind of value
_MIRRORED = str.maketrans("<>", "><")


class NoteTask(NamedTuple):
    """A task with its place in the vault and all of its fields."""

    path: str
    line: int
    text: str
    status: str
    state: State
    fields: dict[str, str]
    written: str | None  # the ISO day, if its note tells it

    def is_overdue(self, today: date) -> bool:
        return self.state in OPEN and self.fields.get("due", "~") < today.isoformat()

    def row(self, view: BaseView, today: date) -> TaskRow:
        field = self.fields.get
        return TaskRow(
            path=self.path,
            line=self.line,
            note=view.label(self.path),
            text=self.text,
            status=self.status,
            done=self.state == "done",
            due=field("due"),
            state=self.state,
            scheduled=field("scheduled"),
            start=field("start"),
            completed=field("completed"),
            priority=field("priority"),
            overdue=self.is_overdue(today),
        )


def tasks_of(view: BaseView, notes: Iterable[str], which: Which) -> list[NoteTask]:
    """Returns these notes' tasks in order, kept until a note changes. A template has none."""
    found = (
        task for path in filter(view.may_have_tasks, notes) for task in view.kept(_tasks_in, path)
    )
    states = OPEN if which == "open" else (which,)
    return [task for task in found if which == "all" or task.state in states]


def tasks_about(view: BaseView, entity: str, which: Which) -> list[NoteTask]:
    """Returns the tasks in an entity's note and its members' notes, and those that link to it."""
    own = view.members_of(entity) | {entity}
    links = view.backlinks(entity)
    linking = {(link.path, link.line) for link in links}
    notes = view.by_label(own | {link.path for link in links if view.exists(link.path)})
    found = tasks_of(view, notes, which)
    return [task for task in found if task.path in own or (task.path, task.line) in linking]


def most_urgent_first(
    view: BaseView, tasks: Sequence[NoteTask], today: date, times_of: TimesOf | None = None
) -> list[NoteTask]:
    """Puts overdue tasks first, then those with a date, and then what was written lately.

    Of a box that a template has left in many days' notes, all but the latest copy come last.
    """
    times_of = times_of or partial(times_on_disk, view.source)
    copies, lately = defaultdict[str, set[str]](set), str(today - LATELY)
    for task in tasks:
        if task.written and task.fields.get("due", task.written) == task.written <= str(today):
            copies[task.text.replace(task.written, "")].add(task.written)
    stale = {text: days - {max(days)} for text, days in copies.items() if len(days) >= MIN_COPIES}

    @cache
    def modified(path: str) -> str:
        return (
            str(datetime.fromtimestamp(times.modified).date()) if (times := times_of(path)) else ""
        )

    def written(task: NoteTask) -> str:
        return min(task.written or modified(task.path), str(today))

    def urgency(task: NoteTask) -> tuple[bool, bool, str, int, int, bool]:
        day = task.fields.get("due") or task.fields.get("scheduled") or "~"
        priority = task.fields.get("priority", "none")
        rank = PRIORITIES.index(priority if priority in PRIORITIES else "none")
        is_copy = task.written in stale.get(task.text.replace(task.written or "", ""), ())
        # A note's own date is surer than its file's, which makes all of a copied vault look new.
        age = 0 if day != "~" else 2 if written(task) < lately else int(not task.written)
        return is_copy, not task.is_overdue(today), day, age, rank, task.state != "in_progress"

    return sorted(sorted(tasks, key=written, reverse=True), key=urgency)


def date_notices(tasks: Iterable[NoteTask]) -> list[str]:
    """Names the first few tasks with a date that is impossible or ambiguous, such as 03/04/2026."""
    unread = [task for task in tasks if UNREADABLE_DATE in task.fields]
    return [
        f"{task.path}:{task.line}: the date {task.fields[UNREADABLE_DATE]} is ambiguous or "
        "impossible, so it is ignored. Write it as 2026-03-04."
        for task in unread[:MAX_NOTICES]
    ]


def is_template(view: BaseView, path: str) -> bool:
    names_a_folder = any(each.endswith("/") for each in view.settings.template_folders)
    is_in_one = not names_a_folder and _TEMPLATE_FOLDER.search(path)
    return paths.is_template(path, view.settings) or bool(is_in_one)


def _tasks_in(view: BaseView, path: str) -> tuple[NoteTask, ...]:
    return tuple(_read_tasks(view, path))


def _read_tasks(view: BaseView, path: str) -> Iterator[NoteTask]:
    settings = view.settings
    if is_template(view, path):
        return
    text = view.text_or_nothing(path)
    tree = Tree(text, dialect_of(path, settings.flavor))
    may_have_templates = settings.flavor == "logseq" and "template:" in text.lower()
    blocks = tree.outline() if may_have_templates else []
    templates = {n for block in blocks if "template" in tree.properties(block) for n in block.lines}
    found = [task for task in tasks_in(tree.plain, tree.dialect, settings) if task.counts]
    if not found:
        return
    board, day_of = board_of(tree, settings), days_of_lines(view, path)
    for task in found:
        index, words = (
            tree.line_at(task.start),
            tree.plain[task.start : task.end].strip()[:MAX_TEXT],
        )
        is_shelved = board and index > board.stop and task.is_open
        if task.state and words and index not in templates and not is_shelved:
            fields = task.fields(board.due(task.source) if board else None)
            yield NoteTask(
                path, index + 1, words, task.status, task.state, fields, day_of(index + 1)
            )


def match(
    view: BaseView,
    criteria: Criteria,
    limit: int = 200,
    *,
    now: datetime | None = None,
    times_of: TimesOf | None = None,
) -> MatchResult:
    """Lists the entities that meet the criteria. `times_of` replaces the disk's times."""
    now = now or datetime.now()
    conditions = [_condition(text, now, of_tasks=False) for text in criteria.where]
    value = partial(_value, view, now, times_of)
    found, notices = _select(view, matching(view, criteria), value, conditions, criteria.sort, now)
    asked = [key for key, *_ in conditions]
    asked += [criteria.sort.strip().removeprefix("-")] if criteria.sort else []
    shown = found[: min(limit, MAX_ROWS)]
    values = [{key: _as_text(value(each, key)) for key in asked} for each in shown if asked]
    return MatchResult(_cards(view, shown), len(found), values=values, notices=notices)


def tasks(
    view: BaseView,
    criteria: Criteria,
    which: Which = "open",
    limit: int = 200,
    *,
    now: datetime | None = None,
    times_of: TimesOf | None = None,
) -> MatchResult:
    """Lists tasks. `where` and `sort` apply to each task, and other criteria to its note."""
    now = now or datetime.now()
    conditions = [_condition(text, now, of_tasks=True) for text in criteria.where]
    notes = matching(view, structs.replace(criteria, in_endeavor=None))
    if criteria.in_endeavor:
        about, matched = tasks_about(view, view.find_entity(criteria.in_endeavor), which), {*notes}
        held = [task for task in about if task.path in matched]
    else:
        held = tasks_of(view, notes, which)
    value = partial(_task_value, view, now, times_of)
    found, notices = _select(view, held, value, conditions, criteria.sort, now)
    shown = found[: min(limit, MAX_ROWS)]
    return MatchResult(
        cards=_cards(view, list(dict.fromkeys(task.path for task in shown))),
        total=len(found),
        tasks=[task.row(view, now.date()) for task in shown],
        notices=[*notices, *date_notices(held)],
    )


def open_questions(
    view: BaseView,
    in_endeavor: str | None = None,
    *,
    limit: int = 200,
    now: datetime | None = None,
    times_of: TimesOf | None = None,
) -> OpenThings:
    """Lists open questions, blockers and todos, and at most `limit` unticked tasks."""
    today = (now or datetime.now()).date()
    found = matching(view, Criteria(flags=["open"], in_endeavor=in_endeavor))
    hosts = set(view.stated_thinks)
    if in_endeavor:
        endeavor = view.find_entity(in_endeavor)
        hosts &= view.members_of(endeavor) | {endeavor}
        held = tasks_about(view, endeavor, "open")
    else:
        held = tasks_of(view, sorted(filter(view.exists, view.files)), "open")
    todos = [row for host in view.by_label(hosts) for row in view.think_rows(host) if row.is_open]
    shown = most_urgent_first(view, held, today, times_of)[: min(limit, MAX_ROWS)]
    rows = [task.row(view, today) for task in shown]
    cards = _cards(view, found)
    return OpenThings(cards, len(found), todos[:MAX_ROWS], rows, len(held), date_notices(held))


def conflicts(view: BaseView, entity: str | None = None) -> Conflicts:
    """Lists both sides of each unresolved contradiction, or what contradicts one entity."""
    own = view.find_entity(entity) if entity else None
    ends = [own] if own else {key.source for key in view.edges() if key.role == "contradicts"}
    edges = sorted({key for end in ends for key in standing.contradictions(view, end)})
    found = view.by_label({end for key in edges for end in key[::2] if end != own})
    relations = [relation(view, key) for key in edges[:MAX_ROWS]]
    return Conflicts(_cards(view, found), len(found), relations)


def thinks(
    view: BaseView,
    query: str = "",
    k: int = 20,
    types: Sequence[str] = (),
    *,
    open_only: bool = False,
) -> Thinks:
    """Lists thinks (dated remarks), newest first. Each word must be in one or its host's label."""
    wanted = {term for phrase in read_query(query).phrases for term in phrase}
    found = [
        (host, row)
        for host in view.by_label(view.stated_thinks)
        for row in view.think_rows(host)
        if (not types or row.type in types)
        and (not open_only or row.is_open)
        and wanted.issubset(uncached_terms(f"{row.host_label} {row.body}"))
    ]
    found.sort(key=lambda each: each[1].at or "", reverse=True)
    hosts = list(dict.fromkeys(host for host, _ in found[:k]))
    return Thinks(_cards(view, hosts), len(found), [row for _, row in found[:k]])


def _cards(view: BaseView, entities: list[str]) -> list[Card]:
    return [view.card(entity) for entity in entities[:MAX_ROWS]]


def _value(view: BaseView, now: datetime, times_of: TimesOf | None, entity: str, key: str) -> Any:
    """Returns a field's value or, without such a field, what the note's name or file gives."""
    value, key, path = view.value_of(entity, key), key.casefold(), path_of(entity)
    if key == "status" and (status := view.status(entity)):
        # A record that says "Approved" matches that word, and "accepted" too.
        return value if status in comparable(value) else [*members(value), status]
    if value is not None:
        return value
    if key in ("date", "file.day"):
        return view.date_of(entity)
    if key == "label":
        return view.label(entity)
    if path and key in _PATH_KEYS:
        return _PATH_KEYS[key](path)
    times_of = times_of or partial(times_on_disk, view.source)
    if path and key in TIME_KEYS and (times := times_of(path)):
        name, is_day = TIME_KEYS[key]
        moment = datetime.fromtimestamp(getattr(times, name), now.tzinfo)
        return moment.date().isoformat() if is_day else moment.replace(tzinfo=None)
    return None


def _as_text(value: Any) -> Any:
    return value.isoformat() if isinstance(value, datetime) else value


def _task_value(
    view: BaseView, now: datetime, times_of: TimesOf | None, task: NoteTask, key: str
) -> Any:
    """Returns the task's own value, or else its note's. A priority is given as its rank."""
    name = field_name(key)
    if name == "state":
        return task.state
    value = task.fields.get(name) or _value(view, now, times_of, task.path, key)
    if name == "completed" and not value and task.state == "done":
        return str(journal_day(task.path, view.settings) or "") or None  # ticked on its day
    if name == "priority" and (level := priority_name(str(value or "none"))) in PRIORITIES:
        return PRIORITIES.index(level)
    return value


def _condition(text: str, now: datetime, of_tasks: bool) -> _Condition:
    """Reads `due < next week` as a key, a comparison, a wanted value and the days that meet it."""
    parts = _WITH_SIGN.fullmatch(text) or _WITH_PREPOSITION.fullmatch(text)
    key, sign, written = (part.strip() for part in parts.groups()) if parts else ("", "", "")
    comparison, wanted = sign.replace("==", "=") or "=", written.strip("\"'")
    when = _DATAVIEW_DATE.sub(r"\1", wanted).strip("\"'")
    period = read_period(when, now, ahead=key.casefold() in _FUTURE_KEYS)
    if not (key and written and (sign or period)):
        advice = "Write one such as `rating >= 7` or `due < today`."
        raise QueryError(f"“{text[:80]}” is no condition. {advice}")
    if of_tasks and field_name(key) == "priority" and priority_name(wanted) in PRIORITIES:
        rank = PRIORITIES.index(priority_name(wanted))  # the highest has 0, so that it sorts first
        return "priority", comparison.translate(_MIRRORED), str(rank), None
    if period and period.start == period.end:
        return key, comparison, period.start.replace(tzinfo=None).isoformat(), None
    return key, comparison, wanted, period and day_range(period.condition(comparison.lstrip("!")))


def _is_comparable(value: Any, _: str, wanted: str, days: Any) -> bool:
    return any(compares(value, sign, wanted, days and ("", "~")) for sign in ("<", ">="))


def _select(
    view: BaseView,
    items: list[T],
    value_of: Callable[[T, str], Any],
    conditions: list[_Condition],
    order: str | None,
    now: datetime,
) -> tuple[list[T], list[str]]:
    """Narrows and orders items. Numbers sort first, then dates, texts and missing values.

    The notices say when a key or a value fits nothing, since an empty list would hide a typo.
    """
    from laplasd_indexer.questions.queries import pipeline, run  # a first index need not load it

    unhurried = run.Run(view, Query("laplas", ""), now, MAX_ROWS, deadline=math.inf)
    keys = [key for key, *_ in conditions] + ([order.strip().lstrip("-")] if order else [])
    notes = {getattr(item, "path", None) or path_of(str(item)) or "" for item in items if keys}
    notices = ambiguous_values(view, keys, notes)
    notices += (found[1] for each in conditions if (found := ambiguity(each[2])))
    # A fixed offset would be wrong for the other half of the year.
    zone = None if now.utcoffset() == now.astimezone().utcoffset() else now.tzinfo
    with run.running(unhurried):
        for key, *test in conditions:
            rows: list[Any] = [(item, value_of(item, key), *test, zone) for item in items]
            items = [row[0] for row in pipeline.where(rows, lambda row: compares(*row[1:]))]
            if rows and all(row[1] is None for row in rows):
                notices.append(f"Nothing here has “{key}”, so it cannot be compared.")
            elif rows and not items and not any(_is_comparable(*row[1:5]) for row in rows):
                notices.append(
                    f"No “{key}” can be compared with “{test[1]}”. Numbers compare with "
                    f"numbers, and dates with dates such as {EXAMPLES}."
                )
        if order and items:
            key, descending = order.strip().removeprefix("-"), order.strip().startswith("-")
            held = [(item, members_of(value_of(item, key))) for item in items]
            ranks = iter(in_order([texts[0] for _, texts in held if texts], zone))
            rows = [(item, *(next(ranks) if texts else _MISSING)) for item, texts in held]
            rows = sorted(pipeline.sort(rows, [(itemgetter(2), descending)]), key=itemgetter(1))
            items = [row[0] for row in rows]
            if rows[0][2] is None:
                notices.append(f"Nothing here has “{key}”, so the list is not sorted by it.")
    return items, notices
