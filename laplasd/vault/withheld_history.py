"""Reads what the commits say about withheld notes: which lists held, and where notes went."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from itertools import groupby, takewhile
from typing import NamedTuple

from laplasd.device.settings import VAULT_SETTINGS
from laplasd.history.contents import Contents
from laplasd.history.past.change_index import Change, Commit
from laplasd.history.past.past import Past, read_blob
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.trees import Version, entry_at, tree_of
from laplasd.redaction import NoteRedactor, Rules
from laplasd.redaction.fingerprints import has_text
from laplasd.redaction.marks import may_be_marked
from laplasd.redaction.moves import Files, MoveTracker, Step, folders_of
from laplasd.redaction.rules import salvage_rules
from laplasd.redaction.settings import device_rules
from laplasd_indexer import paths


class _Removal(NamedTuple):
    """A file that left its path."""

    path: str
    blob: str
    renamed_to: str | None


def changes_since(past: Past, contents: Contents, commit: str | None) -> list[Change]:
    """Returns the changes of each commit that HEAD contains and `commit` does not, oldest first."""
    head = past.position(contents, None)
    if head is None or head.sha == commit:
        return []
    changes: Iterable[Change] = past.change_index.changes(head.seq)
    if commit and commit in contents.store:
        listed = contents.repository.git("rev-list", head.sha, f"^{commit}", "--")
        later = set(listed.decode().split())
        rows = filter(None, map(past.change_index.commit, later))
        first = min((row.seq for row in rows), default=head.seq + 1)
        recent = takewhile(lambda change: change.commit.seq >= first, changes)
        changes = (change for change in recent if change.commit.sha in later)
    return list(changes)[::-1]


def rules_at(contents: Contents, commit: str) -> Rules:
    """Returns the lists that the vault's settings had in a commit."""
    settings = _entry(contents, commit, VAULT_SETTINGS)
    return salvage_rules(read_blob(contents, VAULT_SETTINGS, settings.blob if settings else None))


def follow_commits(
    tracker: MoveTracker, past: Past, contents: Contents, disk: Files, rules: Rules
) -> None:
    """Tells the tracker of the renames and deletions in the commits that it has not seen."""
    head, changes = past.position(contents, None), changes_since(past, contents, tracker.commit)
    if not head or not changes:
        return
    follow = partial(_follow, tracker, contents, NoteRedactor(disk.settings))
    own_rules = device_rules()
    for commit, group in groupby(changes, key=lambda change: change.commit):
        if removals := _removals_in(list(group)):
            lists = own_rules | rules_at(contents, commit.parent) | rules_at(contents, commit.sha)
            follow(removals, lists, partial(_is_renamed_folder, contents, commit))

    # What these commits hold may have moved again before the tracker ever saw it on disk.
    committed = cache(lambda: TreeSource(contents, head.sha).digests)
    written = {each.path for each in changes if each.new and not paths.is_invisible(each.path)}
    if missing := written.difference(disk.digests, tracker.departed):
        deleted = {path: committed()[path].hex() for path in missing & committed().keys()}
        folders = folders_of(disk.digests)
        follow(
            _paired_by_name(deleted, disk.digests.keys() - committed().keys()),
            rules,
            lambda old, new: old not in folders and not _entry(contents, head.sha, new),
        )
    tracker.reach(head.sha, committed)


def _follow(
    tracker: MoveTracker,
    contents: Contents,
    redactor: NoteRedactor,
    removals: list[_Removal],
    rules: Rules,
    is_renamed_folder: Callable[[str, str], bool],
) -> None:
    """Tells the tracker of renames and deletions that happened together."""
    withheld = tracker.extend(rules)
    renames = [(each.path, each.renamed_to) for each in removals if each.renamed_to]
    tracker.follow(Step(rules, renames, is_renamed_folder))
    reused = {new for _, new in renames}
    for path, blob, renamed_to in removals:
        if path in reused or paths.original_of_copy(path) or paths.is_invisible(path):
            continue
        is_covered = withheld.covers(path)
        data = read_blob(contents, path, blob) if is_covered or has_text(path) else b""
        if is_covered or (may_be_marked(data) and redactor.redact(path, data) is None):
            tracker.note_removal(path, b"" if renamed_to else data)
        else:
            tracker.note_removal(path, None)


def _removals_in(changes: list[Change]) -> list[_Removal]:
    renamed = [_Removal(c.from_path, c.old[0], c.path) for c in changes if c.from_path and c.old]
    deleted = {each.path: each.old[0] for each in changes if each.kind == "deleted" and each.old}
    return renamed + _paired_by_name(deleted, (c.path for c in changes if c.kind == "added"))


def _paired_by_name(deleted: Mapping[str, str], added: Iterable[str]) -> list[_Removal]:
    """A deleted file counts as renamed to a new one of its name, however much its text changed."""
    by_name = {posixpath.basename(path): path for path in (added if deleted else ())}
    return [_Removal(p, blob, by_name.get(posixpath.basename(p))) for p, blob in deleted.items()]


def _is_renamed_folder(contents: Contents, commit: Commit, old: str, new: str) -> bool:
    return not _entry(contents, commit.sha, old) and not _entry(contents, commit.parent, new)


def _entry(contents: Contents, commit: str, path: str) -> Version | None:
    tree = tree_of(contents.store, commit or None)
    return entry_at(contents.store, tree, contents.repository.prefix + path)
