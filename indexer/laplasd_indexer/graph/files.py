"""Resolves a link to a file in the way that Obsidian does."""

from bisect import bisect_left, insort
from typing import NamedTuple

from laplasd_indexer.names import normalize_name
from laplasd_indexer.paths import LINK_ENDINGS, bucket, extension


class _Matches(NamedTuple):
    paths: list[str]  # sorted
    exact: str | None  # the one at that path from the root
    shortest: str | None


class FileIndex:
    """Every file of the vault, indexed by the last part of its name."""

    def __init__(self) -> None:
        self._by_bucket: dict[str, list[str]] = {}
        self._matches: dict[str, dict[str, _Matches]] = {}

    def add(self, path: str) -> str:
        """Adds a file, and returns the bucket of the names that may now resolve differently."""
        key = _bucket_of(path)
        insort(self._by_bucket.setdefault(key, []), path)
        self._matches.pop(key, None)
        return key

    def remove(self, path: str) -> str:
        key = _bucket_of(path)
        self._by_bucket[key].remove(path)
        if not self._by_bucket[key]:
            del self._by_bucket[key]
        self._matches.pop(key, None)
        return key

    def candidates(self, ref: str) -> list[str]:
        """Returns every file whose path ends with the link's target."""
        return self._matching(ref).paths

    def resolve(self, ref: str, source: str) -> str | None:
        """Returns the file that a link opens.

        That is the file at that path from the root, else one under the source's folder, else the
        one with the shortest path.
        """
        paths, exact, shortest = self._matching(ref)
        if exact or len(paths) < 2 or "/" not in source:
            return exact or shortest
        folder = source.rpartition("/")[0]
        nearby = paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]
        return _shortest(nearby, ref) or shortest

    def _matching(self, ref: str) -> _Matches:
        key = bucket(ref)
        if key not in self._by_bucket:
            return _Matches([], None, None)
        known = self._matches.setdefault(key, {})
        if ref not in known:
            known[ref] = _match(ref, self._by_bucket[key])
        return known[ref]


def _bucket_of(path: str) -> str:
    return bucket(path.rpartition("/")[2])


def _match(ref: str, paths: list[str]) -> _Matches:
    rooted = {path: "/" + normalize_name(path) for path in paths}
    endings = ("", *LINK_ENDINGS) if extension(ref) else (*LINK_ENDINGS, "")
    for ending in endings:
        tail = "/" + normalize_name(ref).removeprefix("/") + ending
        exact = [path for path in paths if rooted[path] == tail]
        matches = exact if ref[0] == "/" else [p for p in paths if rooted[p].endswith(tail)]
        if matches:
            return _Matches(matches, _shortest(exact, ref), _shortest(matches, ref))
    return _Matches([], None, None)


def _shortest(paths: list[str], ref: str) -> str | None:
    """Returns the shortest path. Of two that differ only in case, the link's spelling wins."""
    return min(paths, key=lambda path: (len(path), ref not in path, path), default=None)
