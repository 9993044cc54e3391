"""Presents the operations to a model: as tools, and with messages that name those tools."""

import re
from typing import Annotated, Any

import msgspec
from mcp.types import Tool, ToolAnnotations

from laplasd.ops import OPERATIONS
from laplasd.ops.table import Operation


class Form(msgspec.Struct):
    """The parameters that every tool takes, beside those of its operation."""

    part: Annotated[int, msgspec.Meta(ge=1)] | None = None
    long: bool = False  # the operation's whole result, for a program


# A model chooses better among few tools, and pays for their list in every session. So only these
# are listed, each with its first paragraph and these parameters. The others still work.
USUAL = {
    "recall": ("query", "characters", "at"),
    "find": ("query", "k", "sort", "part"),
    "read": ("entity", "heading", "lines", "page", "at", "part"),
    "recent": ("since", "until", "folder", "part"),
    "recall_open": ("in_endeavor", "part"),
    "recall_why": ("entity", "part"),
    "match": ("type", "fields", "where", "tags", "folder", "sort", "tasks", "limit", "part"),
    "query": ("text", "language", "path", "line", "view", "part"),
    "expand": ("entity", "part"),
    "write_note": ("text", "path", "daily"),
    "edit_note": (
        *("path", "daily", "append", "heading", "old", "new", "property", "value"),
        *("task", "line", "done"),
    ),
    "move_note": ("path", "to"),
    "undo": ("op",),
    "capture": ("label", "type", "fields", "endeavor", "links", "confirm_new"),
    "remember": ("text",),
    "edit": ("text", "entity", "flavor"),
    "apply": ("preview_id",),
    "links": ("entity", "part"),
    "list_spaces": (),
    "checkout": ("space",),
}
ACROSS_SPACES = ("list_spaces", "checkout", "dig_deeper")

_SET_BY_SERVER = ("by_assistant", "fresh", "write_in", "author")
# These would only lengthen a schema, since the operation checks its parameters itself.
_OMITTED_KEYWORDS = (
    *("title", "pattern", "minLength", "maxLength", "minimum", "maximum"),
    *("minItems", "maxItems", "maxProperties", "additionalProperties"),
)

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


def tool(operation: Operation, *, in_full: bool) -> Tool:
    reads = operation.effect == "read"
    summary = operation.summary if in_full else operation.summary.partition("\n\n")[0]
    schema = _schema(operation.parameters)
    described = schema["properties"] | _schema(Form)["properties"]
    listed = [n for n in described if n not in _SET_BY_SERVER] if in_full else USUAL[operation.name]
    schema["properties"] = {name: described[name] for name in listed}
    return Tool(
        name=operation.name,
        description=f"{' '.join(summary.split())} Tier: {operation.tier}.",
        input_schema=schema,
        annotations=ToolAnnotations(
            read_only_hint=reads,
            # The other writes only add.
            destructive_hint=None if reads else operation.name in ("edit_note", "move_note"),
            open_world_hint=False,
        ),
    )


def _schema(parameters: type) -> dict[str, Any]:
    (reference,), definitions = msgspec.json.schema_components([parameters])
    schema = _simplified(reference, definitions)
    schema.pop("description", None)  # a class's docstring, which is for maintainers
    return schema


def _simplified(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Rewrites references, tuples, nulls and untyped enums, which some clients refuse."""
    schema = {key: value for key, value in schema.items() if key not in _OMITTED_KEYWORDS}
    if reference := schema.pop("$ref", None):
        return _simplified(definitions[reference.rpartition("/")[2]] | schema, definitions)
    if "anyOf" in schema:
        kinds = [_simplified(each, definitions) for each in schema.pop("anyOf")]
        kinds = [each for each in kinds if each.get("type") != "null"]
        if {"type": "number"} in kinds:
            kinds = [each for each in kinds if each != {"type": "integer"}]
        schema |= kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
    elif "properties" in schema:
        described = schema["properties"].items()
        schema["properties"] = {name: _simplified(each, definitions) for name, each in described}
    elif schema.get("type") == "array":
        items = schema.pop("prefixItems", None) or [schema.get("items", {})]
        schema["items"] = _simplified(items[0], definitions)
    elif "enum" in schema:
        schema["type"] = "string"
    return {key: each for key, each in schema.items() if each or key not in ("default", "required")}


def for_a_model(message: str) -> str:
    """Names the tool for a command that has one, and drops advice that needs a shell."""
    message = _COMMAND.sub(lambda c: f"`{_TOOLS[c[1]]}`" if c[1] in _TOOLS else c[0], message)
    sentences = _SENTENCE_END.split(message)
    kept = [each for each in sentences if not _SHELL.search(each)]
    ending = [_FOR_THE_PERSON] if len(kept) < len(sentences) else []
    return _OPTION.sub(lambda o: f"`{o[1].replace('-', '_')}`", " ".join([*kept, *ending]))
