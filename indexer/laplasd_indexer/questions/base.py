"""What every question starts from: one revision's entities, and the text of its notes."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Self

from laplasd_indexer.errors import NotFound, QueryError, TooLarge
from laplasd_indexer.graph import cards, linking, lookup, matching, standing, why
from laplasd_indexer.graph.graph import Graph, GraphBuilder
from laplasd_indexer.search.chunks import Meaning
from laplasd_indexer.search.text_index import Corpus
from laplasd_indexer.settings import Flavor, Settings
from laplasd_indexer.source import NoFiles, Source
from laplasd_indexer.syntax.facts import Facts
from laplasd_indexer.syntax.masking import dialect_of
from laplasd_indexer.syntax.parse import decode
from laplasd_indexer.tree import Tree


class BaseView(Graph):
    """The part of a `View` that takes and gives entity keys. One thread may use it.

    It shares its tables with the graph that it shows, so it costs nothing to open.
    """

    def __init__(
        self,
        graph: Graph,
        corpus: Callable[[], Corpus],
        source: Source,
        problems: Mapping[str, str],
        revision: int,
        ready: bool,
    ) -> None:
        vars(self).update(vars(graph))
        self.source, self.revision, self.ready = source, revision, ready
        self.app_source = source  # has the apps' settings, which are today's in every version
        self.problems = problems  # by path, why a file's text is not indexed
        # Whoever opens the view may give it a model, by which passages are then found and ordered.
        self.meaning: Callable[[str], Meaning | None] = lambda _: None
        self.mask = ""  # what stands for a withheld value, if this view has any
        self._corpus = corpus
        self._trees: dict[str, Tree] = {}

    @classmethod
    def of(cls, files: Mapping[str, Facts], settings: Settings) -> Self:
        """Shows facts that come with no files, such as a pack's. It has no text to search."""
        graph = GraphBuilder(settings)
        graph.apply(files, set())
        return cls(graph, partial(Corpus, [], ()), NoFiles(), {}, 0, True)

    # From a name to an entity, and back
    find_entity = lookup.find_entity
    entities_named = lookup.entities_named
    knows = lookup.knows
    nearest_names = lookup.nearest_names
    similar_entities = lookup.similar_entities
    unique_name = lookup.unique_name
    by_label = cards.by_label

    # What is stated about an entity
    card = cards.card
    type_of = cards.type_of
    date_of = cards.date_of
    value_of = cards.value_of
    think_rows = cards.think_rows

    # How far it holds
    flags = standing.flags
    status = standing.status
    confidence = standing.confidence
    losses = standing.losses
    successors = standing.successors
    open_entities = standing.open_entities
    days_decayed = standing.days_decayed
    is_decision = standing.is_decision
    is_forgotten = standing.is_forgotten
    is_ephemeral = standing.is_ephemeral
    is_a_persons = standing.is_a_persons
    is_waiting = standing.is_waiting
    writers = standing.writers

    # What it is joined to
    backlinks = linking.backlinks
    linked_with = linking.linked_with
    neighbours = linking.neighbours
    members_of = matching.members_of
    suggested = why.suggested
    find_suggestion = why.find_suggestion

    @property
    def corpus(self) -> Corpus:
        return self._corpus()

    def languages(self) -> dict[str, float]:
        """Returns each language's share of the notes, by its ISO 639-1 code, the largest first."""
        return dict(self.corpus.languages)

    @property
    def flavor(self) -> Flavor:
        return self.settings.flavor

    def text(self, path: str) -> str:
        """Returns a file's text, or raises a `QueryError` that says why there is none."""
        try:
            data = self.source.read(path, self.settings.max_note_bytes + 1)
            if len(data) > self.settings.max_note_bytes:
                raise TooLarge(f"{path} is larger than `max_note_mb`. Open it in the editor.")
            return decode(data)
        except OSError as error:
            message = f"{path} is unavailable: {error.strerror}. See `laplasd status`."
            raise NotFound(message) from error
        except UnicodeDecodeError as error:
            raise QueryError(f"{path} is not UTF-8. Save it as UTF-8.") from error

    def text_or_nothing(self, path: str) -> str:
        """Returns a parsed file's text. One that has gone since it was indexed has none."""
        try:
            return self.text(path) if self.facts(path) else ""
        except QueryError:  # `status` will list it
            return ""

    def may_have_tasks(self, path: str) -> bool:
        return bool((facts := self.facts(path)) and facts.may_have_tasks)

    def tree(self, path: str) -> Tree:
        """Returns a parsed file's blocks, and keeps them for as long as this view is open."""
        if path not in self._trees:
            self._trees[path] = Tree(self.text_or_nothing(path), dialect_of(path, self.flavor))
        return self._trees[path]

    def line(self, path: str, number: int) -> str:
        """Returns one line of a parsed file, or nothing if it has no such line."""
        return "".join(self.tree(path).lines[number - 1 : number])
