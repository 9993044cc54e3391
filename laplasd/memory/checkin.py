"""The check-in: everything that waits for a person, the most pressing first, and their verdict."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain

from laplasd import redaction
from laplasd.errors import LaplasdError
from laplasd.history.errors import HistoryError
from laplasd.history.states import ConflictCopy
from laplasd.memory import editing, journal, loose_ends, proposals
from laplasd.memory.block import MemoryBlock
from laplasd.memory.caller import Caller
from laplasd.memory.headings import settled_items
from laplasd.memory.items import Item, Mentioned, Question
from laplasd.memory.receipt import Receipt
from laplasd.vault import Vault
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.index.view import InternalView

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


def questions(graph: Graph, renames: Mapping[str, str], today: str) -> list[Question]:
    found = chain(
        proposals.by_assistants(graph),
        loose_ends.due_todos(graph, today),
        proposals.by_consolidation(graph, renames),
        loose_ends.doubted_or_orphaned(graph),
    )
    settled = settled_items(graph)
    unique = {each.item.item: each for each in found if each.item.item not in settled}
    return sorted(unique.values(), key=lambda each: KINDS.index(each.item.kind))


def renames(vault: Vault) -> dict[str, str]:
    with suppress(HistoryError):  # with no history, none is known
        if vault.past.position(vault.past.contents(), None):
            return vault.past.change_index.renames()
    return {}


def settle(caller: Caller, item: str, *, is_accepted: bool) -> Receipt:
    renamed = renames(caller.vault)

    def plan(view: InternalView) -> MemoryBlock:
        for each in questions(view.graph, renamed, today="9999"):
            if each.item.item == item:
                kind = "accept" if is_accepted else "reject"
                entry = MemoryBlock(kind, each.subject, is_override=True, settles=item)
                (each.on_accept if is_accepted else each.on_reject)(entry)
                return entry
        raise not_waiting(item)

    return journal.write(caller, plan)


def not_waiting(item: str) -> LaplasdError:
    return LaplasdError("not_found", f"“{item}” is not waiting for review. See `laplasd checkin`.")


def of_this_device(vault: Vault, conflicts: list[ConflictCopy]) -> Iterator[Item]:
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
            path=conflict.path,
            diff="\n".join(lines),
            accept="Keep the lines of both",
            reject="Keep the note as it is, and leave the copy to history",
        )
    for preview in editing.waiting(vault.root):
        yield Item(
            item=editing.ITEM + preview.id,
            kind="edit",
            title=f"{preview.flavor.capitalize()}: {preview.changes[0].label}",
            detail=preview.author and f"By {preview.author}.",
            entities=[Mentioned(change.id, change.label) for change in preview.changes],
            diff=preview.diff,
            accept="Apply it",
            reject="Discard it",
        )
