"""Reads values as people write them, compares them, and reads ranges such as `2026-01..2026-03`."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any, Literal

from laplasd_indexer.names import comparable
from laplasd_indexer.syntax import dates
from laplasd_indexer.syntax.durations import read_duration

Comparison = Literal["=", "!=", "<", "<=", ">", ">="]
Member = str | datetime  # every note has a file's time, which is spared being read as a text
Ordered = tuple[int, Any]  # a sort key: the kind of value, and the value
DayRange = tuple[str, str]  # ISO days from the first up to the second, compared as text

_NUMBER, _DURATION, _DISTANCE, _DATE, _TEXT = range(5)
_KINDS = {"min": _DURATION, "km": _DISTANCE} | dict.fromkeys(("", *"$€£¥%", "/5", "/10"), _NUMBER)
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_GROUPED = re.compile(r"(-?[1-9]\d{0,2}([,.'’\s])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_QUANTITY = re.compile(
    r"([$€£¥]?) ?([-+]?\d{1,15}(?:[.,]\d{1,9}|['’\s]\d{3}\b){0,5}) ?(/ ?\d+|[$€£¥%]|[^\W\d]*)"
)
_ONE_AMOUNT = re.compile(rf"[-−]?{_QUANTITY.pattern}|\d+(?::\d\d){{1,2}}|[★⭐☆\ufe0f]+")
_AMBIGUOUS_NUMBER = re.compile(r"-?[1-9]\d{0,2},\d{3}(?: ?(?:€|%|[a-z]{1,3}))?")
_UNITS: dict[str, tuple[float, str]] = {
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours", "std", "stunden", "horas"), (60, "min")),
    **dict.fromkeys(("mins", "minute", "minutes", "minuten", "minutos"), (1, "min")),
    **dict.fromkeys(("s", "sec", "seconds"), (1 / 60, "min")),
    **dict.fromkeys(("mi", "mile", "miles"), (1.609344, "km")),
    **dict.fromkeys(("kms", "kilometre", "kilometres", "kilometer", "kilometers"), (1, "km")),
    "k": (1000, ""),
    "eur": (1, "€"),
    "euro": (1, "€"),
    "usd": (1, "$"),
}
MOST_MINUTES = 200  # `30m` is a time, and `800m` a distance
_PERIOD = re.compile(r"(\d{4})(?:[-/._](0?[1-9]|1[0-2]))?", re.ASCII)
_EPOCH = datetime(1970, 1, 1)
_SIGNED = re.compile(r"(<=|>=|<|>|=|)\s*(.*)", re.DOTALL)


def ordered(text: Member, zone: tzinfo | None = None) -> Ordered:
    """Returns the sort key of a `comparable` text: a number, a duration, a date, or else itself.

    A time is that of the clock in `zone`, or on this device.
    """
    if isinstance(text, datetime):
        return _DATE, (text - _EPOCH).total_seconds()
    if (plain := number(text)) is not None:
        return _NUMBER, plain
    if (duration := read_duration(text)) is not None:
        return _DURATION, duration.total("minutes")
    if period := _PERIOD.fullmatch(text):
        text = f"{period[1]}-{period[2]}-1"
    with suppress(dates.AmbiguousDate):
        if (instant := dates.leading_instant(text, zone)) is not None:
            return _DATE, instant
    if _ONE_AMOUNT.fullmatch(text) and (found := amount(text)) and found[1] in _KINDS:
        return _KINDS[found[1]], found[0]
    return _TEXT, text


def members_of(value: Any) -> Sequence[Member]:
    return [value] if isinstance(value, datetime) else comparable(value)


def in_order(texts: list[Member], zone: tzinfo | None = None) -> list[Ordered]:
    """Returns the sort keys of a field's values. `20260304` is a date, unless among numbers."""
    keys = [ordered(text, zone) for text in texts]
    days = [_compact_date(text) for text in texts]
    if any(key[0] == _NUMBER and not day for key, day in zip(keys, days, strict=True)):
        return keys
    return [day or key for key, day in zip(keys, days, strict=True)]


def _compact_date(text: Member) -> Ordered | None:
    is_compact = isinstance(text, str) and dates.COMPACT.fullmatch(text)
    instant = dates.leading_instant(str(text)) if is_compact else None
    return None if instant is None else (_DATE, instant)


def number(text: str) -> float | None:
    """Reads `7.5`, `7,5`, `1,299.50` or `1.299,50`. `1,500` is taken for thousands."""
    if not re.fullmatch(_PLAIN, text):
        if grouped := _GROUPED.fullmatch(text):
            text = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
        elif not re.fullmatch(r"[-+]?\d+,\d+", text):
            return None
    return found if math.isfinite(found := float(text.replace(",", "."))) else None


def ambiguity(text: str) -> tuple[str, str] | None:
    """Returns a code and a message for a value that people read in two ways."""
    if _AMBIGUOUS_NUMBER.fullmatch(text):
        plain, decimal = text.replace(",", ""), text.replace(",", ".")
        return "ambiguous-number", f"{text} is read as {plain}, not {decimal}. Write one of those."
    try:
        dates.leading_instant(text)
    except dates.AmbiguousDate as day:
        advice = "so it dates nothing. Use YYYY-MM-DD."
        return "ambiguous-date", f"{day} could be day or month first, {advice}"
    return None


def amount(text: str) -> tuple[float, str] | None:
    """Reads a quantity as people write it: `7.99$`, `5,2 km`, `1h 30m`, `4/5`, `★★★`.

    It returns the number and its unit. Times come in minutes, and distances in kilometres.
    """
    text = re.sub(r"^[-−]([$€£¥]?)", r"\1-", text.strip().lower())
    if not re.fullmatch(r"[\d.]+ ?m", text) and (duration := read_duration(text)):
        return duration.total("minutes"), "min"
    if stars := re.fullmatch(r"([★⭐]+)☆*", text.replace("\ufe0f", "")):
        return len(stars[1]), ""
    if clock := re.fullmatch(r"(\d+):(\d\d)(?::(\d\d))?", text):
        return int(clock[1]) * 60 + int(clock[2]) + int(clock[3] or 0) / 60, "min"
    parts = []
    for sign, digits, unit in _QUANTITY.findall(text):
        if (size := number(digits)) is None:
            break
        factor, unit = _UNITS.get(unit, (1, unit or sign))
        is_metres = unit == "m" and size >= MOST_MINUTES
        parts.append((size / 1000, "km") if is_metres else (size * factor, unit))
    if not parts or not _QUANTITY.match(text):
        return None
    parts = [(size, "min" if unit == "m" else unit) for size, unit in parts]
    return (sum(n for n, u in parts if u == "min"), "min") if parts[0][1] == "min" else parts[0]


def is_date(key: Ordered) -> bool:
    return key[0] == _DATE


def compares(
    value: Any,
    comparison: Comparison,
    wanted: str,
    days: DayRange | None = None,
    zone: tzinfo | None = None,
) -> bool:
    """Tells whether the comparison holds for any member of the value that is of the wanted kind.

    With `days`, a date satisfies it by lying in that range, whatever `wanted` says.
    """
    if comparison == "!=":
        return not compares(value, "=", wanted, days, zone)
    wanted, (kind, bound), its_days = _wanted(comparison, wanted, zone)
    days = days or its_days
    for text in members_of(value):
        its_kind, member = ordered(text, zone)
        if its_kind == _NUMBER and (kind != _NUMBER or (days and comparison == "=")):
            its_kind, member = _compact_date(text) or (its_kind, member)
        if its_kind == _DATE and days:
            if is_in(dates.day_of(member), days):
                return True
        elif (its_kind, kind) == (_DATE, _NUMBER):
            if (moment := _compact_date(wanted)) and _ORDERS[comparison](member, moment[1]):
                return True
        elif its_kind == kind and _ORDERS[comparison](member, bound):
            return True
    return False


@lru_cache(maxsize=256)
def _wanted(
    comparison: str, written: str, zone: tzinfo | None
) -> tuple[str, Ordered, DayRange | None]:
    """Reads the side of a comparison that is the same for every row."""
    text = "".join(comparable(written))
    is_time = ":" in text or (len(text) > 8 and _compact_date(text))
    return text, ordered(text, zone), None if is_time else day_range(comparison + text)


def is_same(value: Any, wanted: str) -> bool:
    """Tells whether a member is another spelling of an amount or a date: `7,5` of `7.5`."""
    kind = ordered(wanted)[0]
    is_value = dates.is_only_date(wanted) if kind == _DATE else kind != _TEXT
    return is_value and compares(value, "=", wanted)


def conditions(text: str) -> list[tuple[Comparison, str]]:
    """Returns the comparisons that `>3` or `1..5` stands for, and none for other text."""
    low, dots, high = text.partition("..")
    ends: list[tuple[Comparison, str]] = [(">=", low), ("<=", high)]
    if dots and all(ordered(end)[0] != _TEXT for _, end in ends if end):
        return [end for end in ends if end[1]]
    signed: Any = _SIGNED.fullmatch(text)
    return [(signed[1], signed[2])] if signed[1] and signed[2] else []


@lru_cache(maxsize=256)
def day_range(text: str) -> DayRange | None:
    """Returns the days that `>2026-03` or `2025..2026` covers, or None if it is about no dates."""
    first, last = "", "~"
    for comparison, written in conditions(text) or [("=", text)]:
        if period := _PERIOD.fullmatch(written):
            start: str | None = period[1] + (f"-{period[2]:0>2}" if period[2] else "")
        else:
            kind, instant = _compact_date(written) or ordered(written)
            start = dates.day_of(instant) if kind == _DATE else None
        if start is None:
            return None
        end = start + "~"  # sorts after every day that begins so
        first = {">": end, ">=": start, "=": start}.get(comparison, first)
        last = {"<": start, "<=": end, "=": end}.get(comparison, last)
    return first, last


def is_in(day: str | None, days: DayRange | None) -> bool:
    return bool(day and days and days[0] <= day < days[1])
