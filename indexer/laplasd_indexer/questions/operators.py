"""Puts a question to the graph, where its wording asks for reasons, contradictions or a list."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial
from itertools import islice

from laplasd_indexer.graph.matching import Criteria, matching
from laplasd_indexer.questions import lists, wording
from laplasd_indexer.questions.aggregates import aggregate
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.entities import why
from laplasd_indexer.questions.finding import Search
from laplasd_indexer.questions.measures import cue_in
from laplasd_indexer.questions.reasons import unread_language
from laplasd_indexer.questions.wording import Intent, content_words, topic_words
from laplasd_indexer.results import MAX_ROWS, Answer, Card, Passage, TaskRow
from laplasd_indexer.search.analysis import terms, uncached_terms
from laplasd_indexer.syntax.periods import Period, find_period
from laplasd_indexer.syntax.vocabulary import CAUSAL_KEYS, KNOWING_TYPES

MAX_NAME_WORDS = 16
MAX_TASKS, MAX_LISTED = 50, 200


class Operators:
    """Puts one question to the graph, about reasons, contradictions, tasks or lists.

    A method returns None where its reading does not fit the vault. No answer names an entity that
    `keep` refuses.
    """

    def __init__(
        self, view: BaseView, question: str, now: datetime, keep: Callable[[str], bool]
    ) -> None:
        self._view, self._now, self._keep = view, now, keep
        self._question = question
        name, rest = self._named_in(question)
        self._named = name and view.find_entity(name)
        self.intents = wording.intents(rest)
        self.explained: list[str] = []  # what a why-question turned out to be about

    def answer(self, likeliest: list[str]) -> Answer | None:
        """`likeliest` are the entities with the best passages, for a question that names none."""
        figures = partial(aggregate, self._view, self._question, self._now, self._keep, likeliest)
        for intent in self.intents:
            match intent.operator:
                case "find":
                    return figures()
                case "recall_why":
                    found = self._why(intent, likeliest)
                case "recall_conflicts":
                    found = self._conflicts(intent)
                case "recall_open":
                    found = self._open(intent, has_passages=bool(likeliest))
                case _ if intent.role:
                    found = self._related(intent)
                case _ if cue_in(intent.question):
                    found = figures() or self._listing(intent)
                case _:
                    found = self._listing(intent) or figures()
            if found:
                return found
        return None

    def _why(self, intent: Intent, likeliest: list[str]) -> Answer | None:
        """Asked why something was given up, it explains what replaced that."""
        view = self._view
        asked = [self._named] if self._named else self._labelled_like(intent.rest)[:1]
        candidates = [*asked, *filter(view.exists, likeliest[:1])]
        if candidates and re.search(wording.GIVEN_UP, intent.rest):
            candidates[:0] = filter(self._keep, view.successors(candidates[0]))
        is_only_a_name = bool(self._named) and not _topic(intent.rest)
        chains = [why(view, view.id(each)) for each in candidates]
        best = chains[:1] if is_only_a_name else chains[-1:]
        explained = [*(each for each in chains if each.cards), *(e for e in best if e.reasons)]
        if not (explained or self._named):
            return None
        chain = (explained or best)[0]
        cards = self._kept(chain.cards)
        assert chain.entity
        labels = {each.id: each.label for each in (chain.entity, *cards)}
        rows = [
            f"{labels[e.child]} ← {labels[e.parent]} ({e.role}, {e.path}:{e.line})"
            for e in chain.edges[::-1]
            if e.child in labels and e.parent in labels
        ]
        if is_only_a_name and not (rows or chain.reasons):
            unread = unread_language(view, view.text_or_nothing(chain.entity.path or ""))
            rows = [unread or f"No reason is recorded for {chain.entity.label}."]
        self.explained = [view.find_entity(chain.entity.id)]
        return Answer("recall_why", cards, rows, chain.reasons if is_only_a_name else [])

    def _conflicts(self, intent: Intent) -> Answer:
        """Lists what contradicts the thing asked about, or within it if that is an endeavour."""
        view, found, none = self._view, lists.conflicts(self._view), "Nothing is contradicted."
        for subject in self._subjects(intent.rest)[:1]:
            own = lists.conflicts(view, view.id(subject))
            inside = set(map(view.id, view.members_of(subject)))
            found.edges = own.edges or [e for e in found.edges if inside & {e.source, e.target}]
            ends = {end for edge in found.edges for end in (edge.source, edge.target)}
            found.cards = own.cards or [each for each in found.cards if each.id in ends]
            none = f"Nothing contradicts {view.label(subject)}."
        rows = [
            f"{e.source_label} contradicts {e.target_label} ({e.path}:{e.line})"
            for e in found.edges
            if self._keeps_id(e.source) and self._keeps_id(e.target)
        ]
        return Answer("recall_conflicts", self._kept(found.cards), rows or [none])

    def _open(self, intent: Intent, *, has_passages: bool) -> Answer | None:
        """Lists open questions and tasks. If none fits, any passages are the better answer."""
        view, is_done = self._view, bool(re.search(wording.DONE, intent.question))
        mention = find_period(intent.rest, self._now, ahead=not is_done)
        rest = intent.rest[: mention.start] + intent.rest[mention.end :] if mention else intent.rest
        endeavor = self._named or self._endeavor(rest)
        scope = endeavor and view.id(endeavor)
        opened = lists.open_questions(view, scope, limit=MAX_ROWS, now=self._now)
        cards, tasks = self._kept(opened.cards), opened.tasks
        if is_done:
            where = [f"completed = {mention.period.condition()}"] if mention else []
            criteria = Criteria(in_endeavor=scope, where=where)
            cards, tasks = [], lists.tasks(view, criteria, "done", MAX_ROWS, now=self._now).tasks
        elif re.search(wording.OVERDUE, intent.question):
            cards, tasks = [], [task for task in tasks if task.overdue]
        elif mention:
            cards, tasks = [], [task for task in tasks if self._falls_in(task, mention.period)]
        elif re.search(wording.DUE, intent.question):
            cards, tasks = [], [task for task in tasks if task.due or task.scheduled]
        tasks = [task for task in tasks if self._keep(task.path)]
        topic = _terms(w for w in topic_words(rest) if not scope and w not in wording.TASK_WORDS)
        if any(map(view.corpus.count, topic)):
            cards = [each for each in cards if topic & set(terms(each.label))]
            tasks = [each for each in tasks if topic & _terms([each.text, each.path])]
        if not (cards or tasks):
            none = f"Nothing is open in {view.label(endeavor)}." if endeavor else "Nothing is open."
            is_narrowed = is_done or mention or opened.cards or opened.tasks
            rows = ["No such task was found." if is_narrowed else none]
            return None if has_passages else Answer("recall_open", [], rows)
        shown = tasks[:MAX_TASKS]
        rows = [*map(_card_row, cards), *map(_task_row, shown)]
        rows += [f"… and {len(tasks) - len(shown):,} more tasks."] * (len(tasks) > len(shown))
        return Answer("recall_open", cards, rows, [*map(self._task_passage, shown)], shown)

    def _falls_in(self, task: TaskRow, period: Period) -> bool:
        """An overdue task belongs to any period that includes today."""
        days = [*filter(None, (task.due, task.scheduled))] or [self._view.date_of(task.path) or ""]
        days += [self._now.date().isoformat()] * task.overdue
        return any(has_day(period, day) for day in days)

    def _task_passage(self, task: TaskRow) -> Passage:
        path, line = task.path, task.line
        date, flags = self._view.date_of(path), self._view.flags(path)
        return Passage(path=path, line=line, end_line=line, text=task.text, date=date, flags=flags)

    def _related(self, intent: Intent) -> Answer | None:
        """Follows one role from the thing asked about, as in "what replaced X?"."""
        assert intent.role
        view, role = self._view, CAUSAL_KEYS[intent.role]
        for subject in self._subjects(intent.rest):
            edges = view.edges_at(subject, role.name)
            ends = (e.other_end(subject) for e in edges if (e.source == subject) == role.inverse)
            if found := self._list(view.by_label(ends)):
                return found
        if not self._named or any(map(self._type_named, content_words(intent.rest))):
            return None
        return Answer("match", [], [f"No such link to {view.label(self._named)} is recorded."])

    def _listing(self, intent: Intent) -> Answer | None:
        """Answers a question that asks only for a type or a flag, perhaps within an endeavour."""
        criteria, others, named = Criteria(), [], self._named
        for word in content_words(intent.rest):
            if word in wording.SUPERSEDED:
                criteria.flags = ["superseded"]
            elif (kind := self._type_named(word)) and not (criteria.type and word == "project"):
                criteria.type = kind
            elif word not in wording.ASKING:
                others.append(word)
        if named and criteria.type == "project":
            criteria.type = None  # as in "the Thesis project"
        is_of_members = named and re.search(wording.MEMBERS, intent.rest)
        if not (criteria.type or criteria.flags or is_of_members):
            return None
        endeavor = named or self._endeavor(" ".join(others))
        if others and (named or not endeavor):
            return None
        criteria.in_endeavor = endeavor and self._view.id(endeavor)
        return self._list(matching(self._view, criteria)) or Answer(
            "match", [], ["Nothing matches."]
        )

    def _list(self, entities: list[str]) -> Answer | None:
        cards = [self._view.card(e) for e in islice(filter(self._keep, entities), MAX_LISTED)]
        return Answer("match", cards, [*map(_card_row, cards)]) if cards else None

    def _named_in(self, question: str) -> tuple[str | None, str]:
        """Finds the longest run of words that names one entity, and puts `@` in its place."""
        words = question.split()
        for length in range(min(len(words), MAX_NAME_WORDS), 0, -1):
            for start in range(len(words) - length + 1):
                run = " ".join(words[start : start + length])
                plain = run.rstrip("?!.,;:").strip("\"“”'").removesuffix("'s")
                name = next(filter(self._is_name, (run, plain) if topic_words(run) else ()), None)
                if name and not (length == 1 and self._is_cue(plain)):
                    return name, " ".join([*words[:start], "@", *words[start + length :]])
        return None, question

    def _is_name(self, words: str) -> bool:
        return self._view.knows(words) and self._keep(self._view.find_entity(words))

    def _is_cue(self, word: str) -> bool:
        """Tells whether a word says what kind of answer is wanted, whatever note has its name."""
        return len(wording.intents(word)) > 1 or self._type_named(word) is not None

    def _subjects(self, rest: str) -> list[str]:
        """Returns the entity that the question names, or else those that its words may mean."""
        return [self._named] if self._named else self._meant(rest)

    def _meant(self, rest: str) -> list[str]:
        """Returns what a loose naming may mean. Those with most of it in their label come first."""
        view, wanted = self._view, _topic(rest)
        matches = Search(view, " ".join(topic_words(rest)), any_word=True, keep=self._keep).matches(
            10
        )
        return sorted(
            (each.entity for each in matches if view.knows(view.id(each.entity))),
            key=lambda e: (-len(wanted & set(terms(view.label(e)))), "superseded" in view.flags(e)),
        )

    def _labelled_like(self, rest: str) -> list[str]:
        return [e for e in self._meant(rest) if _topic(rest) & set(terms(self._view.label(e)))]

    def _endeavor(self, rest: str) -> str | None:
        """Finds an entity that contains others and whose label has a word of the question."""
        holding = filter(self._view.members_of, self._labelled_like(rest))
        return next((each for each in holding if not self._view.folded(each).is_knowing), None)

    def _type_named(self, word: str) -> str | None:
        word = word.lower()
        word = next((kind for kind, words in wording.TYPE_WORDS.items() if word in words), word)
        for kind in filter(None, (word, word.removesuffix("s"), word.removesuffix("es"))):
            if kind in KNOWING_TYPES or matching(self._view, Criteria(type=kind)):
                return kind
        return None

    def _keeps_id(self, name: str) -> bool:
        return all(map(self._keep, self._view.entities_named(name)))

    def _kept(self, cards: Sequence[Card]) -> list[Card]:
        return [card for card in cards if self._keeps_id(card.id)]


def has_day(period: Period, day: str) -> bool:
    return period.first_day.isoformat() <= day <= period.last_day.isoformat()


def _topic(text: str) -> set[str]:
    return _terms(topic_words(text))


def _terms(texts: Iterable[str]) -> set[str]:
    return set(uncached_terms(" ".join(texts)))


def _card_row(card: Card) -> str:
    place = f" ({card.path}:{card.line})" if card.path else ""
    return card.label + place + "".join(f" [{flag}]" for flag in card.flags if flag != "open")


def _task_row(task: TaskRow) -> str:
    due = f"{'overdue since' if task.overdue else 'due'} {task.due}, " if task.due else ""
    return f"[{'x' if task.done else ' '}] {task.text} ({due}{task.path}:{task.line})"
