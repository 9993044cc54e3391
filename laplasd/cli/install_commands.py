"""Commands that set laplasd up in an editor, in an assistant or at login, and remove it."""

import json
import os
import shutil
from collections.abc import Iterator

import typer

from laplasd.cli import output
from laplasd.cli.options import Json, Vault
from laplasd.cli.server_commands import AllowWrite, AllTools, OneSpace, WriteIn, folders_in
from laplasd.daemon import background
from laplasd.device import registry
from laplasd.serve.client import connect
from laplasd.system import locations, login_service, login_session, processes

commands = typer.Typer(help="Set up an editor's sidebar, an assistant, or starting at login.")


@commands.command()
def service(vault: Vault = None, as_json: Json = False) -> None:
    """Start laplasd on this vault at every login."""
    root = registry.choose_vault(vault)
    name, (file, *_), start = login_service.install_service(root)
    registry.register(root)

    def lines(result: "output.Result") -> Iterator[str]:
        yield f"Wrote and enabled {file}. It starts at your next login."
        yield "To start it now, stop any daemon on this vault and run:"
        yield f"  {start}"
        if advice := login_session.privacy_advice(root):
            yield advice

    output.show({"unit": name, "path": file}, lines, as_json)


@commands.command()
def obsidian(vault: Vault = None, as_json: Json = False) -> None:
    """Install the sidebar plugin for Obsidian in this vault."""
    from laplasd.device import plugins

    root = registry.choose_vault(vault)
    folder = plugins.install_obsidian(root)
    if plugins.has_sandboxed_obsidian():  # a Flatpak or Snap cannot see the socket
        _turn_http_on(root)
    lines = (
        f"Put the plugin in {folder}. In Obsidian:",
        "  1. Open Settings → Community plugins, and turn community plugins on if they are off.",
        "  2. Under Installed plugins, reload the list, and switch laplasd on.",
        "The sidebar opens on the right, and offers to start the daemon if it is not running.",
    )
    output.show({"path": folder}, lambda _: lines, as_json)


@commands.command()
def logseq(vault: Vault = None, as_json: Json = False) -> None:
    """Set up the sidebar plugin for Logseq. This starts the daemon and its web server."""
    from laplasd.device import plugins

    root = registry.choose_vault(vault)
    _turn_http_on(root)
    folder = plugins.install_logseq()
    lines = (
        "In Logseq:",
        "  1. Open Settings → Advanced, and turn Developer mode on.",
        f"  2. Open Plugins → Load unpacked plugin, and choose {folder}",
        "  3. Click the laplasd button in the toolbar.",
        "The plugin cannot start the daemon. `laplasd install service` starts it at each login.",
    )
    output.show({"path": folder}, lambda _: lines, as_json)


def _turn_http_on(root: str) -> None:
    with connect(root) or background.spawn(root, []) as client:
        client.call("serve_http")


@commands.command()
def mcp(
    vault: Vault = None,
    allow_write: AllowWrite = False,
    write_in: WriteIn = None,
    all_tools: AllTools = False,
    one_space: OneSpace = False,
    as_json: Json = False,
) -> None:
    """Print the configuration that connects an assistant to this vault."""
    flags = {"--allow-write": allow_write, "--all-tools": all_tools, "--one-space": one_space}
    root = registry.choose_vault(vault)
    command, *arguments = processes.laplasd_command("mcp", "--vault", root)
    arguments += (flag for flag, is_given in flags.items() if is_given)
    arguments += (part for folder in folders_in(root, write_in) for part in ("--write-in", folder))
    server: dict[str, object] = {"command": command, "args": arguments}
    if moved := locations.moved_folders():  # an assistant passes on hardly any variables
        server["env"] = moved
    configuration = {"mcpServers": {"laplasd": server}}
    output.show(configuration, lambda _: json.dumps(configuration, indent=2).split("\n"), as_json)
    if not as_json:
        output.say(
            "Add this to your assistant's MCP settings, such as `.mcp.json`, and restart it."
        )
        output.say("In VS Code, the outer key is `servers` instead of `mcpServers`.")
        for line in ("For Codex, add this to ~/.codex/config.toml instead:", "", *_as_toml(server)):
            output.say(line)
        if not (allow_write or write_in):
            output.say(
                "It can only read. To let it write, give --allow-write or --write-in FOLDER."
            )


def _as_toml(server: dict[str, object]) -> Iterator[str]:
    """Writes a server as Codex's settings have it. JSON's strings and lists are also TOML's."""
    plain = {key: value for key, value in server.items() if key != "env"}
    for table, values in (("laplasd", plain), ("laplasd.env", server.get("env"))):
        if isinstance(values, dict):
            yield f"[mcp_servers.{table}]"
            yield from (f"{key} = {json.dumps(v, ensure_ascii=False)}" for key, v in values.items())
            yield ""


def uninstall(vault: Vault = None, as_json: Json = False) -> None:
    """Remove laplasd from this vault, and keep your notes and their history.

    This stops the daemon, and removes its login service, plugin, search index and access token.
    """
    from laplasd.device import http_access, plugins
    from laplasd.inferred import catalogue, consent, overlay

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
        *login_service.service_of(root).files,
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
