"""The TypeScript that mirrors the daemon's tables is what those tables generate."""

import runpy

from support import PLUGINS


def test_the_generated_files_are_up_to_date():
    files = runpy.run_path(str(PLUGINS / "generate.py"))["generated_files"]()
    stale = [file.name for file, text in files.items() if file.read_text("utf-8") != text]
    assert stale == [], "Run `./run python plugins/generate.py`."
