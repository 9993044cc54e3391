"""What time means for a passage: the period that a question names, and each paragraph's date."""

import re
from bisect import bisect_right
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from laplasd_indexer.search.passage_ranking import SplitNote
from laplasd_indexer.syntax import dates
from laplasd_indexer.syntax.periods import Period, find_period

DAYS_AFTER = 7  # a diary often tells of an event this much later
SOON_AFTER, OTHER_YEAR = 0.5, 0.8

_FIXES_YEAR = re.compile(r"\d{4}|last|this|next|since|before|after|until")


class Timeframe(NamedTuple):
    """The days that a question is about."""

    period: Period
    any_year: bool  # `in March` fits the March of any year, if a little less

    def closeness(self, day: str | None) -> float:
        """Returns 1 for a day in the period, less for one soon after it, and otherwise 0."""
        if day is None:
            return 0
        written, last = date.fromisoformat(day), self.period.last_day
        years = last.year - written.year if self.any_year else 0
        with suppress(ValueError):  # 29 February
            written = written.replace(year=written.year + years)
        if written < self.period.first_day or (written - last).days > DAYS_AFTER:
            return 0
        return (1 if written <= last else SOON_AFTER) * (OTHER_YEAR if years else 1)


def split_off_time(question: str, now: datetime | None) -> tuple[str, Timeframe | None]:
    """Returns a question without the period that it names, and that period."""
    mention = find_period(question, now) if now else None
    if mention is None:
        return question, None
    written = question[mention.start : mention.end].lower()
    has_month = any(word in dates.MONTH_NUMBERS for word in written.split())
    timeframe = Timeframe(mention.period, has_month and not _FIXES_YEAR.search(written))
    return f"{question[: mention.start]} {question[mention.end :]}", timeframe


def days_of(note: SplitNote, day_of_note: str | None) -> list[str | None]:
    """Dates each paragraph by the last dated heading above it, or else by its note."""
    lines, days = [0], [day_of_note]
    for line, heading in note.document.headings():
        with suppress(dates.AmbiguousDate):
            if day := dates.day_of(dates.leading_instant(heading)):
                lines.append(line)
                days.append(day)
    return [days[bisect_right(lines, each.line) - 1] for each in note.paragraphs]
