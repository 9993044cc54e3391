"""The check-in: it lists what waits for the person, most pressing first, and takes verdicts."""

from collections.abc import Iterator, Mapping
from itertools import chain

from laplasd import redaction
from laplasd.history.states import ConflictCopy
from laplasd.memory import journal, previews, proposals, reminders
from laplasd.memory.block import MemoryBlock
from laplasd.memory.caller import Caller
from laplasd.memory.headings import settled_items
from laplasd.memory.items import Item, Reviewable, not_waiting
from laplasd.memory.notes import writing
from laplasd.memory.notes.commits import renames
from laplasd.memory.receipt import Receipt
from laplasd.vault import Vault
from laplasd_indexer import View
from laplasd_indexer.answers import Graph

CONFLICT = "conflict:"
KINDS = (
    "edge",
    "alias",
    "todo",
    "contradiction",
    "duplicate",
    "rename",
    "low_confidence",
    "orphan",
)


def from_graph(graph: Graph, renames: Mapping[str, str], today: str) -> list[Reviewable]:
    """Lists the unsettled items that follow from the files, and so are alike on all devices."""
    found = chain(
        proposals.by_assistants(graph),
        reminders.due_todos(graph, today),
        proposals.by_consolidation(graph, renames),
        reminders.doubted_or_orphaned(graph),
    )
    settled = settled_items(graph)
    unique = {each.item.item: each for each in found if each.item.item not in settled}
    return sorted(unique.values(), key=lambda each: KINDS.index(each.item.kind))


def settle(caller: Caller, item: str, *, is_accepted: bool) -> Receipt:
    """Writes the verdict on an item of `from_graph` to the override file."""
    renamed = renames(caller.vault)

    def plan(view: View) -> MemoryBlock:
        for each in from_graph(view.graph, renamed, today="9999"):
            if each.item.item == item:
                kind = "accept" if is_accepted else "reject"
                block = MemoryBlock(kind, each.subject, is_override=True, settles=item)
                (each.on_accept if is_accepted else each.on_reject)(block)
                return block
        raise not_waiting(item)

    return journal.write(caller, plan)


def of_this_device(vault: Vault, conflicts: list[ConflictCopy]) -> Iterator[Item]:
    """Yields what this device holds back, its sync conflicts, and the changes proposed on it."""
    for held in vault.committer.held:
        more = f" and {len(held.paths) - 5:,} more" if len(held.paths) > 5 else ""
        yield Item(
            item=held.item,
            kind="held",
            title=held.reason,
            detail=f"{', '.join(held.paths[:5])}{more}. {held.remedy}",
            accept="Let it go ahead",
            reject="Keep what was there",
        )
    for notice in redaction.notices(vault.root):
        yield Item(
            item=redaction.REVIEW_ITEM,
            kind="held",
            title="The `redact` lists have changed",
            detail=notice.reason,
            accept="Use the lists as they are written",
            reject="Go on withholding",
        )
    for conflict in conflicts:
        lines = [*(f"- {n}" for n in conflict.mine), *(f"+ {n}" for n in conflict.theirs)]
        yield Item(
            item=CONFLICT + conflict.copy,
            kind="conflict",
            title=f"Two versions of {conflict.path}",
            detail=f"The note has the lines marked -, from {conflict.devices.mine or 'one side'}. "
            f"The copy has those marked +, from {conflict.devices.theirs or 'the other'}.",
            path=conflict.path,
            diff="\n".join(lines),
            accept="Keep the lines of both",
            reject="Keep the note as it is, and leave the copy to history",
        )
    yield from writing.waiting_items(vault)
    yield from previews.waiting_items(vault)
