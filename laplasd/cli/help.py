"""Lists the commands in `laplasd --help`: in groups, daily ones first, each with an example."""

from typing import Any

from typer.core import TyperGroup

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
        "uninstall": "",
    },
    "Backup and other devices": {
        "sync": "setup git@example.com:me/notes.git",
        "clone": "git@example.com:me/notes.git ~/Notes",
        "commit": "",
        "review": "deletions accept",
        "pause": "",
        "resume": "",
    },
    "Earlier versions": {
        "log": '"Summer trip"',
        "diff": "yesterday",
        "restore": '"Summer trip" --at yesterday',
        "blame": '"Summer trip"',
    },
    "Looking closer": {
        "match": "--tasks open --where 'due < today'",
        "show": '"Summer trip"',
        "links": '"Summer trip"',
        "conflicts": "",
        "lint": "",
    },
    "Assistants and their memory": {
        "mcp": "--write-in Inbox",
        "checkin": "",
        "privacy": "",
        "oplog": "",
        "undo": "op_1a2b3c4d5e6f",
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
    },
}


def example_of(name: str) -> str:
    arguments = next((group[name] for group in EXAMPLES.values() if name in group), "")
    return f"laplasd {name} {arguments}".rstrip()


class GroupedCommands(TyperGroup):
    """The top-level command. It lists the others by `EXAMPLES`, and adds each one's to its help."""

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if command := super().get_command(ctx, cmd_name):
            command.epilog = f"\b\nExample: {example_of(cmd_name)}"
        return command

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, group in EXAMPLES.items():
            formatter.write(f"\n{title}:\n")
            for name in filter(self.commands.__contains__, group):
                summary = self.commands[name].get_short_help_str(200)
                formatter.write(f"  {name:<12} {summary}\n{'':<17}$ {example_of(name)}\n")
