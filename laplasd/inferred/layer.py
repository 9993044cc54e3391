"""What the three layers share. The daemon's clocks call `work`, and so does whoever must wait."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import ClassVar, Generic

from laplasd.errors import LaplasdError
from laplasd.inferred.consent import LayerName
from laplasd.inferred.overlay import Overlay, Record
from laplasd.system import resources
from laplasd.vault import Vault
from laplasd_indexer import QueryError
from laplasd_indexer.index.excerpt import note_text
from laplasd_indexer.index.view import InternalView

log = logging.getLogger(__name__)


class Layer(ABC, Generic[Record]):
    """It exists only while it is on."""

    name: ClassVar[LayerName]

    def __init__(self, vault: Vault, kind: type[Record]) -> None:
        self.failure: str | None = None
        self.activity: str | None = None
        self.quiet = 1.0  # seconds without a save after which it wants to work
        self._vault = vault
        self._overlay = Overlay(vault.root, self.name, kind)
        self._turn = threading.RLock()
        self._is_closed = False

    @property
    @abstractmethod
    def model(self) -> str | None: ...

    @abstractmethod
    def pending(self) -> int:
        """The notes that it has yet to take in."""

    @abstractmethod
    def _work(self) -> float | None: ...

    def work(self) -> float | None:
        """Take in what is pending. Returns the seconds until it wants to again, saves aside."""
        with self._reporting():
            return self._work()

    def close(self) -> None:
        """Work that is under way ends at its next step."""
        self._is_closed = True
        self._overlay.close()

    def _check_open(self) -> None:
        if self._is_closed:
            raise LaplasdError(
                "unavailable", f"The {self.name} layer has stopped. See `laplasd status`."
            )

    @contextmanager
    def _reporting(self) -> Iterator[None]:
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
            if str(failure) != self.failure and not self._is_closed:
                log.warning("%s: %s", self.name, failure)
            self.failure = str(failure)
            raise failure from None
        self.failure = None


def text_of(view: InternalView, path: str) -> str:
    """Empty for a note that cannot be read, which the index reports."""
    try:
        return note_text(view.source, path, view.graph.settings)
    except QueryError:
        return ""


def low_priority(threads: int) -> ThreadPoolExecutor:
    """For arithmetic alone: a thread that is kept waiting must hold no lock that others need."""
    return ThreadPoolExecutor(threads, "inferred", resources.lower_thread_priority)
