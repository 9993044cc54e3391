"""Runs the queries of Obsidian's Tasks plugin, which have one instruction on each line."""

import json
import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import cache, partial
from itertools import islice

from laplasd_indexer import paths
from laplasd_indexer.errors import QueryError, TooLarge, Unsupported
from laplasd_indexer.questions.queries import notes, pipeline
from laplasd_indexer.questions.queries.run import current, spend
from laplasd_indexer.questions.queries.task_filters import (
    OF_PATH,
    all_tasks,
    date_names,
    description_of,
    read_filter,
    text_of,
)
from laplasd_indexer.questions.queries.task_lines import DATES, STATUS_TYPES, PluginTask
from laplasd_indexer.questions.queries.values import Value, cell, collation_key, member, padded
from laplasd_indexer.results import Query, QueryResult, QueryRow
from laplasd_indexer.syntax.cldr import WEEKDAYS
from laplasd_indexer.syntax.task_fields import INVALID
from laplasd_indexer.syntax.tasks import PRIORITIES

MAX_INSTRUCTIONS = 1000
MAX_EXPANSIONS = 10  # of presets and placeholders within each other

_PRESETS = {  # those that the plugin comes with
    "this_file": "path includes {{query.file.path}}",
    "this_folder": "folder includes {{query.file.folder}}",
    "this_folder_only": "filter by function",
    "this_root": "root includes {{query.file.root}}",
    **dict.fromkeys(("hide_date_fields", "hide_non_date_fields"), "short mode"),
    **dict.fromkeys(("hide_query_elements", "hide_everything"), "short mode"),
}
_URGENCY_OF_PRIORITY = (9.0, 6.0, 3.9, 1.95, 0.0, -1.8)
_DATED = (*DATES, "happens")
_SORTED_TEXTS = ("status.name", "path", "filename", "heading", "id")
_PLACEHOLDER = re.compile(r"\{\{((?:(?!\{\{).)*?)\}\}")
_PROPERTY = re.compile(r"query\.file\.(property|hasProperty)\((['\"])([^'\"]*)\2\)")
_LEADING_MARKUP = re.compile(r"^(?:\[\[?(?:[^\]|]*\|)?([^\]]*)\]\]?|(\*\*?|==|__?)([^*=_]+)\2)")
_LAYOUT = re.compile(r"short|full|explain|ignore global query|(?:hide|show) |view +list$", re.I)


def run(query: Query) -> QueryResult:
    """Runs the vault's global query, the note's own extra instructions and the query, as one."""
    extra = _property("TQ_extra_instructions") if query.path else None
    lines = _instructions(f"{extra if isinstance(extra, str) else ''}\n{query.text}")
    if not any(line.lower().startswith("ignore global query") for line in lines):
        lines = _instructions(current().view.settings.tasks_plugin.global_query) + lines
    tests, keys, groupings, limits = [], [], list[tuple[str, bool]](), dict[bool, int]()
    for line in lines:
        lowered = line.lower()
        grouping = re.fullmatch(r"(group|view +columns) +by (\S+)( reverse)?", lowered)
        if limit := re.match(r"limit (groups )?(?:to )?([0-9]+)", lowered):
            limits[bool(limit[1])] = int(limit[2])
        elif order := re.match(rf"sort by ({_SORTABLE})( reverse)?", lowered):
            keys.append((_SORT_KEYS[order[1]], bool(order[2])))
        elif order := re.match(r"sort by tag( reverse)?\s*([0-9]*)", lowered):
            keys.append((partial(_tag_key, max(1, int(order[2] or 1))), bool(order[1])))
        elif grouping and grouping[2] in _HEADINGS:
            descending = bool(grouping[3]) != (grouping[2] == "urgency")
            groupings.insert(len(groupings) * (grouping[1] == "group"), (grouping[2], descending))
        elif not _LAYOUT.match(line):
            tests.append(read_filter(line))
    tasks = all_tasks()
    for test in tests:
        tasks = pipeline.where(tasks, test)
    tasks = pipeline.sort(_most_urgent_first(tasks), keys)[: limits.get(False)]
    headings: dict[PluginTask, list[str]] = {}  # a task in several groups is listed in the first
    for names, members in _grouped(tasks, groupings):
        for task in members[: limits.get(True) if groupings else None]:
            headings.setdefault(task, names)

    def show(task: PluginTask) -> QueryRow:
        return QueryRow(
            task.path,
            task.line,
            groups=headings[task],
            text=task.text,
            status=task.symbol,
            closed=task.status_type in ("DONE", "CANCELLED"),
        )

    return pipeline.result(list(headings), show, shape="tasks")


def _instructions(text: str) -> list[str]:
    lines = list(islice(_expanded(text, 0), MAX_INSTRUCTIONS + 1))
    if len(lines) > MAX_INSTRUCTIONS:
        raise TooLarge(f"A query may have {MAX_INSTRUCTIONS:,} instructions.")
    return lines


def _expanded(text: str, depth: int) -> Iterator[str]:
    """Yields whole lines, without comments, and with presets and placeholders filled in."""
    if depth > MAX_EXPANSIONS:
        raise TooLarge("The query's presets or placeholders nest too deeply.")
    joined = re.sub(r"(?<![ \t\\])[ \t]*+\\\n[ \t]*", " ", text + "\n").replace("\\\\\n", "\\\n")
    for line in filter(None, map(str.strip, joined.split("\n"))):
        spend(len(line))
        if line.startswith("#"):
            continue
        if _PLACEHOLDER.search(line):
            yield from _expanded(_PLACEHOLDER.sub(_filled, line), depth + 1)
        elif line.lower().startswith("preset "):
            yield from _expanded(_preset(line[7:].strip()), depth + 1)
        else:
            yield line


def _preset(name: str) -> str:
    presets = dict(current().view.settings.tasks_plugin.presets) or _PRESETS
    if name not in presets:
        raise QueryError(f"The Tasks plugin's settings have no preset `{name[:80]}`.")
    spend(len(presets[name]))
    return presets[name]


def _filled(placeholder: re.Match[str]) -> str:
    name, path = placeholder[1].strip(), current().query.path
    part = re.fullmatch(rf"query\.file\.({'|'.join(OF_PATH)})(WithoutExtension)?", name)
    asked = _PROPERTY.fullmatch(name)
    if name.startswith("!"):  # a comment
        return ""
    if name.startswith("preset."):
        return _preset(name.removeprefix("preset."))
    if (part or asked) and not path:
        raise QueryError(f"`{placeholder[0]}` needs the path of the note that holds the query.")
    if part and path:
        return OF_PATH[part[1]](path).removesuffix(".md" if part[2] else "")
    if not asked:
        raise Unsupported(f"The placeholder `{placeholder[0][:120]}`")
    value = _property(asked[3]) if asked[1] == "property" else _property(asked[3]) is not None
    if value is None:
        raise QueryError(f"{path} has no property `{asked[3]}`, which the query uses.")
    value = cell(value)
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _property(name: str) -> Value:
    return member(notes.properties(current().query.path or ""), name)


def _most_urgent_first(tasks: list[PluginTask]) -> list[PluginTask]:
    """Sorts as the plugin does wherever a query's own `sort by` leaves a tie."""
    today, by_path = current().now.date(), cache(lambda path: collation_key(padded(path)))

    def key(task: PluginTask) -> tuple[int, float, date, int, str]:
        status, due = STATUS_TYPES.index(task.status_type), task.dates.get("due", date.max)
        return status, -_urgency(task, today), due, task.priority, by_path(task.path)

    return sorted(tasks, key=key)


def _urgency(task: PluginTask, today: date) -> float:
    """It grows from two weeks before a task is due until a week after."""
    urgency, day = 0.0, task.dates.get
    if (due := day("due", INVALID)) != INVALID:
        urgency += 12 * (min(21, max(0, (today - due).days + 14)) * 0.8 / 21 + 0.2)
    urgency += 5 * (INVALID < day("scheduled", INVALID) <= today)
    urgency -= 3 * (day("start", INVALID) > today)
    return urgency + _URGENCY_OF_PRIORITY[task.priority]


def _day(field: str, task: PluginTask) -> date:
    """Returns `date.max` for none. A task happens on the earliest of its valid dates."""
    days = (task.dates.get(name, date.max) for name in date_names(field))
    return min((day for day in days if day != INVALID or field != "happens"), default=date.max)


def _shuffled(task: PluginTask) -> int:
    """The plugin's hash of the day and the description, so that both pick the same tasks."""
    mixed, text = 9, f"{current().now.date()} {task.description}"
    for unit in memoryview(text.encode("utf-16-le", "replace")).cast("H"):
        mixed = (mixed ^ unit) * 9**9 % 2**32
    return mixed ^ mixed >> 9 ^ 2**31


def _day_key(field: str, task: PluginTask) -> int:
    return _day(field, task).toordinal()


def _text_key(text: Callable[[PluginTask], str], task: PluginTask) -> str:
    return padded(text(task))


def _tag_key(position: int, task: PluginTask) -> Value:
    return [not task.tags, len(task.tags) < position, *map(padded, task.tags[position - 1 :][:1])]


def _day_heading(field: str, task: PluginTask) -> str:
    day = _day(field, task)
    others = {date.max: f"No {field} date", INVALID: f"%%0%%Invalid {field} date"}
    return others.get(day) or f"{day} {WEEKDAYS[day.weekday()]}"


def _path_heading(field: str, task: PluginTask) -> str:
    return OF_PATH[field](task.path).removesuffix(".md").replace("_", r"\_")


def _note_heading(task: PluginTask, heading: str) -> str:
    name = paths.stem(task.path)
    return f"[[{name}#{heading}|{name} > {heading}]]" if heading else f"[[{name}]]"


def _grouped(
    tasks: list[PluginTask], groupings: list[tuple[str, bool]]
) -> Iterator[tuple[list[str], list[PluginTask]]]:
    """Yields each innermost group, with the headings above it."""
    if not groupings:
        yield [], tasks
        return
    (field, descending), *inner = groupings
    headed = [
        (name, task)
        for task, names in pipeline.evaluated(tasks, _HEADINGS[field])
        for name in ([names] if isinstance(names, str) else names)
    ]
    for _, rows in pipeline.group(headed, lambda row: padded(row[0]), descending=descending):
        heading = re.sub(r"^%%\d%%", "", rows[0][0])
        for names, members in _grouped([task for _, task in rows], inner):
            yield [heading, *names], members


_SORT_KEYS: dict[str, Callable[[PluginTask], Value]] = {  # of two names that fit, the first wins
    "status.type": lambda task: STATUS_TYPES.index(task.status_type),
    **{name: partial(_text_key, text_of(name)) for name in _SORTED_TEXTS},
    **{name: partial(_day_key, name) for name in _DATED},
    "status": lambda task: task.is_done,
    "recurring": lambda task: not task.recurrence,
    "priority": lambda task: task.priority,
    "urgency": lambda task: -_urgency(task, current().now.date()),
    "description": lambda task: padded(_LEADING_MARKUP.sub(r"\1\3", description_of(task))),
    "random": _shuffled,
}
_SORTABLE = "|".join(map(re.escape, _SORT_KEYS))
# Groups sort by their headings. What stands between `%%` orders them, and is not shown.
_HEADINGS: dict[str, Callable[[PluginTask], str | list[str]]] = {
    **{name: text_of(name) for name in ("status.name", "id")},
    **{name: partial(_path_heading, name) for name in ("path", "root", "folder")},
    **{name: partial(_day_heading, name) for name in _DATED},
    "status": lambda task: "Done" if task.is_done else "Todo",
    "status.type": lambda task: f"%%{STATUS_TYPES.index(task.status_type)}%%{task.status_type}",
    "recurring": lambda task: "Recurring" if task.recurrence else "Not Recurring",
    "recurrence": lambda task: task.recurrence or "None",
    "priority": lambda task: (
        f"%%{task.priority}%%{PRIORITIES[task.priority].replace('none', 'normal').title()} priority"
    ),
    "urgency": lambda task: f"{_urgency(task, current().now.date()):.2f}",
    "filename": lambda task: _note_heading(task, ""),
    "backlink": lambda task: _note_heading(task, task.heading),
    "heading": lambda task: task.heading or "(No heading)",
    "tags": lambda task: task.tags or "(No tags)",
}
