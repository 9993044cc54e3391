"""Carries out the person's verdict on an edge that a sentence in a note only suggests."""

from laplasd.memory import journal
from laplasd.memory.block import MemoryBlock, Named
from laplasd.memory.caller import Caller
from laplasd.memory.items import not_waiting
from laplasd.memory.notes import writing
from laplasd.memory.receipt import Receipt
from laplasd_indexer.answers import find_suggestion
from laplasd_indexer.notes import key_for


def settle(caller: Caller, item: str, *, is_accepted: bool) -> Receipt:
    """Writes an accepted edge into the note, or retracts a rejected one in the override file."""
    with journal.write_lock(caller.vault):
        with caller.view() as view:
            edge = find_suggestion(view.graph, item)
            if edge is None:
                raise not_waiting(item)
            source, target = (Named.of(view.graph, end) for end in (edge.source, edge.target))
        if is_accepted:
            key, writer = key_for(edge.role, on_source=True), writing.Writer(caller)
            return writing.submit(
                writer, lambda plan: plan.add_reason(edge.source, key, edge.target), settles=item
            )
        block = MemoryBlock("reject", source, is_override=True, settles=item)
        block.retract(source, edge.role, target)
        return journal.record(caller, block)
