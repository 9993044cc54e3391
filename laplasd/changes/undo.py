"""Plans the change that takes an earlier one back, and keeps what was written since."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from laplasd.changes import log, rebasing
from laplasd.changes.change import Caller, Change, Content, Edit
from laplasd.changes.renaming import Renamer
from laplasd.editing import properties
from laplasd.editing.note_text import NoteText, decoded
from laplasd.errors import LaplasdError
from laplasd.history.merge.files import copy_name
from laplasd.history.past.past import read_blob
from laplasd.history.session import RepoSession
from laplasd.history.sync import conflicts
from laplasd.history.trees import Difference, Version
from laplasd_indexer import paths
from laplasd_indexer.names import WIKILINK, normalize_name
from laplasd_indexer.tree import Splice

_FRAME = re.compile(rb"-*|\S+:")
_BETWEEN_LINKS = re.compile(r"(?<=\]\]),\s*")


def inverse(caller: Caller, op: str) -> Change:
    """The memory erases nothing, so the inverse of statements is one more: `>>undoes: OP`."""
    with caller.view() as view:
        entries = list(log.blocks(view))
    if all(each.op != op for each in entries):
        entries = [each for each in log.commits(caller.vault) if each.kind]
    entry = standing(caller, op, entries)
    if not (sha := entry.sha):
        # A person's undo goes to the override file, where no assistant can undo it in turn.
        change = Change("undo", undoes=op, is_override=not caller.by_assistant)
        change.statements.append((f">>undoes: {op}",))
        return change
    session = rebasing.committed(caller.vault)
    copies, trailers = conflicts.reopening(session, sha, caller.vault.past)
    marks = [f"({mark})" for mark, _ in copies.values()]  # a copy's name changes with its note's
    made = [each for each in session.changes_in(sha) if not any(m in each[0] for m in marks)]
    change = taking_back(caller, session, op, made, sha)
    origins = _origins(entries)
    if not (trailers or origins[sha].undone) and any(each.undoes for each in entries):
        for edit in change.edits:
            _drop_leftovers(caller, session, edit, origins[sha].op, origins)
    for path, (mark, version) in copies.items():
        present, path = session.version(path), session.vault_path(path)
        beside = copy_name(conflicts.note_of(caller.vault.past, path), mark)
        change.edits.append(
            Edit(beside, present, version, path if present and path != beside else None)
        )
    change.trailers = trailers
    return change


def standing(caller: Caller, op: str, entries: list[log.Entry]) -> log.Entry:
    """Finds an operation that is not undone yet. An assistant may undo only what assistants did."""
    if not (own := [each for each in entries if each.op == op]):
        raise LaplasdError("not_found", f"There is no operation {op}. `oplog` lists them.")
    if caller.by_assistant and not all(map(_is_an_assistants, own)):
        raise LaplasdError("forbidden", f"{op} is the person's own. Only they can undo it.")
    if all(each.undone for each in own):
        undoers = (each.op for each in entries if each.undoes == op and not each.undone)
        advice = f"To bring it back, undo {next(undoers, 'the operation that undid it')}."
        raise LaplasdError("invalid", f"{op} is undone already. {advice}")
    return own[0]


def taking_back(
    caller: Caller, session: RepoSession, op: str, made: list[Difference], commit: str | None
) -> Change:
    """Plans to take back, in today's files, the differences that `op` made up to that commit."""
    prefix = session.repository.prefix
    edits = [Edit(path.removeprefix(prefix), new, old) for path, old, new in made]
    edits = _with_moves_first(caller, edits)
    moved_to = [each.old_path for each in edits if each.old_path]
    edits = rebasing.following_renames(caller, edits, commit)
    if not all(caller.may_see(each.source) for each in edits):
        raise LaplasdError("forbidden", "It concerns a withheld note. Ask the person to undo it.")
    if moved_to:
        for then, edit in zip(moved_to, edits, strict=False):
            _check_not_moved_on(caller, session, then, edit.source)
        edits = _with_later_links(caller, session, edits, commit)
    change = Change("undo", undoes=op, if_unchanged="its lines have been edited or removed since")
    for whole, kept in zip(edits, _merged(caller, session, edits), strict=True):
        change.edits.append(kept)
        if whole.before == kept.before:
            continue
        merged = kept.data(caller)[1]
        text = _without_own_items(caller, whole, merged)
        if text != merged and isinstance(kept.after, Version):
            kept.after = kept.after._replace(blob=session.contents.write(prefix + kept.path, text))
        elif _size(caller, kept) < _size(caller, whole):
            change.remark = "Part of it had been changed since, and stays as it is now."
    return change


def _origins(entries: list[log.Entry]) -> dict[str | None, log.Entry]:
    """Maps each commit to the change that it makes, takes back or brings back."""
    by_op: dict[str | None, log.Entry] = {}
    for each in reversed(entries):
        by_op[each.op] = by_op.get(each.undoes, each)
    return {each.sha: by_op[each.op] for each in entries}


def _drop_leftovers(
    caller: Caller,
    session: RepoSession,
    undo: Edit,
    op: str | None,
    origins: dict[str | None, log.Entry],
) -> None:
    """Also takes out what earlier undos had to leave for this change, such as a header's `---`.

    It goes back to before all of them, and carries over only what was written between them.
    """
    past, path = caller.vault.past, session.repository.prefix + undo.path
    missing, steps = {op}, []
    for step in past.versions(caller.contents, undo.source, past.position(caller.contents, None)):
        if (
            missing
            and (origin := origins.get(step.commit.sha))
            and (origin.undone or origin.op == op)
        ):
            missing.add(origin.op)
            missing.discard(origin.op if origin.sha == step.commit.sha else None)
            steps.append((next(iter(step.old), None), step.new))
    if missing or len(steps) < 2 or not isinstance(undo.after, Version):
        return
    first, *later = (read_blob(session.contents, undo.path, b) for s in steps[::-1] for b in s)
    (present, plain), text, is_new = undo.data(caller), first, not steps[-1][0]
    for before, after in zip(later[::2], [*later[1::2], present], strict=True):
        carried = text if before == after else rebasing.merged(undo.path, before, after, text, True)
        if carried is None:
            return
        text = carried
    written = zip([first, *later[1::2]], later[::2], strict=True)
    own = sum((_words(new) - _words(old) for old, new in written), Counter[str]())
    # Or else a merge has lost another's words, or kept some that were undone.
    if _words(plain) - own <= _words(text) <= _words(plain) | _words(first):
        is_gone = is_new and not text.strip() and not undo.old_path
        blob = session.contents.write(path, text)
        undo.after = None if is_gone else undo.after._replace(blob=blob)


def _words(data: bytes) -> Counter[str]:
    return Counter(re.findall(r"\w+", data.decode(errors="replace")))


def _with_moves_first(caller: Caller, edits: list[Edit]) -> list[Edit]:
    """Joins the files that go and those that come into moves. Notes come before statements."""
    edits.sort(key=lambda each: paths.holds_statements(each.path))
    own = [e for e in edits if not paths.holds_statements(e.path)]
    going = [e for e in own if not e.after and not paths.original_of_copy(e.path)]
    coming = [e for e in own if not e.before and not paths.original_of_copy(e.path)]
    if len(going) != len(coming):
        return edits

    def order(edit: Edit) -> tuple[str, str]:
        """What is renamed together gets another start of its name, and so keeps its order."""
        return normalize_name(_page(caller, edit.path, edit.before or edit.after)), edit.path

    in_order = (sorted(each, key=order) for each in (going, coming))
    moves = [Edit(b.path, a.before, b.after, a.path) for a, b in zip(*in_order, strict=True)]
    paired = {each.path for each in going + coming}
    return [*moves, *(each for each in edits if each.path not in paired)]


def _check_not_moved_on(caller: Caller, session: RepoSession, then: str, now: str) -> None:
    """Refuses to take back a move if that would also take back a later one."""
    if now == then:
        return
    moves = (e for e in log.commits(caller.vault) if e.kind in ("move_note", "undo") and e.sha)
    later = (e.op for e in moves if log.notes_in(session, e.sha or "")[:1] == [now])
    advice = f"Undo {op} first" if (op := next(later, None)) else "Move it by hand"
    raise LaplasdError("stale_preview", f"{then} has been moved to {now} since. {advice}.")


def _with_later_links(
    caller: Caller, session: RepoSession, edits: list[Edit], commit: str | None
) -> list[Edit]:
    """Plans a move anew for the notes that were edited since, which may have new links to it."""
    edited = {session.vault_path(p) for p, *_ in session.changes(commit, session.head.commit or "")}
    planned, prefix = {each.source: each for each in edits}, session.repository.prefix
    moves = [each for each in edits if each.old_path and edited]
    with suppress(LaplasdError):  # if the old name is taken, `rebased` says so
        names = {_page(caller, e.source, e.before): _page(caller, e.path, e.after) for e in moves}
        names = {old: new for old, new in names.items() if old != new}
        files = {e.source: e.path for e in moves if session.version(prefix + e.source)}
        for anew in Renamer(caller).edits(files, names) if edited else ():
            if anew.source in edited and not paths.holds_statements(anew.path):
                planned[anew.source] = _with_old_lines(caller, anew, planned.get(anew.source))
    return list(planned.values())


def _page(caller: Caller, path: str, content: Content) -> str:
    """Returns the name of the Logseq page that a file holds, or nothing for any other file."""
    settings = caller.vault.settings
    if settings.flavor != "logseq" or not paths.is_note(path, settings):
        return ""
    text = Edit(path, content, None).data(caller)[0].decode(errors="replace")
    return NoteText(path, text, settings).facts.label


def _with_old_lines(caller: Caller, anew: Edit, inverse: Edit | None) -> Edit:
    """Gives each line that has not been edited since a move the very bytes that it had before."""
    if inverse and isinstance(anew.after, str):
        then, old, now, new = (
            data.splitlines(keepends=True) for e in (inverse, anew) for data in e.data(caller)
        )
        if len(then) == len(old) and len(now) == len(new):
            lines = map(dict(zip(then, old, strict=True)).get, now, new)
            anew.after = decoded(anew.path, b"".join(lines))
    return anew


def _merged(caller: Caller, session: RepoSession, edits: list[Edit]) -> list[Edit]:
    try:
        return rebasing.rebased(session, edits, is_undo=True)
    except rebasing.Unmergeable:
        made, earlier = edits[0].data(caller)
        is_one_edit = len(edits) == 1 and not edits[0].old_path and made != earlier
        if not is_one_edit or _without_own_items(caller, edits[0], made) != earlier:
            raise
        # It only added to a list, whose line has changed since. Its items are taken out afterwards.
        return rebasing.rebased(session, [Edit(edits[0].path, edits[0].before, edits[0].before)])


def _without_own_items(caller: Caller, undo: Edit, data: bytes) -> bytes:
    """Takes the items that a change added to a note's lists out of a version of that note."""
    settings, texts = caller.vault.settings, (*undo.data(caller), data)
    if not paths.is_note(undo.path, settings):
        return data
    with suppress(LaplasdError):  # such as for a broken header
        made, earlier, note = (NoteText(undo.path, decoded(undo.path, t), settings) for t in texts)
        new, old = ({key: items for key, _, items in _lists(each)} for each in (made, earlier))
        for key, line, items in reversed(list(_lists(note))):
            had, got = old.get(key, []), new.get(key, [])
            rest = [item for item in items if item in had or item not in got]
            if rest != items and (rest or had) and all(item in got for item in had):
                note = note.edited(_listing(note, key[1], line, rest))
        return note.text.encode()
    return data


def _lists(note: NoteText) -> Iterator[tuple[tuple[str, str], int, list[Any]]]:
    """Yields each list, or line of links, with its block's label and its key, and its line."""
    labels = {block.ref: block.label for block in note.facts.blocks}
    for field in note.facts.fields:
        key, line = (labels.get(field.subject, field.subject), field.key), field.line - 1
        if line < note.body_start:
            yield key, line, field.value if isinstance(field.value, list) else [field.value]
        elif (leaf := note.leaf_at(line)).kind == "property":
            items = _BETWEEN_LINKS.split(note.value(leaf))
            yield key, line, items if all(map(WIKILINK.fullmatch, items)) else []


def _listing(note: NoteText, key: str, line: int, items: list[Any]) -> Splice:
    if line < note.body_start:
        return properties.set_property(note, key, items or "")
    start = note.lines[line].rstrip().removesuffix(note.value(note.leaf_at(line)))
    return Splice(line, line + 1, [start + ", ".join(items)] if items else [])


def _size(caller: Caller, edit: Edit) -> int:
    """Counts the lines that an edit adds or removes, but no frame such as `---` or `tags:`."""
    sides = (data.removeprefix(BOM_UTF8).splitlines() for data in edit.data(caller))
    old, new = (Counter(n for n in lines if not _FRAME.fullmatch(n.strip())) for lines in sides)
    return (old - new).total() + (new - old).total()


def _is_an_assistants(entry: log.Entry) -> bool:
    if entry.sha:
        return bool(entry.author) and not entry.settles
    return paths.rank_of(entry.path) == paths.Rank.STREAM
