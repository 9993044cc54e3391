"""Reads what the commits say about withheld notes: which lists held, and where notes went."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import groupby, takewhile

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
from laplasd_indexer.syntax import paths


def changes_since(past: Past, contents: Contents, commit: str | None) -> list[Change]:
    """Returns the changes of every commit that HEAD contains and `commit` does not, oldest first.

    A file that one commit deletes, and adds under the same name elsewhere, counts as renamed,
    however much its text changed.
    """
    head = past.position(contents, None)
    if head is None or head.sha == commit:
        return []
    changes: Iterable[Change] = past.change_index.changes(head.seq)
    if commit and commit in contents.store:
        later = set(
            contents.repository.git("rev-list", head.sha, f"^{commit}", "--").decode().split()
        )
        rows = filter(None, map(past.change_index.commit, later))
        first = min((row.seq for row in rows), default=head.seq + 1)
        recent = takewhile(lambda change: change.commit.seq >= first, changes)
        changes = (change for change in recent if change.commit.sha in later)
    by_commit = groupby(reversed(list(changes)), key=lambda change: change.commit)
    return [change for _, group in by_commit for change in _with_namesakes_paired(list(group))]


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
    redactor, own_rules = NoteRedactor(disk.settings), device_rules()
    for commit, group in groupby(filter(_vacated, changes), key=lambda change: change.commit):
        lists = own_rules | rules_at(contents, commit.parent) | rules_at(contents, commit.sha)
        is_renamed_folder = partial(_is_renamed_folder, contents, commit)
        _follow(tracker, contents, redactor, list(group), lists, is_renamed_folder)

    # What these commits hold may have moved again before the tracker ever saw it on disk.
    committed = cache(lambda: TreeSource(contents, head.sha).digests)
    missing = {each.path for each in changes if each.new} - disk.digests.keys()
    if any(not paths.is_invisible(path) for path in missing):
        template = changes[-1]._replace(from_path=None, old=[], new=None)
        unsaved = [
            template._replace(path=p, old=[committed()[p].hex()])
            for p in missing & committed().keys()
        ]
        unsaved += (
            template._replace(path=p, new="new") for p in disk.digests.keys() - committed().keys()
        )
        folders = folders_of(disk.digests)
        _follow(
            tracker,
            contents,
            redactor,
            list(filter(_vacated, _with_namesakes_paired(unsaved))),
            rules,
            lambda old, new: old not in folders and not _entry(contents, head.sha, new),
        )
    tracker.reach(head.sha, committed)


def _follow(
    tracker: MoveTracker,
    contents: Contents,
    redactor: NoteRedactor,
    changes: list[Change],
    rules: Rules,
    is_renamed_folder: Callable[[str, str], bool],
) -> None:
    """Tells the tracker of renames and deletions that happened together."""
    withheld = tracker.extend(rules)
    renames = [(each.from_path, each.path) for each in changes if each.from_path]
    tracker.follow(Step(rules, renames, is_renamed_folder))
    reused = {new for _, new in renames}
    for change in changes:
        if (path := change.from_path or change.path) in reused:
            continue
        is_covered = withheld.covers(path)
        data = read_blob(contents, path, change.old[0]) if is_covered or has_text(path) else b""
        if is_covered or (may_be_marked(data) and redactor.redact(path, data) is None):
            tracker.note_removal(path, b"" if change.from_path else data)
        else:
            tracker.note_removal(path, None)


def _is_renamed_folder(contents: Contents, commit: Commit, old: str, new: str) -> bool:
    return not _entry(contents, commit.sha, old) and not _entry(contents, commit.parent, new)


def _vacated(change: Change) -> bool:
    """Tells whether a change renames or deletes a file, other than a conflict copy or a dotfile."""
    path = change.from_path or change.path
    is_followed = not paths.original_of_copy(path) and not paths.is_invisible(path)
    return is_followed and bool(change.old) and change.kind in ("renamed", "deleted")


def _with_namesakes_paired(changes: list[Change]) -> Iterator[Change]:
    deleted = {posixpath.basename(each.path): each for each in changes if each.kind == "deleted"}
    paired: set[str] = set()
    for change in changes:
        if change.kind == "added" and (old := deleted.get(posixpath.basename(change.path))):
            paired.add(old.path)
            yield change._replace(from_path=old.path, old=old.old)
        elif change.kind != "deleted":
            yield change
    yield from (each for each in changes if each.kind == "deleted" and each.path not in paired)


def _entry(contents: Contents, commit: str, path: str) -> Version | None:
    tree = tree_of(contents.store, commit or None)
    return entry_at(contents.store, tree, contents.repository.prefix + path)
