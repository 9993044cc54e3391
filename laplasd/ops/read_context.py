"""The point in time that a read is about: the present, or what `at` names."""

from contextlib import AbstractContextManager
from functools import cached_property

from laplasd.history.contents import Contents
from laplasd.history.past.change_index import Commit
from laplasd.inferred.served_vault import ServedVault
from laplasd_indexer.index.view import InternalView


class ReadContext:
    def __init__(self, vault: ServedVault, at: str | None, *, by_assistant: bool = False) -> None:
        self.vault = vault
        self.by_assistant = by_assistant
        self.commit = vault.past.resolve(self.contents, at) if at else None

    @cached_property
    def contents(self) -> Contents:
        return self.vault.past.contents()

    @cached_property
    def position(self) -> Commit | None:
        """In the chronicle. For the present, that of the last commit."""
        return self.vault.past.position(self.contents, self.commit)

    def view(self) -> AbstractContextManager[InternalView]:
        """Leave the block before any git work, or the next save has to copy the graph."""
        if self.by_assistant:
            if not self.vault.index.ready:
                self.vault.catch_up()
            shown = self.vault.assistant_view
            return shown.past(self.contents, self.commit) if self.commit else shown.present()
        return (
            self.vault.past.view(self.contents, self.commit)
            if self.commit
            else self.vault.index.view()
        )
