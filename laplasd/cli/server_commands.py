"""Servers on standard input and output."""

import os
from typing import Annotated

import typer

from laplasd.cli import session
from laplasd.cli.options import AllowWrite, AllTools, Json, OneSpace, Vault
from laplasd.device import registry

commands = typer.Typer()


@commands.command()
def mcp(
    vault: Vault = None,
    allow_write: AllowWrite = False,
    all_tools: AllTools = False,
    one_space: OneSpace = False,
    budget: Annotated[
        int, typer.Option(min=2000, metavar="CHARACTERS", help="The size of an answer.")
    ] = 24_000,
    as_json: Json = False,
) -> None:
    """Serve the vault to an assistant over MCP."""
    from laplasd.serve.assistants.server import Connection

    Connection(
        session.ask_for_server,
        registry.choose_vault(vault),
        may_write=allow_write,
        may_roam=not one_space,
        lists_all=all_tools,
        budget=budget,
    ).serve()


@commands.command()
def lsp(
    vault: Vault = None,
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = False,  # some editors add it
    as_json: Json = False,
) -> None:
    """Serve completion, links, why-chains and diagnostics to an editor over LSP."""
    from laplasd.serve.language.server import Bridge

    Bridge(session.ask_for_server, vault or os.environ.get("LAPLASD_VAULT")).serve()
