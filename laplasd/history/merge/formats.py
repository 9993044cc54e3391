"""Merges the contents of one file, in the way that suits its format."""

from functools import partial

from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.json_values import merge_json
from laplasd.history.merge.notes import TextMerge, merge_as_lines, merge_bytes, merge_note_text
from laplasd.history.merge.sequences import merge_like_git
from laplasd.history.merge.yaml_text import merge_yaml
from laplasd_indexer.paths import extension, has_note_extension
from laplasd_indexer.tree import dialect_of

_MERGED_LIKE_NOTES = ("txt", "gitignore", "gitattributes")


def merge_content(path: str, base: bytes, mine: bytes, theirs: bytes, resolver: Resolver) -> bytes:
    """Returns the merged file. Its disputes, if there are any, are in `resolver` afterwards."""
    return merge_bytes(base, mine, theirs, resolver, _text_merge(path, resolver))


def _text_merge(path: str, resolver: Resolver) -> TextMerge:
    ending = extension(path)
    if has_note_extension(path) or ending in _MERGED_LIKE_NOTES:
        return partial(merge_note_text, resolver=resolver, dialect=dialect_of(path, "obsidian"))
    if ending in ("base", "yaml", "yml"):
        return partial(merge_as_lines, merge=partial(merge_yaml, resolver=resolver))
    by_lines = partial(merge_as_lines, merge=merge_like_git)
    if ending in ("json", "canvas", "excalidraw"):
        by_key = partial(merge_json, resolver=resolver, is_canvas=ending == "canvas")
        return lambda *sides: by_key(*sides) or by_lines(*sides)
    return by_lines
