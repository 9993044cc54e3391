"""A small link predictor: fixed rounds of message passing, and one hidden layer on top.

It learns to find links that were hidden from it, among this vault's own. It is seeded, and knows
nothing of notes: only numbered nodes, their words, and their links.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]

HIDDEN, STEPS, RATE, DECAY = 12, 250, 0.02, 0.01
ROUNDS, HIDDEN_SHARE = 4, 0.15
SOURCES, NEGATIVES, BLOCK = 120, 100, 20
MIN_LINKS = 30  # with fewer there is nothing to learn from
NEGATIVE_ODDS = 10  # a confidence compares a pair with this many unlinked ones


class Node(NamedTuple):
    name: Sequence[str]  # its terms
    words: dict[str, int]
    folder: str


class Texts:
    """The nodes' words, as TF-IDF vectors."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        numbers: dict[str, int] = {}
        named = [dict.fromkeys(node.name, 1) for node in nodes]
        said = [node.words | {t: node.words.get(t, 0) + 3 for t in node.name} for node in nodes]
        counts = _matrix(said, numbers)
        names = _matrix(named, numbers)
        names.resize(counts.shape)
        rarity = np.log((1 + len(nodes)) / (0.5 + counts.getnnz(axis=0)))
        self.present = counts.sign()
        counts.data = 1 + np.log(counts.data)
        weighed = counts.multiply(rarity).tocsr()
        self.vectors = _by_row(weighed, np.sqrt(_sums(weighed.power(2))))
        names = names.multiply(rarity).tocsr()
        self.names = _by_row(names, _sums(names))
        self.folders = np.unique([node.folder for node in nodes], return_inverse=True)[1]

    def likeness(self, sources: Array) -> Array:
        return np.asarray((self.vectors[sources] @ self.vectors.T).todense())


class Links:
    """The graph, as a sparse adjacency matrix."""

    def __init__(self, count: int, pairs: Array) -> None:
        self.pairs = pairs.reshape(-1, 2)
        rows, columns = np.concatenate([self.pairs, self.pairs[:, ::-1]]).T
        self.joined = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (count, count))
        self.degrees = _sums(self.joined)
        self.mean = _by_row(self.joined, self.degrees)

    def adamic_adar(self, sources: Array) -> Array:
        through = _by_row(self.joined, np.log(np.maximum(self.degrees, 2)))
        return np.asarray((self.joined[sources] @ through).todense())


class Predictor:
    def __init__(self, texts: Texts, links: Links, seed: int = 0) -> None:
        self._texts, self._links = texts, links
        self._weights: list[Array] | None = None
        if len(links.pairs) >= MIN_LINKS:
            rng = np.random.default_rng(seed)
            rounds = [self._examples(rng) for _ in range(ROUNDS)]
            features, linked = (np.concatenate(each) for each in zip(*rounds, strict=True))
            self._centre, self._spread = features.mean(axis=0), features.std(axis=0) + 1e-3
            self._weights = _trained((features - self._centre) / self._spread, linked, rng)

    def confidences(self, sources: Array) -> Array:
        """Scores a link from each source to every node. Existing links and loops score 0."""
        features = _features(self._texts, self._links, sources)
        if self._weights is None:
            odds = 10 * features[..., 0] + 2 * features[..., 4] - 2.5
        else:
            odds = _forward((features - self._centre) / self._spread, self._weights)[1]
        found = _sigmoid(odds) * (self._links.joined[sources].toarray() == 0)
        found[np.arange(len(sources)), sources] = 0
        return np.asarray(found)

    def _examples(self, rng: np.random.Generator) -> tuple[Array, Array]:
        whole, count = self._links, self._links.joined.shape[0]
        order = rng.permutation(len(whole.pairs))
        hidden, shown = np.split(whole.pairs[order], [int(HIDDEN_SHARE * len(order))])
        links, wanted = Links(count, shown), Links(count, hidden).joined
        sources = rng.permutation(np.unique(hidden))[:SOURCES]
        rows, linked = [], []
        for start in range(0, len(sources), BLOCK):
            block = sources[start : start + BLOCK]
            for source, features in zip(block, _features(self._texts, links, block), strict=True):
                others = np.setdiff1d(np.arange(count), [source, *whole.joined[source].indices])
                # Half are near misses, since only those are hard to tell from a link.
                nearness = features[others, 0] + features[others, 4]
                near = others[np.argsort(-nearness, kind="stable")[: NEGATIVES // 2]]
                negatives = np.union1d(near, rng.permutation(others)[:NEGATIVES])
                rows += [features[wanted[source].indices], features[negatives]]
                linked += [np.ones(wanted[source].nnz), np.zeros(len(negatives))]
        return np.concatenate(rows), np.concatenate(linked)


def _features(texts: Texts, links: Links, sources: Array) -> Array:
    """Returns an array that is indexed by source, node and feature."""
    mean, own = links.mean, texts.likeness(sources)
    around = np.asarray(((mean[sources] @ texts.vectors) @ texts.vectors.T).todense())
    two = mean[sources] @ mean
    columns = [
        own,
        own @ mean.T,
        around,
        around @ mean.T,
        np.log1p(links.adamic_adar(sources)),
        np.sqrt(two.toarray()),
        np.sqrt((two @ mean).toarray()),
        (texts.present[sources] @ texts.names.T).toarray() ** 2,
        (texts.names[sources] @ texts.present.T).toarray() ** 2,
        texts.folders[sources, None] == texts.folders,
        np.broadcast_to(np.log1p(links.degrees), own.shape),
        np.broadcast_to(np.log1p(links.degrees[sources, None]), own.shape),
    ]
    return np.stack(columns, axis=-1, dtype=np.float32)


def _forward(features: Array, weights: list[Array]) -> tuple[Array, Array]:
    into, bias, out, straight, offset = weights
    hidden = np.tanh(features @ into + bias)
    return hidden, hidden @ out + features @ straight + offset


def _trained(features: Array, linked: Array, rng: np.random.Generator) -> list[Array]:
    """Returns the weights that minimise a weighted logistic loss, found with Adam."""
    size = features.shape[1]
    shapes = [(size, HIDDEN), (HIDDEN,), (HIDDEN,), (size,), (1,)]
    weights = [rng.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]
    first, second = ([np.zeros_like(each) for each in weights] for _ in range(2))
    positives = linked.sum()
    counts = np.where(linked, 1 / positives, NEGATIVE_ODDS / max(1, len(linked) - positives))
    for step in range(1, STEPS + 1):
        hidden, odds = _forward(features, weights)
        error = ((_sigmoid(odds) - linked) * counts).astype(np.float32)
        back = error[:, None] * weights[2] * (1 - hidden**2)
        slopes = [
            features.T @ back,
            back.sum(axis=0),
            error @ hidden,
            error @ features,
            error.sum(),
        ]
        for weight, slope, mean, square in zip(weights, slopes, first, second, strict=True):
            slope = slope + DECAY * weight
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            weight -= RATE * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return weights


def _sigmoid(odds: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))


def _matrix(rows: Sequence[dict[str, int]], numbers: dict[str, int]) -> Any:
    columns = [numbers.setdefault(term, len(numbers)) for row in rows for term in row]
    values = np.array([count for row in rows for count in row.values()], np.float64)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_matrix((values, columns, starts), (len(rows), max(1, len(numbers))))


def _sums(matrix: Any) -> Array:
    return np.asarray(matrix.sum(axis=1)).ravel()


def _by_row(matrix: Any, divisors: Array) -> Any:
    return (sparse.diags(1 / np.maximum(divisors, 1e-9)) @ matrix).tocsr()
