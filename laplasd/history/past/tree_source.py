"""The vault as one commit holds it."""

import os

from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.trees import (
    EMPTY_TREE,
    EXECUTABLE,
    FILE,
    Version,
    differences,
    entry_at,
    tree_of,
)
from laplasd_indexer.source import Listing
from laplasd_indexer.syntax.paths import is_invisible


class TreeSource:
    def __init__(
        self, contents: Contents, commit: str | None, earlier: "TreeSource | None" = None
    ) -> None:
        """With an `earlier` one, only the folders that differ from it are read."""
        store, prefix = contents.store, contents.repository.prefix
        folder = entry_at(store, tree_of(store, commit), prefix.rstrip("/")) if commit else None
        self._contents = contents
        self.tree: str = folder.blob if folder else EMPTY_TREE
        self.digests: dict[str, bytes] = earlier.digests if earlier else {}
        base = earlier.tree if earlier else EMPTY_TREE
        if base != self.tree:
            self.digests = dict(self.digests)
            for path, _, new in differences(store, base, self.tree):
                self.digests.pop(path, None)
                if (
                    new
                    and new.mode in (FILE, EXECUTABLE)
                    and not is_invisible(path)
                    and _is_utf8(path)
                ):
                    self.digests[path] = bytes.fromhex(new.blob)
            contents.conversions(
                [prefix + path for path in self.digests]
            )  # one call to git, not one a file

    def scan(self, path: str) -> Listing:
        return Listing(
            {each: None for each in self.digests if not path or f"{each}/".startswith(f"{path}/")}
        )

    def read(self, path: str, limit: int) -> bytes:
        if path not in self.digests:
            raise FileNotFoundError(path)
        try:
            version = Version(FILE, self.digests[path].hex())
            return self._contents.read(self._contents.repository.prefix + path, version)[:limit]
        except HistoryError as error:
            raise OSError(0, error.reason.rstrip(".")) from error


def _is_utf8(path: str) -> bool:
    return path.isascii() or os.fsencode(path).decode(errors="replace") == path
