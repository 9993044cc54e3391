"""Commands that list entities and tasks."""

from typing import Annotated

import typer

from laplasd.cli import output, render_match, session, tables
from laplasd.cli.options import AsAssistant, At, Json, Vault, pairs

commands = typer.Typer()


Endeavor = Annotated[
    str | None,
    typer.Option(
        "--in", "--in-endeavor", metavar="NAME", help="List only what is part of this project."
    ),
]


@commands.command()
def match(
    kind: Annotated[
        str | None, typer.Option("--type", help="Only this type, such as decision.")
    ] = None,
    layer: Annotated[
        str | None,
        typer.Option(help="knowing (decisions, questions and the like) or subject (all else)."),
    ] = None,
    flag: Annotated[
        list[str] | None, typer.Option(help="Only what is open, superseded or contradicted.")
    ] = None,
    role: Annotated[
        str | None,
        typer.Option(help="Only what has this relation to something, such as supersedes."),
    ] = None,
    target_type: Annotated[
        str | None, typer.Option(help="Only what has a relation to something of this type.")
    ] = None,
    endeavor: Endeavor = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Only what has this property and value."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION", help="A comparison, such as 'rating >= 7' or 'due < today'."
        ),
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(help="Only what has this tag, or one nested in it.")
    ] = None,
    folder: Annotated[str | None, typer.Option(help="Only what is in this folder.")] = None,
    sort: Annotated[
        str | None,
        typer.Option(
            metavar="KEY", help="Sort by this property. A minus reverses it, as in -modified."
        ),
    ] = None,
    tasks: Annotated[
        str | None, typer.Option(metavar="WHICH", help="List tasks: open, done or all.")
    ] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="KEY,KEY", help="The properties to show in a table.")
    ] = None,
    as_table: Annotated[bool, typer.Option("--table", help="Print a table.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    limit: Annotated[int, typer.Option(help="The most rows to list.")] = 200,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """List the notes or tasks that meet conditions on their properties, tags or folder."""
    parameters: dict[str, object] = {
        "type": kind,
        "layer": layer,
        "flags": flag,
        "role": role,
        "target_type": target_type,
        "in_endeavor": endeavor,
        "limit": limit,
        "fresh": True,
        "at": at,
        "by_assistant": as_assistant,
        "fields": dict(pairs("--field", field)),
        "where": where,
        "tags": tag,
        "folder": folder,
        "sort": sort,
        "tasks": tasks,
    }
    result = session.ask(vault, "match", parameters)
    if as_json or not (as_csv or as_table or columns or tasks or where or sort):
        output.show(result, render_match.cards, as_json)
        return
    if tasks:
        rows = tables.task_rows(result, columns, is_csv=as_csv)
    else:
        rows = tables.card_rows(result, columns, [key for key, _ in pairs("--field", field)])
    if as_csv:
        tables.write_csv(rows)
    else:
        output.show(result, lambda _: tables.aligned(rows), as_json)
    if more := result["total"] - len(rows) + 1:
        output.say(f"{more:,} more match. Raise --limit to see them.")
    for notice in result.get("notices", ()):
        output.say(notice)


@commands.command("open")
def open_questions(
    endeavor: Endeavor = None,
    limit: Annotated[int | None, typer.Option(help="The most tasks to list. Default: 200.")] = None,
    at: At = None,
    as_assistant: AsAssistant = False,
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    """List open tasks, questions and blockers, with what is overdue first."""
    parameters: dict[str, object] = {
        "in_endeavor": endeavor,
        "limit": limit,
        "fresh": True,
        "at": at,
        "by_assistant": as_assistant,
    }
    result = session.ask(vault, "recall_open", parameters)
    output.show(result, render_match.open_questions, as_json)
