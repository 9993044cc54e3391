"""Reads each note once, to learn what its own text says should be withheld."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack

from laplasd.redaction import reasons
from laplasd.redaction.fingerprints import has_text, is_of_content, read_or_empty
from laplasd.redaction.marks import HEADER_PROBLEMS, damaged_header_line, is_marking, may_be_marked
from laplasd.redaction.note import NoteRedactor
from laplasd.redaction.note_cache import NoteCache
from laplasd.redaction.reasons import Reason
from laplasd.redaction.rules import Rules
from laplasd_indexer import Settings, Source, View, content_digest, differing, paths
from laplasd_indexer.names import members, unlink
from laplasd_indexer.notes import Facts, decode
from laplasd_indexer.tree import sentences

MIN_SENTENCE = 30  # bytes


class Findings(NamedTuple):
    """What one version of a note withholds by itself."""

    digest: bytes
    is_affected: bool = False  # whether any of its text may have to be cut
    whole: Reason | None = None  # why all of it is withheld
    marked_parts: int = 0  # how many of its blocks and sections are marked as secret
    marked_subjects: tuple[str, ...] = ()  # as the note names them
    values: frozenset[str] = frozenset()  # of its withheld keys, and its marked parts' sentences


class _Known(NamedTuple):
    basis: object = None
    digests: Mapping[str, bytes] = {}
    findings: Mapping[str, Findings] = {}


class Survey:
    """Keeps the findings of each note until the note or the lists of keys change.

    It begins with what `other` knows, since most notes are the same in another version of a vault.
    """

    def __init__(self, other: "Survey | None" = None, cache: Path | None = None) -> None:
        self._known, self._other = _Known(), other or self
        self._stored = NoteCache(Findings, cache)
        self._lock = threading.Lock()  # so that two threads do not both read every note

    def of(
        self, view: View, source: Source, digests: Mapping[str, bytes], rules: Rules
    ) -> dict[str, Findings]:
        """Returns the findings of every file that has text, whether or not it is indexed."""
        redactor = NoteRedactor(view.settings.for_parsing(), rules.with_folders())
        basis = content_digest(msgpack.encode((redactor.settings, redactor.rules), order="sorted"))

        def read(path: str) -> bytes:
            return read_note(source, path, view.settings)

        def examine(path: str, data: bytes) -> Findings:
            return findings_of(redactor, path, data, digests[path], view.files.get(path))

        with self._lock:
            known = next(
                (k for k in (self._known, self._other._known) if k.basis == basis), _Known()
            )
            found, settled = dict(known.findings), dict(digests)
            for path in differing(known.digests, digests):
                found.pop(path, None)
                if path not in digests or not has_text(path):
                    continue
                if paths.original_of_copy(path):  # the index has no digest of its content
                    settled[path] = content_digest(data := read(path))
                    found[path] = examine(path, data)._replace(digest=settled[path])
                elif self._other is self and is_of_content(digest := digests[path]):
                    found[path], settled[path] = self._stored.get(
                        path, digest, read, examine, basis
                    )
                else:
                    found[path] = examine(path, read(path))
            self._stored.keep(found.keys())
            self._known = _Known(basis, settled, found)
        return found


def findings_of(
    redactor: NoteRedactor, path: str, data: bytes, digest: bytes, facts: Facts | None
) -> Findings:
    """Returns what a note withholds, by its bytes and by its possibly older indexed `facts`."""
    stated = facts.fields if facts else ()
    subjects = tuple(each.subject for each in stated if is_marking(each.key, each.value))
    values = {
        unlink(value)
        for each in (stated if redactor.rules else ())
        if redactor.rules.withholds(each.key)
        for value in members(each.value)
    }
    if not (subjects or values or redactor.may_concern(data)):
        return Findings(digest)
    values |= redactor.values_in(path, data)
    lines = frozenset(line.strip() for value in values for line in value.splitlines())
    if not may_be_marked(data) and _is_sound(path, data, redactor.rules):
        return Findings(digest, is_affected=True, marked_subjects=subjects, values=lines)
    shown, why = redactor.examine(path, data)
    parts = sum(each.rule == reasons.MARKED for each in why)
    whole = why[0] if shown is None else None
    if shown and parts:
        lines |= _sentences_cut(data, shown)
    return Findings(digest, bool(why or subjects or values), whole, parts, subjects, lines)


def _sentences_cut(data: bytes, shown: bytes) -> set[str]:
    """Returns the sentences of a note's marked parts that would not be written again by chance."""
    pairs = zip(decode(data).split("\n"), decode(shown).split("\n"), strict=False)
    texts = (line for line, left in pairs if not left.strip())
    found = (text[a:b].lstrip(" \t>*+-#").strip() for text in texts for a, b in sentences(text))
    return {each for each in found if len(each.encode()) >= MIN_SENTENCE and "::" not in each}


def _is_sound(path: str, data: bytes, rules: Rules) -> bool:
    """Tells, without parsing the note, that no doubt about its text will withhold it whole."""
    try:
        return not paths.is_canvas(path) and not damaged_header_line(f"\n{decode(data)}\n", rules)
    except UnicodeDecodeError:
        return False


def withheld_whole(view: View, findings: Mapping[str, Findings]) -> dict[str, Reason]:
    """Returns the notes and other entities that marks and doubts withhold, by entity key."""
    marked = {path: each for path, each in findings.items() if each.whole or each.marked_subjects}
    found = {path: each.whole for path, each in marked.items() if each.whole}
    for path, each in marked.items():
        for subject in each.marked_subjects:
            if entity := view.denote(subject, path):
                found.setdefault(entity, Reason(1, reasons.MARKED))
    for path, original in paths.copies_among(findings).items():
        if original in findings:  # one device may have marked what the other only edited
            each, parts = findings[path], findings[original].marked_parts
            if each.whole or each.marked_parts > parts:
                found.setdefault(original, Reason(1, reasons.CONFLICT))
            if parts or each.marked_parts:
                found.setdefault(path, Reason(1, reasons.CONFLICT))
    return found


def read_note(source: Source, path: str, settings: Settings) -> bytes:
    """An unreadable note counts as empty, since `Redacted.read` checks whatever is there later."""
    return read_or_empty(source, path, settings.max_note_bytes + 1)


class IndexedHints:
    """What the index already knows about marks. It costs only what has changed, and reads no file.

    It spares the many vaults that withhold nothing a survey at each commit.
    """

    def __init__(self) -> None:
        self.marking: set[str] = set()  # the notes that state a mark
        self.damaged: set[str] = set()  # the notes whose header does not parse
        self._lineage: object = None
        self._version = 0

    def update(self, view: View) -> None:
        if self._lineage is not view.lineage:
            self._lineage, self._version = view.lineage, 0
            self.marking, self.damaged = set(), set()
        for path in view.changed_since(self._version):
            self.marking.discard(path)
            self.damaged.discard(path)
            if facts := view.files.get(path):
                if any(is_marking(each.key, each.value) for each in facts.fields):
                    self.marking.add(path)
                if any(each.code in HEADER_PROBLEMS for each in facts.problems):
                    self.damaged.add(path)
        self._version = view.version
