"""The README's commands, and the product as a wheel installs it."""

import os
import re
import shlex
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from support import LAPLASD

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()


def test_every_command_in_the_readme_works(new_vault, home, remote, tmp_path):
    notes = new_vault("home/Notes")
    notes.write("Photos.md", "We moved the photos because the disk was full.")
    scripts = "".join(re.findall(r"```sh\n(.*?)```", README, re.DOTALL))
    lines = re.findall(r"^(?:\./run )?laplasd (.*)", scripts, re.MULTILINE)
    assert len(lines) > 8
    for line in lines:
        words = shlex.split(line.replace("URL", str(remote)), comments=True)
        done = subprocess.run([*LAPLASD, *words], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, (line, done.stderr)


def anchors_in(page):
    """The anchors that GitHub makes of a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_links_between_the_docs_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            assert not anchor or anchor in anchors_in(target), (page.name, anchor)


@pytest.mark.skipif("WITH_DOWNLOADS" not in os.environ, reason="it downloads the build tools")
def test_a_wheel_has_all_that_the_plugins_need(vault, tmp_path, real_environment):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT]
    subprocess.run(install, check=True, env=real_environment)
    assert not list(site.rglob("*.tsx"))
    vault.env = {"PYTHONPATH": str(site), "PYTHONSAFEPATH": "1"}
    vault.write("A.md", "walrus")
    assert str(site) in subprocess.check_output(
        [sys.executable, "-c", "import laplasd; print(laplasd)"],
        env=os.environ | vault.env,
        text=True,
    )
    for words in (
        ("install", "obsidian"),
        ("install", "logseq"),
        ("install", "service"),
        ("eval", "capture"),
        ("pack", "reader", str(tmp_path)),
    ):
        vault.text(*words)
    page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
        vault.json("ui", "--no-open")["url"]
    )
    assert (b"app.js" in page.read(), vault.found("walrus")) == (True, ["A.md"])
