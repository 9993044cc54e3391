"""Commands that commit, sync and settle conflicts."""

import os
from typing import Annotated, Literal

import typer

from laplasd.cli import output, render_status, session
from laplasd.cli.options import Json, Vault
from laplasd.cli.shortcut import run_report
from laplasd.device import registry
from laplasd.errors import LaplasdError

commands = typer.Typer()


sync = typer.Typer()

commands.add_typer(sync, name="sync")

Url = Annotated[str, typer.Argument(help="Anything that git can push to.")]


@commands.command()
def commit(vault: Vault = None, as_json: Json = False) -> None:
    """Commit every saved change now."""
    run_report("commit", vault, as_json)


@commands.command()
def pause(vault: Vault = None, as_json: Json = False) -> None:
    """Hold commits and sync. Indexing goes on."""
    said = "Paused. Nothing is committed or pushed until `laplasd resume`."
    output.show(session.ask(vault, "pause", {}), lambda _: [said], as_json)


@commands.command()
def resume(vault: Vault = None, as_json: Json = False) -> None:
    """Let commits and sync go on."""
    output.show(session.ask(vault, "resume", {}), lambda _: ["Resumed."], as_json)


@commands.command()
def review(
    item: str, verdict: Literal["accept", "reject"], vault: Vault = None, as_json: Json = False
) -> None:
    """Settle an item of `checkin`, or something that `status` lists as held."""
    result = session.ask(vault, "review", {"item": item, "verdict": verdict})
    output.show(
        result,
        lambda _: [
            f"{verdict.capitalize()}ed {item} ({output.count(len(result['paths']), 'file')})."
        ],
        as_json,
    )


@commands.command()
def doctor(vault: Vault = None, as_json: Json = False) -> None:
    """Check git, the remote, filters and limits, from the daemon's own environment."""
    result = session.ask(vault, "doctor", {})
    output.show(result, render_status.checks, as_json)
    if any(check["state"] == "failing" for check in result["checks"]):
        raise typer.Exit(1)


@sync.callback(invoke_without_command=True)
def sync_now(context: typer.Context, vault: Vault = None, as_json: Json = False) -> None:
    """Commit, fetch, merge and push now. From then on, the daemon does so by itself."""
    if context.invoked_subcommand is None:
        _show_sync(session.ask(vault, "sync", _agent()), as_json)
    elif vault:
        os.environ["LAPLASD_VAULT"] = vault


@sync.command()
def setup(url: Url, vault: Vault = None, as_json: Json = False) -> None:
    """Add a remote, and sync with it."""
    _show_sync(session.ask(vault, "sync_setup", {"url": _absolute(url), **_agent()}), as_json)


@sync.command()
def resolve(
    path: Annotated[str, typer.Argument(help="The note, or its conflict copy.")],
    keep: Annotated[
        Literal["mine", "theirs", "both"],
        typer.Option(help="The note's line, the copy's, or both."),
    ],
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Settle a conflict."""
    output.show(
        session.ask(vault, "sync_resolve", {"path": path, "keep": keep}),
        lambda _: [f"Settled {path}."],
        as_json,
    )


@commands.command()
def clone(
    url: Url,
    folder: Annotated[
        str, typer.Argument(metavar="DIR", help="A new folder, or a copy of the vault.")
    ],
    as_json: Json = False,
) -> None:
    """Join a vault that another device has pushed."""
    from laplasd.device.settings import DeviceSettings
    from laplasd.history.repository import create_repository
    from laplasd.system import filesystem, locations, processes

    root = locations.real_path(folder)
    is_new = not os.path.exists(root)
    os.makedirs(root, exist_ok=True)
    try:
        if not os.path.lexists(f"{root}/.git"):  # its own, whatever repository is around it
            create_repository(root, DeviceSettings().git_timeout)
        result = session.ask(root, "sync_setup", {"url": _absolute(url), **_agent()})
    except LaplasdError:
        if is_new and os.listdir(root) in ([], [".git"]):
            filesystem.remove_tree(root)
        raise
    registry.register(root)
    _show_sync(result, as_json)
    if not as_json:
        output.say(f"To keep it in sync, run: laplasd start --vault {processes.shell_quoted(root)}")


def _agent() -> dict[str, object]:
    return {"ssh_agent": os.environ.get("SSH_AUTH_SOCK") or None}


def _absolute(url: str) -> str:
    """Makes a local path absolute, because the daemon has another working folder."""
    return os.path.abspath(url) if os.path.exists(url) else url


def _show_sync(result: "output.Result", as_json: bool) -> None:
    if as_json or result["state"] == "ok":
        output.show(result, render_status.synced, as_json)
    if result["state"] != "ok":
        output.say(f"laplasd: {result['reason']} {result['remedy']}")
        raise typer.Exit(1)
