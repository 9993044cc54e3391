"""Lookup tables for the graph, from which one file's rows can be removed when it changes."""

from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Row = TypeVar("Row")


class ByFile(Generic[Key, Row]):
    """Rows under a key, grouped by the file that supplied them."""

    def __init__(self) -> None:
        self._rows: dict[Key, dict[str, list[Row]]] = {}

    def add(self, key: Key, path: str, row: Row) -> None:
        self._rows.setdefault(key, {}).setdefault(path, []).append(row)

    def remove(self, key: Key, path: str) -> None:
        by_path = self._rows.get(key)
        if by_path is not None and by_path.pop(path, None) is not None and not by_path:
            del self._rows[key]

    def rows(self, key: Key) -> list[tuple[str, Row]]:
        """Returns each (path, row) under a key, in path order and then in the order of adding."""
        by_path = self._rows.get(key)
        return [(path, row) for path in sorted(by_path) for row in by_path[path]] if by_path else []

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[Key]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def discard(table: dict[Key, set[Row]], key: Key, row: Row) -> None:
    """Removes a row from a table of sets, and its key if no row is left."""
    rows = table.get(key)
    if rows is not None:
        rows.discard(row)
        if not rows:
            del table[key]
