"""`edit` and `apply`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from rapidfuzz import fuzz

from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.inferred.predictions import predicted
from laplasd.inferred.served_vault import ServedVault
from laplasd.memory import editing
from laplasd.memory.items import Mentioned
from laplasd.memory.memories import text_of
from laplasd.memory.receipt import Receipt
from laplasd.ops.read_context import ReadContext
from laplasd.ops.table import EVERYONE, Name, Parameters, operation
from laplasd.ops.writes import Author, present
from laplasd.redaction import MARK
from laplasd_indexer.graph.lookup import entities_named, find_entity

CANDIDATES, MAX_REWRITTEN = 6, 1000

Mode = Literal["deterministic", "gnn-expanded", "llm-assisted"]


class Edit(Parameters):
    text: Annotated[str, Meta(description="The memory as it should read, or what to append.")]
    entity: Annotated[Name, Meta(description="Default: the memory closest in wording.")] | None = (
        None
    )
    flavor: Annotated[
        editing.Flavor,
        Meta(description="correction: it was wrong. update: it has changed. append: add to it."),
    ] = "correction"
    author: Author | None = None


class Previewed(Struct):
    preview_id: str
    mode: Mode
    diff: str
    targets: list[Mentioned]


@operation(effect="stream write", tier="conditional", transports=EVERYONE)
def edit(vault: ServedVault, given: Edit) -> Previewed:
    """Preview a change to a memory. Check the diff, then `apply` it: nothing is written until then.

    The old text is kept, as superseded. A change to something of the person's waits for them.
    """
    registry.refuse_if_read_only(vault.root)
    vault.catch_up()
    context = present(vault, given)
    mode: Mode = "deterministic"
    texts, mode = ({given.entity: given.text}, mode) if given.entity else _chosen(context, given)
    with context.view() as view:
        targets = {find_entity(view.graph, name): text for name, text in texts.items()}
        changes = [editing.change_of(view, *each, given.flavor) for each in targets.items()]
    preview = editing.keep(vault.root, changes, given.flavor, given.author)
    named = [Mentioned(change.id, change.label) for change in changes]
    return Previewed(preview.id, mode, preview.diff, named)


def _chosen(context: ReadContext, given: Edit) -> tuple[dict[str, str], Mode]:
    """By id, the memories to change and their new text."""
    layers = context.vault.layers
    with context.view() as view:
        ids = [view.graph.id(e) for e in editing.closest_memories(view, given.text)[:CANDIDATES]]
    if not ids:
        raise LaplasdError("not_found", "No memory is like that. Send `entity`, or `remember` it.")
    if layers.is_on("gnn"):
        layers.gnn().work()
        ids += (row.target.id for row in predicted(context, ids[:1], CANDIDATES, 0) if row.target)
    is_assisted = layers.is_on("llm", "correction") and given.flavor != "append"
    with ReadContext(
        context.vault, None, by_assistant=is_assisted or context.by_assistant
    ).view() as view:
        graph = view.graph
        found = {name: e for name in ids for e in entities_named(graph, name)[:1]}
        texts = {
            name: text_of(graph, e) for name, e in found.items() if editing.is_editable(graph, e)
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
    if layers.is_on("gnn") and texts:
        closest = max(
            texts, key=lambda name: fuzz.token_set_ratio(given.text, texts[name][:MAX_REWRITTEN])
        )
        return {closest: given.text}, "gnn-expanded"
    return {ids[0]: given.text}, "deterministic"


class Apply(Parameters):
    preview_id: Name


@operation(effect="stream write", transports=EVERYONE)
def apply(vault: ServedVault, given: Apply) -> Receipt:
    """Write what `edit` previewed, once. It is refused if the memory has changed since."""
    return editing.apply(present(vault, given), given.preview_id)
