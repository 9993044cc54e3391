"""Setting a property, in the form that the note uses: YAML, `key:: value` or Org's `#+key:`."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from laplasd.editing import outline, yaml_header
from laplasd.editing.note_text import NoteText, Splice, indent_of
from laplasd.errors import LaplasdError
from laplasd_indexer.names import members
from laplasd_indexer.notes import field_identity

_VALID_KEY = re.compile(r"\w[\w ./-]{0,99}")
_INLINE = re.compile(r"[ \t]*+(?:- ++)?(?P<key>[^\s:>\x01\[][^:\[\x01]*+)::(?=\s|$)")
_ORG = re.compile(r"[ \t]*+(?:#\+|:)(?P<key>[^\s:]++):(?=\s|$)")


def set_property(note: NoteText, key: str, value: Any) -> Splice:
    """Gives the note's property this value. An empty text removes the property."""
    _check_key(key)
    if any(isinstance(each, dict | list) for each in (value if type(value) is list else [value])):
        raise LaplasdError("invalid", "A property holds a text, a number or a list of those.")
    is_inline = any(_property_lines(note, None, key)) and not yaml_header.has_key(note, key)
    if _uses_yaml(note) and not is_inline:
        splice = yaml_header.set_key(note, key, None if value == "" else value)
    else:
        text = " ".join(", ".join(members(value)).split())
        splice = _change_line(note, None, key, lambda _: text)
    return _checked(note, key, splice)


def add_to_property(note: NoteText, key: str, item: str, block_line: int | None = None) -> Splice:
    """Adds an item to a property of the note, or of the Logseq block at `block_line` (from 1)."""
    _check_key(key)
    if _uses_yaml(note) and block_line is None:
        splice = yaml_header.add_item(note, key, item)
    else:
        splice = _change_line(
            note, block_line, key, lambda old: f"{old.removesuffix(',')}, {item}" if old else item
        )
    return _checked(note, key, splice)


def _uses_yaml(note: NoteText) -> bool:
    return note.format == "markdown" or note.body_start > 0


def _check_key(key: str) -> None:
    if not _VALID_KEY.fullmatch(key):
        rule = "Use letters, digits, spaces and hyphens."
        raise LaplasdError("invalid", f"“{key[:80]}” cannot be a property's name. {rule}")


def _checked(note: NoteText, key: str, splice: Splice) -> Splice:
    """Refuses an edit after which the parser would read other fields or report a broken header."""

    def rest(version: NoteText) -> Counter[str]:
        fields = (f for f in version.facts.fields if field_identity(f.key) != field_identity(key))
        errors = (each.code for each in version.front_matter.problems if each.code == "bad-yaml")
        # A block of text that ends the header gains a final newline when a key is put below it.
        values = (f"{each.key} {text.rstrip()}" for each in fields for text in members(each.value))
        return Counter([*values, *errors])

    if rest(note) != rest(note.edited(splice)):
        message = f"`{key}` cannot be written without changing other properties of {note.path}."
        raise LaplasdError("invalid", f"{message} Correct its header first.")
    return splice


def _change_line(
    note: NoteText, block_line: int | None, key: str, change: Callable[[str], str]
) -> Splice:
    """Changes a property that takes one line. `change` maps the old value to the new one."""
    if existing := _property_lines(note, block_line, key):
        number, value_start = existing[-1]
        line = note.lines[number]
        value = change(line[value_start:].strip())
        return Splice(number, number + 1, [f"{line[:value_start]} {value}"] if value else [])
    if not (value := change("")):
        return Splice.insert(0, [])
    key, others = key.replace(" ", "-"), _property_lines(note, block_line)
    after = others[-1][0] + 1 if others else block_line or 0
    if note.format == "org":
        return Splice.insert(after, [f"#+{key}: {value}"])
    if not after:
        return Splice.insert(0, [f"{key}:: {value}", ""])
    above = note.lines[after - 1]
    indent = indent_of(above) + "  " * above.lstrip().startswith("-")
    return Splice.insert(after, [f"{indent}{key}:: {value}"])


def _property_lines(
    note: NoteText, block_line: int | None, key: str | None = None
) -> list[tuple[int, int]]:
    """Lists the one-line properties, or those with this key, as (line, column of the value)."""
    if note.format == "markdown":  # Dataview's fields may stand anywhere
        scope = [each.line - 1 for each in note.facts.fields if not each.subject]
    else:
        scope = list(outline.own_lines(note, block_line - 1) if block_line else _page_lines(note))
    pattern = _ORG if note.format == "org" else _INLINE
    return [
        (number, found.end())
        for number in scope
        if (found := pattern.match(note.masked[number]))
        and (key is None or field_identity(found["key"]) == field_identity(key))
    ]


def _page_lines(note: NoteText) -> range:
    """Finds a page's property lines: above the first block, or in it if it is only a title."""
    first = next((block.line for block in outline.blocks(note)), len(note.lines))
    above = [line for line in note.masked[:first] if line.strip()]
    if note.format == "org" or above or first == len(note.lines):
        return range(first)
    block = outline.own_lines(note, first)
    prose = [n for n in block if note.masked[n].strip(" \t-") and not _INLINE.match(note.masked[n])]
    is_title = prose == [first] and note.lines[first].startswith("# ")
    return block if is_title or not prose else range(first)
