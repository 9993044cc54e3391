"""The `privacy` command, which lists what is kept from assistants and packs."""

from collections.abc import Iterator

import typer

from laplasd.cli import output, session
from laplasd.cli.options import Json, Vault

commands = typer.Typer()


@commands.command()
def privacy(vault: Vault = None, as_json: Json = False) -> None:
    """List what is kept private from assistants and shared packs, and by which rule."""
    output.show(session.ask(vault, "privacy", {}), _report, as_json)


def _report(result: "output.Result") -> Iterator[str]:
    whole = [f"{row['path']}: {row['rule']}" for row in result["withheld"] if row["whole"]]
    parts = [f"{r['path']}:{r['line']}: {r['rule']}" for r in result["withheld"] if not r["whole"]]
    warnings = [f"{row['path']}: {row['reason']}" for row in result["warnings"]]
    sections = {"Withheld whole": whole, "Cut from other notes": parts, "Warnings": warnings}
    for heading, rows in sections.items():
        if rows:
            yield from (output.paint(heading, output.BOLD), *(f"  {row}" for row in rows), "")
    if result["withheld"]:
        yield "To see what an assistant gets, add --as-assistant to a query such as `find`."
    else:
        yield "Nothing is withheld. To withhold a note, give it the property `visibility: secret`."
        yield "To withhold a folder, write `redact: {folders: [Private]}` in .laplas/config.yaml."
    yield "The git remote, if you have one, holds every note in the clear."
