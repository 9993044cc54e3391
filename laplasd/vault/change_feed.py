"""The latest changes to the index, for a client that asks instead of being told."""

import threading
from collections import deque

MAX_NOTICE_PATHS = 1000
KEPT = 256


class ChangeFeed:
    def __init__(self) -> None:
        self._recent: deque[tuple[int, list[str]]] = deque()
        self._forgotten = 0  # the last revision whose paths are no longer known
        self._arrival = threading.Condition()
        self._is_over = False

    def note(self, revision: int, paths: list[str]) -> None:
        with self._arrival:
            self._recent.append((revision, paths[: MAX_NOTICE_PATHS + 1]))
            if len(self._recent) > KEPT:
                self._forgotten = self._recent.popleft()[0]
            self._arrival.notify_all()

    def since(self, after: int, timeout: float) -> tuple[int, list[str], bool]:
        """Waits for a change. Gives its revision, the paths, and whether there were more."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._is_over or self._latest() > after, timeout)
            paths = sorted({p for revision, each in self._recent if revision > after for p in each})
            has_more = after < self._forgotten or len(paths) > MAX_NOTICE_PATHS
            return max(after, self._latest()), paths[:MAX_NOTICE_PATHS], has_more

    def close(self) -> None:
        with self._arrival:
            self._is_over = True
            self._arrival.notify_all()

    def _latest(self) -> int:
        return self._recent[-1][0] if self._recent else 0
