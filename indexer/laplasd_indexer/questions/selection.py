"""Applies conditions such as `due < next week`, and a sort order, to entities or tasks."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, TypeVar, cast

from laplasd_indexer.errors import QueryError
from laplasd_indexer.names import comparable
from laplasd_indexer.syntax.comparisons import (
    Comparison,
    compares,
    day_range,
    is_date,
    ordered,
)
from laplasd_indexer.syntax.periods import EXAMPLES, read_period

Item = TypeVar("Item")

_WITH_SIGN = re.compile(r"([^<>=!]*+)(<=|>=|!=|==?|<|>)(.*)", re.DOTALL)
_WITH_PREPOSITION = re.compile(r"(.+?) ()((?:in|on|before|after|since|by|between) .+)")
_DATAVIEW_DATE = re.compile(r"date\((.*)\)", re.IGNORECASE)
_FUTURE_KEYS = ("due", "deadline", "scheduled", "start")


class Condition:
    """A key, a comparison and a wanted value. Relative dates count from `now`."""

    def __init__(self, text: str, now: datetime) -> None:
        parts = _WITH_SIGN.fullmatch(text) or _WITH_PREPOSITION.fullmatch(text)
        key, sign, wanted = (part.strip() for part in parts.groups()) if parts else ("", "", "")
        self.key = key
        self.comparison = cast(Comparison, sign.replace("==", "=") or "=")
        self.wanted = wanted.strip("\"'")
        when = _DATAVIEW_DATE.sub(r"\1", self.wanted).strip("\"'")
        period = read_period(when, now, ahead=key.casefold() in _FUTURE_KEYS)
        if not (key and wanted and (sign or period)):
            raise QueryError(
                f"“{text[:80]}” is no condition. Write one such as `rating >= 7` or `due < today`."
            )
        self._days = None
        if period and period.start == period.end:
            self.wanted = period.start.replace(tzinfo=None).isoformat()
        elif period:
            self._days = day_range(period.condition(self.comparison.removeprefix("!")))

    def holds(self, value: Any) -> bool:
        return compares(value, self.comparison, self.wanted, self._days)

    def can_compare(self, value: Any) -> bool:
        """Tells whether the value is of the wanted one's kind: a number, a date or a text."""
        kind = ordered("".join(comparable(self.wanted)))[0]
        members = map(ordered, comparable(value))
        return any(each[0] == kind or (self._days and is_date(each)) for each in members)


def select(
    items: list[Item],
    value_of: Callable[[Item, str], Any],
    conditions: Iterable[Condition],
    order: str | None,
) -> tuple[list[Item], list[str]]:
    """Narrows and orders `items`. `value_of` gives an item's value for a key, or None.

    The notices say when a key or a value fits nothing, since an empty list would hide a typo.
    Numbers sort first, then dates, texts and missing values, whichever the direction.
    """
    notices = []
    for condition in conditions:
        key = condition.key
        valued = [(item, value_of(item, key)) for item in items]
        items = [item for item, value in valued if condition.holds(value)]
        values = [value for _, value in valued if value is not None]
        if valued and not values:
            notices.append(f"Nothing here has “{key}”, so it cannot be compared.")
        elif values and not items and not any(map(condition.can_compare, values)):
            notices.append(
                f"No “{key}” can be compared with “{condition.wanted}”. Numbers compare with "
                f"numbers, and dates with dates such as {EXAMPLES}."
            )
    if not order:
        return items, notices
    key = order.strip().removeprefix("-")
    valued = [(item, comparable(value_of(item, key))) for item in items]
    ranked = [(ordered(values[0]), item) for item, values in valued if values]
    if items and not ranked:
        notices.append(f"Nothing here has “{key}”, so the list is not sorted by it.")
    ranked.sort(key=lambda row: row[0], reverse=order.strip().startswith("-"))
    ranked.sort(key=lambda row: row[0][0])
    return [item for _, item in ranked] + [item for item, values in valued if not values], notices
