"""The `ui` command, which opens the web view."""

from collections.abc import Iterator
from typing import Annotated

import typer

from laplasd.cli import output
from laplasd.cli.options import Json, Vault
from laplasd.daemon import background
from laplasd.device import registry
from laplasd.serve.client import connect

commands = typer.Typer()


@commands.command()
def ui(
    vault: Vault = None,
    no_open: Annotated[
        bool, typer.Option("--no-open", help="Print the address, and open no browser.")
    ] = False,
    off: Annotated[
        bool, typer.Option("--off", help="Turn the web server off, and discard its access token.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Browse and search your notes in a web browser.

    This starts the daemon if need be, and turns on its web server, which only this computer can
    reach.
    """
    import webbrowser

    from laplasd.device import http_access

    root = registry.choose_vault(vault)
    if off:
        if client := connect(root):
            with client:
                client.call("stop_http")
        else:
            http_access.store(root, None)
        output.show({"url": None, "token": None}, lambda _: ["HTTP is off."], as_json)
        return
    with connect(root) or background.spawn(root, []) as client:
        served = client.call("serve_http")
    has_opened = not no_open and webbrowser.open(served["once"])

    def lines(result: "output.Result") -> Iterator[str]:
        yield "Opened in your browser:" if has_opened else "Open this in a browser:"
        yield f"  {result['url']}"

    output.show({key: served[key] for key in ("url", "token")}, lines, as_json)
