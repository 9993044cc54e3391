"""The vault as assistants, models, packs and commit messages see it.

What is withheld is taken out before any query runs, so no answer can depend on it.
"""

import math
import os
import threading
import time
from collections.abc import Iterator, Mapping, Set
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from laplasd.device.settings import VAULT_SETTINGS, DeviceSettings, Notice, index_settings
from laplasd.errors import LaplasdError
from laplasd.history.contents import Contents
from laplasd.history.errors import HistoryError
from laplasd.history.past.past import Past
from laplasd.history.past.tree_source import TreeSource
from laplasd.history.repository import RepoLocator, as_history_error, commit_of
from laplasd.redaction import NoteRedactor, Redacted, Rules, notices, report
from laplasd.redaction.fingerprints import NOT_READ, Files, fingerprint, has_text
from laplasd.redaction.marks import is_marking
from laplasd.redaction.moves import MoveTracker, WithheldMove
from laplasd.redaction.neighbours import Neighbours
from laplasd.redaction.reasons import Reason
from laplasd.redaction.redactor import Redactor, Secrets
from laplasd.redaction.survey import Findings, IndexedHints, Survey, read_note, withheld_whole
from laplasd.system import locations
from laplasd.vault.past_secrets import PastRedactor, Present
from laplasd.vault.withheld_history import WithheldHistory
from laplasd_indexer import Folder, Index, Settings, Snapshot, View
from laplasd_indexer.notes import SELF
from laplasd_indexer.paths import is_within

# `status` reads every note of a larger vault only if there is a sign that it withholds something.
_QUICK_SURVEY_FILES = 2000
_MAX_SAVES = 50  # at once; more are no person's edits, and wait for the next question or commit
_TRUSTED = 0.5  # seconds, since a job may go on long after it was asked for
_SCAN_PAUSE = 5  # times as long as the last scan of an enclosing vault took


class _Surveyed(NamedTuple):
    """What one revision of the vault withholds whole."""

    revision: int
    lists: Rules
    disk: Files
    findings: Mapping[str, Findings]
    entities: Mapping[str, Reason]


class _Shown(NamedTuple):
    """A redacted vault, with what it was made from."""

    redacted: Redacted
    found: _Surveyed
    secrets: Secrets
    checked: float  # the `perf_counter` at which the settings were read


class AssistantView:
    """The one way to read the vault without what is withheld.

    Any thread may call it, once the index is ready: an unread note may mark another as secret.
    Unless it says otherwise, a method raises `LaplasdError` if it is not known what to withhold.
    Its locks are taken in the order in which they are made, after the committer's and before a
    view of the index. Each save waits for the last one, so no long step may hold that.
    """

    def __init__(
        self, index: Index, folder: Folder, past: Past, device: DeviceSettings | None, cache: str
    ) -> None:
        """With the `device`'s settings it may open the vaults around this one, and asks them."""
        self._index, self._folder, self._past, self._device = index, folder, past, device
        self._neighbours, self._lists = Neighbours(folder), Rules()
        self._tracker = MoveTracker(folder.root, Path(cache, "redaction/fingerprints.db"))
        self._enclosing: dict[str, _Enclosing] = {}
        self._past_lock, self._present_lock = threading.Lock(), threading.RLock()
        self._lock = threading.RLock()
        self._survey = Survey(cache=Path(cache, "redaction/findings.db"))
        self._redactor = Redactor(Path(cache, "redaction/gists.db"))
        self._past_redactor = PastRedactor(self._survey)
        self._present_snapshot, self._past_snapshot = Snapshot(index), Snapshot(index)
        self._surveyed: _Surveyed | None = None
        self._shown: _Shown | None = None
        self._past_redacted: tuple[object, Redacted] | None = None
        self._hints = IndexedHints()

    @contextmanager
    def present(self, asked: float = math.inf) -> Iterator[View]:
        """Opens the redacted graph and text index, as `files` gives them."""
        with self._opened(asked) as (view, (redacted, *_)):
            if not redacted.withholds:
                yield view
                return
        with self._present_snapshot.view(redacted, redacted.digests) as view:
            yield view

    def prepare(self) -> None:
        """Brings the view up to date ahead of a question, if anything is withheld. Never raises."""
        with suppress(LaplasdError):
            with self._lock, self._index.view() as view:
                is_due = view.ready and (self._may_withhold(view) or self._hints.damaged)
            if is_due:
                self._read_ahead()
                with self.present() as view:
                    _ = view.corpus.languages

    def files(self, asked: float = math.inf) -> Redacted:
        """Returns the redacted files: the same object, until a note or a rule changes.

        One answer needs them many times. Given the `perf_counter` at which it was `asked` for, the
        settings on disk are not read again if that has just been done, and after that moment.
        """
        with self._opened(asked) as (_, shown):
            return shown.redacted

    @contextmanager
    def past(self, contents: Contents, commit: str) -> Iterator[View]:
        """Opens the redacted graph and text index of a commit."""
        redacted = self.past_files(contents, commit)
        with self._past_snapshot.view(redacted, redacted.digests) as view:
            yield view

    def past_files(self, contents: Contents, commit: str) -> Redacted:
        """Returns the redacted files of a commit."""
        with self._past_lock:
            with self._present_lock, self._opened() as (view, (now, found, secrets, _)):
                self._past_redactor.redactor.begin_with(self._redactor, view)
                with self._lock:
                    present = Present(now, frozenset(self._tracker.departed), self._shown_names)
            basis = commit, commit_of(contents.store, "HEAD"), found.revision, secrets
            if not self._past_redacted or self._past_redacted[0] != basis:
                history = WithheldHistory(self._past, contents, found.disk)
                self._past_redacted = basis, self._past_redactor.redact(history, commit, present)
            # The blobs are read through the caller's own handle, which is for one thread.
            return replace(self._past_redacted[1], source=TreeSource(contents, commit))

    def for_commit(self) -> NoteRedactor | None:
        """Returns what redacts a commit message, or None if nothing may be named. Never raises."""
        with suppress(LaplasdError):
            with self._lock, self._index.view() as view:
                if not self._may_withhold(view):
                    return NoteRedactor(view.settings)  # which still knows a note's own marks
            return self.files().redactor
        return None

    def withheld(self) -> list[report.Withheld]:
        """Lists everything that is withheld, each with its rule."""
        with self._opened() as (_, (redacted, found, *_)), self._lock:
            return report.withheld(found.disk.digests, redacted, found.lists, self._moved())

    def warnings(self, *, is_patient: bool = True) -> list[Notice]:
        """Returns what is withheld because of an accident, each with its remedy. Never raises.

        Unless it `is_patient`, it leaves out what `prepare` has yet to find in a large vault.
        """
        try:
            with self._lock, self._index.view() as view:
                may_withhold = self._may_withhold(view)
                is_quick = self._surveyed or len(view.files) <= _QUICK_SURVEY_FILES
                if not view.ready or not (may_withhold or self._hints.damaged or is_quick):
                    return []
                doubted: Mapping[str, Reason] = {}
                if is_patient or is_quick:
                    doubted = self._surveyed_of(view, follow_history=may_withhold).entities
                    if may_withhold:
                        self._ask_around()
                root, moved = self._folder.root, self._moved()
                return [
                    *report.folder_warnings(root, view.files, self._lists, moved),
                    *report.note_warnings(doubted),
                ]
        except LaplasdError as failure:
            known = {each.reason for each in notices(self._folder.root)}
            return [] if str(failure) in known else [Notice(VAULT_SETTINGS, str(failure))]

    def note_changes(self, revision: int, paths: list[str]) -> None:
        """Follows withheld text as it is saved, before a move and an edit can blur together."""
        with suppress(LaplasdError), self._lock, self._index.view() as view:
            tracker = self._tracker
            lists = self._lists_in_force() if self._neighbours.has_news else self._lists
            rules = tracker.extend(lists)
            marked = {path for path in paths if _marks_itself(view, path)}
            hidden = marked.union(p for p in paths if p in tracker.seen or rules.covers(p))
            is_few = not tracker.is_empty and len(paths) <= _MAX_SAVES
            saved = filter(has_text, set(paths) - hidden if is_few else ())
            texts = (fingerprint(p, read_note(self._folder, p, view.settings)) for p in saved)
            if (seek := any(map(tracker.may_know, texts))) or hidden:
                tracker.load()
                marked.update(p for p in tracker.seen if p in view.files and not rules.covers(p))
                self._track(self._disk(view), lists, marked, seek=seek)

    def release(self, item: str, *, is_accepted: bool) -> list[str]:
        """Settles the review item `moved` or `moved:PATH`, and returns the paths that it covers."""
        with self._past_lock, self._present_lock:
            with self._opened() as (_, (_, found, *_)), self._lock:
                chosen = report.chosen_moves(item, found.disk.digests, found.lists, self._moved())
                if is_accepted:
                    self._tracker.release(chosen)
                    self._neighbours.release(chosen)
                    self._surveyed = self._shown = self._past_redacted = None
                    self.files()  # which records the released text, before it can move again
            return chosen

    def close(self) -> None:
        for each in self._enclosing.values():
            each.close()

    @contextmanager
    def _opened(self, asked: float = math.inf) -> Iterator[tuple[View, _Shown]]:
        """Opens the live index, with the redacted files of that revision."""
        if self._surveyed is None:
            self._read_ahead()
        with ExitStack() as stack:
            with self._present_lock:
                last, now = self._shown, time.perf_counter()
                with self._lock:
                    view = stack.enter_context(self._index.view())
                    is_current = last and last.found.revision == view.revision
                    if last and is_current and last.checked > max(asked, now - _TRUSTED):
                        _, found, secrets, now = last
                    else:
                        found, secrets = self._secrets_of(view)
                if last and is_current and last.secrets == secrets:
                    redacted = last.redacted
                else:
                    redacted = self._redacted(view, found, secrets)
                shown = self._shown = _Shown(redacted, found, secrets, now)
            yield view, shown

    def _read_ahead(self) -> None:
        """Takes the steps that may read every note without the lock, for which each save waits."""
        with self._lock:
            lists = self._lists_in_force()
        with self._index.view() as view:
            disk = self._disk(view)
            findings = self._survey.of(view, self._folder, disk.digests, lists)
            is_sought = (
                lists.folders or not self._tracker.is_empty or withheld_whole(view, findings)
            )
        if is_sought and not self._surveyed:
            self._tracker.read_ahead(disk)

    def _secrets_of(self, view: View) -> tuple[_Surveyed, Secrets]:
        found = self._surveyed_of(view, follow_history=True)
        entities, values, former = dict(found.entities), set[str](), set(self._tracker.departed)
        for root, outer in self._ask_around().items():
            for path in outer.redactor.left_out & outer.reasons.keys():
                for local in self._neighbours.local(root, path):
                    entities.setdefault(local, outer.reasons[path][0])
            values |= outer.redactor.values.texts
            former |= outer.redactor.names
        rules = found.lists | Rules().with_folders(self._moved())
        return found, Secrets(rules, entities, values, former)

    def _redacted(self, view: View, found: _Surveyed, secrets: Secrets) -> Redacted:
        digests = found.disk.digests
        redacted = self._redactor.redact(view, self._folder, digests, found.findings, secrets)
        extracted = self._index.extracted()
        if self._index.revision != view.revision:  # they may be of texts that it lacks
            return redacted
        return self._redactor.with_attachments(view, redacted, extracted)

    def _surveyed_of(self, view: View, *, follow_history: bool) -> _Surveyed:
        if not view.ready:  # the files that it lacks so far would count as deleted
            raise LaplasdError("unavailable", "The vault is still being read. Try again.")
        if not self._surveyed or self._surveyed.revision != view.revision:
            self._neighbours.notice_files(view.files)
        lists, tracker = self._lists_in_force(), self._tracker
        found, followed = self._surveyed, tracker.commit
        if not found or (found.revision, found.lists) != (view.revision, lists):
            disk = self._disk(view)
            findings = self._survey.of(view, self._folder, disk.digests, lists)
            found = _Surveyed(view.revision, lists, disk, findings, withheld_whole(view, findings))
        if follow_history:
            with suppress(HistoryError), as_history_error():  # `status` reports it
                history = WithheldHistory(self._past, self._past.contents(), found.disk)
                history.tell(tracker, lists, found.entities.keys())
        if found is not self._surveyed or followed != tracker.commit:
            self._track(found.disk, lists, found.entities.keys(), seek=True)
        self._surveyed = found
        return found

    def _track(self, disk: Files, lists: Rules, marked: Set[str], *, seek: bool) -> None:
        history = cache(lambda: WithheldHistory(self._past, self._past.contents(), disk))

        def is_source(path: str, original: str, hashes: Set[int], is_template: bool) -> bool:
            with suppress(HistoryError), as_history_error():
                if is_template:
                    return not history().came_first(original, path, hashes)
                return history().is_source(self._tracker, lists, path, original, hashes)
            return is_template

        head = None
        with suppress(HistoryError), as_history_error():
            head = commit_of(self._past.contents().store, "HEAD")
        self._tracker.update(disk, head or "", lists, marked, is_source if seek else None)
        self._tracker.save()

    def _lists_in_force(self) -> Rules:
        if self._tracker.load():
            self._surveyed = None
        self._lists = self._neighbours.rules()
        return self._lists

    def _ask_around(self) -> dict[str, Redacted]:
        """Returns what each outermost vault around this one withholds.

        Its notes may mark those in here, have the values that they repeat, or be their originals.
        """
        # A home folder is never opened: it is a vault only by accident, and may be huge.
        roots = [r for r in self._neighbours.around if not is_within(locations.real_path("~"), r)]
        found: dict[str, Redacted] = {}
        for root in roots:
            if self._device and not any(is_within(root, each) for each in found):
                if root not in self._enclosing:
                    own = f"{locations.cache_folder(self._folder.root)}/{locations.vault_key(root)}"
                    self._enclosing[root] = _Enclosing(root, self._device, own)
                found[root] = self._enclosing[root].files()
        return found

    def _moved(self) -> dict[str, WithheldMove]:
        return self._neighbours.moved() | dict(self._tracker.moved)

    def _disk(self, view: View) -> Files:
        digests = dict.fromkeys(view.files, NOT_READ) | self._index.digests()
        return Files(self._folder, digests, view.settings)

    def _may_withhold(self, view: View) -> bool:
        """A quick test, which reads no note and so misses a mark that the parser cannot read."""
        self._hints.update(view)
        is_marked = self._lists_in_force() or self._hints.marking or self._neighbours.moved()
        return bool(is_marked) or not self._tracker.is_empty

    def _shown_names(self, names: Set[str]) -> set[str]:
        with self._opened() as (view, shown):
            withheld = shown.redacted.entities
            entities = {name: view.denote(name, "") for name in names}
            return {n for n, e in entities.items() if e and view.exists(e) and e not in withheld}


class _Enclosing:
    """A vault around the open one. It has caches of its own, since its daemon may be running."""

    def __init__(self, root: str, device: DeviceSettings, cache: str) -> None:
        self._device, self._folder = device, Folder(root, follow_symlinks=device.follow_symlinks)
        self._index = Index(self._folder, self._settings(), Path(cache, "index"))
        self._past = Past(RepoLocator(root, device.git_timeout), self._index, self._folder, cache)
        self._view = AssistantView(self._index, self._folder, self._past, None, cache)
        self._next_scan = 0.0

    def files(self) -> Redacted:
        if (start := time.monotonic()) >= self._next_scan:
            was_ready = self._index.ready
            try:
                self._index.configure(self._settings())
                is_changed = self._index.reconcile()
            except OSError as error:
                message = f"{self._folder.root} cannot be read ({error}), so nothing is shared."
                raise LaplasdError("unavailable", f"{message} Check its permissions.") from error
            # One answer asks many times, and nothing watches this vault for us.
            pause = _SCAN_PAUSE * (time.monotonic() - start) if was_ready and not is_changed else 0
            self._next_scan = time.monotonic() + pause
        return self._view.files()

    def close(self) -> None:
        self._index.close()
        self._past.close()

    def _settings(self) -> Settings:
        has_folder = os.path.isdir(f"{self._folder.root}/.obsidian")
        return index_settings(self._folder, self._device, has_obsidian_folder=has_folder)[0]


def _marks_itself(view: View, path: str) -> bool:
    facts = view.files.get(path)
    stated = facts.fields if facts else ()
    return any(each.subject == SELF and is_marking(each.key, each.value) for each in stated)
