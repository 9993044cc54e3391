"""How often the text that a model gets from `recall` holds the answer, and how long it is."""

import argparse
import asyncio
import os
import re
import statistics
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from mcp import Client, StdioServerParameters, types

from common import unpack, use_checkout

LAPLASD = ["-P", "-m", "laplasd"]


async def answers(vault: Path, questions: list[str], env: dict[str, str]) -> list[str]:
    """Asks through the official MCP client, with a daemon running."""
    where = ["--vault", str(vault)]

    def run(*command: str) -> None:
        subprocess.run([sys.executable, *LAPLASD, *command, *where], env=env, check=True)

    run("start", "--no-sync")
    try:
        server = StdioServerParameters(
            command=sys.executable, args=[*LAPLASD, "mcp", *where], env=env
        )
        async with Client(server) as client:
            results = [await client.call_tool("recall", {"query": each}) for each in questions]
    finally:
        run("stop")
    return [p.text for each in results for p in each.content if isinstance(p, types.TextContent)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vaults", type=Path, help="the folder that holds the vaults' archives")
    parser.add_argument("--checkout", type=Path, help="measure the laplasd in this other checkout")
    given = parser.parse_args()
    lines = Path(__file__).with_name("everyday-questions.tsv").read_text().splitlines()[1:]
    held_out = sorted(line.split("\t")[1:] for line in lines if line.startswith("held out"))
    found: list[bool] = []
    sizes: list[int] = []
    with tempfile.TemporaryDirectory() as work:
        if given.checkout:
            use_checkout(given.checkout)
        env = os.environ | {"HOME": work, "XDG_RUNTIME_DIR": work}
        for name, group in groupby(held_out, lambda row: row[0]):
            rows, (archive, _, inner) = list(group), name.partition("/")
            vault = unpack(given.vaults / f"{archive}.tar.xz", Path(work, archive), 1) / inner
            texts = asyncio.run(answers(vault, [row[1] for row in rows], env))
            found += (bool(re.search(r[2], text)) for r, text in zip(rows, texts, strict=True))
            sizes += map(len, texts)
    print(f"Held-out questions answered: {sum(found)} of {len(found)}")
    print(f"Characters: {statistics.fmean(sizes):,.0f} on average, {max(sizes):,} at most")


if __name__ == "__main__":
    main()
