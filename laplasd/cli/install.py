"""The commands that connect an editor, an assistant or a model to a vault, and remove them."""

import json
import os
import shutil
import sys

from laplasd.cli import output, session
from laplasd.cli.daemon import serve_http
from laplasd.cli.output import Lines, Result
from laplasd.cli.table import Call, Command, Option, between, command
from laplasd.daemon import background
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.serve.client import connect
from laplasd.system import locations, login_service, login_session, processes

RIGHTS = (
    Option(
        "--allow-write",
        "Let the assistant keep memories, and propose changes to notes for your approval.",
    ),
    Option(
        "--write-in FOLDER...",
        "Let the assistant change notes in this folder without your approval. "
        "Repeat it for more folders, or give `.` for the whole vault. It implies --allow-write.",
    ),
    Option("--all-tools", "List every tool, not only the usual ones."),
    Option("--one-space", "Keep this device's other vaults out of reach."),
)
LAYER = (
    Option(
        "NAME",
        "semantic (search by meaning), ocr (the words in pictures and scans), "
        "gnn (predicted links) or llm (a language model).",
    ),
    Option(
        "--with SWITCH...",
        "A use of the language model: recall, correction, distill, insights or edges.",
        key="uses",
    ),
    Option("--yes -y", "Agree without being asked."),
)

_NEXT_STEPS = {
    "semantic": "`laplasd ask` uses it, and `laplasd status` shows its progress.",
    "ocr": "The daemon or `laplasd index` reads them, and `laplasd status` shows the progress.",
    "gnn": "Its predictions show in `laplasd checkin`, the sidebar and the web view.",
    "llm": """Try it: laplasd call llm_query '{"query": "…"}'""",
}

Command("install", "Set up an editor's sidebar, an assistant, or starting at login.")


@command()
def install_service(call: Call) -> None:
    """Start laplasd on this vault at every login."""
    name, (file, *_), start = login_service.install_service(call.root)
    registry.register(call.root)
    lines = (
        f"Wrote and enabled {file}. It starts at your next login.",
        "To start it now, stop any daemon on this vault and run:",
        f"  {start}",
        login_session.privacy_advice(call.root),
    )
    call.show({"unit": name, "path": file}, filter(None, lines))


@command()
def install_obsidian(call: Call) -> None:
    """Install the sidebar plugin for Obsidian in this vault."""
    from laplasd.device import plugins

    folder = plugins.install_obsidian(call.root)
    if plugins.has_sandboxed_obsidian():  # a Flatpak or Snap cannot see the socket
        serve_http(call.root)
    lines = (
        f"Put the plugin in {folder}. In Obsidian:",
        "  1. Open Settings → Community plugins, and turn community plugins on if they are off.",
        "  2. Under Installed plugins, reload the list, and switch laplasd on.",
        "The sidebar opens on the right, and offers to start the daemon if it is not running.",
    )
    call.show({"path": folder}, lines)


@command()
def install_logseq(call: Call) -> None:
    """Set up the sidebar plugin for Logseq. This starts the daemon and its web server."""
    from laplasd.device import plugins

    serve_http(call.root)
    folder = plugins.install_logseq()
    lines = (
        "In Logseq:",
        "  1. Open Settings → Advanced, and turn Developer mode on.",
        f"  2. Open Plugins → Load unpacked plugin, and choose {folder}",
        "  3. Click the laplasd button in the toolbar.",
        "The plugin cannot start the daemon. `laplasd install service` starts it at each login.",
    )
    call.show({"path": folder}, lines)


@command(*RIGHTS)
def install_mcp(call: Call, write_in: list[str], **switches: bool) -> None:
    """Print the configuration that connects an assistant to this vault."""
    program, *arguments = processes.laplasd_command("mcp", "--vault", call.root)
    arguments += (option.name for option in RIGHTS if switches.get(option.key))
    for folder in _folders_in(call.root, write_in):
        arguments += "--write-in", folder
    server: dict[str, object] = {"command": program, "args": arguments}
    if moved := locations.moved_folders():  # an assistant passes on hardly any variables
        server["env"] = moved
    configuration = {"mcpServers": {"laplasd": server}}
    call.show(configuration, json.dumps(configuration, indent=2).split("\n"))
    if not call.as_json:
        output.say(
            "Add this to your assistant's MCP settings, such as `.mcp.json`, and restart it."
        )
        output.say("In VS Code, the outer key is `servers` instead of `mcpServers`.")
        for line in ("For Codex, add this to ~/.codex/config.toml instead:", "", *_as_toml(server)):
            output.say(line)
        if not (switches["allow_write"] or write_in):
            output.say(
                "It can only read. To let it write, give --allow-write or --write-in FOLDER."
            )


def _as_toml(server: dict[str, object]) -> Lines:
    """Writes a server as Codex's settings have it. JSON's strings and lists are also TOML's."""
    plain = {key: value for key, value in server.items() if key != "env"}
    for table, values in (("laplasd", plain), ("laplasd.env", server.get("env"))):
        if isinstance(values, dict):
            yield f"[mcp_servers.{table}]"
            yield from (f"{key} = {json.dumps(v, ensure_ascii=False)}" for key, v in values.items())
            yield ""


@command(
    *RIGHTS,
    Option(
        "--budget CHARACTERS",
        "The size of the parts in which a long answer is given. Default: 5000.",
        read=between(2000, 1e9, int),
    ),
)
def mcp(
    call: Call,
    allow_write: bool,
    write_in: list[str],
    all_tools: bool,
    one_space: bool,
    budget: int | None,
) -> None:
    """Let an AI assistant search your notes, and write in them where you allow it.

    The assistant runs this command itself, and speaks MCP to it. `laplasd install mcp` prints the
    configuration.
    """
    from laplasd.serve.assistants.server import Connection

    Connection(
        session.ask_for_server,
        call.root,
        may_write=allow_write or bool(write_in),
        write_in=_folders_in(call.root, write_in),
        may_switch_space=not one_space,
        lists_all=all_tools,
        budget=budget,
    ).serve()


def _folders_in(root: str, given: list[str]) -> list[str]:
    """Checks the folders in which an assistant may write without asking.

    `given` are the values of `--write-in`. They are returned relative to the vault at `root`, and
    need not exist yet.
    """
    folders = []
    for each in given:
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


@command(Option("--stdio"))  # some editors add that option
def lsp(call: Call, stdio: bool) -> None:
    """Run a language server, which gives an editor completion, links and reasons."""
    from laplasd.serve.language import Bridge

    Bridge(session.ask_for_server, call.vault or os.environ.get("LAPLASD_VAULT")).serve()


@command(*LAYER, operation="set_layer")
def enable(call: Call, uses: list[str], yes: bool) -> None:
    """Turn on an optional feature that uses a model, such as search by meaning.

    It applies to this vault on this device only.
    """
    if not yes:
        text = _layer(call, call.ask("layers"))["consent"]
        if not sys.stdin.isatty():
            raise LaplasdError("forbidden", f"{text} To agree, add --yes.")
        if not output.agrees(f"{text}\nTurn it on?"):
            raise KeyboardInterrupt
    _show_layer(call, call.ask(on=True, switches=dict.fromkeys(uses, True), consent=True))


@command(*LAYER, operation="set_layer")
def disable(call: Call, uses: list[str], yes: bool) -> None:
    """Turn an optional feature off, and discard what it computed.

    With --with, only that use of the language model is turned off.
    """
    stays_on = bool(uses) and _layer(call, call.ask("layers"))["on"]
    _show_layer(call, call.ask(on=stays_on, switches=dict.fromkeys(uses, False)))


def _layer(call: Call, result: Result) -> Result:
    return dict(next(row for row in result["layers"] if row["name"] == call.parameters["name"]))


def _show_layer(call: Call, result: Result) -> None:
    row, name = _layer(call, result), call.parameters["name"]
    uses = (
        f"  {'on ' if s['on'] else 'off'}  {s['name']:11}{s['summary']}" for s in row["switches"]
    )
    lines = [f"{name} is on. {_NEXT_STEPS[name]}", *uses] if row["on"] else [f"{name} is off."]
    call.show(result, [*lines, row["remedy"]] if row["on"] and row["remedy"] else lines)


@command()
def uninstall(call: Call) -> None:
    """Remove laplasd from this vault, and keep your notes and their history.

    This stops the daemon, and removes its login service, plugin, search index and access token.
    """
    from laplasd.device import http_access, plugins
    from laplasd.inferred import consent, overlay

    root = call.root
    if client := connect(root):
        background.stop(root, client)
    http_access.store(root, None)
    for layer in consent.SUMMARIES:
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
    call.show({"removed": removed}, lines)
