"""Commands that inspect one note or the whole vault, and `call`, which runs any operation."""

import json
import sys
from typing import Annotated

import typer

from laplasd.cli import output, render, session
from laplasd.cli.options import AsAssistant, At, Json, Name, Vault
from laplasd.cli.shortcut import run_query
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.serve.client import connect

commands = typer.Typer()


@commands.command()
def show(
    name: Name,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Show a note's properties and relations, and where each is written."""
    run_query("show", name, vault, as_json, at=at, by_assistant=as_assistant)


@commands.command()
def links(
    name: Name,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """List what a note links to, and what links to it."""
    run_query("links", name, vault, as_json, at=at, by_assistant=as_assistant)


@commands.command()
def conflicts(
    name: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]", help="Only what contradicts this note.")
    ] = None,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """List the notes that are marked as contradicting each other.

    For a note that two devices both changed, see `laplasd sync preview`.
    """
    result = session.ask(
        vault,
        "recall_conflicts",
        {
            "entity": " ".join(name or ()) or None,
            "fresh": True,
            "at": at,
            "by_assistant": as_assistant,
        },
    )
    output.show(result, render.contradictions, as_json)


@commands.command()
def lint(
    path: Annotated[
        str | None, typer.Argument(help="A note or folder. Default: the whole vault.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if there is a problem.")
    ] = False,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """List mistakes in properties and relations, each with its file and line."""
    result = session.ask(
        vault, "lint", {"path": path, "fresh": True, "at": at, "by_assistant": as_assistant}
    )
    output.show(result, render.problems, as_json)
    if strict and result["total"]:
        raise typer.Exit(1)


@commands.command()
def call(
    name: Annotated[str, typer.Argument(metavar="OP", help="The operation, such as find.")],
    given: Annotated[
        str, typer.Argument(metavar="[JSON]", help="Its parameters, or - for standard input.")
    ] = "{}",
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Call any operation of the daemon's protocol, and print its result as JSON."""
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
