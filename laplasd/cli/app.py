"""Assembles the whole command line from the modules that define its commands."""

import sys
from typing import Annotated

import typer

from laplasd import __version__
from laplasd.cli import (
    daemon_commands,
    history_commands,
    install_commands,
    layer_commands,
    match_commands,
    memory_commands,
    output,
    pack_commands,
    privacy_commands,
    query_commands,
    search_commands,
    server_commands,
    sync_commands,
    web_commands,
    welcome,
)
from laplasd.cli.help import GroupedCommands
from laplasd.errors import LaplasdError

USAGE_STATUS = 2

app = typer.Typer(
    name="laplasd",
    help="Saves, syncs and searches your Obsidian or Logseq notes, and finds the reasons in them.",
    cls=GroupedCommands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(daemon_commands.commands)
app.add_typer(search_commands.commands)
app.add_typer(match_commands.commands)
app.add_typer(query_commands.commands)
app.add_typer(sync_commands.commands)
app.add_typer(history_commands.commands)
app.add_typer(web_commands.commands)
app.add_typer(install_commands.commands, name="install")
app.command()(install_commands.uninstall)
app.add_typer(server_commands.commands)
app.add_typer(memory_commands.commands)
app.add_typer(pack_commands.commands)
app.add_typer(privacy_commands.commands)
app.add_typer(layer_commands.commands)


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"laplasd {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        welcome.show_state()


def run_app() -> None:
    """Runs the command in `sys.argv` through Typer, and reports a usage error in one line."""
    try:
        if status := app(prog_name="laplasd", standalone_mode=False, windows_expand_args=False):
            sys.exit(status)
    except typer.Abort:
        raise KeyboardInterrupt from None
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        message = (
            f"{error.format_message().rstrip('.')}. "
            f"See `{context.command_path if context else 'laplasd'} --help`."
        )
        output.fail(LaplasdError("invalid", message.replace("?.", "?")), USAGE_STATUS)
