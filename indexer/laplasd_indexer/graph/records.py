"""Find the decision record that a number or a file name means."""

from collections.abc import Iterable
from os.path import commonprefix

from laplasd_indexer.graph.tables import ByFile
from laplasd_indexer.syntax.record_names import split_ref


class Records:
    """Every decision record, under each of its names."""

    def __init__(self) -> None:
        self._series: ByFile[str, str] = ByFile()  # by number or file name, each record's series

    def add(self, path: str, refs: Iterable[str]) -> None:
        for series, name in map(split_ref, refs):
            self._series.add(name, path, series)

    def remove(self, path: str, refs: Iterable[str]) -> None:
        for _, name in map(split_ref, refs):
            self._series.remove(name, path)

    def candidates(self, ref: str) -> list[str]:
        """The records that fit a ref. Those that name its series leave out those that name none."""
        wanted, name = split_ref(ref)
        rows = self._series.rows(name)
        in_series = [path for path, series in rows if not wanted or series == wanted]
        return in_series or [path for path, series in rows if not series]

    def resolve(self, ref: str, source: str) -> str | None:
        """The record that is nearest to `source`, and in its language. None if two are as near."""

        def nearness(path: str) -> tuple[int, bool, bool]:
            folders = [each.split("/")[:-1] for each in (path, source)]
            same_language = path.split(".")[-2:] == source.split(".")[-2:]  # as in `003.fr.md`
            return len(commonprefix(folders)), folders[0] == folders[1], same_language

        wanted, name = split_ref(ref)
        fitting = {
            path for path, series in self._series.rows(name) if series in (wanted, "") or not wanted
        }
        ranked = sorted(((nearness(path), path) for path in fitting - {source}), reverse=True)
        if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
            return None
        return ranked[0][1]
