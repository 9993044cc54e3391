"""Commands that put laplasd into an editor, an assistant or the login, and take it out."""

import json
import os
import shutil
import sys
from collections.abc import Iterator

import typer

from laplasd.cli import output
from laplasd.cli.options import AllowWrite, AllTools, Json, OneSpace, Vault
from laplasd.daemon import background, service
from laplasd.device import registry
from laplasd.serve.client import connect

commands = typer.Typer(help="Put a plugin or the login service in place.")


@commands.command("service")
def login_service(vault: Vault = None, as_json: Json = False) -> None:
    """Run laplasd on this vault at every login, with systemd or launchd."""
    root = registry.choose_vault(vault)
    name, (file, *_), start = service.install_service(root)
    registry.register(root)

    def lines(result: "output.Result") -> Iterator[str]:
        yield f"Wrote and enabled {file}. It starts at your next login."
        yield "To start it now, stop any daemon on this vault and run:"
        yield f"  {start}"

    output.show({"unit": name, "path": file}, lines, as_json)


@commands.command()
def obsidian(vault: Vault = None, as_json: Json = False) -> None:
    """Put the sidebar plugin into this vault."""
    from laplasd.device import plugins

    folder = plugins.install_obsidian(registry.choose_vault(vault))
    lines = (
        f"Put the plugin in {folder}. In Obsidian:",
        "  1. Open Settings → Community plugins, and turn community plugins on if they are off.",
        "  2. Under Installed plugins, reload the list, and switch laplasd on.",
        "The sidebar opens on the right, and offers to start the daemon if it is not running.",
    )
    output.show({"path": folder}, lambda _: lines, as_json)


@commands.command()
def logseq(vault: Vault = None, as_json: Json = False) -> None:
    """Set the plugin up for this graph. This starts the daemon, and turns its HTTP on."""
    from laplasd.device import plugins

    root = registry.choose_vault(vault)
    with connect(root) or background.spawn(root, []) as client:
        client.call("serve_http")
    folder = plugins.install_logseq()
    lines = (
        "In Logseq:",
        "  1. Open Settings → Advanced, and turn Developer mode on.",
        f"  2. Open Plugins → Load unpacked plugin, and choose {folder}",
        "  3. Click the laplasd button in the toolbar.",
        "The plugin cannot start the daemon. `laplasd install service` starts it at each login.",
    )
    output.show({"path": folder}, lambda _: lines, as_json)


@commands.command()
def mcp(
    vault: Vault = None,
    allow_write: AllowWrite = False,
    all_tools: AllTools = False,
    one_space: OneSpace = False,
    as_json: Json = False,
) -> None:
    """Print the configuration that connects an assistant to this vault."""
    flags = {"--allow-write": allow_write, "--all-tools": all_tools, "--one-space": one_space}
    arguments = ["-P", "-m", "laplasd", "mcp", "--vault", registry.choose_vault(vault)]
    server = {"command": sys.executable, "args": arguments + [f for f in flags if flags[f]]}
    configuration = {"mcpServers": {"laplasd": server}}
    output.show(configuration, lambda _: json.dumps(configuration, indent=2).split("\n"), as_json)
    if not as_json:
        output.say(
            "Add this to your assistant's MCP settings, such as `.mcp.json`, and restart it."
        )
        if not allow_write:
            output.say("It can only read. To let it add to the memory, give --allow-write.")


def uninstall(vault: Vault = None, as_json: Json = False) -> None:
    """Stop, and remove this vault's service, plugin, cache and token. Notes and history stay."""
    from laplasd.device import http_access, plugins
    from laplasd.inferred import catalogue, consent, overlay
    from laplasd.system import locations

    root = registry.choose_vault(vault)
    if client := connect(root):
        background.stop(root, client)
    http_access.store(root, None)
    for layer in catalogue.SUMMARIES:
        overlay.discard(root, layer)
    folders = (
        plugins.obsidian_folder(root),
        locations.cache_folder(root),
        locations.state_folder(root),
    )
    found = [
        *service.service_of(root).files,
        *folders,
        consent.file_of(root),
        registry.file_of(root),
    ]
    removed = [path for path in found if os.path.lexists(path)]
    for path in removed:
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        (shutil.rmtree if is_folder else os.unlink)(path)
    lines = (
        *(f"Removed {path}" for path in removed),
        f"Your notes and their history in {root} are as they were.",
        f"Your key for packs, and your consent to sync, stay in {locations.data_folder()}.",
    )
    output.show({"removed": removed}, lambda _: lines, as_json)
