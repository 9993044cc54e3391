"""Plans the change that takes an earlier one back, and keeps what was written since."""

import posixpath
from collections import Counter
from contextlib import suppress

from laplasd.changes import log, rebasing
from laplasd.changes.change import Caller, Change, Edit
from laplasd.changes.notes import Planner
from laplasd.errors import LaplasdError
from laplasd.history.merge.files import copy_name
from laplasd.history.session import RepoSession
from laplasd.history.sync import conflicts
from laplasd.history.trees import Difference
from laplasd_indexer import paths


def inverse(caller: Caller, op: str) -> Change:
    """The memory erases nothing, so the inverse of statements is one more: `>>undoes: OP`."""
    with caller.view() as view:
        found = [each for each in log.blocks(view) if each.op == op]
    found = found or [each for each in log.commits(caller.vault) if each.op == op and each.kind]
    if not found:
        raise LaplasdError("not_found", f"There is no operation {op}. `oplog` lists them.")
    check(caller, found)
    if not (sha := found[0].sha):
        # A person's undo goes to the override file, where no assistant can undo it in turn.
        change = Change("undo", undoes=op, is_override=not caller.by_assistant)
        change.statements.append((f">>undoes: {op}",))
        return change
    session = rebasing.committed(caller.vault)
    copies, trailers = conflicts.reopening(session, sha)
    made = [each for each in session.changes_in(sha) if each[0] not in copies]
    change = taking_back(caller, session, op, made, sha)
    for path, (mark, version) in copies.items():
        present, path = session.version(path), session.vault_path(path)
        if not present:  # it comes back beside its note, wherever that is now
            note = rebasing.paths_since(caller, sha)(paths.original_of_copy(path) or "")
            path = copy_name(note, mark)
        change.edits.append(Edit(path, present, version))
    change.trailers = trailers
    return change


def check(caller: Caller, entries: list[log.Entry]) -> None:
    """Refuses to undo an operation twice, and lets an assistant undo only what assistants did."""
    op = entries[0].op
    if caller.by_assistant and not all(map(_is_an_assistants, entries)):
        raise LaplasdError("forbidden", f"{op} is the person's own. Only they can undo it.")
    if all(each.undone for each in entries):
        advice = "To bring it back, undo the operation that undid it."
        raise LaplasdError("invalid", f"{op} is undone already. {advice}")


def taking_back(
    caller: Caller, session: RepoSession, op: str, made: list[Difference], commit: str | None
) -> Change:
    """Plans to take back, in today's files, the differences that `op` made up to that commit."""
    prefix = session.repository.prefix
    edits = _with_move_first([Edit(p.removeprefix(prefix), new, old) for p, old, new in made])
    edits = rebasing.following_renames(caller, edits, commit)
    if not all(caller.may_see(each.source) for each in edits):
        raise LaplasdError("forbidden", "It concerns a withheld note. Ask the person to undo it.")
    if edits and edits[0].old_path:
        edits = _with_later_links(caller, session, edits, commit)
    change = Change("undo", undoes=op, if_unchanged="its lines have been edited or removed since")
    change.edits = rebasing.rebased(session, edits, is_undo=True)
    for whole, kept in zip(edits, change.edits, strict=True):
        if whole.before != kept.before and _size(caller, kept) < _size(caller, whole):
            change.remark = "Part of it had been changed since, and stays as it is now."
    return change


def _with_move_first(edits: list[Edit]) -> list[Edit]:
    """Joins one note that goes and one that comes into a move. Notes come before statements."""
    edits.sort(key=lambda each: paths.holds_statements(each.path))
    own = [e for e in edits if not paths.holds_statements(e.path)]
    going = [e for e in own if not e.after and not paths.original_of_copy(e.path)]
    coming = [e for e in own if not e.before and not paths.original_of_copy(e.path)]
    if not len(going) == len(coming) == 1:
        return edits
    move = Edit(coming[0].path, going[0].before, coming[0].after, old_path=going[0].path)
    return [move, *(each for each in edits if each not in going + coming)]


def _with_later_links(
    caller: Caller, session: RepoSession, edits: list[Edit], commit: str | None
) -> list[Edit]:
    """Plans a move anew for the notes that were edited since, which may have new links to it."""
    edited = {session.vault_path(p) for p, *_ in session.changes(commit, session.head.commit or "")}
    planned = {each.source: each for each in edits}
    if posixpath.dirname(edits[0].source) == posixpath.dirname(edits[0].path):
        edited.discard(edits[0].source)  # its own links lead where they did
    with suppress(LaplasdError):  # if the old name is taken, `rebased` says so
        anew = Planner(caller).move(edits[0].source, edits[0].path).edits if edited else []
        planned |= {
            e.source: e for e in anew if e.source in edited and not paths.holds_statements(e.path)
        }
    return list(planned.values())


def _size(caller: Caller, edit: Edit) -> int:
    """Counts the lines with text that an edit adds or removes."""
    old, new = (Counter(filter(bytes.strip, d.splitlines())) for d in edit.data(caller))
    return (old - new).total() + (new - old).total()


def _is_an_assistants(entry: log.Entry) -> bool:
    if entry.sha:
        return bool(entry.author) and not entry.settles
    return paths.rank_of(entry.path) == paths.Rank.STREAM
