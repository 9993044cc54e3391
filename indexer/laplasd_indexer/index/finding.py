"""`find`: try what was typed, then what may have been meant, and present the hits."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from msgspec import structs

from laplasd_indexer.graph.cards import card, date_of
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.index.answers import Hit, Hits
from laplasd_indexer.index.checking import Checker
from laplasd_indexer.search.corpus import Corpus
from laplasd_indexer.search.guesses import Attempt, Matched, attempts
from laplasd_indexer.search.occurrences import REGEX_SECONDS, Finder, RegexBudget
from laplasd_indexer.search.pieces import Span
from laplasd_indexer.search.plan import Plan
from laplasd_indexer.search.query import Sort, read_query
from laplasd_indexer.search.ranking import Candidate, Ranked, ranked, unranked
from laplasd_indexer.search.snippets import best_snippet, telling_heading
from laplasd_indexer.search.tree import ANYTHING, sought
from laplasd_indexer.syntax import paths

LOW_RANK = 0.25
GUESS = 0.5  # the most that a guess scores, against the last hit before it


class _Found(NamedTuple):
    entity: str
    score: float
    candidate: Candidate
    piece: Span | None
    matched: Matched
    finder: Finder


class Finding:
    def __init__(
        self, graph: Graph, corpus: Corpus, query: str, sort: Sort | None, *, any_word: bool
    ) -> None:
        self._graph, self._corpus, self._any_word = graph, corpus, any_word
        self._wanted = read_query(query, operators=not any_word)
        self._sort = self._wanted.sort or sort or "relevance"
        self._regex_budget = RegexBudget()
        self._keep: Callable[[str], bool] = lambda _: True

    def hits(self, k: int, offset: int) -> Hits:
        answer = Hits([], list(self._wanted.notices))
        if self._wanted.tree == ANYTHING and self._sort == "relevance":
            return answer
        try:
            for found in islice(self._found(offset + k), offset, offset + k):
                answer.cards.append(self._hit(found))
        except (TimeoutError, MemoryError):
            answer.notices.append(
                f"The regex was stopped after {REGEX_SECONDS:g} seconds, so hits may be missing. "
                "Simplify it, or add a word or `path:` to the query."
            )
        return answer

    def best(self, k: int, keep: Callable[[str], bool]) -> list[_Found]:
        """Returns the best matches among the entities that `keep` accepts."""
        self._keep = keep
        return list(islice(self._found(k), k))

    def _found(self, expected: int) -> Iterator[_Found]:
        """Each entity once, at its best document."""
        seen: set[str] = set()
        last = 0.0
        for attempt in attempts(self._wanted, self._corpus, any_word=self._any_word):
            checker = Checker(self._graph, attempt.tree, self._regex_budget)
            finder, scale = None, None if seen else 1.0
            for score, candidate in self._ordered(attempt, checker, seen, expected):
                entity = self._entity(candidate)
                if entity is None or entity in seen:
                    continue
                fits, piece = checker.text_fits(candidate, entity)
                if fits:
                    seen.add(entity)
                    finder = finder or Finder(sought(attempt.tree), self._regex_budget)
                    if scale is None:
                        scale = min(1, GUESS * last / score) if score else 0
                    last = score * scale
                    yield _Found(entity, last, candidate, piece, attempt.matched, finder)
                candidate.forget_text()
            if seen and (attempt.is_final or self._sort != "relevance"):
                return

    def _ordered(self, attempt: Attempt, checker: Checker, seen: set[str], expected: int) -> Ranked:
        def weigh(candidate: Candidate) -> float:
            entity = self._entity(candidate)
            if entity is None or entity in seen or not checker.facts_fit(candidate, entity):
                return 0
            if not self._keep(entity):
                return 0
            return LOW_RANK if self._ranks_low(candidate.path) else 1

        plan = Plan(self._corpus, attempt.tree, attempt.typed, self._wanted.text)
        if self._sort == "relevance" and plan.groups:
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
                key=lambda each: date_of(self._graph, self._entity(each) or "") or undated,
                reverse=self._sort == "newest",
            )
        return ((0, candidate) for candidate in found)

    def _entity(self, candidate: Candidate) -> str | None:
        if self._graph.is_undone(candidate.path, candidate.line):
            return None
        if candidate.subject:
            return self._graph.resolver.denote(candidate.subject, candidate.path)
        return candidate.path

    def _ranks_low(self, path: str) -> bool:
        facts = self._graph.files.get(path)
        is_template = bool(facts and facts.is_template)
        return is_template or paths.is_listed(path, self._graph.settings.rank_lower)

    def _hit(self, found: _Found) -> Hit:
        document, finder = found.candidate.stored, found.finder
        piece = found.piece or telling_heading(document, finder)
        offset, text, highlights = best_snippet(document.text, document.body_start, finder, piece)
        has_lines = paths.is_note(document.path, self._graph.settings)
        line = document.line + document.text.count("\n", 0, offset) if has_lines else 1
        above = bisect_right(document.headings, line, key=lambda heading: heading.line)
        summary = structs.asdict(card(self._graph, found.entity))
        summary["line"] = line
        return Hit(
            **summary,
            found_in=document.path,
            score=round(found.score, 4),
            snippet=text,
            highlights=highlights,
            heading=document.headings[above - 1].text if above else None,
            page=document.page or None,
            matched=found.matched,
        )
