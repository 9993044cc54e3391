"""How Dataview reads dates, durations, links and lists, in a query and in a note's fields."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import regex

from laplasd_indexer.questions.queries import notes
from laplasd_indexer.questions.queries.grammar import unquoted
from laplasd_indexer.questions.queries.values import Link, Value
from laplasd_indexer.syntax.durations import DURATION, Duration, read_duration

EMOJI = r"\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u200d\ufe0f"
NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
STRING = r'"(?:[^"\\]|\\[\s\S])*"'
LINK = r"!?\[\[[^\[\]]*\]\]"
TAG = r"#[^\u2000-\u206f\u2e00-\u2e7f'!\"#$%&()*+,.:;<=>?@^`{|}~\[\]\\\s]*"
DATE = (
    r"([0-9]{4})-(\d\d)(?:-(\d\d)(?:T(\d\d)(?::(\d\d)(?::(\d\d)(?:\.(\d{3}))?"
    r"(Z|[+-]\d\d?(?::\d\d)?|\[[\w+/-]+\])?)?)?)?)?"
)

_DATE, _LINK = map(regex.compile, (DATE, LINK))
_ATOM = regex.compile(
    rf"(?>(?P<date>{DATE})|(?P<duration>{DURATION})|(?P<string>{STRING})|(?P<tag>{TAG})"
    rf"|(?P<link>{LINK})|(?P<word>[tT]rue|[fF]alse|null)|(?P<number>{NUMBER}))(?:\s*,\s*|$)"
)
_NOT_IN_NAME = regex.compile(rf"[^0-9\p{{L}}_{EMOJI}-]")


def read_date(text: str) -> datetime | None:
    if not (found := _DATE.fullmatch(text)):
        return None
    year, month, day, *clock = (int(each or 0) for each in found.groups()[:7])
    zone = found[8]
    with suppress(ValueError, OverflowError, LookupError, OSError):
        rest = Duration((0, 0, 0, day - 1 if found[3] else 0, *clock)).total()
        moment = datetime(year, month, 1) + timedelta(milliseconds=rest)
        if zone and zone[0] == "[":
            return moment.replace(tzinfo=ZoneInfo(zone[1:-1]))
        if zone:
            offset = regex.sub(r"(?<=[+-])(?=\d(?::|$))", "0", zone)
            return datetime.fromisoformat(moment.isoformat() + offset)
        return moment
    return None


def read_link(written: str, source: str, *, as_written: bool = False) -> Link:
    link = notes.link(written.lstrip("!")[2:-2], source, embed=written[0] == "!")
    return normalized(link, as_written=as_written)


def normalized(link: Link, *, as_written: bool = False) -> Link:
    """Drops a heading's punctuation. Only in a query or a list item does a link keep its name."""
    below = link.subpath
    if below and below[0] != "^":
        below = " ".join(_NOT_IN_NAME.sub(" ", below).split())
    name = link.written.partition("#")[0] if as_written and link.written else None
    return replace(link, subpath=below, written=name)


def plain_key(key: str) -> str:
    """Returns the second name that a field goes by: `**Due Date**` is also `due-date`."""
    return _NOT_IN_NAME.sub("", "-".join(key.lower().split()))


def from_property(value: str, source: str) -> Value:
    if _LINK.fullmatch(value):
        return read_link(value, source)
    return read_date(value) or read_duration(value) or value


def from_field(text: str, source: str) -> Value:
    """Reads an inline field's value. It is a list only if each part is more than plain words."""
    values, position = list[Value](), 0
    while position < len(text):
        found = _ATOM.match(text, position)
        if not found or (found["date"] and not read_date(found["date"])):
            return text
        position = found.end()
        if found["duration"]:
            values.append((duration := read_duration(found["duration"])) and duration.shifted())
        elif found["string"]:
            values.append(unquoted(found["string"]))
        elif found["word"]:
            values.append({"true": True, "false": False}.get(found["word"].lower()))
        elif found["number"]:
            values.append(float(found["number"]))
        else:
            values.append(from_property(found["date"] or found["link"] or found["tag"], source))
    return values if len(values) > 1 or text.endswith(",") else next(iter(values), None)
