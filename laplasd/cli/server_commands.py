"""The `mcp` and `lsp` commands, which serve an assistant or an editor on standard streams."""

import os
from typing import Annotated

import typer

from laplasd.cli import session
from laplasd.cli.options import Json, Vault
from laplasd.device import registry
from laplasd.errors import LaplasdError

commands = typer.Typer()

AllowWrite = Annotated[
    bool,
    typer.Option(
        "--allow-write",
        help="Let the assistant keep memories, and propose changes to notes for your approval.",
    ),
]
WriteIn = Annotated[
    list[str] | None,
    typer.Option(
        "--write-in",
        metavar="FOLDER",
        help="Let the assistant change notes in this folder without your approval. "
        "Repeat it for more folders, or give `.` for the whole vault. It implies --allow-write.",
    ),
]
AllTools = Annotated[
    bool, typer.Option("--all-tools", help="List every tool, not only the usual ones.")
]
OneSpace = Annotated[
    bool, typer.Option("--one-space", help="Keep this device's other vaults out of reach.")
]


def folders_in(root: str, given: list[str] | None) -> list[str]:
    """Checks the folders in which an assistant may write without asking.

    `given` are the values of `--write-in`. They are returned relative to the vault at `root`, and
    need not exist yet.
    """
    folders = []
    for each in given or ():
        written = os.path.expanduser(each)
        folder = (
            os.path.relpath(os.path.realpath(written), root) if os.path.isabs(written) else written
        )
        folders.append(os.path.normpath(folder).replace("\\", "/"))
        if not each.strip() or folders[-1].split("/")[0] == "..":
            advice = "Give one such as Inbox, or `.` for all of it."
            raise LaplasdError(
                "invalid", f"--write-in “{each}” is no folder in the vault. {advice}"
            )
    return folders


@commands.command()
def mcp(
    vault: Vault = None,
    allow_write: AllowWrite = False,
    write_in: WriteIn = None,
    all_tools: AllTools = False,
    one_space: OneSpace = False,
    budget: Annotated[
        int,
        typer.Option(
            min=2000, metavar="CHARACTERS", help="The longest answer to give the assistant."
        ),
    ] = 24_000,
    as_json: Json = False,
) -> None:
    """Let an AI assistant search your notes, and write in them where you allow it.

    The assistant runs this command itself, and speaks MCP to it. `laplasd install mcp` prints the
    configuration.
    """
    from laplasd.serve.assistants.server import Connection

    root = registry.choose_vault(vault)
    Connection(
        session.ask_for_server,
        root,
        may_write=allow_write or bool(write_in),
        write_in=folders_in(root, write_in),
        may_switch_space=not one_space,
        lists_all=all_tools,
        budget=budget,
    ).serve()


@commands.command()
def lsp(
    vault: Vault = None,
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = False,  # some editors add it
    as_json: Json = False,
) -> None:
    """Run a language server, which gives an editor completion, links and reasons."""
    from laplasd.serve.language.server import Bridge

    Bridge(session.ask_for_server, vault or os.environ.get("LAPLASD_VAULT")).serve()
