"""Commands that read history and restore from it."""

import re
from typing import Annotated

import typer

from laplasd.cli import output, render_history, session
from laplasd.cli.options import AsAssistant, At, Json, Name, Vault
from laplasd.cli.shortcut import run_query
from laplasd.errors import LaplasdError

commands = typer.Typer()


@commands.command()
def recent(
    since: Annotated[
        str | None,
        typer.Option(
            metavar="DATE",
            help="The first day or period, such as yesterday or 'last week'. Default: a week ago.",
        ),
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day or period. Default: today.")
    ] = None,
    folder: Annotated[str | None, typer.Option(help="List only the notes in this folder.")] = None,
    limit: Annotated[int, typer.Option(help="The most notes to list.")] = 50,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """List the notes that you wrote lately, with what you added to each."""
    parameters: dict[str, object] = {
        "since": since,
        "until": until,
        "folder": folder,
        "limit": limit,
        "fresh": True,
        "at": at,
        "by_assistant": as_assistant,
    }
    output.show(session.ask(vault, "recent", parameters), render_history.recent, as_json)


@commands.command()
def log(
    name: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]", help="A note, which may have been deleted."),
    ] = None,
    limit: Annotated[int, typer.Option(help="The most commits to read.")] = 1000,
    each: Annotated[bool, typer.Option("--each", help="Give each commit its own row.")] = False,
    at: At = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """List the earlier versions of one note, or of all of them, newest first.

    Edits that were made close together share a row. Each row begins with an id, which `restore NAME
    --at ID` and `diff ID` accept.
    """
    parameters = {"entity": " ".join(name or ()) or None, "limit": limit, "at": at, "fresh": True}
    result = session.ask(vault, "history", {**parameters})
    output.show(result, lambda found: render_history.log(found, grouped=not each), as_json)


@commands.command()
def blame(name: Name, at: At = None, vault: Vault = None, as_json: Json = False) -> None:
    """Show who set each property and relation of a note, and when."""
    run_query("blame", name, vault, as_json, at=at)


@commands.command()
def diff(
    start: Annotated[
        str,
        typer.Argument(
            metavar="A", help="An id from `log`, a branch, or a date such as yesterday."
        ),
    ],
    to: Annotated[
        str | None, typer.Argument(metavar="[B]", help="The later moment. Default: the present.")
    ] = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Show what changed in your notes between two moments."""
    output.show(
        session.ask(vault, "diff", {"from": start, "to": to, "fresh": True}),
        render_history.diff,
        as_json,
    )


@commands.command()
def restore(
    path: Annotated[str, typer.Argument(help="A file's path, or a note's name.")],
    at: Annotated[
        str | None,
        typer.Option(
            metavar="REV",
            help="An id from `log`, or a date. Default: the version before the latest.",
        ),
    ] = None,
    copy: Annotated[
        str | None,
        typer.Option(
            "--as", metavar="COPY", help="Write the old version to this new file instead."
        ),
    ] = None,
    lines: Annotated[
        str | None,
        typer.Option(metavar="FIRST-LAST", help="Put back only these lines of the old version."),
    ] = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Bring back an earlier version, a deleted note, or a deleted paragraph.

    The present text is committed first. `find --deleted WORDS` prints the command for each hit.
    """
    parameters = {"path": path, "at": at, "as": copy, "lines": lines and _line_range(lines)}
    output.show(session.ask(vault, "restore", {**parameters}), render_history.restored, as_json)


def _line_range(text: str) -> list[int]:
    written = re.fullmatch(r"\s*(\d{1,9})(?:\s*(?:[-–:,]|\.\.)\s*(\d{1,9}))?\s*", text)
    if written is None:
        raise LaplasdError("invalid", f"--lines {text} is no range. Write it as 12 or 12-15.")
    return [int(written[1]), int(written[2] or written[1])]
