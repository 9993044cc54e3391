"""Dates, periods and numbers, as people write them and as the apps name their daily notes."""

# ruff: noqa: F401  (every import is an export)
# mypy: implicit-reexport

from laplasd_indexer.syntax.cldr import APP_LANGUAGES, WEEKDAYS
from laplasd_indexer.syntax.comparisons import ambiguity, number
from laplasd_indexer.syntax.dates import (
    AmbiguousDate,
    day_of,
    day_within,
    is_only_date,
    leading_instant,
)
from laplasd_indexer.syntax.day_formats import JODA, MOMENT, DayFormat, UnknownSpelling, day_format
from laplasd_indexer.syntax.durations import Duration
from laplasd_indexer.syntax.periods import EXAMPLES, Period, read_period, why_unreadable
