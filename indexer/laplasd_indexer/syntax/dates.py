"""Reads dates as people write them, with the names of months in any language."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache

from laplasd_indexer.patterns import lazy_pattern
from laplasd_indexer.syntax import cldr
from laplasd_indexer.syntax.cldr import MONTHS

MONTH_NUMBERS = {"sept": 9} | {
    spelling.lower(): number
    for number, name in enumerate(MONTHS, 1)
    for spelling in (name, name[:3])
}

_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_WORD = r"[^\s\d.,:;/_\[\]()*-]"  # unlike `\w`, it has the vowel signs of Indian scripts
_MONTH = rf"(?P<month>{_WORD}{{2,}})\.?"
_CLOCK = (
    r"(?!\d)(?:(?:T|,?\s+(?:at\s+)?)(?P<hour>\d{1,2}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:\.\d+)?))?(?:\s?(?P<half>[ap])m\b)?"
    # `10:00-11:00` is a span of time, so a bare negative offset needs the `T` or seconds.
    r"(?P<zone>\s?(?:Z|UTC|GMT)\b(?![-+])|\s?\+\d\d(?::?\d\d)?|\s-(?:0\d|1[0-2]):?[03]0"
    r"|(?:(?<=:\d\d:\d\d)|(?<=T\d\d:\d\d)|(?<=\d\d\d))-\d\d(?::?\d\d)?)?)?"
)
_SHAPES = (
    rf"{_YEAR}[-/._](?P<month>\d\d?)[-/._]{_DAY}",
    rf"(?P<month>{'|'.join(MONTH_NUMBERS)})\.?[\s_-]+{_DAY},?[\s_-]+{_YEAR}",
    rf"{_DAY}(?:er|[º°.])?[\s_-]+(?:de |of |d[’'])?{_MONTH},?[\s_-]+(?:del? )?{_YEAR}",
    rf"{_DAY}\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"{_DAY}(?P<either_order>[/_-])(?P<month>\d\d?)[/_-]{_YEAR}",
    rf"{_YEAR} ?[年년.] ?(?P<month>\d\d?) ?[月월.] ?{_DAY}[日일]?",
    rf"{_YEAR}(?:\. | m\. |[/_-]){_MONTH}[ /_-]{_DAY}",
    rf"{_DAY} (?:tháng|thg) (?P<month>\d\d?),? (?:năm )?{_YEAR}",
)
_SPELLINGS = [lazy_pattern(rf"(?<!\d){shape}{_CLOCK}", re.IGNORECASE) for shape in _SHAPES]
_OPENING = lazy_pattern(rf"[\s\[*_]*(?:{_WORD}+(?:[ -]{_WORD}+)?\.?,\s+(?:den )?)?")
_BARE_WEEKDAY = lazy_pattern(rf"[\s\[*_]*({_WORD}{{3,}})\s+(?:den )?(?=\d\d?(?:er|\.)? {_WORD})")
COMPACT = lazy_pattern(
    r"(?<![^\W_])((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)?)?(?![^\W_Z])", re.IGNORECASE
)
_TIME_OF_DAY = lazy_pattern(r"[T\s]\d\d?:")
_HAS_YEAR = lazy_pattern(r"\d\d\d\d")


class AmbiguousDate(ValueError):
    """The day and the month could be read in either order, as in 03/04/2026."""


def leading_instant(text: str, zone: tzinfo | None = UTC) -> float | None:
    """Returns the date or time that `text` begins with, in seconds since 1970.

    They are counted on a clock in `zone`, where None is this device's. A time that names no zone
    of its own is that of the clock.
    """
    found = _leading(text)
    instant = found and _instant(found)
    if found and instant and found["zone"] and zone is not UTC:
        with suppress(ValueError, OverflowError, OSError):
            return datetime.fromtimestamp(instant, zone).replace(tzinfo=UTC).timestamp()
    return instant


def is_only_date(text: str) -> bool:
    return bool((found := _leading(text)) and not found.string[found.end() :].strip())


def _leading(text: str) -> re.Match[str] | None:
    text = text[:80]
    if not _HAS_YEAR.search(text):
        return None
    if compact := COMPACT.match(text):
        day, clock = "-".join(compact.groups()[:3]), ":".join(filter(None, compact.groups()[3:]))
        text = f"{day}{'T' * bool(clock)}{clock}{text[compact.end() :]}"
    opening = _BARE_WEEKDAY.match(text) or _OPENING.match(text)
    assert opening  # it matches the empty string
    found = next(filter(None, (each.match(text, opening.end()) for each in _SPELLINGS)), None)
    if found is None or (opening.lastindex and not cldr.is_weekday(opening[1])):
        return None
    return found


@lru_cache(maxsize=4096)
def day_within(name: str) -> str | None:
    """Returns the ISO day that stands anywhere in a file's name or a heading, if it is clear."""
    if not _HAS_YEAR.search(name := name[:200]):
        return None
    name = COMPACT.sub(r"\1-\2-\3", name)
    for found in (found for each in _SPELLINGS for found in each.finditer(name)):
        month = found["month"].lower()
        if "/" in name[found.end() :] or not 1900 < int(found["year"]) < 2200:
            continue  # a folder's date is mostly that of a copy
        # Amid other words, another language's abbreviation may be anything: `11 Pro 2024`.
        if month.isdecimal() or month in MONTH_NUMBERS or cldr.month_number(month, in_full=True):
            with suppress(AmbiguousDate):
                if day := leading_day(found[0]):
                    return day
    return None


def _instant(found: re.Match[str]) -> float | None:
    day, month = int(found["day"]), _month_number(found["month"])
    if found.groupdict().get("either_order"):
        if day != month and max(day, month) <= 12:
            raise AmbiguousDate(found[0].strip())
        day, month = max(day, month), min(day, month)
    hour, minute = int(found["hour"] or 0), int(found["minute"] or 0)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    try:
        moment = datetime(int(found["year"]), month, day, hour, minute, tzinfo=UTC)
    except ValueError:
        return None
    return moment.timestamp() + float(found["second"] or 0) - _offset(found["zone"])


def leading_day(text: str) -> str | None:
    """Returns the ISO day that `text` begins with, as written: no time zone moves it."""
    return day_of(leading_instant(_TIME_OF_DAY.split(text[:80])[0]))


def _month_number(written: str) -> int:
    if written.isdecimal():
        return int(written)
    return MONTH_NUMBERS.get(written.lower()) or cldr.month_number(written)


def _offset(zone: str | None) -> int:
    if not zone or zone[-1].isalpha():
        return 0
    zone = zone.strip().replace(":", "")
    seconds = int(zone[1:3]) * 3600 + int(zone[3:] or 0) * 60
    return -seconds if zone[0] == "-" else seconds


def midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()


def day_of(instant: float | None) -> str | None:
    if instant is None:
        return None
    try:
        return (date(1970, 1, 1) + timedelta(seconds=instant)).isoformat()
    except OverflowError:
        return None
