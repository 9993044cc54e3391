"""Commands that turn on and off the inferred layers, the optional features that use a model."""

import sys
from collections.abc import Iterator
from typing import Annotated, Literal

import typer

from laplasd.cli import output, session
from laplasd.cli.options import Json, Vault
from laplasd.errors import LaplasdError

commands = typer.Typer()

Layer = Annotated[
    Literal["semantic", "gnn", "llm"],
    typer.Argument(
        metavar="NAME",
        help="semantic (search by meaning), gnn (predicted links) or llm (a language model).",
    ),
]
Switches = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="SWITCH",
        help="A use of the language model: recall, correction, distill, insights or edges.",
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Agree without being asked.")]

_NEXT_STEPS = {
    "semantic": "`laplasd status` shows its progress. Search with `laplasd find --mode hybrid`.",
    "gnn": "Its predictions show in `laplasd checkin`, the sidebar and the web view.",
    "llm": """Try it: laplasd call llm_query '{"query": "…"}'""",
}


@commands.command()
def enable(
    name: Layer,
    switches: Switches = None,
    yes: Yes = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Turn on an optional feature that uses a model, such as search by meaning.

    It applies to this vault on this device only.
    """
    if not yes:
        text = _row(session.ask_for_server(vault, "layers", {}), name)["consent"]
        if not sys.stdin.isatty():
            raise LaplasdError("forbidden", f"{text} To agree, add --yes.")
        typer.confirm(f"{text}\nTurn it on?", abort=True, err=True)
    setting = {"name": name, "on": True, "switches": dict.fromkeys(switches or (), True)}
    _show(session.ask(vault, "set_layer", {**setting, "consent": True}), name, as_json)


@commands.command()
def disable(
    name: Layer,
    switches: Switches = None,
    yes: Yes = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """Turn an optional feature off, and discard what it computed.

    With --with, only that use of the language model is turned off.
    """
    stays_on = bool(switches) and _row(session.ask_for_server(vault, "layers", {}), name)["on"]
    setting = {"name": name, "on": stays_on, "switches": dict.fromkeys(switches or (), False)}
    _show(session.ask(vault, "set_layer", dict(setting)), name, as_json)


def _row(result: "output.Result", name: str) -> "output.Result":
    rows: list[output.Result] = result["layers"]
    return next(row for row in rows if row["name"] == name)


def _show(result: "output.Result", name: str, as_json: bool) -> None:
    def lines(_: object) -> Iterator[str]:
        row = _row(result, name)
        yield f"{name} is on. {_NEXT_STEPS[name]}" if row["on"] else f"{name} is off."
        for each in row["switches"] if row["on"] else ():
            yield f"  {'on ' if each['on'] else 'off'}  {each['name']:11}{each['summary']}"

    output.show(result, lines, as_json)
