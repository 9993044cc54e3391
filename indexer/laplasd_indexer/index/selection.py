"""Applies conditions such as `due < next week`, and a sort order, to entities or tasks."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar, cast

from laplasd_indexer.errors import QueryError
from laplasd_indexer.names import comparable
from laplasd_indexer.syntax.comparisons import (
    Comparison,
    Ordered,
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


class Selection(Generic[Item]):
    """Narrows and orders `items`. `value_of` gives an item's value for a key, or None.

    `notices` say when a key or a value fits nothing, since an empty list would hide a typo.
    """

    def __init__(self, items: Sequence[Item], value_of: Callable[[Item, str], Any]) -> None:
        self.items = list(items)
        self.notices: list[str] = []
        self._value_of = value_of

    def keep(self, condition: Condition) -> None:
        key = condition.key
        valued = [(item, self._value_of(item, key)) for item in self.items]
        self.items = [item for item, value in valued if condition.holds(value)]
        values = [value for _, value in valued if value is not None]
        if valued and not values:
            self.notices.append(f"Nothing here has “{key}”, so it cannot be compared.")
        elif values and not self.items and not any(map(condition.can_compare, values)):
            self.notices.append(
                f"No “{key}” can be compared with “{condition.wanted}”. Numbers compare with "
                f"numbers, and dates with dates such as {EXAMPLES}."
            )

    def sort(self, order: str) -> None:
        """Puts numbers first, then dates, texts and missing values, whichever the direction."""
        key = order.strip().removeprefix("-")
        ranked: list[tuple[Ordered, Item]] = []
        missing = []
        for item in self.items:
            if values := comparable(self._value_of(item, key)):
                ranked.append((ordered(values[0]), item))
            else:
                missing.append(item)
        if missing and not ranked:
            self.notices.append(f"Nothing here has “{key}”, so the list is not sorted by it.")
        ranked.sort(key=lambda row: row[0], reverse=order.strip().startswith("-"))
        ranked.sort(key=lambda row: row[0][0])
        self.items = [item for _, item in ranked] + missing
