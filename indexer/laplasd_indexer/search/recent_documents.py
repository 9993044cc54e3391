"""Keeps what was made of the documents that were read last, up to a length of text in all.

Questions that follow each other are mostly answered from the same notes.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from laplasd_indexer.search.record_log import StoredDocument

MAX_LENGTH = 1_500_000  # bytes; all that a question reads, or the next would find none left
OVERHEAD = 200  # what a document counts for besides its text

T = TypeVar("T")


class RecentDocuments(Generic[T]):
    """Caches a function of a document. A new version takes the place of the old one."""

    def __init__(self, compute: Callable[[StoredDocument], T]) -> None:
        self._compute, self._lock, self._length = compute, threading.Lock(), 0
        self._known = OrderedDict[object, tuple[object, int, T]]()

    def __call__(self, document: StoredDocument) -> T:
        place = document.path, document.subject, document.page, document.line
        version = hash(document.data), document.body_start, document.dialect
        known = self._known.get(place)
        if not known or known[0] != version:
            known = version, len(document.data) + OVERHEAD, self._compute(document)
        with self._lock:
            earlier, self._known[place] = self._known.pop(place, None), known
            self._length += known[1] - (earlier[1] if earlier else 0)
            while self._length > MAX_LENGTH:
                self._length -= self._known.popitem(last=False)[1][1]
        return known[2]
