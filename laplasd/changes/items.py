"""An item of the check-in, the list of what waits for the person to accept or reject."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from laplasd.changes.change import Change, Named
from laplasd.errors import LaplasdError
from laplasd_indexer import View
from laplasd_indexer.results import EdgeKey

PROPOSED_ALIAS = "proposed-alias"

Verdict = Literal["accept", "reject", "newer", "older"]
Seen = Annotated[
    str | None, Meta(description="The `seen` of what was shown. If that has changed, it fails.")
]


class Mentioned(Struct):
    id: str
    label: str


class Item(Struct, kw_only=True):
    """Something that waits for the person to accept or reject it."""

    item: str  # what `review` takes
    kind: str
    title: str
    detail: str | None = None
    entities: list[Mentioned] = []
    path: str | None = None
    line: int | None = None
    paths: list[str] = []  # every file that a verdict on something held is about
    diff: str | None = None
    accept: str  # like `reject`, a button's words for what the verdict does; empty if it cannot
    reject: str = "Do not ask again"
    others: dict[Verdict, str] = {}  # further verdicts, with their words
    final: list[Verdict] = []  # those that cannot be taken back
    seen: str | None = None  # the `digest` of a listed item, for `review`

    def digest(self) -> str:
        """Changes with whatever the item says that a verdict will do."""
        return item_id("seen", self.title, self.detail or "", self.diff or "", *self.paths)

    @classmethod
    def unlisted(cls, item: str, kind: str = "", title: str = "") -> "Item":
        """Returns an item that has only a name, for one that is not to be shown."""
        return cls(item=item, kind=kind, title=title or kind, accept="", reject="")


class Reviewable(NamedTuple):
    """An item, with the functions that fill in the change which each verdict makes.

    A change that is left empty records the verdict in the override file, for every device.
    """

    item: Item
    subject: Named | None = None
    on_accept: Callable[[Change], object] = lambda _: None
    on_reject: Callable[[Change], object] = lambda _: None
    on_others: Mapping[Verdict, Callable[[Change], object]] = {}


def check_seen(seen: str | None, present: str) -> None:
    """A choice applies only to what the person was shown, if the caller says what that was."""
    if seen not in (None, present):
        raise LaplasdError("changed", "That has changed since it was shown. Look at it again.")


def mentioned(view: View, *entities: str) -> list[Mentioned]:
    return [Mentioned(view.id(entity), view.label(entity)) for entity in entities]


def item_id(kind: str, *about: str) -> str:
    """Derives an id from an item's content, so that every device has the same one."""
    digest = hashlib.sha256("\0".join(about).encode(errors="replace")).hexdigest()
    return f"{kind}:{digest[:10]}"


def edge_item(view: View, key: EdgeKey) -> str:
    return item_id("edge", view.id(key.source), key.role, view.id(key.target))
