"""Tells the person what is withheld and why, and what they can do about an accident."""

import os
from collections.abc import Collection, Iterator, Mapping

from msgspec import Struct

from laplasd.device.settings import VAULT_SETTINGS, Notice
from laplasd.errors import LaplasdError
from laplasd.redaction import reasons
from laplasd.redaction.moves import WithheldMove, folders_of
from laplasd.redaction.reasons import Reason
from laplasd.redaction.redactor import Redacted
from laplasd.redaction.rules import Rules
from laplasd.redaction.settings import REVIEW_ITEM, folders_as_written
from laplasd.system.processes import shell_quoted
from laplasd_indexer import paths
from laplasd_indexer.names import normalize_name

MOVED_ITEM = "moved"


class Withheld(Struct):
    path: str
    line: int  # the first line that the rule cuts, or the line of the mark
    rule: str
    whole: bool  # whether the whole file is withheld, and not only some of its lines


def withheld(
    files: Collection[str], redacted: Redacted, lists: Rules, moved: Mapping[str, WithheldMove]
) -> list[Withheld]:
    """Lists each withheld file, and each run of lines that is cut from the others."""
    rows: list[Withheld] = []
    present = folders_of(files).union(files) if moved else set()
    for path in sorted(p for p in files if p in redacted.reasons or p not in redacted.digests):
        is_whole = path not in redacted.digests
        place = paths.original_of_copy(path) or path
        why = redacted.reasons.get(path, [])
        if lists.covers(place):
            folder = lists.folder_of(place)
            why = [Reason(1, reasons.listed_folder(folder or "this vault, in the one around it"))]
        elif moved and (move := next((moved[p] for p in _places(path) if p in moved), None)):
            is_copy = move.origin in present and move.origin != path
            rule = f"{'copied' if is_copy else 'moved'} from {move.origin}"
            if move.is_listed_folder and move.origin not in present:
                rule = f"{reasons.listed_folder(move.origin)}, since renamed"
            why = [Reason(1, rule)]
        elif is_whole and not why:
            why = [Reason(1, reasons.CONFLICT)]
        rows += (Withheld(path, each.line, each.rule, is_whole) for each in why)
    return rows


def note_warnings(entities: Mapping[str, Reason]) -> Iterator[Notice]:
    """Yields a warning for each note that is withheld only because of a doubt."""
    for path, reason in sorted(entities.items()):
        if remedy := reasons.REMEDIES.get(reason.rule):
            yield Notice(path, f"Withheld whole. {remedy.format(line=reason.line)}")


def folder_warnings(
    root: str, files: Collection[str], lists: Rules, moved: Mapping[str, WithheldMove]
) -> Iterator[Notice]:
    """Yields a warning for each listed folder that is gone, and for each withheld move."""
    pending = _pending_moves(files, lists, moved)
    for path, move in pending.items():
        if move.is_listed_folder and not os.path.lexists(f"{root}/{move.origin}"):
            reason = (
                f"`{move.origin}` is gone: it was renamed to `{path}`, which is still withheld. "
                f"Put `{path}` in its place under `redact.folders`, then run "
                f"`laplasd review {REVIEW_ITEM} accept`."
            )
            yield Notice(VAULT_SETTINGS, reason)
        else:
            reason = (
                f"Still withheld, since its text came from {move.origin}. To share it, run "
                f"`laplasd review {shell_quoted(f'{MOVED_ITEM}:{path}')} accept`."
            )
            yield Notice(path, reason)
    explained = {normalize_name(each.origin) for each in pending.values() if each.is_listed_folder}
    for folder in sorted(folders_as_written(root)):
        if normalize_name(folder) in explained or os.path.lexists(f"{root}/{folder}"):
            continue
        if not any(map(Rules().with_folders([folder]).covers, files)):
            reason = (
                f"`{folder}` is listed under `redact.folders`, but it is gone or misspelt. If it "
                "has another name now, list that. Otherwise take it off the list."
            )
            yield Notice(VAULT_SETTINGS, reason)


def chosen_moves(
    item: str, files: Collection[str], lists: Rules, moved: Mapping[str, WithheldMove]
) -> list[str]:
    """Returns the paths that a review item names: `moved:PATH` one, and `moved` every one."""
    pending, path = list(_pending_moves(files, lists, moved)), item.partition(":")[2].strip("/")
    if chosen := [each for each in pending if path in ("", each, each.removesuffix(".md"))]:
        return chosen
    message = f"“{item}” is not waiting for review. See `laplasd privacy`."
    raise LaplasdError("not_found", message, [f"{MOVED_ITEM}:{each}" for each in pending[:20]])


def _pending_moves(
    files: Collection[str], lists: Rules, moved: Mapping[str, WithheldMove]
) -> dict[str, WithheldMove]:
    """Returns the moves that are all that keeps some file withheld."""
    unlisted = (path for path in files if not lists.covers(path)) if moved else ()
    places = {place for path in unlisted for place in _places(path)}
    return {path: move for path, move in sorted(moved.items()) if path in places}


def _places(path: str) -> tuple[str, ...]:
    return (path, *paths.ancestors(path), "")
