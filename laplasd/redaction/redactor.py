"""Takes what is withheld out of a whole vault, and offers the rest as a source of files."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from laplasd.redaction import reasons
from laplasd.redaction.note import LINK_IN_QUERY, NoteRedactor, RedactedNote
from laplasd.redaction.reasons import Reason
from laplasd.redaction.repeats import WithheldValues
from laplasd.redaction.rules import Rules
from laplasd.redaction.survey import Findings, read_note
from laplasd_indexer import Listing, Source, View, content_digest, paths
from laplasd_indexer.names import WIKILINK, is_whole_note, path_of
from laplasd_indexer.notes import parse
from laplasd_indexer.paths import is_within


@dataclass(frozen=True)
class Redacted:
    """One version of the vault as it may be shown. It is a `Source`."""

    source: Source  # the vault as it is
    redactor: NoteRedactor
    digests: Mapping[str, bytes]  # of the files that remain, as `Snapshot.view` takes them
    entities: frozenset[str] = frozenset()  # the keys of those that are withheld
    cut: Mapping[str, bytes] = field(default_factory=dict)  # what is left of each note that changes
    reasons: Mapping[str, list[Reason]] = field(default_factory=dict)  # by path; none for folders
    pages: Mapping[str, list[str]] = field(default_factory=dict)  # as `cut`, for attachments

    @property
    def withholds(self) -> bool:
        """Tells whether anything is withheld. If not, the original index can be shown as it is."""
        return not self.redactor.is_idle or bool(self.cut or self.pages)

    def scan(self, path: str) -> Listing:
        return Listing({each: None for each in self.digests if is_within(each, path)})

    def read(self, path: str, limit: int) -> bytes:
        if path not in self.digests:
            raise FileNotFoundError(path)
        whole_note = max(limit, self.redactor.settings.max_note_bytes + 1)
        return self.shown(path, b"" if path in self.cut else self.source.read(path, whole_note))[
            :limit
        ]

    def shown(self, path: str, data: bytes) -> bytes:
        """Returns what may be shown of a file that was just read. Raises `FileNotFoundError`."""
        shown = self.cut.get(path, data) if path in self.digests else None
        if shown and content_digest(shown) != self.digests[path]:  # saved since, or never parsed
            shown = self.redactor.redact(path, shown)
        if shown is None:
            raise FileNotFoundError(path)
        return shown


class Secrets(NamedTuple):
    """What to withhold from one version of the vault."""

    rules: Rules
    entities: Mapping[str, Reason]  # by key, the notes and other entities to withhold whole
    values: Set[str]
    former_paths: Iterable[str] = ()  # of withheld notes, which stale links may still name


class _Cut(NamedTuple):
    basis: tuple[bytes, list[str]]  # the note's digest, and its names for what is withheld
    result: RedactedNote | None  # None if the note stays as it is


class Redactor:
    """Redacts a vault. It remembers each note's result, so a call costs only what has changed."""

    def __init__(self) -> None:
        self._basis: object = None
        self._cuts: dict[str, _Cut] = {}
        self._pages: dict[tuple[str, bytes], list[str] | None] = {}  # by path and digest

    def redact(
        self,
        view: View,
        source: Source,
        digests: Mapping[str, bytes],
        findings: Mapping[str, Findings],
        secrets: Secrets,
    ) -> Redacted:
        """Returns the vault without the secrets, and without what links to or repeats them."""
        why = {entity: [reason] for entity, reason in secrets.entities.items()}
        secret = {*why, *filter(secrets.rules.covers, digests)}
        former = {paths.bucket(path) for path in secrets.former_paths if path not in digests}
        values = {value for each in findings.values() for value in each.values} | set(
            secrets.values
        )
        # A note's name of one word is an everyday word, wherever it is not a link.
        values.update(
            name
            for entity, reason in secrets.entities.items()
            if reason.rule != reasons.UNREADABLE
            for name in names_of(view, entity)
            if " " in name or not is_whole_note(entity)
        )
        while True:  # a note that has to go whole takes the links to it along
            redactor = _note_redactor(view, secrets.rules, secret, former, values)
            named_by_value = (p for p in digests.keys() - secret if redactor.values.cut(p) != p)
            refused = {path: [Reason(1, reasons.REPEATED_VALUE)] for path in named_by_value}
            if not refused:
                changed = self._redact_notes(view, source, findings, redactor, secret, former)
                refused = {p: each.reasons for p, each in changed.items() if each.data is None}
                refused = refused or _attached_to_secrets(view, redactor, changed)
            if not refused:
                break
            secret.update(refused)
            why |= refused
        cut = {path: each.data for path, each in changed.items() if each.data is not None}
        if redactor.is_idle and not cut:
            return Redacted(source, redactor, digests)
        left = {path: digest for path, digest in digests.items() if not redactor.hides(path)}
        left |= {path: content_digest(data) for path, data in cut.items()}
        why |= {path: each.reasons for path, each in changed.items()}
        return Redacted(source, redactor, left, frozenset(secret), cut, why)

    def with_attachments(
        self, view: View, redacted: Redacted, extracted: Mapping[str, bytes]
    ) -> Redacted:
        """Adds the text of attachments to the last result of `redact`, cut as a note's is."""
        shown = {path: digest for path, digest in extracted.items() if path in redacted.digests}
        known = self._pages
        self._pages = {
            key: known[key] if key in known else _cut_pages(view, redacted.redactor, key[0])
            for key in shown.items()
        }
        cut = {path: pages for (path, _), pages in self._pages.items() if pages}
        shown |= {path: content_digest("\f".join(pages).encode()) for path, pages in cut.items()}
        return replace(redacted, digests={**redacted.digests, **shown}, pages=cut)

    def _redact_notes(
        self,
        view: View,
        source: Source,
        findings: Mapping[str, Findings],
        redactor: NoteRedactor,
        secret: Set[str],
        former: Set[str],
    ) -> dict[str, RedactedNote]:
        """Returns the notes that redaction changes."""
        basis = (
            redactor.settings,
            redactor.rules,
            redactor.left_out,
            redactor.names,
            redactor.values.texts,
        )
        if basis != self._basis:
            self._basis, self._cuts, self._pages = basis, {}, {}
        is_secret = partial(_denotes_secret, view, secret, former)
        may_concern_any = bool(redactor.names or redactor.values)
        changed = {}
        for path, each in findings.items():
            if not (may_concern_any or each.is_affected) or redactor.hides(path):
                continue
            facts = view.files.get(path)
            refs = facts.refs if facts and redactor.names else ()
            named = [r for r in refs if paths.bucket(r) in redactor.names and is_secret(path, r)]
            if path not in self._cuts or self._cuts[path].basis != (each.digest, named):
                data, result = read_note(source, path, redactor.settings), None
                if named or each.is_affected or _may_repeat(redactor, data):
                    result = redactor.examine(path, data, partial(is_secret, path))
                    # The indexed version may differ from the disk's, and must not be shown either.
                    if not result.reasons and (not facts or content_digest(data) == each.digest):
                        result = None
                self._cuts[path] = _Cut((each.digest, named), result)
            if result := self._cuts[path].result:
                changed[path] = result
        return changed


def _cut_pages(view: View, redactor: NoteRedactor, path: str) -> list[str] | None:
    """Returns what is left of each page of an attachment, or None if they stay as they are."""
    texts = {each.page: each.text for each in view.corpus.documents_of(path)}
    pages = [texts.get(number + 1, "") for number in range(max(texts, default=0))]
    data = "\n".join(pages).encode()  # as one text, since a private key may span two pages
    if not (redactor.may_concern(data) or _may_repeat(redactor, data)):
        return None
    left = redactor.examine(f"{path}.md", data).data
    lines = iter((left or b"").decode().split("\n"))
    return None if left == data else ["\n".join(islice(lines, e.count("\n") + 1)) for e in pages]


def _attached_to_secrets(
    view: View, redactor: NoteRedactor, changed: Mapping[str, RedactedNote]
) -> dict[str, list[Reason]]:
    """Returns the attachments with text to which only withheld notes and blocks link."""

    def linked_in(note: str) -> set[str | None]:
        facts = view.files.get(note)
        if note in changed and (data := changed[note].data) is not None:
            facts = parse(note, data.decode(errors="replace"), redactor.parser_settings)[0]
        return {view.file_for(ref, note) for ref in facts.refs} if facts else set()

    refs = (
        (ref, note)
        for note in {*redactor.left_out, *changed}
        if (facts := view.files.get(note))
        for ref in facts.refs
    )
    files = {view.file_for(ref, note) for ref, note in refs if paths.attachment_kind(ref)}
    return {
        path: [Reason(1, reasons.ATTACHED)]
        for path in files
        if path and paths.attachment_kind(path) and not redactor.hides(path)
        if all(
            redactor.hides(note) or (note in changed and path not in linked_in(note))
            for note in view.mentions.of_file(path)
        )
    }


def names_of(view: View, entity: str) -> list[str]:
    return [view.label(entity), *view.folded(entity).aliases] if view.exists(entity) else []


def _may_repeat(redactor: NoteRedactor, data: bytes) -> bool:
    """Tells whether a text has a withheld value, or a link that the parser skips, as in code."""
    text = data.decode(errors="replace")
    targets = WIKILINK.findall(text) + LINK_IN_QUERY.findall(text) if redactor.names else []
    is_linked = not redactor.names.isdisjoint(map(paths.bucket, targets))
    return is_linked or redactor.values.cut(text) != text


def _denotes_secret(view: View, secret: Set[str], former: Set[str], path: str, ref: str) -> bool:
    entity = view.denote(ref, path)
    file = (entity and path_of(entity)) or view.file_for(ref, path)
    return entity in secret or (file in secret if file else paths.bucket(ref) in former)


def _note_redactor(
    view: View, rules: Rules, secret: Set[str], former: Set[str], values: Set[str]
) -> NoteRedactor:
    files = frozenset(filter(is_whole_note, secret))
    names = [name for entity in secret for name in names_of(view, entity)]
    for entity in secret:
        facts, block = view.files.get(entity), view.block(entity)
        blocks = facts.blocks if facts else [block] if block else []
        names += (f"(({each.uuid}))" for each in blocks if each.uuid)
    buckets = frozenset(map(paths.bucket, [*names, *files])).union(former)
    redactor = NoteRedactor(view.settings, rules, files, buckets)
    # The name of a note that is shown is no secret, though a withheld field may point at it.
    shown = {
        value
        for value in values
        for path in view.notes_labelled(value)
        if not redactor.hides(path) and not paths.holds_statements(path)
    }
    return replace(redactor, values=WithheldValues(values - shown))
