"""The base class of the inferred layers."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, ClassVar, Generic, cast

from laplasd.errors import LaplasdError
from laplasd.inferred.consent import LayerName
from laplasd.inferred.overlay import Overlay, Record
from laplasd.system import resources
from laplasd.vault import Vault
from laplasd_indexer import QueryError, View

log = logging.getLogger(__name__)


class Layer(ABC, Generic[Record]):
    """A layer that is on. The daemon calls `work` in the background; queries may call it too."""

    name: ClassVar[LayerName]

    def __init__(self, vault: Vault, kind: type[Record]) -> None:
        self.failure: str | None = None
        self.activity: str | None = None
        self._vault = vault
        self._overlay = Overlay(vault.root, self.name, kind)
        self._work_lock = threading.RLock()

    @property
    @abstractmethod
    def model(self) -> str | None: ...

    def pending(self) -> int:
        """Counts the notes that the layer has yet to read."""
        return len(self._stale())

    def _stale(self, attachments: bool = False) -> dict[str, bytes]:
        """Returns the digest of each note whose record is missing, or has another `digest`."""
        digests, notes = self._vault.index.digests(), cast(dict[str, Any], self._overlay.records)
        digests |= self._vault.index.extracted() if attachments else {}
        return {p: d for p, d in digests.items() if p not in notes or notes[p].digest != d}

    def _forget_deleted(self) -> None:
        gone = self._overlay.records.keys() - self._vault.index.digests().keys()
        self._overlay.store(dict.fromkeys(gone - self._vault.index.extracted().keys()))

    @abstractmethod
    def _work(self) -> float | None: ...

    def work(self) -> float | None:
        """Reads the pending notes. Returns the seconds until it should run again, if it should."""
        with self.reporting():
            return self._work()

    def close(self) -> None:
        """Work that is under way ends at its next step."""
        self._overlay.close()

    def _check_open(self) -> None:
        if self._overlay.is_closed:
            raise LaplasdError(
                "unavailable", f"The {self.name} layer has stopped. See `laplasd status`."
            )

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Whatever goes wrong is raised as a `LaplasdError`, and shows in `status`."""
        try:
            yield
        except Exception as error:
            if isinstance(error, LaplasdError):
                failure = error
            elif isinstance(error, OSError):
                failure = LaplasdError("unavailable", f"{error}. Check that the disk has room.")
            else:
                log.exception("the %s layer failed", self.name)
                failure = LaplasdError("internal", f"{error!r}. Please report this, with the log.")
            if str(failure) != self.failure and not self._overlay.is_closed:
                log.warning("%s: %s", self.name, failure)
            self.failure = str(failure)
            raise failure from None
        self.failure = None


def text_of(view: View, path: str) -> str:
    """Returns a note's text, or nothing if it cannot be read, which the index reports."""
    try:
        return view.text(path)
    except QueryError:
        return ""


def low_priority(threads: int) -> ThreadPoolExecutor:
    """Returns a pool for pure computation. Its threads may starve, so they must hold no lock."""
    return ThreadPoolExecutor(threads, "inferred", resources.lower_thread_priority)
