"""A value that many threads read at once while one thread at a time changes it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

Value = TypeVar("Value")


class CopyOnWrite(Generic[Value]):
    """Readers never wait for each other, and no slow reader holds up the writer.

    The writer changes the value in place when nobody reads it, which is nearly always. If readers
    outstay its timeout, it changes a copy instead, and they finish with the value that they have.
    """

    def __init__(self, value: Value, copy: Callable[[Value], Value]) -> None:
        self.latest = value  # only the writer may use this without `read`
        self._copy = copy
        self._changed = threading.Condition()
        self._readers: list[int] = []  # for each, the id of the value that it holds
        self._writer_wants_lock = False
        self._held = threading.local()

    @contextmanager
    def read(self) -> Iterator[Value]:
        """Yields a value that stays unchanged. A nested call yields the same one."""
        if (held := getattr(self._held, "value", None)) is not None:
            yield held
            return
        with self._changed:
            # A reader may join others, but does not get ahead of a writer whose wait is over.
            while self._writer_wants_lock and not self._is_being_read():
                self._changed.wait()
            value = self._held.value = self.latest
            self._readers.append(id(value))
        try:
            yield value
        finally:
            self._held.value = None
            with self._changed:
                self._readers.remove(id(value))
                self._changed.notify_all()

    @contextmanager
    def write(self, timeout: float) -> Iterator[Value]:
        """Yields the value to change, after waiting at most `timeout` seconds for its readers."""
        self._writer_wants_lock = True
        with self._changed:
            is_free = self._changed.wait_for(lambda: not self._is_being_read(), timeout)
            self._writer_wants_lock = False
            self._changed.notify_all()
            if is_free:
                yield self.latest
                return
        value = self._copy(self.latest)
        yield value
        self.replace(value)

    def replace(self, value: Value) -> None:
        self._held.value = None  # a writer that is also reading sees its own change from now on
        with self._changed:
            self.latest = value

    def _is_being_read(self) -> bool:
        return id(self.latest) in self._readers
