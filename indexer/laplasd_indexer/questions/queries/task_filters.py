"""Turns one filter of a Tasks query, such as `(due today) OR (is blocked)`, into a test."""

import re
from collections.abc import Callable
from datetime import date
from operator import attrgetter
from typing import Any

from lark import Token, UnexpectedInput

from laplasd_indexer.errors import QueryError, Unsupported
from laplasd_indexer.questions.queries import grammar, notes, pipeline
from laplasd_indexer.questions.queries.patterns import Pattern
from laplasd_indexer.questions.queries.pipeline import Filter
from laplasd_indexer.questions.queries.run import current, per_run
from laplasd_indexer.questions.queries.task_dates import read_days
from laplasd_indexer.questions.queries.task_lines import (
    DATES,
    STATUS_TYPES,
    PluginTask,
    tasks_of,
)
from laplasd_indexer.syntax.task_fields import INVALID
from laplasd_indexer.syntax.tasks import PRIORITIES

Test = Callable[[PluginTask], object]


@per_run
def _open_ids() -> tuple[set[str], set[str]]:
    """Returns the ids that unfinished tasks have, and those that they wait for."""
    tasks = [task for task in all_tasks() if not task.is_done]
    return {task.id for task in tasks}, {each for task in tasks for each in task.depends_on}


OF_PATH: dict[str, Callable[[str], str]] = {
    "path": str,
    "root": lambda path: path[: path.find("/") + 1] or "/",
    "folder": lambda path: path[: path.rfind("/") + 1] or "/",
    "filename": lambda path: path.rpartition("/")[2],
}
_ATTRIBUTES = ("description", "heading", "status.name", "recurrence", "id")
_DATE_FIELD = "|".join((*DATES, "happens"))
_STATES: dict[tuple[str, str], Test] = {  # each filter that takes no value, and its opposite
    ("done", "not done"): lambda task: task.is_done,
    ("is recurring", "is not recurring"): lambda task: task.recurrence,
    ("has tags", "no tags"): lambda task: task.tags,
    ("has tag", "no tag"): lambda task: task.tags,
    ("has id", "no id"): lambda task: task.id,
    ("has depends on", "no depends on"): lambda task: task.depends_on,
    ("exclude sub-items", ""): lambda task: not task.is_sub_item,
    ("is blocked", "is not blocked"): lambda task: (
        not task.is_done and _open_ids()[0].intersection(task.depends_on)
    ),
    ("is blocking", "is not blocking"): lambda task: not task.is_done and task.id in _open_ids()[1],
}
_COMBINATIONS = """
    ?start: or
    ?or: and ("OR" and)*
    ?and: xor ("AND" xor)*
    ?xor: term ("XOR" term)*
    ?term: FILTER | "(" start ")" | "NOT" term -> not
    FILTER: /[0-9]+/
    %ignore /\\s+/
"""


def all_tasks() -> list[PluginTask]:
    return [task for path in notes.in_folder("") for task in tasks_of(path)]


def description_of(task: PluginTask) -> str:
    global_filter = current().view.settings.tasks_plugin.global_filter
    return task.description.replace(global_filter, "", 1).strip()


def text_of(field: str) -> Callable[[PluginTask], str]:
    if field in OF_PATH:
        return lambda task: OF_PATH[field](task.path)
    return description_of if field == "description" else attrgetter(field.replace(".", "_"))


def read_filter(line: str) -> Test:
    for spellings, test in _STATES.items():
        if line.lower() in spellings:
            return _negated(test, line.lower() != spellings[0])
    for pattern, read in _FILTERS:
        if found := re.fullmatch(pattern, line, re.IGNORECASE | re.ASCII):
            return read(*found.groups(""))
    if scripted := re.match(r"(?:filter|sort|group|view columns) by function", line, re.IGNORECASE):
        raise Unsupported(f"JavaScript (`{scripted[0]}`)")
    return _combination(line)


def _negated(test: Test, is_negated: object) -> Test:
    return (lambda task: not test(task)) if is_negated else test


def _text(field: str, verb: str, wanted: str) -> Test:
    field, verb, lowered = field.lower(), verb.lower(), wanted.lower()
    written = re.fullmatch(r"/(.+)/([imsugd]*)", wanted)
    pattern = written and Pattern(*written.groups())

    def matches(text: str) -> object:
        if "regex" not in verb:
            return lowered in text.lower()
        if not pattern:
            raise QueryError(f"`{wanted[:80]}` is no regular expression. Write it as /pattern/i.")
        return pattern.test(text)

    matches("")  # a faulty pattern is refused even if there are no tasks
    if field.startswith("tag"):
        return _negated(lambda task: any(map(matches, task.tags)), "not" in verb)
    value = text_of(field)
    return _negated(lambda task: matches(value(task)), "not" in verb)


def _has_date(verb: str, field: str) -> Test:
    names = date_names(field)
    return _negated(lambda task: not task.dates.keys().isdisjoint(names), verb.lower() == "no")


def date_names(field: str) -> tuple[str, ...]:
    return DATES[:3] if field.lower() == "happens" else (field.lower().removesuffix("s"),)


def _dated(field: str, keyword: str, text: str) -> Test:
    """A task with no start date may start on any day. An invalid date is on none."""
    if not (days := read_days(keyword, text, current().now)):
        raise Unsupported(f"The date `{text[:80]}`")
    names, keyword, (first, last) = date_names(field), keyword.lower(), days
    holds: Callable[[date], bool] = {
        "before": first.__gt__,
        "after": last.__lt__,
        "or before": last.__ge__,
        "or after": first.__le__,
    }.get(re.sub("^[oi]n ", "", keyword), lambda day: first <= day <= last)

    def test(task: PluginTask) -> bool:
        for name in names:
            if (day := task.dates.get(name, INVALID)) != INVALID and holds(day):
                return True
        return names == ("start",) and "start" not in task.dates

    return test


def _priority(relation: str, name: str) -> Test:
    rank = PRIORITIES.index(name.lower())
    relations = {"above": rank.__gt__, "below": rank.__lt__, "not": rank.__ne__, "": rank.__eq__}
    holds = relations[relation.lower()]
    return lambda task: holds(task.priority)


_TEXT_VERBS = "includes|does not include|regex matches|regex does not match"
_FILTERS: list[tuple[str, Callable[..., Test]]] = [
    (rf"({'|'.join(map(re.escape, (*OF_PATH, *_ATTRIBUTES)))}) ({_TEXT_VERBS}) (.*)", _text),
    (rf"(tags?) ({_TEXT_VERBS}|include|do not include) (.*)", _text),
    (
        rf"status\.type is (not )?({'|'.join(STATUS_TYPES)})",
        lambda negated, name: _negated(lambda task: task.status_type == name.upper(), negated),
    ),
    (rf"priority(?:\s+is)?(?:\s+(above|below|not))?\s+({'|'.join(PRIORITIES)})", _priority),
    (rf"(has|no) ({_DATE_FIELD}) date", _has_date),
    (
        rf"({'|'.join(DATES)}) date is invalid",
        lambda name: lambda task: task.dates.get(name.lower()) == INVALID,
    ),
    (
        rf"({_DATE_FIELD.replace('start', 'starts')}) "
        r"((?:[oi]n or )?(?:before|after)|[oi]n)? ?(.*)",
        _dated,
    ),
]


def _combination(line: str) -> Test:
    """Reads filters in `()`, `[]`, `{}` or quotes, joined by AND, OR, XOR and NOT."""
    pair = line.removeprefix("NOT").lstrip()[:1] + line[-1:]
    if pair not in ("()", "[]", "{}", '""'):
        raise Unsupported(f"The instruction `{line[:120]}`")
    # A filter may hold delimiters itself, so only those next to an operator or an end count.
    opening, closing = map(re.escape, pair)
    before, after = rf"(?:(?:NOT\s*)?{opening}\s*+)++", rf"(?<![\s{closing}])(?:\s*+{closing})++"
    pieces = re.split(rf"(^{before}|{after}(?:\s*+(?:AND|OR|XOR)\s*+{before}|$))", line)[1:-1]
    tests = [read_filter(each) for each in pieces[1::2]]
    pieces[1::2] = map(str, range(len(tests)))
    skeleton = " ".join(pieces).replace('"', "").translate(str.maketrans(pair, "()"))

    def combined(node: Any) -> Filter:
        if isinstance(node, Token):
            return Filter(tests[int(node)])
        return pipeline.combined(node.data, list(map(combined, node.children)))

    try:
        return combined(grammar.parser(_COMBINATIONS).parse(skeleton)).test
    except UnexpectedInput as error:
        raise QueryError(f"The brackets and operators of `{line[:120]}` do not match.") from error
