"""Checks the keys, values and roles that a caller sends, before they become notation."""

import os
import re
from typing import Any

from laplasd.changes.items import PROPOSED_ALIAS
from laplasd.errors import LaplasdError
from laplasd.memory.sources import MAX_VALUE
from laplasd_indexer import Settings
from laplasd_indexer.names import DECAYED, FORGOTTEN, members
from laplasd_indexer.notes import (
    CAUSAL_ROLES,
    STABLE_ID_PREFIX,
    Role,
    field_identity,
    nearly_causal,
    role_of,
)

_KEY = re.compile(r"[^\W\d_][^\s:>\[\]()&@`|\x00-\x1f\x7f]{0,99}")
_ROLE = re.compile(r"[^\W\d_][\w-]{0,99}")
_RESERVED = {
    "id": "laplasd makes ids. Send the id as the name to add to that entity, or use another key.",
    "retract": "Only a person can retract, with `correct`.",
    "undoes": "Call `undo`.",
    DECAYED: "Only `consolidate` writes it.",
    PROPOSED_ALIAS: "Send `alias`.",
}


def field_key(written: str, *, by_person: bool = False) -> str:
    key = "-".join(written.split())
    if not _KEY.fullmatch(key):
        rule = "A key starts with a letter, and holds no colon, bracket or `>`."
        raise LaplasdError("invalid", f"“{written[:80]}” cannot be a field's key. {rule}")
    reserved = _RESERVED if by_person else _RESERVED | {FORGOTTEN: "Call `forget`."}
    if advice := reserved.get(field_identity(key)):
        raise LaplasdError("invalid", f"The key `{key}` is reserved. {advice}")
    return key


def value_text(key: str, value: Any) -> str:
    """Returns a value as text, in which a list is joined by commas."""
    if any(isinstance(each, dict) for each in (value if isinstance(value, list) else [value])):
        advice = "Send text, a number or a list, and give each part a field of its own."
        raise LaplasdError("invalid", f"`{key}` holds an object. {advice}")
    return checked_text(f"`{key}`", ", ".join(members(value)))


def new_id() -> str:
    return STABLE_ID_PREFIX + os.urandom(6).hex()


def checked_text(what: str, text: str) -> str:
    if len(text) > MAX_VALUE:
        raise LaplasdError(
            "too_large", f"{what} can have {MAX_VALUE:,} characters. Send it in parts."
        )
    return text


def role_key(written: str, settings: Settings) -> tuple[str, Role]:
    """Returns the key to write for a role, and the edge that it states."""
    key = "-".join(written.split())
    role = role_of(key, settings) if _ROLE.fullmatch(key) else None
    choices = f"Send one of {', '.join(CAUSAL_ROLES)} or part_of, or a plain word of your own."
    if role is None:
        raise LaplasdError("invalid", f"“{written[:80]}” makes no edge in this vault. {choices}")
    if meant := nearly_causal(role.name):
        raise LaplasdError("invalid", f"`{key}` would show in no why-chain. Send `{meant}`.")
    return key, role
