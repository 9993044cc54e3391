"""Turns texts into embedding vectors with ONNX Runtime, and searches those for the nearest."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import onnxruntime
import tokenizers
from msgspec import Struct
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class _Recipe(Struct):
    """How texts are given to a model, and how its output is pooled."""

    query: str  # what the model expects before a question
    document: str
    by_first_token: bool
    max_tokens: int


class Encoder:
    """Runs the model in a folder that `models` has prepared. Any thread may call it."""

    def __init__(self, folder: Path) -> None:
        self._recipe = msgspec.json.decode((folder / "recipe.json").read_bytes(), type=_Recipe)
        self._tokenizer = _tokenizer(folder / "tokenizer.json", self._recipe.max_tokens)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]

    def query(self, text: str) -> Vector:
        return self._vector(self._recipe.query + text)

    def document(self, text: str) -> bytes:
        """Returns the vector as it is stored, with a signed byte a dimension."""
        vector = self._vector(self._recipe.document + text)
        return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))

    def _vector(self, text: str) -> Vector:
        """Embeds one text at a time, so that no vector depends on another text's padding."""
        ids = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        tokens = np.array([ids], np.int64)
        known = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        states = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        states = np.atleast_2d(states)  # some exports pool by themselves
        return _unit(states[0] if self._recipe.by_first_token else states.mean(axis=0))


def _unit(vector: Vector) -> Vector:
    return np.asarray(vector / np.linalg.norm(vector), np.float32)


def _tokenizer(file: Path, max_tokens: int) -> Any:
    """Returns a tokenizer that cuts long texts short, and pads none."""
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(file))
    if tokenizers.__version__.startswith("0."):  # transformers, in the `convert` extra, needs it
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        return tokenizer
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=max_tokens)
    return tokenizer.compile()


class Embedded(Struct, array_like=True, gc=False):
    """One embedded section. It has a vector for each model."""

    subject: str
    digest: bytes
    vectors: tuple[bytes, ...]


class EmbeddedNote(Struct, array_like=True, gc=False):
    digest: bytes
    models: str
    sections: list[Embedded]


class Near(NamedTuple):
    """A section that is close in meaning to a query."""

    path: str
    subject: str  # with `path`, it names the place: the part of a file that is about one entity
    section: bytes  # its digest
    cosine: float


class Vectors:
    """An immutable set of vectors, which any thread may search."""

    def __init__(self, notes: Mapping[str, EmbeddedNote]) -> None:
        self.notes = notes
        grouped: dict[tuple[str, str], list[Embedded]] = {}
        for path in sorted(notes):
            for section in notes[path].sections:
                grouped.setdefault((path, section.subject), []).append(section)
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

    def nearest(self, question: list[Vector], count: int) -> list[Near]:
        """Returns the closest places, each at its best section, by the mean over the models."""
        if not self.places:
            return []
        models = zip(self._matrices, self._lengths, question, strict=True)
        by_model = [np.einsum("ij,j->i", rows, own) / length for rows, length, own in models]
        cosines = np.mean(by_model, axis=0)
        best = np.maximum.reduceat(cosines, self._bounds[:-1])
        found = []
        for number in np.argsort(-best, kind="stable")[:count]:
            start, end = self._bounds[number : number + 2]
            section = self._sections[start + int(cosines[start:end].argmax())]
            path, subject = self.places[number]
            found.append(Near(path, subject, section.digest, float(best[number])))
        return found

    def like(self, path: str, count: int) -> list[Near]:
        """Returns the places that are closest to the mean of a note's vectors."""
        if (path, "") not in self.places:
            return []
        number = self.places.index((path, ""))
        start, end = self._bounds[number : number + 2]
        models = zip(self._matrices, self._lengths, strict=True)
        sums = [(rows[start:end] / sizes[start:end, None]).sum(axis=0) for rows, sizes in models]
        return self.nearest(list(map(_unit, sums)), count)
