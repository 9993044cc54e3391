"""The operations that create, edit and move notes."""

from datetime import date, datetime
from typing import Annotated

from msgspec import Meta

from laplasd.changes.change import Change
from laplasd.changes.notes import Place, Planner
from laplasd.changes.receipt import Receipt
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Name, Parameters, operation
from laplasd.ops.writes import Author, write
from laplasd_indexer.dates import read_period

Scalar = str | int | float | bool


class AsWriter(Parameters, kw_only=True):
    """Parameters that say who is writing. The MCP server sets both, whatever the model sends."""

    write_in: Annotated[
        list[str], Meta(description="The folders in which an assistant needs no approval.")
    ] = []
    author: Author | None = None


class InNote(AsWriter, kw_only=True):
    path: (
        Annotated[Name, Meta(description="The note's path in the vault, such as `Work/Plan.md`.")]
        | None
    ) = None
    daily: (
        Annotated[
            Name,
            Meta(description="In place of `path`, a day's note: `today`, `yesterday` or a date."),
        ]
        | None
    ) = None

    def place(self) -> Place:
        if (self.path is None) == (self.daily is None):
            raise LaplasdError("invalid", "Send either `path` or `daily`.")
        return self.path or _day(self.daily or "")


class WriteNote(InNote, kw_only=True):
    text: Annotated[str, Meta(description="Markdown. Link to other notes as [[Name]].")]


@operation(effect="note write", transports=EVERYONE)
def write_note(vault: ServedVault, given: WriteNote) -> Receipt:
    """Create a new note, such as a write-up of a meeting. It never overwrites one.

    Put it in the folder where similar notes are, and give it the properties that they have.
    To add to an existing note or to a daily note, use `edit_note`. If the receipt has `waiting`,
    nothing has changed yet: tell the person that it awaits their approval, and do not retry.
    """
    return write(vault, given, lambda caller: Planner(caller).create(given.place(), given.text))


class EditNote(InNote, kw_only=True):
    append: (
        Annotated[
            str, Meta(description="Markdown to add at the end. A task: `- [ ] Pay 📅 2027-01-15`.")
        ]
        | None
    ) = None
    heading: (
        Annotated[
            Name, Meta(description="With `append`: an existing heading. Put a new one in `append`.")
        ]
        | None
    ) = None
    old: (
        Annotated[str, Meta(description="Text that occurs once in the note, copied exactly.")]
        | None
    ) = None
    new: Annotated[str, Meta(description="What replaces `old`. Empty deletes it.")] | None = None
    property: Annotated[Name, Meta(description="The name of a property to set.")] | None = None
    value: Annotated[
        Scalar | list[Scalar] | None,
        Meta(description="Its whole new value, such as 7 or a list. An empty text removes it."),
    ] = None
    task: Annotated[Name, Meta(description="The text of a checkbox or TODO to tick.")] | None = None
    done: Annotated[bool, Meta(description="With `task`: false unticks it.")] = True


@operation(effect="note write", transports=EVERYONE)
def edit_note(vault: ServedVault, given: EditNote) -> Receipt:
    """Make one change to a note, and leave the rest of it as it is.

    Send `path` or `daily`, and one of: `append` (optionally with `heading`); `old` and `new`;
    `property` and `value`; `task`. Appending to a daily note creates it if need be. If the receipt
    has `waiting`, nothing has changed yet: tell the person that it awaits their approval.
    """

    def plan(caller: ReadContext) -> Change:
        planner = Planner(caller)
        chosen = (given.append, given.old, given.property, given.task)
        if sum(each is not None for each in chosen) == 1:
            if given.append is not None:
                return planner.append(given.place(), given.append, given.heading)
            if given.old is not None and given.new is not None:
                return planner.replace(given.place(), given.old, given.new)
            if given.property and given.value is not None:
                return planner.set_property(given.place(), given.property, given.value)
            if given.task:
                return planner.set_task(given.place(), given.task, done=given.done)
        choices = "`append`; `old` and `new`; `property` and `value`; `task`"
        raise LaplasdError("invalid", f"Send exactly one of these: {choices}.")

    return write(vault, given, plan)


class MoveNote(AsWriter, kw_only=True):
    path: Annotated[Name, Meta(description="The note's present path.")]
    to: Annotated[Name, Meta(description="Its new path, or a folder that ends in `/`.")]


@operation(effect="note write", transports=EVERYONE)
def move_note(vault: ServedVault, given: MoveNote) -> Receipt:
    """Rename a note or move it to another folder, and update every link to it."""
    return write(vault, given, lambda caller: Planner(caller).move(given.path, given.to))


def _day(words: str) -> date:
    period = read_period(words, datetime.now().astimezone())
    if period is None or period.first_day != period.last_day:
        advice = "Send `today`, `yesterday`, `tomorrow` or a date such as 2026-03-04."
        raise LaplasdError("invalid", f"“{words[:80]}” is not one day. {advice}")
    return period.first_day
