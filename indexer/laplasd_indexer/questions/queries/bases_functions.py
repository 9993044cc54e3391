"""The functions, methods and operators of Bases. A method of null gives null."""

import html
import math
import random
import re
import statistics
from dataclasses import replace
from datetime import datetime
from functools import partial

from laplasd_indexer import paths
from laplasd_indexer.questions.queries import date_formats
from laplasd_indexer.questions.queries.bases_files import FIELDS, note_property, targets
from laplasd_indexer.questions.queries.bases_values import (
    NUMERAL,
    Tag,
    as_date,
    as_duration,
    as_link,
    calculate,
    compare,
    equal,
    joined,
    sort_key,
    string,
    text,
    type_of,
)
from laplasd_indexer.questions.queries.operations import (
    ARITHMETIC,
    DATE_PARTS,
    ORDERS,
    Function,
    fixed,
    flat,
    repeated,
    sliced,
)
from laplasd_indexer.questions.queries.patterns import Pattern
from laplasd_indexer.questions.queries.run import current, spend, tick
from laplasd_indexer.questions.queries.values import (
    Link,
    Value,
    cell,
    is_true,
    member,
    midnight,
    order,
)
from laplasd_indexer.syntax.day_formats import day_format
from laplasd_indexer.syntax.durations import UNITS, Duration

_DAYS = {"years": 365.2425, "months": 365.2425 / 12}
_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
# A value also has the methods of the type that it can stand for.
_STANDS_FOR = {"link": "string", "date": "string", "duration": "number"}


def _field(value: Value, key: Value) -> Value:
    """Reads `value.key` or `value[key]`."""
    if value is None or key is None:
        return None
    if isinstance(value, dict):
        return member(value, text(key))
    if isinstance(value, list | str) and not isinstance(key, str):
        return value[int(key)] if -len(value) <= key < len(value) else None
    name = text(key).lower()
    if isinstance(value, Link) and name in FIELDS:
        return FIELDS[name](value.path) if value.path in current().view.files else None
    if isinstance(value, list | str | Link) and name == "length":
        return len(value if isinstance(value, list) else string(value))
    if isinstance(value, datetime) and name in DATE_PARTS:
        return DATE_PARTS[name](value)
    if isinstance(value, Duration) and name in UNITS:
        is_exact = name not in _DAYS or any(value.amounts[:2])
        return value.total(name) if is_exact else value.total("days") / _DAYS[name]
    raise ValueError(f"a {type_of(value)} has no `{name}`")


def _property(owner: Value, name: Value) -> Value:
    if isinstance(owner, Link):
        return note_property(owner.path, text(name))
    return _field(_field(owner, "properties"), name)


def _has(items: list[Value], wanted: Value) -> bool:
    tick()
    return any(
        each.is_within(wanted)
        if type(each) is Tag and isinstance(wanted, str)
        else equal(each, wanted)
        for each in items
    )


def _reduce(items: list[Value], step: Function, total: Value = None) -> Value:
    for index, each in enumerate(items):
        total = step(each, index, total)
    return total


def _replace(whole: str, old: Value, new: Value) -> str:
    if isinstance(old, Pattern):
        return old.replace(whole, string(new))
    spend(whole.count(string(old)) * len(string(new)))
    return whole.replace(string(old), string(new))


def _split(whole: str, separator: Value, count: float | None = None) -> list[str]:
    if isinstance(separator, Pattern):
        return list(sliced(separator.split(whole), 0, count))
    return list(sliced(whole.split(string(separator)) if separator else list(whole), 0, count))


def _round(number: float, digits: float = 0) -> Value:
    scale = 10.0 ** max(digits, 0)
    return math.floor(number * scale + 0.5) / scale


def _number(value: Value) -> Value:
    if isinstance(value, datetime):
        return value.replace(tzinfo=current().moment.tzinfo).timestamp() * 1000
    if isinstance(value, str | Link) and (leading := NUMERAL.match(string(value))):
        return float(leading[0])
    return value.total() if isinstance(value, Duration) else float(value)


def _relative(date: datetime) -> str:
    seconds = (date - current().now).total_seconds()
    return ("in {}" if seconds > 0 else "{} ago").format(date_formats.humanized(seconds))


def _link(target: Value, display: Value = None) -> Value:
    label = None if display is None else text(display)
    if isinstance(target, str) and _URL.match(target):
        return f"[{label}](<{target}>)" if label else target
    link = as_link(target)
    return replace(link, display=label or link.display, written=link.written or link.path)


def _file(target: Value) -> Link | None:
    return Link(path) if (path := as_link(target).path) in current().view.files else None


def _summary(summarize: Function, of: str, items: list[Value]) -> Value:
    chosen = [each for each in items if type_of(each) == of and cell(each) is not None]  # finite
    return summarize(chosen) if chosen else None


def _links_to(file: Link, other: Value) -> bool:
    return as_link(other).path in targets(file.path)


_STATISTICS: dict[str, Function] = {"sum": sum, "min": min, "max": max, "mean": statistics.fmean}
_STATISTICS |= {"median": statistics.median, "stddev": statistics.pstdev}
_METHODS: dict[str, dict[str, Function]] = {
    "string": {
        "contains": lambda whole, part: part != "" and string(part).lower() in whole.lower(),
        "containsAll": lambda whole, *all_: all(string(p).lower() in whole.lower() for p in all_),
        "containsAny": lambda whole, *any_: any(string(p).lower() in whole.lower() for p in any_),
        "startsWith": lambda whole, part: whole.startswith(string(part)),
        "endsWith": lambda whole, part: whole.endswith(string(part)),
        "title": lambda whole: " ".join(map(str.capitalize, whole.split(" "))),
        "reverse": lambda whole: whole[::-1],
        "lower": str.lower,
        "upper": str.upper,
        "trim": str.strip,
        "repeat": repeated,
        "replace": _replace,
        "slice": sliced,
        "split": _split,
    },
    "number": {
        "abs": abs,
        "ceil": math.ceil,
        "floor": math.floor,
        "round": _round,
        "toFixed": fixed,
    },
    "date": {
        "date": midnight,
        "time": lambda date: f"{date:%H:%M:%S}",
        "format": lambda date, pattern: day_format(string(pattern)[:1000]).format(date),
        "relative": _relative,
    },
    "list": {
        "contains": _has,
        "containsAll": lambda items, *wanted: all(_has(items, each) for each in flat(wanted)),
        "containsAny": lambda items, *wanted: any(_has(items, each) for each in flat(wanted)),
        "filter": lambda items, test: [v for n, v in enumerate(items) if is_true(test(v, n))],
        "map": lambda items, change: [change(each, n) for n, each in enumerate(items)],
        "join": lambda items, separator=",": joined(items, string(separator)),
        "reverse": lambda items: items[::-1],
        "sort": lambda items: sorted(items, key=lambda each: order(sort_key(each))),
        "unique": lambda items: list({(type_of(v), text(v)): v for v in items}.values()),
        "reduce": _reduce,
        "flat": lambda items: flat(items),
        "slice": sliced,
        **{name: partial(_summary, each, "number") for name, each in _STATISTICS.items()},
        "earliest": partial(_summary, min, "date"),
        "latest": partial(_summary, max, "date"),
    },
    "link": {"asFile": _file, "linksTo": _links_to},
    "file": {
        "asLink": _link,
        "hasLink": _links_to,
        "linksTo": _links_to,
        "hasProperty": lambda file, name: string(name) in FIELDS["properties"](file.path),
        "hasTag": lambda file, *tags: any(_has(FIELDS["tags"](file.path), t) for t in flat(tags)),
        "inFolder": lambda file, at: string(at).strip("/") in ("", *paths.ancestors(file.path)),
    },
    "object": {"keys": list, "values": lambda held: list(dict(held).values())},
    "regexp": {"matches": lambda pattern, whole: pattern.test(string(whole))},
}


def _method(name: str, value: Value, *arguments: Value) -> Value:
    own = "regexp" if type(value) is Pattern else type_of(value)
    if value is None or (own != "list" and name != "asLink" and None in arguments):
        return None
    if method := _METHODS.get(own, {}).get(name):
        return method(value, *arguments)
    if method := _METHODS.get(_STANDS_FOR.get(own, ""), {}).get(name):
        return method(_number(value) if own == "duration" else string(value), *arguments)
    raise ValueError(f"a {own} has no function `{name}`")


def _unless_null(function: Function) -> Function:
    return lambda first, *rest: None if first is None else function(first, *rest)


_GLOBALS: dict[str, Function] = {
    "duration": as_duration,
    "file": _file,
    "link": _link,
    "number": _number,
    "html": string,
    "icon": string,
    "escapeHTML": lambda markup: html.escape(string(markup)),
    "date": lambda it: (
        as_date(it) or as_date(re.sub(r"^(\d{4})/?(\d\d)/?(\d\d)$", r"\1-\2-\3", text(it)))
    ),
    "image": lambda it: f"![]({it})" if _URL.match(string(it)) else f"![[{as_link(it).path}]]",
    "negated": lambda value: calculate("*", value, -1),
}
FUNCTIONS: dict[str, Function] = {
    **{name: _unless_null(each) for name, each in _GLOBALS.items()},
    **{f".{name}": partial(_method, name) for methods in _METHODS.values() for name in methods},
    **{sign: partial(compare, sign) for sign in ORDERS},
    **{sign: partial(calculate, sign) for sign in ARITHMETIC},
    "==": equal,
    "!=": lambda one, other: not equal(one, other),
    "!": lambda value: not is_true(value),
    "&&": lambda one, other: is_true(one) and is_true(other()),
    "||": lambda one, other: is_true(one) or is_true(other()),
    "if": lambda test, then, *other: then() if is_true(test) else other[0]() if other else None,
    ".": _field,
    "note.": _property,
    "[]": lambda *items: list(items),
    "{}": lambda *parts: dict(zip(map(text, parts[::2]), parts[1::2], strict=True)),
    "list": lambda value: value if isinstance(value, list) else [] if value is None else [value],
    "max": lambda *numbers: None if None in numbers else max(map(_number, numbers)),
    "min": lambda *numbers: None if None in numbers else min(map(_number, numbers)),
    "now": lambda: current().now,
    "today": lambda: midnight(current().now),
    "random": random.random,
    ".isEmpty": lambda value: value in (None, "", [], {}),
    ".isTruthy": is_true,
    ".isType": lambda value, name: string(name).lower() in ("any", type_of(value)),
    ".toString": text,
}
