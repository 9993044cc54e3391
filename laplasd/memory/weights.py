"""The weights between entities, which grow when the two are recalled together.

Each device counts its recalls until the next consolidation. That multiplies the gap between a
weight and 1 by a factor. Since multiplication is commutative, the files of several devices can be
read in any order.
"""

import json
import logging
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

import msgspec
from msgspec import Struct

from laplasd.changes.change import stamp
from laplasd.device import registry
from laplasd.system import filesystem, locations
from laplasd_indexer import View

FOLDER = "laplas/weights/"
STEP, FULL_COUNT = 0.1, 2
MAX_FILE = 20_000_000
CARDS_COUNTED = 5  # of a recall's best cards
MAX_COUNTS_FILE = 5_000_000

log = logging.getLogger(__name__)


class WeightRow(Struct, omit_defaults=True):
    """One line of a weights file: `a` and `b` were recalled together `n` times.

    A row with no `n` records that the note `a` was renamed to `b`.
    """

    op: str
    a: str
    b: str
    n: int = 0


class Weights:
    """The weights in one view. `lost` has the names in their files that denote nothing now."""

    def __init__(self, view: View) -> None:
        self._view = view
        undone = {
            operation.id
            for path, facts in view.with_operations().items()
            for operation in facts.operations
            if view.is_undone(path, operation.line)
        }
        rows = [row for row in _rows(view) if row.op not in undone]
        self._renamed = {row.a: row.b for row in rows if not row.n}
        entities = {name: self._entity(name) for row in rows for name in (row.a, row.b)}
        self.lost = {name for name, entity in entities.items() if entity is None}
        self._shares: dict[str, dict[str, list[float]]] = {}
        for row in rows:
            one, other = entities[row.a], entities[row.b]
            if row.n > 0 and one and other and one != other:
                for near, far in ((one, other), (other, one)):
                    self._shares.setdefault(near, {}).setdefault(far, []).append(share_left(row.n))

    def partners(self, entity: str) -> Iterable[str]:
        return self._shares.get(entity, ())

    def weight(self, one: str, other: str, unreinforced: float) -> float:
        shares = self._shares.get(one, {}).get(other, ())
        return 1 - (1 - unreinforced) * math.prod(sorted(shares))

    def _entity(self, name: str) -> str | None:
        """Follows recorded renames. A note that has only moved is also found by its file name."""
        names = [name]
        while names[-1] in self._renamed and self._renamed[names[-1]] not in names:
            names.append(self._renamed[names[-1]])
        found = map(self._view.entities_named, (*names, names[-1].rpartition("/")[2]))
        return next((entities[0] for entities in found if len(entities) == 1), None)


def share_left(count: int) -> float:
    return 1 - STEP * min(1, count / FULL_COUNT)


def appended(rows: Sequence[WeightRow], now: float) -> dict[str, str]:
    """Maps this device's file to the lines that record these rows."""
    path = f"{FOLDER}laplas-{registry.device_id()}-{stamp(now)[:7]}.jsonl"
    return {path: msgspec.json.Encoder().encode_lines(rows).decode()} if rows else {}


def _rows(view: View) -> Iterator[WeightRow]:
    for path in sorted(path for path in view.files if path.startswith(FOLDER)):
        with suppress(OSError):
            yield from _parser_of(path)(view.source.read(path, MAX_FILE))


@lru_cache(maxsize=256)
def _parser_of(path: str) -> Callable[[bytes], list[WeightRow]]:
    """Returns a parser that caches only the latest version of this file, which keeps growing."""
    return lru_cache(maxsize=1)(_parsed)


def _parsed(data: bytes) -> list[WeightRow]:
    rows = []
    for line in data.splitlines():
        with suppress(ValueError):  # a damaged line costs one step of one weight
            rows.append(msgspec.json.decode(line, type=WeightRow))
    return rows


def count_recall(root: str, ids: Sequence[str]) -> None:
    """Notes that these entities were recalled together. The query is never stored."""
    try:
        locations.make_private(locations.state_folder(root))
        with open(_counts_file(root), "a", encoding="ascii") as file:
            if len(ids) > 1 and file.tell() < MAX_COUNTS_FILE:
                file.write(json.dumps(ids[:CARDS_COUNTED]) + "\n")
    except OSError as error:  # the recall itself is unharmed
        log.warning("cannot count a recall: %s", error)


def take_counts(root: str) -> Counter[tuple[str, str]]:
    """Returns the counts so far. Until `forget_taken` is called, it returns the same ones."""
    taken = f"{_counts_file(root)}.taken"
    pairs: Counter[tuple[str, str]] = Counter()
    with suppress(FileNotFoundError):
        if not os.path.exists(taken):
            os.rename(_counts_file(root), taken)
        with open(taken, "rb") as lines:
            for line in lines:
                with suppress(ValueError):
                    pairs.update(combinations(sorted(json.loads(line)), 2))
    return pairs


def forget_taken(root: str) -> None:
    filesystem.remove(f"{_counts_file(root)}.taken")


def _counts_file(root: str) -> str:
    return f"{locations.state_folder(root)}/recalled.jsonl"
