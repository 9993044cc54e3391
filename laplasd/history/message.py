"""Writes a commit's message: the notes that changed, and the LMD facts added and removed.

A message is pushed and shown in many places, so it holds nothing that is withheld.
"""

import os
import posixpath
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

import pygit2
from rapidfuzz.distance import Indel

from laplasd.history.blobs import FileChange
from laplasd.history.trees import SYMLINK, Version, content
from laplasd.redaction import MARK, NoteRedactor, reasons
from laplasd_indexer import Settings, paths
from laplasd_indexer.notes import decode, file_title, parse, spell
from laplasd_indexer.paths import bucket

MAX_FACTS = 50
MAX_NOTES_READ = 200
MAX_COMPARED_PAIRS = 100
MAX_COMPARED_WORDS = 2000
NAMES_IN_SUBJECT = 3
MAX_NAME = 60

_GENERIC_NAMES = ("readme", "index")


class _Texts(NamedTuple):
    """What may be shown of a note before and after the commit."""

    before: bytes
    after: bytes
    is_reformatted: bool  # only its line endings, trailing spaces or file mode changed
    has_secret_part: bool


def describe(
    store: pygit2.Repository, changes: Mapping[str, FileChange], redactor: NoteRedactor | None
) -> str:
    """`changes` are by vault path. Without a `redactor` to say what is withheld, none is named."""
    if redactor is None:
        return f"Change {len(changes):,} file{'s' * (len(changes) != 1)}"
    settings, renamed = redactor.settings, _exact_renames(changes)
    moved = {*renamed, *renamed.values()}
    # The graph knows nothing of a deleted note, so each of those is read to see if it was secret.
    notes = [p for p in sorted(changes) if p not in moved and _is_read(p, changes[p], settings)]
    to_read = {*notes[:MAX_NOTES_READ], *(path for path in notes if not changes[path].new)}
    read = {path: _read(store, path, changes[path], redactor) for path in sorted(to_read)}
    texts = {path: each for path, each in read.items() if each}
    unnamed = read.keys() - texts.keys()
    unnamed.update(
        path
        for path, change in changes.items()
        if redactor.hides(path) or (not change.new and bucket(path) in redactor.names)
    )
    renamed |= _edited_renames(changes, texts)
    unnamed.update(
        path for pair in renamed.items() if not unnamed.isdisjoint(pair) for path in pair
    )

    subject = _Subject(changes, renamed, texts, unnamed, settings).text()
    shown = {path: each for path, each in texts.items() if path not in unnamed}
    facts = _facts(shown, settings, is_complete=len(notes) <= MAX_NOTES_READ)
    text = "\n\n".join(filter(None, [redactor.values.cut(subject), facts]))
    return os.fsencode(text).decode(errors="replace")  # a file's name need not be UTF-8


class _Subject:
    """Names what a person would say that they changed, such as `Edit Trip, add Packing`."""

    def __init__(
        self,
        changes: Mapping[str, FileChange],
        renamed: Mapping[str, str],
        texts: Mapping[str, _Texts],
        unnamed: set[str],
        settings: Settings,
    ) -> None:
        self._changes, self._renamed, self._texts = changes, renamed, texts
        self._unnamed, self._settings = unnamed, settings
        self._paths = changes.keys() - renamed.values()
        self._uses = Counter(map(posixpath.basename, self._paths))

    def text(self) -> str:
        # An app's settings, and notes that were only reformatted, are named when nothing else is.
        named = [path for path in self._paths if not self._is_incidental(path)] or self._paths
        groups: dict[str, list[str]] = {"edit": [], "add": [], "rename": [], "delete": []}
        for path in sorted(named, key=lambda p: (not self._is_note(p), p in self._unnamed, p)):
            groups[self._verb(path)].append(path)
        notes_first = sorted(
            (each for each in groups.items() if each[1]), key=lambda g: not self._is_note(g[1][0])
        )
        subject = ", ".join(f"{verb} {self._listed(group)}" for verb, group in notes_first)
        return subject[:1].upper() + subject[1:]

    def _is_incidental(self, path: str) -> bool:
        texts = self._texts.get(path)
        return paths.is_invisible(path) or bool(texts and texts.is_reformatted)

    def _is_note(self, path: str) -> bool:
        return paths.is_parsed(path, self._settings) and not paths.is_invisible(path)

    def _verb(self, path: str) -> str:
        if path in self._renamed:
            return "rename"
        change = self._changes[path]
        return "delete" if not change.new else "edit" if change.old else "add"

    def _listed(self, group: list[str]) -> str:
        count = len(group) if len(group) <= NAMES_IN_SUBJECT else NAMES_IN_SUBJECT - 1
        names = list(dict.fromkeys(map(self._described, group[:count])))
        rest = len(group) - len(names)
        return ", ".join(names) + (f" and {rest:,} more" if rest else "")

    def _described(self, path: str) -> str:
        if path in self._unnamed:
            return MARK
        if new := self._renamed.get(path):
            is_move = posixpath.basename(new) == posixpath.basename(path)
            return f"{self._name(path)} to {_printable(new) if is_move else self._name(new)}"
        return self._name(path)

    def _name(self, path: str) -> str:
        """Returns a note's title, with its folder where the title alone would not identify it."""
        name = posixpath.basename(path)
        if self._uses[name] > 1 or paths.stem(path).lower() in _GENERIC_NAMES:
            return _printable(path.removesuffix(".md"))
        is_titled = paths.is_note(path, self._settings)
        return _printable(file_title(path, self._settings) if is_titled else name)


def _printable(name: str) -> str:
    text = "".join(character if character.isprintable() else " " for character in name)
    return text if len(text) <= MAX_NAME else text[: MAX_NAME - 1] + "…"


def _exact_renames(changes: Mapping[str, FileChange]) -> dict[str, str]:
    """Maps old paths to new ones with the same content.

    Many notes can have one content, such as a template's, so only a certain pair counts: the only
    two with that content and name, or else the only two with that content.
    """
    renamed: dict[str, str] = {}
    for name_of in (posixpath.basename, lambda path: ""):
        sides: dict[tuple[str, str], tuple[list[str], list[str]]] = {}
        for path in changes.keys() - renamed.keys() - set(renamed.values()):
            old, new = changes[path].old, changes[path].new
            if (version := old or new) and not (old and new):
                sides.setdefault((version.blob, name_of(path)), ([], []))[bool(new)].append(path)
        renamed |= {
            gone[0]: come[0] for gone, come in sides.values() if len(gone) == len(come) == 1
        }
    return renamed


def _edited_renames(
    changes: Mapping[str, FileChange], texts: Mapping[str, _Texts]
) -> dict[str, str]:
    """Maps each deleted note to an added one that has most of its words."""
    deleted = [path for path in texts if not changes[path].new]
    added = [path for path in texts if not changes[path].old]
    renamed: dict[str, str] = {}
    for old in deleted if len(deleted) * len(added) <= MAX_COMPARED_PAIRS else ():
        words = texts[old].before.split()[:MAX_COMPARED_WORDS]
        likeness = {
            new: Indel.normalized_similarity(words, texts[new].after.split()[:MAX_COMPARED_WORDS])
            for new in added
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        if words and best and likeness[best] > 0.6:
            renamed[old] = best
            added.remove(best)
    return renamed


def _is_read(path: str, change: FileChange, settings: Settings) -> bool:
    """Nothing is read from a filtered file, since the message would hold its plain text."""
    is_shown = not paths.is_invisible(path) and not paths.is_hidden(path, settings)
    is_note = paths.is_note(path, settings) and not paths.original_of_copy(path)
    return is_note and is_shown and not change.is_filtered


def _read(
    store: pygit2.Repository, path: str, change: FileChange, redactor: NoteRedactor
) -> _Texts | None:
    """Returns None if the note is withheld whole on either side of the commit."""
    if redactor.hides(path):
        return None
    old, new = (_bytes(store, each, redactor.settings) for each in (change.old, change.new))
    before, after = redactor.examine(path, old), redactor.examine(path, new)
    if before.data is None or after.data is None:
        return None
    old_lines, new_lines = (
        list(map(bytes.rstrip, each.rstrip().splitlines())) for each in (old, new)
    )
    is_reformatted = bool(old and new) and old_lines == new_lines
    has_secret_part = any(each.rule == reasons.MARKED for each in after.reasons)
    return _Texts(before.data, after.data, is_reformatted, has_secret_part)


def _bytes(store: pygit2.Repository, version: Version | None, settings: Settings) -> bytes:
    data = content(store, version)
    is_text = version and version.mode != SYMLINK and len(data) <= settings.max_note_bytes
    return data if is_text else b""


def _facts(texts: Mapping[str, _Texts], settings: Settings, *, is_complete: bool) -> str:
    added: set[str] = set()
    removed: set[str] = set()
    for path, each in islice(texts.items(), MAX_NOTES_READ):
        before, after = _spelled(path, each.before, settings), _spelled(path, each.after, settings)
        added |= after - before
        if not each.has_secret_part:  # else what has just been marked would be listed as removed
            removed |= before - after
    lines = [f"+ {fact}" for fact in sorted(added - removed)]
    lines += (f"- {fact}" for fact in sorted(removed - added))
    if len(lines) > MAX_FACTS or (lines and not is_complete):
        lines[MAX_FACTS:] = ["… and more"]
    return "\n".join(lines)


def _spelled(path: str, data: bytes, settings: Settings) -> set[str]:
    try:
        return spell(parse(path, decode(data), settings)[0]) if data else set()
    except Exception:  # the index reports such a note, and its commit must go ahead
        return set()
