"""Commands that ask questions."""

import json
import sys
from typing import Annotated

import typer

from laplasd.cli import output, render, session, tables
from laplasd.cli.options import At, Json, Name, Vault, pairs
from laplasd.cli.shortcut import run_query
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.serve.client import connect

commands = typer.Typer()

Endeavor = Annotated[
    str | None,
    typer.Option("--in", "--in-endeavor", metavar="NAME", help="Only within this endeavour."),
]


@commands.command()
def find(
    query: Annotated[
        list[str],
        typer.Argument(
            help="Words, a question, or operators such as tag:. Put `--` before -unwanted."
        ),
    ],
    k: Annotated[int, typer.Option("-k", "--limit", help="How many hits.")] = 10,
    offset: Annotated[int, typer.Option(help="How many to skip.")] = 0,
    sort: Annotated[str | None, typer.Option(help="relevance, newest, oldest or path.")] = None,
    mode: Annotated[str | None, typer.Option(help="lexical, or hybrid to add meaning.")] = None,
    deleted: Annotated[bool, typer.Option("--deleted", help="Search text that is gone.")] = False,
    wait: Annotated[
        bool, typer.Option(help="Wait for a first index that is still being built.")
    ] = True,
    at: At = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Search the notes."""
    run_query(
        "find",
        query,
        vault,
        as_json,
        at=at,
        k=k,
        offset=offset,
        sort=sort,
        mode=mode,
        deleted=deleted,
        fresh=wait,
    )


@commands.command()
def show(name: Name, at: At = None, vault: Vault = None, as_json: Json = False) -> None:
    """An entity's fields, edges, shadowed values and thinks."""
    run_query("show", name, vault, as_json, at=at)


@commands.command()
def why(
    name: Name,
    depth: Annotated[int, typer.Option(help="How many steps back to go.")] = 6,
    at: At = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """What something came out of, as a tree."""
    run_query("why", name, vault, as_json, at=at, depth=depth)


@commands.command()
def links(name: Name, at: At = None, vault: Vault = None, as_json: Json = False) -> None:
    """A note's links and backlinks."""
    run_query("links", name, vault, as_json, at=at)


@commands.command()
def ask(question: list[str], at: At = None, vault: Vault = None, as_json: Json = False) -> None:
    """Ask in plain English."""
    run_query("ask", question, vault, as_json, at=at)


@commands.command()
def match(
    kind: Annotated[str | None, typer.Option("--type", help="Such as decision.")] = None,
    layer: Annotated[str | None, typer.Option(help="knowing or subject.")] = None,
    flag: Annotated[
        list[str] | None, typer.Option(help="open, superseded or contradicted.")
    ] = None,
    role: Annotated[str | None, typer.Option(help="Has an edge with this role.")] = None,
    target_type: Annotated[str | None, typer.Option(help="Has an edge to this type.")] = None,
    endeavor: Endeavor = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Has this value.")
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="CONDITION", help="Such as 'rating >= 7'.")
    ] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Has this tag, or one below it.")] = None,
    folder: Annotated[str | None, typer.Option(help="Lies in this folder.")] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="KEY", help="By this field; -KEY for falling.")
    ] = None,
    tasks: Annotated[
        str | None, typer.Option(metavar="WHICH", help="List their tasks: open, done or all.")
    ] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="KEY,KEY", help="The fields to show in a table.")
    ] = None,
    as_table: Annotated[bool, typer.Option("--table", help="Print a table.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    limit: int = 200,
    at: At = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """List entities or tasks by type, flag, edge, field, tag or folder."""
    parameters: dict[str, object] = {
        "type": kind,
        "layer": layer,
        "flags": flag,
        "role": role,
        "target_type": target_type,
        "in_endeavor": endeavor,
        "limit": limit,
        "fresh": True,
        "at": at,
        "fields": dict(pairs("--field", field)),
        "where": where,
        "tags": tag,
        "folder": folder,
        "sort": sort,
        "tasks": tasks,
    }
    result = session.ask(vault, "match", parameters)
    asked = [*(field or ()), *(where or ()), sort or ""]
    if as_json or not (as_csv or as_table or columns or tasks or where or sort):
        output.show(result, render.cards, as_json)
        return
    rows = tables.task_rows(result) if tasks else tables.card_rows(result, columns, asked)
    if as_csv:
        tables.write_csv(rows)
    else:
        output.show(result, lambda _: tables.aligned(rows), as_json)
    if more := result["total"] - len(rows) + 1:
        output.say(f"{more:,} more match. Raise --limit to see them.")


@commands.command("open")
def open_questions(
    endeavor: Endeavor = None, at: At = None, vault: Vault = None, as_json: Json = False
) -> None:
    """Questions, blockers and todos that are still open."""
    result = session.ask(vault, "recall_open", {"in_endeavor": endeavor, "fresh": True, "at": at})
    output.show(result, render.open_questions, as_json)


@commands.command()
def conflicts(
    name: Annotated[list[str] | None, typer.Argument(metavar="[NAME]")] = None,
    at: At = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Statements that contradict each other."""
    result = session.ask(
        vault, "recall_conflicts", {"entity": " ".join(name or ()) or None, "fresh": True, "at": at}
    )
    output.show(result, render.conflicts, as_json)


@commands.command()
def lint(
    path: Annotated[str | None, typer.Argument(help="A note or folder.")] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if there is a problem.")
    ] = False,
    at: At = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Problems in the notation, each with its file and line."""
    result = session.ask(vault, "lint", {"path": path, "fresh": True, "at": at})
    output.show(result, render.problems, as_json)
    if strict and result["total"]:
        raise typer.Exit(1)


@commands.command()
def call(
    name: Annotated[str, typer.Argument(metavar="OP")],
    given: Annotated[
        str, typer.Argument(metavar="[JSON]", help="Its parameters, or - for standard input.")
    ] = "{}",
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Call any operation, and print its result."""
    from laplasd.ops import OPERATIONS

    try:
        parameters = json.loads(sys.stdin.buffer.read() if given == "-" else given)
    except (ValueError, RecursionError) as error:
        raise LaplasdError(
            "invalid", f"The parameters are not JSON ({error}). Correct them."
        ) from error
    if not isinstance(parameters, dict):
        raise LaplasdError("invalid", 'The parameters are an object, such as {"entity": "Trip"}.')
    if name == "subscribe" and (client := connect(registry.choose_vault(vault))):
        with client:
            message: object = client.call(name, parameters)
            while message:
                output.print_json(message)
                output.flush()
                message = client.receive()
        return
    if name in OPERATIONS and OPERATIONS[name].reads_index:
        parameters.setdefault("fresh", True)
    output.print_json(session.ask(vault, name, parameters))
