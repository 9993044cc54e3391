"""The operations that change a memory in two steps: `edit` previews, and `apply` writes."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from laplasd.changes import making, queue
from laplasd.changes.change import Change
from laplasd.changes.items import Mentioned
from laplasd.changes.receipt import Receipt
from laplasd.device import registry
from laplasd.inferred.predictions import predicted
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import previews
from laplasd.memory.memories import text_of
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Name, Parameters, operation
from laplasd.ops.writes import Author, present
from laplasd.redaction import MARK

CANDIDATES, MAX_REWRITTEN = 6, 1000

Mode = Literal["deterministic", "gnn-expanded", "llm-assisted"]


class Edit(Parameters):
    text: Annotated[str, Meta(description="The memory as it should read, or what to append.")]
    entity: Annotated[Name, Meta(description="Default: the memory closest in wording.")] | None = (
        None
    )
    flavor: Annotated[
        previews.Flavor,
        Meta(description="correction: it was wrong. update: it has changed. append: add to it."),
    ] = "correction"
    author: Author | None = None


class Previewed(Struct):
    preview_id: str
    mode: Mode
    diff: str
    targets: list[Mentioned]
    notice: str | None  # what applying it does, if it is aimed at a note


@operation(effect="stream write", tier="conditional", transports=EVERYONE)
def edit(vault: ServedVault, given: Edit) -> Previewed:
    """Preview a change to a memory made by `remember`. Check the diff, then `apply` it.

    The old memory is kept, marked superseded. This never changes a note's text: use `edit_note`.
    """
    registry.refuse_if_read_only(vault.root)
    vault.catch_up()
    context = present(vault, given)
    mode: Mode = "deterministic"
    texts, mode = ({given.entity: given.text}, mode) if given.entity else _chosen(context, given)
    with context.view() as view:
        targets = {view.find_entity(name): text for name, text in texts.items()}
        changes = [previews.change_of(view, *each, given.flavor) for each in targets.items()]
        preview = previews.Preview(flavor=given.flavor, author=given.author, changes=changes)
        notice = previews.effect_on_note(view, preview)
    queue.add(vault, preview)
    named = [Mentioned(change.id, change.label) for change in changes]
    return Previewed(
        preview.id, mode, "\n".join(filter(None, (notice, preview.diff))), named, notice
    )


def _chosen(context: ReadContext, given: Edit) -> tuple[dict[str, str], Mode]:
    """Chooses the memories to change, and maps their ids to their new text."""
    layers = context.vault.layers
    with context.view() as view:
        ids = [view.id(e) for e in previews.closest_memories(view, given.text)[:CANDIDATES]]
    if ids and layers.is_on("gnn"):
        layers.gnn().work()
        ids += (row.target.id for row in predicted(context, ids[:1], CANDIDATES, 0) if row.target)
    is_assisted = layers.is_on("llm", "correction") and given.flavor != "append"
    with ReadContext(
        context.vault, None, by_assistant=is_assisted or context.by_assistant
    ).view() as view:
        found = {name: e for name in ids for e in view.entities_named(name)[:1]}
        texts = {
            name: text_of(view, e) for name, e in found.items() if previews.is_editable(view, e)
        }
    short = {
        name: text
        for name, text in texts.items()
        if len(text) <= MAX_REWRITTEN and MARK not in text
    }
    if (
        is_assisted
        and short
        and (rewrites := layers.llm().rewrites(given.text, list(short.values())))
    ):
        return {list(short)[place]: text for place, text in rewrites.items()}, "llm-assisted"
    mode: Mode = "gnn-expanded" if layers.is_on("gnn") else "deterministic"
    return {previews.first_on_subject(texts, given.text): given.text}, mode


class Apply(Parameters):
    preview_id: Name


@operation(effect="stream write", transports=EVERYONE)
def apply(vault: ServedVault, given: Apply) -> Receipt:
    """Write what `edit` previewed, once. It is refused if the memory has changed since."""
    caller, change = present(vault, given), Change("edit")
    with making.write_lock(vault):
        preview = previews.unsettled(vault, given.preview_id)
        previews.add_statements(caller, preview, change)
        receipt = making.make(caller, change)
        preview.remove(vault)
    return receipt
