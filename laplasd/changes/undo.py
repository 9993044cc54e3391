"""Plans the change that takes an earlier one back, and keeps what was written since."""

from laplasd.changes import log, rebasing
from laplasd.changes.change import Caller, Change, Edit
from laplasd.errors import LaplasdError
from laplasd.history.sync import conflicts
from laplasd.history.trees import Difference
from laplasd_indexer import paths


def inverse(caller: Caller, op: str) -> Change:
    """The memory erases nothing, so the inverse of statements is one more: `>>undoes: OP`."""
    with caller.view() as view:
        found = [each for each in log.blocks(view.graph) if each.op == op]
    found = found or [each for each in log.commits(caller.vault) if each.op == op and each.kind]
    if not found:
        raise LaplasdError("not_found", f"There is no operation {op}. `oplog` lists them.")
    check(caller, found)
    change = Change("undo", undoes=op, if_unchanged="its lines have been edited or removed since")
    if not (sha := found[0].sha):
        # A person's undo goes to the override file, where no assistant can undo it in turn.
        change.statements, change.is_override = [(f">>undoes: {op}",)], not caller.by_assistant
        return change
    session = rebasing.committed(caller.vault)
    copies, change.trailers = conflicts.reopening(session, sha)
    made = [each for each in session.changes_in(sha) if each[0] not in copies]
    change.edits = inverse_edits(caller, made, sha)
    change.edits += (
        Edit(session.vault_path(path), session.version(path), version)
        for path, version in copies.items()
    )
    return change


def check(caller: Caller, entries: list[log.Entry]) -> None:
    """Refuses to undo an operation twice, and lets an assistant undo only what assistants did."""
    op = entries[0].op
    if caller.by_assistant and not all(map(_is_an_assistants, entries)):
        raise LaplasdError("forbidden", f"{op} is the person's own. Only they can undo it.")
    if all(each.undone for each in entries):
        advice = "To bring it back, undo the operation that undid it."
        raise LaplasdError("invalid", f"{op} is undone already. {advice}")


def inverse_edits(caller: Caller, made: list[Difference], commit: str | None) -> list[Edit]:
    """Returns the edits that take back, in today's files, what was changed up to that commit."""
    prefix = caller.vault.committer.locator.prefix
    edits = [Edit(path.removeprefix(prefix), new, old) for path, old, new in made]
    edits.sort(key=lambda each: paths.holds_statements(each.path))
    own = [
        e for e in edits if not (paths.holds_statements(e.path) or paths.original_of_copy(e.path))
    ]
    going, coming = [e for e in own if not e.after], [e for e in own if not e.before]
    if len(going) == len(coming) == 1:  # a move
        moved = Edit(coming[0].path, going[0].before, coming[0].after, old_path=going[0].path)
        edits = [moved, *(each for each in edits if each not in going + coming)]
    edits = rebasing.following_renames(caller.vault, edits, commit)
    if not all(caller.may_see(each.source) for each in edits):
        raise LaplasdError("forbidden", "It concerns a withheld note. Ask the person to undo it.")
    return rebasing.rebased(caller.vault.committer.session(), edits, is_undo=True)


def _is_an_assistants(entry: log.Entry) -> bool:
    if entry.sha:
        return bool(entry.author) and not entry.settles
    return paths.rank_of(entry.path) == paths.Rank.STREAM
