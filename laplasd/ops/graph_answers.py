"""Answers the questions that `ask` can put to the graph: reasons, contradictions, tasks, lists."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from laplasd.ops import wording
from laplasd.ops.wording import Intent, Operator, content_words, topic_words
from laplasd_indexer import Criteria, View
from laplasd_indexer.answers import (
    MAX_ROWS,
    Card,
    Hit,
    Passage,
    TaskRow,
    by_label,
    card,
    date_of,
    find_entity,
    matching,
    standing,
    value_of,
)
from laplasd_indexer.dates import find_period
from laplasd_indexer.names import comparable
from laplasd_indexer.notes import CAUSAL_KEYS, CAUSAL_ROLES, KNOWING_TYPES
from laplasd_indexer.query import Selection, terms, uncached_terms

MAX_NAME_WORDS = 16
MAX_TASKS, MAX_LISTED = 50, 200


class Findings(NamedTuple):
    """One operator's answer. `rows` say it in lines, and `passages` go before any others."""

    operator: Operator
    cards: Sequence[Card]
    rows: list[str]
    passages: Sequence[Passage] = ()
    tasks: Sequence[TaskRow] = ()
    subjects: Sequence[str] = ()  # the entities that the question turned out to be about


class GraphAnswerer:
    """Reads one question. A method returns None where its reading does not fit the vault."""

    def __init__(self, view: View, question: str, now: datetime) -> None:
        self._view, self._graph, self._now = view, view.graph, now
        self._name, rest = self._named_entity(question)
        self.intents = wording.intents(rest)

    def findings(self, likeliest: list[str]) -> Findings | None:
        """`likeliest` are the entities with the best passages, for a question that names none."""
        for intent in self.intents:
            match intent.operator:
                case "find":
                    return None
                case "recall_why":
                    found = self._why(intent, likeliest)
                case "recall_conflicts":
                    found = self._conflicts(intent)
                case "recall_open":
                    found = self._open(intent, has_passages=bool(likeliest))
                case _:
                    found = self._related(intent) if intent.role else self._listing(intent)
            if found:
                return found
        return None

    def _why(self, intent: Intent, likeliest: list[str]) -> Findings | None:
        """Asked why something was given up, it explains what replaced that."""
        view, topic = self._view, _terms(topic_words(intent.rest))
        meant = [self._name] if self._name else self._labelled_with(topic, self._meant(intent.rest))
        asked = [find_entity(self._graph, name) for name in meant[:1]]
        candidates = [*asked, *filter(self._graph.exists, likeliest[:1])]
        if candidates and re.search(wording.GIVEN_UP, intent.rest):
            successors = standing.pointing_at(self._graph, candidates[0], "supersedes")
            candidates[:0] = sorted(edge.source for edge in successors)
        is_only_a_name = bool(self._name) and not topic
        chains = [view.why(self._graph.id(each)) for each in candidates]
        best = chains[:1] if is_only_a_name else chains[-1:]
        explained = [*(each for each in chains if each.cards), *(e for e in best if e.reasons)]
        if not (explained or self._name):
            return None
        chain = (explained or best)[0]
        labels = {each.id: each.label for each in (chain.entity, *chain.cards)}
        rows = [
            f"{labels[e.child]} ← {labels[e.parent]} ({e.role}, {e.path}:{e.line})"
            for e in chain.edges[::-1]
        ]
        if is_only_a_name and not (rows or chain.reasons):
            rows = [f"No reason is recorded for {chain.entity.label}."]
        reasons = chain.reasons if is_only_a_name else []
        subject = find_entity(self._graph, chain.entity.id)
        return Findings("recall_why", chain.cards, rows, reasons, subjects=[subject])

    def _conflicts(self, intent: Intent) -> Findings:
        """Lists what contradicts the thing asked about, or within it if that is an endeavour."""
        view, found = self._view, self._view.conflicts()
        if subject := self._name or next((hit.id for hit in self._meant(intent.rest)), None):
            own = view.conflicts(subject)
            inside = {each.id for each in view.match(Criteria(in_endeavor=subject)).cards}
            found.edges = own.edges or [e for e in found.edges if inside & {e.source, e.target}]
            ends = {end for edge in found.edges for end in (edge.source, edge.target)}
            found.cards = own.cards or [each for each in found.cards if each.id in ends]
        rows = [
            f"{e.source_label} contradicts {e.target_label} ({e.path}:{e.line})"
            for e in found.edges
        ]
        none = (
            f"Nothing contradicts {self._label(subject)}."
            if subject
            else "Nothing is contradicted."
        )
        return Findings("recall_conflicts", found.cards, rows or [none])

    def _open(self, intent: Intent, *, has_passages: bool) -> Findings | None:
        """Lists open questions and tasks. If none fits, any passages are the better answer."""
        is_done = bool(re.search(wording.DONE, intent.question))
        mention = find_period(intent.rest, self._now, ahead=not is_done)
        rest = intent.rest[: mention.start] + intent.rest[mention.end :] if mention else intent.rest
        scope = self._name or self._endeavor(rest)
        opened = self._view.open_questions(scope, limit=MAX_ROWS, now=self._now)
        cards, tasks = opened.cards, opened.tasks
        if is_done:
            where = [f"completed = {mention.period.condition()}"] if mention else []
            criteria = Criteria(in_endeavor=scope, where=where)
            cards, tasks = [], self._view.tasks(criteria, "done", MAX_ROWS, now=self._now).tasks
            tasks = [task for task in tasks if task.state == "done"]
        elif re.search(wording.OVERDUE, intent.question):
            cards, tasks = [], [task for task in tasks if task.overdue]
        elif mention:
            days = mention.period.first_day.isoformat(), mention.period.last_day.isoformat()
            cards, tasks = [], [task for task in tasks if self._falls_in(task, *days)]
        elif re.search(wording.DUE, intent.question):
            cards, tasks = [], [task for task in tasks if task.due or task.scheduled]
        topic = (
            set() if scope else _terms(w for w in topic_words(rest) if w not in wording.TASK_WORDS)
        )
        if any(map(self._view.corpus.count, topic)):
            cards = [each for each in cards if topic & set(terms(each.label))]
            tasks = [each for each in tasks if topic & _terms([each.text, each.path])]
        if not (cards or tasks):
            none = f"Nothing is open in {self._label(scope)}." if scope else "Nothing is open."
            is_narrowed = is_done or mention or opened.cards or opened.tasks
            rows = ["No such task was found." if is_narrowed else none]
            return None if has_passages else Findings("recall_open", [], rows)
        shown = tasks[:MAX_TASKS]
        rows = [*_listed(cards), *map(_task_row, shown)]
        rows += [f"… and {len(tasks) - len(shown):,} more tasks."] * (len(tasks) > len(shown))
        return Findings("recall_open", cards, rows, [*map(self._task_passage, shown)], shown)

    def _falls_in(self, task: TaskRow, first: str, last: str) -> bool:
        """An overdue task belongs to any period that includes today."""
        if task.overdue and first <= self._now.date().isoformat() <= last:
            return True
        days = (
            [task.due, task.scheduled]
            if task.due or task.scheduled
            else [date_of(self._graph, task.path)]
        )
        return any(day and first <= day <= last for day in days)

    def _task_passage(self, task: TaskRow) -> Passage:
        return Passage(
            path=task.path,
            line=task.line,
            end_line=task.line,
            text=task.text,
            date=date_of(self._graph, task.path),
            flags=standing.flags(self._graph, task.path),
        )

    def _related(self, intent: Intent) -> Findings | None:
        """Follows one role from the thing asked about, as in "what replaced X?"."""
        assert intent.role
        for subject in [self._name] if self._name else [h.id for h in self._meant(intent.rest)]:
            if cards := self._across(subject, intent.role):
                return Findings("match", cards, _listed(cards))
        if not self._name or any(map(self._type_named, content_words(intent.rest))):
            return None
        return Findings("match", [], [f"No such link to {self._label(self._name)} is recorded."])

    def _listing(self, intent: Intent) -> Findings | None:
        """Answers a question that asks only for a type or a flag, perhaps within an endeavour."""
        criteria, others, name = Criteria(), [], self._name
        for word in content_words(intent.rest):
            if word in wording.SUPERSEDED:
                criteria.flags = ["superseded"]
            elif (kind := self._type_named(word)) and not (criteria.type and word == "project"):
                criteria.type = kind
            elif word not in wording.ASKING:
                others.append(word)
        if name and criteria.type == "project":
            criteria.type = None  # as in "the Thesis project"
        is_of_members = name and re.search(wording.MEMBERS, intent.rest)
        if not (criteria.type or criteria.flags or is_of_members):
            return self._all_of_a_kind(intent)
        criteria.in_endeavor = name or self._endeavor(" ".join(others))
        if others and (name or not criteria.in_endeavor):
            return None
        cards = self._view.match(criteria).cards
        return Findings("match", cards, _listed(cards) or ["Nothing matches."])

    def _all_of_a_kind(self, intent: Intent) -> Findings | None:
        """Lists a kind that is no type: a tag, or a note that others name in a property."""
        asked = re.match(wording.ALL_OF_A_KIND, intent.question)
        if asked is None:
            return None
        members = self._of_kind(asked["kind"] or asked["listed"])
        if asked["order"]:
            return self._in_order(members, asked["verb"], ascending=bool(asked["ascending"]))
        cards = [card(self._graph, each) for each in members[:MAX_LISTED]]
        return Findings("match", cards, _listed(cards)) if cards else None

    def _of_kind(self, word: str) -> list[str]:
        graph, members = self._graph, []
        if word == "@" and self._name:
            kind, word = find_entity(graph, self._name), self._name
            edges = (edge for edge in graph.edges_at(kind) if edge.role not in CAUSAL_ROLES)
            members = by_label(graph, {edge.source for edge in edges if edge.target == kind})
        for tag in (word, word.removesuffix("s")):
            members = members or matching(graph, Criteria(tags=[tag]))
        return members

    def _in_order(self, members: list[str], verb: str, *, ascending: bool) -> Findings | None:
        """Sorts by the field that the verb names, as "rated" names `rating`."""
        graph = self._graph
        keys = (key for each in members for key in graph.folded(each).winners)
        key = next((key for key in keys if terms(key) == terms(verb)), None)
        if key is None:
            return None
        values = {each: ", ".join(comparable(value_of(graph, each, key))) for each in members}
        selection = Selection(list(filter(values.get, members)), partial(value_of, graph))
        selection.sort(key if ascending else f"-{key}")
        cards = [card(graph, each) for each in selection.items[:MAX_LISTED]]
        pairs = zip(_listed(cards), selection.items, strict=False)
        rows = [f"{row}  {key}: {values[each]}" for row, each in pairs]
        return Findings("match", cards, rows) if cards else None

    def _named_entity(self, question: str) -> tuple[str | None, str]:
        """Finds the longest run of words that names one entity, and puts `@` in its place."""
        words = question.split()
        for length in range(min(len(words), MAX_NAME_WORDS), 0, -1):
            for start in range(len(words) - length + 1):
                run = " ".join(words[start : start + length])
                plain = run.rstrip("?!.,;:").strip("\"“”'").removesuffix("'s")
                name = next(
                    filter(self._view.knows, (run, plain) if topic_words(run) else ()), None
                )
                if name and not (length == 1 and self._is_cue(plain)):
                    return name, " ".join([*words[:start], "@", *words[start + length :]])
        return None, question

    def _is_cue(self, word: str) -> bool:
        """Tells whether a word says what kind of answer is wanted, whatever note has its name."""
        return len(wording.intents(word)) > 1 or self._type_named(word) is not None

    def _meant(self, rest: str) -> list[Hit]:
        """Returns what a loose naming may mean. Those with most of it in their label come first."""
        view, words = self._view, topic_words(rest)
        wanted = _terms(words)
        hits = view.find(" ".join(words), any_word=True).cards
        return sorted(
            (hit for hit in hits if view.knows(hit.id)),
            key=lambda hit: (-len(wanted & set(terms(hit.label))), "superseded" in hit.flags),
        )

    def _labelled_with(self, wanted: set[str], hits: list[Hit]) -> list[str]:
        return [hit.id for hit in hits if wanted & set(terms(hit.label))]

    def _endeavor(self, rest: str) -> str | None:
        """Finds an entity that contains others and whose label has a word of the question."""
        view, named = self._view, self._labelled_with(_terms(topic_words(rest)), self._meant(rest))
        holding = (each for each in named if view.match(Criteria(in_endeavor=each), 0).total)
        return next((e for e in holding if view.expand(e).card.layer == "subject"), None)

    def _across(self, name: str, key: str) -> list[Card]:
        """Returns the entities of which `key: [[name]]` holds."""
        graph, role = self._graph, CAUSAL_KEYS[key]
        entity = find_entity(graph, name)
        edges = (
            e for e in graph.edges_at(entity, role.name) if (e.source == entity) == role.inverse
        )
        return [card(graph, each) for each in by_label(graph, (e.other_end(entity) for e in edges))]

    def _type_named(self, word: str) -> str | None:
        word = word.lower()
        word = next((kind for kind, words in wording.TYPE_WORDS.items() if word in words), word)
        for kind in filter(None, (word, word.removesuffix("s"), word.removesuffix("es"))):
            if kind in KNOWING_TYPES or self._view.match(Criteria(type=kind), 0).total:
                return kind
        return None

    def _label(self, name: str) -> str:
        return self._graph.label(find_entity(self._graph, name))


def _terms(texts: Iterable[str]) -> set[str]:
    return set(uncached_terms(" ".join(texts)))


def _listed(cards: Sequence[Card]) -> list[str]:
    return [
        each.label
        + (f" ({each.path}:{each.line})" if each.path else "")
        + "".join(f" [{flag}]" for flag in each.flags if flag != "open")
        for each in cards
    ]


def _task_row(task: TaskRow) -> str:
    due = f"{'overdue since' if task.overdue else 'due'} {task.due}, " if task.due else ""
    return f"[{'x' if task.done else ' '}] {task.text} ({due}{task.path}:{task.line})"
