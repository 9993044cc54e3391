"""Carries a write over to notes that have been edited or renamed since it was planned."""

import os
from collections.abc import Callable, Mapping

from msgspec import structs

from laplasd.editing.note_text import decoded
from laplasd.history.errors import HistoryError
from laplasd.history.merge.notes import merge_note
from laplasd.memory.notes.changes import TextChange, Write
from laplasd.memory.notes.permissions import is_blocked
from laplasd_indexer import paths

Reader = Callable[[str], bytes | None]  # gives a file's present content, or None if it is missing


class Unmergeable(HistoryError):
    """A note has changed in a way that the write cannot be merged with."""

    state = "stale_preview"  # which becomes the error's code

    def __init__(self, reason: str) -> None:
        super().__init__(reason, "Nothing was written. Make the change anew.")


def following_renames(root: str, write: Write, renamed: Mapping[str, str]) -> Write:
    """Returns the write, aimed at the present paths of the notes that it changes."""

    def followed(change: TextChange) -> TextChange:
        if change.before is None or change.is_new or os.path.lexists(f"{root}/{change.source}"):
            return change
        present = renamed.get(change.source, change.source)
        if change.old_path:
            return structs.replace(change, old_path=present)
        return structs.replace(change, path=present)

    return structs.replace(write, changes=list(map(followed, write.changes)))


def rebased(root: str, write: Write, read: Reader) -> Write:
    """Returns the same write as a change of the present texts. Raises `Unmergeable`."""
    return structs.replace(write, changes=[_rebased(root, each, read) for each in write.changes])


def _rebased(root: str, change: TextChange, read: Reader) -> TextChange:
    source, path = change.source, change.path
    data = read(source)
    present = None if data is None else decoded(source, data)
    if path == source:
        is_taken = change.before is None and present not in (None, change.after)
    else:
        is_taken = read(path) is not None
    if is_taken or is_blocked(f"{root}/{path}"):
        raise Unmergeable(f"{path} has been created since, or something is in its way.")
    if present is None and not change.is_new and None not in (change.before, change.after):
        cause = "is ignored by git" if os.path.exists(f"{root}/{source}") else "has been deleted"
        raise Unmergeable(f"{source} {cause}.")
    if present is None and change.is_new:
        return change
    after = change.after
    if present is not None and present not in (change.before, after):
        after = _merged(source, change.before or "", present, after)
    return TextChange(path, present, after, change.old_path)


def _merged(path: str, before: str, present: str, after: str | None) -> str | None:
    """Makes the change from `before` to `after` in a note that reads `present` by now."""
    ending = before[len(before.rstrip("\r\n")) :]
    if after and after.startswith(before) and present.startswith(before):
        # Both only added at the end. The merge that sync uses would not keep them in order.
        added = after.removeprefix(before)
        starts_a_line = ending or not before or added.startswith(("\r", "\n"))
        if starts_a_line and present.endswith("\n"):
            return present + added
    texts = (before, present, ending if after is None else after)
    merged = merge_note(*map(str.encode, texts), is_org=paths.extension(path) == "org")
    if merged.needs_copy:
        raise Unmergeable(f"The same lines of {path} have been changed since.")
    return None if after is None and not merged.text.strip() else merged.text.decode()
