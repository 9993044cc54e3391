"""Runs a search: tries the query as typed, then as it may have been meant, and lists the hits."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from msgspec import structs

from laplasd_indexer import paths
from laplasd_indexer.names import normalize_name, path_of
from laplasd_indexer.questions.base import BaseView
from laplasd_indexer.questions.conditions import Conditions, ambiguous_values, compared_keys
from laplasd_indexer.results import BriefHit, BriefHits, Hit, Hits
from laplasd_indexer.search.attempts import Attempt, Matched, attempts
from laplasd_indexer.search.query import ANYTHING, Sort, Words, asks_for_names, read_query, sought
from laplasd_indexer.search.ranking import Candidate, Plan, Ranked, ranked, unranked
from laplasd_indexer.search.record_log import StoredDocument
from laplasd_indexer.search.snippets import REGEX_SECONDS, Highlighter, RegexBudget, Snippet, Span

LOW_RANK = 0.25  # the factor for templates, file names, plain files and the folders in `rank_lower`
GUESS_SCORE_SHARE = 0.5  # the most that a guess scores, as a share of the last hit before it

_DOCUMENTS = ("pdf", "document", "sheets", "slides")  # these rank as notes do
_Card = TypeVar("_Card")


class Match(NamedTuple):
    """An entity that a search found, with its best document."""

    entity: str
    score: float
    document: StoredDocument
    scope: Span | None  # the line, block, section or task that an operator found
    matched: Matched
    highlighter: Highlighter


def find(
    view: BaseView,
    query: str,
    k: int = 10,
    offset: int = 0,
    *,
    any_word: bool = False,
    sort: Sort | None = None,
    now: datetime | None = None,
) -> Hits:
    """Searches the text. With `any_word`, operators are plain words and one word suffices."""
    return Search(view, query, sort, any_word=any_word, now=now).hits(k, offset)


def find_briefly(
    view: BaseView,
    query: str,
    k: int = 10,
    offset: int = 0,
    *,
    any_word: bool = False,
    sort: Sort | None = None,
    now: datetime | None = None,
) -> BriefHits:
    """Does a `find` that builds only what a list of results shows."""
    search = Search(view, query, sort, any_word=any_word, now=now)
    return BriefHits(*search.page(k, offset, partial(_brief_hit, view)))


def in_file_names(view: BaseView, query: str) -> dict[str, float]:
    """Maps each searchable file whose path has words of the query to the share that it has."""
    words = {word for word in re.findall(r"\w+", normalize_name(query)) if len(word.encode()) > 3}
    return {
        path: found / len(words)
        for path in view.files
        if (found := sum(map(normalize_name(path).__contains__, words)))
        and not (paths.holds_statements(path) or paths.is_hidden(path, view.settings))
        and not paths.is_listed(path, view.settings.hide_from_search)
    }


class Search:
    """One query. With `any_word`, it has no operators, and a hit needs only one of its words.

    Relative dates count from `now`, or from the clock. `keep` may refuse entities.
    """

    def __init__(
        self,
        view: BaseView,
        query: str,
        sort: Sort | None = None,
        *,
        any_word: bool = False,
        now: datetime | None = None,
        keep: Callable[[str], bool] | None = None,
    ) -> None:
        self._view, self._corpus, self._any_word, self._keep = view, view.corpus, any_word, keep
        self._query = read_query(query, operators=not any_word, now=now)
        self._sort = self._query.sort or sort or "relevance"
        self._regex_budget = RegexBudget()
        self._finds_embedders = True

    def hits(self, k: int, offset: int = 0) -> Hits:
        return Hits(*self.page(k, offset, partial(_hit, self._view)))

    def matches(self, k: int) -> list[Match]:
        self._finds_embedders = False  # they would repeat the picture's text
        return self.page(k, 0, lambda match: match)[0]

    def page(
        self, k: int, offset: int, present: Callable[[Match], _Card]
    ) -> tuple[list[_Card], list[str]]:
        """Returns some hits, and the notices about the query."""
        matches: list[Match] = []
        cards: list[_Card] = []
        notices = list(self._query.notices)
        if keys := list(compared_keys(self._query.tree)):
            notices += ambiguous_values(self._view, keys)
        if self._query.tree == ANYTHING and self._sort == "relevance":
            return cards, notices
        # One step for all hits, then the next, keeps each step's code in the processor's cache.
        try:
            try:
                matches += islice(self._matches(offset + k), offset, offset + k)
            finally:
                cards += map(present, matches)
        except (TimeoutError, MemoryError):
            notices.append(
                f"The regex was stopped after {REGEX_SECONDS:g} seconds, so hits may be missing. "
                "Simplify it, or add a word or `path:` to the query."
            )
        return cards, notices

    def _matches(self, expected: int) -> Iterator[Match]:
        """Yields each entity once, in order."""
        seen: set[str] = set()
        last = 0.0
        is_ranked = self._sort == "relevance"
        tried = attempts(
            self._query, self._corpus, seen, any_word=self._any_word, is_ranked=is_ranked
        )
        for attempt in tried:
            conditions = Conditions(self._view, attempt.tree, self._regex_budget)
            plan = Plan(self._corpus, attempt.tree, attempt.typed, self._query.text)
            highlighter, scale = None, None if seen else 1.0
            for score, candidate in self._ordered(plan, conditions, seen, expected - len(seen)):
                if (entity := candidate.entity) in seen:
                    continue
                fits, scope = conditions.text_fits(candidate, entity)
                if fits:
                    seen.add(entity)
                    highlighter = highlighter or self._highlighter(attempt, plan)
                    if scale is None:
                        scale = min(1, GUESS_SCORE_SHARE * last / score) if score else 0
                    last = score * scale
                    is_partial = attempt.takes_some and not candidate.has_every_word
                    matched = "some" if is_partial else attempt.matched
                    for each in (*self._embedders(candidate, conditions, seen), entity):
                        seen.add(each)
                        yield Match(each, last, candidate.document, scope, matched, highlighter)
                candidate.forget_text()
            if seen and not is_ranked:
                return

    def _embedders(self, picture: Candidate, conditions: Conditions, seen: set[str]) -> list[str]:
        """Returns the notes that are found by the words of a picture, since they show it."""
        if not (self._finds_embedders and picture.page and paths.is_picture(picture.path)):
            return []
        view = self._view
        return [
            note
            for note in sorted(view.mentions.of_file(picture.path) - seen)
            if view.exists(note) and (not self._keep or self._keep(note))
            if not paths.is_listed(note, view.settings.hide_from_search)
            if conditions.facts_fit(picture, note)
        ]

    def _ordered(self, plan: Plan, conditions: Conditions, seen: set[str], expected: int) -> Ranked:
        view, keep = self._view, self._keep
        # `-draft` or `sort:newest` alone asks for notes.
        wants_attachments = not self._any_word and asks_for_names(self._query.tree)

        def weigh(candidate: Candidate) -> float:
            path, subject = candidate.path, candidate.subject
            if path not in view.files or view.is_undone(path, candidate.line):
                return 0
            entity = view.denote(subject, path) if subject else path
            if entity is None or entity in seen or not conditions.facts_fit(candidate, entity):
                return 0
            candidate.entity = entity
            has_text = self._any_word and candidate.page
            if view.files[path] is None and not (wants_attachments or has_text):
                return 0
            return weight_of(view, path) if not keep or keep(entity) else 0

        if self._sort == "relevance" and plan.words:
            return ranked(self._corpus, plan, weigh, expected)
        rows = []
        for candidate in unranked(self._corpus, plan):
            if weight := weigh(candidate):
                rows.append((-weight if self._sort == "relevance" else 0, candidate))
            candidate.forget_text()
        found = [candidate for _, candidate in sorted(rows, key=lambda r: (r[0], r[1].place))]
        if self._sort in ("newest", "oldest"):
            undated = "" if self._sort == "newest" else "~"  # last, either way
            found.sort(
                key=lambda each: view.date_of(each.entity) or undated,
                reverse=self._sort == "newest",
            )
        return ((0, candidate) for candidate in found)

    def _highlighter(self, attempt: Attempt, plan: Plan) -> Highlighter:
        rarest_first = sorted(
            dict.fromkeys(sought(attempt.tree)),
            key=lambda each: -plan.rarity(each) if isinstance(each, Words) else 0,
        )
        has_many_terms = sum(len(words.spellings[0]) for words in attempt.typed) > 1
        as_typed = " ".join(w.text for w in attempt.typed) * has_many_terms
        return Highlighter(rarest_first, self._regex_budget, as_typed)


def _snippet(view: BaseView, match: Match) -> Snippet:
    snippet = match.highlighter.snippet(match.document, match.scope)
    if not paths.is_note(match.document.path, view.settings):
        snippet.line = 1
    return snippet


def _brief_hit(view: BaseView, match: Match) -> BriefHit:
    entity, snippet = match.entity, _snippet(view, match)
    return BriefHit(
        id=view.id(entity),
        label=view.label(entity),
        path=path_of(entity),
        line=snippet.line,
        score=round(match.score, 4),
        snippet=snippet.text,
        highlights=snippet.highlights,
        flags=view.flags(entity),
    )


def _hit(view: BaseView, match: Match) -> Hit:
    document, snippet = match.document, _snippet(view, match)
    summary = structs.asdict(view.card(match.entity))
    summary["line"] = snippet.line
    return Hit(
        **summary,
        found_in=document.path,
        score=round(match.score, 4),
        snippet=snippet.text,
        highlights=snippet.highlights,
        heading=document.heading_above(snippet.line),
        page=document.page or None,
        part=document.part,
        matched=match.matched,
    )


def weight_of(view: BaseView, path: str) -> float:
    """Returns the factor for a file's scores."""
    facts = view.files[path]
    is_aside = facts.is_template if facts else paths.attachment_kind(path) not in _DOCUMENTS
    return LOW_RANK if is_aside or paths.is_listed(path, view.settings.rank_lower) else 1
