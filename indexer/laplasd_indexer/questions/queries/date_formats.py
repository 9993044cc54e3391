"""Writes and reads dates and durations in English, in the formats of luxon, which Dataview uses."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta

from laplasd_indexer.errors import Unsupported
from laplasd_indexer.questions.queries.patterns import Pattern
from laplasd_indexer.questions.queries.values import local
from laplasd_indexer.syntax.cldr import MONTHS, WEEKDAYS
from laplasd_indexer.syntax.durations import UNITS, Duration

_TOKEN = re.compile(r"'([^']*)'?|(.)\2*", re.DOTALL)
_MACROS = {"D": "M/d/y", "DD": "MMM d, y", "DDD": "MMMM d, y", "DDDD": "EEEE, MMMM d, y"}
_MACROS |= {"t": "h:mm a", "tt": "h:mm:ss a", "T": "HH:mm", "TT": "HH:mm:ss"}
_MACROS |= {"f": "D, t", "ff": "DD, t", "F": "D, tt", "FF": "DD, tt"}
_SAME = str.maketrans("Lc", "ME")
_NAMES = {"M": MONTHS, "E": WEEKDAYS}
_NAMING_A_ZONE = re.compile(r"z|Z{4,5}|[tTfF]{3,4}")
# By letter, the number that it stands for, and the widths at which it is a token.
_NUMBERS: dict[str, tuple[Callable[[datetime], float], tuple[int, ...]]] = {
    "y": (lambda d: d.year, (1, 2, 4, 6)),
    "M": (lambda d: d.month, (1, 2)),
    "d": (lambda d: d.day, (1, 2)),
    "H": (lambda d: d.hour, (1, 2)),
    "h": (lambda d: d.hour % 12 or 12, (1, 2)),
    "m": (lambda d: d.minute, (1, 2)),
    "s": (lambda d: d.second, (1, 2)),
    "S": (lambda d: d.microsecond // 1000, (1, 3)),
    "E": (lambda d: d.isoweekday(), (1,)),
    "k": (lambda d: d.isocalendar().year, (2, 4)),
    "W": (lambda d: d.isocalendar().week, (1, 2)),
    "o": (lambda d: d.timetuple().tm_yday, (1, 3)),
    "q": (lambda d: (d.month + 2) // 3, (1, 2)),
    "X": (lambda d: d.timestamp() // 1, (1,)),
    "x": (lambda d: round(d.timestamp() * 1000), (1,)),
}
# Each unit, its seconds, and the count from which the next one is used.
_STEPS = [("minute", 60, 45), ("hour", 3600, 22), ("day", 86400, 26), ("month", 2629746, 11)]
_STEPS += [("year", 31556952, 0)]


def _tokens(form: str) -> Iterator[tuple[str, str]]:
    """Yields each token with its text. Quoted text has no token."""
    for found in _TOKEN.finditer(form):
        if found[0] in _MACROS:
            yield from _tokens(_MACROS[found[0]])
        elif _NAMING_A_ZONE.fullmatch(found[0]):
            raise Unsupported(f"The date token `{found[0]}`, which names a time zone,")
        else:
            yield (found[0].translate(_SAME), found[0]) if found[2] else ("", found[1])


def format_date(moment: datetime, form: str) -> str:
    return "".join(_written(moment, token) or text for token, text in _tokens(form))


def _written(moment: datetime, token: str) -> str | None:
    letter, width = token[:1], len(token)
    if letter in _NUMBERS and width in _NUMBERS[letter][1]:
        text = f"{int(_NUMBERS[letter][0](moment)):0{width}}"
        return text[-2:] if width == 2 else text
    if letter in _NAMES and 3 <= width <= 5:
        return _NAMES[letter][int(_NUMBERS[letter][0](moment)) - 1][: (3, 9, 1)[width - 3]]
    if letter == "Z" and width <= 3:
        zone = f"{moment if moment.tzinfo else moment.astimezone():%z}"
        narrow = f"{zone[0]}{int(zone[1:3])}:{zone[3:5]}".removesuffix(":00")
        return (narrow, f"{zone[:3]}:{zone[3:5]}", zone)[width - 1]
    if letter == "u" and width <= 3:
        return f"{moment.microsecond:06}"[: 4 - width]
    words = {"a": "AM" if moment.hour < 12 else "PM", "G": "AD", "GG": "Anno Domini", "GGGGG": "A"}
    return words.get(token)


def parse_date(text: str, form: str, now: datetime) -> datetime:
    """Raises ValueError. Units above those that are given are today's, and those below, zero."""
    tokens = list(_tokens(form))
    pattern = "".join(f"({_pattern(*each)})" for each in tokens)
    found = Pattern(pattern, "i").use("fullmatch", text)
    if not found:
        raise ValueError(f"“{text}” is no date of the form {form}")
    parts, zone = dict[str, int](), None
    for (token, _), written in zip(tokens, found.groups(), strict=True):
        letter = token[:1]
        if letter in _NAMES and len(token) > 2:
            parts[letter] = [name[:3] for name in _NAMES[letter]].index(written[:3].title()) + 1
        elif letter == "Z":
            zone = datetime.strptime(written, "%z").tzinfo
        elif token == "a":
            parts["a"] = 12 * (written.upper() == "PM")
        elif letter in _NUMBERS and written.isdigit():
            century = (1900 if int(written) > 60 else 2000) if token in ("yy", "kk") else 0
            parts[letter] = int(written) + century
    hour = parts["h"] % 12 + parts["a"] if {"h", "a"} <= {*parts} else parts.get("h", 0)
    clock = parts.get("H", hour), parts.get("m", 0), parts.get("s", 0), parts.get("S", 0) * 1000
    return local(datetime(*_day(parts, now).timetuple()[:3], *clock, zone))


def _day(parts: dict[str, int], now: datetime) -> date:
    year = parts.get("y", now.year)
    if "k" in parts or "W" in parts:
        week_year = parts.get("k", now.isocalendar().year)
        return date.fromisocalendar(week_year, parts.get("W", 1), parts.get("E", 1))
    if "o" in parts:
        return date(year, 1, 1) + timedelta(parts["o"] - 1)
    if parts.keys() & {"y", "M", "q"}:
        return date(year, parts.get("M", parts.get("q", 1) * 3 - 2), parts.get("d", 1))
    weekday = parts.get("E", now.isoweekday())
    return (
        now.replace(day=parts["d"]) if "d" in parts else now + timedelta(weekday - now.isoweekday())
    )


def _pattern(token: str, text: str) -> str:
    letter, width = token[:1], len(token)
    if letter in _NAMES and width in (3, 4):
        return "|".join(name[: 3 if width == 3 else 9] for name in _NAMES[letter])
    if letter in _NUMBERS and width in _NUMBERS[letter][1]:
        digits = {"y": "1,6", "yy": "2,4", "o": "1,3", "S": "1,3"}.get(token, "1,2" * (width == 1))
        return rf"\d{{{digits or width}}}"
    return {"a": "AM|PM", "Z": r"[+-]\d\d:?\d\d"}.get(letter) or re.escape(text)


def format_duration(duration: Duration, form: str) -> str:
    unit_of = dict(zip("yMwdhmsS", UNITS, strict=True))
    found = list(_TOKEN.finditer(form))
    units = tuple({unit_of[each[2]] for each in found if each[2] in unit_of})
    amounts = dict(zip("yMwdhmsS", duration.shifted(units or UNITS).amounts, strict=True))

    def written(token: re.Match[str]) -> str:
        if token[2] not in amounts:
            return token[0] if token[2] else token[1]
        whole = int(amounts[token[2]] // 1)
        return f"{whole:0{len(token[0]) + (whole < 0)}}"

    return "".join(map(written, found))


def duration_in_words(duration: Duration) -> str:
    return ", ".join(
        f"{f'{amount:,.3f}'.rstrip('0').rstrip('.')} {unit[:-1] if abs(amount) == 1 else unit}"
        for unit, amount in zip(UNITS, duration.shifted().amounts, strict=True)
        if amount
    )


def humanized(seconds: float) -> str:
    """Returns a rough length of time, such as `an hour` or `3 days`."""
    if not 44.5 <= abs(seconds) < 1e18:
        return "a few seconds" if abs(seconds) < 44.5 else "Invalid duration"
    counts = ((unit, int(abs(seconds) / length + 0.5), limit) for unit, length, limit in _STEPS)
    unit, count = next((unit, n) for unit, n, limit in counts if n < limit or unit == "year")
    return f"{count} {unit}s" if count > 1 else "an hour" if unit == "hour" else f"a {unit}"
