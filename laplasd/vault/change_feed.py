"""Remembers the latest changes to the index, for HTTP clients that long-poll with `wait`."""

import threading
from collections import deque

MAX_NOTICE_PATHS = 1000
KEPT_REVISIONS = 256


class ChangeFeed:
    """The paths that changed in each recent revision of the index."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, list[str]]] = deque()
        self._last_dropped = 0  # the last revision whose paths are no longer known
        self._changed = threading.Condition()
        self._is_closed = False

    def record(self, revision: int, paths: list[str]) -> None:
        with self._changed:
            self._recent.append((revision, paths[: MAX_NOTICE_PATHS + 1]))
            if len(self._recent) > KEPT_REVISIONS:
                self._last_dropped = self._recent.popleft()[0]
            self._changed.notify_all()

    def since(self, after: int, timeout: float) -> tuple[int, list[str], bool]:
        """Waits for a revision later than `after`.

        Returns the latest revision, the paths changed since `after`, and whether any were left out.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._is_closed or self._latest() > after, timeout)
            paths = sorted({p for revision, each in self._recent if revision > after for p in each})
            has_more = after < self._last_dropped or len(paths) > MAX_NOTICE_PATHS
            return max(after, self._latest()), paths[:MAX_NOTICE_PATHS], has_more

    def close(self) -> None:
        """Wakes every waiting client, since the daemon is stopping."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _latest(self) -> int:
        return self._recent[-1][0] if self._recent else 0
