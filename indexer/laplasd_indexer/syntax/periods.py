"""Reads periods of time in English, such as `last week`, `3 days ago`, `in March` or `2026-03`.

Every function takes `now`, so none reads the clock. Days begin at midnight in `now`'s time zone,
or in the local one if it has none. Weeks begin on Monday.
"""

import calendar
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from laplasd_indexer.syntax.dates import MONTH_NUMBERS, WEEKDAYS

EXAMPLES = "yesterday, last week, 3 days ago, March, 2026-03 or 2026-03-06"

_EARLIEST, _LATEST = date(1900, 1, 1), date(9999, 12, 30)  # the ends of an open period


class Period(NamedTuple):
    """The time from `start` up to `end`. A moment, such as `2 hours ago`, has no length."""

    start: datetime
    end: datetime

    @property
    def first_day(self) -> date:
        return self.start.date()

    @property
    def last_day(self) -> date:
        return max(self.start, self.end - timedelta.resolution).date()

    def condition(self, comparison: str = "") -> str:
        """Spells a comparison with this period in plain days: `>` and May 2026 give `>2026-05-31`.

        Without a comparison, or with `=`, it gives the range `2026-05-01..2026-05-31`.
        """
        if comparison in ("", "="):
            return f"{self.first_day}..{self.last_day}"
        return f"{comparison}{self.last_day if comparison in ('>', '<=') else self.first_day}"


class Mention(NamedTuple):
    """A period named in a sentence, and the characters that name it, with their preposition."""

    period: Period
    start: int
    end: int


class _Reference(NamedTuple):
    """What a relative period is read against."""

    now: datetime
    ahead: bool = False  # whether a bare `Friday` or `March` may lie in the future
    roughly: bool = False  # whether `2 weeks ago` is that whole week, and not one day

    @property
    def today(self) -> date:
        return self.now.date()

    def days(self, first: date, end: date) -> Period:
        return Period(*(datetime.combine(day, time(), self.now.tzinfo) for day in (first, end)))

    def whole(self, unit: str, day: date) -> Period:
        """Returns the day, week, month, quarter or year that holds `day`."""
        if unit == "week":
            day -= timedelta(days=day.weekday())
        elif unit in _MONTHS_IN:
            day = date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
        return self.days(day, _shifted(day, 1, unit))


_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_SECONDS_IN = {"minute": 60, "hour": 3600}
_STEPS = {"last": -1, "previous": -1, "this": 0, "current": 0, "next": 1, "coming": 1}
_NAMED_DAYS = {
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0),
    "yesterday": -1,
    "last night": -1,
    "day before yesterday": -2,
    "tomorrow": 1,
    "day after tomorrow": 2,
}
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3} | {
    word: number for number, word in enumerate(_NUMBER_WORDS.split(), 1)
}
_WEEKDAY_NUMBERS = {name.lower(): number for number, name in enumerate(WEEKDAYS)}


def _any_of(*words: str) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_COUNT = rf"(?P<count>\d{{1,4}}|{_any_of(*_COUNTS)})"
_UNIT = rf"(?P<unit>{_any_of(*_MONTHS_IN, *_DAYS_IN, *_SECONDS_IN)})s?"
_STEP = rf"(?P<step>{_any_of(*_STEPS)})"
_MONTH = rf"(?P<month>{_any_of(*MONTH_NUMBERS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|2\d)\d\d)"

_Parts = dict[str, str]  # a pattern's named groups that matched, in lower case


def _shifted(day: date, count: int, unit: str) -> date:
    if unit in _DAYS_IN:
        return day + timedelta(days=count * _DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * _MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _signed_count(parts: _Parts) -> int:
    written = parts.get("count", "1")
    return (_COUNTS.get(written) or int(written)) * (1 if "future" in parts else -1)


def _named_day(parts: _Parts, on: _Reference) -> Period:
    return on.whole("day", _shifted(on.today, _NAMED_DAYS[parts["name"]], "day"))


def _distance(parts: _Parts, on: _Reference) -> Period:
    """Reads `3 days ago` and `in 2 weeks`."""
    count, unit = _signed_count(parts), parts["unit"]
    if unit in _SECONDS_IN:
        moment = on.now + timedelta(seconds=count * _SECONDS_IN[unit])
        return Period(moment, moment)
    return on.whole(unit if on.roughly else "day", _shifted(on.today, count, unit))


def _window(parts: _Parts, on: _Reference) -> Period:
    """Reads `the past week` and `the next 10 days`, which reach from today."""
    far, near = _distance(parts, on._replace(roughly=False)), on.whole("day", on.today)
    return Period(near.start, far.end) if "future" in parts else Period(far.start, near.end)


def _calendar_unit(parts: _Parts, on: _Reference) -> Period:
    """Reads `last week` and `this month`."""
    return on.whole(parts["unit"], _shifted(on.today, _STEPS[parts["step"]], parts["unit"]))


def _weekend(parts: _Parts, on: _Reference) -> Period:
    is_past = not on.ahead and on.today.weekday() < calendar.SATURDAY
    step = _STEPS[parts["step"]] if "step" in parts else -is_past
    week = on.whole("week", _shifted(on.today, step, "week"))
    return Period(week.end - timedelta(days=2), week.end)


def _weekday(parts: _Parts, on: _Reference) -> Period:
    offset = _WEEKDAY_NUMBERS[parts["weekday"]] - on.today.weekday()
    if "step" not in parts:
        offset = offset % 7 if on.ahead else -(-offset % 7)
    elif step := _STEPS[parts["step"]]:
        offset = step * (step * offset % 7 or 7)
    return on.whole("day", _shifted(on.today, offset, "day"))


def _calendar_date(parts: _Parts, on: _Reference) -> Period:
    """Reads a year, a month or a day. Without a year, it is the latest one that has begun."""
    written = parts.get("month", "1")
    month, day = MONTH_NUMBERS.get(written) or int(written), int(parts.get("day", 1))
    unit = next(unit for unit in ("day", "month", "year") if unit in parts)
    year, offset = on.today.year, month - on.today.month
    if "year" in parts:
        year = int(parts["year"])
    elif "year_step" in parts:
        year += _STEPS[parts["year_step"]]
    elif "step" in parts:
        step = _STEPS[parts["step"]]
        year += step if step * offset <= 0 else 0
    elif on.ahead:
        year -= round(offset / 12)  # the nearest one
    elif (month, day) > (on.today.month, on.today.day):
        year -= 1
    return on.whole(unit, date(year, month, day))


def _iso_week(parts: _Parts, on: _Reference) -> Period:
    return on.whole("week", date.fromisocalendar(int(parts["year"]), int(parts["week"]), 1))


def _quarter(parts: _Parts, on: _Reference) -> Period:
    year = int(parts.get("year", on.today.year))
    return on.whole("quarter", date(year, 3 * int(parts["quarter"]), 1))


_OF_YEAR = rf"(?:,? (?:of )?(?:{_YEAR}|(?P<year_step>last|this|next) year))?"
_Rule = tuple[re.Pattern[str], Callable[[_Parts, _Reference], Period]]

# Where two patterns match at one place, the first wins.
_RULES: list[_Rule] = [
    (re.compile(rf"(?:the )?(?:{pattern})(?!\w|[-/.]\d)", re.IGNORECASE | re.ASCII), read)
    for pattern, read in (
        (rf"(?P<name>{_any_of(*_NAMED_DAYS)})(?: morning| afternoon| evening)?", _named_day),
        (rf"{_COUNT} {_UNIT} (?:ago|back|(?P<future>from now))", _distance),
        (rf"(?P<future>in) {_COUNT} {_UNIT}", _distance),
        (rf"(?:last|past|previous|(?P<future>next|coming)) {_COUNT} {_UNIT}", _window),
        (rf"(?:this )?past {_UNIT}", _window),
        (r"(?<=the )last (?P<unit>minute|hour)", _window),
        (rf"{_STEP} (?P<unit>week|month|quarter|year)", _calendar_unit),
        (rf"(?:{_STEP} )?weekend", _weekend),
        (rf"(?:{_STEP} )?(?P<weekday>{_any_of(*WEEKDAYS)})(?!,? (?:\d|{_MONTH}))", _weekday),
        (rf"{_YEAR}-w(?P<week>\d\d?)", _iso_week),
        (rf"q(?P<quarter>[1-4])(?: {_YEAR})?", _quarter),
        (rf"{_YEAR}[-/._](?P<month>\d\d?)(?:[-/._]{_DAY})?", _calendar_date),
        (rf"(?:(?:{_any_of(*WEEKDAYS)}),? )?{_DAY} (?:of )?{_MONTH}{_OF_YEAR}", _calendar_date),
        (rf"(?:(?:{_any_of(*WEEKDAYS)}),? )?{_MONTH} {_DAY}{_OF_YEAR}", _calendar_date),
        (rf"(?:{_STEP} )?{_MONTH}{_OF_YEAR}", _calendar_date),
        (_YEAR, _calendar_date),
    )
]
_PREPOSITIONS = "in on at over during within from between since after before until till by"
_PREPOSITION = re.compile(rf"({_any_of(*_PREPOSITIONS.split())}) ", re.IGNORECASE | re.ASCII)
_RANGE_JOINT = re.compile(r" (?:and|to|until|till|through) | ?\.\. ?", re.IGNORECASE)
_POSSESSIVE = re.compile(r"(?:['’]s\b)?")
# Alone, these are as often ordinary words or numbers: "may I", "Sunday roast", "port 2019".
_NEEDS_PREPOSITION = re.compile(
    rf"(?:the )?(?:{_MONTH}|{_YEAR}|{_any_of(*WEEKDAYS)}|weekend|q\d)", re.IGNORECASE
)


def read_period(text: str, now: datetime, *, ahead: bool = False) -> Period | None:
    """Returns the period that the whole of `text` names, or None if it names none.

    A bare `Friday` or `March` is the latest one. With `ahead`, which suits due dates, it is the
    next Friday and the nearest March. Hyphens may stand for spaces, as in `last-week`.
    """
    text = " ".join(re.sub(r"(?<=[a-z])[-_]|[-_](?=[a-z]{2})", " ", text[:100].lower()).split())
    if text == "now":
        return Period(now, now)
    found = _mention_at(text, 0, _Reference(now, ahead))
    return found.period if found and found.end == len(text) else None


def find_period(sentence: str, now: datetime, *, ahead: bool = False) -> Mention | None:
    """Returns the first period that a sentence names, or None.

    `since`, `before`, `after`, `until` and `between … and …` are part of the period. People ask
    loosely, so here `two weeks ago` is that whole week.
    """
    reference = _Reference(now, ahead, roughly=True)
    for word in re.finditer(r"(?<![\w/.-])\w", sentence):
        found = _mention_at(sentence, word.start(), reference)
        if found and not _NEEDS_PREPOSITION.fullmatch(sentence, found.start, found.end):
            possessive = _POSSESSIVE.match(sentence, found.end)
            return found._replace(end=possessive.end()) if possessive else found
    return None


def _mention_at(text: str, start: int, on: _Reference) -> Mention | None:
    """Reads the period that begins at `start`, with any preposition before it."""
    if plain := _period_at(text, start, on):
        has_dots = text.startswith("..", plain.end)
        return _extended(text, plain, on) if has_dots else plain
    preposition = _PREPOSITION.match(text, start)
    named = preposition and _period_at(text, preposition.end(), on)
    if not preposition or not named:
        return None
    (first, end), always = named.period, on.days(_EARLIEST, _LATEST)
    named = named._replace(start=start)
    match preposition[1].lower():
        case "from" | "between":
            return _extended(text, named, on)
        case "since":
            return named._replace(period=Period(first, always.end))
        case "after":
            return named._replace(period=Period(end, always.end))
        case "before":
            return named._replace(period=Period(always.start, first))
        case "until" | "till" | "by":
            return named._replace(period=Period(always.start, end))
    return named


def _extended(text: str, first: Mention, on: _Reference) -> Mention:
    """Extends a period to cover a second one, if `and`, `to` or `..` joins one to it."""
    joint = _RANGE_JOINT.match(text, first.end)
    last = joint and _period_at(text, joint.end(), on)
    if not last:
        return first
    starts, ends = zip(first.period, last.period, strict=True)
    return Mention(Period(min(starts), max(ends)), first.start, last.end)


def _period_at(text: str, start: int, on: _Reference) -> Mention | None:
    for pattern, read in _RULES:
        if found := pattern.match(text, start):
            parts = {name: value.lower() for name, value in found.groupdict().items() if value}
            try:
                return Mention(read(parts, on), start, found.end())
            except (ValueError, OverflowError):  # such as 30 February, or 9999 years ago
                return None
    return None
