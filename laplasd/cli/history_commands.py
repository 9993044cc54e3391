"""Commands that read history and restore from it."""

from typing import Annotated

import typer

from laplasd.cli import output, render_history, session
from laplasd.cli.options import At, Json, Name, Vault
from laplasd.cli.shortcut import run_query

commands = typer.Typer()


@commands.command()
def log(
    name: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]", help="A note or entity, deleted or not.")
    ] = None,
    limit: Annotated[int, typer.Option(help="How many commits.")] = 1000,
    at: At = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """The history of the vault or of one thing, by stretch of writing."""
    run_query("log", name or [], vault, as_json, limit=limit, at=at)


@commands.command()
def blame(name: Name, at: At = None, vault: Vault = None, as_json: Json = False) -> None:
    """Who set each field and edge, and when."""
    run_query("blame", name, vault, as_json, at=at)


@commands.command()
def diff(
    start: Annotated[
        str, typer.Argument(metavar="A", help="A commit, a branch, HEAD~3 or a date.")
    ],
    to: Annotated[str | None, typer.Argument(metavar="[B]", help="Default: the present.")] = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """The entities, fields, edges and lines that changed."""
    output.show(
        session.ask(vault, "diff", {"from": start, "to": to, "fresh": True}),
        render_history.diff,
        as_json,
    )


@commands.command()
def restore(
    path: Annotated[str, typer.Argument(help="A file's path, or a note's name.")],
    at: Annotated[
        str | None, typer.Option(metavar="REV", help="Default: the version before the latest.")
    ] = None,
    copy: Annotated[
        str | None, typer.Option("--as", metavar="COPY", help="Write it to a new file.")
    ] = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Bring back an earlier version, or a deleted note. The present text is committed first."""
    output.show(
        session.ask(vault, "restore", {"path": path, "at": at, "as": copy}),
        render_history.restored,
        as_json,
    )
