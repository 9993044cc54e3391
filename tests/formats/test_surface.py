"""Commands, operations and Python names are only ever added. Run this file to list new ones."""

import inspect
from pathlib import Path

import typer
from msgspec import inspect as types

import laplasd_indexer
from laplasd.cli.app import described
from laplasd.ops import OPERATIONS

SNAPSHOT = Path(__file__).with_name("surface.txt")


def commands(command, words):
    yield words, sorted(name for each in command.params for name in each.opts if name[0] == "-")
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{words} {name}")


def structs_in(kind, seen):
    if isinstance(kind, types.StructType) and kind.cls not in seen:
        seen[kind.cls] = [field.encode_name for field in kind.fields]
        for field in kind.fields:
            structs_in(field.type, seen)
    for inner in (
        *getattr(kind, "types", ()),
        *(getattr(kind, a, None) for a in ("item_type", "type")),
    ):
        if inner:
            structs_in(inner, seen)
    return seen


def surface():
    yield from sorted(commands(typer.main.get_command(described()), "laplasd"))
    for name, operation in sorted(OPERATIONS.items()):
        yield f"{name} over", operation.transports
        for word, kind in (("takes", operation.parameters), ("gives", operation.result)):
            keys = structs_in(types.type_info(kind), {}).values()
            yield f"{name} {word}", sorted({key for each in keys for key in each})
    for name in laplasd_indexer.__all__:
        public = getattr(laplasd_indexer, name)
        yield name, getattr(public, "__struct_fields__", ())
        for member, function in inspect.getmembers(public, inspect.isfunction):
            if member[0] != "_" or (member == "__init__" and name != "View"):
                yield f"{name}.{member}", list(inspect.signature(function).parameters)[1:]


def test_nothing_is_renamed_or_removed_and_nothing_is_added_unseen():
    lines = (line.partition(":") for line in SNAPSHOT.read_text().splitlines())
    assert {name: list(parts) for name, parts in surface()} == {
        n: parts.split() for n, _, parts in lines
    }


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(" ".join([f"{name}:", *parts]) + "\n" for name, parts in surface()))
