"""The roles of edges, the types of entities and the reserved keys of the notation."""

from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA

from laplasd_indexer.settings import Settings


class CausalRole(NamedTuple):
    """A role that why-chains follow, described for the edge `source ->(name) target`."""

    name: str
    reason: Literal["source", "target"] | None  # the end that is the other's reason
    key: str  # the property that states the edge on its source
    meaning: str  # what `key: [[It]]` says of the note that it is written on
    inverse_key: str | None = None  # the property that states the edge on its target
    inverse_meaning: str = ""


# The parser, why-chains, completion, lint and the prompts for models all derive from this table.
CAUSAL = {
    role.name: role
    for role in (
        CausalRole(
            "derived-from", "target", "because", "This came out of it",
            "led-to", "It came out of this",
        ),
        CausalRole(
            "supersedes", "target", "supersedes", "This replaces it",
            "superseded-by", "It replaces this",
        ),
        CausalRole(
            "closes", "target", "closes", "This answers or resolves it",
            "closed-by", "It answers or resolves this",
        ),
        CausalRole(
            "supports", "source", "supports", "This is evidence for it",
            "supported-by", "It is evidence for this",
        ),
        CausalRole(
            "raises", "source", "raises", "This opens that question",
            "raised-by", "It opened this question",
        ),
        CausalRole("contradicts", None, "contradicts", "The two cannot both hold"),
    )
}  # fmt: skip
CAUSAL_ROLES = tuple(CAUSAL)
TARGET_IS_REASON = frozenset(name for name in CAUSAL if CAUSAL[name].reason == "target")
SOURCE_IS_REASON = frozenset(name for name in CAUSAL if CAUSAL[name].reason == "source")

# The roles of containment, by the end of the edge that contains the other.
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
_RESERVED_KEYS = ALIAS_KEYS | {"type", "status", "visibility", "id", "retract", "undoes"}
STABLE_ID_PREFIX = "lp_"
SETTLED = frozenset({"done", "closed", "resolved", "cancelled", "canceled"})  # no longer open


class Role(NamedTuple):
    """The edge that a key states. With `inverse`, it runs from the link to the key's subject."""

    name: str
    inverse: bool = False


CAUSAL_KEYS = {
    **{key: Role(role.name) for role in CAUSAL.values() for key in (role.name, role.key)},
    **{role.inverse_key: Role(role.name, True) for role in CAUSAL.values() if role.inverse_key},
}


def key_for(role: str, *, on_source: bool) -> str:
    """Returns the property that states an edge on its source, or on its target."""
    if role not in CAUSAL:
        return role
    return CAUSAL[role].key if on_source else CAUSAL[role].inverse_key or role


def squash(key: str) -> str:
    """Returns the form in which roles are compared: without case, spaces, `-` or `_`."""
    return key.casefold().replace("-", "").replace("_", "").replace(" ", "")


_KNOWN_ROLES = {squash(key): role for key, role in CAUSAL_KEYS.items()} | {
    squash(role): Role(role) for role in TARGET_CONTAINS | SOURCE_CONTAINS
}


def known_role(key: str) -> Role | None:
    """Returns the causal or containing role that a key spells, whatever the settings say."""
    return _KNOWN_ROLES.get(squash(key))


@lru_cache(maxsize=4096)
def role_of(key: str, settings: Settings) -> Role | None:
    """Returns the edge that a key states, or None if the vault has switched that key off."""
    key = next((role for own, role in settings.roles if squash(own) == squash(key)), key)
    if key.casefold() == "none":
        return None
    return known_role(key) or Role(key.casefold())


def is_causal(key: str, settings: Settings) -> bool:
    role = role_of(key, settings)
    return role is not None and role.name in CAUSAL


@lru_cache(maxsize=1024)
def nearly_causal(role: str) -> str | None:
    """Returns the causal key that a role is a typo away from, if any."""
    written = squash(role)
    if known_role(role) or len(written) < 5:
        return None
    distance, key = min((OSA.distance(written, squash(key)), key) for key in CAUSAL_KEYS)
    return key if distance <= (2 if len(written) > 7 else 1) else None


@lru_cache(maxsize=4096)
def field_identity(key: str) -> str:
    """Normalises a field's key for comparison. Logseq rewrites `_` as `-`, so both are one."""
    return key.casefold().replace("_", "-").replace(" ", "-")


@lru_cache(maxsize=4096)
def follows_dataview(key: str, settings: Settings) -> bool:
    """Tells whether a `key:: value` field belongs to its note, and forms a list if repeated.

    Keys that make a causal edge, name an entity or guard a secret keep LMD's rules: they are about
    the link before them, and the last value wins.
    """
    role, identity = role_of(key, settings), field_identity(key)
    return (
        identity not in _RESERVED_KEYS
        and identity not in map(field_identity, settings.withheld_keys)
        and not (role and known_role(role.name))
        and squash(key) not in (squash(own) for own, _ in settings.roles)
    )


@lru_cache(maxsize=4096)
def knowing_type(name: str, settings: Settings) -> str | None:
    """Returns the singular of a lower-case type if it is a kind of thought, such as a decision."""
    for known in (*KNOWING_TYPES, *(extra.casefold() for extra in settings.knowing_types)):
        plurals = (f"{known}s", f"{known}es", f"{known[:-2]}es", f"{known[:-1]}ies")
        if name == known or name in plurals:
            return known
    return None
