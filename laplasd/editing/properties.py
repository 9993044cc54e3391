"""Setting a property, in the form that the note uses: YAML, `key:: value` or Org's `#+key:`."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from laplasd.editing import yaml_header
from laplasd.editing.note_text import NoteText
from laplasd.errors import LaplasdError
from laplasd_indexer.dates import ambiguity, day_of, is_only_date, leading_instant, number
from laplasd_indexer.names import members
from laplasd_indexer.notes import field_identity
from laplasd_indexer.tree import PLANNING_KEYS, VERBATIM, Block, Splice

_VALID_KEY = re.compile(r"\w[\w ./-]{0,99}")
_OWN_TYPES = {"tags": "tags", "aliases": "aliases", "cssclasses": "multitext"}


def set_property(note: NoteText, key: str, value: Any) -> Splice:
    """Gives the note's property this value. An empty text removes the property."""
    _check_key(key)
    if any(isinstance(each, dict | list) for each in (value if type(value) is list else [value])):
        raise LaplasdError("invalid", "A property holds a text, a number or a list of those.")
    is_inline = any(_properties(note, None, key)) and not yaml_header.has_key(note, key)
    if _uses_yaml(note) and not is_inline:
        splice = yaml_header.set_key(note, key, None if value == "" else _typed(note, key, value))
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


def _typed(note: NoteText, key: str, value: Any) -> Any:
    """Converts a value to the type that Obsidian has for the key, so that its editor accepts it."""
    assigned = dict(note.settings.habits.property_types).get(key.lower())
    kind = _OWN_TYPES.get(key.lower(), assigned)
    held = (each.value for each in note.front_matter.properties if each.key.lower() == key.lower())
    if note.format != "markdown" or isinstance(value, list):
        return value
    if kind == "tags":
        return re.findall(r"[^\s,#]+", str(value))
    if kind in ("multitext", "aliases") or (not kind and isinstance(next(held, None), list)):
        return [value]
    if kind == "text" and isinstance(value, int | float):
        return str(value).lower()
    if not isinstance(value, str) or kind not in ("number", "checkbox", "date", "datetime"):
        return value
    if doubt := ambiguity(text := value.strip()):
        raise LaplasdError("invalid", doubt[1])
    is_code = re.match(r"0\d", text)  # as a number, it would lose its zeros
    if kind == "number" and not is_code and (size := number(text)) is not None:
        return int(size) if size.is_integer() and size < 2**53 else size
    if kind == "date" and ":" not in text and is_only_date(text):
        return day_of(leading_instant(text)) or value
    return {"true": True, "false": False}.get(text.lower(), value) if kind == "checkbox" else value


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
    if existing := _properties(note, block_line, key):
        leaf = existing[-1]
        written, old = note.lines[leaf.first].rstrip(), note.value(leaf)
        if old and change(old) == old:
            return Splice.insert(0, [])
        line = f"{written.removesuffix(old).rstrip()} {change(old)}"
        return Splice(leaf.first, leaf.first + 1, [line] if change(old) else [])
    if not (value := change("")):
        return Splice.insert(0, [])
    key, others = key.replace(" ", "-"), _properties(note, block_line)
    after = others[-1].stop if others else block_line or 0
    if after and note.leaf_at(after - 1).kind in VERBATIM:  # the block opens with a fence
        after = note.leaf_at(after - 1).stop
    if note.format == "org":
        return Splice.insert(after, [f"#+{key}: {value}"])
    if not after:
        return Splice.insert(0, [f"{key}:: {value}", ""])
    above = note.leaf_at(after - 1)
    indent = note.indent(above) + "  " * note.lines[above.first].lstrip().startswith("-")
    return Splice.insert(after, [f"{indent}{key}:: {value}"])


def _properties(note: NoteText, block_line: int | None, key: str | None = None) -> list[Block]:
    """Lists the one-line properties of the note or of a block, or those with this key."""
    if note.format == "markdown":  # Dataview's fields may stand anywhere
        leaves = [note.leaf_at(each.line - 1) for each in note.facts.fields if not each.subject]
    elif block_line:
        around = (each for each in note.leaf_at(block_line - 1).outwards() if each.in_outline)
        leaves = list(next(around, note.root).own_leaves())
    else:
        leaves = _page_leaves(note)
    return [
        leaf
        for leaf in leaves
        if leaf.kind == "property"
        and leaf.first >= note.body_start
        and leaf.name not in PLANNING_KEYS
        and (key is None or field_identity(leaf.name) == field_identity(key))
    ]


def _page_leaves(note: NoteText) -> list[Block]:
    """A page's properties stand above the first block, or in it if it has at most a title."""
    above = [leaf for leaf in note.root.own_leaves() if leaf.first >= note.body_start]
    if note.format == "org" or any(leaf.kind != "blank" for leaf in above) or not note.outline():
        return above
    own = list(note.outline()[0].own_leaves())
    prose = [note.lines[leaf.first] for leaf in own if leaf.kind not in ("property", "blank")]
    is_bare = all(not line.strip("- \t") for line in prose)
    return own if is_bare or (len(prose) == 1 and prose[0].startswith("# ")) else above
