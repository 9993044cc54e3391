"""Finds the passages that answer a question.

The text index picks the likeliest notes. Their paragraphs are then scored by the question's words,
by their note's fit and date and, for a why-question, by how much they read like a reason. The best
are joined with the neighbours that belong to them.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import islice
from math import exp, inf, log, sqrt
from typing import NamedTuple

from laplasd_indexer import paths
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.dating import days_of_lines
from laplasd_indexer.questions.finding import Match, Search, weight_of
from laplasd_indexer.questions.meaning import Close, closest
from laplasd_indexer.questions.reasons import MAX_PASSAGE, scored_reasons
from laplasd_indexer.questions.reranking import Candidate, reranked
from laplasd_indexer.questions.wording import time_named
from laplasd_indexer.results import Passage
from laplasd_indexer.search.chunks import Meaning, chunks
from laplasd_indexer.search.paragraphs import MAX_LENGTH
from laplasd_indexer.search.passage_ranking import SplitNote, score_notes, search_words
from laplasd_indexer.search.query import cleaned
from laplasd_indexer.search.vocabulary import sign_of_answer
from laplasd_indexer.syntax import dates
from laplasd_indexer.syntax.periods import Mention, Period
from laplasd_indexer.syntax.wordings import wordings

MAX_NOTES = 40
MAX_TEXT = 600_000  # no more notes are read once this many characters have been
FIRST_FEW = 3  # the best hit of `find` has a passage among this many
CUTOFF = 0.25  # passages that score less than this share of the best are left out
JOINS = 0.3  # a neighbour that scores this share of a paragraph joins its passage

NOTE_FIT = 0.4  # the share of a paragraph's score that depends on its note's
IN_PERIOD = 2.0  # the gain for a paragraph dated in the period asked about
WORDLESS = 0.4  # its score, where nothing in that period has a word of the question
SHORT_PERIOD = timedelta(days=7)  # in a longer one, that would be too many paragraphs
HAS_SIGN = 0.5  # the gain for a paragraph with a time or an amount, if the question asks for one

# With meaning. The gains are in log-odds.
BY_WORDS, BY_MEANING = 25, 30  # candidates
LOW_PLACE, IN_HEADER, TIMELY, AS_REASON = 2.0, 1.0, 3.0, 5.0
SPREAD = 4.0  # a passage that is this far behind the best scores 1/e of it
FAR_BEHIND = 0.1  # below this score, a passage is given only for its words

# For why-questions.
NOTES_WITH_REASONS = 6
REASON = 1.3  # the gain for a paragraph that is surely a reason
RECORD = 1.8  # the most that a decision record's reason scores, against the best paragraph
RECORD_FIT, RECORD_WORDS = 0.8, 0.25  # how much its note's fit counts, and its own words
DECIDES = 0.5  # the gain for each sign that a record decides on the subject
NEXT_REASON = 0.85  # each further reason of one record counts for this share of the one before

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


class RankedPassage(NamedTuple):
    entity: str  # what the passage is about
    passage: Passage
    score: float
    words: float = 0  # about 1 if it has every word of the question
    closeness: float | None = None  # in meaning, from about 0 to 1, if that was compared
    relevance: float | None = None  # a reranker's log-odds that it answers


class _Source(SplitNote):
    """A document that may hold the answer, with the entity that it is about."""

    words: list[float]  # each paragraph's score by its words alone
    joins = JOINS
    max_length = MAX_LENGTH  # of a passage

    def __init__(self, view: BaseView, match: Match | Close) -> None:
        super().__init__(match.document)
        self.entity = match.entity
        own, day_of = view.date_of(match.entity), days_of_lines(view, match.document.path)
        self.days = [own if match.document.subject else day_of(p.line) for p in self.paragraphs]
        self.priors = [LOW_PLACE * log(weight_of(view, match.document.path))] * len(self.days)


def passages(view: BaseView, words: str, k: int = 20, now: datetime | None = None) -> list[Passage]:
    """Returns the passages that bear on some words, best first, with no other way of answering."""
    ranked = ranked_passages(view, cleaned(words), k, now, lambda e: not view.is_forgotten(e))
    return [each.passage for each in ranked]


def ranked_passages(
    view: BaseView,
    question: str,
    limit: int,
    now: datetime | None,
    keep: Callable[[str], bool],
    asks_why: bool = False,
    written_then: Collection[str] = (),
) -> list[RankedPassage]:
    """Returns the best passages of the entities that `keep` accepts, best first.

    `asks_why` marks a question that wants a reason without saying "why". The notes in
    `written_then` count as dated in the period that the question names.
    """
    why_topic = wordings(view.settings).why_topic(question)
    asks_why = asks_why or why_topic is not None
    topic, timeframe = split_off_time(view, why_topic or question, now)

    def closeness(entity: str, day: str | None) -> float:
        return 1 if entity in written_then else timeframe.closeness(day) if timeframe else 0

    def is_timely(entity: str) -> bool:
        return closeness(entity, view.date_of(entity)) > 0 and keep(entity)

    as_typed = Search(view, question, now=now, keep=keep).matches(1)
    timely = _matches(view, topic, is_timely, MAX_NOTES // 2) if timeframe else []
    # What was written on the day asked about may be the answer, even with none of the words.
    wordless = _dated(view, timeframe, is_timely) if timeframe and not timely else []
    if not (timely or wordless):  # what looked like a date may be a name, or stand in the text
        topic = why_topic or question
    others = _matches(view, topic, keep, MAX_NOTES)
    close: list[Close] = []
    if meaning := view.meaning(question):
        close += islice((c for c in closest(view, meaning.nearest()) if keep(c.entity)), BY_MEANING)
    sources = _sources(view, [*as_typed, *timely, *wordless, *others], close, topic)
    sign = sign_of_answer(question)
    for source in sources:
        text = source.document.text
        for index, paragraph in enumerate(source.paragraphs):
            near = closeness(source.entity, source.days[index])
            if wordless and near == 1 and paragraph.kind != "heading":
                source.scores[index] += WORDLESS
            source.scores[index] *= 1 + IN_PERIOD * near
            source.priors[index] += TIMELY * near - IN_HEADER * (paragraph.kind == "property")
            if sign and sign.search(text, paragraph.start, paragraph.end):
                source.scores[index] *= 1 + HAS_SIGN
    if asks_why:
        _favour_reasons(view, sources)
    # A why-question's first places go to its reasons.
    place = 2 * FIRST_FEW if asks_why else FIRST_FEW
    chosen = _by_meaning(view, sources, close, meaning) if meaning and close else []
    best = list(islice(_passages(view, sources, chosen, _best_paragraphs(sources)), limit))
    if as_typed and not chosen and all(e.entity != sources[0].entity for e in best[:place]):
        own = next(_passages(view, sources, [], _best_paragraphs(sources[:1])), None)
        if own:
            best = [each for each in best if not each.passage.repeats(own.passage)]
            best.insert(place - 1, own)
    return best[:limit]


def _matches(view: BaseView, topic: str, keep: Callable[[str], bool], k: int) -> list[Match]:
    return Search(view, search_words(topic, view.corpus), any_word=True, keep=keep).matches(k)


def _dated(view: BaseView, timeframe: Timeframe, keep: Callable[[str], bool]) -> list[Match]:
    period = timeframe.period
    if period.end - period.start > SHORT_PERIOD:
        return []
    return Search(view, f"date:{period.condition()}", keep=keep).matches(MAX_NOTES // 2)


def _sources(view: BaseView, matches: list[Match], close: list[Close], topic: str) -> list[_Source]:
    """Splits the matches' documents into paragraphs, and scores those by the topic's words."""
    by_entity: dict[str, _Source] = {}
    found: Sequence[Match | Close]
    for found in (matches, close):
        room = MAX_TEXT
        for match in found:
            if room > 0 and match.entity not in by_entity:
                by_entity[match.entity] = _Source(view, match)
                room -= len(match.document.text)
    score_notes(sources := list(by_entity.values()), topic, view.corpus)
    for each in sources:
        weight = weight_of(view, each.document.path)
        each.words = each.scores
        each.scores = [s * weight * (1 - NOTE_FIT + NOTE_FIT * each.fit) for s in each.scores]
        each.fit *= weight
    return sources


def _favour_reasons(view: BaseView, sources: list[_Source]) -> None:
    """Raises the paragraphs that read like reasons, in the notes that fit the question best.

    A decision record is about one thing, so its reasons count even if they lack the question's
    words, and nothing else in it does. In any other note, a reason must have those words.
    """
    best = max((score for source in sources for score in source.scores), default=0)

    def promise_of(source: _Source) -> float:
        own_best = max(source.scores, default=0) / (best or 1)
        promise = source.fit**RECORD_FIT * own_best ** (1 - RECORD_FIT)
        return float(promise * (1 + DECIDES * _decides(view, source)))

    for source in sorted(sources, key=promise_of, reverse=True)[:NOTES_WITH_REASONS]:
        reasons = _reason_scores(view, source)
        source.priors = [p + AS_REASON * r for p, r in zip(source.priors, reasons, strict=True)]
        pairs = zip(source.scores, reasons, strict=True)
        if not (view.is_decision(source.entity) and any(reasons)):
            source.scores = [score * (1 + REASON * reason) for score, reason in pairs]
            continue
        own_best, scale = max(source.scores) or 1, RECORD * best * promise_of(source)
        source.joins, source.max_length = 0, MAX_PASSAGE
        source.scores = [
            RECORD_WORDS * score / own_best + (1 - RECORD_WORDS) * sqrt(reason) if reason else 0
            for score, reason in pairs
        ]
        for rank, (_, index) in enumerate(_best_paragraphs([source], cutoff=0)):
            source.scores[index] *= scale * NEXT_REASON ** min(rank, 2 * FIRST_FEW)


def _decides(view: BaseView, source: _Source) -> float:
    """Tells how far a record decides on the question's subject, where others only use it.

    It scores 1 if its decision begins with those words, and 2 if it also weighs them as an option.
    """
    section = wordings(view.settings).section
    opening, as_option = None, 0
    for index, each in enumerate(source.paragraphs if view.is_decision(source.entity) else ()):
        held, above = sum(index in its for its in source.counts), [*map(section, each.headings)]
        if each.kind == "heading":
            own = section(source.document.text[each.start : each.end].lstrip("# "))
            as_option = max(as_option, held * ("options" in (own, *above[1:])))
        elif opening is None and above[-1:] == ["decision"]:
            opening = held
    return (opening + min(opening, as_option)) / len(source.counts) if opening else 0


def _reason_scores(view: BaseView, source: _Source) -> list[float]:
    """Tells for each paragraph how much it reads like a reason, from 0 to 1."""
    by_line: dict[int, float] = {}
    for score, passage in scored_reasons(view, source.entity):
        if passage.path == source.document.path:
            by_line.setdefault(passage.line, score)
    return [by_line.get(paragraph.line, 0) for paragraph in source.paragraphs]


def _best_paragraphs(sources: list[_Source], cutoff: float = CUTOFF) -> list[tuple[int, int]]:
    """Returns the number of each good paragraph's source, and its own, best first."""
    least = cutoff * max((score for source in sources for score in source.scores), default=0)
    ranked = sorted(
        (-score, number, index)
        for number, source in enumerate(sources)
        for index, score in enumerate(source.scores)
        if score > least
    )
    return [(number, index) for _, number, index in ranked]


def _by_meaning(
    view: BaseView, sources: list[_Source], close: list[Close], meaning: Meaning
) -> list[Candidate]:
    """Orders the closest chunks together with those that hold the best paragraphs."""
    worded = set(_best_paragraphs(sources)[:BY_WORDS])
    meant = {(each.entity, each.chunk.digest) for each in close}
    wanted = {sources[number].entity for number, _ in worded} | {each.entity for each in close}
    candidates = [
        Candidate(
            number,
            source.document.path,
            chunk,
            max(source.scores[index] for index in chunk.paragraphs),
            max(source.priors[index] for index in chunk.paragraphs),
        )
        for number, source in enumerate(sources)
        if source.entity in wanted
        for chunk in chunks(source.document)
        if chunk.paragraphs
        if (source.entity, chunk.digest) in meant
        or any((number, index) in worded for index in chunk.paragraphs)
    ]
    # In a small vault, the last of the closest would be the farthest of all.
    poor = close[: 1 + max(2, view.corpus.documents // 3, len(close) // 4)][-1]
    return reranked(candidates, meaning, close[0].cosine, poor.cosine)


def _passages(
    view: BaseView,
    sources: list[_Source],
    chosen: list[Candidate],
    paragraphs: list[tuple[int, int]],
) -> Iterator[RankedPassage]:
    """Yields the chosen chunks, then a passage around each paragraph that none of them holds."""
    shown: list[set[int]] = [set() for _ in sources]

    def passage(number: int, extent: range, score: float) -> RankedPassage:
        source, document = sources[number], sources[number].document
        shown[number].update(extent)
        first, last = source.paragraphs[extent[0]], source.paragraphs[extent[-1]]
        has_lines = paths.is_note(document.path, view.settings)
        found = Passage(
            path=document.path,
            line=first.line if has_lines else 1,
            end_line=last.end_line if has_lines else 1,
            text=document.text[first.start : last.end],
            date=source.days[extent[0]],
            flags=view.flags(source.entity),
            page=document.page or None,
            part=document.part,
        )
        return RankedPassage(source.entity, found, score, max(source.words[n] for n in extent))

    most = inf
    for each in chosen:
        if (most := exp((each.score - chosen[0].score) / SPREAD)) < FAR_BEHIND:
            break
        found = passage(each.source, each.chunk.paragraphs, most)
        yield found._replace(closeness=each.closeness, relevance=each.relevance)
    for number, index in paragraphs:
        if index not in shown[number]:
            extent = _extent(sources[number], index, shown[number])
            yield passage(number, extent, min(most, sources[number].scores[index]))


def _extent(source: _Source, index: int, shown: set[int]) -> range:
    """Extends a paragraph by the items that it introduces, then by neighbours nearly as good."""
    paragraphs, scores = source.paragraphs, source.scores
    first = last = index

    def has_room_for(other: int) -> bool:
        if other in shown or not 0 <= other < len(paragraphs):
            return False
        length = paragraphs[max(last, other)].end - paragraphs[min(first, other)].start
        is_header = [paragraphs[each].kind == "property" for each in (index, other)]
        is_apart = paragraphs[other].kind == "heading" or is_header[0] != is_header[1]
        return length <= source.max_length and not is_apart

    while has_room_for(last + 1) and paragraphs[last + 1].parent in range(index, last + 1):
        last += 1
    least = source.joins * scores[index]
    while good := [n for n in (last + 1, first - 1) if has_room_for(n) and scores[n] > least]:
        joined = max(good, key=scores.__getitem__)
        first, last = min(first, joined), max(last, joined)
    return range(first, last + 1)


def split_off_time(
    view: BaseView, question: str, now: datetime | None
) -> tuple[str, Timeframe | None]:
    """Returns a question without the period that it names, and that period."""
    mention = time_named(question, now, view.corpus.languages) if now else None
    if not isinstance(mention, Mention):
        return question, None
    written = question[mention.start : mention.end].lower()
    has_month = any(word in dates.MONTH_NUMBERS for word in written.split())
    timeframe = Timeframe(mention.period, has_month and not _FIXES_YEAR.search(written))
    return f"{question[: mention.start]} {question[mention.end :]}", timeframe
