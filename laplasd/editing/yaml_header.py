"""Edits of one key in YAML front matter.

A YAML library would write the whole header anew, and would read an unquoted `[[link]]` as a nested
list. So these functions replace only the lines of the key that they change.
"""

import json
import re
from typing import Any, NamedTuple

from laplasd.editing.note_text import NoteText, indent_of
from laplasd.errors import LaplasdError
from laplasd_indexer.names import WIKILINK, members
from laplasd_indexer.notes import field_identity
from laplasd_indexer.tree import Splice

_KEY = re.compile(r"""\s*+(?:"[^"]*+"|'[^']*+'|(?:[^:]|:(?=\S))++)\s*+:""")
_VALUE = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\[\[[^\[\]]*+\]\]|\S|\s++(?![#]|$))*+""")
_LIST_ITEM = re.compile(r"\s*+-(?:\s|$)")
_NEEDS_NO_QUOTES = re.compile(r"[^\W\d](?:[\w ./'()-]*[\w.)])?|\d{4}-\d\d-\d\d(?:T[\d:]+)?")
_KEYWORDS = ("true", "false", "null", "yes", "no", "on", "off")


class _Entry(NamedTuple):
    """The lines of one key, and what stands around the value in the first of them."""

    start: int
    end: int
    value: Any
    key_text: str  # with its colon
    comment: str


def has_key(note: NoteText, key: str) -> bool:
    return _find(note, key) is not None


def set_key(note: NoteText, key: str, value: Any) -> Splice:
    """Sets a key to a scalar or a list, or removes it if `value` is None."""
    if entry := _find(note, key):
        if value is not None and repr(entry.value) == repr(value):  # to Python, 1 equals True
            return Splice.insert(0, [])
        lines = _lines(note, entry.key_text, value, entry.comment)
        return Splice(entry.start, entry.end, lines)
    lines = _lines(note, f"{_scalar(key)}:", value)
    if note.body_start:
        return Splice.insert(note.body_start - 1, lines)
    if note.front_matter.problems:
        message = f"The properties of {note.path} have no closing `---`. Add that line first."
        raise LaplasdError("invalid", message)
    return Splice.insert(0, ["---", *lines, "---"] if lines else [])


def add_item(note: NoteText, key: str, item: str) -> Splice:
    """Adds an item to a key, which becomes a list if it is not one yet."""
    entry = _find(note, key)
    if entry is None or not members(entry.value):
        return set_key(note, key, [item])
    if isinstance(entry.value, dict):
        message = f"`{key}` in {note.path} holds keys of its own, so nothing can be added to it."
        raise LaplasdError("invalid", message)
    if isinstance(entry.value, list):
        later_lines = note.lines[entry.start + 1 : entry.end]
        if first_item := next(filter(_LIST_ITEM.match, later_lines), None):
            return Splice.insert(entry.end, [f"{indent_of(first_item)}- {_scalar(item)}"])
        return _add_between_brackets(note, entry, item)
    is_links = isinstance(entry.value, str) and not WIKILINK.sub("", entry.value).strip(", ")
    present = [link[0] for link in WIKILINK.finditer(entry.value)] if is_links else [entry.value]
    return set_key(note, key, [*present, item])


def _add_between_brackets(note: NoteText, entry: _Entry, item: str) -> Splice:
    line = note.lines[entry.end - 1]
    closing = _without_comment(line).rfind("]")
    before = line[:closing].rstrip()
    earlier = "".join([*note.lines[entry.start : entry.end - 1], before]).rstrip()
    separator = " " if earlier.endswith(",") else ", "
    changed = f"{before or ' '}{separator}{_scalar(item)}{line[len(before) :]}"
    return Splice(entry.end - 1, entry.end, [changed])


def _find(note: NoteText, key: str) -> _Entry | None:
    properties = note.front_matter.properties
    found = [each for each in properties if field_identity(each.key) == field_identity(key)]
    if not found or not (key_text := _KEY.match(note.lines[found[-1].line - 1])):
        return None
    start, end = found[-1].line - 1, note.leaf_at(found[-1].line - 1).stop
    first_line = note.lines[start]
    value_text = _without_comment(first_line[key_text.end() :])
    comment = first_line[key_text.end() + len(value_text) :].rstrip()
    return _Entry(start, end, found[-1].value, key_text[0], comment)


def _without_comment(text: str) -> str:
    found = _VALUE.match(text)
    return found[0] if found else text


def _lines(note: NoteText, key_text: str, value: Any, comment: str = "") -> list[str]:
    if value is None:
        return []
    if isinstance(value, list) and note.format == "logseq":
        value = ", ".join(members(value))  # Logseq reads front matter line by line
    if not isinstance(value, list) or not value:
        return [f"{key_text} {_scalar(value)}{comment}"]
    other_item = next(filter(_LIST_ITEM.match, note.lines[: note.body_start]), "  -")
    return [key_text + comment, *(f"{indent_of(other_item)}- {_scalar(each)}" for each in value)]


def _scalar(value: Any) -> str:
    if isinstance(value, str) and _NEEDS_NO_QUOTES.fullmatch(value):
        return f'"{value}"' if value.lower() in _KEYWORDS else value
    return json.dumps(value, ensure_ascii=False)  # JSON is a subset of YAML
