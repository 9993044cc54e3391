"""Writes the reference parts of the manual from the commands and the table of operations.

Run it after changing either. In each page, everything below the marker line is replaced. It also
writes what the commands take from that table, to `laplasd/cli/operations.json`.
"""

import inspect
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import typer
from msgspec import NODEFAULT
from msgspec import inspect as types

from laplasd.cli import table
from laplasd.cli.app import EXAMPLES, described, example_of
from laplasd.ops import OPERATIONS
from laplasd.ops.table import Operation

MARKER = "<!-- The rest of this page is written by docs/write_reference.py. -->\n"

# These are explained once, at the top of each page or in protocol.md.
COMMON_OPTIONS = {"--vault", "--json", "--at", "--as-assistant"}
COMMON_PARAMETERS = {"by_assistant", "fresh", "at"}
EXPLAINED_PARAMETERS = {"now", "author", "write_in"}
EXPLAINED_KEYS = {
    ("highlights", "list of [integer, integer]"),
    ("state", "`failing`, `off`, `ok`, `paused`"),
}
USUAL_TRANSPORTS = {"socket", "http", "command"}

# Without an option, the example of any other command shows no more than its usage does.
NEED_AN_EXAMPLE = {"ask", "call", "find", "query", "review", "why"}

# Past their first paragraph, these descriptions advise a model, or say what a topic's page does.
FIRST_PARAGRAPH_ONLY = {
    *("add_reason", "capture", "consolidate", "develop", "dig_deeper"),
    *("edit", "find", "list_spaces", "llm_distill", "oplog"),
    *("predict", "predictions", "privacy", "query", "read"),
    *("recall", "recent", "remember", "restore", "review"),
    *("review_step", "route_recall", "undo", "versions", "write_note"),
}
# Each is the result of one operation, and also a part of another's.
NAMED_RESULTS = {"Indexed", "QueryResult", "SpaceRow", "Trail"}

SCALARS: dict[type, str] = {
    types.StrType: "string",
    types.IntType: "integer",
    types.FloatType: "number",
    types.BoolType: "boolean",
    types.NoneType: "null",
}


def command_reference() -> Iterator[str]:
    top: Any = typer.main.get_command(described())
    for title, group in EXAMPLES.items():
        yield f"\n## {title}\n"
        for name in group:
            yield from _command(name, top.commands[name], example_of(name))


def _command(name: str, command: Any, example: str | None = None) -> Iterator[str]:
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    usage = " ".join([name, *(_usage(each) for each in arguments)])
    options = [
        f"`{'`/`'.join([*each.opts, *each.secondary_opts])}`"
        for each in command.params
        if each not in arguments and not each.hidden and COMMON_OPTIONS.isdisjoint(each.opts)
    ]
    yield f"- **`{usage}`**: {' '.join(_first_paragraph(command.help or '').split())}"
    if example and (" --" in example or name in NEED_AN_EXAMPLE):
        yield f"  Example: `{example}`."
    if options:
        yield f"  Options: {', '.join(options)}."
    for word, below in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", below)


def _first_paragraph(text: str) -> str:
    return inspect.cleandoc(text).partition("\n\n")[0]


def _usage(argument: Any) -> str:
    return str(argument.metavar) if argument.required else f"[{argument.metavar}]"


class OperationReference:
    """Describes each operation, and then the objects that several of them share."""

    def __init__(self) -> None:
        self._names: dict[Any, str] = {}
        self._undescribed: list[types.StructType] = []
        self._results = Counter(each.result for each in OPERATIONS.values())
        self._first_to_take: dict[tuple[str, ...], str] = {(): ""}

    def lines(self) -> Iterator[str]:
        for name in sorted(OPERATIONS):
            yield from self._operation(OPERATIONS[name])
        objects = []
        while self._undescribed:
            each = self._undescribed.pop()
            objects.append(f"- **{self._names[each.cls]}**: {self._keys(each)}")
        yield from ("\n## Objects\n", *sorted(objects))

    def _operation(self, operation: Operation) -> Iterator[str]:
        takes, gives = (_struct(each) for each in (operation.parameters, operation.result))
        summary = operation.summary
        if operation.name in FIRST_PARAGRAPH_ONLY:
            summary = _first_paragraph(summary)
        yield f"\n## `{operation.name}`\n\n{summary}{_traits(operation)}\n"
        common = COMMON_PARAMETERS if operation.reads_index else {"by_assistant"}
        rows = tuple(self._parameter(each) for each in takes.fields if each.name not in common)
        shared = max((each for each in self._first_to_take if rows[: len(each)] == each), key=len)
        if len(shared) > 2:
            first = self._first_to_take[shared]
            yield f"- The parameters of [`{first}`](#{first})"
            yield from rows[len(shared) :]
        else:
            self._first_to_take.setdefault(rows, operation.name)
            yield from rows
        is_shared = self._results[operation.result] > 1 and len(gives.fields) > 2
        is_named = is_shared or gives.cls.__name__ in NAMED_RESULTS
        yield f"- **Result**: {self._name(gives) if is_named else self._keys(gives) or 'empty'}"

    def _parameter(self, field: types.Field) -> str:
        has_default = field.default is not NODEFAULT and field.default not in (None, False, "")
        kind = self._type(field.type).removesuffix(" or null")
        details = [] if kind == "string" else [kind]
        details += ["required"] if field.required else []
        details += [f"default {json.dumps(field.default)}"] if has_default else []
        row = f"- `{field.encode_name}`" + (f" ({', '.join(details)})" if details else "")
        return row if field.name in EXPLAINED_PARAMETERS else row + _description(field.type)

    def _keys(self, struct: types.StructType) -> str:
        def key(field: types.Field) -> str:
            kind = self._type(field.type)
            is_plain = kind.removesuffix(" or null") in (*SCALARS.values(), "any")
            is_explained = (field.encode_name, kind) in EXPLAINED_KEYS
            return f"`{field.encode_name}`" + ("" if is_plain or is_explained else f" ({kind})")

        keys = list(map(key, struct.fields))
        for base in struct.cls.__mro__[1:]:
            if issubclass(base, msgspec.Struct) and len(base.__struct_fields__) > 3:
                inherited = list(map(key, _struct(base).fields))
                own = [each for each in keys if each not in inherited]
                return ", ".join([f"all of {self._name(_struct(base))}", *own])
        return ", ".join(keys)

    def _type(self, kind: Any) -> str:
        match kind:
            case types.Metadata():
                return self._type(kind.type)
            case types.UnionType():
                return " or ".join(map(self._type, kind.types))
            case types.LiteralType():
                return ", ".join(f"`{value}`" for value in kind.values)
            case types.CollectionType():
                item = self._type(kind.item_type)
                return f"list of {item}" if " " in item else f"{item}[]"
            case types.TupleType():
                return f"[{', '.join(map(self._type, kind.item_types))}]"
            case types.DictType():
                return f"map to {self._type(kind.value_type)}"
            case types.StructType():
                return self._name(kind)
        return SCALARS.get(type(kind), "any")

    def _name(self, struct: types.StructType) -> str:
        if struct.cls not in self._names:
            name = struct.cls.__name__
            if name in self._names.values():
                name = f"{struct.cls.__module__.rpartition('.')[2]}.{name}"
            self._names[struct.cls] = name
            self._undescribed.append(struct)
        return self._names[struct.cls]


def _traits(operation: Operation) -> str:
    """Says how an operation differs from the usual one, which the top of the page describes."""
    traits = [] if operation.effect == "read" else [str(operation.effect)]
    traits += [] if operation.tier == "deterministic" else [str(operation.tier)]
    if not USUAL_TRANSPORTS.issubset(operation.transports):
        traits.append(f"only over {' and '.join(operation.transports)}")
    elif "mcp" in operation.transports:
        traits.append("also MCP")
    if operation.reads_index != (operation.effect == "read"):
        traits.append("takes `fresh` and `at`" if operation.reads_index else "live")
    return f" *({'; '.join(traits)})*" if traits else ""


def _struct(cls: type) -> types.StructType:
    described = types.type_info(cls)
    assert isinstance(described, types.StructType)
    return described


def _description(kind: Any) -> str:
    for each in (kind, *getattr(kind, "types", ())):
        if text := (getattr(each, "extra_json_schema", None) or {}).get("description"):
            return f": {text}"
    return ""


def command_parameters() -> str:
    """Returns the parameters of each operation that a command offers, one operation a line."""
    table.find(None)
    rows = []
    for name in sorted({command.operation for command in table.COMMANDS.values()} - {""}):
        operation = OPERATIONS[name]
        definitions = msgspec.json.schema(operation.parameters)["$defs"]
        schemas = definitions[operation.parameters.__name__]["properties"]
        for key in definitions[operation.parameters.__name__]["required"]:
            schemas[key]["is_required"] = True
        if not (operation.reads_index and "mcp" in operation.transports):
            del schemas["by_assistant"]
        parameters = {key: _for_a_command(schema) for key, schema in schemas.items()}
        rows.append(f"{json.dumps(name)}: {json.dumps(parameters)}")
    return "{\n" + ",\n".join(rows) + "\n}\n"


def _for_a_command(schema: dict[str, Any]) -> dict[str, Any]:
    """Of several types a command takes the first, and it takes anything untyped as text."""
    schema = schema | schema.get("anyOf", [{}])[0]
    choices = (schema.get("items") or schema).get("enum")
    known = {
        "type": schema.get("type", "string"),
        "default": schema.get("default"),
        "choices": choices,
        "required": schema.get("is_required"),
    }
    return {key: value for key, value in known.items() if value}


def pages() -> dict[Path, str]:
    """Returns each page as it should be."""
    generated = {"commands.md": command_reference(), "operations.md": OperationReference().lines()}
    written = {}
    for name, lines in generated.items():
        page = Path(__file__).with_name(name)
        introduction = page.read_text(encoding="utf-8").partition(MARKER)[0]
        written[page] = introduction + MARKER + "\n".join(lines) + "\n"
    return written


if __name__ == "__main__":
    Path(table.OPERATIONS_FILE).write_text(command_parameters(), encoding="utf-8", newline="\n")
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8", newline="\n")
