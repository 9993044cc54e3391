"""Two devices under edits, queries and sync. Nothing may grow, and no index may drift."""

import argparse
import glob
import os
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from common import LAPLASD, isolate, resident, run, unpack
from laplasd.errors import LaplasdError
from laplasd.serve.client import connect
from laplasd.system import locations

WORDS = ("sync", "graph view", "plugin", "how do I link notes?", "tag:x OR them", "vualt")


def call(vault: Path, name: str, /, **given: object) -> dict[str, object]:
    """On a connection of its own, as a command would."""
    client = connect(str(vault))
    assert client
    with client:
        return client.call(name, given)


def step(rng: random.Random, vault: Path, number: int) -> None:
    paths = glob.glob("**/*.md", root_dir=vault, recursive=True)  # unlike `rglob`, not in `.git`
    notes = sorted(vault / path for path in paths if not path.startswith("laplas/"))
    note, other = rng.sample(notes, 2)
    try:
        if number % 100 == 1:
            note.rename(note.with_name(f"Renamed {number}.md"))
        elif number % 100 == 2:
            call(vault, "remember", text=f"Step {number} was about {other.stem}.")
        else:
            kept = note.read_text().partition("\n\nSoak ")[0]
            note.write_text(f"{kept}\n\nSoak {number} >>because: [[{other.stem}]]\n")
        call(vault, rng.choice(["find", "recall"]), query=rng.choice(WORDS), fresh=True)
        call(
            vault, rng.choice(["panel", "related", "history"]), entity=str(other.relative_to(vault))
        )
    except FileNotFoundError:
        pass  # the other device has just renamed it
    except LaplasdError as failure:
        if failure.code != "not_found":
            raise


def answers(vault: Path) -> list[object]:
    found = [call(vault, "find", query=query, k=30, fresh=True)["cards"] for query in WORDS]
    return [call(vault, "match", limit=5000)["cards"], call(vault, "lint")["problems"], *found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, help="a vault, as a folder or a tar archive")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--hurried", action="store_true", help="short pauses, for many commits")
    given, rng = parser.parse_args(), random.Random(0)
    commit_after, sync_every, pauses = (
        ("0.05", "2", [0.12]) if given.hurried else ("1", "5", [0.1, 0.1, 0.1, 2.5])
    )
    with tempfile.TemporaryDirectory() as folder:
        isolate(work := Path(folder).resolve())
        one, two = unpack(given.notes, work / "one", 1), work / "two"
        run("git", "init", "--bare", remote := work / "remote.git")
        run(*LAPLASD, "sync", "setup", remote, "--vault", one)
        run(*LAPLASD, "clone", remote, two)
        for vault in (one, two):
            pace = ("--commit-after", commit_after, "--sync-every", sync_every)
            run(*LAPLASD, "start", "--vault", vault, *pace)
        pid, samples = int(str(call(one, "ping")["pid"])), list[tuple[float, ...]]()
        try:
            end = time.monotonic() + 60 * given.minutes
            while time.monotonic() < end:
                step(rng, two if len(samples) % 10 == 0 else one, len(samples))
                counts = (len(os.listdir(f"/proc/{pid}/{kind}")) for kind in ("fd", "task"))
                samples.append((resident(pid) / 1e6, *counts))
                time.sleep(rng.choice(pauses))
            states = [call(vault, "sync")["state"] for vault in (one, two, one)]
            grown = answers(one)
            run(*LAPLASD, "stop", "--vault", one)
            shutil.rmtree(locations.cache_folder(str(one)))
            run(*LAPLASD, "start", "--vault", one)
            is_same = grown == answers(one)
        finally:
            for vault in (one, two):
                run(*LAPLASD, "stop", "--vault", vault)
        size = len(samples) // 6
        for name, values in zip(
            ("MB", "descriptors", "threads"), zip(*samples, strict=True), strict=True
        ):
            sixths = (statistics.median(values[n * size : (n + 1) * size]) for n in range(6))
            print(f"{name}, by sixth of the run: {' '.join(f'{each:.0f}' for each in sixths)}")
        heads = {run("git", "rev-parse", "HEAD", cwd=vault) for vault in (one, two)}
        commits = run("git", "rev-list", "--count", "HEAD", cwd=one).strip()
        print(
            f"{len(samples):,} steps, {commits} commits, sync {states}, in step: {len(heads) == 1}"
        )
        print(f"The index equals a rebuild: {is_same}")


if __name__ == "__main__":
    main()
