"""Settles the time stamps that editors' plugins maintain, such as `modified` and `created`."""

import re
from contextlib import suppress
from datetime import UTC, datetime

_KEY = re.compile(
    r"(?:date|time|last|file)?(?:(modified|modification|updated?|edited|lastmod|mtime)"
    r"|created?|creation|ctime)(?:at|on|date|time)?"
)
_PROPERTY = re.compile(r"\s*(?:#\+|:)?([\w -]{1,30})::? +(.{1,60})")
_NOISE = re.compile(
    r"""(?<=\d)(?:st|nd|rd|th)\b|["'\[\]<>,]|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"""
)
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%B %d %Y", "%b %d %Y", "%d %B %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def settled_stamp(key: str, one: str, other: str) -> str | None:
    """Returns the later value of a modification time, or the earlier of a creation time.

    Returns None for any other key, and where a value is not plainly a time.
    """
    if not (kind := _kind(key)):
        return None
    first, second = _moment(one), _moment(other)
    if first is None or second is None:
        return None
    return one if (first >= second) == bool(kind[1]) else other


def settled_stamp_line(one: str, other: str) -> str | None:
    """Does the same as `settled_stamp` for two lines of the form `key: value` or `key:: value`."""
    first, second = _PROPERTY.fullmatch(one), _PROPERTY.fullmatch(other)
    if not first or not second or first[1] != second[1]:
        return None
    value = settled_stamp(first[1], first[2], second[2])
    return value and (one if value == first[2] else other)


def is_stamp_line(line: str) -> bool:
    return settled_stamp_line(line, line) is not None


def _kind(key: str) -> re.Match[str] | None:
    return _KEY.fullmatch(re.sub(r"[ _-]", "", key.lower()))


def _moment(value: str) -> float | None:
    """Reads a time as a number that sorts rightly. `01/02/2026` is ambiguous, and gives None."""
    text = " ".join(_NOISE.sub("", value.lower()).split())
    if text.isdecimal():
        return float(text)
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.upper())
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    for layout in (date + time for date in _DATES for time in _TIMES):
        with suppress(ValueError):
            return datetime.strptime(text, layout).replace(tzinfo=UTC).timestamp()
    return None
