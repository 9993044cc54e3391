"""The options that commands share."""

from typing import Annotated

import typer

from laplasd.errors import LaplasdError

Vault = Annotated[
    str | None,
    typer.Option(
        "--vault",
        metavar="DIR",
        help="The folder of notes. Default: $LAPLASD_VAULT, the one you are in, or the only one.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Name = Annotated[
    list[str], typer.Argument(metavar="NAME", help="A note's name, alias, id or path.")
]
At = Annotated[
    str | None,
    typer.Option(metavar="REV", help="Answer as of a date, a commit, a branch or HEAD~3."),
]
AsAssistant = Annotated[
    bool, typer.Option("--as-assistant", help="Leave out what is withheld from assistants.")
]


def pairs(option: str, given: list[str] | None) -> list[tuple[str, str]]:
    """Splits each KEY=VALUE that was given for an option, and refuses one without a value."""
    if unsplit := [each for each in given or () if "=" not in each]:
        raise LaplasdError("invalid", f"{option} {unsplit[0]} has no value. Write it as KEY=VALUE.")
    return [(key, value) for key, _, value in (each.partition("=") for each in given or ())]
