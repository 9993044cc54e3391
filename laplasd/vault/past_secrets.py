"""Redacts the vault as it was at a commit, so that the past obeys the present.

Besides what was secret at that commit, three things are withheld from it:

- Every earlier version of a note that is withheld now, or has been deleted.
- Each line with a phrase that was secret later on and is not public now, wherever it stood.
- In a note that later gained a secret block, each line that did not stay public. Such a line may
  be an earlier wording of that block.
"""

import sys
from array import array
from collections.abc import Callable, Collection, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from laplasd.history.past.change_index import Change
from laplasd.history.past.past import read_blob
from laplasd.history.past.tree_source import TreeSource
from laplasd.redaction import NoteRedactor, Redacted, reasons, settings_files
from laplasd.redaction.fingerprints import HashCache, has_text, length_of, phrases
from laplasd.redaction.marks import may_be_marked
from laplasd.redaction.reasons import Reason
from laplasd.redaction.redactor import Redactor, Secrets
from laplasd.redaction.survey import Findings, Survey, findings_of, read_note, withheld_whole
from laplasd.vault.withheld_history import WithheldHistory, rules_in
from laplasd_indexer import content_digest, differing, paths
from laplasd_indexer.names import noteless, path_of
from laplasd_indexer.notes import decode, is_name, parse

_SECRET_LATER = Reason(1, reasons.MARKED)


class Present(NamedTuple):
    """What is withheld now."""

    redacted: Redacted
    departed: Collection[str]  # the paths that withheld files have left
    shown_names: Callable[[Set[str]], set[str]]  # picks those that name something shown


class _Version(NamedTuple):
    """What one committed version of a note withholds by its own text."""

    findings: Findings
    secret: Set[int] = frozenset()  # phrases
    shown: Set[int] = frozenset()


@dataclass
class _LaterSecrets:
    """What the commits after the one in question, and the present, make secret."""

    # By note that gained a secret block, the phrases that stayed public beside that.
    stayed_public: dict[int | None, Set[int]] = field(default_factory=dict)
    phrases: set[int] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # of marked entities
    values: set[str] = field(default_factory=set)


class PastRedactor:
    """Keeps what it has read of old versions. The caller holds a lock around every call."""

    def __init__(self, present: Survey) -> None:
        self._survey, self.redactor = Survey(present), Redactor()
        self._phrases = HashCache(lambda path, data: array("q", phrases(path, data)))
        self._basis: object = None
        self._versions: dict[str, _Version] = {}  # by blob

    def redact(self, history: WithheldHistory, commit: str, present: Present) -> Redacted:
        """Returns the files of `commit` as an assistant may see them."""
        contents, now = history.contents, present.redacted
        source, changes = TreeSource(contents, commit), history.changes_since(commit)
        rules = now.redactor.rules | history.rules_at(commit)
        for each in changes:
            if not has_text(each.path) and settings_files.vault_of(each.path) is not None:
                rules |= rules_in(each.path, read_blob(contents, each.path, each.new))
        own_text = NoteRedactor(history.disk.settings, rules)
        later = self._later_secrets(history, changes, own_text, present)
        unlike = differing(source.digests, now.digests) & source.digests.keys()
        notes, hidden, deleted = _fates(history, commit, changes, unlike, own_text, present)
        texts = {
            path: phrases(path, read_note(source, path, own_text.settings))
            for path in (unlike - hidden - deleted if later.phrases or now.withholds else ())
            if has_text(path)
        }
        secret, public = self._present_phrases(history, now, set[int]().union(*texts.values()))
        secret, to_blank = (secret | later.phrases) - public, {}
        for path, found in texts.items():
            stayed = later.stayed_public.get(notes.get(path), found)
            to_blank[path] = (found & secret) | (found - public - stayed)
            is_mostly_secret = 2 * length_of(found & secret) > length_of(found)
            if (is_mostly_secret and path not in now.digests) or (
                to_blank[path] and paths.is_canvas(path)
            ):
                hidden.add(path)
        with history.past.view(contents, commit) as view:
            findings = self._survey.of(view, source, source.digests, rules)
            named = (view.denote(name, "") or noteless(name) for name in later.names)
            entities = withheld_whole(view, findings) | dict.fromkeys(
                (*named, *(path for path in hidden if not rules.covers(path))), _SECRET_LATER
            )
            values = later.values | now.redactor.values.texts
            secrets = Secrets(rules, entities, values, present.departed)
            redacted = self.redactor.redact(view, source, source.digests, findings, secrets)
        return _without(redacted, deleted, to_blank)

    def _later_secrets(
        self,
        history: WithheldHistory,
        changes: list[Change],
        redactor: NoteRedactor,
        present: Present,
    ) -> _LaterSecrets:
        """Reads each version that these changes wrote or deleted."""
        later, now = _LaterSecrets(), present.redacted
        own_text = NoteRedactor(redactor.settings, redactor.rules.with_folders())
        if self._basis != (own_text.settings, own_text.rules):
            self._basis, self._versions = (own_text.settings, own_text.rules), {}
        for change in (each for each in changes if has_text(each.path)):
            path = change.path
            if change.new:
                if change.new not in self._versions:
                    data = read_blob(history.contents, path, change.new)
                    self._versions[change.new] = _read_version(own_text, path, data)
                findings, secret, shown = self._versions[change.new]
                later.phrases |= secret
                later.values |= findings.values
                later.names.update(filter(is_name, findings.marked_subjects))
                if findings.marked_parts and not findings.whole:
                    later.stayed_public[change.note] = shown
            elif redactor.rules.covers(path) or path in present.departed:
                for blob in change.old:
                    later.phrases |= phrases(path, read_blob(history.contents, path, blob))
        for change in history.pending:
            if any(each.rule == reasons.MARKED for each in now.reasons.get(change.path, ())):
                later.stayed_public[change.note] = frozenset()
        # A name that a person has since stopped withholding is shown in the past too.
        later.names -= present.shown_names(later.names)
        later.names.update(key[1:] for key in now.entities if not path_of(key))
        return later

    def _present_phrases(
        self, history: WithheldHistory, now: Redacted, wanted: set[int]
    ) -> tuple[set[int], set[int]]:
        """Returns which of these phrases stand in withheld text now, and which in shown text."""
        secret, public, disk = set[int](), set[int](), history.disk
        notes = self._phrases.of(disk, set(filter(has_text, disk.digests))) if wanted else {}
        for path, each in notes.items():
            if found := wanted.intersection(each):
                if path in now.cut:
                    public |= phrases(path, now.cut[path])
                (public if path in now.digests and path not in now.cut else secret).update(found)
        return secret, public


def _fates(
    history: WithheldHistory,
    commit: str,
    changes: list[Change],
    files: Set[str],
    redactor: NoteRedactor,
    present: Present,
) -> tuple[dict[str, int], set[str], set[str]]:
    """Follows some files of a commit to the present.

    Returns the note of each that has changed, those that became secret, and the other deleted ones.
    """
    past, contents, hides = history.past, history.contents, present.redacted.redactor.hides
    then, pending = past.position(contents, commit), {each.note: each for each in history.pending}
    touched = {each.from_path or each.path for each in (*changes, *history.pending)}
    notes = {path: past.note_at(contents, path, then) or 0 for path in files & touched}
    left = set(present.departed) - history.disk.digests.keys()
    hidden, deleted = {path for path in files if path in left or hides(path)}, set[str]()
    for path, note in notes.items():
        if now := past.path_of(contents, note, history.head, pending):
            is_secret = hides(now)
        else:
            names = {each.path for each in past.change_index.changes_of(note, sys.maxsize)}
            is_secret = any(name in present.departed or redactor.hides(name) for name in names)
        if is_secret or now not in present.redacted.digests:
            (hidden if is_secret else deleted).add(path)
    return notes, hidden, deleted


def _read_version(redactor: NoteRedactor, path: str, data: bytes) -> _Version:
    facts = None
    if may_be_marked(data) and not paths.is_canvas(path):
        with suppress(UnicodeDecodeError):  # it is withheld whole
            facts = parse(path, decode(data), redactor.settings)[0]
    findings = findings_of(redactor, path, data, b"", facts)
    if not findings.whole and not findings.marked_parts:
        return _Version(findings)
    shown = phrases(path, redactor.redact(path, data) or b"")
    return _Version(findings, phrases(path, data) - shown, shown)


def _without(redacted: Redacted, files: Set[str], to_blank: Mapping[str, Set[int]]) -> Redacted:
    """Drops these files, and blanks the lines of each note that have a phrase given for it."""
    cut = {}
    for path, secret in to_blank.items():
        if secret and path in redacted.digests:
            lines = read_note(redacted, path, redacted.redactor.settings).splitlines(keepends=True)
            cut[path] = b"".join(
                each if secret.isdisjoint(phrases(path, each)) else b"\n" for each in lines
            )
    digests = {path: digest for path, digest in redacted.digests.items() if path not in files}
    digests |= {path: content_digest(data) for path, data in cut.items()}
    return replace(redacted, digests=digests, cut={**redacted.cut, **cut})
