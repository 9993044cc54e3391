"""Reads the Tasks plugin's rules of recurrence, such as `every month on the last Friday`."""

import re
from datetime import date, datetime, time
from functools import lru_cache
from typing import NamedTuple

from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.syntax.cldr import MONTHS, WEEKDAYS

_UNITS = ("year", "month", "week", "day", "weekday", "hour", "minute")  # rrule's first four
_WORDS = {
    **{name[:n].lower(): name for name in WEEKDAYS for n in (2, 3, 4, 9)},
    **{name[:n].lower(): name for name in MONTHS for n in (3, 9)},
    **{f"{unit}s": unit for unit in _UNITS},
    "first": "1st",
    "second": "2nd",
    "third": "3rd",
    "in": "on",
    "and": ",",
    "or": ",",
}
_DAY, _MONTH = "|".join(WEEKDAYS), "|".join(MONTHS)
_NTH = r"[1-9]\d?(?:st|nd|rd|th)(?: last)?|last"
_ITEM = rf"(?:(?:{_NTH})(?: (?:{_DAY}|day))?|{_DAY}|weekday|{_MONTH})\b"
_ON = rf"(?: (?:on the|on|the) {_ITEM}(?:(?: ,)+ {_ITEM})*)?"
_RULE = lazy_pattern(
    rf"every (?:(?P<interval>[1-9]\d{{0,3}}) )?(?P<body>(?:year|month|week)\b{_ON}"
    rf"|(?:day|weekday|hour|minute)\b|(?:{_DAY})(?:(?: ,)+ (?:{_DAY}))*"
    rf"|(?:{_MONTH})(?:(?: ,)+ (?:{_MONTH}))*{_ON})(?P<rest>.*)"
)
_WORKING_DAYS = [(day, 0) for day in range(5)]


class Rule(NamedTuple):
    unit: str
    interval: int
    months: list[int]  # from 1
    days: list[int]  # of the month, where -1 is the last
    weekdays: list[tuple[int, int]]  # Monday is 0, with its place in the month or 0 for each
    rest: str  # words that are not understood, such as `until 2030`
    when_done: bool

    @property
    def is_certain(self) -> bool:
        """Whether the plugin would keep all of it. It drops or garbles the other forms."""
        places = {bool(place) for _, place in self.weekdays}
        has_working_week = {*self.weekdays} >= {*_WORKING_DAYS}
        return not (
            self.rest
            or self.unit in ("hour", "minute")
            or len(places) + bool(self.days) > 1
            or (self.months and (self.unit, self.interval) != ("year", 1))
            or (self.unit == "week" and (self.days or True in places or len(self.weekdays) > 6))
            or (self.unit == "year" and has_working_week)
        )

    @property
    def text(self) -> str:
        """The rule as the plugin writes it back."""
        span = f"{self.interval} {self.unit}s" if self.interval > 1 else self.unit
        span = _listed([MONTHS[month - 1] for month in self.months]) or span
        days = [f"{_ordinal(place)} {WEEKDAYS[day]}" for day, place in self.weekdays if place]
        if self.weekdays == _WORKING_DAYS:
            span = "weekday" if span == "week" else f"{span} on weekdays"
        elif each := [WEEKDAYS[day] for day, place in self.weekdays if not place]:
            span += f" on {', '.join(each)}"
        if days := [*days, *map(_ordinal, self.days)]:
            span += f" on the {_listed(days)}"
        return f"every {span}{self.rest}{' when done' * self.when_done}"

    def after(self, day: date) -> date | None:
        """Returns the next day of a series that begins on `day`, if there is one."""
        from dateutil import relativedelta, rrule  # only a tick needs them

        if self.unit in ("month", "year") and not (self.months or self.days or self.weekdays):
            # The plugin takes a shorter month's last day, where rrule would skip that month.
            months = self.interval * (12 if self.unit == "year" else 1)
            return day + relativedelta.relativedelta(months=months)
        start = datetime.combine(day, time())
        found = rrule.rrule(
            (rrule.YEARLY, rrule.MONTHLY, rrule.WEEKLY, rrule.DAILY)[_UNITS.index(self.unit)],
            start,
            self.interval,
            wkst=rrule.MO,
            bymonth=self.months or None,
            bymonthday=self.days or None,
            byweekday=[rrule.weekday(day, place or None) for day, place in self.weekdays] or None,
        ).after(start)
        return found.date() if found else None


@lru_cache(maxsize=256)
def read_rule(written: str) -> Rule | None:
    words = re.findall(r"\d+(?:st|nd|rd|th)?|[a-z]+|\S", written.lower())
    text = " ".join(_WORDS.get(word, word) for word in words)
    if not (found := _RULE.fullmatch(text.removesuffix(" when done"))):
        return None
    body = found["body"]
    items = re.findall(rf"({_NTH})(?: ({_DAY}))?|({_DAY})", body)
    weekdays = [(WEEKDAYS.index(a or b), _place(nth)) for nth, a, b in items if a or b]
    days = {_place(nth) for nth, weekday, _ in items if nth and not weekday}
    unit = body.split()[0]
    return Rule(
        unit="year" if unit in MONTHS else "week" if unit in (*WEEKDAYS, "weekday") else unit,
        interval=int(found["interval"] or 1),
        months=[MONTHS.index(name) + 1 for name in re.findall(_MONTH, body)],
        days=sorted(days, key=lambda day: (day < 0, abs(day))),
        weekdays=sorted(weekdays or _WORKING_DAYS * ("weekday" in body), key=lambda day: day[0]),
        rest=found["rest"] + " weekdays" * bool(weekdays and "weekday" in body),
        when_done=text.endswith(" when done"),
    )


def _place(ordinal: str) -> int:
    number = int(re.sub(r"\D", "", ordinal) or bool(ordinal))
    return -number if ordinal.endswith("last") else number


def _ordinal(place: int) -> str:
    number = abs(place)
    suffix = "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return "last" if place == -1 else f"{number}{suffix}{' last' * (place < 0)}"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
