"""The operation behind `ask`. Fixed wording rules choose what answers a question.

The graph answers questions about reasons, contradictions, open things and lists, and history those
about what was written when. Every answer also carries the passages that bear on the question, and
they are the whole answer when no rule fits or the graph has nothing to say.
"""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from laplasd.ops import wording
from laplasd.ops.graph_answers import Findings, GraphAnswerer
from laplasd.ops.now import Now, read_now
from laplasd.ops.read_context import ReadContext
from laplasd.ops.recent import RecentNote, recent_notes
from laplasd.ops.table import EVERYONE, Count, Read, operation
from laplasd.ops.wording import Operator
from laplasd_indexer import View
from laplasd_indexer.answers import (
    FIRST_FEW,
    Card,
    Hit,
    Passage,
    RankedPassage,
    TaskRow,
    card,
    date_of,
    passages_as_text,
    ranked_passages,
    reasons_of,
    standing,
    without_repeats,
)
from laplasd_indexer.dates import Period, find_period
from laplasd_indexer.query import MAX_QUERY, Search, cleaned

PASSAGES = 30
CARDS = 10
MAX_DATED = 50
MAX_SHOWN = 5
NEARLY_BEST = 0.6  # a passage is worth showing if it scores this share of the best one


class Question(Read):
    query: Annotated[str, Meta(max_length=MAX_QUERY)]
    k: Annotated[Count, Meta(description="The most passages to return.")] = PASSAGES
    now: Now | None = None


class Routed(Struct):
    operator: Operator
    cards: Sequence[Card]
    text: str  # the notices, the rows and the passages together
    passages: list[Passage]
    tasks: Sequence[TaskRow]
    rows: list[str]  # what the graph or the history says, a line each
    notices: list[str]  # such as which of the answer's notes are superseded, and by what
    shown: int  # how many of the first passages a person should see; the rest are further evidence


@operation(transports=EVERYONE)
def route_recall(context: ReadContext, given: Question) -> Routed:
    """Answer a question in plain words with the lines that bear on it, best first.

    It also understands questions about reasons, open tasks and what was written when.
    """
    question, now = " ".join(cleaned(given.query).replace("’", "'").split()), read_now(given.now)
    period, topic = _period_of_writing(question, now)
    written = recent_notes(context, period).notes if period else []
    with context.view() as view:
        if period and not topic:
            return _recent(view, period, written, given.k)
        return answer(view, question, now, given.k, [note.path for note in written])


def answer(
    view: View,
    question: str,
    now: datetime,
    k: int = PASSAGES,
    written_then: Collection[str] = (),
) -> Routed:
    """Answers from the index alone. `written_then` are notes edited in the period asked about."""
    answerer = GraphAnswerer(view, question, now)
    is_why = answerer.intents[0].operator == "recall_why"
    topic = re.sub(wording.WROTE_ABOUT, "about", question, flags=re.IGNORECASE)
    ranked = ranked_passages(
        view, topic, max(k, CARDS), now=now, asks_why=is_why, written_then=written_then
    )
    entities = list(dict.fromkeys(each.entity for each in ranked))
    found = answerer.findings(entities) or Findings(
        "find", _hits(view, question, entities, now), []
    )
    passages = [*found.passages, *(each.passage for each in ranked)]
    worth_showing = [*found.passages, *_nearly_best(ranked)]
    about = dict.fromkeys([*found.subjects, *(each.entity for each in ranked[:FIRST_FEW])])
    superseded = [each for each in about if "superseded" in standing.flags(view.graph, each)]
    if found.operator == "recall_why":
        successors = (each for old in superseded for each in _successors(view, old))
        reasons = [r for each in successors for r in reasons_of(view.graph, view.source, each, 1)]
        passages[FIRST_FEW:FIRST_FEW] = reasons
        worth_showing += reasons
    elif found.rows and found.cards:
        worth_showing = []  # the list is the answer
    notices = [_supersession(view, each) for each in superseded]
    if found.operator == "find" and answerer.intents[0].operator == "recall_open":
        notices.append("No open task or question fits, so the notes were searched.")
    passages = without_repeats(passages)[:k]
    places = (n for n, each in enumerate(passages[:MAX_SHOWN], 1) if each in worth_showing)
    return _routed(found, passages, notices, shown=max(places, default=0))


def _nearly_best(ranked: list[RankedPassage]) -> list[Passage]:
    return [each.passage for each in ranked if each.score >= NEARLY_BEST * ranked[0].score]


def _routed(found: Findings, passages: list[Passage], notices: list[str], shown: int) -> Routed:
    rows = found.rows
    if not (rows or passages):
        rows = [f"{each.label} ({each.path})" for each in found.cards] or ["Nothing found."]
    quoted = passages_as_text([] if found.tasks else passages)  # the rows show the tasks
    parts = [quoted, *rows] if found.operator == "recall_why" else [*rows, quoted]
    text = "\n".join(filter(None, [*notices, *parts]))
    return Routed(found.operator, found.cards, text, passages, found.tasks, rows, notices, shown)


def _hits(view: View, question: str, best: list[str], now: datetime) -> list[Hit]:
    """Returns the cards of the notes with the best passages, and of `find`'s best hits."""
    words = " ".join(wording.content_words(question)) or question
    as_typed = Search(view.graph, view.corpus, question, now=now).hits(1).cards
    loosely = Search(view.graph, view.corpus, words, any_word=True).hits(2 * CARDS).cards
    hits = {hit.id: hit for hit in (*loosely, *as_typed)}
    ids = [view.graph.id(entity) for entity in best]
    order = dict.fromkeys([*ids[:1], *(hit.id for hit in as_typed), *ids, *hits])
    return [hits[each] for each in order if each in hits][:CARDS]


def _successors(view: View, entity: str) -> list[str]:
    return sorted(edge.source for edge in standing.pointing_at(view.graph, entity, "supersedes"))


def _supersession(view: View, entity: str) -> str:
    by = " and ".join(_named(card(view.graph, each)) for each in _successors(view, entity))
    return f"{_named(card(view.graph, entity))} is superseded{f' by {by}' if by else ''}."


def _named(summary: Card) -> str:
    return f"“{summary.title}”" + (f" ({summary.path})" if summary.path else "")


def _period_of_writing(question: str, now: datetime) -> tuple[Period | None, list[str]]:
    """For a question such as "what did I write last week?", returns its period and its topic."""
    question = re.sub(wording.LATELY, "in the past week", question, flags=re.IGNORECASE)
    mention = find_period(question, now)
    if mention is None or mention.period.start.timestamp() > now.timestamp():
        return None, []
    rest = f"{question[: mention.start]} {question[mention.end :]}"
    words = wording.content_words(rest)
    topic = [word for word in words if word not in wording.WRITING]
    is_of_writing = not topic or any(word in wording.WRITING for word in words)
    is_of_tasks = any(each.operator == "recall_open" for each in wording.intents(rest))
    return (mention.period, topic) if is_of_writing and not is_of_tasks else (None, [])


def _recent(view: View, period: Period, notes: list[RecentNote], k: int) -> Routed:
    """Lists what was written in a period. Notes that are dated in it come first."""
    graph, days = view.graph, (period.first_day.isoformat(), period.last_day.isoformat())
    notes = sorted(
        notes, key=lambda note: not days[0] <= (date_of(graph, note.path) or "") <= days[1]
    )
    cards: list[Card] = [card(graph, note.path) for note in notes if graph.exists(note.path)]
    rows = [f"{note.label} ({note.change} {note.time[:10]}, {note.path})" for note in notes]
    passages = [passage for note in notes for passage in note.passages]
    listed = {note.path for note in notes}
    dated = Search(graph, view.corpus, f"date:{period.condition()}", "newest").hits(MAX_DATED).cards
    for hit in (hit for hit in dated if hit.found_in not in listed):
        cards.append(hit)
        rows.append(f"{hit.label} (dated {hit.date}, {hit.found_in})")
    when = f"on {days[0]}" if days[0] == days[1] else f"from {days[0]} to {days[1]}"
    found = Findings("recent", cards, rows or [f"Nothing was written {when}."])
    return _routed(found, passages[:k], [], shown=min(len(passages), k, MAX_SHOWN))
