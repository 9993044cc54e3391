"""Takes what is withheld out of a whole vault, and offers the rest as a source of files."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from laplasd.redaction import reasons
from laplasd.redaction.cuts import Cut, Gist, NoteCuts, attached
from laplasd.redaction.note import NoteRedactor
from laplasd.redaction.note_cache import NoteCache
from laplasd.redaction.reasons import Reason
from laplasd.redaction.repeats import WithheldValues
from laplasd.redaction.rules import Rules
from laplasd.redaction.survey import Findings
from laplasd_indexer import Listing, Source, View, content_digest, paths
from laplasd_indexer.names import is_whole_note, path_of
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


class Redactor:
    """Redacts a vault. It remembers each note's result, so a call costs only what has changed.

    The caller holds a lock around every call.
    """

    def __init__(self, cache: Path | None = None) -> None:
        self._gists = NoteCache(Gist, cache)
        self._rounds: list[NoteCuts] = []  # one for each redactor that the last call tried
        self._pages: dict[tuple[str, bytes], list[str] | None] = {}  # by path and digest
        self._pages_by: NoteRedactor | None = None

    def begin_with(self, other: "Redactor", view: View) -> None:
        """Takes a copy of what `other` knows, since most notes are the same in another version."""
        if not self._rounds:
            self._rounds = [NoteCuts(each.redactor, view, each) for each in other._rounds]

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
        values = {value for each in findings.values() if each.values for value in each.values}
        values.update(secrets.values)
        # A note's name of one word is an everyday word, wherever it is not a link.
        values.update(
            name
            for entity, reason in secrets.entities.items()
            if reason.rule != reasons.UNREADABLE
            for name in names_of(view, entity)
            if " " in name or not is_whole_note(entity)
        )
        rounds: list[NoteCuts] = []
        while True:  # a note that has to go whole takes the links to it along
            redactor = _note_redactor(view, secrets.rules, secret, former, values)
            known = (each for each in self._rounds if each.redactor == redactor)
            alike = next(iter(self._rounds[len(rounds) :] or rounds[-1:]), None)
            rounds.append(cuts := next(known, None) or NoteCuts(redactor, view, alike))
            named_by_value = cuts.named_by_value(digests.keys()) - secret
            refused = {path: [Reason(1, reasons.REPEATED_VALUE)] for path in named_by_value}
            if not refused:
                is_secret = partial(_denotes_secret, view, secret, former)
                changed = cuts.update(view, source, findings, is_secret, self._gists)
                refused = {p: each.reasons for p, each in changed.items() if each.data is None}
                refused = refused or _attached_to_secrets(view, cuts, changed)
            if not refused:
                break
            secret.update(refused)
            why |= refused
        self._gists.keep(findings.keys())
        self._rounds, redactor = rounds, cuts.redactor
        cut = {path: each.data for path, each in changed.items() if each.data is not None}
        if redactor.is_idle and not cut:
            return Redacted(source, redactor, digests)
        left = dict(digests)
        for path in filter(cuts.hides, digests):
            del left[path]
        left |= {path: each.digest for path, each in changed.items()}
        why |= {path: each.reasons for path, each in changed.items()}
        return Redacted(source, redactor, left, frozenset(secret), cut, why)

    def with_attachments(
        self, view: View, redacted: Redacted, extracted: Mapping[str, bytes]
    ) -> Redacted:
        """Adds the text of attachments to a result of `redact`, cut as a note's is."""
        shown = {path: digest for path, digest in extracted.items() if path in redacted.digests}
        known = self._pages if self._pages_by == redacted.redactor else {}
        self._pages = {
            key: known[key] if key in known else _cut_pages(view, redacted.redactor, key[0])
            for key in shown.items()
        }
        self._pages_by = redacted.redactor
        cut = {path: pages for (path, _), pages in self._pages.items() if pages}
        shown |= {path: content_digest("\f".join(pages).encode()) for path, pages in cut.items()}
        return replace(redacted, digests={**redacted.digests, **shown}, pages=cut)


def _cut_pages(view: View, redactor: NoteRedactor, path: str) -> list[str] | None:
    """Returns what is left of each page of an attachment, or None if they stay as they are."""
    texts = {each.page: each.text for each in view.corpus.documents_of(path)}
    pages = [texts.get(number + 1, "") for number in range(max(texts, default=0))]
    data = "\n".join(pages).encode()  # as one text, since a private key may span two pages
    if not (redactor.may_concern(data) or Gist.of(path, data).repeats(redactor, lambda: data)):
        return None
    left = redactor.examine(f"{path}.md", data).data
    lines = iter((left or b"").decode().split("\n"))
    return None if left == data else ["\n".join(islice(lines, e.count("\n") + 1)) for e in pages]


def _attached_to_secrets(
    view: View, cuts: NoteCuts, changed: Mapping[str, Cut]
) -> dict[str, list[Reason]]:
    """Returns the attachments with text to which only withheld notes and blocks link."""

    def has_lost(note: str, path: str) -> bool:
        if not (cut := changed.get(note)):
            return False
        if cut.refs_left is None:
            text = (cut.data or b"").decode(errors="replace")
            cut.refs_left = parse(note, text, cuts.redactor.parser_settings)[0].refs
        return all(view.file_for(ref, note) != path for ref in cut.refs_left)

    refs = {note: each.attached for note, each in changed.items() if each.attached}
    refs |= {note: attached(view.files.get(note)) for note in cuts.redactor.left_out}
    files = {view.file_for(ref, note) for note, each in refs.items() for ref in each}
    return {
        path: [Reason(1, reasons.ATTACHED)]
        for path in files
        if path and paths.attachment_kind(path) and not cuts.hides(path)
        if all(cuts.hides(note) or has_lost(note, path) for note in view.mentions.of_file(path))
    }


def names_of(view: View, entity: str) -> list[str]:
    return [view.label(entity), *view.folded(entity).aliases] if view.exists(entity) else []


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
    redactor = NoteRedactor(view.settings.for_parsing(), rules, files, buckets)
    # The name of a note that is shown is no secret, though a withheld field may point at it.
    shown = {
        value
        for value in values
        for path in view.notes_labelled(value)
        if not redactor.hides(path) and not paths.holds_statements(path)
    }
    return replace(redactor, values=WithheldValues(frozenset(values - shown)))
