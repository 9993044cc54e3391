"""Finds what was written in a period, and cuts it into passages.

The notes' own dates say most. What history knows of the other notes is passed in.
"""

from collections.abc import Collection, Iterator
from datetime import date, datetime, time
from functools import partial
from itertools import islice

from laplasd_indexer import paths
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.boilerplate import Boilerplate
from laplasd_indexer.questions.dating import dated_stretches, days_of_lines, own_day
from laplasd_indexer.results import Passage, RecentNote
from laplasd_indexer.settings import Settings
from laplasd_indexer.syntax.periods import Period
from laplasd_indexer.tree import Tree, sentence_breaks

MAX_PASSAGES = 10  # for each note of a list
MAX_PASSAGE = 600  # characters


class Writing:
    """What one view's notes say was written in a period."""

    def __init__(self, view: BaseView, period: Period) -> None:
        self._view, self._period, self._boilerplate = view, period, Boilerplate(view)
        self._first, self._last = period.first_day.isoformat(), period.last_day.isoformat()

    def dated(self) -> dict[str, list[str]]:
        """Maps each note that has lines dated in the period to those lines' days, in order."""
        view, found = self._view, dict[str, set[str]]()
        for path, facts in view.files.items():
            for _, day in dated_stretches(view, path) if facts and not facts.is_template else ():
                if day and self._has(day) and is_listable(path, view.settings):
                    found.setdefault(path, set()).add(day)
        return {path: sorted(days) for path, days in found.items()}

    def dated_note(self, path: str, when: datetime) -> RecentNote:
        """Lists one of the `dated` notes."""
        day, label = own_day(self._view, path), self._view.card(path).label
        change = "added" if day and self._has(day) else "edited"
        note = RecentNote(path, label, when.isoformat(), change, [])
        return with_passages(note, self.dated_passages(path))

    def dated_passages(self, path: str, length: int = MAX_PASSAGE) -> Iterator[Passage]:
        """Yields what a note's own dates put in the period."""
        tree, day_of = self._view.tree(path), days_of_lines(self._view, path)
        by_day: dict[str, set[int]] = {}
        for number in range(1, len(tree.lines) + 1):
            by_day.setdefault(day_of(number) or "", set()).add(number)
        own = self._boilerplate.own_lines(path)
        for day in sorted(filter(self._has, by_day)):
            yield from self._passages(path, tree, own, by_day[day], day, length)

    def added_passages(
        self, path: str, tree: Tree, added: Collection[int], day: str
    ) -> Iterator[Passage]:
        """Yields the writing among the lines that a version of a note gained.

        Front matter is left out unless nothing else is new.
        """
        is_only_header = all(number <= tree.body_start for number in added)
        own = set(added) if is_only_header else self._boilerplate.own_lines(path, tree, added)
        return self._passages(path, tree, own, added, day, MAX_PASSAGE)

    def _passages(
        self, path: str, tree: Tree, own: set[int], among: Collection[int], day: str, length: int
    ) -> Iterator[Passage]:
        """Joins lines of writing that follow each other, each with the heading or item above it."""
        flags = self._view.flags(path) if self._view.exists(path) else []
        lines, new = tree.lines, partial(Passage, path=path, date=day, flags=flags)
        passage = None
        for last in sorted(own.intersection(among)):
            first = last
            while (lead := _lead_in(tree, first)) in among and lead not in own and last - lead < 4:
                first = lead
            if passage and not "".join(lines[passage.end_line : first - 1]).strip(" \t-*>"):
                longer = "\n".join(lines[passage.line - 1 : last])
                if len(longer) <= length:
                    passage.text, passage.end_line = longer, last
                    continue
            if passage:
                yield passage
            text = "\n".join([*lines[first - 1 : last - 1], _cut(lines[last - 1], length)])
            passage = new(line=first, end_line=last, text=text) if text.strip() else None
        if passage:
            yield passage

    def _has(self, day: str) -> bool:
        """A day that began before the period did is not in it: `1 hour ago` has no daily note."""
        is_within = self._first <= day <= self._last
        return is_within and (day > self._first or self._midnight(day) >= self._period.start)

    def _midnight(self, day: str) -> datetime:
        return datetime.combine(date.fromisoformat(day), time(), self._period.start.tzinfo)


def with_passages(note: RecentNote, passages: Iterator[Passage]) -> RecentNote:
    found = list(islice(passages, MAX_PASSAGES + 1))
    note.passages, note.truncated = found[:MAX_PASSAGES], len(found) > MAX_PASSAGES
    return note


def is_listable(path: str, settings: Settings) -> bool:
    is_shown = not (paths.is_invisible(path) or paths.is_hidden(path, settings))
    is_note = paths.is_note(path, settings) and paths.is_entity(path)
    return is_shown and is_note and not paths.is_template(path, settings)


def _lead_in(tree: Tree, number: int) -> int:
    """Returns the line just above a line, if that is its heading or its outer item, or else 0."""
    above = next((n for n in (number - 2, number - 3) if n >= 0 and tree.lines[n].strip()), None)
    if above is None or len(tree.lines[above]) > MAX_PASSAGE // 4:
        return 0
    holders = (each for each in tree.leaf_at(number - 1).outwards() if each.kind == "item")
    is_lead = (tree.leaf_at(above).kind == "heading" != tree.leaf_at(number - 1).kind) or any(
        each.first == above for each in holders
    )
    return above + 1 if is_lead else 0


def _cut(line: str, length: int) -> str:
    """Shortens a long line to its first sentences, or else to its first words."""
    if len(line) <= length:
        return line
    whole = max((end for _, end in sentence_breaks(line[:length])), default=0)
    return line[: len(line[:whole].rstrip()) or line.rfind(" ", 1, length) + 1 or length]
