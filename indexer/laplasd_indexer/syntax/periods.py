"""Reads periods of time, such as `last week`, `vor 3 Tagen`, `2022年5月` or `2026-03`.

There is one grammar, in English. A text in another language is first translated word for word, by
`cldr`, so the grammar takes a date's parts in any order that a language has.

Every function takes `now`, so none reads the clock. Days begin at midnight in `now`'s time zone,
or in the local one if it has none. Weeks begin on Monday.
"""

import calendar
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.syntax import cldr
from laplasd_indexer.syntax.cldr import WEEKDAYS
from laplasd_indexer.syntax.dates import MONTH_NUMBERS, AmbiguousDate, leading_day

EXAMPLES = "yesterday, last week, 3 days ago, March, 2026-03 or 2026-03-06"

_SHORT = 300  # characters. A longer sentence leaves no doubt about its language.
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


class Unreadable(NamedTuple):
    """Characters of a sentence that name a time from which no days can be told."""

    why: str
    start: int
    end: int

    def notice(self, sentence: str) -> str:
        return f"“{sentence[self.start : self.end]}” {self.why}. Give a date such as 2026-03-04."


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
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_WEEKDAY_NUMBERS = {name.lower(): number for number, name in enumerate(WEEKDAYS)}


def _any_of(*words: str) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_COUNT = rf"(?P<count>#?\d{{1,4}}|{_any_of(*_COUNTS)})"
_UNIT = rf"(?P<unit>{_any_of(*_MONTHS_IN, *_DAYS_IN, *_SECONDS_IN)})s?"
_STEP = rf"(?P<step>{_any_of(*_STEPS)})"
_WEEKDAY = rf"(?P<weekday>{_any_of(*WEEKDAYS)})"
_MONTH = rf"(?P<month>{_any_of(*MONTH_NUMBERS)})\b\.?"
_OF = r",?(?: (?:of|the|in|hence)){0,3}"  # `hence` is what the German `in` becomes
_NTH = rf"\d\d?(?:st|nd|rd|th)?|{'|'.join(_ORDINALS)}"
_DAY = rf"(?P<day>{_NTH}|#\d+(?= day))\b(?!{_OF} (?:week|quarter)|[:.]\d)(?: day)?"
_NUMBERED_YEAR = r"(?P<year>(?:19|2\d)\d\d)"
_YEAR = rf"(?:(?:year )?{_NUMBERED_YEAR}(?: year)?|(?P<year_step>last|this|next) year)"

_Parts = dict[str, str]  # a pattern's named groups that matched, in lower case


def _shifted(day: date, count: int, unit: str) -> date:
    if unit in _DAYS_IN:
        return day + timedelta(days=count * _DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * _MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _number(written: str) -> int:
    if written in _ORDINALS:
        return _ORDINALS.index(written) + 1
    return _COUNTS.get(written) or MONTH_NUMBERS.get(written) or int(written.strip("#stndrh"))


def _year(parts: _Parts, on: _Reference) -> int:
    return int(parts.get("year", on.today.year + _STEPS[parts.get("year_step", "this")]))


def _named_day(parts: _Parts, on: _Reference) -> Period:
    return on.whole("day", _shifted(on.today, _NAMED_DAYS[parts["name"]], "day"))


def _distance(parts: _Parts, on: _Reference) -> Period:
    """Reads `3 days ago` and `in 2 weeks`."""
    count = _number(parts.get("count", "1")) * (1 if "future" in parts else -1)
    unit = parts["unit"]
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
    if "week_step" in parts:
        offset += 7 * _STEPS[parts["week_step"]]
    elif "step" not in parts:
        offset = offset % 7 if on.ahead else -(-offset % 7)
    elif step := _STEPS[parts["step"]]:
        offset = step * (step * offset % 7 or 7)
    return on.whole("day", _shifted(on.today, offset, "day"))


def _calendar_date(parts: _Parts, on: _Reference) -> Period:
    """Reads a year, a month or a day. Without a year, it is the latest one that has begun."""
    month, day = _number(parts.get("month", "1")), _number(parts.get("day", "1"))
    unit = next(unit for unit in ("day", "month", "year") if unit in parts)
    year, offset = on.today.year, month - on.today.month
    if "year" in parts or "year_step" in parts:
        year = _year(parts, on)
    elif "step" in parts:
        step = _STEPS[parts["step"]]
        year += step if step * offset <= 0 else 0
    elif on.ahead:
        year -= round(offset / 12)  # the nearest one
    elif (month, day) > (on.today.month, on.today.day):
        year -= 1
    return on.whole(unit, date(year, month, day))


def _days_of_month(parts: _Parts, on: _Reference) -> Period:
    """Reads `3 to 9 March`."""
    last = _calendar_date(parts, on)
    return Period(last.start.replace(day=min(_number(parts["first"]), last.start.day)), last.end)


def _numeric_date(parts: _Parts, on: _Reference) -> Period:
    written = parts["date"].replace(" ", ".")
    return on.whole("day", date.fromisoformat(leading_day(written) or ""))


def _iso_week(parts: _Parts, on: _Reference) -> Period:
    monday = date.fromisocalendar(_year(parts, on), _number(parts["week"]), 1)
    if monday > on.today and not (on.ahead or parts.keys() & {"year", "year_step"}):
        return _iso_week(parts | {"year_step": "last"}, on)
    return on.whole("week", monday)


def _quarter(parts: _Parts, on: _Reference) -> Period:
    last_month = 12 if parts["quarter"] == "last" else 3 * _number(parts["quarter"])
    return on.whole("quarter", date(_year(parts, on), last_month, 1))


def _week_of(period: Period, nth: str | None, on: _Reference) -> Period:
    """Returns the week of a day, or the nth or last week of a month or a year.

    As in ISO 8601, the first week has the first Thursday. People also count in sevens from the
    1st, so a question gets the days of both.
    """
    first, end = period.first_day, period.end.date()
    if nth is None:
        return on.whole("week", first) if period.last_day == first else period
    if nth.startswith("last"):
        return on.days(max(first, _shifted(end, -1, "week")), end)
    counted = _shifted(first, _number(nth) - 1, "week")
    if not first <= counted < end:
        raise ValueError
    monday = on.whole("week", counted + timedelta(days=3)).first_day
    starts = (monday, counted) if on.roughly else (monday,)
    return on.days(max(first, min(starts)), min(end, _shifted(max(starts), 1, "week")))


def _vague(_parts: _Parts, _on: _Reference) -> Period:
    raise LookupError


def _pattern(written: str) -> re.Pattern[str]:
    return lazy_pattern(written, re.IGNORECASE | re.ASCII)


_OF_YEAR, _YEAR_FIRST = rf"(?:{_OF} {_YEAR})?", rf"{_YEAR}{_OF}"
_ON_WEEKDAY = rf"(?:{_WEEKDAY}{_OF} )?(?:day )?"
_FIRST_DAY = rf"(?P<first>{_NTH})(?: day)?(?: (?:and|to|until|through|of)(?: the| of)? | ?[-–] ?)"
# Times whose days depend on the year, the faith or the hemisphere.
_VAGUE = "easter|christmas|thanksgiving|ramadan|passover|holidays|spring|summer|autumn|fall|winter"
# The `last two weeks of May` do not count from today. All of May is read instead.
_NOT_OF = rf"\b(?! (?:of|in) (?:{_any_of(*MONTH_NUMBERS)}|\d+)\b)"
_WEEK_STEP = r"(?P<week_step>last|this|next) week"
_QUARTER = r"(?:q|(?=\w+(?: of)* quarter))(?P<quarter>[1-4]|first|second|third|fourth|last)"
_QUARTER += r"(?:st|nd|rd|th)?(?:(?: of)* quarter)?"

# Where two patterns match at one place, the first wins.
_RULES: list[tuple[str, Callable[[_Parts, _Reference], Period]]] = [
    (rf"(?P<name>{_any_of(*_NAMED_DAYS)})(?: morning| afternoon| evening)?", _named_day),
    (rf"{_COUNT} {_UNIT} (?:ago|back|(?P<future>from now))", _distance),
    (r"(?P<unit>day|week|month|year) ago(?! #?\d)", _distance),
    (rf"(?:ago|(?P<future>in|hence)) {_COUNT} {_UNIT}(?!{_OF} {_MONTH})", _distance),
    (rf"(?:last|past|previous|(?P<future>next|coming)) {_COUNT} {_UNIT}{_NOT_OF}", _window),
    (rf"{_COUNT} last {_UNIT}{_NOT_OF}", _window),
    (rf"(?:this )?past {_UNIT}", _window),
    (r"(?<=the )last (?P<unit>minute|hour)", _window),
    (rf"{_WEEKDAY}{_OF} {_WEEK_STEP}", _weekday),
    (rf"{_WEEK_STEP}(?: on| of)? {_WEEKDAY}", _weekday),
    (rf"{_NUMBERED_YEAR}-?w(?P<week>\d\d?)", _iso_week),
    (rf"{_ON_WEEKDAY}(?P<date>\d\d?([-/. ])\d\d?\3\d{{4}}|\d{{4}} \d\d? \d\d?)", _numeric_date),
    (rf"{_ON_WEEKDAY}{_NUMBERED_YEAR}[-/._](?P<month>\d\d?)[-/._]{_DAY}", _calendar_date),
    (rf"{_NUMBERED_YEAR}[-/._](?P<month>0?[1-9]|1[0-2])", _calendar_date),
    (rf"{_YEAR}(?:{_OF} |-){_QUARTER}", _quarter),
    (rf"(?!last quarter(?!{_OF} \d{{4}})){_QUARTER}{_OF_YEAR}", _quarter),
    (rf"{_YEAR_FIRST} {_MONTH} {_FIRST_DAY}(?:of )?{_DAY}", _days_of_month),
    (rf"{_MONTH} {_FIRST_DAY}(?:of )?{_DAY}{_OF_YEAR}", _days_of_month),
    (rf"{_YEAR_FIRST} {_MONTH}(?:{_OF} {_DAY}(?:,? {_WEEKDAY})?)?", _calendar_date),
    (rf"{_YEAR_FIRST} {_DAY} {_MONTH}", _calendar_date),
    (rf"{_FIRST_DAY}{_DAY}{_OF} {_MONTH}{_OF_YEAR}", _days_of_month),
    (rf"{_ON_WEEKDAY}{_DAY}{_OF}[ -]{_MONTH}(?:(?:-|{_OF} ){_YEAR})?", _calendar_date),
    (rf"{_ON_WEEKDAY}{_MONTH}(?: the)? {_DAY}{_OF_YEAR}", _calendar_date),
    (rf"(?:{_STEP} |month{_OF} )?{_MONTH}{_OF_YEAR}", _calendar_date),
    (rf"{_STEP} (?P<unit>week|month|quarter|year){_NOT_OF}", _calendar_unit),
    (rf"(?:{_STEP} )?weekend{_NOT_OF}", _weekend),
    (rf"(?:{_STEP} )?{_WEEKDAY}{_NOT_OF}", _weekday),
    (rf"(?:calendar )?week (?P<week>\d\d?)(?!{_OF} {_MONTH}){_OF_YEAR}", _iso_week),
    (rf"(?:year )?{_NUMBERED_YEAR}(?: year)?", _calendar_date),
    (rf"(?:{_STEP} )?(?:{_VAGUE})(?={_OF} \d{{4}}|\W*$)", _vague),
]
_PREPOSITIONS = "in on at over during within around from between since after before until till by"
_PREPOSITION = _pattern(rf"({_any_of(*_PREPOSITIONS.split())}|of|hence) (?:of )?")
_WEEK = rf"(?:(?P<nth>{_NTH}|last(?: #?1)?)(?: of){{0,2}} )?week"
_WEEK_BEFORE = _pattern(rf"(?:the )?{_WEEK}(?: (?P<number>[1-5])(?= of))?(?: starting)?{_OF} ")
_WEEK_AFTER = _pattern(rf"{_OF}(?: #1)? {_WEEK}\b")
_PARTS = {
    "first half": (0, 0.49),
    "second half": (0.49, 1),
    **dict.fromkeys(("early", "beginning", "start"), (0, 1 / 3)),
    **dict.fromkeys(("mid", "middle"), (1 / 3, 2 / 3)),
    **dict.fromkeys(("late", "end"), (2 / 3, 1)),
}
_PART = _pattern(rf"(?:the )?({_any_of(*_PARTS)}){_OF}[ -]")
_PART_AFTER = _pattern(r" (early|mid|late)(?= of)")  # as in 1月上旬は
_RANGE_JOINT = _pattern(r" (?:and|to|until|till|through|[-–])(?: of)? | ?\.\. ?|( of){1,3} ")
_ON_CALENDAR = _pattern(rf"\d|\b(?:{_any_of(*cldr.MONTHS)})\b(?!\.)")
_HAS_WEEKS = _pattern(rf"(?:the )?(?:{_WEEKDAY},? )?(?:\d|{_MONTH}|month|\w+ (?:month|year))")
_HAS_YEAR = _pattern(r"\d{4}|year|ago")
_MARKS_AFTER = _pattern(rf"(?: of| year| day)*(?: {_WEEKDAY})?")  # such as a short `year`
_POSSESSIVE = lazy_pattern(r"(?:['’]s\b)?")
# Alone, these are as often ordinary words or numbers: "may I", "Sunday roast", "port 2019".
_NEEDS_PREPOSITION = _pattern(
    rf"(?:the )?(?:{_MONTH}|\d{{4}}|{_WEEKDAY}|weekend|q\d|week \d+|{_VAGUE})"
)
# A translation's `of` may be any short word, which is too little for these.
_DOUBTFUL = _pattern(r"(?:of |hence )+(?:[a-z]+\.|(?P<if_foreign>[a-z]+|\d{4}))")
_NOT_LATIN = lazy_pattern(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")


def read_period(text: str, now: datetime, *, ahead: bool = False) -> Period | None:
    """Returns the period that the whole of `text` names in any language, or None if it names none.

    A bare `Friday` or `March` is the latest one. With `ahead`, which suits due dates, it is the
    next Friday and the nearest March. Hyphens may stand for spaces, as in `last-week`.
    """
    text = " ".join(re.sub(r"(?<=[a-z])[-_]|[-_](?=[a-z]{2})", " ", text[:100].lower()).split())
    if text == "now":
        return Period(now, now)
    for english in _whole_readings(text):
        found = _mention_at(english, 0, _Reference(now, ahead))
        rest = english[found.end :] if found else english
        if found and (not rest or (english is not text and _MARKS_AFTER.fullmatch(rest))):
            is_doubtful = english is not text and re.fullmatch(r"[a-z]+\.", english)  # `set`, `out`
            return found.period if isinstance(found, Mention) and not is_doubtful else None
        if found and english is text and not _ON_CALENDAR.search(text, 0, found.end):
            break  # it is English, and goes on
    return None


def why_unreadable(text: str, now: datetime) -> str:
    """Says why a text that looks like a date is none, or returns nothing."""
    found = mention_in(text[:100], now, spoken=())
    return found.notice(text) if isinstance(found, Unreadable) else ""


def _whole_readings(text: str) -> Iterator[str]:
    yield text
    if re.search(r"[~^@{:]|^[\da-f]*$|^[a-z]{1,3}[-.]?[\d.]+$", text):  # a commit or a tag
        return
    for language in cldr.LANGUAGES[1:]:
        yield " ".join(each.english for each in cldr.in_english(text, language, is_spoken=True))


def find_period(sentence: str, now: datetime, *, ahead: bool = False) -> Mention | None:
    """Does as `mention_in` for English, but passes over a date that it cannot read."""
    return found if isinstance(found := mention_in(sentence, now, ahead=ahead), Mention) else None


def mention_in(
    sentence: str, now: datetime, *, ahead: bool = False, spoken: Sequence[str] = ("en",)
) -> Mention | Unreadable | None:
    """Returns the first period that a sentence names, a date that it could not read, or None.

    `since`, `before`, `after`, `until` and `between … and …` are part of the period. People ask
    loosely, so here `two weeks ago` is that whole week. `spoken` are the languages that the
    sentence may be in. Of any other, only words that cannot be mistaken are read. The language
    that knows most of a date's words reads it.
    """
    on, is_latin = _Reference(now, ahead, roughly=True), not _NOT_LATIN.search(sentence)
    is_english = sentence.isascii() and tuple(spoken) == ("en",)
    best, most = None, 0
    others = cldr.LANGUAGES if len(sentence) < _SHORT else ["en"]
    for language in dict.fromkeys((*spoken, *others)):
        # A short question's language is easily mistaken, so a year that is left over is a hint.
        if is_english and language != "en" and (best or not re.search(_NUMBERED_YEAR, sentence)):
            break
        if language == "en":  # each character stands for itself
            text, words = sentence, [cldr.Word(c, at, at + 1) for at, c in enumerate(sentence)]
        else:
            words = cldr.in_english(sentence, language, is_spoken=language in spoken)
            if not is_latin:  # `5月` needs no preposition
                words.insert(0, cldr.Word(cldr.SHORT, 0, 0))
            text = " ".join(each.english for each in words)
            words = [each for each in words for _ in range(len(each.english) + 1)]
        found = _first_mention(text, on, is_sure=language in spoken or not is_latin)
        if found is None:
            continue
        own = [w for w in words[found.start : found.end] if w.english not in (cldr.SHORT, " ")]
        if (known := sum(each.end - each.start for each in set(own))) > most:
            best, most = found._replace(start=own[0].start, end=own[-1].end), known
    return best


def _first_mention(text: str, on: _Reference, *, is_sure: bool) -> Mention | Unreadable | None:
    for word in re.finditer(r"(?<![\w/.#-])[\w#]", text):
        found = _mention_at(text, word.start(), on)
        if found is None or _NEEDS_PREPOSITION.fullmatch(text, found.start, found.end):
            continue
        doubt = _DOUBTFUL.fullmatch(text, found.start, found.end)
        if not doubt or (doubt["if_foreign"] and is_sure):
            possessive = _POSSESSIVE.match(text, found.end)
            return found._replace(end=possessive.end()) if possessive else found
    return None


def _mention_at(text: str, start: int, on: _Reference) -> Mention | Unreadable | None:
    """Reads the period that begins at `start`, with any preposition before it."""
    preposition, named = "", _period_at(text, start, on)
    if not named and (found := _PREPOSITION.match(text, start)):
        preposition, named = found[1].lower(), _period_at(text, found.end(), on)
    if not isinstance(named, Mention):
        return named and named._replace(start=start)
    whole = _extended(text, named, on)._replace(start=start)
    if whole.end > named.end:
        return whole
    if text[named.end :].startswith((" since", " of since")) and text.startswith("of "):
        preposition = "since"  # as in 5月以降
    (first, end), always = named.period, on.days(_EARLIEST, _LATEST)
    open_ended = {
        "since": Period(first, always.end),
        "after": Period(end, always.end),
        "before": Period(always.start, first),
        **dict.fromkeys(("until", "till", "by"), Period(always.start, end)),
    }
    return whole._replace(period=open_ended.get(preposition, named.period))


def _extended(text: str, first: Mention, on: _Reference) -> Mention:
    """Extends a period to cover a second one that is joined to it. They may share a year."""
    joint = _RANGE_JOINT.match(text, first.end)
    last = joint and _period_at(text, joint.end(), on)
    if not (joint and isinstance(last, Mention)):
        return first
    written = [text[each.start : each.end] for each in (first, last)]
    if joint[1] and not all(map(_ON_CALENDAR.search, written)):
        return first  # any short word joins only dates

    def as_of(day: datetime, mention: Mention) -> Mention:
        """Reads a date that has no year again, as the latest one before `day`."""
        own = text[mention.start : mention.end]
        if _HAS_YEAR.search(own) or not _ON_CALENDAR.search(own):
            return mention
        found = _period_at(text, mention.start, on._replace(now=day, ahead=False))
        return found if isinstance(found, Mention) else mention

    if _HAS_YEAR.search(written[0]) and first.period.start.year < _LATEST.year:
        last = as_of(first.period.start + timedelta(days=364), last)
    first = as_of(last.period.start, first)
    starts, ends = zip(first.period, last.period, strict=True)
    return Mention(Period(min(starts), max(ends)), first.start, last.end)


def _period_at(text: str, start: int, on: _Reference) -> Mention | Unreadable | None:
    """Reads a period, or a week or another part of one."""
    part = _PART.match(text, start)
    whole = _by_rule(text, part.end() if part else start, on)
    part = part or (whole and _PART_AFTER.match(text, whole.end)) or None
    if part and isinstance(whole, Mention):
        first, length = whole.period.first_day, (whole.period.end - whole.period.start).days
        days = (first + timedelta(days=round(length * at)) for at in _PARTS[part[1].lower()])
        return Mention(
            on.days(*days) if length > 2 else whole.period, start, max(whole.end, part.end())
        )
    week = _WEEK_BEFORE.match(text, start)
    found = _by_rule(text, week.end(), on) if week and _HAS_WEEKS.match(text, week.end()) else None
    if not found:
        found = None if part else whole
        week = _WEEK_AFTER.match(text, found.end) if found else None
    if not (isinstance(found, Mention) and week):
        return found
    if week["nth"] and found.period.first_day == found.period.last_day:
        return found  # as in `on Monday, the second week`
    end, nth = max(found.end, week.end()), week["nth"] or week.groupdict().get("number")
    try:
        return Mention(_week_of(found.period, nth and nth.lower(), on), start, end)
    except (ValueError, OverflowError):
        return Unreadable("is not in the calendar", start, end)


def _by_rule(text: str, start: int, on: _Reference) -> Mention | Unreadable | None:
    for pattern, read in _compiled_rules():
        if found := pattern.match(text, start):
            parts = {name: value.lower() for name, value in found.groupdict().items() if value}
            try:
                return Mention(read(parts, on), start, found.end())
            except AmbiguousDate:
                why = "could be day or month first"
            except (ValueError, OverflowError):  # such as 30 February, or 9999 years ago
                why = "is not in the calendar"
            except LookupError:
                why = "is no date that can be read"
            return Unreadable(why, start, found.end())
    return None


@cache
def _compiled_rules() -> list[tuple[re.Pattern[str], Callable[[_Parts, _Reference], Period]]]:
    """Most commands read no period, and need not wait for these."""
    return [(_pattern(rf"(?:the )?(?:{each})(?!\w|[-/.]\d)"), read) for each, read in _RULES]
