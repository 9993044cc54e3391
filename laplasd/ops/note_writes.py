"""The operations that create, edit and move notes, and that add a reason to one."""

import re
from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from laplasd.changes.change import Change, Named
from laplasd.changes.notes import Place, Planner
from laplasd.changes.renaming import Renamer
from laplasd.editing import reasons
from laplasd.editing.periodic import Week
from laplasd.errors import LaplasdError
from laplasd.memory import corrections
from laplasd.ops.entities import trail
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Name, Now, Parameters, operation, read_now
from laplasd.ops.writes import Author
from laplasd_indexer import View
from laplasd_indexer.dates import read_period
from laplasd_indexer.names import path_of
from laplasd_indexer.paths import OVERRIDES
from laplasd_indexer.results import Passage

Scalar = str | int | float | bool
Subject = Annotated[Name, Meta(description="The path of the note, or the id of any entity.")]
Key = Annotated[Name, Meta(description="The property, such as `because` or `supersedes`.")]
Target = Annotated[Name, Meta(description="The id or path of the other note.")]


class AsWriter(Parameters, kw_only=True):
    """Parameters that say who is writing. The MCP server sets both, whatever the model sends."""

    write_in: Annotated[
        list[str], Meta(description="The folders in which an assistant needs no approval.")
    ] = []
    author: Author | None = None


class InNote(AsWriter, kw_only=True):
    path: Annotated[Name | None, Meta(description="In the vault, such as `Work/Plan.md`.")] = None
    daily: Annotated[
        Name | None,
        Meta(description="Or a periodic note: `today`, a date or `this week`."),
    ] = None

    def place(self, now: str | None = None) -> Place:
        if (self.path is None) == (self.daily is None):
            raise LaplasdError("invalid", "Send either `path` or `daily`.")
        return self.path or _day(self.daily or "", read_now(now).astimezone())


@operation(effect="note write", transports=EVERYONE)
def write_note(
    caller: ReadContext,
    given: InNote,
    text: Annotated[str, Meta(description="Markdown. Link to other notes as [[Name]].")],
) -> Change:
    """Create a new note, such as a write-up of a meeting. It never overwrites one.

    Put it in the folder where similar notes are, and give it the properties that they have.
    To add to an existing note or to a daily note, use `edit_note`. If the receipt has `waiting`,
    nothing has changed yet: tell the person that it awaits their approval, and do not retry.
    """
    return Planner(caller).create(given.place(), text)


@operation(effect="note write", transports=EVERYONE)
def edit_note(
    caller: ReadContext,
    given: InNote,
    append: Annotated[
        str | None,
        Meta(description="Markdown to add. A task: `- [ ] Pay 📅 2027-01-15`."),
    ] = None,
    heading: Annotated[
        Name | None,
        Meta(description="An existing heading to `append` under."),
    ] = None,
    old: Annotated[str | None, Meta(description="Exact text that occurs once.")] = None,
    new: Annotated[str | None, Meta(description="What replaces `old`. Empty deletes it.")] = None,
    property: Annotated[Name | None, Meta(description="A property to set.")] = None,
    value: Annotated[
        Scalar | list[Scalar] | None,
        Meta(description="Its whole new value. An empty text removes it."),
    ] = None,
    task: Annotated[Name | None, Meta(description="A task's text, to tick it.")] = None,
    line: Annotated[int | None, Meta(description="Or its line.")] = None,
    done: Annotated[bool, Meta(description="False unticks it.")] = True,
    now: Now | None = None,
) -> Change:
    """Make one change to a note, and keep the rest.

    Send `path` or `daily`, and one of: `append` (optionally with `heading`); `old` and `new`;
    `property` and `value`; `task`. Appending to a daily note creates it if need be. If the receipt
    has `waiting`, nothing has changed yet: tell the person that it awaits their approval.
    """
    planner = Planner(caller)
    if sum(each is not None for each in (append, old, property, task or line)) == 1:
        if append is not None:
            return planner.append(given.place(now), append, heading)
        if old is not None and new is not None:
            return planner.replace(given.place(now), old, new)
        if property and value is not None:
            return planner.set_property(given.place(now), property, value)
        if task or line:
            return planner.set_task(given.place(now), task or "", line, done, read_now(now))
    choices = "`append`; `old` and `new`; `property` and `value`; `task`"
    raise LaplasdError("invalid", f"Send exactly one of these: {choices}.")


@operation(effect="note write", transports=EVERYONE)
def move_note(
    caller: ReadContext,
    given: AsWriter,
    path: Annotated[Name, Meta(description="Its present path, or a `#tag`.")],
    to: Annotated[Name, Meta(description="Its new path, or a folder that ends in `/`.")],
) -> Change:
    """Rename or move a note, folder, attachment or tag, and update every link."""
    change = Renamer(caller).rename(path, to)
    change.request = (path, to)
    return change


def _day(words: str, now: datetime) -> date:
    period = read_period(words, now)
    if period and (period.first_day.weekday(), (period.last_day - period.first_day).days) == (0, 6):
        # The app's weeks may begin on Sunday, so `last week` is the one that has 7 days ago.
        weekday = 3 if re.search(r"\d{4}", words) else now.weekday()
        week = Week.fromordinal(period.first_day.toordinal() + weekday)
        week.words = words.strip()
        return week
    if period is None or period.first_day != period.last_day:
        advice = "Send `today`, `yesterday`, `tomorrow` or a date such as 2026-03-04."
        raise LaplasdError("invalid", f"“{words[:80]}” is not one day or week. {advice}")
    return period.first_day


class Choice(Struct):
    id: str
    label: str
    path: str
    type: str | None


class Choices(Struct):
    subject: Choice  # its `path` is the file that will change
    targets: list[Choice]
    left_out: bool  # `query` is the very name of something that is not among them


@operation()
def reason_targets(
    view: View,
    path: Subject,
    key: Key | None = None,
    query: Annotated[str, Meta(max_length=200)] = "",
    limit: Annotated[int, Meta(ge=1, le=200)] = 20,
) -> Choices:
    """List the notes to offer as a reason: those that fit `query`, or else related ones."""
    subject = view.find_entity(path)
    found = reasons.targets(view, subject, key, query, limit)
    left_out = bool(named := view.entities_named(query)) and set(named).isdisjoint(found)
    return Choices(_choice(view, subject), [_choice(view, each) for each in found], left_out)


def _choice(view: View, entity: str) -> Choice:
    path = path_of(entity) or OVERRIDES
    return Choice(view.id(entity), view.label(entity), path, view.type_of(entity))


class EditedText(Struct):
    path: str
    text: str
    changed: bool  # false if the note has that reason already


@operation()
def reason_edit(
    context: ReadContext,
    path: Subject,
    key: Key,
    target: Target,
    text: Annotated[str | None, Meta(description="The editor's text. Default: the file.")] = None,
) -> EditedText:
    """Get a note's text with a reason added, for an editor's buffer. It writes nothing."""
    with context.view() as view:
        subject, reason = view.find_entity(path), view.find_entity(target)
    if not path_of(subject):
        raise LaplasdError("invalid", f"“{path}” has no note. Call `add_reason` instead.")
    (edit,) = Planner(context).add_reason(subject, key, reason, text).edits
    return EditedText(edit.path, str(edit.after), edit.has_effect)


@operation(effect="human write")
def add_reason(caller: ReadContext, path: Subject, key: Key, target: Target) -> Change:
    """Add `key: [[target]]` to a note's properties, as one commit that `undo` can take back.

    If the note has it already, `op` is null. It goes to the override file if the entity has no
    note, or if the edge was retracted there, since no property could then bring it back.
    """
    with caller.view() as view:
        subject, reason = view.find_entity(path), view.find_entity(target)
        if reasons.is_retracted(view, subject, key, reason) or not path_of(subject):
            change = Change("accept", is_override=True)
            corrections.approve_edge(view, change, path, key, target)
            return change
    return Planner(caller).add_reason(subject, key, reason)


@operation(effect="human write")
def review_step(
    caller: ReadContext,
    subject: Name,
    key: Annotated[Name, Meta(description="The `key` of a step in the subject's `trail`.")],
    verdict: Literal["accept", "reject"],
) -> Change:
    """Confirm a step of a trail, or dismiss it for good, as one change that `undo` can take back.

    Confirming does what `add_reason` does, with the step's note as the target. A subject that is
    only words becomes an entity in the override file. A dismissal there holds only the `key`.
    """
    step = next((each for each in trail(caller, subject).trail if each.key == key), None)
    with caller.view() as view:
        if step is None:
            raise LaplasdError("not_found", "That step is no longer in the trail. Ask again.")
        if verdict == "reject":
            return Change("reject", settles=f"step:{key}", is_override=True, title="Dismiss a step")
        # In a file of statements, the step is about the entity at its line.
        shown = view.panel(path=step.path, line=step.line, limit=1).panel
        target = step.path if view.exists(step.path) or not shown else shown.entity.id
        entity = view.find_entity(subject) if view.knows(subject) else None
        reason = Named.of(view, view.find_entity(target))
    role = "led-to" if step.role == "later" else "because"
    if not (entity and path_of(entity)):
        _refuse_if_withheld(caller, step)
    if entity:
        return add_reason(caller, subject, role, target)
    change = Change("accept", subject=Named(subject), is_override=True)
    change.link(Named(subject), role, reason)
    return change


def _refuse_if_withheld(caller: ReadContext, step: Passage) -> None:
    """Assistants read the override file, where the subject would give away what a step is about."""
    with ReadContext(caller.vault, by_assistant=True).view() as view:
        if step.text not in view.text_or_nothing(step.path):
            cause = f"That step is withheld, and assistants would see the subject in {OVERRIDES}."
            raise LaplasdError("forbidden", f"{cause} Give the subject a note of its own first.")
