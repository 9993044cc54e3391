"""How a command line is read, `--help`, and the reference pages that are made from the code."""

import inspect
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest
import typer

from laplasd.cli import table
from laplasd.cli.app import EXAMPLES, described, example_of
from laplasd.ops import OPERATIONS
from support import LAPLASD

NAMES = [name for group in EXAMPLES.values() for name in group]
TOP = typer.main.get_command(described())
REFERENCE = runpy.run_path(str(Path(__file__).parents[2] / "docs/write_reference.py"))


def listed(option):
    shown = subprocess.check_output([*LAPLASD, option], text=True)
    return [name for name in NAMES if f"$ {example_of(name)}\n" in shown], shown


def test_help_shows_a_newcomers_commands_and_how_to_list_the_rest():
    first, shown = listed("--help")
    assert (first[0], len(first) <= 20, "`laplasd --help-all`" in shown) == ("ask", True, True)
    assert sorted(listed("--help-all")[0]) == sorted(TOP.commands)


@pytest.mark.parametrize(
    "words", [["find", "x", "-h"], ["pack", "--help"], ["pack", "merge", "-h"]]
)
def test_a_command_has_help_of_its_own(words):
    shown = subprocess.check_output([*LAPLASD, *words], text=True)
    assert shown.startswith(f"Usage: laplasd {' '.join(words[:-1]).removesuffix(' x')} [OPTIONS]")


def parsed(line):
    name, *words = shlex.split(line)
    return table.parse(table.find(name), words)


@pytest.mark.parametrize("name", NAMES)
def test_each_example_has_valid_arguments(name):
    command, given = parsed(example_of(name).removeprefix("laplasd "))
    assert (command.name.split()[0], given["json"]) == (name, False)


@pytest.mark.parametrize("name", [name for name, each in table.COMMANDS.items() if each.run])
def test_each_option_reaches_the_operation_or_the_commands_function(name):
    command = table.COMMANDS[name]
    own = {option.key for option in command.options} - {"vault", "json", *command.parameters}
    function = inspect.getclosurevars(command.run).nonlocals.get("render", command.run)
    inspect.signature(function).bind(None, **dict.fromkeys(own))
    assert command.operation in ("", *OPERATIONS)


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("find night -k3 train", {"query": "night train", "k": 3, "fresh": True}),
        ("find --limit=3 --limit 4 --no-wait x", {"k": 4, "fresh": False}),
        ("find -- -ferry --json", {"query": "-ferry --json", "json": False}),
        ("find --at --json x", {"at": "--json", "json": False}),
        ("match --sort -date --tag a --tag b", {"sort": "-date", "tags": ["a", "b"]}),
        ("match --field a=b=c --field d=", {"fields": {"a": "b=c", "d": ""}}),
        ("log ''", {"entity": None, "limit": 1000, "each": False}),
        ("correct Trip status ''", {"value": "", "retract": False}),
        ("restore Trip --as Copy --lines 3..5", {"as": "Copy", "lines": [3, 5]}),
        ("sync --vault V resolve N --keep both", {"vault": "V", "path": "N", "keep": "both"}),
        ("call find -", {"name": "find", "given": "-"}),
        ("pack merge export mount -o c", {"a": "export", "b": "mount", "file": "c"}),
    ],
)
def test_a_line_is_read_as_other_programs_read_theirs(line, values):
    assert {key: parsed(line)[1][key] for key in values} == values


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("find", "Missing QUERY."),
        ("find x --limt 3", "No such option: --limt. Did you mean --limit?"),
        ("find x -k", "-k needs a value."),
        ("find x -k three", "Invalid -k: 'three' is not a whole number."),
        ("find x --deleted=no", "--deleted takes no value."),
        ("enable magic", "Invalid NAME: 'magic' is not one of gnn, llm, ocr, semantic."),
        ("start --sync-every nan", "Invalid --sync-every: nan is not between 0.05 and"),
        ("status now", "Unexpected argument 'now'."),
        ("sync resolve Note", "Missing --keep."),
        ("install", "Missing command."),
        ("fnid x", "No such command 'fnid'. Did you mean 'find'"),
    ],
)
def test_a_line_that_cannot_be_read_is_explained(line, problem):
    done = subprocess.run([*LAPLASD, *line.split()], capture_output=True, text=True)
    assert (done.returncode, done.stderr.startswith(f"laplasd: {problem}")) == (2, True)


def test_the_reference_pages_are_up_to_date():
    pages = REFERENCE["pages"]() | {Path(table.OPERATIONS_FILE): REFERENCE["command_parameters"]()}
    stale = [page.name for page, text in pages.items() if page.read_text("utf-8") != text]
    assert stale == [], "Run `./run python docs/write_reference.py`."
