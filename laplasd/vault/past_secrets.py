"""Redacts the vault as it was at a commit, so that the past obeys the present.

Besides what was secret at that commit, three things are withheld from it:

- Every earlier version of a note that is withheld now, or was when it was deleted.
- Each line with a phrase that was secret later on and is not public now, wherever it stood.
- In a note that later gained a secret block, each line that did not stay public. Such a line may
  be an earlier wording of that block.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from laplasd.device.settings import VAULT_SETTINGS
from laplasd.history.contents import Contents
from laplasd.history.past.change_index import Change
from laplasd.history.past.past import Past, read_blob
from laplasd.history.past.tree_source import TreeSource
from laplasd.redaction import NoteRedactor, Redacted, Rules, reasons
from laplasd.redaction.fingerprints import (
    HashCache,
    has_text,
    length_of,
    phrases,
    phrases_of_file,
)
from laplasd.redaction.marks import may_be_marked
from laplasd.redaction.moves import Files
from laplasd.redaction.reasons import Reason
from laplasd.redaction.redactor import Redactor, Secrets
from laplasd.redaction.rules import salvage_rules
from laplasd.redaction.survey import Findings, Survey, findings_of, read_note, withheld_whole
from laplasd.vault.withheld_history import changes_since, rules_at
from laplasd_indexer import content_digest, paths
from laplasd_indexer.answers import keys
from laplasd_indexer.notes import decode, is_name, parse

_SECRET_LATER = Reason(1, reasons.MARKED)
_EMPTY_BLOB = content_digest(b"").hex()


class Present(NamedTuple):
    """What is withheld now."""

    disk: Files
    redacted: Redacted
    departed: Collection[str]  # the paths that withheld files have left
    shown_names: Callable[[Set[str]], set[str]]  # picks those that name something shown

    def hides(self, path: str) -> bool:
        has_left = path in self.departed and path not in self.disk.digests
        return has_left or self.redacted.redactor.hides(path)


class _Version(NamedTuple):
    """What one committed version of a note withholds by its own text."""

    findings: Findings
    secret: Set[int] = frozenset()  # phrases
    shown: Set[int] = frozenset()


@dataclass
class _LaterSecrets:
    """What the commits after the one in question, and the present, make secret."""

    whole: set[str] = field(default_factory=set)  # blobs
    gained_secret_block: set[str] = field(default_factory=set)  # blobs
    stayed_public: set[int] = field(default_factory=set)  # phrases beside those blocks
    phrases: set[int] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # of marked entities
    values: set[str] = field(default_factory=set)


class PastRedactor:
    """Keeps what it has read of old versions. The caller holds a lock around every call."""

    def __init__(self, past: Past) -> None:
        self._past = past
        self._survey, self._redactor, self._hashes = Survey(), Redactor(), HashCache()
        self._basis: object = None
        self._versions: dict[str, _Version] = {}  # by blob

    def redact(self, contents: Contents, commit: str, present: Present) -> Redacted:
        """Returns the files of `commit` as an assistant may see them."""
        source = TreeSource(contents, commit)
        changes = changes_since(self._past, contents, commit)
        rules = present.redacted.redactor.rules | rules_at(contents, commit)
        for each in changes:
            if each.path == VAULT_SETTINGS:
                rules |= salvage_rules(read_blob(contents, each.path, each.new))
        own_text = NoteRedactor(present.disk.settings, rules)
        later = self._later_secrets(contents, source, changes, own_text, present)

        hidden, to_blank = self._to_hide(source, later, own_text, present)
        with self._past.view(contents, commit) as view:
            graph = view.graph
            findings = self._survey.of(graph, source, source.digests, rules)
            named = (graph.resolver.denote(name, "") or keys.noteless(name) for name in later.names)
            entities = withheld_whole(graph, findings) | dict.fromkeys(
                (*named, *(path for path in hidden if not rules.covers(path))), _SECRET_LATER
            )
            values = later.values | present.redacted.redactor.values.texts
            secrets = Secrets(rules, entities, values, present.departed)
            redacted = self._redactor.redact(graph, source, source.digests, findings, secrets)
        return _without_lines(redacted, to_blank)

    def _to_hide(
        self, source: TreeSource, later: _LaterSecrets, own_text: NoteRedactor, present: Present
    ) -> tuple[set[str], dict[str, set[int]]]:
        """Returns the files to withhold whole and, by note, the phrases whose lines to blank."""
        shown_now = present.redacted.digests
        differing = {p: d for p, d in source.digests.items() if shown_now.get(p) != d}
        hidden = {p for p, d in differing.items() if d.hex() in later.whole or present.hides(p)}
        texts = {
            path: phrases_of_file(path, read_note(source, path, own_text))
            for path in (
                differing.keys() - hidden if later.phrases or present.redacted.withholds else ()
            )
            if has_text(path)
        }
        secret, public = self._present_phrases(present, set[int]().union(*texts.values()))
        secret = (secret | later.phrases) - public
        hidden.update(
            path
            for path, found in texts.items()
            if path not in shown_now and 2 * length_of(found & secret) > length_of(found)
        )
        to_blank = {
            path: found - public - (later.stayed_public - secret)
            if differing[path].hex() in later.gained_secret_block
            else found & secret
            for path, found in texts.items()
        }
        hidden.update(path for path, found in to_blank.items() if found and paths.is_canvas(path))
        return hidden, to_blank

    def _later_secrets(
        self,
        contents: Contents,
        source: TreeSource,
        changes: list[Change],
        redactor: NoteRedactor,
        present: Present,
    ) -> _LaterSecrets:
        """Reads each version written after `source`, and traces the secret ones back to it."""
        later, now = _LaterSecrets(), present.redacted
        with_secret_block: dict[str, Set[int]] = {}
        for change in changes:
            if change.new and has_text(change.path):
                version = self._version(contents, redactor, change.path, change.new)
                later.phrases |= version.secret
                later.values |= version.findings.values
                later.names.update(filter(is_name, version.findings.marked_subjects))
                if version.findings.marked_parts and not version.findings.whole:
                    with_secret_block[change.new] = version.shown
            for blob in () if change.new else change.old:
                is_listed = redactor.rules.covers(change.path) or change.path in present.departed
                if is_listed or self._version(contents, redactor, change.path, blob).findings.whole:
                    later.whole.add(blob)
                    later.phrases |= phrases_of_file(
                        change.path, read_blob(contents, change.path, blob)
                    )

        head = self._past.position(contents, None)
        last = TreeSource(contents, head.sha if head else None, source).digests
        later.whole.update(blob.hex() for path, blob in last.items() if present.hides(path))
        earlier = _earlier_versions(changes)
        later.whole = (later.whole | earlier(later.whole)) - {_EMPTY_BLOB}
        uncommitted = {
            last[path].hex()
            for path, why in now.reasons.items()
            if path in last and path in now.cut and last[path] != present.disk.digests[path]
            if any(each.rule == reasons.MARKED for each in why)
        }
        later.gained_secret_block = uncommitted | earlier({*with_secret_block, *uncommitted})
        for blob in with_secret_block.keys() - later.gained_secret_block:
            later.stayed_public |= with_secret_block[blob]
        # A name that a person has since stopped withholding is shown in the past too.
        later.names -= present.shown_names(later.names)
        later.names.update(key[1:] for key in now.entities if not keys.path_of(key))
        return later

    def _version(
        self, contents: Contents, redactor: NoteRedactor, path: str, blob: str
    ) -> _Version:
        own_text = NoteRedactor(
            redactor.settings, Rules(redactor.rules.masked, redactor.rules.secret)
        )
        if self._basis != (own_text.settings, own_text.rules):
            self._basis, self._versions = (own_text.settings, own_text.rules), {}
        if blob not in self._versions:
            data = read_blob(contents, path, blob) if has_text(path) else b""
            self._versions[blob] = _read_version(own_text, path, data)
        return self._versions[blob]

    def _present_phrases(self, present: Present, wanted: set[int]) -> tuple[set[int], set[int]]:
        """Returns which of these phrases stand in withheld text now, and which in shown text."""
        disk, now = present.disk, present.redacted
        secret, public = set[int](), set[int]()
        if wanted:
            notes = {path: digest for path, digest in disk.digests.items() if has_text(path)}
            limit = disk.settings.max_note_bytes
            for path, found in self._hashes.search(disk.source, notes, wanted, limit).items():
                if path in now.cut:
                    public |= phrases_of_file(path, now.cut[path])
                (public if path in now.digests and path not in now.cut else secret).update(found)
        return secret, public


def _read_version(redactor: NoteRedactor, path: str, data: bytes) -> _Version:
    facts = None
    if may_be_marked(data) and not paths.is_canvas(path):
        with suppress(UnicodeDecodeError):  # it is withheld whole
            facts = parse(path, decode(data), redactor.settings)[0]
    findings = findings_of(redactor, path, data, b"", facts)
    if not findings.whole and not findings.marked_parts:
        return _Version(findings)
    shown = phrases_of_file(path, redactor.redact(path, data) or b"")
    return _Version(findings, phrases_of_file(path, data) - shown, shown)


def _earlier_versions(changes: list[Change]) -> Callable[[Iterable[str]], set[str]]:
    """Returns a function from some blobs to every blob that was edited into one of them."""
    parents: dict[str | None, set[str]] = {}
    for change in changes:
        if change.new != _EMPTY_BLOB:  # unrelated notes share it
            parents.setdefault(change.new, set()).update(set(change.old) - {change.new})

    def earlier(blobs: Iterable[str]) -> set[str]:
        found: set[str] = set()
        waiting = list(blobs)
        while waiting:
            new = parents.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found

    return earlier


def _without_lines(redacted: Redacted, to_blank: Mapping[str, Set[int]]) -> Redacted:
    """Blanks the lines of each note that have one of the phrases given for it."""
    cut = {}
    for path, secret in to_blank.items():
        if secret and path in redacted.digests:
            lines = read_note(redacted, path, redacted.redactor).splitlines(keepends=True)
            cut[path] = b"".join(
                each if secret.isdisjoint(phrases(each)) else b"\n" for each in lines
            )
    digests = {path: content_digest(data) for path, data in cut.items()}
    return replace(redacted, digests={**redacted.digests, **digests}, cut={**redacted.cut, **cut})
