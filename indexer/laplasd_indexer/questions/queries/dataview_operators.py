"""What Dataview's operators and indexing do with each kind of value, and how it writes one."""

import operator
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from laplasd_indexer.questions.queries import date_formats, notes
from laplasd_indexer.questions.queries.dataview_pages import page
from laplasd_indexer.questions.queries.expressions import Lazy, Row
from laplasd_indexer.questions.queries.operations import (
    ARITHMETIC,
    DATE_PARTS,
    ORDERS,
    WRITERS,
    calculate,
    joined,
    repeated,
)
from laplasd_indexer.questions.queries.run import current, spend
from laplasd_indexer.questions.queries.values import Link, Value, equal, is_true, kind, local, order
from laplasd_indexer.syntax.durations import UNITS, Duration

_SETTINGS = {"renderNullAs": "\\-", "tableIdColumnName": "File"}
_SETTINGS |= {"defaultDateFormat": "MMMM dd, yyyy"}
_SETTINGS |= {"defaultDateTimeFormat": "h:mm a - MMMM dd, yyyy"}
_DATE_PARTS = DATE_PARTS | {
    "weekday": datetime.isoweekday,
    "weekyear": lambda moment: moment.isocalendar().week,  # Dataview's names for these two
    "week": lambda moment: moment.day // 7 + 1,
}


def setting(name: str) -> str:
    value = notes.app_file(".obsidian/plugins/dataview/data.json").get(name)
    return value if isinstance(value, str) else _SETTINGS[name]


def text(value: Value, *, nested: bool = False) -> str:
    """Writes a value as Markdown."""
    match kind(value):
        case "null":
            return setting("renderNullAs")
        case "date":
            is_day = not (value.hour or value.minute or value.second)
            form = setting("defaultDateFormat" if is_day else "defaultDateTimeFormat")
            return date_formats.format_date(value, form)
        case "duration":
            return date_formats.duration_in_words(value)
        case "link":
            target = (value.written or value.path) + (f"#{value.subpath}" if value.subpath else "")
            return f"{'!' * value.embed}[[{target}|{label(value)}]]"
        case "array":
            written = joined([text(each, nested=True) for each in value], ", ")
            return f"[{written}]" if nested else written
        case "object":
            pairs = [f"{key}: {text(each, nested=True)}" for key, each in value.items()]
            return f"{{ {joined(pairs, ', ')} }}"
    return WRITERS[kind(value)](value)


def label(link: Link) -> str:
    below = f" > {link.subpath.removeprefix('^')}" if link.subpath else ""
    return link.display or link.path.rpartition("/")[2].removesuffix(".md") + below


def _compare(sign: str, one: Value, other: Value) -> bool:
    """Durations of one length are equal only if their units are too, as in Dataview."""
    left, right = order(one), order(other)
    is_other = left != right or (type(one) is Duration and one != other)
    return bool(ORDERS[sign](-1 if left < right else is_other, 0))


def is_equal(one: Value, other: Value) -> bool:
    return one == other if type(one) is Duration else equal(one, other)


def index(value: Value, key: Value) -> Value:
    if type(key) is str and type(value) in (Lazy, Row, dict):
        return value.get(key)
    match kind(value), kind(key):
        case (_, "null") | ("null" | "number" | "boolean" | "function", "string" | "number"):
            return None
        case "array" | "string", "number":
            return value[int(key)] if 0 <= key < len(value) and key == int(key) else None
        case "array", "string":
            spend(len(value))
            found = []
            for each in value:
                with suppress(ValueError):
                    found.append(index(each, key))
            return found
        case "link", "string":
            return page(value.path).get(key) if current().view.exists(value.path) else None
        case "date", "string":
            return _DATE_PARTS[key](value) if key in _DATE_PARTS else None
        case "duration", "string":
            unit = key.removesuffix("s") + "s"
            return value.total(unit) if unit in UNITS and key != "week" else None
    raise ValueError(f"a {kind(value)} cannot be indexed by a {kind(key)}")


def _between(later: datetime, earlier: datetime) -> Duration:
    """Counts whole months by the calendar, and then the rest."""
    later, earlier = local(later), local(earlier)
    if later < earlier:
        return _between(earlier, later) * -1
    months = (later.year - earlier.year) * 12 + later.month - earlier.month
    months -= Duration.of(months=months).after(earlier) > later
    rest = later - Duration.of(months=months).after(earlier)
    milliseconds = rest.seconds * 1000 + rest.microseconds // 1000
    return Duration.of(months=months, days=rest.days, milliseconds=milliseconds).shifted()


def _arithmetic(symbol: str, one: Value, other: Value) -> Value:
    match kind(one), symbol, kind(other):
        case "number", _, "number":
            return ARITHMETIC[symbol](float(one), other)
        case ("string", "+", _) | (_, "+", "string"):
            return text(one) + text(other)
        case "string", "*", "number":
            return repeated(one, other)
        case ("number", "*", "string" | "duration") | ("duration", "+", "date"):
            return _arithmetic(symbol, other, one)
        case "date", "-", "date":
            return _between(one, other)
        case "object", "+", "object":
            return {**one, **other}
        case ("null", _, "null") | ("date", "+" | "-", "null") | ("null", "+" | "-", "date"):
            return None
    if (found := calculate(symbol, one, other)) is NotImplemented:
        raise ValueError(f"there is no `{kind(one)} {symbol} {kind(other)}`")
    return found.shifted() if type(found) is Duration else found


OPERATORS: dict[str, Callable[..., Value]] = {
    **{symbol: partial(_arithmetic, symbol) for symbol in ARITHMETIC},
    **{symbol: partial(_compare, symbol) for symbol in ORDERS},
    "=": is_equal,
    "!=": lambda one, other: not is_equal(one, other),
    "&": lambda one, other: is_true(one) and is_true(other),
    "|": lambda one, other: is_true(one) or is_true(other),
    "!": lambda value: not is_true(value),
    "[]": index,
    "()": operator.call,
}
