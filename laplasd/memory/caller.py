"""Declares what the memory needs of a request: who is asking, and what they may see."""

from contextlib import AbstractContextManager
from typing import Protocol

from laplasd.vault import Vault
from laplasd_indexer import View


class Caller(Protocol):
    """The part of `ops.read_context.ReadContext` that the memory uses."""

    by_assistant: bool

    @property
    def vault(self) -> Vault: ...

    def view(self) -> AbstractContextManager[View]: ...

    def may_see(self, path: str) -> bool: ...

    def redact(self, path: str, data: bytes) -> bytes | None: ...

    def keeps_withheld(self, path: str, before: bytes, after: bytes) -> bool: ...
