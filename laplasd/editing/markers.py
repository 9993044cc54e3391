"""Ticks and unticks a block with a marker such as `TODO`, as Logseq 0.10 does."""

import re
from datetime import datetime, timedelta

from laplasd.editing.note_text import NoteText, indent_of
from laplasd.errors import LaplasdError

_REPEATING = re.compile(
    r"(?P<key>\b(?:SCHEDULED|DEADLINE): ++<)(?P<day>\d{4}-\d\d-\d\d)(?: [^\s\d>+]++)?"
    r"(?: (?P<time>\d\d?:\d\d))? (?P<repeater>(?P<kind>[.+]?\+)(?P<count>\d++)(?P<unit>[hdwmy]))"
)
_ANY_REPEATER = re.compile(r"\b(?:SCHEDULED|DEADLINE): ++<[^<>]*\+\d")
_RUNNING_CLOCK = re.compile(r"\s*+CLOCK: \[(\d{4}-\d\d-\d\d) \S++ (\d\d:\d\d(:\d\d)?)\]\s*+")
_HEAD = re.compile(r"\s*+(?:SCHEDULED:|DEADLINE:|:[^\s:]++:|[^\s:]++::(?!\S))")
_STOPPED = {"DOING": "TODO", "NOW": "LATER"}
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}


def clicked(note: NoteText, first: int, stop: int, marker: str, now: datetime) -> list[str]:
    """Returns a block's own lines after a click. One that repeats stays open, and is logged."""
    title, *rest = lines = note.lines[first:stop]
    if marker == "DONE" or marker.startswith("CANCEL"):
        return [title.replace(marker, note.settings.habits.open_marker, 1), *rest]
    now, masked = now.replace(tzinfo=None, microsecond=0), note.masked[first:stop]
    repeating = [n for n, line in enumerate(masked) if _ANY_REPEATER.search(line)]
    words = [line.strip().upper() for line in masked]
    opening = words.index(":LOGBOOK:") if ":LOGBOOK:" in words else len(words)
    end = words.index(":END:", opening) if ":END:" in words[opening:] else None
    try:
        for number in repeating:
            line, count = _REPEATING.subn(lambda stamp: _moved(stamp, now), lines[number])
            if count < len(_ANY_REPEATER.findall(line)):
                raise ValueError("its form is unknown")
            lines[number] = line
        if end and (repeating or marker in _STOPPED):
            lines[end - 1] = _clocked_out(lines[end - 1], now)
    except (ValueError, OverflowError) as error:
        cause = f"A date of that task cannot be moved on: {error}."
        raise LaplasdError("unsupported", f"{cause} Correct it, or tick it in Logseq.") from None
    lines[0] = lines[0].replace(marker, _STOPPED.get(marker, marker) if repeating else "DONE", 1)
    if repeating:
        is_org = note.dialect == "org"
        entry = [f'{"-" if is_org else "*"} State "DONE" from "{marker}" [{_stamp(now)}]']
        margin = indent_of(lines[end]) if end else "" if is_org else f"{indent_of(title)}  "
        if not end:  # a new logbook follows the block's dates and properties
            end = next((n for n, line in enumerate(rest, 1) if not _HEAD.match(line)), len(lines))
            entry = [":LOGBOOK:", *entry, ":END:"]
        lines[end:end] = [margin + line for line in entry]
    return lines


def _moved(stamp: re.Match[str], now: datetime) -> str:
    """Unlike in Org mode, `.+` steps on until it is past now, and `++` takes one step at most."""
    from dateutil.relativedelta import relativedelta  # only a repeating task needs it

    moment = datetime.fromisoformat(f"{stamp['day']}T{(stamp['time'] or '0:00').zfill(5)}")
    count, unit = int(stamp["count"]), stamp["unit"]
    if not count:
        raise ValueError("it repeats after no time")
    months = relativedelta(months=count * (12 if unit == "y" else 1))
    step = timedelta(hours=count * _HOURS[unit]) if unit in _HOURS else months
    if stamp["kind"] != "++" or moment <= now:
        moment += step
    while stamp["kind"] == ".+" and moment <= now:
        moment += step
    written = _stamp(moment) if stamp["time"] else _stamp(moment).rpartition(" ")[0]
    return f"{stamp['key']}{written} {stamp['repeater']}"


def _clocked_out(line: str, now: datetime) -> str:
    clock = _RUNNING_CLOCK.fullmatch(line)
    if not clock or (start := datetime.fromisoformat(f"{clock[1]}T{clock[2]}")) > now:
        return line
    minutes, seconds = divmod(int((now - start).total_seconds()), 60)
    end, span = _stamp(now), f"{minutes // 60:02}:{minutes % 60:02}"
    if clock[3]:
        end, span = f"{end}:{now.second:02}", f"{span}:{seconds:02}"
    return f"{line.rstrip()}--[{end}] =>  {span}"


def _stamp(moment: datetime) -> str:
    return f"{moment.date()} {moment.ctime()[:3]} {moment:%H:%M}"  # `ctime` is always in English
