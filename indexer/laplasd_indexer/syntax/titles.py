"""Derives a note's title from its path as each app does, and the day of a daily note."""

from datetime import date
from urllib.parse import unquote

from laplasd_indexer import paths
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.day_formats import JODA, MOMENT, day_format

_LOGSEQ_DAY_FORMATS = ("MMM do, yyyy", "yyyy-MM-dd", "yyyy_MM_dd")


def file_title(path: str, settings: Settings) -> str:
    name = paths.stem(path)
    if settings.flavor == "obsidian":
        return name
    if day := journal_day(path, settings):
        return day_format(settings.journal_title_format, JODA).format(day)
    return unquote(name.replace("___" if settings.triple_lowbar else ".", "/"))


def journal_day(path: str, settings: Settings) -> date | None:
    """Returns the day that a daily note or journal is named after, or None for other notes."""
    name = paths.stem(path)
    if settings.flavor == "logseq":
        own_format = day_format(settings.journal_file_format, JODA)
        return own_format.parse(name) or day_named(name, settings)
    depth = settings.daily_note_format.count("/") + 1
    dated_part = "/".join([*path.split("/")[-depth:-1], name])
    own_format = day_format(settings.daily_note_format, MOMENT)
    return own_format.parse(dated_part) or day_format("YYYY-MM-DD", MOMENT).parse(name)


def page_name(name: str, settings: Settings) -> str:
    """Returns the page that a link names. In Logseq, each spelling of a day names its journal."""
    if settings.flavor == "logseq" and (day := day_named(name, settings)):
        return day_format(settings.journal_title_format, JODA).format(day)
    return name


def namespaces(name: str, settings: Settings) -> list[str]:
    """Returns the Logseq namespaces above a page: `a/b/c` gives `a/b` and `a`."""
    parts = name.split("/")
    if not all(part.strip(". ") for part in parts) or day_named(name, settings):
        return []
    return ["/".join(parts[:count]).strip() for count in range(len(parts) - 1, 0, -1)]


def day_named(name: str, settings: Settings) -> date | None:
    formats = (settings.journal_title_format, *_LOGSEQ_DAY_FORMATS)
    return next(filter(None, (day_format(each, JODA).parse(name) for each in formats)), None)
