"""Runs the terminal sessions that the manual shows, and compares what they print."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STEP = re.compile(
    r"<!-- save as (?P<file>[^\n]+) -->\n```\w+\n(?P<text>.*?)```|```console\n(?P<session>.*?)```",
    re.DOTALL,
)

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the sessions are typed in bash")


def follow(page, home):
    """Returns how many commands were run. In what they print, `…` stands for any text."""
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands = 0
    for step in STEP.finditer(page.read_text("utf-8")):
        if step["file"]:
            (home / step["file"]).parent.mkdir(parents=True, exist_ok=True)
            (home / step["file"]).write_text(step["text"], "utf-8")
        for exchange in re.split(r"^\$ ", step["session"] or "", flags=re.MULTILINE)[1:]:
            command, _, shown = exchange.partition("\n")
            done = subprocess.run(
                ["bash", "-c", f"{command} 2>&1"], cwd=home, env=env, capture_output=True, text=True
            )
            pattern = ".*?".join(map(re.escape, shown.split("…")))
            assert done.returncode == 0, done.stdout
            assert re.fullmatch(pattern, done.stdout, re.DOTALL), f"$ {command}\n{done.stdout}"
            commands += 1
    return commands


def test_the_tutorial(new_vault, home):
    notes = new_vault("home/Notes")
    assert follow(ROOT / "docs/tutorial.md", home) > 10
    restored = notes.read("Decisions/0002 Use a NAS.md")
    assert "free plan.\n\nThe spare disk is in the hall cupboard.\n\n- [ ] Order" in restored
    assert restored.endswith("- [ ] Label the cables\n")


def test_the_readme(new_vault, home):
    new_vault("home/Notes")
    assert follow(ROOT / "README.md", home) > 0
