"""Reads what the commits say about withheld text: which lists held, and where the text went."""

import math
import posixpath
from collections.abc import Iterable, Set
from functools import cache, cached_property, partial
from itertools import groupby, takewhile
from statistics import median_low

from laplasd.device.settings import VAULT_SETTINGS
from laplasd.history.contents import Contents
from laplasd.history.past.change_index import Change, Commit
from laplasd.history.past.past import Past, read_blob
from laplasd.history.past.renames import distinct_lines, share_kept
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.trees import Version, content, entry_at, tree_of
from laplasd.redaction import NoteRedactor, Rules, settings_files
from laplasd.redaction.fingerprints import Files, fingerprint, has_text, read_or_empty
from laplasd.redaction.marks import may_be_marked
from laplasd.redaction.moves import MIN_LOST, MoveTracker, folders_of
from laplasd.redaction.rules import salvage_rules
from laplasd.redaction.settings import device_rules
from laplasd_indexer import paths


class WithheldHistory:
    """The history of a vault as it is at one moment. Only one thread may use it."""

    def __init__(self, past: Past, contents: Contents, disk: Files) -> None:
        self.past, self.contents, self.disk = past, contents, disk
        self.head = past.position(contents, None)

    @cached_property
    def pending(self) -> list[Change]:
        return self.past.uncommitted(self.contents)

    def changes_since(self, commit: str | None) -> list[Change]:
        """Returns the changes of the commits that HEAD has and `commit` lacks, oldest first."""
        head, index = self.head, self.past.change_index
        if head is None or head.sha == commit:
            return []
        changes: Iterable[Change] = index.changes(head.seq)
        if commit and commit in self.contents.store:
            listed = self.contents.repository.git("rev-list", head.sha, f"^{commit}", "--")
            later = set(listed.decode().split())
            first = min((row.seq for row in map(index.commit, later) if row), default=math.inf)
            recent = takewhile(lambda change: change.commit.seq >= first, changes)
            changes = (change for change in recent if change.commit.sha in later)
        return list(changes)[::-1]

    def rules_at(self, commit: str) -> Rules:
        """Returns the lists that a commit had for the vault's files, wherever they were written."""
        rules, prefix = Rules(), self.contents.repository.prefix
        for path in self._settings_paths:
            if file := self._entry(commit, prefix + path):
                rules |= rules_in(path, read_blob(self.contents, path, file.blob))
        for above in (*paths.ancestors(prefix[:-1]), "") if prefix else ():
            path = posixpath.join(above, VAULT_SETTINGS)
            lists = rules_in(path, content(self.contents.store, self._entry(commit, path)))
            inner = (f[len(prefix) :] for f in lists.folders if f.startswith(prefix.lower()))
            rules |= lists.with_folders([""] if lists.covers(prefix[:-1]) else inner)
        return rules

    def came_first(self, path: str, other: str, hashes: Set[int]) -> bool:
        """Tells whether the commits show that one note had a text before another did."""
        return self._precedes(self._versions(path), other, hashes, math.inf)

    def is_source(
        self, tracker: MoveTracker, rules: Rules, path: str, original: str, hashes: Set[int]
    ) -> bool:
        """Tells whether a shown note had a text, under a shown name, before a withheld one did.

        A commit that was made after the text had been seen withheld is no proof of that.
        """
        if self.contents.store.path_is_ignored(self.contents.repository.prefix + original):
            return False
        is_hidden = cache(
            lambda name: path not in tracker.seen and tracker.has_withheld(name, rules)
        )
        shown = [each for each in self._versions(path) if not is_hidden(each.path)]
        latest = median_low(list(map(self._seq_of, tracker.sightings(hashes))) or [math.inf])
        return self._precedes(shown, original, hashes, latest)

    def tell(self, tracker: MoveTracker, rules: Rules, marked: Set[str]) -> None:
        """Tells the tracker what happened to withheld text in the commits that it has not seen."""
        if not self.head or not (changes := self.changes_since(tracker.commit)):
            return
        # What these commits hold may have changed again before the tracker ever saw it on disk.
        known = (*tracker.seen, *tracker.departed) if tracker.commit else ()
        unseen = {each.path for each in changes if each.new}.difference(known)
        if any(
            path in marked or rules.covers(path) or path not in self.disk.digests
            for path in unseen
            if not paths.is_invisible(path)
        ):
            changes += (
                each
                for each in self.pending
                if (each.from_path or each.path) in unseen or not each.old
            )
        device = device_rules()
        for commit, group in groupby(changes, key=lambda change: change.commit):
            withheld = tracker.extend(rules)
            own = [
                each
                for each in group
                if each.kind != "edited" or each.path in marked or withheld.covers(each.path)
                if not paths.is_invisible(each.path) and not paths.original_of_copy(each.path)
            ]
            if any(each.old for each in own):
                lists = self.rules_at(commit.sha) if commit.sha else rules
                self._tell(tracker, commit, own, device | lists | self.rules_at(commit.parent))
        tracker.reach(
            self.head.sha, lambda: TreeSource(self.contents, self.head and self.head.sha).digests
        )

    def _tell(
        self, tracker: MoveTracker, commit: Commit, changes: list[Change], rules: Rules
    ) -> None:
        withheld, prefix = tracker.extend(rules), self.contents.repository.prefix
        # A deleted file counts as renamed to a new one of its name, however much its text changed.
        added = {posixpath.basename(each.path): each.path for each in changes if not each.old}
        renames = {each.from_path: each.path for each in changes if each.from_path} | {
            each.path: added[name]
            for each in changes
            if not each.new and (name := posixpath.basename(each.path)) in added
        }

        def was_renamed(old: str, new: str) -> bool:
            is_left = self._entry(commit.sha, prefix + old) if commit.sha else old in self._folders
            return not is_left and not self._entry(commit.parent, prefix + new)

        tracker.follow_renames(rules, renames, was_renamed)
        reused = set(renames.values())
        for change in (each for each in changes if each.old):
            path = change.from_path or change.path
            is_covered = withheld.covers(path)
            is_needed = not change.from_path if is_covered else has_text(path)
            before = read_blob(self.contents, path, change.old[0]) if is_needed else b""
            was_withheld = is_covered or self._is_marked(path, before)
            if change.kind != "edited" and path not in reused:
                tracker.note_removal(path, was_withheld=was_withheld)
            if was_withheld and before and self._is_lost(change, before):
                tracker.note_loss(fingerprint(path, before))

    def _is_lost(self, change: Change, before: bytes) -> bool:
        """Tells whether a change left a withheld text without the file or the mark that hid it."""
        after = self._after(change) if change.new else b""
        if change.from_path or not change.new:
            return not self._is_marked(change.path, after)
        if share_kept(distinct_lines(before), distinct_lines(after)) > 0.5:
            return False  # most edits, and far quicker to tell than by fingerprints
        hashes = fingerprint(change.path, before).hashes
        return len(hashes) >= MIN_LOST and not fingerprint(change.path, after).has_half_of(hashes)

    def _after(self, change: Change) -> bytes:
        if change.commit.sha:
            return read_blob(self.contents, change.path, change.new)
        return read_or_empty(self.disk.source, change.path, self.disk.settings.max_note_bytes)

    def _is_marked(self, path: str, data: bytes) -> bool:
        return may_be_marked(data) and NoteRedactor(self.disk.settings).redact(path, data) is None

    def _versions(self, path: str) -> list[Change]:
        versions = partial(self.past.versions, self.contents, at=self.head)
        return versions(path) or versions(self._former_paths.get(path, path))

    def _precedes(
        self, versions: list[Change], other: str, hashes: Set[int], latest: float
    ) -> bool:
        since = self._first_with(versions, hashes, latest)
        return since < math.inf and since < self._first_with(self._versions(other), hashes, since)

    def _first_with(self, versions: list[Change], hashes: Set[int], latest: float) -> float:
        """Returns the `seq` of the first of these versions, up to `latest`, that has the hashes."""
        for change in reversed(versions):
            if change.commit.seq > latest:
                break
            if fingerprint(change.path, self._after(change)).has_half_of(hashes):
                return change.commit.seq
        return math.inf

    def _seq_of(self, sha: str) -> float:
        """A commit that this branch no longer has sets no bound."""
        commit = self.past.change_index.commit(sha)
        return commit.seq if commit else math.inf if sha else -math.inf

    def _entry(self, commit: str, path: str) -> Version | None:
        return entry_at(self.contents.store, tree_of(self.contents.store, commit or None), path)

    @cached_property
    def _former_paths(self) -> dict[str, str]:
        """The committed path of each file whose rename is not committed yet."""
        return {each.path: each.from_path for each in self.pending if each.from_path}

    @cached_property
    def _folders(self) -> set[str]:
        return folders_of(self.disk.digests)

    @cached_property
    def _settings_paths(self) -> list[str]:
        others = (path for path in self.past.change_index.paths() if not has_text(path))
        return [path for path in others if settings_files.vault_of(path) is not None]


def rules_in(path: str, data: bytes) -> Rules:
    """Returns the lists in a version of a file, with the folders as paths from the same root."""
    vault = settings_files.vault_of(path)
    if vault is None or not settings_files.is_meant(path, data):
        return Rules()
    rules = salvage_rules(data)
    return rules.with_folders(posixpath.join(vault, folder) for folder in rules.folders)
