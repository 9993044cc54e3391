"""Days and periods, as people write them and as the apps name their daily notes."""

# ruff: noqa: F401  (every import is an export)
# mypy: implicit-reexport

from laplasd_indexer.syntax.cldr import APP_LANGUAGES, WEEKDAYS
from laplasd_indexer.syntax.dates import AmbiguousDate, day_of, day_within, leading_instant
from laplasd_indexer.syntax.day_formats import JODA, MOMENT, DayFormat, UnknownSpelling, day_format
from laplasd_indexer.syntax.durations import Duration
from laplasd_indexer.syntax.periods import EXAMPLES, Period, read_period, why_unreadable
