"""`commit` against git's at two sizes of vault, and reads of 10,000 commits against `git log`."""

import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import LAPLASD, arguments, daemon, isolate, report, run, seconds, unpack

COMMITS = 10_000
EDITS_TIMED = 30


def commits(vault: Path, target: float) -> None:
    """git gets a repository of its own, so that neither sees the other's work."""
    twin = Path(shutil.copytree(vault, vault.with_name(f"{vault.name}-git")))
    by_git = ("sh", "-c", "git add -A && git commit -q -m Edit")
    run("git", "init", cwd=twin)
    run("git", "config", "gc.auto", "0", cwd=twin)
    run(*by_git, cwd=twin)
    notes = sorted(path.relative_to(vault) for path in vault.rglob("*.md"))
    ours, theirs = [], []
    with daemon(vault) as client:
        os.sync()
        for note in notes[:: max(1, len(notes) // EDITS_TIMED)]:
            for root in (vault, twin):
                (root / note).write_bytes((root / note).read_bytes() + b"\nOne more line.\n")
            client.call("index")
            ours.append(seconds(lambda: client.call("commit")))
            theirs.append(seconds(lambda: run(*by_git, cwd=twin)))
    report(f"Commit of one note in {len(notes):,}, against git's", ours, theirs, target)


def write_history(vault: Path) -> str:
    """One commit in twenty edits the note that is returned; the others add a line to some note."""
    rng, notes = random.Random(0), sorted(vault.rglob("*.md"))
    decision = str(notes[len(notes) // 2].with_name("Decision.md").relative_to(vault))
    texts: dict[str, bytes] = {}
    stream = []
    for number in range(COMMITS):
        if number % 20 == 0:
            path = decision
            header = (
                f'---\ntype: decision\nbecause: "[[{notes[0].stem}]]"\n'
                f"round: {number // 1000}\n---\n"
            )
            texts[path] = (
                header + "".join(f"Thought {n}.\n" for n in range(number // 20))
            ).encode()
        else:
            path = str((note := rng.choice(notes)).relative_to(vault))
            texts[path] = texts.get(path, note.read_bytes()) + b"Line %d.\n" % number
        stream += [
            b"commit refs/heads/main\ncommitter B <b@example.invalid> %d +0000\ndata 4\nEdit\n"
            % (1_700_000_000 + 600 * number),
            b"from refs/heads/main^0\n" if number == 0 else b"",
            b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(texts[path]), texts[path]),
        ]
    subprocess.run(["git", "fast-import", "--quiet"], input=b"".join(stream), cwd=vault, check=True)
    run("git", "reset", "--hard", cwd=vault)
    run("git", "gc", cwd=vault)
    return decision


def reads(vault: Path, runs: int) -> None:
    """Whole processes. The first call, which fills a cache, is shown apart."""
    note = write_history(vault)

    def ours(*words: str) -> float:
        return seconds(lambda: run(*LAPLASD, *words, "--vault", vault))

    def why(back: int) -> float:
        return ours("why", note, "--at", f"HEAD~{back}")

    def theirs() -> float:
        return seconds(lambda: run("git", "log", "--follow", note, cwd=vault))

    with daemon(vault):
        theirs()
        report(
            "First `log` ever, against `git log --follow`", [ours("log", note)], [theirs()], None
        )
        report(
            "First `why --at`, against the same",
            [why(5000)],
            [theirs()],
            1,
        )
        rng = random.Random(0)
        cases: dict[str, Callable[[], float]] = {
            "`log`": lambda: ours("log", note),
            "`blame`": lambda: ours("blame", note),
            "`why --at` within 20 commits of the last one asked for": lambda: why(
                5000 + rng.randrange(20)
            ),
            "`why --at` anywhere in history": lambda: why(rng.randrange(COMMITS)),
        }
        for name, case in cases.items():
            mine, peers = zip(*((case(), theirs()) for _ in range(runs)), strict=True)
            report(f"{name}, against the same", mine, peers, 1)


def main() -> None:
    given = arguments(__doc__, runs=9)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        isolate(work)
        small = unpack(given.notes, work / "one", 1)
        commits(small, 0.75)
        reads(small, given.runs)
        commits(unpack(given.notes, work / "ten", 10), 0.33)


if __name__ == "__main__":
    main()
