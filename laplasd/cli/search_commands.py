"""Commands that answer from the notes: `find`, `ask` and `why`."""

from typing import Annotated

import typer

from laplasd.cli.options import AsAssistant, At, Json, Name, Vault
from laplasd.cli.shortcut import run_query

commands = typer.Typer()


@commands.command()
def find(
    query: Annotated[
        list[str],
        typer.Argument(
            help="Words, a question, or operators such as tag:. Put `--` before -unwanted."
        ),
    ],
    k: Annotated[int, typer.Option("-k", "--limit", help="The most hits to list.")] = 10,
    offset: Annotated[int, typer.Option(help="How many hits to skip.")] = 0,
    sort: Annotated[
        str | None, typer.Option(help="The order: relevance, newest, oldest or path.")
    ] = None,
    mode: Annotated[
        str | None, typer.Option(help="lexical searches by words, and hybrid also by meaning.")
    ] = None,
    deleted: Annotated[
        bool, typer.Option("--deleted", help="Search the text that you have deleted.")
    ] = False,
    wait: Annotated[
        bool, typer.Option(help="Wait for a first index that is still being built.")
    ] = True,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Search your notes, best match first."""
    run_query(
        "find",
        query,
        vault,
        as_json,
        at=at,
        by_assistant=as_assistant,
        k=k,
        offset=offset,
        sort=sort,
        mode=mode,
        deleted=deleted,
        fresh=wait,
    )


@commands.command()
def ask(
    question: Annotated[
        list[str], typer.Argument(help="A question, such as: what did I write last week?")
    ],
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Ask in plain words, and get the lines of your notes that answer."""
    run_query("ask", question, vault, as_json, at=at, by_assistant=as_assistant)


@commands.command()
def why(
    name: Name,
    depth: Annotated[int, typer.Option(help="How many steps back to go.")] = 6,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Show why something was decided, and what led to it."""
    run_query("why", name, vault, as_json, at=at, by_assistant=as_assistant, depth=depth)
