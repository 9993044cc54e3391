"""Presents the operations to a model: as tools, and with messages that name those tools."""

import re
from typing import Any

import msgspec
from mcp.types import Tool, ToolAnnotations

from laplasd.ops import OPERATIONS
from laplasd.ops.table import Operation

# A model chooses better among few tools, so only these are listed. The others can still be called.
USUAL = (
    *("recall", "find", "read", "recent", "recall_open", "recall_why", "match", "expand"),
    *("write_note", "edit_note", "move_note", "undo", "capture", "remember", "edit", "apply"),
    *("links", "list_spaces", "checkout"),
)
ACROSS_SPACES = ("list_spaces", "checkout", "dig_deeper")

_SET_BY_SERVER = ("by_assistant", "fresh", "write_in", "author")
# These would only lengthen a schema, since the operation checks its parameters itself.
_OMITTED_KEYWORDS = ("title", "pattern", "minLength", "maxLength")
_USUAL_DESCRIPTIONS = {
    "entity": "A label, alias, id or path.",
    "in_endeavor": "Only what is part of this project or topic.",
    "at": "Read the past: a date such as 2026-03-04, or a commit.",
    "k": "How many results.",
}
_TIERS = {
    "deterministic": "the same files give the same answer",
    "conditional": "deterministic unless an inferred layer is used",
    "mixed": "retrieval is deterministic, and a model's prose is not",
    "non-deterministic": "a model's guess, which nobody has confirmed",
}

# Messages are written for a terminal, and a model has tools and no shell.
_TOOLS = {"show": "expand", "why": "recall_why", "open": "recall_open", "ask": "recall"}
_TOOLS |= {name: name for name in ("find", "recall", "match", "recent", "undo", "links")}
_COMMAND = re.compile(r"`laplasd (\w+)[^`]*`")
_OPTION = re.compile(r"`--(\w[\w-]*)[^`]*`")
_SENTENCE_END = re.compile(r"(?<=[.?!]) +(?=[A-Z`“])")
_SHELL = re.compile(r"`(?:laplasd|git|pip)[ \[]")
_FOR_THE_PERSON = "Only the person can look into this, so tell them."


def offered(*, may_write: bool, may_switch_space: bool) -> dict[str, Operation]:
    """Returns the operations that a connection may call, the usual ones first."""
    effects = ("read", "stream write", "note write") if may_write else ("read",)
    order = {name: place for place, name in enumerate(USUAL)}
    return {
        name: each
        for name, each in sorted(OPERATIONS.items(), key=lambda o: order.get(o[0], len(order)))
        if "mcp" in each.transports
        and each.effect in effects
        and (may_switch_space or name not in ACROSS_SPACES)
    }


def tool(operation: Operation) -> Tool:
    reads = operation.effect == "read"
    return Tool(
        name=operation.name,
        description=f"{operation.summary}\n\nTier: {operation.tier} ({_TIERS[operation.tier]}).",
        input_schema=_input_schema(operation),
        annotations=ToolAnnotations(
            read_only_hint=reads,
            destructive_hint=operation.name in ("edit_note", "move_note"),  # the others only add
            idempotent_hint=reads,
            open_world_hint=False,
        ),
        _meta={"laplasd/tier": operation.tier},
    )


def _input_schema(operation: Operation) -> dict[str, Any]:
    (reference,), definitions = msgspec.json.schema_components([operation.parameters])
    schema = _simplified(reference, definitions)
    schema.pop("description", None)  # a class's docstring, which is for maintainers
    properties = schema["properties"]
    for name in _SET_BY_SERVER:
        properties.pop(name, None)
    for name in properties.keys() & _USUAL_DESCRIPTIONS.keys():
        properties[name].setdefault("description", _USUAL_DESCRIPTIONS[name])
    return schema


def _simplified(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Rewrites references, tuples, nulls and untyped enums, which some clients refuse."""
    schema = {key: value for key, value in schema.items() if key not in _OMITTED_KEYWORDS}
    if reference := schema.pop("$ref", None):
        return _simplified(definitions[reference.rpartition("/")[2]] | schema, definitions)
    if "anyOf" in schema:
        kinds = [_simplified(each, definitions) for each in schema.pop("anyOf")]
        kinds = [each for each in kinds if each.get("type") != "null"]
        schema |= kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
    elif "properties" in schema:
        described = schema["properties"].items()
        schema["properties"] = {name: _simplified(each, definitions) for name, each in described}
    elif schema.get("type") == "array":
        items = schema.pop("prefixItems", None) or [schema.get("items", {})]
        schema["items"] = _simplified(items[0], definitions)
    elif "enum" in schema:
        schema["type"] = "string"
    if schema.get("default", "") in (None, [], {}):
        del schema["default"]
    return schema


def for_a_model(message: str) -> str:
    """Names the tool for a command that has one, and drops advice that needs a shell."""
    message = _COMMAND.sub(lambda c: f"`{_TOOLS[c[1]]}`" if c[1] in _TOOLS else c[0], message)
    sentences = _SENTENCE_END.split(message)
    kept = [each for each in sentences if not _SHELL.search(each)]
    ending = [_FOR_THE_PERSON] if len(kept) < len(sentences) else []
    return _OPTION.sub(lambda o: f"`{o[1].replace('-', '_')}`", " ".join([*kept, *ending]))
