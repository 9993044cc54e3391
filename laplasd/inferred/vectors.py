"""Holds every section's vector in one matrix, and searches it for the nearest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from laplasd.inferred.encoder import Vector


class Embedded(Struct, array_like=True, gc=False):
    """One embedded section. It has a vector for each model, with a signed byte a dimension."""

    subject: str
    digest: bytes
    vectors: tuple[bytes, ...]


class EmbeddedNote(Struct, array_like=True, gc=False):
    digest: bytes
    models: str
    sections: list[Embedded]


class Place(NamedTuple):
    """The part of a file that is about one entity."""

    path: str
    subject: str


class Near(NamedTuple):
    """A section that is close in meaning to a query."""

    place: Place
    section: bytes  # its digest
    cosine: float


def packed(vector: Vector) -> bytes:
    return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))


class Vectors:
    """An immutable set of vectors, which any thread may search."""

    def __init__(self, notes: Mapping[str, EmbeddedNote]) -> None:
        grouped: dict[Place, list[Embedded]] = {}
        for path in sorted(notes):
            for section in notes[path].sections:
                grouped.setdefault(Place(path, section.subject), []).append(section)
        self.places = list(grouped)
        self._sections = [section for group in grouped.values() for section in group]
        self._bounds = np.cumsum([0, *map(len, grouped.values())])
        self._matrices = [
            np.frombuffer(b"".join(of_model), np.int8).reshape(len(of_model), -1)
            for of_model in zip(*(section.vectors for section in self._sections), strict=True)
        ]
        self._lengths = [
            np.sqrt(np.einsum("ij,ij->i", each, each, dtype=np.float32)) for each in self._matrices
        ]

    def cosines(self, question: list[Vector]) -> NDArray[np.float32]:
        """Returns the query's similarity to every section, with a row for each model."""
        models = zip(self._matrices, self._lengths, question, strict=True)
        return np.array([np.einsum("ij,j->i", rows, own) / length for rows, length, own in models])

    def nearest(self, question: list[Vector], count: int) -> list[Near]:
        """Returns the closest places, each at its best section, by the mean over the models."""
        if not self.places:
            return []
        cosines = self.cosines(question).mean(axis=0)
        best = np.maximum.reduceat(cosines, self._bounds[:-1])
        found = []
        for number in np.argsort(-best, kind="stable")[:count]:
            start, end = self._bounds[number : number + 2]
            section = self._sections[start + int(cosines[start:end].argmax())]
            found.append(Near(self.places[number], section.digest, float(best[number])))
        return found

    def centre(self, path: str) -> list[Vector] | None:
        """Returns the mean of a note's vectors, for each model."""
        if (place := Place(path, "")) not in self.places:
            return None
        number = self.places.index(place)
        start, end = self._bounds[number : number + 2]
        models = zip(self._matrices, self._lengths, strict=True)
        sums = [(rows[start:end] / sizes[start:end, None]).sum(axis=0) for rows, sizes in models]
        return [np.asarray(each / np.linalg.norm(each), np.float32) for each in sums]
