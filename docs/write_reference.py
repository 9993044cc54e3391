"""Writes the reference parts of the manual from the commands and the table of operations.

Run it after changing either. In each page, everything below the marker line is replaced. It also
writes what the commands take from that table, to `laplasd/cli/operations.json`.
"""

import inspect
import json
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

# These are explained once, at the top of each page.
COMMON_OPTIONS = {"--vault", "--json", "--at", "--as-assistant"}
COMMON_PARAMETERS = {"by_assistant", "fresh", "at"}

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
        yield f"\n## {title}"
        for name in group:
            yield from _command(name, top.commands[name], example_of(name))


def _command(name: str, command: Any, example: str | None = None) -> Iterator[str]:
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    usage = " ".join([name, *(_usage(each) for each in arguments)])
    yield f"\n### `{usage}`\n\n{inspect.cleandoc(command.help or '')}"
    if example:
        yield f"\n```sh\n{example}\n```"
    options = [each for each in command.params if each not in arguments and not each.hidden]
    rows = [
        f"- `{'`, `'.join([*each.opts, *each.secondary_opts])}`: {each.help}"
        for each in options
        if COMMON_OPTIONS.isdisjoint(each.opts) and each.help
    ]
    yield from ["", *rows] if rows else []
    for word, below in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", below)


def _usage(argument: Any) -> str:
    return str(argument.metavar) if argument.required else f"[{argument.metavar}]"


class OperationReference:
    """Describes each operation, and then the objects that several of them share."""

    def __init__(self) -> None:
        self._names: dict[Any, str] = {}
        self._undescribed: list[types.StructType] = []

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
        yield f"\n## `{operation.name}`\n\n{operation.summary}\n"
        for field in takes.fields:
            if field.encode_name not in COMMON_PARAMETERS or not operation.reads_index:
                yield from [self._parameter(field)] if field.name != "by_assistant" else []
        yield f"- **Result**: {self._keys(gives) or 'nothing more'}"
        yield (
            f"- **Effect**: {operation.effect}, {operation.tier}. "
            f"**Over**: {', '.join(operation.transports)}."
            + (" It takes `fresh` and `at`." if operation.reads_index else "")
        )

    def _parameter(self, field: types.Field) -> str:
        has_default = field.default is not NODEFAULT and field.default not in (None, False, "")
        details = [self._type(field.type).removesuffix(" or null")]
        details += ["required"] if field.required else []
        details += [f"default {json.dumps(field.default)}"] if has_default else []
        return f"- `{field.encode_name}` ({', '.join(details)}){_description(field.type)}"

    def _keys(self, struct: types.StructType) -> str:
        def key(field: types.Field) -> str:
            kind = self._type(field.type)
            is_plain = kind.removesuffix(" or null") in (*SCALARS.values(), "any")
            return f"`{field.encode_name}`" + ("" if is_plain else f" ({kind})")

        return ", ".join(map(key, struct.fields))

    def _type(self, kind: Any) -> str:
        match kind:
            case types.Metadata():
                return self._type(kind.type)
            case types.UnionType():
                return " or ".join(map(self._type, kind.types))
            case types.LiteralType():
                return " or ".join(f"`{value}`" for value in kind.values)
            case types.CollectionType():
                return f"list of {self._type(kind.item_type)}"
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
