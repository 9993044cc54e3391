"""A commit's message: which notes changed, and the LMD that was written or removed."""

import os
from collections.abc import Mapping

import pygit2

from laplasd.history.blobs import Change
from laplasd.history.trees import SYMLINK, Version, content
from laplasd_indexer import Settings
from laplasd_indexer.syntax import paths
from laplasd_indexer.syntax.parse import decode, parse
from laplasd_indexer.syntax.spelling import spell

MAX_FACTS = 50
MAX_NOTES_READ = 200
NAMES_IN_SUBJECT = 3
MAX_NAME = 60


def describe(store: pygit2.Repository, changes: Mapping[str, Change], settings: Settings) -> str:
    """`changes` are by vault path."""
    renamed = renames(changes)
    moved = {*renamed, *renamed.values()}
    edits = {path: change for path, change in sorted(changes.items()) if path not in moved}
    text = "\n\n".join(filter(None, [_subject(edits, renamed), _facts(store, edits, settings)]))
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


def _subject(edits: Mapping[str, Change], renamed: Mapping[str, str]) -> str:
    groups: dict[str, list[str]] = {"edit": [], "add": [], "rename": [], "delete": []}
    for path in sorted(
        edits, key=lambda path: (paths.is_invisible(path), paths.extension(path) != "md")
    ):
        change = edits[path]
        groups["delete" if not change.new else "edit" if change.old else "add"].append(_name(path))
    for old, new in renamed.items():
        target = _name(new) if _name(new) != _name(old) else _printable(new)
        groups["rename"].append(f"{_name(old)} to {target}")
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


def _facts(store: pygit2.Repository, edits: Mapping[str, Change], settings: Settings) -> str:
    """Nothing comes from a filtered path: the message would hold its plain text."""
    notes = [
        path
        for path, change in edits.items()
        if not change.is_filtered and paths.is_note(path, settings) and _is_indexed(path, settings)
    ]
    added: set[str] = set()
    removed: set[str] = set()
    for path in notes[:MAX_NOTES_READ]:
        before, after = (
            _spelled(store, path, side, settings) for side in (edits[path].old, edits[path].new)
        )
        added |= after - before
        removed |= before - after
    lines = [f"+ {fact}" for fact in sorted(added - removed)]
    lines += (f"- {fact}" for fact in sorted(removed - added))
    if len(lines) > MAX_FACTS or (lines and len(notes) > MAX_NOTES_READ):
        lines[MAX_FACTS:] = ["… and more"]
    return "\n".join(lines)


def _is_indexed(path: str, settings: Settings) -> bool:
    is_shown = not paths.is_invisible(path) and not paths.is_hidden(path, settings)
    return is_shown and not paths.original_of_copy(path)


def _spelled(
    store: pygit2.Repository, path: str, version: Version | None, settings: Settings
) -> set[str]:
    data = content(store, version)
    if not version or version.mode == SYMLINK or len(data) > settings.max_note_bytes:
        return set()
    try:
        return spell(parse(path, decode(data), settings)[0])
    except Exception:  # the index reports such a note; its commit must go ahead
        return set()
