"""The operations behind "Add a reason" in the sidebars and the web view."""

from typing import Annotated

from msgspec import Meta, Struct

from laplasd.changes.change import Change
from laplasd.changes.notes import Planner
from laplasd.changes.receipt import Receipt
from laplasd.editing import reasons
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import corrections
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import Name, Parameters, Read, operation
from laplasd.ops.writes import write
from laplasd_indexer import View
from laplasd_indexer.names import path_of
from laplasd_indexer.paths import OVERRIDES

Subject = Annotated[Name, Meta(description="The path of the note, or the id of any entity.")]
Key = Annotated[Name, Meta(description="The property, such as `because` or `supersedes`.")]
Target = Annotated[Name, Meta(description="The id or path of the other note.")]


class ReasonTargets(Read, kw_only=True):
    path: Subject
    key: Key | None = None
    query: Annotated[str, Meta(max_length=200)] = ""
    limit: Annotated[int, Meta(ge=1, le=200)] = 20


class Choice(Struct):
    id: str
    label: str
    path: str
    type: str | None


class Choices(Struct):
    subject: Choice  # its `path` is the file that will change
    targets: list[Choice]


@operation()
def reason_targets(view: View, given: ReasonTargets) -> Choices:
    """List the notes to offer as a reason: those that fit `query`, or else related ones."""
    subject = view.find_entity(given.path)
    found = reasons.targets(view, subject, given.key, given.query, given.limit)
    return Choices(_choice(view, subject), [_choice(view, each) for each in found])


def _choice(view: View, entity: str) -> Choice:
    path = path_of(entity) or OVERRIDES
    return Choice(view.id(entity), view.label(entity), path, view.type_of(entity))


class ReasonEdit(Read, kw_only=True):
    path: Subject
    key: Key
    target: Target
    text: Annotated[str, Meta(description="The editor's text. Default: the file.")] | None = None


class EditedText(Struct):
    path: str
    text: str
    changed: bool  # false if the note has that reason already


@operation()
def reason_edit(context: ReadContext, given: ReasonEdit) -> EditedText:
    """Get a note's text with a reason added, for an editor's buffer. It writes nothing."""
    with context.view() as view:
        subject, target = (view.find_entity(name) for name in (given.path, given.target))
    if not path_of(subject):
        raise LaplasdError("invalid", f"“{given.path}” has no note. Call `add_reason` instead.")
    (edit,) = Planner(context).add_reason(subject, given.key, target, given.text).edits
    return EditedText(edit.path, str(edit.after), edit.has_effect)


class AddReason(Parameters, kw_only=True):
    path: Subject
    key: Key
    target: Target


@operation(effect="human write")
def add_reason(vault: ServedVault, given: AddReason) -> Receipt:
    """Add `key: [[target]]` to a note's properties, as one commit that `undo` can take back.

    If the note has it already, `op` is null. It goes to the override file if the entity has no
    note, or if the edge was retracted there, since no property could then bring it back.
    """

    def plan(caller: ReadContext) -> Change:
        with caller.view() as view:
            subject, target = (view.find_entity(name) for name in (given.path, given.target))
            if reasons.is_retracted(view, subject, given.key, target) or not path_of(subject):
                change = Change("accept", is_override=True)
                corrections.approve_edge(view, change, given.path, given.key, given.target)
                return change
        return Planner(caller).add_reason(subject, given.key, target)

    return write(vault, given, plan)
