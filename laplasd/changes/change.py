"""A planned change, and who asks for it. A caller's text is escaped here, so it stays text."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

from msgspec import Struct

from laplasd.editing.note_text import decoded
from laplasd.history.contents import Contents
from laplasd.history.review import Outcome
from laplasd.history.trees import Version
from laplasd.vault import Vault
from laplasd_indexer import View
from laplasd_indexer.names import escape

# What `escape` leaves, but the parser would trim or read as notation in that place.
_IN_VALUE = r"\A\s|\s\Z|\((?=\()"
_IN_NAME = rf"{_IN_VALUE}|\A[^\w\s]|[#|\"“”]|\\\Z|:(?=//)|(?<=\Afile):|(?<=\Amailto):"
_IN_BODY = rf"{_IN_VALUE}|\A[^\w\s]|(?<=\Athen)>|[-=]\Z"

Content = str | Version | None  # a file's text, or its version in git, or None if there is no file


class Caller(Protocol):
    """Who is asking, and what they may see. `ops.read_context.ReadContext` is one."""

    by_assistant: bool

    @property
    def vault(self) -> Vault: ...

    @property
    def contents(self) -> Contents: ...

    def view(self) -> AbstractContextManager[View]: ...

    def may_see(self, path: str) -> bool: ...

    def redact(self, path: str, data: bytes) -> bytes | None: ...

    def keeps_withheld(self, path: str, before: bytes, after: bytes) -> bool: ...


class Edit(Struct, omit_defaults=True):
    """One file before and after a change."""

    path: str
    before: Content
    after: Content
    old_path: str | None = None  # set if the file moves
    is_new: bool = False  # the file is missing, and `before` is the template that it starts from

    @property
    def source(self) -> str:
        """The path at which the file is before the change."""
        return self.old_path or self.path

    @property
    def has_effect(self) -> bool:
        return self.before != self.after or self.old_path is not None

    def data(self, caller: Caller) -> tuple[bytes, bytes]:
        """Returns the file's bytes before and after, unredacted. A missing file has none."""

        def read(path: str, content: Content) -> bytes:
            if isinstance(content, Version):
                return caller.contents.read(caller.contents.repository.prefix + path, content)
            return (content or "").encode()

        return read(self.source, self.before), read(self.path, self.after)

    def as_text(self, caller: Caller) -> "Edit":
        """Returns the same edit in a form that can be kept, since git drops uncommitted blobs."""
        if self.before == self.after:  # it only moves, and may be no text
            return self
        sides = zip((self.before, self.after), self.data(caller), strict=True)
        before, after = (None if side is None else decoded(self.path, data) for side, data in sides)
        return Edit(self.path, before, after, self.old_path, self.is_new)


class Named(NamedTuple):
    """An entity with the label by which a statement refers to it."""

    label: str
    entity: str | None = None  # None for a name that is new

    @classmethod
    def of(cls, view: View, entity: str) -> "Named":
        return cls(view.label(entity), entity)


@dataclass
class Change:
    """What one operation does, who does it, and why.

    `edits` are committed, and then swapped in. A change to the memory has `statements` instead,
    which are appended to a file under `laplas/`, so they can be kept while commits are paused.
    """

    kind: str  # what the log calls it, such as `edit_note`
    edits: list[Edit] = field(default_factory=list)  # the first is to the file that was named
    op: str = field(default_factory=lambda: f"op_{os.urandom(6).hex()}")
    author: str | None = None  # of edits, only an assistant is named
    title: str = ""  # the commit's subject, if the usual one says too little
    settles: str = ""  # the item that it gives a verdict on
    undoes: str | None = None  # the operation that it takes back
    request: tuple[str, str] | None = None  # the old and the new name, to plan a move again
    if_unchanged: str = "it says so already"  # the cause to give if it changes nothing
    remark: str | None = None  # what the receipt should add if it does
    effect: Callable[[], str | None] = lambda: None  # the same, read once its statements are made
    trailers: Sequence[str] = ()  # further ones for its commit, which is then made even if empty
    subject: Named | None = None
    statements: list[Sequence[str | Named]] = field(default_factory=list)
    is_override: bool = False  # they go to the override file, and not to this device's stream
    appended: dict[str, str] = field(default_factory=dict)  # lines for other files, by path
    on_device: Callable[[], Outcome] | None = None  # changes what only this device keeps

    @property
    def headline(self) -> str:
        """A few words that say what its edits do, for a commit's subject and for the check-in."""
        first = self.edits[0]
        if self.undoes:
            return f"Undo a change to {first.path}"
        if self.request and self.request[0].startswith("#") and not first.old_path:
            return "Rename {} to {}".format(*self.request)
        if first.old_path:
            return f"Move {first.old_path} to {first.path}"
        return f"{'Create' if first.before is None or first.is_new else 'Edit'} {first.path}"

    def set(self, subject: Named, key: str, value: str) -> None:
        self.statements.append(("[[", subject, f"]] >>{key}: {as_text(value)}"))

    def link(self, source: Named, role: str, target: Named) -> None:
        self.statements.append(("[[", source, f"]] ->({role}) [[", target, "]]"))

    def retract(self, subject: Named, key: str, target: Named | None = None) -> None:
        ending = (" [[", target, "]]") if target else ()
        self.statements.append(("[[", subject, f"]] >>retract: {key}", *ending))

    def think(
        self, host: Named, kind: str, body: str, attributes: Mapping[str, str | None]
    ) -> None:
        """Adds a dated remark. Its host is a link, so that the apps update it after a rename."""
        written = "".join(
            f' {key}="{as_name(value)}"' for key, value in attributes.items() if value
        )
        self.statements.append(
            (f'@@{kind} on="[[', host, f']]"{written}\n{as_text(body, _IN_BODY)}\n@@')
        )


def as_name(name: str) -> str:
    """Escapes a name for use between `[[` and `]]`."""
    return as_text(name, _IN_NAME)


def as_text(text: str, special: str = _IN_VALUE) -> str:
    """Escapes notation, and whatever `special` matches, as character references."""
    pieces = re.split(f"({special})", text)
    return "".join(f"&#{ord(p)};" if odd % 2 else escape(p) for odd, p in enumerate(pieces))


def stamp(time: float) -> str:
    written = datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds")
    return written.replace("+00:00", "Z")
