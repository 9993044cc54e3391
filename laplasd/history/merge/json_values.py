"""Merges JSON by key, and lists of objects by their `id`. It serves canvases and settings."""

import json
import re
from typing import Any

from laplasd.history.merge.disputes import Resolver
from laplasd.history.merge.notes import merge_note_text
from laplasd.history.merge.sequences import (
    all_differ,
    merge_like_git,
    merge_order,
    merge_sets,
    replace_same_item,
)
from laplasd.history.merge.stamps import settled_stamp

# In a canvas these mean something only together: x from one side and y from the other is a place
# that nobody chose.
_CANVAS_GROUPS = (
    ("x", "y"),
    ("width", "height"),
    ("fromNode", "fromSide"),
    ("toNode", "toSide"),
    ("file", "subpath"),
)
_ABSENT: Any = object()


def merge_json(
    base: str, mine: str, theirs: str, resolver: Resolver, *, is_canvas: bool
) -> str | None:
    """Returns the merged text in the layout of mine, or None if a version is not JSON."""
    try:
        old, ours, other = (
            json.loads(text) if text.strip() else _ABSENT for text in (base, mine, theirs)
        )
        if _ABSENT in (ours, other):
            return None
        merged = _JsonMerge(resolver, is_canvas).value(old, ours, other, "")
    except (ValueError, RecursionError):
        return None
    if is_canvas:
        _restore_connected_nodes(merged, ours, other)
    # A text that already says the same has the exact layout, down to how numbers are written.
    by_lines = merge_like_git(*(text.splitlines(keepends=True) for text in (base, mine, theirs)))
    for text in ("".join(by_lines or ()), mine, theirs):
        if _says(text, merged):
            return text
    return _written_like(mine if "\n" in mine.strip() else theirs, merged, is_canvas)


class _JsonMerge:
    def __init__(self, resolver: Resolver, is_canvas: bool) -> None:
        self._resolver = resolver
        self._is_canvas = is_canvas

    def value(self, base: Any, mine: Any, theirs: Any, key: str) -> Any:
        """Merges one value, which may be `_ABSENT`. An edit wins over a deletion."""
        old, ours, other = (_canonical(each) for each in (base, mine, theirs))
        if not all_differ(old, ours, other):
            return theirs if ours == old else mine
        if _ABSENT in (mine, theirs):
            return theirs if mine is _ABSENT else mine
        if isinstance(mine, dict) and isinstance(theirs, dict):
            return self._object(base if isinstance(base, dict) else {}, mine, theirs)
        if isinstance(mine, list) and isinstance(theirs, list):
            merged = self._list(base if isinstance(base, list) else [], mine, theirs)
            if merged is not None:
                return merged
        elif stamp := settled_stamp(key, str(mine), str(theirs)):
            return mine if stamp == str(mine) else theirs
        elif (
            self._is_canvas and key == "text" and isinstance(mine, str) and isinstance(theirs, str)
        ):
            card = merge_note_text(
                base if isinstance(base, str) else "", mine, theirs, self._resolver
            )
            if card is not None:
                return card
        return theirs if self._resolver.prefers_theirs((key, old), ours) else mine

    def _object(self, base: dict[Any, Any], mine: dict[Any, Any], theirs: dict[Any, Any]) -> Any:
        sides = (base, mine, theirs)
        decided: dict[str, Any] = {}
        for group in _CANVAS_GROUPS if self._is_canvas else ():
            old, ours, other = ([side.get(key, _ABSENT) for key in group] for side in sides)
            if all_differ(old, ours, other):
                kept = other if self._resolver.prefers_theirs(base.get("id"), group) else ours
                decided |= dict(zip(group, kept, strict=True))
        merged = {}
        for key in merge_order(list(base), list(mine), list(theirs)):
            old, ours, other = (side.get(key, _ABSENT) for side in sides)
            merged[key] = decided[key] if key in decided else self.value(old, ours, other, str(key))
        return {key: value for key, value in merged.items() if value is not _ABSENT}

    def _list(self, base: list[Any], mine: list[Any], theirs: list[Any]) -> list[Any] | None:
        """Returns None if the two versions cannot be combined with certainty."""
        sides = (base, mine, theirs)
        by_id = [
            {
                _canonical(each["id"]): each
                for each in side
                if isinstance(each, dict) and "id" in each
            }
            for side in sides
        ]
        if all(len(found) == len(side) for found, side in zip(by_id, sides, strict=True)):
            return list(self._object(by_id[0], by_id[1], by_id[2]).values())
        are_names = all(isinstance(each, str) for side in sides for each in side)
        if are_names and all(len(set(side)) == len(side) for side in sides):
            return None if replace_same_item(*sides) else merge_sets(*sides)
        merged = merge_like_git(*([json.dumps(each) for each in side] for side in sides))
        return None if merged is None else [json.loads(each) for each in merged]


def _canonical(value: Any) -> str | None:
    """Makes values comparable as JSON compares them: Python takes `1` and `true` for equal."""
    return None if value is _ABSENT else json.dumps(value, sort_keys=True)


def _restore_connected_nodes(merged: Any, mine: Any, theirs: Any) -> None:
    """Brings back a card that one side deleted while the other drew an arrow to it."""

    def objects(canvas: Any, key: str) -> list[dict[str, Any]]:
        found = canvas.get(key) if isinstance(canvas, dict) else None
        return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []

    ends = {
        str(edge.get(end)) for edge in objects(merged, "edges") for end in ("fromNode", "toNode")
    }
    missing = ends - {str(node.get("id")) for node in objects(merged, "nodes")}
    known = {
        str(node.get("id")): node for side in (theirs, mine) for node in objects(side, "nodes")
    }
    if restored := [node for name, node in known.items() if name in missing]:
        merged["nodes"] = [*objects(merged, "nodes"), *restored]


def _says(text: str, value: Any) -> bool:
    """Whether the text is this value and nothing more, so has no key twice."""
    try:
        pairs = json.loads(text, object_pairs_hook=_sorted_pairs)
    except (ValueError, TypeError):
        return False
    return json.dumps(pairs) == json.dumps(
        json.loads(json.dumps(value), object_pairs_hook=_sorted_pairs)
    )


def _sorted_pairs(pairs: list[tuple[str, Any]]) -> list[Any]:
    return ["{", *sorted(pairs, key=lambda pair: pair[0])]


def _written_like(model: str, value: Any, is_canvas: bool) -> str:
    """Writes a value with the indentation, separators and line endings of another JSON text."""
    indent = found[1] if (found := re.search(r"\n([ \t]+)\S", model)) else None
    colon = ": " if re.match(r'[^:]*": ', model) else ":"
    comma = ", " if indent is None and colon == ": " else ","

    def dump(each: Any, indent: str | None = None) -> str:
        return json.dumps(each, ensure_ascii=False, indent=indent, separators=(comma, colon))

    if is_canvas and isinstance(value, dict) and re.search(r'\n\t\t\{"', model):
        # Obsidian writes each card and each arrow on one line.
        members = (
            f"\t{dump(key)}:[\n" + ",\n".join(f"\t\t{dump(item)}" for item in each) + "\n\t]"
            if each and isinstance(each, list)
            else f"\t{dump(key)}:{dump(each)}"
            for key, each in value.items()
        )
        text = "{\n" + ",\n".join(members) + "\n}"
    else:
        text = dump(value, indent)
    text = re.sub(r"[\ud800-\udfff]", lambda lone: f"\\u{ord(lone[0]):04x}", text)
    return text.replace("\n", "\r\n" if "\r\n" in model else "\n") + model[len(model.rstrip()) :]
