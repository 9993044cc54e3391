"""SciFact (Wadden et al., 2020, as split by BEIR) as a vault, and nDCG@10 on it."""

import json
import lzma
import math
import re
import statistics
from pathlib import Path


def write_vault(data: Path, vault: Path) -> Path:
    """A note for each abstract, named by its title, in a folder named by its id."""
    with lzma.open(data / "corpus.jsonl.xz", "rt") as lines:
        for paper in map(json.loads, lines):
            name = re.sub(r'[\\/:*?"<>|#^\[\]]', " ", paper["title"]).strip(" .")
            name = name.encode()[:240].decode(errors="ignore")
            (vault / paper["id"]).mkdir(parents=True)
            (vault / paper["id"] / f"{name}.md").write_text(paper["text"])
    return vault


def claims(data: Path, split: str) -> tuple[list[str], list[set[str]]]:
    rows = list(map(json.loads, (data / f"queries-{split}.jsonl").read_text().splitlines()))
    return [row["query"] for row in rows], [set(row["relevant"]) for row in rows]


def ndcg(found: list[list[str]], relevant: list[set[str]]) -> float:
    ids = [[path.split("/")[0] for path in paths] for paths in found]
    return graded_ndcg(ids, [dict.fromkeys(wanted, 1) for wanted in relevant])


def graded_ndcg(found: list[list[str]], grades: list[dict[str, int]]) -> float:
    """Returns the mean nDCG@10. A name counts only where it first stands in a ranking."""

    def one(names: list[str], wanted: dict[str, int]) -> float:
        left = dict(wanted)
        gains = [left.pop(name, 0) for name in names]
        return _gain(gains) / _gain(sorted(wanted.values(), reverse=True))

    return statistics.mean(one(*each) for each in zip(found, grades, strict=True))


def _gain(grades: list[int]) -> float:
    return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:10]))
