"""Lists a vault's conflict copies, settles them, and undoes a settlement."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import pygit2

from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.git import records
from laplasd.history.merge.disputes import Keep, Resolver
from laplasd.history.merge.files import Conflict, copy_name, merge_file
from laplasd.history.repository import Repository, as_history_error, commit_of
from laplasd.history.session import RepoSession
from laplasd.history.states import ConflictCopy, Devices
from laplasd.history.sync.conflict_records import REOPENED_TRAILER, SETTLED_TRAILER
from laplasd.history.sync.disputes import OpenConflict
from laplasd.history.trees import Version
from laplasd_indexer.paths import original_of_copy

TEXTS_SHOWN = 3
COPIES_DESCRIBED = 20
MAX_DESCRIBED_BYTES = 1_000_000

_SUBJECT = "Settle a conflict"
_KEEPS: dict[str, Keep] = {"mine": "mine", "theirs": "theirs", "both": "both"}


class Settlement(NamedTuple):
    sha: str | None
    remaining: int  # the disputes that are still open in that copy


def committed_copies(repository: Repository) -> list[str]:
    """Returns the copies' vault paths. The index cannot, since hidden files have copies too."""
    in_vault = repository.git.at(f"{repository.top}/{repository.prefix}")
    listed = records(in_vault("ls-files", "-z", "*onflict*", as_user=True))
    return [path for path in listed if original_of_copy(path)]


def copies_of(path: str, copies: Iterable[str]) -> list[str]:
    """Returns the copies that `path` names, as the note or as the copy. Raises if there is none."""
    originals = {copy: original_of_copy(copy) or "" for copy in copies}
    chosen = [
        copy for copy, note in originals.items() if path in (copy, note, note.removesuffix(".md"))
    ]
    if not chosen:
        others = ", ".join(sorted(set(originals.values()))[:5])
        remedy = f"These have: {others}." if others else "Nothing has."
        raise HistoryError(f"{path} has no conflict.", remedy, cause="not_found")
    return chosen


def described(
    root: str, repository: Repository | None, copies: Iterable[str]
) -> list[ConflictCopy]:
    """Describes each copy for `status`. Only the first few get their disputed texts."""
    found: list[ConflictCopy] = []
    for copy in copies:
        conflict = ConflictCopy(path := original_of_copy(copy) or "", copy, [], [])
        with suppress(HistoryError), as_history_error():  # the state of sync says why
            if repository and len(found) < COPIES_DESCRIBED:
                note, data = (read_side(f"{root}/{p}", MAX_DESCRIBED_BYTES) for p in (path, copy))
                head = commit_of(repository.open(), "HEAD")
                conflict = _summary(repository, head, path, copy, note, data or b"")
        found.append(conflict)
    return found


@lru_cache(maxsize=COPIES_DESCRIBED)
def _summary(
    repository: Repository, head: str | None, path: str, copy: str, note: bytes | None, data: bytes
) -> ConflictCopy:
    """`head` is part of the cache's key, since a new commit may have settled a dispute."""
    contents = Contents(repository, repository.open())
    conflict = OpenConflict(contents, repository.prefix + path, copy, note, data)
    disputes = list(islice(conflict.disputes(), TEXTS_SHOWN))
    mine, theirs = (
        [line[:200] for each in disputes for line in each.sides[n].text.split("\n") if line.strip()]
        for n in (0, 1)
    )
    sides = disputes[0].sides if disputes and conflict.record else []
    devices = Devices(*(side.device for side in sides))
    return ConflictCopy(path, copy, mine[:TEXTS_SHOWN], theirs[:TEXTS_SHOWN], devices)


def read_side(file: str, limit: int) -> bytes | None:
    """Reads a note or a copy, or returns None if it is missing. One too large reads as binary."""
    with suppress(OSError), open(file, "rb") as opened:
        data = opened.read(limit + 1)
        return data if len(data) <= limit else b"\0" + os.fsencode(file)
    return None


def resolve(session: RepoSession, path: str, keep: str, dispute: str | None = None) -> Settlement:
    """Settles one dispute of a conflict, or all of them. The copy goes with the last one.

    `path` is the note or its copy, and `keep` is `mine`, `theirs`, `both` or a device's name.
    """
    copies = copies_of(path, committed_copies(session.repository))
    note = session.repository.prefix + (original_of_copy(copies[0]) or "")
    changes = {note: session.version(note)}
    message = f"{_SUBJECT}, keeping {' '.join(keep.split())}"
    for copy in (session.repository.prefix + each for each in copies):
        if not (version := session.version(copy)):
            continue
        text = session.contents.read(note, changes[note]) if changes[note] else None
        data = session.contents.read(copy, version)
        conflict = OpenConflict(session.contents, note, copy, text, data)
        if dispute is not None and dispute not in conflict.open_ids:
            continue
        choices = _choices(conflict, keep, [dispute] if dispute else conflict.open_ids)
        settled = conflict.settled(choices)
        if settled is None and keep == "both":  # they cannot share a file
            changes[copy_name(note, f"version {version.blob[:7]}")] = version
        elif settled is not None and settled != text:
            mode = (changes[note] or version).mode
            changes[note] = Version(mode, session.contents.write(note, settled))
        others = [name for name in conflict.open_ids if name not in choices]
        remaining = len(others) if any(conflict.disputes(others)) else 0
        if not remaining:
            changes[copy] = None
        if dispute:
            trailers = [conflict.record.trailer(dispute)] if conflict.record else []
            sha = session.replace(changes, message, trailers, even_if_empty=True)
            return Settlement(sha, remaining)
    if dispute:
        remedy = "`laplasd sync preview` lists those that are."
        raise HistoryError(f"No dispute “{dispute}” is open in {path}.", remedy, cause="not_found")
    return Settlement(session.replace(changes, message), 0)


def _choices(conflict: OpenConflict, keep: str, names: list[str]) -> dict[str, Keep]:
    """Turns a device's name into the side that it wrote, for each of these disputes."""
    if keep in _KEEPS:
        return dict.fromkeys(names, _KEEPS[keep])
    choices: dict[str, Keep] = {}
    for each in conflict.disputes(names):
        named = [side.keep for side in each.sides if side.device == keep]
        if len(named) != 1:
            devices = " and ".join(side.device for side in each.sides)
            reason = f"“{keep}” does not name one side: line {each.line} is between {devices}."
            raise HistoryError(reason, "Give one of those, mine, theirs or both.", cause="invalid")
        choices[each.dispute] = named[0]
    usual = next(iter(choices.values()), _KEEPS["mine"])  # for those that were not described
    return {name: choices.get(name, usual) for name in names}


def reopen(session: RepoSession, sha: str) -> str | None:
    """Undoes the commit in which `resolve` settled something, and keeps all later edits."""
    is_known = re.fullmatch(r"[0-9a-f]{40}", sha) and session.contains(session.head.commit, sha)
    commit = session.store[sha].peel(pygit2.Commit) if is_known else None
    if commit is None or not commit.message.startswith(_SUBJECT):
        remedy = "Give the `sha` that `sync_resolve` returned."
        raise HistoryError(f"{sha} did not settle a conflict.", remedy, cause="not_found")
    changes = {}
    for path, before, after in session.changes(str(commit.parent_ids[0]), sha):
        now, resolver = session.version(path), Resolver()
        if now in (before, after):
            changes[path] = before
        elif before and after and now:
            changes[path] = merge_file(
                session.contents, path, Conflict(after, now, before), resolver
            )
        if path not in changes or resolver.disputes:
            reason = f"{session.vault_path(path)} has changed in the same place since."
            raise HistoryError(reason, "Use `laplasd restore` instead.", cause="invalid")
    settled = re.findall(rf"^{SETTLED_TRAILER}(: .*)", commit.message, re.MULTILINE)
    trailers = [REOPENED_TRAILER + each for each in settled]
    return session.replace(changes, "Reopen a conflict", trailers, even_if_empty=bool(trailers))
