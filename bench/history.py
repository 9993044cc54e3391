"""Times `commit` against git's at two sizes of vault, and reads of history against `git log`."""

import os
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import LAPLASD, arguments, daemon, isolate, report, run, seconds, unpack

COMMITS = 10_000
EDITS_TIMED = 30


def commits(vault: Path, target: float) -> None:
    """git gets a copy of the vault, so that neither sees the other's work."""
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
    """Adds commits that each add a line to a note. Every twentieth edits the note it returns."""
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


def wait_for_children(pid: int) -> None:
    """Waits until the daemon's child, which parses past versions of notes, has ended."""
    while any(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")):
        time.sleep(0.1)


def reads(vault: Path, runs: int) -> None:
    """Times whole processes. The calls that fill a cache are reported apart from the rest."""
    note = write_history(vault)

    def ours(*words: str) -> float:
        return seconds(lambda: run(*LAPLASD, *words, "--vault", vault))

    def why(back: int) -> float:
        return ours("why", note, "--at", f"HEAD~{back}")

    def theirs() -> float:
        return seconds(lambda: run("git", "log", "--follow", note, cwd=vault))

    def compare(name: str, case: Callable[[], float], runs: int, target: float | None) -> None:
        mine, peers = zip(*((case(), theirs()) for _ in range(runs)), strict=True)
        report(f"{name}, against `git log --follow`", mine, peers, target)

    rng = random.Random(0)

    def anywhere() -> float:
        return why(rng.randrange(COMMITS))

    with daemon(vault) as client:
        theirs()
        compare("First `log` ever", lambda: ours("log", note), 1, None)
        started = time.monotonic()
        compare("First `why --at` ever", lambda: why(5000), 1, None)
        compare("`why --at` anywhere, while history is being read", anywhere, 3, None)
        wait_for_children(client.call("status")["pid"])
        print(f"History was read {time.monotonic() - started:.0f} s after the first `why --at`")
        compare("`why --at` anywhere", anywhere, runs, 1.5)
        compare("`why --at` near the last one", lambda: why(5000 + rng.randrange(20)), runs, 1)
        compare("`log`", lambda: ours("log", note), runs, 1)
        compare("`blame`", lambda: ours("blame", note), runs, 1)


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
