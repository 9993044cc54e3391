"""The command that shows why something was decided."""

from typing import Annotated

import typer

from laplasd.cli.options import AsAssistant, At, Json, Name, Vault
from laplasd.cli.shortcut import run_query

commands = typer.Typer()


@commands.command()
def why(
    name: Name,
    depth: Annotated[int, typer.Option(help="How many steps back to go.")] = 6,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """What something came out of, as a tree."""
    run_query("why", name, vault, as_json, at=at, by_assistant=as_assistant, depth=depth)
