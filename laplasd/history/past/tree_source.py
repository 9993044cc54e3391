"""Serves the vault's files as one commit holds them."""

from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.trees import EMPTY_TREE, FILE, Version, folder_at, tree_of
from laplasd_indexer import Listing
from laplasd_indexer.paths import is_invisible, is_within

# After this many reads, git is asked once which files it converts, and no longer for each file.
SINGLE_READS = 10


class BlobSource:
    """A `Source` whose files are blobs. `digests` has each file's blob id, by path."""

    def __init__(self, contents: Contents, digests: dict[str, bytes]) -> None:
        self.digests = digests
        self._contents = contents
        self._reads = 0

    def scan(self, path: str) -> Listing:
        return Listing({each: None for each in self.digests if is_within(each, path)})

    def read(self, path: str, limit: int) -> bytes:
        if path not in self.digests:
            raise FileNotFoundError(path)
        prefix = self._contents.repository.prefix
        self._reads += 1
        try:
            if self._reads == SINGLE_READS:
                self._contents.conversions([prefix + each for each in self.digests])
            version = Version(FILE, self.digests[path].hex())
            return self._contents.read(prefix + path, version)[:limit]
        except HistoryError as error:
            raise OSError(0, error.reason.rstrip(".")) from error


class TreeSource(BlobSource):
    """The files of a commit. With an `earlier` source, only what differs from that is listed."""

    def __init__(
        self, contents: Contents, commit: str | None, earlier: "TreeSource | None" = None
    ) -> None:
        store, prefix = contents.store, contents.repository.prefix
        self.tree: str = folder_at(store, tree_of(store, commit), prefix) if commit else EMPTY_TREE
        # The earlier tree is gone if history was rewritten and pruned since.
        base, digests = (
            (earlier.tree, earlier.digests)
            if earlier and earlier.tree in store
            else (EMPTY_TREE, {})
        )
        if base != self.tree:
            digests = _updated(digests, contents, base, self.tree)
        super().__init__(contents, digests)


def _updated(digests: dict[str, bytes], contents: Contents, old: str, new: str) -> dict[str, bytes]:
    """Applies the difference between two trees. git compares them several times faster than we."""
    output = contents.repository.git("diff-tree", "-r", "-z", "--raw", "--no-renames", old, new)
    fields, digests = output.split(b"\0"), dict(digests)
    for details, name in zip(fields[::2], fields[1::2], strict=False):
        try:
            path = name.decode()
        except UnicodeDecodeError:  # the live index skips such a file too
            continue
        _, mode, _, blob, _ = details.split()
        if mode.startswith(b"100") and (path in digests or not is_invisible(path)):
            digests[path] = bytes.fromhex(blob.decode())
        else:
            digests.pop(path, None)
    return digests
