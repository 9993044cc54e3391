"""The log of changes. A commit's trailers, or a block's heading, say who made one and why."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from msgspec import Struct

from laplasd.changes.change import Caller, Change, stamp
from laplasd.changes.store import DeviceVerdict, ProposedWrite
from laplasd.history.errors import HistoryError
from laplasd.history.session import RepoSession
from laplasd.history.sync import conflicts
from laplasd.vault import Vault
from laplasd_indexer import View
from laplasd_indexer.dates import AmbiguousDate, leading_instant
from laplasd_indexer.names import FLAGGING_ROLES, unescape
from laplasd_indexer.paths import OVERRIDES, Rank, original_of_copy, rank_of

# A commit's own time has whole seconds, too coarse to order the log by.
_TRAILERS = [f"Laplas-{key}" for key in ("Op", "Time", "Write", "Assistant", "Settles", "Undoes")]
_HEADING = re.compile(r"op_[\w-]+(?: (\w+))?(?: (\w+:[\w-]+))?(?: by (.*))?")


class Entry(Struct, kw_only=True):
    op: str | None  # None for an edge that was typed by hand
    kind: str
    about: str | None = None
    time: str | None
    author: str | None = None
    path: str = ""
    line: int = 1
    undone: bool = False
    sha: str | None = None
    settles: str | None = None
    undoes: str | None = None
    approved: bool = False  # an assistant proposed it, and the person accepted it


def trailers(change: Change) -> list[str]:
    """Returns the lines that enter a commit in the log. A block's heading says the rest itself."""
    rest = (stamp(time.time()), change.kind, change.author, change.settles, change.undoes)
    values = (change.op, *(rest if change.edits else ()))
    return [f"{key}: {value}" for key, value in zip(_TRAILERS, values, strict=False) if value]


def blocks(view: View, only_in: str | None = None) -> Iterator[Entry]:
    """Yields the changes in the streams and the override file, from all devices."""
    for path, facts in sorted(view.with_operations().items()):
        if only_in not in (None, path):
            continue
        outline = facts.outline()
        headings = {each.line: each.text for each in outline.headings}
        subjects = {link.line: link.ref for link in reversed(outline.links)}
        for operation in facts.operations:
            if found := _HEADING.search(heading := headings.get(operation.line, "")):
                yield Entry(
                    op=operation.id,
                    kind=found[1] or "write",
                    about=subjects.get(operation.line + 1),
                    time=_time(heading),
                    author=found[3] and unescape(found[3]),
                    path=path,
                    line=operation.line,
                    undone=view.is_undone(path, operation.line),
                    settles=found[2],
                    undoes=" ".join(operation.undoes) or None,
                )


def settled_items(view: View) -> set[str]:
    """Returns the items that have a verdict in the override file which is not undone."""
    return {each.settles for each in blocks(view, OVERRIDES) if each.settles and not each.undone}


def commits(vault: Vault, head: str | None = None, since: float = 0) -> list[Entry]:
    """Lists the changes that were committed, newest first. `about` is the commit's subject.

    The commit of a block has no `kind`.
    """
    shape = ["%H", "%ct", "%s", *(f"%(trailers:key={k},valueonly,separator=)" for k in _TRAILERS)]
    options = [f"--format={'%x00'.join(shape)}", "-z", "--topo-order"]
    options += [f"--grep=^{_TRAILERS[0]}: ", f"--grep=^{conflicts.SUBJECT}"]
    options += [f"--max-age={int(since)}"] if since > 0 else []
    output, found = b"", []
    with suppress(HistoryError):
        if repository := vault.committer.locator.find():
            output = repository.git("log", *options, head or "HEAD", "--")
    fields = output.decode(errors="replace").split("\0")[:-1]
    for start in range(0, len(fields), len(shape)):
        sha, seconds, subject, *values = fields[start : start + len(shape)]
        op, when, kind, author, settles, undoes = values
        if not op and subject.startswith(conflicts.SUBJECT):  # as releases up to 0.3 stored it
            op, kind = f"conflict:{sha}", "sync_resolve"
        entry = Entry(op=op, kind=kind, about=subject, time=when or stamp(int(seconds)), sha=sha)
        entry.author, entry.settles, entry.undoes = author or None, settles or None, undoes or None
        found += [entry] if op else []
    return _marking_undone(found)


def on_device(vault: Vault, committed: list[Entry]) -> list[Entry]:
    """Lists the verdicts that only this device knows of. A commit may have undone one."""
    found = [
        Entry(
            op=each.id,
            kind="undo" if each.undoes else "accept" if each.outcome.is_accepted else "reject",
            about=each.outcome.item,
            time=stamp(each.time),
            undoes=each.undoes,
        )
        for each in DeviceVerdict.all(vault)
    ]
    return _marking_undone(found + committed)[: len(found)]


def latest(caller: Caller, limit: int, head: str | None) -> tuple[list[Entry], int]:
    """Returns the newest entries up to the commit `head`, and how many there are in all."""
    vault, committed = caller.vault, commits(caller.vault, head)
    found = [each for each in committed if each.kind]
    found += [] if caller.by_assistant or head else on_device(vault, committed)
    with caller.view() as view:
        written = list(blocks(view))
        found += (*reversed(written), *_typed_by_hand(view))
    subjects = {each.op: each.about for each in written}
    for entry in written:
        entry.about = subjects[entry.op] = entry.about or subjects.get(entry.undoes or "")
    found.sort(key=lambda each: each.time or "", reverse=True)
    by_op = {each.op: each for each in committed}
    session = cache(vault.committer.session)
    for entry in found[:limit]:
        if entry.sha:
            _name_files(caller, notes_in(session(), entry.sha), entry)
        elif entry.settles and not entry.about:
            entry.about = _proposal_settled(caller, entry.settles, by_op.get(entry.op))
        is_proposal = bool(entry.settles) and entry.kind not in ("accept", "reject")
        entry.approved = is_proposal and rank_of(entry.path) != Rank.STREAM
        entry.sha = by_op[entry.op].sha if entry.op in by_op else None
    return found[:limit], len(found)


def _marking_undone(entries: list[Entry]) -> list[Entry]:
    """An undo counts unless it is undone itself. Clocks differ, so their order is not used."""
    undoers = defaultdict(list)
    for entry in entries:
        undoers[entry.undoes].append(entry)
    chains = [each for each in entries if not each.undoes]
    known = {each.op for each in entries}
    chains += (each for each in entries if each.undoes and each.undoes not in known)
    for entry in chains:
        chains += undoers.pop(entry.op, ())
    standing_undos = set()
    for entry in reversed(chains):
        entry.undone = entry.op in standing_undos
        standing_undos.add(None if entry.undone else entry.undoes)
    return entries


def notes_in(session: RepoSession, sha: str) -> list[str]:
    """Lists the notes that a commit changed. A moved one comes first, by its new path alone."""
    every = ((session.vault_path(path), old, new) for path, old, new in session.changes_in(sha))
    changes = [each for each in every if rank_of(each[0]) == Rank.NOTE]
    changes.sort(key=lambda each: (bool(each[1]), bool(each[2])))
    if [not old for _, old, new in changes if not (old and new)] == [True, False]:
        del changes[1]
    return list(dict.fromkeys(original_of_copy(path) or path for path, *_ in changes))


def _name_files(caller: Caller, notes: list[str], entry: Entry) -> None:
    if caller.by_assistant:
        with caller.view() as view:  # a note that is gone may have been a withheld one
            notes, entry.about = [path for path in notes[:1] if path in view.files], None
    if notes:
        is_many = len(notes) > 1 and entry.kind == "undo"
        entry.path = notes[0]
        entry.about = f"{notes[0]} and {len(notes) - 1:,} more" if is_many else notes[0]


def _proposal_settled(caller: Caller, item: str, commit: Entry | None) -> str | None:
    """Says what a verdict that wrote no statement was about."""
    proposed = ProposedWrite.get(caller.vault, item.partition(":")[2])
    if proposed and caller.by_assistant:
        with caller.view() as view:
            path = proposed.change.edits[0].source
            return path if path in view.files else None
    if proposed:
        before, after = (data.splitlines() for data in proposed.change.edits[0].data(caller))
        differing = sorted(set(after) - set(before) or set(before) - set(after), key=len)
        quote = b"".join(differing[-1:]).decode(errors="replace").strip()[:80]
        return proposed.change.headline + (f": “{quote}”" if quote else "")
    subject = commit.about if commit and not caller.by_assistant else None
    return (subject or "").partition(" ")[2] or None  # after the verdict


def _typed_by_hand(view: View) -> Iterator[Entry]:
    for key in view.edges():
        if key.role in (*FLAGGING_ROLES, "supports"):
            for path, (_, written) in view.stated(key):
                if rank_of(path) == Rank.NOTE:
                    yield Entry(
                        op=None,
                        kind=key.role,
                        about=f"{view.label(key.source)} → {view.label(key.target)}",
                        time=stamp(written.time) if written.time else None,
                        path=path,
                        line=written.line,
                    )


def _time(heading: str) -> str | None:
    with suppress(AmbiguousDate):
        return stamp(instant) if (instant := leading_instant(heading)) else None
    return None
