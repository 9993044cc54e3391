"""Turns a text into an embedding vector, with ONNX Runtime."""

from pathlib import Path
from typing import Any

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

    def document(self, text: str) -> Vector:
        return self._vector(self._recipe.document + text)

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
        pooled = states[0] if self._recipe.by_first_token else states.mean(axis=0)
        return np.asarray(pooled / np.linalg.norm(pooled), np.float32)


def _tokenizer(file: Path, max_tokens: int) -> Any:
    """Returns a tokenizer that cuts long texts short, and pads none."""
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(file))
    if tokenizers.__version__.startswith("0."):  # transformers, in the `convert` extra, needs it
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        return tokenizer
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=max_tokens)
    return tokenizer.compile()
