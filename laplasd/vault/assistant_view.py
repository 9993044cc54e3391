"""The vault as assistants, models, packs and commit messages see it.

What is withheld is taken out before any query runs, so no answer can depend on it.
"""

import threading
from collections.abc import Iterator, Mapping, Set
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from laplasd.device.settings import VAULT_SETTINGS, Notice
from laplasd.errors import LaplasdError
from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.past.past import Past
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.repository import as_history_error, commit_of
from laplasd.redaction import NoteRedactor, Redacted, Rules, notices, report, rules_in_force
from laplasd.redaction.marks import is_marking
from laplasd.redaction.moves import Files, MoveTracker
from laplasd.redaction.reasons import Reason
from laplasd.redaction.redactor import Redactor, Secrets
from laplasd.redaction.survey import Findings, IndexedHints, Survey, withheld_whole
from laplasd.vault.past_secrets import PastRedactor, Present
from laplasd.vault.withheld_history import follow_commits
from laplasd_indexer import Folder, Index, Snapshot, View
from laplasd_indexer.answers import Graph
from laplasd_indexer.notes import SELF

# `status` reads every note of a larger vault only if there is a sign that it withholds something.
_QUICK_SURVEY_FILES = 2000
_NOT_READ = b"file"  # in place of the digest of a file that the index does not parse


class _Surveyed(NamedTuple):
    """What one revision of the vault withholds whole."""

    basis: tuple[int, Rules]  # the revision, and the lists in force
    disk: Files
    findings: Mapping[str, Findings]
    entities: Mapping[str, Reason]


class AssistantView:
    """The one way to read the vault without what is withheld.

    Any thread may call it, once the index is ready: an unread note may mark another as secret.
    Unless it says otherwise, a method raises `LaplasdError` if it is not known what to withhold.
    The lock is taken before a view of the index, and after the committer's.
    """

    def __init__(self, index: Index, folder: Folder, past: Past) -> None:
        self._index, self._folder, self._past = index, folder, past
        self._lock = threading.RLock()
        self._survey, self._redactor = Survey(), Redactor()
        self._past_redactor = PastRedactor(past)
        self._present_snapshot, self._past_snapshot = Snapshot(index), Snapshot(index)
        self._surveyed: _Surveyed | None = None
        self._redacted: tuple[object, Redacted] | None = None
        self._past_redacted: tuple[object, Redacted] | None = None
        self._hints = IndexedHints()

    @contextmanager
    def present(self) -> Iterator[View]:
        """Opens the redacted graph and text index."""
        with ExitStack() as stack:
            with self._lock:
                view = stack.enter_context(self._index.view())
                redacted = self._files_of(view)
            if not redacted.withholds:
                yield view
                return
        with self._present_snapshot.view(redacted, redacted.digests) as view:
            yield view

    def files(self) -> Redacted:
        """Returns the redacted files: the same object, until a note or a rule changes."""
        with self._lock, self._index.view() as view:
            return self._files_of(view)

    @contextmanager
    def past(self, contents: Contents, commit: str) -> Iterator[View]:
        """Opens the redacted graph and text index of a commit."""
        redacted = self.past_files(contents, commit)
        with self._past_snapshot.view(redacted, redacted.digests) as view:
            yield view

    def past_files(self, contents: Contents, commit: str) -> Redacted:
        """Returns the redacted files of a commit."""
        with self._lock:
            now = self.files()
            assert self._surveyed and self._redacted
            basis = commit, commit_of(contents.store, "HEAD"), self._redacted[0]
            if not self._past_redacted or self._past_redacted[0] != basis:
                departed = frozenset(self._tracker.departed)
                present = Present(self._surveyed.disk, now, departed, self._shown_names)
                self._past_redacted = basis, self._past_redactor.redact(contents, commit, present)
            # The blobs are read through the caller's own handle, which is for one thread.
            return replace(self._past_redacted[1], source=TreeSource(contents, commit))

    def for_commit(self) -> NoteRedactor | None:
        """Returns what redacts a commit message, or None if nothing may be named. Never raises."""
        with suppress(LaplasdError), self._lock, self._index.view() as view:
            if not self._may_withhold(view):
                return NoteRedactor(view.graph.settings)  # which still knows a note's own marks
            return self._files_of(view).redactor if view.ready else None
        return None

    def withheld(self) -> list[report.Withheld]:
        """Lists everything that is withheld, each with its rule."""
        with self._lock:
            redacted = self.files()
            assert self._surveyed
            disk, lists = self._surveyed.disk, self._surveyed.basis[1]
            return report.withheld(disk.digests, redacted, lists, self._tracker.moved)

    def warnings(self) -> list[Notice]:
        """Returns what is withheld because of an accident, each with its remedy. Never raises."""
        try:
            with self._lock, self._index.view() as view:
                may_withhold = self._may_withhold(view)
                is_quick = self._surveyed or len(view.graph.files) <= _QUICK_SURVEY_FILES
                if not view.ready or not (may_withhold or self._hints.damaged or is_quick):
                    return []
                found = self._surveyed_of(view, follow_history=may_withhold)
                root, moved = self._folder.root, self._tracker.moved
                return [
                    *report.folder_warnings(root, found.disk.digests, found.basis[1], moved),
                    *report.note_warnings(found.entities),
                ]
        except LaplasdError as failure:
            known = {each.reason for each in notices(self._folder.root)}
            return [] if str(failure) in known else [Notice(VAULT_SETTINGS, str(failure))]

    def note_changes(self, revision: int, paths: list[str]) -> None:
        """Follows withheld notes as they are saved, before a move and an edit can blur together."""
        with suppress(LaplasdError), self._lock, self._index.view() as view:
            tracker, lists = self._tracker, rules_in_force(self._folder.root)
            rules, graph = tracker.extend(lists), view.graph
            marked = {path for path in paths if _marks_itself(graph, path)}
            if marked or any(path in tracker.seen or rules.covers(path) for path in paths):
                marked.update(p for p in tracker.seen if p in graph.files and not rules.covers(p))
                tracker.update(self._disk(graph), lists, marked)
                tracker.save()

    def release(self, item: str, *, is_accepted: bool) -> list[str]:
        """Settles the review item `moved` or `moved:PATH`, and returns the paths that it covers."""
        with self._lock:
            self.files()
            assert self._surveyed
            disk, lists = self._surveyed.disk, self._surveyed.basis[1]
            chosen = report.chosen_moves(item, disk.digests, lists, self._tracker.moved)
            if is_accepted:
                self._tracker.release(chosen)
                self._tracker.save()
                self._surveyed = self._redacted = self._past_redacted = None
            return chosen

    @cached_property
    def _tracker(self) -> MoveTracker:
        return MoveTracker(self._folder.root)

    def _files_of(self, view: View) -> Redacted:
        found = self._surveyed_of(view, follow_history=True)
        rules, departed = self._tracker.extend(found.basis[1]), frozenset(self._tracker.departed)
        basis = found.basis, rules, departed
        if not self._redacted or self._redacted[0] != basis:
            secrets = Secrets(rules, found.entities, frozenset(), departed)
            source, digests = self._folder, found.disk.digests
            redacted = self._redactor.redact(view.graph, source, digests, found.findings, secrets)
            self._redacted = basis, redacted
        return self._redacted[1]

    def _surveyed_of(self, view: View, *, follow_history: bool) -> _Surveyed:
        rules, graph, tracker = rules_in_force(self._folder.root), view.graph, self._tracker
        found, followed = self._surveyed, tracker.commit
        if not found or found.basis != (view.revision, rules):
            disk = self._disk(graph)
            findings = self._survey.of(graph, self._folder, disk.digests, rules)
            found = _Surveyed(
                (view.revision, rules), disk, findings, withheld_whole(graph, findings)
            )
        if follow_history:
            with suppress(HistoryError), as_history_error():  # `status` reports it
                follow_commits(tracker, self._past, self._past.contents(), found.disk, rules)
        if found is not self._surveyed or followed != tracker.commit:
            tracker.update(found.disk, rules, found.entities.keys())
            tracker.save()
        self._surveyed = found
        return found

    def _disk(self, graph: Graph) -> Files:
        known = self._index.digests()
        digests = {path: known.get(path, _NOT_READ) for path in graph.files}
        return Files(self._folder, digests, graph.settings)

    def _may_withhold(self, view: View) -> bool:
        """A quick test, which reads no note and so misses a mark that the parser cannot read."""
        self._hints.update(view.graph)
        is_listed = bool(rules_in_force(self._folder.root))
        return is_listed or bool(self._hints.marking) or not self._tracker.is_empty

    def _shown_names(self, names: Set[str]) -> set[str]:
        with self._index.view() as view:
            withheld, graph = self._files_of(view).entities, view.graph
            entities = {name: graph.resolver.denote(name, "") for name in names}
            return {n for n, e in entities.items() if e and graph.exists(e) and e not in withheld}


def _marks_itself(graph: Graph, path: str) -> bool:
    facts = graph.files.get(path)
    stated = facts.fields if facts else ()
    return any(each.subject == SELF and is_marking(each.key, each.value) for each in stated)
