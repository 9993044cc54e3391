"""Commands that start, stop and look after the daemon."""

import os
from collections.abc import Iterator
from typing import Annotated

import typer

from laplasd.cli import output, render_status, render_why, session, welcome
from laplasd.cli.demo import write_demo
from laplasd.cli.options import Json, Vault
from laplasd.cli.shortcut import run_report
from laplasd.daemon import background
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.serve.client import connect
from laplasd.system import locations

commands = typer.Typer()

CommitAfter = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=1e9,
        metavar="SECONDS",
        help="Commit once nothing has been saved for this long. Default: 15.",
    ),
]
SyncEvery = Annotated[
    float | None,
    typer.Option(
        min=0.05,
        max=1e9,
        metavar="SECONDS",
        help="Sync this often with the vault's git remote. Default: 60.",
    ),
]
NoSync = Annotated[bool, typer.Option("--no-sync", help="Sync only when you run `laplasd sync`.")]


@commands.command()
def start(
    vault: Vault = None,
    commit_after: CommitAfter = None,
    sync_every: SyncEvery = None,
    no_sync: NoSync = False,
    as_json: Json = False,
) -> None:
    """Start watching a folder of notes in the background, and save each change to git."""
    seconds = {"--commit-after": commit_after, "--sync-every": sync_every}
    options = [f"{flag}={value}" for flag, value in seconds.items() if value is not None]
    options += ["--no-sync"] if no_sync else []
    root = registry.choose_vault(vault)
    status = _started(root, options)
    if as_json:
        output.print_json(status)
    else:
        welcome.show_started(root, status)
    is_inside = f"{locations.real_path('.')}/".startswith(f"{root}/")
    if not (vault or os.environ.get("LAPLASD_VAULT") or is_inside):
        output.say("That is the only vault that laplasd knows. For this folder, add `--vault .`.")


def _started(root: str, options: list[str]) -> dict[str, object]:
    """Starts the daemon, or replaces one of another version, and returns its status."""
    running = connect(root)
    if running and session.is_outdated(running.call("ping")):
        output.say(
            "Replacing the daemon of another version. Give its options again, if it had any."
        )
        background.stop(root, running)
        running = connect(root)
    if running and options:
        output.say("It was running already, and keeps its options. Stop it first to change them.")
    with running or background.spawn(root, options) as client:
        return client.call("status")


@commands.command()
def run(
    vault: Vault = None,
    commit_after: CommitAfter = None,
    sync_every: SyncEvery = None,
    no_sync: NoSync = False,
    as_json: Json = False,
    detached: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Do what `start` does, but stay in the foreground until interrupted."""
    from laplasd.daemon import lifecycle
    from laplasd.device.settings import device_settings

    root = registry.choose_vault(vault)
    device, notices = device_settings()
    if commit_after is not None:
        device.commit_after = commit_after
    device.sync_every = sync_every or device.sync_every

    def on_ready() -> None:
        if detached:
            background.report_ready()
        elif as_json:
            output.print_json(session.ask(root, "status", {}))
            output.flush()

    lifecycle.run(
        root,
        device,
        notices,
        on_ready,
        syncs=not no_sync,
        allows_remote=bool(sync_every) and not no_sync,
    )


@commands.command()
def stop(vault: Vault = None, as_json: Json = False) -> None:
    """Commit and push any last changes, and stop running in the background."""
    root = registry.choose_vault(vault)
    result: dict[str, object] = {
        "running": False,
        "stopped": False,
        "sha": None,
        "skipped": [],
        "error": None,
    }
    has_failed = False
    if client := connect(root):
        with client:
            client.call("ping")
            try:
                result |= client.call("commit")
            except LaplasdError as failure:
                result["error"], has_failed = str(failure), failure.code != "paused"
            background.stop(root, client)
        result |= {"stopped": True, "unpushed": _unpushed(root)}

    def lines(result: "output.Result") -> Iterator[str]:
        if not result["stopped"]:
            yield f"laplasd is not running on {root}."
        elif result["error"]:
            yield f"Stopped, but the last changes are not committed. {result['error']}"
        else:
            yield f"Stopped, after committing {result['sha'][:7]}." if result["sha"] else "Stopped."
        if result.get("unpushed"):
            yield (
                f"Not pushed yet: {output.count(result['unpushed'], 'commit')}. "
                "`laplasd sync` tries again."
            )
        yield from render_status.listing("Not committed", result["skipped"])

    output.show(result, lines, as_json)
    if has_failed:
        raise typer.Exit(1)


def _unpushed(root: str) -> int:
    """Counts the commits that the remote lacks. The daemon must have stopped."""
    from laplasd.device.settings import device_settings
    from laplasd.vault import Vault as Opened

    vault = Opened(root, *device_settings())
    vault.committer.status()  # which finds the repository
    sync = vault.syncer.status()
    return 0 if sync.state == "off" else sync.unpushed


@commands.command()
def demo(
    folder: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="A new or empty folder.")
    ] = None,
    vault: Annotated[str | None, typer.Option("--vault", hidden=True)] = None,
    as_json: Json = False,
) -> None:
    """Try laplasd on a small folder of sample notes."""
    root, decision = write_demo(folder or vault)
    _started(root, [])
    session.ask(root, "commit", {})
    chain = session.ask(root, "recall_why", {"entity": decision, "fresh": True})

    def lines(result: "output.Result") -> Iterator[str]:
        yield from (f'$ laplasd why "{decision}"', *render_why.why(result), "")
        yield f"laplasd is running on the sample vault, {root}. Edit a note there, and try:"
        yield from (f"  laplasd {command}" for command in ("find ferry", "open", "status", "stop"))
        if len(registry.registered()) > 1:
            yield "Run them in that folder, since this device has other vaults too."

    output.show({**chain, "vault": root}, lines, as_json)


@commands.command()
def status(vault: Vault = None, as_json: Json = False) -> None:
    """Show whether your notes are searchable, committed and backed up."""
    run_report("status", vault, as_json)


@commands.command()
def index(vault: Vault = None, as_json: Json = False) -> None:
    """Bring the search index up to date, and exit. This writes nothing to git or the notes."""
    run_report("index", vault, as_json)
