"""The vault as an assistant sees it: with what is withheld taken out before any query runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from laplasd.device.settings import Notice
from laplasd.history.contents import Contents
from laplasd.history.past.past import Past
from laplasd.history.past.tree_source import TreeSource
from laplasd.redaction import NoteRedactor, Redacted, Redactor
from laplasd_indexer import Folder, Index
from laplasd_indexer.index.snapshot import Snapshot
from laplasd_indexer.index.view import InternalView


class AssistantView:
    """The index must be ready, since a note that is not read yet may mark another as secret."""

    def __init__(self, index: Index, folder: Folder, *rest: Any) -> None:
        self._index, self._folder = index, folder
        self._redactor = Redactor(folder.root)
        self._history: Past = rest[-1]
        self._present, self._past = Snapshot(index), Snapshot(index)

    @contextmanager
    def present(self) -> Iterator[InternalView]:
        with self._index.view() as view:
            redacted = self._redactor.present(self._index, self._folder)
            if not redacted.withholds:
                yield view
                return
        with self._present.view(redacted, redacted.digests) as view:
            yield view

    def for_commit(self) -> NoteRedactor | None:
        with self._index.view() as view:
            settings = view.graph.settings
        return self._redactor.censor(self._index, self._folder, settings)

    def warnings(self) -> list[Notice]:
        return []

    def note_changes(self, revision: int, paths: list[str]) -> None:
        pass

    def release(self, item: str, *, is_accepted: bool) -> list[str]:
        return []

    def files(self) -> Redacted:
        return self._redactor.present(self._index, self._folder)

    @contextmanager
    def past(self, contents: Contents, commit: str) -> Iterator[InternalView]:
        redacted = self.past_files(contents, commit)
        with self._past.view(redacted, redacted.digests) as view:
            yield view

    def past_files(self, contents: Contents, commit: str) -> Redacted:
        present = self.files()
        source, former = TreeSource(contents, commit), self._former_paths(contents, present)
        with self._history.view(contents, commit) as view:
            return self._redactor.past(view, source, source.digests, present, former)

    def _former_paths(self, contents: Contents, present: Redacted) -> set[str]:
        past = self._history
        head = past.position(contents, None) if present.entities else None
        return {
            change.path
            for path in present.entities
            for change in past.change_index.versions(path, head.seq if head else 0)
        }
