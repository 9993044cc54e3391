"""Counts which entities were recalled together on this device since the last consolidation."""

import json
import logging
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

from laplasd.system import filesystem, locations

log = logging.getLogger(__name__)

CARDS_COUNTED = 5  # of a recall's best cards
MAX_BYTES = 5_000_000


def count(root: str, ids: Sequence[str]) -> None:
    """Notes that these entities were recalled together. The query is never stored."""
    try:
        locations.make_private(locations.state_folder(root))
        with open(_file(root), "a", encoding="ascii") as file:
            if len(ids) > 1 and file.tell() < MAX_BYTES:
                file.write(json.dumps(ids[:CARDS_COUNTED]) + "\n")
    except OSError as error:  # the recall itself is unharmed
        log.warning("cannot count a recall: %s", error)


def take(root: str) -> Counter[tuple[str, str]]:
    """Returns the counts so far. Until `forget_taken` is called, it returns the same ones."""
    taken = f"{_file(root)}.taken"
    pairs: Counter[tuple[str, str]] = Counter()
    with suppress(FileNotFoundError):
        if not os.path.exists(taken):
            os.rename(_file(root), taken)
        with open(taken, "rb") as lines:
            for line in lines:
                with suppress(ValueError):
                    pairs.update(combinations(sorted(json.loads(line)), 2))
    return pairs


def forget_taken(root: str) -> None:
    filesystem.remove(f"{_file(root)}.taken")


def _file(root: str) -> str:
    return f"{locations.state_folder(root)}/recalled.jsonl"
