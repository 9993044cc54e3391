"""How Bases converts, compares and combines values: loosely, much as JavaScript does.

A file is a `Link` that nobody has written. Null spreads through arithmetic and comparisons.
"""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from laplasd_indexer.names import normalize_name
from laplasd_indexer.questions.queries import notes, operations, values
from laplasd_indexer.questions.queries.date_formats import humanized
from laplasd_indexer.questions.queries.operations import ARITHMETIC, ORDERS, WRITERS
from laplasd_indexer.questions.queries.run import current, spend
from laplasd_indexer.questions.queries.values import Link, Value
from laplasd_indexer.syntax.durations import SPELLED_UNITS, UNITS, Duration

NUMERAL = re.compile(r"\s*[-+]?(?:\d++\.?\d*+|\.\d+)(?:[eE][-+]?\d+)?\s*", re.ASCII)
WIKILINK = re.compile(r"\[\[([^\[\]]+)\]\]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_UNITS = SPELLED_UNITS | dict(zip(("y", "M", "w", "d", "h", "m", "s", "ms"), UNITS, strict=True))


class Tag(str):
    """A tag, with its `#`. It matches a name without one, in any case."""

    def is_within(self, name: str) -> bool:
        return f"{normalize_name(self[1:])}/".startswith(f"{normalize_name(name.strip('#/'))}/")


def type_of(value: Value) -> str:
    if type(value) is Link and value.written is None:
        return "file"
    name = "string" if isinstance(value, str) else values.kind(value)
    return "list" if name == "array" else name


def text(value: Value) -> str:
    match name := type_of(value):
        case "duration":
            return humanized(value.total("seconds"))
        case "file":
            return str(value.path)
        case "link":
            return f"[[{'|'.join(filter(None, (value.written, value.display)))}]]"
        case "list":
            return joined(value, ", ")
        case "object" if isinstance(value, dict):
            return "{" + joined([f'"{key}":{text(each)}' for key, each in value.items()], ",") + "}"
    return WRITERS.get(name, str)(value)


def joined(items: list[Value], separator: str) -> str:
    return operations.joined(list(map(text, items)), separator)


def string(value: Value) -> str:
    """Returns what the functions of strings see, which of a link is the name inside it."""
    return value if type(value) is str else getattr(value, "written", None) or text(value)


def as_date(value: Value) -> datetime | None:
    if isinstance(value, str | Link) and _DATE.fullmatch(written := string(value).strip()):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(written)
            zoned = moment.astimezone(current().moment.tzinfo) if moment.tzinfo else moment
            return zoned.replace(tzinfo=None)
    return value if isinstance(value, datetime) else None


def as_duration(value: Value) -> Duration | None:
    if isinstance(value, str):
        return _duration(value[:100])
    return value if isinstance(value, Duration) else None


@lru_cache(maxsize=256)
def _duration(written: str) -> Duration | None:
    return Duration.read(written, lambda unit: _UNITS.get(unit) or _UNITS.get(unit.lower()))


def as_link(value: Value) -> Link:
    if isinstance(value, Link):
        return value
    inside = WIKILINK.fullmatch(name := text(value))
    return (
        notes.link(inside[1] if inside else name, current().query.path or "") if name else Link("")
    )


def _alike(one: Value, other: Value) -> tuple[Value, Value]:
    """Converts two values to one type. One that cannot be converted is None."""
    types = type(one), type(other)
    if datetime in types:
        return as_date(one), as_date(other)
    if Duration in types or int in types or float in types or bool in types:
        return _number(one, Duration in types), _number(other, Duration in types)
    return string(one), string(other)


def _number(value: Value, is_time: bool) -> Value:
    if is_time and (duration := as_duration(value)):
        return duration.total()
    if isinstance(value, int | float):
        return value
    return float(written) if NUMERAL.fullmatch(written := string(value)) else None


def equal(one: Value, other: Value) -> bool:
    """A list of one equals its member, a day any time on it, and a link what names its file."""
    if one is None or other is None or type(one) is type(other) is str:
        return bool(one == other)
    if isinstance(one, list) or isinstance(other, list):
        ones, others = (each if isinstance(each, list) else [each] for each in (one, other))
        spend(len(ones))
        return len(ones) == len(others) and all(map(equal, ones, others))
    if isinstance(one, str | Link) and isinstance(other, str | Link):
        if Link in (type(one), type(other)):
            return as_link(one).path == as_link(other).path
        return normalize_name(str(one).lstrip("#")) == normalize_name(str(other).lstrip("#"))
    one, other = _alike(one, other)
    if type(one) is type(other) is datetime and datetime.min.time() in (one.time(), other.time()):
        return bool(one.date() == other.date())
    return one is not None and bool(one == other)


def compare(sign: str, one: Value, other: Value) -> bool | None:
    if one is None or other is None:
        return None
    one, other = _alike(one, other)
    return one is not None and other is not None and ORDERS[sign](one, other)


def calculate(sign: str, one: Value, other: Value) -> Value:
    if type(one) in (datetime, Duration) and sign in "+-":
        other = as_duration(other) or other
    types = type_of(one), type_of(other)
    if types == ("duration", "number") and sign not in ("*/" if any(one.amounts[:-1]) else "*"):
        return ARITHMETIC[sign](one.total(), other)  # two dates are so many milliseconds apart
    if (found := operations.calculate(sign, one, other)) is not NotImplemented:
        return found
    if sign == "+" and {"string", "link"} & {*types}:
        return joined([each for each in (one, other) if each is not None], "")
    if one is None or other is None:
        return None
    if sign == "-" and types == ("date", "date"):
        return Duration.of(milliseconds=(one - other).total_seconds() * 1000)
    raise ValueError(f"`{sign}` does not join a {types[0]} and a {types[1]}")


def sort_key(value: Value) -> Value:
    """Text sorts without regard to case, and the numbers in it by their size."""
    if type_of(value) in ("null", "boolean", "number", "date", "duration"):
        return value
    shown = getattr(value, "display", None) or string(value)
    return values.padded(shown.lower())
