"""Runs the sync simulation for many seeded rounds, and adds up what happened in them."""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

TEST = Path(__file__).parents[1] / "tests/sync/test_simulation.py"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rounds", type=int, nargs="?", default=1000)
    env = os.environ | {"SIMULATED_ROUNDS": str(parser.parse_args().rounds)}
    command = [sys.executable, "-m", "pytest", "-q", "-n", "auto", "-rA", "--tb=short", str(TEST)]
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True)
    counts: Counter[str] = Counter()
    for line in done.stdout.splitlines():
        if line.startswith("counts: "):
            counts.update(json.loads(line.removeprefix("counts: ")))
        elif line.startswith(("E  ", "FAILED")):
            print(line)
    for name, count in sorted(counts.items()):
        print(f"{count:>8,}  {name}")
    print(done.stdout.splitlines()[-1])
    sys.exit(done.returncode)


if __name__ == "__main__":
    main()
