"""The operations that add statements to the memory or correct them, without touching a note."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from laplasd.changes import making
from laplasd.changes.change import Change
from laplasd.changes.receipt import Receipt
from laplasd.errors import LaplasdError
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import corrections, gate, memories
from laplasd.memory.gate import Label, Word
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Name, Parameters, Read, operation
from laplasd_indexer import View
from laplasd_indexer.results import MAX_SIMILAR, Card

MAX_PARTS = 200

Author = Annotated[Word, Meta(description="Who is writing, such as your own name.")]


def present(vault: ServedVault, given: Parameters) -> ReadContext:
    """Returns the vault as it is now, as this caller may see it."""
    return ReadContext(vault, None, by_assistant=given.by_assistant)


def write(vault: ServedVault, given: Parameters, plan: Callable[[ReadContext], Change]) -> Receipt:
    """Makes the change that `plan` returns, for this caller. `plan` refuses it by raising."""
    caller = present(vault, given)
    author, folders = getattr(given, "author", None), getattr(given, "write_in", ())
    with making.write_lock(vault):
        return making.make(caller, plan(caller), author, folders)


def state(vault: ServedVault, given: Parameters, plan: Callable[[View], Change]) -> Receipt:
    """Does what `write` does, for a change that is planned from the graph alone."""

    def in_view(caller: ReadContext) -> Change:
        with caller.view() as view:
            return plan(view)

    return write(vault, given, in_view)


class Resolve(Read):
    name: Annotated[Name, Meta(description="A name as you would write it, in any script.")]


class Resolved(Struct):
    verdict: Literal["exact", "similar", "new"]
    cards: list[Card]


@operation(transports=EVERYONE)
def resolve(view: View, given: Resolve) -> Resolved:
    """Ask whether a name is in the vault, before you capture it or link to it.

    `exact`: use it. `similar`: it differs from the cards only in accents, spacing, a typo, name
    order or script, so use the card's label if you mean that thing. `new`: nothing is called so.
    This compares names; to search by subject, use `find`.
    """
    exact = view.entities_named(given.name)[:MAX_SIMILAR]
    found = exact or view.similar_entities(given.name)
    cards = [view.card(entity) for entity in found]
    return Resolved("exact" if exact else "similar" if found else "new", cards)


class Capture(Parameters):
    label: Annotated[
        Label,
        Meta(
            description="A short statement that makes sense alone in a year, such as "
            "`Use SQLite for the cache`; for a thing, its name. An existing label, alias or id "
            "adds to that entity."
        ),
    ]
    type: (
        Annotated[
            Word,
            Meta(
                description="For a thought: decision (a choice that was made), question (not yet "
                "answered), hypothesis (believed, but untested), insight (learned from evidence), "
                "blocker (stops work until it is resolved) or pattern (keeps recurring). For a "
                "thing, a noun such as person, project or tool. Needed if the label is new."
            ),
        ]
        | None
    ) = None
    fields: Annotated[
        dict[str, Any],
        Meta(
            max_length=MAX_PARTS,
            description="Short facts, such as status, rationale, date or alias. Values stay "
            "plain text: relations go in `links`.",
        ),
    ] = {}
    endeavor: (
        Annotated[Label, Meta(description="The existing project or topic that it is part of.")]
        | None
    ) = None
    links: Annotated[
        list[gate.CapturedLink], Meta(max_length=MAX_PARTS, description="Its reasons and effects.")
    ] = []
    thinks: Annotated[
        list[gate.CapturedRemark],
        Meta(max_length=MAX_PARTS, description="Dated remarks and todos on this entity."),
    ] = []
    confirm_new: Annotated[
        bool, Meta(description="Only after `similar_exists`, if you mean another thing.")
    ] = False
    author: Author | None = None


@operation(effect="stream write", transports=EVERYONE)
def capture(vault: ServedVault, given: Capture) -> Receipt:
    """Record a decision, question, hypothesis, insight, blocker or pattern, or a person or thing.

    Capture what will matter later, one thought a call; not chat, and not what a note says already.
    A thought must hang on something that exists: send `endeavor`, or a link such as `derived-from`
    to its reason. For a loose fact or preference, use `remember`, and to change what a note says,
    `edit_note`. A refusal writes nothing and says what to send. In the receipt, `shadowed` means
    that the person's value stands instead of yours, and `waiting` that an edge or alias at their
    entity needs their approval.
    """
    request = gate.Request(**structs.asdict(given))
    return state(vault, given, lambda view: gate.admit(view, request))


class Correct(Parameters):
    entity: Name
    field: Name | None = None
    value: Any = None
    retract: bool | Name = False  # or the field itself


@operation(effect="human write")
def correct(vault: ServedVault, given: Correct) -> Receipt:
    """Set or remove a field or an edge in `laplas/overrides.md`, which outranks every note."""
    field = given.retract if isinstance(given.retract, str) else given.field
    if not field:
        raise LaplasdError("invalid", "Name the `field` to correct or retract.")
    plan = corrections.retraction if given.retract else corrections.correction
    return state(vault, given, lambda view: plan(view, given.entity, field, given.value))


class Remember(Parameters):
    text: Annotated[str, Meta(description="The fact, in whole sentences that need no context.")]
    title: Annotated[Word, Meta(description="Default: its first words.")] | None = None
    source: (
        Annotated[Name, Meta(description="Where it came from. Only noted, never opened.")] | None
    ) = None
    author: Author | None = None


@operation(effect="stream write", transports=EVERYONE)
def remember(vault: ServedVault, given: Remember) -> Receipt:
    """Keep a fact or preference as free text, for `recall`. It needs no attachment.

    For a decision or question with reasons, use `capture`. If an earlier memory has become wrong,
    use `edit`, so that the two do not stand side by side.
    """
    parts = (given.text, given.title, given.source)
    return state(vault, given, lambda view: memories.remembering(view, *parts))


class Forget(Parameters):
    entity: Annotated[Name, Meta(description="The memory's id or label.")]


@operation(effect="stream write", transports=EVERYONE)
def forget(vault: ServedVault, given: Forget) -> Receipt:
    """Hide a memory from `recall`. Nothing is erased, and `undo` brings it back.

    An assistant can forget only what assistants wrote.
    """

    def plan(view: View) -> Change:
        entity = view.find_entity(given.entity)
        return corrections.forgetting(view, entity, by_assistant=given.by_assistant)

    return state(vault, given, plan)
