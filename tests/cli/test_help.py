"""`--help`, and the reference pages that are made from the code."""

import runpy
import shlex
import subprocess
from pathlib import Path

import pytest
import typer

from laplasd.cli.app import app
from laplasd.cli.help import EXAMPLES, example_of
from support import LAPLASD

NAMES = [name for group in EXAMPLES.values() for name in group]


def test_every_command_is_in_one_group_and_the_daily_ones_come_first():
    assert sorted(NAMES) == sorted(typer.main.get_command(app).commands)
    shown = subprocess.check_output([*LAPLASD, "--help"], text=True)
    assert shown.partition("Every day:\n")[2].split()[0] == "ask"
    assert [name for name in NAMES if f"$ {example_of(name)}\n" not in shown] == []


@pytest.mark.parametrize("name", NAMES)
def test_each_example_has_valid_arguments(name):
    command, words = typer.main.get_command(app), shlex.split(example_of(name))[1:]
    while words and words[0] in getattr(command, "commands", ()):
        command = command.commands[words.pop(0)]
    assert command.make_context(name, words).args == []


def test_the_reference_pages_are_up_to_date():
    pages = runpy.run_path(str(Path(__file__).parents[2] / "docs/write_reference.py"))["pages"]()
    stale = [page.name for page, text in pages.items() if page.read_text("utf-8") != text]
    assert stale == [], "Run `./run python docs/write_reference.py`."
