"""Finds the passages that answer a question.

The text index picks the likeliest notes. Their paragraphs are then scored by the question's words,
by their note's rank and date and, for a why-question, by how much they read like a reason.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date, datetime
from itertools import islice
from typing import NamedTuple

from laplasd_indexer.graph import standing
from laplasd_indexer.graph.cards import date_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.index.finding import Match, Search
from laplasd_indexer.index.passage import Passage
from laplasd_indexer.index.reasons import scored_reasons
from laplasd_indexer.index.view import InternalView
from laplasd_indexer.search.paragraphs import MAX_LENGTH
from laplasd_indexer.search.passage_ranking import (
    SplitNote,
    keywords,
    paragraph_scores,
    search_words,
)
from laplasd_indexer.search.query import MAX_QUERY
from laplasd_indexer.syntax import dates, paths
from laplasd_indexer.syntax.periods import Period, find_period
from laplasd_indexer.syntax.wordings import wordings

MAX_NOTES = 40
MAX_TEXT = 600_000  # no more notes are read once this many characters have been
NOTE_RANK = 0.3  # how much of a passage's score depends on its note's
IN_PERIOD = 2.0
DAYS_AFTER = 7  # a diary often tells of an event this much later
TELLS_TIME = 1.3  # for a paragraph that names a time, when the question asks for one
NOTES_WITH_REASONS = 6
REASON, RECORDED_REASON = 0.5, 1.0
RECORD_FOCUS = 1.0
FIRST_FEW = 3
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
    days: list[str | None]  # the date of each paragraph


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
    ranked = ranked_passages(view, question, limit, now=now, include_forgotten=include_forgotten)
    return [passage for _, passage in ranked]


def ranked_passages(
    view: InternalView,
    question: str,
    limit: int,
    *,
    now: datetime | None = None,
    include_forgotten: bool = False,
    asks_why: bool = False,
    written_then: Collection[str] = (),
) -> list[tuple[str, Passage]]:
    """Returns the best passages, each with the entity that it is about.

    `asks_why` marks a question that wants a reason without saying "why". The notes in
    `written_then` count as dated in the period that the question names.
    """
    graph, question = view.graph, question[:MAX_QUERY]
    why_topic = wordings(graph.settings).why_topic(question)
    topic, timeframe = _without_time(why_topic or question, now)

    def is_shown(entity: str) -> bool:
        return include_forgotten or not standing.is_forgotten(graph, entity)

    def closeness(entity: str, day: str | None) -> float:
        return 1 if entity in written_then else timeframe.closeness(day) if timeframe else 0

    def is_timely(entity: str) -> bool:
        return closeness(entity, date_of(graph, entity)) > 0 and is_shown(entity)

    as_typed = Search(graph, view.corpus, question, now=now, keep=is_shown).matches(1)
    timely = _matches(view, topic, is_timely, MAX_NOTES // 2) if timeframe else []
    if not timely and not why_topic:  # what looked like a date may be a name, or in the text
        topic = question
    sources = _sources(graph, as_typed, timely + _matches(view, topic, is_shown, MAX_NOTES))
    notes = [source.note for source in sources]
    scores = paragraph_scores(notes, keywords(topic, view.corpus), view.corpus)
    asks_time = _ASKS_TIME.match(question) is not None
    for source, its in zip(sources, scores, strict=True):
        note = source.note
        for index, paragraph in enumerate(note.paragraphs):
            its[index] *= 1 - NOTE_RANK + NOTE_RANK * source.relevance
            its[index] *= 1 + IN_PERIOD * closeness(source.entity, source.days[index])
            if asks_time and _TIME_WORD.search(note.document.text, paragraph.start, paragraph.end):
                its[index] *= TELLS_TIME
    if asks_why or why_topic is not None:
        _favour_reasons(view, sources, scores)
    chosen = _best_paragraphs(scores, is_first_kept=bool(as_typed))
    return list(islice(_passages(graph, sources, chosen), limit))


def passages_as_text(passages: Iterable[Passage]) -> str:
    """Writes each passage on one line, after its place, its date and its note's flags."""
    lines = []
    for each in passages:
        place = f"{each.path}, page {each.page}" if each.page else f"{each.path}:{each.line}"
        day = [each.date] if each.date and each.date not in each.path else []
        about = f" ({', '.join(day + each.flags)})" if day or each.flags else ""
        lines.append(f"{place}{about}: {' '.join(each.text.split())}")
    return "\n".join(lines)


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


def _matches(view: InternalView, topic: str, keep: Callable[[str], bool], k: int) -> list[Match]:
    return Search(view.graph, view.corpus, search_words(topic), any_word=True, keep=keep).matches(k)


def _sources(graph: Graph, first: list[Match], others: list[Match]) -> list[_Source]:
    """Splits the matches' documents into paragraphs. `first` is the best hit of `find`, if any."""
    best = max((each.score for each in others), default=0) or 1
    relevance = {each.entity: each.score / best for each in others}
    sources: dict[str, _Source] = {}
    room = MAX_TEXT
    for entity, document in ((each.entity, each.document) for each in first + others):
        if room > 0 and entity not in sources:
            note = SplitNote(document)
            days = _days(note, date_of(graph, entity))
            sources[entity] = _Source(entity, relevance.get(entity, 1), note, days)
            room -= len(document.text)
    return list(sources.values())


def _favour_reasons(view: InternalView, sources: list[_Source], scores: list[list[float]]) -> None:
    """Raises the paragraphs that read like reasons, in the notes that fit the question best.

    A decision record is about one thing, so its reasons count even if they lack the question's
    words. In any other note they must have them.
    """
    best = [max(its, default=0) for its in scores]
    for number in sorted(range(len(sources)), key=lambda n: -best[n])[:NOTES_WITH_REASONS]:
        entity, relevance, note, _ = sources[number]
        reasons: dict[int, float] = {}
        for likeness, passage in scored_reasons(view.graph, view.source, entity):
            if passage.path == note.document.path:
                reasons.setdefault(passage.line, likeness)
        is_decision = standing.is_decision(view.graph, entity)
        whole_note = RECORDED_REASON * best[number] * relevance**RECORD_FOCUS * is_decision
        for index, paragraph in enumerate(note.paragraphs):
            likeness = reasons.get(paragraph.line, 0)
            scores[number][index] *= 1 + REASON * likeness
            scores[number][index] += whole_note * likeness


def _best_paragraphs(scores: list[list[float]], *, is_first_kept: bool) -> list[tuple[int, int]]:
    """Returns the numbers of notes and paragraphs, best first, without the poorest.

    With `is_first_kept`, the first note's best paragraph is among the first few in any case.
    """
    ranked = sorted((-s, note, n) for note, its in enumerate(scores) for n, s in enumerate(its))
    chosen = [(note, n) for score, note, n in ranked if score < CUTOFF * ranked[0][0]]
    if is_first_kept and all(note for note, _ in chosen[:FIRST_FEW]):
        chosen[FIRST_FEW - 1 : FIRST_FEW - 1] = islice(
            ((0, n) for _, note, n in ranked if not note), 1
        )
    return chosen


def _days(note: SplitNote, day_of_note: str | None) -> list[str | None]:
    """Dates each paragraph by the dated heading above it, or else by its note."""
    lines, days = [0], [day_of_note]
    for heading in note.document.headings:
        try:
            day = dates.day_of(dates.leading_instant(heading.text))
        except dates.AmbiguousDate:
            continue
        if day:
            lines.append(heading.line)
            days.append(day)
    return [days[bisect_right(lines, each.line) - 1] for each in note.paragraphs]


def _passages(
    graph: Graph, sources: list[_Source], chosen: list[tuple[int, int]]
) -> Iterator[tuple[str, Passage]]:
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
        yield (
            source.entity,
            Passage(
                path=document.path,
                line=first.line if has_lines else 1,
                end_line=last.end_line if has_lines else 1,
                text=document.text[first.start : last.end],
                date=source.days[index],
                flags=standing.flags(graph, source.entity),
                page=document.page or None,
            ),
        )
