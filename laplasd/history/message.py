"""A commit's message: which notes changed, and the LMD that was written or removed."""

import os
from collections.abc import Mapping
from itertools import islice

import pygit2

from laplasd.history.blobs import Change
from laplasd.history.trees import SYMLINK, Version, content
from laplasd.redaction import MARK, NoteRedactor
from laplasd_indexer import Settings
from laplasd_indexer.syntax import paths
from laplasd_indexer.syntax.parse import decode, parse
from laplasd_indexer.syntax.spelling import spell

MAX_FACTS = 50
MAX_NOTES_READ = 200
NAMES_IN_SUBJECT = 3
MAX_NAME = 60

Texts = Mapping[str, tuple[bytes | None, bytes | None]]  # before and after; None if left out


def describe(
    store: pygit2.Repository, changes: Mapping[str, Change], censor: NoteRedactor | None
) -> str:
    """`changes` are by vault path. With no `censor` to say what is withheld, nothing is named."""
    if censor is None:
        return f"Change {len(changes):,} file{'s' * (len(changes) != 1)}"
    renamed = renames(changes)
    moved = {*renamed, *renamed.values()}
    edits = {path: change for path, change in sorted(changes.items()) if path not in moved}
    texts = _texts(store, edits, censor)
    unnamed = {path for path in changes if censor.hides(path) or None in texts.get(path, ())}
    unnamed.update(path for pair in renamed.items() if unnamed & set(pair) for path in pair)
    # A note that is gone is not in the graph to say whether it was secret.
    unnamed.update(
        path
        for path, change in edits.items()
        if not change.new and path not in texts and _is_read(path, change, censor.settings)
        if _text(store, path, change.old, censor) is None
    )
    subject = _subject(edits, renamed, unnamed)
    text = "\n\n".join(filter(None, [subject, _facts(texts, unnamed, censor.settings)]))
    return os.fsencode(text).decode(errors="replace")  # a file's name need not be UTF-8


def renames(changes: Mapping[str, Change]) -> dict[str, str]:
    """Old path -> new path, where the content is the same."""
    gone: dict[str, list[str]] = {}
    for path, change in sorted(changes.items(), reverse=True):
        if change.old and not change.new:
            gone.setdefault(change.old.blob, []).append(path)
    return {
        gone[change.new.blob].pop(): path
        for path, change in sorted(changes.items())
        if change.new and not change.old and gone.get(change.new.blob)
    }


def _subject(edits: Mapping[str, Change], renamed: Mapping[str, str], unnamed: set[str]) -> str:
    groups: dict[str, list[str]] = {"edit": [], "add": [], "rename": [], "delete": []}
    for path in sorted(
        edits, key=lambda path: (paths.is_invisible(path), paths.extension(path) != "md")
    ):
        change = edits[path]
        verb = "delete" if not change.new else "edit" if change.old else "add"
        groups[verb].append(MARK if path in unnamed else _name(path))
    for old, new in renamed.items():
        target = _name(new) if _name(new) != _name(old) else _printable(new)
        groups["rename"].append(MARK if old in unnamed else f"{_name(old)} to {target}")
    phrases = []
    for verb, names in groups.items():
        if len(names) > NAMES_IN_SUBJECT:
            phrases.append(f"{verb} {names[0]} and {len(names) - 1:,} more")
        elif names:
            phrases.append(f"{verb} {', '.join(names)}")
    subject = ", ".join(phrases)
    return subject[:1].upper() + subject[1:]


def _name(path: str) -> str:
    return _printable(path.rpartition("/")[2].removesuffix(".md"))


def _printable(name: str) -> str:
    text = "".join(character if character.isprintable() else " " for character in name)
    return text if len(text) <= MAX_NAME else text[: MAX_NAME - 1] + "…"


def _texts(store: pygit2.Repository, edits: Mapping[str, Change], censor: NoteRedactor) -> Texts:
    """Of one note more than is spelled out, so that `_facts` can tell that there are more."""
    notes = (path for path, change in edits.items() if _is_read(path, change, censor.settings))
    return {
        path: (
            _text(store, path, edits[path].old, censor),
            _text(store, path, edits[path].new, censor),
        )
        for path in islice(notes, MAX_NOTES_READ + 1)
    }


def _is_read(path: str, change: Change, settings: Settings) -> bool:
    """Nothing comes from a filtered path: the message would hold its plain text."""
    is_shown = not paths.is_invisible(path) and not paths.is_hidden(path, settings)
    is_note = paths.is_note(path, settings) and not paths.original_of_copy(path)
    return is_note and is_shown and not change.is_filtered


def _text(
    store: pygit2.Repository, path: str, version: Version | None, censor: NoteRedactor
) -> bytes | None:
    data = content(store, version)
    if not version or version.mode == SYMLINK or len(data) > censor.settings.max_note_bytes:
        return b""
    return censor.redact(path, data)


def _facts(texts: Texts, unnamed: set[str], settings: Settings) -> str:
    added: set[str] = set()
    removed: set[str] = set()
    for path in islice(texts, MAX_NOTES_READ):
        if path not in unnamed:
            before, after = (_spelled(path, side, settings) for side in texts[path])
            added |= after - before
            removed |= before - after
    lines = [f"+ {fact}" for fact in sorted(added - removed)]
    lines += (f"- {fact}" for fact in sorted(removed - added))
    if len(lines) > MAX_FACTS or (lines and len(texts) > MAX_NOTES_READ):
        lines[MAX_FACTS:] = ["… and more"]
    return "\n".join(lines)


def _spelled(path: str, data: bytes | None, settings: Settings) -> set[str]:
    try:
        return spell(parse(path, decode(data), settings)[0]) if data else set()
    except Exception:  # the index reports such a note; its commit must go ahead
        return set()
