"""Find the decision record that a number or a file name means."""

from collections.abc import Iterable

from laplasd_indexer.graph.tables import ByFile
from laplasd_indexer.paths import ancestors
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

    def candidates(self, ref: str) -> set[str]:
        """The records with that name or number, in the same series or in one that has no name."""
        wanted, name = split_ref(ref)
        return {
            path for path, series in self._series.rows(name) if wanted in ("", series) or not series
        }

    def resolve(self, ref: str, source: str) -> str | None:
        """The record that is nearest to `source`, and in its language. None if two are as near."""

        def nearness(path: str) -> tuple[int, bool, bool]:
            its, own = (set(ancestors(each)) for each in (path, source))
            same_language = path.split(".")[-2:] == source.split(".")[-2:]  # as in `003.fr.md`
            return len(its & own), its == own, same_language

        ranked = sorted(
            ((nearness(path), path) for path in self.candidates(ref) - {source}), reverse=True
        )
        if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
            return None
        return ranked[0][1]
