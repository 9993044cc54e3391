"""Who is asking, and the vault as they may see it."""

from contextlib import AbstractContextManager
from typing import Protocol

from laplasd.vault import Vault
from laplasd_indexer.index.view import InternalView


class Caller(Protocol):
    by_assistant: bool

    @property
    def vault(self) -> Vault: ...

    def view(self) -> AbstractContextManager[InternalView]: ...
