"""The library's query interface: every question that one revision of the index can answer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec import structs

from laplasd_indexer import paths
from laplasd_indexer.errors import NotFound
from laplasd_indexer.graph import keys, standing
from laplasd_indexer.graph.cards import Card, ThinkRow, card, think_rows
from laplasd_indexer.graph.fold import Stated
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.linking import Links, degrees, links_of
from laplasd_indexer.graph.lint import Diagnostic, lint
from laplasd_indexer.graph.lookup import entities_meant, find_entity
from laplasd_indexer.graph.losses import losses
from laplasd_indexer.graph.matching import Criteria, by_label, matching, members_of
from laplasd_indexer.graph.why import relation
from laplasd_indexer.index import answers
from laplasd_indexer.index.excerpt import excerpt
from laplasd_indexer.index.finding import Search
from laplasd_indexer.index.matches import Matcher, MatchResult, OpenThings, TimesOf
from laplasd_indexer.index.tasks import (
    Which,
    date_notices,
    most_urgent_first,
    tasks_about,
    tasks_of,
)
from laplasd_indexer.index.why import WhyChain, why_chain
from laplasd_indexer.search.analysis import uncached_terms
from laplasd_indexer.search.corpus import Corpus
from laplasd_indexer.search.query import Sort, read_query
from laplasd_indexer.source import Source
from laplasd_indexer.syntax.vocabulary import SETTLED

MAX_ROWS = 5000


@dataclass(frozen=True)
class View:
    """Answers queries from one revision of the index.

    `entity` is a label, alias, id or path. A name that fits nothing raises `NotFound`, and one that
    fits several things `Ambiguous`. Relative dates count from `now`, which defaults to the clock.
    """

    graph: Graph
    _corpus: Callable[[], Corpus]
    source: Source
    _problems: Mapping[str, str]
    revision: int
    ready: bool

    @property
    def corpus(self) -> Corpus:
        return self._corpus()

    @property
    def flavor(self) -> str:
        return self.graph.settings.flavor

    def counts(self) -> tuple[int, int, int]:
        """Returns the numbers of notes, entities and edges."""
        return self.graph.note_count, self.graph.entity_count(), self.graph.edge_count()

    def unindexed(self) -> list[answers.Unindexed]:
        """Lists the files whose text is not indexed, each with the reason."""
        return [answers.Unindexed(*problem) for problem in sorted(self._problems.items())]

    def knows(self, entity: str) -> bool:
        """Tells whether the name fits exactly one entity."""
        return len(entities_meant(self.graph, entity)) == 1

    def find(
        self,
        query: str,
        k: int = 10,
        offset: int = 0,
        *,
        any_word: bool = False,
        sort: Sort | None = None,
        now: datetime | None = None,
    ) -> answers.Hits:
        """Searches the text. With `any_word`, operators are plain words and one word suffices."""
        search = Search(self.graph, self.corpus, query, sort, any_word=any_word, now=now)
        return search.hits(k, offset)

    def read(
        self, entity: str, heading: str | None = None, lines: tuple[int, int] | None = None
    ) -> answers.Text:
        """Returns a note's text: all of it, one section, or its first to last `lines`."""
        path = self._file_of(entity)
        if path is None:
            raise NotFound(f"“{entity}” has no note to read. `laplasd show` gives its fields.")
        return excerpt(self.source, path, self.graph.settings, heading, lines)

    def expand(self, entity: str) -> answers.Expanded:
        """Returns all that is stated about an entity, with the values that others override."""
        key = find_entity(self.graph, entity)
        folded = self.graph.folded(key)
        return answers.Expanded(
            card=card(self.graph, key, complete=True),
            sources=_written(folded.winners.values()),
            shadowed=_written(folded.shadowed),
            thinks=think_rows(self.graph, key),
            losses=losses(self.graph, key),
        )

    def links(self, entity: str) -> Links:
        """Returns a note's outgoing links and its backlinks."""
        is_statement_file = self.graph.files.get(entity) is not None
        return links_of(
            self.graph, entity if is_statement_file else find_entity(self.graph, entity)
        )

    def why(self, entity: str, depth: int = 6) -> WhyChain:
        """Returns what an entity came out of, up to `depth` steps back."""
        return why_chain(self.graph, self.source, find_entity(self.graph, entity), depth)

    def match(
        self,
        criteria: Criteria,
        limit: int = 200,
        *,
        now: datetime | None = None,
        times_of: TimesOf | None = None,
    ) -> MatchResult:
        """Lists the entities that meet the criteria. `times_of` replaces the disk's times."""
        matcher = Matcher(self.graph, self.source, now or datetime.now(), times_of)
        return matcher.entities(criteria, min(limit, MAX_ROWS))

    def tasks(
        self,
        criteria: Criteria,
        which: Which = "open",
        limit: int = 200,
        *,
        now: datetime | None = None,
        times_of: TimesOf | None = None,
    ) -> MatchResult:
        """Lists tasks. `where` and `sort` apply to each task, and other criteria to its note."""
        matcher = Matcher(self.graph, self.source, now or datetime.now(), times_of)
        return matcher.tasks(criteria, which, min(limit, MAX_ROWS))

    def open_questions(
        self, in_endeavor: str | None = None, *, limit: int = 200, now: datetime | None = None
    ) -> OpenThings:
        """Lists open questions, blockers and todos, and at most `limit` unticked tasks."""
        graph, today = self.graph, (now or datetime.now()).date()
        found = matching(graph, Criteria(flags=["open"], in_endeavor=in_endeavor))
        hosts = set(graph.statements.thinks)
        if in_endeavor:
            endeavor = find_entity(graph, in_endeavor)
            hosts &= members_of(graph, endeavor) | {endeavor}
            tasks = tasks_about(graph, self.source, endeavor, "open")
        else:
            notes = sorted(filter(graph.exists, graph.files))
            tasks = tasks_of(graph, self.source, notes, "open")
        thinks = [row for _, row in self._thinks(hosts) if _is_open(row)]
        urgent = most_urgent_first(tasks, today)[: min(limit, MAX_ROWS)]
        rows = [task.row(graph, today) for task in urgent]
        cards, notices = self._cards(found), date_notices(tasks)
        return OpenThings(cards, len(found), thinks[:MAX_ROWS], rows, len(tasks), notices)

    def conflicts(self, entity: str | None = None) -> answers.Conflicts:
        """Lists both sides of each unresolved contradiction, or what contradicts one entity."""
        graph = self.graph
        own = find_entity(graph, entity) if entity else None
        ends = [own] if own else {key.source for key in graph.edges() if key.role == "contradicts"}
        edges = sorted({key for end in ends for key in standing.contradictions(graph, end)})
        found = by_label(graph, {end for key in edges for end in key[::2] if end != own})
        relations = [relation(graph, key) for key in edges[:MAX_ROWS]]
        return answers.Conflicts(self._cards(found), len(found), relations)

    def thinks(
        self, query: str = "", k: int = 20, types: Sequence[str] = (), *, open_only: bool = False
    ) -> answers.Thinks:
        """Lists thinks (dated remarks), newest first.

        Each word must be in one or in its host's label.
        """
        wanted = {term for phrase in read_query(query).phrases for term in phrase}
        found = [
            (host, row)
            for host, row in self._thinks(self.graph.statements.thinks)
            if (not types or row.type in types)
            and (not open_only or _is_open(row))
            and wanted.issubset(uncached_terms(f"{row.host_label} {row.body}"))
        ]
        found.sort(key=lambda each: each[1].at or "", reverse=True)
        hosts = list(dict.fromkeys(host for host, _ in found[:k]))
        return answers.Thinks(self._cards(hosts), len(found), [row for _, row in found[:k]])

    def anchors(self, limit: int = 300) -> answers.Anchored:
        """Lists the entities that have the most links and edges."""
        ranked = sorted(degrees(self.graph).items(), key=lambda each: (-each[1], each[0]))
        return answers.Anchored(
            [
                answers.Anchor(**structs.asdict(card(self.graph, e)), degree=n)
                for e, n in ranked[:limit]
            ]
        )

    def lint(self, path: str | None = None) -> answers.Problems:
        """Lists the problems of the vault, of a folder or of a note."""
        found = lint(self.graph)
        found += (Diagnostic(each.path, 1, "unindexed", each.reason) for each in self.unindexed())
        if path := (path or "").removeprefix("./").strip("/"):
            if not any(
                f"{each}/".startswith(f"{path}/") for each in (*self.graph.files, *self._problems)
            ):
                path = self._file_of(path)
            found = [each for each in found if f"{each.path}/".startswith(f"{path}/")]
        return answers.Problems(sorted(found)[:MAX_ROWS], len(found))

    def _file_of(self, name: str) -> str | None:
        if name in self.graph.files and paths.is_note(name, self.graph.settings):
            return name
        return keys.path_of(find_entity(self.graph, name))

    def _cards(self, entities: list[str]) -> list[Card]:
        return [card(self.graph, entity) for entity in entities[:MAX_ROWS]]

    def _thinks(self, hosts: Iterable[str]) -> Iterator[tuple[str, ThinkRow]]:
        for host in by_label(self.graph, hosts):
            yield from ((host, row) for row in think_rows(self.graph, host))


def _written(values: Iterable[Stated]) -> list[answers.WrittenValue]:
    return [
        answers.WrittenValue(field.key, field.value, path, field.line) for path, field in values
    ]


def _is_open(think: ThinkRow) -> bool:
    if think.status:
        return think.status.lower() not in SETTLED
    return think.type in ("question", "todo")
