"""Decides from their text whether two versions are of one note, where git's own guess is silent.

git sees no rename if the note also grew a lot, or if a new note took its old name in the same
commit. Both are everyday events, since a note begins as `Untitled.md` and commits are batched.
The same rules serve for changes that are not committed yet.
"""

from collections.abc import Callable
from functools import cache

from laplasd.history.past.git_log import FileChange
from laplasd_indexer.paths import has_note_extension

RELATED = 0.5  # the share of the shorter version that two versions of one note have in common
CARRIED_OVER = 0.8  # the share of a note's text that a rename keeps
MAX_PAIRS = 10_000  # of added and changed notes in one commit; past it, git's guess stands


def distinct_lines(data: bytes) -> set[bytes]:
    return set(map(bytes.strip, data.splitlines()))


def share_kept(old: set[bytes], new: set[bytes]) -> float:
    """Returns how much of the old text the new one has. An empty note resembles nothing."""
    return sum(map(len, old & new)) / max(1, sum(map(len, old)))


class Similarity:
    """Compares blobs by their lines. It keeps what it reads, so use one for each commit."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._lines = cache(lambda blob: distinct_lines(read(blob)))

    def are_related(self, one: str, other: str) -> bool:
        lines, others = self._lines(one), self._lines(other)
        return max(share_kept(lines, others), share_kept(others, lines)) >= RELATED

    def with_renames(self, files: list[FileChange]) -> list[FileChange]:
        """Rewrites an added note as a rename if it has the text that another note just lost."""
        notes = [each for each in files if has_note_extension(each.path) and not each.from_path]
        added = {each.path: each for each in notes if not each.old}
        changed = [each for each in notes if len(each.old) == 1] if added else []
        by_path, by_blob = {each.path: each for each in files}, {e.new: e for e in added.values()}

        def rename(source: FileChange, target: FileChange) -> None:
            del added[target.path]
            by_path[target.path] = target._replace(from_path=source.path, old=source.old)
            by_path[source.path] = source._replace(old=[])

        for source in changed:
            if not source.new and source.old[0] in by_blob:
                rename(source, by_blob.pop(source.old[0]))
        changed = [each for each in changed if by_path[each.path].old]
        for source in changed if len(added) * len(changed) <= MAX_PAIRS else ():
            (old,) = source.old
            if added and not (source.new and self.are_related(old, source.new)):
                lost = self._lines(old)
                share, target = max(
                    (share_kept(lost, self._lines(e.new)), e) for e in added.values()
                )
                if share >= CARRIED_OVER:
                    rename(source, target)
        return [each for each in by_path.values() if each.old or each.new]
