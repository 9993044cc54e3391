"""Tells on which day a note, or one of its lines, was written, as far as the note itself says."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from operator import itemgetter

from laplasd_indexer.names import members
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.syntax.dates import day_within
from laplasd_indexer.syntax.titles import journal_day

MAX_DATE_LENGTH = 40  # a longer value only mentions a date
TOP = 2  # the headings that may date a whole note

_EITHER_ORDER = re.compile(r"(.*?)(?<!\d)(\d\d?)([-_])(\d\d?)(\3(\d{4})[^/]*)")
# Keys whose date is not that of the writing.
_OTHER_DATE = re.compile(r"due|deadline|schedul|start|end|birth|born|publish|releas|expir|review")

Stretches = Sequence[tuple[int, str | None]]
_UNDATED: Stretches = ((1, None),)


def dated_stretches(view: BaseView, path: str) -> Stretches:
    """Returns each line at which the note's date changes, with the ISO day from there on.

    A daily note is all of its day. In another, a heading with a date dates its section.
    """
    return view.kept(_stretches_alone, path) or _stretches(view, path)


def _stretches_alone(view: BaseView, path: str) -> Stretches | None:
    """Returns None for a note whose date may depend on the names of others."""
    return None if _EITHER_ORDER.fullmatch(path) else _stretches(view, path)


def _stretches(view: BaseView, path: str) -> Stretches:
    facts = view.files.get(path)
    if facts is None:
        return _UNDATED
    own, headings = view.date_of(path), facts.outline().headings
    days = [day_within(each.text) for each in headings]
    if own is None:
        only = [day for day in days if day]
        own = only[0] if len(only) == 1 and any(days[:TOP]) else None
        own = own or _by_other_names(view, path) or _in_properties(view, path)
    stretches = [(1, own)]
    if any(days) and not journal_day(path, view.settings):
        above: list[tuple[int, str | None]] = [(0, own)]  # the open sections' levels and days
        for heading, day in zip(headings, days, strict=True):
            above = [each for each in above if each[0] < heading.level] or above[:1]
            above.append((heading.level, day or above[-1][1]))
            if above[-1][1] != stretches[-1][1]:
                stretches.append((heading.line, above[-1][1]))
    return stretches if own or len(stretches) > 1 else _UNDATED


def own_day(view: BaseView, path: str) -> str | None:
    """Returns the ISO day of a note as a whole, by its properties, its path or its title."""
    return dated_stretches(view, path)[0][1]


def days_of_lines(view: BaseView, path: str) -> Callable[[int], str | None]:
    """Returns a function from a line's number, counted from 1, to its ISO day."""
    stretches = dated_stretches(view, path)
    return lambda line: stretches[bisect_right(stretches, line, 1, key=itemgetter(0)) - 1][1]


def _by_other_names(view: BaseView, path: str) -> str | None:
    """Reads a name such as `03-04-2026` as the names beside it show that it is meant."""
    if not (found := _EITHER_ORDER.fullmatch(path)):
        return None
    before, first, dash, second, after, year = found.groups()
    late = range(13, 32)
    is_day_first = any(f"{before}{day}{dash}{second}{after}" in view.files for day in late)
    is_month_first = any(f"{before}{first}{dash}{day}{after}" in view.files for day in late)
    month, day = (second, first) if is_day_first else (first, second)
    return day_within(f"{year}-{month}-{day}") if is_day_first != is_month_first else None


def _in_properties(view: BaseView, path: str) -> str | None:
    """Returns the first date among the properties, since its key may be `fecha` or `日付`."""
    facts = view.files[path]
    for field in facts.fields if facts else ():
        if field.is_property and not _OTHER_DATE.search(field.key.lower()):
            value = " ".join(members(field.value))
            if len(value) <= MAX_DATE_LENGTH and value[:1].isdigit() and (day := day_within(value)):
                return day
    return None
