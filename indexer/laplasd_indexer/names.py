"""Compares names and values, escapes them for notation, and builds entity keys from them.

An *entity key* is a note's path, a path followed by a block's local ref, or NUL followed by the
normalised name of something that has no note.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

LOCAL = "\0"

# The fields and roles that change how far an entity holds.
FORGOTTEN, EPHEMERAL, DECAYED = "forgotten", "ephemeral", "decayed-days"
EDITED = "edit"  # the field by which a memory says that `apply` wrote it
FLAGGING_ROLES = ("supersedes", "closes", "contradicts")

WIKILINK = re.compile(r"\[\[(?!\[)((?:[^\[\]\n]++|\[[^\[\]\n]*+\])++)\]\]")
_SIGILS = "!?*>@~^"
_CHARACTER_REFERENCE = re.compile(r"&#(?:(\d{1,7})|[xX]([0-9a-fA-F]{1,6}));")
_NOTATION = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029\[\]]|&(?=#)|>(?=>)|@(?=@)")
COMMA_SEPARATED = re.compile(r"(?:\[\[[^\[\]\n]*+\]\]|[^,，])+")


def normalize_name(name: str) -> str:
    """Returns the form in which names are compared: trimmed, in NFC and without case."""
    if name.isascii():
        return name.strip().lower()
    return unicodedata.normalize("NFC", name.strip().casefold()).replace("\xa0", " ")


def drop_sigil(name: str, *, always: bool) -> str:
    """Removes LMD's leading mark, as in `[[! Use SQLite]]`.

    Without `always`, a space must follow it.
    """
    name = name.strip()
    if len(name) > 1 and name[0] in _SIGILS and (always or name[1].isspace()):
        return name[1:].lstrip()
    return name


def members(value: Any) -> list[str]:
    """Returns a field's value as a flat list of texts."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in members(item)]
    if isinstance(value, bool):
        return [str(value).lower()]
    return [] if value is None else [str(value)]


def unlink(text: str) -> str:
    """Replaces each wikilink in a text by its target's name."""
    if "[[" not in text:
        return text
    return WIKILINK.sub(lambda link: link[1].partition("|")[0].rstrip("\\"), text)


def comparable(value: Any) -> list[str]:
    """Returns a value's members as they are compared: without brackets, link labels or case."""
    if isinstance(value, str) and "[" not in value:
        return [normalize_name(value)]
    texts = [part for text in members(value) for part in _split_links(text)]
    return [normalize_name(unlink(text)) for text in texts]


def _split_links(text: str) -> list[str]:
    """Splits a text that is only links, such as `[[A]], [[B]]`. Any other text stays whole."""
    if text.count("[[") > 1 and not WIKILINK.sub("", text).strip(", "):
        return [link[0] for link in WIKILINK.finditer(text)]
    return [text]


def listed(value: Any) -> list[str]:
    """Returns the names in a value that is a list, or one line with commas."""
    texts = COMMA_SEPARATED.findall(value) if isinstance(value, str) else members(value)
    names = (unlink(part).strip() for text in texts for part in _split_links(text))
    return [name for name in names if name]


def escape(text: str) -> str:
    """Escapes a text so that it stays on its line and cannot be read as notation."""
    return _NOTATION.sub(lambda found: f"&#{ord(found[0])};", text)


def unescape(text: str) -> str:
    return _CHARACTER_REFERENCE.sub(_referenced_character, text) if "&#" in text else text


def _referenced_character(reference: re.Match[str]) -> str:
    code = int(reference[1]) if reference[1] else int(reference[2], 16)
    return chr(code) if 0 < code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"


def noteless(name: str) -> str:
    """Returns the entity key for a name that has no note."""
    return LOCAL + normalize_name(bare_name(name))


def bare_name(ref: str) -> str:
    """Drops `.md` and a leading slash, so that `/a/b.md` and `a/b` name one missing note.

    `/a` keeps its slash, since `a` alone may be in any folder.
    """
    if ref[-3:].lower() == ".md":
        ref = ref[:-3]
    return ref.removeprefix("/") if "/" in ref[1:] else ref


def path_of(entity: str) -> str | None:
    """Returns the note that an entity is or lies in, or None for a name without a note."""
    return entity.partition(LOCAL)[0] or None


def is_whole_note(entity: str) -> bool:
    return LOCAL not in entity


def some_of(names: Sequence[str], most: int = 5) -> str:
    """Lists the first few names for a message, as in `A, B and 3 more`."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
