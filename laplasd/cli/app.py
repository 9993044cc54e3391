"""Help and shell completion, which Typer makes from the table of commands.

It runs no command, since it takes longer to import than most of them take.
"""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from laplasd import __version__
from laplasd.cli import daemon, output, table
from laplasd.cli.output import Result

SUMMARY = "Saves, syncs and searches your Obsidian or Logseq notes, and finds the reasons in them."
FIRST_GROUPS = 4  # a plain `--help` shows only these

# By group and command, an example of its arguments.
EXAMPLES: dict[str, dict[str, str]] = {
    "Every day": {
        "ask": '"what did I write last week?"',
        "find": "night train",
        "why": '"Take the night train"',
        "open": "",
        "recent": "--since yesterday",
        "status": "",
        "ui": "",
    },
    "Setting up": {
        "start": "--vault ~/Notes",
        "install": "obsidian",
        "demo": "",
        "doctor": "",
        "stop": "",
    },
    "Backup and other devices": {
        "sync": "setup git@example.com:me/notes.git",
        "clone": "git@example.com:me/notes.git ~/Notes",
        "checkin": "",
    },
    "Earlier versions": {
        "log": '"Summer trip"',
        "diff": "yesterday",
        "restore": '"Summer trip" --at yesterday',
        "undo": "op_1a2b3c4d5e6f",
    },
    "Steering the backup": {
        "commit": "",
        "review": "deletions accept",
        "pause": "",
        "resume": "",
    },
    "Looking closer": {
        "match": "--tasks open --where 'due < today'",
        "query": "'TABLE type, file.mtime FROM \"Decisions\"'",
        "show": '"Summer trip"',
        "links": '"Summer trip"',
        "rename": "Work/Plans Work/Ideas",
        "blame": '"Summer trip"',
        "conflicts": "",
        "lint": "",
    },
    "Assistants and their memory": {
        "mcp": "--write-in Inbox",
        "privacy": "",
        "oplog": "",
        "recall": "ferry",
        "remember": '"The gate code is in the drawer."',
        "capture": '"Book early" --type decision --in "Summer trip"',
        "correct": '"Summer trip" status done',
        "edit": '"The gate code is on the fridge."',
        "forget": '"The gate code"',
        "consolidate": "",
    },
    "Sharing a vault as one file": {
        "pack": "export notes.laplaspack",
        "verify": "notes.laplaspack",
        "spaces": "",
        "id": "",
    },
    "Advanced": {
        "enable": "semantic",
        "disable": "semantic",
        "run": "--vault ~/Notes",
        "index": "",
        "lsp": "",
        "call": """find '{"query": "ferry"}'""",
        "eval": "capture",
        "uninstall": "",
    },
}


def example_of(name: str) -> str:
    arguments = next((group[name] for group in EXAMPLES.values() if name in group), "")
    return f"laplasd {name} {arguments}".rstrip()


class _TopLevel(TyperGroup):
    """Lists the commands by `EXAMPLES`: those of a newcomer, or with `--help-all` every one."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        lists_all = ctx.params.get("help_all")
        for title, group in list(EXAMPLES.items())[: None if lists_all else FIRST_GROUPS]:
            formatter.write(f"\n{title}:\n")
            for name in group:
                summary = self.commands[name].get_short_help_str(200)
                formatter.write(f"  {name:<12} {summary}\n{'':<17}$ {example_of(name)}\n")
        if not lists_all:
            formatter.write("\n`laplasd --help-all` lists the other commands too.\n")


def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    help_all: Annotated[bool, typer.Option("--help-all", help="List every command.")] = False,
) -> None:
    if version or help_all:
        print(f"laplasd {__version__}" if version else context.get_help())
        raise typer.Exit
    if context.invoked_subcommand is None:
        output.write(daemon.overview())


def described() -> typer.Typer:
    """Describes the whole table to Typer."""
    table.find(None)
    top = typer.Typer(
        name="laplasd",
        help=SUMMARY,
        cls=_TopLevel,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    top.callback(invoke_without_command=True)(_top)
    groups = {"": top}
    for name, command in sorted(table.COMMANDS.items(), key=lambda row: " " in row[0]):
        above, _, word = name.rpartition(" ")
        about: Result = {
            "help": command.help,
            "epilog": f"\b\nExample: {example_of(name)}" * (not above),
        }
        if any(other.startswith(f"{name} ") for other in table.COMMANDS):
            groups[name] = typer.Typer(
                callback=_signature(command), invoke_without_command=bool(command.run), **about
            )
            top.add_typer(groups[name], name=name)
        else:
            groups[above].command(word, **about)(_signature(command))
    return top


def _signature(command: table.Command) -> Callable[..., None]:
    """Returns a function with the command's options, as that is how Typer takes them."""

    def does_nothing(**_: object) -> None:
        pass

    parameters = [_parameter(option) for option in command.options]
    does_nothing.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return does_nothing


def _parameter(option: table.Option) -> Parameter:
    kind: Any = (
        Literal[tuple(option.choices)] if option.choices else int if option.read is int else str
    )
    default = ... if option.is_required else option.default
    about: Result = {"help": option.help, "hidden": not option.help}
    if not option.flags:
        declared = typer.Argument(default, metavar=option.metavar, **about)
    elif option.is_switch:
        flags = ["/".join(option.flags)] if option.default else option.flags
        kind, declared = bool, typer.Option(bool(default), *flags, **about)
    else:
        declared = typer.Option(default, *option.flags, metavar=option.metavar or None, **about)
    return Parameter(f"{option.key}_", Parameter.KEYWORD_ONLY, default=declared, annotation=kind)


def answer(words: list[str]) -> int | None:
    """Answers a command line that asks for help, a completion or the version, or has no command."""
    try:
        status: int | None = described()(words, prog_name="laplasd", standalone_mode=False)
    except typer.Abort:
        raise KeyboardInterrupt from None
    except typer.TyperException as error:
        problem = f"{error.format_message().rstrip('.')}.".replace("?.", "?")
        context = getattr(error, "ctx", None)
        raise table.UsageError(context.command_path[8:] if context else "", problem) from None
    return status
