"""Finds the passages that answer a question.

The text index picks the likeliest notes. Their paragraphs are then scored by the question's words,
by their note's rank and date and, for a why-question, by how much they read like a reason.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

from laplasd_indexer.graph import standing
from laplasd_indexer.graph.cards import date_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.index.finding import Search
from laplasd_indexer.index.passage import Passage
from laplasd_indexer.index.view import InternalView
from laplasd_indexer.search.paragraphs import MAX_LENGTH
from laplasd_indexer.search.passage_ranking import SplitNote, keywords, paragraph_scores
from laplasd_indexer.search.query import MAX_QUERY
from laplasd_indexer.syntax import dates, paths
from laplasd_indexer.syntax.periods import Period, find_period

MAX_NOTES = 40
MAX_TEXT = 600_000  # no more notes are read once this many characters have been
NOTE_RANK = 0.3  # how much of a passage's score depends on its note's
IN_PERIOD = 2.0
DAYS_AFTER = 7  # a diary often tells of an event this much later
TELLS_TIME = 1.3
CUTOFF = 0.25  # passages that score less than this share of the best are left out

_ASKS_TIME = re.compile(
    r"\W*(?:when|how long|(?:in )?(?:what|which) (?:year|month|day|date))\b", re.I
)
_TIME_WORD = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:last|next|this) (?:night|week|month"
    r"|year|spring|summer|autumn|fall|winter)|weekend|years|months|weeks|(?:19|20)\d\d"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.IGNORECASE,
)


class _Source(NamedTuple):
    """A document that may hold the answer."""

    entity: str
    relevance: float  # its score in the text index, as a share of the best one's
    note: SplitNote


class _Timeframe(NamedTuple):
    """The days that a question is about."""

    period: Period
    any_year: bool  # `in March` fits the March of any year, if a little less

    def closeness(self, day: str | None) -> float:
        """Returns 1 for a day in the period, less for one near it, and otherwise 0."""
        if day is None:
            return 0
        written, (first, last) = (
            date.fromisoformat(day),
            (self.period.first_day, self.period.last_day),
        )
        years = last.year - written.year if self.any_year else 0
        ordinal = written.toordinal() + round(365.25 * years)
        late = ordinal - last.toordinal()
        if ordinal < first.toordinal() or late > DAYS_AFTER:
            return 0
        return (1 if late <= 0 else 0.5) * (0.8 if years else 1)


def find_passages(
    view: InternalView,
    question: str,
    limit: int = 20,
    *,
    now: datetime | None = None,
    include_forgotten: bool = False,
) -> list[Passage]:
    """Returns the passages that bear on a question, best first. Dates in it count from `now`."""
    graph = view.graph
    topic, timeframe = _without_time(question[:MAX_QUERY], now)
    sources = _sources(view, topic, timeframe, include_forgotten)
    wanted = keywords(topic, view.corpus)
    scores = paragraph_scores([source.note for source in sources], wanted, view.corpus)
    asks_time = _ASKS_TIME.match(question) is not None
    ranked: list[tuple[float, int, int]] = []
    for number, (source, its_scores) in enumerate(zip(sources, scores, strict=True)):
        note, days = source.note, _days(graph, source)
        for index, (paragraph, score) in enumerate(zip(note.paragraphs, its_scores, strict=True)):
            if paragraph.kind == "heading":
                continue
            score *= 1 - NOTE_RANK + NOTE_RANK * source.relevance
            if timeframe:
                score *= 1 + IN_PERIOD * timeframe.closeness(days[index])
            if asks_time and _TIME_WORD.search(note.document.text, paragraph.start, paragraph.end):
                score *= TELLS_TIME
            ranked.append((-score, number, index))
    ranked.sort()
    good = [(n, index) for score, n, index in ranked if score <= CUTOFF * ranked[0][0]]
    return list(islice(_passages(graph, sources, good), limit))


def _without_time(question: str, now: datetime | None) -> tuple[str, _Timeframe | None]:
    mention = find_period(question, now) if now else None
    if mention is None:
        return question, None
    written = question[mention.start : mention.end].lower()
    has_month = any(word in dates.MONTH_NUMBERS for word in written.split())
    any_year = has_month and not re.search(
        r"\d{4}|last|this|next|since|before|after|until", written
    )
    rest = f"{question[: mention.start]} {question[mention.end :]}"
    return rest, _Timeframe(mention.period, any_year)


def _sources(
    view: InternalView, topic: str, timeframe: _Timeframe | None, include_forgotten: bool
) -> list[_Source]:
    graph = view.graph

    def is_shown(entity: str) -> bool:
        return include_forgotten or not standing.is_forgotten(graph, entity)

    def is_timely(entity: str) -> bool:
        return bool(timeframe and timeframe.closeness(date_of(graph, entity))) and is_shown(entity)

    found = Search(graph, view.corpus, topic, any_word=True, keep=is_shown).matches(MAX_NOTES)
    if timeframe:
        timely = Search(graph, view.corpus, topic, any_word=True, keep=is_timely).matches(
            MAX_NOTES // 2
        )
        found = timely + found
    best = max((each.score for each in found), default=0) or 1
    sources: dict[str, _Source] = {}
    room = MAX_TEXT
    for each in found:
        if room > 0 and each.entity not in sources:
            document = each.document
            sources[each.entity] = _Source(each.entity, each.score / best, SplitNote(document))
            room -= len(document.text)
    return list(sources.values())


def _days(graph: Graph, source: _Source) -> list[str | None]:
    """Dates each paragraph by the dated heading above it, or else by its note."""
    lines, days = [0], [date_of(graph, source.entity)]
    for heading in source.note.document.headings:
        try:
            day = dates.day_of(dates.leading_instant(heading.text))
        except dates.AmbiguousDate:
            continue
        if day:
            lines.append(heading.line)
            days.append(day)
    return [days[bisect_right(lines, each.line) - 1] for each in source.note.paragraphs]


def _passages(
    graph: Graph, sources: list[_Source], chosen: list[tuple[int, int]]
) -> Iterator[Passage]:
    """Yields the chosen paragraphs, each with the items that it introduces, and none twice."""
    shown: set[tuple[int, int]] = set()
    for number, index in chosen:
        if (number, index) in shown:
            continue
        source = sources[number]
        document, paragraphs = source.note.document, source.note.paragraphs
        first = last = paragraphs[index]
        shown.add((number, index))
        for following, each in enumerate(islice(paragraphs, index + 1, None), index + 1):
            is_inside = each.parent is not None and each.parent >= index
            if not is_inside or each.end - first.start > MAX_LENGTH or (number, following) in shown:
                break
            last = each
            shown.add((number, following))
        has_lines = paths.is_note(document.path, graph.settings)
        yield Passage(
            path=document.path,
            line=first.line if has_lines else 1,
            end_line=last.end_line if has_lines else 1,
            text=document.text[first.start : last.end],
            date=_days(graph, source)[index],
            flags=standing.flags(graph, source.entity),
            page=document.page or None,
        )
