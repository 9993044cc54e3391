"""Operations that show a sync conflict, settle it, and undo that."""

from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct, structs

from laplasd.changes import log, making, rebasing, undo
from laplasd.changes.change import Change, Edit
from laplasd.changes.items import Seen, check_seen
from laplasd.changes.receipt import Receipt
from laplasd.changes.store import Answer
from laplasd.errors import LaplasdError
from laplasd.history.merge.disputes import Keep
from laplasd.history.past.comparison import Hunk, hunks_between
from laplasd.history.repository import as_history_error
from laplasd.history.sync import conflicts
from laplasd.history.sync.disputes import Dispute, OpenConflict
from laplasd.inferred.served_vault import ServedVault
from laplasd.ops.read_context import ReadContext
from laplasd.ops.status import open_conflicts
from laplasd.ops.table import Name, operation
from laplasd_indexer.paths import original_of_copy

MAX_PREVIEW_BYTES = 1_000_000
_KEPT = {"mine": "what the note had", "theirs": "what the copy had", "both": "both"}


class ConflictPreview(Struct):
    """`theirs` and `both` are what keeping that in every dispute would change in `lines`."""

    path: str
    copy: str
    disputes: list[Dispute]
    lines: list[str] | None = None  # the note now; null if either file is binary or too large
    theirs: list[Hunk] = []
    both: list[Hunk] | None = None  # null where the two cannot share a file


@operation()
def sync_preview(
    vault: ServedVault,
    copy: Annotated[Name | None, Meta(description="The conflict copy.")] = None,
    path: Annotated[Name | None, Meta(description="Or the note, for its first copy.")] = None,
) -> ConflictPreview:
    """Show a conflict's open disputes, with what each device wrote. It changes no file."""
    copies = {each.copy: each.path for each in open_conflicts(vault)}
    if copy and copy not in copies:
        message = f"{copy} is not a conflict copy. See `laplasd status`."
        raise LaplasdError("not_found", message)
    if not (name := copy or path or (next(iter(copies)) if len(copies) == 1 else None)):
        notes = ", ".join(sorted(set(copies.values()))[:20])
        message = f"Name one of these conflicts: {notes}." if notes else "There is no conflict."
        raise LaplasdError("invalid" if notes else "not_found", message)
    copy = conflicts.copies_of(name.removeprefix("./"), copies)[0]
    path = copies[copy]
    note, data = (conflicts.read_side(f"{vault.root}/{p}", MAX_PREVIEW_BYTES) for p in (path, copy))
    with as_history_error():
        contents, prefix = vault.past.contents(), vault.committer.locator.prefix
        conflict = OpenConflict(contents, prefix + path, prefix + copy, note, data or b"")
        preview = ConflictPreview(path, copy, sorted(conflict.disputes(), key=lambda d: d.line))
        with vault.index.view() as view:
            headings = facts.outline().headings if (facts := view.facts(path)) else []
        for each in preview.disputes:
            each.heading = next((h.text for h in reversed(headings) if h.line <= each.line), None)
        if b"\0" in (note or b"") + (data or b""):
            return preview

        def changes(keep: Keep) -> list[Hunk] | None:
            text = conflict.settled_alike(keep)
            return None if text is None else hunks_between(path, note or b"", text)

        preview.theirs, preview.both = changes("theirs") or [], changes("both")
    preview.lines = [n.decode("utf-8-sig", errors="replace") for n in (note or b"").splitlines()]
    return preview


class ConflictResolved(Receipt, kw_only=True):
    remaining: int  # the disputes that are still open


@operation(effect="human write")
def sync_resolve(
    caller: ReadContext,
    path: Annotated[Name, Meta(description="The note, or its conflict copy.")],
    keep: Annotated[
        Name,
        Meta(description="A device's name, `mine` (the note), `theirs` (the copy) or `both`."),
    ],
    dispute: Annotated[
        Name | None, Meta(description="An id from `sync_preview`, to settle only that dispute.")
    ] = None,
    seen: Seen = None,
) -> ConflictResolved:
    """Settle a conflict, or one dispute of it. Nothing else in the note changes."""
    path = path.removeprefix("./")
    with making.write_lock(caller.vault):
        change = Change("sync_resolve")
        remaining = settle(caller.vault, change, path, keep, dispute)
        shown: list[Dispute] = []
        with suppress(LaplasdError):  # the note's other copies may hold the dispute
            shown = sync_preview(caller.vault, path=path).disputes
        check_seen(seen, "".join(each.seen for each in shown if dispute in (None, each.dispute)))
        title, choice = _in_words(path, keep, [each for each in shown if each.dispute == dispute])
        receipt = making.make(caller, change)
    if receipt.op:
        note = original_of_copy(path) or path
        answer = Answer(id=receipt.op, item_kind="conflict", title=title, choice=choice, path=note)
        answer.save(caller.vault)
    return ConflictResolved(**structs.asdict(receipt), remaining=remaining)


def _in_words(path: str, keep: str, disputes: list[Dispute]) -> tuple[str, str]:
    """Says which place is being settled and whose words are kept, as its card does."""
    title, kept = f"Two versions of {original_of_copy(path) or path}", dict(_KEPT)
    for each in disputes:
        title += f", line {each.line}" + (f", under {each.heading}" if each.heading else "")
        kept.update((side.keep, f"{side.device}’s") for side in each.sides)
    return title, f"Keep {kept.get(keep, f'{keep}’s')}"


def settle(
    vault: ServedVault, change: Change, path: str, keep: str, dispute: str | None = None
) -> int:
    """Makes a change settle a conflict, and returns how many disputes that leaves open."""
    session = rebasing.committed(vault)
    versions, change.trailers, remaining = conflicts.settlement(
        session, vault.past, path, keep, dispute
    )
    change.edits = [Edit(session.vault_path(p), session.version(p), versions[p]) for p in versions]
    change.title = f"{conflicts.SUBJECT}, keeping {keep}"
    change.settles = ""  # the item's name holds a path, which may be withheld
    return remaining


@operation(effect="human write")
def sync_unresolve(
    caller: ReadContext,
    sha: Annotated[Name, Meta(description="The `sha` that `sync_resolve` returned.")],
) -> Change:
    """Do what `undo` does for a `sync_resolve`, given its commit instead of its `op`."""
    found = (each for each in log.commits(caller.vault) if each.sha == sha)
    if not (op := next((each.op for each in found if each.kind == "sync_resolve"), None)):
        advice = "Give the `sha` that `sync_resolve` returned."
        raise LaplasdError("not_found", f"{sha} did not settle a conflict. {advice}")
    return undo.inverse(caller, op)
