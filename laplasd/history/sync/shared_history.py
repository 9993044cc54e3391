"""Relates a shared folder's own history to the vault's. The two have no commit in common.

A vault commit *matches* a shared one if it has all of that one's changes. Either it was made from
the shared commit and names it, or the shared commit was made from it and has its hash. So each
device finds the base of the next merge in history, whenever it or another was stopped.
"""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import pygit2
from pygit2.enums import SortMode

from laplasd.device import registry
from laplasd.history import commits, ignored
from laplasd.history.merge.files import Conflict, TreeMerge, copy_name, merge_trees
from laplasd.history.session import RepoSession
from laplasd.history.sync import rewrites
from laplasd.history.sync.conflict_records import find_record, last_copy, log, verdicts
from laplasd.history.sync.restoring import Files, restore
from laplasd.history.trees import (
    EMPTY_TREE,
    EXECUTABLE,
    FILE,
    Difference,
    Version,
    content,
    differences,
    folder_at,
    is_safe_path,
    tree_of,
    version_at,
    write_tree,
)
from laplasd.redaction import NoteRedactor, settings_files
from laplasd.redaction.fingerprints import has_text
from laplasd.redaction.repeats import WithheldValues
from laplasd_indexer.paths import is_invisible, original_of_copy

MAX_REPLAYED = 200  # commits in one sync; the first of them stands for any before it

_TAKEN = re.compile(r"(?m)^Laplas-Shared: 1 (\w+) ([0-9a-f]{40})")
_SENT = re.compile(r"(?m)^Laplas-Source: 1 (\w+)")


class Match(NamedTuple):
    shared: str
    own: str


class SharedHistory:
    """The history up to `tip` of the folder's remote. Its paths are relative to the folder."""

    def __init__(self, session: RepoSession, key: str, folder: str, tip: str | None) -> None:
        self._session, self._store, self._key, self.tip = session, session.store, key, tip
        self.prefix = f"{session.repository.prefix}{folder}/"
        self.censor: Callable[[], NoteRedactor | None] = lambda: None  # needed only to merge

    def sent_trailer(self, own: str) -> str:
        return f"Laplas-Source: 1 {self._digest(own)}"

    def match(self, head: str | None) -> Match | None:
        """Finds the newest shared commit that `head` has taken in."""
        if not head or not self.tip:
            return None
        walked = self._store.walk(head, SortMode.NONE)
        if not (first := next(filter(None, map(self._matched, walked)), None)):
            return None
        others = commits.between(self._session, [head], first.own)
        found = filter(None, (self._matched(commits.read(self._store, each)) for each in others))
        return min([first, *found], key=lambda each: self.ages[each.shared])

    def is_related(self, commit: str | None) -> bool:
        """Whether a commit has any of this history, so that two addresses lead to one remote."""
        return bool(commit and self.tip and self._store.merge_base(commit, self.tip))

    def differences(self, tree: str, shared: str | None) -> list[Difference]:
        """Compares a shared commit (old) with the folder in a vault's tree (new)."""
        trees = tree_of(self._store, shared), folder_at(self._store, tree, self.prefix)
        changes = differences(self._store, *trees)
        found = ((p, self._exchanged(p, old), self._exchanged(p, new)) for p, old, new in changes)
        return [(path, old, new) for path, old, new in found if old != new]

    def files(self, commit: str | None) -> dict[str, Version | None]:
        """Lists the folder's files in a commit of the vault."""
        return {p: new for p, _, new in self.differences(tree_of(self._store, commit), None)}

    def is_gone(self, head: str | None, shared: str | None) -> bool:
        """Whether none of the shared files is left, as after the folder was renamed or deleted."""
        changes = self.differences(tree_of(self._store, head), shared)
        added = {new for _, old, new in changes if not old}
        lost = sum(not new and old not in added for _, old, new in changes)
        return lost > 0 and lost == len(self.differences(EMPTY_TREE, shared))

    def advanced(self, tree: str, old: str | None, new: str) -> TreeMerge:
        """Merges the changes between two shared commits into a vault's tree.

        What was cut from a line is put back first. Withheld lines and files count as additions
        that the other side lacks, and so they stay.
        """
        store, contents = self._store, self._session.contents
        base, theirs = (write_tree(store, tree, self.placed(tree, each)) for each in (old, new))
        changes = list(differences(store, base, theirs))
        head = tree_of(store, self._session.head.commit)
        before, after = dict[str, Version | None](), dict[str, Version | None]()
        for path, was, now in changes:
            own = version_at(store, tree, path)
            if original_of_copy(path) and own and not now:  # settled, whatever it gained here
                before[path] = own
            elif self._is_namesake(tree, path, own or version_at(store, head, path), was, now):
                for side, each in ((before, was), (after, now)):
                    side[path] = own
                    side |= {copy_name(path, f"conflict {each.blob[:7]}"): each} if each else {}
        changed = {p for p, *_ in changes if p not in before and has_text(p)}
        cut = {p for p, *both in differences(store, base, tree) if all(both) and has_text(p)}
        if changed and (cut := cut - before.keys()):
            texts = self._lines(base, cut), self._lines(theirs, changed)
            restore(self._lines(tree, cut), *texts, self._redacted)
            for side, root, files in zip((before, after), (base, theirs), texts, strict=True):
                for path in changed & files.keys():
                    if each := version_at(store, root, path):
                        side[path] = each._replace(
                            blob=contents.write(path, b"\n".join(files[path]))
                        )
        base, theirs = write_tree(store, base, before), write_tree(store, theirs, after)
        return merge_trees(contents, base, tree, theirs)

    def _is_namesake(
        self, tree: str, path: str, own: Version | None, was: Version | None, now: Version | None
    ) -> bool:
        """Whether a shared file only has the name of a withheld one. It is kept as its copy."""
        contents = self._session.contents
        if not own or own in (was, now) or self._shown(path, contents.read(path, own)) is not None:
            return False
        copy = was and version_at(self._store, tree, copy_name(path, f"conflict {was.blob[:7]}"))
        return bool(not was or copy or last_copy(contents, was.blob[:7]))

    def _lines(self, tree: str, paths: set[str]) -> Files:
        read = self._session.contents.read
        return {p: read(p, version_at(self._store, tree, p)).split(b"\n") for p in sorted(paths)}

    def _shown(self, path: str, data: bytes, repeats: bool = True) -> bytes | None:
        if (redactor := self.censor()) and not repeats:
            redactor = replace(redactor, values=WithheldValues())
        return redactor.redact(self._session.vault_path(path), data) if redactor else data

    def _redacted(self, path: str, lines: list[bytes], repeats: bool) -> list[bytes]:
        shown = (self._shown(path, b"\n".join(lines), repeats) or b"").split(b"\n")
        return shown if len(shown) == len(lines) else [b""] * len(lines)

    def placed(self, tree: str, shared: str | None) -> dict[str, Version | None]:
        """Returns the changes that put a shared commit's files in the folder, through filters."""
        contents = self._session.contents
        versions = {self.prefix + p: old for p, old, _ in self.differences(tree, shared)}
        for path in contents.conversions(list(versions)):
            if each := versions[path]:
                versions[path] = each._replace(
                    blob=contents.write(path, content(self._store, each))
                )
        return versions

    def replayed(self, onto: str | None, old: str | None, new: str) -> str:
        """Makes the shared commits after `old` again as the vault's, each under its author."""
        session, store = self._session, self._store
        steps = rewrites.steps(session, old, new) if not old or session.contains(new, old) else []
        for step in steps[-MAX_REPLAYED:] or [new]:
            merged = self.advanced(before := tree_of(store, onto), old, step)
            added = [(p, now) for p, was, now in differences(store, before, merged.tree) if not was]
            merged.trailers += self.conflict_trailers(added, merged.tree, old, step)
            onto, old = self.commit_as(step, merged, onto), step
        assert onto
        return onto

    def commit_as(self, shared: str, merged: TreeMerge, parent: str | None) -> str:
        """Writes the vault's commit that takes a shared one in, under its subject and author.

        This device's name keeps two from making one commit, which would be a second merge base.
        """
        made = commits.read(self._store, shared)
        subject = _message(made).partition("\n")[0].replace("Laplas-", "") or "Change the folder"
        taken = f"Laplas-Shared: 1 {self._key} {shared} {registry.device_id()}"
        return self._session.author.commit(
            merged.tree,
            [parent],
            subject,
            [*merged.trailers, taken],
            is_merge=True,
            written_as=made,
        )

    def conflict_trailers(
        self, added: Iterable[tuple[str, Version | None]], tree: str, since: str | None, until: str
    ) -> list[str]:
        """Says what one history knows of its conflicts, for a commit of `tree` in the other."""
        contents, trailers = self._session.contents, []
        for copy, version in added:
            note = version_at(self._store, tree, original_of_copy(copy) or copy)
            record = original_of_copy(copy) and find_record(contents, copy, until)
            is_same = record and version and version.blob == record.sides.theirs.blob
            if record and note and (is_same or until in self.ages):  # one that comes is filled in
                # Only shared versions are named, and the merged note stands in for its side.
                base, search = record.sides.base, ("-1", "-m", "--no-patch", self.tip or "")
                if not base or (self.tip and log(contents, f"--find-object={base.blob}", *search)):
                    trailers.append(Conflict(base, note, record.sides.theirs).trailer(note))
        span = ("--reverse", "--format=%B", "--grep=^Laplas-Settled", "--grep=^Laplas-Reopened")
        said = log(contents, *span, f"{since}..{until}", "--") if since else ""
        rows = verdicts(said)
        names = " ".join(p for p, *_ in differences(self._store, EMPTY_TREE, tree)) if rows else ""
        open_rows = (row for row in rows if f"(conflict {row[1]})" in names)
        return trailers + [f"{verb}: {' '.join(rest)}".strip() for verb, *rest in open_rows]

    def common_base(self, tree: str, mine: str, theirs: str) -> str:
        """Adds to the base of two devices' merge what both have had from the folder's remote."""
        one, other = self.match(mine), self.match(theirs)
        if not one or not other or not (both := self._store.merge_base(one.shared, other.shared)):
            return tree
        ancestor = self._store.merge_base(mine, theirs)
        known = self.match(str(ancestor) if ancestor else None)
        if known and self._session.contains(known.shared, str(both)):
            return tree
        return self.advanced(tree, known.shared if known else None, str(both)).tree

    @cached_property
    def ages(self) -> dict[str, int]:
        """Numbers the shared commits, from the newest."""
        listed = commits.between(self._session, [self.tip] if self.tip else [], None)
        return {commit: age for age, commit in enumerate(listed)}

    @cached_property
    def _sent(self) -> dict[str, str]:
        messages = ((each, _message(commits.read(self._store, each))) for each in self.ages)
        return {found[1]: each for each, text in messages if (found := _SENT.search(text))}

    def _exchanged(self, path: str, version: Version | None) -> Version | None:
        """Settings, hidden files, links and litter belong to each side alone, and count as none."""
        is_own = is_invisible(path) or ignored.is_noise(path) or ignored.is_live_database(path)
        if is_own or not (version and version.mode in (FILE, EXECUTABLE) and is_safe_path(path)):
            return None
        is_named = settings_files.vault_of(path) is not None
        is_settings = is_named and settings_files.is_meant(path, content(self._store, version))
        return None if is_settings else version

    def _matched(self, commit: pygit2.Commit) -> Match | None:
        own, taken = str(commit.id), dict(_TAKEN.findall(_message(commit)))
        shared = self._sent.get(self._digest(own)) or taken.get(self._key)
        return Match(shared, own) if shared and shared in self.ages else None

    def _digest(self, own: str) -> str:
        return hashlib.sha256(f"{self._key} {own}".encode()).hexdigest()[:32]


def _message(commit: pygit2.Commit) -> str:
    return commit.raw_message.decode(errors="replace")
