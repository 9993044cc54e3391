"""The vault as one caller may see it at one moment.

An operation that is offered to assistants reads notes through a `ReadContext` and in no other way,
so that it cannot disclose what is withheld. For the person, nothing is withheld.
"""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from functools import cached_property

from laplasd.errors import LaplasdError
from laplasd.history.contents import Contents
from laplasd.history.past.change_index import Change, Commit
from laplasd.inferred.served_vault import ServedVault
from laplasd.redaction import Redacted
from laplasd.redaction.rules import MARK
from laplasd_indexer import Source, View

WORTH_WAITING, WAIT_SECONDS = 20, 2.0  # for attachments


class ReadContext:
    """One caller's access to the vault, in the present or at an earlier moment.

    `at` names a commit or a date, which may count from `now`. None is the present.
    """

    def __init__(
        self,
        vault: ServedVault,
        at: str | None = None,
        *,
        by_assistant: bool = False,
        now: datetime | None = None,
    ) -> None:
        if by_assistant and at and (":" in at[:1] or "^{/" in at):
            # git would search the commit messages, which may name what has been withheld since.
            raise LaplasdError("invalid", "Give `at` as a date or a commit, not as a search.")
        self.vault = vault
        self.by_assistant = by_assistant
        self._now, self._asked = now, time.perf_counter()
        self.commit = vault.past.resolve(self.contents, at, now) if at else None

    def at(self, moment: str | None) -> "ReadContext":
        """Returns the same caller's context at another commit or date, or in the present."""
        return ReadContext(self.vault, moment, by_assistant=self.by_assistant, now=self._now)

    @cached_property
    def contents(self) -> Contents:
        """The repository's blobs. They are not redacted: never show their text to an assistant."""
        return self.vault.past.contents()

    @cached_property
    def position(self) -> Commit | None:
        """This moment's row in the change index. For the present, that is the last commit."""
        return self.vault.past.position(self.contents, self.commit)

    def follow(self, path: str) -> tuple[list[Change], str | None]:
        """Returns the commits of the note that has or last had a path, and where that note is."""
        return self.vault.past.follow(self.contents, path, self.commit)

    def view(self) -> AbstractContextManager[View]:
        """Opens the graph and the text index.

        Leave the block before any git work, or the next save has to copy the graph.
        """
        if self.by_assistant:
            return self._redacted_view()
        if self.commit:
            return self.vault.past.view(self.contents, self.commit)
        return self.vault.index.view()

    @contextmanager
    def _redacted_view(self) -> Iterator[View]:
        self._wait_for_index()
        shown = self.vault.assistant_view
        with (
            shown.past(self.contents, self.commit)
            if self.commit
            else shown.present(self._asked) as view
        ):
            view.mask = MARK
            yield view

    @contextmanager
    def view_with_meaning(self) -> Iterator[View]:
        """Opens a view that finds passages by meaning too, if that is on and ready."""
        with self.view() as view:
            if (layers := self.vault.layers).is_usable("semantic"):
                view.meaning = layers.semantic().meaning
            yield view

    def unread_attachments(self, fresh: bool) -> list[str]:
        """Returns a notice if some are unread. With `fresh`, it waits a moment for a few."""
        vault, unread = self.vault, self.vault.attachments.unread.items()
        if self.commit or not unread:
            return []
        if (
            fresh
            and vault.socket
            and len(unread) <= WORTH_WAITING
            and unread - vault.attachments.awaited
        ):
            vault.attachments.awaited = set(unread)
            vault.read_attachments(WAIT_SECONDS)
        count = len(vault.attachments.unread)
        if self.by_assistant:
            count = len(self._redacted.digests.keys() & vault.attachments.unread)
        notice = f"Attachments not read yet: {count:,}. `laplasd index` waits for them."
        return [notice] if count else []

    def files(self) -> Source:
        """Returns the files' bytes. A withheld file is missing, and lines keep their numbers."""
        if self.by_assistant:
            return self._redacted
        vault = self.vault
        return vault.past.files(self.contents, self.commit) if self.commit else vault.folder

    def may_see(self, path: str) -> bool:
        """Tells whether the caller may know of a file at this path, which need not exist."""
        return not self.by_assistant or not self._redacted.redactor.hides(path)

    def redact(self, path: str, data: bytes) -> bytes | None:
        """Returns what the caller may see of a note's text, or None if all of it is withheld."""
        return self._redacted.redactor.redact(path, data) if self.by_assistant else data

    def keeps_withheld(self, path: str, before: bytes, after: bytes) -> bool:
        """Tells whether an edit leaves every withheld line in the note, and still withheld."""
        if not self.by_assistant:
            return True
        redact = self._redacted.redactor.redact
        old, new = (
            Counter(data.splitlines()) - Counter((redact(path, data) or b"").splitlines())
            for data in (before, after)
        )
        return old <= new

    @property
    def _redacted(self) -> Redacted:
        self._wait_for_index()
        shown = self.vault.assistant_view
        return (
            shown.past_files(self.contents, self.commit)
            if self.commit
            else shown.files(self._asked)
        )

    def _wait_for_index(self) -> None:
        """Waits for the first index, since an unread note may mark another as secret."""
        if not self.vault.index.ready:
            self.vault.catch_up()
