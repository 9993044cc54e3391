"""Every question that one revision of the index can answer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec import structs

from laplasd_indexer.errors import NotFound
from laplasd_indexer.graph import keys, standing
from laplasd_indexer.graph.cards import Card, ThinkRow, card, think_rows
from laplasd_indexer.graph.fold import Stated
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.graph.linking import Links, degrees, links_of
from laplasd_indexer.graph.lint import Diagnostic, lint
from laplasd_indexer.graph.lookup import entities_named, find_entity
from laplasd_indexer.graph.losses import losses
from laplasd_indexer.graph.matching import Criteria, by_label, matching, members_of
from laplasd_indexer.graph.why import WhyChain, relation, why_chain
from laplasd_indexer.index import answers
from laplasd_indexer.index.excerpt import excerpt
from laplasd_indexer.index.finding import Finding
from laplasd_indexer.index.tasks import Which, task_rows
from laplasd_indexer.search.analysis import terms
from laplasd_indexer.search.corpus import Corpus
from laplasd_indexer.search.query import Sort, read_query
from laplasd_indexer.source import Source
from laplasd_indexer.syntax import paths
from laplasd_indexer.syntax.vocabulary import SETTLED

MAX_ROWS = 5000


@dataclass(frozen=True)
class View:
    """`entity` is a label, alias, id or path. A name that fits none, or several, raises."""

    _graph: Graph
    _corpus: Callable[[], Corpus]
    _source: Source
    _problems: Mapping[str, str]
    revision: int
    ready: bool

    @property
    def flavor(self) -> str:
        return self._graph.settings.flavor

    def counts(self) -> tuple[int, int, int]:
        """Notes, entities and edges."""
        return self._graph.note_count, self._graph.entity_count(), self._graph.edge_count()

    def unindexed(self) -> list[answers.Unindexed]:
        return [answers.Unindexed(*problem) for problem in sorted(self._problems.items())]

    def knows(self, entity: str) -> bool:
        return len(entities_named(self._graph, entity)) == 1

    def find(
        self,
        query: str,
        k: int = 10,
        offset: int = 0,
        *,
        any_word: bool = False,
        sort: Sort | None = None,
    ) -> answers.Hits:
        """With `any_word`, the query is only words, and a hit needs but one of them."""
        return Finding(self._graph, self._corpus(), query, sort, any_word=any_word).hits(k, offset)

    def read(
        self, entity: str, heading: str | None = None, lines: tuple[int, int] | None = None
    ) -> answers.Text:
        path = self._file_of(entity)
        if path is None:
            raise NotFound(f"“{entity}” has no note to read. `laplasd show` gives its fields.")
        return excerpt(self._source, path, self._graph.settings, heading, lines)

    def expand(self, entity: str) -> answers.Expanded:
        key = find_entity(self._graph, entity)
        folded = self._graph.folded(key)
        return answers.Expanded(
            card=card(self._graph, key, complete=True),
            sources=_written(folded.winners.values()),
            shadowed=_written(folded.shadowed),
            thinks=think_rows(self._graph, key),
            losses=losses(self._graph, key),
        )

    def links(self, entity: str) -> Links:
        is_statement_file = self._graph.files.get(entity) is not None
        return links_of(
            self._graph, entity if is_statement_file else find_entity(self._graph, entity)
        )

    def why(self, entity: str, depth: int = 6) -> WhyChain:
        return why_chain(self._graph, find_entity(self._graph, entity), depth)

    def match(self, criteria: Criteria, limit: int = 200) -> answers.Matches:
        found = matching(self._graph, criteria)
        return answers.Matches(self._cards(found[:limit]), len(found))

    def tasks(self, criteria: Criteria, which: Which = "open", limit: int = 200) -> answers.Tasks:
        """Those in the notes that match."""
        found = list(task_rows(self._graph, self._source, matching(self._graph, criteria), which))
        shown = found[: min(limit, MAX_ROWS)]
        notes = list(dict.fromkeys(task.path for task in shown))
        return answers.Tasks(self._cards(notes), len(found), shown)

    def open_questions(self, in_endeavor: str | None = None) -> answers.Thinks:
        graph = self._graph
        found = matching(graph, Criteria(flags=["open"], in_endeavor=in_endeavor))
        hosts = set(graph.statements.thinks)
        if in_endeavor:
            endeavor = find_entity(graph, in_endeavor)
            hosts &= members_of(graph, endeavor) | {endeavor}
        thinks = [row for _, row in self._thinks(hosts) if _is_open(row)]
        return answers.Thinks(self._cards(found), len(found), thinks[:MAX_ROWS])

    def conflicts(self, entity: str | None = None) -> answers.Conflicts:
        """Both ends of every live contradiction, or what contradicts one entity."""
        graph = self._graph
        own = find_entity(graph, entity) if entity else None
        ends = [own] if own else {key.source for key in graph.edges() if key.role == "contradicts"}
        edges = sorted({key for end in ends for key in standing.contradictions(graph, end)})
        found = by_label(graph, {end for key in edges for end in key[::2] if end != own})
        relations = [relation(graph, key) for key in edges[:MAX_ROWS]]
        return answers.Conflicts(self._cards(found), len(found), relations)

    def thinks(
        self, query: str = "", k: int = 20, types: Sequence[str] = (), *, open_only: bool = False
    ) -> answers.Thinks:
        """Newest first. Each word of the query must be in a think or its host's label."""
        wanted = {term for phrase in read_query(query).phrases for term in phrase}
        found = [
            (host, row)
            for host, row in self._thinks(self._graph.statements.thinks)
            if (not types or row.type in types)
            and (not open_only or _is_open(row))
            and wanted.issubset(terms.__wrapped__(f"{row.host_label} {row.body}"))
        ]
        found.sort(key=lambda each: each[1].at or "", reverse=True)
        hosts = list(dict.fromkeys(host for host, _ in found[:k]))
        return answers.Thinks(self._cards(hosts), len(found), [row for _, row in found[:k]])

    def anchors(self, limit: int = 300) -> answers.Anchored:
        ranked = sorted(degrees(self._graph).items(), key=lambda each: (-each[1], each[0]))
        return answers.Anchored(
            [
                answers.Anchor(**structs.asdict(card(self._graph, e)), degree=n)
                for e, n in ranked[:limit]
            ]
        )

    def lint(self, path: str | None = None) -> answers.Problems:
        """For the vault, a folder or a note."""
        found = lint(self._graph)
        found += (Diagnostic(each.path, 1, "unindexed", each.reason) for each in self.unindexed())
        if path := (path or "").removeprefix("./").strip("/"):
            if not any(
                f"{each}/".startswith(f"{path}/") for each in (*self._graph.files, *self._problems)
            ):
                path = self._file_of(path)
            found = [each for each in found if f"{each.path}/".startswith(f"{path}/")]
        return answers.Problems(sorted(found)[:MAX_ROWS], len(found))

    def _file_of(self, name: str) -> str | None:
        if name in self._graph.files and paths.is_note(name, self._graph.settings):
            return name
        return keys.path_of(find_entity(self._graph, name))

    def _cards(self, entities: list[str]) -> list[Card]:
        return [card(self._graph, entity) for entity in entities[:MAX_ROWS]]

    def _thinks(self, hosts: Iterable[str]) -> Iterator[tuple[str, ThinkRow]]:
        for host in by_label(self._graph, hosts):
            yield from ((host, row) for row in think_rows(self._graph, host))


class InternalView(View):
    """A view that also exposes its parts, for laplasd's own features. It is not public."""

    @property
    def graph(self) -> Graph:
        return self._graph

    @property
    def source(self) -> Source:
        return self._source

    @property
    def corpus(self) -> Corpus:
        return self._corpus()


def _written(values: Iterable[Stated]) -> list[answers.WrittenValue]:
    return [
        answers.WrittenValue(field.key, field.value, path, field.line) for path, field in values
    ]


def _is_open(think: ThinkRow) -> bool:
    if think.status:
        return think.status.lower() not in SETTLED
    return think.type in ("question", "todo")
