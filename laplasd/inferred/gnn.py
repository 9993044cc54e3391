"""The `gnn` layer: trains the link predictor on this vault, and keeps its best guesses."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from laplasd.inferred.layer import Layer, low_priority, text_of
from laplasd.inferred.predictor import BLOCK, Array, Links, Node, Predictor, Texts
from laplasd.inferred.rows import LIKELY, Row, edge_row
from laplasd.vault import Vault
from laplasd_indexer import View
from laplasd_indexer.names import WIKILINK, members, path_of
from laplasd_indexer.notes import UNNAMED_ROLE
from laplasd_indexer.paths import OVERRIDES
from laplasd_indexer.query import terms

MAX_WORDS, MAX_TEXT = 150, 50_000  # of a note
SURVEYED = 200  # entities whose best guess is kept ready

# Without its links, a text cannot give away the ones that training hides.
_LINK = re.compile(rf"{WIKILINK.pattern}|\[[^\[\]\n]*\]\([^()\n]*\)|https?://\S+")


class WordCounts(Struct, array_like=True, gc=False):
    """The commonest words of one version of a note, with their counts."""

    digest: bytes
    words: dict[str, int]


class _Trained(NamedTuple):
    entities: list[str]
    predictor: Predictor
    best: list[tuple[float, str, str]]


class Gnn(Layer[WordCounts]):
    name = "gnn"
    model = "link predictor"

    def __init__(self, vault: Vault) -> None:
        super().__init__(vault, WordCounts)
        self._trained: _Trained | None = None
        self._revision: int | None = None  # of the index, as it was trained on

    def pending(self) -> int:
        is_current = self._revision == self._vault.index.revision
        return max(len(self._stale()), int(not is_current and self._vault.socket is not None))

    def rows(self, view: View, entity: str | None, k: int) -> Iterator[Row]:
        """Yields the likeliest links of one entity or of the vault, as of the last training."""
        if (trained := self._trained) is None:
            return
        guesses = trained.best if entity is None else []
        if entity in trained.entities:
            row = trained.predictor.confidences(np.array([trained.entities.index(entity)]))[0]
            best = np.argsort(-row, kind="stable")[:k]
            guesses = [(float(row[n]), entity, trained.entities[n]) for n in best if row[n] > 0]
        for confidence, one, other in guesses:
            if view.exists(one) and view.exists(other):
                yield edge_row(view, (one, other), UNNAMED_ROLE, confidence, "gnn")

    def _work(self) -> None:
        index = self._vault.index
        with self._work_lock:
            if self._revision == (revision := index.revision):
                return
            changes = {}
            for path, digest in self._stale().items():
                self._check_open()
                with index.view() as view:
                    text = text_of(view, path)
                changes[path] = WordCounts(digest, words_in(text))
            self._overlay.store(changes)
            self._forget_deleted()
            if self._trained and changes.keys() == {OVERRIDES}:
                self._revision = revision  # a verdict on one guess leaves the others as they were
                return
            with index.view() as view:
                words = {path: note.words for path, note in self._overlay.records.items()}
                entities, nodes, pairs = as_nodes(view, words)
                thoughts = [n for n, e in enumerate(entities) if view.folded(e).is_knowing]
            with low_priority(1) as pool:
                self._trained = pool.submit(_train, entities, nodes, pairs, thoughts).result()
            self._revision = revision


def words_in(text: str) -> dict[str, int]:
    return dict(Counter(terms.__wrapped__(_LINK.sub(" ", text[:MAX_TEXT]))).most_common(MAX_WORDS))


def as_nodes(
    view: View, words: Mapping[str, dict[str, int]]
) -> tuple[list[str], list[Node], Array]:
    """Returns the entities, a node for each, and the linked pairs as positions in that list."""
    joined = view.neighbours()
    entities = sorted(
        entity
        for entity in joined
        if not ((facts := view.facts(entity)) and facts.is_template)
        and not view.is_forgotten(entity)
    )
    numbers = {entity: number for number, entity in enumerate(entities)}
    nodes = [
        Node(
            terms.__wrapped__(view.label(entity)),
            words[entity] if entity in words else _in_fields(view, entity),
            (path_of(entity) or "").rpartition("/")[0],
        )
        for entity in entities
    ]
    pairs = [
        (numbers[a], numbers[b])
        for a in entities
        for b in sorted(joined[a])
        if a < b and b in numbers
    ]
    return entities, nodes, np.array(pairs, np.int64).reshape(-1, 2)


def _in_fields(view: View, entity: str) -> dict[str, int]:
    values = [stated.field.value for stated in view.folded(entity).winners.values()]
    return words_in(" ".join(members(values)))


def _train(entities: list[str], nodes: list[Node], pairs: Array, thoughts: list[int]) -> _Trained:
    if not nodes:
        nodes, entities = [Node((), {}, "")], [""]
    links = Links(len(nodes), pairs)
    predictor = Predictor(Texts(nodes), links)
    by_degree = np.argsort(-links.degrees, kind="stable").tolist()
    surveyed = np.array(list(dict.fromkeys([*thoughts, *by_degree]))[:SURVEYED])
    best: dict[frozenset[int], tuple[float, str, str]] = {}
    for start in range(0, len(surveyed), BLOCK):
        block = surveyed[start : start + BLOCK]
        for source, row in zip(block, predictor.confidences(block), strict=True):
            if row[target := int(row.argmax())] >= LIKELY:
                guess = float(row[target]), entities[source], entities[target]
                best[frozenset((source, target))] = guess
    return _Trained(entities, predictor, sorted(best.values(), reverse=True))
