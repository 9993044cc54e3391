"""Roles, types and reserved keys: one table each, shared by the parser, the fold and lint."""

from functools import lru_cache
from typing import NamedTuple

from laplasd_indexer.settings import Settings

CAUSAL_ROLES = ("derived-from", "supersedes", "closes", "supports", "raises", "contradicts")

# Which end of `A ->(role) B` is the parent in a why-chain. `contradicts` has none.
TARGET_IS_REASON = frozenset({"derived-from", "supersedes", "closes"})
SOURCE_IS_REASON = frozenset({"supports", "raises"})

# Which end contains the other.
TARGET_CONTAINS = frozenset(
    {"part_of", "belongs_to", "subordinate_to", "aspect_of"}
    | {"goal_of", "milestone_of", "deliverable_of", "scope_of"}
)
SOURCE_CONTAINS = frozenset(
    {"has_goal", "has_milestone", "has_deliverable", "has_part", "contains", "targets"}
)

UNNAMED_ROLE = "related"
THINK_TYPES = ("question", "decision", "todo", "hypothesis", "insight", "note")
KNOWING_TYPES = ("question", "hypothesis", "decision", "insight", "blocker", "pattern")
ALIAS_KEYS = frozenset({"alias", "aliases", "aka"})
DATE_KEYS = ("date", "created")
STABLE_ID_PREFIX = "lp_"
SETTLED = frozenset({"done", "closed", "resolved", "cancelled", "canceled"})


class Role(NamedTuple):
    name: str
    inverse: bool = False


CAUSAL_KEYS = {
    **{role: Role(role) for role in CAUSAL_ROLES},
    "because": Role("derived-from"),
    "led-to": Role("derived-from", inverse=True),
    "superseded-by": Role("supersedes", inverse=True),
    "closed-by": Role("closes", inverse=True),
    "supported-by": Role("supports", inverse=True),
    "raised-by": Role("raises", inverse=True),
}


def squash(key: str) -> str:
    """Roles compare without case, spaces, `-` or `_`."""
    return key.casefold().replace("-", "").replace("_", "").replace(" ", "")


_KNOWN_ROLES = {squash(key): role for key, role in CAUSAL_KEYS.items()} | {
    squash(role): Role(role) for role in TARGET_CONTAINS | SOURCE_CONTAINS
}


def known_role(key: str) -> Role | None:
    return _KNOWN_ROLES.get(squash(key))


@lru_cache(maxsize=4096)
def role_of(key: str, settings: Settings) -> Role | None:
    """The edge that a key states, or None if the vault has switched that key off."""
    key = next((role for own, role in settings.roles if squash(own) == squash(key)), key)
    if key.casefold() == "none":
        return None
    return known_role(key) or Role(key.casefold())


def is_causal(key: str, settings: Settings) -> bool:
    role = role_of(key, settings)
    return role is not None and role.name in CAUSAL_ROLES


@lru_cache(maxsize=4096)
def field_identity(key: str) -> str:
    """Logseq rewrites `_` as `-`, so both spell one field."""
    return key.casefold().replace("_", "-").replace(" ", "-")


@lru_cache(maxsize=4096)
def knowing_type(name: str, settings: Settings) -> str | None:
    """The singular of a folded type name, if it belongs to the knowing layer."""
    for known in (*KNOWING_TYPES, *(extra.casefold() for extra in settings.knowing_types)):
        plurals = (f"{known}s", f"{known}es", f"{known[:-2]}es", f"{known[:-1]}ies")
        if name == known or name in plurals:
            return known
    return None
