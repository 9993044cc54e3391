"""A whole vault with what is withheld taken out, as a source of files."""

import re
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from laplasd.errors import LaplasdError
from laplasd.redaction.note import NoteRedactor, is_marking, may_be_marked
from laplasd.redaction.repeats import WithheldValues
from laplasd.redaction.rules import Rules, rules_in_force
from laplasd_indexer import Index, Settings
from laplasd_indexer.folder import is_within
from laplasd_indexer.graph import keys
from laplasd_indexer.graph.graph import Graph
from laplasd_indexer.index.reading import content_digest
from laplasd_indexer.index.view import InternalView
from laplasd_indexer.source import Listing, Source
from laplasd_indexer.syntax import paths
from laplasd_indexer.syntax.facts import Facts
from laplasd_indexer.syntax.names import members, normalize_name, unlink

_NOT_READ = b"file"


@dataclass(frozen=True)
class Redacted:
    """A `Source`. With `digests`, it is what `Snapshot.view` takes."""

    source: Source
    censor: NoteRedactor
    digests: Mapping[str, bytes]  # of the files that remain
    entities: frozenset[str] = frozenset()  # left out
    cut: Mapping[str, bytes] = field(default_factory=dict)  # by path, what is left of the note

    @property
    def withholds(self) -> bool:
        """If not, the view that it was made from can be shown as it is."""
        return not self.censor.is_idle or bool(self.cut)

    def scan(self, path: str) -> Listing:
        return Listing({each: None for each in self.digests if is_within(each, path)})

    def read(self, path: str, limit: int) -> bytes:
        if path not in self.digests:
            raise FileNotFoundError(path)
        if path in self.cut:
            return self.cut[path][:limit]
        data: bytes | None = self.source.read(path, self.censor.settings.max_note_bytes + 1)
        if data and content_digest(data) != self.digests[path]:  # saved since, or never parsed
            data = self.censor.redact(path, data)
        if data is None:
            raise FileNotFoundError(path)
        return data[:limit]


class _Seen(NamedTuple):
    """What one version of a note brings in, under some rules."""

    digest: bytes
    marked: tuple[str, ...] = ()  # the subjects of its `visibility: secret` fields
    values: frozenset[str] = frozenset()
    is_affected: bool = False  # by its own text


class _Cut(NamedTuple):
    basis: tuple[bytes, list[str]]  # the note's digest, and its names for what is left out
    differs: bool
    text: bytes | None


class Redactor:
    """Keeps what it has read, so that the next call costs what has changed.

    `present` raises `LaplasdError` when the settings do not say what to withhold.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._basis: NoteRedactor | None = None
        self._seen: dict[str, _Seen] = {}
        self._context: object = None
        self._texts: dict[str, _Cut] = {}
        self._marking: WeakKeyDictionary[Graph, tuple[int, set[str]]] = WeakKeyDictionary()
        self._last: tuple[object, Redacted] | None = None

    def present(self, index: Index, source: Source) -> Redacted:
        """The same object until a note or a rule changes."""
        rules = rules_in_force(self._root)
        with index.view() as view, self._lock:
            if self._last is None or self._last[0] != (view.revision, rules):
                graph = view.graph
                digests = dict.fromkeys(graph.files, _NOT_READ) | index.digests()
                self._last = (view.revision, rules), self._of(graph, source, digests, rules)
            return self._last[1]

    def censor(self, index: Index, source: Source, settings: Settings) -> NoteRedactor | None:
        """For a commit, which cannot wait or fail. None: it is not known what may be said."""
        try:
            if not rules_in_force(self._root) and not (index.ready and self._has_marks(index)):
                return NoteRedactor(settings)  # which still knows a note that marks itself
            return self.present(index, source).censor if index.ready else None
        except LaplasdError:
            return None

    def _has_marks(self, index: Index) -> bool:
        """It costs what has changed, where `present` looks at every note."""
        with index.view() as view, self._lock:
            graph = view.graph
            version, marking = self._marking.get(graph, (0, set()))
            for path in graph.changed_since(version):
                facts = graph.files.get(path)
                marking.discard(path)
                if facts and any(is_marking(each.key, each.value) for each in facts.fields):
                    marking.add(path)
            self._marking[graph] = graph.version, marking
            return bool(marking)

    def past(
        self,
        view: InternalView,
        source: Source,
        digests: Mapping[str, bytes],
        present: Redacted,
        former_paths: Iterable[str] = (),
    ) -> Redacted:
        """What is withheld now is withheld there too, under its `former_paths` as well."""
        secret = {*present.entities, *former_paths}
        with self._lock:
            censor = present.censor
            return self._of(view.graph, source, digests, censor.rules, secret, censor.values.values)

    def _of(
        self,
        graph: Graph,
        source: Source,
        digests: Mapping[str, bytes],
        rules: Rules,
        also_secret: Iterable[str] = (),
        also_values: Iterable[str] = (),
    ) -> Redacted:
        seen = self._survey(graph, source, digests, rules)
        denoted = (
            graph.resolver.denote(subject, path)
            for path, each in seen.items()
            for subject in each.marked
        )
        marked = {entity for entity in denoted if entity} | set(also_secret)
        secret = marked | {path for path in digests if rules.covers(path)}
        values = {value for each in seen.values() for value in each.values}.union(also_values)
        # A note's name of one word is an everyday word, wherever it is not a link.
        values.update(
            name
            for entity in marked
            for name in _names(graph, entity)
            if " " in name or not keys.is_note(entity)
        )
        while True:
            censor = _censor(graph, rules, secret, values)
            texts = self._cut(graph, source, seen, censor, secret)
            refused = {path for path, text in texts.items() if text is None}
            if censor.values.values:
                refused.update(p for p in digests.keys() - secret if censor.values.cut(p) != p)
            if not refused:
                break
            secret |= refused
        cut = {path: text for path, text in texts.items() if text is not None}
        if censor.is_idle and not cut:
            return Redacted(source, censor, digests)
        left = {path: digest for path, digest in digests.items() if not censor.hides(path)}
        left |= {path: content_digest(text) for path, text in cut.items()}
        return Redacted(source, censor, left, frozenset(secret), cut)

    def _survey(
        self, graph: Graph, source: Source, digests: Mapping[str, bytes], rules: Rules
    ) -> dict[str, _Seen]:
        basis = NoteRedactor(graph.settings, rules)
        if not self._basis or (self._basis.settings, self._basis.rules) != (graph.settings, rules):
            self._basis, self._seen, self._context = basis, {}, None
        known, self._seen = self._seen, {}
        for path, facts in graph.files.items():
            if facts:
                seen = known.get(path)
                if not seen or seen.digest != digests[path]:
                    seen = _look(basis, source, path, facts, digests[path])
                self._seen[path] = seen
        return self._seen

    def _cut(
        self,
        graph: Graph,
        source: Source,
        seen: dict[str, _Seen],
        censor: NoteRedactor,
        secret: set[str],
    ) -> dict[str, bytes | None]:
        """The notes that change. None for one that has to go whole."""
        context = (censor.left_out, censor.names, censor.values.values)
        if context != self._context:
            self._context, self._texts = context, {}
        is_secret = partial(_denotes_secret, graph, secret)
        may_concern_any = bool(secret or censor.values.values)
        texts = {}
        for path, each in seen.items():
            if not (may_concern_any or each.is_affected) or censor.hides(path):
                continue
            facts = graph.files[path]
            refs = facts.refs if facts and secret else ()
            named = [r for r in refs if keys.bucket(r) in censor.names and is_secret(path, r)]
            if path not in self._texts or self._texts[path].basis != (each.digest, named):
                data = _read(source, path, censor)
                text: bytes | None = data
                if named or each.is_affected or _may_echo(censor, data):
                    text = censor.redact(path, data, partial(is_secret, path))
                differs = text != data
                self._texts[path] = _Cut((each.digest, named), differs, text if differs else None)
            if self._texts[path].differs:
                texts[path] = self._texts[path].text
        return texts


def _look(basis: NoteRedactor, source: Source, path: str, facts: Facts, digest: bytes) -> _Seen:
    rules = basis.rules
    marked = tuple(each.subject for each in facts.fields if is_marking(each.key, each.value))
    values = {
        unlink(value)
        for each in (facts.fields if rules else ())
        if rules.withholds(each.key)
        for value in members(each.value)
    }
    # Logseq's plain blocks, and YAML that did not parse, can be marked without stating a field.
    if not (rules or marked or facts.problems or basis.settings.flavor == "logseq"):
        return _Seen(digest)
    data = _read(source, path, basis)
    values |= basis.values_in(path, data)
    lines = frozenset(line.strip() for value in values for line in value.splitlines())
    return _Seen(digest, marked, lines, bool(values) or may_be_marked(data))


def _read(source: Source, path: str, censor: NoteRedactor) -> bytes:
    try:
        return source.read(path, censor.settings.max_note_bytes + 1)
    except OSError:
        return b""  # `Redacted.read` checks whatever is there later


def _may_echo(censor: NoteRedactor, data: bytes) -> bool:
    """Or link to something left out from where the parser reads no links, as in code."""
    text = data.decode(errors="replace")
    targets = re.findall(r"\[\[([^\[\]\n]++)", text) if censor.names else []
    return censor.values.cut(text) != text or not censor.names.isdisjoint(map(keys.bucket, targets))


def _denotes_secret(graph: Graph, secret: set[str], path: str, ref: str) -> bool:
    entity = graph.resolver.denote(ref, path) or graph.resolver.file_for(ref, path)
    return entity is not None and (entity in secret or keys.path_of(entity) in secret)


def _names(graph: Graph, entity: str) -> list[str]:
    return [graph.label(entity), *graph.folded(entity).aliases] if graph.exists(entity) else []


def _censor(graph: Graph, rules: Rules, secret: set[str], values: set[str]) -> NoteRedactor:
    files = frozenset(filter(keys.is_note, secret))
    names = [name for entity in secret for name in _names(graph, entity)]
    for entity in secret:
        facts, block = graph.files.get(entity), graph.block(entity)
        blocks = facts.blocks if facts else [block] if block else []
        names += (f"(({each.uuid}))" for each in blocks if each.uuid)
    censor = NoteRedactor(
        graph.settings, rules, files, frozenset(map(keys.bucket, [*names, *files]))
    )
    # The name of a note that is shown is no secret, though a withheld field may point at it.
    shown = (
        value
        for value in values
        for path, _ in graph.resolver.labels.rows(normalize_name(value))
        if not censor.hides(path) and not paths.holds_statements(path)
    )
    return replace(censor, values=WithheldValues(values.difference(shown)))
