"""Commands that search the notes."""

from typing import Annotated

import typer

from laplasd.cli.options import AsAssistant, At, Json, Vault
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
    k: Annotated[int, typer.Option("-k", "--limit", help="How many hits.")] = 10,
    offset: Annotated[int, typer.Option(help="How many to skip.")] = 0,
    sort: Annotated[str | None, typer.Option(help="relevance, newest, oldest or path.")] = None,
    mode: Annotated[str | None, typer.Option(help="lexical, or hybrid to add meaning.")] = None,
    deleted: Annotated[bool, typer.Option("--deleted", help="Search text that is gone.")] = False,
    wait: Annotated[
        bool, typer.Option(help="Wait for a first index that is still being built.")
    ] = True,
    at: At = None,
    as_assistant: AsAssistant = False,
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
    question: Annotated[list[str], typer.Argument(help="Such as: what did I write last week?")],
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Ask in plain words, and get the lines of your notes that answer."""
    run_query("ask", question, vault, as_json, at=at, by_assistant=as_assistant)
