"""Reads dates as people write them, and reads and writes the apps' formats for daily notes.

Month names are English, whatever the locale.
"""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTH_NUMBERS = {"sept": 9} | {
    spelling.lower(): number
    for number, name in enumerate(_MONTHS, 1)
    for spelling in (name, name[:3])
}

_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_CLOCK = (
    r"(?!\d)(?:(?:T|,?\s+(?:at\s+)?)(?P<hour>\d{1,2}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:\.\d+)?))?(?:\s?(?P<half>[ap])m\b)?"
    # `10:00-11:00` is a span of time, so a bare negative offset needs the `T` or seconds.
    r"(?P<zone>\s?\+\d\d(?::?\d\d)?|(?:(?<=:\d\d:\d\d)|(?<=T\d\d:\d\d)|(?<=\d\d\d))-\d\d(?::?\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile(rf"[\s\[*_]*{spelling}{_CLOCK}", re.IGNORECASE)
    for spelling in (
        rf"{_YEAR}[-/._](?P<month>\d\d?)[-/._]{_DAY}",
        rf"(?:[a-z]+,\s+)?(?P<month>[a-z]+)\.?\s+{_DAY},?\s+{_YEAR}",
        rf"(?:[a-z]+,\s+)?{_DAY}\.?[\s-](?P<month>[a-z]+)\.?,?[\s-]{_YEAR}",
        rf"{_DAY}\.(?P<month>\d\d?)\.{_YEAR}",
        rf"{_DAY}(?P<either_order>[/-])(?P<month>\d\d?)[/-]{_YEAR}",
    )
]
_TIME_OF_DAY = re.compile(r"[T\s]\d\d?:")
_HAS_YEAR = re.compile(r"\d\d\d\d")


class AmbiguousDate(ValueError):
    """The day and the month could be read in either order, as in 03/04/2026."""


def leading_instant(text: str) -> float | None:
    """Returns the date or time that `text` begins with, in seconds since 1970.

    A time without a zone is taken as UTC.
    """
    text = text[:80]
    if not _HAS_YEAR.search(text):
        return None
    found = next(filter(None, (spelling.match(text) for spelling in _SPELLINGS)), None)
    if found is None:
        return None
    day, month = int(found["day"]), _month_number(found["month"])
    if found.groupdict().get("either_order"):
        if day != month and max(day, month) <= 12:
            raise AmbiguousDate(found[0].strip())
        day, month = max(day, month), min(day, month)
    hour = int(found["hour"] or 0)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    try:
        moment = datetime(
            int(found["year"]), month, day, hour, int(found["minute"] or 0), 0, 0, UTC
        )
    except ValueError:
        return None
    return moment.timestamp() + float(found["second"] or 0) - _offset(found["zone"])


def leading_day(text: str) -> str | None:
    """Returns the ISO day that `text` begins with, as written: no time zone moves it."""
    return day_of(leading_instant(_TIME_OF_DAY.split(text[:80])[0]))


def _month_number(written: str) -> int:
    return int(written) if written.isdecimal() else MONTH_NUMBERS.get(written.lower(), 0)


def _offset(zone: str | None) -> int:
    if not zone:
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


# Each app's format tokens, with the part of a date that they stand for. Obsidian formats dates
# with Moment.js, and Logseq with a port of Joda-Time.
_SHARED_TOKENS = {"MMMM": "month_name", "MMM": "month_short", "MM": "month_2", "M": "month"}
MOMENT = (
    *{"YYYY": "year", "YY": "year_2", **_SHARED_TOKENS, "Do": "day_th", "DD": "day_2"}.items(),
    *{"D": "day", "dddd": "weekday_name", "ddd": "weekday_short", "Q": "quarter"}.items(),
    *{"GGGG": "weekyear", "WW": "week_2", "W": "week"}.items(),
    *{"gggg": "weekyear_us", "ww": "week_us_2", "w": "week_us"}.items(),
)
JODA = (
    *{"yyyy": "year", "YYYY": "year", "yy": "year_2", **_SHARED_TOKENS, "do": "day_th"}.items(),
    *{"dd": "day_2", "d": "day", "EEEE": "weekday_name"}.items(),
    *dict.fromkeys(("EEE", "EE", "E"), "weekday_short").items(),
    *{"xxxx": "weekyear", "ww": "week_2", "w": "week"}.items(),
)
_PATTERNS = {
    **dict.fromkeys(("year", "weekyear", "weekyear_us"), r"(\d{4})"),
    "day_th": r"(\d\d?)(?:st|nd|rd|th)",
    **dict.fromkeys(("year_2", "month_2", "day_2", "week_2", "week_us_2"), r"(\d\d)"),
    **dict.fromkeys(("month", "day", "week", "week_us", "quarter"), r"(\d\d?)"),
    **dict.fromkeys(("month_name", "month_short", "weekday_name", "weekday_short"), r"([^\W\d_]+)"),
}


class DayFormat:
    """A format for the names of daily notes, such as `MMM do, yyyy`."""

    def __init__(self, written: str, dialect: tuple[tuple[str, str], ...]) -> None:
        tokens = dict(dialect)
        pieces = re.findall(rf"\[[^\]]*\]|'[^']*'|{'|'.join(tokens)}|.", written)
        self._pieces = [
            (tokens.get(piece), piece[1:-1] if len(piece) > 1 else piece) for piece in pieces
        ]
        self._pattern = re.compile(
            "".join(_PATTERNS[token] if token else re.escape(text) for token, text in self._pieces),
            re.IGNORECASE,
        )

    def parse(self, text: str) -> date | None:
        found = self._pattern.fullmatch(text)
        if found is None:
            return None
        units = (token.partition("_")[0] for token, _ in self._pieces if token)
        parts = dict(zip(units, found.groups(), strict=True))
        try:
            if "day" not in parts:
                weekday = [name[:3] for name in WEEKDAYS].index(parts["weekday"][:3].title()) + 1
                return date.fromisocalendar(int(parts["weekyear"]), int(parts["week"]), weekday)
            year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
            return date(year, _month_number(parts["month"]), int(parts["day"]))
        except (KeyError, ValueError):
            return None

    def format(self, day: date) -> str:
        month, weekday = _MONTHS[day.month - 1], WEEKDAYS[day.weekday()]
        suffix = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        iso = day.isocalendar()
        # A US week ends on a Saturday.
        saturday = day + min(timedelta(days=(5 - day.weekday()) % 7), date.max - day)
        us_week = (saturday.timetuple().tm_yday + 6) // 7
        values = {
            "quarter": str((day.month + 2) // 3),
            "weekyear": f"{iso.year:04}",
            "week": str(iso.week),
            "week_2": f"{iso.week:02}",
            "weekyear_us": f"{saturday.year:04}",
            "week_us": str(us_week),
            "week_us_2": f"{us_week:02}",
            "year": f"{day.year:04}",
            "year_2": f"{day.year % 100:02}",
            "month_name": month,
            "month_short": month[:3],
            "month": str(day.month),
            "month_2": f"{day.month:02}",
            "day": str(day.day),
            "day_2": f"{day.day:02}",
            "day_th": f"{day.day}{suffix}",
            "weekday_name": weekday,
            "weekday_short": weekday[:3],
        }
        return "".join(values[token] if token else text for token, text in self._pieces)


day_format = lru_cache(maxsize=32)(DayFormat)
