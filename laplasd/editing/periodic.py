"""Finds the note of a day or of a week, or the path that the app would give it."""

import posixpath
import re
from collections import Counter
from datetime import date
from functools import cached_property

from laplasd.errors import LaplasdError
from laplasd_indexer import View, paths
from laplasd_indexer.dates import (
    APP_LANGUAGES,
    JODA,
    MOMENT,
    DayFormat,
    UnknownSpelling,
    day_format,
    day_within,
)
from laplasd_indexer.notes import journal_day

_WEEKLY = "gggg-[W]ww"
_TOKENS = ("YYYYMMDD", "YYYYMM", "YYYY", "MM", "DD", "M", "D", "Do", "dddd", "MMMM", "MMM", "ddd")
_DIGIT = re.compile(r"\d")
_RUN = re.compile(r"(\d+(?:st|nd|rd|th)\b|\d+|[^\W\d_]+)")
_DIARY = re.compile(r"daily|dailies|journal|diar|\bdays\b|tagebuch|дневник|日[記记]|일기", re.I)
_NOTES_ASKED = 60  # the newest, whose paths show the format


class Week(date):
    """A day that stands for its week. `words` are those by which it was asked for."""

    words = ""


class Series:
    """The daily or the weekly notes, as the settings describe them or else the notes themselves."""

    def __init__(self, view: View, day: date) -> None:
        self._view, self.is_weekly, habits = view, isinstance(day, Week), view.settings.habits
        stated = habits.weekly if self.is_weekly else habits.daily
        self.template, self._folder, written = stated.template, stated.folder, stated.format
        numbered = filter(paths.has_note_extension, filter(_DIGIT.search, view.files))
        self._notes = [path for path in numbered if not paths.is_template(path, view.settings)]
        if view.flavor == "logseq":
            if self.is_weekly:
                raise LaplasdError("invalid", "Logseq has no weekly notes. Name one day.")
            written = day_format(view.settings.journal_file_format, JODA).written
        elif not written:
            self._folder, written = self._usual_week() if self.is_weekly else self._usual_day()
        self._unlearned = DayFormat(written, MOMENT, habits.language or "en", habits.first_day)
        self.day = date(day.year, day.month, day.day)
        if isinstance(day, Week):
            self._unlearned = Series(view, self.day).spoken.respelled(written)
            # The app's week 10 need not be ISO's.
            label = _WEEKLY.upper() if self.format.has_iso_weeks else _WEEKLY
            self.day = self.format.start_of_week(
                self.format.respelled(label).parse(day.words) or day
            )

    @cached_property
    def format(self) -> DayFormat:
        """The format of the names, in the language of those that exist."""
        names = [name for path in self._notes if (name := self._name(path))]
        names.sort(key=lambda name: self._unlearned.parse(name) or date.min, reverse=True)
        return self._unlearned.like(names, self._view.languages())

    @cached_property
    def spoken(self) -> DayFormat:
        """A format in the app's language. Where no name shows it, the latest note's text may."""
        if self.format.language == "en" and self.existing and not self.format.has_words:
            day = max(self.existing)
            text = self._view.text_or_nothing(self.existing[day])[:500]
            for each in ("en", *(each for each in self._view.languages() if each in APP_LANGUAGES)):
                if day_format("dddd", MOMENT, each).format(day) in text:
                    return DayFormat("", MOMENT, each, self._view.settings.habits.first_day)
        return self.format

    @cached_property
    def existing(self) -> dict[date, str]:
        """The note of each day: with the app's name for it, or else moved or named otherwise."""
        inside = [path for path in self._notes if self._name(path)]
        named = {day: p for p in sorted(inside) if (day := self.format.parse(self._name(p)))}
        first = min(named, default=date.min if self._folder else date.max)
        others: dict[date, str] = {}
        for path in sorted(set(self._notes) - {*named.values()}, key=lambda p: (-p.count("/"), p)):
            # Elsewhere a dated note is a meeting's, unless it is older than all of these.
            is_near = self._name(path) and (self._folder or "/" not in path)
            if (day := self._day_in(path)) and (is_near or day < first):
                others[day] = path if is_near else others.get(day, path)
        return others | named

    def path(self) -> str:
        """Returns the path of the note, which need not exist."""
        if self.day in self.existing:
            return self.existing[self.day]
        settings = self._view.settings
        if settings.flavor == "logseq":
            title = day_format(settings.journal_title_format, JODA).format(self.day)
            if page := self._view.file_for(title, ""):
                return page
        try:
            name = f"{self.format.format(self.day)}.{settings.habits.extension}"
        except UnknownSpelling as error:
            cause = f"It is not known how the app would name that note: {error}."
            raise LaplasdError("invalid", f"{cause} Create it in the app first.") from error
        path = posixpath.join(self._folder, name)
        return next(iter(self._view.files_named(f"/{path}")), path)

    def _name(self, path: str) -> str:
        """Returns a path from the folder on, without its extension. Outside it, that is empty."""
        start = f"{self._folder}/".lstrip("/").lower()
        return path[len(start) :].rpartition(".")[0] if path.lower().startswith(start) else ""

    @cached_property
    def _last_part(self) -> DayFormat:
        return self.format.respelled(self.format.written.rpartition("/")[2])

    def _day_in(self, path: str) -> date | None:
        if (day := self._last_part.parse(paths.stem(path))) or self.is_weekly:
            return day
        day = journal_day(path, self._view.settings) or _plain_day(path)
        return day if day and "[" not in _format_of(paths.stem(path), day) else None

    def _usual_week(self) -> tuple[str, str]:
        weekly = (path for path in self._notes if day_format(_WEEKLY).parse(paths.stem(path)))
        return self._folder or posixpath.dirname(max(weekly, key=paths.stem, default="")), _WEEKLY

    def _usual_day(self) -> tuple[str, str]:
        """Returns the folder and the format of notes that are plainly daily, or the defaults."""
        dated = sorted((day, path) for path in self._notes if (day := _plain_day(path)))
        by_format: dict[str, set[int]] = {}
        for day, path in dated[-_NOTES_ASKED:]:
            written = _format_of(path.rpartition(".")[0], day)
            if "[" not in written.rpartition("/")[2]:
                by_format.setdefault(written, set()).add(day.toordinal())
        counts = Counter({written: len(days) for written, days in by_format.items()})
        for written, _ in counts.most_common():
            if _DIARY.search(written) or any(
                n + 1 in by_format[written] for n in by_format[written]
            ):
                folder = re.match(r"(?:(?:\[[^\]]*\]|[^\w/]|_)+/)*", written)
                assert folder  # it matches the empty string
                return re.sub(r"[\[\]]", "", folder[0]).rstrip("/"), written[folder.end() :]
        return "", "YYYY-MM-DD"


def _plain_day(path: str) -> date | None:
    day = day_within(paths.stem(path)) or day_within(path.rpartition(".")[0])
    return date.fromisoformat(day) if day else None


def _format_of(path: str, day: date) -> str:
    """Returns the format that gives a path for a day. Any other word or number is in brackets."""
    parts = []
    for part in path.split("/"):
        unused, pieces = list(_TOKENS), _RUN.split(part)
        for at in range(1, len(pieces), 2):
            token = next((each for each in unused if day_format(each).fits(pieces[at], day)), None)
            unused = [each for each in unused if each != token]
            pieces[at] = token or (
                pieces[at] if pieces[at] in "年月日년월일" else f"[{pieces[at]}]"
            )
        parts.append("".join(pieces))
    return "/".join(parts)
