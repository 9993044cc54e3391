"""Measures the CPU time of renaming a note that many others link to, beside another checkout's.

Run it as `python bench/renaming.py [--backlinks N] [--against CHECKOUT]`. The time is that of one
command with no daemon, with git's, and includes the commit and the index.
"""

import argparse
import os
import tempfile
from pathlib import Path

from common import LAPLASD, isolate, run, use_checkout

NOTE = "---\ntags: [work]\n---\n# Note {0}\n\nWe spoke of [[Hub]] and of [[Note {1}]] on day {0}.\n"


def fill(vault: Path, backlinks: int) -> None:
    for number in range(backlinks):
        file = vault / f"Folder {number % 50}" / f"Note {number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(NOTE.format(number, (number + 1) % backlinks))
    (vault / "Hub.md").write_text("Everything leads here.\n")
    os.sync()


def cpu_seconds(checkout: Path, backlinks: int) -> float:
    with tempfile.TemporaryDirectory() as work:
        isolate(Path(work))
        use_checkout(checkout)
        fill(vault := Path(work, "vault"), backlinks)
        for operation in ("index", "commit"):
            run(*LAPLASD, "call", operation, "--vault", vault)
        before = os.times()
        run(*LAPLASD, "call", "move_note", '{"path": "Hub", "to": "Centre"}', "--vault", vault)
        after = os.times()
        assert "[[Centre]]" in (vault / "Folder 0" / "Note 0.md").read_text()
        return sum(after[2:4]) - sum(before[2:4])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backlinks", type=int, default=10_000)
    parser.add_argument("--against", type=Path, help="another checkout, such as the last release")
    given = parser.parse_args()
    ours = cpu_seconds(Path(__file__).resolve().parents[1], given.backlinks)
    print(f"{given.backlinks:,} backlinks: {ours:.1f} s of CPU")
    if given.against:
        theirs = cpu_seconds(given.against.resolve(), given.backlinks)
        print(f"{given.against}: {theirs:.1f} s, so the ratio is {ours / theirs:.2f}")
