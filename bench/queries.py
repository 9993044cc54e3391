"""Draws a wide set of distinct queries from a vault's own text, so that no query repeats."""

import random
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from laplasd_indexer.search.analysis import UNSPACED

NOTES_READ = 1500

_WORD = rf"[^\W\d_{UNSPACED}]{{2,}}"
_CJK = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_FRAMES = ("how do I {}?", "what is {}?", "where did I write about {}?")


def wide_set(vault: Path, each: int = 80, seed: int = 0) -> dict[str, list[str]]:
    """Returns up to `each` queries of every kind that the vault has text for."""
    rng = random.Random(seed)
    files = sorted(vault.rglob("*.md"))
    texts = [file.read_text() for file in rng.sample(files, min(NOTES_READ, len(files)))]
    frequency = Counter(
        word for text in texts for word in dict.fromkeys(re.findall(_WORD, text.lower()))
    )
    by_frequency = [word for word, _ in frequency.most_common()]

    def drawn(pattern: str) -> str:
        return str(rng.choice(re.findall(pattern, rng.choice(texts)) or [""]))

    def run_of(words: int) -> str:
        return drawn(rf"\b{_WORD}" + f" {_WORD}" * (words - 1) + r"\b")

    def half_typed() -> str:
        words = drawn(rf"\b(?:{_WORD} )?[^\W\d_{UNSPACED}]{{6,}}\b")
        return words[: -rng.randint(1, 3)]

    kinds: dict[str, Callable[[], str]] = {
        "common word": lambda: rng.choice(by_frequency[: 10 * each]),
        "rare word": lambda: rng.choice(by_frequency[10 * each :] or by_frequency),
        "two words": lambda: run_of(2),
        "three words": lambda: run_of(3),
        "phrase": lambda: (words := run_of(rng.randint(2, 3))) and f'"{words}"',
        "prefix": half_typed,
        "question": lambda: (words := run_of(3)) and rng.choice(_FRAMES).format(words),
        "CJK": lambda: drawn(f"{_CJK}{{2,4}}"),
    }
    seen = {""}
    queries: dict[str, list[str]] = {kind: [] for kind in kinds}
    for kind, draw in kinds.items():
        for _ in range(100 * each):
            if len(queries[kind]) < each and (query := draw()).lower() not in seen:
                seen.add(query.lower())
                queries[kind].append(query)
    return queries
