"""Commands that commit, sync and settle conflicts."""

import os
from collections.abc import Iterator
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

Url = Annotated[str, typer.Argument(help="The remote: any URL or folder that git can push to.")]
ConflictPath = Annotated[
    str, typer.Argument(metavar="PATH", help="The note, or its conflict copy.")
]


@commands.command()
def commit(vault: Vault = None, as_json: Json = False) -> None:
    """Save every change to git now, without waiting for a pause in your writing."""
    run_report("commit", vault, as_json)


@commands.command()
def pause(vault: Vault = None, as_json: Json = False) -> None:
    """Stop committing and syncing until you run `resume`. Search stays up to date."""
    said = "Paused. Nothing is committed or pushed until `laplasd resume`."
    output.show(session.ask(vault, "pause", {}), lambda _: [said], as_json)


@commands.command()
def resume(vault: Vault = None, as_json: Json = False) -> None:
    """Start committing and syncing again after `pause`."""
    output.show(session.ask(vault, "resume", {}), lambda _: ["Resumed."], as_json)


@commands.command()
def review(
    item: Annotated[str, typer.Argument(help="The item, as `status` or `checkin` names it.")],
    verdict: Annotated[Literal["accept", "reject"], typer.Argument(help="Your answer.")],
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Accept or reject one thing that waits for you, as listed by `status` or `checkin`."""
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
    """Check that git, the remote and this computer are set up for backups to work."""
    result = session.ask(vault, "doctor", {})
    output.show(result, render_status.checks, as_json)
    if any(check["state"] == "failing" for check in result["checks"]):
        raise typer.Exit(1)


@sync.callback(invoke_without_command=True)
def sync_now(context: typer.Context, vault: Vault = None, as_json: Json = False) -> None:
    """Exchange changes with your git remote now, and automatically from then on."""
    if context.invoked_subcommand is None:
        _show_sync(_exchange(vault), as_json)
    elif vault:
        os.environ["LAPLASD_VAULT"] = vault


@sync.command()
def setup(url: Url, vault: Vault = None, as_json: Json = False) -> None:
    """Connect this vault to a git remote, and sync with it."""
    _show_sync(_exchange(vault, url), as_json)


@sync.command()
def preview(
    path: Annotated[
        str | None, typer.Argument(help="The note, if there are several conflicts.")
    ] = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Show each place in a note that two devices changed differently, with both versions."""
    output.show(session.ask(vault, "sync_preview", {"path": path}), _disputes, as_json)


@sync.command()
def resolve(
    path: ConflictPath,
    keep: Annotated[
        str,
        typer.Option(
            metavar="DEVICE|mine|theirs|both",
            help="Whose words stay: a device's, the note's (mine), the copy's (theirs), or both.",
        ),
    ],
    dispute: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Settle only this place, by its id from `sync preview`."),
    ] = None,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Choose which device's words stay in a conflict. Nothing else in the note changes."""
    result = session.ask(vault, "sync_resolve", {"path": path, "keep": keep, "dispute": dispute})
    said = f"Settled {path}."
    if result.get("remaining"):
        said = f"Settled that. {path} has {output.count(result['remaining'], 'dispute')} left."
    output.show(result, lambda _: [said], as_json)


def _disputes(result: "output.Result") -> Iterator[str]:
    from laplasd.system import processes

    for dispute in result["disputes"]:
        yield f"{result['path']}:{dispute['line']}  dispute {dispute['dispute']}"
        for side in dispute["sides"]:
            here = ", this device" if side["is_this_device"] else ""
            yield f"  {side['device']} ({side['keep']}{here})"
            yield from (f"    {line}" for line in (side["text"] or "(no text)").split("\n"))
    if not result["disputes"]:
        yield "Nothing is in dispute any more. Settling only removes the copy."
    path = processes.shell_quoted(result["path"])
    command = f"laplasd sync resolve {path} --keep DEVICE|mine|theirs|both"
    yield f"Settle all with `{command}`, or add `--dispute ID` for one."


@commands.command()
def clone(
    url: Url,
    folder: Annotated[
        str, typer.Argument(metavar="DIR", help="A new folder, or a copy of the vault.")
    ],
    as_json: Json = False,
) -> None:
    """Set this device up with the notes that another device has pushed."""
    from laplasd.device.settings import DeviceSettings
    from laplasd.history.repository import create_repository
    from laplasd.system import filesystem, locations, processes

    root = locations.real_path(folder)
    is_new = not os.path.exists(root)
    os.makedirs(root, exist_ok=True)
    try:
        if not os.path.lexists(f"{root}/.git"):  # its own, whatever repository is around it
            create_repository(root, DeviceSettings().git_timeout)
        result = _exchange(root, url)
    except LaplasdError:
        if is_new and os.listdir(root) in ([], [".git"]):
            filesystem.remove_tree(root)
        raise
    registry.register(root)
    _show_sync(result, as_json)
    if not as_json:
        output.say(f"To keep it in sync, run: laplasd start --vault {processes.shell_quoted(root)}")


def _exchange(vault: str | None, url: str | None = None) -> "output.Result":
    """Syncs, first setting `url` up. On a terminal, git may ask for a name and a token once."""
    import sys

    from laplasd.history.sync import login

    # The daemon has its own environment and working folder.
    given: dict[str, object] = {"ssh_agent": os.environ.get("SSH_AUTH_SOCK") or None}
    given |= {"url": os.path.abspath(url) if os.path.exists(url) else url} if url else {}
    name, can_ask = "sync_setup" if url else "sync", sys.stdin.isatty()
    try:
        result = session.ask(vault, name, given)
        if result["cause"] != "credentials" or not can_ask:
            return result
        url = result["remote"]
    except LaplasdError as error:
        if not (can_ask and url and login.ADVICE.format(url=url) in str(error)):
            raise
    if url and url.startswith("http"):
        output.say(login.log_in(session.ask(vault, "status", {})["vault"], url))
    return session.ask(vault, name, given)


def _show_sync(result: "output.Result", as_json: bool) -> None:
    if as_json or result["state"] == "ok":
        output.show(result, render_status.synced, as_json)
    if result["state"] != "ok":
        output.say(f"laplasd: {result['reason']} {result['remedy']}")
        raise typer.Exit(1)
